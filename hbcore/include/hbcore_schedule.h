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

/* Stages */

HBC_EXPORT hbc_stage *hbc_stage_named(hbc_schedule *schedule, const char *name);
/* Adds a stage `name(variables)` that copies an input or stage, and is read in its place. */
HBC_EXPORT hbc_stage *hbc_stage_copy(hbc_schedule *schedule, const char *original, const char *name,
                                     const char *variables);
/* Moves a stage's work to a new stage `name`, which the old one then copies. */
HBC_EXPORT hbc_stage *hbc_stage_work(hbc_stage *stage, const char *name);

/* Loops. A stage starts with one for each variable, and one for each variable of a sum. */

/* Tiles start at multiples of `factor`. An inner loop can only be split by a divisor. */
HBC_EXPORT void hbc_split(hbc_stage *stage, const char *loop, const char *outer, const char *inner,
                          int factor);
/* Splits two loops, into NAME_tile outside and NAME inside, and puts both outer loops first. */
HBC_EXPORT void hbc_tile(hbc_stage *stage, const char *first, const char *second, int first_factor,
                         int second_factor);
/* Names loops outermost first, with commas between. Loops left out keep their places. */
HBC_EXPORT void hbc_reorder(hbc_stage *stage, const char *loops);
/* Makes one loop of two adjacent ones, to give hbc_parallel more to share out. */
HBC_EXPORT void hbc_fuse(hbc_stage *stage, const char *outer, const char *inner, const char *fused);
HBC_EXPORT void hbc_parallel(hbc_stage *stage, const char *loop);
/* Unrolls the inner loop of a split. */
HBC_EXPORT void hbc_unroll(hbc_stage *stage, const char *loop);
/* Makes `lanes` consecutive steps of a loop one axis of the tile that the stage computes at once.
 * The loop keeps its name, and now counts tiles. Doing it again adds a coarser axis. */
HBC_EXPORT void hbc_vectorize(hbc_stage *stage, const char *loop, int lanes);

/* Placement. Left alone, a stage is computed whole before the stages that read it. */

HBC_EXPORT void hbc_inline(hbc_stage *stage);
/* Computes, in each step of another stage's loop, just what that step needs. */
HBC_EXPORT void hbc_compute_at(hbc_stage *stage, hbc_stage *owner, const char *loop);
/* Keeps values in a ring buffer for each step of an outer loop, so that none is computed twice.
 * With `owner` and `loop` NULL the ring lasts for the whole run. */
HBC_EXPORT void hbc_store_at(hbc_stage *stage, hbc_stage *owner, const char *loop);
/* Sets a tiled, padded layout, outermost first: "y/4, x, y%4" interleaves each four rows. */
HBC_EXPORT void hbc_pack(hbc_stage *stage, const char *layout);
/* With each tile, prefetches what it would read of `input` were `variable` greater by `distance`.
 * Of a sum it takes the last term. `input` may also be the output, at the stage's variables of the
 * same names, so that a stage with much arithmetic can hide the wait for it. */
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
} hbc_product;

/* Rewrites each matrix product and convolution, however it is spelled, as three such stages, and
 * returns the first, or NULL. Stages that only lead to or from one may be merged into those. f32
 * products may round differently. */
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
 * one more loop counts the threads or the warps of a block. */
HBC_EXPORT void hbc_gpu_blocks(hbc_stage *stage, const char *loop);
HBC_EXPORT void hbc_gpu_warps(hbc_stage *stage, const char *loop);
HBC_EXPORT void hbc_gpu_threads(hbc_stage *stage, const char *loop);

/* A plain schedule for any pipeline: stage by stage, in parallel, the last variable in vectors.
 * It leaves alone the stages of products that were scheduled before it. */
HBC_EXPORT void hbc_schedule_plainly(hbc_schedule *schedule);

#ifdef __cplusplus
}
#endif
#endif
