/* Expressions whose values can be worked out when compiling. */
#ifndef HBC_KNOWN_H
#define HBC_KNOWN_H

#include "ir/algorithm.h"

/* Whether it needs nothing of a run, reads some bound input, and has no sums or 16-bit floats. */
bool is_known(Arena *arena, Expr *e);
/* `variables` has the value of each by its id, and is written to. */
int64_t known_value(Expr *e, int64_t *variables);

#endif
