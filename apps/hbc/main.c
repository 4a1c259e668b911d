#include "hbc.h"

#include "folders.h"
#include "printable.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool list_pipeline(const hbc_source *source, hbc_error *error) {
    hbc_pipeline *pipeline = hbc_pipeline_parse(source, error);
    if (!pipeline)
        return false;
    printf("  %s\n", source->name);
    for (size_t i = 0; i < hbc_pipeline_input_count(pipeline); i++) {
        hbc_port port = hbc_pipeline_input(pipeline, i);
        printf("    input %s: %s, rank %d\n", port.name, hbc_type_name(port.type), port.rank);
    }
    hbc_pipeline_free(pipeline);
    return true;
}

static void list_schedule(const char *name, const char *obstacle, void *user) {
    (void)user;
    char *shown = printable(name, ONE_LINE);
    char *state = printable(obstacle ? obstacle : "runs here", ONE_LINE);
    printf("  %-10s %s\n", shown, state);
    free(state);
    free(shown);
}

static bool list(hbc_error *error) {
    puts("Pipelines:");
    for (size_t i = 0; hbi_builtin_pipeline(i); i++)
        if (!list_pipeline(hbi_builtin_pipeline(i), error))
            return false;
    puts("Schedules:");
    hbc_plugin_list(list_schedule, NULL);
    return true;
}

static bool print_and_free(char *text) {
    if (!text)
        return false;
    char *shown = printable(text, KEEPING_LINES);
    fputs(shown, stdout);
    free(shown);
    free(text);
    return true;
}

static bool show(const options *chosen, const hbc_request *request, hbc_error *error) {
    return print_and_free(chosen->command == COMMAND_EMIT
                              ? hbc_emit(request, chosen->after_pass, error)
                              : hbc_explain(request, error));
}

/* Only a context follows the tuning, but it needs a schedule that runs here. A schedule that is
 * named can be shown on any machine, so that one is opened as a bare plugin. */
static bool use_schedule(const options *chosen, const hbc_source *source, hbc_error *error) {
    hbc_request request = {
        .source = *source,
        .parameters = chosen->parameters.items,
        .parameter_count = chosen->parameters.count,
        .disabled_rules = chosen->disabled_rules,
    };
    if (chosen->command == COMMAND_RUN)
        return run_compiled(chosen, request, error);
    if (chosen->schedule && strcmp(chosen->schedule, "auto") != 0) {
        hbc_loaded_plugin *plugin = hbc_plugin_open(chosen->schedule, error);
        request.plugin = plugin;
        bool is_shown = plugin && show(chosen, &request, error);
        hbc_plugin_close(plugin);
        return is_shown;
    }
    hbi_context *context = open_context(chosen, error);
    if (!context)
        return false;
    request = hbi_context_request(context, request);
    bool is_shown = show(chosen, &request, error);
    hbi_context_close(context);
    return is_shown;
}

static bool use_source(const options *chosen, hbc_source source, hbc_error *error) {
    hbc_pipeline *unbound = hbc_pipeline_parse(&source, error);
    hbc_binding *bound =
        unbound ? load_bound(unbound, chosen->bound.items, chosen->bound.count, error) : NULL;
    if (chosen->bound.count > 0) { /* A built-in pipeline may have bindings of its own. */
        source.bindings = bound;
        source.binding_count = chosen->bound.count;
    }
    source.tolerance = chosen->tolerance;
    bool done =
        bound && (chosen->interpret ? run_interpreted : use_schedule)(chosen, &source, error);
    free_bound(bound, chosen->bound.count);
    hbc_pipeline_free(unbound);
    return done;
}

static bool use_pipeline(const options *chosen, hbc_error *error) {
    loaded_source loaded;
    bool done = source_load(chosen->pipeline, &loaded, error);
    loaded.source.constants = chosen->constants.items;
    loaded.source.constant_count = chosen->constants.count;
    done = done && use_source(chosen, loaded.source, error);
    source_free(&loaded);
    return done;
}

static bool check_inputs(char *const *bindings, const char *path, hbc_error *error) {
    for (char *const *binding = bindings; binding && *binding; binding++) {
        const char *value = strchr(*binding, '=') + 1;
        if (are_one_file(strcmp(value, "-") == 0 ? "/dev/stdin" : value, path))
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "-o %s would overwrite the input %s", path,
                            *binding);
    }
    return true;
}

/* Fails if -o names, by any path, a file that the run reads. */
static bool check_nothing_overwritten(const options *chosen, hbc_error *error) {
    const char *path = chosen->output;
    if (!path || strcmp(path, "-") == 0)
        return true;
    if (!builtin_named(chosen->pipeline) && are_one_file(chosen->pipeline, path))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "-o %s would overwrite the pipeline", path);
    if (chosen->schedule && strchr(chosen->schedule, '/') && are_one_file(chosen->schedule, path))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "-o %s would overwrite the schedule", path);
    return check_inputs(chosen->bindings, path, error) &&
           check_inputs(chosen->bound.items, path, error);
}

static bool check_extension(const char *output, hbc_error *error) {
    const char *extension = output ? strrchr(basename(output), '.') : NULL;
    return !extension || strcasecmp(extension, ".npy") == 0 ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "-o %s: hbc writes only NumPy arrays, so the name must end in .npy", output);
}

static bool run_command(const options *chosen, hbc_error *error) {
    if (chosen->command == COMMAND_LIST)
        return list(error);
    if (!check_nothing_overwritten(chosen, error) || !check_extension(chosen->output, error))
        return false;
    return chosen->size.width > 0 ? run_resize(chosen, error) : use_pipeline(chosen, error);
}

static bool flush_output(hbc_error *error) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "standard output: %s", strerror(errno));
}

int main(int count, char **arguments) {
    options chosen;
    hbc_error error = {0};
    bool done = options_parse(count, arguments, &chosen, &error) && run_command(&chosen, &error) &&
                flush_output(&error);
    options_free(&chosen);
    if (done)
        return EXIT_SUCCESS;
    print_error("hbc", &error);
    bool in_a_file = error.status == HBC_ERROR_LANGUAGE || error.status == HBC_ERROR_DATA ||
                     error.status == HBC_ERROR_SYSTEM;
    return in_a_file ? EXIT_FAILURE : EXIT_USAGE;
}
