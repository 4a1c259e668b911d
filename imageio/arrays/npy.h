/* NumPy's .npy files. Errors are as in hbcore.h, and leave naming the file to the caller. */
#ifndef HBIMAGE_NPY_H
#define HBIMAGE_NPY_H

#include "hbcore.h"

#include <stdio.h>

#define HBI_NPY_MAX_RANK 64 /* NumPy's own limit */
#define HBI_NPY_MORE_FOLLOWS "more follows the array; save one array to a file"

/* What a header says. */
typedef struct {
    char kind; /* NumPy's letter: b, i, u or f */
    int size;  /* of an element, in bytes */
    bool big_endian, fortran_order;
    int rank;
    int64_t shape[HBI_NPY_MAX_RANK];
} hbi_npy_layout;

/* Both leave the stream at the first element. Elements are always written little-endian, and a
 * failure to write stays on the stream. */
bool hbi_npy_read_header(FILE *stream, hbi_npy_layout *stored, hbc_error *error);
void hbi_npy_write_header(FILE *stream, const hbi_npy_layout *stored);
long double hbi_npy_element(const uint8_t *bytes, const hbi_npy_layout *stored);

/* Reads an array of booleans, integers or floats, in any byte order and either axis order, as a
 * dense array of `type`. Values convert as in hbi_store_number. Release `data` with free(). */
bool hbi_npy_read(FILE *stream, hbc_type type, hbc_array *array, hbc_error *error);

/* The array must be whole and dense. Flushes the stream. */
bool hbi_npy_write(FILE *stream, const hbc_array *array, hbc_error *error);

/* Gives a whole, dense array its `data`, unless it is too large. Release that with free(). */
bool hbi_allocate_array(hbc_array *array, hbc_error *error);

/* Rounds to a float, but fails on a value that is out of range or, for an integer type, not whole.
 */
bool hbi_store_number(long double value, hbc_type type, void *element);

#endif
