#include "cascade.h"

#include <sys/param.h>

void hbi_cascade_move(hbi_cascade *cascade, int64_t first_frame, size_t frames) {
    size_t left = cascade->source->signal.frames - first_frame;
    cascade->in.first_frame = cascade->out.first_frame = first_frame;
    cascade->in.frames = cascade->out.frames = MIN(frames, left);
}

bool hbi_cascade_run(hbi_cascade *cascade) {
    const hbi_block *in = &cascade->in, *out = &cascade->out;
    return in->is_f64 ? hbi_iir_run_f64(cascade->iir, in->samples, out->samples, in->frames,
                                        in->stride, cascade->error)
                      : hbi_iir_run(cascade->iir, in->samples, out->samples, in->frames, in->stride,
                                    cascade->error);
}

bool hbi_filter_forwards(hbi_cascade *cascade) {
    size_t step = cascade->in.stride;
    for (int64_t first = 0; first < cascade->source->signal.frames; first += (int64_t)step) {
        hbi_cascade_move(cascade, first, step);
        if (!hbi_signal_read(cascade->source, &cascade->in) || !hbi_cascade_run(cascade) ||
            !hbi_signal_write(cascade->target, &cascade->out))
            return false;
    }
    return true;
}
