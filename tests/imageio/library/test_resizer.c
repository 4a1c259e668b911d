/* The one resizer: which method it chooses for alpha, and that pushing rows changes no byte. */
#include "attempts.h"
#include "files.h"
#include "picture_files.h"
#include "program.h"
#include "random.h"
#include "reference_resize.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { BLOCK = 16, FRINGE = 3, LEAST_SOLID_ALPHA = 16, WIDTH = 600, HEIGHT = 450 };

static void close_context(void *context) {
    hbi_context_close(context);
}

static void free_worker(void *worker) {
    hbi_worker_free(worker);
}

static hbi_worker *worker_on(const char *schedule, int threads) {
    hbc_error error = {0};
    hbi_context *context = hbi_context_open(schedule, &error);
    if (!context && schedule)
        skip_test("%s", error.message);
    release_after_test(context, close_context);
    return release_after_test(hbi_worker_new(context, threads, &error), free_worker);
}

static hbi_resizing plan_for(const hbi_image *in, int width, int height, hbi_resize_method method) {
    return (hbi_resizing){
        {{in->width, width, 0, in->width}, {in->height, height, 0, in->height}, in->channels},
        .method = method};
}

static hbi_image output_for(const hbi_resizing *plan) {
    return flat_picture(plan->size.x.out_size, plan->size.y.out_size, plan->size.channels, 7);
}

static hbi_image resized_whole(hbi_worker *worker, const hbi_image *in, hbi_resizing plan) {
    hbi_image out = output_for(&plan);
    hbc_error error = {0};
    ck_assert_msg(hbi_resize_whole(worker, &plan, in, &out, &error), "%s", error.message);
    return out;
}

/* Each push has from 1 to `most_rows` rows. */
static hbi_image resized_in_pieces(hbi_worker *worker, const hbi_image *in, hbi_resizing plan,
                                   int most_rows) {
    hbi_image out = output_for(&plan);
    hbc_error error = {0};
    rng random = {most_rows};
    bool flowing = hbi_resize_begin(worker, &plan, &out, 1, &error);
    for (int y = 0, count = 0; flowing && y < in->height; y += count) {
        count = random_between(&random, 1, MIN(most_rows, in->height - y));
        hbi_image rows = rows_of(in, y, count);
        flowing = hbi_resize_push(worker, &rows, &error);
    }
    ck_assert_msg(flowing, "%s", error.message);
    return out;
}

typedef enum {
    CUT_OUT,
    SOFT_LOGO,
    VEIL,
    WATERMARK,
    LOGO_ON_A_VEIL,
    SHADOW,
    FADE,
    GRID_LINES,
    SCENE_COUNT
} scene;

static int alpha_of(scene kind, int x, int y) {
    double inside = 170 - hypot(x - 290, y - 220);
    int logo = (int)fmin(fmax(inside * 20, 0), UINT8_MAX), veil = 1 + x / 150;
    switch (kind) {
    case CUT_OUT: return inside > 0 ? UINT8_MAX : 0;
    case SOFT_LOGO: return logo;
    case VEIL: return veil;
    case WATERMARK: return (x + y) % 60 < 9 ? 4 : 0;
    case SHADOW: return inside > 0 ? UINT8_MAX : (int)(200 * exp(inside / 9));
    case FADE: return MIN(abs(x % 270 - 135) * 2 / 3 + y % 2, UINT8_MAX);
    case GRID_LINES: return y % 48 < 18 ? UINT8_MAX : (y % 48 == 33) * 6;
    default: return MAX(logo, veil);
    }
}

/* Flat patches of colour are the worst case, since their rounding errors do not average out. */
static hbi_image picture_of(scene kind, int channels) {
    hbi_image picture = flat_picture(WIDTH, HEIGHT, channels, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            rng random = {y / 30 * WIDTH + x / 30};
            random_fill(&random, pixel_at(&picture, x, y), channels);
            pixel_at(&picture, x, y)[channels - 1] = alpha_of(kind, x, y);
        }
    return picture;
}

/* Returns the worst error of the colours whose alpha is in the range. Rounding alone takes 0.5. */
static double worst_colour(const hbi_image *out, const double *exact, int least, int most) {
    double worst = 0;
    int colours = out->channels - 1;
    for (int i = 0; i < out->width * out->height * out->channels; i += out->channels) {
        int alpha = out->pixels[i + colours];
        bool counts = alpha >= least && alpha <= most && exact[i + colours] > 0.6;
        for (int c = 0; counts && c < colours; c++)
            worst = fmax(worst, fabs(out->pixels[i + c] - exact[i + c]));
    }
    return worst;
}

