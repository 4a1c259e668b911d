/* Prepares the kernels, tables and buffers with which fold.c makes a picture's thumbnails. */
#include "fold/fold.h"

#include "context.h"
#include "hbcore_device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A sum then stays in i32 for any level from -512 to 512. */
enum { LARGEST_X_SHIFT = 19, LARGEST_Y_SHIFT = 16 };
/* Coefficients count eighths of a level, and so many more bits are kept between the kernels. */
enum { FINER_BITS = 3 };

static bool reserve_numbers(const Fold *fold, Reserve *memory, size_t count, hbc_error *error) {
    return reserve_cleared(memory, count * sizeof(int16_t), fold->worker->budget, error);
}

/* Rows that are a power of two apart would compete for the same places in the cache. */
static int stride_for(int columns) {
    return roundup(columns, TILE_COLUMNS) + TILE_COLUMNS / 2;
}

/* Planning the picture */

static bool load_kernels(Fold *fold, hbc_error *error) {
    hbi_context *context = fold->worker->context;
    Variant colour = {"fold_colour", {{"channels", fold->frame->plane_count}}};
    fold->across = context_kernel(context, (Variant){"fold_across"}, error);
    fold->down = fold->across ? context_kernel(context, (Variant){"fold_down"}, error) : NULL;
    fold->colour = fold->down ? context_kernel(context, colour, error) : NULL;
    return fold->colour != NULL;
}

/* YCCK is YCbCr of the inverse of its first three inks. */
static void choose_mix(Fold *fold) {
    static const double of_ycbcr[HBI_MOST_PLANES][HBI_MOST_PLANES] = {
        {1, 0, 1.402}, {1, -0.344136, -0.714136}, {1, 1.772, 0}, {0, 0, 0, 1}};
    const hbi_frame *frame = fold->frame;
    bool is_ycck = frame->colours == HBI_PLANES_YCCK;
    for (int c = 0, count = frame->plane_count; c < count; c++) {
        bool is_inverted = (is_ycck && c < 3) != frame->inverts_inks;
        for (int p = 0; p < count; p++) {
            double share = is_ycck || frame->colours == HBI_PLANES_YCBCR ? of_ycbcr[c][p] : c == p;
            fold->mix[c * count + p] = (int16_t)lround((is_inverted ? -share : share) * (1 << 14));
        }
        fold->greys[c] = is_inverted ? 127 : 128;
    }
}

/* A batch is a multiple of 64 rows of pixels, so that its coefficients usually fill whole tiles. */
static int choose_batch_height(const Fold *fold) {
    enum { PIXEL_ROWS = 64 };
    enum { BYTES_IN_CACHE = 1 << 19, BYTES_WORTH_A_GPU = 1 << 24 };
    const hbi_frame *frame = fold->frame;
    int64_t least = howmany(PIXEL_ROWS, frame->mcu_height), bytes = 0;
    for (int p = 0; p < frame->plane_count; p++)
        bytes += least * fold->batches[p].mcu_height * fold->batches[p].stride * sizeof(int16_t);
    int64_t target = hbc_kernel_uses_device(fold->across) ? BYTES_WORTH_A_GPU : BYTES_IN_CACHE;
    return (int)MIN(least * MAX(target / MAX(bytes, 1), 1), frame->mcu_rows);
}

static bool plan_batches(Fold *fold, const hbi_resizing *plans, size_t count, hbc_error *error) {
    const hbi_frame *frame = fold->frame;
    hbi_frequencies held[HBI_MOST_PLANES];
    hbi_fold_frequencies(frame, plans, count, held);
    for (int p = 0; p < frame->plane_count; p++) {
        int columns = frame->mcu_columns * frame->planes[p].across * held[p].across;
        fold->batches[p] = (Batch){held[p], frame->planes[p].down * held[p].down,
                                   stride_for(columns + HBI_BLOCK_SIDE), fold->batches[p].memory};
    }
    fold->batch_mcu_rows = choose_batch_height(fold);
    for (int p = 0; p < frame->plane_count; p++) {
        Batch *batch = &fold->batches[p];
        size_t rows = (size_t)fold->batch_mcu_rows * batch->mcu_height;
        if (!reserve_numbers(fold, &batch->memory, rows * batch->stride, error))
            return false;
    }
    return true;
}

/* Planning a thumbnail */

static bool build_weights(const Fold *fold, int p, const hbi_resize_plan *plan, Weights *weights,
                          hbc_error *error) {
    const hbi_frame *frame = fold->frame;
    hbi_frequencies held = fold->batches[p].held, shown = frequencies_shown(frame, p, plan);
    int across = upsampling_of(frame, p).across, down = upsampling_of(frame, p).down;
    bool is_smooth = across <= 2 && down <= 2; /* as libjpeg has it */
    PlaneAxis x = {across, is_smooth && across == 2, held.across, shown.across},
              y = {down, is_smooth && down == 2, held.down, shown.down};
    Blocking x_blocking = blocking_of(hbc_kernel_pipeline(fold->across), "x_block"),
             y_blocking = blocking_of(hbc_kernel_pipeline(fold->down), "y_block");
    x_blocking.largest_shift = LARGEST_X_SHIFT;
    y_blocking.largest_shift = LARGEST_Y_SHIFT;
    weights->x.budget = weights->y.budget = fold->worker->budget;
    if (!band_build_folded(&weights->x, plan->filter, plan->x, x, x_blocking, error) ||
        !band_build_folded(&weights->y, plan->filter, plan->y, y, y_blocking, error))
        return false;
    weights->x.shift -= FINER_BITS;
    return true;
}

