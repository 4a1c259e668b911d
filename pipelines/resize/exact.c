/* The exact method, which gives the bytes of Pillow's resize.
 *
 * Pillow makes one pass for each side that changes, and rounds to 8 bits between them. With alpha
 * it multiplies the colours by it before, and divides after. So an RGBA picture takes four kernels:
 * exact_alpha, exact_across, exact_down and exact_alpha again. */
#include "resize/resizer.h"

#include <stdlib.h>
#include <sys/param.h>

typedef enum { MULTIPLY, ACROSS, DOWN, DIVIDE } Pass;

typedef struct {
    Pass items[4];
    int count;
} Passes;

bool hbi_parse_pillow_release(const char *text, int *release, hbc_error *error) {
    char *end = NULL;
    long major = strtol(text, &end, 10), minor = *end == '.' ? strtol(end + 1, &end, 10) : 0;
    if (major < 1 || major > 99 || minor < 0 || minor > 99 || (*end != '\0' && *end != '.'))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "'%s' is not a release of Pillow, such as 12.3 or 13", text);
    *release = (int)(100 * major + minor);
    return true;
}

/* The order of the passes */

static bool changes(hbi_axis axis) {
    return axis.out_size != axis.in_size || axis.start != 0 || axis.end != axis.in_size;
}

/* A side that does not change draws on no neighbours. */
static hbi_filter filter_along(const hbi_resize_plan *size, hbi_axis axis) {
    return changes(axis) ? size->filter : HBI_FILTER_NEAREST;
}

/* With nothing to change, the vertical pass is the copy. */
static bool goes_down(const hbi_resize_plan *size) {
    return changes(size->y) || !changes(size->x);
}

static bool goes_down_first(const hbi_resizing *plan) {
    int release = plan->pillow_release ? plan->pillow_release : HBI_USUAL_PILLOW;
    hbi_axis x = plan->size.x, y = plan->size.y;
    if (release < 1202 || y.out_size >= y.in_size)
        return false;
    return release < 1300 ? y.in_size > 100 * (int64_t)x.in_size
                          : y.in_size - y.out_size > 2 * (x.in_size - x.out_size);
}

static Passes passes_of(const Resize *resize) {
    const hbi_resize_plan *size = &resize->plan.size;
    bool weights = resize->has_alpha && size->filter != HBI_FILTER_NEAREST &&
                   (changes(size->x) || changes(size->y));
    bool is_down_first = goes_down_first(&resize->plan);
    Passes passes = {0};
    if (weights)
        passes.items[passes.count++] = MULTIPLY;
    if (is_down_first)
        passes.items[passes.count++] = DOWN;
    if (changes(size->x))
        passes.items[passes.count++] = ACROSS;
    if (!is_down_first && goes_down(size))
        passes.items[passes.count++] = DOWN;
    if (weights)
        passes.items[passes.count++] = DIVIDE;
    return passes;
}

/* Running them */

static const hbc_kernel *kernel_of(const Resize *resize, Pass pass, hbc_error *error) {
    hbc_setting channels = {"channels", resize->out.channels};
    Variant variant = {"exact_alpha", {channels, {"divides", pass == DIVIDE}}};
    if (pass == ACROSS)
        variant = (Variant){"exact_across", {channels}};
    if (pass == DOWN)
        variant = (Variant){"exact_down"};
    return context_kernel(resize->worker->context, variant, error);
}

static bool build_band(Resize *resize, Pass pass, hbc_span outputs, hbc_error *error) {
    const hbc_kernel *kernel = kernel_of(resize, pass, error);
    if (!kernel)
        return false;
    const hbi_resize_plan *size = &resize->plan.size;
    Band *band = pass == ACROSS ? &resize->exact.x : &resize->exact.y;
    band->budget = resize->worker->budget;
    Blocking blocking =
        blocking_of(hbc_kernel_pipeline(kernel), pass == ACROSS ? "x_block" : "y_block");
    hbi_axis axis = pass == ACROSS ? size->x : size->y;
    return band_build_exactly(band, filter_along(size, axis), axis, outputs, blocking, error);
}

static bool reserve_on_device(ExactState *state, Reserve *memory, size_t bytes, hbc_error *error) {
    if (bytes <= memory->capacity)
        return true;
    if (!state->device)
        state->device = hbc_device_open(error);
    if (!state->device)
        return false;
    if (memory->data)
        hbc_device_free(state->device, HBC_MEMORY_DEVICE, memory->data);
    memory->data = hbc_device_allocate(state->device, HBC_MEMORY_DEVICE, bytes, error);
    memory->capacity = memory->data ? bytes : 0;
    return memory->data != NULL;
}

/* Makes room for what a pass makes of `image`, and turns `image` into that. It stays on the device
 * if it is there. */