static const hbi_size sizes[] = {{200, 150}, {437, 328}, {37, 28}, {900, 675}};

START_TEST(a_veil_or_a_watermark_keeps_the_colours_that_integers_would_spoil) {
    hbi_worker *worker = worker_on(NULL, 1);
    hbi_image in = picture_of(_i % 2 ? VEIL : WATERMARK, _i < 4 ? 4 : 2);
    hbi_resizing plan = plan_for(&in, sizes[_i / 2].width, sizes[_i / 2].height, HBI_RESIZE_AUTO);
    const double *exact = free_after_test(reference_fine_resize(&in, &plan));
    hbi_image chosen = resized_whole(worker, &in, plan);
    plan.method = HBI_RESIZE_INTEGER;
    hbi_image in_integers = resized_whole(worker, &in, plan);
    ck_assert_double_le(worst_colour(&chosen, exact, 1, UINT8_MAX), 0.6);
    ck_assert_double_gt(worst_colour(&in_integers, exact, 1, UINT8_MAX), 1);
}
END_TEST

/* Where alpha is faint, an error of 10 / alpha levels shows as 0.04 of a level. */
START_TEST(colours_are_within_a_level_wherever_alpha_is_solid) {
    hbi_image in = picture_of(_i / HBC_COUNT(sizes), 4);
    hbi_size size = sizes[_i % HBC_COUNT(sizes)];
    hbi_resizing plan = plan_for(&in, size.width, size.height, HBI_RESIZE_AUTO);
    const double *exact = free_after_test(reference_fine_resize(&in, &plan));
    hbi_image out = resized_whole(worker_on(NULL, 1), &in, plan);
    ck_assert_double_le(worst_colour(&out, exact, LEAST_SOLID_ALPHA, UINT8_MAX), 1);
    for (int alpha = 1; alpha < LEAST_SOLID_ALPHA; alpha++)
        ck_assert_double_le(worst_colour(&out, exact, alpha, alpha), 0.5 + 10.0 / alpha);
}
END_TEST

static hbi_image block_of(const hbi_image *image, int left, int top) {
    hbi_image block = rows_of(image, MAX(top, 0), MIN(top + BLOCK, image->height) - MAX(top, 0));
    block.pixels += (ptrdiff_t)left * image->channels;
    block.width = MIN(BLOCK, image->width - left);
    return block;
}

START_TEST(cut_outs_stay_in_integers_and_faint_areas_take_the_fine_method) {
    hbi_worker *worker = worker_on(NULL, 1);
    hbi_image in = picture_of(_i, 4), made[HBI_RESIZE_FINE + 1];
    for (hbi_resize_method method = 0; method <= HBI_RESIZE_FINE; method++)
        made[method] = resized_whole(worker, &in, plan_for(&in, 437, 328, method));
    int remade = 0, blocks = 0;
    for (int top = -FRINGE; top < made->height; top += BLOCK)
        for (int left = 0; left < made->width; left += BLOCK, blocks++) {
            hbi_image chosen = block_of(&made[HBI_RESIZE_AUTO], left, top),
                      in_integers = block_of(&made[HBI_RESIZE_INTEGER], left, top),
                      fine = block_of(&made[HBI_RESIZE_FINE], left, top);
            if (largest_difference(&chosen, &in_integers) == 0)
                continue;
            ck_assert_int_eq(largest_difference(&chosen, &fine), 0);
            remade++;
        }
    bool has_faint_areas = _i > SOFT_LOGO;
    ck_assert_msg(has_faint_areas ? remade > blocks / 2 : remade <= blocks / 200, "%d of %d",
                  remade, blocks);
}
END_TEST

static int largest_alpha_near(const hbi_image *image, int x, int y, int fringe) {
    int largest = 0;
    for (int v = MAX(y - fringe, 0); v <= MIN(y + fringe, image->height - 1); v++)
        for (int u = MAX(x - fringe, 0); u <= MIN(x + fringe, image->width - 1); u++)
            largest = MAX(largest, pixel_at(image, u, v)[image->channels - 1]);
    return largest;
}

