#include "reference_noise.h"

#include <math.h>
#include <stdlib.h>

/* By Box and Muller. POSIX fixes the sequence of erand48, so it is the same on every machine. */
double standard_normal(unsigned short state[3]) {
    double radius = sqrt(-2 * log(1 - erand48(state)));
    return radius * cos(2 * M_PI * erand48(state));
}

static long clipped(double level, double white) {
    return lround(fmin(fmax(level, 0), white));
}

void add_gaussian_noise(const hbi_image *image, double sigma, uint16_t seed) {
    unsigned short state[3] = {0x330e, seed, 0};
    int colours = image->channels < 3 ? 1 : 3;
    for (int y = 0; y < image->height; y++) {
        uint8_t *narrow = image->pixels + y * image->stride;
        uint16_t *wide = (uint16_t *)narrow;
        for (ptrdiff_t i = 0; i < (ptrdiff_t)image->width * image->channels; i++) {
            if (i % image->channels == colours)
                continue;
            double noise = sigma * standard_normal(state);
            if (image->is_16_bit)
                wide[i] = (uint16_t)clipped(wide[i] + 257 * noise, UINT16_MAX);
            else
                narrow[i] = (uint8_t)clipped(narrow[i] + noise, UINT8_MAX);
        }
    }
}
