/* Colour that a file states without an ICC profile, or leaves unstated. Each input is known sRGB
 * colours, put into the other space here by the standards' forward formulas. */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "program.h"
#include "suite.h"
#include "tagged_files.h"

#include <lcms2.h>
#include <math.h>
#include <stdlib.h>

enum { SIDE = 32, COUNT = 5 };

/* The last is too dark for 8 bits of linear light. */
static const uint8_t patches[COUNT][3] = {
    {170, 60, 50}, {60, 150, 80}, {60, 90, 170}, {128, 128, 128}, {6, 6, 6}};

/* From linear sRGB. */
typedef double matrix[3][3];
static const matrix to_srgb = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const matrix to_adobe = {{0.7151, 0.2849, 0}, {0, 1, 0}, {0, 0.0412, 0.9588}};
static const matrix to_p3 = {{0.8225, 0.1775, 0}, {0.0332, 0.9668, 0}, {0.0171, 0.0724, 0.9105}};
static const matrix to_bt2020 = {
    {0.6274, 0.3293, 0.0433}, {0.0691, 0.9195, 0.0114}, {0.0164, 0.0880, 0.8956}};

/* From one channel's light, in which white is 1. */
typedef double curve(const double light[3], int c);

static double linear(const double light[3], int c) {
    return light[c];
}

static double srgb(const double light[3], int c) {
    return light[c] <= 0.0031308 ? 12.92 * light[c] : 1.055 * pow(light[c], 1 / 2.4) - 0.055;
}

static double narrow_srgb(const double light[3], int c) {
    return (16 + 219 * srgb(light, c)) * 256 / 65535;
}

static double gamma_2_2(const double light[3], int c) {
    return pow(light[c], 1 / 2.2);
}

static double pq(const double light[3], int c) {
    double power = pow(light[c] * 203 / 10000, 0.1593017578125);
    return pow((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power), 78.84375);
}

static double hlg(const double light[3], int c) {
    double luminance = 0.203 * (0.2627 * light[0] + 0.6780 * light[1] + 0.0593 * light[2]);
    double scene = 0.203 * light[c] * pow(luminance, -0.2 / 1.2);
    return scene <= 1 / 12.0 ? sqrt(3 * scene)
                             : 0.17883277 * log(12 * scene - 0.28466892) + 0.55991073;
}

static double light_of(int level) {
    return level <= 10 ? level / 255.0 / 12.92 : pow((level / 255.0 + 0.055) / 1.055, 2.4);
}

static hbi_image blank_patches(void) {
    hbi_image flat = flat_picture(COUNT * SIDE, SIDE, 3, 0);
    return deepened(&flat);
}

static void paint(const hbi_image *picture, int patch, const double light[3], curve *encode) {
    for (int c = 0; c < 3; c++) {
        uint16_t level = lround(65535 * encode(light, c));
        for (int y = 0; y < SIDE; y++)
            for (int x = patch * SIDE; x < (patch + 1) * SIDE; x++)
                ((uint16_t *)pixel_at(picture, 0, y))[3 * x + c] = level;
    }
}

static hbi_image patches_in(const matrix primaries, curve *encode) {
    hbi_image picture = blank_patches();
    for (int i = 0; i < COUNT; i++) {
        double light[3] = {0};
        for (int k = 0; k < 9; k++)
            light[k / 3] += primaries[k / 3][k % 3] * light_of(patches[i][k % 3]);
        paint(&picture, i, light, encode);
    }
    return picture;
}

static const uint8_t *middle_of(const hbi_image *picture, int patch) {
    return pixel_at(picture, (2 * patch + 1) * picture->width / (2 * COUNT), picture->height / 2);
}

static void assert_patches(hbi_image found, const uint8_t expected[COUNT][3], int tolerance) {
    ck_assert(!found.is_16_bit && found.channels == 3);
    for (int i = 0; i < COUNT; i++)
        for (int c = 0; c < 3; c++)
            ck_assert_msg(abs(middle_of(&found, i)[c] - expected[i][c]) <= tolerance,
                          "channel %d of patch %d is %d, not %d", c, i, middle_of(&found, i)[c],
                          expected[i][c]);
}

