/* The built-in pipelines' entries for each kind of hardware. A plugin takes the list for its own,
 * so a new pipeline needs only a folder here and a line in each list.
 *
 * A signature such as BIQUAD names a pipeline and the parts that its schedules use. So an edited
 * copy keeps the schedule, and someone else's pipeline that only shares the name gets the plain
 * one. */
#ifndef SCHEDULES_BUILT_IN_H
#define SCHEDULES_BUILT_IN_H

#include "biquad/biquad.h"
#include "convolve/convolve.h"
#include "denoise/denoise.h"
#include "fold/fold.h"
#include "gaussian/gaussian.h"
#include "products/products.h"
#include "reconstruct/reconstruct.h"
#include "resize/resize.h"

/* clang-format off */

/* These resizes have no product that a matrix unit takes, so `amx` runs them in vectors too. */
#define WIDE_RESIZES_IN_VECTORS(needs) \
    {ALPHA_RESIZE, needs, alpha_resize_in_strips}, \
    {FINE_ACROSS, needs, fine_across_in_vectors}, \
    {FINE_DOWN, needs, fine_down_in_vectors}

/* The other resizes are not listed, because each plugin tunes them for itself. */
#define PIPELINES_IN_VECTORS(needs) \
    WIDE_RESIZES_IN_VECTORS(needs), \
    {FOLD_ACROSS, needs, fold_across_in_vectors}, \
    {FOLD_DOWN, needs, fold_down_in_vectors}, \
    {FOLD_COLOUR, needs, fold_colour_in_vectors}, \
    {BIQUAD, needs, biquad_in_vectors}, \
    {BIQUAD_F64, needs, biquad_f64_in_vectors}, \
    {GAUSSIAN, needs, gaussian_in_vectors}, \
    {DENOISE, needs, denoise_in_vectors}, \
    {DENOISE_COARSE, needs, denoise_coarse_in_vectors}, \
    {NOISE_PATCHES, needs, noise_patches_in_vectors}, \
    {CONVOLVE, needs, convolve_in_vectors}, \
    {JPEG_IDCT, needs, jpeg_idct_in_vectors}, \
    {JPEG_COLOUR, needs, jpeg_colour_in_vectors}, \
    {ATTENTION, needs, attention_in_vectors}, \
    {MATMUL, needs, matmul_in_vectors}

#define PIPELINES_ON_AMX(needs) \
    {RESIZE, needs, resize_on_amx}, \
    {EXACT_ACROSS, needs, exact_across_on_amx}, \
    {EXACT_DOWN, needs, exact_down_on_amx}, \
    {FOLD_ACROSS, needs, fold_across_on_amx}, \
    {FOLD_DOWN, needs, fold_down_on_amx}, \
    {FOLD_COLOUR, needs, fold_colour_in_vectors}, \
    {BIQUAD, needs, biquad_on_amx}, \
    {BIQUAD_F64, needs, biquad_f64_in_vectors}, \
    {GAUSSIAN, needs, gaussian_on_amx}, \
    {DENOISE, needs, denoise_on_amx}, \
    {DENOISE_COARSE, needs, denoise_coarse_in_vectors}, \
    {CONVOLVE, needs, convolve_on_amx}, \
    {ATTENTION, needs, attention_on_amx}, \
    {MATMUL, needs, layer_on_amx}, \
    {CONV_LAYER, needs, layer_on_amx}

#define PIPELINES_IN_THREADS(needs) \
    {RESIZE, needs, resize_in_threads}, \
    {EXACT_ACROSS, needs, exact_across_in_threads}, \
    {EXACT_DOWN, needs, exact_down_in_threads}, \
    {FOLD_ACROSS, needs, fold_across_in_threads}, \
    {FOLD_DOWN, needs, fold_down_in_threads}, \
    {FOLD_COLOUR, needs, fold_colour_in_threads}, \
    {BIQUAD, needs, biquad_in_threads}, \
    {BIQUAD_F64, needs, biquad_f64_in_threads}, \
    {GAUSSIAN, needs, gaussian_in_threads}, \
    {DENOISE, needs, denoise_in_threads}, \
    {DENOISE_COARSE, needs, denoise_coarse_in_threads}, \
    {CONVOLVE, needs, convolve_in_threads}, \
    {ATTENTION, needs, attention_in_threads}

#define PIPELINES_ON_TENSOR_CORES(needs) \
    {RESIZE, needs, resize_on_tensor_cores}, \
    {EXACT_ACROSS, needs, exact_across_on_tensor_cores}, \
    {EXACT_DOWN, needs, exact_down_on_tensor_cores}, \
    {FOLD_ACROSS, needs, fold_across_on_tensor_cores}, \
    {FOLD_DOWN, needs, fold_down_on_tensor_cores}, \
    {FOLD_COLOUR, needs, fold_colour_in_threads}, \
    {BIQUAD, needs, biquad_on_tensor_cores}, \
    {BIQUAD_F64, needs, biquad_f64_in_threads}, \
    {GAUSSIAN, needs, gaussian_on_tensor_cores}, \
    {DENOISE, needs, denoise_on_tensor_cores}, \
    {DENOISE_COARSE, needs, denoise_coarse_in_threads}, \
    {CONVOLVE, needs, convolve_on_tensor_cores}, \
    {ATTENTION, needs, attention_on_tensor_cores}, \
    {MATMUL, needs, layer_on_tensor_cores}, \
    {CONV_LAYER, needs, layer_on_tensor_cores}

/* clang-format on */

#endif
