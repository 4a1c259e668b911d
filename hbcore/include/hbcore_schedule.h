/* What a schedule plugin is written against. docs/schedules.md is the guide.
 *
 * Directives are recorded and checked later, so none returns a status: the first illegal one
 * becomes the error of the compilation. No schedule changes an integer result. */
#ifndef HBCORE_SCHEDULE_H
#define HBCORE_SCHEDULE_H

#include "hbcore.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HBC_PLUGIN_ABI 1

typedef struct hbc_schedule hbc_schedule;
typedef struct hbc_stage hbc_stage;

typedef struct {
    /* A name; NULL serves any pipeline. After a colon it may list inputs and stages that the
     * pipeline must have, each perhaps with a variable or its type: "blur: in.u8, out.x". */
    const char *pipeline;
    hbc_features needs; /* the instructions that the kernel may use */
    void (*apply)(hbc_schedule *schedule);
} hbc_entry;

typedef struct {
    uint32_t abi; /* HBC_PLUGIN_ABI */
    const char *name;
    const hbc_entry *entries; /* the first that fits the pipeline and the machine is taken */
    size_t entry_count;
} hbc_plugin;

/* The one symbol that a plugin defines. */
HBC_EXPORT extern const hbc_plugin hbc_plugin_entry;

/* Numbers */

/* The width in bytes of a vector register, given the entry's `needs`. */
HBC_EXPORT int hbc_vector_bytes(const hbc_schedule *schedule);
/* Whether the entry's `needs` include, or imply, all of these. */
HBC_EXPORT bool hbc_may_use(const hbc_schedule *schedule, hbc_features features);
/* A number that a user or a search may override by name. */
HBC_EXPORT int hbc_parameter(hbc_schedule *schedule, const char *name, int default_value);
/* The value of one of the pipeline's `const` declarations. */
HBC_EXPORT int hbc_constant(hbc_schedule *schedule, const char *name);
/* Whether the input's values are known when compiling. */
HBC_EXPORT bool hbc_is_bound(const hbc_schedule *schedule, const char *input);
/* Sets one of the pipeline's `tunable` declarations. */
HBC_EXPORT void hbc_set_tunable(hbc_schedule *schedule, const char *name, int value);

/* The directives below are shown on this pipeline, each with the loop nest that it gives.
 * `hbc emit --after loops` prints the nest of any schedule.
 *
 *   input in: u16[h, w]
 *   rows(y, x) = sum(r < 3: in(y, x + r))
 *   output out(y < h, x < w) = rows(y, x) + rows(y + 1, x)
 *
 * Left alone, each stage is computed whole, before the stages that read it:
 *
 *   allocate rows
 *   for y in 0 .. h:  for x in 0 .. w - 1:  rows(y, x) = sum(r < 3: in(y, x + r))
 *   for y in 0 .. h - 1:  for x in 0 .. w - 1:  out(y, x) = rows(y, x) + rows(y + 1, x)
 */

/* Stages */

HBC_EXPORT hbc_stage *hbc_stage_named(hbc_schedule *schedule, const char *name);

/* Adds a stage `name(variables)` that copies an input or stage, and is read in its place.
 *
 *   hbc_stage_copy(schedule, "in", "copy", "p, q");
 *
 *   for p:  for q:  copy(p, q) = in(p, q)
 *   for y:  for x:  rows(y, x) = sum(r < 3: copy(y, x + r))
 */
HBC_EXPORT hbc_stage *hbc_stage_copy(hbc_schedule *schedule, const char *original, const char *name,
                                     const char *variables);

/* Moves a stage's work to a new stage `name`, which the old one then copies.
 *
 *   hbc_stage_work(out, "work");
 *
 *   for y:  for x:  work(y, x) = rows(y, x) + rows(y + 1, x)
 *   for y:  for x:  out(y, x) = work(y, x)
 */
HBC_EXPORT hbc_stage *hbc_stage_work(hbc_stage *stage, const char *name);

/* Loops. A stage starts with one for each variable, and one for each variable of a sum. */

/* Makes two loops of one. Steps start at multiples of `factor`, and the last may be cut short. An
 * inner loop can only be split by a divisor.
 *
 *   hbc_split(out, "y", "strip", "y", 8);
 *
 *   for strip:
 *     for y in 0 .. 7:
 *       for x:  out(8 * strip + y, x) = ...
 */
HBC_EXPORT void hbc_split(hbc_stage *stage, const char *loop, const char *outer, const char *inner,
                          int factor);

/* Splits two loops, into NAME_tile outside and NAME inside, and puts both outer loops first.
 *
 *   hbc_tile(out, "y", "x", 8, 64);
 *
 *   for y_tile:  for x_tile:
 *     for y in 0 .. 7:  for x in 0 .. 63:
 *       out(8 * y_tile + y, 64 * x_tile + x) = ...
 */
