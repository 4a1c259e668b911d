/* A schedule as a plugin recorded it, and as plans for the stages. */
#ifndef HBC_SCHEDULE_H
#define HBC_SCHEDULE_H

#include "hbcore_schedule.h"
#include "ir/algorithm.h"

typedef enum {
    DIRECTIVE_COPY,
    DIRECTIVE_WORK,
    DIRECTIVE_SPLIT,
    DIRECTIVE_REORDER,
    DIRECTIVE_FUSE,
    DIRECTIVE_PARALLEL,
    DIRECTIVE_UNROLL,
    DIRECTIVE_VECTORIZE,
    DIRECTIVE_INLINE,
    DIRECTIVE_COMPUTE_AT,
    DIRECTIVE_STORE_AT,
    DIRECTIVE_PACK,
    DIRECTIVE_PREFETCH,
    DIRECTIVE_PLAINLY,
    DIRECTIVE_STORE_IN,
    DIRECTIVE_PRECISION,
    DIRECTIVE_BLOCKS,
    DIRECTIVE_WARPS,
    DIRECTIVE_THREADS,
    DIRECTIVE_PRELOAD,
    DIRECTIVE_BLAS,
} DirectiveKind;

typedef struct {
    DirectiveKind kind;
    const char *stage;
    const char *words[3]; /* the other names, in the call's order; never NULL */
    int number;
} Directive;

typedef struct {
    hbc_features features;
    int vector_bytes;
    bool is_gpu;
} Target;

struct hbc_schedule {
    Unit *unit;
    const hbc_request *request;
    const Algorithm *algorithm; /* before any tunable is set */
    const char *name;
    Target target;
    LIST(Directive) directives;
    LIST(hbc_setting) constants; /* the request's, then the tunables */
    LIST(hbc_setting) parameters;
    bool flushes_denormals, finds_products;
    const hbc_product *products;
    Text remarks;        /* for hbc_explain */
    const char *problem; /* kept until the plugin has returned */
};

/* record.c */
hbc_schedule *schedule_record(Unit *unit, const hbc_request *request, const Algorithm *algorithm,
                              const hbc_entry *entry);
/* The request's source, with the constants that the schedule chose. */
hbc_source schedule_source(const hbc_schedule *schedule);
const char *directive_text(Unit *unit, const Directive *directive);
/* All that the schedule says, a line each. */
const char *schedule_text(const hbc_schedule *schedule);

typedef enum {
    LOOP_SERIAL,
    LOOP_UNROLLED,
    LOOP_PARALLEL,
    LOOP_BLOCKS,
    LOOP_WARPS,
    LOOP_THREADS,
    LOOP_VECTOR,
} LoopKind;

/* A variable is the sum, over its loops, of step times count. */
typedef struct {
    const char *name;
    const Variable *variable;
    int64_t step;
    int64_t extent; /* 0 for the variable's outermost loop, whose bounds come at run time */
    LoopKind kind;
    bool fused_with_next;
} Loop;

typedef LIST(Loop) Loops;

/* Inside loop number `loop` of a stage, whose sums are numbered after its other loops; or, with no
 * owner, outside all loops. */
typedef struct {
    Stage *owner;
    int loop;
} Level;

enum { MOST_AXES = 8, WARP_THREADS = 32 };

/* Where sums are accumulated. Only a directive says PLACE_SHARED, which a plan keeps apart. */
typedef enum { PLACE_MEMORY, PLACE_AMX_TILES, PLACE_FRAGMENTS, PLACE_SHARED } Place;

typedef struct {
    hbc_type type;
    int terms;
} Precision;

struct Plan {
    Loops loops; /* around the tile, outermost first */
    Loops sums;  /* within the tile */
    Loops axes;  /* of the tile */
    bool inlined, has_ring, in_shared_memory;
    bool has_half_operands;
    Precision precision; /* that sums with known weights still have to be given */
    bool inexact;        /* it may use rules that change the rounding */
    Place place;
    const char *why_no_band; /* if the Toeplitz rule found a convolution that it could not take */
    int preloads;            /* on AMX */
    bool calls_blas;
    Level compute, store;
    Exprs prefetches;
};

/* One directive being applied. */
typedef struct {
    Unit *unit;
    const hbc_schedule *schedule;
    Algorithm *algorithm;
    const Directive *directive; /* NULL while a stage is judged as a whole */
    Stage *stage;
} Step;

/* mapping.c */
const char *loop_kind_name(LoopKind kind);
/* The index of the first of the loops that are fused with this one. */
int start_of_fusion(Loops loops, int index);
/* How many values of a variable one tile has. */
int64_t axes_cover(const Plan *plan, const Variable *variable);
/* The stage computes whole multiples of this many values of a variable. */
int64_t plan_granule(const Plan *plan, const Variable *variable);
bool on_matrix_unit(const Plan *plan);
/* Raises an error that names the schedule, the stage and any directive. */
_Noreturn void step_fail(const Step *step, const char *format, ...) HBC_PRINTF(2, 3);
void check_new_name(const Step *step, const char *name);

/* apply.c */
/* Adds the schedule's stages to the algorithm, and gives each stage its plan. */
void schedule_apply(const hbc_schedule *schedule, Algorithm *algorithm);

/* stages.c */
/* -1 for an input. */
int position_of(const Algorithm *algorithm, const Stage *stage);
/* Puts a new stage just before `step`'s own. */
void insert_before(const Step *step, Stage *stage);
void apply_copy(const Step *step);
void apply_work(const Step *step);
void apply_pack(const Step *step);
/* Substitutes the inlined stages, and drops those that nothing reads any more. */
void inline_stages(Unit *unit, Algorithm *algorithm);
void drop_unread_stages(Unit *unit, Algorithm *algorithm);

/* prefetch.c */
void apply_prefetch(const Step *step);

/* precision.c */
void apply_precision(const Step *step);
/* Lowers the sums in `e` that have known weights, which apply_precision leaves alone. */
Expr *with_precision(Unit *unit, Expr *e, Precision precision);

/* loops.c */
void plan_start(Unit *unit, Stage *stage);
Loop *find_loop(const Step *step, const Stage *stage, const char *name);
/* The index, among the stage's `loops`, of the one with this name. */
int loop_around_tile(const Step *step, const Stage *stage, const char *name);
void apply_split(const Step *step);
void apply_reorder(const Step *step);
void apply_fuse(const Step *step);
void apply_unroll(const Step *step);
void apply_vectorize(const Step *step);
/* Parallel loops, and those of a GPU. */
void apply_sharing(const Step *step);

/* scans.c */
void put_mixed_loops_last(Unit *unit, const Stage *stage);
/* Whether the stage is a scan in which one value of the variable depends on another. */
bool runs_in_order(const Stage *stage, const Variable *variable);
void check_scan(const Step *step);

/* plain.c */
/* For a small table that the compiler has added. Its last two variables are made in whole words. */
void schedule_table(const Step *step);
void apply_plainly(const Step *step);

/* accelerators.c */
void apply_store_in(const Step *step);
void apply_preload(const Step *step);
void apply_blas(const Step *step);
/* The index of the stage's loop of threads or of warps; -1 if it has none. */
int thread_loop_of(const Plan *plan);
int threads_in_block(const Plan *plan);
/* What a stage must be like on the target, whatever directives it was given. */
void check_on_target(const Step *step);

/* placement.c */
void apply_inline(const Step *step);
void apply_compute_at(const Step *step);
void apply_store_at(const Step *step);
bool level_within(Level inner, Level outer);
/* What can be judged only once all stages are placed. */
void check_placement(const Step *step);

#endif
