#include "biquad/biquad.h"

#include <math.h>

/* Rounding adds up for as long as a pole remembers. The two limits also keep a section's gain below
 * 2^64, which the test for overflow in biquad.hb relies on. */
#define LARGEST_POLE (1 - 0x1p-16)
#define LARGEST_COEFFICIENT 0x1p24

enum { STRETCH = 1 << 14, PROBES = 16, LARGEST_OFFSET = 8 /* times the swing */ };

bool sections_suit_f32(const hbi_section *sections, size_t count) {
    bool suit = true;
    for (const hbi_section *section = sections; section < sections + count; section++) {
        suit &= largest_pole(section) <= LARGEST_POLE;
        for (int k = 0; k < 3; k++)
            suit &= fabs(section->b[k] / section->a[0]) <= LARGEST_COEFFICIENT;
    }
    return suit;
}

bool states_suit_f32(const State *states, size_t count) {
    bool suit = true;
    for (size_t i = 0; i < count; i++)
        suit &= fabs(states[i][0]) + fabs(states[i][1]) < 0x1p64;
    return suit;
}

/* The probes are at the squares' multiples of the golden ratio, so that no tone keeps step with
 * them. Two or three clear an ordinary signal. */
static bool has_offset(const float *samples, size_t count) {
    float low = *samples, high = *samples;
    for (uint32_t i = 1; i < PROBES; i++) {
        uint32_t fraction = i * i * 0x9e3779b9U;
        float sample = samples[(uint64_t)fraction * count >> 32];
        low = fminf(low, sample);
        high = fmaxf(high, sample);
        if (fmaxf(low, -high) < LARGEST_OFFSET * (high - low))
            return false;
    }
    return low != 0;
}

/* Rounding follows the signal's level, so on an offset it would swamp what a high-pass leaves. */
bool signal_suits_f32(Piece piece) {
    for (int c = 0; c < piece.channels; c++) {
        const float *samples = (const float *)piece.samples + c * piece.stride;
        for (size_t first = 0; first < piece.frames; first += STRETCH) {
            size_t left = piece.frames - first;
            if (has_offset(samples + first, left < STRETCH ? left : STRETCH))
                return false;
        }
    }
    return true;
}
