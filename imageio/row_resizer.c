#include "row_resizer.h"

#include "image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    WINDOW_TARGET = 1 << 19,        /* bytes that stay in cache from the copy to the resize */
    DEVICE_WINDOW_TARGET = 1 << 24, /* bytes that are worth a round trip to a GPU */
    WINDOW_LIMIT = 1 << 23,
    WIDEST_FILTER = 6, /* in output pixels */
};

static double input_rows_per_output(const hbi_resize_plan *plan) {
    return (plan->y.end - plan->y.start) / plan->y.out_size;
}

static double input_row_size(const hbi_resize_plan *plan) {
    return (double)plan->x.in_size * plan->channels;
}

bool hbi_wastes_a_pass(const hbi_resize_plan *plan, double pixels_between) {
    enum { HARMLESS = 1 << 26, MOST_WASTE = 16 };
    double in = (double)plan->x.in_size * plan->y.in_size,
           out = (double)plan->x.out_size * plan->y.out_size;
    return pixels_between > fmax(HARMLESS, MOST_WASTE * (in + out));
}

/* The order of the passes shows in the rounding, so this goes by the plan alone: the rows that a
 * kernel asks for may differ between schedules. */
static bool should_narrow_first(const hbi_resize_plan *plan) {
    if (hbi_wastes_a_pass(plan, (plan->x.end - plan->x.start) * plan->y.out_size))
        return true;
    double rows = (HBI_STRIP_ROWS + WIDEST_FILTER) * input_rows_per_output(plan);
    return plan->x.out_size < plan->x.in_size && input_rows_per_output(plan) > 1 &&
           fmin(rows, plan->y.in_size) * input_row_size(plan) > WINDOW_LIMIT;
}

static int choose_strip_height(const hbi_resize_plan *plan, bool on_device) {
    double rows = (on_device ? DEVICE_WINDOW_TARGET : WINDOW_TARGET) /
                  (input_row_size(plan) * input_rows_per_output(plan));
    double strips =
        fmin(rows / HBI_STRIP_ROWS + 0.5, ceil((double)plan->y.out_size / HBI_STRIP_ROWS));
    return HBI_STRIP_ROWS * (int)fmax(strips, 1);
}

/* Drops the rows above those needed, and makes room for the rest. */
static bool slide_window(hbi_row_resizer *rows, hbc_error *error) {
    hbi_image *window = &rows->window;
    int kept = rows->rows_seen > rows->needed.first ? rows->rows_seen - (int)rows->needed.first : 0;
    if (kept > 0)
        memmove(window->pixels, hbi_row(window, window->height - kept), kept * window->stride);
    window->height = kept;

    size_t size = rows->needed.count * window->stride;
    if (size > rows->window_charged) {
        if (!hbi_charge(rows->budget, (int64_t)(size - rows->window_charged)))
            return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        rows->window_charged = size;
    }
    if (size <= rows->window_capacity)
        return true;
    uint8_t *grown = realloc(window->pixels, size);
    if (!grown)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    window->pixels = grown;
    rows->window_capacity = size;
    return true;
}

/* After the last strip comes an empty one. */
static bool move_to_strip(hbi_row_resizer *rows, int64_t first, hbc_error *error) {
    int64_t left = rows->out.height - first;
    rows->strip = (hbc_span){first, left < rows->strip_height ? left : rows->strip_height};
    return left == 0 ||
           (hbi_resizer_rows_needed(rows->resizer, rows->strip, &rows->needed, error) &&
            slide_window(rows, error));
}

static bool plan_with(hbi_resizer **resizer, hbi_context *context, int threads, hbc_budget *budget,
                      const hbi_resize_plan *plan, hbc_error *error) {
    if (!*resizer)
        *resizer = hbi_resizer_new(context, threads, error);
    if (!*resizer)
        return false;
    hbi_resizer_set_budget(*resizer, budget);
    return hbi_resizer_plan(*resizer, plan, error);
}

/* Every filter copies such an axis exactly. */
static hbi_axis unchanged(int size) {
    return (hbi_axis){size, size, 0, size};
}

