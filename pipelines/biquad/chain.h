/* A cascade's kernel and tables in one type, which take a piece of a signal through each section.
 */
#ifndef HBI_CHAIN_H
#define HBI_CHAIN_H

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

#endif