/* Repeats the steps for each block of a row. A step of 0 drops a frequency that is not shown. */
static bool spread_steps(const Fold *fold, int p, hbi_frequencies shown, Reserve *steps,
                         hbc_error *error) {
    const Batch *batch = &fold->batches[p];
    if (!reserve_numbers(fold, steps, (size_t)batch->held.down * STEP_PERIOD, error))
        return false;
    for (int v = 0; v < batch->held.down; v++) {
        int16_t *row = (int16_t *)steps->data + (ptrdiff_t)v * STEP_PERIOD;
        for (int u = 0; u < batch->held.across; u++) {
            bool is_shown = v < shown.down && u < shown.across && u + v < shown.diagonals;
            row[u] = (int16_t)(is_shown ? fold->frame->planes[p].steps[v * HBI_BLOCK_SIDE + u] : 0);
        }
        for (int filled = batch->held.across; filled < STEP_PERIOD; filled *= 2)
            memcpy(row + filled, row, MIN(filled, STEP_PERIOD - filled) * sizeof *row);
    }
    return true;
}

/* The two planes of colour keep the same frequencies if they are sampled alike. The black of YCCK
 * keeps more than they do. */
static bool has_weights_of_the_one_before(const hbi_frame *frame, int p) {
    const hbi_plane *planes = frame->planes;
    return p == 2 && planes[2].across == planes[1].across && planes[2].down == planes[1].down;
}

static bool plan_plane(const Fold *fold, Thumbnail *thumbnail, int p, const hbi_resize_plan *plan,
                       hbc_error *error) {
    PlaneInMaking *plane = &thumbnail->planes[p];
    bool shares = has_weights_of_the_one_before(fold->frame, p);
    plane->weights = shares ? thumbnail->planes[p - 1].weights : &plane->own_weights;
    if ((!shares && !build_weights(fold, p, plan, &plane->own_weights, error)) ||
        !spread_steps(fold, p, frequencies_shown(fold->frame, p, plan), &plane->steps, error))
        return false;
    if (!plane->narrowing)
        plane->narrowing = hbc_stream_new(fold->across, error);
    if (!plane->narrowing)
        return false;
    hbc_stream_restart(plane->narrowing);
    hbi_image shape = {NULL, padded_width(thumbnail), .channels = 1, .is_16_bit = true};
    hbi_window_begin(&plane->narrowed, &shape, stride_for(shape.width) * sizeof(int16_t),
                     fold->worker->budget);
    return true;
}

static bool plan_thumbnails(Fold *fold, const hbi_resizing *plans, const hbi_image *outputs,
                            hbc_error *error) {
    size_t widest = 0;
    for (size_t i = 0; i < fold->count; i++) {
        Thumbnail *thumbnail = &fold->thumbnails[i];
        thumbnail->out = outputs[i];
        thumbnail->rows_made = 0;
        widest = MAX(widest, (size_t)padded_width(thumbnail));
        for (int p = 0; p < fold->frame->plane_count; p++)
            if (!plan_plane(fold, thumbnail, p, &plans[i].size, error))
                return false;
    }
    fold->strip_rows = (hbc_kernel_uses_device(fold->down) ? 32 : 4) * HBI_STRIP_ROWS;
    return reserve_numbers(fold, &fold->strip, widest * fold->strip_rows * fold->frame->plane_count,
                           error);
}

/* The memory that a worker keeps */

static Fold *fold_of(hbi_worker *worker, size_t count) {
    if (worker->fold && worker->fold->capacity < count)
        release_fold(worker);
    if (!worker->fold) {
        worker->fold = calloc(1, sizeof(Fold) + count * sizeof(Thumbnail));
        if (worker->fold)
            worker->fold->capacity = count;
    }
    return worker->fold;
}

Fold *plan_fold(hbi_worker *worker, const hbi_frame *frame, const hbi_resizing *plans,
                const hbi_image *outputs, size_t count, hbc_error *error) {
    Fold *fold = fold_of(worker, count);
    if (!fold) {
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    fold->worker = worker;
    fold->frame = frame;
    fold->count = count;
    choose_mix(fold);
    bool is_planned = load_kernels(fold, error) && plan_batches(fold, plans, count, error) &&
                      plan_thumbnails(fold, plans, outputs, error);
    return is_planned ? fold : NULL;
}

static void release_plane(PlaneInMaking *plane) {
    band_release(&plane->own_weights.x);
    band_release(&plane->own_weights.y);
    hbc_stream_free(plane->narrowing);
    free(plane->steps.data);
    hbi_window_release(&plane->narrowed);
}

void release_fold(hbi_worker *worker) {
    Fold *fold = worker->fold;
    if (!fold)
        return;
    for (int p = 0; p < HBI_MOST_PLANES; p++) {
        free(fold->batches[p].memory.data);
        for (size_t i = 0; i < fold->capacity; i++)
            release_plane(&fold->thumbnails[i].planes[p]);
    }
    free(fold->strip.data);
    free(fold);
    worker->fold = NULL;
}
