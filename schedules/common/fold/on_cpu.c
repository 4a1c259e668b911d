/* Both products have a row of outputs in their lanes, so nothing is ever transposed. The first
 * broadcasts pairs of coefficients against vectors of weights, and the second broadcasts pairs of
 * weights against two interleaved rows. */
#include "fold.h"

#include <stdio.h>

/* A wide tile tests the edges less often. This one divides the period of the steps. */
enum { DEQUANTISED_TILE = 96 };

/* In vectors */

enum { PAIR = 2 }; /* of taps, which one instruction multiplies and adds in each lane */

/* Each chunk of outputs finds its coefficients in the first cache. */
static hbc_stage *dequantise_in_chunks(hbc_schedule *schedule, hbc_stage *out) {
    hbc_stage *dequantised = hbc_stage_named(schedule, "dequantised");
    hbc_split(out, "x", "chunk", "x", hbc_parameter(schedule, "chunk_tiles", 32));
    hbc_compute_at(dequantised, out, "chunk");
    hbc_vectorize(dequantised, "i", DEQUANTISED_TILE);
    return dequantised;
}

/* A block's weights for one step of the sum lie side by side. */
static void arrange_weights(hbc_schedule *schedule, int block, int group) {
    hbc_stage *taps = hbc_stage_copy(schedule, "x_weights", "x_taps", "x, r");
    char layout[64];
    snprintf(layout, sizeof layout, "x/%d, r/%d, x%%%d, r%%%d", block, group, block, group);
    hbc_pack(taps, layout);
    hbc_vectorize(taps, "x", block);
    hbc_vectorize(taps, "r", 8);
}

/* A tile is one vector wide, since a wider block of outputs would share a longer window. */
void fold_across_in_vectors(hbc_schedule *schedule) {
    int lanes = float_lanes(schedule);
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_set_tunable(schedule, "x_block", lanes);
    hbc_set_tunable(schedule, "group", PAIR);
    hbc_vectorize(out, "y", 8);
    hbc_vectorize(out, "x", lanes);
    hbc_vectorize(out, "r", PAIR);
    dequantise_in_chunks(schedule, out);
    arrange_weights(schedule, lanes, PAIR);
}

/* The rows are interleaved one column of tiles at a time. */
static hbc_stage *copy_lines(hbc_schedule *schedule, hbc_stage *out, int columns) {
    hbc_stage *lines = hbc_stage_copy(schedule, "in", "lines", "y, x");
    hbc_reorder(out, "x, y");
    hbc_compute_at(lines, out, "x");
    hbc_vectorize(lines, "y", 4);
    hbc_vectorize(lines, "x", columns);
    return lines;
}

void fold_down_in_vectors(hbc_schedule *schedule) {
    int columns = 4 * float_lanes(schedule);
    int rows = hbc_parameter(schedule, "rows", hbc_may_use(schedule, HBC_CPU_AVX512) ? 4 : 2);
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_set_tunable(schedule, "y_block", rows);
    hbc_set_tunable(schedule, "group", PAIR);
    hbc_vectorize(out, "y", rows);
    hbc_vectorize(out, "x", columns);
    hbc_vectorize(out, "r", PAIR);
    copy_lines(schedule, out, columns);
}

void fold_colour_in_vectors(hbc_schedule *schedule) {
    int channels = hbc_constant(schedule, "channels"), bytes = hbc_vector_bytes(schedule);
    hbc_stage *out = hbc_stage_named(schedule, "out"), *level = hbc_stage_named(schedule, "level");
    inline_all(schedule, "share");
    hbc_vectorize(out, "x", bytes);
    hbc_vectorize(out, "c", channels);
    hbc_compute_at(level, out, "y");
    hbc_vectorize(level, "c", channels);
    hbc_vectorize(level, "x", bytes);
}

/* On AMX, where the selector splits both operands into bytes in the stages that produce them */

enum { TILE = 16, BYTE_DEPTH = 64, WORD = 4 };

static hbc_stage *product_on_tiles(hbc_schedule *schedule, const char *block) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_set_tunable(schedule, block, TILE);
    hbc_set_tunable(schedule, "group", WORD);
    hbc_store_in(out, HBC_IN_AMX_TILES);
    hbc_vectorize(out, "y", TILE);
    hbc_vectorize(out, "x", TILE);
    hbc_vectorize(out, "r", BYTE_DEPTH);
    return out;
}

void fold_across_on_amx(hbc_schedule *schedule) {
    dequantise_in_chunks(schedule, product_on_tiles(schedule, "x_block"));
    arrange_weights(schedule, TILE, WORD);
}

void fold_down_on_amx(hbc_schedule *schedule) {
    copy_lines(schedule, product_on_tiles(schedule, "y_block"), TILE);
    hbc_vectorize(hbc_stage_copy(schedule, "y_weights", "y_taps", "y, r"), "r", BYTE_DEPTH);
}
