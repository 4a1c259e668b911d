/* From a request to text, or to a kernel that runs. */
#include "emit/writer.h"
#include "language/parser.h"
#include "runtime/blas.h"
#include "runtime/cache.h"
#include "runtime/cpu.h"
#include "runtime/pipeline.h"
#include "runtime/plugin.h"
#include "runtime/tuned.h"
#include "runtime/workspace.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct hbc_kernel {
    hbc_pipeline *pipeline;
    void *library;
    KernelFunction *function;
    Queue *queue;    /* in its place, for a GPU */
    bool *is_copied; /* for each input */
};

typedef struct {
    const hbc_request *request;
    const char *detail; /* a pass, or a folder */
    void *result;       /* from malloc */
    hbc_figures *figures;
} Order;

static bool fulfil(Order *order, void (*work)(Unit *, void *), hbc_error *error) {
    const hbc_request *request = order->request;
    if (!request->plugin || !request->source.name || !request->source.text)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a request needs a plugin, a name and a text");
    Unit unit = COMPILING_UNIT;
    bool done = unit_run(&unit, error, work, order);
    unit_release(&unit);
    return done;
}

static bool fulfil_as_chosen(Order *order, const hbc_choice *choice, void (*work)(Unit *, void *),
                             hbc_error *error) {
    TunedRequest tuned;
    Order changed = {&tuned.request, order->detail, NULL, order->figures};
    bool done =
        tune_request(&tuned, order->request, choice, error) && fulfil(&changed, work, error);
    hbc_plugin_close(tuned.plugin);
    if (done)
        order->result = changed.result;
    else
        hbc_kernel_free(changed.result); /* no other work leaves anything when it fails */
    return done;
}

/* A tuning only saves time, so where it can no longer be followed the defaults serve. */
static bool fulfil_tuned(Order *order, void (*work)(Unit *, void *), hbc_error *error) {
    const hbc_choice *choice = choice_for(order->request);
    if (choice && order->request->plugin->on_trial)
        return fulfil_as_chosen(order, choice, work, error);
    return (choice && fulfil_as_chosen(order, choice, work, &(hbc_error){0})) ||
           fulfil(order, work, error);
}

static hbc_schedule *schedule_for(Unit *unit, const hbc_request *request, bool must_run) {
    const Algorithm *algorithm = parse_algorithm(unit, &request->source);
    return schedule_record(unit, request, algorithm,
                           plugin_entry(unit, request->plugin, algorithm, must_run));
}

static void *required(Unit *unit, void *memory) {
    if (!memory)
        unit_raise(unit, HBC_ERROR_SYSTEM, "out of memory");
    return memory;
}

static void note_copies(hbc_kernel *kernel, const hbc_schedule *schedule) {
    const Algorithm *algorithm = kernel->pipeline->algorithm;
    kernel->is_copied = required(schedule->unit, calloc(algorithm->inputs.count + 1, sizeof(bool)));
    for (int i = 0; i < schedule->directives.count; i++) {
        const Directive *directive = &schedule->directives.items[i];
        const Buffer *original = algorithm_buffer(algorithm, directive->stage);
        if (directive->kind == DIRECTIVE_COPY && original && !original->stage)
            kernel->is_copied[original->data->array] = true;
    }
}

static void *symbol_of(Unit *unit, const hbc_kernel *kernel, const char *name) {
    void *symbol = dlsym(kernel->library, name);
    if (!symbol)
        unit_raise(unit, HBC_ERROR_COMPILER, "cannot load a compiled kernel: %s", dlerror());
    return symbol;
}

static void load_on_device(Unit *unit, hbc_kernel *kernel) {
    const DeviceProgram *program = symbol_of(unit, kernel, "hbc_device_program");
    kernel->queue = queue_new(program, symbol_of(unit, kernel, "hbc_device_images"),
                              kernel->pipeline->algorithm->inputs.count + 1, unit->error);
    if (!kernel->queue)
        unit_abandon(unit);
}

static void load(Unit *unit, void *context) {
    Order *order = context;
    const hbc_schedule *schedule = schedule_for(unit, order->request, true);
    hbc_source source = schedule_source(schedule);
    hbc_kernel *kernel = order->result = required(unit, calloc(1, sizeof *kernel));
    kernel->pipeline = hbc_pipeline_parse(&source, unit->error);
    if (!kernel->pipeline)
        unit_abandon(unit);
    note_copies(kernel, schedule);
    kernel->library = open_kernel(schedule);
    if (schedule->target.features & HBC_CPU_AMX)
        request_tiles(unit);
    if (schedule->target.features & HBC_LIBRARY_CBLAS)
        *(void **)symbol_of(unit, kernel, "hbc_sgemm") = blas_product(unit->error);
    if (schedule->target.is_gpu)
        load_on_device(unit, kernel);
    else
        kernel->function = (KernelFunction *)symbol_of(unit, kernel, "hbc_kernel");
}

/* The build compiles the rarer kernels for `portable` alone, which runs on any processor. */
static hbc_kernel *load_portable(hbc_request request) {
    hbc_error ignored = {0};
    hbc_loaded_plugin *portable = hbc_plugin_open("portable", &ignored);
    request.plugin = portable;
    Order order = {.request = &request};
    bool is_loaded = portable && fulfil(&order, load, &ignored);
    hbc_plugin_close(portable);
    if (is_loaded)
        return order.result;
    hbc_kernel_free(order.result);
    return NULL;
}

