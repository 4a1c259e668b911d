/* A program as C functions: one for the whole, and one for each parallel loop. They return 0 if
 * memory runs out. */
#include "emit/writer.h"

#include <inttypes.h>

/* These settings belong to a thread, and any function may be a thread's first. */
static Function *start_function(Writer *writer) {
    Function *function = function_new(writer);
    if (uses_tiles(writer->program))
        scope_line(writer, function->body, "WITH_TILES;");
    if (writer->program->schedule->flushes_denormals)
        scope_line(writer, function->body, "WITHOUT_DENORMALS;");
    return function;
}

void write_parallel_loop(Writer *writer, const Statement *loop) {
    Arena *arena = writer->arena;
    Scope *around = writer->scope;
    Counter joint = joint_counter(arena, loop);
    const char *first = write_scalar(writer, joint.range.first);
    const char *last = write_scalar(writer, joint.range.last);
    Function *task = start_function(writer);
    writer->scope = task->body;
    write_serial_loop(writer, loop, joint, "first", "last");
    const char *name =
        formatted(arena, "%s_task%d", loop->stage->buffer->name, writer->name_count++);
    text_add(arena, &writer->functions,
             "\nstatic int %s(const Array *arrays, Worker *worker, const i64 *captured, i64 first, "
             "i64 last) {\n%s    return 1;\n}\n",
             name, task->body->text.bytes);
    writer->scope = around;
    Text captured = {0};
    for (int i = 0; i < task->captured.count; i++)
        text_add(arena, &captured, "(i64)%s, ", write_variable(writer, task->captured.items[i]));
    scope_line(writer, around, "if (!worker->share(%s, arrays, worker, (i64[]){%s0}, %s, %s))",
               name, text_string(&captured), first, last);
    scope_line(writer, around, "    return 0;");
    if (uses_tiles(writer->program)) /* this thread ran tasks too, which released them */
        scope_line(writer, around, "configure_tiles();");
}

/* A ring knows what it holds, so a thread may keep it from one step of a parallel loop to the next,
 * and a stream from one run to the next. */
void write_ring(Writer *writer, const Statement *start) {
    const char *name = variable_in_c(writer->arena, start->ring->state);
    if (!start->ring->is_true) {
        scope_declare(writer, writer->scope, start->ring->state, true);
        scope_line(writer, writer->scope, "Ring *const %s = &(Ring){0};", name);
        return;
    }
    scope_line(writer, writer->scope->function->body,
               "Ring *const %s = worker->rings ? &worker->rings[%d] : &(Ring){0};", name,
               writer->ring_count++);
}

/* Whether a bound can differ from one step of the ring to another. Those that cannot need no
 * checks, which would take time and registers in a ring that moves every few tiles. */
static bool may_move(Writer *writer, const Ring *ring, Expr *bound) {
    if (ring->is_true)
        return bound->op != OP_CONSTANT;
    VariableSet variables = generate_scalar(&writer->scalars, bound)->free;
    bool may = false;
    for (int i = 0; i < variables.count; i++)
        may |= scope_holding(writer, variables.items[i])->depth >
               scope_holding(writer, ring->state)->depth;
    return may;
}

static void write_ring_advance(Writer *writer, const Statement *allocation) {
    Arena *arena = writer->arena;
    Scope *scope = writer->scope;
    const Ring *ring = allocation->ring;
    Interval side = {index_constant(arena, 0), index_constant(arena, 0)};
    Text others = {0};
    int count = 0;
    for (int d = 0; d < allocation->stage->buffer->rank; d++) {
        if (d == ring->dimension) {
            side = allocation->box.sides[d];
            continue;
        }
        Expr *bounds[] = {allocation->box.sides[d].first, allocation->box.sides[d].last};
        for (size_t i = 0; i < HBC_COUNT(bounds); i++)
            if (may_move(writer, ring, bounds[i])) {
                text_add(arena, &others, "%s, ", write_scalar(writer, bounds[i]));
                count++;
            }
    }
    const char *state = variable_in_c(arena, ring->state),
               *first = write_scalar(writer, side.first);
    const char *last = write_scalar(writer, side.last), *span = write_scalar(writer, ring->span);
    const char *fresh = scope_declare(writer, scope, ring->fresh, false);
    scope_line(writer, scope,
               "const i64 %s = slide(%s, %s, %s, %s, %d, (i64[]){%s0}) / %" PRId64 ";", fresh,
               state, first, last, span, count, text_string(&others), ring->alignment);
    scope_line(writer, scope, "const i64 %s = %s->capacity;",
               scope_declare(writer, scope, ring->capacity, false), state);
    if (!ring->is_true)
        return;
    scope_line(writer, scope, "if (worker->rings && %s * %" PRId64 " <= %s && !%s)", fresh,
               ring->alignment, last, write_scalar(writer, ring->is_true));
    scope_line(writer, scope, "    %s->true_from = %s + 1;", state, last);
}

