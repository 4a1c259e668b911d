/* Sums whose constant weights are factored by their symmetries, and near misses that are not. */
#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST = 32, WIDTH = 37 };

typedef struct {
    double (*weight)(int row, int column, int size);
    int size;
    int operations; /* for each column of data, where a fused one counts once; 0 if not factored */
} Transform;

static double cosine(int row, int column, int size) {
    return sqrt((row ? 2.0 : 1.0) / size) * cos(M_PI * (column + 0.5) * row / size);
}

static double inverse_cosine(int row, int column, int size) {
    return cosine(column, row, size);
}

static double hadamard(int row, int column, int size) {
    (void)size;
    return __builtin_parity(row & column) ? -1 : 1;
}

static double with_zero_and_equal_rows(int row, int column, int size) {
    return row == 3 ? 0 : cosine(row == 5 ? 1 : row, column, size);
}

static double slightly_uneven(int row, int column, int size) {
    return cosine(row, column, size) + 1e-4 * sin(row * 7 + column * column);
}

static double with_a_faint_row(int row, int column, int size) {
    return cosine(row, column, size) * (row == 2 ? 1e-7 : 1);
}

static const Transform transforms[] = {
    {cosine, 16, 77 + 16},    {inverse_cosine, 16, 77 + 16},
    {cosine, 8, 27 + 8},      {inverse_cosine, 32, 201 + 32},
    {cosine, 12, 66},         {hadamard, 8, 24},
    {slightly_uneven, 8, 0},  {with_zero_and_equal_rows, 8, 38},
    {with_a_faint_row, 8, 0},
};

static const Transform *transform;
static bool has_precision;

static const char *text_of_transform(int rows) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    int size = transform->size;
    fprintf(stream, "const size = %d\nconst rows = %d\n", size, rows);
    fputs("input in: f32[size, n]\nweight(u, r) =\n", stream);
    for (int u = 0; u < rows; u++) {
        fprintf(stream, "select(u == %d, ", u);
        for (int r = 0; r < size; r++) {
            double weight = transform->weight(u, r, size);
            fprintf(stream, "select(r == %d, %.9e, ", r, fabs(weight) < 1e-15 ? 0 : weight);
        }
        fprintf(stream, "0.0%.*s,\n", size, "))))))))))))))))))))))))))))))))");
    }
    fprintf(stream, "0.0%.*s\n", rows, "))))))))))))))))))))))))))))))))");
    fputs("work(u, x) = sum(r < size: weight(u, r) * in(r, x))\n"
          "output out(u < rows, x < n) = work(u, x)\n",
          stream);
    fclose(stream);
    static char kept[64 << 10];
    snprintf(kept, sizeof kept, "%s", text);
    free(text);
    return kept;
}

static hbc_stage *with_whole_matrix(hbc_schedule *schedule, const char *reader) {
    hbc_stage *work = hbc_stage_named(schedule, "work"), *tile = hbc_stage_named(schedule, reader);
    hbc_inline(hbc_stage_named(schedule, "weight"));
    hbc_vectorize(work, "r", transform->size);
    hbc_vectorize(tile, "u", transform->size);
    if (has_precision)
        hbc_set_precision(work, HBC_F32, 1);
    return tile;
}

/* The copy leaves `work` with no second version for the edges. */
static void in_one_tile(hbc_schedule *schedule) {
    hbc_stage_copy(schedule, "in", "copy", "r, x");
    hbc_vectorize(with_whole_matrix(schedule, "work"), "x",
                  hbc_vector_bytes(schedule) / (int)sizeof(float));
}

static void in_threads(hbc_schedule *schedule) {
    hbc_inline(hbc_stage_named(schedule, "work"));
    hbc_stage *out = with_whole_matrix(schedule, "out");
    hbc_split(out, "x", "block", "thread", 32);
    hbc_reorder(out, "block, thread, u");
    hbc_gpu_blocks(out, "block");
    hbc_gpu_threads(out, "thread");
}

static int rows_in_tile, columns_in_tile;

static void in_partial_tiles(hbc_schedule *schedule) {
    hbc_stage *work = hbc_stage_named(schedule, "work");
    hbc_inline(hbc_stage_named(schedule, "weight"));
    hbc_set_precision(work, HBC_F32, 1);
    hbc_vectorize(work, "r", transform->size);
    hbc_vectorize(work, "u", rows_in_tile);
    hbc_vectorize(work, "x", columns_in_tile);
}

