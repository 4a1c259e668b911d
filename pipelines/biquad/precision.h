/* Where f32 is good enough for a filter's arithmetic. */
#ifndef HBI_PRECISION_H
#define HBI_PRECISION_H

#include "biquad/chain.h"

/* The sections must have had their gains balanced. */
bool sections_suit_f32(const hbi_section *sections, size_t count);
/* False if they are so large that their ringing might overflow unseen. */
bool states_suit_f32(const State *states, size_t count);
/* False if some channel keeps far from 0 for a while, compared with how much it moves. */
bool signal_suits_f32(Piece piece);

#endif
