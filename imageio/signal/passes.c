/* Takes a group of channels through a filter, a block at a time: forwards, or both ways.
 *
 * Both ways is SciPy's sosfiltfilt. Each end is extended by its reflection through the end sample,
 * so that 5, 6, 8 starts as 2, 4, 5, 6, 8. Each pass starts as if its first value had always held.
 * Between the passes the blocks wait in a temporary file. */
#include "signal/signals.h"

#include <math.h>
#include <sys/param.h>

/* Moves both blocks to `first_frame`, with as many of `frames` as the signal has from there. */
static void move_blocks(hbi_block_filter *filter, int64_t first_frame, size_t frames) {
    size_t left = filter->source->signal.frames - first_frame;
    filter->in.first_frame = filter->out.first_frame = first_frame;
    filter->in.frames = filter->out.frames = MIN(frames, left);
}

static bool filter_block(hbi_block_filter *filter) {
    const hbi_block *in = &filter->in, *out = &filter->out;
    return in->is_f64 ? hbi_iir_run_f64(filter->iir, in->samples, out->samples, in->frames,
                                        in->stride, filter->error)
                      : hbi_iir_run(filter->iir, in->samples, out->samples, in->frames, in->stride,
                                    filter->error);
}

bool hbi_filter_forwards(hbi_block_filter *filter) {
    size_t step = filter->in.stride;
    for (int64_t first = 0; first < filter->source->signal.frames; first += (int64_t)step) {
        move_blocks(filter, first, step);
        if (!hbi_signal_read(filter->source, &filter->in) || !filter_block(filter) ||
            !hbi_signal_write(filter->destination, &filter->out))
            return false;
    }
    return true;
}

/* Zero phase */

typedef struct {
    hbi_block_filter *filter;
    int64_t frames, step; /* of the signal, and of a block */
    size_t padding;
    double gain; /* at 0 Hz */
    FILE *spool;

    bool has_started; /* the pass at hand */
    double first_values[HBI_BLOCK_CHANNELS];
} passes;

/* SciPy refuses a signal that is not longer than its padding. Here it gets all that it can give. */
size_t hbi_padding_of(const hbi_block_filter *filter) {
    size_t without_b2 = 0, without_a2 = 0;
    for (size_t i = 0; i < filter->section_count; i++) {
        without_b2 += filter->sections[i].b[2] == 0;
        without_a2 += filter->sections[i].a[2] == 0;
    }
    size_t taps = 2 * filter->section_count + 1 - MIN(without_b2, without_a2);
    return MIN(3 * taps, (size_t)filter->source->signal.frames - 1);
}

static double gain_of(const hbi_block_filter *filter) {
    double gain = 1;
    for (size_t i = 0; i < filter->section_count; i++) {
        const double *b = filter->sections[i].b, *a = filter->sections[i].a;
        gain *= (b[0] + b[1] + b[2]) / (a[0] + a[1] + a[2]);
    }
    return gain;
}

/* Returns false if a sample overflows. */
static bool add_to_channel(const hbi_block *block, int channel, double amount) {
    double *wide = hbi_channel(block, channel);
    float *narrow = hbi_channel(block, channel);
    size_t i = 0;
    if (block->is_f64)
        while (i < block->frames && isfinite(wide[i] += amount))
            i++;
    else
        while (i < block->frames && isfinite(narrow[i] = (float)(narrow[i] + amount)))
            i++;
    return i == block->frames;
}

static bool add_first_values(const passes *work, const hbi_block *block, double factor) {
    for (int c = 0; c < block->channels; c++)
        if (!add_to_channel(block, c, work->first_values[c] * factor))
            return hbc_fail(work->filter->error, HBC_ERROR_DATA,
                            "filtering takes the signal beyond the range of float%zu",
                            8 * hbi_sample_size(block));
    return true;
}

static void copy_reversed(const hbi_block *from, const hbi_block *to) {
    for (int c = 0; from->frames > 0 && c < from->channels; c++) {
        char *last = (char *)hbi_channel(to, c) + (from->frames - 1) * hbi_sample_size(to);
        hbi_copy_samples(from, last, -1, hbi_channel(from, c), 1);
    }
}

/* By linearity, a steady start is the filter at rest on x - x0, plus its answer to a constant x0.
 */
