/* The resizes that weight colours by alpha against float64, and every schedule against the best
 * one's bytes. */
#include "fixtures.h"
#include "program.h"
#include "reference_resize.h"
#include "suite.h"

#include <stdlib.h>

/* The rows come in pieces of random heights. */
static hbi_image resized(hbi_context *context, const hbi_image *in, const hbi_fine_plan *plan,
                         rng *random) {
    hbc_error error = {0};
    hbi_image shape = *in;
    shape.width = plan->size.x.out_size, shape.height = plan->size.y.out_size;
    hbi_image out = random_picture(random, shape), rows = *in;
    hbi_fine_resizer *resizer = hbi_fine_resizer_new(context, 2, &error);
    hbi_fine_resizer_begin(resizer, plan, &out, &error);
    for (int y = 0; y < in->height; y += rows.height) {
        rows.pixels = in->pixels + y * in->stride;
        rows.height = random_between(random, 1, in->height - y < 40 ? in->height - y : 40);
        hbi_fine_resizer_push(resizer, &rows, &error);
    }
    hbi_fine_resizer_free(resizer);
    ASSERT_OK(error);
    return out;
}

/* Sometimes a crop. */
static hbi_axis any_axis(rng *random, int in_size) {
    double margin = random_between(random, 0, 1) * in_size * 0.3;
    int longest = random_between(random, 0, 1) ? 5 : 90;
    return (hbi_axis){in_size, random_between(random, 1, longest), margin, in_size - margin};
}

static hbi_fine_plan any_plan(rng *random, const hbi_image *in, bool linear) {
    hbi_fine_plan plan = {.linear = linear, .background = {250, 30, 128}};
    plan.size.x = any_axis(random, in->width);
    plan.size.y = any_axis(random, in->height);
    plan.size.channels = in->channels;
    plan.size.filter = (hbi_filter)random_between(random, 0, HBI_FILTER_NEAREST);
    plan.flattens = random_between(random, 0, 1);
    return plan;
}

/* Alpha keeps away from 0, where overshoot would leave the colour to chance. */
static hbi_image any_picture(rng *random, hbi_image shape) {
    shape.width = random_between(random, 1, 150);
    shape.height = random_between(random, 1, 300);
    hbi_image picture = random_picture(random, shape);
    for (int i = 0; shape.channels % 2 == 0 && i < shape.width * shape.height; i++)
        set_level(&picture, i % shape.width, i / shape.width, shape.channels - 1,
                  random_between(random, 120, 255));
    return picture;
}

/* The precompiled kernels, and two of those in linear light. */
static const struct {
    hbi_image shape;
    bool linear;
} formats[] = {{{.channels = 4}},
               {{.channels = 2}},
               {{.channels = 1, .is_16_bit = true}},
               {{.channels = 2, .is_16_bit = true}},
               {{.channels = 3, .is_16_bit = true}},
               {{.channels = 4, .is_16_bit = true}},
               {{.channels = 3}, true},
               {{.channels = 2, .is_16_bit = true}, true}};

START_TEST(every_format_agrees_with_float64) {
    rng random = {_i};
    hbi_context *context = context_number(AVX512);
    for (int round = 0; round < 12; round++) {
        hbi_image in = any_picture(&random, formats[_i].shape);
        hbi_fine_plan plan = any_plan(&random, &in, formats[_i].linear);
        hbi_image out = resized(context, &in, &plan, &random);
        double *exact = reference_fine_resize(&in, &plan), error = reference_max_error(&out, exact);
        free(exact);
        /* The weights have 14 bits or more, and near black the sRGB curve has a slope of 13. */
        double from_weights = (in.is_16_bit ? 10 : 0.04) * (plan.linear ? 13 : 1);
        ck_assert_double_le(error, 0.5 + from_weights);
    }
}
END_TEST

START_TEST(every_schedule_gives_the_same_bytes) {
    rng random = {_i};
    hbi_context *context = context_number(_i), *best = context_number(AVX512);
    int format = _i < AMX ? 5 : _i == CUDA ? 7 : 0;
    for (int round = 0; round < 4; round++) {
        hbi_image in = random_picture(&random, any_picture(&random, formats[format].shape));
        hbi_fine_plan plan = any_plan(&random, &in, formats[format].linear);
        hbi_image out = resized(context, &in, &plan, &random),
                  expected = resized(best, &in, &plan, &random);
        double *samples = reference_samples(&expected);
        ck_assert_double_eq(reference_max_error(&out, samples), 0);
        free(samples);
    }
}
END_TEST

/* Premultiplying in 8 bits would leave this colour two levels. */
START_TEST(a_nearly_clear_pixel_keeps_its_colour) {
    rng random = {1};
    hbi_image in = random_picture(&random, (hbi_image){NULL, 40, 40, 4});
    static const int levels[] = {201, 77, 3, 1};
    for (int i = 0; i < 40 * 40 * 4; i++)
        set_level(&in, i / 4 % 40, i / 160, i % 4, levels[i % 4]);
    hbi_fine_plan plan = {{{40, 13, 0, 40}, {40, 7, 0, 40}, 4}};
    hbi_image out = resized(context_number(AVX2), &in, &plan, &random);
    for (int i = 0; i < 13 * 7 * 4; i++)
        ck_assert_int_eq(sample_at(&out, i / 4 % 13, i / 52, i % 4), levels[i % 4]);
}
END_TEST

