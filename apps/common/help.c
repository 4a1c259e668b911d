#include "help.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { PAGE_WIDTH = 80, GAP = 2 }; /* help2man needs that gap between a term and its text */

const option_spec built_in_options[BUILT_IN_OPTIONS] = {
    [HELP_OPTION] = {'h', "help", NULL, "show this help"},
    [VERSION_OPTION] = {0, "version", NULL, "show the version"},
};

const option_spec *option_at(const program_spec *program, size_t index) {
    for (size_t i = 0; i < HBC_COUNT(program->groups); index -= program->groups[i++].count)
        if (index < program->groups[i].count)
            return &program->groups[i].options[index];
    return index < BUILT_IN_OPTIONS ? &built_in_options[index] : NULL;
}

/* Lists of words */

string_list words_from(word_lister *words) {
    string_list list = {0};
    for (size_t i = 0; words && words(i).name; i++)
        list_add(&list, "%s", words(i).name);
    return list;
}

string_list choices_of(const option_spec *option) {
    string_list list = words_from(option->words);
    for (size_t i = 0; i < option->choice_count; i++)
        if (option->choices[i])
            list_add(&list, "%s", option->choices[i]);
    return list;
}

string_list commands_of(const program_spec *program) {
    string_list list = {0};
    for (size_t i = 0; i < program->usage_count; i++)
        if (program->usages[i].help)
            list_add(&list, "%s", program->usages[i].command);
    return list;
}

char *joined_words(string_list list, const char *between, const char *before_last) {
    char *text = formatted("%s", list.count > 0 ? list.items[0] : "");
    for (size_t i = 1; i < list.count; i++)
        text = appended(text, i + 1 < list.count ? between : before_last, list.items[i]);
    list_free(&list);
    return text;
}

char *choices_in_words(const option_spec *option) {
    return joined_words(choices_of(option), ", ", " or ");
}

char *commands_in_words(const program_spec *program) {
    return joined_words(commands_of(program), ", ", " and ");
}

/* --help */

/* Prints the term, and from `column` on the text, broken into lines between its words. */
static void print_entry(const char *term, int column, const char *text) {
    for (; *text; term = "") {
        size_t length = strlen(text), room = PAGE_WIDTH - column;
        const char *space = length > room ? memrchr(text, ' ', room + 1) : NULL;
        length = space ? (size_t)(space - text) : length;
        printf("  %-*s%.*s\n", column - 2, term, (int)length, text);
        text += length + (space != NULL);
    }
}

static char *term_of(const option_spec *option) {
    return formatted(
        "%s--%s%s%s", option->letter ? (char[]){'-', option->letter, ',', ' ', 0} : "    ",
        option->name, option->argument ? " " : "", option->argument ? option->argument : "");
}

char *help_of(const option_spec *option) {
    char *choices = choices_in_words(option);
    const char *help = option->help, *slot = *choices ? strstr(help, "%s") : NULL;
    char *text = slot ? formatted("%.*s%s%s", (int)(slot - help), help, choices, slot + 2)
                      : formatted("%s", help);
    free(choices);
    return text;
}

static void print_option(const option_spec *option, int column) {
    char *term = term_of(option), *text = help_of(option);
    print_entry(term, column, text);
    free(text);
    free(term);
}

static void print_options(const program_spec *program) {
    const option_spec *option = NULL;
    int column = 0;
    for (size_t i = 0; (option = option_at(program, i)); i++) {
        char *term = term_of(option);
        column = MAX(column, 2 + (int)strlen(term) + GAP);
        free(term);
    }
    puts("\nOptions:");
    for (size_t i = 0; (option = option_at(program, i)); i++) {
        if (i > 0 && option == program->groups[1].options)
            putchar('\n');
        print_option(option, column);
    }
}

static void print_commands(const program_spec *program) {
    enum { COLUMN = 16 };
    const usage_spec *end = program->usages + program->usage_count;
    if (program->usages->command)
        puts("\nCommands:");
    for (const usage_spec *usage = program->usages; usage < end; usage++)
        if (usage->help)
            print_entry(usage->command, COLUMN, usage->help);
    for (const usage_spec *usage = program->usages; usage < end; usage++) {
        if (!usage->words_heading)
            continue;
        printf("\n%s\n", usage->words_heading);
        for (size_t i = 0; usage->words(i).name; i++)
            print_entry(usage->words(i).name, COLUMN, usage->words(i).help);
    }
}

/* help2man sets an indented line that starts with a dollar sign as a command. */
static void print_examples(const example_spec *example) {
    if (example)
        puts("\nExamples:");
    for (; example && example->purpose; example++)
        printf("%s\n  $ %s\n", example->purpose, example->command);
}

void print_help(const program_spec *program) {
    for (size_t i = 0; i < program->usage_count; i++) {
        const usage_spec *usage = &program->usages[i];
        printf("%s %s", i == 0 ? "Usage:" : "  or: ", program->name);
        if (usage->command)
            printf(" %s", usage->command);
        printf("%s%s\n", *usage->operands ? " " : "", usage->operands);
    }
    puts(program->purpose);
    print_commands(program);
    print_options(program);
    printf("\n%s\n", program->ending);
    print_examples(program->examples);
}
