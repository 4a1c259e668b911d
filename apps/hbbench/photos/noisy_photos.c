#include "noisy_photos.h"

#include "reference_camera.h"
#include "reference_noise.h"
#include "reference_resize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Cameras save at about this quality. */
enum { CAMERA_QUALITY = 95 };

static hbi_image copy_of(const hbi_image *picture) {
    return crop_to_rgb(picture, size_of(picture));
}

/* The set takes the name, and copies the pictures. */
static noisy_photo *add_photo(noisy_set *set, char *name, const hbi_image *clean,
                              const hbi_image *noisy) {
    set->photos = with_room(set->photos, set->count, &set->capacity, sizeof *set->photos);
    set->photos[set->count] = (noisy_photo){name, copy_of(clean), copy_of(noisy), copy_of(noisy)};
    return &set->photos[set->count++];
}

static noisy_photo *add_scene(noisy_set *set, const noisy_photo *scene) {
    return add_photo(set, formatted("%s", scene->name), &scene->clean, &scene->clean);
}

static hbi_image shrunk_to_fit(const hbi_image *rgb, extent box) {
    hbi_image shrunk = new_image(fit_inside(size_of(rgb), box), 3);
    double *exact =
        allocated(reference_resize_whole(rgb, shrunk.width, shrunk.height, HBI_FILTER_LANCZOS3));
    for (ptrdiff_t i = 0; i < shrunk.stride * shrunk.height; i++)
        shrunk.pixels[i] = (uint8_t)lround(exact[i]);
    free(exact);
    return shrunk;
}

bool load_scenes(const string_list *paths, size_t most, extent box, noisy_set *set,
                 hbc_error *error) {
    for (size_t i = 0; i < paths->count && set->count < most; i++) {
        hbi_image rgb;
        if (!decode_to_rgb(paths->items[i], &rgb))
            continue;
        hbi_image scene = shrunk_to_fit(&rgb, box);
        add_photo(set, formatted("%zu. %s", set->count + 1, basename(paths->items[i])), &scene,
                  &scene);
        free(scene.pixels);
        free(rgb.pixels);
    }
    return set->count > 0 || none_decodes(error);
}

noisy_set with_white_noise(const noisy_set *scenes, int sigma) {
    noisy_set set = {0};
    for (size_t i = 0; i < MIN(scenes->count, MOST_NOISY_PHOTOS); i++)
        add_gaussian_noise(&add_scene(&set, &scenes->photos[i])->noisy, sigma,
                           (uint16_t)(sigma * MOST_NOISY_PHOTOS + i));
    return set;
}

static bool pass_through_jpeg(hbi_image *photo, hbc_error *error) {
    hbi_options options = hbi_default_options();
    options.format = HBI_FORMAT_JPEG;
    options.quality = CAMERA_QUALITY;
    char *file = NULL;
    size_t size = 0;
    FILE *stream = allocated(open_memstream(&file, &size));
    hbi_image decoded = {0};
    bool done = hbi_encode_stream(photo, stream, &options, error) &&
                hbi_decode(&(hbi_input){.bytes = file, .size = size}, NULL, &decoded, error);
    if (done) {
        free(photo->pixels);
        *photo = copy_of(&decoded);
    }
    hbi_image_free(&decoded);
    fclose(stream);
    free(file);
    return done;
}

bool photograph_scenes(const noisy_set *scenes, int iso, noisy_set *set, hbc_error *error) {
    for (size_t i = 0; i < MIN(scenes->count, MOST_NOISY_PHOTOS); i++) {
        noisy_photo *photo = add_scene(set, &scenes->photos[i]);
        if (!simulate_camera(&photo->clean, 0, 0) ||
            !simulate_camera(&photo->noisy, iso, (uint16_t)(iso + i)))
            return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        if (!pass_through_jpeg(&photo->noisy, error))
            return false;
    }
    return true;
}

/* It shares the picture's pixels. Its corner is that of a JPEG's block, as a whole photo's is. */
static hbi_image middle_of(const hbi_image *picture, extent box) {
    enum { BLOCK = 16 };
    hbi_image middle = *picture;
    middle.width = MIN(picture->width, box.width);
    middle.height = MIN(picture->height, box.height);
    ptrdiff_t left = (picture->width - middle.width) / 2 / BLOCK * BLOCK;
    ptrdiff_t top = (picture->height - middle.height) / 2 / BLOCK * BLOCK;
    middle.pixels += top * picture->stride + left * picture->channels;
    return middle;
}

static noisy_photo *add_middle(noisy_set *set, char *name, const hbi_image *clean,
                               const hbi_image *noisy, extent box) {
    hbi_image clean_middle = middle_of(clean, box), noisy_middle = middle_of(noisy, box);
    return add_photo(set, name, &clean_middle, &noisy_middle);
}

static bool decode_half(const char *path, hbi_image *picture, hbc_error *error) {
    hbi_options options = options_as_stored();
    hbc_error cause = {0};
    return hbi_decode(&(hbi_input){.path = path}, &options, picture, &cause) ||
           hbc_fail(error, cause.status, "%s: %s", path, cause.message);
}

static bool load_pair(const pair_list *pairs, size_t index, extent box, noisy_set *set,
                      hbc_error *error) {
    const char *noisy_path = pairs->noisy.items[index], *clean_path = pairs->clean.items[index];
    hbi_image noisy = {0}, clean = {0};
    bool done = decode_half(noisy_path, &noisy, error) && decode_half(clean_path, &clean, error);
    if (done && (noisy.width != clean.width || noisy.height != clean.height))
        done = hbc_fail(error, HBC_ERROR_DATA, "%s is %dx%d, but %s is %dx%d", noisy_path,
                        noisy.width, noisy.height, clean_path, clean.width, clean.height);
    if (done)
        add_middle(set, formatted("%zu. %s", index + 1, pairs->names.items[index]), &clean, &noisy,
                   box);
    hbi_image_free(&noisy);
    hbi_image_free(&clean);
    return done;
}

bool load_pairs(const pair_list *pairs, extent box, noisy_set *set, hbc_error *error) {
    for (size_t i = 0; i < pairs->names.count; i++)
        if (!load_pair(pairs, i, box, set, error))
            return false;
    return true;
}

noisy_set middles_of(const noisy_set *whole, extent box) {
    noisy_set set = {0};
    for (size_t i = 0; i < whole->count; i++) {
        const noisy_photo *photo = &whole->photos[i];
        noisy_photo *added =
            add_middle(&set, formatted("%s", photo->name), &photo->clean, &photo->noisy, box);
        hbi_image out = middle_of(&photo->out, box);
        free(added->out.pixels);
        added->out = copy_of(&out);
    }
    return set;
}

void noisy_set_free(noisy_set *set) {
    for (size_t i = 0; i < set->count; i++) {
        free(set->photos[i].name);
        free(set->photos[i].clean.pixels);
        free(set->photos[i].noisy.pixels);
        free(set->photos[i].out.pixels);
    }
    free(set->photos);
}

double megapixels_of(const noisy_set *set) {
    double pixels = 0;
    for (size_t i = 0; i < set->count; i++)
        pixels += (double)set->photos[i].noisy.width * set->photos[i].noisy.height;
    return pixels / 1e6;
}
