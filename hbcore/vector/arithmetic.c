/* The C for each operation on one register. */
#include "vector/value.h"

#include <assert.h>

static Value *infix(Machine *machine, Op op, Value *a, Value *b) {
    return VALUE(machine, a->shape, formatted(machine->arena, "$0 %s $1", op_symbol(op)), a, b);
}

/* CUDA has no -fwrapv. */
static const char *wrapping_text(Machine *machine, Op op, hbc_type type, const char *a,
                                 const char *b) {
    if (!machine->target.is_gpu || type_is_float(type))
        return formatted(machine->arena, "%s %s %s", a, op_symbol(op), b);
    const char *bits = type == HBC_I64 ? "u64" : "u32";
    return formatted(machine->arena, "(%s)%s %s (%s)%s", bits, a, op_symbol(op), bits, b);
}

Value *value_sum(Machine *machine, Value *term, const Variable *variable, Value *steps) {
    struct Value sum = {
        .shape = term->shape, .count = 1, .operands = &term, .variable = variable, .steps = steps};
    bool is_fragment = machine->target.is_gpu && term->shape.lanes > 1;
    sum.text =
        is_fragment ? "$s + $0" : wrapping_text(machine, OP_ADD, term->shape.type, "$s", "$0");
    const char *fused = machine->fuses && term->is_product
                            ? fused_text(machine, term->shape, "$0", "$1", "$s")
                            : NULL;
    if (fused) {
        sum.text = fused;
        sum.count = 2;
        sum.operands = term->operands;
    }
    /* Nested sums share one accumulator, which halves the registers that they need. In floats that
     * rounds differently, so they must be parts of one sum, or the stage must allow it. */
    if (term->steps && set_has(term->free, variable) &&
        (!type_is_float(term->shape.type) || machine->fuses ||
         term->variable->whole == variable->whole)) {
        struct Value inner = *term;
        inner.continues = true;
        term = value_intern(machine, inner);
        sum.text = "$0";
    }
    return value_intern(machine, sum);
}

static Value *wrapping(Machine *machine, Op op, Value *a, Value *b) {
    return VALUE(machine, a->shape, wrapping_text(machine, op, a->shape.type, "$0", "$1"), a, b);
}

/* addend + product or addend - product; NULL if they may not be fused. */
static Value *fused(Machine *machine, Op op, Value *addend, Value *product) {
    const char *text =
        machine->fuses && product->is_product
            ? fused_text(machine, product->shape, op == OP_SUB ? "-$0" : "$0", "$1", "$2")
            : NULL;
    return text ? VALUE(machine, product->shape, text, product->operands[0], product->operands[1],
                        addend)
                : NULL;
}

Value *value_add(Machine *machine, Value *a, Value *b) {
    Value *sum = fused(machine, OP_ADD, a, b);
    sum = sum ? sum : fused(machine, OP_ADD, b, a);
    return sum ? sum : wrapping(machine, OP_ADD, a, b);
}

Value *value_float(Machine *machine, Op op, Value *a, Value *b) {
    if (op == OP_MUL)
        return value_intern(machine, (struct Value){.shape = a->shape,
                                                    .text = "$0 * $1",
                                                    .count = 2,
                                                    .operands = (Value *[]){a, b},
                                                    .is_product = true});
    if (op == OP_ADD)
        return value_add(machine, a, b);
    Value *difference = op == OP_SUB ? fused(machine, op, a, b) : NULL;
    return difference ? difference : infix(machine, op, a, b);
}

static Value *compare(Machine *machine, Op op, Value *a, Value *b) {
    Shape mask = {mask_type(a->shape.type), a->shape.lanes};
    const char *text = mask.lanes == 1 ? formatted(machine->arena, "-($0 %s $1)", op_symbol(op))
                                       : formatted(machine->arena, "(%s)($0 %s $1)",
                                                   shape_name(machine, mask), op_symbol(op));
    return VALUE(machine, mask, text, a, b);
}

Value *value_select(Machine *machine, Value *mask, Value *if_set, Value *if_clear) {
    if (mask->shape.lanes == 1)
        return VALUE(machine, if_set->shape, "$0 ? $1 : $2", mask, if_set, if_clear);
    hbc_type bits = mask->shape.type;
    Value *chosen = VALUE(machine, mask->shape, "($0 & $1) | (~$0 & $2)", mask,
                          value_as(machine, if_set, bits), value_as(machine, if_clear, bits));
    return value_as(machine, chosen, if_set->shape.type);
}

