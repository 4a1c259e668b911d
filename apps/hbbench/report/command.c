#include "command.h"

#include "arguments.h"
#include "atomic_file.h"
#include "comparison.h"
#include "folders.h"
#include "page.h"
#include "report.h"
#include "results.h"
#include "summary.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool check_no_report_options(const report_options *chosen, hbc_error *error) {
    return (!chosen->page_path && !chosen->wants_summary) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "%s is only for 'report FILE', with one file",
                    chosen->page_path ? "--html" : "--summary");
}

static bool check_arguments(char *const *paths, const report_options *chosen, hbc_error *error) {
    if (!paths[0] || (paths[1] && paths[2]))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "report takes one results file, or two to compare");
    if (paths[1])
        return check_no_report_options(chosen, error);
    return !are_one_file(chosen->page_path, paths[0]) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "--html %s would overwrite the results, %s",
                    chosen->page_path, paths[0]);
}

static bool save_page(const json_t *results, const char *path, hbc_error *error) {
    hbi_atomic_file file;
    hbc_error cause = {0};
    bool saved = hbi_atomic_open(&file, path, &cause);
    if (saved) {
        write_page(file.stream, results);
        saved = hbi_atomic_commit(&file, &cause);
    }
    hbi_atomic_close(&file);
    return saved || hbc_fail(error, cause.status, "cannot write %s: %s", path, cause.message);
}

static void print_everything(const json_t *results) {
    report_machine(results);
    const char *name = NULL;
    const json_t *suite = NULL;
    json_object_foreach(json_object_get(results, "suites"), name, suite) {
        report_suite(suite);
    }
}

static bool report_one(const json_t *results, const report_options *chosen, hbc_error *error) {
    if (chosen->page_path && !save_page(results, chosen->page_path, error))
        return false;
    if (chosen->wants_summary)
        print_summary(results);
    else if (!chosen->page_path)
        print_everything(results);
    return true;
}

static bool compare_with(const json_t *old_results, const char *new_path, hbc_error *error) {
    json_t *new_results = results_load(new_path, error);
    if (!new_results)
        return false;
    print_comparison(old_results, new_results);
    json_decref(new_results);
    return true;
}

static bool check_printed(hbc_error *error) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "cannot print the report: %s", strerror(errno));
}

int run_report(char *const *paths, const report_options *chosen, hbc_error *error) {
    json_t *results = check_arguments(paths, chosen, error) ? results_load(paths[0], error) : NULL;
    if (!results)
        return EXIT_USAGE;
    bool done =
        paths[1] ? compare_with(results, paths[1], error) : report_one(results, chosen, error);
    json_decref(results);
    return done && check_printed(error) ? EXIT_SUCCESS : EXIT_USAGE;
}
