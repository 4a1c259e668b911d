/* Finds the files of a data set of noisy photos, each with its right answer. */
#ifndef HBBENCH_PAIRS_H
#define HBBENCH_PAIRS_H

#include "allocation.h"

/* The three lists are in step. It starts from {0}. */
typedef struct {
    string_list names, noisy, clean;
} pair_list;

/* Takes the first `most` pairs below a folder, by name. It fails if there is none, or if any
 * picture there is not half of exactly one pair. Release the list even then. */
bool find_pairs(const char *folder, int most, pair_list *pairs, hbc_error *error);
void pairs_free(pair_list *pairs);

#endif