static Value *extreme(Machine *machine, Op op, Value *a, Value *b) {
    if (a->shape.lanes == 1)
        return VALUE(machine, a->shape, op == OP_MIN ? "$0 < $1 ? $0 : $1" : "$0 > $1 ? $0 : $1", a,
                     b);
    Value *first_wins =
        op == OP_MIN ? compare(machine, OP_LT, a, b) : compare(machine, OP_LT, b, a);
    return value_select(machine, first_wins, a, b);
}

static Value *shift(Machine *machine, Op op, Value *a, Value *count) {
    /* To C a bare number is an int. */
    const char *cast = a->count == 0 && !a->variable
                           ? formatted(machine->arena, "(%s)", shape_name(machine, a->shape))
                           : "";
    const char *text = formatted(machine->arena, "%s$0 %s $1", cast, op_symbol(op));
    return VALUE(machine, a->shape, text, a, count->repeated ? count->repeated : count);
}

static Value *masked_count(Machine *machine, Expr *count, Value *value) {
    int64_t mask = 8 * hbc_type_size(count->type) - 1;
    if (range_within(count->range, (Range){0, mask}))
        return value;
    Value *unmasked = value->repeated ? value->repeated : value;
    return VALUE(machine, unmasked->shape, formatted(machine->arena, "$0 & %d", (int)mask),
                 unmasked);
}

static Value *divide_each_lane(Machine *machine, Op op, Value *a, Value *b) {
    const char *scalar = op == OP_DIV ? "floor_div" : "floor_mod", *name = scalar;
    if (a->shape.lanes > 1) {
        const char *type = shape_name(machine, a->shape);
        name = formatted(machine->arena, "%s_%s", scalar, type);
        if (machine_lacks(machine, name))
            machine_define(machine,
                           "static %s %s(%s a, %s b) {\n    for (int i = 0; i < %d; i++)\n"
                           "        a[i] = %s(a[i], b[i]);\n    return a;\n}\n",
                           type, name, type, type, a->shape.lanes, scalar);
    }
    return VALUE(machine, a->shape, formatted(machine->arena, "%s($0, $1)", name), a, b);
}

/* The language rounds quotients down, and C towards zero. */
static Value *divide(Machine *machine, Expr *e, Value *a, Value *b) {
    Range top = e->operands[0]->range, bottom = e->operands[1]->range;
    if (bottom.low == bottom.high && bottom.low > 0 && (bottom.low & (bottom.low - 1)) == 0) {
        if (e->op == OP_DIV)
            return shift(machine, OP_SHR, a,
                         value_constant(machine, e->type, __builtin_ctzll(bottom.low)));
        Value *mask = value_constant(machine, e->type, bottom.low - 1);
        return infix(machine, OP_AND, a, value_repeat(machine, mask, a->shape.lanes));
    }
    return top.low >= 0 && bottom.low > 0 ? infix(machine, e->op, a, b)
                                          : divide_each_lane(machine, e->op, a, b);
}

Value *value_binary(Machine *machine, Expr *e, Value *a, Value *b) {
    if (op_is_comparison(e->op))
        return compare(machine, e->op, a, b);
    if (e->op == OP_MIN || e->op == OP_MAX)
        return extreme(machine, e->op, a, b);
    if (e->op == OP_SHL && machine->target.is_gpu)
        return wrapping(machine, e->op, a, masked_count(machine, e->operands[1], b));
    if (e->op == OP_SHL || e->op == OP_SHR)
        return shift(machine, e->op, a, masked_count(machine, e->operands[1], b));
    if (type_is_float(e->type))
        return value_float(machine, e->op, a, b);
    if (e->op == OP_DIV || e->op == OP_MOD)
        return divide(machine, e, a, b);
    if (e->op != OP_MUL && (a->pinned || b->pinned)) { /* a product may become a shift */
        a = value_hidden(machine, a);
        b = value_hidden(machine, b);
    }
    bool may_wrap = (e->op == OP_ADD || e->op == OP_SUB || e->op == OP_MUL) && expr_may_wrap(e);
    return may_wrap ? wrapping(machine, e->op, a, b) : infix(machine, e->op, a, b);
}

static bool is_signed(hbc_type type) {
    return type_range(type).low < 0;
}

/* gcc makes scalar code of most conversions between widths, so they are spelled as shuffles. */
static Value *doubled(Machine *machine, Value *value) {
    int size = hbc_type_size(value->shape.type), bytes = 2 * shape_bytes(value->shape);
    int register_bytes = bytes < BLOCK ? BLOCK : bytes, from[WIDEST_VECTOR];
    bool sign = is_signed(value->shape.type);
    for (int i = 0; i < register_bytes; i++)
        from[i] = i / (2 * size) * size + i % size + (i / size % 2 ? register_bytes : 0);
    value = value_padded(machine, value, register_bytes);
    Value *upper = sign ? value : value_zero(machine, value->shape);
    hbc_type wider = sign ? mask_type(unsigned_type(2 * size)) : unsigned_type(2 * size);
    value = value_as(machine, value_shuffle(machine, value, upper, from, register_bytes), wider);
    if (sign)
        value = shift(machine, OP_SHR, value, value_constant(machine, wider, 8 * size));
    return value_as(machine, value_part(machine, value, 0, bytes), wider);
}

