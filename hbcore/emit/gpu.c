/* A program as one text that is compiled twice. As CUDA C it has a function for each launch. As C
 * it has hbc_plan, which works out all that is the same in every thread. device/program.h describes
 * the job through which the one speaks to the other. */
#include "emit/writer.h"

#include <inttypes.h>

enum { SHARED_ALIGNMENT = 16 };

static void allocate_in_scratch(Writer *writer, const Buffer *buffer) {
    const char *bytes = write_scalar(writer, buffer->bytes);
    scope_declare(writer, writer->scope, buffer->data, true);
    scope_line(writer, writer->scope, "numbers[%d] = reserve(&scratch_bytes, %s); /* %s */",
               new_host_number(writer, buffer->data), bytes, buffer->name);
}

static void allocate_in_shared_memory(Writer *writer, const Buffer *buffer) {
    Function *function = writer->scope->function;
    int64_t bytes = buffer->bytes->range.high;
    if (buffer->bytes->range.low < 0 || bytes > MOST_SHARED_BYTES - function->shared_bytes)
        fail_at(&(Site){writer->arena, writer->program->schedule, writer->program->algorithm, NULL,
                        buffer->stage},
                "a block has %d KiB of shared memory, which may not be enough; compute the stage "
                "in a loop where less of it is needed",
                MOST_SHARED_BYTES >> 10);
    bytes = (bytes + SHARED_ALIGNMENT - 1) & -SHARED_ALIGNMENT; /* NVRTC widens aligned loads */
    function->shared_bytes += (int)bytes;
    scope_line(writer, function->body, "__shared__ __align__(%d) u8 %s[%" PRId64 "];",
               SHARED_ALIGNMENT, scope_declare(writer, writer->scope, buffer->data, true), bytes);
}

void write_gpu_allocation(Writer *writer, const Statement *allocation) {
    for (int i = 0; i < allocation->buffers.count; i++)
        (allocation->stage->mapping->in_shared_memory
             ? allocate_in_shared_memory
             : allocate_in_scratch)(writer, allocation->buffers.items[i]);
}

void write_thread_loop(Writer *writer, const Statement *loop) {
    Arena *arena = writer->arena;
    Counter joint = joint_counter(arena, loop);
    bool in_warps = loop->loop_kind == LOOP_WARPS;
    int at_once = writer->scope->function->threads / (in_warps ? WARP_THREADS : 1);
    const char *name = variable_in_c(arena, joint.variable), *own = in_warps ? "warp" : "thread";
    const char *first = write_scalar(writer, joint.range.first);
    const char *last = write_scalar(writer, joint.range.last);
    Scope *body;
    if (expr_is(index_sub(arena, joint.range.last, joint.range.first), at_once - 1)) {
        body = scope_open(writer, writer->scope, "{");
        scope_line(writer, body, "const i64 %s = %s + %s;", name, first, own);
    } else {
        body = scope_open(writer, writer->scope, "for (i64 %s = %s + %s; %s <= %s; %s += %d) {",
                          name, first, own, name, last, name, at_once);
    }
    write_loop_body(writer, body, loop, joint);
}

static Function *start_device_function(Writer *writer, const Stage *stage) {
    Function *function = function_new(writer);
    function->threads = threads_in_block(stage->mapping);
    writer->scope = function->body;
    scope_line(writer, function->body, "START_THREAD(%d);", function->threads);
    scope_line(writer, function->body, "const i64 %s = thread %% 32;",
               scope_declare(writer, function->body, writer->machine.lane, false));
    return function;
}

/* Jobs share a launch, which has as many blocks as the largest of them needs. */
static void write_block(Writer *writer, const Statement *loop, Counter joint, int launch) {
    const char *first = write_scalar(writer, joint.range.first);
    Scope *block = scope_open(writer, writer->scope, "if (blockIdx.x < job->blocks[%d]) {", launch);
    scope_line(writer, block, "const i64 %s = %s + (i64)blockIdx.x;",
               variable_in_c(writer->arena, joint.variable), first);
    write_loop_body(writer, block, loop, joint);
}

/* The second of the launch bounds keeps ptxas from spilling to fit more blocks on a processor. */
void write_launch(Writer *writer, const Statement *loop) {
    Arena *arena = writer->arena;
    int launch = writer->host.launch_count++;
    Counter joint = joint_counter(arena, loop);
    Expr *blocks = index_offset(arena, index_sub(arena, joint.range.last, joint.range.first), 1);
    scope_line(writer, writer->scope, "blocks[%d] = %s;", launch, write_scalar(writer, blocks));

    Function *function = start_device_function(writer, loop->stage);
    write_block(writer, loop, joint, launch);
    const char *name = formatted(arena, "%s_launch", loop->stage->buffer->name);
    text_add(arena, &writer->functions,
             "\nextern \"C\" __global__ __launch_bounds__(%d, 1) void %s(const Job *__restrict__ "
             "jobs) {\n%s}\n",
             function->threads, name, function->body->text.bytes);
    text_add(arena, &writer->host.launches, "    {\"%s\", %d},\n", name, function->threads);
}

static const char *device_text(Writer *writer) {
    return formatted(writer->arena,
                     "%s\ntypedef struct {\n    struct { u8 *data; } arrays[%d];\n    u8 "
                     "*scratch;\n    i64 blocks[%d], numbers[%d];\n} Job;\n\n%s%s",
                     gpu_prelude, writer->program->algorithm->inputs.count + 1,
                     writer->host.launch_count, writer->host.number_count,
                     text_string(&writer->machine.definitions), text_string(&writer->functions));
}

static const char *host_text(Writer *writer) {
    const HostCode *host = &writer->host;
    return formatted(
        writer->arena,
        "%s\nstatic i64 hbc_plan(const Array *arrays, const u8 *aligned, i64 *blocks, i64 "
        "*numbers) {\n    i64 scratch_bytes = 0;\n%s    return scratch_bytes;\n}\n\n"
        "static const Launch launches[] = {\n%s};\n"
        "const DeviceProgram hbc_device_program = {hbc_plan, launches, %d, %d};\n",
        host_prelude, host->function->body->text.bytes, host->launches.bytes, host->launch_count,
        host->number_count);
}

const char *emit_for_gpu(Writer *writer) {
    writer->machine.lane =
        variable_new(writer->arena, VARIABLE_LOCAL, "lane", (Range){0, WARP_THREADS - 1});
    writer->host =
        (HostCode){.function = function_new(writer), .number_count = 1}; /* C has no empty arrays */
    write_statements(writer, writer->host.function->body, writer->program->body);
    return formatted(writer->arena,
                     "/* Generated by hbcore " HB_VERSION
                     " for CUDA. Needs --fmad=false there, and -fwrapv as C. */\n"
                     "%s\n#ifdef __CUDACC__\n%s\n#else\n%s#endif\n",
                     common_prelude, device_text(writer), host_text(writer));
}
