#include "command_line.h"

#include "allocation.h"
#include "arguments.h"
#include "destination.h"
#include "digest.h"
#include "tuned_schedules.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_THREADS = 1024, MAX_OPTIONS = 64 };

static bool add_argument(batch_settings *settings, batch_argument added, hbc_error *error) {
    for (size_t i = 0; strcmp(added.text, "-") == 0 && i < settings->argument_count; i++)
        if (strcmp(settings->arguments[i].text, "-") == 0)
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "standard input can be read only once");
    settings->arguments[settings->argument_count++] = added;
    return true;
}

static bool set_output(batch_settings *settings, const char *text, hbc_error *error) {
    if (settings->output)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "-o is given twice");
    settings->output = text;
    return *text != '\0' || hbc_fail(error, HBC_ERROR_ARGUMENT, "the name after -o is empty");
}

static bool add_list(batch_settings *settings, const char *text, hbc_error *error) {
    return add_argument(settings, (batch_argument){text, true}, error);
}

static bool set_format(batch_settings *settings, const char *text, hbc_error *error) {
    (void)error;
    settings->format = *text == '.' ? text + 1 : text;
    return true;
}

static bool set_quality(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_count("-q", text, 100, &settings->image.quality, error);
}

static bool set_schedule(batch_settings *settings, const char *text, hbc_error *error) {
    (void)error;
    settings->schedule = text;
    return true;
}

static bool set_threads(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_count("-j", text, MAX_THREADS, &settings->threads, error);
}

static bool set_max_pixels(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_integer("--max-pixels", text, 1, (int64_t)HBI_MAX_SIDE * HBI_MAX_SIDE,
                         &settings->image.max_pixels, error);
}

static bool set_max_memory(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_bytes("--max-memory", text, &settings->image.max_memory, error);
}

static bool set_max_scans(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_count("--max-scans", text, INT_MAX, &settings->image.max_scans, error);
}

static bool set_background(batch_settings *settings, const char *text, hbc_error *error) {
    settings->has_background = true;
    return hbi_parse_colour(text, &settings->image.background, error);
}

static bool set_no_rotate(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->image.no_rotate = true;
    return true;
}

static bool set_profile_use(batch_settings *settings, const char *text, hbc_error *error) {
    static const char *const names[] = {
        [HBI_PROFILE_CONVERT] = "convert",
        [HBI_PROFILE_KEEP] = "keep",
        [HBI_PROFILE_IGNORE] = "ignore",
    };
    for (size_t i = 0; i < HBC_COUNT(names); i++) {
        if (strcasecmp(text, names[i]) == 0) {
            settings->image.profile = (hbi_profile_use)i;
            settings->has_profile_use = true;
            return true;
        }
    }
    return hbc_fail(error, HBC_ERROR_ARGUMENT, "--icc takes convert, keep or ignore, not '%s'",
                    text);
}

static bool set_keep_metadata(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->image.keep_metadata = true;
    return true;
}

static bool set_salvage(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->image.salvage = true;
    return true;
}

static bool set_manifest(batch_settings *settings, const char *text, hbc_error *error) {
    settings->manifest = text;
    /* It could clash with an output, or be an input that has lost its place to this option. */
    if (*text == '\0' || hbi_format_of_path(text) != HBI_FORMAT_UNKNOWN)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "--manifest takes a name such as manifest.jsonl, not '%s'", text);
    return true;
}

static bool set_resume(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->resume = true;
    return true;
}

static bool set_overwrite(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->overwrite = true;
    return true;
}

static bool set_hidden(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->walks_hidden = true;
    return true;
}

static bool set_quiet(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->quiet = true;
    return true;
}

static bool ask_for_schedules(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->action = BATCH_LIST_SCHEDULES;
    return true;
}

static bool ask_for_help(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->action = BATCH_HELP;
    return true;
}

static bool ask_for_version(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->action = BATCH_VERSION;
    return true;
}

