#include "options.h"

#include "arguments.h"
#include "folders.h"
#include "printable.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static hbi_convolution *convolution_of(const batch_settings *settings) {
    return &((filter_settings *)settings->own)->convolution;
}

static bool check_first_kernel(const batch_settings *settings, hbc_error *error) {
    return !convolution_of(settings)->kernel.weights ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "give only one --kernel or --preset");
}

static bool set_preset(batch_settings *settings, const char *text, hbc_error *error) {
    return check_first_kernel(settings, error) &&
           hbi_preset_weights(text, &convolution_of(settings)->kernel, error);
}

/* A folder may well have a preset's name, as after `--kernel sharpen -o sharpen`. */
static bool is_meant_as_file(const char *text) {
    struct stat status;
    return strchr(text, '/') || (strchr(text, '.') && !strchr(text, ':')) ||
           (stat(text, &status) == 0 && !S_ISDIR(status.st_mode));
}

static bool set_kernel(batch_settings *settings, const char *text, hbc_error *error) {
    if (!check_first_kernel(settings, error))
        return false;
    hbc_error cause = {0};
    if (!is_meant_as_file(text))
        return set_preset(settings, text, &cause) ||
               hbc_fail(error, cause.status, "--kernel %s: it is no file, and %s", text,
                        cause.message);
    ((filter_settings *)settings->own)->kernel_path = text;
    return hbi_read_weights(&(hbi_input){.path = text}, &convolution_of(settings)->kernel,
                            &cause) ||
           hbc_fail(error, cause.status, "--kernel %s: %s", text, cause.message);
}

static bool parse_factor(const char *option, const char *text, bool *is_two, hbc_error *error) {
    *is_two = strcmp(text, "2") == 0;
    return *is_two || strcmp(text, "1") == 0 ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "%s takes 1 or 2, not '%s'", option, text);
}

static bool set_down(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_factor("--down", text, &convolution_of(settings)->halves, error);
}

static bool set_up(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_factor("--up", text, &convolution_of(settings)->doubles, error);
}

static bool set_tolerance(batch_settings *settings, const char *text, hbc_error *error) {
    hbc_error cause = {0};
    return parse_real("--tolerance", text, 0.5, UINT16_MAX, &convolution_of(settings)->tolerance,
                      &cause) ||
           hbc_fail(error, cause.status, "%s; rounding alone takes 0.5", cause.message);
}

static bool set_normalise(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    return ((filter_settings *)settings->own)->normalises = true;
}

static bool set_general(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    return convolution_of(settings)->is_general = true;
}

static bool set_explain(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    return settings->reports = ((filter_settings *)settings->own)->explains = true;
}

static bool set_multiply_free(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    return settings->reports = ((filter_settings *)settings->own)->prints_program = true;
}

static const batch_option options[] = {
    {0, "kernel", "FILE", "rows of numbers, or npy; up to 64 x 64, or 256 in a line", set_kernel,
     BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "preset", "NAME",
     "sharpen:AMOUNT, unsharp:SIGMA,AMOUNT, sobel-x, sobel-y,\n"
     "box:SIDE, disc:RADIUS, gaussian:SIGMA or\nmotion:LENGTH,DEGREES; the numbers may be left out",
     set_preset, BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "normalise", NULL, "scale the kernel so that it keeps the brightness", set_normalise},
    {0, "down", "2", "keep every second row and column", set_down},
    {0, "up", "2", "first put a zero after each pixel, each way", set_up},
    {0, "tolerance", "E", "the worst error allowed, in levels (default 1)", set_tolerance},
    {0, "general", NULL, "use the built-in code, and compile none for this kernel", set_general},
    {0, "explain", NULL, "print the plan, its operations and its error bound", set_explain,
     BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "multiply-free", NULL, "print a program of shifts, additions and halvings",
     set_multiply_free, BATCH_NOT_IN_TYPED_OPTIONS},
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

static bool check_options(const batch_settings *settings, hbc_error *error) {
    const filter_settings *own = settings->own;
    const hbi_convolution *convolution = &own->convolution;
    if (!convolution->kernel.weights)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "no kernel is given; add --kernel or --preset");
    if (convolution->halves && convolution->doubles)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "give only one of --down 2 and --up 2");
    if (convolution->is_general && (own->explains || convolution->tolerance != 0))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--general has no plan, so it takes no %s",
                        own->explains ? "--explain" : "--tolerance");
    return !are_one_file(settings->manifest, own->kernel_path) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "the manifest %s would overwrite the kernel",
                    settings->manifest);
}

static FILE *stream_for_reports(const batch_settings *settings) {
    bool output_is_taken = (settings->output && strcmp(settings->output, "-") == 0) ||
                           (settings->manifest && strcmp(settings->manifest, "-") == 0);
    return output_is_taken ? stderr : stdout;
}

/* It stays out of the manifest, which must not depend on what is cached. */
static void print_notice(const char *message, void *user) {
    (void)user;
    char *line = printable(message, ONE_LINE);
    const char *over_progress = isatty(STDERR_FILENO) ? "\r\033[K" : "";
    fprintf(stderr, "%shbfilter: %s\n", over_progress, line);
    free(line);
}

static bool prepare(batch_settings *settings, hbc_error *error) {
    filter_settings *own = settings->own;
    hbi_convolution *convolution = &own->convolution;
    if (!check_options(settings, error) || !keep_brightness(own, error))
        return false;
    hbi_weights kernel = convolution->kernel;
    batch_add_to_typed_options(settings, &kernel.rows, sizeof kernel.rows);
    batch_add_to_typed_options(settings, kernel.weights,
                               sizeof(float) * kernel.rows * kernel.columns);
    convolution->notify = settings->quiet ? NULL : print_notice;
    if (!settings->output && settings->argument_count > 0)
        warnx("no -o is given, so no input is filtered");
    own->context = hbi_context_open(settings->schedule, error);
    own->convolver = own->context ? hbi_convolver_new(own->context, convolution, error) : NULL;
    FILE *report = stream_for_reports(settings);
    return own->convolver && (convolution->is_general || plan(own, report, error)) &&
           (!own->prints_program || print_program(convolution, report, error));
}

/* The weights count, and not where they came from. */
static void describe_work(const batch_settings *settings, size_t variant, FILE *text) {
    (void)variant;
    const hbi_convolution *convolution = convolution_of(settings);
    const hbi_weights *kernel = &convolution->kernel;
    fprintf(text, "down %d up %d tolerance %a general %d rows %d", convolution->halves,
            convolution->doubles, convolution->tolerance > 0 ? convolution->tolerance : 1,
            convolution->is_general, kernel->rows);
    for (int i = 0; i < kernel->rows * kernel->columns; i++)
        fprintf(text, " %a", kernel->weights[i]);
    if (convolution->evens_phases)
        fputs(" even", text);
}

void add_filter_options(batch_app *app) {
    app->options = options;
    app->option_count = HBC_COUNT(options);
    app->prepare = prepare;
    app->describe_work = describe_work;
}

void release_filter_settings(filter_settings *own) {
    hbi_convolver_free(own->convolver);
    hbi_context_close(own->context);
    free(own->convolution.kernel.weights);
}
