/* Prints text into Markdown on standard output. It is made printable, and cannot act as markup. */
#ifndef APPS_MARKDOWN_TEXT_H
#define APPS_MARKDOWN_TEXT_H

#include "hbcore.h"

/* Like printf, but knows only %s, and escapes each argument. */
void print_markdown(const char *markup, ...) HBC_PRINTF(1, 2);
/* Prints a cell of a table and the bar after it. A negative width pads on the right. */
void print_markdown_cell(int width, const char *text);
/* The count of characters in the text once it is escaped. */
int markdown_width(const char *text);

#endif
