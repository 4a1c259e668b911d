/* The call to cblas_sgemm that takes the place of a result's two innermost loops. All three
 * matrices are stages, so they lie row by row in scratch memory, whatever the caller's order. */
#include "products/products.h"

static Expr *length_of(Arena *arena, Interval side) {
    return index_offset(arena, index_sub(arena, side.last, side.first), 1);
}

Statement *blas_call(Arena *arena, Stage *stage, Box box) {
    int rank = stage->buffer->rank;
    const Variable *k = stage->product->k;
    Expr *corner[HBC_MAX_RANK], *const *operands = stage->body->operands[0]->operands;
    Expr *matrices[] = {operands[0], operands[1], stage_load(arena, stage, stage->buffer)};
    for (int d = 0; d < rank; d++)
        corner[d] = box.sides[d].first;
    Statement *call = statement_new(arena, STATEMENT_BLAS, stage);
    call->lengths[0] = length_of(arena, box.sides[rank - 2]);
    call->lengths[1] = length_of(arena, box.sides[rank - 1]);
    call->lengths[2] = k->extent;
    for (size_t i = 0; i < HBC_COUNT(matrices); i++) {
        Expr *first = expr_substitute(arena, matrices[i], rank, stage->variables, corner);
        first = expr_substitute(arena, first, 1, &k, (Expr *[]){index_constant(arena, 0)});
        Expr *at[HBC_MAX_RANK];
        for (int d = 0; d < first->count; d++)
            at[d] = index_offset(arena, first->operands[d], d == first->count - 2);
        call->row_starts[i][0] = first;
        call->row_starts[i][1] = expr_load(arena, first->buffer, at);
    }
    return call;
}