static const batch_option shared_options[] = {
    {'o', "output", "OUT", "a folder, a file, a pattern with %s, or -", set_output,
     BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "from-list", "FILE", "take inputs from FILE, a path on each line", add_list,
     BATCH_REPEATS | BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "hidden", NULL, "walk hidden and system folders too", set_hidden,
     BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "format", "F", "jpg, png, webp, bmp or tga (default: by OUT, else the input's)",
     set_format},
    {'q', "quality", "N",
     "of JPEG and WebP output, 1 to 100 (default 85, but\n"
     "lossless WebP stays so; in place, the input's)",
     set_quality},
    {0, "background", "C", "of padding, and behind alpha in JPEG (default white)", set_background},
    {0, "no-rotate", NULL, "leave the EXIF orientation unapplied", set_no_rotate},
    {0, "icc", "USE",
     "of a colour profile or tag: convert to sRGB (default),\n"
     "keep (default in place) or ignore",
     set_profile_use},
    {0, "keep-metadata", NULL, "copy EXIF, with its GPS position, and XMP", set_keep_metadata},
    {0, "salvage", NULL, "make what can be made of a damaged picture, and warn", set_salvage,
     BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "schedule", "S", "auto (default), a name, or the path of a plugin", set_schedule},
    {0, "list-schedules", NULL, "say which schedules can run here", ask_for_schedules},
    {'j', "jobs", "N", "threads (default: all that the process may use)", set_threads,
     BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "max-pixels", "N", "refuse larger pictures (default 1000000000)", set_max_pixels,
     BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "max-memory", "SIZE", "refuse a picture whose work needs more (default 2G)", set_max_memory,
     BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "max-scans", "N", "refuse a JPEG with more scans (default 256)", set_max_scans,
     BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "manifest", "FILE", "write a line of JSON about each input", set_manifest,
     BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "resume", NULL, "keep the outputs that are up to date", set_resume,
     BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "overwrite", NULL,
     "let an output replace its own input, or a file that\n"
     "hbimage did not make",
     set_overwrite, BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "quiet", NULL, "print only failures and warnings", set_quiet, BATCH_NOT_IN_TYPED_OPTIONS},
    {'h', "help", NULL, "show this help", ask_for_help},
    {0, "version", NULL, "show the version", ask_for_version},
};

static size_t option_count(const batch_app *app) {
    return app->option_count + HBC_COUNT(shared_options);
}

static const batch_option *option_at(const batch_app *app, size_t index) {
    return index < app->option_count ? &app->options[index]
                                     : &shared_options[index - app->option_count];
}

/* What getopt_long returns for the option. */
static int code_of(const batch_app *app, size_t index) {
    char letter = option_at(app, index)->letter;
    return letter ? letter : UCHAR_MAX + 1 + (int)index;
}

typedef struct {
    char letters[2 * MAX_OPTIONS + 3];
    struct option names[MAX_OPTIONS + 1];
} getopt_tables;

static getopt_tables tables_for(const batch_app *app) {
    /* Inputs come in order with the options, and getopt prints nothing. */
    getopt_tables tables = {.letters = "-:"};
    char *letter = tables.letters + strlen(tables.letters);
    for (size_t i = 0; i < option_count(app) && i < MAX_OPTIONS; i++) {
        const batch_option *option = option_at(app, i);
        tables.names[i] =
            (struct option){option->name, option->argument ? required_argument : no_argument, NULL,
                            code_of(app, i)};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->argument)
            *letter++ = ':';
    }
    return tables;
}

/* A digest for each option, so that only the order of one option's own values matters. */
typedef struct {
    uint64_t digests[MAX_OPTIONS];
    const char *texts[MAX_OPTIONS]; /* the last value of each, or NULL */
} given_values;

static void note_value(given_values *given, const batch_app *app, size_t index) {
    const batch_option *option = option_at(app, index);
    given->texts[index] = optarg;
    if (!(option->traits & BATCH_NOT_IN_TYPED_OPTIONS) &&
        !(option->set == set_schedule && app->schedules_agree))
        given->digests[index] =
            digest_text(digest_text(given->digests[index], option->name), optarg ? optarg : "");
}

