/* Schedules fast_dct.hb with the launches of the `cuda` denoiser, so that only the transforms
 * differ. A thread has all 16 points of one, and its butterflies stay in registers. */
#include "shorthand.h"

enum { SIZE = 16, STEP = 8, COLOURS = 3, ROWS = 4, WARP = 32, LINES = 2 };

static void launch(hbc_stage *stage, const char *outer, const char *row) {
    launch_in_patches(stage, outer, row, "b", ROWS, WARP, false);
}

static void fast_dct(hbc_schedule *schedule) {
    inline_all(schedule, "secant, sign, gain, scale, pixels, unclipped, share, removed, mean");
    inline_all(schedule, "col8, col4, col2, col1, col_odd4, col_odd8");
    inline_all(schedule, "line, row8, row4, row2, row1, row_odd4, row_odd8, spectrum, scaled");
    inline_all(schedule, "irow_odd8, irow_odd4, irow1, irow2, irow4, irow8");
    inline_all(schedule, "icol_odd8, icol_odd4, icol1, icol2, icol4, icol8");

    launch(tiled(schedule, "plane", "c, p, k", COLOURS, STEP, COLOURS), "c, p", "y");
    launch(tiled(schedule, "down", "j, p", SIZE, LINES), "c, j, p", "a");
    launch(tiled(schedule, "dropped", "v, u", SIZE, LINES), "c, u, v", "a");
    launch(tiled(schedule, "weight", ""), "c", "a");
    hbc_stage *across = tiled(schedule, "across", "u, p", 2, STEP),
              *back = tiled(schedule, "back", "n", SIZE);
    launch_in_patches(across, "c, a, p", "u", "b", 2, 2 * WARP, false);
    hbc_reorder(back, "n, u, b");
    in_block(back, fused(back, "u, b", "member"), across, false);
    launch(tiled(schedule, "up", "n, p", SIZE, LINES), "c, n, p", "a");
    launch_in_patches(tiled(schedule, "out", "x, k", STEP, COLOURS), "k", "y", "x", ROWS, WARP,
                      false);
    copy_tables(schedule, "window:1", true);
}

static const hbc_entry entries[] = {
    {.pipeline = "fast_dct", .needs = HBC_GPU_CUDA, .apply = fast_dct},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "cuda-fast-dct", entries, HBC_COUNT(entries)};
