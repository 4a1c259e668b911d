/* Lines up the operands of the instructions that the selector chose. */
#include "select/rules.h"
#include "vector/tile.h"

#include <assert.h>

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
        Value *operands[] = {a[i], value_hidden(machine, b[i])};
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

static bool is_pack(Expr *e) {
    return e->instruction && e->instruction->form == LANES_PACK;
}

/* Packs leave their lanes out of order; `order` gets the point that each lane holds. Several
 * packs in a row are then put right by one shuffle. */
static Value **generate_packed(Tiler *tiler, Expr *e, Points points, int lanes, int *order) {
    if (!is_pack(e)) {
        for (int lane = 0; lane < lanes; lane++)
            order[lane] = lane;
        return generate(tiler, e, points, lanes);
    }
    assert(lanes > 1);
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

/* The operands get the points of each register in the order of `asked`, which holds lanes. */
static Value **pack_in_order(Tiler *tiler, Expr *e, Points points, int lanes, const int *asked) {
    int size = hbc_type_size(e->type), order[WIDEST_VECTOR] = {0}, from[WIDEST_VECTOR];
    Value **values = generate_packed(tiler, e, points, lanes, order);
    for (int byte = 0; byte < lanes * size; byte++)
        from[asked[order[byte / size]] * size + byte % size] = byte;
    for (int i = 0; i < points.count / lanes; i++) {
        Value *ordered = value_shuffle(tiler->machine, values[i], values[i], from, lanes * size);
        values[i] = value_as(tiler->machine, ordered, e->type);
    }
    return values;
}

/* Ways to share out the lanes of each block among the registers that are packed into it. */
typedef enum {
    AS_THEY_LAND,   /* so that no shuffle follows */
    BACK_AND_FORTH, /* every second register backwards, as suits a symmetric matrix */
    BY_PARITY,      /* even lanes and then odd ones, as suits an index that is halved */
    SHARING_COUNT,
} Sharing;

/* Which lane of a block of `count` is put at this place. Each register fills `run` places. */
static int lane_at(Sharing sharing, int place, int run, int count) {
    if (sharing == BY_PARITY)
        return place % (count / 2) * 2 + place / (count / 2);
    return sharing == BACK_AND_FORTH && place / run % 2 ? place ^ (run - 1) : place;
}

static Value **pack_shared(Tiler *tiler, Expr *e, Points points, int lanes, Sharing sharing) {
    Expr *source = e;
    while (is_pack(source))
        source = source->operands[0];
    int count = BLOCK / hbc_type_size(e->type), run = BLOCK / hbc_type_size(source->type);
    int asked[WIDEST_VECTOR] = {0}, per_register = lanes / count * run;
    for (int lane = 0; lane < lanes; lane++) {
        int block = lane / count, place = lane % count;
        asked[place / run * per_register + block * run + place % run] =
            block * count + lane_at(sharing, place, run, count);
    }
    Points shared = points_new(tiler, points.count);
    for (int i = 0; i < points.count; i++)
        shared.items[i] = points.items[i - i % lanes + asked[i % lanes]];
    return pack_in_order(tiler, e, shared, lanes, asked);
}

/* Whatever order its operands are worked out in, a pack's result can be put right by a shuffle. So
 * this is the place to try several. */
static Value **generate_pack(Tiler *tiler, Expr *e, Points points, int lanes) {
    int consecutive[WIDEST_VECTOR] = {0};
    for (int lane = 0; lane < lanes; lane++)
        consecutive[lane] = lane;
    Value **values = pack_in_order(tiler, e, points, lanes, consecutive);
    bool shuffles_bytes = tiler->machine->target.features & HBC_CPU_AVX2; /* SSE2 cannot */
    if (!shuffles_bytes || !takes_any_order(tiler) || points.items[points.count - 1].unused)
        return values;
    for (Sharing sharing = 0; sharing < SHARING_COUNT; sharing++)
        values =
            cheaper_values(tiler->machine, values, pack_shared(tiler, e, points, lanes, sharing),
                           points.count / lanes);
    return values;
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
    if (is_pack(e))
        return generate_pack(tiler, e, points, lanes);
    Value **values = generate_calls(tiler, e, points, lanes, NULL);
    Expr *operand = e->operands[0];
    if (e->instruction->form != LANES_WIDEN || operand->op != OP_ELEMENT ||
        type_range(operand->type).low < 0 || points.items[points.count - 1].unused)
        return values;
    return cheaper_values(tiler->machine, values, widen_by_mask(tiler, e, points, lanes),
                          points.count / lanes);
}
