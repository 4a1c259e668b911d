/* The one resizer. It checks a plan, chooses the method, and hands the rows to that method.
 *
 * Opaque 8-bit pictures take integer.c, and 16 bits and linear light take fine.c. An 8-bit picture
 * with alpha takes integer.c too, which has fine.c make its faint areas again. Pillow's bytes come
 * from exact.c, on request. The choice depends on the plan alone, so every schedule and every
 * number of threads gives the same bytes. */
#include "resize/resizer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    bool (*begin)(Resize *resize, hbc_error *error);
    bool (*push)(Resize *resize, const hbi_image *rows, hbc_error *error);
} methods[] = {
    [HBI_RESIZE_INTEGER] = {integer_begin, integer_push},
    [HBI_RESIZE_FINE] = {fine_begin, fine_push},
    [HBI_RESIZE_EXACT] = {exact_begin, exact_push},
};

/* Choosing */

static bool is_copied(hbi_axis axis) {
    return axis.end - axis.start == axis.out_size && axis.start == floor(axis.start);
}

/* The fine method always narrows the rows first. */
static bool is_wasteful_stretch(const hbi_resize_plan *size) {
    return wastes_a_pass(size, (size->y.end - size->y.start) * size->x.out_size);
}

static void choose_method(Resize *resize) {
    hbi_resizing *plan = &resize->plan;
    resize->has_alpha = plan->size.channels % 2 == 0 && !plan->ignores_alpha;
    resize->weights_alpha = resize->has_alpha;
    resize->guards_faint = false;
    if (plan->method != HBI_RESIZE_AUTO)
        return;
    /* A copy keeps even the colours of clear pixels. */
    resize->weights_alpha &= !is_copied(plan->size.x) || !is_copied(plan->size.y);
    /* Two passes in integers would round colours and alpha to 8 bits between them. */
    bool takes_two_passes =
        !resize->is_whole && (should_narrow_first(&plan->size) || is_wasteful_stretch(&plan->size));
    bool is_fine =
        resize->out.is_16_bit || plan->linear || (resize->weights_alpha && takes_two_passes);
    plan->method = is_fine ? HBI_RESIZE_FINE : HBI_RESIZE_INTEGER;
    /* Only a whole picture can still be such a stretch, whose patches could take gigabytes. */
    resize->guards_faint =
        !is_fine && resize->weights_alpha && !plan->flattens && !is_wasteful_stretch(&plan->size);
}

/* Checking */

static bool check_axis(hbi_axis axis, const char *side, hbc_error *error) {
    enum { LONGEST = INT32_MAX / 8 }; /* leaves room for channels and padding in an i32 */
    if (axis.in_size < 1 || axis.out_size < 1 || axis.in_size > LONGEST || axis.out_size > LONGEST)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "cannot resize a %s of %d to %d: both must be from 1 to %d", side,
                        axis.in_size, axis.out_size, LONGEST);
    const double slack = 1e-6; /* for the caller's rounding */
    if (!(axis.start >= -slack && axis.start < axis.end && axis.end <= axis.in_size + slack))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the stretch from %g to %g is not within a %s of %d", axis.start, axis.end,
                        side, axis.in_size);
    return true;
}

static bool check_plan(const hbi_resizing *plan, hbc_error *error) {
    const hbi_resize_plan *size = &plan->size;
    if (size->channels < 1 || size->channels > MOST_CHANNELS)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "cannot resize %d channels, only 1 to %d",
                        size->channels, MOST_CHANNELS);
    if ((unsigned)size->filter > HBI_FILTER_NEAREST)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "there is no filter number %d", size->filter);
    if ((unsigned)plan->method >= HBC_COUNT(methods))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "there is no method number %d", plan->method);
    return check_axis(size->x, "width", error) && check_axis(size->y, "height", error);
}

