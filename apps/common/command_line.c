#include "help.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* getopt_long returns an option's letter only if it was typed so. A name gives its place in the
 * table plus FIRST_NAME_CODE, so that a message can spell the option as the user did. */
enum { OPERAND_CODE = 1, FIRST_NAME_CODE = UCHAR_MAX + 1 };

typedef struct {
    const program_spec *program;
    void *settings;
    command_line *line;
    hbc_error *error;
} parser;

/* Values */

static void store_whole(void *field, size_t size, int64_t value) {
    if (size == sizeof(bool))
        *(bool *)field = value != 0;
    else if (size == sizeof(int))
        *(int *)field = (int)value;
    else
        *(int64_t *)field = value;
}

static bool parse_choice(const option_spec *option, const char *typed, const char *text,
                         int64_t *value, hbc_error *error) {
    for (*value = 0; *value < (int64_t)option->choice_count; ++*value)
        if (option->choices[*value] && strcasecmp(text, option->choices[*value]) == 0)
            return true;
    char *choices = choices_in_words(option);
    hbc_fail(error, HBC_ERROR_ARGUMENT, "%s takes %s, not '%s'", typed, choices, text);
    free(choices);
    return false;
}

static bool store_value(const option_spec *option, const char *typed, const char *text,
                        void *settings, hbc_error *error) {
    if (option->set)
        return option->set(settings, text, error);
    void *field = (char *)settings + option->offset;
    int64_t whole = 1;
    bool is_sound = true;
    switch (option->kind) {
    case OPTION_TEXT:
    case OPTION_PATH: *(const char **)field = text; return true;
    case OPTION_NUMBER: return parse_real(typed, text, option->least, option->most, field, error);
    case OPTION_BYTES: return parse_bytes(typed, text, field, error);
    case OPTION_FLAG: break;
    case OPTION_CHOICE: is_sound = parse_choice(option, typed, text, &whole, error); break;
    case OPTION_INTEGER:
        is_sound = parse_integer(typed, text, (int64_t)option->least, (int64_t)option->most, &whole,
                                 error);
    }
    if (is_sound)
        store_whole(field, option->size, whole);
    return is_sound;
}

/* Options */

static const char *earlier_value(const command_line *line, const option_spec *option) {
    for (size_t i = 0; !option->repeats && i < line->given_count; i++)
        if (line->given[i].option == option)
            return line->given[i].text;
    return NULL;
}

static void answer_if_built_in(const program_spec *program, const option_spec *option) {
    if (option == &built_in_options[HELP_OPTION])
        print_help(program);
    else if (option == &built_in_options[VERSION_OPTION])
        printf("%s %s\n", program->name, HB_VERSION);
    else
        return;
    exit(EXIT_SUCCESS);
}

static bool take_option(const parser *own, const option_spec *option, const char *typed,
                        const char *text) {
    answer_if_built_in(own->program, option);
    if (option->argument && !*text && !option->may_be_empty)
        return hbc_fail(own->error, HBC_ERROR_ARGUMENT, "%s needs a value", typed);
    const char *earlier = earlier_value(own->line, option);
    own->line->given[own->line->given_count++] = (given_word){option, text};
    if (earlier)
        return strcmp(earlier, text) == 0 ||
               hbc_fail(own->error, HBC_ERROR_ARGUMENT, "%s is given twice, as '%s' and as '%s'",
                        typed, earlier, text);
    if (option->also_sets)
        *((bool *)own->settings + option->also_sets - 1) = true;
    return store_value(option, typed, text, own->settings, own->error);
}

/* Returns NULL if there is none. */
static const option_spec *option_with(const program_spec *program, int code) {
    if (code >= FIRST_NAME_CODE)
        return option_at(program, code - FIRST_NAME_CODE);
    const option_spec *option = NULL;
    for (size_t i = 0; code != 0 && (option = option_at(program, i)) && option->letter != code;)
        i++;
    return option;
}

