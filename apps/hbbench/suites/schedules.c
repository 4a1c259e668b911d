#include "machine.h"
#include "printable.h"
#include "suites.h"

#include <stdlib.h>

hbi_context *open_context(const char *schedule, hbc_error *error) {
    hbi_context *context = hbi_context_open(schedule, error);
    if (context)
        hbi_context_set_notifier(context, print_notice, "hbbench");
    return context;
}

/* Only a lack of memory can make these fail. */
static void make_handles(handles *own) {
    hbc_error error = {0};
    own->resizer = allocated(hbi_resizer_new(own->context, own->threads, &error));
    own->exact_resizer = allocated(hbi_exact_resizer_new(own->context, own->threads, &error));
    own->fine_resizer = allocated(hbi_fine_resizer_new(own->context, own->threads, &error));
    own->filterer = allocated(hbi_filterer_new(own->context, own->threads, &error));
    own->thumbnailer = allocated(hbi_thumbnailer_new(own->context, own->threads, &error));
}

static void free_handles(const handles *own) {
    hbi_thumbnailer_free(own->thumbnailer);
    hbi_filterer_free(own->filterer);
    hbi_fine_resizer_free(own->fine_resizer);
    hbi_exact_resizer_free(own->exact_resizer);
    hbi_resizer_free(own->resizer);
}

static void renew_handles(void *state) {
    free_handles(state);
    make_handles(state);
}

handles *open_handles(const char *schedule, int threads, hbc_error *error) {
    hbi_context *context = open_context(schedule, error);
    if (!context)
        return NULL;
    handles *own = allocated(malloc(sizeof *own));
    *own = (handles){context, threads};
    make_handles(own);
    return own;
}

void close_handles(void *state) {
    handles *own = state;
    if (!own)
        return;
    hbi_convolver_free(own->convolver);
    free_handles(own);
    hbi_context_close(own->context);
    free(own);
}

bool enter_schedule(benchmark *bench, const char *name, const char *schedule, int method,
                    contender how, hbc_error *error) {
    handles *own = open_handles(schedule, 1, error);
    if (!own)
        return false;
    own->method = method;
    how.state = own;
    how.forget = renew_handles;
    how.release = close_handles;
    benchmark_enter(bench, name, OWN_VERSION, how);
    return true;
}

typedef struct {
    benchmark *bench;
    contender how;
    const char *const *other_methods;
} enrolment;

static void enter_methods(const char *schedule, const char *obstacle, void *user) {
    const enrolment *all = user;
    hbc_error cause = {0};
    bool entered = !obstacle && enter_schedule(all->bench, schedule, schedule, 0, all->how, &cause);
    for (int i = 0; entered && all->other_methods && all->other_methods[i]; i++) {
        char *name = formatted("%s %s", schedule, all->other_methods[i]);
        entered = enter_schedule(all->bench, name, schedule, i + 1, all->how, &cause);
        free(name);
    }
    if (!entered)
        benchmark_list_missing(all->bench, schedule, ROLE_PRODUCT,
                               obstacle ? obstacle : cause.message);
}

void enter_schedules(benchmark *bench, const settings *chosen, contender how,
                     const char *const *other_methods) {
    enrolment all = {bench, how, other_methods};
    if (chosen->schedules.count == 0)
        list_general_schedules(enter_methods, &all);
    for (size_t i = 0; i < chosen->schedules.count; i++)
        enter_methods(chosen->schedules.items[i], NULL, &all);
}
