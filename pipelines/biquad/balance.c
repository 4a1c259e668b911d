#include "biquad/biquad.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

/* A frequency at which the cascade may peak, and its gain there so far. */
typedef struct {
    double angle, gain;
} Probe;

static double gain_at(const hbi_section *section, double angle) {
    double complex delay = cexp(-I * angle);
    return cabs(section->b[0] + delay * (section->b[1] + delay * section->b[2])) /
           cabs(section->a[0] + delay * (section->a[1] + delay * section->a[2]));
}

static double angle_of_poles(const hbi_section *section) {
    double mean = -section->a[1] / section->a[0] / 2;
    return carg(mean + csqrt(mean * mean - section->a[2] / section->a[0]));
}

/* Takes the probes through a section, and returns the power of two that brings their peak to 1. */
static int pass_through(const hbi_section *section, Probe *probes, size_t count) {
    double peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = fmax(peak, probes[i].gain *= gain_at(section, probes[i].angle));
    int exponent = isnormal(peak) ? -ilogb(peak) : 0;
    for (size_t i = 0; i < count; i++)
        probes[i].gain = ldexp(probes[i].gain, exponent);
    return exponent;
}

bool balance_gains(hbi_section *sections, size_t count) {
    enum { EVENLY_SPACED = 8 };
    Probe *probes = calloc(EVENLY_SPACED + count, sizeof *probes);
    if (!probes)
        return false;
    for (int i = 0; i < EVENLY_SPACED; i++)
        probes[i] = (Probe){M_PI * i / (EVENLY_SPACED - 1), 1};
    for (size_t i = 0; i < count; i++)
        probes[EVENLY_SPACED + i] = (Probe){angle_of_poles(&sections[i]), 1};
    int borrowed = 0;
    for (size_t i = 0; i < count; i++) {
        int exponent =
            i + 1 < count ? pass_through(&sections[i], probes, EVENLY_SPACED + count) : -borrowed;
        borrowed += exponent;
        for (int k = 0; k < 3; k++)
            sections[i].b[k] = ldexp(sections[i].b[k], exponent);
    }
    free(probes);
    return true;
}
