#include "hbcore_device.h"
#include "printable.h"
#include "report/report.h"
#include "suites/suites.h"
#include "tune/tune.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 100000, MOST_SAMPLES = 1 << 28, MOST_PHOTOS = 10000 };

static bool add_case(void *user, const char *text, hbc_error *error) {
    settings *chosen = user;
    const char *colon = strchr(text, ':');
    if (!colon)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "--case takes two sizes, as in 640x480:160x120, not '%s'", text);
    chosen->cases =
        allocated(reallocarray(chosen->cases, chosen->case_count + 1, sizeof *chosen->cases));
    resize_case *added = &chosen->cases[chosen->case_count++];
    char *first = formatted("%.*s", (int)(colon - text), text);
    bool parsed = parse_extent("--case", first, &added->from, error) &&
                  parse_extent("--case", colon + 1, &added->to, error);
    free(first);
    return parsed;
}

static bool add_schedule(void *chosen, const char *name, hbc_error *error) {
    hbi_context *context = hbi_context_open(name, error);
    if (!context)
        return false;
    hbi_context_close(context);
    list_add(&((settings *)chosen)->schedules, "%s", name);
    return true;
}

static bool set_size(void *user, const char *text, hbc_error *error) {
    settings *chosen = user;
    extent size = {0};
    bool parsed = parse_extent("--size", text, &size, error);
    chosen->size = (Size){size.width, size.height, chosen->size.samples};
    return parsed;
}

static bool set_cores(void *chosen, const char *text, hbc_error *error) {
    return parse_count("-j", text, hbc_cpu_count(), &((settings *)chosen)->cores, error);
}

static const option_spec options[] = {
    {0, "json", "FILE", "also store the results", AS_PATH(settings, json_path), .tags = RUNNING},
    {0, "schedule", "S", "only this schedule, a name or a path; may repeat", OPTION_PATH,
     .set = add_schedule, .repeats = true, .tags = RUNNING | TUNING},
    {0, "photos", "DIR", "JPEG files to work on (default: those of mate-backgrounds)",
     AS_PATH(settings, photo_folder), .tags = ON_PHOTOS},
    {0, "pairs", "DIR",
     "for camera-noise: noisy photos with their right answers, such as a_real.jpg and a_mean.jpg, "
     "or noisy/a.png and clean/a.png",
     AS_PATH(settings, pair_folder), .tags = ON_PAIRS},
    {0, "max-photos", "N", "take no more than this many (default: 100)",
     AS_COUNT(settings, max_photos, MOST_PHOTOS), .tags = ON_PHOTOS},
    {0, "case", "WxH:WxH",
     "resize from one size to the other, instead of the standard six cases; may repeat",
     .set = add_case, .repeats = true, .tags = BY_CASES},
    {0, "size", "WxH",
     "the picture to blur (default: 4000x3000), to convolve (default: 3840x2160) or to give a "
     "kernel alone (default: 2048x1536), the inputs of formats (default: 4032x3024), and the box "
     "that photos to denoise must fit "
     "(default: 512x512)",
     .set = set_size, .tags = BY_SIZE},
    {0, "samples", "N",
     "in each of the biquad's two channels (default: 2097152), the columns of sparse's panel "
     "(default: 1200 and 48000), and the size in the suites from matmul to normalise",
     AS_COUNT(settings, size.samples, MOST_SAMPLES), .tags = BY_SAMPLES},
    {0, "rounds", "N", "turns that each contender gets", AS_COUNT(settings, rounds, MOST_ROUNDS),
     .tags = RUNNING},
    {'j', "jobs", "N", "cores for thumbnails and scaling (default: all)", .set = set_cores,
     .tags = ON_MANY_CORES},
    {0, "html", "PAGE", "for report: write one web page, with charts and crops",
     AS_PATH(settings, page_path), .tags = REPORTING},
    {0, "summary", NULL, "for report: print one short Markdown table",
     AS_FLAG(settings, wants_summary), .tags = REPORTING},
    {0, "budget", "SECONDS", "how long tune may search, in all (default: 600)",
     AS_NUMBER(settings, budget, 0.001, 1e6), .tags = TUNING},
    {0, "show", NULL, "print the stored tuning and its path; HB_TUNING=off ignores it",
     AS_FLAG(settings, shows_tuning), .tags = SHOWING},
};

static listed_word list_workload(size_t index) {
    const Workload *workload = workload_at(index);
    if (!workload)
        return (listed_word){NULL};
    return (listed_word){workload->name,
                         workload->usual_samples ? "takes --samples" : "takes --size"};
}

