#include "reference_products.h"

#include <math.h>
#include <stdlib.h>

static void add_scaled(double *sums, double factor, const float *row, int64_t count) {
    for (int64_t j = 0; j < count; j++)
        sums[j] += factor * row[j];
}

double *reference_product_of_doubles(const double *left, int64_t rows, const hbc_array *right) {
    int64_t depth = right->dims[0].size, columns = right->dims[1].size;
    const float *values = right->data;
    double *product = calloc(rows * columns, sizeof *product);
    for (int64_t i = 0; product && i < rows; i++)
        for (int64_t k = 0; k < depth; k++)
            add_scaled(product + i * columns, left[i * depth + k], values + k * columns, columns);
    return product;
}

double *reference_product(const hbc_array *left, const hbc_array *right) {
    int64_t rows = left->dims[0].size, count = rows * left->dims[1].size;
    double *widened = calloc(count, sizeof *widened);
    if (!widened)
        return NULL;
    add_scaled(widened, 1, left->data, count);
    double *product = reference_product_of_doubles(widened, rows, right);
    free(widened);
    return product;
}

/* `corner` is the first input pixel of the output pixel's neighbourhood. */
static void filter_pixel(double *sums, const float *corner, int64_t row_stride,
                         const hbc_array *weights, const hbc_array *bias) {
    int64_t side = weights->dims[0].size, channels = bias->dims[0].size, run = side * channels;
    for (int64_t v = 0; v < side; v++)
        for (int64_t k = 0; k < run; k++)
            add_scaled(sums, corner[v * row_stride + k],
                       (const float *)weights->data + (v * run + k) * channels, channels);
    for (int64_t o = 0; o < channels; o++)
        sums[o] = fmax(sums[o] + ((const float *)bias->data)[o], 0);
}

double *reference_conv_layer(const hbc_array *in, const hbc_array *weights, const hbc_array *bias) {
    const hbc_dimension *dims = in->dims;
    int64_t margin = weights->dims[0].size - 1, channels = dims[3].size;
    int64_t height = dims[1].size - margin, width = dims[2].size - margin;
    double *out = calloc(dims[0].size * height * width * channels, sizeof *out);
    for (int64_t n = 0; out && n < dims[0].size; n++)
        for (int64_t y = 0; y < height; y++)
            for (int64_t x = 0; x < width; x++)
                filter_pixel(out + ((n * height + y) * width + x) * channels,
                             (const float *)in->data + n * dims[0].stride + y * dims[1].stride +
                                 x * channels,
                             dims[1].stride, weights, bias);
    return out;
}

/* Scores must stay below 700, where their exponentials would overflow. */
static void attend(double *sums, const float *query, const float *keys, const float *values,
                   int64_t length, int64_t depth) {
    double total = 0;
    for (int64_t t = 0; t < length; t++) {
        double score = 0;
        for (int64_t d = 0; d < depth; d++)
            score += (double)query[d] * keys[t * depth + d];
        double weight = exp(score / sqrt((double)depth));
        add_scaled(sums, weight, values + t * depth, depth);
        total += weight;
    }
    for (int64_t d = 0; d < depth; d++)
        sums[d] /= total;
}

double *reference_attention(const hbc_array *queries, const hbc_array *keys,
                            const hbc_array *values) {
    int64_t length = queries->dims[1].size, depth = queries->dims[2].size;
    int64_t count = queries->dims[0].size * length;
    double *out = calloc(count * depth, sizeof *out);
    for (int64_t i = 0; out && i < count; i++) {
        int64_t entry = i / length * length * depth;
        attend(out + i * depth, (const float *)queries->data + i * depth,
               (const float *)keys->data + entry, (const float *)values->data + entry, length,
               depth);
    }
    return out;
}
