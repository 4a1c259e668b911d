/* The calls that a plugin makes. They only take notes, so that a kernel can be looked up by its
 * directives without applying them. */

#include "runtime/cpu.h"
#include "schedule/schedule.h"

#include <inttypes.h>
#include <string.h>

struct hbc_stage {
    hbc_schedule *schedule;
    const char *name;
};

static const struct {
    const char *name;
    bool numbered;
} forms[] = {
    [DIRECTIVE_COPY] = {"stage_copy", false},     [DIRECTIVE_WORK] = {"stage_work", false},
    [DIRECTIVE_SPLIT] = {"split", true},          [DIRECTIVE_REORDER] = {"reorder", false},
    [DIRECTIVE_FUSE] = {"fuse", false},           [DIRECTIVE_PARALLEL] = {"parallel", false},
    [DIRECTIVE_UNROLL] = {"unroll", false},       [DIRECTIVE_VECTORIZE] = {"vectorize", true},
    [DIRECTIVE_INLINE] = {"inline", false},       [DIRECTIVE_COMPUTE_AT] = {"compute_at", false},
    [DIRECTIVE_STORE_AT] = {"store_at", false},   [DIRECTIVE_PACK] = {"pack", false},
    [DIRECTIVE_PREFETCH] = {"prefetch", true},    [DIRECTIVE_PLAINLY] = {"schedule_plainly", false},
    [DIRECTIVE_STORE_IN] = {"store_in", false},   [DIRECTIVE_PRECISION] = {"set_precision", true},
    [DIRECTIVE_BLOCKS] = {"gpu_blocks", false},   [DIRECTIVE_WARPS] = {"gpu_warps", false},
    [DIRECTIVE_THREADS] = {"gpu_threads", false}, [DIRECTIVE_PRELOAD] = {"preload", true},
    [DIRECTIVE_BLAS] = {"call_blas", false},
};

static const char *kept(hbc_schedule *schedule, const char *word) {
    return formatted(schedule->arena, "%s", word ? word : "");
}

static void record(hbc_stage *stage, DirectiveKind kind, Directive arguments) {
    hbc_schedule *schedule = stage->schedule;
    Directive directive = {.kind = kind, .stage = stage->name, .number = arguments.number};
    for (size_t i = 0; i < HBC_COUNT(directive.words); i++)
        directive.words[i] = kept(schedule, arguments.words[i]);
    APPEND(schedule->arena, schedule->directives, directive);
}

int hbc_vector_bytes(const hbc_schedule *schedule) {
    return schedule->target.vector_bytes;
}

bool hbc_may_use(const hbc_schedule *schedule, hbc_features features) {
    return !(features & ~schedule->target.features);
}

int hbc_parameter(hbc_schedule *schedule, const char *name, int default_value) {
    const hbc_request *request = schedule->request;
    hbc_setting parameter = {kept(schedule, name), default_value};
    for (size_t i = 0; i < request->parameter_count; i++)
        if (!strcmp(request->parameters[i].name, parameter.name))
            parameter.value = request->parameters[i].value;
    if (parameter.value != (int)parameter.value)
        schedule->problem = formatted(schedule->arena, "parameter '%s' is out of range", name);
    APPEND(schedule->arena, schedule->parameters, parameter);
    return parameter.value == (int)parameter.value ? (int)parameter.value : default_value;
}

static const Constant *find_constant(hbc_schedule *schedule, const char *name, bool tunable) {
    name = kept(schedule, name);
    const Constant *constant = algorithm_constant(schedule->algorithm, name);
    if (constant && constant->tunable == tunable)
        return constant;
    if (!schedule->problem)
        schedule->problem =
            formatted(schedule->arena, "pipeline '%s' declares no %s named '%s'",
                      schedule->algorithm->name, tunable ? "tunable" : "const", name);
    return NULL;
}

int hbc_constant(hbc_schedule *schedule, const char *name) {
    const Constant *constant = find_constant(schedule, name, false);
    return constant ? (int)constant->value : 1;
}

bool hbc_is_bound(const hbc_schedule *schedule, const char *input) {
    const Buffer *buffer = algorithm_buffer(schedule->algorithm, input ? input : "");
    return buffer && buffer->values;
}

static bool is_fixed_by_caller(const hbc_request *request, const char *name) {
    for (size_t i = 0; i < request->source.constant_count; i++)
        if (!strcmp(request->source.constants[i].name, name))
            return true;
    return request->tables_are_fixed;
}

void hbc_set_tunable(hbc_schedule *schedule, const char *name, int value) {
    const Constant *constant = find_constant(schedule, name, true);
    if (!constant)
        return;
    if (constant->value != value && is_fixed_by_caller(schedule->request, name) &&
        !schedule->problem)
        schedule->problem = formatted(schedule->arena,
                                      "it needs the inputs made for %s=%d, not %" PRId64
                                      "; once they are, set that constant",
                                      name, value, constant->value);
    APPEND(schedule->arena, schedule->constants, (hbc_setting){constant->name, value});
}

