/* Turns an expression into values that each fill at most one register.
 *
 * The caller gives a list of points of the tile, and how many of them go in each value. With 16
 * lanes, a tile of 2 by 32 gives four values. An elementwise operation asks its operands for the
 * same points. A conversion asks for them in another number of lanes, and joins or splits the
 * results. A sum along an axis asks for each point at every value of that axis. A load finally
 * looks up the address of each point, and leaves the rest to transpose.c and fetch.c. */
#include "vector/tile.h"

#include <assert.h>

int lanes_in_register(const Tiler *tiler, hbc_type type) {
    return tiler->machine->target.vector_bytes / hbc_type_size(type);
}

bool takes_any_order(const Tiler *tiler) {
    return !tiler->machine->target.is_gpu && tiler->stage && !on_matrix_unit(tiler->stage->mapping);
}

static Value **new_values(Tiler *tiler, int count) {
    return NEW_ARRAY(tiler->machine->arena, Value *, count);
}

/* Indices are worked out lane by lane, where the lanes mostly prove to differ by constants. */
static bool is_index(Expr *e) {
    return !e->needs_data && (e->op == OP_VARIABLE || e->op == OP_LINEAR || e->op == OP_LOAD ||
                              (e->type == HBC_I64 && (e->op == OP_DIV || e->op == OP_MOD)));
}

static Value *generate_index(Tiler *tiler, Expr *e, hbc_type type, const Point *points, int lanes) {
    Machine *machine = tiler->machine;
    Arena *arena = machine->arena;
    Value *whole[WIDEST_VECTOR], *offsets[WIDEST_VECTOR];
    Expr *shared = NULL;
    bool alike = !type_is_float(type) && lanes > 1;
    for (int i = 0; i < lanes; i++) {
        Expr *lane = expr_at(tiler, e, points[i].unused ? points : &points[i]);
        int64_t offset;
        Expr *base = index_split(arena, expr_cast(arena, HBC_I64, lane), &offset);
        alike &= !shared || base == shared;
        shared = base;
        whole[i] = generate_scalar(tiler, expr_cast(arena, type, lane));
        offsets[i] = value_constant(machine, type, scalar_cast(type, HBC_I64, offset));
    }
    if (!alike)
        return value_join(machine, whole, lanes);
    Value *start =
        value_repeat(machine, generate_scalar(tiler, expr_cast(arena, type, shared)), lanes);
    return value_add(machine, start, value_join(machine, offsets, lanes));
}

static Value **generate_indices(Tiler *tiler, Expr *e, hbc_type type, Points points, int lanes) {
    Value **values = new_values(tiler, points.count / lanes);
    for (int i = 0; i < points.count / lanes; i++)
        values[i] = generate_index(tiler, e, type, points.items + i * lanes, lanes);
    return values;
}

static Value **generate_cast(Tiler *tiler, Expr *e, Points points, int lanes) {
    Expr *operand = e->operands[0];
    if (lanes > 1 && is_index(operand))
        return generate_indices(tiler, operand, e->type, points, lanes);
    int fit = lanes_in_register(tiler, operand->type), per_value = lanes > fit ? lanes / fit : 1;
    Value **parts = generate(tiler, operand, points, lanes / per_value);
    Value **values = new_values(tiler, points.count / lanes);
    for (int i = 0; i < points.count / lanes; i++)
        values[i] = value_convert(tiler->machine, e->type, parts + i * per_value, per_value);
    return values;
}

/* The terms are asked for all at once, so that their loads can be transposed together. */
static Value **sum_along_axis(Tiler *tiler, Expr *e, Points points, int lanes) {
    int count = points.count / lanes;
    Value **terms =
        generate(tiler, e->operands[0], points_in_turn(tiler, points, e->variable), lanes);
    Value **totals = new_values(tiler, count);
    for (int i = 0; i < count * e->variable->extent->value; i++)
        totals[i % count] =
            i < count ? terms[i] : value_add(tiler->machine, totals[i % count], terms[i]);
    return totals;
}

static bool accumulates(Expr *e) {
    return e->op == OP_SUM && e->variable->kind == VARIABLE_SUM &&
           e->operands[0]->op == OP_INSTRUCTION && e->operands[0]->instruction->accumulates;
}

