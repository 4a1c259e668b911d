/* A parsed pipeline: buffers, and the stages that fill them. */
#ifndef HBC_ALGORITHM_H
#define HBC_ALGORITHM_H

#include "ir/expr.h"

typedef struct Stage Stage;
typedef struct Mapping Mapping;
typedef struct Product Product;

/* Both ends are included. */
typedef struct {
    Expr *first, *last;
} Interval;

typedef struct {
    Interval sides[HBC_MAX_RANK];
} Box;

/* One level of a layout: (coordinate / divisor) % modulus, where a modulus of 0 is none. */
typedef struct {
    int dimension;
    int64_t divisor, modulus;
} LayoutLevel;

/* Outermost first. */
typedef LIST(LayoutLevel) Layout;

/* Where one term of a layout goes: (term - origin) & mask, times stride. `mask` may be NULL. */
typedef struct {
    Expr *origin, *mask, *stride;
} Placement;

/* A dimension of an input or of the output. `stride` is in elements. */
typedef struct {
    Expr *size, *first, *count, *stride;
} Dimension;

struct Buffer {
    const char *name;
    hbc_type type;
    int rank;
    Range range; /* of what a load gives */
    Layout layout;
    Stage *stage; /* NULL for an input */
    const Variable *data;
    const hbc_array *values; /* dense, if they are known when compiling */
    bool is_literal;         /* it is only those values, which go into the code */
    Expr *definition;        /* if the selector derived it: its value, as a body of the stage */

    /* Of the caller's arrays. */
    bool external, ascending;
    Range allowed;
    Dimension dimensions[HBC_MAX_RANK];
    int fixed_from; /* this dimension and those after it are constant, whole and dense */

    /* Of scratch memory, once flattened. */
    Placement *placements; /* one a term */
    Expr *element_count;
    Expr *bytes; /* negative if there are too many to count */
};

/* How a stage reads itself. Its body is select(variable < 0, start, step). */
typedef struct {
    int dimension;
    int64_t nearest, furthest;   /* how far back */
    bool is_mixed[HBC_MAX_RANK]; /* it reads other coordinates of this dimension than its own */
    Range mixed[HBC_MAX_RANK];
} Scan;

enum { SCAN_START = 1, SCAN_STEP = 2 }; /* operands of that body */

struct Stage {
    Buffer *buffer;
    const Variable *variables[HBC_MAX_RANK];
    Expr *body;
    Scan *scan;             /* NULL unless it is one */
    Mapping *mapping;       /* what the schedule says of it */
    const Product *product; /* that it is the result of, or NULL; see products/ */
    bool is_operand;        /* of one */
};

typedef struct {
    const char *name;
    int64_t value;
    bool tunable;
} Constant;

typedef struct {
    const char *name;
    LIST(Constant) constants;
    LIST(Buffer *) inputs;
    LIST(Stage *) stages; /* each before its readers, so the output is last */
} Algorithm;

Buffer *buffer_new(Arena *arena, const char *name, hbc_type type, int rank);
/* A table of one dimension. The numbers are not copied, and every index must be below `count`. */
Buffer *buffer_of_literals(Arena *arena, hbc_type type, const void *numbers, int count);
/* Makes a buffer the kernel's array number `array`, given the `size` of each dimension. */
void buffer_make_external(Arena *arena, Buffer *buffer, int array);
Expr *argument_field(Arena *arena, const Buffer *buffer, int array, int dimension, Field field,
                     int64_t least);
/* Scalars, literals and ascending tables can be read anywhere, even to work out bounds. */
static inline bool buffer_is_table(const Buffer *buffer) {
    return !buffer->stage && (buffer->ascending || buffer->is_literal || buffer->rank == 0);
}
Box buffer_window(Arena *arena, const Buffer *buffer);

Stage *stage_new(Arena *arena, const char *name, int rank, const Variable *const *variables,
                 Expr *body);
/* A load of `buffer` at the stage's own coordinates. */
Expr *stage_load(Arena *arena, const Stage *stage, Buffer *buffer);
/* Whether the variable is that of the innermost level of the stage's layout. */
bool runs_along_memory(const Stage *stage, const Variable *variable);
/* What a load of a stage gives: that stage's body, in the reader's variables. */
Expr *inlined_load(Arena *arena, Expr *load);
/* The dimension of a load that an axis steps through one by one; -1 if there is not just one. */
int dimension_along(Arena *arena, Expr *load, const Variable *axis);
bool expr_reads(Arena *arena, Expr *e, const Buffer *buffer);

Stage *algorithm_output(const Algorithm *algorithm);
/* An input or a stage; NULL if there is none. */
Buffer *algorithm_buffer(const Algorithm *algorithm, const char *name);
const Constant *algorithm_constant(const Algorithm *algorithm, const char *name);

#endif
