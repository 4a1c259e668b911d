/* From the records of MCUs to the caller's buffers. */
#include "codecs/jpeg/entropy/parts.h"

#include <string.h>
#include <sys/param.h>

#define INLINED static inline __attribute__((always_inline))

/* Prediction */

static bool check_restarts(hbi_predictor *predictor, int size, hbi_run run) {
    int left = predictor->mcus_to_restart, wrong = 0;
    for (int i = 0; i < run.count; i++) {
        wrong |= run.records[i * size + SLOT_RESTARTED] ^ (left == 0);
        left = (left == 0 ? predictor->restart_interval : left) - 1;
    }
    predictor->mcus_to_restart = left;
    return !wrong;
}

INLINED bool sum_blocks(int16_t *last_dc, const int *slots, int blocks, int size, hbi_run run) {
    int16_t dc = *last_dc;
    int16_t *end = run.records + run.count * size;
    for (int16_t *record = run.records; record < end; record += size) {
        dc &= record[SLOT_RESTARTED] - 1;
#pragma GCC unroll 4
        for (int i = 0; i < blocks; i++) {
            if (__builtin_add_overflow(dc, record[slots[i]], &dc))
                return false;
            record[slots[i]] = dc;
        }
    }
    *last_dc = dc;
    return true;
}

static bool sum_plane(int16_t *last_dc, const hbi_record_plane *plane, int size, hbi_run run) {
    int slots[MOST_MCU_BLOCKS] = {0}, blocks = plane->across * plane->down;
    for (int i = 0; i < blocks; i++)
        slots[i] = hbi_block_slot(plane, i / plane->across, i % plane->across);
    switch (blocks) {
    case 1: return sum_blocks(last_dc, slots, 1, size, run);
    case 2: return sum_blocks(last_dc, slots, 2, size, run);
    case 4: return sum_blocks(last_dc, slots, 4, size, run);
    default: return sum_blocks(last_dc, slots, blocks, size, run);
    }
}

bool hbi_predict_dc(hbi_predictor *predictor, const hbi_record_layout *layout, hbi_run run) {
    if (predictor->restart_interval && !check_restarts(predictor, layout->size, run))
        return false;
    for (int p = 0; p < layout->plane_count; p++)
        if (!sum_plane(&predictor->last_dc[p], &layout->planes[p], layout->size, run))
            return false;
    return true;
}

/* Copying */

/* The same few slots of every record in a run. */
typedef struct {
    const int16_t *from;
    int16_t *to;
    ptrdiff_t from_stride, to_stride;
    int count;
} strip;

INLINED void copy_slots(strip part, size_t width) {
#pragma GCC unroll 4
    for (int i = 0; i < part.count; i++)
        memcpy(part.to + i * part.to_stride, part.from + i * part.from_stride,
               width * sizeof *part.to);
}

/* A copy of a constant size is an instruction or two. */
static void copy_strip(strip part, int width) {
    switch (width) {
    case 4: copy_slots(part, 4); break;
    case 8: copy_slots(part, 8); break;
    case 16: copy_slots(part, 16); break;
    default: copy_slots(part, width);
    }
}

static void deliver_plane(const hbi_record_plane *plane, int size, hbi_run run,
                          const hbi_plane_buffer *buffer, int row, int column) {
    /* The buffer takes a whole row of the MCU at once, and has room for a little more. */
    int width = plane->row_slots <= 4 ? 4 : (plane->row_slots + 7) / 8 * 8;
    ptrdiff_t to_stride = (ptrdiff_t)plane->across * plane->wanted.across;
    for (int y = 0; y < plane->down; y++) {
        const int16_t *from = run.records + hbi_block_slot(plane, y, 0);
        int16_t *to =
            buffer->data + (row * plane->down + y) * buffer->block_row_stride + column * to_stride;
        for (int v = 0; v < plane->wanted.down; v++)
            copy_strip((strip){from + v * plane->row_slots, to + v * buffer->row_stride, size,
                               to_stride, run.count},
                       width);
    }
}

void hbi_deliver(const hbi_record_layout *layout, hbi_run run, const hbi_plane_buffer *buffers,
                 int row, int column) {
    /* Each strip passes over the records again, so take no more than stay in the nearest cache. */
    enum { CACHED_SLOTS = 6 << 10 };
    int most = CACHED_SLOTS / layout->size;
    for (int done = 0; done < run.count; done += most) {
        hbi_run part = {run.records + done * layout->size, MIN(most, run.count - done)};
        for (int p = 0; p < layout->plane_count; p++)
            deliver_plane(&layout->planes[p], layout->size, part, &buffers[p], row, column + done);
    }
}
