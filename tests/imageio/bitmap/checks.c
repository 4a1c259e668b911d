#include "checks.h"

#include <lcms2.h>
#include <stdlib.h>
#include <string.h>

hbi_blob zeros(size_t count) {
    return (hbi_blob){free_after_test(calloc(count + 1, 1)), count};
}

hbi_blob little_endian(const uint32_t *numbers, size_t count, size_t size) {
    hbi_blob blob = zeros(count * size);
    for (size_t i = 0; i < blob.size; i++)
        blob.bytes[i] = numbers[i / size] >> 8 * (i % size);
    return blob;
}

hbi_blob pixels_of(const hbi_image *dense) {
    return (hbi_blob){dense->pixels, dense->stride * dense->height};
}

hbi_blob linear_profile(void) {
    cmsHPROFILE profile = cmsCreate_sRGBProfile();
    cmsToneCurve *straight = cmsBuildGamma(NULL, 1);
    cmsWriteTag(profile, cmsSigRedTRCTag, straight); /* the other two are links to it */
    cmsFreeToneCurve(straight);
    cmsUInt32Number size = 0;
    ck_assert(cmsSaveProfileToMem(profile, NULL, &size));
    hbi_blob blob = zeros(size);
    ck_assert(cmsSaveProfileToMem(profile, blob.bytes, &size));
    cmsCloseProfile(profile);
    return blob;
}

static hbi_options at_own_depth(void) {
    hbi_options options = hbi_default_options();
    options.keep_16_bits = true;
    return options;
}

static void assert_pixels(const hbi_image *image, example given) {
    ck_assert_int_eq(image->channels, given.channels);
    ck_assert_uint_eq(pixels_of(image).size, given.pixels.size);
    ck_assert_mem_eq(image->pixels, given.pixels.bytes, given.pixels.size);
}

static void check_input(hbi_input input, example given) {
    hbi_findings findings = {0};
    hbi_options options = at_own_depth();
    hbi_image image;
    hbc_error error = {0};
    input.findings = &findings;
    ck_assert_msg(hbi_decode(&input, &options, &image, &error), "%s", error.message);
    released_after_test(image);
    assert_pixels(&image, given);
    if (given.note)
        ASSERT_CONTAINS(findings.notes, given.note);
    else
        ck_assert_str_eq(findings.notes, "");
}

void check_pixels(example given) {
    enter_temporary_folder();
    write_file("example", given.file.bytes, given.file.size);
    FILE *pipe = popen("cat example", "r"); /* NOLINT(cert-env33-c) */
    check_input((hbi_input){.bytes = given.file.bytes, .size = given.file.size}, given);
    check_input((hbi_input){.path = "example"}, given);
    check_input((hbi_input){.stream = pipe}, given);
    pclose(pipe);
}

/* The copy has no byte to spare, so that a sanitizer sees any read past its end. */
static void check_cut(example given, size_t size) {
    void *bytes = memcpy(free_after_test(malloc(size)), given.file.bytes, size);
    hbi_options options = at_own_depth();
    attempt cut = try_decoding(bytes, size, &options);
    if (size + given.spare >= given.file.size) {
        ASSERT_DONE(cut);
        return;
    }
    ck_assert_msg(!cut.is_done, "%zu bytes of %zu were taken", size, given.file.size);
    ck_assert_int_eq(cut.error.status, HBC_ERROR_DATA);
    if (!strstr(cut.error.message, "known format"))
        ASSERT_CONTAINS(cut.error.message, "truncated");
    attempt salvaged = try_salvaging((hbi_blob){bytes, size});
    ck_assert(!salvaged.is_done || salvaged.findings.is_salvaged);
}

/* A sample is read without alpha, and a mask without its palette too. */
static void check_samples(example given) {
    hbi_worker *worker = new_worker();
    hbi_input input = {.bytes = given.file.bytes, .size = given.file.size};
    hbi_options options = hbi_options_like(HBI_LIKE_PILLOW);
    for (int is_mask = 0; is_mask < 2; is_mask++) {
        hbi_preparation plan = {HBI_LIKE_PILLOW, .is_mask = is_mask};
        hbi_image sample;
        hbc_error error = {0};
        ck_assert_msg(hbi_prepare(worker, &input, &plan, &options, &sample, &error), "%s",
                      error.message);
        released_after_test(sample);
        ck_assert(sample.channels == 3 || (is_mask && sample.channels == 1));
    }
}

void check_example(example given) {
    enum { HEADERS = 60 };
    check_pixels(given);
    check_samples(given);
    for (size_t size = 1; size < given.file.size; size++)
        check_cut(given, size);
    check_mutations((char *)given.file.bytes, given.file.size, HEADERS, (int)given.file.size);
}

void check_refusal(hbi_blob file, const char *cause) {
    const char *message = refusal_of(file.bytes, file.size);
    ASSERT_CONTAINS(message, cause);
}

void check_loss(hbi_blob file, const char *loss) {
    hbi_options options = hbi_default_options();
    options.replaces_input = true;
    options.profile = HBI_PROFILE_KEEP;
    attempt result = try_decoding(file.bytes, file.size, &options);
    if (loss) {
        ASSERT_CONTAINS(result.error.message, text_of("would lose %s", loss));
        return;
    }
    ASSERT_DONE(result);
    ck_assert_int_ne(result.image.metadata->coding.format, HBI_FORMAT_UNKNOWN);
}

attempt try_salvaging(hbi_blob file) {
    hbi_options options = salvaging();
    return try_decoding(file.bytes, file.size, &options);
}

attempt try_within_memory(hbi_blob file, int64_t bytes) {
    hbi_options options = hbi_default_options();
    options.max_memory = bytes;
    return try_shrinking(file.bytes, file.size, 8, &options);
}
