#include "allocation.h"

#include <err.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *allocated(void *block) {
    if (!block)
        errx(EXIT_FAILURE, "out of memory");
    return block;
}

void *with_room(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = 2 * *capacity + 16;
    return allocated(reallocarray(items, *capacity, item_size));
}

char *formatted_from(const char *format, va_list arguments) {
    char *text = NULL;
    return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted_from(format, arguments);
    va_end(arguments);
    return text;
}

char *appended(char *text, const char *separator, const char *more) {
    char *whole = text ? formatted("%s%s%s", text, separator, more) : formatted("%s", more);
    free(text);
    return whole;
}

static int compare_texts(const void *first, const void *second) {
    return strcmp(first, second);
}

bool set_has(void *const *set, const char *text) {
    return tfind(text, set, compare_texts) != NULL;
}

bool add_to_set(void **set, const char *text) {
    if (set_has(set, text))
        return false;
    allocated(tsearch(formatted("%s", text), set, compare_texts));
    return true;
}

const char *list_add(string_list *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *item = formatted_from(format, arguments);
    va_end(arguments);
    list->items = allocated(reallocarray(list->items, list->count + 2, sizeof *list->items));
    list->items[list->count++] = item;
    list->items[list->count] = NULL;
    return item;
}

static int compare_items(const void *first, const void *second) {
    return strcmp(*(char *const *)first, *(char *const *)second);
}

void list_sort(string_list *list) {
    if (list->count == 0)
        return;
    qsort(list->items, list->count, sizeof *list->items, compare_items);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (strcmp(list->items[i], list->items[kept - 1]) == 0)
            free(list->items[i]);
        else
            list->items[kept++] = list->items[i];
    }
    list->items[list->count = kept] = NULL;
}

size_t list_place_of(const string_list *list, const char *text) {
    return lower_bound(&text, list->items, list->count, sizeof *list->items, compare_items);
}

void list_free(string_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (string_list){0};
}