static hbi_image sample_with(const char *path, hbi_likeness like, const hbi_options *options) {
    hbc_error error = {0};
    hbi_context *context = hbi_context_open(NULL, &error);
    hbi_preparer *preparer = hbi_preparer_new(context, 1, &error);
    hbi_image sample;
    ck_assert(hbi_prepare(preparer, &(hbi_input){path}, &(hbi_preparation){like}, options, &sample,
                          &error));
    hbi_preparer_free(preparer);
    hbi_context_close(context);
    return released_after_test(sample);
}

static hbi_image sample_of(const char *path, hbi_likeness like) {
    return sample_with(path, like, NULL);
}

/* In each of the ways that a picture is read. */
static void assert_reads_as(const char *path, const uint8_t expected[COUNT][3], int tolerance) {
    hbi_options in_light = hbi_default_options();
    in_light.linear = true;
    assert_patches(decoded(path), expected, tolerance);
    assert_patches(thumbnail_of(path, (hbi_box){80}, NULL), expected, tolerance);
    assert_patches(thumbnail_of(path, (hbi_box){80}, &in_light), expected, tolerance);
    assert_patches(sample_of(path, HBI_LIKE_HBIMAGE), expected, tolerance);
    ck_assert(hbi_blur_file(path, "blurred.png", 0, NULL, &(hbc_error){0}));
    assert_patches(decoded("blurred.png"), expected, tolerance);
}

static hbi_options using(hbi_profile_use use) {
    hbi_options options = hbi_default_options();
    options.profile = use;
    options.quality = 100;
    return options;
}

/* PNG */

#define GAMMA_1 "gAMA\0\1\x86\xa0"
#define GAMMA_2_2 "gAMA\0\0\xb1\x8f"
#define CHROMATICITIES(green)                                                                      \
    "cHRM\0\0\x7a\x26\0\0\x80\x84\0\0\xfa\0\0\0\x80\xe8" green "\0\0\x3a\x98\0\0\x17\x70"
#define OF_SRGB CHROMATICITIES("\0\0\x75\x30\0\0\xea\x60")
#define OF_ADOBE CHROMATICITIES("\0\0\x52\x08\0\1\x15\x58")
#define CHUNK(text)                                                                                \
    { (uint8_t *)(text), sizeof(text) - 1 }

enum { NO_PROFILE, P3_PROFILE, PROFILE_WITHOUT_CHECKSUM, PROFILE_IN_TEXT };

static const struct {
    const matrix *primaries;
    curve *encode;
    hbi_blob chunks[2]; /* names and bodies */
    int profile;
} pngs[] = {
    {&to_srgb, linear, {CHUNK(GAMMA_1)}},
    {&to_adobe, gamma_2_2, {CHUNK(GAMMA_2_2), CHUNK(OF_ADOBE)}},
    {&to_adobe, srgb, {CHUNK(OF_ADOBE)}},
    {&to_p3, srgb, {CHUNK("cICP\x0c\x0d\0\1")}},
    {&to_srgb, narrow_srgb, {CHUNK("cICP\1\x0d\0\0")}},
    {&to_bt2020, srgb, {CHUNK("cICP\x09\x0e\0\1")}},
    {&to_bt2020, pq, {CHUNK("cICP\x09\x10\0\1")}},
    {&to_bt2020, hlg, {CHUNK("cICP\x09\x12\0\1")}},
    {&to_p3, srgb, .profile = PROFILE_WITHOUT_CHECKSUM},
    {&to_p3, srgb, .profile = PROFILE_IN_TEXT},
    /* sRGB supplies the half that is unspecified. */
    {&to_srgb, pq, {CHUNK("cICP\2\x10\0\1")}},
    {&to_p3, srgb, {CHUNK("cICP\x0c\2\0\1")}},
    /* Precedence */
    {&to_bt2020, pq, {CHUNK("cICP\x09\x10\0\1"), CHUNK(GAMMA_1)}, P3_PROFILE},
    {&to_srgb, srgb, {CHUNK("cICP\1\x0d\0\1")}, P3_PROFILE},
    {&to_p3, srgb, {CHUNK("sRGB\0"), CHUNK(GAMMA_1)}, P3_PROFILE},
    {&to_srgb, srgb, {CHUNK("sRGB\0"), CHUNK(GAMMA_1)}},
    /* A bad tag gives way to the next. */
    {&to_srgb, linear, {CHUNK("cICP\2\2\0\1"), CHUNK(GAMMA_1)}},
    {&to_srgb, linear, {CHUNK("iCCPname\0\0not deflated"), CHUNK(GAMMA_1)}},
};

