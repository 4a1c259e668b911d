#include "colour/colour.h"

#include <math.h>
#include <string.h>

#define D65 0.3127, 0.3290
#define ILLUMINANT_C 0.310, 0.316

enum { BT_709 = 1, UNSPECIFIED = 2 };

/* The colour primaries of ITU-T H.273, by their codes. */
static const hbi_gamut gamuts[] = {
    [BT_709] = {{D65}, {0.640, 0.330}, {0.300, 0.600}, {0.150, 0.060}},
    [4] = {{ILLUMINANT_C}, {0.670, 0.330}, {0.210, 0.710}, {0.140, 0.080}},  /* NTSC of 1953 */
    [5] = {{D65}, {0.640, 0.330}, {0.290, 0.600}, {0.150, 0.060}},           /* PAL */
    [6] = {{D65}, {0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}},           /* SMPTE 170M */
    [7] = {{D65}, {0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}},           /* SMPTE 240M */
    [8] = {{ILLUMINANT_C}, {0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}},  /* film */
    [9] = {{D65}, {0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}},           /* BT.2020 */
    [10] = {{1 / 3.0, 1 / 3.0}, {1, 0}, {0, 1}, {0, 0}},                     /* CIE XYZ */
    [11] = {{0.314, 0.351}, {0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}}, /* DCI P3 */
    [12] = {{D65}, {0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}},          /* Display P3 */
    [22] = {{D65}, {0.630, 0.340}, {0.295, 0.605}, {0.155, 0.077}},          /* EBU 3213 */
};

static hbi_colour_space srgb(void) {
    return (hbi_colour_space){true, .gamut = gamuts[BT_709], HBI_SRGB_CURVE, .white = 1};
}

/* Writers round them to two or three places. */
static bool is_near(hbi_chromaticity a, hbi_chromaticity b) {
    return fabs(a.x - b.x) < 0.001 && fabs(a.y - b.y) < 0.001;
}

static bool is_gamut_of_srgb(const hbi_gamut *gamut) {
    const hbi_gamut *usual = &gamuts[BT_709];
    return is_near(gamut->white, usual->white) && is_near(gamut->red, usual->red) &&
           is_near(gamut->green, usual->green) && is_near(gamut->blue, usual->blue);
}

bool hbi_is_srgb(const hbi_colour_space *space) {
    return space->transfer == HBI_SRGB_CURVE && space->black == 0 &&
           is_gamut_of_srgb(&space->gamut);
}

