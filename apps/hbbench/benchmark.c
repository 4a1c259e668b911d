#include "benchmark.h"

#include "allocation.h"
#include "machine.h"
#include "results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    char *name;
    contender how;
    /* These are over the cases in which it met a peer. */
    size_t speedup_count;
    double log_speedup_sum, least_speedup;
} entered_contender;

struct benchmark {
    benchmark_rules rules;
    json_t *record;
    entered_contender *contenders;
    size_t count;
};

/* One contender in one case. */
typedef struct {
    entered_contender *of;
    finding found;
    double *seconds;   /* one for each round */
    double peak_bytes; /* or 0 */
    hbc_error problem;
} measurement;

static void append(benchmark *bench, const char *list, json_t *entry) {
    json_array_append_new(json_object_get(bench->record, list), entry);
}

static void record_contender(benchmark *bench, const char *name, role part, const char *key,
                             const char *text) {
    append(bench, "contenders",
           json_pack("{s:o, s:s, s:o}", "name", results_text(name), "role",
                     part == ROLE_PEER ? "peer" : "product", key, results_text(text)));
}

benchmark *benchmark_new(benchmark_rules rules, const char *title_format, ...) {
    va_list values;
    va_start(values, title_format);
    char *title = formatted_from(title_format, values);
    va_end(values);
    benchmark *bench = allocated(calloc(1, sizeof *bench));
    bench->rules = rules;
    bench->record = allocated(json_pack("{s:o, s:[], s:[], s:[]}", "title", results_text(title),
                                        "contenders", "cases", "summary"));
    free(title);
    return bench;
}

benchmark_rules *rules_of(benchmark *bench) {
    return &bench->rules;
}

static json_t *object_at(json_t *parent, const char *key) {
    if (!json_object_get(parent, key))
        results_set(parent, key, json_object());
    return json_object_get(parent, key);
}

void benchmark_tabulate(benchmark *bench, const char *table, const char *row, json_t *cells) {
    results_set(object_at(object_at(bench->record, "tables"), table), row, cells);
}

void benchmark_tabulate_parts(benchmark *bench, const char *case_name, const char *title,
                              json_t *parts) {
    if (!bench->rules.has_many_parts) {
        benchmark_tabulate(bench, case_name, title, parts);
        return;
    }
    json_t *table = object_at(object_at(bench->record, "tables"), case_name), *figure = NULL;
    const char *part = NULL;
    json_object_foreach(parts, part, figure) {
        results_set(object_at(table, part), title, json_incref(figure));
    }
    json_decref(parts);
}

void benchmark_enter(benchmark *bench, const char *name, const char *version, contender entered) {
    bench->contenders =
        allocated(reallocarray(bench->contenders, bench->count + 1, sizeof *bench->contenders));
    bench->contenders[bench->count++] =
        (entered_contender){formatted("%s", name), entered, .least_speedup = INFINITY};
    record_contender(bench, name, entered.role, "version", version);
}

void benchmark_list_missing(benchmark *bench, const char *name, role part, const char *reason) {
    record_contender(bench, name, part, "missing", reason);
}

bool benchmark_has(const benchmark *bench, const char *name) {
    for (size_t i = 0; i < bench->count; i++)
        if (strcmp(bench->contenders[i].name, name) == 0)
            return true;
    return false;
}

static bool is_sound(const measurement *entry) {
    return entry->problem.status == HBC_OK;
}

static bool is_timed_once(const measurement *entry) {
    return entry->found.seconds > 0;
}

static bool take_turn(const benchmark *bench, measurement *entry, const void *task,
                      double *seconds) {
    const contender *how = &entry->of->how;
    return how->time ? how->time(how->state, task, seconds, &entry->problem)
                     : time_best_of(bench->rules.calls_per_turn, how->run, how->state, task,
                                    seconds, &entry->problem);
}

static bool find_quality(const benchmark *bench, measurement *entry, const void *task) {
    const contender *how = &entry->of->how;
    hbc_error *error = &entry->problem;
    if (bench->rules.spoil)
        bench->rules.spoil(task);
    if (how->prepare && !how->prepare(how->state, task, error))
        return false;
    if (how->check)
        return how->check(how->state, task, &entry->found, error);
    bool ran =
        how->run ? how->run(how->state, task, error) : take_turn(bench, entry, task, &(double){0});
    return ran && bench->rules.judge(task, &entry->found, error);
}

