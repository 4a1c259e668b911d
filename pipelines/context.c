#include "context.h"

#include "tuning/choice.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct LoadedKernel {
    const char *text;
    Constants constants;
    hbc_kernel *kernel;
    struct LoadedKernel *next;
} LoadedKernel;

struct hbi_context {
    hbc_loaded_plugin *plugin;
    bool is_auto;
    hbi_choice *tuning;  /* this machine's, if the schedule is `auto` */
    OpenChoice *choices; /* those of the tuning, or the one on trial */
    size_t choice_count;
    hbi_choice *found; /* set only in a trial */
    hbi_notifier *notify;
    void *user;
    /* No lock guards this list, since one that is held at a fork would never be released. */
    _Atomic(LoadedKernel *) kernels;
};

static bool open_choices(hbi_context *context, const hbi_choice *choices, size_t count,
                         hbc_error *error) {
    context->choices = count ? calloc(count, sizeof *context->choices) : NULL;
    if (count && !context->choices)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    for (; context->choice_count < count; context->choice_count++)
        choice_open(&context->choices[context->choice_count], &choices[context->choice_count]);
    return true;
}

static bool read_tuning(hbi_context *context, hbc_error *error) {
    hbi_tuning tuning;
    if (!hbi_tuning_read(&tuning, error))
        return false;
    context->tuning = tuning.choices;
    return open_choices(context, tuning.choices, tuning.count, error);
}

