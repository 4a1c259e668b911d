/* What hbdenoise makes of photos when it is given no options. */
#include "app_harness.h"
#include "random.h"
#include "reference_camera.h"
#include "reference_image.h"
#include "reference_noise.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>

#define HBDENOISE(...) RUN_APP("hbdenoise", __VA_ARGS__)
#define IMAGE(name) HB_SOURCE_DIR "/images/" name

static double db_between(const hbi_image *image, const hbi_image *truth) {
    return reference_psnr(image, free_after_test(reference_samples(truth)));
}

/* `option` may be NULL. */
static hbi_image cleaned(const char *path, const char *option) {
    assert_success(HBDENOISE(path, "-o", "out.png", "--overwrite", "--quiet", option));
    return decoded("out.png");
}

static double db_of(const char *path, const char *option, const hbi_image *truth) {
    hbi_image result = cleaned(path, option);
    return db_between(&result, truth);
}

static hbi_image shrunken(const char *path, const char *size) {
    return thumbnail_of(path, box_of(size, HBI_FIT_INSIDE), NULL);
}

static hbi_image photo_of_the_lake(double iso) {
    hbi_image photo = shrunken(IMAGE("scene.jpg"), "400x400");
    ck_assert(simulate_camera(&photo, iso, 1));
    return photo;
}

/* Noisy photos */

START_TEST(a_cameras_noise_is_cleaned_as_well_as_by_the_best_sigma) {
    static const double isos[] = {500, 2000, 6400};
    enter_temporary_folder();
    hbi_image truth = photo_of_the_lake(0), photo = photo_of_the_lake(isos[_i / 2]);
    save_jpeg("in.jpg", &photo, (jpeg_form){.quality = _i % 2 ? 75 : 95});
    double best = 0;
    for (int sigma = 6; sigma < 70; sigma += sigma / 2)
        best = fmax(best, db_of("in.jpg", text_of("--sigma=%d", sigma), &truth));
    ck_assert_double_gt(db_of("in.jpg", NULL, &truth), best - 0.2);
}
END_TEST

START_TEST(white_noise_is_found_in_an_ordinary_jpeg) {
    enter_temporary_folder();
    hbi_image truth = photo_of_the_lake(0), noisy = photo_of_the_lake(0);
    add_gaussian_noise(&noisy, 15, 1);
    save_jpeg("in.jpg", &noisy, (jpeg_form){.quality = 75});
    ck_assert_double_gt(db_of("in.jpg", NULL, &truth), db_of("in.jpg", "--sigma=15", &truth));
}
END_TEST

START_TEST(white_noise_is_cleaned_as_well_as_by_its_true_sigma) {
    static const int sigmas[] = {5, 25, 50};
    enter_temporary_folder();
    hbi_image truth = photo_of_the_lake(0), noisy = photo_of_the_lake(0);
    add_gaussian_noise(&noisy, sigmas[_i], 1);
    save_png("in.png", &noisy);
    ck_assert_double_gt(db_of("in.png", NULL, &truth),
                        db_of("in.png", text_of("--sigma=%d", sigmas[_i]), &truth) - 0.1);
}
END_TEST

/* Each letter of `channels` picks one of the picture's own, and `a` is solid alpha. */
static hbi_image rearranged(const hbi_image *image, const char *channels) {
    hbi_image other = flat_picture(image->width, image->height, (int)strlen(channels), UINT8_MAX);
    for (int y = 0; y < other.height; y++)
        for (int x = 0; x < other.width; x++)
            for (int c = 0; c < other.channels && channels[c] != 'a'; c++)
                pixel_at(&other, x, y)[c] = pixel_at(image, x, y)[channels[c] - '0'];
    return other;
}

START_TEST(a_picture_cleans_alike_however_its_channels_are_stored) {
    static const char *const ways[][2] = {
        {"012", "012a"}, {"012", "210"}, {"1", "000"}, {"1", "0a"}, {"1", "000a"}};
    enter_temporary_folder();
    hbi_image photo = decoded(IMAGE("camera-noise.jpg"));
    hbi_image first = rearranged(&photo, ways[_i][0]), second = rearranged(&first, ways[_i][1]);
    save_png("first.png", &first);
    save_png("second.png", &second);
    hbi_image result = cleaned("first.png", NULL), expected = rearranged(&result, ways[_i][1]);
    ck_assert_double_lt(db_between(&result, &first), 40);
    ck_assert_double_gt(db_of("second.png", NULL, &expected), 60);
}
END_TEST

