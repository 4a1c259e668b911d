/* The integer method: resize.hb, or alpha_resize.hb where alpha weights the colours.
 *
 * Both kernels go down the columns first, so a strip of output needs whole rows of input. A window
 * holds those, and each strip is made as soon as its last row arrives. For example, 16 rows of a
 * picture that shrinks 4 times need about (16 + 6) x 4 = 88 rows.
 *
 * A great reduction would need most of the picture at once. Its rows are first narrowed to the
 * output's width as they arrive, and the window holds the narrow rows. */
#include "resize/resizer.h"

#include <endian.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* One pass */

static bool plan_pass(const Resize *resize, IntegerPass *pass, hbi_resize_plan size,
                      hbc_error *error) {
    Variant variant = {resize->weights_alpha ? "alpha_resize" : "resize",
                       {{"channels", size.channels}}};
    const hbc_kernel *kernel = context_kernel(resize->worker->context, variant, error);
    if (!kernel)
        return false;
    if (kernel != pass->kernel) {
        hbc_stream_free(pass->stream);
        pass->stream = NULL;
    }
    pass->kernel = kernel;
    const hbc_pipeline *pipeline = hbc_kernel_pipeline(pass->kernel);
    pass->size = size;
    pass->x.budget = pass->y.budget = resize->worker->budget;
    return band_build(&pass->x, size.filter, size.x, blocking_of(pipeline, "x_block"), error) &&
           band_build(&pass->y, size.filter, size.y, blocking_of(pipeline, "y_block"), error);
}

/* Each strip then finds the weights packed, and the rows that it shares with the last interleaved.
 */
