#include "resume.h"

#include <inttypes.h>
#include <stddef.h>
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

/* Writing */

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

/* Reading. Jansson gets only the rare fields, since it would take most of the time of a --resume
 * that has nothing to do. Each reader returns the end of its value, or NULL if that is unsound. */

typedef const char *value_reader(const char *text, void *value);

static const char *read_digest(const char *text, void *value) {
    char *end = NULL;
    if (*text != '"')
        return NULL;
    *(uint64_t *)value = strtoull(text + 1, &end, 16);
    return *end == '"' ? end + 1 : NULL;
}

static const char *read_offset(const char *text, void *value) {
    char *end = NULL;
    *(off_t *)value = strtoll(text, &end, 10);
    return end > text ? end : NULL;
}

static const char *read_side(const char *text, void *value) {
    off_t side = 0;
    const char *end = read_offset(text, &side);
    *(int *)value = (int)side;
    return end;
}

static const char *read_tags(const char *text, void *value) {
    const char **tags = value, *end = *text == '"' ? strchr(text + 1, '"') : NULL;
    if (!end || *tags)
        return NULL;
    *tags = allocated(strndup(text + 1, end - text - 1));
    return end + 1;
}

static const char *read_json(const char *text, void *value) {
    json_t **held = value;
    json_error_t place;
    json_decref(*held);
    *held = json_loads(text, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &place);
    return *held ? text + place.position : NULL;
}

static const char *read_flag(const char *text, void *value) {
    json_t *flag = NULL;
    const char *end = read_json(text, &flag);
    *(bool *)value = json_is_true(flag);
    json_decref(flag);
    return end;
}

static const char *read_text(const char *text, void *value) {
    json_t *string = NULL;
    char **held = value;
    const char *end = read_json(text, &string);
    free(*held);
    *held = json_is_string(string) ? formatted("%s", json_string_value(string)) : NULL;
    json_decref(string);
    return end;
}

static const struct {
    const char *key;
    value_reader *read;
    size_t offset;
} fields[] = {
    {"name", read_digest, offsetof(record, name)},
    {"source", read_digest, offsetof(record, source)},
    {"options", read_digest, offsetof(record, options)},
    {"content", read_digest, offsetof(record, content)},
    {"input", read_digest, offsetof(record, input)},
    {"width", read_side, offsetof(record, size.width)},
    {"height", read_side, offsetof(record, size.height)},
    {"root", read_digest, offsetof(record, origin.root)},
    {"names", read_tags, offsetof(record, origin.names)},
    {"folders", read_tags, offsetof(record, origin.folders)},
    {"offset", read_offset, offsetof(record, offset)},
    {"original_width", read_side, offsetof(record, original.width)},
    {"original_height", read_side, offsetof(record, original.height)},
    {"replaces", read_digest, offsetof(record, replaces)},
    {"salvaged", read_flag, offsetof(record, is_salvaged)},
    {"message", read_text, offsetof(record, message)},
    {"work", read_json, offsetof(record, work)},
    {"companions", read_json, offsetof(record, sidecars)},
};

/* A field that a later release has added is stepped over. */
static const char *read_field(const char *text, record *parsed) {
    const char *key = text + 1, *end = *text == '"' ? strchr(key, '"') : NULL;
    if (!end || end[1] != ':')
        return NULL;
    size_t length = end - key;
    for (size_t i = 0; i < HBC_COUNT(fields); i++)
        if (strncmp(fields[i].key, key, length) == 0 && fields[i].key[length] == '\0')
            return fields[i].read(end + 2, (char *)parsed + fields[i].offset);
    return read_flag(end + 2, &(bool){false});
}

static bool is_whole_origin(input_origin origin) {
    return origin.root != 0 && origin.names && origin.folders && count_tags(origin.names) > 0 &&
           count_tags(origin.names) == count_tags(origin.folders);
}

bool parse_record(const char *line, record *parsed) {
    *parsed = (record){0};
    const char *at = *line == '{' ? read_field(line + 1, parsed) : NULL;
    while (at && *at == ',')
        at = read_field(at + 1, parsed);
    if (!is_whole_origin(parsed->origin))
        parsed->origin.root = 0;
    if (!at || strcmp(at, "}\n") != 0 || parsed->name == 0)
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
