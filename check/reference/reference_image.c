#include "reference_image.h"

#include <math.h>
#include <stdlib.h>

static double sample_at(const hbi_image *image, int y, ptrdiff_t index) {
    const uint8_t *row = image->pixels + y * image->stride;
    return image->is_16_bit ? ((const uint16_t *)row)[index] : row[index];
}

double *reference_samples(const hbi_image *image) {
    ptrdiff_t samples = (ptrdiff_t)image->width * image->channels;
    double *all = calloc(samples * image->height, sizeof *all);
    for (int y = 0; all && y < image->height; y++)
        for (ptrdiff_t i = 0; i < samples; i++)
            all[y * samples + i] = sample_at(image, y, i);
    return all;
}

typedef struct {
    double mean_square, largest;
} differences;

static differences compare(const hbi_image *image, const double *exact) {
    ptrdiff_t samples = (ptrdiff_t)image->width * image->channels;
    double squares = 0, largest = 0;
    for (int y = 0; y < image->height; y++) {
        for (ptrdiff_t i = 0; i < samples; i++) {
            double difference = sample_at(image, y, i) - exact[y * samples + i];
            squares += difference * difference;
            largest = fmax(largest, fabs(difference));
        }
    }
    return (differences){squares / ((double)samples * image->height), largest};
}

double reference_psnr(const hbi_image *image, const double *exact) {
    double peak = image->is_16_bit ? UINT16_MAX : UINT8_MAX;
    double mean_square = compare(image, exact).mean_square;
    return mean_square == 0 ? INFINITY : 10 * log10(peak * peak / mean_square);
}

double reference_max_error(const hbi_image *image, const double *exact) {
    return compare(image, exact).largest;
}
