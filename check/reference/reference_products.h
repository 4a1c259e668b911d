/* The pipelines of machine learning in float64, straight from their definitions.
 *
 * The arrays are dense f32, in the shapes that the pipelines take. Each function gives the whole
 * output. Release it with free(). NULL means that memory ran out. */
#ifndef REFERENCE_PRODUCTS_H
#define REFERENCE_PRODUCTS_H

#include "hbcore.h"

double *reference_product(const hbc_array *left, const hbc_array *right);
/* `left` has so many rows, and is as wide as `right` is tall. */
double *reference_product_of_doubles(const double *left, int64_t rows, const hbc_array *right);
double *reference_conv_layer(const hbc_array *in, const hbc_array *weights, const hbc_array *bias);
double *reference_attention(const hbc_array *queries, const hbc_array *keys,
                            const hbc_array *values);

#endif
