#include "samples.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NAME_COLUMN "file_name"
#define LABEL_COLUMN "label"
#define SPACES " \t\r\n"

enum { HEAD_SIZE = 1 << 14 }; /* within which the header of a CSV file must lie */

typedef struct {
    const metadata_table *table;
    attachment_list *list;
    size_t attached, unmatched;
    char *first_unmatched;
    json_t *labels; /* as keys; NULL until a row has that column */
    hbc_error *error;
} table_reader;

const char *const table_names[] = {"metadata.jsonl", "metadata.csv"};

bool is_metadata_table(const char *path) {
    const char *name = basename(path);
    return strcmp(name, table_names[0]) == 0 || strcmp(name, table_names[1]) == 0;
}

static json_t *cell_named(json_t *row, const char *name) {
    for (void *at = json_object_iter(row); at; at = json_object_iter_next(row, at))
        if (strcasecmp(json_object_iter_key(at), name) == 0)
            return json_object_iter_value(at);
    return NULL;
}

/* A row is passed on as its text, so it does no harm that a long integer is rounded here. */
static json_t *parse_row(const char *text, json_error_t *cause) {
    return json_loads(text, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, cause);
}

/* A whole number or a name. Returns NULL for anything else, such as a score of 0.5. */
static char *label_in(json_t *row) {
    const json_t *cell = cell_named(row, LABEL_COLUMN);
    char *text = json_is_string(cell) ? formatted("%s", json_string_value(cell))
                                      : json_dumps(cell, JSON_ENCODE_ANY);
    if (json_is_string(cell) && is_class_name(text))
        return text;
    int64_t label = text ? class_number_in(text, strlen(text)) : NO_LABEL;
    free(text);
    return label == NO_LABEL ? NULL : formatted("%jd", (intmax_t)label);
}

/* Reading a table */

static void fail_line(const table_reader *reader, size_t line, const char *cause) {
    hbc_fail(reader->error, HBC_ERROR_DATA, "line %zu: %s", line, cause);
}

/* Tables that were made on Windows have backslashes. Returns NULL if no input can be meant. */
static char *path_of_row(const metadata_table *table, const char *name) {
    if (*name == '.' && (name[1] == '/' || name[1] == '\\'))
        name += 2;
    char *plain = formatted("%s", name), *path = NULL;
    for (char *at = strchr(plain, '\\'); at; at = strchr(at, '\\'))
        *at = '/';
    if (!table->row_prefix)
        path = formatted("%.*s%s", (int)(basename(table->path) - table->path), table->path, plain);
    else if (strncmp(plain, table->row_prefix, strlen(table->row_prefix)) == 0)
        path = formatted("%s%s", table->input_prefix, plain + strlen(table->row_prefix));
    free(plain);
    return path;
}

static bool attach_to_pictures(const table_reader *reader, const char *path, const char *row) {
    const metadata_table *table = reader->table;
    bool is_attached = false;
    for (size_t i = place_of_name(table->names, table->name_count, path);
         i < table->name_count && strcmp(table->names[i].path, path) == 0; i++) {
        if (!table->names[i].is_picture)
            continue;
        table->names[i].is_described = true;
        is_attached = attach_row(reader->list, table->names[i].path, row, reader->error);
    }
    return is_attached;
}

/* The label of every row counts, so that the numbers are the same whichever of the pictures are
 * inputs. */
static void note_label(table_reader *reader, json_t *row) {
    if (!reader->labels && cell_named(row, LABEL_COLUMN))
        reader->labels = allocated(json_object());
    char *label = label_in(row);
    if (label)
        json_object_set_new(reader->labels, label, json_null());
    free(label);
}

static void take_row(table_reader *reader, json_t *row, const char *text, size_t line) {
    const char *name = json_string_value(cell_named(row, NAME_COLUMN));
    if (!name || !*name) {
        fail_line(reader, line, "it has no " NAME_COLUMN);
        return;
    }
    note_label(reader, row);
    char *path = path_of_row(reader->table, name);
    if (path && attach_to_pictures(reader, path, text))
        reader->attached++;
    else if (reader->unmatched++ == 0)
        reader->first_unmatched = formatted("%s", path ? path : name);
    free(path);
}

static void read_json_lines(table_reader *reader) {
    char *text = NULL;
    size_t capacity = 0;
    for (size_t line = 1; getline(&text, &capacity, reader->table->stream) > 0; line++) {
        const char *start = text + length_of_byte_order_mark(text);
        start += strspn(start, SPACES);
        for (char *end = text + strlen(text); end > start && strchr(SPACES, end[-1]);)
            *--end = '\0';
        if (*start == '\0')
            continue;
        json_error_t cause;
        json_t *row = parse_row(start, &cause);
        if (row)
            take_row(reader, row, start, line);
        else
            fail_line(reader, line, cause.text);
        json_decref(row);
    }
    free(text);
}

/* Returns NULL for a record that is blank or bad. */
static json_t *row_of_record(const table_reader *reader, const string_list *header,
                             const string_list *cells, size_t line) {
    json_t *row = allocated(json_object());
    const char *problem = NULL;
    bool is_blank = true;
    for (size_t i = 0; !problem && i < cells->count; i++) {
        const char *value = cells->items[i];
        is_blank = is_blank && !*value;
        if (i >= header->count)
            problem = *value ? "it has more fields than the header; put quotes around text" : NULL;
        else if (*header->items[i] &&
                 json_object_set_new(row, header->items[i], json_string(value)) != 0)
            problem = "it is not UTF-8; save the table as that";
    }
    if (problem)
        fail_line(reader, line, problem);
    if (!problem && !is_blank)
        return row;
    json_decref(row);
    return NULL;
}

