#include "record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* As text, since many readers of JSON keep only 53 bits of a number. */
json_t *json_of_digest(uint64_t digest) {
    char text[2 * sizeof digest + 1];
    snprintf(text, sizeof text, "%016" PRIx64, digest);
    return json_string_nocheck(text);
}

uint64_t digest_of_json(const json_t *text) {
    return json_is_string(text) ? strtoull(json_string_value(text), NULL, 16) : 0;
}

static void set_digest(json_t *object, const char *key, uint64_t digest) {
    if (digest != 0)
        json_object_set_new_nocheck(object, key, json_of_digest(digest));
}

static void set_number(json_t *object, const char *key, json_int_t number) {
    if (number != 0)
        json_object_set_new_nocheck(object, key, json_integer(number));
}

json_t *json_of_record(const record *made) {
    json_t *object = allocated(json_object());
    set_digest(object, "name", made->name);
    set_digest(object, "source", made->source);
    set_digest(object, "options", made->options);
    set_digest(object, "content", made->content);
    set_digest(object, "input", made->input);
    set_number(object, "width", made->size.width);
    set_number(object, "height", made->size.height);
    set_number(object, "offset", made->offset);
    if (made->is_salvaged)
        json_object_set_new(object, "salvaged", json_true());
    if (made->message)
        json_object_set_new(object, "message", json_of_text(made->message));
    if (made->work)
        json_object_set(object, "work", made->work);
    if (made->companions)
        json_object_set(object, "companions", made->companions);
    return object;
}

static uint64_t digest_in(const json_t *object, const char *key) {
    return digest_of_json(json_object_get(object, key));
}

bool parse_record(const char *line, record *parsed) {
    json_t *object = json_loads(line, 0, NULL);
    const char *message = json_string_value(json_object_get(object, "message"));
    *parsed = (record){
        .name = digest_in(object, "name"),
        .source = digest_in(object, "source"),
        .input = digest_in(object, "input"),
        .options = digest_in(object, "options"),
        .content = digest_in(object, "content"),
        .replaces = digest_in(object, "replaces"),
        .offset = json_integer_value(json_object_get(object, "offset")),
        .size = {(int)json_integer_value(json_object_get(object, "width")),
                 (int)json_integer_value(json_object_get(object, "height"))},
        .is_salvaged = json_is_true(json_object_get(object, "salvaged")),
        .message = message ? formatted("%s", message) : NULL,
        .work = json_incref(json_object_get(object, "work")),
        .companions = json_incref(json_object_get(object, "companions")),
    };
    json_decref(object);
    if (parsed->name == 0)
        release_record(parsed);
    return parsed->name != 0;
}

uint64_t name_in_line(const char *line) {
    static const char start[] = "{\"name\":\"";
    size_t length = strlen(line);
    bool is_whole =
        strncmp(line, start, strlen(start)) == 0 && strcmp(line + length - 2, "}\n") == 0;
    return is_whole ? strtoull(line + strlen(start), NULL, 16) : 0;
}

void release_record(record *parsed) {
    free(parsed->message);
    json_decref(parsed->work);
    json_decref(parsed->companions);
    *parsed = (record){0};
}
