/* The work that stands for each kernel while it is tuned, and what counts as a right result. */
#ifndef HBBENCH_TUNE_WORKLOADS_H
#define HBBENCH_TUNE_WORKLOADS_H

#include "arguments.h"
#include "hbimage_filters.h"

/* Seeded inputs, and the output that all choices write to, so that none gains by its address. */
typedef struct {
    hbi_image clean, noisy;
    hbc_array floats[2];
    void *output;
    size_t output_size; /* in bytes */
} scene;

/* One choice on some number of threads. A workload makes the rest on first use. */
typedef struct {
    const hbc_loaded_plugin *plugin;
    hbi_context *context;
    int threads;
    hbi_resizer *resizer;
    hbi_filterer *filterer;
    hbi_convolver *convolver;
    hbi_iir *iir;
    hbc_kernel *kernel;
    hbc_workspace *workspace;
} toolkit;

/* Zero leaves each to the workload. */
typedef struct {
    extent picture;
    int samples;
} scene_sizes;

typedef struct workload workload;

/* Each runs exactly one kernel. */
struct workload {
    const char *pipeline;
    scene (*set_scene)(scene_sizes sizes);
    bool (*run)(const workload *work, const scene *data, toolkit *tools, hbc_error *error);
    /* Whether an output that differs from the `usual` one keeps to the pipeline's bound. NULL if
     * none may differ. */
    bool (*is_within_bound)(const workload *work, const scene *data, void *usual);
    double sigma;
    bool is_fast;
};

/* Each in turn, then NULL. Those of one pipeline are adjacent. */
const workload *workload_number(size_t index);
/* Otherwise its size is a number of samples. */
bool works_on_a_picture(const workload *work);
void scene_release(scene *data);
void toolkit_release(toolkit *tools);

#endif
