/* Decides whether masks may be padded when the user has given no --ignore-index. The default for
 * --masks is 255, which means "void" among class numbers, as in VOC and Cityscapes. But it is the
 * foreground of a black and white mask, and may be a class in a mask of colours or of 16 bits. No
 * header says which kind a mask is, so the values in some of them have to tell. */
#include "samples.h"

#include <string.h>

enum { MOST_LOOKS = 16 };
/* Few datasets have 190 classes, and an edge that was enlarged twice has the level 191. */
enum { LAST_SMALL_NUMBER = 31, FIRST_NEARLY_WHITE = 190 };

typedef struct {
    int looks;              /* at masks that are not blank */
    const char *other_kind; /* why they cannot be 8-bit class numbers; may be NULL */
    bool has_small_numbers; /* as class numbers have, and levels such as 0, 128 and 255 do not */
    bool has_nearly_white;  /* as soft edges have */
    bool has_white;
} mask_values;

static bool holds_any_value(const hbi_image *mask, int first, int last) {
    for (int value = first; value <= last; value++)
        if (memchr(mask->pixels, value, (size_t)mask->stride * mask->height))
            return true;
    return false;
}

/* Scans often start with many slices in which nothing is marked. */
static bool is_blank(const hbi_image *mask) {
    return mask->pixels[0] == 0 &&
           memcmp(mask->pixels, mask->pixels + 1, (size_t)mask->stride * mask->height - 1) == 0;
}

/* An array refuses a mask of colours or of 16 bits anyway, and one such need not stop the run. */
static void note_values(const prep_settings *settings, const hbi_image *mask, mask_values *seen) {
    if (is_blank(mask))
        return;
    seen->looks++;
    if (mask->is_16_bit || mask->channels > 1) {
        if (!writes_mask_array(settings))
            seen->other_kind = mask->is_16_bit ? "16 bits deep" : "in colour";
        return;
    }
    seen->has_small_numbers |= holds_any_value(mask, 1, LAST_SMALL_NUMBER);
    seen->has_nearly_white |= holds_any_value(mask, FIRST_NEARLY_WHITE, UINT8_MAX - 1);
    seen->has_white |= holds_any_value(mask, UINT8_MAX, UINT8_MAX);
}

/* A mask that cannot be read will fail in its turn. */
static void look_at(const dataset *data, hbi_worker *worker, const char *path, mask_values *seen) {
    hbi_image mask = {0};
    if (hbi_format_of_path(path) == HBI_FORMAT_JPEG)
        seen->other_kind = "JPEG";
    else if (hbi_prepare(worker, &(hbi_input){.path = path}, &(hbi_preparation){.is_mask = true},
                         &data->settings->batch.image, &mask, &(hbc_error){0}))
        note_values(data->settings, &mask, seen);
    hbi_image_free(&mask);
}

static bool check_usual_index(const dataset *data, hbi_context *context, hbc_error *error) {
    hbi_worker *worker = hbi_worker_new(context, 1, error);
    if (!worker)
        return false;
    mask_values seen = {0};
    for (size_t i = 0; i < data->list->count && seen.looks < MOST_LOOKS && !seen.other_kind; i++)
        if (data->list->items[i].state == ITEM_WAITING)
            look_at(data, worker, mask_path_of(data, &data->list->items[i]), &seen);
    hbi_worker_free(worker);
    if (!seen.other_kind && seen.has_white && (!seen.has_small_numbers || seen.has_nearly_white))
        seen.other_kind = "grey levels and not class numbers, it seems";
    return !seen.other_kind ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "the masks are %s, so the usual padding of 255 could pass for a class; give "
                    "--ignore-index 0, or another value",
                    seen.other_kind);
}

static bool has_masks_as_sidecars(const attachment_list *all) {
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].is_picture &&
            takes_ignore_index(all->items[i].path + all->items[i].field_from))
            return true;
    return false;
}

bool check_mask_padding(const dataset *data, hbi_context *context, hbc_error *error) {
    const prep_settings *settings = data->settings;
    if (settings->has_ignore_index || !may_pad(&settings->preparation))
        return true;
    if (settings->fit == FIT_PAD &&
        (settings->preparation.is_mask || has_masks_as_sidecars(&data->attachments)))
        say(data->console, "masks%s are padded with 0; if that is a class, give --ignore-index",
            data->masks ? " beside the images" : "");
    return !data->masks || check_usual_index(data, context, error);
}
