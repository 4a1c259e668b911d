#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Quality and size have no spread, so any change counts that is large enough to show. */
static const double least_change_in_db = 0.1, least_share_of_size = 0.001;

/* The same thing in both runs. */
typedef struct {
    const json_t *before, *after;
} pair;

static pair pair_at(pair parents, const char *key) {
    return (pair){json_object_get(parents.before, key), json_object_get(parents.after, key)};
}

static bool texts_differ(pair objects, const char *key) {
    return strcmp(text_at(objects.before, key), text_at(objects.after, key)) != 0;
}

static char *describe_fact(const json_t *value) {
    if (json_is_number(value))
        return formatted("%.15g", json_number_value(value));
    return formatted("%s", json_is_string(value) ? json_string_value(value) : "unknown");
}

static void warn_if_unlike(string_list *warnings, const char *subject, pair objects,
                           const char *key) {
    pair facts = pair_at(objects, key);
    char *before = describe_fact(facts.before), *after = describe_fact(facts.after);
    if (strcmp(before, after) != 0)
        list_add(warnings, "The %s differ: %s was %s, and is %s", subject, key, before, after);
    free(before);
    free(after);
}

static void warn_of_peers(string_list *warnings, const char *suite_name, pair suites) {
    pair contenders = pair_at(suites, "contenders"), peer = {0};
    size_t index = 0;
    json_array_foreach(contenders.after, index, peer.after) {
        const char *name = text_at(peer.after, "name");
        peer.before = entry_named(contenders.before, "name", name);
        if (!is_product(suites.after, name) && optional_text_at(peer.before, "version") &&
            optional_text_at(peer.after, "version") && texts_differ(peer, "version"))
            list_add(warnings, "%s: the version of %s was %s, and is %s", suite_name, name,
                     text_at(peer.before, "version"), text_at(peer.after, "version"));
    }
}

static void print_warnings(pair results) {
    static const char *const facts[] = {"processor", "architecture", "family",
                                        "model",     "cores",        "system"};
    string_list warnings = {0};
    for (size_t i = 0; i < HBC_COUNT(facts); i++)
        warn_if_unlike(&warnings, "machines", pair_at(results, "machine"), facts[i]);
    if (texts_differ(pair_at(results, "machine"), "flags"))
        list_add(&warnings, "The machines differ in their processors' flags");
    warn_if_unlike(&warnings, "builds", results, "compiler");
    const char *name = NULL;
    pair suites = {0};
    json_object_foreach(json_object_get(results.after, "suites"), name, suites.after) {
        suites.before = json_object_get(json_object_get(results.before, "suites"), name);
        warn_of_peers(&warnings, name, suites);
        /* A title holds the sizes, which the names of the cases may not. */
        if (suites.before && texts_differ(suites, "title"))
            list_add(&warnings, "%s: the work was \"%s\", and is \"%s\"", name,
                     text_at(suites.before, "title"), text_at(suites.after, "title"));
    }
    finish_list("Warnings", &warnings);
}

/* One round says nothing of the spread. */
static const char *verdict(spread before, spread after, const char *if_lower,
                           const char *if_higher) {
    if (before.rounds < 2 || after.rounds < 2)
        return "";
    if (after.most < before.least)
        return if_lower;
    return after.least > before.most ? if_higher : "";
}

static void add_change(markdown_table *table, figure before, figure after, const char *mark) {
    if (strcmp(before.text, after.text) == 0)
        list_add(&table->cells, "%s", after.text);
    else
        list_add(&table->cells, "%s to %s%s", *before.text ? before.text : "none",
                 *after.text ? after.text : "none", mark);
}

static void add_times(markdown_table *table, pair measurements) {
    spread before = milliseconds_of(measurements.before),
           after = milliseconds_of(measurements.after);
    ADD_CELLS(table, has_failed(measurements.before) ? "failed" : rounded(before.median).text,
              has_failed(measurements.after) ? "failed" : rounded(after.median).text);
    double percent = (after.median / before.median - 1) * 100;
    if (isfinite(percent))
        list_add(&table->cells, "%+.1f%%%s", percent, verdict(before, after, " FASTER", " SLOWER"));
    else if (has_failed(measurements.before) != has_failed(measurements.after))
        ADD_CELLS(table, has_failed(measurements.after) ? "BROKEN" : "MENDED");
    else
        ADD_CELLS(table, "");
}

static void add_speedups(markdown_table *table, pair measurements, pair cases) {
    spread before = speedup_of(measurements.before, cases.before);
    spread after = speedup_of(measurements.after, cases.after);
    bool has_another_peer =
        !isnan(before.median) && !isnan(after.median) && texts_differ(measurements, "against");
    add_change(table, fixed(before.median, 2), fixed(after.median, 2),
               has_another_peer ? ", another peer" : verdict(before, after, " WORSE", " BETTER"));
}

