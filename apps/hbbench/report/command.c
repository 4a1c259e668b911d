#include "arguments.h"
#include "folders.h"
#include "report.h"
#include "results.h"
#include "system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool write_whole_page(FILE *stream, const void *results) {
    write_page(stream, results);
    return true;
}

static void print_everything(const json_t *results) {
    print_machine(results);
    const char *name = NULL;
    const json_t *suite = NULL;
    json_object_foreach(json_object_get(results, "suites"), name, suite) {
        print_suite(suite);
    }
}

static bool report_one(const json_t *results, const char *page_path, bool wants_summary,
                       hbc_error *error) {
    if (page_path && !save_file(page_path, write_whole_page, results, error))
        return false;
    if (wants_summary)
        print_summary(results);
    else if (!page_path)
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

int run_report(char *const *paths, const char *page_path, bool wants_summary, hbc_error *error) {
    if (are_one_file(page_path, paths[0])) {
        hbc_fail(error, HBC_ERROR_ARGUMENT, "--html %s would overwrite the results, %s", page_path,
                 paths[0]);
        return EXIT_USAGE;
    }
    json_t *results = results_load(paths[0], error);
    if (!results)
        return EXIT_USAGE;
    bool done = paths[1] ? compare_with(results, paths[1], error)
                         : report_one(results, page_path, wants_summary, error);
    json_decref(results);
    return done && check_printed(error) ? EXIT_SUCCESS : EXIT_USAGE;
}
