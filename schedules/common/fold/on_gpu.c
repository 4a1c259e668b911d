/* On a GPU each product reads its operands where they lie and splits them into bytes in registers,
 * so each pipeline is one launch. The tile sizes have not been tuned on hardware. */
#include "fold.h"

enum { WORD = 4, WARP = 32 };

static hbc_stage *product_in_blocks(hbc_schedule *schedule, const char *block, int outputs) {
    hbc_set_tunable(schedule, block, outputs);
    hbc_set_tunable(schedule, "group", WORD);
    return hbc_stage_named(schedule, "out");
}

/* In threads, each of which makes a few rows of one column */

static void launch_columns(hbc_stage *out) {
    hbc_vectorize(out, "y", WORD);
    hbc_vectorize(out, "r", WORD);
    launch_threads(out, "y", "x", 4, WARP);
}

void fold_across_in_threads(hbc_schedule *schedule) {
    inline_all(schedule, "dequantised");
    launch_columns(product_in_blocks(schedule, "x_block", 1));
}

void fold_down_in_threads(hbc_schedule *schedule) {
    launch_columns(product_in_blocks(schedule, "y_block", WORD));
}

void fold_colour_in_threads(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    inline_all(schedule, "share, level");
    hbc_vectorize(out, "c", hbc_constant(schedule, "channels"));
    launch_threads(out, "y", "x", 4, WARP);
}

/* On Tensor Cores, in products of 16 by 8 along 32 bytes */

enum { ROWS = 16, COLUMNS = 8, BYTE_DEPTH = 32 };

static void launch_fragments(hbc_stage *out) {
    hbc_vectorize(out, "y", ROWS);
    hbc_vectorize(out, "x", COLUMNS);
    hbc_vectorize(out, "r", BYTE_DEPTH);
    launch_warps(out, "y", "x", 1, 4);
}

void fold_across_on_tensor_cores(hbc_schedule *schedule) {
    inline_all(schedule, "dequantised");
    launch_fragments(product_in_blocks(schedule, "x_block", COLUMNS));
}

void fold_down_on_tensor_cores(hbc_schedule *schedule) {
    launch_fragments(product_in_blocks(schedule, "y_block", ROWS));
}
