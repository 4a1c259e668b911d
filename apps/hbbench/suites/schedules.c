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

/* Only a lack of memory can make this fail. */
static void renew_worker(void *state) {
    handles *own = state;
    hbi_worker_free(own->worker);
    own->worker = allocated(hbi_worker_new(own->context, own->threads, &(hbc_error){0}));
}

handles *open_handles(const char *schedule, int threads, hbc_error *error) {
    hbi_context *context = open_context(schedule, error);
    if (!context)
        return NULL;
    handles *own = allocated(malloc(sizeof *own));
    *own = (handles){context, threads};
    renew_worker(own);
    return own;
}

void close_handles(void *state) {
    handles *own = state;
    if (!own)
        return;
    hbi_convolver_free(own->convolver);
    hbi_worker_free(own->worker);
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
    how.forget = renew_worker;
    how.release = close_handles;
    benchmark_enter(bench, name, OWN_VERSION, how);
    return true;
}

void visit_schedules(const settings *chosen, hbc_plugin_visitor *visit, void *user) {
    if (chosen->schedules.count == 0)
        list_general_schedules(visit, user);
    for (size_t i = 0; i < chosen->schedules.count; i++)
        visit(chosen->schedules.items[i], NULL, user);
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
    visit_schedules(chosen, enter_methods, &(enrolment){bench, how, other_methods});
}
