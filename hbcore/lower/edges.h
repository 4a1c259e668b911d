/* What edges.c shares with blend.c, which it calls. */
#ifndef HBC_EDGES_H
#define HBC_EDGES_H

#include "lower/program.h"

/* edges.c */
/* A min or max of indices, which moves along an axis and needs no data. */
bool is_clamp(Expr *e);
/* An index that is not negative where the clamp's value is that of this operand. */
Expr *slack_of(Arena *arena, Expr *clamp, int operand);
/* Marks a load as LOAD_MAY_STRAY. */
Expr *straying(Arena *arena, Expr *load);

/* blend.c */
/* The axes that lie side by side in the registers that the tile stores. */
VariableSet axes_in_lanes(Arena *arena, const Statement *tile);
/* Rewrites the loads that are clamped along those axes. False if one would not become vectors, and
 * then the tile is of no use. */
bool blend_clamps(Arena *arena, Statement *tile, VariableSet lanes);

#endif