/* Returns why the chosen method cannot carry out the plan, or NULL. */
static const char *obstacle_to(const Resize *resize) {
    const hbi_resizing *plan = &resize->plan;
    bool is_fine = plan->method == HBI_RESIZE_FINE, is_exact = plan->method == HBI_RESIZE_EXACT;
    if (!is_fine && (plan->linear || resize->out.is_16_bit))
        return "only the fine method takes 16 bits or linear light";
    if (is_fine && plan->ignores_alpha && plan->size.channels % 2 == 0)
        return "the fine method cannot ignore alpha";
    if (is_exact && plan->flattens)
        return "the exact method cannot flatten";
    if (!is_exact && (plan->left || plan->top))
        return "only the exact method makes a part of the output";
    if (!is_fine && resize->out.on_device &&
        (resize->guards_faint || (resize->has_alpha && plan->flattens)))
        return "for alpha on the device, name the method; only the fine one flattens there";
    return NULL;
}

static bool check_image(const hbi_image *image, int width, int channels, const char *role,
                        hbc_error *error) {
    if (image->width != width || image->channels != channels)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the %s is %d wide with %d channels, where %d with %d is expected", role,
                        image->width, image->channels, width, channels);
    return check_stride(image, role, error);
}

static bool lies_within(int first, int count, hbi_axis axis) {
    return first >= 0 && count >= 1 && count <= axis.out_size - first;
}

static bool check_output(const Resize *resize, hbc_error *error) {
    const hbi_resizing *plan = &resize->plan;
    const hbi_resize_plan *size = &plan->size;
    const hbi_image *out = &resize->out;
    const char *obstacle = obstacle_to(resize);
    if (obstacle)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s", obstacle);
    if (plan->method != HBI_RESIZE_EXACT &&
        (out->width != size->x.out_size || out->height != size->y.out_size))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the output must have the plan's size");
    if (!lies_within(plan->left, out->width, size->x) ||
        !lies_within(plan->top, out->height, size->y))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%d x %d at %d, %d does not lie within %d x %d",
                        out->width, out->height, plan->left, plan->top, size->x.out_size,
                        size->y.out_size);
    return check_image(out, out->width, size->channels, "output", error);
}

/* Only a job on a file has limits. Its picture's shape is not the caller's choice. */
static bool check_stretch(const Resize *resize, hbc_error *error) {
    const hbi_resize_plan *size = &resize->plan.size;
    return !resize->worker->budget || resize->plan.method != HBI_RESIZE_FINE ||
           !is_wasteful_stretch(size) ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "the picture is %d x %d, past the limit for stretching to %d x %d with alpha, "
                    "16 bits or linear light",
                    size->x.in_size, size->y.in_size, size->x.out_size, size->y.out_size);
}

static bool check_rows(const Resize *resize, const hbi_image *rows, hbc_error *error) {
    const hbi_resize_plan *size = &resize->plan.size;
    if (rows->width != size->x.in_size || rows->channels != size->channels ||
        rows->is_16_bit != resize->out.is_16_bit)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the rows must have the plan's width and channels, and the output's depth");
    if (rows->height < 1 || (resize->is_whole && rows->height != size->y.in_size))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the input is %d tall, where %d is expected",
                        rows->height, size->y.in_size);
    if (rows->height > size->y.in_size - resize->rows_seen)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the plan has only %d rows", size->y.in_size);
    if (rows->on_device && !resize->is_whole && resize->plan.method != HBI_RESIZE_FINE)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "rows on the device must be resized whole");
    return check_stride(rows, "input", error);
}

static bool check_begun(const hbi_worker *worker, hbc_error *error) {
    return worker->resize_count > 0 ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "the resizer has no plan yet");
}

/* Running */

static bool reserve_resizes(hbi_worker *worker, size_t count, hbc_error *error) {
    size_t capacity = worker->resize_capacity;
    if (count <= capacity)
        return true;
    Resize *grown = reallocarray(worker->resizes, count, sizeof *grown);
    if (!grown)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    memset(grown + capacity, 0, (count - capacity) * sizeof *grown);
    worker->resizes = grown;
    worker->resize_capacity = count;
    return true;
}

