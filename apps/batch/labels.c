#include "labels.h"

#include "list_file.h"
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
        return BATCH_NO_LABEL;
    if (strncmp(end, ".0", 2) == 0)
        end += 2;
    return end + strspn(end, " \t\r\n") == text + size ? number : BATCH_NO_LABEL;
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
        return BATCH_NO_LABEL;
    char *name = allocated(strndup(below, slash - below));
    size_t place = list_place_of(classes, name);
    bool is_class = place < classes->count && strcmp(classes->items[place], name) == 0;
    free(name);
    return is_class ? (int64_t)place : BATCH_NO_LABEL;
}

/* A folder that only leads to outputs is no class, or the numbers would change once a run or a part
 * had made it. */
static void take_classes_from_folders(item_list *list) {
    string_list *doubtful = &list->around_outputs;
    list_sort(doubtful);
    int64_t last = BATCH_NO_LABEL;
    for (size_t i = 0; doubtful->count > 0 && i < list->count; i++) {
        int64_t place = class_of(doubtful, &list->items[i]);
        if (list->items[i].state == ITEM_PASSED_OVER || place == BATCH_NO_LABEL || place == last)
            continue;
        list_add(&list->classes, "%s", doubtful->items[place]);
        last = place;
    }
    list_sort(&list->classes);
}

/* Beside names, a number is a name too, or two classes could share it. */
static void take_classes_from_tables(item_list *list) {
    json_t *labels = list->attachments.labels;
    bool has_names = false;
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at))
        has_names = has_names || is_class_name(json_object_iter_key(at));
    list_free(&list->classes);
    for (void *at = json_object_iter(labels); at && has_names;
         at = json_object_iter_next(labels, at)) {
        list_add(&list->classes, "%s", json_object_iter_key(at));
        list_add(&list->attachments.label_names, "%s", json_object_iter_key(at));
    }
    list_sort(&list->classes);
    list_sort(&list->attachments.label_names);
}

void settle_classes(item_list *list) {
    if (list->attachments.labelling_tables > 0)
        take_classes_from_tables(list);
    else
        take_classes_from_folders(list);
}

int64_t label_of(const item_list *list, const item *input, const contents *held) {
    const batch_companion *given = companion_named(held, BATCH_LABEL_FIELD);
    if (given)
        return class_number_in(given->bytes, given->size);
    return list->attachments.labelling_tables > 0 ? BATCH_NO_LABEL
                                                  : class_of(&list->classes, input);
}

void note_annotations(item_details *details, const contents *held, int64_t label) {
    details->has_caption = companion_named(held, "txt") || companion_named(held, "caption");
    details->has_label = label != BATCH_NO_LABEL;
}

char *text_of_classes(const item_list *list) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = allocated(open_memstream(&text, &size));
    for (size_t i = 0; i < list->classes.count; i++) {
        char *name = printable(list->classes.items[i], ONE_LINE);
        fprintf(stream, "%s\n", name);
        free(name);
    }
    fclose(stream);
    return allocated(text);
}
