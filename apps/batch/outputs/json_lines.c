#include "outputs.h"

#include "printable.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

int write_line(int file, const char *line) {
    /* A write is cut short when the disk fills, and only the next one says so. */
    for (size_t left = strlen(line); left > 0;) {
        ssize_t written = write(file, line, left);
        if (written < 0)
            return errno;
        line += written;
        left -= (size_t)written;
    }
    return 0;
}

/* What Jansson leaves unescaped, `printable` spells as JSON does, so the values stay the same. */
int write_json_line(int file, json_t *object) {
    char *text = allocated(json_dumps(allocated(object), JSON_COMPACT));
    char *escaped = printable(text, ONE_LINE), *line = formatted("%s\n", escaped);
    int failure = write_line(file, line);
    free(line);
    free(escaped);
    free(text);
    json_decref(object);
    return failure;
}

/* Returns 0 if the text does not start with a character. */
static size_t character_length(const char *text) {
    for (size_t length = 1; length <= strnlen(text, 4); length++) {
        json_t *character = json_stringn(text, length);
        if (character) {
            json_decref(character);
            return length;
        }
    }
    return 0;
}

json_t *json_of_text(const char *text) {
    json_t *value = json_string(text);
    if (value)
        return value;
    char *mended = allocated(calloc(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER)));
    for (char *end = mended; *text;) {
        size_t length = character_length(text);
        end = length > 0 ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT_CHARACTER);
        text += length > 0 ? length : 1;
    }
    value = json_string(mended);
    free(mended);
    return allocated(value);
}

void set_json_path(json_t *object, const char *key, const char *path) {
    json_t *shown = json_of_text(path);
    bool is_intact = strcmp(json_string_value(shown), path) == 0;
    json_object_set_new(object, key, shown);
    if (is_intact)
        return;
    char *hex_key = formatted("%s_hex", key), *hex = allocated(malloc(2 * strlen(path) + 1));
    for (size_t i = 0; path[i]; i++)
        sprintf(hex + 2 * i, "%02x", (unsigned char)path[i]);
    json_object_set_new(object, hex_key, json_string(hex));
    free(hex);
    free(hex_key);
}
