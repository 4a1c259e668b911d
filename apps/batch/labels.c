#include "labels.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int64_t number_in(const batch_companion *companion) {
    char *end = NULL;
    errno = 0;
    int64_t number = strtoll(companion->bytes, &end, 10);
    bool is_whole = errno == 0 && end != companion->bytes &&
                    end + strspn(end, " \t\r\n") == companion->bytes + companion->size;
    return is_whole ? number : BATCH_NO_LABEL;
}

/* By the path, since a member's mirrored part has the folders inside its archive too. */
static int64_t class_of(const string_list *classes, const item *input) {
    const char *below = input->path + input->mirrored_from, *slash = strchr(below, '/');
    if (!input->met_in_folder || !slash)
        return BATCH_NO_LABEL;
    char *name = allocated(strndup(below, slash - below));
    size_t place = list_place_of(classes, name);
    bool is_class = place < classes->count && strcmp(classes->items[place], name) == 0;
    free(name);
    return is_class ? (int64_t)place : BATCH_NO_LABEL;
}

void settle_classes(item_list *list) {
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

int64_t label_of(const item_list *list, const item *input, const contents *held) {
    const batch_companion *given = companion_named(held, BATCH_LABEL_FIELD);
    return given ? number_in(given) : class_of(&list->classes, input);
}

char *text_of_classes(const item_list *list) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = allocated(open_memstream(&text, &size));
    for (size_t i = 0; i < list->classes.count; i++) {
        for (const char *at = list->classes.items[i]; *at; at++)
            putc(*at == '\n' || *at == '\r' ? '?' : *at, stream);
        putc('\n', stream);
    }
    fclose(stream);
    return allocated(text);
}
