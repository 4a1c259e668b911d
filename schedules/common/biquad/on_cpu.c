/* The carry pass reads the signal once. Then a few tiles at a time go through every other stage,
 * within the first cache. */
#include "biquad.h"

enum {
    STEPS_AT_ONCE = 8,    /* of the output */
    NEXT_PIECE = 1 << 14, /* where one thread's next call will read */
};

typedef struct {
    hbc_stage *out;
    int lookahead, tile, tiles_at_once;
} Shape;

static void schedule_carry(hbc_schedule *schedule, Shape shape) {
    hbc_stage *of_tile =
        tiled(schedule, "of_tile", "m, k, p", shape.tiles_at_once, 2, shape.lookahead);
    hbc_fuse(of_tile, "c", "m", "task");
    hbc_parallel(of_tile, "task");
    hbc_compute_at(tiled(schedule, "lanes", "m, k, p", shape.tiles_at_once, 2, shape.lookahead),
                   of_tile, "task");
    inline_all(schedule, "of_run");
    tiled(schedule, "after_run", "k", 2);
    tiled(schedule, "after_tile", "k", 2);
}

/* All but the FIR. */
static Shape schedule_recurrence(hbc_schedule *schedule, int lookahead, int taps) {
    /* Several tiles hide the latency of each other's steps. */
    Shape shape = {tiled(schedule, "out", "t", STEPS_AT_ONCE * lookahead), lookahead,
                   hbc_parameter(schedule, "tile", 256),
                   hbc_parameter(schedule, "tiles_at_once", 4)};
    hbc_flush_denormals(schedule);
    hbc_set_tunable(schedule, "lookahead", lookahead);
    hbc_set_tunable(schedule, "taps", taps);
    hbc_set_tunable(schedule, "tile", shape.tile);
    schedule_carry(schedule, shape);
    hbc_vectorize(hbc_stage_copy(schedule, "push", "pushes", "k, j"), "j", lookahead);
    copy_tables(schedule, "near:3, far:3", false);
    tiled(schedule, "ramp", "p", lookahead);

    int blocks = shape.tile / (STEPS_AT_ONCE * lookahead);
    hbc_split(shape.out, "t", "group", "t", shape.tiles_at_once * blocks);
    hbc_split(shape.out, "t", "tile", "t", blocks);

    hbc_fuse(shape.out, "c", "group", "task");
    hbc_parallel(shape.out, "task");
    inline_all(schedule, "head, fir, redoubled");
    hbc_stage *state = tiled(schedule, "state", "m, k, p", shape.tiles_at_once, 2, lookahead);
    hbc_pack(state, "c, n, m, k, p");
    hbc_compute_at(state, shape.out, "task");
    return shape;
}

/* Half a vector of taps, doubled. Fewer, doubled twice, need more stores, which slow Zen 4. */
static void schedule_in_vectors(hbc_schedule *schedule, int lanes, int least_lookahead) {
    int lookahead =
        hbc_parameter(schedule, "lookahead", lanes < least_lookahead ? least_lookahead : lanes);
    int taps = hbc_parameter(schedule, "taps", lookahead / 2);
    Shape shape = schedule_recurrence(schedule, lookahead, taps);
    inline_all(schedule, "samples");
    /* No load splits a cache line, and a task fits the first cache: a quarter faster on Zen 5. */
    const char *layout = lanes == 16  ? "c, t/16, k, t%16"
                         : lanes == 8 ? "c, t/8, k, t%8"
                                      : "c, k, t";
    hbc_stage *dense = tiled(schedule, "dense", "k, t, r", 2, 4 * lanes, taps);
    hbc_pack(dense, layout);
    /* The other stages do too little arithmetic to hide the wait for memory. */
    hbc_prefetch(dense, "in", "t", NEXT_PIECE);
    hbc_prefetch(dense, "out", "t", 0);
    hbc_compute_at(dense, shape.out, "task");
    if (lookahead != 4 * taps) {
        inline_all(schedule, "doubled");
        return;
    }
    hbc_stage *doubled = tiled(schedule, "doubled", "k, t", 2, 4 * lanes);
    hbc_pack(doubled, layout);
    hbc_compute_at(doubled, shape.out, "task");
}

void biquad_in_vectors(hbc_schedule *schedule) {
    schedule_in_vectors(schedule, float_lanes(schedule), 8);
}

void biquad_f64_in_vectors(hbc_schedule *schedule) {
    schedule_in_vectors(schedule, float_lanes(schedule) / 2, 4);
}

void biquad_on_amx(hbc_schedule *schedule) {
    int lookahead = hbc_parameter(schedule, "lookahead", 16);
    Shape shape = schedule_recurrence(schedule, lookahead, lookahead);
    hbc_compute_at(tiled(schedule, "samples", "t", 32), shape.out, "task");
    hbc_compute_at(on_tiles(tiled(schedule, "dense", "t, t", 16, 16), "r", 3), shape.out, "task");
}