/* In these scenes the faint pixels share their blocks with a greater number of solid ones. */
START_TEST(a_faint_pixel_away_from_solid_ones_has_the_bytes_of_the_fine_method) {
    hbi_worker *worker = worker_on(NULL, 1);
    hbi_image in = picture_of(_i, _i == FADE ? 2 : 4);
    int found = 0;
    for (size_t i = 0; i < HBC_COUNT(sizes); i++) {
        hbi_resizing plan = plan_for(&in, sizes[i].width, sizes[i].height, HBI_RESIZE_AUTO);
        hbi_image chosen = resized_in_pieces(worker, &in, plan, 40);
        plan.method = HBI_RESIZE_FINE;
        hbi_image fine = resized_whole(worker, &in, plan);
        int fringe = (int)round(FRINGE * fmax((double)fine.width / WIDTH, 1));
        for (int y = 0; y < chosen.height; y++)
            for (int x = 0; x < chosen.width; x++) {
                /* The two methods may differ by a level of alpha. */
                if (pixel_at(&chosen, x, y)[in.channels - 1] == 0 ||
                    largest_alpha_near(&chosen, x, y, fringe) >= LEAST_SOLID_ALPHA - 1)
                    continue;
                found++;
                if (memcmp(pixel_at(&chosen, x, y), pixel_at(&fine, x, y), in.channels) != 0)
                    ck_abort_msg("%d, %d of %d x %d differs", x, y, fine.width, fine.height);
            }
    }
    ck_assert_int_gt(found, 1000);
}
END_TEST

START_TEST(alpha_has_the_same_bytes_on_every_schedule_with_any_threads_and_pushes) {
    static const char *const schedules[] = {"portable", "avx2", "avx512"};
    hbi_worker *worker = worker_on(schedules[_i], 1 + _i), *best = worker_on(NULL, 1);
    hbi_image pictures[] = {picture_of(LOGO_ON_A_VEIL, 4), picture_of(SHADOW, 4)};
    for (size_t i = 0; i < HBC_COUNT(sizes) + 1; i++) {
        hbi_image in = pictures[i / HBC_COUNT(sizes)];
        hbi_size size = sizes[i % HBC_COUNT(sizes)];
        hbi_resizing plan = plan_for(&in, size.width, size.height, HBI_RESIZE_AUTO);
        plan.size.y.start = i % 2 ? 100.5 : 0;
        hbi_image expected = resized_whole(best, &in, plan);
        for (int most_rows = 1; most_rows < HEIGHT; most_rows *= 20) {
            hbi_image out = resized_in_pieces(worker, &in, plan, most_rows);
            ck_assert_int_eq(largest_difference(&out, &expected), 0);
        }
    }
}
END_TEST

START_TEST(a_thumbnail_with_alpha_takes_the_same_choice_of_method) {
    enter_temporary_folder();
    hbi_image in = picture_of(LOGO_ON_A_VEIL, 4);
    save_png("in.png", &in);
    hbi_image thumbnail = thumbnail_of("in.png", (hbi_box){200, 200}, NULL);
    hbi_image expected =
        resized_whole(worker_on(NULL, 1), &in, plan_for(&in, 200, 150, HBI_RESIZE_AUTO));
    ck_assert_int_eq(largest_difference(&thumbnail, &expected), 0);
}
END_TEST

START_TEST(flattening_in_integers_is_opaque_and_close_to_float64) {
    hbi_image in = picture_of(LOGO_ON_A_VEIL, _i ? 4 : 2);
    hbi_resizing plan = plan_for(&in, 200, 150, HBI_RESIZE_AUTO);
    plan.flattens = true;
    memcpy(plan.background, (uint8_t[]){250, 30, 128}, sizeof plan.background);
    hbi_image out = resized_in_pieces(worker_on(NULL, 1), &in, plan, 40);
    const double *exact = free_after_test(reference_fine_resize(&in, &plan));
    ck_assert_double_le(reference_max_error(&out, exact), 1.5);
}
END_TEST

/* These are reduced so much that their rows are narrowed first. */
START_TEST(a_great_reduction_has_the_same_bytes_however_its_rows_are_pushed) {
    hbi_worker *worker = worker_on(NULL, 2);
    hbi_image in = photo_like(2003, 1501, 3 + _i, 5);
    hbi_resizing plan = plan_for(&in, 300, 20, HBI_RESIZE_AUTO);
    hbi_image by_rows = resized_in_pieces(worker, &in, plan, 1),
              by_pieces = resized_in_pieces(worker, &in, plan, 70);
    ck_assert_int_eq(largest_difference(&by_rows, &by_pieces), 0);
    ck_assert_double_ge(psnr_from_exact(&by_rows, &in), 56);
}
END_TEST

