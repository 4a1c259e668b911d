/* Matrix products on Tensor Cores.
 *
 * A warp computes a tile, and each of its 32 threads holds a share of the points. mma.sync fixes
 * that share. Of a block of 16 by 8 results, a thread has rows g and g + 8 of columns 2t and 2t +
 * 1, where g is lane / 4 and t is lane % 4. So lane 6 has (1, 4), (1, 5), (9, 4) and (9, 5). All
 * threads run the same code, so a point is written as lane 0's, with a spread that says what other
 * lanes add.
 *
 * Each operand is asked for the points that the instruction needs from the thread. One ldmatrix
 * gives a block of them, if they lie in shared memory in aligned rows. If an operand is itself a
 * product, they are points that the thread already holds of it, so it never leaves the registers.
 */
#include "select/rules.h"
#include "vector/tile.h"

#include <assert.h>

enum { BLOCK_ROWS = 16, BLOCK_COLUMNS = 8, FRAGMENT_ROWS = 8, WORD = 4, ROW_BYTES = 16 };

typedef struct {
    Expr *e;
    int across;    /* the coordinate of the result that it has */
    int fragments; /* of 8 rows by 16 bytes, along that: 2 for the first operand, 1 for the second
                    */
    LIST(Point) corners; /* of the blocks that are needed */
    Table numbers;       /* by corner: its place in that list, plus one */
    Value **words;       /* 2 * fragments for each block */
} Operand;

typedef struct {
    Tiler *tiler;
    Instruction *instruction;
    const Variable *depth;
    Operand operands[2];
    bool in_pairs; /* each thread's terms of the sum are pairs, as in results; else fours */
} Multiplication;

static Expr *outermost_product(Arena *arena, Expr *e) {
    Exprs found = expr_find(arena, e, OP_INSTRUCTION);
    for (int i = found.count - 1; i >= 0; i--)
        if (is_matrix_product(found.items[i]))
            return found.items[i];
    return NULL;
}

Points points_of_thread(Tiler *tiler, const Statement *tile, Expr *e) {
    MatrixAxes axes = matrix_axes(outermost_product(tiler->machine->arena, e));
    Points all = points_one(tiler);
    for (int i = 0; i < tile->axes.count; i++)
        all = points_along(tiler, all, tile->axes.items[i]);
    int rows = coordinate_for(tiler, axes.rows), columns = coordinate_for(tiler, axes.columns);
    Points own = {all.items, 0};
    for (int i = 0; i < all.count; i++) {
        Point point = all.items[i];
        point.spread[rows] = SPREAD_ROWS;
        point.spread[columns] = SPREAD_PAIRS;
        if (point.at[rows] % FRAGMENT_ROWS == 0 && point.at[columns] % BLOCK_COLUMNS < 2)
            own.items[own.count++] = point;
    }
    return own;
}

/* The coordinate with this spread that `own` has and `other` lacks, in whole blocks; or -1. */
static int coordinate_with(const Tiler *tiler, const Point *point, Spread spread, Expr *own,
                           Expr *other) {
    int block = spread == SPREAD_ROWS ? BLOCK_ROWS : BLOCK_COLUMNS;
    for (int i = 0; i < tiler->axes.count; i++) {
        const Variable *axis = tiler->axes.items[i];
        if (point->spread[i] == spread && set_has(own->free, axis) && !set_has(other->free, axis) &&
            axis->extent->value % block == 0)
            return i;
    }
    return -1;
}

