/* No patch is calmer than the noise allows, so in each range of levels the calmest patches mark a
 * floor. A range may hold nothing but texture, though. Its floor then stands out above those of its
 * neighbours, and has few patches near it, so it gives way to theirs. */
#include "denoise/brightness.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    TONES = HBI_NOISE_TONES,
    LEVELS_A_TONE = 256 / TONES,
    FEWEST_IN_A_TONE = 4,
    FEWEST_CALM = 24
};

static const float near_the_floor = 0.4f; /* in activity */

typedef struct {
    float activity; /* infinite if the range has too few patches */
    float support;  /* the number of patches near it */
} Floor;

static int calmer_first(const void *first, const void *second) {
    const Reading *a = first, *b = second;
    return a->activity == b->activity ? (a->patch > b->patch) - (a->patch < b->patch)
                                      : (a->activity > b->activity) - (a->activity < b->activity);
}

static void put_calmest_first(Readings *readings) {
    qsort(readings->at, readings->count, sizeof *readings->at, calmer_first);
}

/* The readings must be in order. */
static Floor floor_of(const Readings *readings, int tone, float quantile) {
    float activities[MOST_PATCHES];
    int count = 0, near = 0;
    for (const Reading *next = readings->at; next < readings->at + readings->count; next++)
        if (MIN((int)next->level / LEVELS_A_TONE, TONES - 1) == tone)
            activities[count++] = next->activity;
    if (count < FEWEST_IN_A_TONE)
        return (Floor){INFINITY, 0};
    float activity = activities[(int)(quantile * (float)count)];
    while (near < count && activities[near] < activity + near_the_floor)
        near++;
    return (Floor){activity, (float)near};
}

/* A floor that is lowered loses as much of its support as of its variance. */
static void limit_slopes(Floor floors[TONES], float steepest) {
    for (int tone = 0; tone < TONES; tone++) {
        float least = INFINITY;
        for (int other = 0; other < TONES; other++)
            least = fminf(least, floors[other].activity + steepest * (float)abs(tone - other));
        if (floors[tone].support > 0)
            floors[tone] =
                (Floor){least, floors[tone].support * expf(least - floors[tone].activity)};
    }
}

static float smoothed(const Floor floors[TONES], int tone, float neighbours_share) {
    float total = 0, weights = 0;
    for (int other = 0; other < TONES; other++) {
        float weight = floors[other].support * powf(neighbours_share, (float)abs(tone - other));
        total += weight > 0 ? weight * floors[other].activity : 0;
        weights += weight;
    }
    return weights > 0 ? total / weights : 0;
}

float curve_at(const Curve *curve, float level) {
    float place = fminf(fmaxf(level / LEVELS_A_TONE - 0.5f, 0), TONES - 1);
    int below = MIN((int)place, TONES - 2);
    return curve->at[below] + (place - (float)below) * (curve->at[below + 1] - curve->at[below]);
}

static Curve curve_through(const Floor floors[TONES], float neighbours_share) {
    Curve curve = {.first = TONES};
    for (int tone = 0; tone < TONES; tone++) {
        curve.at[tone] = smoothed(floors, tone, neighbours_share);
        curve.first = floors[tone].support > 0 ? MIN(curve.first, tone) : curve.first;
        curve.last = floors[tone].support > 0 ? tone : curve.last;
    }
    curve.first = MIN(curve.first, curve.last);
    return curve;
}

Curve fit_curve(Readings *readings, CurveRules rules) {
    put_calmest_first(readings);
    Floor floors[TONES];
    for (int tone = 0; tone < TONES; tone++)
        floors[tone] = floor_of(readings, tone, rules.floor_quantile);
    limit_slopes(floors, rules.steepest);
    Curve curve = curve_through(floors, rules.neighbours_share);
    float mean = 0;
    for (int i = 0; i < readings->count; i++)
        mean += curve_at(&curve, readings->at[i].level) / (float)readings->count;
    for (int tone = 0; tone < TONES; tone++)
        curve.at[tone] -= mean;
    for (int i = 0; i < readings->count; i++)
        readings->at[i].activity -= curve_at(&curve, readings->at[i].level);
    put_calmest_first(readings);
    return curve;
}

int count_calmest(const Readings *readings, float share) {
    return MIN(MAX((int)(share * (float)readings->count), FEWEST_CALM), readings->count);
}

int count_near(const Readings *readings, float quantile, float margin) {
    float most = readings->at[(int)(quantile * (float)readings->count)].activity + margin;
    int count = 0;
    while (count < readings->count && readings->at[count].activity < most)
        count++;
    return count;
}
