#include "ceilings.h"
#include "folders.h"
#include "hbimage.h"
#include "option_table.h"
#include "photos.h"
#include "printable.h"
#include "process.h"
#include "report/command.h"
#include "report/report.h"
#include "results.h"
#include "suites.h"
#include "tune/tune.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: hbbench run [SUITE...] [OPTION...]\n"
    "  or:  hbbench report FILE [--html PAGE] [--summary]\n"
    "  or:  hbbench report OLD NEW\n"
    "  or:  hbbench tune [PIPELINE...] [--budget SECONDS] [--schedule S]...\n"
    "  or:  hbbench tune --show\n"
    "\n"
    "run checks and times hbimage beside its peers. report prints a stored run again,\n"
    "or compares two. tune finds what is fastest on this machine, and stores it for the\n"
    "schedule auto. Its pipelines are resize, gaussian, denoise, biquad, convolve and\n"
    "matmul (default: all).\n"
    "\n"
    "Suites (default: all):\n"
    "  resize            every schedule beside seven libraries, in memory\n"
    "  alpha             the same for RGBA, with colours weighted by alpha\n"
    "  exact             the same for Pillow's exact bytes, beside it and Pillow-SIMD\n"
    "  decode            files to thumbnails in memory, beside the decoder alone\n"
    "  crops             hbprep beside both Pillows and vipsthumbnail, file to file\n"
    "  thumbnails        hbthumb beside vipsthumbnail, from file to file\n"
    "  biquad            every schedule beside a serial C loop\n"
    "  blur              every schedule beside OpenCV, libvips and Pillow-SIMD\n"
    "  denoise           every schedule beside ffmpeg's dctdnoiz\n"
    "  convolve          code for each kernel beside the general code and OpenCV\n"
    "  sparse            a constant sparse matrix times a panel, beside libxsmm\n"
    "  matmul            a dense product beside OpenBLAS and plain loops\n"
    "  chain             two products with the layout kept between them, and not\n"
    "  conv-layer        a layer of a network, beside plain loops\n"
    "  attention         the same\n"
    "  normalise         pixels to planes of floats\n"
    "  scaling           speed against the size of a picture, and against threads\n"
    "  compile           the time that hbcore takes over each pipeline\n"
    "\n"
    "Options:\n"
    "  --json FILE       also store the results\n"
    "  --schedule S      only this schedule, a name or a path; may repeat\n"
    "  --photos DIR      JPEG files to work on (default: those of mate-backgrounds)\n"
    "  --max-photos N    take no more than this many (default: 100)\n"
    "  --case WxH:WxH    resize from one size to the other, instead of the standard\n"
    "                    six cases; may repeat\n"
    "  --size WxH        the picture to blur (default: 4000x3000) or to convolve\n"
    "                    (default: 3840x2160), and the box that photos to denoise\n"
    "                    are shrunk into (default: 512x512)\n"
    "  --samples N       in each of the biquad's two channels (default: 2097152),\n"
    "                    the columns of sparse's panel (default: 1200 and 48000),\n"
    "                    and the size in the suites from matmul to normalise\n"
    "  --rounds N        turns that each contender gets\n"
    "  -j, --jobs N      cores for thumbnails and scaling (default: all)\n"
    "  --html PAGE       for report: write one web page, with charts and crops\n"
    "  --summary         for report: print one short Markdown table\n"
    "  --budget SECONDS  how long tune may search, in all (default: 600)\n"
    "  --show            print the stored tuning and its path; HB_TUNING=off ignores it\n"
    "  --help, --version\n"
    "\n"
    "tools/install-peers installs the peers. HB_PEERS_DIR names another folder for them.\n"
    "Exit status: 0, done; 1, a contender failed or was wrong; 2, bad usage or set-up.\n";

enum {
    MOST_ROUNDS = 100000,
    MOST_SAMPLES = 1 << 28,
    MOST_PHOTOS = 10000,
    DEFAULT_MAX_PHOTOS = 100
};

/* Some of mate-backgrounds are paintings. A folder that the user names serves for both kinds. */
typedef enum { NO_PHOTOS, ANY_PHOTOS, CAMERA_PHOTOS, PHOTO_KINDS } photo_kind;
static const char *const default_folders[PHOTO_KINDS] = {
    [ANY_PHOTOS] = "/usr/share/backgrounds/mate",
    [CAMERA_PHOTOS] = "/usr/share/backgrounds/mate/nature",
};

