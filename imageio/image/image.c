#include "image/image.h"
#include "metadata/metadata.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { OPAQUE = UINT16_MAX, EIGHT_BIT_STEP = UINT16_MAX / UINT8_MAX };

/* A pixel is held in 16 bits, whatever the image's depth. */
typedef struct {
    uint16_t colours[3], alpha;
} pixel;

void *hbi_zeroed_memory(size_t count, size_t size) {
    enum { HUGE_PAGE = 2 << 20 };
    uint8_t *memory = calloc(count, size);
    size_t lead = -(uintptr_t)memory % HUGE_PAGE;
    if (memory && count * size >= lead + HUGE_PAGE)
        madvise(memory + lead, (count * size - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

bool hbi_image_like(const hbi_image *shape, int height, hbi_image *image, hbc_error *error) {
    size_t stride = hbi_row_size(shape);
    uint8_t *pixels = hbi_zeroed_memory(height, stride);
    if (!pixels) {
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory for %d x %d pixels", shape->width, height);
        return false;
    }
    *image = (hbi_image){pixels,          shape->width,      height,
                         shape->channels, (ptrdiff_t)stride, .is_16_bit = shape->is_16_bit};
    return true;
}

bool hbi_image_new(int width, int height, int channels, hbi_image *image, hbc_error *error) {
    return hbi_image_like(&(hbi_image){.width = width, .channels = channels}, height, image, error);
}

void hbi_image_free(hbi_image *image) {
    if (image->metadata)
        hbi_metadata_clear(image->metadata);
    free(image->metadata);
    free(image->pixels);
    *image = (hbi_image){0};
}

int hbi_colour_channels_with(const hbi_image *image, hbi_colour colour) {
    bool all_grey = image->channels < 3 && colour.red == colour.green && colour.red == colour.blue;
    return all_grey ? 1 : 3;
}

static uint16_t level_at(const hbi_image *image, const uint8_t *row, ptrdiff_t sample) {
    return image->is_16_bit ? ((const uint16_t *)row)[sample] : row[sample] * EIGHT_BIT_STEP;
}

static uint8_t to_8_bits(uint16_t level) {
    return (level + EIGHT_BIT_STEP / 2) / EIGHT_BIT_STEP;
}

static void set_level(const hbi_image *image, uint8_t *row, ptrdiff_t sample, uint16_t level) {
    if (image->is_16_bit)
        ((uint16_t *)row)[sample] = level;
    else
        row[sample] = to_8_bits(level);
}

static pixel load(const hbi_image *image, int x, int y) {
    const uint8_t *row = hbi_row(image, y);
    ptrdiff_t at = (ptrdiff_t)x * image->channels;
    pixel value = {.alpha = hbi_has_alpha(image) ? level_at(image, row, at + image->channels - 1)
                                                 : OPAQUE};
    for (int c = 0; c < 3; c++)
        value.colours[c] = level_at(image, row, at + (image->channels >= 3 ? c : 0));
    return value;
}

static void store(const hbi_image *image, int x, int y, pixel value) {
    uint8_t *row = hbi_row(image, y);
    ptrdiff_t at = (ptrdiff_t)x * image->channels;
    for (int c = 0; c < (image->channels >= 3 ? 3 : 1); c++)
        set_level(image, row, at + c, value.colours[c]);
    if (hbi_has_alpha(image))
        set_level(image, row, at + image->channels - 1, value.alpha);
}

hbi_deep_colour hbi_deepen(hbi_colour colour) {
    return (hbi_deep_colour){
        {colour.red * EIGHT_BIT_STEP, colour.green * EIGHT_BIT_STEP, colour.blue * EIGHT_BIT_STEP}};
}

hbi_colour hbi_round_colour(hbi_deep_colour colour) {
    const uint16_t *levels = colour.levels;
    return (hbi_colour){to_8_bits(levels[0]), to_8_bits(levels[1]), to_8_bits(levels[2])};
}

static pixel opaque(hbi_deep_colour colour) {
    return (pixel){{colour.levels[0], colour.levels[1], colour.levels[2]}, OPAQUE};
}

static pixel flatten(pixel front, hbi_colour background) {
    pixel mixed = opaque(hbi_deepen(background));
    uint32_t shown = front.alpha, behind = OPAQUE - shown;
    for (int c = 0; c < 3; c++)
        mixed.colours[c] =
            (front.colours[c] * shown + mixed.colours[c] * behind + OPAQUE / 2) / OPAQUE;
    return mixed;
}

void hbi_image_fill(const hbi_image *image, hbi_deep_colour colour) {
    for (int x = 0; x < image->width; x++)
        store(image, x, 0, opaque(colour));
    for (int y = 1; y < image->height; y++)
        memcpy(hbi_row(image, y), image->pixels, hbi_row_size(image));
}

static void narrow_row(const uint16_t *from, uint8_t *to, size_t samples) {
    for (size_t i = 0; i < samples; i++)
        to[i] = to_8_bits(from[i]);
}

static void flatten_rgba_row(const uint8_t *from, uint8_t *to, int width, hbi_colour background) {
    for (int x = 0; x < width; x++, from += 4, to += 3) {
        unsigned shown = from[3], behind = UINT8_MAX - shown, half = UINT8_MAX / 2;
        to[0] = (from[0] * shown + background.red * behind + half) / UINT8_MAX;
        to[1] = (from[1] * shown + background.green * behind + half) / UINT8_MAX;
        to[2] = (from[2] * shown + background.blue * behind + half) / UINT8_MAX;
    }
}

static void convert_row(const hbi_image *from, const hbi_image *to, hbi_colour background) {
    bool flattens = hbi_has_alpha(from) && !hbi_has_alpha(to);
    for (int x = 0; x < from->width; x++) {
        pixel value = load(from, x, 0);
        store(to, x, 0, flattens ? flatten(value, background) : value);
    }
}

/* The general way takes longer than coding a JPEG does, so the usual layouts have their own. */
static void paste_row(const hbi_image *from, const hbi_image *to, hbi_colour background) {
    bool is_alike = from->channels == to->channels;
    if (is_alike && from->is_16_bit == to->is_16_bit)
        memmove(to->pixels, from->pixels, hbi_row_size(from));
    else if (is_alike && from->is_16_bit)
        narrow_row((const uint16_t *)from->pixels, to->pixels,
                   (size_t)from->width * from->channels);
    else if (from->channels == 4 && to->channels == 3 && !from->is_16_bit && !to->is_16_bit)
        flatten_rgba_row(from->pixels, to->pixels, from->width, background);
    else
        convert_row(from, to, background);
}

void hbi_image_paste(const hbi_image *from, const hbi_image *to, int x, int y,
                     hbi_colour background) {
    size_t indent = hbi_row_size(to) / to->width * x;
    for (int row = 0; row < from->height; row++) {
        hbi_image source = hbi_rows(from, row, 1), target = hbi_rows(to, y + row, 1);
        target.pixels += indent;
        paste_row(&source, &target, background);
    }
}