hbc_stage *hbc_stage_named(hbc_schedule *schedule, const char *name) {
    hbc_stage *stage = NEW(schedule->arena, hbc_stage);
    *stage = (hbc_stage){schedule, kept(schedule, name)};
    return stage;
}

hbc_stage *hbc_stage_copy(hbc_schedule *schedule, const char *original, const char *name,
                          const char *variables) {
    record(hbc_stage_named(schedule, original), DIRECTIVE_COPY,
           (Directive){.words = {name, variables}});
    return hbc_stage_named(schedule, name);
}

hbc_stage *hbc_stage_work(hbc_stage *stage, const char *name) {
    record(stage, DIRECTIVE_WORK, (Directive){.words = {name}});
    return hbc_stage_named(stage->schedule, name);
}

void hbc_split(hbc_stage *stage, const char *loop, const char *outer, const char *inner,
               int factor) {
    record(stage, DIRECTIVE_SPLIT, (Directive){.words = {loop, outer, inner}, .number = factor});
}

void hbc_tile(hbc_stage *stage, const char *first, const char *second, int first_factor,
              int second_factor) {
    hbc_schedule *schedule = stage->schedule;
    Arena *arena = schedule->arena;
    first = kept(schedule, first);
    second = kept(schedule, second);
    hbc_split(stage, first, formatted(arena, "%s_tile", first), first, first_factor);
    hbc_split(stage, second, formatted(arena, "%s_tile", second), second, second_factor);
    hbc_reorder(stage, formatted(arena, "%s_tile, %s_tile, %s, %s", first, second, first, second));
}

void hbc_reorder(hbc_stage *stage, const char *loops) {
    record(stage, DIRECTIVE_REORDER, (Directive){.words = {loops}});
}

void hbc_fuse(hbc_stage *stage, const char *outer, const char *inner, const char *fused) {
    record(stage, DIRECTIVE_FUSE, (Directive){.words = {outer, inner, fused}});
}

void hbc_parallel(hbc_stage *stage, const char *loop) {
    record(stage, DIRECTIVE_PARALLEL, (Directive){.words = {loop}});
}

void hbc_unroll(hbc_stage *stage, const char *loop) {
    record(stage, DIRECTIVE_UNROLL, (Directive){.words = {loop}});
}

void hbc_vectorize(hbc_stage *stage, const char *loop, int lanes) {
    record(stage, DIRECTIVE_VECTORIZE, (Directive){.words = {loop}, .number = lanes});
}

void hbc_inline(hbc_stage *stage) {
    record(stage, DIRECTIVE_INLINE, (Directive){0});
}

void hbc_compute_at(hbc_stage *stage, hbc_stage *owner, const char *loop) {
    record(stage, DIRECTIVE_COMPUTE_AT, (Directive){.words = {owner ? owner->name : NULL, loop}});
}

void hbc_store_at(hbc_stage *stage, hbc_stage *owner, const char *loop) {
    record(stage, DIRECTIVE_STORE_AT, (Directive){.words = {owner ? owner->name : NULL, loop}});
}

void hbc_pack(hbc_stage *stage, const char *layout) {
    record(stage, DIRECTIVE_PACK, (Directive){.words = {layout}});
}

void hbc_prefetch(hbc_stage *stage, const char *input, const char *variable, int distance) {
    record(stage, DIRECTIVE_PREFETCH, (Directive){.words = {input, variable}, .number = distance});
}

void hbc_store_in(hbc_stage *stage, hbc_place place) {
    static const char *const names[] = {"AMX tiles", "fragments", "shared memory"};
    bool known = (unsigned)place < HBC_COUNT(names);
    record(stage, DIRECTIVE_STORE_IN,
           (Directive){.words = {known ? names[place] : NULL},
                       .number = known ? PLACE_AMX_TILES + (int)place : PLACE_MEMORY});
}

void hbc_preload(hbc_stage *stage, int operands) {
    record(stage, DIRECTIVE_PRELOAD, (Directive){.number = operands});
}

static const char *obstacle_to_blas(const hbc_product *product) {
    if (product->is_convolution)
        return "it is a convolution";
    if (product->left.type != HBC_F32)
        return "its operands are integers";
    return product->has_outer_sum ? "its sums do not merge into one, since an inner one has an "
                                    "extent that only a run knows"
                                  : NULL;
}

bool hbc_call_blas(const hbc_product *product) {
    hbc_stage *result = product->result.stage;
    const char *obstacle = obstacle_to_blas(product);
    if (obstacle)
        text_add(result->schedule->arena, &result->schedule->remarks,
                 "\nstage %s: CBLAS cannot take it, since %s\n", result->name, obstacle);
    else
        record(result, DIRECTIVE_BLAS, (Directive){0});
    return !obstacle;
}