/* Only the first `rows` rows of the matrix are used. */
static void assert_accurate(int rows, hbc_features target, void (*apply)(hbc_schedule *)) {
    float in[LARGEST][WIDTH], out[LARGEST][WIDTH];
    rng random = {1};
    int size = transform->size;
    for (int i = 0; i < size * WIDTH; i++)
        in[i / WIDTH][i % WIDTH] = (float)random_between(&random, -99999, 99999) / 99999;
    hbc_request request = request_for(text_of_transform(rows), target, apply);
    hbc_array input = hbc_dense_array(in, HBC_F32, 2, (int64_t[]){size, WIDTH});
    hbc_array output = hbc_dense_array(out, HBC_F32, 2, (int64_t[]){rows, WIDTH});
    run_kernel(&request, &input, &output, 1);
    for (int i = 0; i < rows * WIDTH; i++) {
        double expected = 0, reach = 0;
        for (int r = 0; r < size; r++) {
            expected += transform->weight(i / WIDTH, r, size) * in[r][i % WIDTH];
            reach += fabs(transform->weight(i / WIDTH, r, size));
        }
        ck_assert_double_le(fabs(out[i / WIDTH][i % WIDTH] - expected), 2e-6 * reach);
    }
}

/* Of the lines that name a vector of floats, those that neither load nor broadcast nor copy. */
static int operations_emitted(void) {
    hbc_error error = {0};
    hbc_request request =
        request_for(text_of_transform(transform->size), HBC_CPU_AVX512, in_one_tile);
    char *source = hbc_emit(&request, NULL, &error);
    ASSERT_OK(error);
    int count = 0;
    char *rest = source;
    for (const char *line; (line = strsep(&rest, "\n"));)
        count += strstr(line, "const f32x16 ") && !strstr(line, "AT(") && !strstr(line, "{0}") &&
                 strpbrk(strchr(line, '='), "*+-,");
    free(source);
    return count;
}

START_TEST(a_transform_is_as_accurate_as_its_matrix) {
    transform = &transforms[_i], has_precision = true;
    assert_accurate(transform->size, best_target_up_to(_i), in_one_tile);
}
END_TEST

static const struct {
    Transform transform;
    int rows, rows_in_tile, columns_in_tile;
} partial_transforms[] = {
    {{cosine, 8}, 6, 6, 8},
    {{inverse_cosine, 8}, 13, 13, 16},
    {{cosine, 8}, 8, 4, 8},
    {{cosine, 8}, 7, 7, 4},
};

START_TEST(a_matrix_need_not_be_square_nor_fit_its_tile) {
    transform = &partial_transforms[_i].transform;
    rows_in_tile = partial_transforms[_i].rows_in_tile;
    columns_in_tile = partial_transforms[_i].columns_in_tile;
    assert_accurate(partial_transforms[_i].rows, best_target_up_to(1), in_partial_tiles);
}
END_TEST

START_TEST(a_gpus_thread_factors_a_transform_too) {
    use_emulators();
    transform = &transforms[_i], has_precision = true;
    assert_accurate(transform->size, HBC_GPU_CUDA, in_threads);
}
END_TEST

START_TEST(only_true_symmetries_save_operations) {
    transform = &transforms[_i], has_precision = true;
    int whole = transform->size * transform->size;
    if (transform->operations)
        ck_assert_int_le(operations_emitted(), transform->operations);
    else
        ck_assert_int_ge(operations_emitted(), whole - transform->size);
}
END_TEST

START_TEST(a_stage_without_a_precision_is_summed_as_written) {
    transform = &transforms[2];
    hbc_request request =
        request_for(text_of_transform(transform->size), best_target_up_to(2), in_one_tile);
    assert_matches_interpreter(&request, &(rng){1}, 40);
}
END_TEST

static void in_transposed_tiles(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "y", 16);
    hbc_vectorize(out, "x", 16);
}

START_TEST(a_square_of_registers_is_transposed) {
    hbc_request request = request_for("input in: f32[m, n]\noutput out(y < n, x < m) = in(x, y)\n",
                                      best_target_up_to(2), in_transposed_tiles);
    assert_matches_interpreter(&request, &(rng){1}, 70);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_transform_is_as_accurate_as_its_matrix, 0, HBC_COUNT(transforms));
    tcase_add_loop_test(tests, a_matrix_need_not_be_square_nor_fit_its_tile, 0,
                        HBC_COUNT(partial_transforms));
    tcase_add_loop_test(tests, a_gpus_thread_factors_a_transform_too, 0, 2);
    tcase_add_loop_test(tests, only_true_symmetries_save_operations, 0, HBC_COUNT(transforms));
    tcase_add_test(tests, a_stage_without_a_precision_is_summed_as_written);
    tcase_add_test(tests, a_square_of_registers_is_transposed);
}
