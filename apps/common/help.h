/* The texts that the parser makes from a program's table. */
#ifndef APPS_HELP_H
#define APPS_HELP_H

#include "command_line.h"

enum { HELP_OPTION, VERSION_OPTION, BUILT_IN_OPTIONS };

extern const option_spec built_in_options[BUILT_IN_OPTIONS];

/* Counts through both groups and then the built-in options. Returns NULL after the last. */
const option_spec *option_at(const program_spec *program, size_t index);

/* These two give lists as in "a, b or c". Release them with free(). */
char *choices_in_words(const option_spec *option);
char *commands_in_words(const program_spec *program);

void print_help(const program_spec *program);
void print_bash_completion(const program_spec *program);

#endif
