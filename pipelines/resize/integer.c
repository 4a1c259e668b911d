/* The integer method: resize.hb, or alpha_resize.hb where alpha weights the colours.
 *
 * Both kernels go down the columns first, so a strip of output needs whole rows of input. A window
 * holds those, and each strip is made as soon as its last row arrives. For example, 16 rows of a
 * picture that shrinks 4 times need about (16 + 6) x 4 = 88 rows.
 *
 * A great reduction would need most of the picture at once. Its rows are first narrowed to the
 * output's width as they arrive, and the window holds the narrow rows. */
#include "resize/resizer.h"

#include <math.h>
#include <sys/param.h>

/* Returns the distance between outputs, in inputs. */
static double step_of(hbi_axis axis) {
    return (axis.end - axis.start) / axis.out_size;
}

/* One pass */

static bool plan_pass(const Resize *resize, IntegerPass *pass, hbi_resize_plan size,
                      hbc_error *error) {
    Variant variant = {resize->weights_alpha ? "alpha_resize" : "resize",
                       {{"channels", size.channels}}};
    pass->kernel = context_kernel(resize->worker->context, variant, error);
    if (!pass->kernel)
        return false;
    const hbc_pipeline *pipeline = hbc_kernel_pipeline(pass->kernel);
    pass->size = size;
    pass->x.budget = pass->y.budget = resize->worker->budget;
    return band_build(&pass->x, size.filter, size.x, blocking_of(pipeline, "x_block"), error) &&
           band_build(&pass->y, size.filter, size.y, blocking_of(pipeline, "y_block"), error);
}

/* These are in the order of resize.hb. */
enum { PIXELS, Y_BAND, X_BAND = Y_BAND + 3, INPUT_COUNT = X_BAND + 3 };

static void describe_inputs(const IntegerPass *pass, const hbi_image *in, int first_row,
                            hbc_span out_rows, hbc_array *inputs) {
    inputs[PIXELS] = rows_array(in, first_row, pass->size.y.in_size);
    band_arrays(&pass->y, out_rows, inputs + Y_BAND);
    band_arrays(&pass->x, (hbc_span){0, pass->x.outputs}, inputs + X_BAND);
}

bool integer_rows_needed(const IntegerPass *pass, hbc_span out_rows, hbc_span *in_rows,
                         hbc_error *error) {
    const hbi_resize_plan *size = &pass->size;
    hbi_image in = {NULL, size->x.in_size, 0, size->channels},
              out = {NULL, size->x.out_size, (int)out_rows.count, size->channels};
    hbc_array inputs[INPUT_COUNT], output = rows_array(&out, (int)out_rows.first, size->y.out_size);
    describe_inputs(pass, &in, 0, out_rows, inputs);
    hbc_span needed[2];
    if (!hbc_input_needed(hbc_kernel_pipeline(pass->kernel), inputs, &output, PIXELS, needed,
                          error))
        return false;
    *in_rows = needed[0];
    return true;
}

bool integer_run(const Resize *resize, const IntegerPass *pass, const hbi_image *in, int in_first,
                 const hbi_image *out, int out_first, hbc_error *error) {
    hbc_array inputs[INPUT_COUNT], output = rows_array(out, out_first, pass->size.y.out_size);
    describe_inputs(pass, in, in_first, (hbc_span){out_first, out->height}, inputs);
    return hbc_kernel_run(pass->kernel, inputs, &output, resize->worker->workspace, error);
}

/* Faint areas
 *
 * alpha_resize.hb keeps 14 bits of colour times alpha. Dividing by alpha leaves a colour within a
 * level of float64 where alpha is 16 or more, but up to 8 / alpha levels out below that. This is no
 * loss in the fringe of an edge, where it shows as 1/30 of a level. But a watermark or a veil has
 * only faint pixels, and may later be made stronger.
 *
 * So the output is cut into fixed blocks, and the fine method makes a block again if its faint
 * pixels cover more than the solid ones do, both in the block and in the input that it draws on.
 * The second test spares a block that catches only the fringe of an edge next door. */

