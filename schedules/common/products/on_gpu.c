/* A block computes a patch of the result, and stages its operands in shared memory, a few steps of
 * the sum at a time. They are rounded on the way, into the blocks that ldmatrix reads. */
#include "products.h"

enum { ROWS = 16, COLUMNS = 8, DEPTH_BYTES = 32, RUN_BYTES = 16, WORD = 4, WARP = 32 };

static void launch_in_blocks(const hbc_matrix *matrix, int rows, int columns, bool by_warps) {
    hbc_stage *stage = matrix->stage;
    hbc_tile(stage, "row", "column", rows, columns);
    hbc_reorder(stage, after_outer(matrix, "row_tile, column_tile, row, column").text);
    hbc_gpu_blocks(stage, fused(stage, after_outer(matrix, "row_tile, column_tile").text, "block"));
    (by_warps ? hbc_gpu_warps : hbc_gpu_threads)(stage, fused(stage, "row, column", "member"));
}

/* A step of the sum has no fixed size to share if there is an outer sum, or a band. */
static bool can_share(const hbc_product *product) {
    return !product->has_outer_sum && !product->is_convolution;
}

/* A thread copies `run` elements along `along`. */
static void place(const hbc_matrix *operand, const hbc_product *product, const char *along,
                  int run) {
    if (operand->is_result)
        return;
    hbc_vectorize(operand->stage, along, run);
    if (!can_share(product)) {
        launch_in_blocks(operand, WORD, WARP, false);
        return;
    }
    hbc_compute_at(operand->stage, product->result.stage, "step");
    hbc_store_in(operand->stage, HBC_IN_SHARED_MEMORY);
    hbc_gpu_threads(operand->stage, fused(operand->stage, "row, column", "member"));
}

static void split_into_steps(const hbc_product *product, int steps) {
    if (!can_share(product))
        return;
    hbc_split(product->result.stage, "k", "step", "k", steps);
    hbc_unroll(product->result.stage, "k");
}

/* A warp's threads lie along a row, so they read `right` without conflicts, and `left` as one. */
static void product_in_threads(hbc_schedule *schedule, const hbc_product *product) {
    hbc_stage *result = product->result.stage;
    bool has_dot = is_in_bytes(product) && !product->is_convolution;
    int rows = product->left.type == HBC_F32 && can_share(product) ? ROWS : WORD;
    hbc_set_precision(result, HBC_F32, 1);
    hbc_vectorize(result, "row", hbc_parameter(schedule, "thread_rows", rows));
    hbc_vectorize(result, "column", WORD);
    hbc_vectorize(result, "k", has_dot ? WORD : 1);
    launch_in_blocks(&product->result, hbc_parameter(schedule, "warps", 8), WARP, false);
    split_into_steps(product, hbc_parameter(schedule, "depth", 16) / (has_dot ? WORD : 1));
    place(&product->left, product, "column", WORD);
    place(&product->right, product, has_dot ? "row" : "column", WORD);
}

static void pack_for_warps(const hbc_product *product, int run) {
    const hbc_matrix *left = &product->left, *right = &product->right;
    if (!product->is_convolution)
        hbc_pack(left->stage,
                 after_outer(left, "row/8, column/%d, row%%8, column%%%d", run, run).text);
    hbc_pack(right->stage,
             after_outer(right, "column/8, row/%d, column%%8, row%%%d", run, run).text);
    place(left, product, "column", run);
    place(right, product, "row", run);
}

static void product_on_tensor_cores(hbc_schedule *schedule, const hbc_product *product,
                                    int usual_terms) {
    hbc_stage *result = product->result.stage;
    bool in_floats = product->left.type == HBC_F32;
    if (!in_floats && !is_in_bytes(product)) {
        product_in_threads(schedule, product);
        return;
    }
    int bytes = in_floats ? 2 : 1;
    int terms = in_floats ? hbc_parameter(schedule, "terms", usual_terms) : 1;
    if (in_floats)
        hbc_set_precision(result, hbc_parameter(schedule, "f16", 0) ? HBC_F16 : HBC_BF16, terms);
    /* Each pair of terms or of digits has accumulators of its own. */
    bool has_room = terms == 1 && !splits_both(product) && !product->is_convolution;
    hbc_vectorize(result, "row", has_room ? 4 * ROWS : ROWS);
    int columns = product->result.columns;
    bool is_narrow = columns && columns <= 8 * COLUMNS;
    hbc_vectorize(result, "column", (columns && columns <= 2 * COLUMNS ? 2 : 4) * COLUMNS);
    hbc_vectorize(result, "k", DEPTH_BYTES / bytes);
    hbc_store_in(result, HBC_IN_FRAGMENTS);
    launch_in_blocks(&product->result, 2, !is_narrow ? 4 : columns > 4 * COLUMNS ? 2 : 1, true);
    split_into_steps(product, hbc_parameter(schedule, "depth_steps", 2));
    pack_for_warps(product, RUN_BYTES / bytes);
}

void any_in_threads(hbc_schedule *schedule) {
    for (const hbc_product *product = hbc_find_products(schedule); product; product = product->next)
        product_in_threads(schedule, product);
    hbc_schedule_plainly(schedule);
}

static void all_on_tensor_cores(hbc_schedule *schedule, int terms) {
    for (const hbc_product *product = hbc_find_products(schedule); product; product = product->next)
        product_on_tensor_cores(schedule, product, terms);
    hbc_schedule_plainly(schedule);
}

void any_on_tensor_cores(hbc_schedule *schedule) {
    all_on_tensor_cores(schedule, 3);
}

void layer_on_tensor_cores(hbc_schedule *schedule) {
    all_on_tensor_cores(schedule, 1);
}

void attention_in_threads(hbc_schedule *schedule) {
    inline_all(schedule, SOFTMAX_STEPS);
    any_in_threads(schedule);
}

void attention_on_tensor_cores(hbc_schedule *schedule) {
    inline_all(schedule, SOFTMAX_STEPS);
    layer_on_tensor_cores(schedule);
}