static bool begin_narrowing(hbi_row_resizer *rows, hbi_context *context, hbi_resize_plan plan,
                            hbc_error *error) {
    bool on_device = hbi_resizer_uses_device(rows->resizer);
    rows->rows_gathered = 0;
    rows->rows_to_come = plan.y.in_size;
    plan.y = unchanged(plan.y.in_size);
    int height = on_device ? choose_strip_height(&plan, true) : HBI_BATCH_ROWS;
    plan.y = unchanged(height);
    hbi_image narrow = {.width = plan.x.out_size, .channels = plan.channels},
              wide = {.width = plan.x.in_size, .channels = plan.channels};
    return plan_with(&rows->narrower, context, 1, rows->budget, &plan, error) &&
           hbi_scratch_like(rows->budget, &narrow, height, &rows->narrowed, error) &&
           (!on_device || hbi_scratch_like(rows->budget, &wide, height, &rows->gathered, error));
}

bool hbi_row_resizer_begin(hbi_row_resizer *rows, hbi_context *context, int threads,
                           hbc_budget *budget, const hbi_resize_plan *plan, const hbi_image *out,
                           hbc_error *error) {
    rows->budget = budget;
    rows->window_charged = 0;
    hbi_resize_plan rest = *plan;
    bool narrows_first = should_narrow_first(plan);
    if (narrows_first)
        rest.x = unchanged(out->width);
    hbi_image_free(&rows->narrowed);
    hbi_image_free(&rows->gathered);
    if (!plan_with(&rows->resizer, context, threads, budget, &rest, error) ||
        (narrows_first && !begin_narrowing(rows, context, *plan, error)))
        return false;
    rows->out = *out;
    rows->strip_height = choose_strip_height(&rest, hbi_resizer_uses_device(rows->resizer));
    rows->window = (hbi_image){rows->window.pixels, rest.x.in_size, 0, rest.channels,
                               (ptrdiff_t)rest.x.in_size * rest.channels};
    rows->rows_seen = 0;
    return move_to_strip(rows, 0, error);
}

static bool strip_is_ready(const hbi_row_resizer *rows) {
    return rows->strip.count > 0 && rows->rows_seen >= rows->needed.first + rows->needed.count;
}

static bool push_row(hbi_row_resizer *rows, const uint8_t *row, hbc_error *error) {
    hbi_image *window = &rows->window;
    if (rows->strip.count > 0 && rows->rows_seen >= rows->needed.first)
        memcpy(hbi_row(window, window->height++), row, hbi_row_size(window));
    rows->rows_seen++;
    while (strip_is_ready(rows)) {
        hbc_span done = rows->strip;
        hbi_image strip = hbi_rows(&rows->out, (int)done.first, (int)done.count);
        if (!hbi_resizer_run(rows->resizer, window, (int)rows->needed.first, &strip,
                             (int)done.first, error) ||
            !move_to_strip(rows, done.first + done.count, error))
            return false;
    }
    return true;
}

static bool push_rows(hbi_row_resizer *rows, const hbi_image *batch, int count, hbc_error *error) {
    if (rows->narrowed.pixels) {
        if (!hbi_resizer_run(rows->narrower, batch, 0, &rows->narrowed, 0, error))
            return false;
        batch = &rows->narrowed;
    }
    for (int y = 0; y < count; y++)
        if (!push_row(rows, hbi_row(batch, y), error))
            return false;
    return true;
}

static bool gather_row(hbi_row_resizer *rows, const uint8_t *row, hbc_error *error) {
    hbi_image *gathered = &rows->gathered;
    memcpy(hbi_row(gathered, rows->rows_gathered++), row, hbi_row_size(gathered));
    rows->rows_to_come--;
    int count = rows->rows_gathered;
    if (count < gathered->height && rows->rows_to_come > 0)
        return true;
    rows->rows_gathered = 0;
    return push_rows(rows, gathered, count, error);
}

bool hbi_row_resizer_push(hbi_row_resizer *rows, const hbi_image *batch, int count,
                          hbc_error *error) {
    if (!rows->gathered.pixels)
        return push_rows(rows, batch, count, error);
    for (int y = 0; y < count; y++)
        if (!gather_row(rows, hbi_row(batch, y), error))
            return false;
    return true;
}

void hbi_row_resizer_release(hbi_row_resizer *rows) {
    hbi_resizer_free(rows->resizer);
    hbi_resizer_free(rows->narrower);
    hbi_image_free(&rows->window);
    hbi_image_free(&rows->gathered);
    hbi_image_free(&rows->narrowed);
}
