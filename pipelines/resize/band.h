/* One axis of a resize as a banded matrix of fixed-point weights, in the form of resize.hb. */
#ifndef HBI_BAND_H
#define HBI_BAND_H

#include "hbimage_internal.h"

/* The real-valued weights with which each output pixel draws on its inputs */

typedef struct {
    int first, count;
} Window;

typedef struct {
    hbi_filter filter;
    hbi_axis axis;
    double step;    /* between outputs, in inputs */
    double stretch; /* of the filter, which widens when shrinking so as not to alias */
    int most_taps;
    double *sines, *cosines; /* `most_taps` of each, for Lanczos */
} Sampler;

/* Returns the distance between outputs, in inputs. */
static inline double step_of(hbi_axis axis) {
    return (axis.end - axis.start) / axis.out_size;
}

Sampler sampler_for(hbi_filter filter, hbi_axis axis);
/* `memory` has room for twice `most_taps` numbers, and must outlive the sampler. */
void sampler_prepare(Sampler *sampler, double *memory);
/* Returns the output's centre among the inputs, the first of which covers 0 to 1. */
double sampler_centre(const Sampler *sampler, int output);
/* Neither end moves back from one output to the next. */
Window sampler_window(const Sampler *sampler, int output);
/* Fills in the window's weights, not yet normalised. */
void sampler_weights(const Sampler *sampler, int output, Window window, double *weights);

/* Those weights in fixed point */

/* Memory that is kept from one picture to the next. */
typedef struct {
    void *data;
    size_t capacity;
} Reserve;

/* Its contents are lost when it grows. */
bool reserve(Reserve *memory, size_t count, size_t size);
/* This also charges the budget. New memory is cleared, since kernels may read its padding, and
 * Valgrind cannot tell that no result depends on that. */
bool reserve_cleared(Reserve *memory, size_t bytes, hbc_budget *budget, hbc_error *error);

/* Rounds half up, in a way that the C compiler can vectorise. */
static inline int32_t nearest(double number) {
    const double bias = 1 << 30; /* makes truncation round down */
    return (int32_t)(number + (bias + 0.5)) - (int32_t)bias;
}

/* `block` outputs share one window, which starts at a multiple of `group`. */
typedef struct {
    int64_t block, group;
    int largest_shift; /* of the weights' fixed point */
} Blocking;

enum { LARGEST_SHIFT = 22 }; /* with which a sum of 8-bit pixels stays in i32 */

/* Reads the blocking from the pipeline's constants. */
Blocking blocking_of(const hbc_pipeline *pipeline, const char *block_name);

/* Start from {0}. */
typedef struct {
    int64_t outputs, blocks, taps;
    int block, group;
    int32_t shift;
    hbc_type type; /* of the weights */
    Reserve windows, weights, first, scratch;
    hbc_budget *budget; /* each building is charged to it, unless it is NULL */
} Band;

/* Makes room for the windows. */
bool band_begin(Band *band, Blocking blocking, int outputs, hbc_error *error);
/* Once the windows are filled in: places the blocks, and zeroes the weights. */
bool band_lay_out(Band *band, hbc_type type, size_t scratch_count, hbc_error *error);
/* Where an output's window starts among the weights. */
int64_t band_offset(const Band *band, int output);
/* Lowers the shift until the largest weight, given as a share of the whole, fits in an i16. */
void band_fit_shift(Band *band, double largest);

bool band_build(Band *band, hbi_filter filter, hbi_axis axis, Blocking blocking, hbc_error *error);
/* The inputs on which some of Pillow's outputs draw. */
hbc_span band_exact_inputs(hbi_filter filter, hbi_axis axis, hbc_span outputs);
/* Pillow's weights, for some of the outputs. Inputs count from the first that they need. */
bool band_build_exactly(Band *band, hbi_filter filter, hbi_axis axis, hbc_span outputs,
                        Blocking blocking, hbc_error *error);
/* Describes the weights, the first groups and the shift, for the outputs of a span. */
void band_arrays(const Band *band, hbc_span outputs, hbc_array arrays[3]);
void band_release(Band *band);

#endif