HBC_EXPORT void hbc_tile(hbc_stage *stage, const char *first, const char *second, int first_factor,
                         int second_factor);

/* Names loops outermost first, with commas between. Loops left out keep their places.
 *
 *   hbc_reorder(out, "x, y");
 *
 *   for x:  for y:  out(y, x) = ...
 */
HBC_EXPORT void hbc_reorder(hbc_stage *stage, const char *loops);

/* Makes one loop of two adjacent ones, to give hbc_parallel more to share out.
 *
 *   hbc_fuse(out, "y", "x", "point");
 *
 *   for point in 0 .. h * w - 1:  out(point / w, point % w) = ...
 */
HBC_EXPORT void hbc_fuse(hbc_stage *stage, const char *outer, const char *inner, const char *fused);

/* Shares a loop's steps among threads.
 *
 *   hbc_parallel(out, "y");
 *
 *   parallel y:  for x:  out(y, x) = ...
 */
HBC_EXPORT void hbc_parallel(hbc_stage *stage, const char *loop);

/* Unrolls the inner loop of a split, which then always runs to its end.
 *
 *   hbc_split(out, "x", "pair", "x", 2);
 *   hbc_unroll(out, "x");
 *
 *   for y:  for pair:
 *     out(y, 2 * pair) = ...
 *     out(y, 2 * pair + 1) = ...
 */
HBC_EXPORT void hbc_unroll(hbc_stage *stage, const char *loop);

/* Makes `lanes` consecutive steps of a loop one axis of the tile that the stage computes at once.
 * The loop keeps its name, and now counts tiles. Doing it again adds a coarser axis. Along a sum,
 * it asks for a dot product.
 *
 *   hbc_vectorize(out, "y", 2);
 *   hbc_vectorize(out, "x", 16);
 *
 *   for y:  for x:
 *     tile y_lane < 2, x_lane < 16:  out(2 * y + y_lane, 16 * x + x_lane) = ...
 */
HBC_EXPORT void hbc_vectorize(hbc_stage *stage, const char *loop, int lanes);

/* Placement */

/* Substitutes the stage into its readers, so that it has no loops and no memory.
 *
 *   hbc_inline(rows);
 *
 *   for y:  for x:  out(y, x) = sum(r < 3: in(y, x + r)) + sum(r < 3: in(y + 1, x + r))
 */
HBC_EXPORT void hbc_inline(hbc_stage *stage);

/* Computes, in each step of another stage's loop, just what that step needs. Here each row is
 * computed twice.
 *
 *   hbc_compute_at(rows, out, "y");
 *
 *   for y:
 *     allocate rows
 *     for row in y .. y + 1:  for x:  rows(row, x) = ...
 *     for x:  out(y, x) = ...
 */
HBC_EXPORT void hbc_compute_at(hbc_stage *stage, hbc_stage *owner, const char *loop);

/* Keeps values in a ring buffer for each step of an outer loop, so that none is computed twice.
 * With `owner` and `loop` NULL the ring lasts for the whole run.
 *
 *   hbc_compute_at(rows, out, "y");
 *   hbc_store_at(rows, NULL, NULL);
 *
 *   ring of rows
 *   for y:
 *     for row from the first that the ring lacks, to y + 1:  for x:  rows(row, x) = ...
 *     for x:  out(y, x) = ...
 */
HBC_EXPORT void hbc_store_at(hbc_stage *stage, hbc_stage *owner, const char *loop);

/* Sets a tiled, padded layout, outermost first. The loops stay as they are. This one interleaves
 * each four rows:
 *
 *   hbc_pack(rows, "y/4, x, y%4");
 *
 *   for y:  for x:  rows[y / 4][x][y % 4] = ...
 */
HBC_EXPORT void hbc_pack(hbc_stage *stage, const char *layout);

/* With each tile, prefetches what it would read of `input` were `variable` greater by `distance`.
 * Of a sum it takes the last term. `input` may also be the output, at the stage's variables of the
 * same names, so that a stage with much arithmetic can hide the wait for it.
 *
 *   hbc_prefetch(rows, "in", "y", 4);
 *
 *   for y:  for x:
 *     prefetch in(y + 4, x + 2)
 *     rows(y, x) = ...
 */
HBC_EXPORT void hbc_prefetch(hbc_stage *stage, const char *input, const char *variable,
                             int distance);

/* Products. docs/products.md is the guide. */

/* A stage whose variables are `row`, `column`, and perhaps outer ones. */
typedef struct {
    hbc_stage *stage;
    const char *outer; /* those, each with a comma and a space after it: "b0, b1, " */
    hbc_type type;
    int64_t low, high;  /* of its values, if they are integers */
    int columns;        /* how many there are at most; 0 if only a run can tell */
    bool is_result;     /* an operand that is an earlier product's result has its loops from that */
    bool is_batched;    /* an operand that varies with outer variables of the result */
    bool is_transposed; /* an operand that copies memory which lies along `row` */
    bool is_expanded;   /* an operand that may be far larger than what it reads, as in(x + k) is */
} hbc_matrix;

