/* Filters a signal file: designs the sections for its rate, and takes its channels group by group.
 */
#include "cascade.h"
#include "format.h"
#include "sink.h"
#include "streams.h"

#include <stdlib.h>
#include <sys/param.h>

enum { BLOCK_SAMPLES = 1 << 20, DEFAULT_ORDER = 2 };

typedef struct {
    hbi_context *context;
    int threads;
    const hbi_signal_options *options;
    hbi_signal_file source, target;
    hbi_section *sections;
    hbi_cascade cascade;
    hbc_error *error;
} job;

static bool add_butterworth(job *work, hbi_pass pass, double cutoff) {
    if (cutoff == 0)
        return true;
    double rate = work->source.signal.rate;
    if (rate == 0)
        return hbc_fail(work->error, HBC_ERROR_ARGUMENT,
                        "a cutoff in Hz needs the rate, which npy does not state (--rate)");
    int order = work->options->order ? work->options->order : DEFAULT_ORDER;
    if (!hbi_butterworth(pass, order, cutoff, rate, work->sections + work->cascade.section_count,
                         work->error))
        return false;
    work->cascade.section_count += (order + 1) / 2;
    return true;
}

static bool design_sections(job *work) {
    const hbi_signal_options *options = work->options;
    work->sections = calloc(options->section_count + HBI_LARGEST_ORDER, sizeof *work->sections);
    if (!work->sections)
        return hbc_fail(work->error, HBC_ERROR_SYSTEM, "out of memory");
    work->cascade = (hbi_cascade){work->sections, options->section_count, &work->source,
                                  &work->target, work->error};
    for (size_t i = 0; i < options->section_count; i++)
        work->sections[i] = options->sections[i];
    return add_butterworth(work, HBI_HIGHPASS, options->highpass) &&
           add_butterworth(work, HBI_LOWPASS, options->lowpass) &&
           (work->cascade.section_count > 0 ||
            hbc_fail(work->error, HBC_ERROR_ARGUMENT, "no filter is given"));
}

static bool allocate_blocks(job *work) {
    const hbi_signal *signal = &work->source.signal;
    hbi_cascade *cascade = &work->cascade;
    size_t channels = MIN(signal->channels, HBI_BLOCK_CHANNELS);
    size_t frames = MIN(BLOCK_SAMPLES / channels, (size_t)signal->frames);
    size_t padding = hbi_padding_of(cascade);
    cascade->in.stride = cascade->out.stride = MAX(frames, padding + 1);
    cascade->in.is_f64 = cascade->out.is_f64 = hbi_needs_f64(signal);
    cascade->in.samples = calloc(channels * cascade->in.stride, hbi_sample_size(&cascade->in));
    cascade->out.samples = calloc(channels * cascade->out.stride, hbi_sample_size(&cascade->out));
    return (cascade->in.samples && cascade->out.samples) ||
           hbc_fail(work->error, HBC_ERROR_SYSTEM, "out of memory");
}

static bool filter_group(job *work, int64_t first_channel) {
    hbi_cascade *cascade = &work->cascade;
    int channels = (int)MIN(work->source.signal.channels - first_channel, HBI_BLOCK_CHANNELS);
    cascade->in.first_channel = cascade->out.first_channel = first_channel;
    cascade->in.channels = cascade->out.channels = channels;
    cascade->iir = hbi_iir_new(work->context, cascade->sections, cascade->section_count, channels,
                               work->threads, work->error);
    if (!cascade->iir)
        return false;
    bool done =
        work->options->zero_phase ? hbi_filter_both_ways(cascade) : hbi_filter_forwards(cascade);
    hbi_iir_free(cascade->iir);
    return done;
}

static bool filter_groups(job *work) {
    const hbi_signal *signal = &work->source.signal;
    if (signal->channels == 0 || signal->frames == 0)
        return true;
    bool flowing = allocate_blocks(work);
    for (int64_t first = 0; flowing && first < signal->channels; first += HBI_BLOCK_CHANNELS)
        flowing = filter_group(work, first);
    free(work->cascade.in.samples);
    free(work->cascade.out.samples);
    return flowing;
}

static bool filter_into(job *work, const hbi_output *output) {
    hbi_format format = hbi_format_to_write(work->options->format, output, work->source.format);
    hbi_sink sink;
    bool done = hbi_sink_open(&sink, output, HBI_WITH_SEEKS) &&
                hbi_signal_create(&work->target, sink.stream, format, &work->source, &sink.cause) &&
                filter_groups(work);
    hbi_signal_close(&work->target);
    done = done && hbi_sink_commit(&sink);
    hbi_sink_close(&sink, work->error);
    return done;
}

bool hbi_filter_signal_input(hbi_context *context, int threads, const hbi_input *input,
                             const hbi_output *output, const hbi_signal_options *options,
                             int64_t *clipped, hbc_error *error) {
    FILE *stream = hbi_open_seekable(input, error);
    if (!stream)
        return false;
    static const hbi_signal_options none = {0};
    job work = {context, threads, options ? options : &none, .error = error};
    bool done = hbi_signal_open(&work.source, stream, work.options, input->findings, error);
    if (work.source.signal.rate == 0)
        work.source.signal.rate = work.options->rate;
    done = done && design_sections(&work) && filter_into(&work, output);
    if (clipped)
        *clipped = work.target.clipped;
    free(work.sections);
    hbi_signal_close(&work.source);
    fclose(stream);
    return done;
}
