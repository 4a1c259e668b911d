#include "oracle.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The sides are odd, so that rectangles lie across the borders of tiles. */
enum { CORNERS = 4, RECTANGLES = CORNERS + 4, RECTANGLE_SIDE = 19 };

struct Oracle {
    const Task *task;
    hbc_array expected[RECTANGLES]; /* windows of the output */
    int window_count;
    Exact exact;      /* if it has values, the one window is whole and has no data */
    hbc_array agreed; /* the first output that was found right; no data until then */
    double agreed_operand_error;
    uint8_t poison;
};

/* The corners come first; the rest are anywhere. */
static hbc_span sampled_span(int64_t size, int side, int rectangle, int dimension,
                             uint64_t *random) {
    int64_t count = size < side ? size : side, last = size - count;
    if (rectangle < CORNERS)
        return (hbc_span){rectangle >> dimension & 1 ? last : 0, count};
    return (hbc_span){next_random(random) % (last + 1), count};
}

/* A picture is taken for a matrix whose rows have each pixel's channels side by side. */
static hbc_span columns_of(const hbc_array *array) {
    hbc_span window = array->dims[1].window;
    return (hbc_span){window.first * array->dims[1].stride, window.count * array->dims[1].stride};
}

bool is_checked_whole(const Workload *workload, const Case *sizes) {
    return sizes->scale == SMALL || workload->exact;
}

static bool interpret_windows(Oracle *oracle, hbc_array shape, hbc_error *error) {
    const Task *task = oracle->task;
    bool whole = is_checked_whole(task->workload, &task->sizes);
    int side = task->workload->rectangle_side ? task->workload->rectangle_side : RECTANGLE_SIDE;
    uint64_t random = 1;
    for (int i = 0; i < (whole ? 1 : RECTANGLES); i++) {
        hbc_array *window = &oracle->expected[oracle->window_count++];
        *window = shape;
        for (int d = 0; !whole && d < 2; d++)
            window->dims[d].window = sampled_span(shape.dims[d].size, side, i, d, &random);
        window->dims[0].stride = columns_of(window).count;
        window->data = allocated(calloc(window->dims[0].window.count * window->dims[0].stride,
                                        hbc_type_size(shape.type)));
        if (!hbc_interpret(task->pipeline, task->inputs.arrays, window, error))
            return false;
    }
    return true;
}

Oracle *oracle_new(const Task *task, hbc_error *error) {
    Oracle *oracle = allocated(calloc(1, sizeof *oracle));
    oracle->task = task;
    hbc_array shape = task->output;
    shape.data = NULL;
    assert(shape.rank >= 2 &&
           (shape.type == HBC_U8 || shape.type == HBC_I16 || shape.type == HBC_F32));
    if (task->workload->exact) {
        oracle->expected[oracle->window_count++] = shape;
        oracle->exact = task->workload->exact(task);
    } else if (!interpret_windows(oracle, shape, error)) {
        oracle_free(oracle);
        return NULL;
    }
    return oracle;
}

void oracle_free(Oracle *oracle) {
    if (!oracle)
        return;
    for (int i = 0; i < oracle->window_count; i++)
        free(oracle->expected[i].data);
    free(oracle->exact.values);
    free(oracle->agreed.data);
    free(oracle);
}

void oracle_poison(Oracle *oracle, const hbc_array *output) {
    /* Successive bytes are far apart, since a picture may be allowed an error of a few levels. */
    enum { MAKES_NAN = 0xFF, STRIDE = 101 };
    oracle->poison += STRIDE;
    memset(output->data, output->type == HBC_F32 ? MAKES_NAN : oracle->poison, bytes_of(output));
}

static double element(const hbc_array *array, int64_t row, int64_t column) {
    int64_t index = (row - array->dims[0].window.first) * array->dims[0].stride + column -
                    columns_of(array).first;
    if (array->type == HBC_F32)
        return ((const float *)array->data)[index];
    if (array->type == HBC_I16)
        return ((const int16_t *)array->data)[index];
    return ((const uint8_t *)array->data)[index];
}

static bool fail_at(int64_t row, int64_t column, double found, double expected, const char *source,
                    hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_DATA,
                    "wrong output: row %" PRId64 ", column %" PRId64 " is %.9g, and %s gives %.9g",
                    row, column, found, source, expected);
}

static double tolerance_at(const Oracle *oracle, double operand_error, int64_t row,
                           int64_t column) {
    const Workload *workload = oracle->task->workload;
    if (oracle->exact.values)
        return oracle->exact.tolerance;
    return workload->tolerance_at ? workload->tolerance_at(oracle->task, operand_error, row, column)
                                  : workload->tolerance;
}

