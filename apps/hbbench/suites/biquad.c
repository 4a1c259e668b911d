/* One second-order section on a long stereo signal: every schedule, beside the serial loop. */
#include "reference_biquad.h"
#include "suites.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_ROUNDS = 21, CALLS_PER_TURN = 4, CHANNELS = 2 };
enum { SAMPLE_RATE = 48000, MOST_SIGNAL_DB = 160 };

/* An everyday filter, and two that are hard to keep accurate in f32. */
typedef struct {
    const char *name;
    double hertz, q;
    bool is_resonator;
} design;

static const design designs[] = {
    {"low-pass, 1000 Hz", 1000, M_SQRT1_2},
    {"low-pass, 20 Hz", 20, M_SQRT1_2},
    {"resonator, 1500 Hz", 1500, 3000, true},
};

/* One channel follows the other in each array. */
typedef struct {
    hbi_section section;
    size_t frames, count;
    float *in, *out;
    double *exact;
} signal_task;

static void spoil(const void *task) {
    const signal_task *work = task;
    for (size_t i = 0; i < work->count; i++)
        work->out[i] = NAN;
}

static bool judge(const void *task, finding *found, hbc_error *error) {
    (void)error;
    const signal_task *work = task;
    double relative_error = reference_relative_error(work->out, work->exact, work->count);
    found->db = -20 * log10(relative_error);
    snprintf(found->note, sizeof found->note, "error %.1e", relative_error);
    return true;
}

static bool run_iir(void *iir, const void *task, hbc_error *error) {
    const signal_task *work = task;
    hbi_iir_reset(iir);
    return hbi_iir_run(iir, work->in, work->out, work->frames, work->frames, error);
}

static bool time_schedule(void *state, const void *task, double *seconds, hbc_error *error) {
    const handles *own = state;
    const signal_task *work = task;
    hbi_iir *iir = hbi_iir_new(own->context, &work->section, 1, CHANNELS, 1, error);
    if (!iir)
        return false;
    bool ran = time_best_of(CALLS_PER_TURN, run_iir, iir, task, seconds, error);
    hbi_iir_free(iir);
    return ran;
}

static bool run_loop(void *loop, const void *task, hbc_error *error) {
    (void)error;
    const signal_task *work = task;
    for (size_t first = 0; first < work->count; first += work->frames)
        native_loop_run(loop, &work->section, work->in + first, work->out + first, work->frames);
    return true;
}

static void release_loop(void *loop) {
    native_loop_free(loop);
}

static void enter_loop(benchmark *bench) {
    hbc_error cause = {0};
    native_loop *loop = native_loop_build(&cause);
    if (loop)
        benchmark_enter(bench, "serial C", native_loop_version(loop),
                        (contender){ROLE_PEER, loop, .run = run_loop, .release = release_loop});
    else
        benchmark_list_missing(bench, "serial C", ROLE_PEER, cause.message);
}

/* This is the bilinear transform of the analogue section. */
static hbi_section section_of(const design *wanted) {
    double angle = 2 * M_PI * wanted->hertz / SAMPLE_RATE;
    double damping = sin(angle) / (2 * wanted->q), gain = (1 - cos(angle)) / 2;
    double a0 = 1 + damping, a1 = -2 * cos(angle), a2 = 1 - damping;
    return wanted->is_resonator ? (hbi_section){{damping, 0, -damping}, {a0, a1, a2}}
                                : (hbi_section){{gain, 2 * gain, gain}, {a0, a1, a2}};
}

static void run_case(benchmark *bench, const design *wanted, signal_task work) {
    work.section = section_of(wanted);
    BiquadBound bound =
        reference_biquad_bound(&work.section, work.in, work.exact, CHANNELS, work.frames);
    rules_of(bench)->required =
        (standards){-20 * log10(bound.relative), LEAST_PEER_DB, MOST_SIGNAL_DB};
    size_t bytes = work.count * sizeof *work.in;
    floor_seconds floors = floors_for(bytes, bytes, 5.0 * (double)work.count, false);
    benchmark_run_case(bench, (benchmark_case){&work, floors}, "%s", wanted->name);
}

json_t *run_biquad_suite(const settings *chosen, hbc_error *error) {
    size_t frames = samples_or(chosen, workload_named("biquad")->usual_samples);
    signal_task work = {.frames = frames, .count = CHANNELS * frames};
    work.in = allocated(calloc(work.count, sizeof *work.in));
    work.out = allocated(calloc(work.count, sizeof *work.out));
    work.exact = allocated(calloc(work.count, sizeof *work.exact));
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < work.count; i++)
        work.in[i] = (float)(2 * erand48(seed) - 1);

    benchmark_rules rules = {rounds_or(chosen, USUAL_ROUNDS), CALLS_PER_TURN, .spoil = spoil,
                             .judge = judge, .has_mean = true};
    benchmark *bench = benchmark_new(rules, "Biquad: %d x %zu samples of f32 at %d Hz, one thread",
                                     CHANNELS, frames, SAMPLE_RATE);
    enter_schedules(bench, chosen, (contender){.time = time_schedule}, NULL);
    enter_loop(bench);
    for (size_t i = 0; i < HBC_COUNT(designs); i++)
        run_case(bench, &designs[i], work);
    free(work.exact);
    free(work.out);
    free(work.in);
    return benchmark_finish(bench, error);
}
