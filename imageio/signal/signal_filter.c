/* Filters a signal file: designs the sections for its rate, and takes its channels group by group.
 */
#include "signal/signals.h"

#include <stdlib.h>
#include <sys/param.h>

enum { BLOCK_SAMPLES = 1 << 20, DEFAULT_ORDER = 2 };

typedef struct {
    hbi_context *context;
    int threads;
    const hbi_signal_options *options;
    hbi_signal_file source, destination;
    hbi_section *sections;
    hbi_block_filter filter;
    hbc_error *error;
} job;

/* Close the file even if these two fail. */
static bool open_signal(hbi_signal_file *file, FILE *stream, const hbi_signal_options *options,
                        hbi_findings *findings, hbc_error *error) {
    *file = (hbi_signal_file){
        .stream = stream, .error = error, .options = options, .findings = findings};
    if (!hbi_format_of_input(&(hbi_input){.stream = stream}, &file->format, error) ||
        !hbi_check_readable_as(HBI_SIGNALS, file->format, error))
        return false;
    rewind(stream);
    file->codec = hbi_format_info_of(file->format)->signal_codec;
    return file->codec->open(file);
}

/* The new file takes the signal of `source`, which must stay open. */
static bool create_signal(hbi_signal_file *file, FILE *stream, hbi_format format,
                          const hbi_signal_file *source, hbc_error *error) {
    *file = (hbi_signal_file){hbi_format_info_of(format)->signal_codec, format, stream, error,
                              .signal = source->signal};
    const hbi_signal_options *options = source->options;
    if ((options->replaces_input || options->keep_metadata) && format == source->format)
        file->source = source;
    return hbi_check_writable(HBI_SIGNALS, format, error) && file->codec->create(file);
}

static bool add_butterworth(job *work, hbi_pass pass, double cutoff) {
    if (cutoff == 0)
        return true;
    double rate = work->source.signal.rate;
    if (rate == 0)
        return hbc_fail(work->error, HBC_ERROR_ARGUMENT,
                        "a cutoff in Hz needs the rate, which npy does not state (--rate)");
    int order = work->options->order ? work->options->order : DEFAULT_ORDER;
    if (!hbi_butterworth(pass, order, cutoff, rate, work->sections + work->filter.section_count,
                         work->error))
        return false;
    work->filter.section_count += (order + 1) / 2;
    return true;
}

static bool design_sections(job *work) {
    const hbi_signal_options *options = work->options;
    work->sections = calloc(options->section_count + HBI_LARGEST_ORDER, sizeof *work->sections);
    if (!work->sections)
        return hbc_fail(work->error, HBC_ERROR_SYSTEM, "out of memory");
    work->filter = (hbi_block_filter){work->sections, options->section_count, &work->source,
                                      &work->destination, work->error};
    for (size_t i = 0; i < options->section_count; i++)
        work->sections[i] = options->sections[i];
    return add_butterworth(work, HBI_HIGHPASS, options->highpass) &&
           add_butterworth(work, HBI_LOWPASS, options->lowpass) &&
           (work->filter.section_count > 0 ||
            hbc_fail(work->error, HBC_ERROR_ARGUMENT, "no filter is given"));
}

static bool allocate_blocks(job *work) {
    const hbi_signal *signal = &work->source.signal;
    hbi_block_filter *filter = &work->filter;
    size_t channels = MIN(signal->channels, HBI_BLOCK_CHANNELS);
    size_t frames = MIN(BLOCK_SAMPLES / channels, (size_t)signal->frames);
    size_t padding = hbi_padding_of(filter);
    filter->in.stride = filter->out.stride = MAX(frames, padding + 1);
    filter->in.is_f64 = filter->out.is_f64 = hbi_needs_f64(signal);
    filter->in.samples = calloc(channels * filter->in.stride, hbi_sample_size(&filter->in));
    filter->out.samples = calloc(channels * filter->out.stride, hbi_sample_size(&filter->out));
    return (filter->in.samples && filter->out.samples) ||
           hbc_fail(work->error, HBC_ERROR_SYSTEM, "out of memory");
}

static bool filter_group(job *work, int64_t first_channel) {
    hbi_block_filter *filter = &work->filter;
    int channels = (int)MIN(work->source.signal.channels - first_channel, HBI_BLOCK_CHANNELS);
    filter->in.first_channel = filter->out.first_channel = first_channel;
    filter->in.channels = filter->out.channels = channels;
    filter->iir = hbi_iir_new(work->context, filter->sections, filter->section_count, channels,
                              work->threads, work->error);
    if (!filter->iir)
        return false;
    bool done =
        work->options->zero_phase ? hbi_filter_both_ways(filter) : hbi_filter_forwards(filter);
    hbi_iir_free(filter->iir);
    return done;
}

static bool filter_groups(job *work) {
    const hbi_signal *signal = &work->source.signal;
    if (signal->channels == 0 || signal->frames == 0)
        return true;
    bool flowing = allocate_blocks(work);
    for (int64_t first = 0; flowing && first < signal->channels; first += HBI_BLOCK_CHANNELS)
        flowing = filter_group(work, first);
    free(work->filter.in.samples);
    free(work->filter.out.samples);
    return flowing;
}

static bool filter_into(job *work, const hbi_output *output) {
    hbi_format format = hbi_format_to_write(work->options->format, output, work->source.format);
    hbi_sink sink;
    bool done =
        hbi_sink_open(&sink, output, HBI_WITH_SEEKS) &&
        create_signal(&work->destination, sink.stream, format, &work->source, &sink.cause) &&
        filter_groups(work);
    hbi_signal_close(&work->destination);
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
    bool done = open_signal(&work.source, stream, work.options, input->findings, error);
    if (work.source.signal.rate == 0)
        work.source.signal.rate = work.options->rate;
    done = done && design_sections(&work) && filter_into(&work, output);
    if (clipped)
        *clipped = work.destination.clipped;
    free(work.sections);
    hbi_signal_close(&work.source);
    fclose(stream);
    return done;
}
