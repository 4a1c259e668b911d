/* Rounds the weights of a plan that keeps its loops to digits that a dot product can take.
 *
 * The weights are scaled to integers, which are written in signed digits: in base 256, 1000 is
 * 4 * 256 - 24. Each digit has a layer of its own. The high layer of a kernel with a narrow peak is
 * mostly zeros, so a layer is summed only over the patches that are not. */
#include "specialise/digits.h"

#include <math.h>

enum { MOST_PATCHES = 8, SCALES_TRIED = 128, WORD = 4 };

/* The patch that covers one line of every result's table. Its `count` is 0 if the line is all zero.
 */
static Patch line_of(const Weights *table, int line) {
    int length = table->sizes[INNER], first = length, end = 0;
    for (int result = 0; result < table->results; result++)
        for (int i = 0; i < length; i++)
            if (weights_of(table, result)[line * length + i] != 0) {
                first = i < first ? i : first;
                end = i + 1 > end ? i + 1 : end;
            }
    first -= first % WORD; /* the data is interleaved in fixed groups */
    return (Patch){{line, first}, {end > 0, end - first}};
}

static void extend(Patch *patch, Patch line) {
    int end =
        (int)fmax(patch->first[INNER] + patch->count[INNER], line.first[INNER] + line.count[INNER]);
    patch->first[INNER] = (int)fmin(patch->first[INNER], line.first[INNER]);
    patch->count[INNER] = end - patch->first[INNER];
    patch->count[OUTER] = line.first[OUTER] + 1 - patch->first[OUTER];
}

/* Each run of lines that are not all zero is a patch. */
static Layer layer_of(Arena *arena, Weights table, double scale) {
    Layer layer = {table, scale};
    for (int i = 0; i < table.sizes[OUTER]; i++) {
        Patch line = line_of(&table, i),
              *last = layer.patches.count ? &layer.patches.items[layer.patches.count - 1] : NULL;
        if (line.count[OUTER] == 0)
            continue;
        if (last &&
            (last->first[OUTER] + last->count[OUTER] == i || layer.patches.count == MOST_PATCHES))
            extend(last, line);
        else
            APPEND(arena, layer.patches, line);
    }
    return layer;
}

Looped looped_in_floats(const Problem *problem) {
    Looped looped = {HBC_F32};
    Layer layer = layer_of(problem->arena, problem->weights, 1);
    APPEND(problem->arena, looped.layers, layer);
    return looped;
}

/* The largest radix at which the sum of one digit's products fits an i32. */
static double radix_for(const Problem *problem) {
    double radix = ldexp(1, problem->digit_bits);
    while (radix / 2 * largest_sample(problem) * area_of(&problem->weights) > INT32_MAX)
        radix /= 2;
    return radix;
}

static double worst_rounding(const Weights *weights, double scale) {
    double worst = 0;
    for (int result = 0; result < weights->results; result++) {
        double total = 0;
        for (int i = 0; i < area_of(weights); i++)
            total += fabs(weights_of(weights, result)[i] * scale -
                          round(weights_of(weights, result)[i] * scale));
        worst = fmax(worst, total / scale);
    }
    return worst;
}

/* The largest scale is seldom the best: a smaller one may put more weights near whole numbers. */
static double best_scale(const Weights *weights, double largest_integer) {
    int count = weights->results * area_of(weights);
    double largest = 0, best = scale_to_integers(weights->values, count, largest_integer),
           least = INFINITY;
    if (best != 0)
        return best;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabs(weights->values[i]));
    for (int i = 0; i < SCALES_TRIED; i++) {
        double scale = largest > 0 ? largest_integer / largest * (1 - 0.25 * i / SCALES_TRIED) : 1;
        double error = worst_rounding(weights, scale);
        if (error < least)
            least = error, best = scale;
    }
    return best;
}

Looped looped_in_digits(const Problem *problem, int digits) {
    const Weights *weights = &problem->weights;
    Looped looped = {problem->digit_bits == 8 ? HBC_I8 : HBC_I16};
    double radix = radix_for(problem),
           scale = best_scale(weights, (radix / 2 - 1) * pow(radix, digits - 1));
    int count = weights->results * area_of(weights);
    double *rest = NEW_ARRAY(problem->arena, double, count);
    for (int i = 0; i < count; i++)
        rest[i] = round(weights->values[i] * scale);
    for (int digit = 0; digit < digits; digit++) {
        Weights table = weights_like(problem->arena, weights);
        for (int i = 0; i < count; i++) {
            double higher = floor(rest[i] / radix + 0.5);
            table.values[i] = rest[i] - higher * radix;
            rest[i] = higher;
        }
        Layer layer = layer_of(problem->arena, table, pow(radix, digit) / scale);
        APPEND(problem->arena, looped.layers, layer);
    }
    return looped;
}

Work looped_work(const Problem *problem, const Looped *looped) {
    const double patch_cost = 2, interleaving_cost = 1;
    bool in_floats = looped->type == HBC_F32;
    double depth = in_floats ? problem->float_depth : problem->digit_depth;
    double results = problem->weights.results;
    Work work = {.cost = in_floats ? 0 : interleaving_cost};
    for (const Layer *layer = looped->layers.items;
         layer < looped->layers.items + looped->layers.count; layer++)
        for (int i = 0; i < layer->patches.count; i++) {
            const int *count = layer->patches.items[i].count;
            double steps = count[OUTER] * ceil((count[INNER] + problem->band_margin) / depth);
            work.cost +=
                results *
                (steps * (in_floats ? problem->float_cost : problem->digit_cost) + patch_cost);
            work.multiplies += results * count[OUTER] * count[INNER];
        }
    work.additions = fmax(work.multiplies - results, 0);
    return work;
}

Weights looped_weights(const Problem *problem, const Looped *looped) {
    Weights used = weights_like(problem->arena, &problem->weights);
    for (const Layer *layer = looped->layers.items;
         layer < looped->layers.items + looped->layers.count; layer++)
        for (int i = 0; i < used.results * area_of(&used); i++)
            used.values[i] += layer->table.values[i] * layer->scale;
    return used;
}

double looped_rounding(const Problem *problem, const Looped *looped) {
    const Weights *shape = &problem->weights;
    double worst = 0;
    for (int result = 0; result < shape->results; result++) {
        double heaviest = 0;
        for (const Layer *layer = looped->layers.items;
             layer < looped->layers.items + looped->layers.count; layer++)
            heaviest +=
                layer->scale * sum_of_sizes(weights_of(&layer->table, result), area_of(shape));
        int additions = looped->type == HBC_F32
                            ? nonzero_count(weights_of(shape, result), area_of(shape))
                            : looped->layers.count;
        double share =
            (additions + 3) * F32_ROUNDING + (looped->type == HBC_F32 ? problem->float_error : 0);
        worst = fmax(worst, share * heaviest * largest_sample(problem));
    }
    return worst;
}
