#include "denoise/bleed.h"
#include "denoise/tables.h"
#include "pictures.h"

#include <sys/param.h>

/* A GPU keeps each stage of a call whole, at some 250 bytes a pixel. */
enum { ROWS_A_CALL = 1024 };
/* The tiles of a pixel reach 19 rows from it. The coarse pass takes what bleeding leaves. */
enum { TILE_MARGIN = 20, COARSE_MARGIN = HBI_DENOISE_MARGIN - BLEED_REACH };
_Static_assert(TILE_MARGIN + BLEED_REACH == HBI_WHITE_NOISE_MARGIN, "jobs keep that many rows");

/* No picture's noise comes near this, and the kernels' products of such figures stay finite. */
static const float largest_figure = 1e9F;

typedef struct {
    hbi_worker *worker;
    const hbc_kernel *fine, *coarse; /* the second is NULL for white noise of a given sigma */
    DenoiseTables tables;
    bool bleeds;
} Denoiser;

/* The rows of a strip that lie from `first` up to `end` of the picture. */
static hbc_array part_of(const hbi_image *strip, int first_row, int height, int first, int end) {
    hbi_image part = *strip;
    first = first > first_row ? first : first_row;
    end = end < first_row + strip->height ? end : first_row + strip->height;
    part.height = end > first ? end - first : 0;
    part.pixels += part.height ? (first - first_row) * strip->stride : 0;
    return picture_array(&part, first, height);
}

static bool check_strip(const hbi_image *strip, int first_row, int height, hbc_error *error) {
    return (first_row >= 0 && height >= strip->height && first_row <= height - strip->height) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "%d rows from row %d do not lie within a picture of %d", strip->height,
                    first_row, height);
}

static bool check_figures(const char *name, const float *figures, size_t count, hbc_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!(figures[i] >= 0 && figures[i] <= largest_figure))
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "the noise's %s must be from 0 to %g, not %g", name, largest_figure,
                            figures[i]);
    return true;
}

static bool check_noise(const hbi_noise *noise, hbc_error *error) {
    for (size_t plane = 0; plane < HBC_COUNT(noise->variance); plane++)
        for (int u = 0; u < HBI_NOISE_FREQUENCIES; u++)
            if (!check_figures("variance", noise->variance[plane][u], HBI_NOISE_FREQUENCIES, error))
                return false;
    return check_figures("by_brightness", noise->by_brightness, HBI_NOISE_TONES, error) &&
           check_figures("blotch_limit", noise->blotch_limit, HBC_COUNT(noise->blotch_limit),
                         error) &&
           check_figures("overshoot", &noise->overshoot, 1, error);
}

static bool check_denoising(hbi_denoising denoising, hbc_error *error) {
    if (hbi_is_blind(&denoising))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "a strip is too little to go by: measure the noise first, with "
                        "hbi_measure_noise or an hbi_noise_meter, and give it as `noise`");
    if (denoising.noise && !check_noise(denoising.noise, error))
        return false;
    if (!denoising.noise && !(denoising.sigma >= 0 && denoising.sigma <= UINT8_MAX))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the noise's sigma must be from 0 to 255, not %g", denoising.sigma);
    return (denoising.strength >= 0 && denoising.strength <= HBI_LARGEST_STRENGTH) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "the strength must be from 0 to %g, not %g",
                    HBI_LARGEST_STRENGTH, denoising.strength);
}

static bool begin_denoiser(Denoiser *denoiser, hbi_worker *worker, const hbi_image *format,
                           hbi_denoising denoising, hbc_error *error) {
    hbc_setting channels = {"channels", format->channels};
    hbc_setting bits = {"bits", format->is_16_bit ? 16 : 8}, fast = {"fast", denoising.fast};
    *denoiser =
        (Denoiser){worker, .tables = denoise_tables(format, denoising),
                   .bleeds = (denoising.noise ? denoising.noise->sigma : denoising.sigma) > 0};
    hbi_context *context = worker->context;
    denoiser->fine = context_kernel(context, (Variant){"denoise", {channels, bits, fast}}, error);
    if (!denoiser->fine || !denoising.noise)
        return denoiser->fine != NULL;
    denoiser->coarse =
        context_kernel(context, (Variant){"denoise_coarse", {channels, bits}}, error);
    return denoiser->coarse != NULL;
}

