#include "peers.h"
#include "system.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *path;
    const char *schedule; /* of one of our apps; otherwise NULL */
    command_writer *write;
    bool runs_per_core;
} program;

void add_inputs(string_list *command, const string_list *inputs) {
    for (size_t i = 0; i < inputs->count; i++)
        list_add(command, "%s", inputs->items[i]);
}

/* Like our apps, it is to copy no metadata, and to optimise the tables of a JPEG. */
void add_vips_output(string_list *command, const char *folder, const char *extension) {
    if (strcmp(extension, "jpg") == 0)
        list_add(command, "--output=%s/%%s.jpg[strip,optimize_coding,Q=%d]", folder,
                 THUMBNAIL_QUALITY);
    else if (strcmp(extension, "webp") == 0)
        list_add(command, "--output=%s/%%s.webp[strip,Q=%d]", folder, THUMBNAIL_QUALITY);
    else
        list_add(command, "--output=%s/%%s.%s[strip]", folder, extension);
}

/* Each file in turn goes to the share that has the fewest bytes so far. */
static string_list *share_out(const string_list *inputs, size_t count) {
    string_list *shares = allocated(calloc(count, sizeof *shares));
    int64_t *loads = allocated(calloc(count, sizeof *loads));
    for (char **input = inputs->items; *input; input++) {
        size_t lightest = 0;
        for (size_t i = 1; i < count; i++)
            lightest = loads[i] < loads[lightest] ? i : lightest;
        list_add(&shares[lightest], "%s", *input);
        loads[lightest] += file_size(*input);
    }
    free(loads);
    return shares;
}

/* The time runs from the start of the first process to the end of the last. */
static bool run_program(void *state, const files_task *work, const char *extension, double *seconds,
                        double *bytes, hbc_error *error) {
    const program *tool = state;
    size_t count = tool->runs_per_core ? work->cores : 1;
    count = count < work->inputs->count ? count : work->inputs->count;
    string_list *shares = share_out(work->inputs, count);
    string_list *commands = allocated(calloc(count, sizeof *commands));
    for (size_t i = 0; i < count; i++) {
        list_add(&commands[i], "%s", tool->path);
        if (tool->schedule)
            list_add(&commands[i], "--schedule=%s", tool->schedule);
        tool->write(&commands[i], work, extension, tool->runs_per_core ? 1 : work->cores,
                    &shares[i]);
    }
    bool succeeded = renew_folder(work->out_folder, error);
    double start = seconds_now();
    succeeded = succeeded && run_together(commands, count, bytes, error);
    *seconds = seconds_now() - start;
    for (size_t i = 0; i < count; i++) {
        list_free(&commands[i]);
        list_free(&shares[i]);
    }
    free(commands);
    free(shares);
    return succeeded;
}

bool check_files(file_maker *make, void *state, const files_task *work, finding *found,
                 hbc_error *error) {
    static const char *const extensions[] = {"jpg", "png"};
    bool done = true;
    for (size_t i = 0; done && i < HBC_COUNT(extensions); i++)
        done = make(state, work, extensions[i], &(double){0}, error) &&
               work->score(work, extensions[i], &found->db, error);
    return done;
}

static bool make_files(void *state, const files_task *work, const char *extension, double *seconds,
                       hbc_error *error) {
    return run_program(state, work, extension, seconds, NULL, error);
}

static bool check_program(void *state, const void *task, finding *found, hbc_error *error) {
    return check_files(make_files, state, task, found, error);
}

static bool time_program(void *state, const void *task, double *seconds, hbc_error *error) {
    return make_files(state, task, "jpg", seconds, error);
}

static bool weigh_program(void *state, const void *task, double *bytes, hbc_error *error) {
    return run_program(state, task, "jpg", &(double){0}, bytes, error);
}

static void release_program(void *state) {
    free(((program *)state)->path);
    free(state);
}

static contender contender_for(program tool, bool (*takes_part)(const void *)) {
    return (contender){tool.schedule ? ROLE_PRODUCT : ROLE_PEER,
                       memcpy(allocated(malloc(sizeof tool)), &tool, sizeof tool),
                       .time = time_program,
                       .check = check_program,
                       .takes_part = takes_part,
                       .weigh = weigh_program,
                       .release = release_program};
}

char *name_with_schedule(const char *title, const char *schedule, hbc_error *error) {
    hbi_context *context = hbi_context_open(schedule, error);
    if (!context)
        return NULL;
    char *name = formatted(
        "%s %s", title, strcmp(schedule, "auto") == 0 ? hbi_context_schedule(context) : schedule);
    hbi_context_close(context);
    return name;
}

char *beside_this_program(const char *path) {
    char *this_program = allocated(realpath("/proc/self/exe", NULL));
    char *absolute = formatted("%s/%s", dirname(this_program), path);
    free(this_program);
    return absolute;
}

void enter_app_as(benchmark *bench, const char *app, const char *title, const char *schedule,
                  command_writer *write, bool (*takes_part)(const void *)) {
    hbc_error cause = {0};
    char *name = name_with_schedule(title, schedule, &cause);
    if (!name) {
        benchmark_list_missing(bench, title, ROLE_PRODUCT, cause.message);
        return;
    }
    program tool = {beside_this_program(app), schedule, write};
    benchmark_enter(bench, name, OWN_VERSION, contender_for(tool, takes_part));
    free(name);
}

void enter_app(benchmark *bench, const char *app, const char *schedule, command_writer *write) {
    enter_app_as(bench, app, app, schedule, write, NULL);
}

static bool has_work_to_share(const void *task) {
    const files_task *work = task;
    return work->cores > 1 && work->inputs->count > 1;
}

char *find_vipsthumbnail(benchmark *bench, char **version) {
    hbc_error cause = {0};
    char *path = installed_peer("vipsthumbnail", &cause);
    string_list query = {(char *[]){path, "--vips-version", NULL}, 2};
    *version = path ? first_line_from(&query, &cause) : NULL;
    if (*version)
        return path;
    benchmark_list_missing(bench, "vipsthumbnail", ROLE_PEER, cause.message);
    free(path);
    return NULL;
}

void enter_vipsthumbnail(benchmark *bench, command_writer *write, bool (*takes_part)(const void *),
                         bool also_per_core) {
    char *version = NULL, *path = find_vipsthumbnail(bench, &version);
    for (int per_core = false; version && per_core <= also_per_core; per_core++)
        benchmark_enter(bench, per_core ? "vipsthumbnail per core" : "vipsthumbnail", version,
                        contender_for((program){formatted("%s", path), NULL, write, per_core},
                                      per_core ? has_work_to_share : takes_part));
    free(version);
    free(path);
}