static void add_whole_chunk(hbi_blob chunk) {
    add_chunk("in.png", text_of("%.4s", chunk.bytes), (hbi_blob){chunk.bytes + 4, chunk.size - 4},
              false);
}

static void add_p3_profile(int form) {
    cmsToneCurve *own =
        cmsBuildParametricToneCurve(NULL, 4, (double[]){2.4, 0.9479, 0.0521, 0.0774, 0.04045});
    cmsCIExyYTRIPLE p3 = {{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}};
    cmsHPROFILE profile =
        cmsCreateRGBProfile(&(cmsCIExyY){0.3127, 0.329, 1}, &p3, (cmsToneCurve *[]){own, own, own});
    uint8_t bytes[1000];
    cmsUInt32Number size = sizeof bytes;
    ck_assert(cmsSaveProfileToMem(profile, bytes, &size));
    cmsCloseProfile(profile);
    cmsFreeToneCurve(own);
    size = png_get_uint_32(bytes);
    hbi_blob packed = deflated((hbi_blob){bytes, size});
    packed.size -= form == PROFILE_WITHOUT_CHECKSUM ? 4 : 0;
    if (form == PROFILE_IN_TEXT)
        add_chunk("in.png", "tEXt", raw_profile("icc", (hbi_blob){bytes, size}), false);
    else
        add_chunk("in.png", "iCCP", JOINED(BYTES("P3\0\0"), packed), false);
}

static hbi_image save_png_case(int which) {
    hbi_image stored = patches_in(*pngs[which].primaries, pngs[which].encode);
    enter_temporary_folder();
    save_png("in.png", &stored);
    for (int i = 0; i < 2 && pngs[which].chunks[i].size; i++)
        add_whole_chunk(pngs[which].chunks[i]);
    if (pngs[which].profile)
        add_p3_profile(pngs[which].profile);
    return stored;
}

START_TEST(png_colour_becomes_srgb) {
    save_png_case(_i);
    assert_reads_as("in.png", patches, 2);
}
END_TEST

START_TEST(kept_png_colour_means_the_same_in_every_format) {
    hbi_image stored = save_png_case(_i);
    hbi_options options = using(HBI_PROFILE_KEEP), raw = using(HBI_PROFILE_IGNORE);
    raw.keep_16_bits = true;
    static const char *const outputs[] = {"out.png", "out.jpg", "out.webp"};
    for (size_t i = 0; i < HBC_COUNT(outputs); i++) {
        ck_assert(hbi_blur_file("in.png", outputs[i], 0, &options, &(hbc_error){0}));
        assert_patches(decoded(outputs[i]), patches, i == 0 ? 2 : 9);
    }
    hbi_image kept = try_decoding_file("out.png", &raw).image;
    ck_assert_int_eq(largest_difference(&kept, &stored), 0);
    for (int i = 0; i < 2 && pngs[_i].chunks[i].size; i++)
        ck_assert(pngs[_i].chunks[i].bytes[0] == 'i' ||
                  holds(file_blob("out.png"), pngs[_i].chunks[i]));
}
END_TEST

