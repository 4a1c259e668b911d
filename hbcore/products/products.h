/* Finds matrix products and convolutions, however they are spelled, and gives each one form:
 *
 *   result(..., row, column) = f(sum(h, k: left(..., row, k) * right(..., k, column)))
 *
 * A product is known by which variables its factors depend on, and not by its indices. Those go
 * into the two operand stages as they are, so any order, offset or packing is kept. */
#ifndef HBC_PRODUCTS_H
#define HBC_PRODUCTS_H

#include "lower/program.h"
#include "products/contraction.h"

struct Product {
    Stage *left, *right, *result;
    const Variable *k, *h;
    bool is_convolution;
};

typedef struct {
    Site site; /* its stage is the one in hand */
    Text *explanation;
    bool may_propagate;
    LIST(Product *) products; /* readers first */
    Table *reads;             /* by buffer, how many loads it has */
} Finder;

/* match.c. Returns why the sum is neither a product nor a convolution, or else NULL. */
const char *match_sum(const Finder *finder, Expr *e, Contraction *sum);
/* Whether the stage is read by one load of one stage. */
bool is_read_once(const Finder *finder, const Stage *stage);

/* stages.c */
/* Adds the stages, and returns what takes the sum's place in the stage in hand. */
Expr *add_product(Finder *finder, const Contraction *sum, bool is_in_place);
/* Whether the stage in hand can be the product's result itself. */
bool can_be_result(const Finder *finder, const Contraction *sum);

/* fusion.c. The body of the stage in hand, with what it alone reads, where that saves a pass. */
Expr *fused_with_producers(Finder *finder);

/* find.c */
/* Rewrites the algorithm. */
Finder products_of(const hbc_schedule *schedule, Algorithm *algorithm, Text *explanation);

#endif