/* Takes the operands in whichever order gives the results to the threads that want them. */
static Multiplication oriented(Tiler *tiler, Expr *product, const Point *wanted) {
    Arena *arena = tiler->machine->arena;
    for (int first = 0; first < 2; first++) {
        Expr *a = expr_unordered(product->operands[first]),
             *b = expr_unordered(product->operands[1 - first]);
        Multiplication job = {
            tiler, instruction_for(product->instruction->name, (Expr *[]){a, b}, 2, NULL),
            product->variable};
        job.operands[0] = (Operand){a, coordinate_with(tiler, wanted, SPREAD_ROWS, a, b), 2};
        job.operands[1] = (Operand){b, coordinate_with(tiler, wanted, SPREAD_PAIRS, b, a), 1};
        /* Any order of the terms will do, so long as both operands have it. */
        job.in_pairs =
            type_is_half(a->type) || outermost_product(arena, a) || outermost_product(arena, b);
        if (job.operands[0].across >= 0 && job.operands[1].across >= 0)
            return job;
    }
    fail_at(&(Site){.arena = arena,
                    .schedule = tiler->machine->schedule,
                    .stage = (Stage *)tiler->stage},
            "the product along '%s' does not have its rows and columns where the threads of a "
            "warp need them; give it a stage of its own",
            product->variable->whole->name);
}

/* Which of the operand's blocks a result needs. */
static int block_for(Tiler *tiler, Operand *operand, Point point) {
    Arena *arena = tiler->machine->arena;
    Point corner = point_seen_by(tiler, operand->e, point);
    corner.at[operand->across] =
        (int16_t)(corner.at[operand->across] & -(FRAGMENT_ROWS * operand->fragments));
    corner.spread[operand->across] = SPREAD_ROWS;
    Cell *cell = table_cell(arena, &operand->numbers, corner.at, sizeof corner.at);
    if (!cell->number) {
        APPEND(arena, operand->corners, corner);
        cell->number = operand->corners.count;
    }
    return (int)cell->number - 1;
}

/* All blocks go together, so that they can share wide loads. */
static Value **words_by_thread(const Multiplication *job, const Operand *operand) {
    int per_word = WORD / hbc_type_size(operand->e->type), words = 2 * operand->fragments;
    int depth = coordinate_for(job->tiler, job->depth);
    assert(operand->corners.items);
    Points points = points_new(job->tiler, operand->corners.count * words * per_word);
    for (int i = 0; i < points.count; i++) {
        int element = i % per_word, word = i / per_word % words;
        Point *point = &points.items[i];
        *point = operand->corners.items[i / per_word / words];
        point->at[operand->across] =
            (int16_t)(point->at[operand->across] + word % operand->fragments * FRAGMENT_ROWS);
        point->at[depth] = (int16_t)(word / operand->fragments * job->instruction->depth / 2 +
                                     (job->in_pairs ? element / 2 * 8 + element % 2 : element));
        point->spread[depth] = job->in_pairs ? SPREAD_PAIRS : SPREAD_FOURS;
    }
    return generate_words(job->tiler, operand->e, points);
}

/* For ldmatrix, lane l names row l % 8 of fragment l / 8. This moves the element there. */
static Expr *row_of_lane(const Multiplication *job, const Operand *operand) {
    Arena *arena = job->tiler->machine->arena;
    Expr *lane = expr_variable(arena, job->tiler->machine->lane),
         *fragment = index_div(arena, lane, FRAGMENT_ROWS);
    const Variable *axes[] = {job->tiler->axes.items[operand->across], job->depth};
    Expr *row = index_combine(arena, index_mod(arena, lane, FRAGMENT_ROWS), FRAGMENT_ROWS,
                              index_mod(arena, fragment, operand->fragments));
    Expr *half = index_mod(arena, index_div(arena, fragment, operand->fragments), 2);
    Expr *moved[] = {
        index_add(arena, expr_variable(arena, axes[0]), row),
        index_combine(arena, expr_variable(arena, axes[1]), job->instruction->depth / 2, half)};
    return expr_substitute(arena, operand->e, 2, axes, moved);
}