static hbi_image resized_in_integers(hbi_context *context, const hbi_image *in,
                                     const hbi_resize_plan *plan) {
    hbc_error error = {0};
    hbi_image out = random_picture(
        &(rng){1}, (hbi_image){NULL, plan->x.out_size, plan->y.out_size, in->channels});
    hbi_resizer *resizer = hbi_resizer_new(context, 2, &error);
    hbi_resize_with_alpha(resizer, in, &out, plan->filter, &error);
    hbi_resizer_free(resizer);
    ASSERT_OK(error);
    return out;
}

static const struct {
    int schedule, channels;
} integer_cases[] = {{AVX512, 2},   {AVX512, 4}, {AVX2, 2},      {AVX2, 4},
                     {PORTABLE, 4}, {AMX, 4},    {TENSORCORE, 4}};

START_TEST(alpha_in_integers_agrees_with_float64_and_between_schedules) {
    rng random = {_i};
    hbi_context *context = context_number(integer_cases[_i].schedule),
                *widest = context_number(AVX512);
    for (int round = 0; round < 8; round++) {
        hbi_image in = any_picture(&random, (hbi_image){.channels = integer_cases[_i].channels});
        hbi_fine_plan plan = any_plan(&random, &in, false);
        plan.flattens = false;
        plan.size.x = (hbi_axis){in.width, plan.size.x.out_size, 0, in.width};
        plan.size.y = (hbi_axis){in.height, plan.size.y.out_size, 0, in.height};
        hbi_image out = resized_in_integers(context, &in, &plan.size),
                  best = resized_in_integers(widest, &in, &plan.size);
        double *exact = reference_fine_resize(&in, &plan), *samples = reference_samples(&best);
        ck_assert_double_le(reference_max_error(&out, exact), 0.6);
        ck_assert_double_eq(reference_max_error(&out, samples), 0);
        free(samples);
        free(exact);
    }
}
END_TEST

/* The left half is clear white, the right half a faint colour. */
START_TEST(clear_pixels_lend_no_colour_to_the_integer_resize) {
    hbi_image in = random_picture(&(rng){1}, (hbi_image){NULL, 40, 9, 4});
    static const int clear[] = {255, 255, 255, 0}, faint[] = {201, 77, 3, 16};
    for (int i = 0; i < 40 * 9 * 4; i++)
        set_level(&in, i / 4 % 40, i / 160, i % 4, (i / 4 % 40 < 20 ? clear : faint)[i % 4]);
    hbi_resize_plan plan = {{40, 5, 0, 40}, {9, 1, 0, 9}, 4, HBI_FILTER_BOX};
    hbi_image out = resized_in_integers(context_number(AVX2), &in, &plan);
    for (int c = 0; c < 3; c++) {
        ck_assert_int_eq(sample_at(&out, 1, 0, c), 0);
        ck_assert_int_eq(sample_at(&out, 2, 0, c), faint[c]);
    }
    ck_assert_int_eq(sample_at(&out, 2, 0, 3), 8);
}
END_TEST

START_TEST(rows_that_do_not_fit_the_plan_are_refused) {
    static const struct {
        hbi_image rows;
        const char *message;
    } cases[] = {{{NULL, 9, 1, 4, 36}, "the plan's width"},
                 {{NULL, 8, 1, 4, 64, .is_16_bit = true}, "the output's depth"},
                 {{NULL, 8, 9, 4, 32}, "only 8 rows"}};
    hbc_error error = {0}, early = {0};
    hbi_image out = random_picture(&(rng){1}, (hbi_image){NULL, 2, 2, 4});
    hbi_fine_resizer *resizer = hbi_fine_resizer_new(context_number(AVX2), 1, &error);
    ck_assert(!hbi_fine_resizer_push(resizer, &out, &early));
    ASSERT_CONTAINS(early.message, "no plan");
    ck_assert(hbi_fine_resizer_begin(resizer, &(hbi_fine_plan){{{8, 2, 0, 8}, {8, 2, 0, 8}, 4}},
                                     &out, &error));
    ck_assert(!hbi_fine_resizer_push(resizer, &cases[_i].rows, &error));
    ASSERT_CONTAINS(error.message, cases[_i].message);
    hbi_fine_resizer_free(resizer);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_format_agrees_with_float64, 0, HBC_COUNT(formats));
    tcase_add_loop_test(tests, every_schedule_gives_the_same_bytes, 0, SCHEDULE_COUNT);
    tcase_add_test(tests, a_nearly_clear_pixel_keeps_its_colour);
    tcase_add_loop_test(tests, alpha_in_integers_agrees_with_float64_and_between_schedules, 0,
                        HBC_COUNT(integer_cases));
    tcase_add_test(tests, clear_pixels_lend_no_colour_to_the_integer_resize);
    tcase_add_loop_test(tests, rows_that_do_not_fit_the_plan_are_refused, 0, 3);
}
