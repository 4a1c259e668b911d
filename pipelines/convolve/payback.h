/* Whether compiling a kernel's own code can save time. */
#ifndef HBI_PAYBACK_H
#define HBI_PAYBACK_H

#include "hbcore.h"

/* The fewest results that a picture must have for the plan to be worth compiling, or INFINITY.
 *
 * The plan and the general code round differently, so this goes by the plan alone. The cache, a
 * clock or the rest of a batch would make a picture's bytes differ from run to run. */
double results_to_repay(hbc_figures plan);

#endif
