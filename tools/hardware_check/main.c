#include "command_line.h"
#include "hardware_check.h"
#include "printable.h"
#include "system.h"

#include <stdlib.h>
#include <string.h>

enum { FULL_COPY_BYTES = 256 << 20, QUICK_COPY_BYTES = 1 << 20 };

typedef struct {
    bool is_quick;
    string_list only; /* names of workloads; none stands for all */
} Settings;

static bool add_workload(void *settings, const char *name, hbc_error *error) {
    list_add(&((Settings *)settings)->only, "%s", name);
    return workload_named(name) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--only needs the name of a pipeline, not '%s'; --help lists them", name);
}

static listed_word list_workload(size_t index) {
    return (listed_word){workload_at(index) ? workload_at(index)->name : NULL};
}

static const option_spec options[] = {
    {0, "quick", NULL, "only the small cases, each timed once", AS_FLAG(Settings, is_quick)},
    {0, "only", "NAME", "only %s; may repeat", .set = add_workload, .words = list_workload,
     .repeats = true},
};

static const usage_spec usage = {.operands = "[--quick] [--only NAME]... [FILE]"};

static const program_spec program = {
    "tools/hardware-check",
    &usage,
    1,
    "Checks every schedule that this machine can run, and times it.\n"
    "The results go to FILE, or to a file in results/ named after the hardware.\n"
    "Under tools/emulate it checks small cases, and times nothing.",
    "Exit status: 0, all were right; 1, one failed or was wrong; 2, bad usage or set-up.",
    {{options, HBC_COUNT(options)}},
};

static bool check_operands(const Settings *settings, char **operands, hbc_error *error) {
    if (operands[0] && (operands[1] || !*operands[0]))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "'%s' is not expected; --help shows the usage",
                        operands[operands[1] != NULL]);
    return operands[0] || settings->only.count == 0 ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--only needs a FILE, so as not to replace the results of a whole run");
}

static bool is_chosen(const Settings *settings, const Workload *workload) {
    for (size_t i = 0; i < settings->only.count; i++)
        if (strcmp(settings->only.items[i], workload->name) == 0)
            return true;
    return settings->only.count == 0;
}

static bool measure_all(const Settings *settings, Results *results, hbc_error *error) {
    size_t copy_bytes = results->mode == FULL ? FULL_COPY_BYTES : QUICK_COPY_BYTES;
    if (results->mode != EMULATED && !machine_measure_copies(&results->machine, copy_bytes, error))
        return false;
    print_machine(&results->machine);
    for (size_t i = 0; workload_at(i); i++)
        if (is_chosen(settings, workload_at(i)) &&
            !measure_workload(results, workload_at(i), error))
            return false;
    return true;
}

static int measure_and_save(const Settings *settings, Results *results, const char *path,
                            hbc_error *error) {
    if (!save_file(path, NULL, NULL, error))
        return EXIT_USAGE;
    if (!measure_all(settings, results, error) || !save_file(path, write_results, results, error))
        return EXIT_FAILURE;
    char *shown = printable(path, ONE_LINE);
    printf("\n%s. The results are in %s\n", results_passed(results) ? "Passed" : "FAILED", shown);
    free(shown);
    return results_passed(results) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* `named_path` may be NULL. Returns the exit status. */
static int run(const Settings *settings, const char *named_path, hbc_error *error) {
    Results results = {machine_inspect(), settings->is_quick ? QUICK : FULL};
    if (hbc_emulated())
        results.mode = EMULATED;
    char *path = named_path ? formatted("%s", named_path)
                            : results_path(RESULTS_FOLDER, &results.machine, results.mode);
    int status = named_path || check_replaces_only_results(path, error)
                     ? measure_and_save(settings, &results, path, error)
                     : EXIT_USAGE;
    results_release(&results);
    free(path);
    return status;
}

int main(int count, char **arguments) {
    Settings settings = {0};
    command_line line;
    hbc_error error = {0};
    bool is_sound = parse_command_line(&program, count, arguments, &settings, &line, &error) &&
                    check_operands(&settings, line.operands, &error);
    int status = is_sound ? run(&settings, line.operands[0], &error) : EXIT_USAGE;
    if (error.status != HBC_OK)
        print_error("hardware_check", &error);
    release_command_line(&line);
    list_free(&settings.only);
    return status;
}
