/* Convolutions become matrix products, whatever their taps, strides and tiles. */
#include "guarded.h"
#include "harness.h"
#include "ir/expr.h"

#include <stdlib.h>

typedef struct {
    hbc_type data, taps;
    int terms; /* of bf16 */
    int products;
} Operands;

static const Operands operands[] = {
    {HBC_U8, HBC_I8, 0, 1},   {HBC_I8, HBC_U8, 0, 1},   {HBC_U8, HBC_I16, 0, 2},
    {HBC_F32, HBC_F32, 1, 1}, {HBC_F32, HBC_F32, 2, 3},
};
enum { U8_BY_I8, I8_BY_U8, U8_BY_I16, ONE_BF16, TWO_BF16, OPERAND_KINDS };

/* out(y, x) = sum(r < taps: weights(x % up, r) * in(y, x * down / up + spacing * r - 2)).
 * A spacing of several is interleaved channels, and a negative one reverses the taps. */
typedef struct {
    int operands, taps, up, down, spacing;
    int along, across;   /* the tile, for each channel */
    bool is_vertical;    /* the arrays are (x, y) */
    bool in_one_row;     /* the tile's second axis is x again, not y */
    bool has_any_length; /* the count of taps is known only at run time */
    bool is_copied;
} Filter;

static Filter filter;
static bool on_amx;

static int channels(void) {
    return abs(filter.spacing);
}

static int depth(void) {
    return (on_amx ? 64 : 32) / (operands[filter.operands].terms ? 2 : 1);
}

static const char *filter_text(void) {
    Operands types = operands[filter.operands];
    const char *sum = types.terms ? "f32" : "i32";
    const char *taps = filter.has_any_length ? "n" : text_of("%d", filter.taps);
    const char *x = text_of("x * %d / %d + %d * r - 2", filter.down, filter.up, filter.spacing);
    const char *outputs = text_of("x < (w * %d - 1) / %d + 1", filter.up, filter.down);
    bool vertical = filter.is_vertical;
    return text_of("input in: %s[%s]\ninput weights: %s[%d, %s]%s\n"
                   "output out(%s) = sum(r < %s: %s(in(%s)) * %s(weights(x %% %d, r)))\n",
                   hbc_type_name(types.data), vertical ? "w, h" : "h, w", hbc_type_name(types.taps),
                   filter.up, taps, types.taps == HBC_I16 ? " in -32639..32639" : "",
                   vertical ? text_of("%s, y < h", outputs) : text_of("y < h, %s", outputs), taps,
                   sum, vertical ? text_of("%s, y", x) : text_of("y, %s", x), sum, filter.up);
}

static void launch(hbc_schedule *schedule, hbc_stage *out) {
    hbc_reorder(out, "y, x");
    hbc_split(out, "x", "x", "warp", 1);
    hbc_fuse(out, "y", "x", "block");
    hbc_gpu_blocks(out, "block");
    hbc_gpu_warps(out, "warp");
    if (!filter.is_copied)
        return;
    hbc_stage *copy = hbc_stage_copy(schedule, "in", "copy", "p, q");
    hbc_compute_at(copy, out, "r");
    hbc_store_in(copy, HBC_IN_SHARED_MEMORY);
    hbc_fuse(copy, "p", "q", "thread");
    hbc_gpu_threads(copy, "thread");
}

static void on_matrix_unit(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_store_in(out, on_amx ? HBC_IN_AMX_TILES : HBC_IN_FRAGMENTS);
    if (operands[filter.operands].terms)
        hbc_set_precision(out, HBC_BF16, operands[filter.operands].terms);
    hbc_vectorize(out, "x", channels());
    hbc_vectorize(out, "x", filter.along);
    hbc_vectorize(out, filter.in_one_row ? "x" : "y", filter.across);
    hbc_vectorize(out, "r", depth());
    if (!on_amx)
        launch(schedule, out);
    else if (filter.is_copied)
        hbc_vectorize(hbc_stage_copy(schedule, "in", "copy", "p, q"), "q", 16);
}

