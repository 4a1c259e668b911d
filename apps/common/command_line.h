/* The option parser of every program. A table describes each option once, and the parsing, --help
 * (and so the man page) and completion all come from it:
 *
 *     static const option_spec options[] = {
 *         {'q', "quality", "N", "of the output (default 85)", AS_COUNT(settings, quality, 100)},
 *         {0, "fit", "FIT", "%s (default inside)", AS_CHOICE(settings, fit, fit_names)},
 *         {0, "size", "SIZE", "may be repeated", .set = add_size, .repeats = true},
 *     };
 *
 * It needs only the C library and libhbcore. */
#ifndef APPS_COMMAND_LINE_H
#define APPS_COMMAND_LINE_H

#include "arguments.h"

#include <stddef.h>

typedef enum {
    OPTION_TEXT,
    OPTION_PATH,
    OPTION_FLAG,
    OPTION_INTEGER,
    OPTION_NUMBER,
    OPTION_BYTES,
    OPTION_CHOICE,
} option_kind;

typedef struct {
    const char *name; /* NULL after the last */
    const char *help; /* may be NULL */
} listed_word;

/* Gives --help and completion the words of a table that lives elsewhere, such as the suites. */
typedef listed_word word_lister(size_t index);

typedef struct {
    char letter;          /* 0 if it has none */
    const char *name;     /* without the dashes */
    const char *argument; /* as --help shows it; NULL if it takes none */
    const char *help;     /* if it has choices or words, %s stands for the list of them */

    /* An AS_ macro fills these in. */
    option_kind kind;
    size_t offset, size; /* of the field that takes the value */
    double least, most;
    const char *const *choices; /* by the value that each stands for; NULL leaves a value out */
    size_t choice_count;

    /* In place of a macro, this reads a value of the program's own kind. `kind` and `words` then
     * only guide --help and completion. */
    bool (*set)(void *settings, const char *text, hbc_error *error);
    word_lister *words;
    bool takes_list; /* of those words, with commas between */

    size_t also_sets; /* see ALSO_SETS */
    bool repeats;     /* its values add up, so a second one does not contradict the first */
    bool may_be_empty;
    unsigned tags; /* bits whose meaning is the program's own */
} option_spec;

/* Each names the struct of settings and its field. A field of the wrong type does not compile. */
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): they take types and the names of fields
#define OFFSET_OF_TYPED(type, field, ...)                                                          \
    (offsetof(type, field) + _Generic(((type *)0)->field, __VA_ARGS__))
#define WHOLE_FIELD(type, field)                                                                   \
    .offset = OFFSET_OF_TYPED(type, field, bool: 0, int: 0, unsigned: 0, int64_t: 0),              \
    .size = sizeof(((type *)0)->field)

#define AS_FLAG(type, field) OPTION_FLAG, OFFSET_OF_TYPED(type, field, bool: 0), sizeof(bool)
#define AS_TEXT(type, field) OPTION_TEXT, OFFSET_OF_TYPED(type, field, const char *: 0)
#define AS_PATH(type, field) OPTION_PATH, OFFSET_OF_TYPED(type, field, const char *: 0)
#define AS_INTEGER(type, field, least, most) OPTION_INTEGER, WHOLE_FIELD(type, field), least, most
#define AS_COUNT(type, field, most) AS_INTEGER(type, field, 1, most)
#define AS_BYTES(type, field) OPTION_BYTES, OFFSET_OF_TYPED(type, field, int64_t: 0)
#define AS_NUMBER(type, field, least, most)                                                        \
    OPTION_NUMBER, OFFSET_OF_TYPED(type, field, double: 0), sizeof(double), least, most
#define AS_CHOICE(type, field, names)                                                              \
    OPTION_CHOICE, WHOLE_FIELD(type, field), .choices = names, .choice_count = HBC_COUNT(names)
/* Sets a bool too whenever the option is given. 0 stands for none, hence the added 1. */
#define ALSO_SETS(type, field) .also_sets = (OFFSET_OF_TYPED(type, field, bool: 0) + 1)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

typedef struct {
    const option_spec *options;
    size_t count;
} option_group;

/* One line of the usage. A command may have several, and only the first needs the rest filled. */
typedef struct {
    const char *command;  /* NULL in a program that has none */
    const char *operands; /* what follows it, as --help shows that */
    const char *help;
    word_lister *words;        /* that its operands may be; may be NULL */
    const char *words_heading; /* under which --help lists them, if it is to */
} usage_spec;

/* Each is one line of --help, so keep it under 76 characters. */
typedef struct {
    const char *purpose; /* NULL after the last */
    const char *command;
} example_spec;

typedef struct {
    const char *name;
    const usage_spec *usages;
    size_t usage_count;
    const char *purpose, *ending; /* the text of --help before and after the lists */
    option_group groups[2];       /* the second may be empty; --help and --version follow them */
    const example_spec *examples;
} program_spec;

typedef struct {
    const option_spec *option; /* NULL for an operand */
    const char *text;          /* empty for a flag */
} given_word;

typedef struct {
    size_t command;  /* the index of its first usage */
    char **operands; /* without the command; NULL follows the last */
    given_word *given;
    size_t given_count; /* of options and operands, in the order typed */
} command_line;

/* Fills in `settings`. It answers --help, --version, --bash-completion and --zsh-completion itself,
 * and then exits. An empty value is an error, and so is a second one that differs from the first.
 * Release the line even if this fails. */
bool parse_command_line(const program_spec *program, int argc, char **argv, void *settings,
                        command_line *line, hbc_error *error);
void release_command_line(command_line *line);

/* The first option that was given and has none of these tags, or NULL. A program that tags each
 * option with the uses that it serves can so refuse one that would have no effect. */
const option_spec *first_option_without(const command_line *line, unsigned tags);

#endif
