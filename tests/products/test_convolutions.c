/* Strided, dilated and reversed convolutions under the built-in schedules: on the matrix units, as
 * separable filters, and the reason that is given for one that cannot be mapped. */
#include "guarded.h"
#include "targets.h"

#include <stdlib.h>

/* One side reads in(stride * x + dilation * r - 3). A negative dilation reverses the taps. */
typedef struct {
    int taps, stride, dilation;
} Axis;

typedef struct {
    Axis along; /* the side that the band runs along */
    Axis other; /* has no taps in one dimension */
    bool is_transposed;
} Filter;

static const char *index_of(Axis axis, const char *position, const char *tap) {
    return text_of("%d * %s + %d * %s - 3", axis.stride, position, axis.dilation, tap);
}

static const char *filter_text(Filter filter, const char *weights, const char *total) {
    Axis y = filter.is_transposed ? filter.other : filter.along;
    Axis x = filter.is_transposed ? filter.along : filter.other;
    if (!x.taps)
        return text_of("input in: u8[n]\ninput w: %s[%d]\n"
                       "output out(x < (n - 1) / %d + 1) = sum(r < %d: %s(w(r)) * %s(in(%s)))",
                       weights, y.taps, y.stride, y.taps, total, total, index_of(y, "x", "r"));
    return text_of("input in: u8[m, n]\ninput w: %s[%d, %d]\n"
                   "output out(y < (m - 1) / %d + 1, x < (n - 1) / %d + 1) =\n"
                   "    sum(v < %d, r < %d: %s(w(v, r)) * %s(in(%s, %s)))",
                   weights, y.taps, x.taps, y.stride, x.stride, y.taps, x.taps, total, total,
                   index_of(y, "y", "v"), index_of(x, "x", "r"));
}

static const Filter banded[] = {
    {{11, 5, 1}},
    {{7, 1, 3}},
    {{9, 2, -3}},
    {{7, 5, 1}, {3, 5, 1}},
    {{3, 1, 2}, {3, 1, 2}},
    {{3, 1, -1}, {3, 1, -1}},
    {{5, 2, -3}, {4, 3, -2}},
    {{3, 16, -1}, {2, 1, 4}, .is_transposed = true},
};

static hbc_array noise(rng *random, hbc_type type, int rank, int64_t along, int64_t other,
                       bool is_transposed) {
    int64_t sizes[] = {is_transposed ? other : along, is_transposed ? along : other};
    return guarded_array(random, hbc_dense_array(NULL, type, rank, sizes), 0);
}

static void assert_interpreter_gives(const hbc_request *request, const hbc_array *inputs,
                                     const hbc_array *output, rng *random) {
    hbc_error error = {0};
    hbc_pipeline *pipeline = hbc_pipeline_parse(&request->source, &error);
    hbc_array expected = guarded_array(random, *output, 0);
    ck_assert_msg(pipeline && hbc_interpret(pipeline, inputs, &expected, &error), "%s",
                  error.message);
    hbc_pipeline_free(pipeline);
    ck_assert(!memcmp(expected.data, output->data, array_bytes(output)));
}

/* The output is whole blocks in each phase. Each of its points meets all the samples that a tile of
 * 16 reads along the band, in whole steps, for each tap of the other side. A dilation costs
 * nothing. */
static void assert_takes_its_band(MatrixUnit unit, Filter filter, const hbc_request *request) {
    Axis along = filter.along, other = filter.other;
    bool transposed = filter.is_transposed;
    int rank = other.taps ? 2 : 1, depth = unit == ON_AMX ? 64 : 32;
    int64_t length = abs(along.dilation) * (rank == 1    ? 64 * 128
                                            : transposed ? 128
                                                         : 32),
            width = rank == 1 ? 1 : 128;
    rng random = {1};
    hbc_array inputs[] = {
        noise(&random, HBC_U8, rank, length * along.stride, width * other.stride, transposed),
        noise(&random, HBC_I8, rank, along.taps, other.taps, transposed)};
    hbc_array output = noise(&random, HBC_I32, rank, length, width, transposed);
    run_kernel(request, inputs, &output, 1);
    assert_interpreter_gives(request, inputs, &output, &random);
    int steps = (along.taps + 15 * along.stride + depth - 1) / depth;
    ck_assert_uint_eq(emulated_count(unit == ON_AMX ? "amx.multiply_adds" : "cuda.multiply_adds"),
                      length * width * (rank == 1 ? 1 : other.taps) * steps * depth);
}

START_TEST(a_strided_dilated_or_reversed_convolution_runs_on_the_matrix_unit) {
    MatrixUnit unit = _i % 2 ? ON_TENSOR_CORES : ON_AMX;
    Filter filter = banded[_i / 2];
    hbc_request request = request_on_unit(unit, filter_text(filter, "i8", "i32"));
    ck_assert_msg(uses_matrix_instruction(unit, &request), "%.3000s", explanation_of(&request));
    assert_takes_its_band(unit, filter, &request);
    assert_matches_interpreter(&request, &(rng){_i}, 60);
}

START_TEST(a_strided_dilated_or_reversed_convolution_is_right_in_vectors) {
    hbc_request request =
        request_on(_i % 2 ? "avx2" : "portable", filter_text(banded[_i], "i8", "i32"));
    assert_matches_interpreter(&request, &(rng){_i}, 60);
}

