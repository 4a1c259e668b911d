/* Lines up the operands of the instructions that the selector chose. */
#include "select/rules.h"
#include "vector/tile.h"

Expr *summed_product(Expr *e) {
    while (e->op == OP_SUM && e->variable->kind == VARIABLE_SUM)
        e = e->operands[0];
    return is_matrix_product(e) ? e : NULL;
}

int instruction_lanes(const Tiler *tiler, Instruction *instruction, int lanes) {
    if (tiler->machine->target.is_gpu || instruction->form == LANES_TILES)
        return lanes;
    if (instruction->form == LANES_PACK) /* or its operands would be in small registers */
        return lanes_in_register(tiler, instruction->result);
    int fewest = BLOCK / hbc_type_size(instruction->result);
    return lanes < fewest ? fewest : lanes;
}

/* `accumulator` is the text of the first argument, or NULL. */
static struct Value call(Machine *machine, Instruction *instruction, int lanes,
                         Value *const *operands, const char *accumulator) {
    Shape shape = {instruction->result, lanes};
    int count = instruction->form == LANES_WIDEN ? 1 : 2;
    const char *text = formatted(
        machine->arena, "%s(%s%s$0%s)", instruction_function(machine, instruction, shape, operands),
        accumulator ? accumulator : "", accumulator ? ", " : "", count == 2 ? ", $1" : "");
    return (struct Value){.shape = shape, .text = text, .count = count, .operands = operands};
}

static Value **generate_operand(Tiler *tiler, Expr *e, int index, Points points, int lanes) {
    if (!e->variable)
        return generate(tiler, e->operands[index], points, lanes);
    points = points_along(tiler, points, e->variable);
    return tiler->machine->target.is_gpu
               ? generate_words(tiler, e->operands[index], points)
               : generate(tiler, e->operands[index], points, lanes * e->instruction->depth);
}

/* With a `sum`, each result is an accumulator over its variable. */
static Value **generate_calls(Tiler *tiler, Expr *e, Points points, int lanes, Expr *sum) {
    Machine *machine = tiler->machine;
    Instruction *instruction = e->instruction;
    Value **a = generate_operand(tiler, e, 0, points, lanes);
    Value **b = generate_operand(tiler, e, e->count - 1, points, lanes);
    const char *accumulator = sum ? "$s" : NULL;
    if (instruction->accumulates && !sum)
        accumulator = value_zero(machine, (Shape){e->type, lanes})->text;

    Value **values = NEW_ARRAY(machine->arena, Value *, points.count / lanes);
    for (int i = 0; i < points.count / lanes; i++) {
        Value *operands[] = {a[i], b[i]};
        if (!machine->target.is_gpu)
            operands[0] =
                value_as(machine, value_padded(machine, a[i], BLOCK), instruction->operands[0]);
        struct Value parts = call(machine, instruction, lanes, operands, accumulator);
        parts.variable = sum ? sum->variable : NULL;
        parts.steps = sum ? generate_scalar(tiler, sum->variable->extent) : NULL;
        values[i] = value_intern(machine, parts);
    }
    return values;
}

Value **generate_accumulation(Tiler *tiler, Expr *sum, Points points, int lanes) {
    return generate_calls(tiler, sum->operands[0], points, lanes, sum);
}

/* Packs leave their lanes out of order; `order` gets the point that each lane holds. Several
 * packs in a row are then put right by one shuffle. */
static Value **generate_packed(Tiler *tiler, Expr *e, Points points, int lanes, int *order) {
    if (!e->instruction || e->instruction->form != LANES_PACK) {
        for (int lane = 0; lane < lanes; lane++)
            order[lane] = lane;
        return generate(tiler, e, points, lanes);
    }
    int half = lanes / 2, per_block = BLOCK / hbc_type_size(e->operands[0]->type);
    int inner_order[WIDEST_VECTOR] = {0};
    Value **halves = generate_packed(tiler, e->operands[0], points, half, inner_order);
    for (int lane = 0; lane < lanes; lane++) {
        int turn = lane / per_block;
        order[lane] = turn % 2 * half + inner_order[turn / 2 * per_block + lane % per_block];
    }
    Machine *machine = tiler->machine;
    Value **values = NEW_ARRAY(machine->arena, Value *, points.count / lanes);
    for (int i = 0; i < points.count / lanes; i++)
        values[i] =
            value_intern(machine, call(machine, e->instruction, lanes, halves + 2 * i, NULL));
    return values;
}

Value **generate_instruction(Tiler *tiler, Expr *e, Points points, int lanes) {
    if (e->instruction->form != LANES_PACK)
        return generate_calls(tiler, e, points, lanes, NULL);
    int size = hbc_type_size(e->type), order[WIDEST_VECTOR] = {0}, from[WIDEST_VECTOR];
    Value **values = generate_packed(tiler, e, points, lanes, order);
    for (int byte = 0; byte < lanes * size; byte++)
        from[order[byte / size] * size + byte % size] = byte;
    for (int i = 0; i < points.count / lanes; i++) {
        Value *ordered = value_shuffle(tiler->machine, values[i], values[i], from, lanes * size);
        values[i] = value_as(tiler->machine, ordered, e->type);
    }
    return values;
}
