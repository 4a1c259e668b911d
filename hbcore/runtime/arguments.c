/* Checks a call's arrays against the pipeline. Kernels trust whatever passes. */
#include "runtime/pipeline.h"

#include <inttypes.h>
#include <sys/param.h>

_Noreturn static void refuse(Call *call, const Buffer *buffer, const char *format, ...)
    HBC_PRINTF(3, 4);

static void refuse(Call *call, const Buffer *buffer, const char *format, ...) {
    Text problem = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(call->arena, &problem, format, arguments);
    va_end(arguments);
    arena_raise(call->arena, HBC_ERROR_ARGUMENT, "%s '%s' %s",
                buffer->stage ? (buffer->external ? "output" : "stage") : "input", buffer->name,
                problem.bytes);
}

static void check_dimension(Call *call, const Buffer *buffer, const hbc_array *array, int d) {
    hbc_dimension actual = array->dims[d];
    const Dimension *declared = &buffer->dimensions[d];
    Expr *size = declared->size;
    if (actual.size < 1 || actual.size > INT32_MAX)
        refuse(call, buffer, "has size %" PRId64 " in dimension %d; it must be from 1 to %d",
               actual.size, d, INT32_MAX);
    if (size->op == OP_LINEAR && size->count == 1 && size->value == 0 &&
        actual.size % size->factors[0] != 0)
        refuse(call, buffer, "has size %" PRId64 " in dimension %d, not a multiple of %" PRId64,
               actual.size, d, size->factors[0]);
    if (actual.size != evaluate(call, size))
        refuse(call, buffer, "has size %" PRId64 " in dimension %d, where %" PRId64 " is expected",
               actual.size, d, evaluate(call, size));

    hbc_span window = actual.window;
    if (window.first < 0 || window.count < 0 || window.count > actual.size - window.first)
        refuse(call, buffer, "has a window that leaves dimension %d", d);
    if (declared->first->op == OP_CONSTANT && window.count != actual.size)
        refuse(call, buffer, "must have all of dimension %d in its window", d);
    if (declared->stride->op == OP_CONSTANT && window.count > 1 &&
        actual.stride != declared->stride->value)
        refuse(call, buffer, "has stride %" PRId64 " in dimension %d, where %" PRId64 " is needed",
               actual.stride, d, declared->stride->value);
}

static void check_shape(Call *call, const Buffer *buffer) {
    const hbc_array *array = call_array(call, buffer->data->array);
    if (array->type != buffer->type)
        refuse(call, buffer, "must be %s, not %s", hbc_type_name(buffer->type),
               hbc_type_name(array->type));
    if (array->rank != buffer->rank)
        refuse(call, buffer, "must have %d dimensions, not %d", buffer->rank, array->rank);
    for (int d = 0; d < buffer->rank; d++)
        check_dimension(call, buffer, array, d);
}

bool window_is_empty(const hbc_array *array) {
    for (int d = 0; d < array->rank; d++)
        if (array->dims[d].window.count == 0)
            return true;
    return false;
}

static void check_data(Call *call, const Buffer *buffer) {
    const hbc_array *array = call_array(call, buffer->data->array);
    if (array->on_device && !call->is_on_gpu)
        refuse(call, buffer, "is on the GPU, so it needs a GPU schedule");
    if (!array->data && !window_is_empty(array))
        refuse(call, buffer, "has no data");
    if ((uintptr_t)array->data % hbc_type_size(buffer->type) != 0)
        refuse(call, buffer, "is not aligned for %s", hbc_type_name(buffer->type));
}

/* How many of the first values are surely allowed. Tables of i16 weights are large and checked on
 * every run, so they get a loop that the C compiler vectorises. */
static int64_t surely_allowed(const Buffer *input, const void *row, int64_t count) {
    enum { BATCH = 8 };
    if (input->type != HBC_I16 || count < 2 * BATCH)
        return 0;
    const int16_t *values = row;
    int16_t least = INT16_MAX, most = INT16_MIN;
    int64_t half = count / 2 & -BATCH;
    for (int64_t i = 0; i < half; i++) { /* in halves, so that each step waits on fewer others */
        least = MIN(least, MIN(values[i], values[half + i]));
        most = MAX(most, MAX(values[i], values[half + i]));
    }
    return range_within((Range){least, most}, input->allowed) ? 2 * half : 0;
}

/* The same for an ascending table, which needs only its ends within the range. */
static int64_t surely_ascending(const Buffer *input, const void *row, int64_t count) {
    if (input->type != HBC_I32)
        return 0;
    const int32_t *values = row;
    int falls = 0;
    for (int64_t i = 1; i < count; i++)
        falls |= values[i] < values[i - 1];
    return !falls && range_within((Range){values[0], values[count - 1]}, input->allowed) ? count
                                                                                         : 0;
}

static void check_row(Call *call, const Buffer *input, const void *row, int64_t count) {
    Range allowed = input->allowed;
    for (int64_t i = (input->ascending ? surely_ascending : surely_allowed)(input, row, count);
         i < count; i++) {
        int64_t value = scalar_read(input->type, row, i);
        if (value < allowed.low || value > allowed.high)
            refuse(call, input, "holds %" PRId64 ", outside its range of %" PRId64 "..%" PRId64,
                   value, allowed.low, allowed.high);
        if (input->ascending && i > 0 && value < scalar_read(input->type, row, i - 1))
            refuse(call, input, "must be ascending, but falls at index %" PRId64, i);
    }
}

