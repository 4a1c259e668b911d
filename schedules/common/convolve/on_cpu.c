/* A task is a panel of the picture, down which strips of rows slide. The sum's inner loop runs down
 * the columns, where it becomes a Toeplitz product: the rows of a tile share each row that they
 * load. */
#include "convolve.h"

enum { ROWS = 4, TILE = 16 };

static hbc_stage *schedule_out(hbc_schedule *schedule, int rows, int task_columns) {
    int lanes = float_lanes(schedule), up = hbc_constant(schedule, "up");
    int channels = hbc_constant(schedule, "channels"), pixels = channels == 1 ? 4 * lanes : lanes;
    hbc_stage *out = tiled(schedule, "out", "x, c", pixels, channels);
    hbc_tile(out, "y", "x", hbc_parameter(schedule, "task_rows", 512),
             hbc_parameter(schedule, "task_columns", task_columns) / pixels);
    hbc_parallel(out, fused(out, "y_tile, x_tile", "task"));
    hbc_split(out, "y", "strip", "y", rows * up);
    hbc_flush_denormals(schedule);
    return out;
}

static hbc_stage *schedule_planes(hbc_schedule *schedule, hbc_stage *out) {
    bool in_floats = hbc_constant(schedule, "floats") || hbc_constant(schedule, "weighs");
    int bytes = in_floats ? 4 : hbc_constant(schedule, "bits") / 8;
    hbc_stage *planes = tiled(schedule, inline_convolution(schedule), "c, q, y, x",
                              hbc_constant(schedule, "channels"), hbc_constant(schedule, "down"),
                              ROWS, hbc_vector_bytes(schedule) / bytes);
    hbc_compute_at(planes, out, "strip");
    return planes;
}

void convolve_in_vectors(hbc_schedule *schedule) {
    int lanes = float_lanes(schedule);
    hbc_stage *out = schedule_out(schedule, ROWS, 1024);
    hbc_store_at(schedule_planes(schedule, out), out, "task");
    hbc_compute_at(tiled(schedule, "total", "y, x", ROWS,
                         hbc_parameter(schedule, "vectors", lanes == 16 ? 4 : 2) * lanes),
                   out, "strip");
    hbc_stage_copy(schedule, "taps", "weights", "py, px, v, r");
}

/* A tile's rows must be evenly spaced, which a ring's are not. */
void convolve_on_amx(hbc_schedule *schedule) {
    hbc_stage *out = schedule_out(schedule, hbc_parameter(schedule, "strip_tiles", 8) * TILE, 512);
    schedule_planes(schedule, out);
    hbc_stage *total = tiled(schedule, "total", "y, x", TILE, 2 * TILE);
    hbc_compute_at(on_tiles(total, "v", convolution_terms(schedule)), out, "strip");
}
