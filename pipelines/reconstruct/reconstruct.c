/* A JPEG's pixels, a strip at a time.
 *
 * A strip is a few rows of MCUs, so that it stays in the cache. The source fills it with
 * coefficients, and jpeg_idct.hb turns those of each plane into samples. jpeg_colour.hb then makes
 * whichever rows the caller asks for, straight into the caller's image.
 *
 * In 4:2:0, the last row of pixels in a strip needs the first chroma of the next, and the first row
 * of that strip needs the last chroma of this one. So each plane has room for one more row of
 * blocks above its strip, and its last row of samples is carried there. */
#include "reconstruct/reconstruct.h"

#include "pictures.h"
#include "resize/band.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    SIDE = HBI_BLOCK_SIDE,
    BAND = SIDE + 1,         /* the rows that jpeg_idct.hb makes of a row of blocks */
    CACHE_LINE = 64,         /* which is also the widest tile, in samples */
    STRIP_BYTES = 128 << 10, /* of coefficients, unless one row of MCUs has more */
    COLOUR_PLANES = 3,
    IDCT_INPUTS = 4,
};

/* Its columns count from the first MCU that the source gives, and its rows from the top. */
typedef struct {
    Quantiser quantiser;
    hbc_span block_rows, block_columns; /* those that the rectangle needs */
    int down;                           /* rows of blocks in an MCU */
    int64_t width; /* of its samples in memory: whole tiles, so that no kernel meets an edge */
    int16_t *coefficients;
    uint8_t *samples; /* of the strip's first row of blocks, which has one more above it */
    hbc_array inputs[IDCT_INPUTS], output; /* of jpeg_idct.hb, for a whole strip */
} Plane;

typedef struct Reconstruction {
    hbi_frame frame;
    hbi_rectangle part;
    hbi_coefficient_source source;
    const hbc_kernel *idct, *colour;
    Plane planes[COLOUR_PLANES];
    int left;          /* the picture's column at which the planes start */
    hbc_span mcu_rows; /* those that the rectangle needs */
    int strip_height;  /* in MCUs, at most */
    hbc_span strip;    /* the MCU rows that were read last */
    int next_row;
    int32_t height, width; /* of the picture, from `left` on */
    hbc_array colour_inputs[COLOUR_PLANES + 2];

    Reserve memory;
} Reconstruction;

static int64_t end_of(hbc_span span) {
    return span.first + span.count;
}

static hbc_span span_between(int64_t first, int64_t end) {
    return (hbc_span){first, MAX(end - first, 0)};
}

/* Choosing */

static bool has_usual_sampling(const hbi_frame *frame) {
    const hbi_plane *planes = frame->planes;
    if (frame->colours != HBI_PLANES_YCBCR)
        return frame->colours == HBI_PLANES_GREY;
    for (int i = 1; i < COLOUR_PLANES; i++)
        if (planes[i].across != 1 || planes[i].down != 1)
            return false;
    /* libjpeg only repeats chroma that is two samples wide or less. */
    return planes->down <= planes->across &&
           (planes->across == 1 || (planes->across == 2 && frame->width > 4));
}

static bool has_narrow_steps(const hbi_frame *frame) {
    unsigned bits = 0;
    for (int i = 0; i < frame->plane_count; i++)
        for (int j = 0; j < HBI_BLOCK_SIZE; j++)
            bits |= frame->planes[i].steps[j];
    return bits <= INT16_MAX;
}

static bool load_kernels(hbi_context *context, const hbi_frame *frame, Reconstruction *job,
                         hbc_error *error) {
    const hbi_plane *luma = frame->planes;
    Variant colour = {"jpeg_colour", {{"across", luma->across}, {"down", luma->down}}};
    job->idct = context_kernel(context, (Variant){"jpeg_idct"}, error);
    if (!job->idct || frame->plane_count == 1)
        return job->idct != NULL;
    job->colour = context_kernel(context, colour, error);
    return job->colour != NULL;
}

/* libjpeg's own code is several times as fast as the kernels of `portable`. */
bool hbi_can_reconstruct(hbi_worker *worker, const hbi_frame *frame) {
    return has_usual_sampling(frame) && has_narrow_steps(frame) &&
           !context_is_portable(worker->context) &&
           load_kernels(worker->context, frame, &(Reconstruction){0}, &(hbc_error){0});
}

