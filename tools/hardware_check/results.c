#include "peers/peers.h"
#include "system.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FORMAT_NAME "hardware-check results"

enum { FORMAT_VERSION = 1 };

static const char *const mode_names[] = {
    [FULL] = "full", [QUICK] = "quick", [EMULATED] = "emulated"};

static const Samples *kernel_seconds(const CaseResults *results, const char *schedule) {
    static const Samples none;
    for (size_t i = 0; i < results->count; i++)
        if (strcmp(results->measurements[i].schedule, schedule) == 0)
            return &results->measurements[i].kernel;
    return &none;
}

static double speedup_in(const CaseResults *results, const Ratio *ratio) {
    const Samples *own = kernel_seconds(results, ratio->schedule);
    if (strcmp(ratio->baseline, PYTORCH) == 0)
        return results->pytorch_seconds / median_of(own);
    const Samples *other = kernel_seconds(results, ratio->baseline);
    return median_ratio(other->values, own->values,
                        own->count < other->count ? own->count : other->count);
}

double mean_speedup(const CaseResults *cases, size_t count, const Ratio *ratio) {
    double logarithms = 0;
    int timed = 0;
    for (size_t i = 0; i < count; i++) {
        double speedup = speedup_in(&cases[i], ratio);
        if (isfinite(speedup)) {
            logarithms += log(speedup);
            timed++;
        }
    }
    return timed ? exp(logarithms / timed) : NAN;
}

static bool case_passed(const CaseResults *results) {
    for (size_t i = 0; i < results->count; i++)
        if (!results->measurements[i].is_peer && results->measurements[i].problem.status != HBC_OK)
            return false;
    return true;
}

bool results_passed(const Results *results) {
    for (size_t i = 0; i < results->count; i++)
        for (size_t j = 0; j < results->workloads[i].count; j++)
            if (!case_passed(&results->workloads[i].cases[j]))
                return false;
    return true;
}

void results_release(Results *results) {
    for (size_t i = 0; i < results->count; i++) {
        const WorkloadResults *one = &results->workloads[i];
        for (size_t j = 0; j < one->count; j++)
            free(one->cases[j].measurements);
        free(one->cases);
        free(one->pytorch.description);
        free(one->cublas.description);
    }
    free(results->workloads);
    machine_release(&results->machine);
}

/* Keeps letters and digits, in lower case, with a hyphen between their runs. */
static void simplify(char *name) {
    char *kept = name;
    for (const char *next = name; *next; next++)
        if (isalnum((unsigned char)*next))
            *kept++ = (char)tolower((unsigned char)*next);
        else if (isalnum((unsigned char)next[1]))
            *kept++ = '-';
    *kept = '\0';
}

char *results_path(const char *folder, const Machine *machine, Mode mode) {
    char *name =
        formatted("hardware %s %s %s", machine->processor,
                  machine->device && mode != EMULATED ? hbc_device_name(machine->device) : "",
                  mode == FULL ? "" : mode_names[mode]);
    simplify(name);
    char *path = formatted("%s/%s.json", folder, name);
    free(name);
    return path;
}

bool check_replaces_only_results(const char *path, hbc_error *error) {
    static const char opening[] = "{\n \"format\": \"" FORMAT_NAME "\",";
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    char start[sizeof opening - 1];
    FILE *file = S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    bool is_ours =
        file && fread(start, sizeof start, 1, file) == 1 && !memcmp(start, opening, sizeof start);
    if (file)
        fclose(file);
    return is_ours || hbc_fail(error, HBC_ERROR_ARGUMENT,
                               "%s is not from an earlier check; move it, or name a FILE", path);
}

/* A bare GPU host has no library for JSON, so this writes it. A key is NULL inside a list. */
typedef struct {
    FILE *stream;
    int depth;
    bool needs_comma;
} Json;

static void write_string(FILE *stream, const char *text) {
    putc('"', stream);
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (*next == '"' || *next == '\\')
            fprintf(stream, "\\%c", *next);
        else if (*next < ' ')
            fprintf(stream, "\\u%04x", *next);
        else
            putc(*next < 128 ? *next : '?', stream);
    }
    putc('"', stream);
}

static void start_value(Json *json, const char *key) {
    if (json->depth > 0)
        fprintf(json->stream, "%s\n%*s", json->needs_comma ? "," : "", json->depth, "");
    if (key) {
        write_string(json->stream, key);
        fputs(": ", json->stream);
    }
    json->needs_comma = true;
}

static void json_open(Json *json, const char *key, char bracket) {
    start_value(json, key);
    putc(bracket, json->stream);
    json->depth++;
    json->needs_comma = false;
}

static void json_close(Json *json, char bracket) {
    json->depth--;
    fprintf(json->stream, "\n%*s%c%s", json->depth, "", bracket, json->depth ? "" : "\n");
    json->needs_comma = true;
}

static void json_flag(Json *json, const char *key, bool value) {
    start_value(json, key);
    fputs(value ? "true" : "false", json->stream);
}

/* Leaves out a text that is NULL or empty. */
static void json_text(Json *json, const char *key, const char *text) {
    if (!text || !*text)
        return;
    start_value(json, key);
    write_string(json->stream, text);
}

