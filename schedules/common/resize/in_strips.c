/* Sixteen output rows are made at a time. The vertical product runs along the rows as they are.
 * Its result is transposed, so that the horizontal product has one row in each lane and broadcasts
 * its weights too; the output is transposed back. */
#include "resize.h"

/* A copy has no edges to guard, and is where the selector puts the digits of the weights. */
static void copy_weights(hbc_schedule *schedule, const char *table, const char *name, int group) {
    hbc_stage *copy = hbc_stage_copy(schedule, table, name, "n, r");
    hbc_vectorize(copy, "n", 4);
    hbc_vectorize(copy, "r", group);
    hbc_pack(copy, "n/4, r, n%4");
}

/* Whole groups that fit in 16 bytes of a row. With no groups, any 16 bytes will do. */
static int pixels_transposed_at_once(int channels, int group) {
    if (channels == 3)
        return group == 1 ? 16 : 4;
    return 16 / channels;
}

static void transpose_pixels(hbc_schedule *schedule, hbc_stage *out, int group) {
    int channels = hbc_constant(schedule, "channels");
    hbc_stage *pixel = hbc_stage_named(schedule, "pixel");
    hbc_compute_at(pixel, out, "strip");
    hbc_pack(pixel, "y/16, x, c, y%16");
    hbc_vectorize(pixel, "y", STRIP_ROWS);
    hbc_vectorize(pixel, "x", pixels_transposed_at_once(channels, group));
    hbc_vectorize(pixel, "c", channels);
}

static hbc_stage *lay_out_transposed(hbc_schedule *schedule, int group) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_set_tunable(schedule, "group", group);
    hbc_split(out, "y", "task", "strip", hbc_parameter(schedule, "task_rows", 4 * STRIP_ROWS));
    hbc_parallel(out, "task");
    hbc_vectorize(out, "strip", STRIP_ROWS);
    hbc_vectorize(out, "j", hbc_vector_bytes(schedule));

    hbc_stage *wide = hbc_stage_work(out, "wide");
    hbc_compute_at(wide, out, "strip");
    hbc_pack(wide, "y/16, j, y%16");
    hbc_vectorize(wide, "y", STRIP_ROWS);
    transpose_pixels(schedule, out, group);
    return wide;
}

hbc_stage *lay_out_across(hbc_schedule *schedule, int group) {
    hbc_stage *wide = lay_out_transposed(schedule, group),
              *pixel = hbc_stage_named(schedule, "pixel");
    /* The transpose loads past a pixel's end, which only a copy has room for. */
    hbc_stage *lines = hbc_stage_copy(schedule, "in", "lines", "y, i");
    hbc_split(pixel, "x", "chunk", "x", hbc_parameter(schedule, "chunk_tiles", 16));
    hbc_compute_at(lines, pixel, "chunk");
    hbc_vectorize(lines, "i", hbc_vector_bytes(schedule));
    hbc_prefetch(lines, "in", "y", STRIP_ROWS); /* a quarter faster on Zen 5 */
    return wide;
}

hbc_stage *lay_out_down(hbc_schedule *schedule, int group) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_set_tunable(schedule, "group", group);
    hbc_split(out, "y", "task", "y", hbc_parameter(schedule, "task_rows", 8 * STRIP_ROWS));
    hbc_parallel(out, "task");
    return out;
}

strip_products lay_out_strips(hbc_schedule *schedule, int group) {
    hbc_stage *wide = lay_out_transposed(schedule, group),
              *tall = hbc_stage_named(schedule, "tall");
    hbc_compute_at(tall, hbc_stage_named(schedule, "out"), "strip");
    return (strip_products){tall, wide};
}