void hbc_set_precision(hbc_stage *stage, hbc_type operands, int terms) {
    record(stage, DIRECTIVE_PRECISION,
           (Directive){.words = {hbc_type_name(operands)}, .number = terms});
}

void hbc_flush_denormals(hbc_schedule *schedule) {
    schedule->flushes_denormals = true;
}

void hbc_gpu_blocks(hbc_stage *stage, const char *loop) {
    record(stage, DIRECTIVE_BLOCKS, (Directive){.words = {loop}});
}

void hbc_gpu_warps(hbc_stage *stage, const char *loop) {
    record(stage, DIRECTIVE_WARPS, (Directive){.words = {loop}});
}

void hbc_gpu_threads(hbc_stage *stage, const char *loop) {
    record(stage, DIRECTIVE_THREADS, (Directive){.words = {loop}});
}

void hbc_schedule_plainly(hbc_schedule *schedule) {
    const char *output = algorithm_output(schedule->algorithm)->buffer->name;
    record(hbc_stage_named(schedule, output), DIRECTIVE_PLAINLY, (Directive){0});
}

static void check_overrides(const hbc_schedule *schedule) {
    for (size_t i = 0; i < schedule->request->parameter_count; i++) {
        const char *name = schedule->request->parameters[i].name;
        Text known = {0};
        bool found = false;
        for (int j = 0; j < schedule->parameters.count; j++) {
            found |= !strcmp(schedule->parameters.items[j].name, name);
            text_join(schedule->arena, &known, ", ", schedule->parameters.items[j].name);
        }
        if (!found)
            arena_raise(schedule->arena, HBC_ERROR_ARGUMENT,
                        "schedule '%s' has no parameter '%s' for pipeline '%s' (it has %s)",
                        schedule->name, name, schedule->algorithm->name,
                        known.length ? known.bytes : "none");
    }
}

static Target target_for(hbc_features needs) {
    hbc_features features = features_implied(needs);
    if (features & HBC_GPU_CUDA) /* a thread loads and stores up to 16 bytes at once */
        return (Target){HBC_GPU_CUDA, 16, true};
    if (features & HBC_CPU_AVX512)
        return (Target){features, 64};
    return (Target){features, features & HBC_CPU_AVX2 ? 32 : 16};
}

hbc_schedule *schedule_record(Arena *arena, const hbc_request *request, const Algorithm *algorithm,
                              const hbc_entry *entry) {
    hbc_schedule *schedule = NEW(arena, hbc_schedule);
    *schedule =
        (hbc_schedule){.arena = arena, .request = request, .target = target_for(entry->needs)};
    schedule->name = hbc_plugin_name(request->plugin);
    schedule->algorithm = algorithm;
    for (size_t i = 0; i < request->source.constant_count; i++)
        APPEND(arena, schedule->constants, request->source.constants[i]);
    entry->apply(schedule);
    if (schedule->problem)
        arena_raise(arena, HBC_ERROR_SCHEDULE, "schedule '%s': %s", schedule->name,
                    schedule->problem);
    check_overrides(schedule);
    return schedule;
}

hbc_source schedule_source(const hbc_schedule *schedule) {
    hbc_source source = schedule->request->source;
    source.constants = schedule->constants.items;
    source.constant_count = (size_t)schedule->constants.count;
    return source;
}

const char *directive_text(Arena *arena, const Directive *directive) {
    if (directive->kind == DIRECTIVE_PLAINLY)
        return "hbc_schedule_plainly()";
    Text text = {0};
    text_add(arena, &text, "hbc_%s(%s", forms[directive->kind].name, directive->stage);
    for (size_t i = 0; i < HBC_COUNT(directive->words); i++)
        if (*directive->words[i] ||
            (i + 1 < HBC_COUNT(directive->words) && *directive->words[i + 1]))
            text_add(arena, &text, ", \"%s\"", directive->words[i]);
    if (forms[directive->kind].numbered)
        text_add(arena, &text, ", %d", directive->number);
    text_add(arena, &text, ")");
    return text.bytes;
}

const char *schedule_text(const hbc_schedule *schedule) {
    Arena *arena = schedule->arena;
    Text text = {0};
    for (int i = 0; i < schedule->parameters.count; i++)
        text_add(arena, &text, "  parameter %s = %" PRId64 "\n", schedule->parameters.items[i].name,
                 schedule->parameters.items[i].value);
    for (int i = 0; i < schedule->constants.count; i++)
        text_add(arena, &text, "  constant %s = %" PRId64 "\n", schedule->constants.items[i].name,
                 schedule->constants.items[i].value);
    if (schedule->finds_products)
        text_add(arena, &text, "  hbc_find_products()\n");
    if (schedule->flushes_denormals)
        text_add(arena, &text, "  hbc_flush_denormals()\n");
    for (int i = 0; i < schedule->directives.count; i++)
        text_add(arena, &text, "  %s\n", directive_text(arena, &schedule->directives.items[i]));
    return text_string(&text);
}