static bool run_steadily(passes *work) {
    hbi_block_filter *filter = work->filter;
    if (filter->in.frames == 0)
        return true;
    if (!work->has_started) {
        hbi_iir_reset(filter->iir);
        for (int c = 0; c < filter->in.channels; c++)
            work->first_values[c] = hbi_sample(&filter->in, c, 0);
        work->has_started = true;
    }
    return add_first_values(work, &filter->in, -1) && filter_block(filter) &&
           add_first_values(work, &filter->out, work->gain);
}

typedef enum { BEFORE_START, AFTER_END } side;

static bool run_padding(passes *work, side where) {
    hbi_block_filter *filter = work->filter;
    size_t padding = work->padding;
    int64_t first = where == BEFORE_START ? 0 : work->frames - 1 - (int64_t)padding;
    move_blocks(filter, first, padding + 1);
    if (!hbi_signal_read(filter->source, &filter->out))
        return false;
    for (int c = 0; c < filter->in.channels; c++) {
        double pivot = hbi_sample(&filter->out, c, where == BEFORE_START ? 0 : padding);
        size_t farthest = where == BEFORE_START ? padding : padding - 1;
        for (size_t i = 0; i < padding; i++)
            hbi_set_sample(&filter->in, c, i,
                           2 * pivot - hbi_sample(&filter->out, c, farthest - i));
    }
    move_blocks(filter, first, padding);
    return run_steadily(work);
}

typedef enum { LOAD, STORE } transfer;

/* Each block has a place of its own, with its channels end to end. */
static bool spool_block(const passes *work, transfer way, const hbi_block *block) {
    size_t size = hbi_sample_size(block);
    int64_t place = block->first_frame * block->channels * (int64_t)size;
    bool moved = fseeko(work->spool, place, SEEK_SET) == 0;
    for (int c = 0; moved && c < block->channels; c++) {
        void *samples = hbi_channel(block, c);
        moved = (way == STORE ? fwrite(samples, size, block->frames, work->spool)
                              : fread(samples, size, block->frames, work->spool)) == block->frames;
    }
    return moved || hbi_fail_temporary_file(work->filter->error);
}

/* Leaves the filtered padding of the end in `out`. */
static bool pass_forwards(passes *work) {
    hbi_block_filter *filter = work->filter;
    bool flowing = run_padding(work, BEFORE_START);
    for (int64_t first = 0; flowing && first < work->frames; first += work->step) {
        move_blocks(filter, first, work->step);
        flowing = hbi_signal_read(filter->source, &filter->in) && run_steadily(work) &&
                  spool_block(work, STORE, &filter->out);
    }
    return flowing && run_padding(work, AFTER_END);
}

static bool run_reversed(passes *work) {
    copy_reversed(&work->filter->out, &work->filter->in);
    return run_steadily(work);
}

/* Leaves each block reversed. */
static bool pass_backwards(passes *work) {
    hbi_block_filter *filter = work->filter;
    work->has_started = false;
    bool flowing = run_reversed(work);
    int64_t last = (work->frames - 1) / work->step * work->step;
    for (int64_t first = last; flowing && first >= 0; first -= work->step) {
        move_blocks(filter, first, work->step);
        flowing = spool_block(work, LOAD, &filter->out) && run_reversed(work) &&
                  spool_block(work, STORE, &filter->out);
    }
    return flowing;
}

static bool write_out(const passes *work) {
    hbi_block_filter *filter = work->filter;
    for (int64_t first = 0; first < work->frames; first += work->step) {
        move_blocks(filter, first, work->step);
        if (!spool_block(work, LOAD, &filter->in))
            return false;
        copy_reversed(&filter->in, &filter->out);
        if (!hbi_signal_write(filter->destination, &filter->out))
            return false;
    }
    return true;
}

bool hbi_filter_both_ways(hbi_block_filter *filter) {
    passes work = {
        .filter = filter,
        .frames = filter->source->signal.frames,
        .step = (int64_t)filter->in.stride,
        .padding = hbi_padding_of(filter),
        .gain = gain_of(filter),
        .spool = hbi_temporary_file(filter->error),
    };
    if (!work.spool)
        return false;
    bool done = pass_forwards(&work) && pass_backwards(&work) && write_out(&work);
    fclose(work.spool);
    return done;
}