hbi_context *hbi_context_open(const char *schedule, hbc_error *error) {
    hbi_context *context = calloc(1, sizeof *context);
    if (!context) {
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    context->is_auto = !schedule || !strcmp(schedule, "auto");
    context->plugin = hbc_plugin_open(schedule, error);
    if (context->plugin && hbc_plugin_runs_here(context->plugin, error) &&
        (!context->is_auto || read_tuning(context, error)))
        return context;
    hbi_context_close(context);
    return NULL;
}

hbi_context *hbi_context_open_trial(const hbi_choice *wanted, hbi_choice *found, hbc_error *error) {
    if (!strcmp(wanted->schedule, "auto")) {
        hbc_fail(error, HBC_ERROR_ARGUMENT, "a trial needs a schedule other than auto");
        return NULL;
    }
    hbi_context *context = hbi_context_open(wanted->schedule, error);
    if (!context || !open_choices(context, wanted, 1, error)) {
        hbi_context_close(context);
        return NULL;
    }
    context->found = found;
    return context;
}

void hbi_context_close(hbi_context *context) {
    if (!context)
        return;
    for (LoadedKernel *loaded = context->kernels, *next; loaded; loaded = next) {
        next = loaded->next;
        hbc_kernel_free(loaded->kernel);
        free(loaded);
    }
    for (size_t i = 0; i < context->choice_count; i++)
        hbc_plugin_close(context->choices[i].plugin);
    free(context->choices);
    free(context->tuning);
    hbc_plugin_close(context->plugin);
    free(context);
}

void hbi_context_set_notifier(hbi_context *context, hbi_notifier *notify, void *user) {
    context->notify = notify;
    context->user = user;
}

const char *hbi_context_schedule(const hbi_context *context) {
    return hbc_plugin_name(context->plugin);
}

bool context_is_portable(const hbi_context *context) {
    return !strcmp(hbi_context_schedule(context), "portable") ||
           !(hbc_cpu_features() & HBC_CPU_AVX2);
}

static void notify(const hbi_context *context, const char *what, const hbc_request *request,
                   const hbc_error *cause) {
    char message[2 * sizeof cause->message];
    snprintf(message, sizeof message, "%s %s: %s", request->source.name, what, cause->message);
    if (context->notify)
        context->notify(message, context->user);
}

/* A tuning only saves time, so where it can no longer be followed the defaults serve. */
static void notify_untuned(const hbi_context *context, const hbc_request *request,
                           const hbc_error *cause) {
    notify(context, "runs with the default settings, since its tuning cannot be followed", request,
           cause);
}

static const OpenChoice *choice_for(const hbi_context *context, const hbc_request *request) {
    for (size_t i = 0; i < context->choice_count && is_left_to_tuning(request); i++)
        if (context->found || choice_is_for(context->choices[i].choice, request))
            return &context->choices[i];
    return NULL;
}

hbc_request hbi_context_request(hbi_context *context, hbc_request request) {
    const OpenChoice *choice = choice_for(context, &request);
    request.plugin = context->plugin;
    hbc_error cause = {0};
    if (choice && !choice_apply(choice, &request, NULL, &cause))
        notify_untuned(context, &request, &cause);
    return request;
}

static hbc_kernel *load_under(const char *schedule, hbc_request request, hbc_error *error) {
    hbc_loaded_plugin *plugin = hbc_plugin_open(schedule, error);
    request.plugin = plugin;
    hbc_kernel *kernel = plugin ? hbc_kernel_load(&request, error) : NULL;
    hbc_plugin_close(plugin);
    return kernel;
}

/* A package has the rarer kernels for `portable` alone, which runs on any processor. */
static hbc_kernel *load_portable(hbc_request request) {
    request.on_compile = NULL;
    return load_under("portable", request, &(hbc_error){0});
}

static hbc_kernel *load_untuned(hbi_context *context, hbc_request request, hbc_error *error) {
    hbc_error cause = {0};
    request.plugin = context->plugin;
    hbc_kernel *kernel = hbc_kernel_load(&request, &cause);
    if (kernel)
        return kernel;
    bool is_built_in = !request.source.path && !request.source.binding_count;
    if (cause.status == HBC_ERROR_COMPILER && context->is_auto && is_built_in)
        kernel = load_portable(request);
    if (kernel)
        notify(context, "runs the slower portable kernel", &request, &cause);
    else
        hbc_fail(error, cause.status, "%s", cause.message);
    return kernel;
}

hbc_kernel *hbi_context_load(hbi_context *context, hbc_request request, hbc_error *error) {
    const OpenChoice *choice = choice_for(context, &request);
    if (!choice)
        return load_untuned(context, request, error);
    hbc_request tuned = request;
    hbc_error cause = {0};
    hbc_kernel *kernel = choice_apply(choice, &tuned, context->found, &cause)
                             ? hbc_kernel_load(&tuned, &cause)
                             : NULL;
    if (kernel)
        return kernel;
    if (context->found) { /* A trial must not time the defaults under another name. */
        hbc_fail(error, cause.status, "%s", cause.message);
        return NULL;
    }
    notify_untuned(context, &request, &cause);
    return load_untuned(context, request, error);
}

/* Names and texts all come from the descriptors, so their addresses can be compared. */
static const hbc_kernel *find_kernel(const LoadedKernel *list, const LoadedKernel *sought) {
    for (; list; list = list->next) {
        bool is_same = list->text == sought->text;
        for (int i = 0; is_same && i < MOST_CONSTANTS; i++)
            is_same = list->constants.items[i].name == sought->constants.items[i].name &&
                      list->constants.items[i].value == sought->constants.items[i].value;
        if (is_same)
            return list->kernel;
    }
    return NULL;
}

/* Gives the kernel to use, which is another thread's if that thread was first. */
static const hbc_kernel *keep_kernel(hbi_context *context, LoadedKernel *loaded) {
    const hbc_kernel *earlier = NULL;
    while (!earlier && !atomic_compare_exchange_weak(&context->kernels, &loaded->next, loaded))
        earlier = find_kernel(loaded->next, loaded);
    if (!earlier)
        return loaded->kernel;
    hbc_kernel_free(loaded->kernel);
    free(loaded);
    return earlier;
}

const hbc_kernel *context_kernel(hbi_context *context, Variant variant, hbc_error *error) {
    LoadedKernel sought = {.next = context->kernels};
    hbc_request request = request_for_variant(NULL, variant, &sought.constants);
    sought.text = request.source.text;
    const hbc_kernel *known = find_kernel(sought.next, &sought);
    if (known)
        return known;
    LoadedKernel *loaded = malloc(sizeof *loaded);
    if (!loaded) {
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    *loaded = sought;
    bool is_left_to_auto = descriptor_named(variant.pipeline)->falls_back_on_auto &&
                           !hbc_plugin_knows(context->plugin, variant.pipeline);
    loaded->kernel = is_left_to_auto ? load_under("auto", request, error)
                                     : hbi_context_load(context, request, error);
    if (loaded->kernel)
        return keep_kernel(context, loaded);
    free(loaded);
    return NULL;
}
