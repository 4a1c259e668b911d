/* Chooses, for each picture, between code that is compiled for a kernel's own weights and the
 * general code, which takes any weights and is precompiled.
 *
 * The compiler first plans the kernel's own code, which is quick: for a 9 x 9 box it finds two
 * passes of additions in place of 81 multiplications. The plan is compiled if that saving repays
 * the wait. If it does not, or if compiling fails, the general code runs and the caller is told. */
#include "convolve/taps.h"
#include "pictures.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { TYPE_COUNT = 3 };
static const double last_rounding = 0.5;

/* The code for one format of samples. Each part is made when a picture first needs it. */
typedef struct {
    atomic_bool is_planned;
    double least_results; /* of a picture that gets the kernel's own code */
    _Atomic(hbc_kernel *) own, general;
    atomic_bool lacks_compiler; /* `own` could not be compiled, and holds the general code */
} Code;

struct hbi_convolver {
    hbi_context *context;
    hbi_convolution settings; /* with no weights */
    PhaseTaps taps;
    Code code[TYPE_COUNT][MOST_CHANNELS];
    pthread_mutex_t loading; /* or every thread of a batch would compile the same kernel */
    bool has_told_of_no_gain;
};

bool hbi_check_weights(const hbi_weights *kernel, hbc_error *error) {
    int rows = kernel->rows, columns = kernel->columns;
    int longest = rows == 1 || columns == 1 ? HBI_LONGEST_KERNEL_LINE : HBI_LARGEST_KERNEL_SIDE;
    if (rows < 1 || columns < 1 || rows > longest || columns > longest)
        return hbc_fail(
            error, HBC_ERROR_ARGUMENT,
            "the kernel has %d rows of %d; it may have up to %d each way, or %d in one line", rows,
            columns, HBI_LARGEST_KERNEL_SIDE, HBI_LONGEST_KERNEL_LINE);
    for (int i = 0; i < rows * columns; i++)
        if (!(fabsf(kernel->weights[i]) <= 1e30F))
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "the weight in row %d, column %d must be a number from -1e30 to 1e30",
                            i / columns + 1, i % columns + 1);
    return true;
}

static bool check_convolution(const hbi_convolution *convolution, hbc_error *error) {
    if (convolution->halves && convolution->doubles)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a convolution cannot both halve and double");
    if (convolution->is_general && (convolution->tolerance != 0 || convolution->always_compiles))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the general code has no plan, so it %s",
                        convolution->always_compiles ? "cannot be compiled" : "takes no tolerance");
    if (convolution->tolerance != 0 &&
        !(convolution->tolerance >= last_rounding && isfinite(convolution->tolerance)))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the tolerance must be at least 0.5, which rounding alone takes");
    return hbi_check_weights(&convolution->kernel, error);
}