static void check_values(Call *call, const Buffer *input, const char *data, int dimension) {
    const hbc_array *array = call_array(call, input->data->array);
    int64_t dense = 1;
    int d = input->rank;
    for (; d > dimension && array->dims[d - 1].stride == dense; d--)
        dense *= array->dims[d - 1].window.count;
    if (d == dimension) {
        check_row(call, input, data, dense);
        return;
    }
    const hbc_dimension *along = &array->dims[dimension];
    for (int64_t i = 0; i < along->window.count; i++)
        check_values(call, input, data + i * along->stride * hbc_type_size(input->type),
                     dimension + 1);
}

static void check_contents(Call *call, const Buffer *input) {
    const hbc_array *array = call_array(call, input->data->array);
    bool promises = input->ascending || !range_within(type_range(input->type), input->allowed);
    if (array->on_device && (promises || buffer_is_table(input)))
        refuse(call, input, "is read before the kernel runs, so it cannot be on the GPU");
    check_data(call, input);
    if (promises && !window_is_empty(array))
        check_values(call, input, array->data, 0);
}

/* Later sizes may depend on earlier scalars, so each table is checked as it comes. */
static void check_inputs_but_for_data(Call *call) {
    const Algorithm *algorithm = call->pipeline->algorithm;
    for (int i = 0; i < algorithm->inputs.count; i++) {
        check_shape(call, algorithm->inputs.items[i]);
        if (buffer_is_table(algorithm->inputs.items[i]))
            check_contents(call, algorithm->inputs.items[i]);
    }
}

/* Fills `needed`, and returns false if that is nothing at all. */
static bool find_needed(Call *call, int index, hbc_span *needed) {
    const Buffer *input = call->pipeline->algorithm->inputs.items[index];
    const Box *demand = call->pipeline->input_demand[index];
    bool any = demand && !window_is_empty(call->output);
    for (int d = 0; any && d < input->rank; d++) {
        int64_t size = call->inputs[index].dims[d].size, first = 0, last = size - 1;
        if (input->dimensions[d].first->op != OP_CONSTANT) {
            int64_t low = value_of_bound(call, demand->sides[d].first);
            int64_t high = value_of_bound(call, demand->sides[d].last);
            first = low > first ? low : first;
            last = high < last ? high : last;
        }
        any = first <= last;
        needed[d] = (hbc_span){first, any ? last - first + 1 : 0};
    }
    for (int d = 0; !any && d < input->rank; d++)
        needed[d] = (hbc_span){0};
    return any;
}

static void check_window(Call *call, int index) {
    const Buffer *input = call->pipeline->algorithm->inputs.items[index];
    hbc_span needed[HBC_MAX_RANK] = {0};
    if (!find_needed(call, index, needed))
        return;
    for (int d = 0; d < input->rank; d++) {
        hbc_span window = call->inputs[index].dims[d].window;
        int64_t end = needed[d].first + needed[d].count;
        if (needed[d].first < window.first || end > window.first + window.count)
            refuse(call, input, "needs %" PRId64 " to %" PRId64 " of dimension %d in its window",
                   needed[d].first, end - 1, d);
    }
}

void check_coordinates(Call *call, const Buffer *buffer, const Box *demand) {
    for (int d = 0; demand && d < buffer->rank; d++) {
        Range side = {value_of_bound(call, demand->sides[d].first),
                      value_of_bound(call, demand->sides[d].last)};
        if (!range_within(side, COORDINATES))
            refuse(call, buffer, "would be read beyond the range of i32 in dimension %d%s", d,
                   buffer->stage ? "" : ", so the schedule cannot copy it");
    }
}

void check_arguments(Call *call, void *unused) {
    (void)unused;
    const Algorithm *algorithm = call->pipeline->algorithm;
    check_inputs_but_for_data(call);
    check_shape(call, algorithm_output(algorithm)->buffer);
    check_data(call, algorithm_output(algorithm)->buffer);
    evaluate_bounds(call);
    for (int i = 0; i < algorithm->stages.count; i++)
        check_coordinates(call, algorithm->stages.items[i]->buffer,
                          call->pipeline->stage_demand[i]);
    for (int i = 0; i < algorithm->inputs.count; i++) {
        check_window(call, i);
        if (!buffer_is_table(algorithm->inputs.items[i]))
            check_contents(call, algorithm->inputs.items[i]);
    }
}

static void describe_output(Call *call, void *result) {
    const Buffer *output = algorithm_output(call->pipeline->algorithm)->buffer;
    check_inputs_but_for_data(call);
    int64_t sizes[HBC_MAX_RANK];
    for (int d = 0; d < output->rank; d++)
        sizes[d] = evaluate(call, output->dimensions[d].size);
    *(hbc_array *)result = hbc_dense_array(NULL, output->type, output->rank, sizes);
    check_shape(call, output);
}

bool hbc_output_shape(const hbc_pipeline *pipeline, const hbc_array *inputs, hbc_array *output,
                      hbc_error *error) {
    Call call = {.pipeline = pipeline, .inputs = inputs, .output = output};
    return call_run(call, error, describe_output, output);
}

typedef struct {
    int index;
    hbc_span *needed;
} Question;

static void answer(Call *call, void *context) {
    Question *question = context;
    check_inputs_but_for_data(call);
    check_shape(call, algorithm_output(call->pipeline->algorithm)->buffer);
    evaluate_bounds(call);
    find_needed(call, question->index, question->needed);
}

bool hbc_input_needed(const hbc_pipeline *pipeline, const hbc_array *inputs,
                      const hbc_array *output, size_t index, hbc_span *needed, hbc_error *error) {
    if (index >= hbc_pipeline_input_count(pipeline))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the pipeline has no input number %zu", index);
    Call call = {.pipeline = pipeline, .inputs = inputs, .output = output};
    return call_run(call, error, answer, &(Question){(int)index, needed});
}
