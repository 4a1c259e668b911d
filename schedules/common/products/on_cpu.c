/* A task takes a block of the left operand, which stays in the cache, through panels of the right.
 * A tile of the result stays in registers for the whole sum. */
#include "products.h"

#include <stdio.h>
#include <string.h>

enum { TILE = 16, TILE_BYTES = 64, TASK_COLUMNS = 1024, CONVOLUTION_ROWS = 4 };
enum { SMALL_SIDE = 8, SMALL_TASK = 32 }; /* the second counts matrices */

typedef struct {
    int rows, columns; /* of the result's tile */
    int depth;         /* terms that an instruction takes side by side */
    int panel;         /* columns of the right operand that lie side by side */
    int group;         /* and its rows that are interleaved */
} Shape;

/* A copy that transposes needs square tiles. */
static void copy_in_tiles(const hbc_matrix *operand, int rows, int columns) {
    if (operand->is_result)
        return;
    hbc_vectorize(operand->stage, "row", operand->is_transposed && rows < TILE ? TILE : rows);
    hbc_vectorize(operand->stage, "column", operand->is_transposed ? TILE : columns);
}

static void place(const hbc_matrix *operand, const hbc_product *product, bool is_in_task) {
    if (operand->is_result)
        return;
    if (is_in_task)
        hbc_compute_at(operand->stage, product->result.stage, "task");
    else
        hbc_parallel(operand->stage, "row");
}

static void make_tasks(hbc_schedule *schedule, const hbc_product *product, Shape shape) {
    const hbc_matrix *result = &product->result;
    int rows = hbc_parameter(schedule, "task_rows", 96);
    hbc_vectorize(result->stage, "row", shape.rows);
    hbc_vectorize(result->stage, "column", shape.columns);
    hbc_vectorize(result->stage, "k", shape.depth);
    hbc_tile(result->stage, "row", "column", (rows + shape.rows - 1) / shape.rows,
             TASK_COLUMNS / shape.columns);
    hbc_reorder(result->stage, after_outer(result, "row_tile, column_tile, column, row").text);
    hbc_parallel(result->stage,
                 fused(result->stage, after_outer(result, "row_tile, column_tile").text, "task"));
}

static void schedule_product(hbc_schedule *schedule, const hbc_product *product, Shape shape) {
    const hbc_matrix *left = &product->left, *right = &product->right;
    make_tasks(schedule, product, shape);
    if (!product->is_convolution) {
        hbc_pack(right->stage,
                 after_outer(right, "column/%d, row, column%%%d", shape.panel, shape.panel).text);
        int run = shape.depth > TILE ? shape.depth : TILE,
            rows = shape.rows % TILE ? shape.rows : TILE;
        if (run > shape.depth)
            hbc_split(product->result.stage, "k", "run", "k", run / shape.depth);
        hbc_pack(
            left->stage,
            after_outer(left, "row/%d, column/%d, row%%%d, column%%%d", rows, run, rows, run).text);
        copy_in_tiles(left, 1, run);
        place(left, product, true);
    }
    copy_in_tiles(right, shape.group, shape.panel);
    place(right, product, right->is_batched || right->is_expanded || product->is_convolution);
}

static int depth_in_vectors(hbc_schedule *schedule, const hbc_product *product, int terms) {
    if (product->left.type == HBC_F32)
        return terms && hbc_may_use(schedule, HBC_CPU_AVX512_BF16) ? 2 : 1;
    if (is_in_digits(product) && hbc_may_use(schedule, HBC_CPU_AVX512_VNNI))
        return 4;
    bool is_narrow = product->left.type != HBC_I32 && product->right.type != HBC_I32;
    return is_narrow ? 2 : 1;
}

/* How many sums each result needs, with an operand in several terms or digits. */
static int sums_for_each(const hbc_product *product, int terms, int depth) {
    if (product->left.type == HBC_F32)
        return terms > 1 ? terms * (terms + 1) / 2 : 1;
    return depth == 4 && !(is_byte(&product->left) && is_byte(&product->right)) ? 2 : 1;
}

/* Many small products, such as the transforms of a picture's blocks. */
static bool is_batch_of_small(const hbc_product *product) {
    return *product->result.outer && !product->is_convolution && !product->has_outer_sum &&
           product->rows > 0 && product->rows <= TILE && product->result.columns > 0 &&
           product->result.columns <= SMALL_SIDE && product->left.columns > 0 &&
           product->left.columns <= TILE;
}

/* The last of the outer variables. */
static Words batch_of(const hbc_matrix *matrix) {
    Words name;
    const char *last = strrchr(matrix->outer, 'b');
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(last, ","), last);
    return name;
}

/* Puts the same row of so many matrices side by side. */
static void pack_batch(const hbc_matrix *matrix, int count) {
    Words batch = batch_of(matrix), layout;
    int before = (int)(strrchr(matrix->outer, 'b') - matrix->outer);
    snprintf(layout.text, sizeof layout.text, "%.*s%.8s/%d, row, %.8s%%%d, column", before,
             matrix->outer, batch.text, count, batch.text, count);
    hbc_pack(matrix->stage, layout.text);
}

static void copy_small(const hbc_matrix *operand, const hbc_product *product, int rows, int count) {
    if (operand->is_result)
        return;
    hbc_vectorize(operand->stage, "row", rows);
    hbc_vectorize(operand->stage, "column", operand->columns);
    if (!operand->is_batched)
        return;
    hbc_compute_at(operand->stage, product->result.stage, "task");
    if (!strcmp(operand->outer, product->result.outer)) {
        hbc_vectorize(operand->stage, batch_of(operand).text, count);
        pack_batch(operand, count);
    }
}