hbi_convolver *hbi_convolver_new(hbi_context *context, const hbi_convolution *convolution,
                                 hbc_error *error) {
    if (!check_convolution(convolution, error))
        return NULL;
    PhaseTaps taps = phase_taps(&convolution->kernel, convolution->doubles ? 2 : 1);
    hbi_convolver *convolver = taps.values ? malloc(sizeof *convolver) : NULL;
    if (!convolver) {
        free(taps.values);
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    if (convolution->doubles && convolution->evens_phases)
        even_out_phases(&taps);
    *convolver = (hbi_convolver){context, *convolution, taps, .loading = PTHREAD_MUTEX_INITIALIZER};
    convolver->settings.kernel.weights = NULL;
    convolver->taps.smooths &= !convolution->keeps_alpha;
    return convolver;
}

void hbi_convolver_free(hbi_convolver *convolver) {
    if (!convolver)
        return;
    for (int i = 0; i < TYPE_COUNT * MOST_CHANNELS; i++) {
        const Code *code = &convolver->code[i / MOST_CHANNELS][i % MOST_CHANNELS];
        hbc_kernel_free(code->own);
        hbc_kernel_free(code->general);
    }
    pthread_mutex_destroy(&convolver->loading);
    free(convolver->taps.values);
    free(convolver);
}

int64_t hbi_convolved_length(const hbi_convolver *convolver, int64_t length) {
    return convolver->settings.halves ? (length + 1) / 2 : length * convolver->taps.up;
}

/* What a request points into. */
typedef struct {
    Constants constants;
    hbc_binding binding;
} Parts;

static hbc_request request_for(const hbi_convolver *convolver, hbc_type type, int channels,
                               Parts *parts) {
    const hbi_convolution *settings = &convolver->settings;
    bool has_alpha = channels % 2 == 0 && (type != HBC_F32 || settings->keeps_alpha);
    Variant variant = {"convolve",
                       {{"channels", channels},
                        {"bits", type == HBC_U16 ? 16 : 8},
                        {"has_alpha", has_alpha},
                        {"floats", type == HBC_F32},
                        {"down", 1 + settings->halves},
                        {"up", convolver->taps.up}}};
    return request_for_variant(NULL, variant, &parts->constants);
}

/* Floats have no levels, and dividing by alpha would enlarge an error, so both get only what is as
 * exact as f32. */
static hbc_request specialised(const hbi_convolver *convolver, hbc_type type, int channels,
                               Parts *parts) {
    hbc_request request = request_for(convolver, type, channels, parts);
    const double room_to_round = 0x1p-24 * (type == HBC_U8 ? UINT8_MAX : UINT16_MAX);
    double tolerance = convolver->settings.tolerance ? convolver->settings.tolerance : 1;
    hbc_array inputs[CONVOLVE_INPUTS];
    convolve_arrays((PhaseTaps *)&convolver->taps, inputs);
    parts->binding = (hbc_binding){"taps", inputs[TAPS_INPUT]};
    request.source.bindings = &parts->binding;
    request.source.binding_count = 1;
    request.source.tolerance = type == HBC_F32 || channels % 2 == 0
                                   ? 0
                                   : fmax(tolerance - last_rounding - room_to_round, 0);
    return request;
}

/* These were measured with gcc 12 and AVX2. Only their proportions matter. */
static const double seconds_to_start = 0.4, seconds_a_term = 0.02, seconds_an_instruction = 2.4e-11;

enum {
    LONGEST_QUICK_CODE = 128, /* in terms; more outgrow the cache of instructions */
    LONG_CODE_SLOWDOWN = 2,
    PICTURES_A_BATCH = 1000,
};

/* Returns the fewest results that a picture must have for the plan to be worth compiling, or
 * INFINITY. The plan and the general code round differently, so this goes by the plan alone. The
 * cache, a clock or the rest of a batch would make a picture's bytes differ from run to run. */
static double results_to_repay(hbc_figures plan) {
    const double least_saving = 0.1; /* of the cost; less is within the model's error */
    bool is_long = plan.unrolled_terms > LONGEST_QUICK_CODE;
    double saving = plan.cost_as_written - plan.cost * (is_long ? LONG_CODE_SLOWDOWN : 1);
    if (saving <= least_saving * plan.cost_as_written)
        return INFINITY;
    if (!is_long)
        return 0; /* it takes a second or two, once, which a batch of even tiny files repays */
    return (seconds_to_start + seconds_a_term * plan.unrolled_terms) /
           (saving * seconds_an_instruction * PICTURES_A_BATCH);
}

/* Only a plan vouches for a tolerance that is tighter than the usual one. */
static double least_results_for(const hbi_convolver *convolver, hbc_figures plan) {
    const hbi_convolution *settings = &convolver->settings;
    bool is_strict = settings->tolerance != 0 && settings->tolerance < 1;
    if (settings->is_general)
        return INFINITY;
    return settings->always_compiles || is_strict ? 0 : results_to_repay(plan);
}

static bool plan_code(const hbi_convolver *convolver, hbc_type type, int channels, Code *code,
                      hbc_error *error) {
    hbc_figures figures = {0};
    if (!convolver->settings.is_general) {
        Parts parts;
        hbc_request request =
            hbi_context_request(convolver->context, specialised(convolver, type, channels, &parts));
        char *text = hbc_explain_plans(&request, &figures, error);
        if (!text)
            return false;
        free(text);
    }
    code->least_results = least_results_for(convolver, figures);
    code->is_planned = true;
    return true;
}

static void notify(const hbi_convolver *convolver, const char *message) {
    if (convolver->settings.notify)
        convolver->settings.notify(message, convolver->settings.user);
}

static void tell_of_compiling(void *convolver) {
    notify(convolver, "compiling code for this kernel, which is kept for next time");
}

static void tell_of_compiling_general(void *convolver) {
    notify(convolver, "compiling the general code for such pixels, which is kept for next time");
}

static hbc_kernel *load(hbi_convolver *convolver, hbc_request request, hbc_error *error) {
    request.on_compile =
        request.source.binding_count ? tell_of_compiling : tell_of_compiling_general;
    request.user = convolver;
    return hbi_context_load(convolver->context, request, error);
}

static hbc_kernel *load_general(hbi_convolver *convolver, const hbc_array *in, hbc_error *error) {
    Parts parts;
    return load(convolver, request_for(convolver, in->type, (int)in->dims[2].size, &parts), error);
}

static hbc_kernel *load_own(hbi_convolver *convolver, Code *code, const hbc_array *in,
                            hbc_error *error) {
    Parts parts;
    hbc_error cause = {0};
    hbc_kernel *kernel =
        load(convolver, specialised(convolver, in->type, (int)in->dims[2].size, &parts), &cause);
    if (kernel)
        return kernel;
    if (cause.status != HBC_ERROR_COMPILER || convolver->settings.always_compiles) {
        hbc_fail(error, cause.status, "%s", cause.message);
        return NULL;
    }
    kernel = load_general(convolver, in, error);
    code->lacks_compiler = kernel != NULL;
    char message[2 * sizeof cause.message];
    snprintf(message, sizeof message, "using the general code instead: %s", cause.message);
    notify(convolver, message);
    return kernel;
}

static void tell_of_no_gain(hbi_convolver *convolver, const Code *code) {
    if (convolver->settings.is_general || convolver->has_told_of_no_gain)
        return;
    convolver->has_told_of_no_gain = true;
    char message[160] = "using the general code, since this kernel's own would be no faster";
    if (isfinite(code->least_results))
        snprintf(message, sizeof message,
                 "using the general code on fewer than %.0f samples, where this kernel's own would "
                 "not repay compiling",
                 ceil(code->least_results));
    notify(convolver, message);
}

/* The code must be planned. This goes by the whole picture, so that its strips agree. */
static bool repays_compiling(const hbi_convolver *convolver, const Code *code,
                             const hbc_array *in) {
    double results = (double)hbi_convolved_length(convolver, in->dims[0].size) *
                     (double)hbi_convolved_length(convolver, in->dims[1].size) *
                     (double)in->dims[2].size;
    int phases = convolver->taps.up * convolver->taps.up; /* a plan's costs are for all of them */
    return results / phases >= code->least_results;
}

static const hbc_kernel *load_once(hbi_convolver *convolver, Code *code, const hbc_array *in,
                                   hbc_error *error) {
    if (!code->is_planned && !plan_code(convolver, in->type, (int)in->dims[2].size, code, error))
        return NULL;
    if (repays_compiling(convolver, code, in)) {
        if (!code->own)
            code->own = load_own(convolver, code, in, error);
        return code->own;
    }
    if (!code->general)
        code->general = load_general(convolver, in, error);
    tell_of_no_gain(convolver, code);
    return code->general;
}

static bool check_type(hbc_type type, hbc_error *error) {
    return type == HBC_U8 || type == HBC_U16 || type == HBC_F32 ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "only u8, u16 and f32 can be convolved");
}

