/* Finds a picture's colour space, and converts its pixels from that to sRGB.
 *
 * The first tag that makes sense wins: PNG's cICP, an ICC profile, the default for CMYK, PNG's
 * older chunks, and last EXIF. A space that is not stated as a profile is first described by one,
 * so that Little CMS converts every picture. For example, gAMA of 0.5 becomes a profile with a
 * power of 2. */
#include "codecs/codecs.h"

#include <lcms2.h>
#include <stdlib.h>

/* Transforms */

/* Rounding to 8 bits first would band linear light and HDR, and shift the colours of a wide gamut.
 */
static bool converts_16_bits(const hbi_decoder *decoder) {
    return decoder->reading == HBI_READ_COLOUR_MANAGED ? decoder->has_16_bits : decoder->is_16_bit;
}

static uint32_t layout_of(const hbi_decoder *decoder) {
    uint32_t bytes = BYTES_SH(converts_16_bits(decoder) ? 2 : 1);
    if (decoder->is_cmyk)
        return COLORSPACE_SH(PT_CMYK) | CHANNELS_SH(4) | FLAVOR_SH(1) | bytes;
    bool is_grey = decoder->channels < 3;
    return COLORSPACE_SH(is_grey ? PT_GRAY : PT_RGB) | CHANNELS_SH(is_grey ? 1 : 3) |
           EXTRA_SH(decoder->channels % 2 == 0) | bytes;
}

