#include "context.h"

#include "hbcore_tuning.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct LoadedKernel {
    const char *text;
    Constants constants;
    hbc_kernel *kernel;
    struct LoadedKernel *next;
} LoadedKernel;

struct hbi_context {
    hbc_loaded_plugin *plugin;
    hbi_notifier *notify;
    void *user;
    /* No lock guards this list, since one that is held at a fork would never be released. */
    _Atomic(LoadedKernel *) kernels;
};

hbi_context *hbi_context_open(const char *schedule, hbc_error *error) {
    hbc_loaded_plugin *plugin = hbc_plugin_open(schedule, error);
    return plugin ? hbi_context_adopt(plugin, error) : NULL;
}

hbi_context *hbi_context_open_trial(const hbc_choice *wanted, hbc_choice *found, hbc_error *error) {
    hbc_loaded_plugin *plugin = hbc_plugin_open_trial(wanted, found, error);
    return plugin ? hbi_context_adopt(plugin, error) : NULL;
}

hbi_context *hbi_context_adopt(hbc_loaded_plugin *plugin, hbc_error *error) {
    hbi_context *context = calloc(1, sizeof *context);
    if (!context) {
        hbc_plugin_close(plugin);
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    context->plugin = plugin;
    if (hbc_plugin_runs_here(plugin, error))
        return context;
    hbi_context_close(context);
    return NULL;
}

void hbi_context_close(hbi_context *context) {
    if (!context)
        return;
    for (LoadedKernel *loaded = context->kernels, *next; loaded; loaded = next) {
        next = loaded->next;
        hbc_kernel_free(loaded->kernel);
        free(loaded);
    }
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

const hbc_loaded_plugin *context_plugin(const hbi_context *context) {
    return context->plugin;
}

hbc_request hbi_context_request(hbi_context *context, hbc_request request) {
    request.plugin = context->plugin;
    return request;
}

hbc_kernel *hbi_context_load(hbi_context *context, hbc_request request, hbc_error *error) {
    request = hbi_context_request(context, request);
    return hbc_kernel_load(&request, error);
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
    loaded->kernel = hbi_context_load(context, request, error);
    if (loaded->kernel)
        return keep_kernel(context, loaded);
    free(loaded);
    return NULL;
}