/* Planning */

/* The blocks along one axis that some pixels need, of a plane with `factor` pixels to a sample. */
static hbc_span blocks_needed(hbc_span pixels, int size, int factor) {
    int reach = factor - 1;
    int64_t first = MAX(pixels.first - reach, 0), last = MIN(end_of(pixels) + reach, size) - 1;
    return span_between(first / factor / SIDE, last / factor / SIDE + 1);
}

/* An MCU is one block of chroma, which reaches at least as far as luma does. */
hbc_span hbi_reconstruction_columns(const hbi_frame *frame, hbi_rectangle part) {
    return blocks_needed(part.columns, frame->width, frame->planes->across);
}

static void plan_plane(Reconstruction *job, int number, hbc_span mcu_columns) {
    const hbi_frame *frame = &job->frame;
    const hbi_plane *given = &frame->planes[number];
    Plane *plane = &job->planes[number];
    plane->quantiser = quantiser_for(given->steps);
    plane->down = given->down;
    plane->width = roundup(mcu_columns.count * given->across * SIDE, CACHE_LINE);
    plane->block_rows =
        blocks_needed(job->part.rows, frame->height, frame->planes->down / given->down);
    plane->block_columns =
        blocks_needed(job->part.columns, frame->width, frame->planes->across / given->across);
    plane->block_columns.first -= mcu_columns.first * given->across;
}

/* The source may write a little past each row. */
static hbi_plane_buffer coefficients_of(const Plane *plane) {
    ptrdiff_t stride = plane->width + CACHE_LINE / sizeof(int16_t);
    return (hbi_plane_buffer){plane->coefficients, SIDE * stride, stride};
}

static size_t coefficient_bytes(const Plane *plane, int mcu_rows) {
    return (size_t)mcu_rows * plane->down * coefficients_of(plane).block_row_stride *
           sizeof(int16_t);
}

static size_t sample_bytes(const Plane *plane, int mcu_rows) {
    return ((size_t)mcu_rows * plane->down + 1) * BAND * plane->width;
}

static bool place_planes(Reconstruction *job, hbc_budget *budget, hbc_error *error) {
    Plane *end = job->planes + job->frame.plane_count;
    size_t row_bytes = coefficient_bytes(job->planes, 1), size = 0;
    for (const Plane *plane = job->planes + 1; plane < end; plane++)
        row_bytes += coefficient_bytes(plane, 1);
    int height = job->strip_height =
        (int)MIN((int64_t)MAX(STRIP_BYTES / row_bytes, 1), job->mcu_rows.count);
    for (const Plane *plane = job->planes; plane < end; plane++)
        size += coefficient_bytes(plane, height) + sample_bytes(plane, height);
    if (!reserve_cleared(&job->memory, size, budget, error))
        return false;
    uint8_t *next = job->memory.data;
    for (Plane *plane = job->planes; plane < end; plane++) {
        plane->coefficients = (int16_t *)next;
        next += coefficient_bytes(plane, height);
        plane->samples = next + BAND * plane->width;
        next += sample_bytes(plane, height);
    }
    return true;
}

static void describe_transform(Plane *plane, int64_t block_rows) {
    hbi_plane_buffer buffer = coefficients_of(plane);
    plane->inputs[0] =
        hbc_dense_array(buffer.data, HBC_I16, 3, (int64_t[]){block_rows, SIDE, plane->width});
    plane->inputs[0].dims[0].stride = buffer.block_row_stride;
    plane->inputs[0].dims[1].stride = buffer.row_stride;
    plane->inputs[1] = block_array(plane->quantiser.steps);
    plane->inputs[2] = block_array(plane->quantiser.largest);
    plane->inputs[3] = jpeg_cosines.values;
    plane->output = hbc_dense_array(NULL, HBC_U8, 3, (int64_t[]){block_rows, BAND, plane->width});
}

