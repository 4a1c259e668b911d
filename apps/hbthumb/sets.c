/* The work on one input: its thumbnails at every size, in every format. Each file must be what a
 * run for its format alone would give, which one decoding mostly can. */
#include "hbthumb.h"

typedef struct {
    hbi_image images[MAX_SIZES];
    hbi_format made_for; /* unknown if there are none yet */
} thumbnail_set;

static bool holds_profile(hbi_format format) {
    return format != HBI_FORMAT_BMP && format != HBI_FORMAT_TGA;
}

/* Whether a run for this format alone would make the same thumbnails. Those for JPEG are flattened
 * while they are resized, and a profile that cannot be kept is converted. */
static bool serves(const thumbnail_set *set, const hbi_options *wanted) {
    bool has_alpha = false;
    for (size_t i = 0; i < MAX_SIZES; i++)
        has_alpha |= set->images[i].channels == 2 || set->images[i].channels == 4;
    return set->made_for != HBI_FORMAT_UNKNOWN &&
           !(has_alpha && wanted->format == HBI_FORMAT_JPEG) &&
           (wanted->profile != HBI_PROFILE_KEEP ||
            holds_profile(set->made_for) == holds_profile(wanted->format));
}

static void free_set(thumbnail_set *set) {
    for (size_t i = 0; i < MAX_SIZES; i++)
        hbi_image_free(&set->images[i]);
}

static bool save_in(hbi_format format, thumbnail_set *set, hbi_worker *worker, const batch_job *job,
                    hbc_error *error) {
    const thumb_settings *own = batch_settings_of(job);
    hbi_options chosen = batch_options_in(job, format);
    bool is_done = true;
    if (!serves(set, &chosen)) {
        hbi_input input = *batch_input(job);
        if (set->made_for != HBI_FORMAT_UNKNOWN) /* the first decoding has made the same notes */
            input.findings = NULL;
        free_set(set);
        set->made_for = format;
        is_done =
            hbi_thumbnail(worker, &input, own->boxes, own->count, &chosen, set->images, error);
    }
    for (size_t i = 0; is_done && i < own->count; i++)
        is_done = batch_save(job, i, format, &set->images[i], error);
    return is_done;
}

/* JPEG comes last, since only thumbnails for another format show whether the picture has alpha. */
bool make_sets(hbi_worker *worker, const batch_job *job, hbc_error *error) {
    hbi_format formats[BATCH_MAX_FORMATS];
    size_t count = batch_formats_of(job, formats);
    thumbnail_set set = {0};
    bool is_done = true, has_jpeg = false;
    for (size_t i = 0; is_done && i < count; i++) {
        has_jpeg |= formats[i] == HBI_FORMAT_JPEG;
        is_done = formats[i] == HBI_FORMAT_JPEG || save_in(formats[i], &set, worker, job, error);
    }
    is_done = is_done && (!has_jpeg || save_in(HBI_FORMAT_JPEG, &set, worker, job, error));
    free_set(&set);
    return is_done;
}
