#include "tiff_files.h"

#include "files.h"
#include "random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static tiff_form with_defaults(tiff_form form) {
    form.width = form.width ? form.width : TIFF_WIDTH;
    form.height = form.height ? form.height : TIFF_HEIGHT;
    form.strip_rows = form.strip_rows ? form.strip_rows : 16;
    form.compression = form.compression ? form.compression : COMPRESSION_NONE;
    form.number_format = form.number_format ? form.number_format : SAMPLEFORMAT_UINT;
    form.palette_step = form.palette_step ? form.palette_step : 257;
    return form;
}

double *random_samples(tiff_form form) {
    form = with_defaults(form);
    size_t count = (size_t)form.width * form.height * form.samples;
    double *samples = free_after_test(calloc(count, sizeof *samples));
    rng random = {1};
    for (size_t i = 0; i < count; i++)
        samples[i] = form.number_format == SAMPLEFORMAT_IEEEFP
                         ? random_between(&random, 0, 1024) / 1024.0
                         : random_between(&random, 0, (1 << MIN(form.bits, 16)) - 1);
    return samples;
}

double *samples_of(const hbi_image *image) {
    size_t count = (size_t)image->width * image->height * image->channels;
    double *samples = free_after_test(calloc(count, sizeof *samples));
    for (size_t i = 0; i < count; i++)
        samples[i] = level_in(image, i);
    return samples;
}

/* For 0, and for normal numbers above it. */
static uint16_t half_of(double value) {
    int exponent = 0;
    double fraction = frexp(value, &exponent);
    return value == 0 ? 0 : (exponent + 13) * 1024 + (int)(fraction * 2048);
}

static void store(const tiff_form *form, void *row, size_t index, double value) {
    bool is_float = form->number_format == SAMPLEFORMAT_IEEEFP;
    if (form->bits == 64)
        ((double *)row)[index] = value;
    else if (form->bits == 32 && is_float)
        ((float *)row)[index] = (float)value;
    else if (form->bits == 32)
        ((int32_t *)row)[index] = (int32_t)value;
    else if (form->bits == 16)
        ((uint16_t *)row)[index] = is_float ? half_of(value) : (uint16_t)(int)value;
    else
        for (size_t bit = 0, at = index * form->bits; bit < (size_t)form->bits; bit++, at++)
            ((uint8_t *)row)[at / 8] |= ((int)value >> (form->bits - 1 - bit) & 1) << (7 - at % 8);
}

static void write_block(TIFF *tiff, const tiff_form *form, const double *samples, int left, int top,
                        int plane) {
    int side = form->tile_side, count = form->is_planar ? 1 : form->samples;
    int width = side ? side : form->width;
    int height = side ? side : MIN(form->strip_rows, form->height - top);
    tmsize_t row_size = howmany(width * count * form->bits, 8), size = row_size * height;
    uint8_t *block = free_after_test(calloc(size, 1));
    for (int y = 0; y < MIN(height, form->height - top); y++)
        for (int i = 0; i < MIN(width, form->width - left) * count; i++) {
            size_t pixel = (size_t)(top + y) * form->width + left + i / count;
            store(form, block + y * row_size, i,
                  samples[pixel * form->samples + plane + i % count]);
        }
    ck_assert_int_gt(
        side ? TIFFWriteTile(tiff, block, left, top, 0, plane)
             : TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block, size),
        0);
}

static void set_palette(TIFF *tiff, int step) {
    uint16_t palette[3][256];
    for (int i = 0; i < 256; i++) {
        palette[0][i] = i * step;
        palette[1][i] = (255 - i) * step;
        palette[2][i] = 7 * step;
    }
    TIFFSetField(tiff, TIFFTAG_COLORMAP, palette[0], palette[1], palette[2]);
}

static void set_tags(TIFF *tiff, const tiff_form *form) {
    const int tags[][2] = {
        {TIFFTAG_SUBFILETYPE, form->kind},
        {TIFFTAG_IMAGEWIDTH, form->width},
        {TIFFTAG_IMAGELENGTH, form->height},
        {TIFFTAG_BITSPERSAMPLE, form->bits},
        {TIFFTAG_SAMPLESPERPIXEL, form->samples},
        {TIFFTAG_SAMPLEFORMAT, form->number_format},
        {TIFFTAG_PLANARCONFIG, form->is_planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
        {TIFFTAG_FILLORDER, form->reverses_bits ? FILLORDER_LSB2MSB : 0},
        {TIFFTAG_COMPRESSION, form->compression},
        {TIFFTAG_PREDICTOR, form->predictor},
        {TIFFTAG_ORIENTATION, form->orientation},
        {TIFFTAG_TILEWIDTH, form->tile_side},
        {TIFFTAG_TILELENGTH, form->tile_side},
        {TIFFTAG_ROWSPERSTRIP, form->tile_side ? 0 : form->strip_rows},
    };
    for (size_t i = 0; i < HBC_COUNT(tags); i++)
        ck_assert(tags[i][1] == 0 || TIFFSetField(tiff, tags[i][0], tags[i][1]));
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, form->photometric);
    if (form->extra_count)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, form->extra_count, form->extras);
    if (form->photometric == PHOTOMETRIC_PALETTE)
        set_palette(tiff, form->palette_step);
    if (form->compression == COMPRESSION_JPEG) {
        TIFFSetField(tiff, TIFFTAG_JPEGQUALITY, 98);
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    } else if (form->photometric == PHOTOMETRIC_YCBCR) {
        TIFFSetField(tiff, TIFFTAG_YCBCRSUBSAMPLING, 1, 1);
    }
}

void add_picture(TIFF *tiff, tiff_form form, const double *samples) {
    form = with_defaults(form);
    set_tags(tiff, &form);
    int side = form.tile_side;
    for (int plane = 0; plane < (form.is_planar ? form.samples : 1); plane++)
        for (int top = 0; top < form.height; top += side ? side : form.strip_rows)
            for (int left = 0; left < form.width; left += side ? side : form.width)
                write_block(tiff, &form, samples, left, top, plane);
    ck_assert(TIFFWriteDirectory(tiff));
}

hbi_blob tiff_of(tiff_form form, const double *samples) {
    TIFF *tiff = TIFFOpen("in.tif", form.mode ? form.mode : "w");
    ck_assert_ptr_nonnull(tiff);
    add_picture(tiff, form, samples);
    TIFFClose(tiff);
    return file_blob("in.tif");
}

attempt try_tiff(hbi_blob file) {
    hbi_options options = hbi_default_options();
    options.keep_16_bits = true;
    options.profile = HBI_PROFILE_IGNORE;
    return try_decoding(file.bytes, file.size, &options);
}

attempt try_preparing_tiff(hbi_blob file, hbi_preparation preparation) {
    attempt result = {0};
    hbi_input input = {.bytes = file.bytes, .size = file.size, .findings = &result.findings};
    result.is_done =
        hbi_prepare(new_worker(), &input, &preparation, NULL, &result.image, &result.error);
    if (result.is_done)
        released_after_test(result.image);
    return result;
}

int level_in(const hbi_image *image, size_t index) {
    return image->is_16_bit ? ((const uint16_t *)image->pixels)[index] : image->pixels[index];
}