/* Truncates the lanes of the parts to elements of this size, halving their width at each step. */
static Value *truncated(Machine *machine, Value *const *parts, int count, int size) {
    int from[WIDEST_VECTOR], half = (count + 1) / 2;
    if (hbc_type_size(parts[0]->shape.type) == size)
        return value_join(machine, parts, count);
    Value *low = truncated(machine, parts, half, 2 * size);
    Value *high = count == 1 ? low : truncated(machine, parts + half, half, 2 * size);
    int bytes = count * parts[0]->shape.lanes * size;
    for (int i = 0; i < bytes; i++)
        from[i] = i / size * 2 * size + i % size;
    return value_shuffle(machine, low, high, from, bytes);
}

static Value *convert_by_c(Machine *machine, hbc_type type, Value *value) {
    Shape shape = {type, value->shape.lanes};
    const char *name = shape_name(machine, shape);
    if (shape.lanes > 1)
        return VALUE(machine, shape,
                     formatted(machine->arena, "__builtin_convertvector($0, %s)", name), value);
    return value_intern(machine, (struct Value){.shape = shape,
                                                .text = formatted(machine->arena, "((%s)$0)", name),
                                                .count = 1,
                                                .operands = &value,
                                                .is_brief = true});
}

/* The bf16 in the low half of each lane. Rounding alone could turn a NaN into infinity or zero. */
static Value *rounded_bits(Machine *machine, Value *value) {
    Value *bits = value_as(machine, value, HBC_U32);
    Shape mask = {HBC_I32, bits->shape.lanes};
    Value *rounded = VALUE(machine, bits->shape, "($0 + 0x7fff + ($0 >> 16 & 1)) >> 16", bits);
    Value *quiet_nan = VALUE(machine, bits->shape, "$0 >> 16 | 0x40", bits);
    return value_select(machine, VALUE(machine, mask, "$0 != $0", value), quiet_nan, rounded);
}

/* bf16 and f16 travel as their bits, and round to nearest even. Only a GPU has f16. */
static Value *value_to_half(Machine *machine, hbc_type type, Value *const *parts, int count) {
    if (machine->target.is_gpu)
        return VALUE(machine, ((Shape){type, 1}),
                     formatted(machine->arena, "to_%s($0)", hbc_type_name(type)), parts[0]);
    assert(count > 0);
    Value *rounded[WIDEST_VECTOR];
    for (int i = 0; i < count; i++)
        rounded[i] = rounded_bits(machine, parts[i]);
    return value_as(machine, value_convert(machine, HBC_U16, rounded, count), type);
}

static Value *value_from_half(Machine *machine, Value *value) {
    if (value->shape.type == HBC_F16)
        return VALUE(machine, ((Shape){HBC_F32, 1}), "from_f16($0)", value);
    Value *bits = value_as(machine, value, HBC_U16);
    bits = value_convert(machine, HBC_U32, &bits, 1);
    return value_as(machine, VALUE(machine, bits->shape, "$0 << 16", bits), HBC_F32);
}

Value *value_convert(Machine *machine, hbc_type type, Value *const *parts, int count) {
    Value *value = parts[0], *converted[WIDEST_VECTOR];

    if (type_is_half(type))
        return value_to_half(machine, type, parts, count);
    if (type_is_half(value->shape.type))
        return value_from_half(machine, value);
    if (count == 1 && value->repeated && value->repeated->shape.type == value->shape.type)
        return value_repeat(machine, convert_by_c(machine, type, value->repeated),
                            value->shape.lanes);
    if (value->shape.lanes == 1 || type_is_float(type) || type_is_float(value->shape.type)) {
        for (int i = 0; i < count; i++)
            converted[i] = convert_by_c(machine, type, parts[i]);
        value = value_join(machine, converted, count);
    } else if (hbc_type_size(type) < hbc_type_size(value->shape.type)) {
        value = truncated(machine, parts, count, hbc_type_size(type));
    } else {
        while (hbc_type_size(value->shape.type) < hbc_type_size(type))
            value = doubled(machine, value);
    }
    return value_as(machine, value, type);
}

Value *value_half_pair(Machine *machine, hbc_type type, Value *low, Value *high) {
    return VALUE(machine, ((Shape){HBC_U32, 1}),
                 formatted(machine->arena, "to_%s_pair($0, $1)", hbc_type_name(type)), low, high);
}
