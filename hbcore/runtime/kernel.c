/* From a request to text, or to a kernel that runs. */
#include "emit/writer.h"
#include "language/parser.h"
#include "runtime/blas.h"
#include "runtime/cache.h"
#include "runtime/cpu.h"
#include "runtime/pipeline.h"
#include "runtime/plugin.h"
#include "runtime/stream.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct hbc_kernel {
    hbc_pipeline *pipeline;
    void *library;
    int ring_count; /* of those that a stream keeps */
    KernelFunction *function;
    Queue *queue;    /* in its place, for a GPU */
    bool *is_copied; /* for each input */
};

/* The arguments and the result of one public call, whose work runs in an arena of its own. */
typedef struct {
    const hbc_request *request;
    const char *detail; /* a pass, or a folder */
    void *result;       /* from malloc */
    hbc_figures *figures;
    hbc_parameter_visitor *visit;
    void *user;
} Job;

static bool run_job(Job *job, void (*work)(Arena *, void *), hbc_error *error) {
    const hbc_request *request = job->request;
    if (!request->plugin || !request->source.name || !request->source.text)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a request needs a plugin, a name and a text");
    Arena arena = COMPILING_ARENA;
    bool done = arena_run(&arena, error, work, job);
    arena_release(&arena);
    return done;
}

static const char *precision_of(const hbc_schedule *schedule) {
    Text text = {0};
    for (int i = 0; i < schedule->directives.count; i++)
        if (schedule->directives.items[i].kind == DIRECTIVE_PRECISION)
            text_join(schedule->arena, &text, "\n",
                      directive_text(schedule->arena, &schedule->directives.items[i]));
    return text_string(&text);
}

static void check_precision(const hbc_schedule *schedule, const Algorithm *algorithm,
                            const hbc_entry *entry) {
    hbc_request with_defaults = *schedule->request;
    with_defaults.parameter_count = 0;
    const hbc_schedule *usual = schedule_record(schedule->arena, &with_defaults, algorithm, entry);
    if (strcmp(precision_of(schedule), precision_of(usual)) != 0)
        arena_raise(schedule->arena, HBC_ERROR_SCHEDULE,
                    "schedule '%s': these parameters would change its precision", schedule->name);
}

static hbc_schedule *schedule_for(Arena *arena, const hbc_request *request, bool must_run) {
    const Algorithm *algorithm = parse_algorithm(arena, &request->source);
    const hbc_entry *entry = plugin_entry(arena, request->plugin, algorithm, must_run);
    hbc_schedule *schedule = schedule_record(arena, request, algorithm, entry);
    if (request->precision_is_fixed)
        check_precision(schedule, algorithm, entry);
    return schedule;
}

static void list_parameters(Arena *arena, void *context) {
    const Job *job = context;
    const hbc_schedule *schedule = schedule_for(arena, job->request, true);
    lower(schedule, "schedule"); /* This pass checks the directives. */
    for (int i = 0; i < schedule->parameters.count; i++)
        job->visit(schedule->parameters.items[i], job->user);
}

bool hbc_list_parameters(const hbc_request *request, hbc_parameter_visitor *visit, void *user,
                         hbc_error *error) {
    return run_job(&(Job){request, .visit = visit, .user = user}, list_parameters, error);
}

static void *required(Arena *arena, void *memory) {
    if (!memory)
        arena_raise(arena, HBC_ERROR_SYSTEM, "out of memory");
    return memory;
}

static void note_copies(hbc_kernel *kernel, const hbc_schedule *schedule) {
    const Algorithm *algorithm = kernel->pipeline->algorithm;
    kernel->is_copied =
        required(schedule->arena, calloc(algorithm->inputs.count + 1, sizeof(bool)));
    for (int i = 0; i < schedule->directives.count; i++) {
        const Directive *directive = &schedule->directives.items[i];
        const Buffer *original = algorithm_buffer(algorithm, directive->stage);
        if (directive->kind == DIRECTIVE_COPY && original && !original->stage)
            kernel->is_copied[original->data->array] = true;
    }
}

