/* Butterworth filters, by the bilinear transform. `k` is the cutoff after prewarping. */
#include "hbimage_filters.h"

#include <math.h>

#define LEAST_CUTOFF 1e-7 /* of the rate */

static hbi_section real_pole(hbi_pass pass, double k) {
    double gain = (pass == HBI_LOWPASS ? k : 1) / (1 + k);
    return (hbi_section){{gain, pass == HBI_LOWPASS ? gain : -gain, 0}, {1, (k - 1) / (1 + k), 0}};
}

/* `damping` is 1 / Q. */
static hbi_section pole_pair(hbi_pass pass, double k, double damping) {
    double a0 = 1 + damping * k + k * k;
    double gain = (pass == HBI_LOWPASS ? k * k : 1) / a0;
    return (hbi_section){{gain, (pass == HBI_LOWPASS ? 2 : -2) * gain, gain},
                         {1, 2 * (k * k - 1) / a0, (1 - damping * k + k * k) / a0}};
}

bool hbi_butterworth(hbi_pass pass, int order, double cutoff, double rate, hbi_section *sections,
                     hbc_error *error) {
    if (order < 1 || order > HBI_LARGEST_ORDER)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "an order of %d is outside 1 to %d", order,
                        HBI_LARGEST_ORDER);
    if (!(cutoff > 0 && isfinite(rate)))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "a cutoff and a rate must be finite and above 0");
    if (cutoff >= rate / 2)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the cutoff of %.10g Hz is not below the Nyquist frequency, %.10g Hz",
                        cutoff, rate / 2);
    /* A pair of poles so near 1 is moved by the rounding of its coefficients, even in f64. */
    if (order > 1 && cutoff < rate * LEAST_CUTOFF)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the cutoff of %.10g Hz is too low to be accurate: at this rate, use at "
                        "least %.10g Hz, or an order of 1",
                        cutoff, rate * LEAST_CUTOFF);
    double k = tan(M_PI * cutoff / rate);
    if (order % 2 == 1)
        *sections++ = real_pole(pass, k);
    /* The sharpest resonance goes last, so that no section has to undo an earlier one's peak. */
    for (int pair = order / 2 - 1; pair >= 0; pair--)
        *sections++ = pole_pair(pass, k, 2 * sin(M_PI * (2 * pair + 1) / (2 * order)));
    return true;
}
