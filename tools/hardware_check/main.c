#include "atomic_file.h"
#include "printable.h"
#include "results.h"
#include "table.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: tools/hardware-check [--quick] [--only NAME]... [FILE]\n"
    "\n"
    "Checks every schedule that this machine can run, and times it.\n"
    "The results go to FILE, or to a file in results/ that is named after the hardware.\n"
    "Under tools/emulate it checks small cases, and times nothing.\n"
    "\n"
    "  --quick        only the small cases, each timed once\n"
    "  --only NAME    only resize, matmul, biquad, gaussian, denoise, denoise-fast,\n"
    "                 exact-across, exact-down, convolve, downsample, upsample,\n"
    "                 conv-layer or attention\n"
    "\n"
    "Exit status: 0, all were right; 1, one failed or was wrong; 2, bad usage or set-up.\n";

enum { EXIT_USAGE = 2, FULL_COPY_BYTES = 256 << 20, QUICK_COPY_BYTES = 1 << 20 };

static const Subject *const subjects[] = {
    &resize_subject,   &matmul_subject,       &biquad_subject,       &gaussian_subject,
    &denoise_subject,  &fast_denoise_subject, &exact_across_subject, &exact_down_subject,
    &convolve_subject, &downsample_subject,   &upsample_subject,     &conv_layer_subject,
    &attention_subject};

typedef struct {
    Mode mode;
    const char *path; /* or NULL */
    unsigned chosen;  /* a bit for each subject; none means all */
} Options;

static unsigned bit_of_subject(const char *name) {
    for (size_t i = 0; name && i < HBC_COUNT(subjects); i++)
        if (strcmp(subjects[i]->name, name) == 0)
            return 1U << i;
    errx(EXIT_USAGE, "--only needs the name of a pipeline; --help lists them");
}

static Options options_from(char **arguments) {
    Options options = {.mode = FULL};
    for (; *arguments; arguments++) {
        const char *word = *arguments;
        if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        }
        if (strcmp(word, "--quick") == 0)
            options.mode = QUICK;
        else if (strcmp(word, "--only") == 0)
            options.chosen |= bit_of_subject(*++arguments);
        else if (*word == '-' || !*word || options.path)
            errx(EXIT_USAGE, "'%s' is not expected; --help shows the usage",
                 printable(word, ONE_LINE));
        else
            options.path = word;
    }
    if (options.chosen && !options.path)
        errx(EXIT_USAGE, "--only needs a FILE, so as not to replace the results of a whole run");
    if (hbc_emulated())
        options.mode = EMULATED;
    return options;
}

typedef struct {
    Machine machine;
    Mode mode;
    Study studies[HBC_COUNT(subjects)];
    size_t study_count;
    bool passed;
} Run;

/* With no run, this only finds out whether the file could be written. */
static bool save(const Run *run, const char *path, hbc_error *error) {
    hbi_atomic_file file;
    hbc_error cause = {0};
    if (hbi_atomic_open(&file, path, &cause) && run) {
        write_results(file.stream, &run->machine, run->mode, run->passed, run->studies,
                      run->study_count);
        if (ferror(file.stream))
            hbc_fail(&cause, HBC_ERROR_SYSTEM, "%s", strerror(errno));
        else
            hbi_atomic_commit(&file, &cause);
    }
    hbi_atomic_close(&file);
    return cause.status == HBC_OK ||
           hbc_fail(error, cause.status, "cannot write %s: %s", path, cause.message);
}

static bool check_all(Run *run, unsigned chosen, hbc_error *error) {
    size_t copy_bytes = run->mode == FULL ? FULL_COPY_BYTES : QUICK_COPY_BYTES;
    if (run->mode != EMULATED && !machine_measure_copies(&run->machine, copy_bytes, error))
        return false;
    print_machine(&run->machine);
    run->passed = true;
    for (size_t i = 0; i < HBC_COUNT(subjects); i++) {
        if (chosen && !(chosen >> i & 1))
            continue;
        Study *study = &run->studies[run->study_count++];
        if (!study_run(study, subjects[i], &run->machine, run->mode, error))
            return false;
        run->passed &= study_passed(study);
    }
    return true;
}

static int check_and_save(Run *run, unsigned chosen, const char *path, hbc_error *error) {
    if (!save(NULL, path, error))
        return EXIT_USAGE;
    if (!check_all(run, chosen, error) || !save(run, path, error))
        return EXIT_FAILURE;
    char *shown = printable(path, ONE_LINE);
    printf("\n%s. The results are in %s\n", run->passed ? "Passed" : "FAILED", shown);
    free(shown);
    return run->passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int count, char **arguments) {
    (void)count;
    Options options = options_from(arguments + 1);
    Run run = {.machine = machine_survey(), .mode = options.mode};
    char *path = options.path ? formatted("%s", options.path)
                              : results_path(RESULTS_FOLDER, &run.machine, run.mode);
    hbc_error error = {0};
    int status = options.path || check_replaces_only_results(path, &error)
                     ? check_and_save(&run, options.chosen, path, &error)
                     : EXIT_USAGE;
    if (error.status != HBC_OK)
        print_error("hardware_check", &error);
    for (size_t i = 0; i < run.study_count; i++)
        study_release(&run.studies[i]);
    machine_release(&run.machine);
    free(path);
    return status;
}