/* Makes them one parallel loop called "task". A lone loop gets that name from a split by 1. */
static void share_outer_loops(const hbc_matrix *result) {
    Words outer = after_outer(result, "%s", "");
    *strrchr(outer.text, ',') = '\0';
    if (strchr(outer.text, ','))
        fused(result->stage, outer.text, "task");
    else
        hbc_split(result->stage, outer.text, "task", "once", 1);
    hbc_parallel(result->stage, "task");
}

/* A tile is whole matrices, and enough of them for their rows to fill the lanes. */
static void small_products(hbc_schedule *schedule, const hbc_product *product, int depth) {
    const hbc_matrix *result = &product->result;
    int count = (depth > 1 ? 2 : 1) * float_lanes(schedule) / SMALL_SIDE;
    count = count > 1 ? count : 1;
    Words batch = batch_of(result);
    hbc_vectorize(result->stage, batch.text, count);
    hbc_vectorize(result->stage, "row", product->rows);
    hbc_vectorize(result->stage, "column", result->columns);
    hbc_vectorize(result->stage, "k", depth);
    hbc_split(result->stage, batch.text, batch.text, "in_task", SMALL_TASK / count);
    hbc_reorder(result->stage, after_outer(result, "in_task, row, column").text);
    share_outer_loops(result);
    if (!product->is_output)
        pack_batch(result, count);
    copy_small(&product->left, product, product->rows, count);
    copy_small(&product->right, product, product->left.columns, count);
}

static void product_in_vectors(hbc_schedule *schedule, const hbc_product *product) {
    int terms = product->left.type == HBC_F32 ? hbc_parameter(schedule, "terms", 0) : 0;
    int lanes = float_lanes(schedule), depth = depth_in_vectors(schedule, product, terms);
    int registers = (lanes == TILE ? 24 : 12) / sums_for_each(product, terms, depth);
    int vectors = registers < 12 ? 1 : lanes == TILE && registers > 12 ? 4 : 2;
    while (vectors > 1 && product->result.columns && product->result.columns <= vectors / 2 * lanes)
        vectors /= 2;
    int rows = product->is_convolution ? CONVOLUTION_ROWS : registers / vectors;
    hbc_set_precision(product->result.stage, terms ? HBC_BF16 : HBC_F32, terms ? terms : 1);
    if (is_batch_of_small(product))
        small_products(schedule, product, depth);
    else
        schedule_product(
            schedule, product,
            (Shape){rows > 12 ? 12 : rows, vectors * lanes, depth, vectors * lanes, depth});
}

static void product_on_amx(hbc_schedule *schedule, const hbc_product *product, int usual_terms) {
    bool in_floats = product->left.type == HBC_F32;
    if (!in_floats && !is_in_bytes(product)) {
        product_in_vectors(schedule, product);
        return;
    }
    if (in_floats)
        hbc_set_precision(product->result.stage, HBC_BF16,
                          hbc_parameter(schedule, "terms", usual_terms));
    hbc_store_in(product->result.stage, HBC_IN_AMX_TILES);
    int bytes = in_floats ? 2 : 1;
    bool is_narrow = product->result.columns && product->result.columns <= TILE;
    schedule_product(schedule, product,
                     (Shape){product->is_convolution ? TILE : 2 * TILE, is_narrow ? TILE : 2 * TILE,
                             TILE_BYTES / bytes, TILE, 4 / bytes});
}

void any_in_vectors(hbc_schedule *schedule) {
    for (const hbc_product *product = hbc_find_products(schedule); product; product = product->next)
        product_in_vectors(schedule, product);
    hbc_schedule_plainly(schedule);
}

static void all_on_amx(hbc_schedule *schedule, int terms) {
    for (const hbc_product *product = hbc_find_products(schedule); product; product = product->next)
        product_on_amx(schedule, product, terms);
    hbc_schedule_plainly(schedule);
}

void any_on_amx(hbc_schedule *schedule) {
    all_on_amx(schedule, 3);
}

void layer_on_amx(hbc_schedule *schedule) {
    all_on_amx(schedule, 1);
}

void any_through_blas(hbc_schedule *schedule) {
    for (const hbc_product *product = hbc_find_products(schedule); product; product = product->next)
        if (hbc_call_blas(product)) {
            copy_in_tiles(&product->left, 1, TILE);
            copy_in_tiles(&product->right, 1, TILE);
        } else {
            product_in_vectors(schedule, product);
        }
    hbc_schedule_plainly(schedule);
}

/* A known matrix becomes code, which reads each element of b about once, so packing cannot pay. */
void matmul_in_vectors(hbc_schedule *schedule) {
    if (!hbc_is_bound(schedule, "a")) {
        any_in_vectors(schedule);
        return;
    }
    hbc_stage *c = tiled(schedule, "c", "i, j", 4, float_lanes(schedule));
    hbc_split(c, "j", "task", "j", 256);
    hbc_reorder(c, "task, i, j");
    hbc_parallel(c, "task");
}

void attention_in_vectors(hbc_schedule *schedule) {
    inline_all(schedule, SOFTMAX_STEPS);
    any_in_vectors(schedule);
}

void attention_on_amx(hbc_schedule *schedule) {
    inline_all(schedule, SOFTMAX_STEPS);
    layer_on_amx(schedule);
}
