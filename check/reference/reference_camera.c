/* The scene is taken back to what a sensor would have seen: linear light, through colour filters
 * that overlap, with one colour at each pixel. It gets the sensor's noise there. It is then
 * developed as in a camera, by white balance, demosaicing, a colour matrix and a tone curve. */
#include "reference_camera.h"

#include "reference_noise.h"

#include <math.h>
#include <stdlib.h>

enum { RED, GREEN, BLUE };

/* White gives this many electrons at ISO 100, and reading a pixel out errs by a few. */
static const double white_electrons = 30000, read_electrons = 3;
/* The sensor is less sensitive to red and blue, so their noise is amplified more. */
static const double white_balance[3] = {2, 1, 1.6};
/* The filters overlap, which leaves this share of each colour's distance from grey. */
static const double sensor_saturation = 0.6;

/* It has one sample for each pixel, after white balance. White is 1. */
typedef struct {
    double *samples;
    int width, height;
} mosaic;

static double to_linear(uint8_t level) {
    double tone = level / 255.0;
    return tone <= 0.04045 ? tone / 12.92 : pow((tone + 0.055) / 1.055, 2.4);
}

/* The tone curve is that of sRGB. */
static uint8_t to_level(double light) {
    double tone = light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
    return (uint8_t)lround(255 * fmin(fmax(tone, 0), 1));
}

/* This is a row of the colour matrix, and the reciprocal of `saturation` gives the inverse. */
static double saturated(const double light[3], int colour, double saturation) {
    double grey = (light[RED] + light[GREEN] + light[BLUE]) / 3;
    return grey + saturation * (light[colour] - grey);
}

/* Bayer's pattern has rows of red and green between rows of green and blue. */
static int filter_at(int x, int y) {
    return x % 2 + y % 2;
}

/* Shot noise is Poisson's, whose variance is the count. A Gaussian stands in for it. */
static double sensor_noise(double light, double iso, unsigned short state[3]) {
    double electron = iso / 100 / white_electrons, read_noise = read_electrons * electron;
    return sqrt(light * electron + read_noise * read_noise) * standard_normal(state);
}

/* The edge is not repeated, so the pattern of filters carries on beyond it. */
static ptrdiff_t mirrored(int index, int length) {
    int period = length > 1 ? 2 * (length - 1) : 1, phase = abs(index) % period;
    return phase < length ? phase : period - phase;
}

/* An antialiasing filter spreads each point over 2 x 2 pixels. Without it, the right answer would
 * have false colours in all its fine detail. */
static void gather_light(const hbi_image *scene, int x, int y, double light[3]) {
    for (int spot = 0; spot < 4; spot++) {
        const uint8_t *pixel = scene->pixels +
                               mirrored(y + spot / 2, scene->height) * scene->stride +
                               mirrored(x + spot % 2, scene->width) * 3;
        for (int colour = RED; colour <= BLUE; colour++)
            light[colour] += to_linear(pixel[colour]) / 4;
    }
}

static void expose(const hbi_image *scene, double iso, uint16_t seed, const mosaic *raw) {
    unsigned short state[3] = {0x330e, seed, 0};
    double *next = raw->samples;
    for (int y = 0; y < scene->height; y++) {
        for (int x = 0; x < scene->width; x++) {
            double light[3] = {0};
            gather_light(scene, x, y, light);
            int colour = filter_at(x, y);
            double sensed = saturated(light, colour, sensor_saturation) / white_balance[colour];
            *next++ = (sensed + sensor_noise(sensed, iso, state)) * white_balance[colour];
        }
    }
}

/* Gives the mean of the two samples that lie so far before and after a pixel. */
static double mean_around(const mosaic *raw, int x, int y, int across, int down) {
    double sum = 0;
    for (int side = -1; side <= 1; side += 2)
        sum += raw->samples[mirrored(y + side * down, raw->height) * raw->width +
                            mirrored(x + side * across, raw->width)];
    return sum / 2;
}

/* This is the linear method of Malvar, He and Cutler. A missing colour is the mean of its nearest
 * samples, corrected by the curvature of the colour that the pixel has. */
static void demosaic(const mosaic *raw, int x, int y, double light[3]) {
    double here = mean_around(raw, x, y, 0, 0);
    double beside = mean_around(raw, x, y, 1, 0), above = mean_around(raw, x, y, 0, 1);
    double corners = (mean_around(raw, x, y, 1, 1) + mean_around(raw, x, y, 1, -1)) / 2;
    double bend_across = here - mean_around(raw, x, y, 2, 0);
    double bend_down = here - mean_around(raw, x, y, 0, 2);
    int own = filter_at(x, y);
    light[own] = here;
    if (own == GREEN) {
        double bend = (here - corners) / 2;
        light[filter_at(x + 1, y)] = beside + bend + bend_across / 4 - bend_down / 8;
        light[filter_at(x, y + 1)] = above + bend + bend_down / 4 - bend_across / 8;
    } else {
        light[GREEN] = (beside + above) / 2 + (bend_across + bend_down) / 4;
        light[BLUE - own] = corners + 3 * (bend_across + bend_down) / 8;
    }
}

static void develop(const mosaic *raw, const hbi_image *photo) {
    for (int y = 0; y < photo->height; y++) {
        uint8_t *next = photo->pixels + y * photo->stride;
        for (int x = 0; x < photo->width; x++) {
            double light[3] = {0};
            demosaic(raw, x, y, light);
            for (int colour = RED; colour <= BLUE; colour++)
                *next++ = to_level(saturated(light, colour, 1 / sensor_saturation));
        }
    }
}

bool simulate_camera(const hbi_image *rgb, double iso, uint16_t seed) {
    mosaic raw = {calloc((size_t)rgb->width * rgb->height, sizeof(double)), rgb->width,
                  rgb->height};
    if (!raw.samples)
        return false;
    expose(rgb, iso, seed, &raw);
    develop(&raw, rgb);
    free(raw.samples);
    return true;
}