static void check(const benchmark *bench, measurement *entry, const void *task) {
    standards required = bench->rules.required;
    double least =
        entry->of->how.role == ROLE_PEER ? required.least_for_peer : required.least_for_product;
    if (find_quality(bench, entry, task) && entry->found.db < least)
        hbc_fail(&entry->problem, HBC_ERROR_DATA, "wrong output: %.1f dB from float64, below %.3g",
                 entry->found.db, least);
    entry->found.db = fmin(entry->found.db, required.most);
}

/* This comes after the turns, since it leaves the heap cold. */
static void weigh(const benchmark *bench, measurement *entry, const void *task) {
    const contender *how = &entry->of->how;
    if (is_sound(entry) && how->weigh)
        how->weigh(how->state, task, &entry->peak_bytes, &entry->problem);
    if (!is_sound(entry) || !how->forget)
        return;
    how->forget(how->state);
    double before = reset_peak_memory();
    take_turn(bench, entry, task, &(double){0});
    entry->peak_bytes = before > 0 ? fmax(peak_memory_of(getpid()) - before, 1) : 0;
}

/* Each round starts one place further on, so that nobody always goes first. */
static void take_turns(const benchmark *bench, measurement *entries, size_t count,
                       const void *task) {
    for (int round = 0; round < bench->rules.rounds; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            measurement *entry = &entries[(round + turn) % count];
            if (is_timed_once(entry))
                entry->seconds[round] = entry->found.seconds;
            else if (is_sound(entry))
                take_turn(bench, entry, task, &entry->seconds[round]);
        }
    }
}

static const measurement *fastest_peer(const measurement *entries, size_t count, int rounds,
                                       double least_db) {
    const measurement *fastest = NULL;
    for (const measurement *entry = entries; entry < entries + count; entry++) {
        if (entry->of->how.role == ROLE_PEER && is_sound(entry) && entry->found.db >= least_db &&
            (!fastest || median(entry->seconds, rounds) < median(fastest->seconds, rounds)))
            fastest = entry;
    }
    return fastest;
}

static void compare(const measurement *entry, const measurement *peer, int rounds, json_t *record) {
    double speedup = median_ratio(peer->seconds, entry->seconds, rounds);
    json_object_set_new(record, "speedup", json_real(speedup));
    json_object_set_new(record, "against", results_text(peer->of->name));
    entry->of->speedup_count++;
    entry->of->log_speedup_sum += log(speedup);
    entry->of->least_speedup = fmin(entry->of->least_speedup, speedup);
}

static json_t *record_measurement(const measurement *entry, const measurement *peer, int rounds) {
    json_t *record = json_pack("{s:o}", "contender", results_text(entry->of->name));
    if (!is_sound(entry)) {
        json_object_set_new(record, "problem", results_text(entry->problem.message));
        return record;
    }
    if (entry->found.db != 0) /* a decoder alone makes nothing to score */
        json_object_set_new(record, "db", json_real(entry->found.db));
    if (*entry->found.note)
        json_object_set_new(record, "note", results_text(entry->found.note));
    if (entry->found.crop)
        json_object_set_new(record, "crop", json_string(entry->found.crop));
    if (entry->found.output_bytes > 0)
        json_object_set_new(record, "output_bytes",
                            json_integer((json_int_t)entry->found.output_bytes));
    if (entry->peak_bytes > 0)
        json_object_set_new(record, "peak_bytes", json_integer((json_int_t)entry->peak_bytes));
    json_object_set_new(record, "median_seconds", json_real(median(entry->seconds, rounds)));
    if (peer && entry->of->how.role == ROLE_PRODUCT)
        compare(entry, peer, rounds, record);
    json_t *seconds = json_array();
    for (int round = 0; round < (is_timed_once(entry) ? 1 : rounds); round++)
        json_array_append_new(seconds, json_real(entry->seconds[round]));
    json_object_set_new(record, "seconds", seconds);
    return record;
}

static void tabulate_parts(benchmark *bench, const char *case_name, const measurement *entry) {
    if (!entry->found.parts)
        return;
    char *title = formatted("%s, dB", entry->of->name);
    benchmark_tabulate_parts(bench, case_name, title, entry->found.parts);
    free(title);
}

