/* The form in which an array goes to the GPU: only its window, with every row aligned. */
#ifndef HBC_STAGING_H
#define HBC_STAGING_H

#include "ir/algorithm.h"

typedef struct {
    hbc_array array;   /* with the strides of that form */
    int row_dimension; /* it and those after it are one run of bytes */
    size_t row_bytes;
    size_t lead;  /* the bytes before the first row, which align its index 0 */
    size_t bytes; /* from the first row to the end of the last */
} Staged;

/* Raises an error if the size cannot be counted. */
Staged staged_form(Arena *arena, const Buffer *buffer, const hbc_array *array);
/* Whether the array can be copied as it is, with no byte that is not its own. */
bool is_staged_already(const Staged *form, const hbc_array *array);
/* One array is of the form, and the other is the original. */
void copy_rows(const Staged *form, const hbc_array *to, const hbc_array *from);
/* As FIELD_ALIGNED means it. */
bool rows_are_aligned(const Buffer *buffer, const hbc_array *array);

#endif