/* A small picture has many short calls, so their arrays are described once. */
static void describe_arrays(Reconstruction *job) {
    for (int i = 0; i < job->frame.plane_count; i++) {
        Plane *plane = &job->planes[i];
        describe_transform(plane, (int64_t)job->strip_height * plane->down);
        int64_t sizes[] = {(int64_t)job->frame.mcu_rows * plane->down, SIDE, plane->width};
        job->colour_inputs[i] = hbc_dense_array(NULL, HBC_U8, HBC_COUNT(sizes), sizes);
        job->colour_inputs[i].dims[0].stride = BAND * plane->width;
    }
    job->height = job->frame.height;
    job->width = job->frame.width - job->left;
    job->colour_inputs[COLOUR_PLANES] = hbc_dense_array(&job->height, HBC_I32, 0, NULL);
    job->colour_inputs[COLOUR_PLANES + 1] = hbc_dense_array(&job->width, HBC_I32, 0, NULL);
}

bool hbi_reconstruction_begin(hbi_worker *worker, const hbi_frame *frame, hbi_rectangle part,
                              hbi_coefficient_source source, hbc_error *error) {
    if (!worker->reconstruction)
        worker->reconstruction = calloc(1, sizeof *worker->reconstruction);
    Reconstruction *job = worker->reconstruction;
    if (!job)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    hbc_span mcu_columns = hbi_reconstruction_columns(frame, part);
    job->frame = *frame;
    job->part = part;
    job->source = source;
    job->left = (int)mcu_columns.first * frame->mcu_width;
    job->mcu_rows = blocks_needed(part.rows, frame->height, frame->planes->down);
    job->strip = (hbc_span){0};
    job->next_row = (int)part.rows.first;
    for (int i = 0; i < frame->plane_count; i++)
        plan_plane(job, i, mcu_columns);
    if (!load_kernels(worker->context, frame, job, error) ||
        !place_planes(job, worker->budget, error))
        return false;
    describe_arrays(job);
    return true;
}

void release_reconstruction(hbi_worker *worker) {
    if (worker->reconstruction)
        free(worker->reconstruction->memory.data);
    free(worker->reconstruction);
    worker->reconstruction = NULL;
}

/* From coefficients to samples */

/* `y` is in the strip, or is the row above it. */
static uint8_t *sample_row(const Reconstruction *job, const Plane *plane, int64_t y) {
    int64_t band = y / SIDE - job->strip.first * plane->down;
    return plane->samples + (band * BAND + y % SIDE) * plane->width;
}

static bool pass_over_to(Reconstruction *job, int64_t mcu_row) {
    int count = (int)(mcu_row - end_of(job->strip));
    job->strip = (hbc_span){mcu_row, 0};
    return count == 0 || job->source.read(job->source.state, count, NULL);
}

static void carry_last_row(const Reconstruction *job, const Plane *plane) {
    const uint8_t *last = sample_row(job, plane, end_of(job->strip) * plane->down * SIDE - 1);
    memcpy(plane->samples - (BAND - SIDE + 1) * plane->width, last, plane->width);
}

static bool read_strip(Reconstruction *job) {
    hbi_plane_buffer buffers[COLOUR_PLANES];
    for (int i = 0; i < job->frame.plane_count; i++) {
        const Plane *plane = &job->planes[i];
        if (job->strip.count > 0)
            carry_last_row(job, plane);
        buffers[i] = coefficients_of(plane);
    }
    if (!pass_over_to(job, MAX(end_of(job->strip), job->mcu_rows.first)))
        return false;
    job->strip.count = MIN(job->strip_height, end_of(job->mcu_rows) - job->strip.first);
    return job->source.read(job->source.state, (int)job->strip.count, buffers);
}

/* `rows` count from the strip's first. */
static bool has_doubt(const Plane *plane, hbc_span rows) {
    uint64_t any = 0;
    for (int64_t row = rows.first; row < end_of(rows); row++) {
        const uint8_t *doubts = plane->samples + (row * BAND + SIDE) * plane->width;
        for (int64_t x = plane->block_columns.first; x < end_of(plane->block_columns); x++) {
            uint64_t of_block;
            memcpy(&of_block, doubts + x * SIDE, sizeof of_block);
            any |= of_block;
        }
    }
    return any != 0;
}

