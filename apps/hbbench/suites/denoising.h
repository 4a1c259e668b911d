/* What the suites `denoise` and `camera-noise` share. */
#ifndef HBBENCH_DENOISING_H
#define HBBENCH_DENOISING_H

#include "photos/noisy_photos.h"
#include "suites.h"

/* Who takes part in a case. */
enum { BY_HBIMAGE = 1 << 0, BY_USUAL_PEERS = 1 << 1, BY_BM3D = 1 << 2 };

/* This is the task of both suites. */
typedef struct {
    const noisy_set *set;
    unsigned done_by;
    double sigma;  /* the searches for the peers' strengths start from it */
    bool is_white; /* so `sigma` is the true one */
} denoising_task;

/* An output must be this much nearer the clean photo than the input is, to count as denoised. */
#define LEAST_GAIN_DB 0.5

/* denoising.c scores outputs, and runs hbimage. */

extent denoising_box(const settings *chosen);
benchmark_rules denoising_rules(const settings *chosen);
/* This is the judge of those rules. */
bool judge_denoising(const void *task, finding *found, hbc_error *error);
/* Gives the mean dB of the set's outputs, with each photo's as the parts. */
finding score_outputs(const noisy_set *set);
finding score_inputs(const noisy_set *set);

/* Enters the schedules as enter_schedules does, default and fast, with the noise left unknown. */
void enter_blind_denoisers(benchmark *bench, const settings *chosen);
/* Fills in the set's outputs. */
bool denoise_set(hbi_worker *worker, const noisy_set *set, hbi_denoising how, hbc_error *error);
bool tabulate_estimates(benchmark *bench, const char *case_name, hbi_worker *worker,
                        const noisy_set *set, hbc_error *error);

/* strength_search.c finds the one strength at which a denoiser does best on a set. */

typedef struct {
    /* Fills in the set's outputs. */
    bool (*denoise)(void *state, const noisy_set *set, double strength, hbc_error *error);
    void *state;
    double first, step; /* with a step of 0, the first is taken on trust */
    size_t stride;      /* a slow denoiser is tried on only one photo in so many */
} strength_search;

/* The denoiser's last run is on the whole set, at the strength that this gives. */
bool denoise_at_best_strength(strength_search search, const noisy_set *set, double *strength,
                              hbc_error *error);

/* denoising_peers.c */

/* With its large blocks, dctdnoiz is five times as slow. */
void enter_denoising_peers(benchmark *bench, bool with_large_blocks);

#endif
