/* Both products have a row of outputs in their lanes, so nothing is ever transposed. The first
 * broadcasts pairs of coefficients against vectors of weights, and the second broadcasts pairs of
 * weights against two interleaved rows. */
#include "fold.h"

/* How many taps one instruction multiplies and adds in each lane. */
static int group_of(const hbc_schedule *schedule) {
    return hbc_may_use(schedule, HBC_CPU_AVX2) ? 2 : 1;
}

static bool has_32_registers(const hbc_schedule *schedule) {
    return hbc_may_use(schedule, HBC_CPU_AVX512);
}

/* A tile is one vector wide, since a wider block of outputs would share a longer window. */
void fold_across_in_vectors(hbc_schedule *schedule) {
    int lanes = float_lanes(schedule), group = group_of(schedule);
    hbc_stage *out = hbc_stage_named(schedule, "out"),
              *dequantised = hbc_stage_named(schedule, "dequantised");
    hbc_set_tunable(schedule, "x_block", lanes);
    hbc_set_tunable(schedule, "group", group);
    hbc_vectorize(out, "y", hbc_parameter(schedule, "rows", has_32_registers(schedule) ? 16 : 8));
    hbc_vectorize(out, "x", lanes);
    hbc_vectorize(out, "r", group);
    hbc_split(out, "x", "chunk", "x", hbc_parameter(schedule, "chunk_tiles", 8));
    hbc_compute_at(dequantised, out, "chunk");
    hbc_vectorize(dequantised, "i", 2 * lanes);
}

void fold_down_in_vectors(hbc_schedule *schedule) {
    int lanes = float_lanes(schedule), group = group_of(schedule);
    int rows = hbc_parameter(schedule, "rows", has_32_registers(schedule) ? 4 : 2);
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_set_tunable(schedule, "y_block", rows);
    hbc_set_tunable(schedule, "group", group);
    hbc_vectorize(out, "y", rows);
    hbc_vectorize(out, "x", 4 * lanes);
    hbc_vectorize(out, "r", group);
    hbc_reorder(out, "x, y");

    hbc_stage *lines = hbc_stage_copy(schedule, "in", "lines", "y, x");
    hbc_compute_at(lines, out, "x");
    hbc_vectorize(lines, "y", group);
    hbc_vectorize(lines, "x", 2 * lanes);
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
