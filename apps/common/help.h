/* The texts that the parser makes from a program's table. */
#ifndef APPS_HELP_H
#define APPS_HELP_H

#include "allocation.h"
#include "command_line.h"

enum { HELP_OPTION, VERSION_OPTION, BUILT_IN_OPTIONS };

extern const option_spec built_in_options[BUILT_IN_OPTIONS];

/* Counts through both groups and then the built-in options. Returns NULL after the last. */
const option_spec *option_at(const program_spec *program, size_t index);

/* `words` may be NULL. */
string_list words_from(word_lister *words);
string_list choices_of(const option_spec *option);
string_list commands_of(const program_spec *program);
/* Takes the list. Release this text with free(), and those that follow too. */
char *joined_words(string_list list, const char *between, const char *before_last);

/* The option's help, with its choices filled in. */
char *help_of(const option_spec *option);
/* These two give lists as in "a, b or c". */
char *choices_in_words(const option_spec *option);
char *commands_in_words(const program_spec *program);

void print_help(const program_spec *program);
void print_bash_completion(const program_spec *program);
void print_zsh_completion(const program_spec *program);

#endif
