/* hbfilter: convolves pictures with any kernel. */
#include "batch.h"
#include "folders.h"
#include "printable.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    batch_settings batch;
    hbi_convolution convolution;
    const char *kernel_path; /* NULL for a preset */
    bool normalises, explains, prints_program;

    /* These are set once the options are in. */
    hbi_context *context;
    hbi_convolver *convolver;
} filter_settings;

static hbi_convolution *convolution_of(void *settings) {
    return &((filter_settings *)settings)->convolution;
}

static bool check_first_kernel(void *settings, hbc_error *error) {
    return !convolution_of(settings)->kernel.weights ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "give only one --kernel or --preset");
}

static bool set_preset(void *settings, const char *text, hbc_error *error) {
    return check_first_kernel(settings, error) &&
           hbi_preset_weights(text, &convolution_of(settings)->kernel, error);
}

/* A folder may well have a preset's name, as after `--kernel sharpen -o sharpen`. */
static bool is_meant_as_file(const char *text) {
    struct stat status;
    return strchr(text, '/') || (strchr(text, '.') && !strchr(text, ':')) ||
           (stat(text, &status) == 0 && !S_ISDIR(status.st_mode));
}

static bool set_kernel(void *settings, const char *text, hbc_error *error) {
    if (!check_first_kernel(settings, error))
        return false;
    hbc_error cause = {0};
    if (!is_meant_as_file(text))
        return set_preset(settings, text, &cause) ||
               hbc_fail(error, cause.status, "--kernel %s: it is no file, and %s", text,
                        cause.message);
    ((filter_settings *)settings)->kernel_path = text;
    return hbi_read_weights(&(hbi_input){.path = text}, &convolution_of(settings)->kernel,
                            &cause) ||
           hbc_fail(error, cause.status, "--kernel %s: %s", text, cause.message);
}

static bool set_tolerance(void *settings, const char *text, hbc_error *error) {
    hbc_error cause = {0};
    return parse_real("--tolerance", text, 0.5, UINT16_MAX, &convolution_of(settings)->tolerance,
                      &cause) ||
           hbc_fail(error, cause.status, "%s; rounding alone takes 0.5", cause.message);
}

static const char *const factors[] = {[false] = "1", [true] = "2"};

static const option_spec options[] = {
    {0, "kernel", "FILE", "rows of numbers, or npy; up to 64 x 64, or 256 in a line", OPTION_PATH,
     .set = set_kernel, .tags = BATCH_UNHASHED},
    {0, "preset", "NAME",
     "sharpen:AMOUNT, unsharp:SIGMA,AMOUNT, sobel-x, sobel-y, box:SIDE, disc:RADIUS, "
     "gaussian:SIGMA or motion:LENGTH,DEGREES; the numbers may be left out",
     .set = set_preset, .tags = BATCH_UNHASHED},
    {0, "normalise", NULL, "scale the kernel so that it keeps the brightness",
     AS_FLAG(filter_settings, normalises)},
    {0, "down", "2", "keep every second row and column",
     AS_CHOICE(filter_settings, convolution.halves, factors)},
    {0, "up", "2", "first put a zero after each pixel, each way",
     AS_CHOICE(filter_settings, convolution.doubles, factors)},
    {0, "tolerance", "E", "the worst error allowed, in levels (default 1)", .set = set_tolerance},
    {0, "general", NULL, "use the built-in code, and compile none for this kernel",
     AS_FLAG(filter_settings, convolution.is_general)},
    {0, "explain", NULL, "print the plan, its operations and its error bound",
     AS_FLAG(filter_settings, explains), ALSO_SETS(filter_settings, batch.reports),
     .tags = BATCH_UNHASHED},
    {0, "multiply-free", NULL, "print a program of shifts, additions and halvings",
     AS_FLAG(filter_settings, prints_program), ALSO_SETS(filter_settings, batch.reports),
     .tags = BATCH_UNHASHED},
};

/* Doubling leaves three pixels in four at zero. */
static bool keep_brightness(filter_settings *own, hbc_error *error) {
    hbi_weights *kernel = &own->convolution.kernel;
    own->convolution.evens_phases =
        own->convolution.doubles && (!own->kernel_path || own->normalises);
    double total = 0, sizes = 0, scale = own->convolution.evens_phases ? 4 : 1;
    for (int i = 0; i < kernel->rows * kernel->columns; i++) {
        total += kernel->weights[i];
        sizes += fabsf(kernel->weights[i]);
    }
    if (own->normalises && fabs(total) <= 1e-6 * sizes)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--normalise: the kernel's weights add up to 0");
    for (int i = 0; i < kernel->rows * kernel->columns; i++)
        kernel->weights[i] = (float)(kernel->weights[i] * scale / (own->normalises ? total : 1));
    return true;
}

static bool check_bound(const hbi_convolution *convolution, double bound, hbc_error *error) {
    if (convolution->tolerance == 0 && bound > 1)
        warnx("the weights are so large that the error is sure only to be within %.3g levels",
              bound);
    return convolution->tolerance == 0 || bound <= convolution->tolerance ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--tolerance %g cannot be guaranteed for this kernel; %.7g can",
                    convolution->tolerance, bound * (1 + 1e-6) + 1e-4);
}

