/* Finds each image's mask in the folder of --masks. A mask's name is its path below that folder,
 * less its extension. An image takes the longest name that its own path ends with:
 *
 *     JPEGImages/2007_32.jpg        masks/2007_32.png
 *     images/training/ade_1.jpg     masks/training/ade_1.png, or else masks/ade_1.png
 *
 * So the masks may mirror the images' tree or lie flat, and it does not matter at which level the
 * images are named. A mask that images of two folders would take belongs to neither. */
#include "samples.h"

#include "folders.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct {
    const char *path, *name;
    size_t length;             /* of the name */
    const char *owner, *rival; /* the paths of images that take it; may be NULL */
} mask_file;

struct mask_folder {
    item_list walked; /* which keeps the paths */
    mask_file *files; /* by name, and then with a PNG first */
    size_t count;
};

static int compare_mask_names(const void *first, const void *second) {
    const mask_file *a = first, *b = second;
    int order = memcmp(a->name, b->name, MIN(a->length, b->length));
    return order != 0 ? order : (a->length > b->length) - (a->length < b->length);
}

/* Where images and masks share a folder, the image is the more likely to be lossy or a TIFF. */
static int rank_as_mask(const mask_file *file) {
    hbi_format format = hbi_format_of_path(file->path);
    return (format != HBI_FORMAT_PNG) + (format == HBI_FORMAT_TIFF) + 2 * !is_lossless(format);
}

static int compare_masks(const void *first, const void *second) {
    const mask_file *a = first, *b = second;
    int order = compare_mask_names(a, b);
    if (order == 0)
        order = rank_as_mask(a) - rank_as_mask(b);
    return order != 0 ? order : strcmp(a->path, b->path);
}

/* Returns NULL if there is none. */
static mask_file *mask_for(const mask_folder *masks, const char *image) {
    const char *end = image + length_without_extension(image);
    for (const char *name = image; name < end; name = strchrnul(name, '/') + 1) {
        mask_file key = {.name = name, .length = end - name};
        size_t place =
            lower_bound(&key, masks->files, masks->count, sizeof key, compare_mask_names);
        if (place < masks->count && compare_mask_names(&masks->files[place], &key) == 0)
            return &masks->files[place];
    }
    return NULL;
}

/* Listing */

static bool check_mask_folder(const prep_settings *settings, const destination *outputs,
                              hbc_error *error) {
    struct stat status;
    if (stat(settings->masks, &status) != 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--masks takes a folder, not %s: %s",
                        settings->masks, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return hbc_fail(
            error, HBC_ERROR_ARGUMENT,
            "--masks takes a folder, and %s is a file; unpack masks that are in an archive",
            settings->masks);
    return settings->output != TO_FILES ||
           !are_one_file(settings->masks, *outputs->folder ? outputs->folder : ".") ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "the outputs would go among the masks; give -o a folder of its own");
}

static bool list_masks(const dataset *data, mask_folder *masks, hbc_error *error) {
    batch_settings walk = {&(batch_argument){data->settings->masks}, 1,
                           .walks_hidden = data->settings->batch.walks_hidden};
    if (!find_inputs(&(input_search){&walk, &masks->walked, &(output_folders){0}, data->console},
                     error))
        return false;
    masks->files = allocated(calloc(masks->walked.count + 1, sizeof *masks->files));
    for (size_t i = 0; i < masks->walked.count; i++) {
        const item *file = &masks->walked.items[i];
        if (file->state == ITEM_FAILED)
            return hbc_fail(error, HBC_ERROR_SYSTEM, "cannot list the masks in %s: %s", file->path,
                            file->details->message);
        if (file->state == ITEM_WAITING && is_named_like(HBI_IMAGES, file->path))
            masks->files[masks->count++] = (mask_file){
                file->path, mirrored_part(file), length_without_extension(mirrored_part(file))};
    }
    qsort(masks->files, masks->count, sizeof *masks->files, compare_masks);
    return masks->count > 0 ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "no masks were found in %s", data->settings->masks);
}

