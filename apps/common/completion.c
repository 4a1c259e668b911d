/* The scripts that teach bash and zsh a program's commands, options and choices. */
#include "help.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* bash */

/* Takes the list. */
static void print_words(string_list words) {
    char *text = joined_words(words, " ", " ");
    printf("words='%s'", text);
    free(text);
}

static void print_value_case(const option_spec *option) {
    if (option->letter)
        printf("    -%c | --%s) ", option->letter, option->name);
    else
        printf("    --%s) ", option->name);
    print_words(choices_of(option));
    if (option->takes_list)
        fputs("; listed=${2%\"${2##*,}\"}", stdout);
    puts(option->kind == OPTION_PATH ? " ;;" : "; compopt +o default 2>/dev/null ;;");
}

/* What follows the equals sign of an operand, as in "in=a.npy", is left to bash's files. */
static void print_operand_case(const program_spec *program) {
    fputs("        ", stdout);
    print_words(commands_of(program));
    puts("\n        for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
         "            case $word in");
    for (size_t i = 0; i < program->usage_count; i++) {
        if (!program->usages[i].help)
            continue;
        printf("            %s) ", program->usages[i].command);
        print_words(words_from(program->usages[i].words));
        puts("; break ;;");
    }
    puts("            esac\n"
         "        done\n"
         "        [[ $3 == = || ${COMP_WORDS[COMP_CWORD]} == = ]] && words=");
}

/* bash passes the word at the cursor as $2, and the one before it as $3. Where no word fits, its
 * default is to offer files, which is switched off for a value that is no path. */
void print_bash_completion(const program_spec *program) {
    printf("_%s() {\n"
           "    local word words= listed= previous=$3\n"
           "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}\n"
           "    case $previous in\n",
           program->name);
    string_list names = {0};
    const option_spec *option = NULL;
    for (size_t i = 0; (option = option_at(program, i)); i++) {
        list_add(&names, "--%s", option->name);
        if (option->argument)
            print_value_case(option);
    }
    puts("    *)");
    if (program->usages->command)
        print_operand_case(program);
    fputs("        [[ $2 == -* ]] && ", stdout);
    print_words(names);
    printf(" ;;\n"
           "    esac\n"
           "    mapfile -t COMPREPLY < <(compgen -P \"$listed\" -W \"$words\" -- "
           "\"${2#\"$listed\"}\")\n"
           "}\n"
           "complete -o default -F _%s %s\n",
           program->name, program->name);
}

/* zsh */

/* The text stands within single quotes, and within the brackets of a specification. */
static void print_zsh_description(const char *text) {
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
    }
}

/* Takes the list. `option` is NULL for a command. An action of one space offers nothing, and
 * shows the message before it. */
static void print_zsh_action(const char *message, string_list words, const option_spec *option) {
    char *text = joined_words(words, " ", " ");
    putchar(':');
    print_zsh_description(message);
    if (option && option->takes_list)
        printf(":_sequence compadd - %s", text);
    else if (*text)
        printf(":(%s)", text);
    else
        printf(":%s", option && option->kind == OPTION_PATH ? "_files" : " ");
    free(text);
}

static void print_zsh_option(const option_spec *option) {
    const char *after_letter = option->argument ? "+" : "",
               *after_name = option->argument ? "=" : "";
    printf("        %s", option->repeats ? "'*'" : "");
    if (option->letter && !option->repeats)
        printf("'(-%c --%s)'", option->letter, option->name);
    if (option->letter)
        printf("{-%c%s,--%s%s}'[", option->letter, after_letter, option->name, after_name);
    else
        printf("'--%s%s[", option->name, after_name);
    char *help = help_of(option);
    print_zsh_description(help);
    free(help);
    putchar(']');
    if (option->argument)
        print_zsh_action(option->argument, choices_of(option), option);
    puts("' \\");
}

/* An operand is one of its command's words, or a file, which may follow a name as in "in=a.npy". */
static void print_zsh_commands(const program_spec *program) {
    fputs("        '1", stdout);
    print_zsh_action("command", commands_of(program), NULL);
    puts("' '*:operand:->operand' && return\n"
         "    [[ $state == operand ]] || return\n"
         "    compset -P '*=' || case $line[1] in");
    for (size_t i = 0; i < program->usage_count; i++) {
        if (!program->usages[i].help || !program->usages[i].words)
            continue;
        char *words = joined_words(words_from(program->usages[i].words), " ", " ");
        printf("        %s) compadd -- %s && return ;;\n", program->usages[i].command, words);
        free(words);
    }
    puts("    esac\n"
         "    _files");
}

/* The last line lets one script serve both as a file in $fpath and through `source`. */
void print_zsh_completion(const program_spec *program) {
    const char *name = program->name;
    printf("#compdef %s\n"
           "_%s() {\n"
           "    local curcontext=$curcontext state state_descr line\n"
           "    local -A opt_args\n"
           "    _arguments -C -s -S \\\n",
           name, name);
    const option_spec *option = NULL;
    for (size_t i = 0; (option = option_at(program, i)); i++)
        print_zsh_option(option);
    if (program->usages->command)
        print_zsh_commands(program);
    else
        puts("        '*:input:_files'");
    printf("}\n"
           "if [[ $funcstack[1] == _%s ]]; then _%s \"$@\"; else compdef _%s %s; fi\n",
           name, name, name, name);
}