static Value **generate_sum(Tiler *tiler, Expr *e, Points points, int lanes) {
    if (e->variable->kind == VARIABLE_AXIS) {
        Value **totals = generate_by_symmetries(tiler, e, points, lanes);
        return totals ? totals : sum_along_axis(tiler, e, points, lanes);
    }
    if (accumulates(e))
        return generate_accumulation(tiler, e, points, lanes);
    Value **terms = generate(tiler, e->operands[0], points, lanes);
    Value **totals = new_values(tiler, points.count / lanes);
    Value *steps = generate_scalar(tiler, e->variable->extent);
    for (int i = 0; i < points.count / lanes; i++)
        totals[i] = value_sum(tiler->machine, terms[i], e->variable, steps);
    return totals;
}

static Value *linear_value(Machine *machine, Expr *e, Value *const *operands) {
    Arena *arena = machine->arena;
    const char **holes = NEW_ARRAY(arena, const char *, e->count);
    bool as_unsigned =
        machine->target.is_gpu && range_within(type_range(HBC_I64), e->range); /* it may wrap */
    for (int i = 0; i < e->count; i++)
        holes[i] = formatted(arena, as_unsigned ? "(u64)$%d" : "$%d", i);
    struct Value parts = {.shape = operands[0]->shape, .count = e->count, .operands = operands};
    parts.is_brief = parts.shape.lanes == 1;
    parts.text = formatted(arena, parts.is_brief ? "(%s)" : "%s", linear_text(arena, e, holes));
    if (as_unsigned)
        parts.text = formatted(arena, "(i64)%s", parts.text);
    return value_intern(machine, parts);
}

static Value *combine(Machine *machine, Expr *e, Value *const *operands) {
    switch (e->op) {
    case OP_CONSTANT: return value_constant(machine, e->type, e->value);
    case OP_VARIABLE: return value_variable(machine, e->variable, false);
    case OP_LINEAR: return linear_value(machine, e, operands);
    case OP_INTERLEAVE:
    case OP_IN_WORDS: return operands[0]; /* its reader has asked for the points in that order */
    case OP_SELECT: return value_select(machine, operands[0], operands[1], operands[2]);
    default: assert(op_is_binary(e->op)); return value_binary(machine, e, operands[0], operands[1]);
    }
}

Value **generate_lanewise(Tiler *tiler, Expr *e, Points points, int lanes) {
    Value ***inputs = NEW_ARRAY(tiler->machine->arena, Value **, e->count);
    for (int j = 0; j < e->count; j++)
        inputs[j] = generate(tiler, e->operands[j], points, lanes);
    Value **values = new_values(tiler, points.count / lanes),
          **operands = new_values(tiler, e->count);
    for (int i = 0; i < points.count / lanes; i++) {
        for (int j = 0; j < e->count; j++)
            operands[j] = inputs[j][i];
        values[i] = combine(tiler->machine, e, operands);
    }
    return values;
}

/* A literal is nearly always read at a constant index, and so is gone by now. */
static Value *literal_address(Machine *machine, const Buffer *buffer) {
    const char *name = variable_in_c(machine->arena, buffer->data);
    if (machine_lacks(machine, name)) {
        machine_define(machine, "static const %s %s[] = {", hbc_type_name(buffer->type), name);
        for (int i = 0; i < buffer->values->dims[0].size; i++)
            machine_define(machine, "%d,", (int)scalar_read(buffer->type, buffer->values->data, i));
        machine_define(machine, "};\n");
    }
    return value_intern(machine,
                        (struct Value){.shape = {HBC_I64, 1}, .text = name, .is_brief = true});
}

/* A table's ends repeat, so it can be read anywhere. */
static Value **read_table(Tiler *tiler, Expr *load) {
    Machine *machine = tiler->machine;
    Arena *arena = machine->arena;
    const Buffer *table = load->buffer;
    Expr *index = load->count > 0 ? load->operands[0] : index_constant(arena, 0);
    if (table->ascending) {
        Expr *last = index_offset(arena, load->buffer->dimensions[0].size, -1);
        index = expr_binary(arena, OP_MIN,
                            expr_binary(arena, OP_MAX, index, index_constant(arena, 0)), last);
    }
    Value **values = new_values(tiler, 1);
    values[0] = VALUE(machine, ((Shape){load->type, 1}),
                      formatted(arena, "((const %s *)$0)[$1]", hbc_type_name(load->type)),
                      table->is_literal ? literal_address(machine, table)
                                        : value_variable(machine, table->data, true),
                      generate_scalar(tiler, index));
    return values;
}

