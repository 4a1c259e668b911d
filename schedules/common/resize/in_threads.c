/* The resize on a GPU without Tensor Cores, in dot products of four bytes. */
#include "resize.h"

enum { WORD = 4, WARP = 32 };

static void copy_weights(hbc_schedule *schedule, const char *table, const char *name,
                         const char *layout) {
    hbc_stage *copy = hbc_stage_copy(schedule, table, name, "n, r");
    hbc_pack(copy, layout);
    hbc_vectorize(copy, "r", WORD);
    launch_threads(copy, "n", "r", WARP, 4);
}

/* A warp reads 128 bytes of each row. Each thread transposes four rows' words once, for the dot
 * products of several outputs. */
static void schedule_vertical(hbc_schedule *schedule, hbc_stage *tall) {
    int rows = hbc_parameter(schedule, "tall_rows", 4);
    hbc_set_tunable(schedule, "y_block", rows);
    hbc_vectorize(tall, "y", rows);
    hbc_vectorize(tall, "i", hbc_parameter(schedule, "tall_bytes", WORD));
    hbc_vectorize(tall, "r", WORD);
    launch_threads(tall, "y", "i", hbc_parameter(schedule, "tall_warps", 4), WARP);
    copy_weights(schedule, "y_weights", "y_taps", "n/4, r/4, n%4, r%4");
}

/* Each thread makes one pixel in a few rows, which share its weights. */
static void schedule_horizontal(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_inline(hbc_stage_named(schedule, "pixel"));
    hbc_vectorize(out, "y", hbc_parameter(schedule, "wide_rows", 2));
    hbc_vectorize(out, "j", hbc_constant(schedule, "channels"));
    hbc_vectorize(out, "r", WORD);
    launch_threads(out, "y", "j", hbc_parameter(schedule, "wide_warps", 2), WARP);
    copy_weights(schedule, "x_weights", "x_taps", "n/32, r/4, n%32, r%4");
}

void resize_in_threads(hbc_schedule *schedule) {
    hbc_set_tunable(schedule, "group", WORD);
    schedule_vertical(schedule, hbc_stage_named(schedule, "tall"));
    schedule_horizontal(schedule);
}

void exact_across_in_threads(hbc_schedule *schedule) {
    hbc_set_tunable(schedule, "group", WORD);
    schedule_horizontal(schedule);
}

void exact_down_in_threads(hbc_schedule *schedule) {
    hbc_set_tunable(schedule, "group", WORD);
    schedule_vertical(schedule, hbc_stage_named(schedule, "out"));
}
