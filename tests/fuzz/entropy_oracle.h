/* Our entropy decoder beside libjpeg, on any bytes at all. */
#ifndef TESTS_FUZZ_ENTROPY_ORACLE_H
#define TESTS_FUZZ_ENTROPY_ORACLE_H

#include "codecs/jpeg/entropy.h"

typedef enum {
    NOT_OURS, /* libjpeg refuses the headers, or they are not of one sequential Huffman scan */
    IN_DOUBT,
    DECODED,
} entropy_outcome;

/* The seed chooses the frequencies, the columns, the rows to pass over, and whether the
 * bytes come from memory or a stream. Asserts that each row that the decoder gives is what libjpeg
 * gives, before any warning of its own, and that nothing else is written. */
entropy_outcome compare_with_libjpeg(hbi_entropy_decoder *decoder, const uint8_t *bytes,
                                     size_t size, uint64_t seed);

#endif
