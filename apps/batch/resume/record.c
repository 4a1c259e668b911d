#include "resume.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LINE_START "{\"name\":\""

/* A digest is stored as text, since many readers of JSON keep only 53 bits of a number. */
json_t *json_of_digest(uint64_t digest) {
    char text[2 * sizeof digest + 1];
    snprintf(text, sizeof text, "%016" PRIx64, digest);
    return json_string_nocheck(text);
}

uint64_t digest_of_json(const json_t *text) {
    return json_is_string(text) ? strtoull(json_string_value(text), NULL, 16) : 0;
}

/* put_digest and put_number return the new end of the text. */

static char *put_digest(char *end, const char *key, uint64_t digest) {
    return digest == 0 ? end : end + sprintf(end, ",\"%s\":\"%016" PRIx64 "\"", key, digest);
}

static char *put_number(char *end, const char *key, int64_t number) {
    return number == 0 ? end : end + sprintf(end, ",\"%s\":%" PRId64, key, number);
}

static char *text_of_rare_fields(const record *made) {
    json_t *object =
        json_pack("{so* so* sO* sO*}", "salvaged", made->is_salvaged ? json_true() : NULL,
                  "message", made->message ? json_of_text(made->message) : NULL, "work", made->work,
                  "companions", made->sidecars);
    char *text = allocated(json_dumps(allocated(object), JSON_COMPACT | JSON_EMBED));
    json_decref(object);
    return text;
}

static char *text_of_origin(input_origin origin) {
    return formatted(",\"root\":\"%016" PRIx64 "\",\"names\":\"%s\",\"folders\":\"%s\"",
                     origin.root, origin.names, origin.folders);
}

/* The usual fields need no escaping, and Jansson takes long enough to show on small pictures. */
char *line_of_record(const record *made) {
    char usual[512] = "", *end = usual;
    end = put_digest(end, "source", made->source);
    end = put_digest(end, "options", made->options);
    end = put_digest(end, "content", made->content);
    end = put_digest(end, "input", made->input);
    end = put_number(end, "width", made->size.width);
    end = put_number(end, "height", made->size.height);
    end = put_number(end, "offset", made->offset);
    end = put_number(end, "original_width", made->original.width);
    put_number(end, "original_height", made->original.height);
    bool has_rare = made->is_salvaged || made->message || made->work || made->sidecars;
    char *rare = has_rare ? text_of_rare_fields(made) : NULL;
    char *origin = made->origin.root != 0 ? text_of_origin(made->origin) : NULL;
    char *line = formatted(LINE_START "%016" PRIx64 "\"%s%s%s%s}\n", made->name, usual,
                           origin ? origin : "", rare ? "," : "", rare ? rare : "");
    free(origin);
    free(rare);
    return line;
}

static uint64_t digest_in(const json_t *object, const char *key) {
    return digest_of_json(json_object_get(object, key));
}

static output_size size_in(const json_t *object, const char *width, const char *height) {
    return (output_size){(int)json_integer_value(json_object_get(object, width)),
                         (int)json_integer_value(json_object_get(object, height))};
}

static bool are_tags(const char *text) {
    return text && count_tags(text) > 0 && strspn(text, "0123456789abcdef") == strcspn(text, ".");
}

static input_origin origin_in(const json_t *object) {
    uint64_t root = digest_in(object, "root");
    const char *names = json_string_value(json_object_get(object, "names")),
               *folders = json_string_value(json_object_get(object, "folders"));
    if (root == 0 || !are_tags(names) || !are_tags(folders) ||
        count_tags(names) != count_tags(folders))
        return (input_origin){0};
    return (input_origin){root, allocated(strdup(names)), allocated(strdup(folders))};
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
        .size = size_in(object, "width", "height"),
        .original = size_in(object, "original_width", "original_height"),
        .is_salvaged = json_is_true(json_object_get(object, "salvaged")),
        .origin = origin_in(object),
        .message = message ? formatted("%s", message) : NULL,
        .work = json_incref(json_object_get(object, "work")),
        .sidecars = json_incref(json_object_get(object, "companions")),
    };
    json_decref(object);
    if (parsed->name == 0)
        release_record(parsed);
    return parsed->name != 0;
}

uint64_t name_in_line(const char *line) {
    size_t start = strlen(LINE_START), length = strlen(line);
    bool is_whole = strncmp(line, LINE_START, start) == 0 && strcmp(line + length - 2, "}\n") == 0;
    return is_whole ? strtoull(line + start, NULL, 16) : 0;
}

bool is_from_first_release(const record *made) {
    return made->source != 0 && made->input == 0;
}

void release_record(record *parsed) {
    free((char *)parsed->origin.names);
    free((char *)parsed->origin.folders);
    free(parsed->message);
    json_decref(parsed->work);
    json_decref(parsed->sidecars);
    *parsed = (record){0};
}
