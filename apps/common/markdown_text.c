#include "markdown_text.h"

#include "allocation.h"
#include "printable.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An underscore within a word is plain text in CommonMark, and names are full of them. */
static bool is_markup(const char *start, const char *at) {
    if (*at == '_')
        return at == start || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    return strchr("\\`*[]<>|&~#", *at) != NULL;
}

static char *escaped(const char *text) {
    char *plain = printable(text, KEEPING_LINES);
    char *result = allocated(malloc(2 * strlen(plain) + 1)), *end = result;
    for (const char *next = plain; *next; next++) {
        if (is_markup(plain, next))
            *end++ = '\\';
        *end++ = (char)(*next == '\n' || *next == '\t' ? ' ' : *next);
    }
    *end = '\0';
    free(plain);
    return result;
}

void print_markdown(const char *markup, ...) {
    va_list texts;
    va_start(texts, markup);
    for (const char *slot; (slot = strstr(markup, "%s")); markup = slot + 2) {
        // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): va_start is just above
        char *text = escaped(va_arg(texts, const char *));
        printf("%.*s%s", (int)(slot - markup), markup, text);
        free(text);
    }
    va_end(texts);
    fputs(markup, stdout);
}

int markdown_width(const char *text) {
    char *shown = escaped(text);
    int width = 0;
    for (const char *next = shown; *next; next++)
        width += (*next & 0xC0) != 0x80; /* that byte would continue a character */
    free(shown);
    return width;
}

void print_markdown_cell(int width, const char *text) {
    int padding = abs(width) - markdown_width(text);
    padding = padding > 0 ? padding : 0;
    printf(" %*s", width > 0 ? padding : 0, "");
    print_markdown("%s", text);
    printf("%*s |", width > 0 ? 0 : padding, "");
}