START_TEST(sixteen_bits_clean_as_eight_do) {
    enter_temporary_folder();
    hbi_image photo = decoded(IMAGE("camera-noise.jpg")), deep = deepened(&photo);
    save_png("deep.png", &deep);
    hbi_image expected = cleaned(IMAGE("camera-noise.jpg"), NULL);
    ck_assert_double_gt(db_of("deep.png", NULL, &expected), 48);
}
END_TEST

/* Taste, and what is said */

START_TEST(strength_scales_what_is_removed) {
    enter_temporary_folder();
    const char *path = IMAGE("camera-noise.jpg");
    hbi_image photo = decoded(path), usual = cleaned(path, NULL);
    ck_assert(isinf(db_of(path, "--strength=0", &photo)));
    ck_assert(isinf(db_of(path, "--strength=1", &usual)));
    ck_assert_double_gt(db_of(path, "--strength=0.5", &photo), db_between(&usual, &photo) + 1);
    ck_assert_double_lt(db_of(path, "--strength=2", &photo), db_between(&usual, &photo));

    assert_success(HBDENOISE(path, "-o", "scaled.png", "--sigma=8", "--strength=2"));
    hbi_image scaled = decoded("scaled.png");
    ck_assert(isinf(db_of(path, "--sigma=16", &scaled)));
}
END_TEST

START_TEST(resuming_with_another_strength_does_the_work_again) {
    enter_temporary_folder();
    const char *path = IMAGE("camera-noise.jpg");
    assert_success(HBDENOISE(path, "-o", "out/", "--format=png"));
    assert_success(HBDENOISE(path, "-o", "out/", "--format=png", "--resume", "--strength=0.5"));
    hbi_image resumed = decoded("out/camera-noise.png");
    ck_assert(isinf(db_of(path, "--strength=0.5", &resumed)));
}
END_TEST

START_TEST(a_bad_strength_is_bad_usage) {
    static const char *const strengths[] = {"-1", "11", "nan"};
    ASSERT_CONTAINS(errors_of(HBDENOISE("in.png", "-o", "-", "--strength", strengths[_i]), 2),
                    "--strength takes a number from 0 to 10");
}
END_TEST

START_TEST(the_line_says_what_was_found) {
    static const char *const cases[][3] = {
        {IMAGE("camera-noise.jpg"), "(strong: luminance ", "medium grain, most in the shadows)\n"},
        {IMAGE("noisy-scene.png"), "estimated noise sigma 2", "fine grain)\n"},
        {IMAGE("flower.png"), "estimated noise sigma ", "(none to speak of)\n"},
    };
    enter_temporary_folder();
    const char *errors = errors_of(HBDENOISE(cases[_i][0], "-o", "out.png"), 0);
    ASSERT_CONTAINS(errors, cases[_i][1]);
    ASSERT_CONTAINS(errors, cases[_i][2]);
}
END_TEST

START_TEST(the_line_admits_doubt_and_names_only_tones_that_are_there) {
    enter_temporary_folder();
    hbi_image dot = flat_picture(7, 7, 3, 50), pale = flat_picture(300, 200, 3, 0);
    for (int y = 0; y < pale.height; y++)
        memset(pixel_at(&pale, 0, y), 110 + y * 130 / pale.height, (size_t)3 * pale.width);
    ck_assert(simulate_camera(&pale, 800, 1));
    save_png("dot.png", &dot);
    save_png("pale.png", &pale);
    ASSERT_CONTAINS(errors_of(HBDENOISE("dot.png", "-o", "out/"), 0), "too little plain area");
    ck_assert_ptr_null(strstr(errors_of(HBDENOISE("pale.png", "-o", "out/"), 0), "shadows"));
}
END_TEST

/* Clean pictures */

