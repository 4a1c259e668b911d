/* Converts CIE Lab, whose white is D50 as in Photoshop, to sRGB. Colours outside it are clipped.
 *
 * Little CMS interpolates in a coarse table, which is slower than the formula and bends the colours
 * near the edge of the gamut. It serves only to give Pillow's pixels. */
#include "codecs/tiff/tiff_codec.h"

#include <lcms2.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* 8-bit files have a and b in whole units, and 16-bit files in 256ths. */
enum { UNIT = 256, OFFSET = 128 * UNIT };

static cmsHTRANSFORM new_transform(const hbi_tiff_layout *layout) {
    cmsUInt32Number alpha = EXTRA_SH(layout->channels - layout->colours);
    cmsHPROFILE lab = cmsCreateLab2Profile(NULL), srgb = cmsCreate_sRGBProfile();
    cmsHTRANSFORM transform = lab && srgb
                                  ? cmsCreateTransform(lab, TYPE_Lab_16 | alpha, srgb,
                                                       TYPE_RGB_16 | alpha, INTENT_PERCEPTUAL, 0)
                                  : NULL;
    cmsCloseProfile(lab);
    cmsCloseProfile(srgb);
    return transform;
}

static uint16_t *new_srgb_curve(void) {
    uint16_t *curve = malloc((UINT16_MAX + 1) * sizeof *curve);
    for (int i = 0; curve && i <= UINT16_MAX; i++) {
        float light = (float)i / UINT16_MAX;
        float level = light < 0.0031308F ? 12.92F * light : 1.055F * powf(light, 1 / 2.4F) - 0.055F;
        curve[i] = (uint16_t)(level * UINT16_MAX + 0.5F);
    }
    return curve;
}

bool hbi_tiff_start_lab(hbi_tiff_lab *lab, const hbi_tiff_layout *layout, hbi_reading reading) {
    *lab = (hbi_tiff_lab){layout->channels, layout->has_signed_ab ? OFFSET : 0,
                          layout->bits == 8 ? UINT8_MAX * UNIT : UINT16_MAX};
    if (reading == HBI_READ_AS_PILLOW)
        lab->transform = new_transform(layout);
    else
        lab->curve = new_srgb_curve();
    return lab->transform || lab->curve;
}

static inline int offset_chroma(const hbi_tiff_lab *lab, uint16_t level) {
    return (level ^ lab->sign) & lab->used_bits;
}

/* Little CMS has 257 steps to a unit of a or b. */
static void convert_as_pillow(const hbi_tiff_lab *lab, uint16_t *levels, size_t pixels) {
    for (size_t x = 0; x < pixels; x++)
        for (size_t i = x * lab->channels + 1; i < x * lab->channels + 3; i++)
            levels[i] = MIN(offset_chroma(lab, levels[i]) * (UNIT + 1) / UNIT, UINT16_MAX);
    cmsDoTransform(lab->transform, levels, levels, (cmsUInt32Number)pixels);
}

/* This is a cube, with its tangent below the knee. */
static inline float uncompressed(float value) {
    const float knee = 6.0F / 29;
    float above = MAX(value, knee);
    return above * above * above + 3 * knee * knee * (value - above);
}

static inline int32_t index_of(float light) {
    return (int32_t)(MIN(MAX(light * UINT16_MAX, 0.0F), (float)UINT16_MAX) + 0.5F);
}

/* The arithmetic is vectorised, for which each channel needs an array of its own. */
enum { BATCH = 64 };

/* The matrix takes XYZ, as fractions of white's, to linear sRGB by the Bradford adaptation. */
static void to_linear(int32_t planes[3][BATCH]) {
    for (size_t i = 0; i < BATCH; i++) {
        float lightness = (float)planes[0][i] * (100.0F / UINT16_MAX / 116) + 16.0F / 116;
        float a = (float)(planes[1][i] - OFFSET) * (1.0F / UNIT / 500);
        float b = (float)(planes[2][i] - OFFSET) * (1.0F / UNIT / 200);
        float x = uncompressed(lightness + a), y = uncompressed(lightness),
              z = uncompressed(lightness - b);
        planes[0][i] = index_of(3.021727F * x - 1.616867F * y - 0.404860F * z);
        planes[1][i] = index_of(-0.943748F * x + 1.916141F * y + 0.027607F * z);
        planes[2][i] = index_of(0.069371F * x - 0.228991F * y + 1.159620F * z);
    }
}

static void convert_batch(const hbi_tiff_lab *lab, uint16_t *restrict levels, size_t pixels) {
    int32_t planes[3][BATCH] = {0};
    for (size_t x = 0; x < pixels; x++) {
        const uint16_t *pixel = levels + x * lab->channels;
        planes[0][x] = pixel[0];
        planes[1][x] = offset_chroma(lab, pixel[1]);
        planes[2][x] = offset_chroma(lab, pixel[2]);
    }
    to_linear(planes);
    for (size_t x = 0; x < pixels; x++)
        for (size_t c = 0; c < 3; c++)
            levels[x * lab->channels + c] = lab->curve[planes[c][x]];
}

void hbi_tiff_convert_lab(const hbi_tiff_lab *lab, uint16_t *levels, size_t pixels) {
    if (lab->transform)
        convert_as_pillow(lab, levels, pixels);
    else
        for (size_t x = 0; x < pixels; x += BATCH)
            convert_batch(lab, levels + x * lab->channels, MIN(BATCH, pixels - x));
}

void hbi_tiff_release_lab(hbi_tiff_lab *lab) {
    free(lab->curve);
    if (lab->transform)
        cmsDeleteTransform(lab->transform);
}
