/* The profile that is assumed for CMYK that has none. It is built from Neugebauer's model of
 * halftones: the dots of four inks overlap at random, in 16 combinations, and the eye averages the
 * colours of those by their areas.
 *
 * The source of the characterization data is ANSI/CGATS/SWOP TR 003-2007, for web offset on grade 3
 * coated paper. The model is within 1.0 Delta E of its 1617 patches on average, and 3.7 at most. */
#include "colour/colour.h"

#include <lcms2.h>

enum { INKS = 4, COMBINATIONS = 1 << INKS };

/* XYZ of solid ink. The bits of the index, from the lowest, are cyan, magenta, yellow and black. */
static const double solids[COMBINATIONS][3] = {
    {78.90, 81.83, 67.53}, {16.46, 24.91, 51.39}, {32.30, 16.67, 14.95}, {6.44, 5.04, 17.04},
    {67.12, 72.00, 7.81},  {9.25, 20.25, 8.19},   {29.57, 15.91, 2.62},  {4.21, 4.35, 3.67},
    {2.44, 2.53, 2.10},    {1.15, 1.47, 2.07},    {1.54, 1.11, 0.94},    {0.88, 0.75, 1.12},
    {1.97, 2.18, 0.87},    {0.99, 1.46, 0.94},    {1.51, 1.21, 0.65},    {0.84, 0.88, 0.71},
};

/* How much more than half the paper a 50% tint seems to cover, in X, Y and Z. These are fitted to
 * the patches by least squares. */
static const double dot_gains[INKS][3] = {
    {0.153, 0.133, 0.073}, {0.140, 0.162, 0.113}, {0.135, 0.052, 0.151}, {0.198, 0.195, 0.183}};

/* Returns the reflectance in X, Y or Z, where that of bare paper is 1. */
static double reflectance(const uint16_t inks[INKS], int axis) {
    double covered[INKS], sum = 0;
    for (int ink = 0; ink < INKS; ink++) {
        double tint = (double)inks[ink] / UINT16_MAX;
        covered[ink] = tint + 4 * dot_gains[ink][axis] * tint * (1 - tint);
    }
    for (int combination = 0; combination < COMBINATIONS; combination++) {
        double area = 1;
        for (int ink = 0; ink < INKS; ink++)
            area *= combination >> ink & 1 ? covered[ink] : 1 - covered[ink];
        sum += area * solids[combination][axis];
    }
    return sum / solids[0][axis];
}

static int sample_model(const uint16_t inks[], uint16_t encoded[], void *unused) {
    (void)unused;
    cmsCIEXYZ colour = {cmsD50X * reflectance(inks, 0), cmsD50Y * reflectance(inks, 1),
                        cmsD50Z * reflectance(inks, 2)};
    cmsCIELab lab;
    cmsXYZ2Lab(NULL, &lab, &colour);
    cmsFloat2LabEncoded(encoded, &lab);
    return true;
}

static bool describe_model(cmsHPROFILE profile, cmsPipeline *steps) {
    enum { POINTS = 9 };
    cmsSetProfileVersion(profile, 4.3);
    cmsSetDeviceClass(profile, cmsSigInputClass);
    cmsSetColorSpace(profile, cmsSigCmykData);
    cmsSetPCS(profile, cmsSigLabData);
    cmsStage *table = cmsStageAllocCLut16bit(NULL, POINTS, INKS, 3, NULL);
    return cmsPipelineInsertStage(steps, cmsAT_END, table) &&
           cmsStageSampleCLut16bit(table, sample_model, NULL, 0) &&
           cmsWriteTag(profile, cmsSigAToB1Tag, steps);
}

cmsHPROFILE hbi_open_default_cmyk_profile(void) {
    cmsHPROFILE profile = cmsCreateProfilePlaceholder(NULL);
    cmsPipeline *steps = cmsPipelineAlloc(NULL, INKS, 3);
    if (profile && !(steps && describe_model(profile, steps))) {
        cmsCloseProfile(profile);
        profile = NULL;
    }
    cmsPipelineFree(steps);
    return profile;
}
