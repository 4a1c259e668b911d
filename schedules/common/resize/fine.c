/* Both halves of the fine resize. They set no precision, so that the bytes stay the same. */
#include "resize.h"

enum { STRIP = 16, CHUNK = 64 };

static void in_lanes(hbc_stage *stage, hbc_stage *out) {
    hbc_pack(stage, "y/16, x, c, y%16");
    hbc_compute_at(stage, out, "chunk");
}

static hbc_stage *with_tile(hbc_stage *stage, int rows, int pixels, int channels) {
    hbc_vectorize(stage, "y", rows);
    hbc_vectorize(stage, "x", pixels);
    hbc_vectorize(stage, "c", channels);
    return stage;
}

/* The samples are transposed, so that each lane has a row and the weights are broadcast. */
void fine_across_in_vectors(hbc_schedule *schedule) {
    int channels = hbc_constant(schedule, "channels"), pixels = channels == 3 ? 4 : 4 / channels;
    int narrower = 32 / hbc_constant(schedule, "bits");
    hbc_stage *out = with_tile(hbc_stage_named(schedule, "out"), STRIP, pixels, channels);
    hbc_split(out, "x", "chunk", "x", CHUNK / pixels);
    hbc_parallel(out, "y");
    in_lanes(with_tile(hbc_stage_work(out, "sums"), STRIP, 1, channels), out);
    hbc_stage *samples = hbc_stage_copy(schedule, "in", "samples", "y, x, c");
    in_lanes(with_tile(samples, STRIP, channels == 3 ? 4 : narrower * pixels, channels), out);
    inline_all(schedule, "level");
    in_lanes(with_tile(hbc_stage_named(schedule, "weighted"), STRIP, 1, channels), out);
    hbc_vectorize(hbc_stage_named(schedule, "tap"), "r", float_lanes(schedule));
}

void fine_down_in_vectors(hbc_schedule *schedule) {
    int channels = hbc_constant(schedule, "channels"), lanes = float_lanes(schedule);
    hbc_stage *out = with_tile(hbc_stage_named(schedule, "out"), 1, lanes, channels);
    hbc_stage *total = hbc_stage_named(schedule, "total");
    hbc_parallel(out, "y");
    hbc_compute_at(with_tile(total, 1, lanes * (channels < 3 ? 4 / channels : 1), channels), out,
                   "y");
    inline_all(schedule, "alpha, colour, shown, place, below, level");
}