/* Asks the worker once if the size is the same throughout the function, and else when it grows. */
static const char *write_memory(Writer *writer, const Buffer *buffer, const char *call) {
    Scope *scope = writer->scope, *top = scope->function->body;
    bool is_fixed =
        scope == top || generate_scalar(&writer->scalars, buffer->bytes)->free.count == 0;
    const char *bytes = write_scalar(writer, buffer->bytes);
    int slot = writer->slot_count++;
    if (is_fixed) {
        scope_line(writer, top, "u8 *const slot%d = worker->%s(worker, %d, %s);", slot, call, slot,
                   bytes);
        scope_line(writer, top, "if (!slot%d)", slot);
        scope_line(writer, top, "    return 0;");
        return formatted(writer->arena, "slot%d", slot);
    }
    scope_line(writer, top, "Slot slot%d = {0};", slot);
    scope_line(writer, scope, "if (!has_room(&slot%d, worker, worker->%s, %d, %s))", slot, call,
               slot, bytes);
    scope_line(writer, scope, "    return 0;");
    return formatted(writer->arena, "slot%d.memory", slot);
}

void write_cpu_allocation(Writer *writer, const Statement *allocation) {
    if (allocation->ring)
        write_ring_advance(writer, allocation);
    bool lasts = allocation->ring && allocation->ring->is_true;
    for (int i = 0; i < allocation->buffers.count; i++) {
        const Buffer *buffer = allocation->buffers.items[i];
        const char *memory = write_memory(writer, buffer, lasts ? "keep" : "reserve");
        scope_line(writer, writer->scope, "u8 *const %s = %s;",
                   scope_declare(writer, writer->scope, buffer->data, true), memory);
    }
}

/* Its address and the stride of its rows. */
static const char *write_matrix(Writer *writer, Expr *const row_starts[2]) {
    Expr *first = row_starts[0]->operands[0];
    const char *data = write_variable(writer, row_starts[0]->buffer->data);
    const char *offset = write_scalar(writer, first);
    return formatted(
        writer->arena, "(f32 *)%s + %s, %s", data, offset,
        write_scalar(writer, index_sub(writer->arena, row_starts[1]->operands[0], first)));
}

void write_blas_call(Writer *writer, const Statement *call) {
    const char *lengths[HBC_COUNT(call->lengths)], *matrices[HBC_COUNT(call->lengths)];
    for (size_t i = 0; i < HBC_COUNT(lengths); i++) {
        lengths[i] = write_scalar(writer, call->lengths[i]);
        matrices[i] = write_matrix(writer, call->row_starts[i]);
    }
    scope_line(writer, writer->scope,
               "hbc_sgemm(ROW_MAJOR, AS_STORED, AS_STORED, %s, %s, %s, 1, %s, %s, 0, %s);",
               lengths[0], lengths[1], lengths[2], matrices[0], matrices[1], matrices[2]);
}

const char *emit_for_cpu(Writer *writer) {
    Function *entry = start_function(writer);
    write_statements(writer, entry->body, writer->program->body);
    return formatted(writer->arena,
                     "/* Generated by hbcore " HB_VERSION
                     " for vectors of %d bytes. Needs -fwrapv. */\n"
                     "%s%s%s%s\n%s%s\nint hbc_kernel(const Array *arrays, Worker *worker) {\n%s    "
                     "return 1;\n}\n\nconst int hbc_ring_count = %d;\n",
                     writer->machine.target.vector_bytes, common_prelude, cpu_prelude,
                     uses_tiles(writer->program) ? amx_prelude : "",
                     writer->machine.target.features & HBC_LIBRARY_CBLAS ? blas_prelude : "",
                     text_string(&writer->machine.definitions), text_string(&writer->functions),
                     entry->body->text.bytes, writer->ring_count);
}