static hbc_request filter_request(void) {
    return request_for(filter_text(), on_amx ? target_number(1) | HBC_CPU_AMX : HBC_GPU_CUDA,
                       on_matrix_unit);
}

static hbc_array plane(rng *random, hbc_type type, int64_t rows, int64_t columns, bool transposed) {
    int64_t sizes[] = {transposed ? columns : rows, transposed ? rows : columns};
    hbc_array array = guarded_array(random, hbc_dense_array(NULL, type, 2, sizes), 0);
    for (int64_t i = 0; i < rows * columns; i++) {
        int value = random_between(random, -200, 200); /* exact in bf16 */
        scalar_write(type, array.data, i, type == HBC_F32 ? float_bits((float)value) : value);
    }
    return array;
}

static double element(const hbc_array *array, int64_t row, int64_t column, bool transposed) {
    int64_t outer = transposed ? column : row, inner = transposed ? row : column;
    if (column < 0 || column >= array->dims[!transposed].size)
        return 0;
    int64_t at = outer * array->dims[0].stride + inner;
    return array->type == HBC_F32 ? (double)((const float *)array->data)[at]
                                  : (double)scalar_read(array->type, array->data, at);
}

static double filtered_in_c(const hbc_array *inputs, int y, int x) {
    double total = 0;
    for (int r = 0; r < filter.taps; r++)
        total += element(&inputs[1], x % filter.up, r, false) *
                 element(&inputs[0], y, x * filter.down / filter.up + filter.spacing * r - 2,
                         filter.is_vertical);
    return total;
}

static int in_multiples(int count, int of) {
    return (count + of - 1) / of * of;
}

/* Each point of each tile meets all the samples that its row of the tile reads, in whole steps. */
static uint64_t multiply_adds_for(int rows, int columns) {
    int samples = filter.taps + (filter.along - 1) * filter.down / filter.up;
    int width = channels() * filter.along * (filter.in_one_row ? filter.across : 1);
    return (uint64_t)in_multiples(rows, filter.in_one_row ? 1 : filter.across) *
           in_multiples(columns, width) * in_multiples(samples, depth()) *
           operands[filter.operands].products;
}

static void assert_matches_c(const hbc_request *request, rng *random) {
    Operands types = operands[filter.operands];
    int rows = random_between(random, 17, 35), width = random_between(random, 100, 300);
    int columns = (width * filter.up - 1) / filter.down + 1;
    hbc_array in = plane(random, types.data, rows, width, filter.is_vertical);
    hbc_array inputs[] = {in, plane(random, types.taps, filter.up, filter.taps, false)};
    hbc_array out =
        plane(random, types.terms ? HBC_F32 : HBC_I32, rows, columns, filter.is_vertical);
    const char *counter = on_amx ? "amx.multiply_adds" : "cuda.multiply_adds";
    uint64_t before = emulated_count(counter);
    run_kernel(request, inputs, &out, 1);
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++)
            if (element(&out, y, x, filter.is_vertical) != filtered_in_c(inputs, y, x))
                ck_abort_msg("wrong at %d, %d:\n%s", y, x, request->source.text);
    ck_assert_uint_eq(emulated_count(counter) - before, multiply_adds_for(rows, columns));
}

static void assert_filters(rng *random) {
    hbc_request request = filter_request();
    use_emulators();
    assert_matches_c(&request, random);
    assert_matches_interpreter(&request, random, 40);
}

/* AMX and the Tensor Cores take turns. */
static const Filter filters[] = {
    {U8_BY_I8, 7, 1, 1, 1, 16, 16, .has_any_length = true},
    {I8_BY_U8, 5, 1, 1, -3, 16, 8},
    {U8_BY_I16, 50, 1, 2, 1, 16, 16, .is_vertical = true, .is_copied = true},
    {ONE_BF16, 33, 4, 3, 1, 8, 16, .in_one_row = true},
    {TWO_BF16, 1, 2, 1, -1, 16, 16, .is_copied = true},
    {U8_BY_I8, 18, 1, 1, 1, 16, 8, .is_copied = true},
    {U8_BY_I8, 9, 1, 5, -2, 16, 16},
};