void release_resizes(hbi_worker *worker) {
    for (size_t i = 0; i < worker->resize_capacity; i++) {
        Resize *resize = &worker->resizes[i];
        hbi_window_release(&resize->window);
        integer_release(&resize->integer);
        fine_release(&resize->fine);
        exact_release(&resize->exact);
    }
    free(worker->resizes);
    worker->resizes = NULL;
    worker->resize_count = worker->resize_capacity = 0;
}

static bool begin(hbi_worker *worker, const hbi_resizing *plans, const hbi_image *outputs,
                  size_t count, bool is_whole, hbc_error *error) {
    worker->resize_count = 0;
    if (!reserve_resizes(worker, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        Resize *resize = &worker->resizes[i];
        if (!check_plan(&plans[i], error))
            return false;
        resize->worker = worker;
        resize->plan = plans[i];
        resize->out = outputs[i];
        resize->is_whole = is_whole;
        resize->rows_seen = resize->rows_made = 0;
        resize->fine.down = NULL;
        choose_method(resize);
        if (!check_output(resize, error) || !check_stretch(resize, error) ||
            !methods[resize->plan.method].begin(resize, error))
            return false;
    }
    worker->resize_count = count;
    return true;
}

bool hbi_resize_begin(hbi_worker *worker, const hbi_resizing *plans, const hbi_image *outputs,
                      size_t count, hbc_error *error) {
    return begin(worker, plans, outputs, count, false, error);
}

bool hbi_resize_push(hbi_worker *worker, const hbi_image *rows, hbc_error *error) {
    for (size_t i = 0; i < worker->resize_count; i++) {
        Resize *resize = &worker->resizes[i];
        if (!check_rows(resize, rows, error) ||
            !methods[resize->plan.method].push(resize, rows, error)) {
            worker->resize_count = 0;
            return false;
        }
        resize->rows_seen += rows->height;
    }
    return check_begun(worker, error);
}

bool hbi_resize_whole(hbi_worker *worker, const hbi_resizing *plan, const hbi_image *in,
                      const hbi_image *out, hbc_error *error) {
    return begin(worker, plan, out, 1, true, error) && hbi_resize_push(worker, in, error);
}

bool hbi_exact_input_needed(const hbi_resizing *plan, int width, int height, hbi_rectangle *part,
                            hbc_error *error) {
    if (!check_plan(plan, error))
        return false;
    *part = exact_input_needed(plan, width, height);
    return true;
}

bool hbi_exact_resize_needed(hbi_worker *worker, const hbi_resizing *plan, const hbi_image *in,
                             const hbi_image *out, hbc_error *error) {
    return begin(worker, plan, out, 1, true, error) &&
           exact_resize_needed(worker->resizes, in, error);
}

bool hbi_exact_resize_streamed(hbi_worker *worker, const hbi_resizing *plan, hbi_row_source in,
                               const hbi_image *out, hbc_error *error) {
    return begin(worker, plan, out, 1, true, error) &&
           exact_resize_streamed(worker->resizes, in, error);
}

/* The calls that each stand for one kind of plan */

static bool resize_all(hbi_worker *worker, hbi_resizing plan, const hbi_image *in,
                       const hbi_image *out, hbi_filter filter, hbc_error *error) {
    plan.size = (hbi_resize_plan){{in->width, out->width, 0, in->width},
                                  {in->height, out->height, 0, in->height},
                                  in->channels,
                                  filter};
    return hbi_resize_whole(worker, &plan, in, out, error);
}

bool hbi_resize(hbi_worker *worker, const hbi_image *in, const hbi_image *out, hbi_filter filter,
                hbc_error *error) {
    hbi_resizing plan = {.method = HBI_RESIZE_INTEGER, .ignores_alpha = true};
    return resize_all(worker, plan, in, out, filter, error);
}

bool hbi_resize_with_alpha(hbi_worker *worker, const hbi_image *in, const hbi_image *out,
                           hbi_filter filter, hbc_error *error) {
    return resize_all(worker, (hbi_resizing){.method = HBI_RESIZE_INTEGER}, in, out, filter, error);
}

bool hbi_exact_resize(hbi_worker *worker, const hbi_image *in, const hbi_image *out,
                      hbi_filter filter, int pillow_release, hbc_error *error) {
    hbi_resizing plan = {.method = HBI_RESIZE_EXACT, .pillow_release = pillow_release};
    return resize_all(worker, plan, in, out, filter, error);
}

bool hbi_exact_resize_part(hbi_worker *worker, const hbi_exact_plan *part, const hbi_image *in,
                           const hbi_image *out, hbc_error *error) {
    if (part->has_alpha && part->size.channels % 2)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "alpha needs 2 or 4 channels");
    hbi_resizing plan = {
        part->size,         .method = HBI_RESIZE_EXACT, .ignores_alpha = !part->has_alpha,
        .left = part->left, .top = part->top,           .pillow_release = part->pillow_release};
    return hbi_resize_whole(worker, &plan, in, out, error);
}