enum { BLOCK = HBI_STRIP_ROWS, LEAST_SOLID_ALPHA = 16, WIDEST_PATCH = 16 * BLOCK };

typedef struct {
    int64_t faint, solid;
} AlphaCounts;

static AlphaCounts count_alphas(const hbi_image *image, hbc_span rows, hbc_span columns) {
    int64_t visible = 0, solid = 0, step = image->channels;
    for (int64_t y = rows.first; y < rows.first + rows.count; y++) {
        const uint8_t *alphas = hbi_row(image, (int)y) + (columns.first + 1) * step - 1;
        for (int64_t x = 0; x < columns.count; x++) {
            visible += alphas[x * step] != 0;
            solid += alphas[x * step] >= LEAST_SOLID_ALPHA;
        }
    }
    return (AlphaCounts){visible - solid, solid};
}

/* Returns the inputs that have a weight in some outputs, which no schedule changes. */
static hbc_span inputs_of(const Band *band, hbc_span outputs) {
    const Window *first = (const Window *)band->windows.data + outputs.first,
                 *last = first + outputs.count - 1;
    return (hbc_span){first->first, last->first + last->count - first->first};
}

static bool is_faint_block(const Resize *resize, const hbi_image *in, int in_first, hbc_span rows,
                           int left) {
    hbc_span columns = {left, MIN(BLOCK, resize->out.width - left)};
    AlphaCounts made = count_alphas(&resize->out, rows, columns);
    if (made.faint <= made.solid)
        return false;
    const IntegerPass *pass = &resize->integer.pass;
    hbc_span in_rows = inputs_of(&pass->y, rows);
    in_rows.first -= in_first;
    AlphaCounts given = count_alphas(in, in_rows, inputs_of(&pass->x, columns));
    return (double)made.faint * step_of(pass->size.x) * step_of(pass->size.y) > (double)given.solid;
}

/* Neighbouring blocks are made together, as one patch. */
static bool remake_faint_blocks(Resize *resize, const hbi_image *in, int in_first, hbc_span rows,
                                hbc_error *error) {
    int width = resize->out.width;
    for (int left = 0, right = 0; left < width; left = right = MAX(right, left + BLOCK)) {
        while (right < MIN(width, left + WIDEST_PATCH) &&
               is_faint_block(resize, in, in_first, rows, right))
            right += BLOCK;
        hbc_span columns = {left, MIN(right, width) - left};
        if (right > left && !fine_make_patch(resize, in, in_first, rows, columns, error))
            return false;
    }
    return true;
}

static void flatten(const hbi_image *rows, const uint8_t *background) {
    int colours = rows->channels - 1;
    for (int y = 0; y < rows->height; y++) {
        uint8_t *pixel = hbi_row(rows, y);
        for (int x = 0; x < rows->width; x++, pixel += rows->channels) {
            int shown = pixel[colours], behind = UINT8_MAX - shown;
            for (int c = 0; behind > 0 && c < colours; c++)
                pixel[c] = (pixel[c] * shown + background[c] * behind + UINT8_MAX / 2) / UINT8_MAX;
            pixel[colours] = UINT8_MAX;
        }
    }
}

/* Makes the next rows of the output. All but the last call must make a multiple of BLOCK. */
static bool make_strip(Resize *resize, const hbi_image *in, int in_first, int count,
                       hbc_error *error) {
    int first = resize->rows_made, end = first + count;
    hbi_image strip = hbi_rows(&resize->out, first, count);
    resize->rows_made = end;
    if (!integer_run(resize, &resize->integer.pass, in, in_first, &strip, first, error))
        return false;
    if (resize->plan.flattens && resize->has_alpha)
        flatten(&strip, resize->plan.background);
    for (int y = first; resize->guards_faint && y < end; y += BLOCK)
        if (!remake_faint_blocks(resize, in, in_first, (hbc_span){y, MIN(BLOCK, end - y)}, error))
            return false;
    return true;
}

