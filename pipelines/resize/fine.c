/* The fine method, in f32 with one rounding. fine_across.hb narrows each row as it arrives, and a
 * window holds the narrow rows until fine_down.hb has made the output rows that need them. */
#include "resize/resizer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The sRGB curve of IEC 61966-2-1 */

/* Straight lines between so many points are within a tenth of a 16-bit level of the curve. */
enum { CURVE_STEPS = (1 << 14) + 1 };

static double srgb_to_light(double level) {
    return level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4);
}

static double srgb_from_light(double light) {
    return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

static int top_level(const Resize *resize) {
    return resize->out.is_16_bit ? UINT16_MAX : UINT8_MAX;
}

/* The light of each level comes first, and then the curve from light back to levels. */
static bool prepare_srgb_tables(FineState *state, int top, hbc_error *error) {
    if (state->srgb_levels == top + 1)
        return true;
    free(state->srgb_tables);
    state->srgb_tables = calloc(top + 1 + CURVE_STEPS, sizeof(float));
    state->srgb_levels = state->srgb_tables ? top + 1 : 0;
    if (!state->srgb_tables)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    for (int i = 0; i <= top; i++)
        state->srgb_tables[i] = (float)(top * srgb_to_light((double)i / top));
    for (int i = 0; i < CURVE_STEPS; i++)
        state->srgb_tables[top + 1 + i] =
            (float)(top * srgb_from_light((double)i / (CURVE_STEPS - 1)));
    return true;
}

static hbc_array srgb_array(const Resize *resize, int first, int count) {
    static const float unread;
    return resize->plan.linear ? FLOATS(resize->fine.srgb_tables + first, count)
                               : FLOATS((float *)&unread, 1);
}

/* The two passes */

static bool prepare(Resize *resize, hbc_error *error) {
    FineState *state = &resize->fine;
    const hbi_resize_plan *size = &resize->plan.size;
    const Blocking unblocked = {1, 1, LARGEST_SHIFT};
    Variant variant = {"fine_across",
                       {{"channels", size->channels},
                        {"bits", resize->out.is_16_bit ? 16 : 8},
                        {"linear", resize->plan.linear}}};
    state->across = context_kernel(resize->worker->context, variant, error);
    state->x.budget = state->y.budget = resize->worker->budget;
    hbi_image shape = {.width = size->x.out_size, .channels = size->channels};
    hbi_window_begin(&state->narrowed, &shape, hbi_row_size(&shape) * sizeof(float),
                     resize->worker->budget);
    state->patch_columns = (hbc_span){0};
    variant.pipeline = "fine_down";
    if (state->across &&
        (!resize->plan.linear || prepare_srgb_tables(state, top_level(resize), error)) &&
        band_build(&state->x, size->filter, size->x, unblocked, error) &&
        band_build(&state->y, size->filter, size->y, unblocked, error))
        state->down = context_kernel(resize->worker->context, variant, error);
    return state->down != NULL;
}

/* Narrows the rows onto the end of the window, whose rows have just these columns of the output. */
static bool narrow(Resize *resize, const hbi_image *rows, hbc_span columns, hbc_error *error) {
    FineState *state = &resize->fine;
    hbi_image room = hbi_window_extend(&state->narrowed, rows->height);
    hbc_array inputs[5] = {picture_array(rows, 0, rows->height),
                           srgb_array(resize, 0, state->srgb_levels)};
    band_arrays(&state->x, (hbc_span){0, state->x.outputs}, inputs + 2);
    hbc_array output = FLOATS(room.pixels, rows->height, resize->out.width, rows->channels);
    output.dims[0].stride = columns.count * rows->channels;
    output.dims[1].window = columns;
    return hbc_kernel_run(state->across, inputs, &output, resize->worker->workspace, error);
}

static bool make_rows(Resize *resize, hbc_span rows, hbc_span columns, hbc_error *error) {
    const hbi_resizing *plan = &resize->plan;
    FineState *state = &resize->fine;
    hbi_image part = hbi_rows(&resize->out, (int)rows.first, (int)rows.count);
    part.pixels += columns.first * part.channels * (part.is_16_bit ? 2 : 1);
    part.width = (int)columns.count;
    int32_t flattens = plan->flattens;
    float background[MOST_CHANNELS] = {0};
    for (int c = 0; flattens && c < 3; c++) {
        double level = plan->background[c] / 255.0;
        background[c] = (float)(top_level(resize) * (plan->linear ? srgb_to_light(level) : level));
    }
    hbc_array inputs[7] = {
        FLOATS(state->narrowed.rows.pixels, plan->size.y.in_size, part.width, part.channels),
        srgb_array(resize, state->srgb_levels, CURVE_STEPS),
        [5] = hbc_dense_array(&flattens, HBC_I32, 0, NULL), FLOATS(background, part.channels)};
    inputs[0].dims[0].window = (hbc_span){state->narrowed.first, state->narrowed.rows.height};
    band_arrays(&state->y, rows, inputs + 2);
    hbc_array output = picture_array(&part, (int)rows.first, resize->out.height);
    return hbc_kernel_run(state->down, inputs, &output, resize->worker->workspace, error);
}

/* The kernel reads the same number of rows for every output, even where their weights are zero. */
static int first_row_for(const Resize *resize, int out_row) {
    return ((const int32_t *)resize->fine.y.first.data)[out_row];
}

static int end_row_for(const Resize *resize, int out_row) {
    return (int)MIN(first_row_for(resize, out_row) + resize->fine.y.taps,
                    resize->plan.size.y.in_size);
}

/* A patch that lies right below the last one shares some narrowed rows with it, which are kept. */
bool fine_make_patch(Resize *resize, const hbi_image *in, int in_first, hbc_span rows,
                     hbc_span columns, hbc_error *error) {
    FineState *state = &resize->fine;
    hbi_row_window *window = &state->narrowed;
    if (!state->down && !prepare(resize, error))
        return false;
    if (columns.first != state->patch_columns.first || columns.count != state->patch_columns.count)
        hbi_window_restart(window, columns.count * in->channels * sizeof(float));
    state->patch_columns = columns;
    int first = first_row_for(resize, (int)rows.first),
        end = end_row_for(resize, (int)(rows.first + rows.count - 1));
    if (!hbi_window_slide(window, first, end - first + HBI_STRIP_ROWS, error))
        return false;
    /* The kernel takes as long over one row as over a whole strip, so it narrows whole strips. */
    int next = first + window->rows.height, missing = MAX(end - next, 0);
    int count = MIN(roundup(missing, HBI_STRIP_ROWS), in_first + in->height - next);
    hbi_image fresh = hbi_rows(in, next - in_first, count);
    if (count > 0 && !narrow(resize, &fresh, columns, error))
        return false;
    /* The caller's rows may stop where the weights do. Zeros then stand in, for this patch only. */
    hbi_image unweighted = hbi_window_extend(window, MAX(missing - count, 0));
    memset(unweighted.pixels, 0, unweighted.height * unweighted.stride);
    bool done = make_rows(resize, rows, columns, error);
    window->rows.height -= unweighted.height;
    return done;
}

/* Streaming */

/* The window gets twice the room that one output row needs, so that its rows seldom move. */
bool fine_begin(Resize *resize, hbc_error *error) {
    if (!prepare(resize, error))
        return false;
    int room = (int)MIN(2 * (resize->fine.y.taps + HBI_STRIP_ROWS), resize->plan.size.y.in_size);
    return hbi_window_slide(&resize->fine.narrowed, 0, room, error);
}

static bool push_batch(Resize *resize, const hbi_image *rows, int first, hbc_error *error) {
    int made = resize->rows_made, end = first + rows->height;
    if (made == resize->out.height || end <= first_row_for(resize, made))
        return true; /* no output needs these rows */
    int top = MIN(first_row_for(resize, made), first);
    hbc_span columns = {0, resize->out.width};
    if (!hbi_window_slide(&resize->fine.narrowed, top, end - top, error) ||
        !narrow(resize, rows, columns, error))
        return false;
    while (resize->rows_made < resize->out.height && end_row_for(resize, resize->rows_made) <= end)
        resize->rows_made++;
    return resize->rows_made == made ||
           make_rows(resize, (hbc_span){made, resize->rows_made - made}, columns, error);
}

bool fine_push(Resize *resize, const hbi_image *rows, hbc_error *error) {
    for (int y = 0; y < rows->height; y += HBI_STRIP_ROWS) {
        hbi_image batch = hbi_rows(rows, y, MIN(rows->height - y, HBI_STRIP_ROWS));
        if (!push_batch(resize, &batch, resize->rows_seen + y, error))
            return false;
    }
    return true;
}

void fine_release(FineState *state) {
    band_release(&state->x);
    band_release(&state->y);
    free(state->srgb_tables);
    hbi_window_release(&state->narrowed);
}
