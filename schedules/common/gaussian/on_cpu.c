/* The direct blur goes a few rows at a time. The recursive one makes three trips: it shrinks 16
 * small rows at a time and filters along them, one in each lane; filters down strips of columns;
 * and enlarges. */
#include "gaussian.h"

enum { STRIP = 16, ACCUMULATORS = 12 };

typedef struct {
    hbc_schedule *schedule;
    int lanes, channels, terms; /* `terms` is 0 without AMX */
    bool is_narrow;
    hbc_stage *out;
} Blur;

/* So many vectors of f32, or nearly, in whole pixels. */
static int pixels_in(const Blur *blur, int vectors) {
    return blur->lanes * (vectors / blur->channels > 1 ? vectors / blur->channels : 1);
}

static hbc_stage *in_rows(const Blur *blur, const char *name, const char *loops, int vectors) {
    return tiled(blur->schedule, name, loops, pixels_in(blur, vectors), blur->channels);
}

/* On AMX a product is 16 by 16 of one channel. */
static hbc_stage *product(const Blur *blur, const char *name, const char *loops,
                          const char *layout) {
    hbc_stage *stage = on_tiles(tiled(blur->schedule, name, loops, STRIP, STRIP), "r", blur->terms);
    hbc_pack(stage, layout);
    return stage;
}

static hbc_stage *tall_on_tiles(const Blur *blur) {
    hbc_stage *tall = product(blur, "tall", "n, x", "c, n, x");
    hbc_stage *weighted = tiled(blur->schedule, "weighted", "y, x, c", 2, STRIP, blur->channels);
    hbc_split(tall, "x", "chunk", "x", 8);
    hbc_compute_at(weighted, tall, "chunk");
    hbc_pack(weighted, "c, x/16, y, x%16");
    return tall;
}

/* In f32, so many rows share the conversion of their samples. */
static hbc_stage *vertical(const Blur *blur, int rows) {
    if (blur->is_narrow) {
        hbc_stage *tall = in_rows(blur, "tall16", "x, c", 2 * ACCUMULATORS);
        hbc_prefetch(tall, "in", "n", hbc_parameter(blur->schedule, "reads_ahead", 3));
        return tall;
    }
    if (blur->terms)
        return tall_on_tiles(blur);
    inline_all(blur->schedule, "weighted");
    return tiled(blur->schedule, "tall", "n, x, c", rows, pixels_in(blur, ACCUMULATORS / rows),
                 blur->channels);
}

static void schedule_direct(const Blur *blur) {
    hbc_schedule *schedule = blur->schedule;
    hbc_stage *out = blur->out;
    hbc_split(out, "y", "strip", "y", blur->terms ? STRIP : blur->is_narrow ? 1 : 4);
    hbc_parallel(out, "strip");
    hbc_compute_at(vertical(blur, 4), out, "strip");
    if (blur->terms) {
        hbc_stage *padded = tiled(schedule, "padded", "x", blur->lanes);
        hbc_pack(padded, "c, n, x");
        hbc_reorder(padded, "c, n, x");
        hbc_compute_at(padded, out, "strip");
        hbc_compute_at(product(blur, "small", "m, n", "c, n, m"), out, "strip");
        return;
    }
    hbc_compute_at(in_rows(blur, blur->is_narrow ? "padded16" : "padded", "x, c", 6), out, "y");
    if (blur->channels % 2)
        inline_all(schedule, blur->is_narrow ? "small16" : "small");
    else
        hbc_compute_at(in_rows(blur, "small", "m, c", ACCUMULATORS), out, "y");
}

static void in_lanes(hbc_stage *stage, hbc_stage *owner, const char *layout) {
    hbc_pack(stage, layout);
    hbc_compute_at(stage, owner, "n");
}

/* The least count of pixels whose samples fill whole blocks of four. */
static int side_by_side(const Blur *blur) {
    return blur->channels == 3 ? 4 : 4 / blur->channels;
}

