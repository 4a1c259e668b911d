/* A task is a panel of the picture, down which rows of tiles slide through rings.
 *
 * A transform works from register to register with constant weights, so that the compiler can
 * factor it. The vertical ones have a column in each lane. Their results are transposed for the
 * horizontal ones, which have a vertical frequency in each lane and take the tiles one by one. So
 * no lanes are spent on margins, and all that lies between the vertical transforms stays in small
 * rings that slide along the row. */
#include "denoise.h"

#include <stdio.h>

/* With fewer, moving the rings on takes too long, and with more they leave the first cache. */
enum { CHUNK_TILES = 16 };

typedef struct {
    hbc_schedule *schedule;
    int lanes, step;
    hbc_stage *out; /* its loop "band" takes `step` rows */
} Denoiser;

/* The threshold or the Wiener filter. */
typedef struct {
    int size;
    int frequencies;  /* of one tile, in a register */
    int rows;         /* of tiles, which share a register if one tile cannot fill it */
    hbc_stage *owner; /* its last transform, whose loop "chunk" takes a few tiles of a row */
} Pass;

static hbc_stage *in_bands(const Denoiser *denoiser, hbc_stage *stage) {
    hbc_compute_at(stage, denoiser->out, "band");
    hbc_store_at(stage, denoiser->out, "panel");
    return stage;
}

static hbc_stage *in_chunks(const Pass *pass, hbc_stage *stage) {
    hbc_compute_at(stage, pass->owner, "chunk");
    hbc_store_at(stage, pass->owner, "a");
    return stage;
}

/* How many values of b so many columns take. */
static int tiles_in(const Denoiser *denoiser, int columns) {
    return (columns + denoiser->step - 1) / denoiser->step;
}

static void add_columns(const Denoiser *denoiser, hbc_stage *stage, int columns) {
    hbc_vectorize(stage, "p", columns / tiles_in(denoiser, columns));
    hbc_vectorize(stage, "b", tiles_in(denoiser, columns));
}

/* Gives each lane a column. The `inner` terms of the layout lie within a block of columns, so that
 * a tile reaches them all from one address. */
static hbc_stage *by_columns(const Denoiser *denoiser, hbc_stage *stage, const char *outer,
                             const char *inner) {
    char layout[64];
    int block = tiles_in(denoiser, denoiser->lanes);
    add_columns(denoiser, stage, denoiser->lanes);
    snprintf(layout, sizeof layout, "%s, b/%d, %s, b%%%d, p", outer, block, inner, block);
    hbc_pack(stage, layout);
    hbc_reorder(stage, "b, p");
    return stage;
}

/* Gives each lane a vertical frequency. `inner` are the stage's other variables within a tile. */
static hbc_stage *by_frequencies(const Pass *pass, hbc_stage *stage, const char *inner) {
    char layout[64];
    hbc_vectorize(stage, "a", pass->rows);
    hbc_vectorize(stage, "u", pass->frequencies);
    snprintf(layout, sizeof layout, "b, c, a/%d, u/%d, %s, a%%%d, u%%%d", pass->rows,
             pass->frequencies, inner, pass->rows, pass->frequencies);
    hbc_pack(stage, layout);
    hbc_reorder(stage, "b, u");
    return stage;
}

/* Inlines a stage, with all the terms of its sum in its reader's tile. */
static void inline_sum(hbc_schedule *schedule, const char *name, const char *loop, int terms) {
    hbc_inline(tiled(schedule, name, loop, terms));
}

static Pass start_pass(const Denoiser *denoiser, hbc_stage *owner, int size) {
    int lanes = denoiser->lanes, frequencies = size < lanes ? size : lanes;
    Pass pass = {size, frequencies, lanes / frequencies, owner};
    hbc_vectorize(owner, "a", pass.rows);
    in_bands(denoiser, by_columns(denoiser, owner, "a, c", "r"));
    hbc_split(owner, "b", "chunk", "b", CHUNK_TILES / tiles_in(denoiser, lanes));
    return pass;
}

