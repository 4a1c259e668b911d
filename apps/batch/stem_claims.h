/* "x/a.jpg" and "y/a.png" have outputs of their own, yet their captions would share a name. So the
 * first input with companions claims its output's stem for the run. */
#ifndef BATCH_STEM_CLAIMS_H
#define BATCH_STEM_CLAIMS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum { CLAIM_GROUPS = 1024 }; /* so that trees stay shallow, and threads seldom wait */

typedef struct {
    pthread_mutex_t lock; /* held while the companions of one of its stems are written */
    void *tree;
} claim_group;

typedef struct {
    claim_group groups[CLAIM_GROUPS];
} stem_claims;

void open_claims(stem_claims *claims);
void close_claims(stem_claims *claims);

/* `stem` and `companions` are digests. The last two calls need the group's lock. */
claim_group *group_of(stem_claims *claims, uint64_t stem);
bool is_claimed(const claim_group *group, uint64_t stem);
/* Fails if it was claimed for different companions. */
bool claim_stem(claim_group *group, uint64_t stem, uint64_t companions);

#endif