static bool make_room(Resize *resize, Pass pass, int slot, hbi_image *image, hbc_error *error) {
    enum { CACHE_LINE = 64 };
    ExactState *state = &resize->exact;
    image->width = pass == ACROSS ? resize->out.width : image->width;
    image->height = pass == DOWN ? resize->out.height : image->height;
    image->stride = (ptrdiff_t)(hbi_row_size(image) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    size_t bytes = image->stride * image->height;
    Reserve *memory = image->on_device ? &state->on_device[slot] : &state->on_host[slot];
    bool has_room = image->on_device ? reserve_on_device(state, memory, bytes, error)
                                     : hbi_charge(resize->worker->budget, (int64_t)bytes, error) &&
                                           (reserve(memory, bytes, 1) ||
                                            hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory"));
    image->pixels = memory->data;
    return has_room;
}

static bool run_pass(const Resize *resize, Pass pass, const hbi_image *in, const hbi_image *out,
                     hbc_error *error) {
    const hbc_kernel *kernel = kernel_of(resize, pass, error);
    bool has_band = pass == ACROSS || pass == DOWN;
    hbc_array (*array_of)(const hbi_image *, int, int) = has_band ? rows_array : picture_array;
    hbc_array inputs[4] = {array_of(in, 0, in->height)}, output = array_of(out, 0, out->height);
    const Band *band = pass == ACROSS ? &resize->exact.x : &resize->exact.y;
    if (has_band)
        band_arrays(band, (hbc_span){0, band->outputs}, inputs + 1);
    return kernel && hbc_kernel_run(kernel, inputs, &output, resize->worker->workspace, error);
}

hbi_rectangle exact_input_needed(const hbi_resizing *plan, int width, int height) {
    const hbi_resize_plan *size = &plan->size;
    return (hbi_rectangle){
        band_exact_inputs(filter_along(size, size->y), size->y, (hbc_span){plan->top, height}),
        band_exact_inputs(filter_along(size, size->x), size->x, (hbc_span){plan->left, width})};
}

static bool build_bands(Resize *resize, hbc_error *error) {
    const hbi_resizing *plan = &resize->plan;
    hbc_span columns = {plan->left, resize->out.width}, rows = {plan->top, resize->out.height};
    return (!changes(plan->size.x) || build_band(resize, ACROSS, columns, error)) &&
           (!goes_down(&plan->size) || build_band(resize, DOWN, rows, error));
}

/* Turns `image` into the place for what that pass makes of it. */
static bool find_place(Resize *resize, Passes passes, int index, hbi_image *image,
                       hbc_error *error) {
    if (index + 1 < passes.count)
        return make_room(resize, passes.items[index], index % 2, image, error);
    *image = resize->out;
    return true;
}

static bool run_passes_from(Resize *resize, int first, hbi_image from, hbc_error *error) {
    Passes passes = passes_of(resize);
    for (int i = first; i < passes.count; i++) {
        hbi_image to = from;
        if (!find_place(resize, passes, i, &to, error) ||
            !run_pass(resize, passes.items[i], &from, &to, error))
            return false;
        from = to;
    }
    return true;
}

bool exact_resize_needed(Resize *resize, const hbi_image *in, hbc_error *error) {
    return build_bands(resize, error) && run_passes_from(resize, 0, *in, error);
}

/* Each run of the horizontal pass lays its weights out anew, so strips are as tall as still stays
 * in the cache. */
static int strip_height(const hbi_image *in, Pass first) {
    enum { STRIP_BYTES = 384 << 10, LEAST_ROWS = 2 * HBI_STRIP_ROWS };
    int rows = (int)(STRIP_BYTES / hbi_row_size(in)) / HBI_STRIP_ROWS * HBI_STRIP_ROWS;
    return first == DOWN ? in->height : MIN(MAX(rows, LEAST_ROWS), in->height);
}

bool exact_resize_streamed(Resize *resize, hbi_row_source in, hbc_error *error) {
    hbi_rectangle part = exact_input_needed(&resize->plan, resize->out.width, resize->out.height);
    hbi_image shape = {NULL, (int)part.columns.count, (int)part.rows.count, resize->out.channels},
              made = shape;
    Passes passes = passes_of(resize);
    Pass first = passes.items[0];
    int step = strip_height(&shape, first);
    hbi_window_begin(&resize->window, &shape, hbi_row_size(&shape), resize->worker->budget);
    bool flowing = build_bands(resize, error) && find_place(resize, passes, 0, &made, error);
    for (int y = 0; flowing && y < shape.height; y += step) {
        if (!hbi_window_slide(&resize->window, y, step, error))
            return false;
        hbi_image strip = hbi_window_extend(&resize->window, MIN(step, shape.height - y)),
                  to = first == DOWN ? made : hbi_rows(&made, y, strip.height);
        flowing = in.read(in.state, &strip) && run_pass(resize, first, &strip, &to, error);
    }
    return flowing && run_passes_from(resize, 1, made, error);
}

static bool resize_picture(Resize *resize, const hbi_image *in, hbc_error *error) {
    hbi_rectangle part = exact_input_needed(&resize->plan, resize->out.width, resize->out.height);
    hbi_image needed = hbi_rows(in, (int)part.rows.first, (int)part.rows.count);
    needed.pixels += part.columns.first * in->channels;
    needed.width = (int)part.columns.count;
    return exact_resize_needed(resize, &needed, error);
}

/* The method */

bool exact_begin(Resize *resize, hbc_error *error) {
    const hbi_resize_plan *size = &resize->plan.size;
    hbi_image shape = {.width = size->x.in_size, .channels = size->channels};
    hbi_window_begin(&resize->window, &shape, hbi_row_size(&shape), resize->worker->budget);
    return resize->is_whole || hbi_window_slide(&resize->window, 0, size->y.in_size, error);
}

bool exact_push(Resize *resize, const hbi_image *rows, hbc_error *error) {
    if (resize->is_whole)
        return resize_picture(resize, rows, error);
    hbi_image room = hbi_window_extend(&resize->window, rows->height);
    hbi_copy_rows(rows, &room, 0);
    return resize->window.rows.height < resize->plan.size.y.in_size ||
           resize_picture(resize, &resize->window.rows, error);
}

void exact_release(ExactState *state) {
    for (size_t i = 0; i < HBC_COUNT(state->on_host); i++) {
        free(state->on_host[i].data);
        if (state->on_device[i].data)
            hbc_device_free(state->device, HBC_MEMORY_DEVICE, state->on_device[i].data);
    }
    hbc_device_close(state->device);
    band_release(&state->x);
    band_release(&state->y);
}
