/* What the reader and the writer of deflate's blocks both need from RFC 1951. */
#ifndef IMAGEIO_PNG_DEFLATE_H
#define IMAGEIO_PNG_DEFLATE_H

#include <stdint.h>

enum { STORED, FIXED_CODES, OWN_CODES };
enum { END_OF_BLOCK = 256, MOST_LITERALS = 286, MOST_DISTANCES = 30, LONGEST_CODE = 15 };

/* A block with codes of its own lists the length of each, in these symbols. */
enum { REPEAT = 16, FEW_ZEROS, MANY_ZEROS, LIST_SYMBOLS, LONGEST_LIST_CODE = 7 };

/* The lengths of the list's own codes come in this order. */
static const uint8_t list_order[LIST_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                 11, 4,  12, 3, 13, 2, 14, 1, 15};

/* A code is stored from its highest bit down, unlike any other number. */
static inline unsigned reversed(unsigned code, int length) {
    unsigned bits = 0;
    for (int i = 0; i < length; i++)
        bits |= (code >> i & 1) << (length - 1 - i);
    return bits;
}

#endif