/* Describes the rows of the coarse pass's output that the tiles of `output` read, densely. */
static bool plan_nodes(const Denoiser *denoiser, const hbc_array *coarse_inputs, hbc_array *inputs,
                       const hbc_array *output, hbc_error *error) {
    hbc_array *nodes = &inputs[NODES_INPUT];
    hbc_span needed[HBC_MAX_RANK];
    if (!hbc_output_shape(hbc_kernel_pipeline(denoiser->coarse), coarse_inputs, nodes, error) ||
        !hbc_input_needed(hbc_kernel_pipeline(denoiser->fine), inputs, output, NODES_INPUT, needed,
                          error))
        return false;
    nodes->dims[2].window = needed[2];
    nodes->dims[1].stride = needed[2].count * nodes->dims[2].stride;
    nodes->dims[0].stride = nodes->dims[1].size * nodes->dims[1].stride;
    return true;
}

static bool run_passes(Denoiser *denoiser, const hbc_array *in, const hbc_array *output,
                       hbc_error *error) {
    hbi_worker *worker = denoiser->worker;
    hbc_array inputs[DENOISE_INPUTS] = {*in}, coarse_inputs[COARSE_INPUTS] = {*in};
    denoise_arrays(&denoiser->tables, inputs);
    if (!denoiser->coarse)
        return hbc_kernel_run(denoiser->fine, inputs, output, worker->workspace, error);
    coarse_arrays(&denoiser->tables, coarse_inputs);
    if (!plan_nodes(denoiser, coarse_inputs, inputs, output, error))
        return false;
    hbc_array *nodes = &inputs[NODES_INPUT];
    size_t size = nodes->dims[0].size * nodes->dims[0].stride * sizeof(float);
    nodes->data = new_scratch(worker, size, error);
    bool done = nodes->data &&
                hbc_kernel_run(denoiser->coarse, coarse_inputs, nodes, worker->workspace, error) &&
                hbc_kernel_run(denoiser->fine, inputs, output, worker->workspace, error);
    free_scratch(worker, nodes->data, size);
    return done;
}

static bool run_on_bled_rows(Denoiser *denoiser, const hbc_array *in, const hbc_array *output,
                             hbc_error *error) {
    hbc_span rows = output->dims[0].window;
    int margin = denoiser->coarse ? COARSE_MARGIN : TILE_MARGIN;
    int64_t first = MAX(rows.first - margin, 0);
    int64_t end = MIN(rows.first + rows.count + margin, output->dims[0].size);
    Bled bled = {0};
    bool done = bleed(denoiser->worker, in, (hbc_span){first, end - first}, &bled, error) &&
                run_passes(denoiser, &bled.rows, output, error);
    release_bled(denoiser->worker, &bled);
    return done;
}

bool hbi_denoise_strip(hbi_worker *worker, const hbi_image *in, int in_first_row,
                       const hbi_image *out, int out_first_row, int height, hbi_denoising denoising,
                       hbc_error *error) {
    Denoiser denoiser;
    bool done = check_denoising(denoising, error) && check_pictures(in, out, error) &&
                check_strip(in, in_first_row, height, error) &&
                check_strip(out, out_first_row, height, error) &&
                hbi_check_not_thin(in->width, height, error) &&
                begin_denoiser(&denoiser, worker, in, denoising, error);
    for (int y = out_first_row; done && y < out_first_row + out->height; y += ROWS_A_CALL) {
        hbc_array output = part_of(out, out_first_row, height, y, y + ROWS_A_CALL);
        hbc_array rows = part_of(in, in_first_row, height, y - HBI_DENOISE_MARGIN,
                                 y + ROWS_A_CALL + HBI_DENOISE_MARGIN);
        done = denoiser.bleeds && may_have_clear_pixels(&rows)
                   ? run_on_bled_rows(&denoiser, &rows, &output, error)
                   : run_passes(&denoiser, &rows, &output, error);
    }
    return done;
}

bool hbi_denoise(hbi_worker *worker, const hbi_image *in, const hbi_image *out,
                 hbi_denoising denoising, hbc_error *error) {
    hbi_noise own, *found = denoising.found ? denoising.found : &own;
    if (!check_same_height(in, out, error))
        return false;
    if (hbi_is_blind(&denoising)) {
        if (!check_pictures(in, out, error) || !hbi_measure_noise(worker, in, found, error))
            return false;
        denoising.noise = found;
    }
    return hbi_denoise_strip(worker, in, 0, out, 0, in->height, denoising, error);
}
