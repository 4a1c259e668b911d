/* Rows in which a byte holds whole pixels, as grey and indices of 1, 2, 4 or 8 bits do. A table has
 * the decoder's pixels for each value of a byte, so such a row takes one copy for each byte. */
#ifndef IMAGEIO_EXPANSIONS_H
#define IMAGEIO_EXPANSIONS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t pixels[UINT8_MAX + 1][8 * 4];
    size_t size; /* in bytes, of the pixels that one byte gives */
} hbi_expansions;

/* Fills `row_size` bytes. */
void hbi_expand_row(const hbi_expansions *expansions, const uint8_t *stored, uint8_t *row,
                    size_t row_size);

/* Takes a sample of 1 to 16 bits from a row without gaps. Its highest bit comes first. */
static inline unsigned hbi_packed_sample(const uint8_t *stored, size_t index, size_t bits) {
    size_t start = index * bits, end = start + bits;
    uint32_t window = 0;
    for (size_t byte = start / 8; byte < (end + 7) / 8; byte++)
        window = window << 8 | stored[byte];
    return window >> (7 - (end + 7) % 8) & ((1U << bits) - 1);
}

#endif