/* Each letter is a random pattern of strokes, and JPEG's ringing blurs the two tones. */
START_TEST(a_screenshot_of_faint_text_is_not_visibly_changed) {
    enter_temporary_folder();
    hbi_image page = flat_picture(400, 300, 3, 30);
    rng random = {1};
    for (int y = 0; y < page.height; y += 12)
        for (int x = 0; x < page.width - 5; x += 5)
            for (int stroke = 0; stroke < 3; stroke++) {
                int row = random_between(&random, 0, 6), column = random_between(&random, 0, 3);
                for (int i = 0; i < 4; i++)
                    memset(stroke ? pixel_at(&page, x + column, y + row / 2 + i)
                                  : pixel_at(&page, x + i, y + row),
                           random_between(&random, 50, 110), 3);
            }
    save_jpeg("in.jpg", &page, (jpeg_form){.quality = _i ? 60 : 90});
    hbi_image saved = decoded("in.jpg");
    ck_assert_double_gt(db_of("in.jpg", NULL, &saved), 42);
}
END_TEST

START_TEST(a_drawn_picture_is_not_visibly_changed) {
    static const char *const paths[] = {IMAGE("zone-plate.png"), IMAGE("scene.jpg")};
    enter_temporary_folder();
    hbi_image drawn = decoded(paths[_i]);
    ck_assert_double_gt(db_of(paths[_i], NULL, &drawn), 45);
}
END_TEST

/* Public photos, which lie in folders beside HB_TEST_FILES */

static glob_t public_files(const char *pattern) {
    const char *folder = getenv("HB_TEST_FILES");
    glob_t found;
    if (!folder || !*folder || glob(text_of("%s/../%s", folder, pattern), 0, NULL, &found) != 0)
        skip_test("there is no %s beside the folder that HB_TEST_FILES names", pattern);
    return found;
}

START_TEST(real_noise_is_cleaned_as_well_as_by_the_best_sigma) {
    glob_t found = public_files("real-noise/*_real.JPG");
    enter_temporary_folder();
    double mean = 0;
    for (char **path = found.gl_pathv; *path; path++) {
        int stem = (int)(strlen(*path) - strlen("real.JPG"));
        hbi_image truth = decoded(text_of("%.*smean.JPG", stem, *path));
        mean += db_of(*path, NULL, &truth) / (double)found.gl_pathc;
    }
    globfree(&found);
    ck_assert_double_gt(mean, 37.9);
}
END_TEST

START_TEST(shrunken_photos_are_left_nearly_alone) {
    glob_t found = public_files("camera-photos/*.jpg");
    enter_temporary_folder();
    for (char **path = found.gl_pathv; *path; path++) {
        hbi_image photo = shrunken(*path, _i ? "800x800" : "400x400");
        save_png("in.png", &photo);
        ck_assert_double_gt(db_of("in.png", NULL, &photo), 40);
    }
    globfree(&found);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_cameras_noise_is_cleaned_as_well_as_by_the_best_sigma, 0, 6);
    tcase_add_test(tests, white_noise_is_found_in_an_ordinary_jpeg);
    tcase_add_loop_test(tests, white_noise_is_cleaned_as_well_as_by_its_true_sigma, 0, 3);
    tcase_add_loop_test(tests, a_picture_cleans_alike_however_its_channels_are_stored, 0, 5);
    tcase_add_test(tests, sixteen_bits_clean_as_eight_do);
    tcase_add_test(tests, strength_scales_what_is_removed);
    tcase_add_test(tests, resuming_with_another_strength_does_the_work_again);
    tcase_add_loop_test(tests, a_bad_strength_is_bad_usage, 0, 3);
    tcase_add_loop_test(tests, the_line_says_what_was_found, 0, 3);
    tcase_add_test(tests, the_line_admits_doubt_and_names_only_tones_that_are_there);
    tcase_add_loop_test(tests, a_screenshot_of_faint_text_is_not_visibly_changed, 0, 2);
    tcase_add_loop_test(tests, a_drawn_picture_is_not_visibly_changed, 0, 2);
    tcase_add_test(tests, real_noise_is_cleaned_as_well_as_by_the_best_sigma);
    tcase_add_loop_test(tests, shrunken_photos_are_left_nearly_alone, 0, 2);
}