static void set_cell(benchmark *bench, const char *title, const char *case_name,
                     const measurement *entry, double value) {
    results_set(object_at(object_at(object_at(bench->record, "tables"), title), case_name),
                entry->of->name, json_real(value));
}

static void tabulate_speedups(benchmark *bench, const char *case_name, const measurement *peer,
                              const measurement *entries, size_t count, int rounds) {
    if (peer->of->how.role != ROLE_PEER || !is_sound(peer))
        return;
    char *title = formatted("Times as fast as %s", peer->of->name);
    for (const measurement *entry = entries; entry < entries + count; entry++)
        if (entry->of->how.role == ROLE_PRODUCT && is_sound(entry))
            set_cell(bench, title, case_name, entry,
                     median_ratio(peer->seconds, entry->seconds, rounds));
    free(title);
}

static void tabulate_share(benchmark *bench, const char *title, const char *case_name, double floor,
                           const measurement *entry, int rounds) {
    if (floor > 0 && entry->of->how.role == ROLE_PRODUCT && is_sound(entry))
        set_cell(bench, title, case_name, entry, 100 * floor / median(entry->seconds, rounds));
}

static void record_case(benchmark *bench, benchmark_case one, const char *name,
                        const measurement *entries, size_t count) {
    int rounds = bench->rules.rounds;
    const measurement *peer =
        fastest_peer(entries, count, rounds, bench->rules.required.least_to_compare);
    json_t *records = json_array();
    for (const measurement *entry = entries; entry < entries + count; entry++) {
        json_array_append_new(records, record_measurement(entry, peer, rounds));
        if (bench->rules.compares_with_all)
            tabulate_speedups(bench, name, entry, entries, count, rounds);
        tabulate_share(bench, "Share of the bandwidth ceiling, %", name, one.floors.of_memory,
                       entry, rounds);
        tabulate_share(bench, "Share of the arithmetic ceiling, %", name, one.floors.of_arithmetic,
                       entry, rounds);
    }
    append(bench, "cases",
           json_pack("{s:o, s:o, s:s*}", "name", results_text(name), "measurements", records,
                     "reference_crop", one.reference_crop));
}

void benchmark_run_case(benchmark *bench, benchmark_case one, const char *name_format, ...) {
    va_list values;
    va_start(values, name_format);
    char *name = formatted_from(name_format, values);
    va_end(values);
    measurement *entries = allocated(calloc(bench->count + 1, sizeof *entries));
    size_t count = 0;
    for (size_t i = 0; i < bench->count; i++) {
        entered_contender *next = &bench->contenders[i];
        if (next->how.takes_part && !next->how.takes_part(one.task))
            continue;
        entries[count] =
            (measurement){next, .seconds = allocated(calloc(bench->rules.rounds, sizeof(double)))};
        check(bench, &entries[count], one.task);
        tabulate_parts(bench, name, &entries[count++]);
    }
    take_turns(bench, entries, count, one.task);
    for (size_t i = 0; i < count; i++)
        weigh(bench, &entries[i], one.task);
    record_case(bench, one, name, entries, count);
    for (size_t i = 0; i < count; i++) {
        free(entries[i].seconds);
        free(entries[i].found.crop);
    }
    free(entries);
    free(one.reference_crop);
    free(name);
}

/* A contender gets a mean only if it met a peer in every case. */
static void summarise(benchmark *bench, const entered_contender *entered) {
    size_t cases = json_array_size(json_object_get(bench->record, "cases"));
    if (bench->rules.has_mean && cases > 0 && entered->speedup_count == cases)
        append(bench, "summary",
               json_pack("{s:o, s:f, s:f}", "contender", results_text(entered->name),
                         "mean_speedup", exp(entered->log_speedup_sum / (double)cases),
                         "least_speedup", entered->least_speedup));
}

json_t *benchmark_finish(benchmark *bench, const hbc_error *error) {
    json_t *record = bench->record;
    for (size_t i = 0; i < bench->count; i++) {
        const entered_contender *entered = &bench->contenders[i];
        summarise(bench, entered);
        if (entered->how.release)
            entered->how.release(entered->how.state);
        free(entered->name);
    }
    free(bench->contenders);
    free(bench);
    if (error->status == HBC_OK)
        return record;
    json_decref(record);
    return NULL;
}
