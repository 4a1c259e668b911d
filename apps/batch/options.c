/* The options that all apps share, read together with an app's own. */
#include "runner.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_THREADS = 1024 };

static bool set_format(void *settings, const char *text, hbc_error *error) {
    (void)error;
    ((batch_settings *)settings)->format = *text == '.' ? text + 1 : text;
    return true;
}

/* take_inputs reads the lists, since their order among the other inputs matters. */
static bool leave_list(void *settings, const char *text, hbc_error *error) {
    (void)settings, (void)text, (void)error;
    return true;
}

static bool set_background(void *settings, const char *text, hbc_error *error) {
    hbi_options *image = &((batch_settings *)settings)->image;
    image->clear_padding = strcasecmp(text, "transparent") == 0;
    return image->clear_padding || hbi_parse_colour(text, &image->background, error);
}

static bool set_qualities(void *settings, const char *text, hbc_error *error) {
    return parse_qualities(settings, text, error);
}

static bool add_kept_kinds(void *settings, const char *text, hbc_error *error) {
    return hbi_parse_keep(text, &((batch_settings *)settings)->image.keep, error);
}

static bool add_exclusion(void *settings, const char *text, hbc_error *error) {
    (void)error;
    batch_settings *own = settings;
    own->exclusions =
        allocated(reallocarray(own->exclusions, own->exclusion_count + 1, sizeof *own->exclusions));
    own->exclusions[own->exclusion_count++] = text;
    return true;
}

static listed_word image_format(size_t index) {
    static const char *const names[] = {"jpg", "png", "webp", "avif", "bmp", "tga", NULL};
    return (listed_word){names[index]};
}

static listed_word kept_kind(size_t index) {
    static const char *const names[] = {"copyright", "exif", "xmp", "iptc", "gps", "mtime", NULL};
    return (listed_word){names[index]};
}

static listed_word usual_background(size_t index) {
    static const char *const names[] = {"white", "black", "transparent", NULL};
    return (listed_word){names[index]};
}

static const char *const profile_uses[] = {
    [HBI_PROFILE_CONVERT] = "convert",
    [HBI_PROFILE_KEEP] = "keep",
    [HBI_PROFILE_IGNORE] = "ignore",
};

static const option_spec shared_options[] = {
    {'o', "output", "OUT",
     "a folder, a file, - or a pattern with %s for the stem, %e the extension, %d the folder below "
     "the input and, in hbthumb, %w and %h the sides",
     AS_PATH(batch_settings, output), .tags = BATCH_UNHASHED},
    {0, "from-list", "FILE", "take inputs from FILE, a path on each line", OPTION_PATH,
     .set = leave_list, .repeats = true, .tags = BATCH_UNHASHED},
    {0, "hidden", NULL, "walk hidden and system folders too", AS_FLAG(batch_settings, walks_hidden),
     .tags = BATCH_UNHASHED},
    {0, "exclude", "GLOB", "leave out the files and folders that match; may be repeated",
     .set = add_exclusion, .repeats = true, .tags = BATCH_UNHASHED},
    {0, "format", "F", "%s (default: by OUT, else the input's; jpg for HEIC, png for GIF and TIFF)",
     .set = set_format, .words = image_format},
    {'q', "quality", "N",
     "of JPEG, WebP and AVIF output, 1 to 100, or as in jpg=82,webp=78 (default 85, or its like in "
     "AVIF; lossless WebP stays so; in place, the input's)",
     .set = set_qualities, ALSO_SETS(batch_settings, has_quality)},
    {0, "progressive", NULL, "write JPEG that sharpens as it loads",
     AS_FLAG(batch_settings, image.progressive)},
    {0, "lossless", NULL, "write WebP and AVIF without loss",
     AS_FLAG(batch_settings, image.lossless)},
    {0, "background", "C",
     "of padding, and behind alpha in JPEG: a colour (default white), or transparent",
     .set = set_background, .words = usual_background, ALSO_SETS(batch_settings, has_background)},
    {0, "no-rotate", NULL, "leave the EXIF orientation unapplied",
     AS_FLAG(batch_settings, image.no_rotate)},
    {0, "icc", "USE",
     "%s a colour profile or tag (default: convert to sRGB; for work in place, keep)",
     AS_CHOICE(batch_settings, image.profile, profile_uses),
     ALSO_SETS(batch_settings, has_profile_use)},
    {0, "keep", "KINDS",
     "copy any of %s, with commas between; only gps tells where a picture was taken",
     .set = add_kept_kinds, .words = kept_kind, .takes_list = true, .repeats = true},
    {0, "keep-metadata", NULL, "copy EXIF, with its GPS position, and XMP",
     AS_FLAG(batch_settings, image.keep_metadata)},
    {0, "salvage", NULL, "make what can be made of a damaged picture, and warn",
     AS_FLAG(batch_settings, image.salvage), .tags = BATCH_UNHASHED},
    {0, "schedule", "S", "auto (default), a name, or the path of a plugin",
     AS_PATH(batch_settings, schedule)},
    {0, "list-schedules", NULL, "say which schedules can run here",
     AS_FLAG(batch_settings, lists_schedules)},
    {'j', "jobs", "N", "threads (default: all that the process may use)",
     AS_COUNT(batch_settings, threads, MAX_THREADS), .tags = BATCH_UNHASHED},
    {0, "max-pixels", "N", "refuse larger pictures (default 1000000000)",
     AS_COUNT(batch_settings, image.max_pixels, (double)HBI_MAX_SIDE *HBI_MAX_SIDE),
     .tags = BATCH_UNHASHED},
    {0, "max-memory", "SIZE", "refuse a picture whose work needs more (default 2G)",
     AS_BYTES(batch_settings, image.max_memory), .tags = BATCH_UNHASHED},
    {0, "max-scans", "N", "refuse a JPEG with more scans (default 256)",
     AS_COUNT(batch_settings, image.max_scans, INT_MAX), .tags = BATCH_UNHASHED},
    {0, "manifest", "FILE", "write a line of JSON about each input",
     AS_PATH(batch_settings, manifest), .tags = BATCH_UNHASHED},
    {0, "resume", NULL, "keep the outputs that are up to date", AS_FLAG(batch_settings, resume),
     .tags = BATCH_UNHASHED},
    {0, "dry-run", NULL, "list what would be written, replaced, kept or pruned, and change nothing",
     AS_FLAG(batch_settings, dry_run), .tags = BATCH_UNHASHED},
    {0, "overwrite", NULL,
     "let an output replace its own input, or a file that hbimage did not make",
     AS_FLAG(batch_settings, overwrite), .tags = BATCH_UNHASHED},
    {0, "quiet", NULL, "print only failures and warnings", AS_FLAG(batch_settings, quiet),
     .tags = BATCH_UNHASHED},
};