START_TEST(each_kind_of_filter_is_right_and_takes_the_products_of_its_band) {
    filter = filters[_i];
    on_amx = _i % 2 == 0;
    assert_filters(&(rng){(uint64_t)_i});
}
END_TEST

static Filter any_filter(rng *random) {
    static const int ups[] = {1, 1, 1, 2, 4, 8}, downs[] = {1, 1, 3, 5};
    Filter any = {random_between(random, 0, OPERAND_KINDS - 1), .spacing = 1, .up = 1, .down = 1};
    any.taps = random_between(random, 1, random_between(random, 0, 1) ? 9 : 130);
    if (random_between(random, 0, 3) == 0) {
        any.spacing = random_between(random, 2, 3);
    } else {
        any.up = ups[random_between(random, 0, HBC_COUNT(ups) - 1)];
        any.down = downs[random_between(random, 0, HBC_COUNT(downs) - 1)];
    }
    any.spacing *= random_between(random, 0, 2) ? 1 : -1;
    int shape = random_between(random, 0, 3), narrow = on_amx ? 16 : 8;
    /* A long tile of several channels would keep the C compiler busy for minutes. */
    any.along = shape == 0 && abs(any.spacing) == 1 ? 3 * narrow : shape == 1 ? narrow : 16;
    any.across = shape == 2 ? narrow : 16;
    any.is_vertical = random_between(random, 0, 2) == 0;
    any.in_one_row = random_between(random, 0, 3) == 0;
    any.has_any_length = random_between(random, 0, 2) == 0;
    any.is_copied = random_between(random, 0, 1);
    return any;
}

START_TEST(a_random_filter_is_right_and_takes_the_products_of_its_band) {
    rng random = {(uint64_t)_i};
    on_amx = _i % 2 == 0;
    filter = any_filter(&random);
    assert_filters(&random);
}
END_TEST

static const char *explained(const hbc_request *request) {
    hbc_error error = {0};
    char *explanation = hbc_explain(request, &error);
    ASSERT_OK(error);
    return free_after_test(explanation);
}

START_TEST(without_the_toeplitz_rule_a_convolution_is_refused) {
    filter = filters[0];
    on_amx = _i;
    hbc_request request = filter_request();
    ASSERT_CONTAINS(explained(&request), "a convolution along x\n  rule toeplitz");
    request.disabled_rules = "toeplitz";
    assert_refused(&request, "out", "that only one operand has");
}
END_TEST

/* The limits in the manual. Eight channels fill a side of a matrix, along which nothing slides. */
static const Filter extremes[] = {
    {U8_BY_I8, 5, 1, 1, 8, 16, 8},
    {U8_BY_I8, 5, 1, 1, -16, 16, 8},
    {U8_BY_I8, 5, 1, 16, 1, 16, 8},
    {U8_BY_I8, 5, 16, 15, 1, 16, 8},
};

START_TEST(the_toeplitz_rule_reaches_its_documented_limits) {
    filter = extremes[_i];
    on_amx = false;
    hbc_request request = filter_request();
    ASSERT_CONTAINS(explained(&request), "rule toeplitz");
}
END_TEST

#define BYTES "input in: u8[h, w]\ninput k: i8[m, n]\n"
#define OUT "output out(y < h, x < w) = "

static const struct {
    const char *text;
    bool is_converted;
} spellings[] = {
    {BYTES OUT "sum(r < n: i32(k(0, n - 1 - r)) * i32(in(y, clamp(x + r - 3, 0, w - 1))))", true},
    {BYTES OUT "sum(v < 3, r < 5: i32(k(v, r)) * i32(in(y + v, x + r)))", true},
    {BYTES OUT "sum(r < 9: i32(k(0, r)) * i32(in(y, x + r)))\n"
               "  - sum(r < 9: i32(in(y + 1, x - 4 + r)) * i32(k(1, r)))",
     true},
    {BYTES OUT "sum(r < 9: i32(i8(r * r - 20)) * i32(in(y, x + r)))", true},
    {BYTES "t(r) = k(0, r) >> 1\n" OUT "sum(r < n: i32(t(r)) * i32(in(y + r, x)))", true},
    {BYTES OUT "sum(r < n: i32(k(y, r)) * i32(in(0, x + r)))", false},
};

