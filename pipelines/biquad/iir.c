/* Runs a cascade on pieces of a signal. A piece of f32 goes through the f64 kernel if the f32 one
 * would be too coarse for it, or has overflowed on it. Both kernels move the same states on. */
#include "biquad/biquad.h"
#include "context.h"
#include "hbcore_device.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The kernel reads a piece twice, so one thread takes what fits its cache. Several threads, or a
 * GPU, need enough to pay for starting. */
enum { CACHED_FRAMES = 1 << 14, SHARED_SAMPLES = 1 << 22, LEAST_FRAMES = 1 << 12 };

struct hbi_iir {
    hbi_context *context;
    hbc_workspace *workspace;
    hbi_section *sections; /* with their gains balanced */
    size_t count, piece_frames;
    int channels;
    bool suits_f32;
    State *states, *earlier_states; /* by section and channel */
    Chain in_f32, in_f64;           /* the second is prepared when it is first needed */
    Piece widened_in, widened_out;  /* and so are these, for f32 samples that take it */
};

static size_t frames_in_piece(const hbc_kernel *kernel, int channels, int threads) {
    bool is_alone = (threads ? threads : hbc_cpu_count()) == 1 && !hbc_kernel_uses_device(kernel);
    size_t frames = SHARED_SAMPLES / channels;
    if (is_alone && frames > CACHED_FRAMES)
        return CACHED_FRAMES;
    return frames < LEAST_FRAMES ? LEAST_FRAMES : frames / LEAST_FRAMES * LEAST_FRAMES;
}

static Piece largest_piece(const hbi_iir *iir, hbc_type type) {
    return (Piece){type, NULL, iir->piece_frames, iir->channels, iir->piece_frames};
}

static size_t bytes_of_states(const hbi_iir *iir) {
    return iir->count * iir->channels * sizeof(State);
}

static bool take_sections(hbi_iir *iir, const hbi_section *given, hbc_error *error) {
    size_t count = iir->count;
    for (size_t i = 0; i < count; i++)
        if (!hbi_check_section(&given[i], error))
            return false;
    iir->sections = calloc(count, sizeof *given);
    iir->states = calloc(count, iir->channels * sizeof(State));
    iir->earlier_states = calloc(count, iir->channels * sizeof(State));
    if (!iir->sections || !iir->states || !iir->earlier_states ||
        !balance_gains(memcpy(iir->sections, given, count * sizeof *given), count))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    iir->suits_f32 = sections_suit_f32(iir->sections, count);
    return true;
}

static bool prepare_f32(hbi_iir *iir, int threads, hbc_error *error) {
    const hbc_kernel *kernel = context_kernel(iir->context, (Variant){"biquad"}, error);
    if (!kernel)
        return false;
    iir->piece_frames = frames_in_piece(kernel, iir->channels, threads);
    return chain_prepare(&iir->in_f32, kernel, iir->sections, iir->count,
                         largest_piece(iir, HBC_F32), error);
}

static bool prepare_f64(hbi_iir *iir, hbc_error *error) {
    if (iir->in_f64.kernel)
        return true;
    const hbc_kernel *kernel =
        context_kernel(iir->context, (Variant){"biquad", {{"doubles", 1}}}, error);
    if (kernel && chain_prepare(&iir->in_f64, kernel, iir->sections, iir->count,
                                largest_piece(iir, HBC_F64), error))
        return true;
    chain_release(&iir->in_f64);
    return false;
}

