#include "hbc.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024 };

/* What a command line asks for. Each option is tagged with those of these that it serves. */
enum {
    LISTING = 1 << 0,
    EMITTING = 1 << 1,
    EXPLAINING = 1 << 2,
    RUNNING = 1 << 3,
    INTERPRETING = 1 << 4,
    RESIZING = 1 << 5,
    COMPILING = EMITTING | EXPLAINING | RUNNING,
};

static bool add_setting(const char *option, const char *text, setting_list *list,
                        hbc_error *error) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s takes NAME=VALUE, not '%s'", option, text);
    const char *name = list_add(&list->names, "%.*s", (int)(equals - text), text);
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s %s is given twice", option, name);
    list->items = allocated(reallocarray(list->items, list->count + 1, sizeof *list->items));
    hbc_setting *added = &list->items[list->count++];
    added->name = name;
    return parse_integer(option, equals + 1, INT32_MIN, INT32_MAX, &added->value, error);
}

static bool add_constant(void *chosen, const char *text, hbc_error *error) {
    return add_setting("--const", text, &((options *)chosen)->constants, error);
}

static bool add_parameter(void *chosen, const char *text, hbc_error *error) {
    return add_setting("--set", text, &((options *)chosen)->parameters, error);
}

static bool add_binding(void *chosen, const char *text, hbc_error *error) {
    list_add(&((options *)chosen)->bound, "%s", text);
    return strchr(text, '=') ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "--bind takes NAME=FILE.npy, not '%s'", text);
}

static bool disable_rule(void *chosen, const char *name, hbc_error *error) {
    (void)error;
    options *own = chosen;
    own->disabled_rules = appended(own->disabled_rules, ",", name);
    return true;
}

static bool set_size(void *chosen, const char *text, hbc_error *error) {
    return parse_extent("--size", text, &((options *)chosen)->size, error);
}

static const option_spec option_specs[] = {
    {0, "schedule", "S", "auto (default), a name, or the path of a shared object",
     AS_PATH(options, schedule), .tags = COMPILING | RESIZING},
    {0, "const", "NAME=VALUE", "set one of the pipeline's constants; may repeat",
     .set = add_constant, .repeats = true, .tags = COMPILING | INTERPRETING},
    {0, "bind", "NAME=FILE.npy", "compile for the values of that input; may repeat", OPTION_PATH,
     .set = add_binding, .repeats = true, .tags = COMPILING | INTERPRETING},
    {0, "tolerance", "E", "the error allowed in a sum whose weights are bound (default 0)",
     AS_NUMBER(options, tolerance, 0, 1e30), ALSO_SETS(options, has_tolerance), .tags = COMPILING},
    {0, "set", "NAME=VALUE", "set one of the schedule's parameters; may repeat",
     .set = add_parameter, .repeats = true, .tags = COMPILING},
    {0, "disable-rule", "NAME", "switch off a rewrite rule; may repeat", .set = disable_rule,
     .repeats = true, .tags = COMPILING},
    {0, "after", "PASS", "emit: print the program as that pass leaves it",
     AS_TEXT(options, after_pass), .tags = EMITTING},
    {'o', "output", "FILE", "run: the .npy file to write; - is standard output",
     AS_PATH(options, output), .tags = RUNNING | INTERPRETING | RESIZING},
    {0, "interpret", NULL, "run: use the reference interpreter, not a schedule",
     AS_FLAG(options, interpret), .tags = INTERPRETING},
    {'j', "jobs", "N", "run: threads (default: all)", AS_COUNT(options, threads, MOST_THREADS),
     .tags = RUNNING | INTERPRETING | RESIZING},
    {0, "size", "WxH", "run resize: the size of the output", .set = set_size, .tags = RESIZING},
    {0, "filter", "F", "run resize: %s (default lanczos3)",
     AS_CHOICE(options, filter, filter_names), .tags = RESIZING},
};

static listed_word builtin_at(size_t index) {
    const hbc_source *builtin = hbi_builtin_pipeline(index);
    return (listed_word){builtin ? builtin->name : NULL};
}

static const usage_spec usages[] = {
    [COMMAND_LIST] = {"list", "", "name the built-in pipelines and the schedules"},
    [COMMAND_EMIT] = {"emit", "PIPELINE [OPTION...]", "print the generated source, on any machine",
                      builtin_at},
    [COMMAND_EXPLAIN] = {"explain", "PIPELINE [OPTION...]",
                         "print the directives, the rules that fired and the instructions chosen",
                         builtin_at},
    [COMMAND_RUN] = {"run", "PIPELINE NAME=FILE.npy... NAME=NUMBER... -o OUT.npy [OPTION...]",
                     "compute the output from NumPy arrays", builtin_at},
    {"run", "resize in=FILE.npy --size WxH -o OUT.npy [--filter F]"},
};

static const example_spec examples[] = {
    {"Name the built-in pipelines and schedules", "hbc list"},
    {"See the C that a pipeline becomes", "hbc emit matmul --schedule portable"},
    {"See why a schedule chose its instructions", "hbc explain matmul --schedule avx2"},
    {0},
};

static const program_spec program = {
    "hbc",
    usages,
    HBC_COUNT(usages),
    "Shows, explains and runs the code that is compiled from a pipeline.\n\n"
    "PIPELINE is a file, or the name of a built-in.",
    "Exit status: 0, done; 1, a fault in the pipeline or a file; 2, bad usage or set-up.",
    {{option_specs, HBC_COUNT(option_specs)}},
    examples,
};

static bool take_operands(options *chosen, hbc_error *error) {
    char **words = chosen->line.operands;
    chosen->command = (command)chosen->line.command;
    const char *name = usages[chosen->command].command;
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
static bool check_options_serve(const options *chosen, hbc_error *error) {
    static const int purposes[] = {LISTING, EMITTING, EXPLAINING, RUNNING};
    int purpose = purposes[chosen->command];
    const char *usage_name = usages[chosen->command].command;
    if (purpose == RUNNING && resizes_a_picture(chosen)) {
        if (chosen->size.width == 0)
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "run resize needs --size WxH");
        purpose = RESIZING;
        usage_name = "run resize --size";
    } else if (purpose == RUNNING && chosen->interpret) {
        purpose = INTERPRETING;
        usage_name = "run --interpret";
    }
    if (chosen->has_tolerance && chosen->bound.count == 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--tolerance needs --bind");
    const option_spec *idle = first_option_without(&chosen->line, purpose);
    if (idle && idle->tags == RESIZING)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "--%s belongs to 'hbc run resize in=FILE.npy --size WxH'", idle->name);
    return !idle || hbc_fail(error, HBC_ERROR_ARGUMENT, "--%s does not apply to 'hbc %s'",
                             idle->name, usage_name);
}

bool options_parse(int count, char **arguments, options *chosen, hbc_error *error) {
    *chosen = (options){.filter = HBI_FILTER_LANCZOS3};
    return parse_command_line(&program, count, arguments, chosen, &chosen->line, error) &&
           take_operands(chosen, error) && check_options_serve(chosen, error);
}

void options_free(options *chosen) {
    free(chosen->constants.items);
    free(chosen->parameters.items);
    free(chosen->disabled_rules);
    list_free(&chosen->constants.names);
    list_free(&chosen->parameters.names);
    list_free(&chosen->bound);
    release_command_line(&chosen->line);
}