/* Streaming */

enum {
    WINDOW_TARGET = 1 << 19,        /* bytes that stay in cache from the copy to the resize */
    DEVICE_WINDOW_TARGET = 1 << 24, /* bytes that are worth a round trip to a GPU */
    WINDOW_LIMIT = 1 << 23,
    WIDEST_FILTER = 6, /* in output pixels */
};

static double input_row_size(const hbi_resize_plan *size) {
    return (double)size->x.in_size * size->channels;
}

bool wastes_a_pass(const hbi_resize_plan *size, double pixels_between) {
    enum { HARMLESS = 1 << 26, MOST_WASTE = 16 };
    double in = (double)size->x.in_size * size->y.in_size,
           out = (double)size->x.out_size * size->y.out_size;
    return pixels_between > fmax(HARMLESS, MOST_WASTE * (in + out));
}

/* The order of the passes shows in the rounding, so this goes by the plan alone: the rows that a
 * kernel asks for may differ between schedules. */
bool should_narrow_first(const hbi_resize_plan *size) {
    if (wastes_a_pass(size, (size->x.end - size->x.start) * size->y.out_size))
        return true;
    double rows = (HBI_STRIP_ROWS + WIDEST_FILTER) * step_of(size->y);
    return size->x.out_size < size->x.in_size && step_of(size->y) > 1 &&
           fmin(rows, size->y.in_size) * input_row_size(size) > WINDOW_LIMIT;
}

static int choose_strip_height(const hbi_resize_plan *size, bool on_device) {
    double rows = (on_device ? DEVICE_WINDOW_TARGET : WINDOW_TARGET) /
                  (input_row_size(size) * step_of(size->y));
    double strips =
        fmin(rows / HBI_STRIP_ROWS + 0.5, ceil((double)size->y.out_size / HBI_STRIP_ROWS));
    return HBI_STRIP_ROWS * (int)fmax(strips, 1);
}

static int next_strip_height(const Resize *resize) {
    return MIN(resize->out.height - resize->rows_made, resize->integer.strip_height);
}

static bool move_to_next_strip(Resize *resize, hbc_error *error) {
    hbc_span strip = {resize->rows_made, next_strip_height(resize)};
    hbc_span *needed = &resize->integer.needed;
    return strip.count == 0 ||
           (integer_rows_needed(&resize->integer.pass, strip, needed, error) &&
            hbi_window_slide(&resize->window, (int)needed->first, (int)needed->count, error));
}

/* Takes those of the rows that a strip needs, and makes each strip that they complete. */
static bool take_rows(Resize *resize, const hbi_image *rows, int first, hbc_error *error) {
    hbi_row_window *window = &resize->window;
    while (next_strip_height(resize) > 0) {
        int next = window->first + window->rows.height;
        int missing = (int)resize->integer.needed.count - window->rows.height;
        int count = MIN(missing, first + rows->height - next);
        if (count > 0) {
            hbi_image from = hbi_rows(rows, next - first, count),
                      to = hbi_window_extend(window, count);
            hbi_copy_rows(&from, &to, 0);
        }
        if (count < missing)
            return true;
        if (!make_strip(resize, &window->rows, window->first, next_strip_height(resize), error) ||
            !move_to_next_strip(resize, error))
            return false;
    }
    return true;
}

/* Narrowing first */

/* Every filter copies such an axis exactly. */
static hbi_axis unchanged(int size) {
    return (hbi_axis){size, size, 0, size};
}

static void begin_window(const Resize *resize, hbi_row_window *window, int width) {
    hbi_image shape = {.width = width, .channels = resize->out.channels};
    hbi_window_begin(window, &shape, hbi_row_size(&shape), resize->worker->budget);
}