hbi_iir *hbi_iir_new(hbi_context *context, const hbi_section *sections, size_t count, int channels,
                     int threads, hbc_error *error) {
    if (count < 1 || channels < 1) {
        hbc_fail(error, HBC_ERROR_ARGUMENT, "a filter needs at least one section and one channel");
        return NULL;
    }
    hbi_iir *iir = malloc(sizeof *iir);
    if (!iir) {
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    *iir =
        (hbi_iir){context, hbc_workspace_new(threads, error), .count = count, .channels = channels};
    if (iir->workspace && take_sections(iir, sections, error) && prepare_f32(iir, threads, error)) {
        iir->widened_in = iir->widened_out = largest_piece(iir, HBC_F64);
        return iir;
    }
    hbi_iir_free(iir);
    return NULL;
}

void hbi_iir_free(hbi_iir *iir) {
    if (!iir)
        return;
    chain_release(&iir->in_f32);
    chain_release(&iir->in_f64);
    hbc_workspace_free(iir->workspace);
    free(iir->sections);
    free(iir->states);
    free(iir->earlier_states);
    free(iir->widened_in.samples);
    free(iir->widened_out.samples);
    free(iir);
}

void hbi_iir_reset(hbi_iir *iir) {
    memset(iir->states, 0, bytes_of_states(iir));
}

static bool check_result(Piece in, Piece out, hbc_error *error) {
    if (piece_is_finite(out, 0))
        return true;
    if (!piece_is_finite(in, 0))
        return hbc_fail(error, HBC_ERROR_DATA, "a sample is NaN or infinite");
    return hbc_fail(error, HBC_ERROR_DATA, "filtering takes the signal beyond the range of float%d",
                    8 * hbc_type_size(out.type));
}

static bool run_in_f64(hbi_iir *iir, Piece in, Piece out, hbc_error *error) {
    return prepare_f64(iir, error) &&
           chain_run(&iir->in_f64, iir->states, in, out, iir->workspace, error);
}

static void widen(Piece from, Piece to) {
    for (int c = 0; c < from.channels; c++) {
        const float *narrow = (const float *)from.samples + c * from.stride;
        double *wide = (double *)to.samples + c * to.stride;
        for (size_t t = 0; t < from.frames; t++)
            wide[t] = narrow[t];
    }
}

/* As the f32 kernel does, it gives no denormal numbers. */
static void narrow_down(Piece from, Piece to) {
    for (int c = 0; c < from.channels; c++) {
        const double *wide = (const double *)from.samples + c * from.stride;
        float *narrow = (float *)to.samples + c * to.stride;
        for (size_t t = 0; t < from.frames; t++)
            narrow[t] = fabs(wide[t]) < FLT_MIN ? 0 : (float)wide[t];
    }
}

static bool run_widened(hbi_iir *iir, Piece in, Piece out, hbc_error *error) {
    Piece *wide_in = &iir->widened_in, *wide_out = &iir->widened_out;
    if ((!wide_in->samples && !piece_allocate(wide_in, error)) ||
        (!wide_out->samples && !piece_allocate(wide_out, error)))
        return false;
    wide_in->frames = wide_out->frames = in.frames;
    widen(in, *wide_in);
    if (!run_in_f64(iir, *wide_in, *wide_out, error))
        return false;
    narrow_down(*wide_out, out);
    return check_result(in, out, error);
}

/* An overflow anywhere shows in the kernel's last tile, as biquad.hb explains. */
static bool has_overflowed(const hbi_iir *iir, Piece out) {
    size_t tile = iir->in_f32.sections->tile;
    size_t bulk = out.frames > BIQUAD_RINGING ? out.frames - BIQUAD_RINGING : 0;
    return !piece_is_finite(out, bulk / tile * tile);
}

static bool run_piece(hbi_iir *iir, Piece in, Piece out, hbc_error *error) {
    if (in.type == HBC_F64)
        return run_in_f64(iir, in, out, error) && check_result(in, out, error);
    if (iir->suits_f32 && states_suit_f32(iir->states, iir->count * iir->channels) &&
        signal_suits_f32(in)) {
        memcpy(iir->earlier_states, iir->states, bytes_of_states(iir));
        if (!chain_run(&iir->in_f32, iir->states, in, out, iir->workspace, error))
            return false;
        if (!has_overflowed(iir, out))
            return true;
        memcpy(iir->states, iir->earlier_states, bytes_of_states(iir));
    }
    return run_widened(iir, in, out, error);
}

static bool run(hbi_iir *iir, hbc_type type, const void *in, void *out, size_t frames,
                size_t stride, hbc_error *error) {
    if (iir->channels > 1 && stride < frames)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a stride of %zu is shorter than the %zu frames",
                        stride, frames);
    for (size_t first = 0; first < frames; first += iir->piece_frames) {
        size_t count = frames - first < iir->piece_frames ? frames - first : iir->piece_frames;
        size_t offset = first * hbc_type_size(type);
        Piece from = {type, (char *)in + offset, stride, iir->channels, count}, to = from;
        to.samples = (char *)out + offset;
        if (!run_piece(iir, from, to, error))
            return false;
    }
    return true;
}

bool hbi_iir_run(hbi_iir *iir, const float *in, float *out, size_t frames, size_t stride,
                 hbc_error *error) {
    return run(iir, HBC_F32, in, out, frames, stride, error);
}

bool hbi_iir_run_f64(hbi_iir *iir, const double *in, double *out, size_t frames, size_t stride,
                     hbc_error *error) {
    return run(iir, HBC_F64, in, out, frames, stride, error);
}