static hbi_reconstruction_status transform(hbi_worker *worker, Plane *plane, hbc_error *error) {
    const Reconstruction *job = worker->reconstruction;
    int64_t top = job->strip.first * plane->down, height = job->strip.count * plane->down;
    hbc_span rows = span_between(MAX(plane->block_rows.first - top, 0),
                                 MIN(end_of(plane->block_rows) - top, height));
    if (rows.count == 0)
        return HBI_RECONSTRUCTED;
    plane->output.data = plane->samples + rows.first * BAND * plane->width;
    plane->output.dims[0].window = rows;
    if (!hbc_kernel_run(job->idct, plane->inputs, &plane->output, worker->workspace, error))
        return HBI_RECONSTRUCTION_FAILED;
    return has_doubt(plane, rows) ? HBI_RECONSTRUCTION_IN_DOUBT : HBI_RECONSTRUCTED;
}

static hbi_reconstruction_status next_strip(hbi_worker *worker, hbc_error *error) {
    Reconstruction *job = worker->reconstruction;
    hbi_reconstruction_status status =
        read_strip(job) ? HBI_RECONSTRUCTED : HBI_RECONSTRUCTION_NO_SOURCE;
    for (int i = 0; status == HBI_RECONSTRUCTED && i < job->frame.plane_count; i++)
        status = transform(worker, &job->planes[i], error);
    return status;
}

/* From samples to pixels */

/* How many of the next rows of pixels have all their samples. */
static int64_t rows_ready(const Reconstruction *job) {
    int64_t end = end_of(job->strip) * job->frame.mcu_height - (job->frame.planes->down - 1);
    if (end_of(job->strip) == end_of(job->mcu_rows))
        end = end_of(job->part.rows);
    return end - job->next_row;
}

/* The window is the strip, with the row of blocks above it if there is one. */
static void show_strip(const Reconstruction *job, const Plane *plane, hbc_array *array) {
    int64_t top = job->strip.first * plane->down;
    array->dims[0].window = span_between(MAX(top - 1, 0), end_of(job->strip) * plane->down);
    array->data = sample_row(job, plane, array->dims[0].window.first * SIDE);
}

static bool make_colours(hbi_worker *worker, const hbi_image *rows, hbc_error *error) {
    Reconstruction *job = worker->reconstruction;
    for (int i = 0; i < COLOUR_PLANES; i++)
        show_strip(job, &job->planes[i], &job->colour_inputs[i]);
    hbc_array output = picture_array(rows, job->next_row, job->height);
    output.dims[1].size = job->width;
    output.dims[1].window.first = job->part.columns.first - job->left;
    return hbc_kernel_run(job->colour, job->colour_inputs, &output, worker->workspace, error);
}

static void copy_greys(const Reconstruction *job, const hbi_image *rows) {
    int64_t x = job->part.columns.first - job->left;
    for (int y = 0; y < rows->height; y++)
        memcpy(hbi_row(rows, y), sample_row(job, job->planes, job->next_row + y) + x, rows->width);
}

static bool check_rows(const Reconstruction *job, const hbi_image *rows, hbc_error *error) {
    return (rows->width == job->part.columns.count && rows->channels == job->frame.plane_count &&
            !rows->is_16_bit && rows->height <= end_of(job->part.rows) - job->next_row) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "the rows do not fit the part of the JPEG");
}

hbi_reconstruction_status hbi_reconstruct_rows(hbi_worker *worker, const hbi_image *rows,
                                               hbc_error *error) {
    Reconstruction *job = worker->reconstruction;
    if (!check_rows(job, rows, error))
        return HBI_RECONSTRUCTION_FAILED;
    for (int done = 0; done < rows->height;) {
        while (rows_ready(job) <= 0) {
            hbi_reconstruction_status status = next_strip(worker, error);
            if (status != HBI_RECONSTRUCTED)
                return status;
        }
        hbi_image some = hbi_rows(rows, done, (int)MIN(rows_ready(job), rows->height - done));
        if (job->frame.plane_count == 1)
            copy_greys(job, &some);
        else if (!make_colours(worker, &some, error))
            return HBI_RECONSTRUCTION_FAILED;
        done += some.height;
        job->next_row += some.height;
    }
    return HBI_RECONSTRUCTED;
}

bool hbi_reconstruction_finish(hbi_worker *worker) {
    return pass_over_to(worker->reconstruction, worker->reconstruction->frame.mcu_rows);
}