static void schedule_shrinking(const Blur *blur, hbc_stage *owner) {
    hbc_schedule *schedule = blur->schedule;
    int pixels = side_by_side(blur);
    hbc_compute_at(vertical(blur, 2), owner, "n");
    if (blur->is_narrow) {
        in_lanes(tiled(schedule, "padded16", "n, x, c", STRIP, 2 * pixels, blur->channels), owner,
                 "n/16, x, c, n%16");
        inline_all(schedule, "small16");
        in_lanes(tiled(schedule, "shrunk", "n, m, c", STRIP, pixels, blur->channels), owner,
                 "n/16, m, c, n%16");
        return;
    }
    inline_all(schedule, "shrunk");
    in_lanes(tiled(schedule, "padded", "n, x, c", STRIP, blur->terms ? 4 : pixels, blur->channels),
             owner, "n/16, x, c, n%16");
    hbc_stage *small =
        blur->terms ? on_tiles(tiled(schedule, "small", "m, n", STRIP, STRIP), "r", blur->terms)
                    : tiled(schedule, "small", "n, m, c", STRIP, blur->lanes == STRIP ? pixels : 1,
                            blur->channels);
    in_lanes(small, owner, "n/16, m, c, n%16");
}

static void schedule_rows(const Blur *blur) {
    hbc_schedule *schedule = blur->schedule;
    hbc_stage *smeared =
        tiled(schedule, "smeared", "n, m, c", STRIP, side_by_side(blur), blur->channels);
    hbc_parallel(smeared, "n");
    schedule_shrinking(blur, smeared);
    in_lanes(tiled(schedule, "along", "n, q, k", STRIP, 2, 2), smeared,
             "n/16, e, m, c, q, k, n%16");
    hbc_stage *sums = hbc_stage_work(smeared, "sums");
    hbc_vectorize(sums, "n", STRIP);
    hbc_vectorize(sums, "q", 2);
    in_lanes(sums, smeared, "n/16, m, c, n%16");
}

static void schedule_columns(const Blur *blur) {
    hbc_stage *smooth = tiled(blur->schedule, "smooth", "m, c, q", STRIP, blur->channels, 2);
    hbc_reorder(smooth, "m, n");
    hbc_parallel(smooth, "m");
    hbc_stage *down = tiled(blur->schedule, "down", "m, c, k", STRIP, blur->channels, 2);
    hbc_compute_at(down, smooth, "m");
    hbc_pack(down, "m/16, e, n, q, k, m%16, c");
}

static void schedule_enlarging(const Blur *blur) {
    hbc_stage *out = blur->out, *wide;
    hbc_split(out, "y", "task", "y", 8 * STRIP);
    hbc_split(out, "y", "strip", "y", blur->terms ? 4 * STRIP : 4);
    hbc_parallel(out, "task");
    if (blur->terms) {
        wide = product(blur, "wide", "x, n", "c, n, x");
        hbc_compute_at(product(blur, "large", "y, x", "c, y, x"), out, "strip");
    } else {
        wide = tiled(blur->schedule, "wide", "x, c, r", STRIP, blur->channels, 4);
        if (blur->channels % 2)
            inline_all(blur->schedule, "large");
        else
            hbc_compute_at(in_rows(blur, "large", "x, c", ACCUMULATORS), out, "y");
    }
    hbc_compute_at(wide, out, "strip");
    hbc_store_at(wide, out, "task");
}

static void schedule_gaussian(hbc_schedule *schedule, int terms) {
    Blur blur = {schedule, float_lanes(schedule), hbc_constant(schedule, "channels"), terms};
    bool is_direct = hbc_constant(schedule, "factor") == 1;
    /* Portable vectors have no rounding multiplication. */
    blur.is_narrow =
        !terms && blur.lanes >= 8 && blur.channels % 2 && hbc_constant(schedule, "bits") == 8;
    blur.out = in_rows(&blur, "out", "x, c", (blur.is_narrow && is_direct ? 2 : 1) * ACCUMULATORS);
    hbc_set_tunable(schedule, "narrow", blur.is_narrow);
    hbc_flush_denormals(schedule); /* states decay over black */
    inline_all(schedule, "rows, lines, pair, pair16, blurred, level");
    if (!blur.is_narrow)
        copy_tables(schedule, "taps:1", false);
    /* Writing 8-bit rows waits for memory as long as reading them does. */
    if (blur.is_narrow)
        hbc_prefetch(blur.out, "out", "y",
                     hbc_parameter(schedule, "writes_ahead", is_direct ? 2 : 4));
    if (is_direct) {
        schedule_direct(&blur);
        return;
    }
    copy_tables(schedule, "spline:2, turn:3, feed:2, settled:2", false);
    schedule_rows(&blur);
    schedule_columns(&blur);
    schedule_enlarging(&blur);
}

void gaussian_in_vectors(hbc_schedule *schedule) {
    schedule_gaussian(schedule, 0);
}

void gaussian_on_amx(hbc_schedule *schedule) {
    schedule_gaussian(schedule, hbc_constant(schedule, "bits") == 8 ? 2 : 3);
}
