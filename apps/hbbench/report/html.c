#include "printable.h"
#include "report.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void write_escaped(FILE *page, const char *text) {
    char *plain = printable(text, KEEPING_LINES);
    for (const char *next = plain; *next; next++) {
        if (strchr("&<>\"'", *next))
            fprintf(page, "&#%d;", *next);
        else
            putc(*next, page);
    }
    free(plain);
}

void write_html(FILE *page, const char *markup, ...) {
    va_list texts;
    va_start(texts, markup);
    for (const char *slot; (slot = strstr(markup, "%s")); markup = slot + 2) {
        fwrite(markup, 1, slot - markup, page);
        write_escaped(page, va_arg(texts, const char *));
    }
    va_end(texts);
    fputs(markup, page);
}
