#ifndef HBI_CONTEXT_H
#define HBI_CONTEXT_H

#include "hbimage_pipelines.h"

enum { MOST_CHANNELS = 4 };

typedef enum {
    RESIZE,
    MATMUL,
    BIQUAD,
    GAUSSIAN,
    DENOISE,
    FINE_ACROSS,
    FINE_DOWN,
    EXACT_ACROSS,
    EXACT_DOWN,
    EXACT_ALPHA,
    NORMALISE,
    CONVOLVE,
    CONV_LAYER,
    ATTENTION,
    ALPHA_RESIZE,
    PIPELINE_COUNT
} Pipeline;

/* One kernel of a built-in pipeline. What the pipeline has no constant for is left 0. */
typedef struct {
    Pipeline pipeline;
    int channels;
    bool is_16_bit;
    bool is_other; /* see other_methods in context.c */
    bool is_float; /* these three are for CONVOLVE alone, and not for context_kernel */
    int down, up;
} Variant;

enum { COARSE_BLUR_FACTOR = 4 };

typedef struct {
    hbc_setting items[6];
} Constants;

/* The request points into `constants`, which this fills in. */
hbc_request request_for_variant(const hbc_loaded_plugin *plugin, Variant variant,
                                Constants *constants);
const hbc_loaded_plugin *context_plugin(const hbi_context *context);
/* Loads it on first use. It lasts as long as the context. */
const hbc_kernel *context_kernel(hbi_context *context, Variant variant, hbc_error *error);

#endif
