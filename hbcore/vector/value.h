/* Values: pieces of C, none wider than a register. Equal ones are one object.
 * The emitter names them and decides where each is worked out. Bytes are little-endian. */
#ifndef HBC_VALUE_H
#define HBC_VALUE_H

#include "schedule/schedule.h"

enum {
    WIDEST_VECTOR = 64,
    BLOCK = 16, /* shuffles that stay within blocks of this many bytes are the cheap ones */
    UNUSED = -1,
};

typedef struct {
    hbc_type type;
    int lanes; /* 1 for a scalar; a power of two */
} Shape;

typedef const struct Value Value;
typedef LIST(Value *) Values;

/* A shuffle of one register that keeps each byte within its block. */
typedef struct {
    Value *source;
    int from[WIDEST_VECTOR];
} Reordering;

struct Value {
    Shape shape;
    const char *text; /* $0, $1... stand for the operands; $s for an accumulator itself */
    int count;
    Value *const *operands;
    const Variable *variable; /* the one that it is; or, of an accumulator, that it sums over */
    Value *steps;             /* only an accumulator has this */
    bool continues;           /* it adds on to the accumulator of the sum around it */
    Instruction *on_tiles;    /* it is summed in an AMX tile, and is the address of the result */
    bool is_product;          /* of its two float operands */
    bool is_address;
    bool is_brief;       /* written out at each use, not named */
    bool pinned;         /* it reads memory that is only known to be there within its tile */
    bool is_steady_load; /* but this one may leave the tile; see LOAD_IS_STEADY */
    Value *repeated;     /* the scalar in all its lanes, if that is known */
    const Reordering *reordering; /* that its bytes are, or NULL */
    int cost;                     /* of a shuffle */

    VariableSet free;
    bool is_tied;  /* it is pinned by more than steady loads */
    int sum_depth; /* of the accumulators among its operands */
};

/* The values of one kernel, and the C definitions that they rely on. */
typedef struct {
    Arena *arena;
    const hbc_schedule *schedule; /* for errors */
    Target target;
    Table values, defined;
    Text definitions;
    bool fuses;           /* the tile in hand may fuse float products with additions */
    const Variable *lane; /* on a GPU, a thread's number within its warp */
    Table staged_in;      /* by a buffer's address: the sum in each step of which it is filled */
} Machine;

/* value.c */
Value *value_intern(Machine *machine, struct Value parts);
Value *value_of(Machine *machine, Shape shape, const char *text, int count, Value *const *operands);
#define VALUE(machine, shape, text, ...)                                                           \
    value_of(machine, shape, text, HBC_COUNT(((Value *[]){__VA_ARGS__})), (Value *[]){__VA_ARGS__})
Value *value_constant(Machine *machine, hbc_type type, int64_t number);
Value *value_zero(Machine *machine, Shape shape);
/* The variable, or the address that it holds. */
Value *value_variable(Machine *machine, const Variable *variable, bool is_address);
const char *variable_in_c(Arena *arena, const Variable *variable);
int shape_bytes(Shape shape);
Shape shape_of_bytes(int bytes);
const char *shape_name(Machine *machine, Shape shape);
/* True only the first time that it is asked about a name. */
bool machine_lacks(Machine *machine, const char *name);
void machine_define(Machine *machine, const char *format, ...) HBC_PRINTF(2, 3);
int power_of_two_from(int count);

/* shuffle.c. These move bytes, and give whatever element type suits. */
Value *value_as(Machine *machine, Value *value, hbc_type type);
/* `from` gives, for each byte, its place in `a` followed by `b`, or UNUSED. */
Value *value_shuffle(Machine *machine, Value *a, Value *b, const int *from, int bytes);
Value *value_part(Machine *machine, Value *value, int start, int bytes);
Value *value_join(Machine *machine, Value *const *parts, int count);
Value *value_repeat(Machine *machine, Value *value, int times);
/* Pads with zeros to at least this many bytes. */
Value *value_padded(Machine *machine, Value *value, int bytes);

/* cost.c */
/* Of a shuffle that moves elements of so many bytes. */
int shuffle_cost(Target target, Value *a, Value *b, const int *from, int bytes, int element);
/* Both lists hold the same numbers. `other` may be NULL, and loses a tie. */
Value **cheaper_values(Machine *machine, Value **usual, Value **other, int count);

/* arithmetic.c */
/* `e` is a binary operation, here on one register of each operand. */
Value *value_binary(Machine *machine, Expr *e, Value *a, Value *b);
Value *value_add(Machine *machine, Value *a, Value *b);
Value *value_float(Machine *machine, Op op, Value *a, Value *b);
Value *value_select(Machine *machine, Value *mask, Value *if_set, Value *if_clear);
/* An accumulator: the sum of `term` over a variable. */
Value *value_sum(Machine *machine, Value *term, const Variable *variable, Value *steps);
/* Converts the lanes of all the parts into one value. */
Value *value_convert(Machine *machine, hbc_type type, Value *const *parts, int count);
/* On a GPU, two f32 rounded into one word. */
Value *value_half_pair(Machine *machine, hbc_type type, Value *low, Value *high);

/* portable.c. Defines the instruction's C function, or returns false if it is not a portable one.
 */
bool define_portable(Machine *machine, Instruction *instruction, const char *name, const char *type,
                     Shape operand);

/* assembly.c */
/* C for a * b + c in floats, rounded once; NULL if the target has no such instruction. */
const char *fused_text(Machine *machine, Shape shape, const char *a, const char *b, const char *c);
/* The same value. If it is a vector of narrow constants, the C compiler no longer sees that. */
Value *value_hidden(Machine *machine, Value *value);
/* The name of a C function that runs the instruction. Its accumulator, if any, comes first. */
const char *instruction_function(Machine *machine, Instruction *instruction, Shape result,
                                 Value *const *operands);

#endif
