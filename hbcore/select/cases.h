#ifndef HBC_CASES_H
#define HBC_CASES_H

#include "lower/program.h"

/* An equal value of the tile, with a select on its innermost axis outermost if that pays. */
Expr *in_cases(const Program *program, const Statement *tile, Expr *value);

#endif