static void *symbol_of(Arena *arena, const hbc_kernel *kernel, const char *name) {
    void *symbol = dlsym(kernel->library, name);
    if (!symbol)
        arena_raise(arena, HBC_ERROR_COMPILER, "cannot load a compiled kernel: %s", dlerror());
    return symbol;
}

static void load_on_device(Arena *arena, hbc_kernel *kernel) {
    const DeviceProgram *program = symbol_of(arena, kernel, "hbc_device_program");
    kernel->queue = queue_new(program, symbol_of(arena, kernel, "hbc_device_images"),
                              kernel->pipeline->algorithm->inputs.count + 1, arena->error);
    if (!kernel->queue)
        arena_abandon(arena);
}

static void load(Arena *arena, void *context) {
    Job *job = context;
    const hbc_schedule *schedule = schedule_for(arena, job->request, true);
    hbc_source source = schedule_source(schedule);
    hbc_kernel *kernel = job->result = required(arena, calloc(1, sizeof *kernel));
    kernel->pipeline = hbc_pipeline_parse(&source, arena->error);
    if (!kernel->pipeline)
        arena_abandon(arena);
    note_copies(kernel, schedule);
    kernel->library = open_kernel(schedule);
    if (schedule->target.features & HBC_CPU_AMX)
        request_tiles(arena);
    if (schedule->target.features & HBC_LIBRARY_CBLAS)
        *(void **)symbol_of(arena, kernel, "hbc_sgemm") = blas_product(arena->error);
    if (schedule->target.is_gpu) {
        load_on_device(arena, kernel);
        return;
    }
    kernel->function = (KernelFunction *)symbol_of(arena, kernel, "hbc_kernel");
    kernel->ring_count = *(const int *)symbol_of(arena, kernel, "hbc_ring_count");
}

hbc_kernel *hbc_kernel_load(const hbc_request *request, hbc_error *error) {
    Job job = {.request = request};
    if (run_job(&job, load, error))
        return job.result;
    hbc_kernel_free(job.result);
    return NULL;
}

void hbc_kernel_free(hbc_kernel *kernel) {
    if (!kernel)
        return;
    queue_free(kernel->queue);
    if (kernel->library)
        dlclose(kernel->library);
    hbc_pipeline_free(kernel->pipeline);
    free(kernel->is_copied);
    free(kernel);
}

const hbc_pipeline *hbc_kernel_pipeline(const hbc_kernel *kernel) {
    return kernel->pipeline;
}

bool hbc_kernel_uses_device(const hbc_kernel *kernel) {
    return kernel->queue != NULL;
}

typedef struct {
    const hbc_kernel *kernel;
    hbc_workspace *workspace;
    hbc_stream *stream; /* or NULL */
} Run;

static void run(Call *call, void *context) {
    const Run *task = context;
    check_arguments(call, NULL);
    Kept *kept = task->stream ? stream_continue(task->stream, call) : NULL;
    if (window_is_empty(call->output))
        return;
    int count = call->pipeline->algorithm->inputs.count + 1;
    for (int i = 0; i < count - 1; i++)
        if (task->kernel->is_copied[i])
            check_coordinates(call, call->pipeline->algorithm->inputs.items[i],
                              call->pipeline->input_demand[i]);
    if (task->kernel->queue) {
        device_run(call, task->kernel->queue, workspace_on_device(task->workspace));
        return;
    }
    hbc_array *arrays = NEW_ARRAY(call->arena, hbc_array, count);
    for (int i = 0; i < count; i++)
        arrays[i] = *call_array(call, i);
    if (task->kernel->function(arrays, workspace_worker(task->workspace, kept)))
        return;
    if (task->stream)
        stream_empty(task->stream);
    arena_raise(call->arena, HBC_ERROR_SYSTEM, "out of memory for the stages of pipeline '%s'",
                call->pipeline->algorithm->name);
}

static bool run_on(Run *task, const hbc_array *inputs, const hbc_array *output, hbc_error *error) {
    Call call = {.pipeline = task->kernel->pipeline,
                 .inputs = inputs,
                 .output = output,
                 .is_on_gpu = task->kernel->queue != NULL};
    return call_run(call, error, run, task);
}

