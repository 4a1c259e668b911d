#include "reconstruct.h"

enum { SIDE = 8, ROW_BYTES = 2 * SIDE };

static hbc_stage *in_strip(hbc_schedule *schedule, const char *name, const char *row,
                           const char *column, int blocks) {
    hbc_stage *stage = hbc_stage_named(schedule, name);
    hbc_compute_at(stage, hbc_stage_named(schedule, "out"), "strip");
    hbc_vectorize(stage, "bx", blocks);
    hbc_vectorize(stage, row, SIDE);
    hbc_vectorize(stage, column, SIDE);
    return stage;
}

/* A register holds the same row of several blocks. So the first product has whole registers for
 * its terms, the second finds them within each 16 bytes, and nothing is transposed. */
void jpeg_idct_in_vectors(hbc_schedule *schedule) {
    int bytes = hbc_vector_bytes(schedule), blocks = bytes / ROW_BYTES;
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "r", SIDE + 1);
    hbc_vectorize(out, "x", bytes);
    hbc_split(out, "x", "strip", "x", hbc_parameter(schedule, "strip", 256) / bytes);
    hbc_reorder(out, "by, strip, r, x");
    hbc_stage *doubt = hbc_stage_named(schedule, "doubt");
    hbc_inline(doubt);
    hbc_vectorize(doubt, "r", SIDE);

    in_strip(schedule, "scaled", "v", "u", 1);
    hbc_stage *tall = in_strip(schedule, "tall", "r", "u", blocks);
    hbc_stage *level = in_strip(schedule, "level", "r", "c", blocks);
    hbc_pack(tall, "by, bx/4, r, bx%4, u");
    hbc_pack(level, "by, bx/4, r, bx%4, c");
    hbc_vectorize(tall, "v", 2);
    hbc_vectorize(level, "u", 2);
}

void jpeg_colour_in_vectors(hbc_schedule *schedule) {
    int bytes = hbc_vector_bytes(schedule);
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "x", bytes);
    hbc_vectorize(out, "c", 3);
    inline_all(schedule, "cb_plane, cr_plane, u, v");
    if (hbc_constant(schedule, "across") == 1)
        return;
    inline_all(schedule, "bias");
    for (int i = 0; i < 2; i++) {
        hbc_stage *tall = hbc_stage_named(schedule, i ? "cr_tall" : "cb_tall");
        hbc_compute_at(tall, out, "y");
        hbc_vectorize(tall, "x", bytes / 2);
    }
}
