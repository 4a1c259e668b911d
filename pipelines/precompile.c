/* The build runs this to compile the built-in kernels, so that users need no C compiler. Each
 * kernel is a job of its own for a pool of threads, and goes through the kernel cache. */
#include "descriptors.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: precompile FOLDER basic|usual|all SCHEDULE...\n"
    "         compiles for these schedules the kernels that a package has for every\n"
    "         schedule, those that it has for each, or all\n"
    "       precompile FOLDER here SCHEDULE 'PIPELINE [CONSTANT=VALUE,VALUE...]...'...\n"
    "         compiles these kernels as the schedule would run them on this machine\n";

enum { MOST_JOBS = 4096, MOST_THREADS = 64 };

typedef struct {
    Constants constants;
    hbc_request request;
    char name[128];
} Job;

typedef struct {
    const char *folder;
    bool is_for_this_machine;
    Job jobs[MOST_JOBS];
    int count;
    atomic_int next;
    atomic_bool has_failed;
} Queue;

static _Noreturn void fail(const char *message) {
    fprintf(stderr, "precompile: %s\n", message);
    exit(EXIT_FAILURE);
}

static void add_job(Queue *queue, const hbc_loaded_plugin *plugin, Variant variant) {
    if (queue->count == MOST_JOBS)
        fail("there are too many kernels");
    Job *job = &queue->jobs[queue->count];
    job->request = request_for_variant(plugin, variant, &job->constants);
    const hbc_source *source = &job->request.source;
    int length =
        snprintf(job->name, sizeof job->name, "%s: %s", hbc_plugin_name(plugin), source->name);
    for (size_t i = 0; i < source->constant_count; i++)
        length += snprintf(job->name + length, sizeof job->name - length, " %s=%d",
                           source->constants[i].name, (int)source->constants[i].value);
    for (const Job *earlier = queue->jobs; earlier < job; earlier++)
        if (!strcmp(earlier->name, job->name))
            return;
    queue->count++;
}

/* Adds a job for each way to choose the values in `text`. `count` constants are set already. */
static void add_variants(Queue *queue, const hbc_loaded_plugin *plugin, Variant variant, int count,
                         const char *text) {
    char name[32];
    int length = 0;
    if (sscanf(text, " %31[^=]%n", name, &length) != 1) {
        add_job(queue, plugin, variant);
        return;
    }
    for (char *next = (char *)text + length; *next == '=' || *next == ',';) {
        variant.constants[count] = (hbc_setting){name, strtol(next + 1, &next, 10)};
        add_variants(queue, plugin, variant, count + 1, strchrnul(next, ' '));
    }
}

static Coverage coverage_needed(const char *mode, const char *schedule) {
    if (strcmp(mode, "usual") != 0)
        return !strcmp(mode, "all") ? FOR_PORTABLE : FOR_EVERY_SCHEDULE;
    return !strcmp(schedule, "portable")  ? FOR_PORTABLE
           : !strncmp(schedule, "avx", 3) ? FOR_VECTOR_UNITS
                                          : FOR_EVERY_SCHEDULE;
}

static void add_package(Queue *queue, const hbc_loaded_plugin *plugin, const char *mode) {
    Coverage least = coverage_needed(mode, hbc_plugin_name(plugin));
    const Descriptor *descriptor;
    for (size_t i = 0; (descriptor = descriptor_at(i)); i++)
        for (int j = 0; j < MOST_VARIANT_SETS; j++) {
            VariantSet set = descriptor->precompiled[j];
            if (set.constants && set.coverage >= least)
                add_variants(queue, plugin, (Variant){descriptor->source.name}, 0, set.constants);
        }
}

static void add_named(Queue *queue, const hbc_loaded_plugin *plugin, char *text) {
    const char *pipeline = strsep(&text, " ");
    add_variants(queue, plugin, (Variant){pipeline}, 0, text ? text : "");
}

static void announce(void *job) {
    printf("compiling the kernel for %s\n", ((const Job *)job)->name);
    fflush(stdout);
}

static void *take_jobs(void *shared) {
    Queue *queue = shared;
    for (int i; !queue->has_failed && (i = queue->next++) < queue->count;) {
        Job *job = &queue->jobs[i];
        job->request.on_compile = announce;
        job->request.user = job;
        hbc_error error = {0};
        if (!hbc_precompile(&job->request, queue->folder, queue->is_for_this_machine, &error)) {
            fprintf(stderr, "precompile: %s: %s\n", job->name, error.message);
            queue->has_failed = true;
        }
    }
    return NULL;
}

static void run_jobs(Queue *queue) {
    pthread_t threads[MOST_THREADS];
    int count = 0;
    while (count < MOST_THREADS && count + 1 < hbc_cpu_count() &&
           pthread_create(&threads[count], NULL, take_jobs, queue) == 0)
        count++;
    take_jobs(queue);
    while (count > 0)
        pthread_join(threads[--count], NULL);
}

static hbc_loaded_plugin *open_schedule(const char *name) {
    hbc_error error = {0};
    hbc_loaded_plugin *plugin = hbc_plugin_open(name, &error);
    if (!plugin)
        fail(error.message);
    return plugin;
}

int main(int count, char **arguments) {
    static Queue queue;
    const char *mode = count > 3 ? arguments[2] : "";
    queue.folder = arguments[1];
    queue.is_for_this_machine = !strcmp(mode, "here");
    if (queue.is_for_this_machine) {
        const hbc_loaded_plugin *plugin = open_schedule(arguments[3]);
        for (int i = 4; i < count; i++)
            add_named(&queue, plugin, arguments[i]);
    } else if (!strcmp(mode, "basic") || !strcmp(mode, "usual") || !strcmp(mode, "all")) {
        for (int i = 3; i < count; i++)
            add_package(&queue, open_schedule(arguments[i]), mode);
    } else {
        fputs(usage, stderr);
        return 2;
    }
    run_jobs(&queue);
    return queue.has_failed;
}