static void assert_corner(const char *path, hbi_colour colour, int tolerance) {
    const uint8_t *found = decoded(path).pixels,
                  expected[] = {colour.red, colour.green, colour.blue};
    for (int c = 0; c < 3; c++)
        ck_assert_msg(abs(found[c] - expected[c]) <= tolerance, "channel %d of %s is %d, not %d", c,
                      path, found[c], expected[c]);
}

static const hbi_colour backgrounds[] = {{128, 128, 128}, {200, 90, 60}, {255, 255, 255}, {0}};

START_TEST(padding_looks_the_same_in_a_kept_space) {
    save_png_case(_i);
    hbi_options options = using(HBI_PROFILE_KEEP);
    options.keep_16_bits = true;
    for (size_t i = 0; i < HBC_COUNT(backgrounds); i++) {
        options.background = backgrounds[i];
        hbi_image padded = thumbnail_of("in.png", box_of("80x80", HBI_FIT_PAD), &options);
        ck_assert(hbi_encode_file(&padded, "out.png", &options, &(hbc_error){0}));
        assert_corner("out.png", backgrounds[i], 1);
    }
}
END_TEST

START_TEST(the_background_behind_alpha_looks_the_same_in_a_kept_space) {
    hbi_image clear = flat_picture(SIDE, SIDE, 4, 0);
    hbi_options options = using(HBI_PROFILE_KEEP);
    options.background = backgrounds[_i];
    enter_temporary_folder();
    save_png("in.png", &clear);
    add_whole_chunk(BYTES("cICP\x09\x10\0\1"));
    ck_assert(hbi_thumbnail_file("in.png", "small.jpg", "16", &options, &(hbc_error){0}));
    ck_assert(hbi_blur_file("in.png", "blurred.jpg", 1, &options, &(hbc_error){0}));
    hbi_image sample = sample_with("in.png", HBI_LIKE_HBIMAGE, &options);
    ck_assert(hbi_encode_file(&sample, "sample.png", &options, &(hbc_error){0}));
    static const char *const outputs[] = {"small.jpg", "blurred.jpg", "sample.png"};
    for (size_t i = 0; i < HBC_COUNT(outputs); i++)
        assert_corner(outputs[i], backgrounds[_i], 6); /* PQ in 8 bits is coarse */
    enum { PQ_OF_USUAL_PEAK = 192 };
    ck_assert_int_le(sample.pixels[0], PQ_OF_USUAL_PEAK);
}
END_TEST

START_TEST(the_padding_of_grey_that_keeps_its_tag_looks_the_same) {
    hbi_image grey = flat_picture(SIDE, 8, 1, 0);
    hbi_options options = using(HBI_PROFILE_KEEP);
    options.background = backgrounds[0];
    options.replaces_input = true;
    enter_temporary_folder();
    save_png("in.png", &grey);
    add_whole_chunk(BYTES(GAMMA_1));
    ck_assert_int_eq(thumbnail_of("in.png", box_of("16x16", HBI_FIT_PAD), &options).pixels[0],
                     lround(255 * light_of(128)));
}
END_TEST

START_TEST(a_format_that_cannot_be_tagged_gets_srgb) {
    save_png_case(_i);
    hbi_options options = using(HBI_PROFILE_KEEP);
    options.format = HBI_FORMAT_BMP;
    assert_patches(thumbnail_of("in.png", (hbi_box){80}, &options), patches, 2);
}
END_TEST

START_TEST(a_made_profile_has_no_date_of_today) {
    save_png_case(0);
    hbi_options options = using(HBI_PROFILE_KEEP);
    ck_assert(hbi_thumbnail_file("in.png", "out.jpg", "80", &options, &(hbc_error){0}));
    ck_assert(holds(file_blob("out.jpg"), BYTES("XYZ \x07\xd0\0\1\0\1\0\0\0\0\0\0acsp")));
}
END_TEST

