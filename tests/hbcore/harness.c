#include "harness.h"
#include "guarded.h"
#include "hbcore_device.h"
#include "runtime/pipeline.h"
#include "runtime/plugin.h"

#include <stdlib.h>

enum { MOST_INPUTS = 10, CASES = 6, STRIPS = 6 };

hbc_features target_number(int number) {
    static const hbc_features targets[TARGET_COUNT] = {
        0, HBC_CPU_AVX2, HBC_CPU_AVX2 | HBC_CPU_AVX512,
        HBC_CPU_AVX2 | HBC_CPU_AVX512 | HBC_CPU_AVX512_VNNI};
    return targets[number % TARGET_COUNT];
}

hbc_features best_target_up_to(int number) {
    return target_number(number) & hbc_cpu_features();
}

/* A plugin's last entry needs the least. */
static hbc_kernel *load_or_skip(const hbc_request *request) {
    const hbc_plugin *plugin = request->plugin->plugin;
    hbc_features needs = plugin->entries[plugin->entry_count - 1].needs;
    hbc_error error = {0};
    require_features(needs & ~(hbc_features)HBC_LIBRARY_CBLAS);
    if (needs & HBC_LIBRARY_CBLAS && !hbc_plugin_runs_here(request->plugin, &error))
        skip_test("%s", error.message);
    hbc_kernel *kernel = hbc_kernel_load(request, &error);
    ASSERT_OK(error);
    return kernel;
}

hbc_request request_for(const char *text, hbc_features needs, void (*apply)(hbc_schedule *)) {
    struct {
        hbc_loaded_plugin loaded;
        hbc_plugin plugin;
        hbc_entry entry;
    } *parts = free_after_test(calloc(1, sizeof *parts));
    parts->entry = (hbc_entry){.needs = needs, .apply = apply};
    parts->plugin = (hbc_plugin){HBC_PLUGIN_ABI, "trial", &parts->entry, 1};
    parts->loaded.plugin = &parts->plugin;
    return (hbc_request){.source = {.name = "example", .text = text}, .plugin = &parts->loaded};
}

typedef struct {
    rng *random;
    int largest_size;
    hbc_array inputs[MOST_INPUTS], output;
} Case;

static int64_t random_size(Case *run) {
    static const int awkward[] = {1, 1, 2, 3, 7, 16, 17, 31, 64, 67};
    int size = awkward[random_between(run->random, 0, HBC_COUNT(awkward) - 1)];
    bool usable = size <= run->largest_size && random_between(run->random, 0, 2) == 0;
    return usable ? size : random_between(run->random, 1, run->largest_size);
}

/* Floats are small whole numbers, whose sums are exact in any order. */
static int64_t random_element(rng *random, const Buffer *input, int64_t previous) {
    Range range = input->allowed;
    if (type_is_float(input->type))
        return real_bits(input->type, random_between(random, -9, 9));
    if (input->ascending)
        return previous + random_between(random, 0, 3);
    if (random_between(random, 0, 7) == 0)
        return random_between(random, 0, 1) ? range.low : range.high;
    uint64_t choices = (uint64_t)range.high - (uint64_t)range.low + 1, bits = random_bits(random);
    return (int64_t)((uint64_t)range.low + (choices ? bits % choices : bits));
}

static hbc_array filled(rng *random, const Buffer *input, hbc_array shape) {
    hbc_array array = guarded_array(random, shape, input->fixed_from > 1 ? 9 : 0);
    int64_t value = -3;
    for (size_t i = 0; i < array_bytes(&array) / hbc_type_size(array.type); i++) {
        value = random_element(random, input, value);
        scalar_write(array.type, array.data, (int64_t)i, value);
    }
    return array;
}

/* A dimension that brings in a new size gets a random one; the others follow from those. */
static void choose_inputs(Call *call, void *context) {
    Case *run = context;
    const Algorithm *algorithm = call->pipeline->algorithm;
    ck_assert_int_le(algorithm->inputs.count, MOST_INPUTS);
    call->inputs = run->inputs;
    for (int i = 0; i < algorithm->inputs.count; i++) {
        const Buffer *input = algorithm->inputs.items[i];
        if (input->values) {
            run->inputs[i] = *input->values;
            continue;
        }
        int64_t sizes[HBC_MAX_RANK];
        for (int d = 0; d < input->rank; d++) {
            Expr *size = input->dimensions[d].size;
            int64_t least = size->range.low > 1 ? size->range.low : 1;
            run->inputs[i].dims[d].size = random_size(run) + least - 1;
            run->inputs[i].dims[d].size = sizes[d] = evaluate(call, size);
        }
        run->inputs[i] =
            filled(run->random, input, hbc_dense_array(NULL, input->type, input->rank, sizes));
    }
}

static void choose_output(Case *run, const hbc_pipeline *pipeline, bool whole) {
    hbc_error error = {0};
    hbc_output_shape(pipeline, run->inputs, &run->output, &error);
    ASSERT_OK(error);
    int fixed_from = algorithm_output(pipeline->algorithm)->buffer->fixed_from;
    for (int d = 0; !whole && d < fixed_from; d++) {
        hbc_span *window = &run->output.dims[d].window;
        window->first = random_between(run->random, 0, (int)window->count - 1);
        window->count = random_between(run->random, 1, (int)(window->count - window->first));
    }
    run->output = guarded_array(run->random, run->output, fixed_from > 1 ? 9 : 0);
}

static void copy_window(const hbc_array *from, const hbc_array *to, int d, int64_t source,
                        int64_t target) {
    if (d == to->rank) {
        scalar_write(to->type, to->data, target, scalar_read(from->type, from->data, source));
        return;
    }
    for (int64_t i = 0; i < to->dims[d].window.count; i++)
        copy_window(from, to, d + 1, source + (to->dims[d].window.first + i) * from->dims[d].stride,
                    target + i * to->dims[d].stride);
}

