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

json_t *json_of_hex(const char *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    char *hex = allocated(malloc(2 * size + 1));
    for (size_t i = 0; i < size; i++) {
        hex[2 * i] = digits[(uint8_t)bytes[i] >> 4];
        hex[2 * i + 1] = digits[bytes[i] & 0xf];
    }
    json_t *value = allocated(json_stringn_nocheck(hex, 2 * size));
    free(hex);
    return value;
}

void set_json_path(json_t *object, const char *key, const char *path) {
    json_t *shown = json_of_text(path);
    bool is_intact = strcmp(json_string_value(shown), path) == 0;
    json_object_set_new(object, key, shown);
    if (is_intact)
        return;
    char *hex_key = formatted("%s_hex", key);
    json_object_set_new(object, hex_key, json_of_hex(path, strlen(path)));
    free(hex_key);
}
