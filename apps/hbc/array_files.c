#include "hbc.h"

#include "atomic_file.h"
#include "npy.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool binds(const char *binding, const char *name) {
    size_t length = strlen(name);
    return strncmp(binding, name, length) == 0 && binding[length] == '=';
}

static bool fail_on_name(const char *fault, const char *name, const hbc_port *ports, size_t count,
                         hbc_error *error) {
    char names[sizeof error->message / 2] = "";
    for (size_t i = 0, used = 0; i < count && used < sizeof names; i++)
        used += snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", ports[i].name);
    return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s '%.*s'; the inputs are: %s", fault,
                    (int)strcspn(name, "="), name, count ? names : "none");
}

/* Returns an empty text if no binding has the name. */
static const char *value_for(const char *name, char *const *bindings) {
    for (; *bindings; bindings++)
        if (binds(*bindings, name))
            return strchr(*bindings, '=') + 1;
    return "";
}

/* Checks, before any file is read, that every binding names a port and every port has exactly one.
 */
static bool check_bindings(const hbc_port *ports, size_t count, char *const *bindings,
                           hbc_error *error) {
    for (char *const *next = bindings; *next; next++) {
        size_t i = 0;
        while (i < count && !binds(*next, ports[i].name))
            i++;
        if (i == count)
            return fail_on_name("there is no input", *next, ports, count, error);
        if (*value_for(ports[i].name, next + 1))
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "input '%s' is given twice", ports[i].name);
    }
    for (size_t i = 0; i < count; i++)
        if (!*value_for(ports[i].name, bindings))
            return fail_on_name("nothing is given for", ports[i].name, ports, count, error);
    return true;
}

static bool load_file(hbc_port port, const char *path, hbc_array *array, hbc_error *error) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!file && errno == ENOENT && port.rank == 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s=%s: that is neither a number nor a file",
                        port.name, path);
    hbc_error cause = {0};
    bool loaded = file ? hbi_npy_read(file, port.type, array, &cause)
                       : hbc_fail(&cause, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    if (file && file != stdin)
        fclose(file);
    return loaded || hbc_fail(error, cause.status, "%s=%s: %s", port.name, path, cause.message);
}

static bool load_input(hbc_port port, const char *value, hbc_array *array, hbc_error *error) {
    char *end = NULL;
    long double number = strtold(value, &end);
    if (*end)
        return load_file(port, value, array, error);
    if (port.type == HBC_F64 && isfinite((double)number)) /* rounding twice could miss by a bit */
        number = strtod(value, NULL);
    if (port.rank > 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s=%s: this input takes an .npy file",
                        port.name, value);
    *array = hbc_dense_array(NULL, port.type, 0, NULL);
    return hbi_allocate_array(array, error) &&
           (hbi_store_number(number, port.type, array->data) ||
            hbc_fail(error, HBC_ERROR_ARGUMENT, "%s=%s: its type, %s, cannot hold that", port.name,
                     value, hbc_type_name(port.type)));
}

hbc_array *load_inputs(const hbc_port *ports, size_t count, char *const *bindings,
                       hbc_error *error) {
    hbc_array *inputs = allocated(calloc(count + 1, sizeof *inputs));
    bool loaded = check_bindings(ports, count, bindings, error);
    for (size_t i = 0; loaded && i < count; i++)
        loaded = load_input(ports[i], value_for(ports[i].name, bindings), &inputs[i], error);
    if (loaded)
        return inputs;
    free_inputs(inputs, count);
    return NULL;
}

void free_inputs(hbc_array *inputs, size_t count) {
    for (size_t i = 0; inputs && i < count; i++)
        free(inputs[i].data);
    free(inputs);
}

static bool load_binding(const hbc_pipeline *pipeline, char *const *words, hbc_binding *bound,
                         hbc_error *error) {
    for (size_t i = 0; i < hbc_pipeline_input_count(pipeline); i++) {
        hbc_port port = hbc_pipeline_input(pipeline, i);
        if (!binds(*words, port.name))
            continue;
        bound->name = port.name;
        return *value_for(port.name, words + 1)
                   ? hbc_fail(error, HBC_ERROR_ARGUMENT, "input '%s' is bound twice", port.name)
                   : load_input(port, value_for(port.name, words), &bound->values, error);
    }
    return hbc_fail(error, HBC_ERROR_ARGUMENT, "--bind %s: there is no such input", *words);
}

bool check_none_bound(const hbc_pipeline *pipeline, char *const *bindings, hbc_error *error) {
    for (size_t i = 0; i < hbc_pipeline_input_count(pipeline); i++) {
        hbc_port port = hbc_pipeline_input(pipeline, i);
        if (port.is_bound && *value_for(port.name, bindings))
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "input '%s' is both bound and given",
                            port.name);
    }
    return true;
}

hbc_binding *load_bound(const hbc_pipeline *pipeline, char *const *words, size_t count,
                        hbc_error *error) {
    hbc_binding *bound = allocated(calloc(count + 1, sizeof *bound));
    bool loaded = true;
    for (size_t i = 0; loaded && i < count; i++)
        loaded = load_binding(pipeline, words + i, &bound[i], error);
    if (loaded)
        return bound;
    free_bound(bound, count);
    return NULL;
}

void free_bound(hbc_binding *bound, size_t count) {
    for (size_t i = 0; bound && i < count; i++)
        free(bound[i].values.data);
    free(bound);
}

static bool write_file(const char *path, const hbc_array *array, hbc_error *error) {
    hbi_atomic_file file;
    bool written = hbi_atomic_open(&file, path, error) &&
                   hbi_npy_write(file.stream, array, error) && hbi_atomic_commit(&file, error);
    hbi_atomic_close(&file);
    return written;
}

bool save_output(const char *path, const hbc_array *array, hbc_error *error) {
    hbc_error cause = {0};
    bool saved = strcmp(path, "-") == 0 ? hbi_npy_write(stdout, array, &cause)
                                        : write_file(path, array, &cause);
    return saved || hbc_fail(error, cause.status, "cannot write %s: %s", path, cause.message);
}
