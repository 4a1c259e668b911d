#include "manifest_reader.h"

#include "allocation.h"

#include <stdint.h>
#include <stdio.h>

static bool is_row(json_t *row) {
    const char *input = NULL, *status = NULL;
    json_t *output = NULL;
    int version = 0;
    return json_unpack(row, "{ss ss so si}", "input", &input, "status", &status, "output", &output,
                       "version", &version) == 0;
}

static bool has_more(FILE *stream) {
    return ungetc(getc(stream), stream) != EOF;
}

static json_t *read_rows(const char *path, size_t most) {
    FILE *stream = fopen(path, "re");
    if (!stream)
        return NULL;
    json_t *rows = allocated(json_array());
    bool is_sound = true;
    while (is_sound && json_array_size(rows) < most && has_more(stream)) {
        json_t *row = json_loadf(stream, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL);
        is_sound = is_row(row) && getc(stream) == '\n';
        json_array_append_new(rows, row);
    }
    is_sound = is_sound && !ferror(stream);
    fclose(stream);
    if (is_sound)
        return rows;
    json_decref(rows);
    return NULL;
}

bool is_manifest(const char *path) {
    json_t *rows = read_rows(path, 1);
    bool is_sound = rows != NULL;
    json_decref(rows);
    return is_sound;
}

json_t *read_manifest(const char *path) {
    return read_rows(path, SIZE_MAX);
}
