/* Expressions. They never change, and equal ones are one object, so compare them with ==.
 *
 * There is no vector type. A vector axis is a variable of constant extent, and the shape of an
 * expression is the set of axes that it mentions. */
#ifndef HBC_EXPR_H
#define HBC_EXPR_H

#include "base/text.h"
#include "ir/scalar.h"

typedef const struct Expr Expr;
typedef struct Buffer Buffer;
typedef const struct Instruction Instruction;

typedef enum {
    VARIABLE_ARGUMENT, /* a field of one of the kernel's arrays */
    VARIABLE_PURE,     /* a coordinate of a stage */
    VARIABLE_SUM,      /* steps through a sum, one value at a time */
    VARIABLE_AXIS,     /* takes all its values at once, in vector lanes */
    VARIABLE_LOCAL,    /* set by a statement */
} VariableKind;

typedef enum {
    FIELD_SIZE,
    FIELD_STRIDE,
    FIELD_FIRST,
    FIELD_COUNT,
    FIELD_ALIGNED, /* on a GPU, a mask: whether each row's index 0 is at a multiple of 16 bytes */
    FIELD_DATA,
} Field;

typedef struct Variable {
    int id;
    VariableKind kind;
    const char *name;
    Range range;
    Expr *extent;                 /* of a sum or an axis, which count from 0 */
    const struct Variable *whole; /* of a sum: the one that a schedule split it from */
    bool unrolled;                /* of a sum */
    bool has_stages; /* of a sum: stages are computed in each step, and to them it stands still */
    bool innermost;  /* of an axis: the stage stores its values side by side along it */
    int array, dimension;
    Field field; /* these three, of an argument */
} Variable;

/* In order of id. */
typedef struct {
    const Variable **items;
    int count;
} VariableSet;

/* How an instruction's lanes line up with those of its operands. */
typedef enum {
    LANES_ALIKE,
    LANES_WIDEN, /* from a narrower register */
    LANES_PACK,  /* two registers into one, taking turns in each 16 bytes */
    LANES_DOT,   /* each lane sums neighbouring lanes, along an axis */
    LANES_TILES, /* a matrix product on AMX tiles */
    LANES_WARP,  /* a matrix product on fragments, which the threads of a warp hold */
} LaneForm;

struct Instruction {
    const char *name; /* in rules; instructions that differ only in type share one */
    const char *mnemonic;
    LaneForm form;
    hbc_type result;
    int operand_count;
    hbc_type operands[2];
    bool accumulates; /* adds to its destination register */
    int depth;        /* the extent of the axis that it sums along, or 0 */
};

struct Expr {
    Op op;
    hbc_type type;
    int64_t value;
    const Variable *variable;
    Buffer *buffer;
    Instruction *instruction;
    int count;
    Expr *const *operands;
    const int64_t *factors;

    /* Worked out from the above. */
    int id;
    Range range;
    VariableSet free;
    bool needs_data; /* has a sum, or reads more than scalars and ascending tables */
};

typedef LIST(Expr *) Exprs;

/* Simplification counts on coordinates staying in this range, so each run checks that they do. */
#define COORDINATES ((Range){INT32_MIN, INT32_MAX})

/* variable.c */
Variable *variable_new(Arena *arena, VariableKind kind, const char *name, Range range);
Variable *variable_counting(Arena *arena, VariableKind kind, const char *name, Expr *extent);
bool set_has(VariableSet set, const Variable *variable);
bool set_has_kind(VariableSet set, VariableKind kind);
VariableSet set_of(Arena *arena, const Variable *variable);
VariableSet set_union(Arena *arena, VariableSet a, VariableSet b);
VariableSet set_without(Arena *arena, VariableSet set, const Variable *variable);

/* expr.c. These simplify as they build. */
Expr *expr_intern(Arena *arena, struct Expr parts);
Expr *expr_constant(Arena *arena, hbc_type type, int64_t value);
Expr *expr_variable(Arena *arena, const Variable *variable);
Expr *expr_cast(Arena *arena, hbc_type type, Expr *a);
Expr *expr_binary(Arena *arena, Op op, Expr *a, Expr *b);
Expr *expr_select(Arena *arena, Expr *mask, Expr *if_set, Expr *if_clear);
Expr *expr_sum(Arena *arena, const Variable *variable, Expr *body);
Expr *expr_load(Arena *arena, Buffer *buffer, Expr *const *indices);
/* The same operation on other operands. */
Expr *expr_like(Arena *arena, Expr *model, Expr *const *operands);
bool expr_is(Expr *e, int64_t value);
/* Strips an OP_INTERLEAVE or OP_IN_WORDS, which changes no value. */
Expr *expr_unordered(Expr *e);

/* index.c: arithmetic on i64. */
Expr *index_constant(Arena *arena, int64_t value);
/* a + factor * b */
Expr *index_combine(Arena *arena, Expr *a, int64_t factor, Expr *b);
Expr *index_add(Arena *arena, Expr *a, Expr *b);
Expr *index_sub(Arena *arena, Expr *a, Expr *b);
Expr *index_offset(Arena *arena, Expr *a, int64_t offset);
Expr *index_scale(Arena *arena, Expr *a, int64_t factor);
/* The divisor is positive. */
Expr *index_div(Arena *arena, Expr *a, int64_t divisor);
Expr *index_mod(Arena *arena, Expr *a, int64_t divisor);
/* Takes the constant term out. */
Expr *index_split(Arena *arena, Expr *a, int64_t *offset);
/* a * b, with each term of `a` multiplied apart, so that strides show in differences. */
Expr *index_distribute(Arena *arena, Expr *a, Expr *b);
/* A bound that may be lower than its range's, as it sees that (x + 7) / 3 - x / 3 is at most 3. */
int64_t index_at_most(Arena *arena, Expr *a);

/* range.c */
Range range_of(Expr *e);
bool range_within(Range inner, Range outer);
/* An integer that has wrapped has its type's whole range. */
static inline bool expr_may_wrap(Expr *e) {
    return range_within(type_range(e->type), e->range);
}
/* How far a bitwise operation with a small mask can move its other operand; else -1. */
int64_t bitwise_reach(Op op, Range mask);

/* rewrite.c */
/* Calls `replace` on each distinct node, operands first, and takes what it returns. */
Expr *expr_rewrite(Arena *arena, Expr *e, Expr *(*replace)(Arena *, Expr *, void *), void *context);
Expr *expr_substitute(Arena *arena, Expr *e, int count, const Variable *const *variables,
                      Expr *const *values);
Expr *expr_replace(Arena *arena, Expr *e, Expr *old, Expr *new);
/* The distinct nodes with this operation, inner ones first. */
Exprs expr_find(Arena *arena, Expr *e, Op op);
/* The sums that lie within no other sum. */
Exprs outermost_sums(Arena *arena, Expr *e);

enum { MOST_CASES = 4 }; /* of a variable whose values are worked out apart, as channels are */
/* Whether `e` has a select whose condition depends on the variable alone. */
bool chooses_by(Arena *arena, Expr *e, const Variable *variable);

/* print.c */
const char *expr_text(Arena *arena, Expr *e);
/* "2 * a - b + 3", given the text of each operand of an OP_LINEAR. */
const char *linear_text(Arena *arena, Expr *linear, const char *const *operands);

#endif
