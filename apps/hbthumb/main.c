/* hbthumb: thumbnails of files and folders. */
#include "batch.h"

#include <string.h>

#define DEFAULT_SIZE "256"

enum { MAX_SIZES = 32 };

typedef struct {
    batch_settings batch;
    const char *sizes[MAX_SIZES];
    hbi_box boxes[MAX_SIZES];
    size_t count;
    /* These hold for each size unless its suffix says otherwise. */
    hbi_fit fit;
    bool enlarges;
} thumb_settings;

static bool add_size(void *settings, const char *text, hbc_error *error) {
    thumb_settings *own = settings;
    for (size_t i = 0; i < own->count; i++)
        if (strcmp(own->sizes[i], text) == 0)
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "the size %s is given twice", text);
    if (own->count == MAX_SIZES)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a run takes at most %d sizes", MAX_SIZES);
    own->sizes[own->count++] = text;
    return true;
}

static const char *const fits[] = {
    [HBI_FIT_INSIDE] = "inside",
    [HBI_FIT_COVER] = "cover",
    [HBI_FIT_PAD] = "pad",
    [HBI_FIT_STRETCH] = "stretch",
};

static const option_spec options[] = {
    {'s', "size", "SIZE",
     "N, WxH, Wx or xH (default " DEFAULT_SIZE
     "), then > to only shrink, < to only enlarge or ! to stretch; may be repeated",
     .set = add_size, .repeats = true},
    {0, "fit", "FIT", "%s (default inside)", AS_CHOICE(thumb_settings, fit, fits)},
    {0, "enlarge", NULL, "let inside and pad make a picture larger",
     AS_FLAG(thumb_settings, enlarges)},
    {0, "filter", "F", "%s (default lanczos3)",
     AS_CHOICE(thumb_settings, batch.image.filter, filter_names)},
    {0, "exact", NULL, "decode all of a JPEG's pixels first, as other programs do; slower",
     AS_FLAG(thumb_settings, batch.image.exact)},
    {0, "linear", NULL, "resize in linear light", AS_FLAG(thumb_settings, batch.image.linear)},
};

/* Sizes are read last, since --fit and --enlarge may follow them. */
static bool prepare(void *settings, hbc_error *error) {
    thumb_settings *own = settings;
    if (own->count == 0)
        own->sizes[own->count++] = DEFAULT_SIZE;
    for (size_t i = 0; i < own->count; i++) {
        own->boxes[i] = (hbi_box){
            .fit = own->fit, .scaling = own->enlarges ? HBI_SCALE_EITHER_WAY : HBI_SCALE_BY_FIT};
        if (!hbi_parse_size(own->sizes[i], &own->boxes[i], error))
            return false;
    }
    own->batch.image.keep_16_bits = true;
    own->batch.variants = own->sizes;
    own->batch.variant_count = own->count;
    return true;
}

static void describe_work(const void *settings, size_t variant, FILE *text) {
    const hbi_box *box = &((const thumb_settings *)settings)->boxes[variant];
    fprintf(text, "%dx%d fit %d scaling %d", box->width, box->height, box->fit, box->scaling);
}

static bool process(hbi_worker *worker, const batch_job *job, hbc_error *error) {
    const thumb_settings *own = batch_settings_of(job);
    hbi_options chosen = batch_options_of(job);
    hbi_image thumbnails[MAX_SIZES];
    if (!hbi_thumbnail(worker, batch_input(job), own->boxes, own->count, &chosen, thumbnails,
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
        .options = {options, HBC_COUNT(options)},
        .schedules_agree = true,
        .prepare = prepare,
        .describe_work = describe_work,
        .process = process,
    };
    thumb_settings own = {0};
    return batch_main(&app, &own.batch, argc, argv);
}
