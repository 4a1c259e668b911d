/* Walks a program, and writes the statements that are alike for every target. cpu.c and gpu.c write
 * the others, and come back here for their bodies. */
#include "emit/writer.h"

static Expr *steps_of(Arena *arena, Interval range) {
    return index_offset(arena, index_sub(arena, range.last, range.first), 1);
}

/* Fused loops run on one counter, from which each takes its own like a digit. */
Counter joint_counter(Arena *arena, const Statement *loop) {
    if (loop->counters.count == 1)
        return loop->counters.items[0];
    Expr *total = index_constant(arena, 1);
    for (int i = 0; i < loop->counters.count; i++)
        total = expr_binary(arena, OP_MUL, total, steps_of(arena, loop->counters.items[i].range));
    return (Counter){variable_new(arena, VARIABLE_LOCAL, "fused", (Range){0, INT64_MAX}),
                     {index_constant(arena, 0), index_offset(arena, total, -1)}};
}

static void write_fused_counters(Writer *writer, Scope *body, const Statement *loop,
                                 Counter joint) {
    Arena *arena = writer->arena;
    Expr *rest = expr_variable(arena, joint.variable);
    writer->scope = body;
    for (int i = loop->counters.count - 1; i >= 0; i--) {
        Counter counter = loop->counters.items[i];
        Expr *steps = steps_of(arena, counter.range);
        Expr *own = index_add(arena, counter.range.first, expr_binary(arena, OP_MOD, rest, steps));
        const char *value = write_scalar(writer, own);
        scope_line(writer, body, "const i64 %s = %s;",
                   scope_declare(writer, body, counter.variable, false), value);
        rest = expr_binary(arena, OP_DIV, rest, steps);
    }
}

void write_loop_body(Writer *writer, Scope *body, const Statement *loop, Counter joint) {
    scope_declare(writer, body, joint.variable, false);
    if (loop->counters.count > 1)
        write_fused_counters(writer, body, loop, joint);
    write_statements(writer, body, loop->body);
    scope_close(writer, body, "}");
}

void write_serial_loop(Writer *writer, const Statement *loop, Counter joint, const char *first,
                       const char *last) {
    const char *name = variable_in_c(writer->arena, joint.variable), *pragma = "";
    if (loop->loop_kind == LOOP_UNROLLED)
        pragma = unroll_pragma(writer, write_scalar(writer, steps_of(writer->arena, joint.range)));
    Scope *body = scope_open(writer, writer->scope, "%sfor (i64 %s = %s; %s <= %s; %s++) {", pragma,
                             name, first, name, last, name);
    body->is_loop = true;
    write_loop_body(writer, body, loop, joint);
}

static void write_loop_in_order(Writer *writer, const Statement *loop) {
    Counter joint = joint_counter(writer->arena, loop);
    const char *first = write_scalar(writer, joint.range.first);
    const char *last = write_scalar(writer, joint.range.last);
    write_serial_loop(writer, loop, joint, first, last);
}

static void write_for(Writer *writer, const Statement *loop) {
    switch (loop->loop_kind) {
    case LOOP_PARALLEL: write_parallel_loop(writer, loop); break;
    case LOOP_BLOCKS: write_launch(writer, loop); break;
    case LOOP_WARPS:
    case LOOP_THREADS: write_thread_loop(writer, loop); break;
    default: write_loop_in_order(writer, loop);
    }
}

static void write_if(Writer *writer, const Statement *branch) {
    Scope *around = writer->scope;
    Scope *taken = scope_open(writer, around, "if (%s) {", write_scalar(writer, branch->condition));
    write_statements(writer, taken, branch->body);
    Scope *otherwise = scope_open(writer, around, "} else {");
    write_statements(writer, otherwise, branch->otherwise);
    scope_close(writer, taken, branch->otherwise.count ? NULL : "}");
    if (branch->otherwise.count)
        scope_close(writer, otherwise, "}");
}

/* Loads may run on past the end, as in scratch memory, and on a CPU start before the beginning. */
static void write_constant(Writer *writer, const Statement *allocation, const Buffer *buffer) {
    enum { PADDING = 64, BYTES_A_LINE = 32 };
    Arena *arena = writer->arena;
    Text *text = &writer->machine.definitions;
    bool is_gpu = writer->machine.target.is_gpu;
    const char *name = scope_declare(writer, writer->scope, buffer->data, true);
    const uint8_t *bytes = folded_bytes(arena, allocation, buffer);
    int start = is_gpu ? 0 : PADDING;
    text_add(arena, text, "static %sconst u8 %s_values[%d] __attribute__((aligned(64))) = {",
             is_gpu ? "__device__ " : "", name, start + (int)buffer->bytes->value + PADDING);
    if (!is_gpu)
        text_add(arena, text, "[%d] =", start);
    for (int i = 0; i < buffer->bytes->value; i++)
        text_add(arena, text, "%s%d,", i % BYTES_A_LINE ? "" : "\n    ", bytes[i]);
    text_add(arena, text, "};\n");
    if (!is_gpu)
        scope_line(writer, writer->scope, "u8 *const %s = (u8 *)%s_values + %d;", name, name,
                   start);
}

static void write_allocation(Writer *writer, const Statement *allocation) {
    if (!allocation->is_folded)
        (writer->machine.target.is_gpu ? write_gpu_allocation : write_cpu_allocation)(writer,
                                                                                      allocation);
    for (int i = 0; allocation->is_folded && i < allocation->buffers.count; i++)
        write_constant(writer, allocation, allocation->buffers.items[i]);
}

void write_statements(Writer *writer, Scope *scope, Statements list) {
    for (int i = 0; i < list.count; i++) {
        const Statement *statement = list.items[i];
        writer->scope = scope;
        switch (statement->kind) {
        case STATEMENT_FOR: write_for(writer, statement); break;
        case STATEMENT_IF: write_if(writer, statement); break;
        case STATEMENT_ALLOCATE: write_allocation(writer, statement); break;
        case STATEMENT_TILE: write_tile(writer, statement); break;
        case STATEMENT_BLAS: write_blas_call(writer, statement); break;
        case STATEMENT_SUM_STEP: break; /* its sum writes it */
        case STATEMENT_BARRIER: scope_line(writer, scope, "__syncthreads();"); break;
        case STATEMENT_RING: write_ring(writer, statement); break;
        }
    }
}

const char *emit_kernel(const Program *program) {
    Writer writer = {.arena = program->arena, .program = program};
    writer.machine = (Machine){.arena = program->arena,
                               .schedule = program->schedule,
                               .target = program->schedule->target};
    writer.scalars.machine = &writer.machine;
    return writer.machine.target.is_gpu ? emit_for_gpu(&writer) : emit_for_cpu(&writer);
}
