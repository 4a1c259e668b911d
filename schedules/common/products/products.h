/* One schedule for each target serves every matrix product and convolution that hbc_find_products
 * finds, and leaves the rest of the pipeline plain. Each comes in two kinds. `any_...` is for a
 * pipeline that nothing is known of, and keeps about the precision of f32. `layer_...` is for the
 * built-in ones of machine learning, and rounds to bf16 on a matrix unit. */
#ifndef PRODUCTS_H
#define PRODUCTS_H

#include "shorthand.h"

#define MATMUL "matmul: a.f32, b.f32, c.i, c.j, c.k"
#define CONV_LAYER "conv_layer: in.f32, weights.f32, bias, out.c"
#define ATTENTION "attention: queries.f32, scores.d, power, whole, rest, out.t"

void any_in_vectors(hbc_schedule *schedule);
void any_on_amx(hbc_schedule *schedule);
void any_in_threads(hbc_schedule *schedule);
void any_on_tensor_cores(hbc_schedule *schedule);
void any_through_blas(hbc_schedule *schedule);

void layer_on_amx(hbc_schedule *schedule);
void layer_on_tensor_cores(hbc_schedule *schedule);

void attention_in_vectors(hbc_schedule *schedule);
void attention_on_amx(hbc_schedule *schedule);
void attention_in_threads(hbc_schedule *schedule);
void attention_on_tensor_cores(hbc_schedule *schedule);

/* The left operand of matmul may be compiled in. */
void matmul_in_vectors(hbc_schedule *schedule);

#define SOFTMAX_STEPS "power, whole, rest" /* of attention, which are inlined */

static inline bool is_byte(const hbc_matrix *operand) {
    return operand->type == HBC_U8 || operand->type == HBC_I8;
}

/* Whether the selector can split the other operand into signed bytes for this one. */
static inline bool takes_digits(const hbc_matrix *bytes, const hbc_matrix *other) {
    return bytes->type == HBC_U8 &&
           (other->type == HBC_I8 || (other->type == HBC_I16 && other->high <= 32639));
}

static inline bool is_in_digits(const hbc_product *product) {
    return takes_digits(&product->left, &product->right) ||
           takes_digits(&product->right, &product->left);
}

/* Whether a matrix unit should take the integers. Two i16 operands make four products of bytes,
 * which would not repay the zeros of a convolution's band. */
static inline bool is_in_bytes(const hbc_product *product) {
    const hbc_matrix *left = &product->left, *right = &product->right;
    if (product->is_convolution)
        return is_in_digits(product) || (is_byte(left) && is_byte(right));
    return (is_byte(left) || left->type == HBC_I16) && (is_byte(right) || right->type == HBC_I16);
}

static inline bool splits_both(const hbc_product *product) {
    return product->left.type == HBC_I16 && product->right.type == HBC_I16;
}

#endif
