/* Users' text, such as a file's name, on its way to a terminal or a text file. */
#ifndef APPS_PRINTABLE_H
#define APPS_PRINTABLE_H

#include "hbcore.h"

typedef enum {
    ONE_LINE,
    KEEPING_LINES, /* for a message that is laid out with newlines and tabs */
} line_policy;

/* A copy in which nothing can move the cursor, start an escape sequence or reorder the line.
 * Such a character, or a byte that is not UTF-8, is spelled out as in "\x1b" or "\u202e".
 * Release it with free(). */
char *printable(const char *text, line_policy lines);

/* Prints "program: message" on standard error, made printable. */
void print_error(const char *program, const hbc_error *error);
/* Prints a notice from a library in the same way, over any line of progress, but each text only
 * once. Threads may call it. It fits hbi_context_set_notifier, with the program's name as `user`.
 */
void print_notice(const char *message, void *program);

#endif