/* What a command line asks for. Each option serves some of these. */
enum {
    RUNNING = 1 << 0,
    TUNING = 1 << 1,
    SHOWING = 1 << 2,
    REPORTING = 1 << 3,
    ON_PHOTOS = 1 << 4,
    BY_CASES = 1 << 5,
    BY_SIZE = 1 << 6,
    BY_SAMPLES = 1 << 7,
    ON_MANY_CORES = 1 << 8, /* any other suite is confined to one */
};

static const struct {
    const char *name;
    json_t *(*run)(const settings *chosen, hbc_error *error);
    photo_kind photos;
    int uses;
} suites[] = {
    {"resize", run_resize_suite, ANY_PHOTOS, BY_CASES},
    {"alpha", run_alpha_suite, ANY_PHOTOS, BY_CASES},
    {"exact", run_exact_suite, ANY_PHOTOS, BY_CASES},
    {"decode", run_decode_suite, ANY_PHOTOS, 0},
    {"crops", run_crop_suite, CAMERA_PHOTOS, 0},
    {"thumbnails", run_thumbnail_suite, ANY_PHOTOS, ON_MANY_CORES},
    {"biquad", run_biquad_suite, NO_PHOTOS, BY_SAMPLES},
    {"blur", run_blur_suite, ANY_PHOTOS, BY_SIZE},
    {"denoise", run_denoise_suite, CAMERA_PHOTOS, BY_SIZE},
    {"convolve", run_convolve_suite, ANY_PHOTOS, BY_SIZE},
    {"sparse", run_sparse_suite, NO_PHOTOS, BY_SAMPLES},
    {"matmul", run_matmul_suite, NO_PHOTOS, BY_SAMPLES},
    {"chain", run_chain_suite, NO_PHOTOS, BY_SAMPLES},
    {"conv-layer", run_conv_layer_suite, NO_PHOTOS, BY_SAMPLES},
    {"attention", run_attention_suite, NO_PHOTOS, BY_SAMPLES},
    {"normalise", run_normalise_suite, NO_PHOTOS, BY_SAMPLES},
    {"scaling", run_scaling_suite, ANY_PHOTOS, BY_SIZE | ON_MANY_CORES},
    {"compile", run_compile_suite, NO_PHOTOS, 0},
};

enum {
    BUDGET,
    CASE,
    HELP,
    HTML,
    JOBS,
    JSON,
    MAX_PHOTOS,
    PHOTOS,
    ROUNDS,
    SAMPLES,
    SCHEDULE,
    SHOW,
    SIZE,
    SUMMARY,
    VERSION,
    OPTION_COUNT
};

static const option_row known[OPTION_COUNT] = {
    [BUDGET] = {"budget", 0, ONE_VALUE, TUNING},
    [CASE] = {"case", 0, MANY_VALUES, BY_CASES},
    [HELP] = {"help", 'h', NO_VALUE, 0},
    [HTML] = {"html", 0, ONE_VALUE, REPORTING},
    [JOBS] = {"jobs", 'j', ONE_VALUE, ON_MANY_CORES},
    [JSON] = {"json", 0, ONE_VALUE, RUNNING},
    [MAX_PHOTOS] = {"max-photos", 0, ONE_VALUE, ON_PHOTOS},
    [PHOTOS] = {"photos", 0, ONE_VALUE, ON_PHOTOS},
    [ROUNDS] = {"rounds", 0, ONE_VALUE, RUNNING},
    [SAMPLES] = {"samples", 0, ONE_VALUE, BY_SAMPLES},
    [SCHEDULE] = {"schedule", 0, MANY_VALUES, RUNNING | TUNING},
    [SHOW] = {"show", 0, NO_VALUE, SHOWING},
    [SIZE] = {"size", 0, ONE_VALUE, BY_SIZE},
    [SUMMARY] = {"summary", 0, NO_VALUE, REPORTING},
    [VERSION] = {"version", 0, NO_VALUE, 0},
};

typedef struct {
    settings chosen;
    report_options report;
    bool wanted[HBC_COUNT(suites)];
    const char *json_path, *photo_folder;
    int max_photos;
    double budget;
    bool given[OPTION_COUNT];
    string_list photos[PHOTO_KINDS];
} options;

static bool add_case(settings *chosen, char *text, hbc_error *error) {
    char *colon = strchr(text, ':');
    if (!colon)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "--case takes two sizes, as in 640x480:160x120, not '%s'", text);
    *colon = '\0';
    chosen->cases =
        allocated(reallocarray(chosen->cases, chosen->case_count + 1, sizeof *chosen->cases));
    resize_case *added = &chosen->cases[chosen->case_count++];
    return parse_extent("--case", text, &added->from, error) &&
           parse_extent("--case", colon + 1, &added->to, error);
}