START_TEST(ignoring_and_a_likeness_leave_the_levels) {
    save_png_case(_i);
    hbi_options options = using(HBI_PROFILE_IGNORE);
    hbi_image stored = patches_in(*pngs[_i].primaries, pngs[_i].encode);
    save_png("plain.png", &stored);
    ck_assert(hbi_blur_file("in.png", "out.png", 0, &options, &(hbc_error){0}));
    hbi_image plain = decoded("plain.png"), out = decoded("out.png");
    hbi_image sample = sample_of("in.png", HBI_LIKE_PILLOW);
    ck_assert_int_eq(largest_difference(&out, &plain), 0);
    ck_assert_int_le(largest_difference(&sample, &plain), 1);
}
END_TEST

START_TEST(tags_that_mean_srgb_or_nothing_change_no_pixel) {
    static const struct {
        hbi_blob chunks[2];
        const char *note;
    } cases[] = {
        {{CHUNK(GAMMA_2_2)}, ""},
        {{CHUNK(GAMMA_2_2), CHUNK(OF_SRGB)}, ""},
        {{CHUNK("cICP\1\1\0\1")}, ""},
        {{CHUNK("cICP\1\6\0\1")}, ""},
        {{CHUNK("cICP\1\x0e\0\1")}, ""},
        {{CHUNK("cICP\1\x0f\0\1")}, ""},
        {{CHUNK("cICP\2\2\0\1")}, ""},
        {{CHUNK("cICP\1\3\0\1")}, "its cICP chunk makes no sense, and is ignored"},
        {{CHUNK("gAMA\0\0\0\0")}, "its gAMA chunk makes no sense, and is ignored"},
        {{CHUNK(CHROMATICITIES("\0\0\0\0\0\0\0\0"))},
         "its cHRM chunk makes no sense, and is ignored"},
        {{CHUNK("cICP\1\x0d")}, "its cICP chunk has the wrong size, and is ignored"},
    };
    hbi_image picture = photo_like(40, 40, 3, 1);
    enter_temporary_folder();
    save_png("in.png", &picture);
    for (int i = 0; i < 2 && cases[_i].chunks[i].size; i++)
        add_whole_chunk(cases[_i].chunks[i]);
    attempt result = try_decoding_file("in.png", NULL);
    ck_assert_int_eq(largest_difference(&result.image, &picture), 0);
    ck_assert_str_eq(result.findings.notes, cases[_i].note);
}
END_TEST

START_TEST(deep_grey_with_alpha_follows_its_gamma) {
    hbi_image flat = flat_picture(8, 8, 2, 0), deep = deepened(&flat);
    for (int i = 0; i < 8 * 8 * 2; i++)
        ((uint16_t *)deep.pixels)[i] = 55 * 257;
    enter_temporary_folder();
    save_png("in.png", &deep);
    add_whole_chunk(BYTES(GAMMA_1));
    ck_assert_mem_eq(decoded("in.png").pixels, "\x80\x37", 2);
    ck_assert_mem_eq(thumbnail_of("in.png", (hbi_box){4}, NULL).pixels, "\x80\x37", 2);
}
END_TEST

/* Stripes of black and white have half the light of white, however their levels are coded. */
START_TEST(linear_light_is_averaged_after_converting) {
    hbi_image stripes = flat_picture(64, 64, 3, 0);
    for (int y = 0; y < 64; y += 2)
        memset(pixel_at(&stripes, 0, y), 255, 64 * 3);
    enter_temporary_folder();
    save_png("in.png", &stripes);
    add_whole_chunk(BYTES(GAMMA_1));
    hbi_options options = hbi_default_options();
    options.linear = true;
    hbi_image small = thumbnail_of("in.png", (hbi_box){8}, &options);
    ck_assert_double_eq_tol(*pixel_at(&small, 4, 4), 188, 1.5);
}
END_TEST

/* HDR */

/* Greys of 203, 300, 450, 1000 and 4000 cd/m2. */
static hbi_image tone_mapped_highlights(const char *chunk, hbi_blob body) {
    static const double brightness[COUNT] = {203, 300, 450, 1000, 4000};
    hbi_image picture = blank_patches();
    for (int i = 0; i < COUNT; i++) {
        double light = brightness[i] / 203;
        paint(&picture, i, (double[]){light, light, light}, pq);
    }
    save_png("in.png", &picture);
    add_whole_chunk(BYTES("cICP\x09\x10\0\1"));
    add_chunk("in.png", chunk, body, false);
    return decoded("in.png");
}