static uint64_t digest_as_typed(const batch_app *app, const given_values *given,
                                const batch_settings *settings) {
    uint64_t digest = digest_text(digest_text(EMPTY_DIGEST, app->name), "0.1.0");
    for (size_t i = 0; i < MAX_OPTIONS; i++)
        digest += given->digests[i];
    return digest + (app->schedules_agree ? 0 : digest_of_tuned_schedules(settings->schedule));
}

void batch_add_to_typed_options(batch_settings *settings, const void *bytes, size_t size) {
    settings->typed_options = digest_bytes(settings->typed_options, bytes, size);
}

static bool check_given_once(const batch_option *option, const char *earlier, hbc_error *error) {
    return !earlier || (option->traits & BATCH_REPEATS) || strcmp(earlier, optarg) == 0 ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "--%s is given twice, as '%s' and as '%s'",
                    option->name, earlier, optarg);
}

static bool apply(const batch_app *app, int code, const char *typed, given_values *given,
                  batch_settings *settings, hbc_error *error) {
    enum { INPUT_CODE = 1 };
    if (code == INPUT_CODE)
        return add_argument(settings, (batch_argument){optarg, false}, error);
    for (size_t i = 0; i < option_count(app); i++) {
        if (code == code_of(app, i)) {
            const batch_option *option = option_at(app, i);
            const char *earlier = given->texts[i];
            note_value(given, app, i);
            return option->set(settings, optarg, error) && check_given_once(option, earlier, error);
        }
    }
    if (code == ':')
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s needs a value", typed);
    return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s is not an option; see %s --help", typed,
                    app->name);
}

static bool check_complete(const batch_app *app, const batch_settings *settings, hbc_error *error) {
    if (settings->argument_count == 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "no input is given; see %s --help", app->name);
    if (!settings->output)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "no output is given; add -o FOLDER");
    if (strcmp(settings->output, "-") != 0)
        return true;
    if (settings->manifest && strcmp(settings->manifest, "-") == 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "-o and --manifest cannot both be -");
    return !settings->resume ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "--resume needs files to keep, so -o cannot be -");
}

bool parse_command_line(const batch_app *app, int argc, char **argv, batch_settings *settings,
                        hbc_error *error) {
    settings->arguments = allocated(calloc(argc, sizeof *settings->arguments));
    getopt_tables tables = tables_for(app);
    given_values given = {0};
    for (;;) {
        const char *typed = argv[optind];
        int code = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        if (code == -1)
            break;
        if (!apply(app, code, typed, &given, settings, error))
            return false;
        if (settings->action != BATCH_RUN)
            return true;
    }
    settings->typed_options = digest_as_typed(app, &given, settings);
    /* Those after "--". */
    for (int i = optind; i < argc; i++)
        if (!add_argument(settings, (batch_argument){argv[i], false}, error))
            return false;
    if (settings->reports && !settings->output)
        settings->action = BATCH_NOTHING;
    return (settings->action == BATCH_NOTHING || check_complete(app, settings, error)) &&
           (!app->prepare || app->prepare(settings, error)) &&
           (!settings->format ||
            parse_output_format(settings, settings->format, &settings->image.format, error));
}

static void print_option(const batch_app *app, const batch_option *option) {
    enum { HELP_COLUMN = 26 }; /* help2man needs two spaces after the longest option */
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s %s", option->name, option->argument ? option->argument : "");
    const char *help =
        option->set == set_format && app->format_help ? app->format_help : option->help;
    for (const char *line = help; *line; column = 0) {
        int length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
        line += length + (line[length] == '\n');
    }
}

void print_help(const batch_app *app) {
    printf("Usage: %s INPUT... -o OUT [OPTION...]\n%s\n\n"
           "An INPUT is a file, a folder with all below it, or - for standard input.\n",
           app->name, app->purpose);
    for (size_t i = 0; i < option_count(app); i++) {
        if (i == 0 || i == app->option_count)
            putchar('\n');
        print_option(app, option_at(app, i));
    }
    puts("\nExit status: 0 all done; 1 some input failed, and each is named;\n"
         "2 bad usage or set-up, nothing done.");
}