static bool add_schedule(settings *chosen, const char *name, hbc_error *error) {
    hbi_context *context = hbi_context_open(name, error);
    if (!context)
        return false;
    hbi_context_close(context);
    list_add(&chosen->schedules, "%s", name);
    return true;
}

static bool take_option(void *user, int option, char *value, hbc_error *error) {
    options *all = user;
    switch (option) {
    case BUDGET: return parse_real("--budget", value, 0.001, 1e6, &all->budget, error);
    case SHOW: return true;
    case CASE: return add_case(&all->chosen, value, error);
    case HTML: all->report.page_path = value; return true;
    case JSON: all->json_path = value; return true;
    case MAX_PHOTOS:
        return parse_count("--max-photos", value, MOST_PHOTOS, &all->max_photos, error);
    case PHOTOS: all->photo_folder = value; return true;
    case ROUNDS: return parse_count("--rounds", value, MOST_ROUNDS, &all->chosen.rounds, error);
    case SAMPLES: return parse_count("--samples", value, MOST_SAMPLES, &all->chosen.samples, error);
    case SCHEDULE: return add_schedule(&all->chosen, value, error);
    case SIZE: return parse_extent("--size", value, &all->chosen.size, error);
    case SUMMARY: all->report.wants_summary = true; return true;
    case JOBS: return parse_count("-j", value, hbc_cpu_count(), &all->chosen.cores, error);
    default: fputs(option == HELP ? usage : "hbbench " HB_VERSION "\n", stdout); exit(EXIT_SUCCESS);
    }
}

static const option_table table = {known, OPTION_COUNT, take_option};

/* An option that would have no effect is refused, so that nobody believes it had one. */
static bool check_options_serve(const options *all, int uses, const char *subject,
                                hbc_error *error) {
    const option_row *idle = idle_option(table, all->given, uses);
    return !idle ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "--%s does not apply to %s", idle->name, subject);
}

static bool check_run_options(const options *all, hbc_error *error) {
    int uses = RUNNING;
    bool is_only_scaling = true;
    for (size_t i = 0; i < HBC_COUNT(suites); i++) {
        if (!all->wanted[i])
            continue;
        uses |= suites[i].uses | (suites[i].photos == NO_PHOTOS ? 0 : ON_PHOTOS);
        is_only_scaling &= suites[i].run == run_scaling_suite;
    }
    if (is_only_scaling && all->chosen.schedules.count > 1)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "scaling takes only one --schedule");
    return check_options_serve(all, uses, "'run' with these suites", error);
}

static bool choose_suites(options *all, char **names, hbc_error *error) {
    for (size_t i = 0; i < HBC_COUNT(suites); i++)
        all->wanted[i] = !*names;
    for (; *names; names++) {
        size_t i = 0;
        while (i < HBC_COUNT(suites) && strcmp(*names, suites[i].name) != 0)
            i++;
        if (i == HBC_COUNT(suites))
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "there is no suite '%s'; --help lists the suites", *names);
        all->wanted[i] = true;
    }
    return true;
}

static char *peers_folder(void) {
    const char *named = getenv("HB_PEERS_DIR"), *home = getenv("HOME");
    return named && *named ? formatted("%s", named)
                           : formatted("%s/.local/share/hbimage/peers", home ? home : "");
}

static photo_kind photos_for(const options *all, size_t suite) {
    return all->photo_folder && suites[suite].photos != NO_PHOTOS ? ANY_PHOTOS
                                                                  : suites[suite].photos;
}

static bool find_wanted_photos(options *all, hbc_error *error) {
    for (size_t i = 0; i < HBC_COUNT(suites); i++) {
        photo_kind kind = photos_for(all, i);
        const char *folder = all->photo_folder ? all->photo_folder : default_folders[kind];
        if (all->wanted[i] && kind != NO_PHOTOS && all->photos[kind].count == 0 &&
            !find_photos(folder, all->max_photos, &all->photos[kind], error))
            return false;
    }
    return true;
}

static bool check_no_photo_replaced(const options *all, hbc_error *error) {
    for (int kind = 0; kind < PHOTO_KINDS; kind++)
        for (size_t i = 0; i < all->photos[kind].count; i++)
            if (are_one_file(all->json_path, all->photos[kind].items[i]))
                return hbc_fail(error, HBC_ERROR_ARGUMENT,
                                "--json %s would overwrite one of the photos", all->json_path);
    return true;
}

