#include "ir/scalar.h"

#include <assert.h>
#include <string.h>

static const struct {
    const char *name;
    int size;
    Range range;
} types[TYPE_COUNT] = {
    [HBC_U8] = {"u8", 1, {0, UINT8_MAX}},
    [HBC_I8] = {"i8", 1, {INT8_MIN, INT8_MAX}},
    [HBC_U16] = {"u16", 2, {0, UINT16_MAX}},
    [HBC_I16] = {"i16", 2, {INT16_MIN, INT16_MAX}},
    [HBC_U32] = {"u32", 4, {0, UINT32_MAX}},
    [HBC_I32] = {"i32", 4, {INT32_MIN, INT32_MAX}},
    [HBC_I64] = {"i64", 8, {INT64_MIN, INT64_MAX}},
    [HBC_F32] = {"f32", 4, {INT64_MIN, INT64_MAX}},
    [HBC_BF16] = {"bf16", 2, {INT64_MIN, INT64_MAX}},
    [HBC_F16] = {"f16", 2, {INT64_MIN, INT64_MAX}},
    [HBC_F64] = {"f64", 8, {INT64_MIN, INT64_MAX}},
};

static const struct {
    const char *name, *symbol;
} ops[OP_COUNT] = {
    [OP_CONSTANT] = {"constant", NULL},
    [OP_VARIABLE] = {"variable", NULL},
    [OP_LINEAR] = {"linear", NULL},
    [OP_CAST] = {"cast", NULL},
    [OP_ADD] = {"add", "+"},
    [OP_SUB] = {"sub", "-"},
    [OP_MUL] = {"mul", "*"},
    [OP_DIV] = {"div", "/"},
    [OP_MOD] = {"mod", "%"},
    [OP_MIN] = {"min", NULL},
    [OP_MAX] = {"max", NULL},
    [OP_SHL] = {"shl", "<<"},
    [OP_SHR] = {"shr", ">>"},
    [OP_AND] = {"and", "&"},
    [OP_OR] = {"or", "|"},
    [OP_XOR] = {"xor", "^"},
    [OP_LT] = {"lt", "<"},
    [OP_LE] = {"le", "<="},
    [OP_EQ] = {"eq", "=="},
    [OP_NE] = {"ne", "!="},
    [OP_SELECT] = {"select", NULL},
    [OP_SUM] = {"sum", NULL},
    [OP_LOAD] = {"load", NULL},
    [OP_ELEMENT] = {"element", NULL},
    [OP_DOT] = {"dot", NULL},
    [OP_INTERLEAVE] = {"interleave", NULL},
    [OP_IN_WORDS] = {"in_words", NULL},
    [OP_AHEAD] = {"ahead", NULL},
    [OP_INSTRUCTION] = {"instruction", NULL},
};

const char *op_name(Op op) {
    return ops[op].name;
}

const char *op_symbol(Op op) {
    return ops[op].symbol;
}

bool op_is_binary(Op op) {
    return op >= OP_ADD && op <= OP_NE;
}

bool op_is_comparison(Op op) {
    return op >= OP_LT && op <= OP_NE;
}

const char *hbc_type_name(hbc_type type) {
    return (unsigned)type < TYPE_COUNT ? types[type].name : "unknown";
}

int hbc_type_size(hbc_type type) {
    return (unsigned)type < TYPE_COUNT ? types[type].size : 1;
}

bool type_is_float(hbc_type type) {
    return type >= HBC_F32;
}

bool type_is_half(hbc_type type) {
    return type == HBC_BF16 || type == HBC_F16;
}

bool type_is_in_language(hbc_type type) {
    return (unsigned)type < TYPE_COUNT && !type_is_half(type);
}

bool type_named(const char *name, hbc_type *type) {
    for (int i = 0; i < TYPE_COUNT; i++)
        if (!strcmp(types[i].name, name)) {
            *type = (hbc_type)i;
            return true;
        }
    return false;
}

Range type_range(hbc_type type) {
    return types[type].range;
}

hbc_type mask_type(hbc_type type) {
    static const hbc_type by_size[] = {[1] = HBC_I8, [2] = HBC_I16, [4] = HBC_I32, [8] = HBC_I64};
    return by_size[types[type].size];
}

/* There is no u64, and for moving bytes i64 does as well. */
hbc_type unsigned_type(int size) {
    static const hbc_type by_size[] = {[1] = HBC_U8, [2] = HBC_U16, [4] = HBC_U32, [8] = HBC_I64};
    return by_size[size];
}