static bool plan(const filter_settings *own, FILE *report, hbc_error *error) {
    hbc_figures figures;
    char *text = hbi_explain_convolution(own->convolver, HBC_U8, &figures, error);
    if (!text)
        return false;
    const hbi_weights *kernel = &own->convolution.kernel;
    if (own->explains)
        fprintf(report,
                "A kernel of %d x %d, for 8-bit samples under %s.\n%sWith the last rounding, the "
                "error bound is %.3f levels.\n",
                kernel->columns, kernel->rows, hbi_context_schedule(own->context), text,
                figures.error_bound);
    free(text);
    return check_bound(&own->convolution, figures.error_bound, error);
}

static bool print_program(const hbi_convolution *convolution, FILE *report, hbc_error *error) {
    if (convolution->halves || convolution->doubles)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "--multiply-free goes with neither --down nor --up");
    const hbi_weights *kernel = &convolution->kernel;
    hbc_array weights =
        hbc_dense_array(kernel->weights, HBC_F32, 2, (int64_t[]){kernel->rows, kernel->columns});
    char *program = hbc_multiply_free(
        &weights, UINT8_MAX, (convolution->tolerance ? convolution->tolerance : 1) - 0.5, error);
    bool is_found = program != NULL;
    if (is_found)
        fputs(program, report);
    free(program);
    return is_found;
}

static bool check_options(const filter_settings *own, hbc_error *error) {
    const hbi_convolution *convolution = &own->convolution;
    if (!convolution->kernel.weights)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "no kernel is given; add --kernel or --preset");
    if (convolution->halves && convolution->doubles)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "give only one of --down 2 and --up 2");
    if (convolution->is_general && (own->explains || convolution->tolerance != 0))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--general has no plan, so it takes no %s",
                        own->explains ? "--explain" : "--tolerance");
    return !are_one_file(own->batch.manifest, own->kernel_path) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "the manifest %s would overwrite the kernel",
                    own->batch.manifest);
}

static FILE *stream_for_reports(const batch_settings *settings) {
    bool output_is_taken = (settings->output && strcmp(settings->output, "-") == 0) ||
                           (settings->manifest && strcmp(settings->manifest, "-") == 0);
    return output_is_taken ? stderr : stdout;
}

static bool prepare(void *all, hbc_error *error) {
    filter_settings *own = all;
    batch_settings *settings = &own->batch;
    hbi_convolution *convolution = &own->convolution;
    if (!check_options(own, error) || !keep_brightness(own, error))
        return false;
    hbi_weights kernel = convolution->kernel;
    batch_add_to_typed_options(settings, &kernel.rows, sizeof kernel.rows);
    batch_add_to_typed_options(settings, kernel.weights,
                               sizeof(float) * kernel.rows * kernel.columns);
    /* Notices stay out of the manifest, which must not depend on what is cached. */
    convolution->notify = settings->quiet ? NULL : print_notice;
    convolution->user = "hbfilter";
    if (!settings->output && settings->argument_count > 0)
        warnx("no -o is given, so no input is filtered");
    own->context = hbi_context_open(settings->schedule, error);
    if (!own->context)
        return false;
    hbi_context_set_notifier(own->context, print_notice, "hbfilter");
    own->convolver = hbi_convolver_new(own->context, convolution, error);
    FILE *report = stream_for_reports(settings);
    return own->convolver && (convolution->is_general || plan(own, report, error)) &&
           (!own->prints_program || print_program(convolution, report, error));
}

/* The weights count, and not where they came from. */
static void describe_work(const void *settings, size_t variant, FILE *text) {
    (void)variant;
    const hbi_convolution *convolution = &((const filter_settings *)settings)->convolution;
    const hbi_weights *kernel = &convolution->kernel;
    fprintf(text, "down %d up %d tolerance %a general %d rows %d", convolution->halves,
            convolution->doubles, convolution->tolerance > 0 ? convolution->tolerance : 1,
            convolution->is_general, kernel->rows);
    for (int i = 0; i < kernel->rows * kernel->columns; i++)
        fprintf(text, " %a", kernel->weights[i]);
    if (convolution->evens_phases)
        fputs(" even", text);
}

static bool process(hbi_worker *worker, const batch_job *job, hbc_error *error) {
    const filter_settings *own = batch_settings_of(job);
    batch_output opened;
    hbi_size size;
    if (!batch_open_output(job, &opened, error) ||
        !hbi_convolve_input(own->convolver, worker, batch_input(job), &opened.output,
                            &opened.options, &size, error))
        return false;
    batch_note_size(job, size.width, size.height);
    return true;
}

static const example_spec examples[] = {
    {"Sharpen a folder of pictures", "hbfilter photos -o sharp --preset unsharp:1.5,0.8"},
    {"Blur as a lens does", "hbfilter photo.jpg -o lens.png --preset disc:4"},
    {0},
};

int main(int argc, char **argv) {
    static const batch_app app = {
        .name = "hbfilter",
        .purpose = "Convolves pictures, with code compiled for the kernel's numbers.",
        .options = {options, HBC_COUNT(options)},
        .examples = examples,
        .prepare = prepare,
        .describe_work = describe_work,
        .process = process,
    };
    filter_settings own = {0};
    int status = batch_main(&app, &own.batch, argc, argv);
    hbi_convolver_free(own.convolver);
    hbi_context_close(own.context);
    free(own.convolution.kernel.weights);
    return status;
}
