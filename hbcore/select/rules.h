/* Rewrite rules, written as text.
 *
 *   pattern = "?" letter [":" type] | number | name "(" pattern {"," pattern} ")"
 *
 * A name is an operation, a type to convert to, `cast` for any conversion, an instruction, or, in
 * `when`, a condition. Operations along a variable take that variable first. A number takes the
 * type of the operand before it. */
#ifndef HBC_RULES_H
#define HBC_RULES_H

#include "schedule/schedule.h"

typedef struct {
    const char *name;
    const char *from, *to; /* equal, bit for bit, whenever... */
    const char *when;      /* ...all these conditions hold; may be NULL */
    hbc_features needs;
    Place place;      /* where the stage must be stored, unless that is PLACE_MEMORY */
    bool inexact;     /* equal but for rounding, so only for a stage whose precision was set */
    bool is_portable; /* only for a processor that has no instructions of its own here */
} Rule;

typedef struct {
    const char *name;
    const Rule *rules;
    size_t count;
    Instruction *instructions;
    size_t instruction_count;
} Family;

/* rules.c */
extern const Family *const families[];
extern const size_t family_count;
extern const Family portable_family, x86_family, amx_family, ptx_family;

/* The instruction of that name for these operands and result, or NULL. Either may be NULL for any.
 */
Instruction *instruction_for(const char *name, Expr *const *operands, int count,
                             const hbc_type *result);

/* matrix.c */

/* The axes along which a product's result has its rows and its columns. */
typedef struct {
    const Variable *rows, *columns;
} MatrixAxes;

bool is_matrix_product(Expr *e);
/* Rows come from the first operand alone and columns from the second, each in whole blocks.
 * Either is NULL if there is no such axis. */
MatrixAxes matrix_axes(Expr *product);
/* Raises an error, saying what was in the way, unless the matrix unit got all of the stage's
 * products. `before` and `after` are the tile's value around selection. */
void check_matrix_products(const Site *site, Expr *before, Expr *after);

typedef enum { PATTERN_HOLE, PATTERN_NUMBER, PATTERN_CALL } PatternKind;

typedef struct Pattern Pattern;
typedef LIST(const Pattern *) Patterns;

struct Pattern {
    PatternKind kind;
    const char *name;
    Op op;
    bool typed;
    hbc_type type;
    int64_t number; /* or which hole */
    const Pattern *variable;
    Patterns operands;
};

enum { HOLE_COUNT = 26 };

typedef struct {
    Expr *holes[HOLE_COUNT];
} Bindings;

typedef struct {
    const Rule *rule;
    const Pattern *from, *to;
    Patterns conditions;
} ParsedRule;

/* pattern.c */
ParsedRule rule_parse(Arena *arena, const Rule *rule);
/* NULL if the types do not work out. `type` is the one wanted, or NULL. */
Expr *pattern_build(Arena *arena, const Pattern *pattern, const Bindings *bindings,
                    const hbc_type *type);

/* conditions.c */
bool conditions_hold(Arena *arena, Patterns conditions, const Bindings *bindings);
/* The load, if `e` is a function of one load and of constants; else NULL. */
Expr *sole_load(Arena *arena, Expr *e);
/* How many neighbours along its axis a reordering puts side by side. */
int64_t group_of(Expr *reordering);

#endif
