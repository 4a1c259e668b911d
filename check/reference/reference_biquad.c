#include "reference_biquad.h"

#include "serial_loop.h"

#include <math.h>
#include <stdlib.h>

void reference_biquad(const hbi_section *section, const float *in, double *out, size_t count) {
    const double *b = section->b, *a = section->a;
    double x1 = 0, x2 = 0, y1 = 0, y2 = 0;
    for (size_t i = 0; i < count; i++) {
        out[i] = (b[0] * in[i] + b[1] * x1 + b[2] * x2 - a[1] * y1 - a[2] * y2) / a[0];
        x2 = x1;
        x1 = in[i];
        y2 = y1;
        y1 = out[i];
    }
}

void serial_biquad(const hbi_section *section, const float *in, float *out, size_t count) {
    serial_loop(section->b, section->a, in, out, count);
}

double reference_relative_error(const float *signal, const double *exact, size_t count) {
    double largest_error = 0, peak = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(signal[i]))
            return INFINITY;
        largest_error = fmax(largest_error, fabs(signal[i] - exact[i]));
        peak = fmax(peak, fabs(exact[i]));
    }
    return largest_error == 0 ? 0 : largest_error / peak;
}

BiquadBound reference_biquad_bound(const hbi_section *section, const float *in, double *exact,
                                   size_t channels, size_t frames) {
    size_t count = channels * frames;
    float *serial = calloc(count, sizeof *serial);
    if (!serial)
        return (BiquadBound){0, 0};
    for (size_t first = 0; first < count; first += frames) {
        reference_biquad(section, in + first, exact + first, frames);
        serial_biquad(section, in + first, serial + first, frames);
    }
    double relative = fmax(2 * reference_relative_error(serial, exact, count), 1e-5), peak = 0;
    free(serial);
    for (size_t i = 0; i < count; i++)
        peak = fmax(peak, fabs(exact[i]));
    return (BiquadBound){relative, relative * peak};
}