/* `sums` is `wide` itself, or a stage that is inlined into it. */
static void schedule_horizontal(hbc_schedule *schedule, hbc_stage *wide, hbc_stage *sums,
                                strip_tuning tuning) {
    int channels = hbc_constant(schedule, "channels");
    hbc_set_tunable(schedule, "x_block",
                    hbc_parameter(schedule, "wide_sharing", tuning.wide_sharing));
    hbc_vectorize(wide, "j", channels * hbc_parameter(schedule, "wide_pixels", tuning.wide_pixels));
    hbc_vectorize(sums, "r", tuning.group);
    copy_weights(schedule, "x_weights", "x_taps", tuning.group);
}

static void schedule_vertical(hbc_schedule *schedule, hbc_stage *tall, hbc_stage *lines,
                              strip_tuning tuning) {
    int rows = hbc_parameter(schedule, "tall_rows", tuning.tall_rows);
    hbc_set_tunable(schedule, "y_block", rows);
    hbc_vectorize(tall, "y", rows);
    hbc_vectorize(tall, "i", hbc_parameter(schedule, "tall_bytes", tuning.tall_bytes));
    hbc_vectorize(tall, "r", tuning.group);
    copy_weights(schedule, "y_weights", "y_taps", tuning.group);

    /* Each input row is read once, into a ring, where the selector interleaves each group. */
    hbc_compute_at(lines, tall, "y");
    hbc_store_at(lines, hbc_stage_named(schedule, "out"), "task");
    hbc_vectorize(lines, "y", tuning.group);
    hbc_vectorize(lines, "i", hbc_vector_bytes(schedule));
}

static hbc_stage *copy_input(hbc_schedule *schedule, const char *name, int group) {
    hbc_stage *copy = hbc_stage_copy(schedule, "in", name, "y, i");
    hbc_prefetch(copy, "in", "y", group); /* 3% to 7% on Zen 4 */
    return copy;
}

void resize_in_strips(hbc_schedule *schedule, strip_tuning tuning) {
    strip_products products = lay_out_strips(schedule, tuning.group);
    schedule_horizontal(schedule, products.wide, products.wide, tuning);
    schedule_vertical(schedule, products.tall, copy_input(schedule, "lines", tuning.group), tuning);
}

void alpha_resize_in_strips(hbc_schedule *schedule) {
    int bytes = hbc_vector_bytes(schedule), pixels = 4 / hbc_constant(schedule, "channels");
    strip_tuning tuning = {2, 1, 32, pixels, 1};
    if (bytes > 16)
        tuning = bytes == 64 ? (strip_tuning){2, 4, 96, 4 * pixels, 2}
                             : (strip_tuning){2, 2, 32, pixels, 1};
    strip_products products = lay_out_strips(schedule, tuning.group);
    inline_all(schedule, "total, alpha, gain, level");
    schedule_horizontal(schedule, products.wide, hbc_stage_named(schedule, "total"), tuning);
    hbc_stage *lines = hbc_stage_named(schedule, "lines");
    schedule_vertical(schedule, products.tall, lines, tuning);

    /* In a copy that is interleaved already, one shuffle spreads each alpha over its pixel. */
    hbc_stage *samples = copy_input(schedule, "samples", tuning.group);
    hbc_split(lines, "i", "chunk", "i", hbc_parameter(schedule, "chunk_tiles", 16));
    hbc_compute_at(samples, lines, "chunk");
    hbc_pack(samples, tuning.group == 2 ? "y/2, i, y%2" : "y, i");
    hbc_vectorize(samples, "y", tuning.group);
    hbc_vectorize(samples, "i", bytes);
}

void exact_across_in_strips(hbc_schedule *schedule, strip_tuning tuning) {
    hbc_stage *wide = lay_out_across(schedule, tuning.group);
    schedule_horizontal(schedule, wide, wide, tuning);
}

void exact_down_in_strips(hbc_schedule *schedule, strip_tuning tuning) {
    schedule_vertical(schedule, lay_out_down(schedule, tuning.group),
                      copy_input(schedule, "lines", tuning.group), tuning);
}
