#include "context.h"
#include "hbcore_device.h"
#include "resize/band.h"
#include "resize/plan.h"

#include <inttypes.h>
#include <stdlib.h>

/* In the order of resize.hb. */
enum {
    INPUT_PIXELS,
    INPUT_Y_BAND,
    INPUT_X_BAND = INPUT_Y_BAND + 3,
    INPUT_COUNT = INPUT_X_BAND + 3
};

struct hbi_resizer {
    hbi_context *context;
    hbc_workspace *workspace;
    const hbc_kernel *kernel; /* NULL until there is a plan */
    hbi_resize_plan plan;
    Band x, y;
};

hbi_resizer *hbi_resizer_new(hbi_context *context, int threads, hbc_error *error) {
    hbc_workspace *workspace = hbc_workspace_new(threads, error);
    hbi_resizer *resizer = workspace ? malloc(sizeof *resizer) : NULL;
    if (!resizer) {
        hbc_workspace_free(workspace);
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    *resizer = (hbi_resizer){.context = context, .workspace = workspace};
    return resizer;
}

void hbi_resizer_free(hbi_resizer *resizer) {
    if (!resizer)
        return;
    band_release(&resizer->x);
    band_release(&resizer->y);
    hbc_workspace_free(resizer->workspace);
    free(resizer);
}

void hbi_resizer_set_budget(hbi_resizer *resizer, hbc_budget *budget) {
    resizer->x.budget = resizer->y.budget = budget;
    hbc_workspace_set_budget(resizer->workspace, budget);
}

static bool plan_for(hbi_resizer *resizer, const char *method, const hbi_resize_plan *plan,
                     hbc_error *error) {
    resizer->kernel = NULL;
    if (!check_plan(plan, error))
        return false;
    const hbc_kernel *kernel =
        context_kernel(resizer->context, (Variant){method, {{"channels", plan->channels}}}, error);
    if (!kernel)
        return false;
    const hbc_pipeline *pipeline = hbc_kernel_pipeline(kernel);
    if (!band_build(&resizer->x, plan->filter, plan->x, blocking_of(pipeline, "x_block"), error) ||
        !band_build(&resizer->y, plan->filter, plan->y, blocking_of(pipeline, "y_block"), error))
        return false;
    resizer->kernel = kernel;
    resizer->plan = *plan;
    return true;
}

bool hbi_resizer_plan(hbi_resizer *resizer, const hbi_resize_plan *plan, hbc_error *error) {
    return plan_for(resizer, "resize", plan, error);
}

bool hbi_resizer_uses_device(const hbi_resizer *resizer) {
    return resizer->kernel && hbc_kernel_uses_device(resizer->kernel);
}

static bool check_rows(const hbi_resizer *resizer, hbc_span rows, hbc_error *error) {
    if (!resizer->kernel)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the resizer has no plan yet");
    int height = resizer->plan.y.out_size;
    if (rows.first < 0 || rows.count < 0 || rows.count > height - rows.first)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "%" PRId64 " rows from row %" PRId64 " do not lie within an output of %d",
                        rows.count, rows.first, height);
    return true;
}

static void describe_inputs(const hbi_resizer *resizer, const hbi_image *in, int first_row,
                            hbc_span out_rows, hbc_array *inputs) {
    inputs[INPUT_PIXELS] = rows_array(in, first_row, resizer->plan.y.in_size);
    band_arrays(&resizer->y, out_rows, inputs + INPUT_Y_BAND);
    band_arrays(&resizer->x, (hbc_span){0, resizer->x.outputs}, inputs + INPUT_X_BAND);
}

bool hbi_resizer_rows_needed(const hbi_resizer *resizer, hbc_span out_rows, hbc_span *in_rows,
                             hbc_error *error) {
    if (!check_rows(resizer, out_rows, error))
        return false;
    const hbi_resize_plan *plan = &resizer->plan;
    hbi_image in = {.width = plan->x.in_size, .channels = plan->channels};
    hbi_image out = {
        .width = plan->x.out_size, .height = (int)out_rows.count, .channels = plan->channels};
    hbc_array inputs[INPUT_COUNT], output = rows_array(&out, (int)out_rows.first, plan->y.out_size);
    describe_inputs(resizer, &in, 0, out_rows, inputs);
    hbc_span needed[2];
    if (!hbc_input_needed(hbc_kernel_pipeline(resizer->kernel), inputs, &output, INPUT_PIXELS,
                          needed, error))
        return false;
    *in_rows = needed[0];
    return true;
}

bool hbi_resizer_run(hbi_resizer *resizer, const hbi_image *in, int in_first_row,
                     const hbi_image *out, int out_first_row, hbc_error *error) {
    const hbi_resize_plan *plan = &resizer->plan;
    hbc_span out_rows = {out_first_row, out->height};
    if (!check_rows(resizer, out_rows, error) ||
        !check_image(in, plan->x.in_size, plan->channels, "input", error) ||
        !check_image(out, plan->x.out_size, plan->channels, "output", error))
        return false;
    hbc_array inputs[INPUT_COUNT], output = rows_array(out, out_first_row, plan->y.out_size);
    describe_inputs(resizer, in, in_first_row, out_rows, inputs);
    return hbc_kernel_run(resizer->kernel, inputs, &output, resizer->workspace, error);
}

bool hbi_resize(hbi_resizer *resizer, const hbi_image *in, const hbi_image *out, hbi_filter filter,
                hbc_error *error) {
    hbi_resize_plan plan = whole_plan(in, out, filter);
    return hbi_resizer_plan(resizer, &plan, error) &&
           hbi_resizer_run(resizer, in, 0, out, 0, error);
}

bool hbi_resize_with_alpha(hbi_resizer *resizer, const hbi_image *in, const hbi_image *out,
                           hbi_filter filter, hbc_error *error) {
    hbi_resize_plan plan = whole_plan(in, out, filter);
    return plan_for(resizer, in->channels % 2 ? "resize" : "alpha_resize", &plan, error) &&
           hbi_resizer_run(resizer, in, 0, out, 0, error);
}