static void compare_window(const Oracle *oracle, double operand_error, const hbc_array *window,
                           const hbc_array *output, Errors *errors, hbc_error *error) {
    hbc_span rows = window->dims[0].window, columns = columns_of(window);
    const double *exact = oracle->exact.values;
    for (int64_t y = rows.first; y < rows.first + rows.count; y++)
        for (int64_t x = columns.first; x < columns.first + columns.count; x++) {
            double found = element(output, y, x);
            double expected = exact ? exact[y * columns.count + x] : element(window, y, x);
            double distance = isnan(found) ? INFINITY : fabs(found - expected);
            errors->compared++;
            errors->largest_error = fmax(errors->largest_error, distance);
            errors->largest_expected = fmax(errors->largest_expected, fabs(expected));
            errors->squared_error += distance * distance;
            errors->squared_expected += expected * expected;
            if (distance > tolerance_at(oracle, operand_error, y, x)) {
                errors->wrong++;
                fail_at(y, x, found, expected, exact ? "float64" : "the interpreter", error);
            }
        }
}

/* One tolerance may cost as much as a whole sum. A difference below this, the least in a rectangle,
 * passes without one. */
static double negligible_difference(const Oracle *oracle, double operand_error) {
    hbc_span rows = oracle->expected[0].dims[0].window, columns = columns_of(&oracle->expected[0]);
    double least = INFINITY;
    for (int64_t y = rows.first; y < rows.first + rows.count; y++)
        for (int64_t x = columns.first; x < columns.first + columns.count; x++)
            least = fmin(least, tolerance_at(oracle, operand_error, y, x));
    return least;
}

static bool check_psnr(double mean_squared_error, double least, hbc_error *error) {
    double psnr = 10 * log10(UINT8_MAX * UINT8_MAX / mean_squared_error);
    return least == 0 || psnr >= least ||
           hbc_fail(error, HBC_ERROR_DATA, "wrong output: its PSNR is %.1f dB, and %g are needed",
                    psnr, least);
}

static bool check_whole(const Oracle *oracle, double operand_error, const hbc_array *output,
                        hbc_error *error) {
    double negligible = negligible_difference(oracle, operand_error), squared = 0;
    for (int64_t y = 0; y < output->dims[0].size; y++)
        for (int64_t x = 0; x < columns_of(output).count; x++) {
            double found = element(output, y, x);
            if (!isfinite(found))
                return hbc_fail(error, HBC_ERROR_DATA,
                                "wrong output: row %" PRId64 ", column %" PRId64
                                " is not finite, or was not written",
                                y, x);
            double earlier = oracle->agreed.data ? element(&oracle->agreed, y, x) : found;
            double difference = fabs(found - earlier);
            squared += difference * difference;
            if (difference > negligible &&
                difference > tolerance_at(oracle, operand_error, y, x) +
                                 tolerance_at(oracle, oracle->agreed_operand_error, y, x))
                return fail_at(y, x, found, earlier, "an earlier run", error);
        }
    /* Either output may have the error that is allowed, and their squares add. */
    double count = (double)(output->dims[0].size * columns_of(output).count);
    return check_psnr(squared / count / 2, oracle->task->workload->least_psnr, error);
}

bool oracle_judge(Oracle *oracle, const hbc_array *output, double operand_error, Errors *errors,
                  hbc_error *error) {
    Errors before = *errors;
    for (int i = 0; i < oracle->window_count; i++)
        compare_window(oracle, operand_error, &oracle->expected[i], output, errors, error);
    double mean_squared_error = (errors->squared_error - before.squared_error) /
                                (double)(errors->compared - before.compared);
    if (errors->wrong > 0 ||
        !check_psnr(mean_squared_error, oracle->task->workload->least_psnr, error))
        return false;
    if (is_checked_whole(oracle->task->workload, &oracle->task->sizes))
        return true;
    if (!check_whole(oracle, operand_error, output, error))
        return false;
    if (!oracle->agreed.data) {
        oracle->agreed = copy_of(output);
        oracle->agreed_operand_error = operand_error;
    }
    return true;
}

bool oracle_check(Oracle *oracle, const Job *job, hbc_workspace *workspace, double operand_error,
                  Errors *errors, hbc_error *error) {
    int step = oracle->task->workload->strip_step ? oracle->task->workload->strip_step : 1;
    oracle_poison(oracle, &job->output);
    return (workspace ? job_run(job, workspace, error) : job_run_in_strips(job, step, error)) &&
           oracle_judge(oracle, &job->output, operand_error, errors, error);
}

bool may_replace(const Task *task, const hbc_array *usual) {
    if (memcmp(task->output.data, usual->data, bytes_of(usual)) == 0)
        return true;
    if (task->workload->is_as_good)
        return task->workload->is_as_good(task, usual);
    hbc_error error = {0};
    Oracle *oracle = oracle_new(task, &error);
    /* Outside the sampled rectangles, an output is held to the first that was judged. */
    bool is_right = oracle &&
                    (is_checked_whole(task->workload, &task->sizes) ||
                     oracle_judge(oracle, usual, 0, &(Errors){0}, &error)) &&
                    oracle_judge(oracle, &task->output, 0, &(Errors){0}, &error);
    oracle_free(oracle);
    return is_right;
}
