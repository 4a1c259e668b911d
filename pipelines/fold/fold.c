/* From a JPEG's coefficients to thumbnails, with no picture in between.
 *
 * The inverse DCT, the upsampling of colour and the resize are all linear and separable. So a plane
 * of the thumbnail is Wy C Wx', where C is the matrix of the plane's coefficients and each W is the
 * three in one along an axis. High frequencies get almost no weight, so C holds only the low ones.
 * For example, 4000 x 3000 pixels are 500 x 375 blocks. Reduced 16 times, each block keeps 3 x 3
 * frequencies, and C is 1500 x 1125.
 *
 * C arrives a batch of rows at a time, and fold_across.hb narrows those at once, so only narrow
 * rows wait in a window. When every plane has the rows for a strip of output, fold_down.hb makes
 * that strip of each, and fold_colour.hb mixes them into pixels. */
#include "fold/fold.h"

#include "pictures.h"

#include <sys/param.h>

/* Describes some rows of a matrix that is `height` tall in all. */
static hbc_array matrix_rows(void *data, hbc_span rows, int height, int width, int64_t stride) {
    hbc_array array = hbc_dense_array(data, HBC_I16, 2, (int64_t[]){height, width});
    array.dims[0].stride = stride;
    array.dims[0].window = rows;
    return array;
}

/* Making a thumbnail */

static int height_of_matrix(const Fold *fold, int p) {
    return fold->frame->mcu_rows * fold->batches[p].mcu_height;
}

static int first_row_read(const Band *band, int output) {
    return ((const int32_t *)band->first.data)[output / band->block] * band->group;
}

static int end_of_rows_read(const Band *band, int output) {
    return first_row_read(band, output) + (int)band->taps;
}

/* Adds the batch to the plane's window, unless the rest of the thumbnail reads none of it. */
static bool narrow(const Fold *fold, Thumbnail *thumbnail, int p, hbc_span mcu_rows,
                   hbc_error *error) {
    const Batch *batch = &fold->batches[p];
    PlaneInMaking *plane = &thumbnail->planes[p];
    const Band *x = &plane->weights->x, *y = &plane->weights->y;
    hbc_span rows = {mcu_rows.first * batch->mcu_height, mcu_rows.count * batch->mcu_height};
    int end = (int)(rows.first + rows.count), needed = first_row_read(y, thumbnail->rows_made);
    if (end <= needed || rows.first >= end_of_rows_read(y, thumbnail->out.height - 1))
        return true;
    int first = MIN(needed, (int)rows.first), height = height_of_matrix(fold, p);
    if (!hbi_window_slide(&plane->narrowed, first, end - first, error))
        return false;
    hbi_image room = hbi_window_extend(&plane->narrowed, (int)rows.count);
    hbc_array inputs[5] = {
        matrix_rows(batch->memory.data, rows, height, batch->stride, batch->stride),
        hbc_dense_array(plane->steps.data, HBC_I16, 2, (int64_t[]){batch->held.down, STEP_PERIOD})};
    band_arrays(x, (hbc_span){0, x->outputs}, inputs + 2);
    hbc_array output =
        matrix_rows(room.pixels, rows, height, thumbnail->out.width, room.stride / 2);
    return hbc_stream_run(plane->narrowing, inputs, &output, fold->worker->workspace, error);
}

static bool has_rows_for(const Fold *fold, const Thumbnail *thumbnail, int output) {
    for (int p = 0; p < fold->frame->plane_count; p++) {
        const PlaneInMaking *plane = &thumbnail->planes[p];
        int end = MIN(end_of_rows_read(&plane->weights->y, output), height_of_matrix(fold, p));
        if (plane->narrowed.first + plane->narrowed.rows.height < end)
            return false;
    }
    return true;
}

static bool make_plane(const Fold *fold, const Thumbnail *thumbnail, int p, hbc_span rows,
                       hbc_error *error) {
    const PlaneInMaking *plane = &thumbnail->planes[p];
    const hbi_image *narrowed = &plane->narrowed.rows;
    int width = narrowed->width;
    hbc_span held = {plane->narrowed.first, narrowed->height};
    hbc_array inputs[4] = {matrix_rows(narrowed->pixels, held, height_of_matrix(fold, p), width,
                                       narrowed->stride / 2)};
    band_arrays(&plane->weights->y, rows, inputs + 1);
    hbc_array output = matrix_rows((int16_t *)fold->strip.data + p * rows.count * width, rows,
                                   thumbnail->out.height, width, width);
    return hbc_kernel_run(fold->down, inputs, &output, fold->worker->workspace, error);
}

static bool make_strip(Fold *fold, const Thumbnail *thumbnail, hbc_span rows, hbc_error *error) {
    int64_t count = fold->frame->plane_count;
    for (int p = 0; p < count; p++)
        if (!make_plane(fold, thumbnail, p, rows, error))
            return false;
    hbi_image strip = hbi_rows(&thumbnail->out, (int)rows.first, (int)rows.count);
    hbc_array inputs[] = {hbc_dense_array(fold->strip.data, HBC_I16, 3,
                                          (int64_t[]){count, rows.count, padded_width(thumbnail)}),
                          hbc_dense_array(fold->mix, HBC_I16, 2, (int64_t[]){count, count}),
                          hbc_dense_array(fold->greys, HBC_I16, 1, &count),
                          hbc_dense_array(&strip.width, HBC_I32, 0, NULL)};
    hbc_array output = picture_array(&strip, 0, strip.height);
    return hbc_kernel_run(fold->colour, inputs, &output, fold->worker->workspace, error);
}

static bool take_batch(Fold *fold, Thumbnail *thumbnail, hbc_span mcu_rows, hbc_error *error) {
    int height = thumbnail->out.height;
    for (int p = 0; p < fold->frame->plane_count && thumbnail->rows_made < height; p++)
        if (!narrow(fold, thumbnail, p, mcu_rows, error))
            return false;
    while (thumbnail->rows_made < height) {
        int first = thumbnail->rows_made, end = MIN(first + fold->strip_rows, height);
        if (!has_rows_for(fold, thumbnail, end - 1))
            break;
        if (!make_strip(fold, thumbnail, (hbc_span){first, end - first}, error))
            return false;
        thumbnail->rows_made = end;
    }
    return true;
}

/* The whole picture */

/* Rows below a crop are read too, or damage there would pass unnoticed. */
static bool stream_batches(Fold *fold, hbi_coefficient_source source, hbc_error *error) {
    const hbi_frame *frame = fold->frame;
    hbi_plane_buffer buffers[HBI_MOST_PLANES];
    for (int p = 0; p < frame->plane_count; p++) {
        const Batch *batch = &fold->batches[p];
        buffers[p] = (hbi_plane_buffer){batch->memory.data,
                                        (ptrdiff_t)batch->held.down * batch->stride, batch->stride};
    }
    for (int top = 0; top < frame->mcu_rows; top += fold->batch_mcu_rows) {
        hbc_span mcu_rows = {top, MIN(fold->batch_mcu_rows, frame->mcu_rows - top)};
        if (!source.read(source.state, (int)mcu_rows.count, buffers))
            return false;
        for (size_t i = 0; i < fold->count; i++)
            if (!take_batch(fold, &fold->thumbnails[i], mcu_rows, error))
                return false;
    }
    return true;
}

bool hbi_fold(hbi_worker *worker, const hbi_frame *frame, hbi_coefficient_source source,
              const hbi_resizing *plans, const hbi_image *outputs, size_t count, hbc_error *error) {
    Fold *fold = plan_fold(worker, frame, plans, outputs, count, error);
    return fold && stream_batches(fold, source, error);
}
