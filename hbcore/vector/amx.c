/* Matrix products on AMX. Each block of 16 by 16 results is one accumulator, which the emitter
 * keeps in a tile and then stores. Operands and results reach the vector code through memory. */
#include "select/rules.h"
#include "vector/tile.h"

enum { TILE_ROWS = 16, ROW_BYTES = 64, WORD = 4 };

typedef struct {
    Tiler *tiler;
    Expr *product;
    int rows, columns, depth; /* the numbers of these coordinates */
    const Variable *sum;
} Multiplication;

/* An operand's points in the order of its tile. The first operand has a row for each row of the
 * result; the second, one for each word along the sum. */
static Points operand_points(const Multiplication *job, int operand, Point corner) {
    int size = hbc_type_size(job->product->operands[operand]->type);
    int per_row = ROW_BYTES / size, per_word = WORD / size;
    Points points = points_new(job->tiler, TILE_ROWS * per_row);
    for (int i = 0; i < points.count; i++) {
        int row = i / per_row, place = i % per_row, across = operand ? job->columns : job->rows;
        points.items[i] = corner;
        points.items[i].at[across] =
            (int16_t)(corner.at[across] + (operand ? place / per_word : row));
        points.items[i].at[job->depth] =
            (int16_t)(operand ? row * per_word + place % per_word : place);
    }
    return points;
}

static Expr *bytes_between(const Access *access, Address from, Address to) {
    Arena *arena = access->tiler->machine->arena;
    Expr *elements = index_sub(arena, access->bases.items[to.base]->column,
                               access->bases.items[from.base]->column);
    return index_offset(arena, index_scale(arena, elements, hbc_type_size(access->buffer->type)),
                        to.offset - from.offset);
}

/* The stride, if the rows lie whole in memory and equally far apart; else NULL. */
static Expr *stride_of_rows(const Access *access) {
    int size = hbc_type_size(access->buffer->type), per_row = ROW_BYTES / size;
    const Address *at = access->addresses;
    Expr *stride = bytes_between(access, at[0], at[per_row]);
    for (int i = 1; i < TILE_ROWS * per_row; i++) {
        bool fits = i % per_row
                        ? at[i].base == at[i - 1].base && at[i].offset == at[i - 1].offset + size
                        : bytes_between(access, at[i - per_row], at[i]) == stride;
        if (!fits)
            return NULL;
    }
    return stride;
}

/* The address of an array that holds the operand, worked out in vectors. */
static Value *packed(Tiler *tiler, Expr *operand, Points points) {
    Machine *machine = tiler->machine;
    int lanes = lanes_in_register(tiler, operand->type), count = points.count / lanes;
    Text holes = {0};
    for (int i = 0; i < count; i++)
        text_join(machine->arena, &holes, ", ", formatted(machine->arena, "$%d", i));
    struct Value parts = {
        .shape = {HBC_I64, 1}, .count = count, .is_address = true, .pinned = true};
    parts.operands = generate(tiler, operand, points, lanes);
    parts.text = formatted(machine->arena, "(u8 *)(%s[]){%s}",
                           shape_name(machine, (Shape){operand->type, lanes}), holes.bytes);
    return value_intern(machine, parts);
}

/* Gives the address and the stride to load an operand's tile from. */
static void locate_operand(const Multiplication *job, int index, Point corner, Value **source) {
    Tiler *tiler = job->tiler;
    Expr *operand = expr_unordered(job->product->operands[index]);
    Points points = operand_points(job, index, corner);
    if (operand->op == OP_ELEMENT && operand->count == 1) {
        Access access = access_at(tiler, operand, points);
        Expr *stride = stride_of_rows(&access);
        if (stride) {
            source[0] = access_pointer(&access, access.addresses[0]);
            source[1] = generate_scalar(tiler, stride);
            return;
        }
    }
    source[0] = packed(tiler, operand, points);
    source[1] = value_constant(tiler->machine, HBC_I64, ROW_BYTES);
}

static Value *accumulate_block(const Multiplication *job, Point corner) {
    Value *operands[4];
    locate_operand(job, 0, corner, operands);
    locate_operand(job, 1, corner, operands + 2);
    Instruction *instruction = job->product->instruction;
    struct Value parts = {.shape = {HBC_I64, 1},
                          .text = instruction->mnemonic,
                          .count = 4,
                          .operands = operands,
                          .variable = job->sum,
                          .on_tiles = instruction,
                          .is_address = true};
    parts.steps = generate_scalar(job->tiler, job->sum->extent);
    return value_intern(job->tiler->machine, parts);
}

/* Where a point's result is stored. `blocks` finds a block's base by its corner. */
static Address address_of(const Multiplication *job, Access *results, Table *blocks, Point point) {
    Arena *arena = job->tiler->machine->arena;
    int row = point.at[job->rows] % TILE_ROWS, column = point.at[job->columns] % TILE_ROWS;
    Point corner = point_seen_by(job->tiler, job->product, point);
    corner.at[job->rows] = (int16_t)(corner.at[job->rows] - row);
    corner.at[job->columns] = (int16_t)(corner.at[job->columns] - column);
    Cell *cell = table_cell(arena, blocks, corner.at, sizeof corner.at);
    if (!cell->pointer) {
        Base base = {.high = TILE_ROWS * ROW_BYTES,
                     .number = results->bases.count,
                     .memory = accumulate_block(job, corner)};
        cell->pointer = arena_copy(arena, &base, sizeof base);
        APPEND(arena, results->bases, cell->pointer);
    }
    return (Address){((Base *)cell->pointer)->number, row * ROW_BYTES + column * WORD};
}

Value **generate_on_tiles(Tiler *tiler, Expr *e, Points points, int lanes) {
    Arena *arena = tiler->machine->arena;
    if (!tiler->once)
        tiler->once = variable_counting(arena, VARIABLE_SUM, "once", index_constant(arena, 1));
    Multiplication job = {tiler, summed_product(e),
                          .sum = e->op == OP_SUM ? e->variable : tiler->once};
    job.rows = coordinate_for(tiler, matrix_axes(job.product).rows);
    job.columns = coordinate_for(tiler, matrix_axes(job.product).columns);
    job.depth = coordinate_for(tiler, job.product->variable);

    Access results = {.tiler = tiler, .buffer = buffer_new(arena, "results", e->type, 0)};
    results.addresses = NEW_ARRAY(arena, Address, points.count);
    Table blocks = {0};
    for (int i = 0; i < points.count; i++)
        results.addresses[i] = points.items[i].unused
                                   ? (Address){UNUSED, 0}
                                   : address_of(&job, &results, &blocks, points.items[i]);
    return fetch(&results, points.count, lanes);
}