enum { RUN, REPORT, TUNE };

static const usage_spec usages[] = {
    [RUN] = {"run", "[SUITE...] [OPTION...]", "check and time hbimage beside its peers", list_suite,
             "Suites (default: all):"},
    [REPORT] = {"report", "FILE [--html PAGE] [--summary]",
                "print a stored run again, or compare two"},
    [TUNE] = {"tune", "[PIPELINE...] [--budget SECONDS] [--schedule S]...",
              "find what is fastest on this machine, and store it for the schedule auto",
              list_workload, "Pipelines to tune (default: all):"},
    {"report", "OLD NEW"},
    {"tune", "--show"},
};

static const example_spec examples[] = {
    {"Time hbthumb beside vipsthumbnail, on your own photos",
     "hbbench run thumbnails formats sets --photos ~/Pictures"},
    {"Run every suite, and store the results", "hbbench run --json mine.json"},
    {"Make a web page of them", "hbbench report mine.json --html mine.html"},
    {"See what changed between two runs", "hbbench report old.json mine.json"},
    {"Tune the resize to this machine for a minute", "hbbench tune resize --budget 60"},
    {NULL},
};

static const program_spec hbbench = {
    "hbbench",
    usages,
    HBC_COUNT(usages),
    "Measures hbimage on this machine, and tunes it.",
    "tools/install-peers installs the peers. HB_PEERS_DIR names another folder for them.\n"
    "Exit status: 0, done; 1, a contender failed or was wrong; 2, bad usage or set-up.",
    {{options, HBC_COUNT(options)}},
    examples,
};

/* An option that would have no effect is refused, so that nobody believes it had one. */
static bool check_options_serve(const command_line *line, unsigned uses, const char *command,
                                hbc_error *error) {
    const option_spec *idle = first_option_without(line, uses);
    if (idle && idle->tags == REPORTING)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--%s is only for 'report FILE', with one file",
                        idle->name);
    return !idle ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "--%s does not apply to %s", idle->name, command);
}

static bool check_not_emulated(hbc_error *error) {
    return !hbc_emulated() || hbc_fail(error, HBC_ERROR_HARDWARE,
                                       "nothing is timed under emulation (HB_EMULATED is set); "
                                       "tools/hardware-check can check the schedules there");
}

static bool check_command(const settings *chosen, const command_line *line, hbc_error *error) {
    char **words = line->operands;
    unsigned uses = 0;
    if (line->command == RUN)
        return check_not_emulated(error) && check_suites(chosen, words, &uses, error) &&
               check_options_serve(line, uses, "'run' with these suites", error);
    if (line->command == REPORT)
        return words[0] && !(words[1] && words[2])
                   ? check_options_serve(line, words[1] ? 0 : REPORTING, "'report'", error)
                   : hbc_fail(error, HBC_ERROR_ARGUMENT,
                              "report takes one results file, or two to compare");
    if (chosen->shows_tuning)
        return *words
                   ? hbc_fail(error, HBC_ERROR_ARGUMENT, "'tune --show' cannot take '%s'", *words)
                   : check_options_serve(line, SHOWING, "'tune --show'", error);
    return check_not_emulated(error) && check_pipelines(words, &uses, error) &&
           check_options_serve(line, uses, "'tune' with these pipelines", error);
}

static int obey(settings *chosen, const command_line *line, hbc_error *error) {
    if (chosen->pair_folder &&
        !find_pairs(chosen->pair_folder, chosen->max_photos, &chosen->pairs, error))
        return EXIT_USAGE;
    if (line->command == RUN)
        return run_suites(chosen, line->operands, error);
    if (line->command == REPORT)
        return run_report(line->operands, chosen->page_path, chosen->wants_summary, error);
    return chosen->shows_tuning ? show_tuning(error) : tune(chosen, line->operands, error);
}

int main(int count, char **arguments) {
    settings chosen = {.cores = hbc_cpu_count(), .max_photos = 100, .budget = 600};
    command_line line;
    hbc_error error = {0};
    bool is_sound = parse_command_line(&hbbench, count, arguments, &chosen, &line, &error) &&
                    check_command(&chosen, &line, &error);
    int status = is_sound ? obey(&chosen, &line, &error) : EXIT_USAGE;
    if (error.status != HBC_OK)
        print_error("hbbench", &error);
    release_command_line(&line);
    list_free(&chosen.schedules);
    pairs_free(&chosen.pairs);
    free(chosen.cases);
    return status;
}