/* Its sign tells which side of the line from a to b the point is on. */
static double side_of(hbi_chromaticity point, hbi_chromaticity a, hbi_chromaticity b) {
    return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

/* Takes it only if white lies among the primaries. */
static bool set_gamut(hbi_colour_space *space, const double figures[8]) {
    hbi_gamut gamut = {{figures[0], figures[1]},
                       {figures[2], figures[3]},
                       {figures[4], figures[5]},
                       {figures[6], figures[7]}};
    for (int i = 0; i < 8; i++)
        if (figures[i] > 1)
            return false;
    double side = side_of(gamut.white, gamut.red, gamut.green);
    if (side * side_of(gamut.white, gamut.green, gamut.blue) <= 0 ||
        side * side_of(gamut.white, gamut.blue, gamut.red) <= 0)
        return false;
    space->gamut = gamut;
    return space->is_stated = true;
}

/* Call it after set_gamut. With the primaries of sRGB, 2.2 is how writers describe sRGB. */
static bool set_gamma(hbi_colour_space *space, double gamma) {
    if (gamma < 0.1 || gamma > 10)
        return false;
    if (fabs(gamma - 2.2) > 0.03 || !is_gamut_of_srgb(&space->gamut)) {
        space->transfer = HBI_POWER_LAW;
        space->gamma = gamma;
    }
    return space->is_stated = true;
}

/* The brightest pixel, or else the display that it was mastered on. */
static double peak_of(const hbi_colour_chunk *chunks) {
    enum { STEPS = 10000, DISPLAY_PEAK_AT = 16 };
    uint32_t peak = hbi_big_endian(chunks[HBI_CLLI].body, 4);
    return (double)(peak ? peak : hbi_big_endian(chunks[HBI_MDCV].body + DISPLAY_PEAK_AT, 4)) /
           STEPS;
}

hbi_colour_space hbi_space_from_cicp(const hbi_colour_chunk *chunks, bool has_16_bits) {
    enum { PRIMARIES, TRANSFER, MATRIX, IS_FULL_RANGE };
    const uint8_t *codes = chunks[HBI_CICP].body;
    if (!chunks[HBI_CICP].is_present ||
        (codes[PRIMARIES] == UNSPECIFIED && codes[TRANSFER] == UNSPECIFIED))
        return (hbi_colour_space){0};
    size_t primaries = codes[PRIMARIES] == UNSPECIFIED ? BT_709 : codes[PRIMARIES];
    int transfer =
        codes[TRANSFER] == UNSPECIFIED ? HBI_SRGB_CURVE : hbi_display_transfer(codes[TRANSFER]);
    if (primaries >= HBC_COUNT(gamuts) || gamuts[primaries].white.y == 0 || transfer < 0 ||
        codes[MATRIX] != 0)
        return (hbi_colour_space){.bad_chunk = "cICP"};
    hbi_colour_space space = {true, .gamut = gamuts[primaries], transfer, .white = 1,
                              .peak = peak_of(chunks)};
    if (!codes[IS_FULL_RANGE]) {
        double step = has_16_bits ? 256.0 / UINT16_MAX : 1.0 / UINT8_MAX;
        space.black = 16 * step;
        space.white = 235 * step;
    }
    return space;
}

hbi_colour_space hbi_space_from_older_chunks(const hbi_colour_chunk *chunks) {
    const double steps = 100000;
    hbi_colour_space space = srgb();
    if (chunks[HBI_SRGB].is_present)
        return space;
    space.is_stated = false;
    double figures[8];
    for (int i = 0; i < 8; i++)
        figures[i] = hbi_big_endian(chunks[HBI_CHRM].body + 4 * i, 4) / steps;
    if (chunks[HBI_CHRM].is_present && !set_gamut(&space, figures))
        space.bad_chunk = "cHRM";
    uint32_t inverse = hbi_big_endian(chunks[HBI_GAMA].body, 4);
    if (chunks[HBI_GAMA].is_present && !(inverse && set_gamma(&space, steps / inverse)))
        space.bad_chunk = "gAMA";
    return space;
}

/* The standard for cameras, DCF, marks Adobe RGB as uncalibrated with the index R03. Some cameras
 * use a code of their own. */
static bool says_adobe_rgb(const hbi_blob *exif) {
    enum { UNOFFICIAL_CODE = 2 };
    hbi_blob index = hbi_exif_bytes(exif, HBI_TAG_INTEROP_INDEX);
    return (index.size >= 3 && memcmp(index.bytes, "R03", 3) == 0) ||
           hbi_exif_number(exif, HBI_TAG_COLOUR_SPACE, 0) == UNOFFICIAL_CODE;
}

hbi_colour_space hbi_space_from_exif(const hbi_blob *exif) {
    enum { SRGB = 1, UNCALIBRATED = 0xffff };
    static const hbi_gamut adobe_rgb = {{D65}, {0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}};
    double code = hbi_exif_number(exif, HBI_TAG_COLOUR_SPACE, 0);
    if (code != SRGB && says_adobe_rgb(exif))
        return (hbi_colour_space){true, .gamut = adobe_rgb, HBI_POWER_LAW, 563 / 256.0, .white = 1};
    hbi_colour_space space = srgb();
    space.is_stated = false;
    if (code != UNCALIBRATED)
        return space;
    double figures[8];
    for (int i = 0; i < 8; i++)
        figures[i] = i < 2 ? hbi_exif_number(exif, HBI_TAG_WHITE_POINT, i)
                           : hbi_exif_number(exif, HBI_TAG_PRIMARIES, i - 2);
    set_gamut(&space, figures);
    set_gamma(&space, hbi_exif_number(exif, HBI_TAG_GAMMA, 0));
    return space;
}