/* The first transform, and a transposed copy of it. Only the Wiener pass has the variable e. */
static void schedule_down(const Denoiser *denoiser, const Pass *pass, bool has_e) {
    hbc_schedule *schedule = denoiser->schedule;
    const char *name = has_e ? "down2" : "down1";
    hbc_stage *turned = hbc_stage_copy(schedule, name, has_e ? "turned2" : "turned1",
                                       has_e ? "c, a, u, e, p, b" : "c, a, u, p, b");
    add_columns(denoiser, turned, denoiser->lanes);
    in_chunks(pass, by_frequencies(pass, turned, has_e ? "e, p" : "p"));
    hbc_stage *down = tiled(schedule, name, "a, u, r", pass->rows, pass->size, pass->size);
    hbc_compute_at(by_columns(denoiser, down, has_e ? "c, e" : "c", "a, u"), turned, "b");
}

static void schedule_across(const Denoiser *denoiser, const Pass *pass, const char *name) {
    hbc_stage *across =
        tiled(denoiser->schedule, name, "p, k", denoiser->step, pass->size / denoiser->step);
    hbc_compute_at(by_frequencies(pass, across, "p"), pass->owner, "chunk");
}

static void copy_by_frequencies(hbc_schedule *schedule, const char *table, const char *name) {
    hbc_pack(hbc_stage_copy(schedule, table, name, "c, u, v"), "c, v, u");
}

static void schedule_weights(hbc_schedule *schedule, const Pass *pass) {
    hbc_stage *blend = in_chunks(pass, tiled(schedule, "blend", "a, s", pass->rows, pass->size));
    hbc_pack(blend, "b, c, a, s");
    hbc_stage *kept = by_frequencies(pass, tiled(schedule, "kept", "v", pass->size), "");
    hbc_compute_at(kept, pass->owner, "chunk");
    inline_sum(schedule, "weight", "u", pass->size);
    inline_sum(schedule, "share", "k", 2);
}

static void schedule_threshold(const Denoiser *denoiser) {
    hbc_schedule *schedule = denoiser->schedule;
    int size = hbc_constant(schedule, "size");
    Pass pass = start_pass(denoiser, tiled(schedule, "strip", "r", size + 1), size);
    schedule_down(denoiser, &pass, false);
    inline_sum(schedule, "spectrum1", "s", size);
    in_chunks(&pass, by_frequencies(&pass, tiled(schedule, "dropped1", "v", size), "v"));
    schedule_weights(schedule, &pass);
    in_chunks(&pass, by_frequencies(&pass, tiled(schedule, "back1", "s, v", size, size), "s"));
    schedule_across(denoiser, &pass, "across1");
    inline_sum(schedule, "up1", "u", size);
    inline_sum(schedule, "removed1", "k", 2);
    copy_by_frequencies(schedule, "limit", "limit_copy");
}

static void schedule_wiener(const Denoiser *denoiser) {
    hbc_schedule *schedule = denoiser->schedule;
    hbc_stage *pair = tiled(schedule, "pair", "y, e", denoiser->step, 2);
    in_bands(denoiser, by_columns(denoiser, pair, "y/4, c", "e, y%4"));
    Pass pass = start_pass(denoiser, tiled(schedule, "up2", "r, u", 16, 16), 16);
    schedule_down(denoiser, &pass, true);
    inline_sum(schedule, "spectrum2", "s", 16);
    hbc_stage *back =
        in_chunks(&pass, by_frequencies(&pass, tiled(schedule, "back2", "s, v", 16, 16), "s"));
    hbc_compute_at(by_frequencies(&pass, tiled(schedule, "noisiness", "v", 16), "v"), back, "u");
    hbc_compute_at(by_frequencies(&pass, tiled(schedule, "dropped2", "v", 16), "v"), back, "u");
    schedule_across(denoiser, &pass, "across2");
    inline_sum(schedule, "removed2", "k", 16 / denoiser->step);
    inline_all(schedule, "variance");
    copy_by_frequencies(schedule, "noise", "noise_copy");
    copy_tables(schedule, "window2:1", false);
}

