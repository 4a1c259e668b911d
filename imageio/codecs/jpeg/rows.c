#include "codecs/jpeg/jpeg.h"

#include <sys/param.h>

static size_t samples_in_row(j_decompress_ptr jpeg) {
    return (size_t)jpeg->output_width * jpeg->output_components;
}

/* An array has the padding that libjpeg's vector code counts on. */
static uint8_t *new_row(j_decompress_ptr jpeg, size_t size) {
    return jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, size, 1)[0];
}

hbi_jpeg_rows hbi_jpeg_prepare_rows(j_decompress_ptr jpeg) {
    size_t count = samples_in_row(jpeg);
    return (hbi_jpeg_rows){
        .samples = jpeg->data_precision != 8 ? new_row(jpeg, count * sizeof(uint16_t)) : NULL,
        .cmyk = jpeg->out_color_space == JCS_CMYK ? new_row(jpeg, count) : NULL,
        .ink_flip = hbi_jpeg_inverts_inks(jpeg) ? UINT8_MAX : 0,
    };
}

/* Earlier versions refuse any precision but 8 on reading the header. */
static void read_samples(j_decompress_ptr jpeg, void *samples) {
#if LIBJPEG_TURBO_VERSION_NUMBER >= 3000000
    if (jpeg->data_precision > 12) {
        jpeg16_read_scanlines(jpeg, &(J16SAMPROW){samples}, 1);
        return;
    }
    if (jpeg->data_precision > 8) {
        jpeg12_read_scanlines(jpeg, &(J12SAMPROW){samples}, 1);
        return;
    }
#endif
    jpeg_read_scanlines(jpeg, &(JSAMPROW){samples}, 1);
}

static void rescale(j_decompress_ptr jpeg, const void *samples, void *row, bool to_16_bits) {
    uint32_t from = (1U << jpeg->data_precision) - 1, to = to_16_bits ? UINT16_MAX : UINT8_MAX;
    for (size_t i = 0, count = samples_in_row(jpeg); i < count; i++) {
        uint32_t sample =
            from > UINT8_MAX ? ((const uint16_t *)samples)[i] : ((const uint8_t *)samples)[i];
        uint32_t level = (MIN(sample, from) * to + from / 2) / from;
        if (to_16_bits)
            ((uint16_t *)row)[i] = level;
        else
            ((uint8_t *)row)[i] = level;
    }
}

static void copy_cmyk(const hbi_jpeg_rows *rows, size_t count, uint8_t *row) {
    for (size_t i = 0; i < count; i++)
        row[i] = rows->cmyk[i] ^ rows->ink_flip;
}

/* This is the plain formula, which uses no profile. */
static void cmyk_to_rgb(const hbi_jpeg_rows *rows, JDIMENSION width, uint8_t *rgb) {
    const uint8_t *cmyk = rows->cmyk, flip = rows->ink_flip;
    for (JDIMENSION x = 0; x < width; x++, cmyk += 4, rgb += 3)
        for (int c = 0; c < 3; c++)
            rgb[c] = ((cmyk[c] ^ flip) * (cmyk[3] ^ flip) + 127) / 255;
}

void hbi_jpeg_read_row(j_decompress_ptr jpeg, const hbi_jpeg_rows *rows, uint8_t *row) {
    const hbi_decoder *decoder = hbi_jpeg_failure_of(jpeg)->decoder;
    uint8_t *levels = rows->cmyk ? rows->cmyk : row;
    read_samples(jpeg, rows->samples ? rows->samples : levels);
    if (rows->samples)
        rescale(jpeg, rows->samples, levels, decoder->is_16_bit);
    if (rows->cmyk && decoder->gives_cmyk)
        copy_cmyk(rows, samples_in_row(jpeg), row);
    else if (rows->cmyk)
        cmyk_to_rgb(rows, jpeg->output_width, row);
}
