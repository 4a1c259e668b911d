/* The biquad as people write it. It includes nothing of the project's, since hbbench also carries
 * this text and compiles it for the machine that it finds itself on. */
#ifndef REFERENCE_SERIAL_LOOP_H
#define REFERENCE_SERIAL_LOOP_H

#include <stddef.h>

static inline void serial_loop(const double b[3], const double a[3], const float *in, float *out,
                               size_t count) {
    float b0 = (float)(b[0] / a[0]), b1 = (float)(b[1] / a[0]), b2 = (float)(b[2] / a[0]);
    float a1 = (float)(a[1] / a[0]), a2 = (float)(a[2] / a[0]);
    float first = 0, second = 0;
    for (size_t i = 0; i < count; i++) {
        float x = in[i], y = b0 * x + first;
        first = b1 * x + second - a1 * y;
        second = b2 * x - a2 * y;
        out[i] = y;
    }
}

#endif
