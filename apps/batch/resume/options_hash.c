#include "resume.h"

#include <stdlib.h>

static uint64_t digest_of_work(const batch_app *app, const batch_settings *settings,
                               size_t variant) {
    char *description = NULL;
    size_t size = 0;
    FILE *text = allocated(open_memstream(&description, &size));
    app->describe_work(settings, variant, text);
    fclose(text);
    uint64_t digest = digest_text(digest_text(EMPTY_DIGEST, app->name), allocated(description));
    free(description);
    return digest;
}

static uint64_t digest_image_options(uint64_t digest, const hbi_options *image) {
    hbi_colour back = image->background;
    const int values[] = {image->exact,     image->filter,  image->linear,
                          back.red,         back.green,     back.blue,
                          image->no_rotate, image->profile, image->keep_metadata};
    return digest_bytes(digest, values, sizeof values);
}

/* Two plugins may give themselves the same name, so a path counts too. */
static uint64_t digest_schedule(uint64_t digest, const char *given, const hbi_context *context) {
    bool is_path = given && strchr(given, '/');
    return digest_text(digest, is_path ? given : hbi_context_schedule(context)) +
           digest_of_tuned_schedules(given);
}

options_hash *hash_options(const batch_app *app, const batch_settings *settings,
                           const destination *outputs, const hbi_context *context) {
    uint64_t shared = digest_image_options(digest_text(EMPTY_DIGEST, HB_VERSION), &settings->image);
    if (!app->schedules_agree)
        shared = digest_schedule(shared, settings->schedule, context);
    options_hash *hashes = allocated(calloc(outputs->variant_count, sizeof *hashes));
    for (size_t i = 0; i < outputs->variant_count; i++) {
        uint64_t work = digest_of_work(app, settings, i);
        hashes[i] = (options_hash){work, digest_number(shared, work)};
    }
    return hashes;
}

static int quality_that_counts(const hbi_options *options, const batch_settings *settings,
                               const item *input) {
    hbi_format format = options->format;
    bool may_stay_lossless =
        format == input->format && (format == HBI_FORMAT_WEBP || settings->may_copy_input);
    if (options->quality != HBI_UNSET_QUALITY || may_stay_lossless)
        return options->quality;
    return has_quality(format) ? hbi_usual_quality(format) : HBI_USUAL_QUALITY;
}

/* These count only if one is in use, so that stored journals still match. */
static uint64_t digest_rare_options(uint64_t digest, const hbi_options *options, unsigned keep,
                                    const item *input) {
    const unsigned values[] = {options->progressive, options->lossless, options->clear_padding,
                               options->use_preview && may_have_preview(input), keep};
    static const unsigned unused[HBC_COUNT(values)];
    return memcmp(values, unused, sizeof values) == 0 ? digest
                                                      : digest_bytes(digest, values, sizeof values);
}

uint64_t options_for(const options_hash *common, const batch_settings *settings, hbi_format format,
                     const item *input) {
    hbi_options options = options_in_format(settings, format);
    uint64_t digest = digest_number(digest_number(common->options, format),
                                    quality_that_counts(&options, settings, input));
    return digest_rare_options(digest, &options, settings->image.keep, input);
}
