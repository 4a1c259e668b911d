#include "workloads.h"

#include "allocation.h"
#include "float_trial.h"
#include "reference_biquad.h"
#include "reference_convolution.h"
#include "reference_gaussian.h"
#include "reference_noise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RGB = 3,
    NOISE = 25,
    SIGNAL_CHANNELS = 2,
    KERNEL_SIDE = 7,
    TAPS = KERNEL_SIDE * KERNEL_SIDE
};

static hbi_image picture_at(void *pixels, int width, int height) {
    return (hbi_image){pixels, width, height, RGB, (ptrdiff_t)width * RGB};
}

static hbi_image shaped_like_input(const scene *data, void *pixels) {
    return picture_at(pixels, data->noisy.width, data->noisy.height);
}

/* Waves, with the edges of a chessboard. */
static hbi_image drawn_picture(extent size) {
    uint8_t *pixels = allocated(calloc((size_t)size.width * size.height, RGB)), *next = pixels;
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++)
            for (int c = 0; c < RGB; c++)
                *next++ = (uint8_t)(90 + 60 * sin(x / 23.0 + y / 37.0 + c) +
                                    (x / 50 % 2 == y / 50 % 2 ? 70 : 0));
    return picture_at(pixels, size.width, size.height);
}

static scene with_output(scene data, size_t size) {
    data.output = allocated(malloc(size));
    data.output_size = size;
    return data;
}

static scene picture_scene(scene_sizes sizes) {
    extent size = sizes.picture.width ? sizes.picture : (extent){2048, 1536};
    scene data = {drawn_picture(size), drawn_picture(size)};
    add_gaussian_noise(&data.noisy, NOISE, 1);
    /* Two, for the resize. */
    return with_output(data, (size_t)2 * size.width * size.height * RGB);
}

static scene signal_scene(scene_sizes sizes) {
    int frames = sizes.samples ? sizes.samples : 1 << 21;
    scene data = {.floats = {random_floats(SIGNAL_CHANNELS, frames, 1)}};
    return with_output(data, sizeof(float) * SIGNAL_CHANNELS * frames);
}

static scene matrix_scene(scene_sizes sizes) {
    int side = sizes.samples ? sizes.samples : 1024;
    scene data = {.floats = {random_floats(side, side, 1), random_floats(side, side, 2)}};
    return with_output(data, sizeof(float) * side * side);
}

void scene_release(scene *data) {
    free(data->clean.pixels);
    free(data->noisy.pixels);
    free(data->floats[0].data);
    free(data->floats[1].data);
    free(data->output);
}

void toolkit_release(toolkit *tools) {
    hbi_resizer_free(tools->resizer);
    hbi_filterer_free(tools->filterer);
    hbi_convolver_free(tools->convolver);
    hbi_iir_free(tools->iir);
    hbc_kernel_free(tools->kernel);
    hbc_workspace_free(tools->workspace);
}

static bool prepare_filterer(toolkit *tools, hbc_error *error) {
    if (!tools->filterer)
        tools->filterer = hbi_filterer_new(tools->context, tools->threads, error);
    return tools->filterer != NULL;
}

/* To a thumbnail and to nearly half, since they weigh the two passes differently. */
static bool resize(const workload *work, const scene *data, toolkit *tools, hbc_error *error) {
    (void)work;
    if (!tools->resizer)
        tools->resizer = hbi_resizer_new(tools->context, tools->threads, error);
    const hbi_image *in = &data->noisy;
    uint8_t *second_half = (uint8_t *)data->output + data->output_size / 2;
    hbi_image small = picture_at(data->output, (in->width + 7) / 8, (in->height + 7) / 8);
    hbi_image large = picture_at(second_half, in->width * 9 / 20 + 1, in->height * 9 / 20 + 1);
    return tools->resizer && hbi_resize(tools->resizer, in, &small, HBI_FILTER_LANCZOS3, error) &&
           hbi_resize(tools->resizer, in, &large, HBI_FILTER_LANCZOS3, error);
}

static bool blur(const workload *work, const scene *data, toolkit *tools, hbc_error *error) {
    hbi_image out = shaped_like_input(data, data->output);
    return prepare_filterer(tools, error) &&
           hbi_gaussian_blur(tools->filterer, &data->noisy, &out, work->sigma, error);
}

static bool blur_is_right(const workload *work, const scene *data, void *usual) {
    (void)usual;
    hbi_image out = shaped_like_input(data, data->output);
    double *exact = allocated(reference_gaussian(&data->noisy, work->sigma));
    bool is_right = reference_max_error(&out, exact) <= 1 && reference_psnr(&out, exact) >= 55;
    free(exact);
    return is_right;
}

static bool denoise(const workload *work, const scene *data, toolkit *tools, hbc_error *error) {
    hbi_image out = shaped_like_input(data, data->output);
    return prepare_filterer(tools, error) &&
           hbi_denoise(tools->filterer, &data->noisy, &out, (hbi_denoising){NOISE, work->is_fast},
                       error);
}

static bool denoising_is_right(const workload *work, const scene *data, void *usual) {
    (void)work;
    hbi_image out = shaped_like_input(data, data->output);
    hbi_image usual_out = shaped_like_input(data, usual);
    double *clean = allocated(reference_samples(&data->clean));
    double loss = reference_psnr(&usual_out, clean) - reference_psnr(&out, clean);
    free(clean);
    return fabs(loss) <= 0.05;
}

