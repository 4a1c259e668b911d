/* After the carry pass, a block takes a few tiles through every other stage in shared memory. */
#include "biquad.h"

enum { LOOKAHEAD = 16, TILE = 256, TILES = 8, THREADS = TILES * LOOKAHEAD, RUN = 64 };

static void schedule_carry(hbc_schedule *schedule) {
    hbc_stage *lanes = tiled(schedule, "lanes", "k, p", 2, 4);
    hbc_split(lanes, "m", "m", "tile", THREADS / 4);
    hbc_split(lanes, "p", "p", "quarter", LOOKAHEAD / 4);
    hbc_reorder(lanes, "c, m, k, p, tile, quarter");
    hbc_gpu_blocks(lanes, fused(lanes, "c, m", "block"));
    hbc_gpu_threads(lanes, fused(lanes, "tile, quarter", "member"));
    launch_along(tiled(schedule, "of_tile", "k, p", 2, LOOKAHEAD), "c, m", 64);
    launch_along(tiled(schedule, "of_run", "k", 2), "c, g", 32);
    launch_along(tiled(schedule, "after_run", "k", 2), "c", 1);
    launch_along(tiled(schedule, "after_tile", "k", 2), "c, g", 32);
}

/* All but the FIR. */
static hbc_stage *schedule_recurrence(hbc_schedule *schedule, int taps, int tiles) {
    hbc_set_tunable(schedule, "lookahead", LOOKAHEAD);
    hbc_set_tunable(schedule, "taps", taps);
    hbc_set_tunable(schedule, "tile", TILE);
    hbc_set_tunable(schedule, "run", RUN);
    schedule_carry(schedule);
    inline_all(schedule, "ramp, head, samples, fir, doubled");

    hbc_stage *out = tiled(schedule, "out", "t", 4);
    hbc_split(out, "t", "t", "within", tiles * TILE / 4);
    hbc_split(out, "within", "round", "member", tiles * LOOKAHEAD);
    hbc_unroll(out, "round");
    hbc_gpu_blocks(out, fused(out, "c, t", "block"));
    hbc_gpu_threads(out, "member");

    hbc_stage *state = tiled(schedule, "state", "k", 2);
    hbc_reorder(state, "m, p, n");
    hbc_pack(state, "c, n, k, m, p");
    in_block(state, fused(state, "m, p", "member"), out, false);
    return out;
}

/* Eight taps, doubled once. */
static void schedule_in_threads(hbc_schedule *schedule, int tiles) {
    hbc_stage *out = schedule_recurrence(schedule, LOOKAHEAD / 2, tiles);
    in_block(tiled(schedule, "dense", "k, t, r", 2, 4, LOOKAHEAD / 2), "t", out, false);
}

void biquad_in_threads(hbc_schedule *schedule) {
    schedule_in_threads(schedule, TILES);
}

/* Shared memory holds half as many tiles. */
void biquad_f64_in_threads(hbc_schedule *schedule) {
    schedule_in_threads(schedule, TILES / 2);
}

void biquad_on_tensor_cores(hbc_schedule *schedule) {
    hbc_stage *out = schedule_recurrence(schedule, LOOKAHEAD, TILES);
    in_block(in_bf16(tiled(schedule, "dense", "k, t, t", 2, 16, 8), "r", 3), "t", out, true);
}
