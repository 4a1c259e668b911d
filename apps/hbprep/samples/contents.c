#include "samples.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

sidecar_file *add_sidecar(contents *held, const char *field, char *bytes, size_t size) {
    held->sidecars =
        allocated(reallocarray(held->sidecars, held->sidecar_count + 1, sizeof *held->sidecars));
    sidecar_file *added = &held->sidecars[held->sidecar_count++];
    *added = (sidecar_file){allocated(strdup(field)), bytes, size};
    return added;
}

void note_problem(contents *held, const char *format, ...) {
    if (held->problem)
        return;
    va_list arguments;
    va_start(arguments, format);
    held->problem = formatted_from(format, arguments);
    va_end(arguments);
}

const sidecar_file *sidecar_named(const contents *held, const char *field) {
    for (size_t i = 0; i < held->sidecar_count; i++)
        if (strcasecmp(held->sidecars[i].field, field) == 0)
            return &held->sidecars[i];
    return NULL;
}

char *sidecar_path(const contents *held, const sidecar_file *sidecar, const char *output) {
    if (sidecar->follows_whole_name)
        return formatted("%s.%s", output, sidecar->field);
    size_t stem = length_without_extension(output), role = held->role ? strlen(held->role) : 0;
    if (held->role && stem > role && output[stem - role - 1] == '.' &&
        strncmp(output + stem - role, held->role, role) == 0)
        stem -= role + 1;
    return formatted("%.*s.%s", (int)stem, output, sidecar->field);
}

uint64_t digest_sidecars(uint64_t digest, const contents *held) {
    for (size_t i = 0; i < held->sidecar_count; i++) {
        const sidecar_file *sidecar = &held->sidecars[i];
        digest = digest_number(digest_text(digest, sidecar->field),
                               checksum_of_bytes(sidecar->bytes, sidecar->size));
    }
    return digest;
}

void release_contents(contents *held) {
    for (size_t i = 0; i < held->sidecar_count; i++) {
        free(held->sidecars[i].field);
        free(held->sidecars[i].bytes);
    }
    free(held->sidecars);
    free(held->bytes);
    free(held->role);
    free(held->problem);
    *held = (contents){0};
}