START_TEST(highlights_roll_off_to_the_stated_peak) {
    enter_temporary_folder();
    hbi_image usual = tone_mapped_highlights("cLLI", WORDS(0, 0));
    ck_assert_double_eq_tol(*middle_of(&usual, 0), 229, 1.5);
    for (int i = 1; i < 4; i++)
        ck_assert_int_gt(*middle_of(&usual, i), *middle_of(&usual, i - 1));
    ck_assert_int_eq(*middle_of(&usual, 3), 255);

    hbi_image dim = tone_mapped_highlights("cLLI", WORDS(2030000, 0));
    ck_assert_int_eq(*middle_of(&dim, 0), 255);
    hbi_image bright = tone_mapped_highlights("mDCV", WORDS(0, 0, 0, 0, 40000000, 1));
    ck_assert_int_lt(*middle_of(&bright, 3), 253);
    ck_assert_int_eq(*middle_of(&bright, 4), 255);
}
END_TEST

/* EXIF */

enum { BY_INDEX, BY_CODE, BY_FIGURES, FORMS };

static hbi_blob exif_of_adobe_rgb(int form) {
    const exif_field index = {0xa005, EXIF_LONG,
                              .directory = FIELDS({1, EXIF_TEXT, BYTES("R03\0")})};
    const exif_field code = {0xa001, EXIF_SHORT,
                             form == BY_CODE ? BYTES("\0\2") : BYTES("\xff\xff")};
    const exif_field gamma = {0xa500, EXIF_FRACTION, WORDS(22, 10)};
    if (form != BY_FIGURES)
        return exif_of(FIELDS({0x8769, EXIF_LONG,
                               .directory = FIELDS(code, form == BY_INDEX ? index : gamma)}),
                       NULL);
    return exif_of(
        FIELDS({0x13e, EXIF_FRACTION, WORDS(313, 1000, 329, 1000)},
               {0x13f, EXIF_FRACTION, WORDS(64, 100, 33, 100, 21, 100, 71, 100, 15, 100, 6, 100)},
               {0x8769, EXIF_LONG, .directory = FIELDS(code, gamma)}),
        NULL);
}

static const char *const inputs[] = {"in.jpg", "in.png", "in.webp"};

START_TEST(adobe_rgb_by_exif_is_converted_or_kept) {
    const char *path = inputs[_i % 3];
    enter_temporary_folder();
    save_tagged(path, patches_in(to_adobe, gamma_2_2), exif_of_adobe_rgb(_i / 3), (hbi_blob){0});
    assert_reads_as(path, patches, 4);
    hbi_options options = using(HBI_PROFILE_KEEP);
    ck_assert(hbi_thumbnail_file(path, "out.png", "80", &options, &(hbc_error){0}));
    ck_assert(holds(file_blob("out.png"), BYTES("iCCP")));
    assert_patches(decoded("out.png"), patches, 4);
}
END_TEST

START_TEST(kept_metadata_stops_claiming_adobe_rgb) {
    enter_temporary_folder();
    save_tagged("in.png", patches_in(to_adobe, gamma_2_2), exif_of_adobe_rgb(_i),
                xmp_with(" photoshop:ICCProfile='Adobe RGB (1998)'",
                         "<exif:ColorSpace>65535</exif:ColorSpace>"));
    hbi_options options = hbi_default_options();
    options.keep_metadata = true;
    ck_assert(hbi_thumbnail_file("in.png", "out.png", "80", &options, &(hbc_error){0}));
    assert_patches(decoded("out.png"), patches, 2);
    hbi_blob out = file_blob("out.png");
    ck_assert_mem_eq(exif_value(exif_in("out.png"), 0xa001, EXIF_SHORT), "\0\1", 2);
    ck_assert(!holds(out, BYTES("R03")) && !holds(out, BYTES("\x01\x3f\0\5")) &&
              !holds(out, BYTES("\xa5\0\0\5")));
    ck_assert(holds(out, xmp_with("", "")));
}
END_TEST

