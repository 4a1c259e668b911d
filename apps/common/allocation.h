/* Texts, lists and sets, for a program that gives up, with a message, when memory runs out. */
#ifndef APPS_ALLOCATION_H
#define APPS_ALLOCATION_H

#include "hbcore.h"

#include <stdarg.h>

/* Returns `block` unless it is NULL. */
void *allocated(void *block) __attribute__((returns_nonnull));
/* Returns the array, grown if need be, so that it has room for one more than `count` items. */
void *with_room(void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));
/* Like sprintf. Release the text with free(). */
char *formatted(const char *format, ...) HBC_PRINTF(1, 2);
char *formatted_from(const char *format, va_list arguments) HBC_PRINTF(1, 0);

/* Takes the text, which may be NULL, and returns it with the separator and `more` at its end. */
char *appended(char *text, const char *separator, const char *more);

/* Adds a copy of the text to a tree of tsearch, and returns whether it was new there. The set
 * starts from NULL. Release it with tdestroy(set, free). */
bool add_to_set(void **set, const char *text);
bool set_has(void *const *set, const char *text);

/* In items that are sorted by `compare`, the index of the first that is not before the key. It is
 * inline so that the comparison can be too. */
static inline size_t lower_bound(const void *key, const void *items, size_t count, size_t item_size,
                                 int (*compare)(const void *item, const void *key)) {
    size_t first = 0;
    for (size_t end = count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare((const char *)items + middle * item_size, key) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Starts from {0}. NULL follows the last item, so the items can be a program's arguments. */
typedef struct string_list {
    char **items;
    size_t count;
} string_list;

/* Returns the list's own copy. */
const char *list_add(string_list *list, const char *format, ...) HBC_PRINTF(2, 3);
/* Sorts by bytes, and drops repeated items. */
void list_sort(string_list *list);
/* In a sorted list, the index of the first item that is not before `text`. */
size_t list_place_of(const string_list *list, const char *text);
void list_free(string_list *list);

#endif
