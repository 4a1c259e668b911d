/* Huffman codes of a limited length, for the writers of JPEG and PNG. */
#ifndef IMAGEIO_HUFFMAN_H
#define IMAGEIO_HUFFMAN_H

#include <stdint.h>

enum { HBI_MOST_CODE_SYMBOLS = 288 };

typedef struct {
    int count;                               /* of the symbols that occur */
    uint16_t symbols[HBI_MOST_CODE_SYMBOLS]; /* from the shortest code to the longest */
    int of_length[HBI_MOST_CODE_SYMBOLS];    /* how many codes have each length */
} hbi_fitted_code;

/* `counts` says how often each of so many symbols occurs. At least two must. */
void hbi_fit_code(const uint32_t *counts, int symbols, int longest, hbi_fitted_code *code);

#endif