static void in_square_tiles(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_store_in(out, HBC_IN_AMX_TILES);
    hbc_vectorize(out, "y", 16);
    hbc_vectorize(out, "x", 16);
    hbc_vectorize(out, "r", 64);
}

static const struct {
    const char *text, *reason;
} unmatched[] = {
    {BYTES OUT "sum(r < n: i32(k(0, r)) * i32(in(y, x + 3 * r)))",
     "slides along 'x' (stride 1, dilation 3, forwards, offset 0), but that variable must first be "
     "vectorized by 3"},
    {BYTES OUT "sum(r < n: i32(k(0, r)) * i32(in(y, 17 * x + r)))", "stride is at most 16"},
    {BYTES OUT "sum(r < n: i32(k(x, r)) * i32(in(y, x + r)))", "do not all repeat"},
    {BYTES "output out(a < 2, b < 2, c < 2, d < 2, y < h, x < w) =\n"
           "    sum(v < 2, r < 64: i32(k(a + b + c, d + v)) * i32(in(y, x + r)))",
     "have too many variables"},
};

START_TEST(what_no_banded_matrix_can_hold_is_refused_with_the_reason) {
    hbc_request request = request_for(unmatched[_i].text, HBC_CPU_AMX, in_square_tiles);
    assert_refused(&request, "out", unmatched[_i].reason);
}
END_TEST

START_TEST(a_convolution_is_known_however_it_is_written_and_a_bank_is_left_alone) {
    hbc_request request =
        request_for(spellings[_i].text, target_number(1) | HBC_CPU_AMX, in_square_tiles);
    ck_assert_int_eq(!!strstr(explained(&request), "toeplitz"), spellings[_i].is_converted);
    use_emulators();
    assert_matches_interpreter(&request, &(rng){(uint64_t)_i}, 70);
    ck_assert_uint_gt(emulated_count("amx.multiply_adds"), 0);
}
END_TEST

static void in_blocks_of_rows(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_set_precision(out, HBC_F32, 1);
    hbc_vectorize(out, "y", 3);
    hbc_vectorize(out, "x", 16);
}

/* Floats have no conversion to share, and an infinity would spread. */
START_TEST(in_vectors_rows_share_the_conversion_of_integers) {
    const char *text = text_of("input in: %s[h, w]\ninput taps: i8[n]\noutput out(y < h, x < w) = "
                               "sum(r < n: f32(taps(r)) * f32(in(2 * y + r, x)))\n",
                               _i ? "f32" : "u8");
    hbc_request request = request_for(text, best_target_up_to(1), in_blocks_of_rows);
    ck_assert_int_eq(!!strstr(explained(&request), "toeplitz"), !_i);
    if (!_i)
        assert_matches_interpreter(&request, &(rng){1}, 40);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, in_vectors_rows_share_the_conversion_of_integers, 0, 2);
    tcase_add_loop_test(tests, without_the_toeplitz_rule_a_convolution_is_refused, 0, 2);
    tcase_add_loop_test(tests, the_toeplitz_rule_reaches_its_documented_limits, 0,
                        HBC_COUNT(extremes));
    tcase_add_loop_test(tests, what_no_banded_matrix_can_hold_is_refused_with_the_reason, 0,
                        HBC_COUNT(unmatched));
    tcase_add_loop_test(tests, each_kind_of_filter_is_right_and_takes_the_products_of_its_band, 0,
                        HBC_COUNT(filters));
    tcase_add_loop_test(tests, a_random_filter_is_right_and_takes_the_products_of_its_band, 0,
                        seed_count(2));
    tcase_add_loop_test(tests,
                        a_convolution_is_known_however_it_is_written_and_a_bank_is_left_alone, 0,
                        HBC_COUNT(spellings));
}
