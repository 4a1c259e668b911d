/* Reads a command line by a table, for the programs that have commands. */
#ifndef APPS_OPTION_TABLE_H
#define APPS_OPTION_TABLE_H

#include "hbcore.h"

typedef enum { NO_VALUE, ONE_VALUE, MANY_VALUES } option_values;

typedef struct {
    const char *name;
    char letter; /* or 0 */
    option_values values;
    int serves; /* the program's own bits, for the uses in which the option has an effect */
} option_row;

/* `option` is a place in the table. */
typedef bool option_taker(void *user, int option, char *value, hbc_error *error);

typedef struct {
    const option_row *rows;
    int count;
    option_taker *take;
} option_table;

/* Sets given[i] for each option that it meets, and returns the words that are not options, or
 * NULL. An empty value is an error, and so is a second one that would hide the first. */
char **take_options(option_table table, int count, char **arguments, void *user, bool *given,
                    hbc_error *error);

/* The first option that was given and serves none of `uses`, or NULL. */
const option_row *idle_option(option_table table, const bool *given, int uses);

#endif
