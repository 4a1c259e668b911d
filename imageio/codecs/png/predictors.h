/* The predictions of PNG's row filters, for sixteen bytes at once. Vectors of that size need no
 * choice at run time, since every 64-bit processor has them. */
#ifndef IMAGEIO_PNG_PREDICTORS_H
#define IMAGEIO_PNG_PREDICTORS_H

#include <stdint.h>
#include <string.h>

#define ALWAYS_INLINE __attribute__((always_inline)) static inline

enum { LANES = 16 };

typedef uint8_t lanes __attribute__((vector_size(LANES)));

static inline lanes load_lanes(const uint8_t *bytes) {
    lanes loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

static inline void store_lanes(uint8_t *bytes, lanes value) {
    memcpy(bytes, &value, sizeof value);
}

/* C has no operator for these two. gcc makes one instruction of such a loop, and clang of a mask.
 */
#ifdef __clang__
static inline lanes lesser(lanes a, lanes b) {
    lanes is_a = (lanes)(a < b);
    return (a & is_a) | (b & ~is_a);
}

static inline lanes greater(lanes a, lanes b) {
    lanes is_a = (lanes)(a > b);
    return (a & is_a) | (b & ~is_a);
}
#else
static inline lanes lesser(lanes a, lanes b) {
    lanes least;
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
        least[i] = a[i] < b[i] ? a[i] : b[i];
    return least;
}

static inline lanes greater(lanes a, lanes b) {
    lanes most;
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
        most[i] = a[i] > b[i] ? a[i] : b[i];
    return most;
}
#endif

static inline lanes average_of(lanes left, lanes above) {
    lanes low = lesser(left, above);
    return low + ((greater(left, above) - low) >> 1);
}

/* Paeth takes whichever of the three is nearest to left + above - corner. That needs no ninth bit
 * when it is put like this: if the corner is within a third of the way from one of the others, or
 * beyond that one, take the other one, and otherwise take the corner. */
ALWAYS_INLINE lanes paeth_of(lanes left, lanes above, lanes corner) {
    lanes low = lesser(left, above), high = greater(left, above);
    lanes middle = lesser(greater(corner, low), high);
    lanes from_low = middle - low, from_high = high - middle;
    lanes is_near_low = (lanes)(lesser(from_low, from_high >> 1) == from_low);
    lanes is_near_high = (lanes)(lesser(from_high, from_low >> 1) == from_high);
    return middle + (from_high & is_near_low) - (from_low & is_near_high);
}

#endif
