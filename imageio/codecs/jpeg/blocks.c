/* Holds the blocks that libjpeg decodes, in place of its own virtual arrays.
 *
 * libjpeg hands over coefficients only in arrays of the whole picture, which it reaches through its
 * memory manager, one row of MCUs at a time. A file of one scan visits each row once. So its arrays
 * here have a single row of MCUs, which stands for each in turn. A file of several scans needs them
 * whole, and gets fresh memory from the system, which is zero already and comes in huge pages. */
#include "codecs/jpeg/reader.h"

#include <jerror.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { CACHE_LINE = 64 };

static hbi_jpeg_blocks *blocks_of(j_common_ptr jpeg) {
    hbi_jpeg_state *state = ((hbi_jpeg_failure *)jpeg->err)->decoder->state;
    return &state->blocks;
}

/* libjpeg asks for the planes in their order. */
static jvirt_barray_ptr request_array(j_common_ptr jpeg, int pool, boolean is_zeroed,
                                      JDIMENSION width, JDIMENSION height, JDIMENSION most_rows) {
    (void)is_zeroed;
    hbi_jpeg_blocks *blocks = blocks_of(jpeg);
    hbi_jpeg_block_array *array = &blocks->planes[blocks->plane_count++];
    *array = (hbi_jpeg_block_array){width, blocks->is_streamed ? most_rows : height};
    size_t size = sizeof(JBLOCK) * width * array->height;
    array->memory = hbi_zeroed_memory(1, size + CACHE_LINE);
    if (!array->memory)
        ERREXIT1(jpeg, JERR_OUT_OF_MEMORY, 0);
    JBLOCKROW first = (JBLOCKROW)(array->memory + -(uintptr_t)array->memory % CACHE_LINE);
    array->rows = jpeg->mem->alloc_small(jpeg, pool, sizeof(JBLOCKROW) * array->height);
    for (size_t y = 0; y < array->height; y++)
        array->rows[y] = first + y * width;
    return (jvirt_barray_ptr)array;
}

static JBLOCKARRAY access_array(j_common_ptr jpeg, jvirt_barray_ptr handle, JDIMENSION first,
                                JDIMENSION count, boolean will_write) {
    const hbi_jpeg_blocks *blocks = blocks_of(jpeg);
    const hbi_jpeg_block_array *array = (const hbi_jpeg_block_array *)handle;
    if (!blocks->is_streamed)
        return array->rows + first;
    if (will_write)
        memset(array->rows[0], 0, sizeof(JBLOCK) * array->width * count);
    return array->rows;
}

void hbi_jpeg_hold_blocks(j_decompress_ptr jpeg, bool is_streamed) {
    hbi_jpeg_blocks *blocks = blocks_of((j_common_ptr)jpeg);
    hbi_jpeg_release_blocks(blocks);
    blocks->is_streamed = is_streamed;
    jpeg->mem->request_virt_barray = request_array;
    jpeg->mem->access_virt_barray = access_array;
}

void hbi_jpeg_release_blocks(hbi_jpeg_blocks *blocks) {
    while (blocks->plane_count > 0)
        free(blocks->planes[--blocks->plane_count].memory);
}

/* Copying out */

/* Each copy takes a whole row of a block, and the next overwrites what is not wanted of it. */
static void copy_to_matrix(const JCOEF *from, int64_t count, int down, const hbi_plane_buffer *to) {
    enum { BLOCKS_AHEAD = 16 };
    ptrdiff_t row_stride = to->row_stride, block_stride = to->block_stride;
    int16_t *block = to->data;
    for (int64_t x = 0; x < count; x++, from += DCTSIZE2, block += block_stride) {
        __builtin_prefetch(from + MIN(BLOCKS_AHEAD, count - x) * DCTSIZE2);
        for (int v = 0; v < down; v++)
            memcpy(block + v * row_stride, from + v * DCTSIZE, sizeof(JCOEF) * DCTSIZE);
    }
}

void hbi_jpeg_copy_blocks(const hbi_jpeg_block_array *array, int row, hbc_span columns,
                          hbi_frequencies wanted, const hbi_plane_buffer *to) {
    const JCOEF *from = array->rows[row % array->height][columns.first];
    if (to->block_stride == HBI_BLOCK_SIZE)
        memcpy(to->data, from, sizeof(JBLOCK) * columns.count);
    else
        copy_to_matrix(from, columns.count, wanted.down, to);
}

void hbi_jpeg_clear_blocks(const hbi_jpeg_blocks *blocks) {
    for (int i = 0; i < blocks->plane_count; i++) {
        const hbi_jpeg_block_array *array = &blocks->planes[i];
        memset(array->rows[0], 0, sizeof(JBLOCK) * array->width * array->height);
    }
}
