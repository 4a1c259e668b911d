#include "results.h"

#include "machine.h"
#include "system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char format_name[] = "hbbench results";

json_t *results_text(const char *bytes) {
    json_t *text = json_string(bytes);
    if (text)
        return text;
    char *ascii = formatted("%s", bytes);
    for (char *next = ascii; *next; next++)
        if ((unsigned char)*next > 127)
            *next = '?';
    text = json_string(ascii);
    free(ascii);
    return text;
}

void results_set(json_t *object, const char *key, json_t *value) {
    json_t *text = results_text(key);
    json_object_set_new(object, json_string_value(text), value);
    json_decref(text);
}

static json_t *fact_if_known(const char *key) {
    char *fact = processor_fact(key);
    json_t *text = fact ? results_text(fact) : NULL;
    free(fact);
    return text;
}

static json_t *describe_machine(void) {
    struct utsname system = {0};
    uname(&system);
    json_int_t memory = (json_int_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return json_pack("{s:o*, s:o*, s:o*, s:o*, s:i, s:I, s:s, s:s++}", //
                     "processor", fact_if_known("model name"),         //
                     "family", fact_if_known("cpu family"),            //
                     "model", fact_if_known("model"),                  //
                     "flags", fact_if_known("flags"),                  //
                     "cores", hbc_cpu_count(),                         //
                     "memory_bytes", memory,                           //
                     "architecture", system.machine,                   //
                     "system", system.sysname, " ", system.release);
}

json_t *results_new(void) {
    return allocated(json_pack("{s:s, s:i, s:s, s:s, s:s, s:o, s:{}}",   //
                               "format", format_name,                    //
                               "format_version", RESULTS_FORMAT_VERSION, //
                               "hbimage", HB_VERSION,                    //
                               "compiler", HB_COMPILER,                  //
                               "date", date_now().text,                  //
                               "machine", describe_machine(),            //
                               "suites"));
}

json_t *results_load(const char *path, hbc_error *error) {
    json_error_t fault;
    json_t *results = json_load_file(path, 0, &fault);
    const char *format = "";
    int version = 0;
    if (!results && json_error_code(&fault) == json_error_cannot_open_file)
        hbc_fail(error, HBC_ERROR_SYSTEM, "%s", fault.text);
    else if (!results)
        hbc_fail(error, HBC_ERROR_DATA, "%s:%d: not JSON: %s", path, fault.line, fault.text);
    else if (json_unpack(results, "{s:s, s:i, s:{}}", "format", &format, "format_version", &version,
                         "suites") != 0 ||
             strcmp(format, format_name) != 0)
        hbc_fail(error, HBC_ERROR_DATA, "%s: not a results file of hbbench", path);
    else if (version > RESULTS_FORMAT_VERSION)
        hbc_fail(error, HBC_ERROR_DATA,
                 "%s: format version %d needs a later hbbench; this one reads up to %d", path,
                 version, RESULTS_FORMAT_VERSION);
    else
        return results;
    json_decref(results);
    return NULL;
}

static bool write_results(FILE *stream, const void *results) {
    return json_dumpf(results, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(6)) == 0 &&
           putc('\n', stream) != EOF;
}

bool results_save(const json_t *results, const char *path, hbc_error *error) {
    return save_file(path, write_results, results, error);
}