/* Leaves out a number that is not finite. */
static void json_number(Json *json, const char *key, double number) {
    if (!isfinite(number))
        return;
    start_value(json, key);
    fprintf(json->stream, "%.6g", number);
}

static void write_machine(Json *json, const Machine *machine) {
    json_open(json, "machine", '{');
    json_text(json, "processor", machine->processor);
    json_number(json, "cores", hbc_cpu_count());
    json_text(json, "device", machine->device ? hbc_device_name(machine->device) : NULL);
    json_text(json, "device_missing", machine->no_device.message);
    json_number(json, "host_copy_bytes_per_second", machine->host_copy_rate);
    json_number(json, "upload_bytes_per_second", machine->upload_rate);
    json_number(json, "download_bytes_per_second", machine->download_rate);
    json_open(json, "schedules_missing", '{');
    for (size_t i = 0; i < machine->absent.count; i++)
        json_text(json, machine->absent.items[i], machine->obstacles.items[i]);
    json_close(json, '}');
    json_close(json, '}');
}

static void write_measurement(Json *json, const Measurement *measurement) {
    const Errors *errors = &measurement->errors;
    json_open(json, measurement->schedule, '{');
    json_flag(json, "emulated", measurement->is_emulated);
    json_flag(json, "right", measurement->problem.status == HBC_OK);
    json_text(json, "problem", measurement->problem.message);
    json_number(json, "compared", (double)errors->compared);
    if (errors->compared > 0) {
        json_number(json, "wrong", (double)errors->wrong);
        json_number(json, "largest_error", errors->largest_error);
        json_number(json, "relative_error", sqrt(errors->squared_error / errors->squared_expected));
    }
    json_number(json, "rounds",
                measurement->kernel.count ? (double)measurement->kernel.count : NAN);
    json_number(json, "kernel_seconds", median_of(&measurement->kernel));
    json_number(json, "with_copies_seconds", median_of(&measurement->with_copies));
    json_number(json, "copies_alone_seconds", measurement->copy_floor);
    json_close(json, '}');
}

static void write_rows(Json *json, const CaseResults *results, bool of_peers) {
    for (size_t i = 0; i < results->count; i++)
        if (results->measurements[i].is_peer == of_peers)
            write_measurement(json, &results->measurements[i]);
}

static void write_case_speedups(Json *json, const Workload *workload, const CaseResults *results) {
    json_open(json, "speedups", '{');
    for (const Ratio *ratio = workload->ratios; ratio->schedule; ratio++) {
        char *key = formatted("%s/%s", ratio->schedule, ratio->baseline);
        json_number(json, key, mean_speedup(results, 1, ratio));
        free(key);
    }
    json_close(json, '}');
}

static void write_case(Json *json, const Workload *workload, const CaseResults *results) {
    char *name = workload->describe(results->sizes);
    json_open(json, NULL, '{');
    json_text(json, "name", name);
    json_text(json, "checked", is_checked_whole(workload, results->sizes) ? "whole" : "sampled");
    json_open(json, "schedules", '{');
    write_rows(json, results, false);
    json_close(json, '}');
    write_rows(json, results, true);
    json_number(json, "pytorch_seconds", results->pytorch_seconds);
    if (results->is_timed)
        write_case_speedups(json, workload, results);
    json_close(json, '}');
    free(name);
}

static void write_ratio(Json *json, const WorkloadResults *results, const Ratio *ratio) {
    json_open(json, NULL, '{');
    json_text(json, "schedule", ratio->schedule);
    json_text(json, "baseline", ratio->baseline);
    json_number(json, "aim", ratio->aim > 0 ? ratio->aim : NAN);
    json_number(json, "mean_speedup", mean_speedup(results->cases, results->count, ratio));
    json_close(json, '}');
}

static void write_workload(Json *json, const WorkloadResults *results) {
    const Workload *workload = results->workload;
    json_open(json, workload->name, '{');
    json_text(json, "pytorch", results->pytorch.description);
    json_text(json, "pytorch_missing", results->pytorch.missing.message);
    json_text(json, "cublas", results->cublas.description);
    json_text(json, "cublas_missing", results->cublas.missing.message);
    json_open(json, "ratios", '[');
    for (const Ratio *ratio = workload->ratios; ratio->schedule; ratio++)
        write_ratio(json, results, ratio);
    json_close(json, ']');
    json_open(json, "cases", '[');
    for (size_t i = 0; i < results->count; i++)
        write_case(json, workload, &results->cases[i]);
    json_close(json, ']');
    json_close(json, '}');
}

bool write_results(FILE *stream, const void *content) {
    const Results *results = content;
    Json json = {.stream = stream};
    json_open(&json, NULL, '{');
    json_text(&json, "format", FORMAT_NAME);
    json_number(&json, "format_version", FORMAT_VERSION);
    json_text(&json, "hbimage", HB_VERSION);
    json_text(&json, "compiler", HB_COMPILER);
    json_text(&json, "date", date_now().text);
    json_text(&json, "mode", mode_names[results->mode]);
    json_flag(&json, "passed", results_passed(results));
    write_machine(&json, &results->machine);
    json_open(&json, "pipelines", '{');
    for (size_t i = 0; i < results->count; i++)
        write_workload(&json, &results->workloads[i]);
    json_close(&json, '}');
    json_close(&json, '}');
    return true;
}