/* Matching */

/* An image that is filtered out or has failed still keeps others from taking its mask. */
static bool is_image(const item *input) {
    return input->state == ITEM_WAITING || is_filtered_out(input) ||
           (input->state == ITEM_FAILED && is_named_like(HBI_IMAGES, input->path));
}

/* That happens if images and masks share a folder. */
static bool is_the_mask_itself(const item *input, const mask_file *mask) {
    return !input->is_member && strcmp(basename(input->path), basename(mask->path)) == 0 &&
           are_one_file(input->path, mask->path);
}

static bool have_one_stem(const char *first, const char *second) {
    size_t length = length_without_extension(first);
    return length_without_extension(second) == length && strncmp(first, second, length) == 0;
}

/* Returns whether any image has a mask. */
static bool claim_masks(const dataset *data) {
    bool has_any = false;
    for (const item *input = data->list->items; input < data->list->items + data->list->count;
         input++) {
        mask_file *mask = is_image(input) ? mask_for(data->masks, input->path) : NULL;
        if (!mask || is_the_mask_itself(input, mask))
            continue;
        has_any = true;
        if (!mask->owner)
            mask->owner = input->path;
        else if (!have_one_stem(mask->owner, input->path) &&
                 !are_one_file(mask->owner, input->path))
            mask->rival = input->path;
    }
    return has_any;
}

static void check_claim(const dataset *data, item *input) {
    const mask_file *mask = mask_for(data->masks, input->path);
    bool is_mask = mask && is_the_mask_itself(input, mask);
    if (is_mask && mask->owner) {
        drop_details(input);
        input->state = ITEM_PASSED_OVER;
        input->is_sidecar = true;
    }
    if (input->state != ITEM_WAITING)
        return;
    if (!mask || is_mask)
        fail_item(input, "it has no mask in %s", data->settings->masks);
    else if (mask->rival)
        fail_item(input, "the mask %s has the name of %s too; give the masks the images' folders",
                  mask->path, input->path == mask->owner ? mask->rival : mask->owner);
}

/* The two names show a suffix such as Cityscapes' "_gtFine_labelIds". */
static bool fail_for_other_names(const dataset *data, hbc_error *error) {
    for (const item *input = data->list->items; input < data->list->items + data->list->count;
         input++)
        if (input->state == ITEM_WAITING)
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "no image has a mask of the same stem: they are named like %s, and the "
                            "masks like %s; rename or link those",
                            mirrored_part(input), data->masks->files->name);
    return true;
}

bool find_masks(dataset *data, const destination *outputs, hbc_error *error) {
    if (!data->settings->masks)
        return true;
    data->masks = allocated(calloc(1, sizeof *data->masks));
    if (!check_mask_folder(data->settings, outputs, error) || !list_masks(data, data->masks, error))
        return false;
    if (!claim_masks(data))
        return fail_for_other_names(data, error);
    for (item *input = data->list->items; input < data->list->items + data->list->count; input++)
        if (is_image(input))
            check_claim(data, input);
    return true;
}

/* One sample */

const char *mask_path_of(const dataset *data, const item *input) {
    return mask_for(data->masks, input->path)->path;
}

void hold_mask(const dataset *data, const item *input, contents *held) {
    const char *path = mask_path_of(data, input);
    if (sidecar_named(held, MASK_FIELD)) {
        note_problem(held, "it has a " MASK_FIELD " of its own, as well as the mask %s", path);
        return;
    }
    size_t size = 0;
    char *bytes = read_sidecar_file(data->settings, path, &size, held);
    if (!bytes) {
        note_problem(held, "its mask %s is not a regular file", path);
        return;
    }
    sidecar_file *added = add_sidecar(held, MASK_FIELD, bytes, size);
    added->path = path;
    added->is_picture = added->is_from_masks = true;
}

void free_masks(mask_folder *masks) {
    if (!masks)
        return;
    free_items(&masks->walked);
    free(masks->files);
    free(masks);
}
