#include "runtime/pipeline.h"
#include "ir/bounds.h"
#include "language/parser.h"

#include <stdlib.h>

typedef struct {
    hbc_pipeline *pipeline;
    const hbc_source *source;
} Parsing;

static void list_parts(hbc_pipeline *pipeline, Expr *e) {
    if (pipeline->places[e->id])
        return;
    for (int i = 0; i < e->count; i++)
        list_parts(pipeline, e->operands[i]);
    APPEND(&pipeline->arena, pipeline->bounds, e);
    pipeline->places[e->id] = pipeline->bounds.count;
}

static const Box *listed_demand(hbc_pipeline *pipeline, Demand *demand, const Buffer *buffer) {
    const Box *box = demand_on(&pipeline->arena, demand, buffer);
    for (int d = 0; box && d < buffer->rank; d++) {
        list_parts(pipeline, box->sides[d].first);
        list_parts(pipeline, box->sides[d].last);
    }
    return box;
}

static void parse(Arena *arena, void *context) {
    Parsing *parsing = context;
    hbc_pipeline *pipeline = parsing->pipeline;
    Algorithm *algorithm = pipeline->algorithm = parse_algorithm(arena, parsing->source);
    Demand demand = demand_of_output(arena, algorithm);
    pipeline->places = NEW_ARRAY(arena, int, arena->expressions.count);
    pipeline->input_demand = NEW_ARRAY(arena, const Box *, algorithm->inputs.count);
    for (int i = 0; i < algorithm->inputs.count; i++)
        pipeline->input_demand[i] = listed_demand(pipeline, &demand, algorithm->inputs.items[i]);
    pipeline->stage_demand = NEW_ARRAY(arena, const Box *, algorithm->stages.count);
    for (int i = 0; i < algorithm->stages.count; i++)
        pipeline->stage_demand[i] =
            listed_demand(pipeline, &demand, algorithm->stages.items[i]->buffer);
}

hbc_pipeline *hbc_pipeline_parse(const hbc_source *source, hbc_error *error) {
    hbc_pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline) {
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    pipeline->arena = COMPILING_ARENA;
    if (arena_run(&pipeline->arena, error, parse, &(Parsing){pipeline, source}))
        return pipeline;
    hbc_pipeline_free(pipeline);
    return NULL;
}

void hbc_pipeline_free(hbc_pipeline *pipeline) {
    if (pipeline)
        arena_release(&pipeline->arena);
    free(pipeline);
}

size_t hbc_pipeline_input_count(const hbc_pipeline *pipeline) {
    return (size_t)pipeline->algorithm->inputs.count;
}

hbc_port hbc_pipeline_input(const hbc_pipeline *pipeline, size_t index) {
    if (index >= hbc_pipeline_input_count(pipeline))
        return (hbc_port){0};
    const Buffer *input = pipeline->algorithm->inputs.items[index];
    return (hbc_port){input->name, input->type, input->rank, input->values != NULL};
}

int64_t hbc_pipeline_constant(const hbc_pipeline *pipeline, const char *name, int64_t fallback) {
    const Constant *constant = algorithm_constant(pipeline->algorithm, name);
    return constant ? constant->value : fallback;
}

const hbc_array *call_array(const Call *call, int number) {
    return number < call->pipeline->algorithm->inputs.count ? &call->inputs[number] : call->output;
}

typedef struct {
    Call call;
    void (*work)(Call *, void *);
    void *context;
} Calling;

static const hbc_array *with_bound_values(Arena *arena, const Algorithm *algorithm,
                                          const hbc_array *given) {
    hbc_array *inputs = NULL;
    for (int i = 0; i < algorithm->inputs.count; i++) {
        if (!algorithm->inputs.items[i]->values)
            continue;
        if (!inputs)
            inputs = arena_copy(arena, given, algorithm->inputs.count * sizeof *given);
        inputs[i] = *algorithm->inputs.items[i]->values;
    }
    return inputs ? inputs : given;
}

static void start_call(Arena *arena, void *context) {
    Calling *calling = context;
    calling->call.arena = arena;
    if (calling->call.inputs)
        calling->call.inputs =
            with_bound_values(arena, calling->call.pipeline->algorithm, calling->call.inputs);
    calling->call.variables =
        NEW_ARRAY(arena, int64_t, calling->call.pipeline->arena.variable_count);
    calling->work(&calling->call, calling->context);
}

bool call_run(Call call, hbc_error *error, void (*work)(Call *, void *), void *context) {
    Arena arena = {0};
    bool done = arena_run(&arena, error, start_call, &(Calling){call, work, context});
    arena_release(&arena);
    return done;
}
