/* The loops that a schedule makes of an algorithm, and the passes that work on them. */
#ifndef HBC_PROGRAM_H
#define HBC_PROGRAM_H

#include "schedule/schedule.h"

enum { MOST_SHARED_BYTES = 48 << 10 }; /* of a block on a GPU */

typedef struct Statement Statement;
typedef LIST(Statement *) Statements;

typedef enum {
    STATEMENT_FOR,
    STATEMENT_IF,
    STATEMENT_RING,     /* starts a ring off empty */
    STATEMENT_ALLOCATE, /* for the rest of the enclosing list */
    STATEMENT_TILE,
    STATEMENT_SUM_STEP, /* in a tile's body: what comes first in each step of one of its sums */
    STATEMENT_BARRIER,
    STATEMENT_BLAS,
} StatementKind;

typedef struct {
    const Variable *variable;
    Interval range;
} Counter;

typedef struct {
    Expr *target; /* where a load would read the value back */
    Expr *value;
} Store;

/* The `value` of an OP_LOAD or an OP_ELEMENT. */
enum {
    LOAD_MAY_STRAY = 1, /* it has lost a clamp, so it is only safe under a condition or a guard */
    LOAD_IS_STEADY,     /* it may be hoisted to any scope that has its variables */
};

enum { NO_DIMENSION = -1 };

/* A stage's values along one dimension, kept modulo a power of two that grows as needed. */
typedef struct {
    int dimension; /* NO_DIMENSION if the whole box is its one element */
    int64_t alignment;
    Expr *span;               /* the capacity needed now */
    const Variable *state;    /* what it holds */
    const Variable *capacity; /* these two are set by each allocation */
    const Variable *fresh;    /* the first aligned block that it does not hold */
    Expr *is_true; /* whether the fresh part may outlast the run; NULL if the ring never does */
} Ring;

struct Statement {
    StatementKind kind;
    Stage *stage;
    Statements body, otherwise;

    const Variable *sum; /* STEP */
    Level level;
    LIST(Counter) counters; /* FOR: several if fused; on a GPU, perhaps none */
    LoopKind loop_kind;
    Expr *condition; /* IF */

    Box box;                /* ALLOCATE */
    Ring *ring;             /* RING, and ALLOCATE if the stage has one */
    LIST(Buffer *) buffers; /* ALLOCATE: the stage's own, or those the selector derived from it */

    bool is_folded; /* ALLOCATE: the values are part of the kernel, and no loops compute them */

    LIST(const Variable *) axes; /* TILE; those of sums are not among them */
    LIST(Store) stores;
    Exprs prefetches;
    bool at_edge; /* it may reach outside the caller's arrays */
    /* Whether its steady loads of inputs are inside their windows; NULL if no load is steady. */
    Expr *tables_inside;

    /* BLAS: the rows, columns and depth; and of the operands and the result, the first element of
     * the first two rows. */
    Expr *lengths[3], *row_starts[3][2];
};

typedef struct {
    Statement *allocation, *tile;
    Statement *start; /* the other tile of a scan */
} Realisation;

typedef struct {
    Arena *arena;
    const hbc_schedule *schedule;
    Algorithm *algorithm;
    Statements body;
    Table realisations; /* by stage */
    Text explanation;
    Text plans; /* of the sums with known weights */
    hbc_figures figures;
} Program;

/* program.c */
Statement *statement_new(Arena *arena, StatementKind kind, Stage *stage);
Realisation *realisation_of(Program *program, const Stage *stage);
/* Visits inner statements before the one that holds them. */
void program_visit(Program *program, StatementKind kind, void (*visit)(Program *, Statement *));
const char *program_text(const Program *program);

bool is_rule_disabled(const Program *program, const char *name);

/* passes.c. Runs all passes, or those up to `last_pass` if it is not NULL. */
Program *lower(const hbc_schedule *schedule, const char *last_pass);

/* The rules that are passes. */
#define PRODUCTS_RULE "find-products"
#define PROPAGATION_RULE "propagate-layout"
#define TOEPLITZ_RULE "toeplitz"

/* The passes, a file each. */
void find_products(Program *program); /* in products/ */
void specialise(Program *program);    /* in specialise/ */
void find_convolutions(Program *program);
void pad_sums(Program *program);
void build_loops(Program *program);
void select_instructions(Program *program);
void fold_constants(Program *program);
void keep_between_runs(Program *program);
void peel_edges(Program *program);
void flatten(Program *program);

/* loops.c */
Ring *ring_new(Arena *arena, const Stage *stage);
/* Makes the variables that each allocation sets. */
void ring_add_variables(Arena *arena, const Stage *stage, Ring *ring);
/* Where the output's window starts in its outermost dimension, along which callers stream. */
const Variable *first_row_of_output(const Program *program);

/* edges.c. Whether the load is of the same elements in every tile. */
bool is_stationary(Expr *load);

/* fold.c. The contents of a folded stage's buffer, once it is flattened. */
const uint8_t *folded_bytes(Arena *arena, const Statement *allocation, const Buffer *buffer);

/* pad.c. Gives a sum's loops in the mapping to a new variable. */
void hand_over_loops(Mapping *mapping, const Variable *old, const Variable *new);

/* blas.c. The call that computes a box of a product's result. */
Statement *blas_call(Arena *arena, Stage *stage, Box box);

/* tile.c */
/* The stage's body, with its sums split as the schedule says. Adds a STEP to `tile` for each loop
 * of a sum that holds stages. */
Expr *split_sums(Program *program, Statement *tile, Expr *body);
/* `corner` holds the tile's first coordinates. */
void fill_tile(Arena *arena, Statement *tile, Expr *body, Expr *const *corner);
/* The level within the outermost loop of a sum; it has no owner if no stage is computed there. */
Level level_in_sum(const Algorithm *algorithm, Stage *stage, const Variable *sum);

#endif
