/* Warns of the shared options that can have no effect on a run. */
#include "runner.h"

/* What holds of some input or output of the run. */
typedef struct {
    unsigned written; /* a bit for each hbi_format */
    bool copies_wav, may_have_preview, has_times;
} run_traits;

#define BIT(format) (1U << (format))

enum {
    LOSSLESS_ON_REQUEST = BIT(HBI_FORMAT_WEBP) | BIT(HBI_FORMAT_AVIF),
    WITH_QUALITY = BIT(HBI_FORMAT_JPEG) | LOSSLESS_ON_REQUEST,
    WITH_METADATA = WITH_QUALITY | BIT(HBI_FORMAT_PNG),
};

typedef struct {
    bool is_idle;
    const char *option, *reason;
} idle_option;

static run_traits traits_of(const batch_run *run) {
    run_traits traits = {0};
    const item_list *list = &run->list;
    bool writes_files = run->outputs.kind != TO_STANDARD_OUTPUT && !run->settings->needs_folder;
    for (const item *input = list->items; input < list->items + list->count; input++) {
        if (input->state != ITEM_WAITING)
            continue;
        for (size_t i = 0; i < run->outputs.format_count; i++)
            traits.written |= BIT(output_format(&run->outputs, input, i));
        traits.copies_wav |=
            input->format == HBI_FORMAT_WAV && (traits.written & BIT(HBI_FORMAT_WAV));
        traits.may_have_preview |= may_have_preview(input);
        traits.has_times |= writes_files && is_plain_file(input);
    }
    return traits;
}

static void warn_of(batch_run *run, const idle_option *options, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (options[i].is_idle)
            say(&run->console, "%s does not apply, since %s", options[i].option, options[i].reason);
}

static void warn_of_qualities(batch_run *run, unsigned written) {
    const batch_settings *settings = run->settings;
    unsigned lossy = written & (settings->image.lossless ? BIT(HBI_FORMAT_JPEG) : WITH_QUALITY);
    if (settings->has_quality && lossy == 0) {
        say(&run->console, "-q does not apply, since %s",
            written & WITH_QUALITY ? "the outputs are lossless"
                                   : "no output is JPEG, WebP or AVIF");
        return;
    }
    for (hbi_format format = 0; format < HBC_COUNT(settings->qualities); format++)
        if (settings->qualities[format] != HBI_UNSET_QUALITY && !(lossy & BIT(format)))
            say(&run->console, "-q %s=%d does not apply, since %s", hbi_format_extension(format),
                settings->qualities[format],
                written & BIT(format) ? "that format is lossless" : "no output has that format");
}

static void warn_for_pictures(batch_run *run, run_traits traits) {
    const hbi_options *given = &run->settings->image;
    bool has_room = traits.written & WITH_METADATA, pads = run->settings->pads_with_alpha;
    const char *no_room = "no output is JPEG, PNG, WebP or AVIF";
    const idle_option options[] = {
        {given->progressive && !(traits.written & BIT(HBI_FORMAT_JPEG)), "--progressive",
         "no output is JPEG"},
        {given->lossless && !(traits.written & LOSSLESS_ON_REQUEST), "--lossless",
         "no output is WebP or AVIF"},
        {given->keep_metadata && !has_room, "--keep-metadata", no_room},
        {(given->keep & ~HBI_KEEP_MTIME) && !has_room, "--keep", no_room},
        {given->profile == HBI_PROFILE_KEEP && !has_room, "--icc keep", no_room},
        {given->clear_padding && (!pads || traits.written == BIT(HBI_FORMAT_JPEG)),
         "--background transparent",
         pads ? "JPEG has no alpha" : "it is for the padding of hbthumb --fit pad"},
        {given->use_preview && !traits.may_have_preview, "--use-preview",
         "no input is HEIC, AVIF or TIFF"},
    };
    warn_of(run, options, HBC_COUNT(options));
}

static void warn_for_signals(batch_run *run, run_traits traits) {
    const hbi_options *given = &run->settings->image, usual = hbi_default_options();
    const char *for_pictures = "it is for pictures";
    const idle_option options[] = {
        {given->keep_metadata && !traits.copies_wav, "--keep-metadata",
         "no WAV is made from a WAV"},
        {(given->keep & ~HBI_KEEP_MTIME) != 0, "--keep", "every kind but mtime is for pictures"},
        {given->progressive, "--progressive", for_pictures},
        {given->lossless, "--lossless", for_pictures},
        {run->settings->has_profile_use, "--icc", for_pictures},
        {run->settings->has_background, "--background", for_pictures},
        {given->no_rotate, "--no-rotate", for_pictures},
        {given->salvage, "--salvage", for_pictures},
        {given->max_pixels != usual.max_pixels, "--max-pixels", for_pictures},
        {given->max_scans != usual.max_scans, "--max-scans", for_pictures},
        {given->max_memory != usual.max_memory, "--max-memory", for_pictures},
    };
    warn_of(run, options, HBC_COUNT(options));
}

void warn_of_idle_options(batch_run *run) {
    run_traits traits = traits_of(run);
    if (traits.written == 0)
        return;
    warn_of_qualities(run, traits.written);
    (run->settings->medium == HBI_SIGNALS ? warn_for_signals : warn_for_pictures)(run, traits);
    if ((run->settings->image.keep & HBI_KEEP_MTIME) && !traits.has_times)
        say(&run->console, "--keep mtime does not apply, since it goes from a file to a file");
}
