#include "options.h"

#include "allocation.h"
#include "option_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: hbc list\n"
    "  or:  hbc emit PIPELINE [OPTION...]\n"
    "  or:  hbc explain PIPELINE [OPTION...]\n"
    "  or:  hbc run PIPELINE NAME=FILE.npy... NAME=NUMBER... -o OUT.npy [OPTION...]\n"
    "  or:  hbc run resize in=FILE.npy --size WxH -o OUT.npy [--filter F]\n"
    "\n"
    "  list      the built-in pipelines and the schedules\n"
    "  emit      print the generated source, on any machine\n"
    "  explain   print the directives, the rules that fired and the instructions chosen\n"
    "  run       compute the output from NumPy arrays\n"
    "\n"
    "PIPELINE is a file, or the name of a built-in.\n"
    "\n"
    "  --schedule S          auto (default), a name, or the path of a shared object\n"
    "  --const NAME=VALUE    set one of the pipeline's constants; may repeat\n"
    "  --bind NAME=FILE.npy  compile for the values of that input; may repeat\n"
    "  --tolerance E         how far a sum that those weight may be off (default: 0)\n"
    "  --set NAME=VALUE      set one of the schedule's parameters; may repeat\n"
    "  --disable-rule NAME   switch off a rewrite rule; may repeat\n"
    "  --after PASS          emit: print the program as that pass leaves it\n"
    "  -o, --output FILE     run: the .npy file to write; - is standard output\n"
    "  --interpret           run: use the reference interpreter, not a schedule\n"
    "  -j, --jobs N          run: threads (default: all)\n"
    "  --size WxH            run resize: the size of the output\n"
    "  --filter F            run resize: lanczos3 (default), bicubic, bilinear, box, nearest\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0, done; 1, a fault in the pipeline or a file; 2, bad usage or set-up.\n";

static const char *const command_names[] = {"list", "emit", "explain", "run"};

enum { MOST_THREADS = 1024 };

/* What a command line asks for. Each option serves some of these. */
enum {
    LISTING = 1 << 0,
    EMITTING = 1 << 1,
    EXPLAINING = 1 << 2,
    RUNNING = 1 << 3,
    INTERPRETING = 1 << 4,
    RESIZING = 1 << 5,
    COMPILING = EMITTING | EXPLAINING | RUNNING,
};

typedef enum {
    AFTER,
    BIND,
    CONSTANT,
    DISABLE_RULE,
    FILTER,
    HELP,
    INTERPRET,
    OUTPUT,
    SCHEDULE,
    SET,
    SIZE,
    THREADS,
    TOLERANCE,
    VERSION,
    OPTION_COUNT,
} option_id;

static const option_row known[OPTION_COUNT] = {
    [AFTER] = {"after", 0, ONE_VALUE, EMITTING},
    [BIND] = {"bind", 0, MANY_VALUES, COMPILING | INTERPRETING},
    [CONSTANT] = {"const", 0, MANY_VALUES, COMPILING | INTERPRETING},
    [DISABLE_RULE] = {"disable-rule", 0, MANY_VALUES, COMPILING},
    [FILTER] = {"filter", 0, ONE_VALUE, RESIZING},
    [HELP] = {"help", 'h', NO_VALUE, 0},
    [INTERPRET] = {"interpret", 0, NO_VALUE, INTERPRETING},
    [OUTPUT] = {"output", 'o', ONE_VALUE, RUNNING | INTERPRETING | RESIZING},
    [SCHEDULE] = {"schedule", 0, ONE_VALUE, COMPILING | RESIZING},
    [SET] = {"set", 0, MANY_VALUES, COMPILING},
    [SIZE] = {"size", 0, ONE_VALUE, RESIZING},
    [THREADS] = {"jobs", 'j', ONE_VALUE, RUNNING | INTERPRETING | RESIZING},
    [TOLERANCE] = {"tolerance", 0, ONE_VALUE, COMPILING},
    [VERSION] = {"version", 0, NO_VALUE, 0},
};

/* The name stays in `text`, which is cut at the equals sign. */
static bool add_setting(const char *option, char *text, setting_list *list, hbc_error *error) {
    char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s takes NAME=VALUE, not '%s'", option, text);
    *equals = '\0';
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, text) == 0)
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s %s is given twice", option, text);
    list->items = allocated(reallocarray(list->items, list->count + 1, sizeof *list->items));
    hbc_setting *added = &list->items[list->count++];
    added->name = text;
    return parse_integer(option, equals + 1, INT32_MIN, INT32_MAX, &added->value, error);
}