/* A product of two rows of small whole numbers, so that every plan is exact. */
static hbc_request with_separable_weights(const char *schedule, Filter filter, double tolerance) {
    static const float side[] = {1, 4, 7, 3, 2, 9, 5, 8, 6, 10, 11};
    int rows = filter.along.taps, columns = filter.other.taps;
    float *weights = free_after_test(malloc(sizeof(float) * rows * columns));
    for (int i = 0; i < rows * columns; i++)
        weights[i] = side[i / columns] * side[i % columns];
    hbc_binding *binding = free_after_test(malloc(sizeof *binding));
    *binding = (hbc_binding){"w", hbc_dense_array(weights, HBC_F32, 2, (int64_t[]){rows, columns})};
    hbc_request request = request_on(schedule, filter_text(filter, "f32", "f32"));
    request.source.bindings = binding;
    request.source.binding_count = 1;
    request.source.tolerance = tolerance;
    return request;
}

static hbc_figures figures_of_separable_plan(const hbc_request *request) {
    hbc_error error = {0};
    hbc_figures figures;
    const char *plans = free_after_test(hbc_explain_plans(request, &figures, &error));
    ASSERT_OK(error);
    ASSERT_CONTAINS(plans, "plan: separable");
    return figures;
}

static const Filter separable[] = {
    {{5, 1, -1}, {5, 1, -1}}, {{5, 1, 2}, {5, 1, 3}},  {{11, 5, 1}, {11, 5, 1}},
    {{9, 2, -3}, {9, 3, -2}}, {{7, 1, 1}, {7, 2, -1}}, {{7, 1, 1}, {4, 4, 1}},
};

/* With a tolerance the sum is planned as it is written, and without one as a product. */
START_TEST(a_strided_dilated_or_reversed_kernel_is_found_to_be_separable) {
    hbc_request request = with_separable_weights("portable", separable[_i / 2], _i % 2 * 1e-3);
    figures_of_separable_plan(&request);
    assert_matches_interpreter(&request, &(rng){_i}, 60);
}

START_TEST(reversing_or_dilating_a_bound_kernel_does_not_change_its_cost) {
    static const struct {
        int dilation;
        double tolerance;
    } cases[] = {{-1, 0}, {-1, 1e-3}, {2, 1e-3}, {-3, 1e-3}};
    Axis plain = {5, 1, 1}, changed = {5, 1, cases[_i].dilation};
    hbc_request request =
        with_separable_weights("avx2", (Filter){plain, plain}, cases[_i].tolerance);
    double cost = figures_of_separable_plan(&request).cost;
    request = with_separable_weights("avx2", (Filter){changed, changed}, cases[_i].tolerance);
    ck_assert_double_eq(figures_of_separable_plan(&request).cost, cost);
}

#define FILTER(term)                                                                               \
    "input in: f32[m, n] input w: f32[p, d] input gap: u8\n"                                       \
    "edge(y, x) = in(y, clamp(x, 0, n - 1))\n"                                                     \
    "output out(y < m, x < n) = sum(r < d: " term ")"

static const struct {
    const char *schedule, *text, *explanation;
} explained[] = {
    {"amx", FILTER("w(0, r) * in(5 * y - r + 3, 2 * x)"),
     "x 1\n  its data slides along 'y' (stride 5, dilation 1, reversed, offset 3)"},
    {"amx", FILTER("w(0, r) * in(y, x + 2 * r)"),
     "x 1\n  its data slides along 'x' (stride 1, dilation 2, forwards, offset 0)"},
    {"amx", FILTER("w(0, r) * in(y, (x << 1) + r)"),
     "x 1\n  its data slides along 'x' (stride 2, dilation 1, forwards, offset 0)"},
    {"amx", FILTER("w(x % 147, r) * in(y, 160 * x / 147 + r)"),
     "each of 147 phases has a stride of 160"},
    {"amx", FILTER("w(0, r) * in(y, 17 * x + r)"), "beyond a stride of 16"},
    {"amx", FILTER("w(0, r) * edge(y, x + gap * r)"),
     "an index has both 'x' and 'r', but its data does not slide by a constant"},
    {"amx", FILTER("w(x, r) * in(0, x + r)"), "but its taps vary with 'x' too"},
    {"avx2", FILTER("w(0, r) * in(y, x + 3 * r)"),
     "(stride 1, dilation 3, forwards, offset 0), and phases or a stride above 4 pay only"},
    {"avx2", FILTER("w(0, r) * in(y, 5 * x + r)"), "pay only on a matrix unit"},
};

START_TEST(explain_says_how_data_slides_and_why_that_may_not_be_enough) {
    hbc_request request = request_on(explained[_i].schedule, explained[_i].text);
    ASSERT_CONTAINS(explanation_of(&request), explained[_i].explanation);
}

START_TEST(a_polyphase_filter_runs_on_the_matrix_unit) {
    hbc_request request = request_on_unit(_i, FILTER("w(y % 4, r) * edge(3 * y / 4 + r, x)"));
    ck_assert_msg(uses_matrix_instruction(_i, &request), "%.3000s", explanation_of(&request));
    assert_matches_interpreter(&request, &(rng){1}, 40);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_strided_dilated_or_reversed_convolution_runs_on_the_matrix_unit, 0,
                        2 * HBC_COUNT(banded));
    tcase_add_loop_test(tests, a_strided_dilated_or_reversed_convolution_is_right_in_vectors, 0,
                        HBC_COUNT(banded));
    tcase_add_loop_test(tests, a_strided_dilated_or_reversed_kernel_is_found_to_be_separable, 0,
                        2 * HBC_COUNT(separable));
    tcase_add_loop_test(tests, reversing_or_dilating_a_bound_kernel_does_not_change_its_cost, 0, 4);
    tcase_add_loop_test(tests, explain_says_how_data_slides_and_why_that_may_not_be_enough, 0,
                        HBC_COUNT(explained));
    tcase_add_loop_test(tests, a_polyphase_filter_runs_on_the_matrix_unit, ON_AMX, UNIT_COUNT);
}
