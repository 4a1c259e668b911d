#include "hbc.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A byte past the limit is enough for the parser to refuse the text. */
static bool read_text(FILE *file, const char *path, char **text, hbc_error *error) {
    *text = allocated(calloc(HBC_LONGEST_TEXT + 2, 1));
    size_t length = fread(*text, 1, HBC_LONGEST_TEXT + 1, file);
    if (ferror(file))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "%s: %s", path, strerror(errno));
    if (length == 0)
        return hbc_fail(error, HBC_ERROR_DATA, "%s: the file is empty", path);
    if (strlen(*text) < length)
        return hbc_fail(error, HBC_ERROR_DATA,
                        "%s: the file is binary or UTF-16; save the pipeline as UTF-8 text", path);
    return true;
}

static char *stem_of(const char *path) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    return strndup(name, dot && dot != name ? (size_t)(dot - name) : strlen(name));
}

static bool load_file(const char *path, loaded_source *loaded, hbc_error *error) {
    FILE *file = fopen(path, "re");
    if (!file && errno == ENOENT)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "'%s' is neither a file nor a built-in pipeline; 'hbc list' names those",
                        path);
    if (!file)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "%s: %s", path, strerror(errno));
    bool has_text = read_text(file, path, &loaded->own_text, error);
    fclose(file);
    loaded->own_name = allocated(stem_of(path));
    loaded->source = (hbc_source){.name = loaded->own_name, .text = loaded->own_text, .path = path};
    return has_text;
}

const hbc_source *builtin_named(const char *name) {
    for (size_t i = 0; hbi_builtin_pipeline(i); i++)
        if (strcmp(hbi_builtin_pipeline(i)->name, name) == 0)
            return hbi_builtin_pipeline(i);
    return NULL;
}

bool source_load(const char *name_or_path, loaded_source *loaded, hbc_error *error) {
    *loaded = (loaded_source){0};
    const hbc_source *builtin = builtin_named(name_or_path);
    if (!builtin)
        return load_file(name_or_path, loaded, error);
    loaded->source = *builtin;
    return true;
}

void source_free(loaded_source *loaded) {
    free(loaded->own_name);
    free(loaded->own_text);
}