static bool take_inputs(const command_line *line, batch_settings *settings, hbc_error *error) {
    settings->arguments = allocated(calloc(line->given_count + 1, sizeof *settings->arguments));
    size_t dashes = 0;
    for (const given_word *word = line->given; word < line->given + line->given_count; word++) {
        if (word->option && word->option->set != leave_list)
            continue;
        settings->arguments[settings->argument_count++] =
            (batch_argument){word->text, word->option != NULL};
        dashes += strcmp(word->text, "-") == 0;
    }
    return dashes < 2 ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "standard input can be read only once");
}

static uint64_t digest_of_values(const command_line *line, const option_spec *option) {
    uint64_t digest = 0;
    for (size_t i = 0; i < line->given_count; i++)
        if (line->given[i].option == option)
            digest = digest_text(digest_text(digest, option->name), line->given[i].text);
    return digest;
}

/* Each option adds a digest of its own, so that only the order of one option's values matters. */
static uint64_t digest_as_typed(const batch_app *app, const program_spec *program,
                                const command_line *line, const char *schedule) {
    uint64_t digest = digest_text(digest_text(EMPTY_DIGEST, app->name), "0.1.0");
    for (size_t group = 0; group < HBC_COUNT(program->groups); group++) {
        for (size_t i = 0; i < program->groups[group].count; i++) {
            const option_spec *option = &program->groups[group].options[i];
            if (!(option->tags & BATCH_UNHASHED) &&
                !(app->schedules_agree && strcmp(option->name, "schedule") == 0))
                digest += digest_of_values(line, option);
        }
    }
    return digest + (app->schedules_agree ? 0 : digest_of_tuned_schedules(schedule));
}

void batch_add_to_typed_options(batch_settings *settings, const void *bytes, size_t size) {
    settings->typed_options = digest_bytes(settings->typed_options, bytes, size);
}

static bool parse(const batch_app *app, int argc, char **argv, batch_settings *settings,
                  hbc_error *error) {
    static const usage_spec usage = {.operands = "INPUT... -o OUT [OPTION...]"};
    option_spec shared[HBC_COUNT(shared_options)];
    for (size_t i = 0; i < HBC_COUNT(shared); i++) {
        shared[i] = shared_options[i];
        if (shared[i].set != set_format)
            continue;
        shared[i].takes_list = app->makes_sets;
        if (app->format_help)
            shared[i].help = app->format_help;
    }
    char *purpose =
        formatted("%s\n\nAn INPUT is a file, a folder with all below it, or - for standard input.",
                  app->purpose);
    program_spec program = {app->name,
                            &usage,
                            1,
                            purpose,
                            "Exit status: 0 all done; 1 some input failed, and each is named;\n"
                            "2 bad usage or set-up, nothing done.",
                            {app->options, {shared, HBC_COUNT(shared)}},
                            app->examples};
    command_line line;
    bool is_sound = parse_command_line(&program, argc, argv, settings, &line, error) &&
                    take_inputs(&line, settings, error);
    if (is_sound)
        settings->typed_options = digest_as_typed(app, &program, &line, settings->schedule);
    release_command_line(&line);
    free(purpose);
    return is_sound;
}

/* A name like a picture's could clash with an output, or be an input that has lost its place to
 * this option. */
static bool check_manifest_name(const char *name, hbc_error *error) {
    return !name || hbi_format_of_path(name) == HBI_FORMAT_UNKNOWN ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--manifest takes a name such as manifest.jsonl, not '%s'", name);
}

static bool check_complete(const batch_app *app, const batch_settings *settings, hbc_error *error) {
    if (settings->reports && !settings->output)
        return true;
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

static bool check_set(const batch_app *app, const batch_settings *settings, hbc_error *error) {
    return app->makes_sets || !settings->format || !strchr(settings->format, ',') ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "%s writes one format in a run; only hbthumb takes a list", app->name);
}

static bool check_kept_kinds(const hbi_options *image, hbc_error *error) {
    return !image->keep_metadata || !withholds_position(image) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--keep-metadata copies the position, which this --keep leaves out; give one "
                    "of them");
}

bool read_options(const batch_app *app, int argc, char **argv, batch_settings *settings,
                  hbc_error *error) {
    if (!parse(app, argc, argv, settings, error))
        return false;
    return settings->lists_schedules ||
           (check_manifest_name(settings->manifest, error) &&
            check_complete(app, settings, error) && check_set(app, settings, error) &&
            check_kept_kinds(&settings->image, error) &&
            (!app->prepare || app->prepare(settings, error)) && parse_formats(settings, error));
}