/* A block by ldmatrix, if its rows are aligned runs of 16 bytes; else NULL. */
static Value *load_block(const Multiplication *job, const Operand *operand, Point corner) {
    Machine *machine = job->tiler->machine;
    int size = hbc_type_size(operand->e->type), depth = coordinate_for(job->tiler, job->depth);
    Points row = points_new(job->tiler, ROW_BYTES / size);
    corner.spread[operand->across] = SPREAD_NONE;
    for (int i = 0; i < row.count; i++) {
        row.items[i] = corner;
        row.items[i].at[depth] = (int16_t)i;
    }
    Access access = access_at(job->tiler, row_of_lane(job, operand), row);
    Address start = access.addresses[0];
    bool fits = access.bases.count == 1 && access_alignment(&access, 0) == ROW_BYTES &&
                start.offset % ROW_BYTES == 0;
    for (int i = 0; i < row.count; i++)
        fits &= access.addresses[i].offset == start.offset + i * size;
    if (!fits)
        return NULL;
    Value *pointer = access_pointer(&access, start);
    Shape shape = {HBC_U32, 2 * operand->fragments};
    return value_intern(
        machine, (struct Value){.shape = shape,
                                .text = formatted(machine->arena, "ldmatrix_x%d($0)", shape.lanes),
                                .count = 1,
                                .operands = &pointer,
                                .pinned = true});
}

static Value **words_by_ldmatrix(const Multiplication *job, const Operand *operand) {
    Machine *machine = job->tiler->machine;
    const Stage *stage = operand->e->op == OP_ELEMENT ? operand->e->buffer->stage : NULL;
    if (!stage || !stage->mapping->in_shared_memory ||
        job->in_pairs != type_is_half(operand->e->type))
        return NULL;
    int count = 2 * operand->fragments;
    Value **words = NEW_ARRAY(machine->arena, Value *, operand->corners.count * count);
    for (int i = 0; i < operand->corners.count; i++) {
        Value *block = load_block(job, operand, operand->corners.items[i]);
        if (!block)
            return NULL;
        for (int j = 0; j < count; j++)
            words[i * count + j] = value_word(machine, block, j);
    }
    return words;
}

/* `e` is the product, within its sums if it has any. */
static Value *accumulate(const Multiplication *job, Expr *e, Value *const *words) {
    Machine *machine = job->tiler->machine;
    Value *steps = e->op == OP_SUM ? generate_scalar(job->tiler, e->variable->extent) : NULL;
    if (steps && e->operands[0]->op == OP_SUM)
        return value_sum(machine, accumulate(job, e->operands[0], words), e->variable, steps);
    struct Value parts = {.shape = {e->type, 4},
                          .count = 6,
                          .operands = words,
                          .variable = steps ? e->variable : NULL,
                          .steps = steps,
                          .pinned = true};
    parts.text = formatted(machine->arena, "%s(%s, $0, $1, $2, $3, $4, $5)",
                           instruction_function(machine, job->instruction, parts.shape, words),
                           steps ? "$s" : value_zero(machine, parts.shape)->text);
    return value_intern(machine, parts);
}

static Value *result_at(Multiplication *job, Expr *e, Point point) {
    Operand *rows = &job->operands[0], *columns = &job->operands[1];
    Value *const *a = rows->words + 4 * block_for(job->tiler, rows, point);
    Value *const *b = columns->words + 2 * block_for(job->tiler, columns, point);
    Value *block = accumulate(job, e, (Value *[]){a[0], a[1], a[2], a[3], b[0], b[1]});
    return value_word(job->tiler->machine, block,
                      point.at[rows->across] / FRAGMENT_ROWS % 2 * 2 +
                          point.at[columns->across] % 2);
}

Value **generate_on_warp(Tiler *tiler, Expr *e, Points points) {
    Machine *machine = tiler->machine;
    Multiplication job = oriented(tiler, summed_product(e), points.items);
    for (Operand *operand = job.operands; operand < job.operands + 2; operand++) {
        for (int i = 0; i < points.count; i++)
            if (!points.items[i].unused)
                block_for(tiler, operand, points.items[i]);
        operand->words = words_by_ldmatrix(&job, operand);
        if (!operand->words)
            operand->words = words_by_thread(&job, operand);
    }
    Value **values = NEW_ARRAY(machine->arena, Value *, points.count);
    for (int i = 0; i < points.count; i++)
        values[i] = points.items[i].unused ? value_zero(machine, (Shape){e->type, 1})
                                           : result_at(&job, e, points.items[i]);
    return values;
}
