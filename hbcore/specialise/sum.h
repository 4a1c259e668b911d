/* A sum of a stage whose weights are known, and the code that takes its place. */
#ifndef HBC_SUM_H
#define HBC_SUM_H

#include "lower/program.h"
#include "products/contraction.h"
#include "specialise/plans.h"

/* A variable of the stage that picks among the results. */
typedef struct {
    const Variable *variable;
    int count;
} ResultIndex;

typedef struct {
    Site site;
    Expr *whole;
    const Variable *variables[SIDES]; /* the outer is NULL if there is only one */
    Slide slides[SIDES];              /* of the data, along each of them */
    Expr *data;                       /* before any conversion that loses nothing */
    LIST(ResultIndex) result_indices;
    Problem problem;
} KnownSum;

/* recognise.c. `e` is a sum that is in no other. Returns why it must stay as it is, "" if it has no
 * known weights, or else NULL. */
const char *recognise(const Site *site, Expr *e, KnownSum *sum);
/* The number of the result that the result indices pick, as if they repeated for ever. */
Expr *result_number(const KnownSum *sum);
/* Puts a stage just before the sum's own, with a name made from `kind`. */
Stage *add_helper(const KnownSum *sum, const char *kind, int rank, const Variable *const *variables,
                  Expr *body);
/* Adds a variable to sum over, and a loop for it whose steps have `depth` terms side by side. */
const Variable *add_variable(const KnownSum *sum, int side, int count, int depth);
Expr *float_constant(Arena *arena, double number);

/* network_code.c and looped_code.c. Each adds the stages and loops that it needs. */
Expr *network_code(const KnownSum *sum, const Plan *plan);
Expr *looped_code(const KnownSum *sum, const Plan *plan);

/* butterflies.c */
/* Whether the schedule multiplies pairs, and has all the results of a symmetric matrix in a tile.
 */
bool suits_butterflies(const KnownSum *sum);
/* The sum plus `addend`, which may be NULL. */
Expr *butterfly_code(const KnownSum *sum, Expr *addend);

#endif
