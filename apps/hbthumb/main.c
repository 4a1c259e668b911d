/* hbthumb: thumbnails of files and folders. */
#include "batch.h"

#include <string.h>
#include <strings.h>

#define DEFAULT_SIZE "256"

enum { MAX_SIZES = 32 };

typedef struct {
    const char *sizes[MAX_SIZES];
    hbi_box boxes[MAX_SIZES];
    size_t count;
    hbi_box common; /* the fit and scaling that a size has unless its suffix says otherwise */
} thumb_settings;

static bool add_size(batch_settings *settings, const char *text, hbc_error *error) {
    thumb_settings *own = settings->own;
    for (size_t i = 0; i < own->count; i++)
        if (strcmp(own->sizes[i], text) == 0)
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "the size %s is given twice", text);
    if (own->count == MAX_SIZES)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a run takes at most %d sizes", MAX_SIZES);
    own->sizes[own->count++] = text;
    return true;
}

static bool set_fit(batch_settings *settings, const char *text, hbc_error *error) {
    static const char *const names[] = {
        [HBI_FIT_INSIDE] = "inside",
        [HBI_FIT_COVER] = "cover",
        [HBI_FIT_PAD] = "pad",
        [HBI_FIT_STRETCH] = "stretch",
    };
    thumb_settings *own = settings->own;
    for (size_t i = 0; i < HBC_COUNT(names); i++) {
        if (strcasecmp(text, names[i]) == 0) {
            own->common.fit = (hbi_fit)i;
            return true;
        }
    }
    return hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "'%s' is not a fit; use inside, cover, pad or stretch", text);
}

static bool set_enlarge(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    thumb_settings *own = settings->own;
    own->common.scaling = HBI_SCALE_EITHER_WAY;
    return true;
}

static bool set_filter(batch_settings *settings, const char *text, hbc_error *error) {
    return hbi_filter_named(text, &settings->image.filter, error);
}

static bool set_exact(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->image.exact = true;
    return true;
}

static bool set_linear(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->image.linear = true;
    return true;
}

static const batch_option options[] = {
    {'s', "size", "SIZE",
     "N, WxH, Wx or xH (default " DEFAULT_SIZE "), then > to only shrink,\n"
     "< to only enlarge or ! to stretch; may be repeated",
     add_size, BATCH_REPEATS},
    {0, "fit", "FIT", "inside (default), cover, pad or stretch", set_fit},
    {0, "enlarge", NULL, "let inside and pad make a picture larger", set_enlarge},
    {0, "filter", "F", "lanczos3 (default), bicubic, bilinear, box or nearest", set_filter},
    {0, "exact", NULL,
     "decode JPEG in full; use it for screenshots and text,\n"
     "where the default shortcuts give only 31 to 39 dB\n"
     "(46 dB on the worst of 16 photos)",
     set_exact},
    {0, "linear", NULL, "resize in linear light", set_linear},
};

/* Sizes are read last, since --fit and --enlarge may follow them. */
static bool prepare(batch_settings *settings, hbc_error *error) {
    thumb_settings *own = settings->own;
    if (own->count == 0)
        own->sizes[own->count++] = DEFAULT_SIZE;
    for (size_t i = 0; i < own->count; i++) {
        own->boxes[i] = own->common;
        if (!hbi_parse_size(own->sizes[i], &own->boxes[i], error))
            return false;
    }
    settings->image.keep_16_bits = true;
    settings->variants = own->sizes;
    settings->variant_count = own->count;
    return true;
}

static void describe_work(const batch_settings *settings, size_t variant, FILE *text) {
    const hbi_box *box = &((const thumb_settings *)settings->own)->boxes[variant];
    fprintf(text, "%dx%d fit %d scaling %d", box->width, box->height, box->fit, box->scaling);
}

static void *new_worker(hbi_context *context, int threads, hbc_error *error) {
    return hbi_thumbnailer_new(context, threads, error);
}

static void free_worker(void *thumbnailer) {
    hbi_thumbnailer_free(thumbnailer);
}

static bool process(void *thumbnailer, const batch_job *job, hbc_error *error) {
    const thumb_settings *own = batch_settings_of(job)->own;
    hbi_options chosen = batch_options_of(job);
    hbi_image thumbnails[MAX_SIZES];
    if (!hbi_thumbnail(thumbnailer, batch_input(job), own->boxes, own->count, &chosen, thumbnails,
                       error))
        return false;
    bool saved = true;
    for (size_t i = 0; i < own->count; i++) {
        saved = batch_save(job, i, &thumbnails[i], error) && saved;
        hbi_image_free(&thumbnails[i]);
    }
    return saved;
}

int main(int argc, char **argv) {
    static const batch_app app = {
        .name = "hbthumb",
        .purpose = "Makes thumbnails of JPEG, PNG and WebP files.",
        .options = options,
        .option_count = HBC_COUNT(options),
        .schedules_agree = true,
        .prepare = prepare,
        .describe_work = describe_work,
        .new_worker = new_worker,
        .free_worker = free_worker,
        .process = process,
    };
    thumb_settings own = {0};
    return batch_main(&app, &own, argc, argv);
}
