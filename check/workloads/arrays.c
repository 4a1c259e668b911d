#include "workloads.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t bytes_of(const hbc_array *array) {
    size_t bytes = hbc_type_size(array->type);
    for (int d = 0; d < array->rank; d++)
        bytes *= array->dims[d].size;
    return bytes;
}

hbc_array allocate_like(hbc_array shape) {
    enum { CACHE_LINE = 64 };
    size_t lines = bytes_of(&shape) / CACHE_LINE + 1;
    shape.data = allocated(aligned_alloc(CACHE_LINE, lines * CACHE_LINE));
    return shape;
}

hbc_array copy_of(const hbc_array *array) {
    hbc_array copy = allocate_like(*array);
    memcpy(copy.data, array->data, bytes_of(array));
    return copy;
}

/* The generator is linear congruential, with Knuth's constants. Only its high bits are good. */
uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 32;
}

hbc_array random_array(hbc_type type, int rank, const int64_t *sizes, uint64_t seed) {
    hbc_array array = allocate_like(hbc_dense_array(NULL, type, rank, sizes));
    size_t bytes = bytes_of(&array);
    if (type == HBC_F32)
        for (size_t i = 0; i < bytes / sizeof(float); i++)
            ((float *)array.data)[i] = (float)(next_random(&seed) * 0x1p-31 - 1);
    else
        for (size_t i = 0; i < bytes; i++)
            ((uint8_t *)array.data)[i] = next_random(&seed) >> 24;
    return array;
}

hbc_array random_matrix(hbc_type type, int64_t rows, int64_t columns, uint64_t seed) {
    return random_array(type, 2, (int64_t[]){rows, columns}, seed);
}

hbc_array squares(int width, int height, int channels, bool has_noise) {
    enum { SIDE = 20, LEVELS = 8 };
    hbc_array picture =
        allocate_like(hbc_dense_array(NULL, HBC_U8, 3, (int64_t[]){height, width, channels}));
    uint8_t *next = picture.data;
    uint64_t seed = 1;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int c = 0; c < channels; c++) {
                int level = (3 * (y / SIDE) + (2 * c + 1) * (x / SIDE) + 3 * c + 1) % LEVELS;
                double noise = has_noise ? 0.05 * (next_random(&seed) * 0x1p-31 - 1) : 0;
                *next++ = (uint8_t)lround(UINT8_MAX * fmax((double)level / LEVELS + noise, 0));
            }
    return picture;
}

hbi_image image_of(const hbc_array *picture) {
    const hbc_dimension *dims = picture->dims;
    return (hbi_image){picture->data, (int)dims[1].size, (int)dims[0].size, (int)dims[2].size,
                       dims[0].stride};
}

size_t input_bytes(const Inputs *inputs) {
    size_t bytes = 0;
    for (int i = 0; i < inputs->count; i++)
        bytes += bytes_of(&inputs->arrays[i]);
    return bytes;
}

void append_copies(Inputs *inputs, const hbc_array *tables, int count) {
    assert(inputs->count + count <= MOST_INPUTS);
    for (int i = 0; i < count; i++)
        inputs->arrays[inputs->count++] = copy_of(&tables[i]);
}
