/* Holds the blocks that libjpeg decodes, in place of its own virtual arrays.
 *
 * libjpeg hands over coefficients only in arrays of the whole picture, which it reaches through its
 * memory manager, one row of MCUs at a time. A file of one scan visits each row once. So its arrays
 * here have a single row of MCUs, which stands for each in turn.
 *
 * A file of several scans needs them whole, at 128 bytes a block. But a small thumbnail reads only
 * the scans of a progressive file's first six coefficients, and would spend a third of its time on
 * memory that stays zero. So such a plane starts out packed: six rows of blocks lie over each
 * other, each shifted so that its six coefficients fall in the others' gaps. It is unpacked if a
 * scan with more has to be decoded after all. */
#include "codecs/jpeg/reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { CACHE_LINE = 64, PACKED_DIAGONALS = 3 };

/* No two sums of a place and a shift are equal. Damaged codes can reach further into a block, and
 * then spoil those that lie over it. */
static const int packed_places[HBI_JPEG_PACKED_COEFFICIENTS] = {0, 1, 2, 8, 9, 16};
static const int packed_shifts[] = {0, 3, 24, 27, 44, 47};

static hbi_decoder *decoder_of(j_common_ptr jpeg) {
    return ((hbi_jpeg_failure *)jpeg->err)->decoder;
}

static hbi_jpeg_state *state_of(j_common_ptr jpeg) {
    return decoder_of(jpeg)->state;
}

/* Memory. Clearing it is over ten times as fast as faulting it in, so the worker keeps what the
 * last pictures' whole planes had. In all, that is no more than a job may leave of its scratch
 * memory. */

static hbi_memory *spare_for(const hbi_decoder *decoder, int plane, bool is_packed) {
    const hbi_jpeg_state *state = decoder->state;
    bool has_spare = decoder->worker && state->has_several_scans && !is_packed;
    return has_spare ? &decoder->worker->spare_blocks[plane] : NULL;
}

static hbi_memory take_memory(hbi_memory *spare, size_t size) {
    hbi_memory taken = spare ? *spare : (hbi_memory){0};
    if (spare)
        *spare = (hbi_memory){0};
    if (taken.bytes && taken.size >= size) {
        memset(taken.bytes, 0, size);
        return taken;
    }
    free(taken.bytes);
    return (hbi_memory){hbi_zeroed_memory(1, size), size};
}

void hbi_jpeg_release_blocks(const hbi_decoder *decoder) {
    enum { KEPT_ONE_IN = 8 * HBI_MOST_PLANES };
    hbi_jpeg_blocks *blocks = &((hbi_jpeg_state *)decoder->state)->blocks;
    while (blocks->plane_count > 0) {
        const hbi_jpeg_block_array *array = &blocks->planes[--blocks->plane_count];
        free(blocks->nonzero[blocks->plane_count]);
        blocks->nonzero[blocks->plane_count] = NULL;
        hbi_memory *spare = spare_for(decoder, blocks->plane_count, array->is_packed);
        if (spare && !spare->bytes &&
            (int64_t)array->memory.size <= decoder->options->max_memory / KEPT_ONE_IN)
            *spare = array->memory;
        else
            free(array->memory.bytes);
    }
}

/* The arrays */

/* There is room for a shifted block at the end. */
static void allocate(j_common_ptr jpeg, int plane, bool is_packed) {
    hbi_jpeg_block_array *array = &state_of(jpeg)->blocks.planes[plane];
    size_t layers = is_packed ? HBC_COUNT(packed_shifts) : 1;
    size_t size = sizeof(JBLOCK) * (array->width * howmany(array->height, layers) + 1) + CACHE_LINE;
    JBLOCKARRAY rows = jpeg->mem->alloc_small(jpeg, JPOOL_IMAGE, sizeof(JBLOCKROW) * array->height);
    hbi_memory memory = take_memory(spare_for(decoder_of(jpeg), plane, is_packed), size);
    if (!memory.bytes) {
        hbc_fail(&state_of(jpeg)->cause, HBC_ERROR_SYSTEM, "out of memory");
        hbi_jpeg_escape(jpeg->err);
    }
    JBLOCKROW first = (JBLOCKROW)(memory.bytes + -(uintptr_t)memory.bytes % CACHE_LINE);
    for (size_t y = 0; y < array->height; y++)
        rows[y] = (JBLOCKROW)(first[y / layers * array->width] + packed_shifts[y % layers]);
    *array = (hbi_jpeg_block_array){array->width, array->height, rows, memory, is_packed};
}

