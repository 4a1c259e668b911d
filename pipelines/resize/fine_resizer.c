/* Narrows rows as they arrive, and holds them until the output rows that need them are made. */
#include "filterer.h"
#include "resize/band.h"
#include "resize/plan.h"
#include "resize/srgb.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct hbi_fine_resizer {
    hbi_context *context;
    hbc_workspace *workspace;
    hbc_budget *budget;
    const hbc_kernel *across, *down; /* `down` is NULL until a picture has begun */
    Band x, y;
    SrgbTables srgb;
    hbi_fine_plan plan;
    hbi_image out;
    int32_t flattens;
    float background[MOST_CHANNELS];

    float *held; /* narrowed rows, from `first_held` up to `rows_seen` */
    int capacity, first_held, rows_seen, rows_made;
};

hbi_fine_resizer *hbi_fine_resizer_new(hbi_context *context, int threads, hbc_error *error) {
    hbc_workspace *workspace = hbc_workspace_new(threads, error);
    hbi_fine_resizer *resizer = workspace ? malloc(sizeof *resizer) : NULL;
    if (!resizer) {
        hbc_workspace_free(workspace);
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    *resizer = (hbi_fine_resizer){.context = context, .workspace = workspace};
    return resizer;
}

void hbi_fine_resizer_free(hbi_fine_resizer *resizer) {
    if (!resizer)
        return;
    band_release(&resizer->x);
    band_release(&resizer->y);
    srgb_release(&resizer->srgb);
    hbc_workspace_free(resizer->workspace);
    free(resizer->held);
    free(resizer);
}

void hbi_fine_resizer_set_budget(hbi_fine_resizer *resizer, hbc_budget *budget) {
    resizer->budget = resizer->x.budget = resizer->y.budget = budget;
    hbc_workspace_set_budget(resizer->workspace, budget);
}

static size_t row_floats(const hbi_fine_resizer *resizer) {
    return (size_t)resizer->out.width * resizer->out.channels;
}

/* Twice what one output row needs, so that rows are seldom moved. */
static bool make_room(hbi_fine_resizer *resizer, hbc_error *error) {
    free(resizer->held);
    resizer->capacity =
        (int)MIN(2 * (resizer->y.taps + HBI_STRIP_ROWS), resizer->plan.size.y.in_size);
    size_t bytes = resizer->capacity * row_floats(resizer) * sizeof(float);
    resizer->held = hbi_charge(resizer->budget, (int64_t)bytes) ? malloc(bytes) : NULL;
    resizer->first_held = resizer->rows_seen = resizer->rows_made = 0;
    return resizer->held || hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}

static void set_background(hbi_fine_resizer *resizer) {
    resizer->flattens = resizer->plan.flattens;
    for (int c = 0; c < 3; c++) {
        double level = resizer->plan.background[c] / 255.0;
        resizer->background[c] = (float)((resizer->out.is_16_bit ? UINT16_MAX : UINT8_MAX) *
                                         (resizer->plan.linear ? srgb_to_light(level) : level));
    }
}

bool hbi_fine_resizer_begin(hbi_fine_resizer *resizer, const hbi_fine_plan *plan,
                            const hbi_image *out, hbc_error *error) {
    const hbi_resize_plan *size = &plan->size;
    resizer->down = NULL;
    if (!check_plan(size, error) || !check_picture(out, "output", error))
        return false;
    if (out->width != size->x.out_size || out->height != size->y.out_size ||
        out->channels != size->channels)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the output must have the plan's size and channels");
    resizer->plan = *plan;
    resizer->out = *out;
    set_background(resizer);
    Variant variant = {
        "fine_across",
        {{"channels", out->channels}, {"bits", out->is_16_bit ? 16 : 8}, {"linear", plan->linear}}};
    resizer->across = context_kernel(resizer->context, variant, error);
    variant.pipeline = "fine_down";
    if (resizer->across && (!plan->linear || srgb_prepare(&resizer->srgb, out->is_16_bit, error)) &&
        band_build(&resizer->x, size->filter, size->x, (Blocking){1, 1, LARGEST_SHIFT}, error) &&
        band_build(&resizer->y, size->filter, size->y, (Blocking){1, 1, LARGEST_SHIFT}, error) &&
        make_room(resizer, error))
        resizer->down = context_kernel(resizer->context, variant, error);
    return resizer->down != NULL;
}

static float *held_row(const hbi_fine_resizer *resizer, int y) {
    return resizer->held + (y - resizer->first_held) * row_floats(resizer);
}

static int first_row_for(const hbi_fine_resizer *resizer, int out_row) {
    return ((const int32_t *)resizer->y.first.data)[out_row];
}

static bool narrow(hbi_fine_resizer *resizer, const hbi_image *rows, hbc_error *error) {
    if (resizer->rows_seen + rows->height - resizer->first_held > resizer->capacity) {
        int first = MIN(first_row_for(resizer, resizer->rows_made), resizer->rows_seen);
        memmove(resizer->held, held_row(resizer, first),
                (resizer->rows_seen - first) * row_floats(resizer) * sizeof(float));
        resizer->first_held = first;
    }
    hbc_array inputs[5] = {picture_array(rows, 0, rows->height), srgb_light_array(&resizer->srgb)};
    hbc_array output = FLOATS(held_row(resizer, resizer->rows_seen), rows->height,
                              resizer->out.width, rows->channels);
    band_arrays(&resizer->x, (hbc_span){0, resizer->x.outputs}, inputs + 2);
    return hbc_kernel_run(resizer->across, inputs, &output, resizer->workspace, error);
}

static hbc_span rows_ready(const hbi_fine_resizer *resizer) {
    int end = resizer->rows_made, height = resizer->plan.size.y.in_size;
    while (end < resizer->out.height &&
           MIN(first_row_for(resizer, end) + resizer->y.taps, height) <= resizer->rows_seen)
        end++;
    return (hbc_span){resizer->rows_made, end - resizer->rows_made};
}

static bool make_rows(hbi_fine_resizer *resizer, hbc_span rows, hbc_error *error) {
    hbi_image strip = resizer->out;
    strip.pixels += rows.first * strip.stride;
    strip.height = (int)rows.count;
    hbc_array inputs[7] = {
        FLOATS(resizer->held, resizer->plan.size.y.in_size, strip.width, strip.channels),
        srgb_curve_array(&resizer->srgb),
        [5] = hbc_dense_array(&resizer->flattens, HBC_I32, 0, NULL),
        FLOATS(resizer->background, strip.channels)};
    inputs[0].dims[0].window =
        (hbc_span){resizer->first_held, resizer->rows_seen - resizer->first_held};
    band_arrays(&resizer->y, rows, inputs + 2);
    hbc_array output = picture_array(&strip, (int)rows.first, resizer->out.height);
    resizer->rows_made += strip.height;
    return hbc_kernel_run(resizer->down, inputs, &output, resizer->workspace, error);
}

static bool push_strip(hbi_fine_resizer *resizer, const hbi_image *rows, hbc_error *error) {
    int end = resizer->rows_seen + rows->height;
    if (resizer->rows_made == resizer->out.height ||
        end <= first_row_for(resizer, resizer->rows_made)) {
        resizer->first_held = resizer->rows_seen = end; /* no output needs them */
        return true;
    }
    if (!narrow(resizer, rows, error))
        return false;
    resizer->rows_seen = end;
    hbc_span ready = rows_ready(resizer);
    return ready.count == 0 || make_rows(resizer, ready, error);
}

static bool check_rows(const hbi_fine_resizer *resizer, const hbi_image *rows, hbc_error *error) {
    const hbi_resize_plan *size = &resizer->plan.size;
    if (!resizer->down)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the resizer has no plan yet");
    if (rows->width != size->x.in_size || rows->channels != size->channels ||
        rows->is_16_bit != resizer->out.is_16_bit)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the rows must have the plan's width and channels, and the output's depth");
    if (rows->height > size->y.in_size - resizer->rows_seen)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the plan has only %d rows", size->y.in_size);
    return check_picture(rows, "input", error);
}

bool hbi_fine_resizer_push(hbi_fine_resizer *resizer, const hbi_image *rows, hbc_error *error) {
    bool done = check_rows(resizer, rows, error);
    for (int y = 0; done && y < rows->height; y += HBI_STRIP_ROWS) {
        hbi_image strip = *rows;
        strip.pixels += y * rows->stride;
        strip.height = MIN(rows->height - y, HBI_STRIP_ROWS);
        done = push_strip(resizer, &strip, error);
    }
    return done;
}
