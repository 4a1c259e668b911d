/* A section in the form of biquad.hb. */
#ifndef HBI_SECTION_H
#define HBI_SECTION_H

#include "hbimage_filters.h"

enum { BIQUAD_INPUTS = 6, BIQUAD_RINGING = 2 };

/* The poles are mean +- sqrt(spread), and A is {{mean, 1}, {spread, mean}}. For complex poles that
 * is a rotation but for scale, so rounding its powers barely moves them. */
typedef struct {
    double mean, spread;
    double feed[2], gain; /* B, and b0 */
    int64_t lookahead, tile, run;
    hbc_type type;                          /* of the tables: f32 or f64 */
    void *push, *near, *far, *rounded_gain; /* one allocation */
} Section;

/* Builds the tables for the pipeline's type and tunables. Release it even if this fails. */
bool section_design(Section *section, const hbi_section *given, const hbc_pipeline *pipeline,
                    hbc_error *error);
void section_release(Section *section);
/* Fills all of `inputs` but the signal and its starting state. */
void section_arrays(Section *section, hbc_array inputs[BIQUAD_INPUTS]);
/* Returns the output for one sample, and moves the state on. */
double section_step(const Section *section, double state[2], double sample);

/* The size of the section's larger pole. */
double largest_pole(const hbi_section *given);

/* An element of an array of f32 or f64. */
static inline double real_at(hbc_type type, const void *array, size_t index) {
    return type == HBC_F32 ? ((const float *)array)[index] : ((const double *)array)[index];
}

/* Stores 0 for a denormal number, which would slow some processors down. */
void set_real(hbc_type type, void *array, size_t index, double number);

#endif