/* The channels are taken apart before the edges are mirrored, which then reverses whole vectors. */
static void schedule_input(const Denoiser *denoiser) {
    hbc_schedule *schedule = denoiser->schedule;
    int channels = hbc_constant(schedule, "channels"), colours = hbc_constant(schedule, "colours");
    int samples = hbc_vector_bytes(schedule) * 8 / hbc_constant(schedule, "bits");
    hbc_stage *mirrored = in_bands(denoiser, tiled(schedule, "mirrored", "x", samples));
    hbc_pack(mirrored, "y, k, x");
    hbc_reorder(mirrored, "k, x");
    hbc_stage_copy(schedule, "in", "planar", "y, x, k");
    hbc_stage *planar = tiled(schedule, "planar", "x, k", samples, channels);
    hbc_pack(planar, "y, k, x");
    hbc_compute_at(planar, mirrored, "y");
    hbc_stage *plane = tiled(schedule, "plane", "c, k", colours, colours);
    in_bands(denoiser, by_columns(denoiser, plane, "y/4", "c, y%4"));
    inline_all(schedule, "pixels, unclipped");
}

/* The copy spares its readers the edges, which are all that the nodes have if they are one zero. */
static void schedule_nodes(const Denoiser *denoiser) {
    hbc_schedule *schedule = denoiser->schedule;
    hbc_stage_copy(schedule, "nodes", "nodes_copy", "c, e, i, j");
    hbc_pack(in_bands(denoiser, tiled(schedule, "nodes_copy", "j", denoiser->lanes)), "i, c, e, j");
    in_bands(denoiser, by_columns(denoiser, tiled(schedule, "blotch_row", ""), "i, c", ""));
    inline_all(schedule, "gain, blotch");
}

static void schedule_output(const Denoiser *denoiser) {
    hbc_schedule *schedule = denoiser->schedule;
    hbc_stage *removed = tiled(schedule, "removed", "y", denoiser->step);
    hbc_compute_at(by_columns(denoiser, removed, "y/4", "c, y%4"), denoiser->out, "band");
    hbc_stage *cleaned = tiled(schedule, "cleaned", "k", hbc_constant(schedule, "channels"));
    add_columns(denoiser, cleaned, 16);
    hbc_pack(cleaned, denoiser->step == 4 ? "y, b/16, k, b%16, p" : "y, b/8, k, b%8, p");
    hbc_compute_at(cleaned, denoiser->out, "y");
    inline_sum(schedule, "mean", "c", hbc_constant(schedule, "colours"));
}

static hbc_stage *in_tasks(hbc_schedule *schedule, int step) {
    int columns = hbc_vector_bytes(schedule);
    hbc_stage *out = tiled(schedule, "out", "x, k", columns, hbc_constant(schedule, "channels"));
    int rows = (hbc_parameter(schedule, "task_rows", 512) + step - 1) / step * step;
    hbc_tile(out, "y", "x", rows, hbc_parameter(schedule, "task_columns", 1024) / columns);
    hbc_parallel(out, fused(out, "y_tile, x_tile", "task"));
    /* This loop has one step. Rings that were stored in "task" would bring code for streams. */
    hbc_split(out, "y", "panel", "y", rows);
    hbc_split(out, "y", "band", "y", step);
    return out;
}

void denoise_in_vectors(hbc_schedule *schedule) {
    int step = hbc_constant(schedule, "step");
    Denoiser denoiser = {schedule, float_lanes(schedule), step, in_tasks(schedule, step)};
    hbc_flush_denormals(schedule);
    inline_all(schedule, "angle, square, cosine, wave, dct1, dct2, inverse1, inverse2");
    copy_tables(schedule, "mix:2, window1:1", false);
    schedule_input(&denoiser);
    schedule_nodes(&denoiser);
    schedule_threshold(&denoiser);
    if (!hbc_constant(schedule, "fast"))
        schedule_wiener(&denoiser);
    schedule_output(&denoiser);
}