bool hbc_kernel_run(const hbc_kernel *kernel, const hbc_array *inputs, const hbc_array *output,
                    hbc_workspace *workspace, hbc_error *error) {
    return run_on(&(Run){kernel, workspace}, inputs, output, error);
}

hbc_stream *hbc_stream_new(const hbc_kernel *kernel, hbc_error *error) {
    return stream_new(kernel, kernel->ring_count, error);
}

bool hbc_stream_run(hbc_stream *stream, const hbc_array *inputs, const hbc_array *output,
                    hbc_workspace *workspace, hbc_error *error) {
    return run_on(&(Run){stream_kernel(stream), workspace, stream}, inputs, output, error);
}

static void interpret(Call *call, void *unused) {
    check_arguments(call, unused);
    interpret_output(call);
}

bool hbc_interpret(const hbc_pipeline *pipeline, const hbc_array *inputs, const hbc_array *output,
                   hbc_error *error) {
    Call call = {.pipeline = pipeline, .inputs = inputs, .output = output};
    return call_run(call, error, interpret, NULL);
}

static void emit(Arena *arena, void *context) {
    Job *job = context;
    const Program *program = lower(schedule_for(arena, job->request, false), job->detail);
    job->result =
        required(arena, strdup(job->detail ? program_text(program) : emit_kernel(program)));
}

char *hbc_emit(const hbc_request *request, const char *after_pass, hbc_error *error) {
    Job job = {request, after_pass, NULL};
    run_job(&job, emit, error);
    return job.result;
}

static void explain(Arena *arena, void *context) {
    Job *job = context;
    const hbc_schedule *schedule = schedule_for(arena, job->request, false);
    const Program *program = lower(schedule, NULL);
    char features[128] = "no special instructions";
    if (schedule->target.features)
        features_describe(schedule->target.features, features, sizeof features);
    const char *text = formatted(
        arena, "pipeline %s under schedule %s, using %s\n%s%s%s%s", program->algorithm->name,
        schedule->name, features, schedule_text(schedule), text_string(&program->plans),
        text_string(&program->explanation), text_string(&schedule->remarks));
    job->result = required(arena, strdup(text));
}

char *hbc_explain(const hbc_request *request, hbc_error *error) {
    Job job = {.request = request};
    run_job(&job, explain, error);
    return job.result;
}

static void explain_plans(Arena *arena, void *context) {
    Job *job = context;
    const Program *program = lower(schedule_for(arena, job->request, false), "specialise");
    if (job->figures)
        *job->figures = program->figures;
    const char *text = text_string(&program->plans);
    job->result = required(arena, strdup(text + (*text == '\n')));
}

char *hbc_explain_plans(const hbc_request *request, hbc_figures *figures, hbc_error *error) {
    Job job = {.request = request, .figures = figures};
    run_job(&job, explain_plans, error);
    return job.result;
}

static void precompile(Arena *arena, void *context) {
    const Job *job = context;
    const hbc_plugin *plugin = job->request->plugin->plugin;
    const Algorithm *algorithm = parse_algorithm(arena, &job->request->source);
    for (size_t i = 0; i < plugin->entry_count; i++) {
        const hbc_entry *entry = &plugin->entries[i];
        /* An earlier entry that needs no more than this one would always be taken instead. */
        bool reachable = entry_serves(arena, entry, algorithm) && features_compilable(entry->needs);
        for (const hbc_entry *earlier = plugin->entries; earlier < entry; earlier++)
            reachable = reachable && (!entry_serves(arena, earlier, algorithm) ||
                                      (earlier->needs & ~features_implied(entry->needs)));
        if (reachable)
            precompile_kernel(schedule_record(arena, job->request, algorithm, entry), job->detail);
    }
}

static void precompile_for_this_machine(Arena *arena, void *context) {
    const Job *job = context;
    precompile_kernel(schedule_for(arena, job->request, true), job->detail);
}

bool hbc_precompile(const hbc_request *request, const char *folder, bool is_for_this_machine,
                    hbc_error *error) {
    return run_job(&(Job){request, folder, NULL},
                   is_for_this_machine ? precompile_for_this_machine : precompile, error);
}