START_TEST(a_profile_or_a_chunk_comes_before_exif) {
    enter_temporary_folder();
    save_tagged("in.png", patches_in(_i ? to_p3 : to_srgb, srgb), exif_of_adobe_rgb(BY_INDEX),
                (hbi_blob){0});
    if (_i)
        add_p3_profile(P3_PROFILE);
    else
        add_whole_chunk(BYTES("sRGB\0"));
    for (hbi_profile_use use = HBI_PROFILE_CONVERT; use <= HBI_PROFILE_KEEP; use++) {
        hbi_options options = using(use);
        options.keep_metadata = true;
        ck_assert(hbi_thumbnail_file("in.png", "out.jpg", "80", &options, &(hbc_error){0}));
        assert_patches(decoded("out.jpg"), patches, 3);
    }
}
END_TEST

/* CMYK */

START_TEST(untagged_cmyk_has_the_colours_of_swop) {
    static const uint8_t percentages[COUNT][4] = {
        {100, 0, 0, 0}, {100, 100, 0, 0}, {0, 0, 0, 50}, {0, 40, 70, 0}, {40, 70, 40, 40}};
    /* As measured for ANSI/CGATS/SWOP TR 003-2007, with paper as white and all four inks as black.
     */
    static const uint8_t printed[COUNT][3] = {
        {0, 170, 234}, {52, 55, 143}, {149, 152, 156}, {251, 169, 92}, {114, 70, 85}};
    static const uint8_t by_formula[COUNT][3] = {
        {0, 255, 255}, {0, 0, 255}, {128, 128, 128}, {255, 153, 77}, {92, 46, 92}};
    hbi_image inks = flat_picture(COUNT * SIDE, SIDE, 4, 0);
    for (int i = 0; i < COUNT * SIDE * SIDE * 4; i++)
        inks.pixels[i] = 255 - percentages[i / 4 / SIDE % COUNT][i % 4] * 255 / 100;
    enter_temporary_folder();
    save_jpeg("in.jpg", &inks, (jpeg_form){.untransformed = true});
    assert_reads_as("in.jpg", printed, 5);
    assert_patches(sample_of("in.jpg", HBI_LIKE_PILLOW), by_formula, 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, png_colour_becomes_srgb, 0, HBC_COUNT(pngs));
    tcase_add_loop_test(tests, kept_png_colour_means_the_same_in_every_format, 0, HBC_COUNT(pngs));
    tcase_add_loop_test(tests, padding_looks_the_same_in_a_kept_space, 0, HBC_COUNT(pngs));
    tcase_add_loop_test(tests, the_background_behind_alpha_looks_the_same_in_a_kept_space, 0,
                        HBC_COUNT(backgrounds));
    tcase_add_test(tests, the_padding_of_grey_that_keeps_its_tag_looks_the_same);
    tcase_add_test(tests, a_format_that_cannot_be_tagged_gets_srgb);
    tcase_add_test(tests, a_made_profile_has_no_date_of_today);
    tcase_add_loop_test(tests, ignoring_and_a_likeness_leave_the_levels, 0, 4);
    tcase_add_loop_test(tests, tags_that_mean_srgb_or_nothing_change_no_pixel, 0, 11);
    tcase_add_test(tests, deep_grey_with_alpha_follows_its_gamma);
    tcase_add_test(tests, linear_light_is_averaged_after_converting);
    tcase_add_test(tests, highlights_roll_off_to_the_stated_peak);
    tcase_add_loop_test(tests, adobe_rgb_by_exif_is_converted_or_kept, 0, 3 * FORMS);
    tcase_add_loop_test(tests, kept_metadata_stops_claiming_adobe_rgb, 0, FORMS);
    tcase_add_loop_test(tests, a_profile_or_a_chunk_comes_before_exif, 0, 2);
    tcase_add_test(tests, untagged_cmyk_has_the_colours_of_swop);
}
