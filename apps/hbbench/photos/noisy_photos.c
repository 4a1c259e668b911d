#include "photos.h"
#include "reference_noise.h"
#include "reference_resize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t sample_count(const noisy_photo *photo) {
    return (size_t)photo->noisy.stride * photo->noisy.height;
}

static void add_photo(noisy_set *set, const char *path, const hbi_image *rgb, extent box) {
    extent size = fit_inside(size_of(rgb), box);
    noisy_photo *added = &set->photos[set->count++];
    *added = (noisy_photo){
        .name = formatted("%zu. %s", set->count, basename(path)),
        .clean =
            allocated(reference_resize_whole(rgb, size.width, size.height, HBI_FILTER_LANCZOS3)),
        .noisy = new_image(size, 3),
        .out = new_image(size, 3),
    };
    for (size_t i = 0; i < sample_count(added); i++)
        added->clean[i] = round(added->clean[i]);
}

bool noisy_set_load(noisy_set *set, const string_list *paths, extent box, hbc_error *error) {
    *set = (noisy_set){0};
    for (size_t i = 0; i < paths->count && set->count < MOST_NOISY_PHOTOS; i++) {
        hbi_image rgb;
        if (!decode_to_rgb(paths->items[i], &rgb))
            continue;
        add_photo(set, paths->items[i], &rgb, box);
        free(rgb.pixels);
    }
    return set->count > 0 || none_decodes(error);
}

void noisy_set_free(noisy_set *set) {
    for (noisy_photo *photo = set->photos; photo < set->photos + set->count; photo++) {
        free(photo->name);
        free(photo->clean);
        free(photo->noisy.pixels);
        free(photo->out.pixels);
    }
}

void noisy_set_add_noise(noisy_set *set, int sigma) {
    set->sigma = sigma;
    for (size_t index = 0; index < set->count; index++) {
        const noisy_photo *photo = &set->photos[index];
        for (size_t i = 0; i < sample_count(photo); i++)
            photo->noisy.pixels[i] = (uint8_t)photo->clean[i];
        add_gaussian_noise(&photo->noisy, sigma, (uint16_t)(sigma * MOST_NOISY_PHOTOS + index));
    }
}
