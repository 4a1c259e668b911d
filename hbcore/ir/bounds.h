/* Symbolic bounds: which part of a buffer an expression reads while its variables move. */
#ifndef HBC_BOUNDS_H
#define HBC_BOUNDS_H

#include "ir/algorithm.h"

/* Sums and axes always move over their extents. A stage's variables move over `box`; `stage` may
 * be NULL. Other variables stand still. The bounds themselves need no data but tables. */
Interval bounds_of(Arena *arena, Expr *e, const Stage *stage, const Box *box);

/* A stage is computed over all that an index might be. False if, for a single point of its reader,
 * that is already too much. */
bool index_is_bounded(Arena *arena, Expr *index);

/* The box that is needed, or more than that if the stage is a scan. */
Box box_to_compute(Arena *arena, const Stage *stage, Box needed);

/* What the stages need of each other, and of the inputs. */
typedef struct {
    Table boxes; /* by buffer */
} Demand;

/* Adds what `e` reads, with its variables moving as above. */
void demand_add_reads(Arena *arena, Demand *demand, Expr *e, const Stage *stage, const Box *box);
/* NULL if nothing reads the buffer. */
const Box *demand_on(Arena *arena, Demand *demand, const Buffer *buffer);
/* Everything that a part of a stage depends on, that stage included. */
Demand demand_of_box(Arena *arena, const Algorithm *algorithm, const Stage *reader, Box part);
/* The same for the output's window. */
Demand demand_of_output(Arena *arena, const Algorithm *algorithm);
/* The same for the whole output, which holds every window. */
Demand largest_demand(Arena *arena, const Algorithm *algorithm);

#endif