bool hbi_fine_resizer_begin(hbi_worker *worker, const hbi_fine_plan *plan, const hbi_image *out,
                            hbc_error *error) {
    hbi_resizing fine = *plan;
    fine.method = HBI_RESIZE_FINE;
    return hbi_resize_begin(worker, &fine, out, 1, error);
}

/* Strips that the caller fetches for itself */

bool hbi_resizer_plan(hbi_worker *worker, const hbi_resize_plan *size, hbc_error *error) {
    hbi_resizing plan = {*size, .method = HBI_RESIZE_INTEGER, .ignores_alpha = true};
    hbi_image shape = {NULL, size->x.out_size, size->y.out_size, size->channels,
                       (ptrdiff_t)size->x.out_size * size->channels};
    if (!begin(worker, &plan, &shape, 1, true, error))
        return false;
    worker->resizes->rows_seen = size->y.in_size; /* there is no output for a push to fill */
    return true;
}

static bool check_strip(const hbi_worker *worker, hbc_span rows, hbc_error *error) {
    if (!check_begun(worker, error))
        return false;
    const Resize *resize = worker->resizes;
    if (resize->plan.method != HBI_RESIZE_INTEGER || !resize->is_whole)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "strips need a plan from hbi_resizer_plan");
    int height = resize->out.height;
    if (rows.first < 0 || rows.count < 0 || rows.count > height - rows.first)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "%" PRId64 " rows from row %" PRId64 " do not lie within an output of %d",
                        rows.count, rows.first, height);
    return true;
}

bool hbi_resizer_rows_needed(const hbi_worker *worker, hbc_span out_rows, hbc_span *in_rows,
                             hbc_error *error) {
    return check_strip(worker, out_rows, error) &&
           integer_rows_needed(&worker->resizes->integer.pass, out_rows, in_rows, error);
}

bool hbi_resizer_run(hbi_worker *worker, const hbi_image *in, int in_first_row,
                     const hbi_image *out, int out_first_row, hbc_error *error) {
    if (!check_strip(worker, (hbc_span){out_first_row, out->height}, error))
        return false;
    if (in->is_16_bit || out->is_16_bit)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "only the fine method takes 16 bits");
    const Resize *resize = worker->resizes;
    const hbi_resize_plan *size = &resize->plan.size;
    return check_image(in, size->x.in_size, size->channels, "input", error) &&
           check_image(out, size->x.out_size, size->channels, "output", error) &&
           integer_run(resize, &resize->integer.pass, in, in_first_row, out, out_first_row, error);
}