static Code *code_for(hbi_convolver *convolver, const hbc_array *in, hbc_error *error) {
    if (!check_type(in->type, error))
        return NULL;
    if (in->rank != 3 || in->dims[2].size < 1 || in->dims[2].size > MOST_CHANNELS) {
        hbc_fail(error, HBC_ERROR_ARGUMENT, "the input must be height x width x 1 to %d channels",
                 MOST_CHANNELS);
        return NULL;
    }
    return &convolver->code[hbc_type_size(in->type) / 2][in->dims[2].size - 1];
}

hbi_fallback hbi_convolver_fallback(hbi_convolver *convolver, const hbc_array *in) {
    const Code *code = code_for(convolver, in, &(hbc_error){0});
    if (!code || !code->is_planned || convolver->settings.is_general)
        return HBI_FALLBACK_NONE;
    if (!repays_compiling(convolver, code, in))
        return HBI_FALLBACK_NO_GAIN;
    return code->lacks_compiler ? HBI_FALLBACK_NO_COMPILER : HBI_FALLBACK_NONE;
}

static const hbc_kernel *kernel_for(hbi_convolver *convolver, const hbc_array *in,
                                    hbc_error *error) {
    Code *code = code_for(convolver, in, error);
    if (!code)
        return NULL;
    const hbc_kernel *kernel = NULL;
    if (code->is_planned)
        kernel = repays_compiling(convolver, code, in) ? code->own : code->general;
    if (kernel)
        return kernel;
    pthread_mutex_lock(&convolver->loading);
    kernel = load_once(convolver, code, in, error);
    pthread_mutex_unlock(&convolver->loading);
    return kernel;
}

bool hbi_convolve(hbi_convolver *convolver, hbi_worker *worker, const hbc_array *in,
                  const hbc_array *out, hbc_error *error) {
    const hbc_kernel *kernel = kernel_for(convolver, in, error);
    hbc_array inputs[CONVOLVE_INPUTS] = {*in};
    convolve_arrays(&convolver->taps, inputs);
    return kernel && hbc_kernel_run(kernel, inputs, out, worker->workspace, error);
}

/* Takes the text of the plans, and adds where the chosen one is not used. */
static char *with_verdict(char *plans, double least_results, hbc_error *error) {
    if (least_results == 0)
        return plans;
    char *text = NULL;
    int length =
        isinf(least_results)
            ? asprintf(&text, "%sThe general code runs instead, and nothing is compiled.\n", plans)
            : asprintf(&text, "%sOn fewer than %.0f samples, the general code runs instead.\n",
                       plans, ceil(least_results));
    free(plans);
    if (length >= 0)
        return text;
    hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    return NULL;
}

char *hbi_explain_convolution(const hbi_convolver *convolver, hbc_type type, hbc_figures *figures,
                              hbc_error *error) {
    if (!check_type(type, error))
        return NULL;
    Parts parts;
    hbc_request request =
        hbi_context_request(convolver->context, specialised(convolver, type, 1, &parts));
    hbc_figures plan;
    char *text = hbc_explain_plans(&request, &plan, error);
    if (!text)
        return NULL;
    plan.error_bound += type == HBC_F32 ? 0 : last_rounding;
    if (figures)
        *figures = plan;
    return with_verdict(text, least_results_for(convolver, plan), error);
}