/* result(row, column) is a function of the sum over `k` of left(row, k) * right(k, column). In a
 * convolution, `left` holds the taps along its columns, and they slide down `right`. */
typedef struct hbc_product {
    hbc_matrix left, right, result;
    bool is_convolution;
    bool has_outer_sum;             /* over `h` */
    const struct hbc_product *next; /* or NULL */
    int rows;                       /* of the result, as its `columns` are */
    bool is_output;                 /* so the result's layout is the caller's */
} hbc_product;

/* Rewrites each matrix product and convolution, however it is spelled, as three such stages, and
 * returns the first, or NULL. Stages that only lead to or from one may be merged into those. f32
 * products may round differently. With c(i, j) = sum(t < n: b(j, t) * a(t, i)), the nest is
 *
 *   for row:  for column:  left1(row, column) = a(column, row)
 *   for row:  for column:  right1(row, column) = b(column, row)
 *   for row:  for column:  c(row, column) = sum(k < n: left1(row, k) * right1(k, column))
 */
HBC_EXPORT const hbc_product *hbc_find_products(hbc_schedule *schedule);
/* Hands a result's sum to cblas_sgemm. The entry needs HBC_LIBRARY_CBLAS. Where that cannot be
 * done it returns false, and hbc_explain says why. */
HBC_EXPORT bool hbc_call_blas(const hbc_product *product);

/* Accelerators */

typedef enum {
    HBC_IN_AMX_TILES,     /* its sums of products are accumulated there, or it is an error */
    HBC_IN_FRAGMENTS,     /* the same, on Tensor Cores; a warp computes each tile */
    HBC_IN_SHARED_MEMORY, /* it is computed and kept by the threads of one block */
} hbc_place;

/* Says where a stage is kept. For a product's result on AMX:
 *
 *   hbc_vectorize(c, "row", 16);
 *   hbc_vectorize(c, "column", 16);
 *   hbc_vectorize(c, "k", 64);
 *   hbc_store_in(c, HBC_IN_AMX_TILES);
 *
 *   for row:  for column:
 *     clear a tile
 *     for k:  load 16 by 64 of left1 and 64 by 16 of right1, and add their product to the tile
 *     store the tile
 */
HBC_EXPORT void hbc_store_in(hbc_stage *stage, hbc_place place);

enum {
    HBC_PRELOAD_LEFT = 1,      /* a tile of the rows' operand serves all the products of a step */
    HBC_PRELOAD_RIGHT = 2,     /* the same for the other */
    HBC_PRELOAD_NEXT_STEP = 4, /* with both: loads and stores go among other tiles' products */
};
/* Says which operands stay in AMX tiles; any other is loaded at each use. By default both do. */
HBC_EXPORT void hbc_preload(hbc_stage *stage, int operands);
/* Lets the stage fuse float products with additions, and reorder its sums. With HBC_BF16 or
 * HBC_F16, each operand in an f32 sum of products also becomes the sum of 1 to 3 numbers of that
 * type. */
HBC_EXPORT void hbc_set_precision(hbc_stage *stage, hbc_type operands, int terms);
/* Lets the kernel take denormal numbers for zero, as some processors are very slow on them. */
HBC_EXPORT void hbc_flush_denormals(hbc_schedule *schedule);

/* On a GPU, each stage that is computed whole is one launch. Its outermost loop counts blocks, and
 * one more loop counts the threads or the warps of a block.
 *
 *   hbc_split(out, "x", "x", "thread", 128);
 *   hbc_fuse(out, "y", "x", "block");
 *   hbc_gpu_blocks(out, "block");
 *   hbc_gpu_threads(out, "thread");
 *
 *   blocks y, x:
 *     threads thread in 0 .. 127:  out(y, 128 * x + thread) = ...
 */
HBC_EXPORT void hbc_gpu_blocks(hbc_stage *stage, const char *loop);
HBC_EXPORT void hbc_gpu_warps(hbc_stage *stage, const char *loop);
HBC_EXPORT void hbc_gpu_threads(hbc_stage *stage, const char *loop);

/* A plain schedule for any pipeline: stage by stage, in parallel, the last variable in vectors.
 * A first variable of up to 4 values joins the tile if a select chooses by it. It leaves alone the
 * stages of products that were scheduled before it. With AVX-512:
 *
 *   parallel y:  for x:  tile x_lane < 32:  rows(y, 32 * x + x_lane) = ...
 *   parallel y:  for x:  tile x_lane < 32:  out(y, 32 * x + x_lane) = ...
 */
HBC_EXPORT void hbc_schedule_plainly(hbc_schedule *schedule);

#ifdef __cplusplus
}
#endif
#endif
