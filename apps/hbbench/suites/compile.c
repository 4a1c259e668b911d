/* How long hbcore takes over each built-in pipeline, under each schedule, whether it runs here or
 * not. The C compiler is left out. */
#include "suites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_ROUNDS = 3 };

/* Gives the best of the rounds, which must all write the same text, or NAN if they fail. */
static double milliseconds_for(const hbc_request *request, const char *last_pass, int rounds,
                               hbc_error *error) {
    char *first = hbc_emit(request, last_pass, error);
    double best = INFINITY;
    for (int round = 0; round < rounds && error->status == HBC_OK; round++) {
        double start = seconds_now();
        char *text = hbc_emit(request, last_pass, error);
        best = fmin(best, seconds_now() - start);
        if (text && strcmp(text, first) != 0)
            hbc_fail(error, HBC_ERROR_DATA, "pipeline %s gave two different texts",
                     request->source.name);
        free(text);
    }
    free(first);
    return error->status == HBC_OK ? 1000 * best : NAN;
}

static void add_name(const char *name, const char *obstacle, void *names) {
    (void)obstacle;
    list_add(names, "%s", name);
}

static json_t *row_for(const hbc_source *source, const string_list *schedules,
                       const char *last_pass, int rounds, hbc_error *error) {
    json_t *cells = json_object();
    for (size_t i = 0; i < schedules->count && error->status == HBC_OK; i++) {
        hbc_loaded_plugin *plugin = hbc_plugin_open(schedules->items[i], error);
        hbc_request request = {*source, plugin};
        if (plugin)
            json_object_set_new(cells, schedules->items[i],
                                json_real(milliseconds_for(&request, last_pass, rounds, error)));
        hbc_plugin_close(plugin);
    }
    return cells;
}

json_t *run_compile_suite(const settings *chosen, hbc_error *error) {
    static const struct {
        const char *title, *last_pass;
    } tables[] = {{"Lowering and selection, ms", "flatten"}, {"With the C written, ms", NULL}};
    string_list all = {0};
    hbc_plugin_list(add_name, &all);
    benchmark *bench =
        benchmark_new((benchmark_rules){0}, "Compiling: each pipeline with its default constants");
    for (size_t i = 0; i < HBC_COUNT(tables); i++)
        for (size_t number = 0; hbi_builtin_pipeline(number); number++)
            benchmark_tabulate(bench, tables[i].title, hbi_builtin_pipeline(number)->name,
                               row_for(hbi_builtin_pipeline(number),
                                       chosen->schedules.count ? &chosen->schedules : &all,
                                       tables[i].last_pass, rounds_or(chosen, USUAL_ROUNDS),
                                       error));
    list_free(&all);
    return benchmark_finish(bench, error);
}
