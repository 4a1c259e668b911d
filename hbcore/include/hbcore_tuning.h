/* What `hbbench tune` found best on this machine, which `auto` follows. docs/tuning.md is the
 * guide. Only a program that shows or makes a tuning needs this header. */
#ifndef HBCORE_TUNING_H
#define HBCORE_TUNING_H

#include "hbcore.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HBC_TUNING_FORMAT "hbimage-tuning"
#define HBC_TUNING_VERSION 1
#define HBC_MOST_TUNED_PARAMETERS 24

typedef struct {
    char name[48];
    int value;
} hbc_tuned_parameter;

/* How to compute one kernel. */
typedef struct {
    char kernel[192]; /* a pipeline, its constants and its bound inputs: "resize,channels=3" */
    char schedule[64];
    hbc_tuned_parameter parameters[HBC_MOST_TUNED_PARAMETERS];
    int parameter_count;
} hbc_choice;

typedef struct {
    char path[4096];     /* empty if tuning is off, or there is no home folder */
    char processor[192]; /* this one */
    bool is_foreign;     /* the file is for another, so it gives no choices */
    hbc_choice *choices; /* release them with free() */
    size_t count;
} hbc_tuning;

/* An absent file gives no choices. A damaged one is an error, and gives none either. */
HBC_EXPORT bool hbc_tuning_read(hbc_tuning *tuning, hbc_error *error);

/* Opens `wanted`'s schedule so that every request takes its parameters, or fails. Each request sets
 * `found` to its kernel and to all the parameters that the schedule has for it, so this plugin
 * serves one thread at a time. Both choices must outlive it. */
HBC_EXPORT hbc_loaded_plugin *hbc_plugin_open_trial(const hbc_choice *wanted, hbc_choice *found,
                                                    hbc_error *error);

/* The same as a context, in libhbimage. */
HBC_EXPORT struct hbi_context *hbi_context_open_trial(const hbc_choice *wanted, hbc_choice *found,
                                                      hbc_error *error);

#ifdef __cplusplus
}
#endif
#endif
