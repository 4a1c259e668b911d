#include "biquad/biquad.h"

#include <math.h>
#include <stdlib.h>

bool piece_allocate(Piece *piece, hbc_error *error) {
    piece->samples = calloc(piece->channels, piece->stride * hbc_type_size(piece->type));
    return piece->samples || hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}

bool piece_is_finite(Piece piece, size_t first_frame) {
    for (int c = 0; c < piece.channels; c++)
        for (size_t t = first_frame; t < piece.frames; t++)
            if (!isfinite(sample_of(piece, c, t)))
                return false;
    return true;
}

bool chain_prepare(Chain *chain, const hbc_kernel *kernel, const hbi_section *sections,
                   size_t count, Piece largest, hbc_error *error) {
    chain->kernel = kernel;
    chain->sections = calloc(count, sizeof *chain->sections);
    chain->start = calloc(largest.channels, sizeof(State));
    if (!chain->sections || !chain->start)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    bool done = true;
    for (size_t i = 0; done && i < HBC_COUNT(chain->between) && i + 1 < count; i++) {
        chain->between[i] = largest;
        done = piece_allocate(&chain->between[i], error);
    }
    for (; done && chain->count < count; chain->count++)
        done = section_design(&chain->sections[chain->count], &sections[chain->count],
                              hbc_kernel_pipeline(kernel), error);
    return done;
}

void chain_release(Chain *chain) {
    for (size_t i = 0; i < chain->count; i++)
        section_release(&chain->sections[i]);
    free(chain->sections);
    free(chain->start);
    free(chain->between[0].samples);
    free(chain->between[1].samples);
    *chain = (Chain){0};
}

static hbc_array array_of(Piece piece, size_t frames) {
    hbc_array array =
        hbc_dense_array(piece.samples, piece.type, 2, (int64_t[]){piece.channels, (int64_t)frames});
    array.dims[0].stride = (int64_t)piece.stride;
    return array;
}

/* One section's work on a piece. */
typedef struct {
    Section *section;
    State *states;
    Piece in, out;
} Link;

/* Filters `frames` samples. The kernel's ringing lands in the two after them, and gives the state.
 */
static bool run_kernel(const Chain *chain, const Link *link, size_t frames,
                       hbc_workspace *workspace, hbc_error *error) {
    Piece in = link->in, out = link->out;
    for (int c = 0; c < in.channels; c++)
        for (int k = 0; k < 2; k++)
            set_real(in.type, chain->start, 2 * (size_t)c + k, link->states[c][k]);
    hbc_array inputs[BIQUAD_INPUTS] = {
        array_of(in, frames),
        hbc_dense_array(chain->start, in.type, 2, (int64_t[]){in.channels, 2})};
    hbc_array output = array_of(out, frames + BIQUAD_RINGING);
    section_arrays(link->section, inputs);
    if (!hbc_kernel_run(chain->kernel, inputs, &output, workspace, error))
        return false;
    for (int c = 0; c < in.channels; c++) {
        double first = sample_of(out, c, frames), second = sample_of(out, c, frames + 1);
        link->states[c][0] = first;
        link->states[c][1] = second - link->section->mean * first;
    }
    return true;
}

static void run_serially(const Link *link, size_t first_frame) {
    Piece in = link->in, out = link->out;
    for (int c = 0; c < in.channels; c++)
        for (size_t t = first_frame; t < in.frames; t++)
            set_real(out.type, out.samples, c * out.stride + t,
                     section_step(link->section, link->states[c], sample_of(in, c, t)));
}

bool chain_run(Chain *chain, State *states, Piece in, Piece out, hbc_workspace *workspace,
               hbc_error *error) {
    size_t bulk = in.frames > BIQUAD_RINGING ? in.frames - BIQUAD_RINGING : 0;
    for (size_t i = 0; i < chain->count; i++) {
        Link link = {&chain->sections[i], states + i * in.channels, in,
                     i + 1 < chain->count ? chain->between[i % 2] : out};
        link.out.frames = in.frames;
        if (bulk > 0 && !run_kernel(chain, &link, bulk, workspace, error))
            return false;
        run_serially(&link, bulk);
        in = link.out;
    }
    return true;
}