static cmsHPROFILE srgb_for(uint32_t layout) {
    if (T_COLORSPACE(layout) != PT_GRAY)
        return cmsCreate_sRGBProfile();
    enum { CURVE_OF_IEC_61966 = 4 };
    static const double figures[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    cmsToneCurve *curve = cmsBuildParametricToneCurve(NULL, CURVE_OF_IEC_61966, figures);
    cmsHPROFILE grey = curve ? cmsCreateGrayProfile(cmsD50_xyY(), curve) : NULL;
    cmsFreeToneCurve(curve);
    return grey;
}

/* Many files carry sRGB itself, whose pixels should not be rounded twice. */
static bool changes_nothing(cmsHTRANSFORM transform, uint32_t layout) {
    enum { PIXELS = 64, DARKEST = 24, LEVELS = 220, STRIDE = 97 };
    int size = (int)T_BYTES(layout), count = PIXELS * (int)(T_CHANNELS(layout) + T_EXTRA(layout));
    _Alignas(uint16_t) uint8_t before[PIXELS * 4 * 2], after[sizeof before];
    for (int i = 0; i < count * size; i++)
        before[i] = after[i] = DARKEST + i / size * STRIDE % LEVELS;
    cmsDoTransform(transform, before, after, PIXELS);
    for (int high = size - 1; high < count * size; high += size)
        if (abs(before[high] - after[high]) > 1)
            return false;
    return true;
}

static cmsHTRANSFORM transform_from(cmsHPROFILE profile, uint32_t layout) {
    bool is_cmyk = T_COLORSPACE(layout) == PT_CMYK, is_deep = T_BYTES(layout) == 2;
    /* The shortcuts for 16 bits are good to little more than 8. */
    uint32_t flags = cmsFLAGS_BLACKPOINTCOMPENSATION | (is_deep ? cmsFLAGS_NOOPTIMIZE : 0);
    uint32_t result = !is_cmyk ? layout : is_deep ? TYPE_RGB_16 : TYPE_RGB_8;
    cmsHPROFILE srgb = srgb_for(layout);
    if (!srgb)
        return NULL;
    cmsHTRANSFORM transform =
        cmsCreateTransform(profile, layout, srgb, result, INTENT_RELATIVE_COLORIMETRIC, flags);
    cmsCloseProfile(srgb);
    return transform;
}

static void forget_transform(hbi_converter *converter) {
    if (converter->transform)
        cmsDeleteTransform(converter->transform);
    converter->transform = NULL;
}

/* Returns the problem, if any. */
static const char *build_transform(hbi_converter *converter) {
    uint32_t layout = converter->layout;
    hbi_blob bytes = converter->profile;
    cmsHPROFILE profile = bytes.size ? cmsOpenProfileFromMem(bytes.bytes, bytes.size)
                                     : hbi_open_default_cmyk_profile();
    if (!profile)
        return "is broken";
    bool matches = _cmsLCMScolorSpace(cmsGetColorSpace(profile)) == (int)T_COLORSPACE(layout);
    converter->transform = matches ? transform_from(profile, layout) : NULL;
    cmsCloseProfile(profile);
    if (!converter->transform)
        return matches ? "is broken" : "is for other channels";
    if (T_COLORSPACE(layout) != PT_CMYK && changes_nothing(converter->transform, layout))
        forget_transform(converter);
    return NULL;
}

static bool take_profile(hbi_converter *converter, const hbi_decoder *decoder, hbi_blob profile) {
    if (converter->layout != layout_of(decoder) || !hbi_blobs_equal(converter->profile, profile)) {
        forget_transform(converter);
        converter->layout = 0;
        if (!hbi_blob_set(&converter->profile, profile.bytes, profile.size, decoder->error))
            return false;
        converter->layout = layout_of(decoder);
        converter->problem = build_transform(converter);
    }
    converter->is_active = converter->transform != NULL;
    return true;
}

/* Choosing. Each of the `try` functions sets `is_found` if its tag settles the colour space. */

typedef struct {
    hbi_converter *converter;
    hbi_decoder *decoder;
    bool is_found;
} search;

/* Leaves a profile for the space in `implied`. */
static bool try_space(search *work, hbi_colour_space space, hbi_blob *implied) {
    const hbi_decoder *decoder = work->decoder;
    if (space.bad_chunk && decoder->format == HBI_FORMAT_PNG)
        hbi_decoder_note(decoder, "its %s chunk makes no sense, and is ignored", space.bad_chunk);
    else if (space.bad_chunk) /* HEIC and AVIF only pass their codes on as a chunk */
        hbi_decoder_note(decoder, "its colour space is not known, and is ignored");
    work->is_found = space.is_stated;
    /* sRGB needs no profile, unless that must stand in for one that it overrides. */
    if (!space.is_stated || (hbi_is_srgb(&space) && decoder->metadata.profile.size == 0))
        return true;
    *implied = hbi_profile_of_space(&space, decoder->channels < 3);
    if (implied->size == 0)
        hbi_decoder_note(decoder, "its colour space makes no sense, and is ignored");
    return implied->size == 0 || take_profile(work->converter, decoder, *implied);
}

static bool try_cicp(search *work) {
    hbi_metadata *metadata = &work->decoder->metadata;
    return try_space(work, hbi_space_from_cicp(metadata->colour_chunks, work->decoder->has_16_bits),
                     &metadata->implied_profile);
}

static bool try_profile(search *work) {
    hbi_blob *profile = &work->decoder->metadata.profile;
    if (profile->size == 0)
        return true;
    if (!take_profile(work->converter, work->decoder, *profile))
        return false;
    const char *problem = work->converter->problem;
    work->is_found = !problem;
    if (problem) {
        hbi_decoder_note(work->decoder, "its ICC profile %s, and was ignored", problem);
        hbi_blob_clear(profile);
    }
    return true;
}

static bool try_default_cmyk(search *work) {
    work->is_found = work->decoder->is_cmyk;
    return !work->is_found || take_profile(work->converter, work->decoder, (hbi_blob){0});
}

static bool try_older_chunks(search *work) {
    hbi_metadata *metadata = &work->decoder->metadata;
    return try_space(work, hbi_space_from_older_chunks(metadata->colour_chunks),
                     &metadata->implied_profile);
}

/* The EXIF may not reach the output, and few programs look there, so it gains a real profile. */
static bool try_exif(search *work) {
    return try_space(work, work->decoder->space_of_exif, &work->decoder->metadata.profile);
}

static bool find_colour_space(search *work) {
    static bool (*const by_precedence[])(search *) = {try_cicp, try_profile, try_default_cmyk,
                                                      try_older_chunks, try_exif};
    for (size_t i = 0; i < HBC_COUNT(by_precedence) && !work->is_found; i++)
        if (!by_precedence[i](work))
            return false;
    return true;
}

/* CMYK is always written as RGB. Grey may be too, but the encoder refuses to drop its profile from
 * an output that replaces the input. */
static bool keeps_colour_space(const hbi_decoder *decoder) {
    const hbi_options *options = decoder->options;
    bool can_be_tagged = options->format != HBI_FORMAT_BMP && options->format != HBI_FORMAT_TGA;
    return options->profile == HBI_PROFILE_KEEP && can_be_tagged && !decoder->is_cmyk &&
           (decoder->channels >= 3 || options->replaces_input);
}

static void set_to_convert(hbi_converter *converter, hbi_decoder *decoder) {
    converter->narrows = converts_16_bits(decoder) && !decoder->is_16_bit;
    decoder->is_16_bit = converts_16_bits(decoder);
    decoder->gives_cmyk = decoder->is_cmyk;
    if (decoder->gives_cmyk)
        decoder->channels = 4;
}

bool hbi_converter_choose(hbi_converter *converter, hbi_decoder *decoder) {
    hbi_metadata *metadata = &decoder->metadata;
    search work = {converter, decoder};
    converter->is_active = converter->narrows = false;
    if (decoder->options->profile != HBI_PROFILE_IGNORE && !find_colour_space(&work))
        return false;
    if (keeps_colour_space(decoder))
        converter->is_active = false;
    else
        hbi_clear_colour(metadata);
    if (work.is_found && metadata->profile.size == 0 && metadata->implied_profile.size == 0)
        hbi_mark_srgb(metadata);
    if (converter->is_active)
        set_to_convert(converter, decoder);
    return true;
}

/* Converting */

static bool takes_cmyk(const hbi_converter *converter) {
    return converter->is_active && T_COLORSPACE(converter->layout) == PT_CMYK;
}

hbi_image hbi_converted_shape(const hbi_converter *converter, hbi_image decoded) {
    return (hbi_image){NULL, decoded.width, decoded.height,
                       takes_cmyk(converter) ? 3 : decoded.channels,
                       .is_16_bit = decoded.is_16_bit && !converter->narrows};
}

bool hbi_converter_reshapes(const hbi_converter *converter) {
    return takes_cmyk(converter) || converter->narrows;
}

void hbi_convert(const hbi_converter *converter, const hbi_image *from, const hbi_image *to) {
    const hbi_image *result = converter->narrows ? from : to;
    for (int y = 0; converter->is_active && y < from->height; y++)
        cmsDoTransform(converter->transform, hbi_row(from, y), hbi_row(result, y), from->width);
    if (converter->narrows)
        hbi_image_paste(from, to, 0, 0, (hbi_colour){0});
}

void hbi_converter_release(hbi_converter *converter) {
    forget_transform(converter);
    hbi_blob_clear(&converter->profile);
}
