#include "idle_options.h"

#include "naming.h"

typedef struct {
    bool any, lossy, with_metadata;
} output_kinds;

static output_kinds kinds_of_outputs(const destination *outputs, const item_list *list) {
    output_kinds kinds = {0};
    for (const item *input = list->items; input < list->items + list->count; input++) {
        if (input->state != ITEM_WAITING)
            continue;
        hbi_format format = output_format(outputs, input);
        kinds.any = true;
        kinds.lossy |= format == HBI_FORMAT_JPEG || format == HBI_FORMAT_WEBP;
        kinds.with_metadata |= kinds.lossy || format == HBI_FORMAT_PNG ||
                               (format == HBI_FORMAT_WAV && input->format == HBI_FORMAT_WAV);
    }
    return kinds;
}

void warn_of_idle_options(const batch_settings *settings, const destination *outputs,
                          const item_list *list, console *screen) {
    const hbi_options *given = &settings->image, usual = hbi_default_options();
    output_kinds kinds = kinds_of_outputs(outputs, list);
    bool signals = settings->medium == HBI_SIGNALS;
    const char *for_pictures = "it is for pictures", *no_room = "no output is JPEG, PNG or WebP";
    const struct {
        bool is_idle;
        const char *option, *reason;
    } options[] = {
        {given->quality != usual.quality && !kinds.lossy, "-q", "no output is JPEG or WebP"},
        {given->keep_metadata && !kinds.with_metadata, "--keep-metadata",
         signals ? "no WAV is made from a WAV" : no_room},
        {!signals && given->profile == HBI_PROFILE_KEEP && !kinds.with_metadata, "--icc keep",
         no_room},
        {signals && settings->has_profile_use, "--icc", for_pictures},
        {signals && settings->has_background, "--background", for_pictures},
        {signals && given->no_rotate, "--no-rotate", for_pictures},
        {signals && given->salvage, "--salvage", for_pictures},
        {signals && given->max_pixels != usual.max_pixels, "--max-pixels", for_pictures},
        {signals && given->max_scans != usual.max_scans, "--max-scans", for_pictures},
        {signals && given->max_memory != usual.max_memory, "--max-memory", for_pictures},
    };
    for (size_t i = 0; kinds.any && i < HBC_COUNT(options); i++)
        if (options[i].is_idle)
            say(screen, "%s does not apply, since %s", options[i].option, options[i].reason);
}
