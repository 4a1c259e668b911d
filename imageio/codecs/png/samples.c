/* Turns the fast path's rows from the file's layout into the decoder's, as the transforms that
 * decoder.c asks of libpng do. */
#include "codecs/png/png_codec.h"

#include <string.h>
#include <unistd.h>

static void list_palette(hbi_png_samples *samples, png_structp png, png_infop info) {
    png_colorp palette = NULL;
    png_bytep alphas = NULL;
    int count = 0, alpha_count = 0;
    png_get_PLTE(png, info, &palette, &count);
    png_get_tRNS(png, info, &alphas, &alpha_count, NULL);
    for (int i = 0; i < PNG_MAX_PALETTE_LENGTH; i++) {
        png_color colour = i < count ? palette[i] : (png_color){0};
        uint8_t alpha = alphas && i < alpha_count ? alphas[i] : UINT8_MAX;
        memcpy(samples->pixels[i], (uint8_t[]){colour.red, colour.green, colour.blue, alpha}, 4);
    }
}

static void list_levels(hbi_png_samples *samples, bool stretches) {
    int top = (1 << samples->stored.depth) - 1;
    for (int i = 0; i <= top; i++)
        samples->pixels[i][0] = stretches ? i * UINT8_MAX / top : i;
}

bool hbi_png_describe_samples(hbi_png_samples *samples, const hbi_decoder *decoder, png_structp png,
                              png_infop info) {
    bool gives_indices = decoder->reading == HBI_READ_INDICES;
    bool gives_palette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE && !gives_indices;
    samples->stored = (hbi_png_storage){decoder->width, decoder->height,
                                        png_get_channels(png, info), png_get_bit_depth(png, info)};
    samples->is_looked_up = gives_palette || samples->stored.depth < 8;
    samples->rounds = decoder->reading == HBI_READ_COLOUR_MANAGED;
    if (gives_palette)
        list_palette(samples, png, info);
    else if (samples->is_looked_up)
        list_levels(samples, !gives_indices);
    return gives_palette || decoder->channels <= samples->stored.channels;
}

/* The leftmost pixel of a byte is in its highest bits. */
static inline void look_up(const hbi_png_samples *samples, const uint8_t *from, uint8_t *to,
                           size_t channels) {
    const size_t depth = samples->stored.depth, width = samples->stored.width;
    if (depth == 8)
        for (size_t x = 0; x < width; x++)
            memcpy(to + x * channels, samples->pixels[from[x]], channels);
    else
        for (size_t bit = 0; bit < width * depth; bit += depth, to += channels)
            memcpy(to, samples->pixels[(uint8_t)(from[bit / 8] << bit % 8) >> (8 - depth)],
                   channels);
}

static void round_to_bytes(const uint8_t *from, uint8_t *to, size_t count) {
    enum { STEP = UINT16_MAX / UINT8_MAX };
    for (size_t i = 0; i < count; i++)
        to[i] = (png_get_uint_16(from + 2 * i) + STEP / 2U) / STEP;
}

/* Takes the high byte of each sample of the first channels. */
static void take_channels(hbi_png_storage stored, const uint8_t *from, uint8_t *to, int channels) {
    const size_t size = stored.depth / 8;
    for (int x = 0; x < stored.width; x++, from += stored.channels * size)
        for (int c = 0; c < channels; c++)
            *to++ = from[c * size];
}

void hbi_png_convert_row(const hbi_png_samples *samples, const uint8_t *from, const hbi_image *to) {
    hbi_png_storage stored = samples->stored;
    size_t count = (size_t)stored.width * stored.channels;
    if (samples->is_looked_up && to->channels == 1)
        look_up(samples, from, to->pixels, 1);
    else if (samples->is_looked_up && to->channels == 3)
        look_up(samples, from, to->pixels, 3);
    else if (samples->is_looked_up)
        look_up(samples, from, to->pixels, 4);
    else if (to->is_16_bit)
        swab(from, to->pixels, (ssize_t)(2 * count)); /* PNG is big-endian */
    else if (stored.depth == 16 && samples->rounds)
        round_to_bytes(from, to->pixels, count);
    else if (stored.depth == 16 || to->channels < stored.channels)
        take_channels(stored, from, to->pixels, to->channels);
    else
        memcpy(to->pixels, from, count);
}
