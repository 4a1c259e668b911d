#include "pictures.h"

#include "files.h"
#include "hbimage_internal.h"
#include "random.h"
#include "reference_resize.h"

#include <stdlib.h>
#include <string.h>

hbi_image flat_picture(int width, int height, int channels, int level) {
    size_t size = (size_t)width * height * channels;
    uint8_t *pixels = memset(free_after_test(malloc(size)), level, size);
    return (hbi_image){pixels, width, height, channels, (ptrdiff_t)width * channels};
}

uint8_t *pixel_at(const hbi_image *image, int x, int y) {
    return image->pixels + y * image->stride +
           (ptrdiff_t)x * image->channels * (image->is_16_bit ? 2 : 1);
}

/* Rises and falls between -64 and 64 with the given period. */
static int wave(int position, int period) {
    return abs(position % period * 256 / period - 128) - 64;
}

static void add_patch(const hbi_image *image, rng *random) {
    int left = random_between(random, 0, image->width - 1);
    int top = random_between(random, 0, image->height - 1);
    int right = left + random_between(random, 0, (image->width - left) / 4);
    int bottom = top + random_between(random, 0, (image->height - top) / 4);
    int change = random_between(random, -40, 40);
    for (int y = top; y < bottom; y++)
        for (uint8_t *at = pixel_at(image, left, y); at < pixel_at(image, right, y); at++)
            *at = *at + change >= 0 && *at + change <= 255 ? *at + change : *at;
}

hbi_image photo_like(int width, int height, int channels, uint64_t seed) {
    enum { PATCHES = 40 };
    hbi_image image = flat_picture(width, height, channels, 0);
    rng random = {seed};
    int period = random_between(&random, 150, 400);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int light = 128 + wave(x + 2 * y, period) / 2 + wave(x, 37) * wave(y, 53) / 256 +
                        random_between(&random, -6, 6);
            for (int c = 0; c < channels; c++)
                pixel_at(&image, x, y)[c] = light + wave((c + 1) * x + (4 - c) * y, 1900) / 2;
        }
    }
    for (int i = 0; i < PATCHES; i++)
        add_patch(&image, &random);
    return image;
}

hbi_image deepened(const hbi_image *image) {
    int samples = image->width * image->channels;
    hbi_image deep = flat_picture(image->width, image->height, 2 * image->channels, 0);
    deep.channels = image->channels;
    deep.is_16_bit = true;
    rng random = {samples};
    for (int y = 0; y < image->height; y++)
        for (int i = 0; i < samples; i++)
            ((uint16_t *)pixel_at(&deep, 0, y))[i] =
                pixel_at(image, 0, y)[i] * 256 + random_between(&random, 0, 255);
    return deep;
}

static void release_image(void *image) {
    hbi_image_free(image);
}

hbi_image released_after_test(hbi_image image) {
    hbi_image *kept = free_after_test(malloc(sizeof *kept));
    *kept = image;
    release_after_test(kept, release_image);
    return image;
}

static hbi_image decoded_with(const char *path, const hbi_options *options) {
    hbi_image image;
    hbc_error error = {0};
    ck_assert_msg(hbi_decode(&(hbi_input){.path = path}, options, &image, &error), "%s: %s", path,
                  error.message);
    return released_after_test(image);
}

hbi_image decoded(const char *path) {
    return decoded_with(path, NULL);
}

hbi_image decoded_at_its_depth(const char *path) {
    hbi_options options = hbi_default_options();
    options.keep_16_bits = true;
    return decoded_with(path, &options);
}

hbi_box box_of(const char *size, hbi_fit fit) {
    hbi_box box = {.fit = fit};
    hbc_error error = {0};
    ck_assert_msg(hbi_parse_size(size, &box, &error), "%s", error.message);
    return box;
}

static void close_worker(void *worker) {
    hbi_context *context = ((hbi_worker *)worker)->context;
    hbi_worker_free(worker);
    hbi_context_close(context);
}

hbi_worker *new_worker(void) {
    hbc_error error = {0};
    hbi_context *context = hbi_context_open(NULL, &error);
    hbi_worker *worker = context ? hbi_worker_new(context, 1, &error) : NULL;
    ck_assert_msg(worker, "%s", error.message);
    return release_after_test(worker, close_worker);
}

bool try_thumbnails(const hbi_input *input, const hbi_box *boxes, size_t count,
                    const hbi_options *options, hbi_image *thumbnails, hbc_error *error) {
    hbi_context *context = hbi_context_open(NULL, error);
    ck_assert_msg(context, "%s", error->message);
    hbi_thumbnailer *thumbnailer = hbi_thumbnailer_new(context, 1, error);
    ck_assert_msg(thumbnailer, "%s", error->message);
    bool made = hbi_thumbnail(thumbnailer, input, boxes, count, options, thumbnails, error);
    hbi_thumbnailer_free(thumbnailer);
    hbi_context_close(context);
    for (size_t i = 0; made && i < count; i++)
        released_after_test(thumbnails[i]);
    return made;
}

hbi_image thumbnail_of(const char *path, hbi_box box, const hbi_options *options) {
    hbi_image thumbnail;
    hbc_error error = {0};
    ck_assert_msg(try_thumbnails(&(hbi_input){.path = path}, &box, 1, options, &thumbnail, &error),
                  "%s: %s", path, error.message);
    return thumbnail;
}

const char *refusal_of(const void *bytes, size_t size) {
    hbi_input input = {.bytes = bytes, .size = size};
    hbi_box box = {4, 4, HBI_FIT_COVER, HBI_SCALE_BY_FIT};
    hbi_image image;
    hbc_error reduced = {0}, full = {0};
    ck_assert_msg(!try_thumbnails(&input, &box, 1, NULL, &image, &reduced), "took %zu bytes", size);
    ck_assert_ptr_null(image.pixels);
    ck_assert(!hbi_decode(&input, NULL, &image, &full));
    ck_assert_ptr_null(image.pixels);
    ck_assert_int_eq(full.status, HBC_ERROR_DATA);
    ck_assert_str_eq(reduced.message, full.message);
    return text_of("%s", full.message);
}

double psnr_from_exact(const hbi_image *thumbnail, const hbi_image *original) {
    ck_assert_int_eq(thumbnail->channels, original->channels);
    hbi_fine_plan plan = {{{original->width, thumbnail->width, 0, original->width},
                           {original->height, thumbnail->height, 0, original->height},
                           original->channels}};
    return reference_psnr(thumbnail, free_after_test(reference_fine_resize(original, &plan)));
}

int largest_difference(const hbi_image *a, const hbi_image *b) {
    ASSERT_SIZE(*a, b->width, b->height);
    ck_assert_int_eq(a->channels, b->channels);
    ck_assert_int_eq(a->is_16_bit, b->is_16_bit);
    return (int)reference_max_error(a, free_after_test(reference_samples(b)));
}
