/* The parts of a recursive filter, which iir.c puts together. */
#ifndef HBI_BIQUAD_H
#define HBI_BIQUAD_H

#include "biquad/section.h"

/* Some frames of every channel, in f32 or f64. */
typedef struct {
    hbc_type type;
    void *samples;
    size_t stride; /* from one channel to the next */
    int channels;
    size_t frames;
} Piece;

static inline double sample_of(Piece piece, int channel, size_t frame) {
    return real_at(piece.type, piece.samples, channel * piece.stride + frame);
}

typedef double State[2];

/* The kernel and the tables, in one type, that take a piece through each section in turn. */
typedef struct {
    const hbc_kernel *kernel;
    Section *sections;
    size_t count;
    void *start;      /* one section's states, in the kernel's type */
    Piece between[2]; /* the outputs of all sections but the last */
} Chain;

/* Readies a zeroed chain for pieces like `largest`. Release it even if this fails. */
bool chain_prepare(Chain *chain, const hbc_kernel *kernel, const hbi_section *sections,
                   size_t count, Piece largest, hbc_error *error);
/* Leaves it zeroed. */
void chain_release(Chain *chain);
/* Moves `states` on. They are by section and channel. */
bool chain_run(Chain *chain, State *states, Piece in, Piece out, hbc_workspace *workspace,
               hbc_error *error);

/* Gives a piece its samples, which are released with free(). */
bool piece_allocate(Piece *piece, hbc_error *error);
/* Whether each channel is finite from that frame on. */
bool piece_is_finite(Piece piece, size_t first_frame);

/* Moves gain between stable sections, so that the signal keeps its level from one to the next.
 * SciPy puts all of it in the first, where for a high order it is too small for f32. Factors are
 * powers of two, which change no rounding. False if memory runs out. */
bool balance_gains(hbi_section *sections, size_t count);

/* Where f32 is good enough for a filter's arithmetic */

/* The sections must have had their gains balanced. */
bool sections_suit_f32(const hbi_section *sections, size_t count);
/* Returns false if the states are so large that their ringing might overflow unseen. */
bool states_suit_f32(const State *states, size_t count);
/* Returns false if some channel keeps far from 0 for a while, compared with how much it moves. */
bool signal_suits_f32(Piece piece);

#endif