int64_t float_bits(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

float bits_float(int64_t bits) {
    uint32_t narrow = (uint32_t)bits;
    float number;
    memcpy(&number, &narrow, sizeof number);
    return number;
}

int64_t real_bits(hbc_type type, double number) {
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return type == HBC_F32 ? float_bits((float)number) : bits;
}

double number_of(hbc_type type, int64_t value) {
    if (type != HBC_F64)
        return type == HBC_F32 ? bits_float(value) : (double)value;
    double number;
    memcpy(&number, &value, sizeof number);
    return number;
}

int64_t multiply_add(int64_t sum, int64_t a, int64_t b) {
    return (int64_t)((uint64_t)sum + (uint64_t)a * (uint64_t)b);
}

int64_t floor_div(int64_t a, int64_t b) {
    if (b == 0 || b == -1)
        return multiply_add(0, a, b);
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

int64_t floor_mod(int64_t a, int64_t b) {
    return b == 0 ? 0 : multiply_add(a, multiply_add(0, floor_div(a, b), b), -1);
}

static int64_t wrap(hbc_type type, int64_t a) {
    if (type == HBC_I64)
        return a;
    Range range = types[type].range;
    return (int64_t)(((uint64_t)a - (uint64_t)range.low) & (uint64_t)(range.high - range.low)) +
           range.low;
}

int64_t scalar_cast(hbc_type to, hbc_type from, int64_t a) {
    if (to == from)
        return a;
    if (to == HBC_F32 && !type_is_float(from)) /* by way of a double, an i64 would round twice */
        return float_bits((float)a);
    if (type_is_float(to))
        return real_bits(to, number_of(from, a));
    return wrap(to, type_is_float(from) ? (int64_t)number_of(from, a) : a);
}

/* A double has over twice the digits of an f32, so rounding its result again gives that of f32. */
static int64_t float_binary(Op op, hbc_type type, double a, double b) {
    switch (op) {
    case OP_ADD: return real_bits(type, a + b);
    case OP_SUB: return real_bits(type, a - b);
    case OP_MUL: return real_bits(type, a * b);
    case OP_DIV: return real_bits(type, a / b);
    case OP_MIN: return real_bits(type, a < b ? a : b);
    case OP_MAX: return real_bits(type, a > b ? a : b);
    case OP_LT: return -(a < b);
    case OP_LE: return -(a <= b);
    case OP_EQ: return -(a == b);
    default: assert(op == OP_NE); return -(a != b);
    }
}

static int64_t integer_binary(Op op, int bits, int64_t a, int64_t b) {
    switch (op) {
    case OP_ADD: return multiply_add(a, b, 1);
    case OP_SUB: return multiply_add(a, b, -1);
    case OP_MUL: return multiply_add(0, a, b);
    case OP_DIV: return floor_div(a, b);
    case OP_MOD: return floor_mod(a, b);
    case OP_MIN: return a < b ? a : b;
    case OP_MAX: return a > b ? a : b;
    case OP_SHL: return (int64_t)((uint64_t)a << (b & (bits - 1)));
    case OP_SHR: return a >> (b & (bits - 1));
    case OP_AND: return a & b;
    case OP_OR: return a | b;
    case OP_XOR: return a ^ b;
    case OP_LT: return -(a < b);
    case OP_LE: return -(a <= b);
    case OP_EQ: return -(a == b);
    default: assert(op == OP_NE); return -(a != b);
    }
}

int64_t scalar_binary(Op op, hbc_type type, int64_t a, int64_t b) {
    if (type_is_float(type))
        return float_binary(op, type, number_of(type, a), number_of(type, b));
    int64_t result = integer_binary(op, 8 * types[type].size, a, b);
    return op_is_comparison(op) ? result : wrap(type, result);
}

int64_t scalar_read(hbc_type type, const void *data, int64_t index) {
    switch (type) {
    case HBC_U8:
    case HBC_I8: return wrap(type, ((const uint8_t *)data)[index]);
    case HBC_U16:
    case HBC_I16: return wrap(type, ((const uint16_t *)data)[index]);
    case HBC_U32:
    case HBC_I32: return wrap(type, ((const uint32_t *)data)[index]);
    case HBC_I64: return ((const int64_t *)data)[index];
    case HBC_F64: return real_bits(type, ((const double *)data)[index]);
    default: return float_bits(((const float *)data)[index]);
    }
}

void scalar_write(hbc_type type, void *data, int64_t index, int64_t value) {
    switch (type) {
    case HBC_U8:
    case HBC_I8: ((uint8_t *)data)[index] = (uint8_t)value; break;
    case HBC_U16:
    case HBC_I16: ((uint16_t *)data)[index] = (uint16_t)value; break;
    case HBC_U32:
    case HBC_I32: ((uint32_t *)data)[index] = (uint32_t)value; break;
    case HBC_I64: ((int64_t *)data)[index] = value; break;
    case HBC_F64: ((double *)data)[index] = number_of(type, value); break;
    default: ((float *)data)[index] = bits_float(value);
    }
}

hbc_array hbc_dense_array(void *data, hbc_type type, int rank, const int64_t *sizes) {
    hbc_array array = {.data = data, .type = type, .rank = rank};
    int64_t stride = 1;
    for (int d = rank <= HBC_MAX_RANK ? rank - 1 : -1; d >= 0; d--) {
        array.dims[d] = (hbc_dimension){sizes[d], stride, {0, sizes[d]}};
        stride = multiply_add(0, stride, sizes[d]);
    }
    return array;
}