static Value **generate_element(Tiler *tiler, Expr *e, Points points, int lanes) {
    Access access = access_at(tiler, e, points);
    return tiler->machine->target.is_gpu ? fetch_scalars(&access, points.count)
                                         : fetch(&access, points.count, lanes);
}

static Value **generate_by_operation(Tiler *tiler, Expr *e, Points points, int lanes) {
    Expr *product = summed_product(e);
    if (product && product->instruction->form == LANES_WARP)
        return generate_on_warp(tiler, e, points);
    if (product && (e == product || e->operands[0] == product))
        return generate_on_tiles(tiler, e, points, lanes);
    /* Point by point, a comparison of indices often proves to be a constant. */
    bool may_fold = lanes == 1 && e->type == HBC_I64 && !e->needs_data;
    if ((is_index(e) || may_fold) && set_has_kind(e->free, VARIABLE_AXIS))
        return generate_indices(tiler, e, e->type, points, lanes);
    switch (e->op) {
    case OP_CAST: return generate_cast(tiler, e, points, lanes);
    case OP_SELECT: return generate_select(tiler, e, points, lanes);
    case OP_SUM: return generate_sum(tiler, e, points, lanes);
    case OP_ELEMENT: return generate_element(tiler, e, points, lanes);
    case OP_INSTRUCTION: return generate_instruction(tiler, e, points, lanes);
    case OP_LOAD:
        return set_has_kind(e->free, VARIABLE_AXIS)
                   ? generate_indices(tiler, e, e->type, points, lanes)
                   : read_table(tiler, e);
    default: return generate_lanewise(tiler, e, points, lanes);
    }
}

/* Works in the registers that an instruction needs, and cuts them to the size asked for. */
static Value **generate_wider(Tiler *tiler, Expr *e, Points points, int lanes, int wide_lanes) {
    Value **wide =
        generate_by_operation(tiler, e, points_padded(tiler, points, wide_lanes), wide_lanes);
    Value **values = new_values(tiler, points.count / lanes);
    int size = hbc_type_size(e->type);
    for (int i = 0; i < points.count; i += lanes) {
        Value *part =
            value_part(tiler->machine, wide[i / wide_lanes], i % wide_lanes * size, lanes * size);
        values[i / lanes] = value_as(tiler->machine, part, e->type);
    }
    return values;
}

static Value **generate_anew(Tiler *tiler, Expr *e, Points points, int lanes) {
    if (points.count > 1 && !set_has_kind(e->free, VARIABLE_AXIS)) {
        Value **values = new_values(tiler, points.count / lanes);
        for (int i = 0; i < points.count / lanes; i++)
            values[i] = value_repeat(tiler->machine, generate_scalar(tiler, e), lanes);
        return values;
    }
    Instruction *instruction = accumulates(e) ? e->operands[0]->instruction : e->instruction;
    int wide_lanes = instruction ? instruction_lanes(tiler, instruction, lanes) : lanes;
    return wide_lanes == lanes ? generate_by_operation(tiler, e, points, lanes)
                               : generate_wider(tiler, e, points, lanes, wide_lanes);
}

Value **generate(Tiler *tiler, Expr *e, Points points, int lanes) {
    bool is_scalar = points.count == 1 && !set_has_kind(e->free, VARIABLE_AXIS);
    intptr_t key[] = {e->id, is_scalar ? 0 : (intptr_t)points.items, lanes};
    Cell *cell = table_cell(tiler->machine->arena, &tiler->known, key, sizeof key);
    if (!cell->pointer) {
        Value **values = generate_anew(tiler, e, is_scalar ? points_one(tiler) : points, lanes);
        for (int i = 0; !is_scalar && i < points.count; i += lanes)
            if (padding_in((Points){points.items + i, lanes}) == lanes)
                values[i / lanes] = value_zero(tiler->machine, (Shape){e->type, lanes});
        cell->pointer = values;
    }
    return cell->pointer;
}

Value *generate_scalar(Tiler *tiler, Expr *e) {
    return generate(tiler, e, (Points){&(Point){.unused = false}, 1}, 1)[0];
}
