#include "results.h"

#include "json.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define FORMAT_NAME "hardware-check results"

enum { FORMAT_VERSION = 1 };

static const char *const mode_names[] = {
    [FULL] = "full", [QUICK] = "quick", [EMULATED] = "emulated"};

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

static void write_result(Json *json, const Result *result) {
    const Errors *errors = &result->errors;
    json_open(json, result->schedule, '{');
    json_flag(json, "emulated", result->is_emulated);
    json_flag(json, "right", result->problem.status == HBC_OK);
    json_text(json, "problem", result->problem.message);
    json_number(json, "compared", (double)errors->compared);
    if (errors->compared > 0) {
        json_number(json, "wrong", (double)errors->wrong);
        json_number(json, "largest_error", errors->largest_error);
        json_number(json, "relative_error", sqrt(errors->squared_error / errors->squared_expected));
    }
    json_number(json, "rounds", result->kernel.count ? (double)result->kernel.count : NAN);
    json_number(json, "kernel_seconds", median(result->kernel));
    json_number(json, "with_copies_seconds", median(result->with_copies));
    json_number(json, "copies_alone_seconds", result->copy_floor);
    json_close(json, '}');
}

static void write_rows(Json *json, const Trial *trial, bool of_peers) {
    for (size_t i = 0; i < trial->result_count; i++)
        if (trial->results[i].is_peer == of_peers)
            write_result(json, &trial->results[i]);
}

static void write_case_speedups(Json *json, const Subject *subject, const Trial *trial) {
    json_open(json, "speedups", '{');
    for (const Ratio *ratio = subject->ratios; ratio < subject->ratios + subject->ratio_count;
         ratio++) {
        char *key = formatted("%s/%s", ratio->schedule, ratio->baseline);
        json_number(json, key, trial_speedup(trial, ratio));
        free(key);
    }
    json_close(json, '}');
}

static void write_trial(Json *json, const Subject *subject, const Trial *trial) {
    char *name = subject->describe(trial->sizes);
    json_open(json, NULL, '{');
    json_text(json, "name", name);
    json_text(json, "checked", is_checked_whole(subject, trial->sizes) ? "whole" : "sampled");
    json_open(json, "schedules", '{');
    write_rows(json, trial, false);
    json_close(json, '}');
    write_rows(json, trial, true);
    json_number(json, "pytorch_seconds", trial->pytorch_seconds);
    if (trial->is_timed)
        write_case_speedups(json, subject, trial);
    json_close(json, '}');
    free(name);
}

static void write_ratio(Json *json, const Study *study, const Ratio *ratio) {
    json_open(json, NULL, '{');
    json_text(json, "schedule", ratio->schedule);
    json_text(json, "baseline", ratio->baseline);
    json_number(json, "aim", ratio->aim > 0 ? ratio->aim : NAN);
    json_number(json, "mean_speedup", study_speedup(study, ratio));
    json_close(json, '}');
}

static void write_study(Json *json, const Study *study) {
    const Subject *subject = study->subject;
    json_open(json, subject->name, '{');
    json_text(json, "pytorch", study->pytorch);
    json_text(json, "pytorch_missing", study->no_pytorch.message);
    json_text(json, "cublas", study->cublas);
    json_text(json, "cublas_missing", study->no_cublas.message);
    json_open(json, "ratios", '[');
    for (size_t i = 0; i < subject->ratio_count; i++)
        write_ratio(json, study, &subject->ratios[i]);
    json_close(json, ']');
    json_open(json, "cases", '[');
    for (size_t i = 0; i < study->trial_count; i++)
        write_trial(json, subject, &study->trials[i]);
    json_close(json, ']');
    json_close(json, '}');
}

void write_results(FILE *stream, const Machine *machine, Mode mode, bool passed,
                   const Study *studies, size_t count) {
    char date[sizeof "2000-01-01T00:00:00Z"];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&(time_t){time(NULL)}));
    Json json = {.stream = stream};
    json_open(&json, NULL, '{');
    json_text(&json, "format", FORMAT_NAME);
    json_number(&json, "format_version", FORMAT_VERSION);
    json_text(&json, "hbimage", HB_VERSION);
    json_text(&json, "compiler", HB_COMPILER);
    json_text(&json, "date", date);
    json_text(&json, "mode", mode_names[mode]);
    json_flag(&json, "passed", passed);
    write_machine(&json, machine);
    json_open(&json, "pipelines", '{');
    for (size_t i = 0; i < count; i++)
        write_study(&json, &studies[i]);
    json_close(&json, '}');
    json_close(&json, '}');
}
