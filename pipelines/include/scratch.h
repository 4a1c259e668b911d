/* Counts the pipelines' scratch memory against the budget of a job. This header is not installed.
 *
 * A call that would pass the budget fails as if memory had run out. Each object counts against its
 * budget until it is given another, or NULL. */
#ifndef HBI_SCRATCH_H
#define HBI_SCRATCH_H

#include "hbimage_filters.h"

/* Whether so many more bytes fit. Anything fits in a budget that is NULL. */
static inline bool hbi_charge(hbc_budget *budget, int64_t bytes) {
    return !budget || (budget->used += bytes) <= budget->limit;
}

void hbi_resizer_set_budget(hbi_resizer *resizer, hbc_budget *budget);
void hbi_fine_resizer_set_budget(hbi_fine_resizer *resizer, hbc_budget *budget);
void hbi_exact_resizer_set_budget(hbi_exact_resizer *resizer, hbc_budget *budget);
void hbi_filterer_set_budget(hbi_filterer *filterer, hbc_budget *budget);
void hbi_filterer_trim(hbi_filterer *filterer);

/* A row takes a filter as long as a whole tile does, which is up to 64 pixels. This refuses a
 * picture so tall and thin that the waste would take seconds. */
bool hbi_check_not_thin(int width, int height, hbc_error *error);

#endif