static void add_qualities(markdown_table *table, pair measurements) {
    double before = number_at(measurements.before, "db"),
           after = number_at(measurements.after, "db");
    const char *direction = after > before ? " BETTER" : " WORSE";
    add_change(table, fixed(before, 1), fixed(after, 1),
               fabs(after - before) >= least_change_in_db ? direction : "");
}

static void add_sizes(markdown_table *table, pair measurements) {
    double before = output_kilobytes_of(measurements.before),
           after = output_kilobytes_of(measurements.after);
    const char *direction = after > before ? " LARGER" : " SMALLER";
    add_change(table, rounded(before), rounded(after),
               fabs(after / before - 1) >= least_share_of_size ? direction : "");
}

static void add_case(markdown_table *table, const char *suite_name, pair cases) {
    size_t index = 0;
    pair measurements = {0};
    json_array_foreach(json_object_get(cases.after, "measurements"), index, measurements.after) {
        const char *contender = text_at(measurements.after, "contender");
        measurements.before = measurement_of(cases.before, contender);
        if (!measurements.before)
            continue;
        ADD_CELLS(table, suite_name, text_at(cases.after, "name"), contender);
        add_times(table, measurements);
        add_speedups(table, measurements, cases);
        add_qualities(table, measurements);
        add_sizes(table, measurements);
    }
}

static const json_t *same_case(const json_t *other_suite, const json_t *one_case) {
    return entry_named(json_object_get(other_suite, "cases"), "name", text_at(one_case, "name"));
}

static void print_changes(pair results) {
    markdown_table table = {"lllrrllll"};
    ADD_CELLS(&table, "Suite", "Case", "Contender", "Old ms", "New ms", "Time", "Speed-up", "dB",
              "Output kB");
    const char *name = NULL;
    const json_t *suite = NULL;
    json_object_foreach(json_object_get(results.after, "suites"), name, suite) {
        const json_t *old_suite = json_object_get(json_object_get(results.before, "suites"), name);
        size_t index = 0;
        const json_t *one_case = NULL;
        json_array_foreach(json_object_get(suite, "cases"), index, one_case) {
            add_case(&table, name, (pair){same_case(old_suite, one_case), one_case});
        }
    }
    printf("\n## Changes\n\n");
    if (table.cells.count > strlen(table.alignments)) {
        printf("Capitals mark a change beyond the spread of the rounds.\n\n");
        finish_table(&table);
    } else {
        printf("No measurement is in both runs.\n");
        list_free(&table.cells);
    }
}

static void list_lone_measurements(string_list *lone, const char *suite_name,
                                   const json_t *one_case, const json_t *other_case) {
    size_t index = 0;
    const json_t *measurement = NULL;
    json_array_foreach(json_object_get(one_case, "measurements"), index, measurement) {
        const char *contender = text_at(measurement, "contender");
        if (!measurement_of(other_case, contender))
            list_add(lone, "%s, %s: %s", suite_name, text_at(one_case, "name"), contender);
    }
}

static void list_lone_cases(string_list *lone, const char *suite_name, const json_t *suite,
                            const json_t *other_suite) {
    size_t index = 0;
    const json_t *one_case = NULL;
    json_array_foreach(json_object_get(suite, "cases"), index, one_case) {
        const json_t *other_case = same_case(other_suite, one_case);
        if (other_case)
            list_lone_measurements(lone, suite_name, one_case, other_case);
        else
            list_add(lone, "%s, %s: the whole case", suite_name, text_at(one_case, "name"));
    }
}

static void print_only_in(const char *heading, const json_t *results, const json_t *other) {
    string_list lone = {0};
    const char *name = NULL;
    const json_t *suite = NULL;
    json_object_foreach(json_object_get(results, "suites"), name, suite) {
        const json_t *other_suite = json_object_get(json_object_get(other, "suites"), name);
        if (other_suite)
            list_lone_cases(&lone, name, suite, other_suite);
        else
            list_add(&lone, "%s: the whole suite", name);
    }
    finish_list(heading, &lone);
}

static void print_runs(pair results) {
    markdown_table table = {"lll"};
    ADD_CELLS(&table, "Run", "hbimage", "Date");
    ADD_CELLS(&table, "Old", text_at(results.before, "hbimage"), text_at(results.before, "date"));
    ADD_CELLS(&table, "New", text_at(results.after, "hbimage"), text_at(results.after, "date"));
    finish_table(&table);
}

void print_comparison(const json_t *old_results, const json_t *new_results) {
    pair results = {old_results, new_results};
    print_runs(results);
    print_warnings(results);
    print_changes(results);
    print_only_in("Only in the old run", old_results, new_results);
    print_only_in("Only in the new run", new_results, old_results);
}
