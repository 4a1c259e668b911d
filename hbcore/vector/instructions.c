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

struct Value instruction_call(Machine *machine, Instruction *instruction, int lanes,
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
        Value *operands[] = {a[i], value_hidden(machine, b[i])};
        if (!machine->target.is_gpu)
            operands[0] =
                value_as(machine, value_padded(machine, a[i], BLOCK), instruction->operands[0]);
        struct Value parts = instruction_call(machine, instruction, lanes, operands, accumulator);
        parts.variable = sum ? sum->variable : NULL;
        parts.steps = sum ? generate_scalar(tiler, sum->variable->extent) : NULL;
        values[i] = value_intern(machine, parts);
    }
    return values;
}

Value **generate_accumulation(Tiler *tiler, Expr *sum, Points points, int lanes) {
    return generate_calls(tiler, sum->operands[0], points, lanes, sum);
}

/* Elements that are not side by side may be loaded where they will lie, and the rest masked off. */
static Value **widen_by_mask(Tiler *tiler, Expr *e, Points points, int lanes) {
    Machine *machine = tiler->machine;
    Expr *element = e->operands[0];
    int ratio = hbc_type_size(e->type) / hbc_type_size(element->type);
    Points spaced = points_new(tiler, points.count * ratio);
    for (int i = 0; i < spaced.count; i++)
        spaced.items[i] = i % ratio ? (Point){.unused = true} : points.items[i / ratio];
    Access access = access_at(tiler, element, spaced);
    Value **values = fetch(&access, spaced.count, lanes * ratio);
    Value *mask = value_constant(machine, e->type, type_range(element->type).high);
    mask = value_hidden(machine, value_repeat(machine, mask, lanes));
    for (int i = 0; i < points.count / lanes; i++)
        values[i] = VALUE(machine, ((Shape){e->type, lanes}), "$0 & $1",
                          value_as(machine, values[i], e->type), mask);
    return values;
}

Value **generate_instruction(Tiler *tiler, Expr *e, Points points, int lanes) {
    if (e->instruction->form == LANES_PACK)
        return generate_pack(tiler, e, points, lanes);
    Value **values = generate_calls(tiler, e, points, lanes, NULL);
    Expr *operand = e->operands[0];
    if (e->instruction->form != LANES_WIDEN || operand->op != OP_ELEMENT ||
        type_range(operand->type).low < 0 || padding_in(points))
        return values;
    return cheaper_values(tiler->machine, values, widen_by_mask(tiler, e, points, lanes),
                          points.count / lanes);
}