static json_t *run_suite(const options *all, size_t suite, hbc_error *error) {
    settings chosen = all->chosen;
    chosen.photos = all->photos[photos_for(all, suite)];
    cpu_set_t all_cores = confine_to_cores(suites[suite].uses & ON_MANY_CORES ? CPU_SETSIZE : 1);
    json_t *record = suites[suite].run(&chosen, error);
    restore_cores(&all_cores);
    return record;
}

static int run_suites(const options *all, json_t *results, hbc_error *error) {
    int status = EXIT_SUCCESS;
    /* Part of a run is worth keeping, but not in the place of an earlier whole one. */
    bool saves_each_suite = all->json_path && access(all->json_path, F_OK) != 0;
    report_machine(results);
    for (size_t i = 0; i < HBC_COUNT(suites); i++) {
        if (!all->wanted[i])
            continue;
        fflush(stdout);
        json_t *suite = run_suite(all, i, error);
        if (!suite)
            return EXIT_USAGE;
        json_object_set_new(json_object_get(results, "suites"), suites[i].name, suite);
        if (!report_suite(suite))
            status = EXIT_FAILURE;
        if (saves_each_suite && !results_save(results, all->json_path, error))
            return EXIT_FAILURE;
    }
    return !all->json_path || results_save(results, all->json_path, error) ? status : EXIT_FAILURE;
}

static bool check_not_emulated(hbc_error *error) {
    const char *emulated = getenv("HB_EMULATED");
    if (!emulated || !*emulated || strcmp(emulated, "0") == 0)
        return true;
    return hbc_fail(error, HBC_ERROR_HARDWARE,
                    "nothing is timed under emulation (HB_EMULATED is set); "
                    "tools/hardware-check can check the schedules there");
}

static int run(options *all, char **suite_names, hbc_error *error) {
    if (!check_not_emulated(error) || !choose_suites(all, suite_names, error) ||
        !check_run_options(all, error) ||
        (all->json_path && !results_save(NULL, all->json_path, error)) ||
        !find_wanted_photos(all, error) || !check_no_photo_replaced(all, error))
        return EXIT_USAGE;
    /* A peer that dies is to be reported, not to end this process. */
    signal(SIGPIPE, SIG_IGN);
    json_t *results = results_new();
    json_object_set_new(json_object_get(results, "machine"), "ceilings", describe_ceilings());
    int status = run_suites(all, results, error);
    json_decref(results);
    return status;
}

static int tune_or_show(const options *all, char **pipelines, hbc_error *error) {
    bool shows = all->given[SHOW];
    if (!check_options_serve(all, shows ? SHOWING : TUNING | BY_SIZE | BY_SAMPLES,
                             shows ? "'tune --show'" : "'tune'", error))
        return EXIT_USAGE;
    if (!shows)
        return check_not_emulated(error) ? tune(&all->chosen, pipelines, all->budget, error)
                                         : EXIT_USAGE;
    if (!*pipelines)
        return show_tuning(error);
    hbc_fail(error, HBC_ERROR_ARGUMENT, "'tune --show' cannot take '%s'", *pipelines);
    return EXIT_USAGE;
}

static int obey(options *all, char **words, hbc_error *error) {
    const char *command = *words ? *words++ : "";
    if (strcmp(command, "report") == 0)
        return check_options_serve(all, REPORTING, "'report'", error)
                   ? run_report(words, &all->report, error)
                   : EXIT_USAGE;
    if (*command && !check_no_report_options(&all->report, error))
        return EXIT_USAGE;
    if (strcmp(command, "run") == 0)
        return run(all, words, error);
    if (strcmp(command, "tune") == 0)
        return tune_or_show(all, words, error);
    hbc_fail(error, HBC_ERROR_ARGUMENT,
             "the commands are 'run [SUITE...]', 'tune [PIPELINE...]' and 'report FILE'; --help "
             "says more");
    return EXIT_USAGE;
}

int main(int count, char **arguments) {
    char *peers = peers_folder();
    options all = {
        .chosen = {.peers_folder = peers, .cores = hbc_cpu_count()},
        .max_photos = DEFAULT_MAX_PHOTOS,
    };
    hbc_error error = {0};
    char **words = take_options(table, count, arguments, &all, all.given, &error);
    int status = words ? obey(&all, words, &error) : EXIT_USAGE;
    if (error.status != HBC_OK)
        print_error("hbbench", &error);
    list_free(&all.chosen.schedules);
    for (int kind = 0; kind < PHOTO_KINDS; kind++)
        list_free(&all.photos[kind]);
    free(all.chosen.cases);
    free(peers);
    return status;
}
