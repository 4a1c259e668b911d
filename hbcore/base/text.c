#include "base/text.h"

#include <stdio.h>
#include <string.h>

void text_add_list(Arena *arena, Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t added = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (text->length + added >= text->capacity) {
        text->capacity = 2 * text->length + added + 1;
        text->bytes =
            memcpy(arena_allocate(arena, text->capacity), text_string(text), text->length);
    }
    vsnprintf(text->bytes + text->length, added + 1, format, arguments);
    text->length += added;
}

void text_add(Arena *arena, Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_list(arena, text, format, arguments);
    va_end(arguments);
}

void text_join(Arena *arena, Text *text, const char *separator, const char *item) {
    text_add(arena, text, "%s%s", text->length ? separator : "", item);
}

const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

const char *formatted(Arena *arena, const char *format, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(arena, &text, format, arguments);
    va_end(arguments);
    return text.bytes;
}

Names names_in(Arena *arena, const char *list) {
    Names names = {0};
    char *rest = list ? arena_copy(arena, list, strlen(list) + 1) : NULL;
    for (char *name; (name = strsep(&rest, ","));) {
        char *end = name;
        for (const char *at = name; *at; at++)
            if (*at != ' ')
                *end++ = *at;
        *end = '\0';
        if (*name)
            APPEND(arena, names, name);
    }
    return names;
}

bool names_have(Names names, const char *name) {
    for (int i = 0; i < names.count; i++)
        if (!strcmp(names.items[i], name))
            return true;
    return false;
}
