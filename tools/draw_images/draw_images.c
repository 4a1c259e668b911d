/* Draws the sample pictures of images/. Each is a function from a point to a colour. */
#include "hbimage.h"
#include "reference_camera.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

/* From 0 to 1. Red, green and blue are not multiplied by alpha. */
typedef struct {
    double red, green, blue, alpha;
} colour;

static colour opaque(double red, double green, double blue) {
    return (colour){red, green, blue, 1};
}

static colour mix(colour from, colour to, double amount) {
    double t = fmin(fmax(amount, 0), 1);
    return (colour){from.red + t * (to.red - from.red), from.green + t * (to.green - from.green),
                    from.blue + t * (to.blue - from.blue),
                    from.alpha + t * (to.alpha - from.alpha)};
}

/* Noise */

/* From 0 to 1, and the same on every machine. */
static double lattice_value(double x, double y) {
    uint32_t bits = (uint32_t)(int32_t)x * 2654435761U + (uint32_t)(int32_t)y * 40503U;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ (bits >> 15)) * 2654435761U;
    return bits / (double)UINT32_MAX;
}

/* A sum of twelve has a variance of 1, and is close to Gaussian. */
static double normal_value(int x, int y) {
    double sum = -6;
    for (int term = 0; term < 12; term++)
        sum += lattice_value(x, 12 * y + term);
    return sum;
}

static double ease(double from, double to, double t) {
    return from + (to - from) * t * t * (3 - 2 * t);
}

static double smooth_noise(double x, double y) {
    double left = floor(x), top = floor(y);
    return ease(ease(lattice_value(left, top), lattice_value(left + 1, top), x - left),
                ease(lattice_value(left, top + 1), lattice_value(left + 1, top + 1), x - left),
                y - top);
}

/* Detail at every scale, as in a photo. */
static double rough_noise(double x, double y) {
    double sum = 0;
    for (int scale = 1; scale <= 32; scale *= 2)
        sum += smooth_noise(x * scale + scale, y * scale) / (2 * scale);
    return sum;
}

/* A lake at sunset. Here and below, y runs from 0 to 1 and x has the same unit. */

static const double shore = 0.66;

static colour sky(double x, double y) {
    colour air = mix(opaque(0.16, 0.27, 0.55), opaque(1, 0.66, 0.38), y / 0.5);
    double from_sun = hypot(x - 1.02, y - 0.3);
    air = mix(air, opaque(1, 0.97, 0.82), from_sun < 0.045 ? 1 : 0.9 * exp(-7 * from_sun));
    return mix(air, opaque(0.98, 0.78, 0.72), 3 * (rough_noise(2.5 * x, 11 * y) - 0.52));
}

static bool is_in_a_fir(double x, double y) {
    const double spacing = 0.016;
    for (int neighbour = -1; neighbour <= 1; neighbour++) {
        double index = floor(x / spacing) + neighbour;
        double trunk = (index + lattice_value(index, 1)) * spacing;
        double height = (0.02 + 0.05 * lattice_value(index, 2)) * (0.4 + 2 * fabs(trunk - 0.95));
        double below_tip = y - (shore - height);
        if (fabs(x - trunk) < below_tip * (0.12 + 0.08 * fmod(fabs(below_tip) * 140, 1)))
            return true;
    }
    return false;
}

static colour above_the_water(double x, double y) {
    enum { RIDGES = 4 };
    if (is_in_a_fir(x, y))
        return opaque(0.03, 0.09, 0.09);
    for (int ridge = RIDGES; ridge > 0; ridge--) {
        double crest = 0.44 + 0.06 * ridge - 0.26 * rough_noise(2.2 * x, 7 * ridge);
        if (y < crest)
            continue;
        colour rock = mix(opaque(0.72, 0.5, 0.56), opaque(0.08, 0.16, 0.24), 1.0 * ridge / RIDGES);
        rock = mix(rock, opaque(0.05, 0.05, 0.15), 0.3 * rough_noise(22 * x, 14 * y + ridge));
        return mix(rock, opaque(0.9, 0.68, 0.6), 2 * (y - crest));
    }
    return sky(x, y);
}

static colour scene(double x, double y) {
    double depth = y - shore;
    if (depth < 0)
        return above_the_water(x, y);
    double ripple = smooth_noise(3 * (x - 0.75) / (depth + 0.1), 24 / (depth + 0.25)) - 0.5;
    colour mirrored =
        above_the_water(x + 0.05 * depth * ripple, shore - depth * (1.3 + ripple / 4));
    return mix(mirrored, opaque(0.04, 0.13, 0.25), 0.2 + depth);
}

