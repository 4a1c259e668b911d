#include "reconstruct.h"

enum { SIDE = 8, PAIR = 2 };

/* A register holds the same row of several blocks. So the first product has whole registers for
 * its terms, the second finds them within each 16 bytes, and nothing is transposed. Each tile has
 * all eight results of its sums, which lets the compiler use the symmetry of the cosines. */
void jpeg_idct_in_vectors(hbc_schedule *schedule) {
    int bytes = hbc_vector_bytes(schedule), lanes = bytes / (int)sizeof(int16_t);
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "r", SIDE + 1);
    hbc_vectorize(out, "x", bytes);
    hbc_split(out, "x", "strip", "x", hbc_parameter(schedule, "strip_tiles", 8));
    hbc_reorder(out, "by, strip, r, x");
    inline_all(schedule, "scaled, level, doubt");
    hbc_vectorize(hbc_stage_named(schedule, "doubt"), "r", SIDE);

    hbc_stage *tall = hbc_stage_named(schedule, "tall");
    hbc_compute_at(tall, out, "strip");
    hbc_vectorize(tall, "r", SIDE);
    hbc_vectorize(tall, "x", lanes);
    hbc_vectorize(tall, "v", PAIR);
    hbc_pack(tall, "by, x/32, r, x%32");

    hbc_stage *wide = hbc_stage_named(schedule, "wide");
    hbc_compute_at(wide, out, "strip");
    hbc_vectorize(wide, "r", SIDE);
    hbc_vectorize(wide, "bx", lanes / SIDE);
    hbc_vectorize(wide, "c", SIDE);
    hbc_vectorize(wide, "u", PAIR);
    hbc_pack(wide, "by, bx/4, r, bx%4, c");
}

/* The edges are met once for each row of chroma, though four rows of pixels may read it. */
static void enlarge_by_rows(hbc_schedule *schedule, const char *plane, const char *tall) {
    int lanes = hbc_vector_bytes(schedule) / (int)sizeof(int16_t);
    hbc_vectorize(hbc_stage_named(schedule, plane), "x", lanes);
    hbc_vectorize(hbc_stage_named(schedule, tall), "x", lanes);
    hbc_compute_at(hbc_stage_named(schedule, tall), hbc_stage_named(schedule, "out"), "y");
}

/* A tile fills a register with the bytes of each colour. */
void jpeg_colour_in_vectors(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "x", hbc_vector_bytes(schedule));
    hbc_vectorize(out, "c", 3);
    inline_all(schedule, "u, v");
    if (hbc_constant(schedule, "across") == 1)
        return;
    inline_all(schedule, "bias");
    enlarge_by_rows(schedule, "cb_plane", "cb_tall");
    enlarge_by_rows(schedule, "cr_plane", "cr_tall");
}
