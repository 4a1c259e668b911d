#include "stem_claims.h"

#include "allocation.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    uint64_t stem, companions;
} claim;

static int compare_claims(const void *first, const void *second) {
    uint64_t a = ((const claim *)first)->stem, b = ((const claim *)second)->stem;
    return (a > b) - (a < b);
}

void open_claims(stem_claims *claims) {
    for (int i = 0; i < CLAIM_GROUPS; i++)
        claims->groups[i] = (claim_group){PTHREAD_MUTEX_INITIALIZER};
}

void close_claims(stem_claims *claims) {
    for (int i = 0; i < CLAIM_GROUPS; i++)
        tdestroy(claims->groups[i].tree, free);
}

claim_group *group_of(stem_claims *claims, uint64_t stem) {
    return &claims->groups[stem % CLAIM_GROUPS];
}

bool is_claimed(const claim_group *group, uint64_t stem) {
    return tfind(&(claim){stem}, &group->tree, compare_claims) != NULL;
}

bool claim_stem(claim_group *group, uint64_t stem, uint64_t companions) {
    claim *wanted = allocated(malloc(sizeof *wanted));
    *wanted = (claim){stem, companions};
    const claim *first = *(claim **)allocated(tsearch(wanted, &group->tree, compare_claims));
    if (first != wanted)
        free(wanted);
    return first->companions == companions;
}
