/* What `hbbench tune` found best on this machine, which `auto` follows. docs/benchmarks.md is the
 * guide. Only a program that shows or makes a tuning needs this header. */
#ifndef HBIMAGE_TUNING_H
#define HBIMAGE_TUNING_H

#include "hbimage_pipelines.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HBI_TUNING_FORMAT "hbimage-tuning"
#define HBI_TUNING_VERSION 1
#define HBI_MOST_TUNED_PARAMETERS 24

typedef struct {
    char name[48];
    int value;
} hbi_tuned_parameter;

/* How to compute one kernel. */
typedef struct {
    char kernel[192]; /* a pipeline, its constants and its bound inputs: "resize,channels=3" */
    char schedule[64];
    hbi_tuned_parameter parameters[HBI_MOST_TUNED_PARAMETERS];
    int parameter_count;
    uint64_t reserved[4];
} hbi_choice;

typedef struct {
    char path[4096];     /* empty if tuning is off, or there is no home folder */
    char processor[192]; /* this one */
    bool is_foreign;     /* the file is for another, so it gives no choices */
    hbi_choice *choices; /* release them with free() */
    size_t count;
    uint64_t reserved[4];
} hbi_tuning;

/* An absent file gives no choices. A damaged one is an error, and gives none either. */
HBC_EXPORT bool hbi_tuning_read(hbi_tuning *tuning, hbc_error *error);

/* Opens a context on `wanted`'s schedule, in which every request takes its parameters or fails.
 * Each request sets `found` to its kernel and to all the parameters that the schedule has for it,
 * so this context loads kernels for one thread at a time. Both choices must outlive it. */
HBC_EXPORT hbi_context *hbi_context_open_trial(const hbi_choice *wanted, hbi_choice *found,
                                               hbc_error *error);

#ifdef __cplusplus
}
#endif
#endif