/* Rings whose frequency reaches the limit of the pixels at the middle of each side. A resize that
 * aliases shows more centres than one. */

enum { ZONE_PLATE_SIDE = 512 };

static colour zone_plate(double x, double y) {
    double grey = 0.5 + 0.5 * cos(M_PI * ZONE_PLATE_SIDE * pow(hypot(x - 0.5, y - 0.5), 2));
    return opaque(grey, grey, grey);
}

/* A flower with see-through petals. Its clear pixels are green, which shows as a fringe if a resize
 * lets them count. */
static colour flower(double x, double y) {
    double radius = hypot(x - 0.5, y - 0.5), angle = atan2(y - 0.5, x - 0.5);
    double edge = 0.24 + 0.23 * sqrt(fabs(cos(4 * angle)));
    if (radius > edge)
        return (colour){0, 1, 0, 0};
    if (radius < 0.1)
        return mix(opaque(1, 0.8, 0.2), opaque(0.5, 0.25, 0.05),
                   0.5 + 0.6 * sin(260 * radius + 13 * angle) * sin(260 * radius - 21 * angle));
    return mix(opaque(0.55, 0.05, 0.35), (colour){1, 0.55, 0.75, 0.6},
               radius / edge - 0.1 + 0.05 * cos(96 * angle));
}

typedef struct {
    const char *name;
    colour (*at)(double x, double y);
    int width, height, channels;
    int samples;  /* along each side of a pixel */
    double noise; /* its standard deviation, in levels */
    double iso;   /* unless 0, the picture is taken by the simulated camera */
} picture;

static const picture pictures[] = {
    {"scene.jpg", scene, 1200, 800, 3, 2},
    {"zone-plate.png", zone_plate, ZONE_PLATE_SIDE, ZONE_PLATE_SIDE, 1, 1},
    {"flower.png", flower, 400, 400, 4, 4},
    {"noisy-scene.png", scene, 240, 160, 3, 4, .noise = 25},
    {"camera-noise.jpg", scene, 450, 300, 3, 3, .iso = 3200},
};

static void draw_pixel(const picture *drawn, int x, int y, uint8_t *pixel) {
    /* Clear samples count a little, so that a wholly clear pixel keeps their colour. */
    const double least_weight = 1e-6;
    int side = drawn->samples;
    double red = 0, green = 0, blue = 0, total = 0;
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            colour sample = drawn->at((x + (column + 0.5) / side) / drawn->height,
                                      (y + (row + 0.5) / side) / drawn->height);
            double weight = fmax(sample.alpha, least_weight);
            red += weight * sample.red;
            green += weight * sample.green;
            blue += weight * sample.blue;
            total += weight;
        }
    }
    const double mean[] = {red / total, green / total, blue / total, total / (side * side)};
    for (size_t c = 0; c < HBC_COUNT(mean) && c < (size_t)drawn->channels; c++)
        pixel[c] = (uint8_t)lround(fmin(
            fmax(255 * mean[c] + drawn->noise * normal_value(x * drawn->channels + (int)c, y), 0),
            255));
}

static void draw(const picture *drawn, const char *folder) {
    ptrdiff_t stride = (ptrdiff_t)drawn->width * drawn->channels;
    hbi_image image = {malloc(stride * drawn->height), drawn->width, drawn->height, drawn->channels,
                       stride};
    char *path = NULL;
    if (!image.pixels || asprintf(&path, "%s/%s", folder, drawn->name) < 0)
        errx(EXIT_FAILURE, "out of memory");
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            draw_pixel(drawn, x, y, &image.pixels[y * stride + x * image.channels]);
    if (drawn->iso > 0 && !simulate_camera(&image, drawn->iso, 1))
        errx(EXIT_FAILURE, "out of memory");
    hbc_error error = {0};
    if (!hbi_encode_file(&image, path, NULL, &error))
        errx(EXIT_FAILURE, "%s: %s", path, error.message);
    free(path);
    free(image.pixels);
}

int main(int count, char **arguments) {
    if (count != 2 || arguments[1][0] == '-')
        errx(2, "usage: draw_images FOLDER");
    for (size_t i = 0; i < HBC_COUNT(pictures); i++)
        draw(&pictures[i], arguments[1]);
    return EXIT_SUCCESS;
}