/* libjpeg asks for the planes in their order, and wants them zeroed and kept for the picture. */
static jvirt_barray_ptr request_array(j_common_ptr jpeg, int pool, boolean is_zeroed,
                                      JDIMENSION width, JDIMENSION height, JDIMENSION most_rows) {
    (void)pool;
    (void)is_zeroed;
    hbi_jpeg_state *state = state_of(jpeg);
    int plane = state->blocks.plane_count++;
    hbi_jpeg_block_array *array = &state->blocks.planes[plane];
    *array = (hbi_jpeg_block_array){width, state->has_several_scans ? height : most_rows};
    allocate(jpeg, plane,
             state->jpeg.progressive_mode && state->request.shrink > 1 &&
                 state->request.wanted[plane].diagonals <= PACKED_DIAGONALS);
    return (jvirt_barray_ptr)array;
}

void hbi_jpeg_unpack_blocks(j_decompress_ptr jpeg, int plane) {
    hbi_jpeg_block_array *array = &state_of((j_common_ptr)jpeg)->blocks.planes[plane];
    hbi_jpeg_block_array packed = *array;
    if (!packed.is_packed)
        return;
    allocate((j_common_ptr)jpeg, plane, false);
    for (size_t y = 0; y < array->height; y++)
        for (size_t x = 0; x < array->width; x++)
            for (size_t k = 0; k < HBC_COUNT(packed_places); k++)
                array->rows[y][x][packed_places[k]] = packed.rows[y][x][packed_places[k]];
    free(packed.memory.bytes);
}

static JBLOCKARRAY access_array(j_common_ptr jpeg, jvirt_barray_ptr handle, JDIMENSION first,
                                JDIMENSION count, boolean will_write) {
    const hbi_jpeg_block_array *array = (const hbi_jpeg_block_array *)handle;
    if (state_of(jpeg)->has_several_scans)
        return array->rows + first;
    if (will_write)
        memset(array->rows[0], 0, sizeof(JBLOCK) * array->width * count);
    return array->rows;
}

void hbi_jpeg_hold_blocks(j_decompress_ptr jpeg) {
    hbi_jpeg_release_blocks(decoder_of((j_common_ptr)jpeg));
    jpeg->mem->request_virt_barray = request_array;
    jpeg->mem->access_virt_barray = access_array;
}

/* Copying out */

/* Each copy takes a whole row of a block, and the next overwrites what is not wanted of it. */
void hbi_jpeg_copy_blocks(const hbi_jpeg_block_array *array, int row, hbc_span columns,
                          hbi_frequencies wanted, const hbi_plane_buffer *to) {
    enum { BLOCKS_AHEAD = 16 };
    const JCOEF *from = array->rows[row % array->height][columns.first];
    ptrdiff_t stride = to->row_stride;
    int16_t *block = to->data;
    for (int64_t left = columns.count; left > 0; left--, from += DCTSIZE2, block += wanted.across) {
        __builtin_prefetch(from + MIN(BLOCKS_AHEAD, left) * DCTSIZE2);
        for (int v = 0; v < wanted.down; v++)
            memcpy(block + v * stride, from + v * DCTSIZE, sizeof(JCOEF) * DCTSIZE);
    }
}

void hbi_jpeg_clear_blocks(const hbi_jpeg_blocks *blocks) {
    for (int i = 0; i < blocks->plane_count; i++) {
        const hbi_jpeg_block_array *array = &blocks->planes[i];
        memset(array->rows[0], 0, sizeof(JBLOCK) * array->width * array->height);
    }
}
