#include "reconstruct.h"

enum { SIDE = 8 };

/* A register holds the same row of several blocks. So the first product has whole registers for
 * its terms, the second finds them within each 16 bytes, and nothing is transposed. */
void jpeg_idct_in_vectors(hbc_schedule *schedule) {
    int bytes = hbc_vector_bytes(schedule), lanes = bytes / 2;
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "r", SIDE + 1);
    hbc_vectorize(out, "x", bytes);
    hbc_split(out, "x", "strip", "x", hbc_parameter(schedule, "strip", 512) / bytes);
    hbc_reorder(out, "by, strip, r, x");
    inline_all(schedule, "scaled, level, doubt");
    hbc_vectorize(hbc_stage_named(schedule, "doubt"), "r", SIDE);

    hbc_stage *tall = hbc_stage_named(schedule, "tall"), *wide = hbc_stage_named(schedule, "wide");
    hbc_compute_at(tall, out, "strip");
    hbc_vectorize(tall, "r", SIDE);
    hbc_vectorize(tall, "x", lanes);
    hbc_vectorize(tall, "v", 2);
    hbc_pack(tall, "by, x/32, r, x%32");
    hbc_compute_at(wide, out, "strip");
    hbc_vectorize(wide, "r", SIDE);
    hbc_vectorize(wide, "bx", lanes / SIDE);
    hbc_vectorize(wide, "c", SIDE);
    hbc_vectorize(wide, "u", 2);
    hbc_pack(wide, "by, bx/4, r, bx%4, c");
}

void jpeg_colour_in_vectors(hbc_schedule *schedule) {
    int bytes = hbc_vector_bytes(schedule);
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "x", bytes);
    hbc_vectorize(out, "c", 3);
    inline_all(schedule, "u, v");
    if (hbc_constant(schedule, "across") == 1)
        return;
    inline_all(schedule, "bias");
    for (int i = 0; i < 2; i++) {
        hbc_stage *tall = hbc_stage_named(schedule, i ? "cr_tall" : "cb_tall");
        hbc_vectorize(hbc_stage_named(schedule, i ? "cr_plane" : "cb_plane"), "x", bytes / 2);
        hbc_compute_at(tall, out, "y");
        hbc_vectorize(tall, "x", bytes / 2);
    }
}