static bool begin_narrowing(Resize *resize, bool on_device, hbc_error *error) {
    IntegerState *state = &resize->integer;
    hbi_resize_plan size = resize->plan.size;
    size.y = unchanged(size.y.in_size);
    state->batch_height = on_device ? choose_strip_height(&size, true) : HBI_STRIP_ROWS;
    size.y = unchanged(state->batch_height);
    begin_window(resize, &state->gathered, size.x.in_size);
    begin_window(resize, &state->narrowed, size.x.out_size);
    return plan_pass(resize, &state->narrowing, size, error) &&
           hbi_window_slide(&state->narrowed, 0, state->batch_height, error);
}

/* Only the last batch may be short, and its pass then gets vertical weights of that height. */
static bool narrow_batch(Resize *resize, const hbi_image *batch, int first, hbc_error *error) {
    IntegerState *state = &resize->integer;
    IntegerPass *pass = &state->narrowing;
    if (batch->height < state->batch_height) {
        pass->size.y = unchanged(batch->height);
        Blocking blocking = blocking_of(hbc_kernel_pipeline(pass->kernel), "y_block");
        if (!band_build(&pass->y, pass->size.filter, pass->size.y, blocking, error))
            return false;
    }
    hbi_image narrowed = hbi_rows(&state->narrowed.rows, 0, batch->height);
    return integer_run(resize, pass, batch, 0, &narrowed, 0, error) &&
           take_rows(resize, &narrowed, first, error);
}

/* Rows that do not fill a batch are gathered until they do, as they always are for a GPU. */
static bool narrow_rows(Resize *resize, const hbi_image *rows, hbc_error *error) {
    hbi_row_window *gathered = &resize->integer.gathered;
    for (int y = 0, count = 0; y < rows->height; y += count) {
        int first = resize->rows_seen + y - (resize->rows_seen + y) % resize->integer.batch_height;
        int height = MIN(resize->integer.batch_height, resize->plan.size.y.in_size - first);
        count = MIN(first + height - resize->rows_seen, rows->height) - y;
        hbi_image batch = hbi_rows(rows, y, count);
        if (count < height) {
            if (!hbi_window_slide(gathered, first, height, error))
                return false;
            hbi_image room = hbi_window_extend(gathered, count);
            hbi_copy_rows(&batch, &room, 0);
            batch = gathered->rows;
        }
        if (batch.height == height && !narrow_batch(resize, &batch, first, error))
            return false;
    }
    return true;
}

/* The method */

bool integer_begin(Resize *resize, hbc_error *error) {
    IntegerState *state = &resize->integer;
    hbi_resize_plan size = resize->plan.size;
    state->narrows = !resize->is_whole && should_narrow_first(&size);
    if (state->narrows)
        size.x = unchanged(size.x.out_size);
    if (!plan_pass(resize, &state->pass, size, error))
        return false;
    if (resize->is_whole)
        return true;
    bool on_device = hbc_kernel_uses_device(state->pass.kernel);
    state->strip_height = choose_strip_height(&size, on_device);
    begin_window(resize, &resize->window, size.x.in_size);
    return (!state->narrows || begin_narrowing(resize, on_device, error)) &&
           move_to_next_strip(resize, error);
}

bool integer_push(Resize *resize, const hbi_image *rows, hbc_error *error) {
    if (resize->is_whole)
        return make_strip(resize, rows, 0, resize->out.height, error);
    return resize->integer.narrows ? narrow_rows(resize, rows, error)
                                   : take_rows(resize, rows, resize->rows_seen, error);
}

void integer_release(IntegerState *state) {
    band_release(&state->pass.x);
    band_release(&state->pass.y);
    band_release(&state->narrowing.x);
    band_release(&state->narrowing.y);
    hbi_window_release(&state->gathered);
    hbi_window_release(&state->narrowed);
}