hbc_kernel *hbc_kernel_load(const hbc_request *request, hbc_error *error) {
    Order order = {.request = request};
    hbc_error cause = {0};
    if (fulfil_tuned(&order, load, &cause))
        return order.result;
    hbc_kernel_free(order.result);
    bool may_fall_back = cause.status == HBC_ERROR_COMPILER && request->plugin->is_auto &&
                         !request->source.path && !request->source.binding_count;
    hbc_kernel *kernel = may_fall_back ? load_portable(*request) : NULL;
    if (!kernel)
        hbc_fail(error, cause.status, "%s", cause.message);
    return kernel;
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
} Run;

static void run(Call *call, void *context) {
    const Run *job = context;
    check_arguments(call, NULL);
    if (window_is_empty(call->output))
        return;
    int count = call->pipeline->algorithm->inputs.count + 1;
    for (int i = 0; i < count - 1; i++)
        if (job->kernel->is_copied[i])
            check_coordinates(call, call->pipeline->algorithm->inputs.items[i],
                              call->pipeline->input_demand[i]);
    if (job->kernel->queue) {
        device_run(call, job->kernel->queue, workspace_on_device(job->workspace));
        return;
    }
    hbc_array *arrays = NEW_ARRAY(call->unit, hbc_array, count);
    for (int i = 0; i < count; i++)
        arrays[i] = *call_array(call, i);
    if (!job->kernel->function(arrays, workspace_worker(job->workspace)))
        unit_raise(call->unit, HBC_ERROR_SYSTEM, "out of memory for the stages of pipeline '%s'",
                   call->pipeline->algorithm->name);
}

bool hbc_kernel_run(const hbc_kernel *kernel, const hbc_array *inputs, const hbc_array *output,
                    hbc_workspace *workspace, hbc_error *error) {
    Call call = {.pipeline = kernel->pipeline,
                 .inputs = inputs,
                 .output = output,
                 .is_on_gpu = kernel->queue != NULL};
    return call_run(call, error, run, &(Run){kernel, workspace});
}

static void emit(Unit *unit, void *context) {
    Order *order = context;
    const Program *program = lower(schedule_for(unit, order->request, false), order->detail);
    order->result =
        required(unit, strdup(order->detail ? program_text(program) : emit_kernel(program)));
}

char *hbc_emit(const hbc_request *request, const char *after_pass, hbc_error *error) {
    Order order = {request, after_pass, NULL};
    fulfil_tuned(&order, emit, error);
    return order.result;
}

static void explain(Unit *unit, void *context) {
    Order *order = context;
    const hbc_schedule *schedule = schedule_for(unit, order->request, false);
    const Program *program = lower(schedule, NULL);
    char features[128] = "no special instructions";
    if (schedule->target.features)
        features_describe(schedule->target.features, features, sizeof features);
    const char *text = formatted(
        unit, "pipeline %s under schedule %s, using %s\n%s%s%s%s", program->algorithm->name,
        schedule->name, features, schedule_text(schedule), text_string(&program->plans),
        text_string(&program->explanation), text_string(&schedule->remarks));
    order->result = required(unit, strdup(text));
}

char *hbc_explain(const hbc_request *request, hbc_error *error) {
    Order order = {.request = request};
    fulfil_tuned(&order, explain, error);
    return order.result;
}

static void explain_plans(Unit *unit, void *context) {
    Order *order = context;
    const Program *program = lower(schedule_for(unit, order->request, false), "specialise");
    if (order->figures)
        *order->figures = program->figures;
    const char *text = text_string(&program->plans);
    order->result = required(unit, strdup(text + (*text == '\n')));
}

char *hbc_explain_plans(const hbc_request *request, hbc_figures *figures, hbc_error *error) {
    Order order = {.request = request, .figures = figures};
    fulfil_tuned(&order, explain_plans, error);
    return order.result;
}

static void precompile(Unit *unit, void *context) {
    const Order *order = context;
    const hbc_plugin *plugin = order->request->plugin->plugin;
    const Algorithm *algorithm = parse_algorithm(unit, &order->request->source);
    for (size_t i = 0; i < plugin->entry_count; i++) {
        const hbc_entry *entry = &plugin->entries[i];
        /* An earlier entry that needs no more than this one would always be taken instead. */
        bool reachable = entry_serves(unit, entry, algorithm) && features_compilable(entry->needs);
        for (const hbc_entry *earlier = plugin->entries; earlier < entry; earlier++)
            reachable = reachable && (!entry_serves(unit, earlier, algorithm) ||
                                      (earlier->needs & ~features_implied(entry->needs)));
        if (reachable)
            precompile_kernel(schedule_record(unit, order->request, algorithm, entry),
                              order->detail);
    }
}

static void precompile_for_this_machine(Unit *unit, void *context) {
    const Order *order = context;
    precompile_kernel(schedule_for(unit, order->request, true), order->detail);
}

bool hbc_precompile(const hbc_request *request, const char *folder, bool is_for_this_machine,
                    hbc_error *error) {
    return fulfil(&(Order){request, folder, NULL},
                  is_for_this_machine ? precompile_for_this_machine : precompile, error);
}