/* Dense and of full rank, as the weights that cost most are. */
static hbi_convolution convolution_in(float weights[TAPS]) {
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < TAPS; i++)
        weights[i] = (float)(2 * erand48(seed) / TAPS);
    return (hbi_convolution){{weights, KERNEL_SIDE, KERNEL_SIDE}, .always_compiles = true};
}

static hbc_array as_array(const scene *data, void *pixels) {
    return hbc_dense_array(pixels, HBC_U8, 3,
                           (int64_t[]){data->noisy.height, data->noisy.width, RGB});
}

static bool convolve(const workload *work, const scene *data, toolkit *tools, hbc_error *error) {
    (void)work;
    if (!tools->convolver) {
        hbi_convolution convolution = convolution_in((float[TAPS]){0});
        tools->convolver = hbi_convolver_new(tools->context, &convolution, error);
    }
    hbc_array in = as_array(data, data->noisy.pixels), out = as_array(data, data->output);
    return tools->convolver && prepare_filterer(tools, error) &&
           hbi_convolve(tools->convolver, tools->filterer, &in, &out, error);
}

static bool convolution_is_right(const workload *work, const scene *data, void *usual) {
    (void)work, (void)usual;
    hbi_convolution convolution = convolution_in((float[TAPS]){0});
    hbc_array in = as_array(data, data->noisy.pixels);
    const uint8_t *next = data->output;
    for (int y = 0; y < data->noisy.height; y++)
        for (int i = 0; i < data->noisy.width * RGB; i++)
            if (fabs(*next++ - reference_convolved(&in, &convolution, y, i / RGB, i % RGB)) > 1)
                return false;
    return true;
}

static hbi_section low_pass(void) {
    hbi_section section = {0};
    hbi_butterworth(HBI_LOWPASS, 2, 1000, 48000, &section, &(hbc_error){0});
    return section;
}

static bool filter(const workload *work, const scene *data, toolkit *tools, hbc_error *error) {
    (void)work;
    if (!tools->iir) {
        hbi_section section = low_pass();
        tools->iir =
            hbi_iir_new(tools->context, &section, 1, SIGNAL_CHANNELS, tools->threads, error);
    }
    if (!tools->iir)
        return false;
    size_t frames = data->floats[0].dims[1].size;
    hbi_iir_reset(tools->iir);
    return hbi_iir_run(tools->iir, data->floats[0].data, data->output, frames, frames, error);
}

static bool channel_is_right(const float *in, const float *out, size_t frames) {
    hbi_section section = low_pass();
    double *exact = allocated(calloc(frames, sizeof *exact));
    float *serial = allocated(calloc(frames, sizeof *serial));
    reference_biquad(&section, in, exact, frames);
    serial_biquad(&section, in, serial, frames);
    bool is_right = reference_relative_error(out, exact, frames) <=
                    fmax(2 * reference_relative_error(serial, exact, frames), 1e-5);
    free(exact);
    free(serial);
    return is_right;
}

static bool signal_is_right(const workload *work, const scene *data, void *usual) {
    (void)work, (void)usual;
    const float *in = data->floats[0].data, *out = data->output;
    size_t frames = data->floats[0].dims[1].size;
    for (int c = 0; c < SIGNAL_CHANNELS; c++)
        if (!channel_is_right(in + c * frames, out + c * frames, frames))
            return false;
    return true;
}

static bool multiply(const workload *work, const scene *data, toolkit *tools, hbc_error *error) {
    if (!tools->workspace) {
        hbc_request request = {*builtin_named(work->pipeline), tools->plugin};
        tools->workspace = hbc_workspace_new(tools->threads, error);
        tools->kernel = hbc_kernel_load(&request, error);
    }
    hbc_array out = data->floats[0];
    out.data = data->output;
    return tools->workspace && tools->kernel &&
           hbc_kernel_run(tools->kernel, data->floats, &out, tools->workspace, error);
}

/* What f32 sums leave in practice. Their worst-case bound is so loose that bf16 could pass it. */
static bool product_is_right(const workload *work, const scene *data, void *usual) {
    (void)work, (void)usual;
    int64_t side = data->floats[0].dims[0].size;
    double *left = in_float64(&data->floats[0]);
    double *exact = exact_product(left, side, &data->floats[1]);
    bool is_right = reference_relative_error(data->output, exact, side * side) <= 1e-5;
    free(left);
    free(exact);
    return is_right;
}

const workload *workload_number(size_t index) {
    static const workload all[] = {
        {"resize", picture_scene, resize, NULL},
        {"gaussian", picture_scene, blur, blur_is_right, .sigma = 2},
        {"gaussian", picture_scene, blur, blur_is_right, .sigma = 16},
        {"denoise", picture_scene, denoise, denoising_is_right},
        {"denoise", picture_scene, denoise, denoising_is_right, .is_fast = true},
        {"biquad", signal_scene, filter, signal_is_right},
        {"convolve", picture_scene, convolve, convolution_is_right},
        {"matmul", matrix_scene, multiply, product_is_right},
    };
    return index < HBC_COUNT(all) ? &all[index] : NULL;
}

bool works_on_a_picture(const workload *work) {
    return work->set_scene == picture_scene;
}
