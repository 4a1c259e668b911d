#include "contents.h"

#include "json_lines.h"
#include "labels.h"
#include "naming.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

batch_companion *add_companion(contents *held, const char *field, char *bytes, size_t size) {
    held->companions = allocated(
        reallocarray(held->companions, held->companion_count + 1, sizeof *held->companions));
    batch_companion *added = &held->companions[held->companion_count++];
    *added = (batch_companion){allocated(strdup(field)), bytes, size};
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

const batch_companion *companion_named(const contents *held, const char *field) {
    for (size_t i = 0; i < held->companion_count; i++)
        if (strcasecmp(held->companions[i].field, field) == 0)
            return &held->companions[i];
    return NULL;
}

char *companion_path(const contents *held, const batch_companion *companion, const char *output) {
    if (companion->follows_whole_name)
        return formatted("%s.%s", output, companion->field);
    size_t stem = length_without_extension(output), role = held->role ? strlen(held->role) : 0;
    if (held->role && stem > role && output[stem - role - 1] == '.' &&
        strncmp(output + stem - role, held->role, role) == 0)
        stem -= role + 1;
    return formatted("%.*s.%s", (int)stem, output, companion->field);
}

static json_t *json_of_hex(const batch_companion *companion) {
    static const char digits[] = "0123456789abcdef";
    char *hex = allocated(malloc(2 * companion->size + 1));
    for (size_t i = 0; i < companion->size; i++) {
        hex[2 * i] = digits[(uint8_t)companion->bytes[i] >> 4];
        hex[2 * i + 1] = digits[companion->bytes[i] & 0xf];
    }
    json_t *value = allocated(json_stringn_nocheck(hex, 2 * companion->size));
    free(hex);
    return value;
}

/* Takes the value. */
static void quote(json_t *quoted, const char *group, const char *field, json_t *value) {
    if (!json_object_get(quoted, group))
        json_object_set_new(quoted, group, json_object());
    char *lower = allocated(strdup(field));
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    json_t *key = json_of_text(lower);
    json_object_set_new(json_object_get(quoted, group), json_string_value(key), value);
    json_decref(key);
    free(lower);
}

/* A caption that is not quite text is there as text too, for the reader who looks only there. */
static void quote_companion(json_t *quoted, const batch_companion *companion) {
    const char *field = companion->field;
    json_t *text =
        strlen(companion->bytes) == companion->size ? json_string(companion->bytes) : NULL;
    if (!text)
        quote(quoted, "companions_hex", field, json_of_hex(companion));
    if (!text && (strcasecmp(field, "txt") == 0 || strcasecmp(field, "json") == 0))
        text = json_of_text(companion->bytes);
    if (text)
        quote(quoted, "companions", field, text);
}

json_t *quote_companions(const contents *held) {
    json_t *quoted = NULL;
    for (size_t i = 0; i < held->companion_count; i++) {
        const batch_companion *companion = &held->companions[i];
        if (strcasecmp(companion->field, BATCH_LABEL_FIELD) == 0 &&
            class_number_in(companion->bytes, companion->size) != BATCH_NO_LABEL)
            continue;
        quoted = quoted ? quoted : allocated(json_object());
        quote_companion(quoted, companion);
    }
    return quoted;
}

void release_contents(contents *held) {
    for (size_t i = 0; i < held->companion_count; i++) {
        free(held->companions[i].field);
        free(held->companions[i].bytes);
    }
    free(held->companions);
    free(held->bytes);
    free(held->role);
    free(held->problem);
    *held = (contents){0};
}
