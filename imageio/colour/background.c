#include "colour/colour.h"

#include <lcms2.h>
#include <math.h>

static cmsHTRANSFORM transform_between(cmsHPROFILE from, uint32_t from_layout, cmsHPROFILE to,
                                       uint32_t to_layout) {
    return cmsCreateTransform(from, from_layout, to, to_layout, INTENT_RELATIVE_COLORIMETRIC,
                              cmsFLAGS_BLACKPOINTCOMPENSATION);
}

/* A profile's way back from sRGB may be only roughly the inverse of its way there, as with HLG. So
 * the aim is moved by what each try misses. */
static void find_levels(cmsHTRANSFORM from_srgb, cmsHTRANSFORM to_srgb, const float wanted[3],
                        float levels[3]) {
    enum { TRIES = 8 };
    float aim[3] = {wanted[0], wanted[1], wanted[2]}, shown[3];
    for (int i = 0; i < TRIES; i++) {
        cmsDoTransform(from_srgb, aim, levels, 1);
        cmsDoTransform(to_srgb, levels, shown, 1);
        for (int c = 0; c < 3; c++)
            aim[c] += wanted[c] - shown[c];
    }
}

/* Leaves the colour as it is if the profile is for other channels, and so will not be written. */
static void convert(hbi_deep_colour *colour, cmsHPROFILE srgb, cmsHPROFILE own, bool is_grey,
                    float white) {
    uint32_t layout = is_grey ? TYPE_GRAY_FLT : TYPE_RGB_FLT;
    cmsHTRANSFORM from_srgb = transform_between(srgb, TYPE_RGB_FLT, own, layout);
    cmsHTRANSFORM to_srgb = transform_between(own, layout, srgb, TYPE_RGB_FLT);
    if (from_srgb && to_srgb) {
        float wanted[3], levels[3];
        for (int c = 0; c < 3; c++)
            wanted[c] = fminf((float)colour->levels[c] / UINT16_MAX, white);
        find_levels(from_srgb, to_srgb, wanted, levels);
        for (int c = 0; c < 3; c++)
            colour->levels[c] = lroundf(UINT16_MAX * fminf(fmaxf(levels[is_grey ? 0 : c], 0), 1));
    }
    if (from_srgb)
        cmsDeleteTransform(from_srgb);
    if (to_srgb)
        cmsDeleteTransform(to_srgb);
}

/* Every level of HDR above its peak shows as white. Aiming just under white finds the dimmest. */
static float white_of(const hbi_metadata *metadata) {
    return metadata->colour_chunks[HBI_CICP].is_present ? 254.75F / UINT8_MAX : 1;
}

hbi_deep_colour hbi_background_in(const hbi_metadata *metadata, int channels, hbi_colour colour) {
    hbi_deep_colour result = hbi_deepen(colour);
    hbi_blob bytes = !metadata                        ? (hbi_blob){0}
                     : metadata->implied_profile.size ? metadata->implied_profile
                                                      : metadata->profile;
    cmsHPROFILE own = bytes.size ? cmsOpenProfileFromMem(bytes.bytes, bytes.size) : NULL;
    if (!own)
        return result;
    cmsHPROFILE srgb = cmsCreate_sRGBProfile();
    if (srgb) {
        convert(&result, srgb, own, channels < 3, white_of(metadata));
        cmsCloseProfile(srgb);
    }
    cmsCloseProfile(own);
    return result;
}
