/* Kernels by name. */
#include "hbimage_filters.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_NUMBERS = 2, SLICES = 256 };

/* Weights are functions of the distance from the centre, across and down. */
typedef struct {
    const char *name, *usage;
    int count;                                  /* of its numbers */
    double defaults[MOST_NUMBERS], least, most; /* the limits are of the first */
    int (*side)(double first);
    double (*weight)(double x, double y, const double *numbers);
    void (*finish)(double *weights, int count, const double *numbers); /* may be NULL */
} Preset;

static int three(double unused) {
    (void)unused;
    return 3;
}

static int as_given(double side) {
    return side == round(side) ? (int)side : 0;
}

static int around_radius(double radius) {
    return 2 * (int)ceil(radius - 0.5) + 1;
}

static int around_sigma(double sigma) {
    return 2 * (int)ceil(3 * sigma) + 1;
}

static int around_length(double length) {
    return 2 * (int)ceil((length - 1) / 2) + 1;
}

static double sharpen(double x, double y, const double *amount) {
    double distance = fabs(x) + fabs(y);
    return distance == 0 ? 1 + 4 * *amount : -*amount * (distance == 1);
}

static double sobel_x(double x, double y, const double *unused) {
    (void)unused;
    return x * (2 - fabs(y));
}

static double sobel_y(double x, double y, const double *unused) {
    return sobel_x(y, x, unused);
}

static double box(double x, double y, const double *unused) {
    (void)x, (void)y, (void)unused;
    return 1;
}

static double gaussian(double x, double y, const double *sigma) {
    return exp(-(x * x + y * y) / (2 * *sigma * *sigma));
}

/* A weight is in proportion to the pixel's area within the circle. Each pixel is first mirrored
 * into one octant, so that weights which should be equal are so exactly, and can share a product.
 */
static double disc(double x, double y, const double *radius) {
    double across = fmin(fabs(x), fabs(y)), bottom = fmax(fabs(x), fabs(y)) - 0.5, area = 0;
    for (int i = 0; i < SLICES; i++) {
        double at = across - 0.5 + (i + 0.5) / SLICES;
        double rim = sqrt(fmax(*radius * *radius - at * at, 0));
        area += fmax(fmin(rim, bottom + 1) - fmax(-rim, bottom), 0);
    }
    return area;
}

/* Falls off within a pixel of a line, whose angle is in degrees anticlockwise from the right. */
static double motion(double x, double y, const double *numbers) {
    double angle = numbers[1] * M_PI / 180, along = x * cos(angle) - y * sin(angle);
    double beyond = fmax(fabs(along) - (numbers[0] - 1) / 2, 0),
           aside = x * sin(angle) + y * cos(angle);
    double weight = 1 - sqrt(beyond * beyond + aside * aside); /* hypot would need glibc 2.35 */
    return weight > 1e-9 ? weight : 0;
}

static void make_mean(double *weights, int count, const double *unused) {
    (void)unused;
    double total = 0;
    for (int i = 0; i < count; i++)
        total += weights[i];
    for (int i = 0; i < count; i++)
        weights[i] /= total;
}

static void make_unsharp(double *weights, int count, const double *numbers) {
    make_mean(weights, count, numbers);
    for (int i = 0; i < count; i++)
        weights[i] *= -numbers[1];
    weights[count / 2] += 1 + numbers[1];
}

static const Preset presets[] = {
    {"sharpen", "sharpen:AMOUNT", 1, {1}, 0, 100, three, sharpen},
    {"unsharp", "unsharp:SIGMA,AMOUNT", 2, {1, 1}, 0.1, 10, around_sigma, gaussian, make_unsharp},
    {"sobel", "sobel", 0, {0}, 0, 0, three, sobel_x},
    {"sobel-x", "sobel-x", 0, {0}, 0, 0, three, sobel_x},
    {"sobel-y", "sobel-y", 0, {0}, 0, 0, three, sobel_y},
    {"box", "box:SIDE", 1, {3}, 1, HBI_LARGEST_KERNEL_SIDE, as_given, box, make_mean},
    {"disc", "disc:RADIUS", 1, {3}, 0.5, 31, around_radius, disc, make_mean},
    {"gaussian", "gaussian:SIGMA", 1, {1}, 0.1, 10, around_sigma, gaussian, make_mean},
    {"motion", "motion:LENGTH,DEGREES", 2, {9, 0}, 1, 63, around_length, motion, make_mean},
};

/* Numbers have a decimal point, whatever the host program's locale. */
static bool read_numbers(const char *text, int most, double *numbers) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    for (int i = 0; plain && i < most && *text == (i ? ',' : ':'); i++) {
        char *end = NULL;
        numbers[i] = strtod_l(text + 1, &end, plain);
        if (end == text + 1 || !isfinite(numbers[i]))
            break;
        text = end + strspn(end, " ");
    }
    if (plain)
        freelocale(plain);
    return *text == '\0';
}

static bool draw(const Preset *preset, const double *numbers, int side, hbi_weights *kernel,
                 hbc_error *error) {
    double weights[HBI_LARGEST_KERNEL_SIDE * HBI_LARGEST_KERNEL_SIDE] = {0};
    int centre = side / 2;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            weights[y * side + x] = preset->weight(x - centre, y - centre, numbers);
    if (preset->finish)
        preset->finish(weights, side * side, numbers);
    *kernel = (hbi_weights){malloc(sizeof(float) * side * side), side, side};
    for (int i = 0; kernel->weights && i < side * side; i++)
        kernel->weights[i] = (float)weights[i];
    return kernel->weights || hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}

bool hbi_preset_weights(const char *text, hbi_weights *kernel, hbc_error *error) {
    size_t length = strcspn(text, ":");
    const Preset *preset = presets, *end = presets + HBC_COUNT(presets);
    while (preset < end &&
           (strlen(preset->name) != length || strncasecmp(preset->name, text, length) != 0))
        preset++;
    *kernel = (hbi_weights){0};
    if (preset == end)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "there is no preset '%.*s'; there are sharpen, unsharp, sobel-x, sobel-y, "
                        "box, disc, gaussian and motion",
                        (int)length, text);
    double numbers[MOST_NUMBERS] = {preset->defaults[0], preset->defaults[1]};
    if (!read_numbers(text + length, preset->count, numbers))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "'%s' is not of the form %s", text,
                        preset->usage);
    int side =
        numbers[0] >= preset->least && numbers[0] <= preset->most ? preset->side(numbers[0]) : 0;
    if (side < 1)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "in %s, the first number must be %sfrom %g to %g", preset->usage,
                        preset->side == as_given ? "whole, and " : "", preset->least, preset->most);
    return draw(preset, numbers, side, kernel, error);
}
