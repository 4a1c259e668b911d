/* Each schedule of the exact resize, against a plain model of Pillow's rules. The Python tests
 * compare with Pillow itself. */
#include "files.h"
#include "fixtures.h"
#include "hbcore_device.h"
#include "program.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>

static double sinc(double x) {
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

static double kernel_at(hbi_filter filter, double x) {
    double d = fabs(x);
    if (filter == HBI_FILTER_LANCZOS3)
        return x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0;
    if (filter == HBI_FILTER_BICUBIC && d >= 1)
        return d < 2 ? (((d - 5) * d + 8) * d - 4) * -0.5 : 0;
    if (filter == HBI_FILTER_BICUBIC)
        return (1.5 * d - 2.5) * d * d + 1;
    return filter == HBI_FILTER_BILINEAR ? fmax(1 - d, 0) : x > -0.5 && x <= 0.5;
}

/* Resizes the rows, and transposes the result. */
static hbi_image model_pass(const hbi_image *in, int width, hbi_filter filter) {
    static const double radii[] = {3, 2, 1, 0.5};
    hbi_image out = random_picture(&(rng){1}, (hbi_image){NULL, in->height, width, in->channels});
    double scale = (double)in->width / width, stretch = fmax(scale, 1),
           support = radii[filter] * stretch;
    int32_t *weights = free_after_test(calloc(in->width, sizeof *weights));
    for (int x = 0; x < width; x++) {
        double centre = (x + 0.5) * scale, total = 0;
        int first = (int)fmax(centre - support + 0.5, 0),
            end = (int)fmin(centre + support + 0.5, in->width);
        for (int j = first; j < end; j++)
            total += kernel_at(filter, (j - centre + 0.5) * (1 / stretch));
        for (int j = first; j < end; j++)
            weights[j] = (int32_t)lround(kernel_at(filter, (j - centre + 0.5) * (1 / stretch)) /
                                         total * (1 << 22));
        for (int i = 0; i < in->height * in->channels; i++) {
            int y = i / in->channels, c = i % in->channels, sum = 1 << 21;
            for (int j = first; j < end; j++)
                sum += weights[j] * sample_at(in, j, y, c);
            set_level(&out, y, x, c, fmin(fmax(sum >> 22, 0), 255));
        }
    }
    return out;
}

enum { WIDTH_FIRST_PILLOW = 1201 }; /* the last release that the model below is of */

static hbi_image model(const hbi_image *in, int width, int height, hbi_filter filter) {
    hbi_image narrowed = model_pass(in, width, filter);
    return model_pass(&narrowed, height, filter);
}

static hbi_exact_resizer *resizer_on(int schedule) {
    static hbi_exact_resizer *volatile resizer; /* stays reachable, so it is no leak */
    return resizer = hbi_exact_resizer_new(context_number(schedule), 2, &(hbc_error){0});
}

static hbi_image resized(hbi_exact_resizer *resizer, const hbi_image *in, int width, int height,
                         hbi_filter filter, int release) {
    hbc_error error = {0};
    hbi_image out = random_picture(&(rng){2}, (hbi_image){NULL, width, height, in->channels});
    hbi_exact_resize(resizer, in, &out, filter, release, &error);
    ASSERT_OK(error);
    return out;
}

/* Whether `part` is what `whole` has from a place on. */
static bool is_part_of(const hbi_image *part, const hbi_image *whole, int left, int top) {
    for (int y = 0; y < part->height; y++)
        if (memcmp(part->pixels + y * part->stride,
                   whole->pixels + (top + y) * whole->stride + left * whole->channels,
                   (size_t)part->width * part->channels) != 0)
            return false;
    return true;
}

static int random_side(rng *random) {
    return random_between(random, 1, random_between(random, 0, 2) ? 90 : 4);
}

START_TEST(each_schedule_follows_pillows_rules_to_the_byte) {
    rng random = {(uint64_t)_i};
    hbi_exact_resizer *resizer = resizer_on(_i);
    for (int trial = 0; trial < (_i < AMX ? 200 : 16); trial++) {
        hbi_filter filter = trial % 4;
        hbi_image shape = {NULL, random_side(&random), random_side(&random),
                           _i < AMX && trial % 3 == 0 ? 1 : 3};
        int width = trial % 7 == 6 ? shape.width : random_side(&random);
        int height = trial % 5 == 4 ? shape.height : random_side(&random);
        hbi_image in = random_picture(&random, shape), expected = model(&in, width, height, filter);
        hbi_image out = resized(resizer, &in, width, height, filter, WIDTH_FIRST_PILLOW);
        ck_assert_msg(is_part_of(&out, &expected, 0, 0), "%dx%d to %dx%d by filter %d", in.width,
                      in.height, width, height, filter);
    }
}
END_TEST

START_TEST(a_resized_part_has_the_bytes_of_the_resized_whole) {
    rng random = {1};
    hbi_exact_resizer *resizer = resizer_on(_i);
    hbi_image in = random_picture(&random, (hbi_image){NULL, 83, 61, 3});
    for (int trial = 0; trial < 10; trial++) {
        int width = trial % 3 ? 50 : in.width, height = trial % 4 ? 90 : in.height;
        hbi_exact_plan plan = {
            {{in.width, width, 0, in.width}, {in.height, height, 0, in.height}, 3, trial % 5},
            random_between(&random, 0, width - 20),
            random_between(&random, 0, height - 17)};
        hbi_image whole = resized(resizer, &in, width, height, trial % 5, 0);
        hbi_image part = random_picture(&random, (hbi_image){NULL, 20, 17, 3});
        ck_assert(hbi_exact_resize_part(resizer, &plan, &in, &part, &(hbc_error){0}));
        ck_assert(is_part_of(&part, &whole, plan.left, plan.top));
    }
}
END_TEST

START_TEST(pillows_release_sets_the_order_of_the_passes) {
    static const struct {
        const char *release;
        int width, height;
        bool is_down_first;
    } cases[] = {{"12.1.1.post0", 4, 401, false},
                 {"12.2", 4, 401, true},
                 {"12.3.0", 4, 400, false},
                 {"13", 9, 33, true},
                 {"13.0.0", 9, 32, false}};
    int release = 0;
    ck_assert(hbi_parse_pillow_release(cases[_i].release, &release, &(hbc_error){0}));
    hbi_image in =
        random_picture(&(rng){1}, (hbi_image){NULL, cases[_i].width, cases[_i].height, 3});
    hbi_image out = resized(resizer_on(PORTABLE), &in, 3, 20, HBI_FILTER_BICUBIC, release);
    hbi_image shortened = model(&in, in.width, 20, HBI_FILTER_BICUBIC);
    hbi_image down_first = model(&shortened, 3, 20, HBI_FILTER_BICUBIC),
              across_first = model(&in, 3, 20, HBI_FILTER_BICUBIC);
    ck_assert(is_part_of(&out, &down_first, 0, 0) == cases[_i].is_down_first);
    ck_assert(is_part_of(&out, &across_first, 0, 0) != cases[_i].is_down_first);
}
END_TEST

/* Each pair of a level and an alpha has a row, which is doubled. */
START_TEST(alpha_is_multiplied_and_divided_in_8_bits) {
    enum { PAIRS = 1 << 16 };
    hbi_image in = random_picture(&(rng){1}, (hbi_image){NULL, 1, PAIRS, 2});
    for (int i = 0; i < 2 * PAIRS; i++)
        set_level(&in, 0, i / 2, i % 2, i % 2 ? i >> 9 : i / 2 % 256);
    hbi_image out = resized(resizer_on(_i), &in, 2, PAIRS, HBI_FILTER_BOX, 0);
    int wrong = 0;
    for (int y = 0; y < PAIRS; y++) {
        int alpha = y / 256, weighted = (y % 256 * alpha + 127) / 255;
        wrong += sample_at(&out, 1, y, 0) != (alpha ? 255 * weighted / alpha : 0) ||
                 sample_at(&out, 1, y, 1) != alpha;
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

static int64_t multiply_adds_for(hbi_exact_resizer *resizer, int schedule, bool is_across,
                                 int lines) {
    hbi_image in = random_picture(
        &(rng){1}, (hbi_image){NULL, is_across ? 20 : lines, is_across ? lines : 20, 3});
    int64_t before = matrix_multiply_adds(schedule);
    resized(resizer, &in, is_across ? 64 : lines, is_across ? lines : 64, HBI_FILTER_BILINEAR, 0);
    return matrix_multiply_adds(schedule) - before;
}

START_TEST(each_pass_is_three_byte_products) {
    enum { LINES = 128, OUTPUTS = 64, DIGITS = 3 };
    int schedule = _i / 2 ? TENSORCORE : AMX, depth = schedule == AMX ? 64 : 32;
    hbi_exact_resizer *resizer = resizer_on(schedule);
    ck_assert_int_eq(multiply_adds_for(resizer, schedule, _i % 2, 2 * LINES) -
                         multiply_adds_for(resizer, schedule, _i % 2, LINES),
                     (int64_t)LINES * 3 * OUTPUTS * depth * DIGITS);
}
END_TEST

START_TEST(wrong_products_spoil_each_pass) {
    int schedule = _i / 2 ? TENSORCORE : AMX;
    setenv("HB_EMULATOR_FAULT", "wrong-products", 1);
    hbi_image in = random_picture(&(rng){1}, (hbi_image){NULL, 40, 40, 3});
    int width = _i % 2 ? 17 : 40, height = _i % 2 ? 40 : 17;
    hbi_image out = resized(resizer_on(schedule), &in, width, height, HBI_FILTER_BICUBIC, 0);
    hbi_image expected = model(&in, width, height, HBI_FILTER_BICUBIC);
    ck_assert(!is_part_of(&out, &expected, 0, 0));
}
END_TEST

START_TEST(pictures_may_stay_on_the_device) {
    hbc_error error = {0};
    hbi_exact_resizer *resizer = resizer_on(TENSORCORE);
    hbc_device *device = hbc_device_open(&error);
    hbi_image in = random_picture(&(rng){1}, (hbi_image){NULL, 41, 30, 3});
    hbi_image out = random_picture(&(rng){2}, (hbi_image){NULL, 19, 23, 3}), there[] = {in, out};
    for (int i = 0; i < 2; i++) {
        there[i].on_device = true;
        there[i].pixels = hbc_device_allocate(device, HBC_MEMORY_DEVICE,
                                              there[i].stride * there[i].height, &error);
    }
    hbc_device_upload(device, there[0].pixels, in.pixels,
                      in.stride * (in.height - 1) + 3 * in.width, NULL, &error);
    hbi_exact_resize(resizer, &there[0], &there[1], HBI_FILTER_LANCZOS3, 0, &error);
    hbc_device_download(device, out.pixels, there[1].pixels,
                        out.stride * (out.height - 1) + 3 * out.width, NULL, &error);
    ASSERT_OK(error);
    hbi_image expected = model(&in, out.width, out.height, HBI_FILTER_LANCZOS3);
    ck_assert(is_part_of(&out, &expected, 0, 0));
    for (int i = 0; i < 2; i++)
        hbc_device_free(device, HBC_MEMORY_DEVICE, there[i].pixels);
    hbc_device_close(device);
}
END_TEST

START_TEST(normalising_rounds_as_torchvision_does) {
    enum { WIDTH = 37, HEIGHT = 11, AREA = WIDTH * HEIGHT };
    hbi_normalisation levels = {{0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}};
    hbi_image in = random_picture(&(rng){1}, (hbi_image){NULL, WIDTH, HEIGHT, 3});
    float planes[3 * AREA];
    hbc_error error = {0};
    hbi_normalise(filterer_on(_i, 1), &in, levels, planes, &error);
    ASSERT_OK(error);
    for (int i = 0; i < 3 * AREA; i++) {
        int c = i / AREA;
        float level = (float)sample_at(&in, i % WIDTH, i % AREA / WIDTH, c) / 255;
        ck_assert_float_eq(planes[i], (level - levels.mean[c]) / levels.deviation[c]);
    }
}
END_TEST

START_TEST(a_bad_exact_resize_is_refused) {
    hbc_error errors[3] = {0};
    hbi_image in = random_picture(&(rng){1}, (hbi_image){NULL, 9, 9, 3}),
              out = random_picture(&(rng){1}, (hbi_image){NULL, 4, 4, 3});
    hbi_exact_plan plan = {{{9, 5, 0, 9}, {9, 5, 0, 9}, 3}, .left = 2};
    ck_assert(!hbi_exact_resize_part(resizer_on(PORTABLE), &plan, &in, &out, &errors[0]));
    ASSERT_CONTAINS(errors[0].message, "4 x 4 at 2, 0 does not lie within 5 x 5");
    ck_assert(!hbi_parse_pillow_release("newest", &(int){0}, &errors[1]));
    ASSERT_CONTAINS(errors[1].message, "'newest' is not a release");
    ck_assert(
        !hbi_normalise(filterer_on(PORTABLE, 1), &in, (hbi_normalisation){0}, NULL, &errors[2]));
    ASSERT_CONTAINS(errors[2].message, "a deviation must be above 0");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_schedule_follows_pillows_rules_to_the_byte, 0, SETUP_COUNT);
    tcase_add_loop_test(tests, a_resized_part_has_the_bytes_of_the_resized_whole, 0,
                        SCHEDULE_COUNT);
    tcase_add_loop_test(tests, pillows_release_sets_the_order_of_the_passes, 0, 5);
    tcase_add_loop_test(tests, alpha_is_multiplied_and_divided_in_8_bits, 0, AMX);
    tcase_add_loop_test(tests, each_pass_is_three_byte_products, 0, 4);
    tcase_add_loop_test(tests, wrong_products_spoil_each_pass, 0, 4);
    tcase_add_test(tests, pictures_may_stay_on_the_device);
    tcase_add_loop_test(tests, normalising_rounds_as_torchvision_does, 0, SCHEDULE_COUNT);
    tcase_add_test(tests, a_bad_exact_resize_is_refused);
}