static hbc_array needed_part(Case *run, const hbc_pipeline *pipeline, int index) {
    hbc_array whole = run->inputs[index], part = whole;
    const Buffer *input = pipeline->algorithm->inputs.items[index];
    hbc_span needed[HBC_MAX_RANK];
    hbc_error error = {0};
    hbc_input_needed(pipeline, run->inputs, &run->output, (size_t)index, needed, &error);
    ASSERT_OK(error);
    for (int d = 0; !input->ascending && d < input->fixed_from; d++)
        part.dims[d].window = needed[d];
    part = filled(run->random, input, part);
    copy_window(&whole, &part, 0, 0, 0);
    return part;
}

static void fail_to_match(const hbc_request *request, const char *run) {
    ck_abort_msg("%s did not give the interpreter's bytes:\n%.1200s\n%.1800s", run,
                 request->source.text,
                 (char *)free_after_test(hbc_explain(request, &(hbc_error){0})));
}

/* A strip mostly follows the one before, and has its columns. */
static void move_strip(rng *random, hbc_array *strip, int fixed_from) {
    hbc_span *rows = &strip->dims[0].window;
    int size = (int)strip->dims[0].size;
    rows->first += rows->count;
    if (rows->first == size || random_between(random, 0, 7) == 0)
        rows->first = random_between(random, 0, size - 1);
    rows->count = random_between(random, 1, (size - (int)rows->first + 2) / 3);
    if (fixed_from > 1 && random_between(random, 0, 7) == 0) {
        hbc_dimension *columns = &strip->dims[fixed_from - 1];
        columns->window = (hbc_span){0, random_between(random, 1, (int)columns->size)};
    }
}

/* Makes strips of the whole output, which is `expected`, each from only its own part of the inputs.
 */
static void check_stream(const hbc_request *request, const hbc_kernel *kernel, Case run,
                         const hbc_array *expected) {
    const hbc_pipeline *pipeline = hbc_kernel_pipeline(kernel);
    hbc_error error = {0};
    hbc_stream *stream = hbc_stream_new(kernel, &error);
    hbc_workspace *workspace = hbc_workspace_new(random_between(run.random, 0, 3) ? 1 : 2, &error);
    run.output.dims[0].window.count = 0;
    for (int strip = 0; strip < STRIPS; strip++) {
        move_strip(run.random, &run.output,
                   algorithm_output(pipeline->algorithm)->buffer->fixed_from);
        run.output = guarded_array(run.random, run.output, 0);
        hbc_array wanted = guarded_copy(run.random, &run.output), parts[MOST_INPUTS];
        copy_window(expected, &wanted, 0, 0, 0);
        for (int i = 0; i < pipeline->algorithm->inputs.count; i++)
            parts[i] = needed_part(&run, pipeline, i);
        hbc_stream_run(stream, parts, &run.output, workspace, &error);
        ASSERT_OK(error);
        if (memcmp(wanted.data, run.output.data, array_bytes(&wanted)) != 0)
            fail_to_match(request, "a stream");
    }
    hbc_workspace_free(workspace);
    hbc_stream_free(stream);
}

static void check_case(const hbc_request *request, const hbc_kernel *kernel, Case *run,
                       int number) {
    const hbc_pipeline *pipeline = hbc_kernel_pipeline(kernel);
    hbc_error error = {0};
    call_run((Call){.pipeline = pipeline, .inputs = run->inputs}, &error, choose_inputs, run);
    choose_output(run, pipeline, number % 2 == 0);
    hbc_array expected = guarded_copy(run->random, &run->output), parts[MOST_INPUTS];
    hbc_interpret(pipeline, run->inputs, &expected, &error);
    for (int i = 0; i < pipeline->algorithm->inputs.count; i++)
        parts[i] = needed_part(run, pipeline, i);
    hbc_workspace *workspace = hbc_workspace_new(random_between(run->random, 1, 3), &error);
    hbc_kernel_run(kernel, parts, &run->output, workspace, &error);
    hbc_workspace_free(workspace);
    ASSERT_OK(error);
    if (memcmp(expected.data, run->output.data, array_bytes(&expected)) != 0)
        fail_to_match(request, "a run");
    if (number == 0 && !hbc_kernel_uses_device(kernel))
        check_stream(request, kernel, *run, &expected);
}

void assert_matches_interpreter(const hbc_request *request, rng *random, int largest_size) {
    hbc_kernel *kernel = load_or_skip(request);
    for (int i = 0; i < CASES; i++)
        check_case(request, kernel, &(Case){.random = random, .largest_size = largest_size}, i);
    hbc_kernel_free(kernel);
}

void run_kernel(const hbc_request *request, const hbc_array *inputs, const hbc_array *output,
                int threads) {
    hbc_error error = {0};
    hbc_kernel *kernel = load_or_skip(request);
    hbc_workspace *workspace = hbc_workspace_new(threads, &error);
    hbc_kernel_run(kernel, inputs, output, workspace, &error);
    hbc_workspace_free(workspace);
    hbc_kernel_free(kernel);
    ASSERT_OK(error);
}

void assert_refused(const hbc_request *request, const char *stage, const char *reason) {
    hbc_error error = {0};
    ck_assert_ptr_null(hbc_emit(request, NULL, &error));
    ck_assert_int_eq(error.status, HBC_ERROR_SCHEDULE);
    ASSERT_CONTAINS(error.message, text_of("schedule 'trial', stage '%s'", stage));
    ASSERT_CONTAINS(error.message, reason);
}
