#include "pictures.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Checks */

bool hbi_check_not_thin(int width, int height, hbc_error *error) {
    enum { TALLEST_THIN = 65535, LEAST_WIDTH = 16 };
    return height <= TALLEST_THIN || width >= LEAST_WIDTH ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "the picture is %d x %d, too thin to filter: the limit is %d rows for one that "
                    "is under %d wide",
                    width, height, TALLEST_THIN, LEAST_WIDTH);
}

static int sample_bytes(const hbi_image *image) {
    return image->is_16_bit ? 2 : 1;
}

bool check_stride(const hbi_image *image, const char *role, hbc_error *error) {
    return image->height <= 1 ||
           ((size_t)llabs(image->stride) >= hbi_row_size(image) &&
            image->stride % sample_bytes(image) == 0) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "the %s's stride of %td is shorter than a row, or splits a sample", role,
                    image->stride);
}

bool check_picture(const hbi_image *image, const char *role, hbc_error *error) {
    enum { LONGEST = INT32_MAX / 16 }; /* leaves room for mirroring and padding in an i32 */
    if (image->channels < 1 || image->channels > MOST_CHANNELS)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "cannot filter %d channels, only 1 to %d",
                        image->channels, MOST_CHANNELS);
    if (image->width < 1 || image->height < 1 || image->width > LONGEST || image->height > LONGEST)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the %s is %d x %d, and its sides must be from 1 to %d", role, image->width,
                        image->height, LONGEST);
    return check_stride(image, role, error);
}

bool check_pictures(const hbi_image *in, const hbi_image *out, hbc_error *error) {
    if (in->width != out->width || in->channels != out->channels || in->is_16_bit != out->is_16_bit)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the output must have the input's width, channels and depth");
    return check_picture(in, "input", error) && check_picture(out, "output", error);
}

bool check_same_height(const hbi_image *in, const hbi_image *out, hbc_error *error) {
    return in->height == out->height ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "the output is %d tall, and the input %d",
                    out->height, in->height);
}

/* Arrays */

hbc_array picture_array(const hbi_image *strip, int first_row, int height) {
    hbc_array array = hbc_dense_array(strip->pixels, strip->is_16_bit ? HBC_U16 : HBC_U8, 3,
                                      (int64_t[]){height, strip->width, strip->channels});
    array.dims[0].stride = strip->stride / sample_bytes(strip);
    array.dims[0].window = (hbc_span){first_row, strip->height};
    array.on_device = strip->on_device;
    return array;
}

hbc_array rows_array(const hbi_image *strip, int first_row, int height) {
    int64_t sizes[] = {height, (int64_t)strip->width * strip->channels};
    hbc_array array = hbc_dense_array(strip->pixels, HBC_U8, 2, sizes);
    array.dims[0].stride = strip->stride;
    array.dims[0].window = (hbc_span){first_row, strip->height};
    array.on_device = strip->on_device;
    return array;
}

/* Scratch memory */

void *new_scratch(hbi_worker *worker, size_t size, hbc_error *error) {
    void *memory = hbi_charge(worker->budget, (int64_t)size, error) ? malloc(size) : NULL;
    if (!memory)
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    return memory;
}

void free_scratch(hbi_worker *worker, void *memory, size_t size) {
    if (memory)
        hbi_refund(worker->budget, (int64_t)size);
    free(memory);
}

/* Rows */

void hbi_copy_rows(const hbi_image *rows, const hbi_image *to, int first) {
    for (int y = 0; y < rows->height; y++)
        memcpy(hbi_row(to, first + y), hbi_row(rows, y), hbi_row_size(rows));
}

void hbi_window_begin(hbi_row_window *window, const hbi_image *shape, size_t stride,
                      hbc_budget *budget) {
    *window = (hbi_row_window){{window->memory, shape->width, 0, shape->channels, (ptrdiff_t)stride,
                                .is_16_bit = shape->is_16_bit},
                               .budget = budget,
                               .memory = window->memory,
                               .capacity = window->capacity};
}

void hbi_window_restart(hbi_row_window *window, size_t stride) {
    window->rows.stride = (ptrdiff_t)stride;
    window->rows.height = window->first = 0;
    window->start = 0;
}

static bool grow_window(hbi_row_window *window, size_t size, hbc_error *error) {
    if (!hbi_charge(window->budget, (int64_t)(size - window->size), error))
        return false;
    uint8_t *grown = size > window->capacity ? realloc(window->memory, size) : window->memory;
    if (!grown)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    if (size > window->capacity) /* kernels may load the padding, though no result depends on it */
        memset(grown + window->capacity, 0, size - window->capacity);
    window->memory = grown;
    window->size = size;
    window->capacity = MAX(size, window->capacity);
    return true;
}

/* The rows that are kept move to the front only when the room behind them runs out. */
bool hbi_window_slide(hbi_row_window *window, int first, int count, hbc_error *error) {
    hbi_image *rows = &window->rows;
    int dropped = MIN(first - window->first, rows->height);
    window->first = first;
    window->start += dropped * rows->stride;
    rows->height -= dropped;
    size_t size = count * rows->stride;
    if (window->start + size > window->size) {
        if (rows->height > 0)
            memmove(window->memory, window->memory + window->start, rows->height * rows->stride);
        window->start = 0;
    }
    if (size > window->size && !grow_window(window, size, error))
        return false;
    rows->pixels = window->memory + window->start;
    return true;
}

hbi_image hbi_window_extend(hbi_row_window *window, int count) {
    window->rows.height += count;
    return hbi_rows(&window->rows, window->rows.height - count, count);
}

void hbi_window_release(hbi_row_window *window) {
    free(window->memory);
}
