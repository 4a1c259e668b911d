/* The resize on AMX, in products of 16 by 16 along 64 bytes. */
#include "resize.h"

enum { TILE = 16, BYTE_DEPTH = 64, WORD = 4 };

/* Each tile of weights is one run of memory. */
static void copy_weights(hbc_schedule *schedule, const char *table, const char *name) {
    hbc_stage *copy = hbc_stage_copy(schedule, table, name, "n, r");
    hbc_pack(copy, "n/16, r/64, n%16, r%64");
    hbc_vectorize(copy, "r", BYTE_DEPTH);
}

static void schedule_vertical(hbc_schedule *schedule, hbc_stage *tall) {
    int tile_bytes = 2 * TILE, chunk_bytes = hbc_parameter(schedule, "chunk_bytes", 2048);
    hbc_set_tunable(schedule, "y_block", TILE);
    hbc_store_in(tall, HBC_IN_AMX_TILES);
    hbc_vectorize(tall, "y", TILE);
    hbc_vectorize(tall, "i", tile_bytes);
    hbc_vectorize(tall, "r", BYTE_DEPTH);
    hbc_split(tall, "i", "chunk", "i", chunk_bytes / tile_bytes);
    copy_weights(schedule, "y_weights", "y_taps");

    /* A tile's rows must be evenly spaced, which a ring's are not. So each chunk of columns is
     * interleaved anew for each strip, and used while it is in the cache. */
    hbc_stage *lines = hbc_stage_copy(schedule, "in", "lines", "y, i");
    hbc_compute_at(lines, tall, "chunk");
    hbc_pack(lines, "i/16, y, i%16");
    hbc_vectorize(lines, "y", WORD);
    hbc_vectorize(lines, "i", hbc_vector_bytes(schedule));
    hbc_prefetch(lines, "in", "y", WORD);
}

/* Each channel is a product of its own, with the same weights. */
static void schedule_horizontal(hbc_schedule *schedule, hbc_stage *wide) {
    hbc_set_tunable(schedule, "x_block", TILE);
    hbc_store_in(wide, HBC_IN_AMX_TILES);
    hbc_vectorize(wide, "j", hbc_constant(schedule, "channels"));
    hbc_vectorize(wide, "j", TILE);
    hbc_vectorize(wide, "r", BYTE_DEPTH);
    copy_weights(schedule, "x_weights", "x_taps");
}

void resize_on_amx(hbc_schedule *schedule) {
    strip_products products = lay_out_strips(schedule, WORD);
    schedule_vertical(schedule, products.tall);
    schedule_horizontal(schedule, products.wide);
}

void exact_across_on_amx(hbc_schedule *schedule) {
    schedule_horizontal(schedule, lay_out_across(schedule, WORD));
}

void exact_down_on_amx(hbc_schedule *schedule) {
    schedule_vertical(schedule, lay_out_down(schedule, WORD));
}