/* The separator is the one beside the column's name. */
static char separator_at(const char *line, const char *column) {
    const char *after = column + strlen(NAME_COLUMN), *before = column;
    after += strspn(after, "\" ");
    while (before > line && strchr("\" ", before[-1]))
        before--;
    if (*after && strchr(",;\t|", *after))
        return *after;
    return (char)(before > line && strchr(";\t|", before[-1]) ? before[-1] : ',');
}

static bool holds_name_column(const string_list *header) {
    for (size_t i = 0; i < header->count; i++)
        if (strcasecmp(header->items[i], NAME_COLUMN) == 0)
            return true;
    return false;
}

/* Lines above the header, such as a title, are left out. */
static void read_csv(table_reader *reader, char separator) {
    csv_reader csv = {reader->table->stream, separator};
    string_list header = {0}, cells = {0};
    hbc_error cause = {0};
    size_t line = 1;
    for (; read_csv_record(&csv, &cells, &cause); line = csv.line + 1) {
        json_t *row = header.count > 0 ? row_of_record(reader, &header, &cells, line) : NULL;
        char *text = row ? allocated(json_dumps(row, JSON_COMPACT)) : NULL;
        if (row)
            take_row(reader, row, text, line);
        free(text);
        json_decref(row);
        if (header.count == 0 && holds_name_column(&cells))
            header = cells;
        else
            list_free(&cells);
        cells = (string_list){0};
    }
    if (cause.status != HBC_OK)
        fail_line(reader, line, cause.message);
    list_free(&cells);
    list_free(&header);
}

static void read_table(table_reader *reader) {
    FILE *stream = reader->table->stream;
    char head[HEAD_SIZE + 1] = "";
    size_t size = fread(head, 1, HEAD_SIZE, stream);
    const char *column = strcasestr(head, NAME_COLUMN);
    fseek(stream, (long)length_of_byte_order_mark(head), SEEK_SET);
    if (strlen(head) < size)
        hbc_fail(reader->error, HBC_ERROR_DATA,
                 "it has zero bytes, as UTF-16 does; save it as UTF-8");
    else if (strcmp(strrchr(reader->table->path, '.'), ".csv") != 0)
        read_json_lines(reader);
    else if (column)
        read_csv(reader, separator_at(head, column));
    if (ferror(stream))
        hbc_fail(reader->error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
}

static void keep_labels(attachment_list *list, json_t *labels) {
    if (!list->labels)
        list->labels = allocated(json_object());
    json_object_update(list->labels, labels);
    list->labelling_tables++;
}

bool attach_table(const metadata_table *table, attachment_list *list, hbc_error *error) {
    table_reader reader = {table, list, .error = error};
    read_table(&reader);
    bool is_other_kind = reader.attached + reader.unmatched == 0 &&
                         (error->status == HBC_OK || strstr(error->message, "no " NAME_COLUMN));
    if (is_other_kind)
        *error = (hbc_error){0};
    if (is_other_kind && table->place != TABLE_ABOVE)
        say(table->console, "%s: passed over, as no row has a " NAME_COLUMN, table->path);
    if (reader.unmatched > 0 && (table->place == TABLE_AMONG_INPUTS || reader.attached == 0))
        say(table->console, "%s: %zu of its rows name no input, such as %s", table->path,
            reader.unmatched, reader.first_unmatched);
    if (reader.labels && reader.attached > 0)
        keep_labels(list, reader.labels);
    json_decref(reader.labels);
    free(reader.first_unmatched);
    return reader.attached > 0;
}

/* From rows to sidecars */

static const char *caption_in(json_t *row) {
    static const char *const columns[] = {"text", "caption", "prompt"};
    for (size_t i = 0; i < HBC_COUNT(columns); i++)
        if (json_string_length(cell_named(row, columns[i])) > 0)
            return json_string_value(cell_named(row, columns[i]));
    return NULL;
}

/* Returns NULL if the row has none. */
static char *class_number_of(const attachment_list *list, json_t *row) {
    char *label = label_in(row);
    if (!label || list->label_names.count == 0)
        return label;
    size_t number = list_place_of(&list->label_names, label);
    free(label);
    return formatted("%zu", number);
}

/* Takes the text, which may be NULL. */
static void hold_text(contents *held, const char *field, bool is_wanted, char *text) {
    if (text && is_wanted && !sidecar_named(held, field))
        add_sidecar(held, field, text, strlen(text));
    else
        free(text);
}

void hold_rows(const attachment_list *list, attachment_range range, const string_list *fields,
               contents *held) {
    string_list rows = read_rows(list, range, held);
    if (rows.count == 0)
        return;
    char *captions = NULL, *label = NULL, *all = NULL;
    for (size_t i = 0; i < rows.count; i++) {
        json_t *row = parse_row(rows.items[i], NULL);
        if (caption_in(row))
            captions = appended(captions, "\n", caption_in(row));
        label = label ? label : class_number_of(list, row);
        all = appended(all, ",", rows.items[i]);
        json_decref(row);
    }
    hold_text(held, "txt", is_among_fields(fields, "txt"), captions);
    hold_text(held, LABEL_FIELD, is_among_fields(fields, LABEL_FIELD), label);
    hold_text(held, sidecar_named(held, "json") ? "metadata.json" : "json",
              is_among_fields(fields, "json"),
              rows.count == 1 ? formatted("%s", all) : formatted("[%s]", all));
    free(all);
    list_free(&rows);
}
