/* Other spellings of a tile's value, which rules cannot give, as they need arithmetic on numbers.
 */
#ifndef HBC_NARROW_H
#define HBC_NARROW_H

#include "select/egraph.h"

/* Adds to the graph a form in 16 bits of each result that `value` works out in i32 and narrows. */
void offer_narrow_forms(Graph *graph, Expr *value, Target target);

#endif