static bool begin_stream(IntegerPass *pass, hbc_error *error) {
    if (pass->stream)
        hbc_stream_restart(pass->stream);
    else
        pass->stream = hbc_stream_new(pass->kernel, error);
    return pass->stream != NULL;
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

/* `stream` is NULL unless all runs since it began were on one picture. */
static bool run_pass(const Resize *resize, const IntegerPass *pass, hbc_stream *stream,
                     const hbi_image *in, int in_first, const hbi_image *out, int out_first,
                     hbc_error *error) {
    hbc_array inputs[INPUT_COUNT], output = rows_array(out, out_first, pass->size.y.out_size);
    describe_inputs(pass, in, in_first, (hbc_span){out_first, out->height}, inputs);
    hbc_workspace *workspace = resize->worker->workspace;
    return stream ? hbc_stream_run(stream, inputs, &output, workspace, error)
                  : hbc_kernel_run(pass->kernel, inputs, &output, workspace, error);
}

bool integer_run(const Resize *resize, const IntegerPass *pass, const hbi_image *in, int in_first,
                 const hbi_image *out, int out_first, hbc_error *error) {
    return run_pass(resize, pass, NULL, in, in_first, out, out_first, error);
}

/* Faint areas
 *
 * alpha_resize.hb keeps 14 bits of colour times alpha. Dividing by alpha leaves a colour within a
 * level of float64 where alpha is 16 or more, but up to 8 / alpha levels out below that. Such faint
 * pixels are the fringe of every edge, and there the error shows as 1/30 of a level. But they also
 * make up shadows, glows and watermarks, which may later be made stronger.
 *
 * So the output is cut into fixed blocks, and the fine method makes a block again if it has a faint
 * pixel that is not in the fringe of a solid one. For example, a row of alphas that ends
 * 255 90 0 4 0 is the ringing of an edge, and stays. One that ends 20 15 11 8 5 3 is made again.
 *
 * A block can be judged only once the fringe below it is made, so the blocks lie that much higher
 * than the strips. The loops that judge it are written for the C compiler to vectorise. */

enum {
    BLOCK = HBI_STRIP_ROWS,
    LEAST_SOLID_ALPHA = 16,
    WIDEST_FRINGE = 8,
    TILE = BLOCK + 2 * WIDEST_FRINGE,
};

/* Returns how many pixels of output the ringing of an edge may cover. Enlarging stretches it. */
static int fringe_of(const hbi_resize_plan *size) {
    const double lanczos_radius = 3;
    double step = fmin(fmin(step_of(size->x), step_of(size->y)), 1);
    return (int)fmin(round(lanczos_radius / step), WIDEST_FRINGE);
}

/* Most blocks have none, and this finds that out quickly. */
static bool has_faint_pixel(const hbi_image *out, int top, int left) {
    int channels = out->channels, size = MIN(BLOCK, out->width - left) * channels;
    uint8_t
        least[BLOCK * MOST_CHANNELS]; /* of each column's samples less one, so 0 counts as 255 */
    memset(least, UINT8_MAX, sizeof least);
    for (int y = MAX(top, 0); y < MIN(top + BLOCK, out->height); y++) {
        const uint8_t *samples = hbi_row(out, y) + (ptrdiff_t)left * channels;
        for (int i = 0; i < size; i++)
            least[i] = MIN(least[i], (uint8_t)(samples[i] - 1));
    }
    for (int i = channels - 1; i < size; i += channels)
        if (least[i] + 1 < LEAST_SOLID_ALPHA)
            return true;
    return false;
}

static void copy_alphas(const uint8_t *pixels, int channels, int count, uint8_t *restrict alphas) {
    for (size_t x = 0; channels == 2 && x < (size_t)count; x++) {
        uint16_t pixel;
        memcpy(&pixel, pixels + x * sizeof pixel, sizeof pixel);
        alphas[x] = le16toh(pixel) >> 8;
    }
    for (size_t x = 0; channels == 4 && x < (size_t)count; x++) {
        uint32_t pixel;
        memcpy(&pixel, pixels + x * sizeof pixel, sizeof pixel);
        alphas[x] = le32toh(pixel) >> 24;
    }
}

/* Fills a zeroed tile with the alphas of a block, in its middle, and of the fringe around that. */
static void fill_tile(uint8_t *tile, const hbi_image *out, int top, int left, int fringe) {
    int tile_top = top - WIDEST_FRINGE, tile_left = left - WIDEST_FRINGE;
    int first = MAX(tile_left, 0), count = MIN(tile_left + TILE, out->width) - first;
    for (int y = MAX(top - fringe, 0); y < MIN(top + BLOCK + fringe, out->height); y++)
        copy_alphas(hbi_row(out, y) + (ptrdiff_t)first * out->channels, out->channels, count,
                    tile + (ptrdiff_t)(y - tile_top) * TILE + (first - tile_left));
}

/* Joins each alpha with those within the fringe, `step` apart. The result is solid if any of them
 * is, since LEAST_SOLID_ALPHA is a power of two. */
static void spread(const uint8_t *alphas, ptrdiff_t step, int fringe, uint8_t *restrict joined) {
    for (int k = WIDEST_FRINGE - fringe; k <= WIDEST_FRINGE + fringe; k++)
        for (int i = 0; i < BLOCK * TILE; i++)
            joined[i] |= alphas[k * step + i];
}

static bool is_faint_block(const hbi_image *out, int top, int left, int fringe) {
    if (!has_faint_pixel(out, top, left))
        return false;
    uint8_t tile[TILE * TILE] = {0}, tall[(BLOCK + 1) * TILE] = {0}, around[BLOCK * TILE] = {0};
    fill_tile(tile, out, top, left, fringe);
    spread(tile, TILE, fringe, tall);
    spread(tall, 1, fringe, around);
    for (ptrdiff_t y = 0; y < BLOCK; y++) /* the rest of each row belongs to other blocks */
        memset(around + y * TILE + BLOCK, UINT8_MAX, TILE - BLOCK);
    const uint8_t *own = &tile[WIDEST_FRINGE * TILE + WIDEST_FRINGE];
    uint8_t found = 0;
    for (int i = 0; i < BLOCK * TILE; i++)
        found |= (around[i] < LEAST_SOLID_ALPHA) & (own[i] != 0);
    return found;
}

/* Neighbouring blocks are made together, as one patch. */
static bool remake_faint_blocks(Resize *resize, const hbi_image *in, int in_first, int top,
                                hbc_error *error) {
    const hbi_image *out = &resize->out;
    hbc_span rows = {MAX(top, 0), MIN(top + BLOCK, out->height) - MAX(top, 0)};
    for (int left = 0, right = 0; left < out->width; left = right += BLOCK) {
        while (right < out->width && is_faint_block(out, top, right, resize->integer.fringe))
            right += BLOCK;
        hbc_span columns = {left, MIN(right, out->width) - left};
        if (right > left && !fine_make_patch(resize, in, in_first, rows, columns, error))
            return false;
    }
    return true;
}

/* Adds the input rows of the blocks that start above the strip. */
static hbc_span with_rows_for_blocks(const Resize *resize, hbc_span needed) {
    const Window *windows = resize->integer.pass.y.windows.data;
    int64_t first =
        MIN(needed.first, windows[MAX(resize->rows_made - resize->integer.fringe, 0)].first);
    return (hbc_span){first, needed.first + needed.count - first};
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
    const IntegerPass *pass = &resize->integer.pass;
    hbc_stream *stream = resize->is_whole ? NULL : pass->stream;
    if (!run_pass(resize, pass, stream, in, in_first, &strip, first, error))
        return false;
    if (resize->plan.flattens && resize->has_alpha)
        flatten(&strip, resize->plan.background);
    int fringe = resize->integer.fringe, judged_end = end < resize->out.height ? end - fringe : end;
    for (int top = first - fringe; resize->guards_faint && top < judged_end; top += BLOCK)
        if (!remake_faint_blocks(resize, in, in_first, top, error))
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
    if (strip.count == 0)
        return true;
    if (!integer_rows_needed(&resize->integer.pass, strip, needed, error))
        return false;
    if (resize->guards_faint)
        *needed = with_rows_for_blocks(resize, *needed);
    return hbi_window_slide(&resize->window, (int)needed->first, (int)needed->count, error);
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
    state->fringe = fringe_of(&size);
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
    return begin_stream(&state->pass, error) &&
           (!state->narrows || begin_narrowing(resize, on_device, error)) &&
           move_to_next_strip(resize, error);
}

bool integer_push(Resize *resize, const hbi_image *rows, hbc_error *error) {
    if (resize->is_whole)
        return make_strip(resize, rows, 0, resize->out.height, error);
    return resize->integer.narrows ? narrow_rows(resize, rows, error)
                                   : take_rows(resize, rows, resize->rows_seen, error);
}

void integer_release(IntegerState *state) {
    hbc_stream_free(state->pass.stream);
    band_release(&state->pass.x);
    band_release(&state->pass.y);
    band_release(&state->narrowing.x);
    band_release(&state->narrowing.y);
    hbi_window_release(&state->gathered);
    hbi_window_release(&state->narrowed);
}