/* The fine method would hold 16 GB of widened rows here. */
START_TEST(a_thin_veil_that_is_stretched_the_other_way_stays_in_integers) {
    hbi_worker *worker = worker_on(NULL, 1);
    hbi_image in = flat_picture(1, 50000, 4, 1);
    for (int y = 0; y < in.height; y++)
        *pixel_at(&in, 0, y) = 201; /* a level that the integer method does not keep */
    hbi_image out = resized_whole(worker, &in, plan_for(&in, 20000, 1, HBI_RESIZE_AUTO)),
              expected = resized_whole(worker, &in, plan_for(&in, 20000, 1, HBI_RESIZE_INTEGER));
    ck_assert_int_eq(largest_difference(&out, &expected), 0);
}
END_TEST

START_TEST(one_worker_serves_each_method_whole_and_in_pieces) {
    hbi_worker *worker = worker_on(NULL, 2);
    hbi_image in = picture_of(SOFT_LOGO, 4);
    for (hbi_resize_method method = 0; method <= HBI_RESIZE_EXACT; method++) {
        hbi_resizing plan = plan_for(&in, 91 + (int)method, 70, method);
        hbi_image whole = resized_whole(worker, &in, plan),
                  in_pieces = resized_in_pieces(worker, &in, plan, 50);
        ck_assert_int_eq(largest_difference(&whole, &in_pieces), 0);
    }
}
END_TEST

static const struct {
    hbi_resizing plan;
    const char *message;
} impossible[] = {{{.method = HBI_RESIZE_INTEGER, .linear = true}, "only the fine method"},
                  {{.method = HBI_RESIZE_FINE, .ignores_alpha = true}, "cannot ignore alpha"},
                  {{.method = HBI_RESIZE_EXACT, .flattens = true}, "cannot flatten"},
                  {{.left = 1}, "only the exact method"},
                  {{.method = HBI_RESIZE_EXACT + 1}, "no method number 4"}};

START_TEST(a_plan_that_its_method_cannot_follow_is_refused_and_takes_no_rows) {
    hbi_worker *worker = worker_on(NULL, 1);
    hbi_image in = flat_picture(8, 8, 4, 0), out = flat_picture(4, 4, 4, 0);
    hbi_resizing plan = impossible[_i].plan;
    plan.size = plan_for(&in, 4, 4, HBI_RESIZE_AUTO).size;
    hbc_error error = {0}, later = {0};
    ck_assert(!hbi_resize_begin(worker, &plan, &out, 1, &error));
    ASSERT_CONTAINS(error.message, impossible[_i].message);
    ck_assert(!hbi_resize_push(worker, &in, &later));
    ASSERT_CONTAINS(later.message, "no plan");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_veil_or_a_watermark_keeps_the_colours_that_integers_would_spoil, 0,
                        2 * HBC_COUNT(sizes));
    tcase_add_loop_test(tests, colours_are_within_a_level_wherever_alpha_is_solid, 0,
                        (SHADOW + 1) * HBC_COUNT(sizes));
    tcase_add_loop_test(tests, cut_outs_stay_in_integers_and_faint_areas_take_the_fine_method, 0,
                        LOGO_ON_A_VEIL + 1);
    tcase_add_loop_test(tests, a_faint_pixel_away_from_solid_ones_has_the_bytes_of_the_fine_method,
                        SHADOW, SCENE_COUNT);
    tcase_add_loop_test(
        tests, alpha_has_the_same_bytes_on_every_schedule_with_any_threads_and_pushes, 0, 3);
    tcase_add_test(tests, a_thumbnail_with_alpha_takes_the_same_choice_of_method);
    tcase_add_loop_test(tests, flattening_in_integers_is_opaque_and_close_to_float64, 0, 2);
    tcase_add_loop_test(tests, a_great_reduction_has_the_same_bytes_however_its_rows_are_pushed, 0,
                        2);
    tcase_add_test(tests, a_thin_veil_that_is_stretched_the_other_way_stays_in_integers);
    tcase_add_test(tests, one_worker_serves_each_method_whole_and_in_pieces);
    tcase_add_loop_test(tests, a_plan_that_its_method_cannot_follow_is_refused_and_takes_no_rows, 0,
                        HBC_COUNT(impossible));
}