/* `word` is the argument that getopt_long has just read, or is still within. */
static bool take_code(const parser *own, int code, const char *word) {
    bool is_fault = code == '?' || code == ':';
    code = is_fault ? optopt : code;
    const option_spec *option = option_with(own->program, code);
    char typed[64] = {'-', (char)code};
    if (option && code >= FIRST_NAME_CODE)
        snprintf(typed, sizeof typed, "--%s", option->name);
    if (!option)
        return hbc_fail(own->error, HBC_ERROR_ARGUMENT,
                        "there is no option '%s'; --help lists the options",
                        code > 0 && code < SCHAR_MAX ? typed : word);
    if (is_fault)
        return hbc_fail(own->error, HBC_ERROR_ARGUMENT, "%s %s", typed,
                        option->argument ? "needs a value" : "takes no value");
    return take_option(own, option, typed, option->argument ? optarg : "");
}

/* The whole line */

typedef struct {
    char *letters;
    struct option *names;
} getopt_tables;

static getopt_tables tables_for(const program_spec *program) {
    size_t count = 0;
    while (option_at(program, count))
        count++;
    getopt_tables tables = {allocated(calloc(2 * count + sizeof "-:", 1)),
                            allocated(calloc(count + 1, sizeof *tables.names))};
    /* With this start, operands come in order with the options, and getopt prints nothing. Its own
     * messages would pass the user's text to the terminal as it is. */
    char *end = stpcpy(tables.letters, "-:");
    for (size_t i = 0; i < count; i++) {
        const option_spec *option = option_at(program, i);
        tables.names[i] =
            (struct option){option->name, option->argument != NULL, NULL, FIRST_NAME_CODE + (int)i};
        if (option->letter)
            end += sprintf(end, "%c%s", option->letter, option->argument ? ":" : "");
    }
    return tables;
}

static bool take_words(const parser *own, int argc, char **argv) {
    command_line *line = own->line;
    getopt_tables tables = tables_for(own->program);
    bool is_sound = true;
    while (is_sound) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        if (code == -1)
            break;
        if (code == OPERAND_CODE)
            line->given[line->given_count++] = (given_word){NULL, optarg};
        else
            is_sound = take_code(own, code, word);
    }
    for (int i = optind; is_sound && i < argc; i++) /* those after "--" */
        line->given[line->given_count++] = (given_word){NULL, argv[i]};
    free(tables.names);
    free(tables.letters);
    return is_sound;
}

static bool take_command(const program_spec *program, const char *name, command_line *line,
                         hbc_error *error) {
    for (; line->command < program->usage_count; line->command++)
        if (strcmp(name, program->usages[line->command].command) == 0)
            return true;
    char *commands = commands_in_words(program);
    hbc_fail(error, HBC_ERROR_ARGUMENT, "the commands are %s; --help says more", commands);
    free(commands);
    return false;
}

/* These are no rows of the table, where they would take "--ba" away from --background. */
static void answer_if_completion(const program_spec *program, const char *word) {
    if (strcmp(word, "--bash-completion") == 0)
        print_bash_completion(program);
    else if (strcmp(word, "--zsh-completion") == 0)
        print_zsh_completion(program);
    else
        return;
    exit(EXIT_SUCCESS);
}

bool parse_command_line(const program_spec *program, int argc, char **argv, void *settings,
                        command_line *line, hbc_error *error) {
    if (argc == 2)
        answer_if_completion(program, argv[1]);
    size_t most_given = 1; /* as "-ab" shows, each letter may be an option */
    for (int i = 1; i < argc; i++)
        most_given += *argv[i] == '-' ? strlen(argv[i]) : 1;
    *line = (command_line){.operands = allocated(calloc(argc + 1, sizeof *line->operands)),
                           .given = allocated(calloc(most_given, sizeof *line->given))};
    if (!take_words(&(parser){program, settings, line, error}, argc, argv))
        return false;
    const char *command = NULL;
    for (size_t i = 0, count = 0; i < line->given_count; i++) {
        if (line->given[i].option)
            continue;
        if (program->usages->command && !command)
            command = line->given[i].text;
        else
            line->operands[count++] = (char *)line->given[i].text;
    }
    return !program->usages->command || take_command(program, command ? command : "", line, error);
}

void release_command_line(command_line *line) {
    free(line->operands);
    free(line->given);
}

const option_spec *first_option_without(const command_line *line, unsigned tags) {
    for (size_t i = 0; i < line->given_count; i++)
        if (line->given[i].option && !(line->given[i].option->tags & tags))
            return line->given[i].option;
    return NULL;
}
