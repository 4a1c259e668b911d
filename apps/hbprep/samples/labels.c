#include "samples.h"

#include "printable.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* pandas writes 3 as 3.0 in a column that has gaps. */
int64_t class_number_in(const char *text, size_t size) {
    const char *start = text + length_of_byte_order_mark(text);
    char *end = NULL;
    errno = 0;
    int64_t number = strtoll(start, &end, 10);
    if (errno != 0 || end == start)
        return NO_LABEL;
    if (strncmp(end, ".0", 2) == 0)
        end += 2;
    return end + strspn(end, " \t\r\n") == text + size ? number : NO_LABEL;
}

bool is_class_name(const char *text) {
    const char *ignored = strpbrk(text, "0123456789") ? "0123456789+-.eE \t\r\n" : " \t\r\n";
    return text[strspn(text, ignored)] != '\0';
}

bool lies_in_subfolder(const item *input) {
    return input->met_in_folder && strchr(input->path + input->mirrored_from, '/');
}

/* A member has the class of the folder that its archive is in, unless it has its own. */
static int64_t class_of(const string_list *classes, const item *input) {
    const char *inside = input->is_member ? member_of(input)->from_class : NULL;
    const char *below = inside ? inside : input->path + input->mirrored_from;
    const char *slash = strchr(below, '/');
    if (!(inside || input->met_in_folder) || !slash)
        return NO_LABEL;
    char *name = allocated(strndup(below, slash - below));
    size_t place = list_place_of(classes, name);
    bool is_class = place < classes->count && strcmp(classes->items[place], name) == 0;
    free(name);
    return is_class ? (int64_t)place : NO_LABEL;
}

/* A folder that only leads to outputs is no class, or the numbers would change once a run or a part
 * had made it. */
static void take_classes_from_folders(dataset *data) {
    string_list *doubtful = &data->list->around_outputs;
    list_sort(doubtful);
    int64_t last = NO_LABEL;
    for (size_t i = 0; doubtful->count > 0 && i < data->list->count; i++) {
        int64_t place = class_of(doubtful, &data->list->items[i]);
        if (data->list->items[i].state == ITEM_PASSED_OVER || place == NO_LABEL || place == last)
            continue;
        list_add(&data->classes, "%s", doubtful->items[place]);
        last = place;
    }
    list_sort(&data->classes);
}

/* Beside names, a number is a name too, or two classes could share it. */
static void take_classes_from_tables(dataset *data) {
    json_t *labels = data->attachments.labels;
    bool has_names = false;
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at))
        has_names = has_names || is_class_name(json_object_iter_key(at));
    list_free(&data->classes);
    for (void *at = json_object_iter(labels); at && has_names;
         at = json_object_iter_next(labels, at)) {
        list_add(&data->classes, "%s", json_object_iter_key(at));
        list_add(&data->attachments.label_names, "%s", json_object_iter_key(at));
    }
    list_sort(&data->classes);
    list_sort(&data->attachments.label_names);
}

void settle_classes(dataset *data) {
    if (data->attachments.labelling_tables > 0)
        take_classes_from_tables(data);
    else
        take_classes_from_folders(data);
}

int64_t label_of(const dataset *data, const item *input, const contents *held) {
    const sidecar_file *given = sidecar_named(held, LABEL_FIELD);
    if (given)
        return class_number_in(given->bytes, given->size);
    return data->attachments.labelling_tables > 0 ? NO_LABEL : class_of(&data->classes, input);
}

char *text_of_classes(const dataset *data) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = allocated(open_memstream(&text, &size));
    for (size_t i = 0; i < data->classes.count; i++) {
        char *name = printable(data->classes.items[i], ONE_LINE);
        fprintf(stream, "%s\n", name);
        free(name);
    }
    fclose(stream);
    return allocated(text);
}
