/* A schedule as a plugin recorded it, and as a mapping for each stage. */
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
    Arena *arena;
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
hbc_schedule *schedule_record(Arena *arena, const hbc_request *request, const Algorithm *algorithm,
                              const hbc_entry *entry);
/* The request's source, with the constants that the schedule chose. */
hbc_source schedule_source(const hbc_schedule *schedule);
const char *directive_text(Arena *arena, const Directive *directive);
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

/* Where sums are accumulated. Only a directive says PLACE_SHARED, which a mapping keeps apart. */
typedef enum { PLACE_MEMORY, PLACE_AMX_TILES, PLACE_FRAGMENTS, PLACE_SHARED } Place;

typedef struct {
    hbc_type type;
    int terms;
} Precision;

/* How one stage is mapped onto the hardware: all that the directives have said of it. */
struct Mapping {
    Loops loops; /* around the tile, outermost first */
    Loops sums;  /* within the tile */
    Loops axes;  /* of the tile */
    bool inlined, has_ring, in_shared_memory;
    bool has_half_operands;
    Precision precision; /* for sums with known weights, which are lowered after they are planned */
    bool inexact;        /* it may use rules that change the rounding */
    Place place;
    const char *why_no_band; /* if the Toeplitz rule found a convolution that it could not take */
    int preloads;            /* on AMX */
    bool calls_blas;
    Level compute, store;
    Exprs prefetches;
};

/* The stage that is being worked on, and all that an error about it must name. */
typedef struct {
    Arena *arena;
    const hbc_schedule *schedule;
    Algorithm *algorithm;
    const Directive *directive; /* the one being applied, or NULL */
    Stage *stage;
} Site;

/* mapping.c */
const char *loop_kind_name(LoopKind kind);
/* The index of the first of the loops that are fused with this one. */
int start_of_fusion(Loops loops, int index);
/* How many values of a variable one tile has. */
int64_t axes_cover(const Mapping *mapping, const Variable *variable);
/* The stage computes a variable in aligned blocks of this many values. */
int64_t tile_alignment(const Mapping *mapping, const Variable *variable);
bool on_matrix_unit(const Mapping *mapping);
/* Raises an error that names the schedule, the stage and any directive. */
_Noreturn void fail_at(const Site *site, const char *format, ...) HBC_PRINTF(2, 3);
void check_new_name(const Site *site, const char *name);

/* apply.c */
/* Adds the schedule's stages to the algorithm, and gives each stage its mapping. */
void schedule_apply(const hbc_schedule *schedule, Algorithm *algorithm);

/* stages.c */
/* The stage's place in the algorithm's list; -1 for an input. */
int position_of(const Algorithm *algorithm, const Stage *stage);
/* Puts a new stage just before `site`'s own. */
void insert_before(const Site *site, Stage *stage);
void apply_copy(const Site *site);
void apply_work(const Site *site);
void apply_pack(const Site *site);
/* Substitutes the inlined stages, and drops those that nothing reads any more. */
void inline_stages(Arena *arena, Algorithm *algorithm);
void drop_unread_stages(Arena *arena, Algorithm *algorithm);

/* prefetch.c */
void apply_prefetch(const Site *site);

/* precision.c */
void apply_precision(const Site *site);
/* Lowers the sums in `e` that have known weights, which apply_precision leaves alone. */
Expr *with_precision(Arena *arena, Expr *e, Precision precision);

/* loops.c */
void mapping_start(Arena *arena, Stage *stage);
Loop *find_loop(const Site *site, const Stage *stage, const char *name);
/* The index, among the stage's `loops`, of the one with this name. */
int loop_around_tile(const Site *site, const Stage *stage, const char *name);
void apply_split(const Site *site);
void apply_reorder(const Site *site);
void apply_fuse(const Site *site);
void apply_unroll(const Site *site);
void apply_vectorize(const Site *site);
/* Shares a loop among threads, or among the blocks, warps or threads of a GPU. */
void apply_sharing(const Site *site);

/* scans.c */
void put_mixed_loops_last(Arena *arena, const Stage *stage);
/* Whether the stage is a scan in which one value of the variable depends on another. */
bool runs_in_order(const Stage *stage, const Variable *variable);
void check_scan(const Site *site);

/* plain.c */
/* Schedules a small table that the compiler has added. Its last two variables are made in whole
 * words. */
void schedule_table(const Site *site);
void apply_plainly(const Site *site);

/* accelerators.c */
void apply_store_in(const Site *site);
void apply_preload(const Site *site);
void apply_blas(const Site *site);
/* The index of the stage's loop of threads or of warps; -1 if it has none. */
int thread_loop_of(const Mapping *mapping);
int threads_in_block(const Mapping *mapping);
/* Checks what the target requires of a stage, whatever directives it was given. */
void check_on_target(const Site *site);

/* placement.c */
void apply_inline(const Site *site);
void apply_compute_at(const Site *site);
void apply_store_at(const Site *site);
bool level_within(Level inner, Level outer);
/* Checks what can be judged only once all stages are placed. */
void check_placement(const Site *site);

#endif