static void disable_rule(options *chosen, const char *name) {
    char *before = chosen->disabled_rules;
    chosen->disabled_rules = before ? formatted("%s,%s", before, name) : formatted("%s", name);
    free(before);
}

static bool take_option(void *user, int option, char *value, hbc_error *error) {
    options *chosen = user;
    switch (option) {
    case AFTER: chosen->after_pass = value; return true;
    case BIND:
        list_add(&chosen->bound, "%s", value);
        return strchr(value, '=') ||
               hbc_fail(error, HBC_ERROR_ARGUMENT, "--bind takes NAME=FILE.npy, not '%s'", value);
    case TOLERANCE: return parse_real("--tolerance", value, 0, 1e30, &chosen->tolerance, error);
    case CONSTANT: return add_setting("--const", value, &chosen->constants, error);
    case DISABLE_RULE: disable_rule(chosen, value); return true;
    case FILTER: return hbi_filter_named(value, &chosen->filter, error);
    case INTERPRET: chosen->interpret = true; return true;
    case OUTPUT: chosen->output = value; return true;
    case SCHEDULE: chosen->schedule = value; return true;
    case SET: return add_setting("--set", value, &chosen->parameters, error);
    case SIZE: return parse_extent("--size", value, &chosen->size, error);
    case THREADS: return parse_count("-j", value, MOST_THREADS, &chosen->threads, error);
    default: fputs(option == HELP ? usage : "hbc " HB_VERSION "\n", stdout); exit(EXIT_SUCCESS);
    }
}

static const option_table table = {known, OPTION_COUNT, take_option};

static bool take_words(char **words, options *chosen, hbc_error *error) {
    const char *name = *words ? *words++ : "";
    while (chosen->command <= COMMAND_RUN && strcmp(name, command_names[chosen->command]) != 0)
        chosen->command++;
    if (chosen->command > COMMAND_RUN)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the commands are list, emit, explain and run; --help says more");
    if (chosen->command != COMMAND_LIST) {
        if (!*words)
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "%s needs a pipeline: a file, or a built-in from 'hbc list'", name);
        chosen->pipeline = *words++;
    }
    chosen->bindings = words;
    if (chosen->command != COMMAND_RUN)
        return !*words || hbc_fail(error, HBC_ERROR_ARGUMENT, "%s cannot take '%s'", name, *words);
    for (; *words; words++)
        if (!strchr(*words, '='))
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "give an input as NAME=FILE.npy or NAME=NUMBER, not '%s'", *words);
    return chosen->output || hbc_fail(error, HBC_ERROR_ARGUMENT, "run needs -o OUT.npy");
}

/* With its tables given too, the built-in resize is a pipeline like any other. */
static bool resizes_a_picture(const options *chosen) {
    bool has_tables = chosen->bindings[0] && chosen->bindings[1];
    return strcmp(chosen->pipeline, "resize") == 0 && (chosen->size.width > 0 || !has_tables);
}

/* An option that would have no effect is refused, so that nobody believes it had one. */
static bool check_options_serve(const options *chosen, const bool *given, hbc_error *error) {
    static const int purposes[] = {LISTING, EMITTING, EXPLAINING, RUNNING};
    int purpose = purposes[chosen->command];
    const char *usage_name = command_names[chosen->command];
    if (purpose == RUNNING && resizes_a_picture(chosen)) {
        if (!given[SIZE])
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "run resize needs --size WxH");
        purpose = RESIZING;
        usage_name = "run resize --size";
    } else if (purpose == RUNNING && chosen->interpret) {
        purpose = INTERPRETING;
        usage_name = "run --interpret";
    }
    if (given[TOLERANCE] && !given[BIND])
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--tolerance needs --bind");
    const option_row *idle = idle_option(table, given, purpose);
    if (idle && idle->serves == RESIZING)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "--%s belongs to 'hbc run resize in=FILE.npy --size WxH'", idle->name);
    return !idle || hbc_fail(error, HBC_ERROR_ARGUMENT, "--%s does not apply to 'hbc %s'",
                             idle->name, usage_name);
}

bool options_parse(int count, char **arguments, options *chosen, hbc_error *error) {
    *chosen = (options){.filter = HBI_FILTER_LANCZOS3};
    bool given[OPTION_COUNT] = {0};
    char **words = take_options(table, count, arguments, chosen, given, error);
    return words && take_words(words, chosen, error) && check_options_serve(chosen, given, error);
}

void options_free(options *chosen) {
    free(chosen->constants.items);
    free(chosen->parameters.items);
    free(chosen->disabled_rules);
    list_free(&chosen->bound);
}
