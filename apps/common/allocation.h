/* Allocation for a program that can only give up, with a message, when memory runs out. */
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
