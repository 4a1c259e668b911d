/* Types, operations, and what each operation means on single numbers.
 * A number of any type travels in an int64_t: an integer as itself, a float as its bits. */
#ifndef HBC_SCALAR_H
#define HBC_SCALAR_H

#include "hbcore.h"

enum { TYPE_COUNT = HBC_F64 + 1 };

typedef enum {
    OP_CONSTANT,
    OP_VARIABLE,
    OP_LINEAR, /* value + the sum of factors[i] * operands[i]: the normal form of i64 sums */
    OP_CAST,   /* wraps integers; a float operand is already in range */
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV,
    OP_MOD,
    OP_MIN,
    OP_MAX,
    OP_SHL,
    OP_SHR,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_LT, /* comparisons give a mask: -1 or 0, as wide as the operands */
    OP_LE,
    OP_EQ,
    OP_NE,
    OP_SELECT,  /* mask, then the values if set and if clear */
    OP_SUM,     /* over `variable` */
    OP_LOAD,    /* of `buffer`, an operand a dimension */
    OP_ELEMENT, /* of `buffer` once flattened; see lower/flatten.c */
    /* The selector brings in the rest. */
    OP_DOT, /* the i32 or f32 sum, along the axis `variable`, of the products of two operands */
    OP_INTERLEAVE, /* its operand, with the axis `variable` innermost in registers */
    OP_IN_WORDS,   /* the same, but only in groups of four bytes */
    OP_AHEAD,      /* its operand, computed by the stage that the operand loads from */
    OP_INSTRUCTION,
    OP_COUNT,
} Op;

/* Both ends are included. */
typedef struct {
    int64_t low, high;
} Range;

const char *op_name(Op op);
/* The infix symbol, in the language and in C; NULL if it has none. */
const char *op_symbol(Op op);
bool op_is_binary(Op op);
bool op_is_comparison(Op op);

bool type_named(const char *name, hbc_type *type);
/* All but bf16 and f16. */
bool type_is_in_language(hbc_type type);
bool type_is_float(hbc_type type);
/* bf16 and f16 are only ever converted, loaded and multiplied, and never by the functions below. */
bool type_is_half(hbc_type type);
Range type_range(hbc_type type);
hbc_type mask_type(hbc_type type);
hbc_type unsigned_type(int size);

int64_t float_bits(float number);
float bits_float(int64_t bits);
/* The f32 or f64 that is nearest to the number. */
int64_t real_bits(hbc_type type, double number);
double number_of(hbc_type type, int64_t value);
int64_t floor_div(int64_t a, int64_t b);
int64_t floor_mod(int64_t a, int64_t b);
/* sum + a * b, wrapping. */
int64_t multiply_add(int64_t sum, int64_t a, int64_t b);

int64_t scalar_cast(hbc_type to, hbc_type from, int64_t a);
/* `type` is that of both operands. */
int64_t scalar_binary(Op op, hbc_type type, int64_t a, int64_t b);
int64_t scalar_read(hbc_type type, const void *data, int64_t index);
void scalar_write(hbc_type type, void *data, int64_t index, int64_t value);

#endif
