#include "option_table.h"

#include "allocation.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_WITHOUT_LETTER = 256 };

static int code_of(option_table table, int option) {
    char letter = table.rows[option].letter;
    return letter ? letter : FIRST_WITHOUT_LETTER + option;
}

/* table.count if there is none. */
static int option_with(option_table table, int code) {
    int option = 0;
    while (option < table.count && code_of(table, option) != code)
        option++;
    return option;
}

/* getopt's own message would pass the user's text to the terminal as it is. */
static bool fail_as_getopt_did(option_table table, const char *word, hbc_error *error) {
    int option = option_with(table, optopt);
    if (option < table.count)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--%s %s", table.rows[option].name,
                        table.rows[option].values == NO_VALUE ? "takes no value" : "needs a value");
    return hbc_fail(error, HBC_ERROR_ARGUMENT, "there is no option '%s'; --help lists the options",
                    optopt ? (char[]){'-', (char)optopt, '\0'} : word);
}

static bool check_value(const option_row *row, bool was_given, hbc_error *error) {
    if (row->values != NO_VALUE && !*optarg)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--%s needs a value", row->name);
    return !was_given || row->values != ONE_VALUE ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "--%s is given twice", row->name);
}

static void describe_to_getopt(option_table table, char *letters, struct option *names) {
    for (int i = 0; i < table.count; i++) {
        const option_row *row = &table.rows[i];
        names[i] = (struct option){row->name, row->values != NO_VALUE, NULL, code_of(table, i)};
        if (row->letter)
            *letters++ = row->letter;
        if (row->letter && row->values != NO_VALUE)
            *letters++ = ':';
    }
}

char **take_options(option_table table, int count, char **arguments, void *user, bool *given,
                    hbc_error *error) {
    char *letters = allocated(calloc(2 * table.count + 1, 1));
    struct option *names = allocated(calloc(table.count + 1, sizeof *names));
    describe_to_getopt(table, letters, names);
    opterr = 0;
    bool is_sound = true;
    for (int code;
         is_sound && (code = getopt_long(count, arguments, letters, names, NULL)) != -1;) {
        int option = option_with(table, code);
        is_sound = option == table.count ? fail_as_getopt_did(table, arguments[optind - 1], error)
                                         : check_value(&table.rows[option], given[option], error) &&
                                               table.take(user, option, optarg, error);
        if (is_sound)
            given[option] = true;
    }
    free(names);
    free(letters);
    return is_sound ? arguments + optind : NULL;
}

const option_row *idle_option(option_table table, const bool *given, int uses) {
    for (int i = 0; i < table.count; i++)
        if (given[i] && !(table.rows[i].serves & uses))
            return &table.rows[i];
    return NULL;
}
