/* Strings that live in an arena. */
#ifndef HBC_TEXT_H
#define HBC_TEXT_H

#include "base/arena.h"

#include <stdarg.h>

/* Start from {0}. */
typedef struct {
    char *bytes;
    size_t length, capacity;
} Text;

typedef LIST(const char *) Names;

void text_add(Arena *arena, Text *text, const char *format, ...) HBC_PRINTF(3, 4);
void text_add_list(Arena *arena, Text *text, const char *format, va_list arguments)
    HBC_PRINTF(3, 0);
/* Puts `separator` before the item unless the text is empty. */
void text_join(Arena *arena, Text *text, const char *separator, const char *item);
const char *text_string(const Text *text);

const char *formatted(Arena *arena, const char *format, ...) HBC_PRINTF(2, 3);
/* Splits at commas and drops spaces. NULL gives no names. */
Names names_in(Arena *arena, const char *list);
bool names_have(Names names, const char *name);

#endif
