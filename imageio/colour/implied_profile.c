/* Builds an ICC profile for a colour space that a file states by its primaries and its curve. */
#include "colour/colour.h"

#include <lcms2.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static cmsToneCurve *curve_of(const hbi_colour_space *space) {
    enum { POINTS = 4096 };
    if (space->transfer == HBI_POWER_LAW)
        return cmsBuildGamma(NULL, space->gamma);
    uint16_t table[POINTS];
    for (int i = 0; i < POINTS; i++)
        table[i] = (uint16_t)lround(UINT16_MAX * hbi_light_of(space, i / (POINTS - 1.0)));
    return cmsBuildTabulatedToneCurve16(NULL, POINTS, table);
}

static cmsCIExyY xyy_of(hbi_chromaticity colour) {
    return (cmsCIExyY){colour.x, colour.y, 1};
}

static cmsHPROFILE matrix_profile(const hbi_colour_space *space, bool is_grey) {
    const hbi_gamut *gamut = &space->gamut;
    cmsCIExyY white = xyy_of(gamut->white);
    cmsCIExyYTRIPLE primaries = {xyy_of(gamut->red), xyy_of(gamut->green), xyy_of(gamut->blue)};
    cmsToneCurve *curve = curve_of(space), *curves[] = {curve, curve, curve};
    if (!curve)
        return NULL;
    cmsHPROFILE profile = is_grey ? cmsCreateGrayProfile(cmsD50_xyY(), curve)
                                  : cmsCreateRGBProfile(&white, &primaries, curves);
    cmsFreeToneCurve(curve);
    return profile;
}

/* HLG needs a table of all three channels. It holds a root of the light, which is near enough to a
 * straight line between its points. */
static const double table_gamma = 2.4;

static int sample_hlg(const uint16_t in[], uint16_t out[], void *space) {
    double levels[3], light[3];
    for (int c = 0; c < 3; c++)
        levels[c] = (double)in[c] / UINT16_MAX;
    hbi_hlg_light_of(space, levels, light);
    for (int c = 0; c < 3; c++)
        out[c] = (uint16_t)lround(UINT16_MAX * pow(light[c], 1 / table_gamma));
    return true;
}

static cmsStage *hlg_table(const hbi_colour_space *space) {
    enum { POINTS = 21 };
    cmsStage *table = cmsStageAllocCLut16bit(NULL, POINTS, 3, 3, NULL);
    if (table)
        cmsStageSampleCLut16bit(table, sample_hlg, (void *)space, 0);
    return table;
}

/* From the profile's own primaries to XYZ, in which a table's full scale is nearly 2. */
static cmsStage *matrix_to_xyz(cmsHPROFILE profile) {
    static const cmsTagSignature tags[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                           cmsSigBlueColorantTag};
    const double scale = 32768.0 / UINT16_MAX;
    double matrix[9];
    for (int c = 0; c < 3; c++) {
        const cmsCIEXYZ *primary = cmsReadTag(profile, tags[c]);
        matrix[c] = scale * primary->X;
        matrix[3 + c] = scale * primary->Y;
        matrix[6 + c] = scale * primary->Z;
    }
    return cmsStageAllocMatrix(NULL, 3, 3, matrix, NULL);
}

static bool append(cmsPipeline *steps, cmsStage *step) {
    return cmsPipelineInsertStage(steps, cmsAT_END, step);
}

static bool add_hlg_table(cmsHPROFILE profile, const hbi_colour_space *space) {
    cmsPipeline *steps = cmsPipelineAlloc(NULL, 3, 3);
    cmsToneCurve *power = cmsBuildGamma(NULL, table_gamma), *powers[] = {power, power, power};
    bool done = steps && power && append(steps, cmsStageAllocToneCurves(NULL, 3, NULL)) &&
                append(steps, hlg_table(space)) &&
                append(steps, cmsStageAllocToneCurves(NULL, 3, powers)) &&
                append(steps, matrix_to_xyz(profile)) &&
                append(steps, cmsStageAllocToneCurves(NULL, 3, NULL)) &&
                cmsWriteTag(profile, cmsSigAToB0Tag, steps);
    cmsFreeToneCurve(power);
    cmsPipelineFree(steps);
    return done;
}

static hbi_blob bytes_of(cmsHPROFILE profile) {
    enum { DATE_AT = 24 };
    static const uint8_t start_of_2000[12] = {2000 >> 8, 2000 & 255, 0, 1, 0, 1};
    cmsUInt32Number size = 0;
    uint8_t *bytes = cmsSaveProfileToMem(profile, NULL, &size) ? malloc(size) : NULL;
    if (!bytes || !cmsSaveProfileToMem(profile, bytes, &size)) {
        free(bytes);
        return (hbi_blob){0};
    }
    memcpy(bytes + DATE_AT, start_of_2000, sizeof start_of_2000);
    return (hbi_blob){bytes, size};
}

hbi_blob hbi_profile_of_space(const hbi_colour_space *space, bool is_grey) {
    cmsHPROFILE profile = matrix_profile(space, is_grey);
    if (!profile)
        return (hbi_blob){0};
    bool is_whole = is_grey || space->transfer != HBI_HLG || add_hlg_table(profile, space);
    hbi_blob bytes = is_whole ? bytes_of(profile) : (hbi_blob){0};
    cmsCloseProfile(profile);
    return bytes;
}
