#include "hbc.h"

#include "npy.h"
#include "printable.h"

#include <limits.h>
#include <stdlib.h>

/* The array of an input that is bound stays empty. */
static hbc_array *load_pipeline_inputs(const hbc_pipeline *pipeline, char *const *bindings,
                                       hbc_error *error) {
    if (!check_none_bound(pipeline, bindings, error))
        return NULL;
    size_t count = hbc_pipeline_input_count(pipeline), unbound = 0;
    hbc_port *ports = allocated(calloc(count + 1, sizeof *ports));
    for (size_t i = 0; i < count; i++)
        if (!hbc_pipeline_input(pipeline, i).is_bound)
            ports[unbound++] = hbc_pipeline_input(pipeline, i);
    hbc_array *given = load_inputs(ports, unbound, bindings, error);
    hbc_array *inputs = given ? allocated(calloc(count + 1, sizeof *inputs)) : NULL;
    for (size_t i = 0, next = 0; inputs && i < count; i++)
        if (!hbc_pipeline_input(pipeline, i).is_bound)
            inputs[i] = given[next++];
    free(given);
    free(ports);
    return inputs;
}

static bool run_kernel(const hbc_kernel *kernel, const hbc_array *inputs, const hbc_array *output,
                       int threads, hbc_error *error) {
    hbc_workspace *workspace = hbc_workspace_new(threads, error);
    bool ran = workspace && hbc_kernel_run(kernel, inputs, output, workspace, error);
    hbc_workspace_free(workspace);
    return ran;
}

/* If there is no kernel, the interpreter runs. */
static bool compute(const options *chosen, const hbc_pipeline *pipeline, const hbc_kernel *kernel,
                    hbc_error *error) {
    hbc_array *inputs = load_pipeline_inputs(pipeline, chosen->bindings, error);
    hbc_array output = {0};
    bool done = inputs && hbc_output_shape(pipeline, inputs, &output, error) &&
                hbi_allocate_array(&output, error) &&
                (kernel ? run_kernel(kernel, inputs, &output, chosen->threads, error)
                        : hbc_interpret(pipeline, inputs, &output, error)) &&
                save_output(chosen->output, &output, error);
    free(output.data);
    free_inputs(inputs, hbc_pipeline_input_count(pipeline));
    return done;
}

hbi_context *open_context(const options *chosen, hbc_error *error) {
    hbi_context *context = hbi_context_open(chosen->schedule, error);
    if (context)
        hbi_context_set_notifier(context, print_notice, "hbc");
    return context;
}

bool run_compiled(const options *chosen, hbc_request request, hbc_error *error) {
    request.tables_are_fixed = true;
    hbi_context *context = open_context(chosen, error);
    hbc_kernel *kernel = context ? hbi_context_load(context, request, error) : NULL;
    bool done = kernel && compute(chosen, hbc_kernel_pipeline(kernel), kernel, error);
    hbc_kernel_free(kernel);
    hbi_context_close(context);
    return done;
}

bool run_interpreted(const options *chosen, const hbc_source *source, hbc_error *error) {
    hbc_pipeline *pipeline = hbc_pipeline_parse(source, error);
    bool done = pipeline && compute(chosen, pipeline, NULL, error);
    hbc_pipeline_free(pipeline);
    return done;
}

static bool view_as_image(const hbc_array *array, hbi_image *image, hbc_error *error) {
    const hbc_dimension *dims = array->dims;
    int64_t channels = array->rank == 3 ? dims[2].size : 1;
    if (array->rank < 2 || array->rank > 3 || channels < 1 || channels > 4)
        return hbc_fail(error, HBC_ERROR_DATA,
                        "resize takes an array of height x width, or of height x width x 1 to 4 "
                        "channels");
    if (dims[0].size > INT_MAX || dims[1].size > INT_MAX)
        return hbc_fail(error, HBC_ERROR_DATA, "resize takes sides of up to %d", INT_MAX);
    *image = (hbi_image){array->data, (int)dims[1].size, (int)dims[0].size, (int)channels,
                         dims[0].stride};
    return true;
}

static bool resize_array(const options *chosen, hbi_worker *worker, const hbc_array *input,
                         hbc_error *error) {
    hbi_image in = {0}, out = {0};
    if (!view_as_image(input, &in, error))
        return false;
    const int64_t sizes[] = {chosen->size.height, chosen->size.width, in.channels};
    hbc_array output = hbc_dense_array(NULL, HBC_U8, input->rank, sizes);
    bool done = hbi_allocate_array(&output, error) && view_as_image(&output, &out, error) &&
                hbi_resize(worker, &in, &out, chosen->filter, error) &&
                save_output(chosen->output, &output, error);
    free(output.data);
    return done;
}

bool run_resize(const options *chosen, hbc_error *error) {
    static const hbc_port picture = {.name = "in", .type = HBC_U8, .rank = 3};
    hbi_context *context = open_context(chosen, error);
    hbi_worker *worker = context ? hbi_worker_new(context, chosen->threads, error) : NULL;
    hbc_array *input = worker ? load_inputs(&picture, 1, chosen->bindings, error) : NULL;
    bool done = input && resize_array(chosen, worker, input, error);
    free_inputs(input, 1);
    hbi_worker_free(worker);
    hbi_context_close(context);
    return done;
}
