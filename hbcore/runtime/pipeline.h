/* A parsed pipeline, and the arrays of one call. */
#ifndef HBC_PIPELINE_H
#define HBC_PIPELINE_H

#include "ir/algorithm.h"

struct hbc_pipeline {
    Arena arena;
    Algorithm *algorithm;
    /* In terms of the output's window; NULL for what the output does not read. */
    const Box **input_demand, **stage_demand;
    Exprs bounds; /* each subexpression of those boxes' sides, once, and after its operands */
    int *places;  /* by an expression's id: its position in `bounds`, counting from 1 */
};

typedef struct {
    Arena *arena; /* lasts for the call */
    const hbc_pipeline *pipeline;
    const hbc_array *inputs, *output;
    bool is_on_gpu;
    int64_t *variables;    /* by id */
    Table known;           /* values of stages */
    int64_t *bounds;       /* the values of the pipeline's bounds, by their places */
    LIST(int64_t *) saved; /* the variables, for each scan that is being computed */
    int depth;
} Call;

/* Runs `work` with an arena of its own. */
bool call_run(Call call, hbc_error *error, void (*work)(Call *, void *), void *context);
const hbc_array *call_array(const Call *call, int number);

/* interpret.c */
int64_t evaluate(Call *call, Expr *e);
/* Works out all the pipeline's bounds. The shapes and the tables must have been checked. */
void evaluate_bounds(Call *call);
int64_t value_of_bound(Call *call, Expr *e);
/* Computes the output's window. The arguments must have been checked. */
void interpret_output(Call *call);

/* arguments.c. Raises an error unless a kernel can safely run on the call's arrays. */
void check_arguments(Call *call, void *unused);
/* Part of the above for each stage. A copy of an input needs it too. */
void check_coordinates(Call *call, const Buffer *buffer, const Box *demand);
bool window_is_empty(const hbc_array *array);

#endif
