/* The resize on Tensor Cores, in products of 16 by 8 along 32 bytes. */
#include "resize.h"

enum { ROWS = 16, COLUMNS = 8, BYTE_DEPTH = 32, WORD = 4 };

/* What a warp loads into one register is one run of memory. */
static void copy_weights(hbc_schedule *schedule, const char *table, const char *name) {
    hbc_stage *copy = hbc_stage_copy(schedule, table, name, "n, r");
    hbc_pack(copy, "n/8, r/16, n%8, r%16");
    hbc_vectorize(copy, "r", WORD);
    launch_threads(copy, "n", "r", ROWS, BYTE_DEPTH / WORD);
}

/* No pixel is used by two warps of a block, so none goes through shared memory. A thread loads
 * whole words, and each of their bytes belongs to a product of its own. */
static void schedule_vertical(hbc_schedule *schedule, hbc_stage *tall) {
    hbc_set_tunable(schedule, "y_block", ROWS);
    hbc_vectorize(tall, "y", ROWS);
    hbc_vectorize(tall, "i", WORD);
    hbc_vectorize(tall, "i", COLUMNS);
    hbc_vectorize(tall, "r", BYTE_DEPTH);
    launch_warps(tall, "y", "i", 1, hbc_parameter(schedule, "tall_warps", 4));
    copy_weights(schedule, "y_weights", "y_taps");
}

/* Each channel is a product of its own, with the same weights. */
static void schedule_horizontal(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_set_tunable(schedule, "x_block", COLUMNS);
    hbc_inline(hbc_stage_named(schedule, "pixel"));
    hbc_vectorize(out, "y", ROWS);
    hbc_vectorize(out, "j", hbc_constant(schedule, "channels"));
    hbc_vectorize(out, "j", COLUMNS);
    hbc_vectorize(out, "r", BYTE_DEPTH);
    launch_warps(out, "y", "j", 1, hbc_parameter(schedule, "wide_warps", 2));
    copy_weights(schedule, "x_weights", "x_taps");
}

void resize_on_tensor_cores(hbc_schedule *schedule) {
    hbc_set_tunable(schedule, "group", WORD);
    schedule_vertical(schedule, hbc_stage_named(schedule, "tall"));
    schedule_horizontal(schedule);
}

void exact_across_on_tensor_cores(hbc_schedule *schedule) {
    hbc_set_tunable(schedule, "group", WORD);
    schedule_horizontal(schedule);
}

void exact_down_on_tensor_cores(hbc_schedule *schedule) {
    hbc_set_tunable(schedule, "group", WORD);
    schedule_vertical(schedule, hbc_stage_named(schedule, "out"));
}
