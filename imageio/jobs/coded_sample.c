/* From a file to a sample's file. Encoding a lossy picture again loses quality, and any encoding
 * takes time, so a picture about which nothing changes is copied instead. It is still decoded,
 * which finds any damage. The copy has no metadata, which may hold a position, unless it takes the
 * input's place. */
#include "jobs/jobs.h"

static bool keeps_side(hbi_side side, int length) {
    return side.start == 0 && side.end == length && side.size == length && side.padded == length;
}

static bool keeps_pixels(const hbi_sample_reader *from) {
    const hbi_decoder *decoder = &from->picture.decoder;
    return keeps_side(from->layout.x, decoder->width) &&
           keeps_side(from->layout.y, decoder->height) && decoder->orientation == HBI_UPRIGHT &&
           !from->preparation.flips && !from->picture.converter->is_active &&
           decoder->channels == 3 && !decoder->is_cmyk && !decoder->has_16_bits;
}

static bool keeps_picture(const hbi_sample_reader *from) {
    const hbi_decoder *decoder = &from->picture.decoder;
    return keeps_pixels(from) && from->options.format == decoder->format &&
           from->options.quality == HBI_UNSET_QUALITY && !from->options.progressive &&
           !from->options.lossless && !decoder->findings->is_salvaged;
}

/* Otherwise the copy would keep a profile that is to go. */
static bool can_stay_whole(const hbi_options *options) {
    return options->replaces_input && options->profile != HBI_PROFILE_IGNORE;
}

/* Otherwise the copy would lack metadata that is to be kept, or pass on whatever was odd. */
static bool can_be_stripped(const hbi_decoder *decoder) {
    return decoder->reader->strip && !hbi_keeps_metadata(decoder->options) &&
           decoder->options->profile != HBI_PROFILE_KEEP && !*decoder->findings->notes &&
           !decoder->may_have_spare_data;
}

/* The result is empty unless all of it was read. */
static hbi_blob whole_file(hbi_source *source, int64_t room) {
    hbi_blob file = {0};
    hbc_error end = {0};
    bool flowing = hbi_source_return(source, 0);
    while (flowing && (source->available > 0 || hbi_source_refill(source, &end))) {
        flowing = (int64_t)(file.size + source->available) <= room &&
                  hbi_blob_append(&file, source->next, source->available, &(hbc_error){0});
        source->next += source->available;
        source->available = 0;
    }
    if (end.status != HBC_ERROR_DATA) /* which is the end of the file */
        hbi_blob_clear(&file);
    return file;
}

/* The result is empty if the sample has to be encoded. */
static hbi_blob copy_of_input(const hbi_sample_reader *from, const hbi_image *sample) {
    const hbi_decoder *decoder = &from->picture.decoder;
    bool stays_whole = can_stay_whole(&from->options);
    if (!keeps_picture(from) || !(stays_whole || can_be_stripped(decoder)))
        return (hbi_blob){0};
    int64_t room = from->options.max_memory - (int64_t)hbi_row_size(sample) * sample->height;
    hbi_blob file = whole_file(decoder->source, room);
    if (file.size > 0 && !stays_whole)
        file.size = decoder->reader->strip(file);
    return file;
}

static bool write_file(hbi_blob file, const hbi_output *output, hbc_error *error) {
    hbi_sink sink;
    bool written = hbi_sink_open(&sink, output, HBI_IN_ORDER);
    if (written)
        fwrite(file.bytes, 1, file.size, sink.stream);
    written = written && hbi_sink_commit(&sink);
    hbi_sink_close(&sink, error);
    return written;
}

static bool write_sample(const hbi_sample_reader *from, const hbi_image *sample,
                         const hbi_output *output) {
    const hbi_decoder *decoder = &from->picture.decoder;
    hbi_blob copy = copy_of_input(from, sample);
    bool written = copy.size > 0 ? write_file(copy, output, decoder->error)
                                 : hbi_encode(sample, output, &from->options, decoder->error);
    hbi_blob_clear(&copy);
    return written;
}

bool hbi_prepare_coded(hbi_worker *worker, const hbi_input *first, const hbi_input *input,
                       const hbi_preparation *preparation, const hbi_options *options,
                       const hbi_output *output, hbi_size *size, hbc_error *error) {
    hbi_findings findings = {0};
    hbi_sample_request request = hbi_request_sample(input, preparation, options);
    request.input.findings = input->findings ? input->findings : &findings;
    request.options.format =
        hbi_format_to_write(request.options.format, output, HBI_FORMAT_UNKNOWN);
    if (first && !hbi_follow_first(first, &request, error))
        return false;
    hbi_sample_reader reader;
    hbi_image sample = {0};
    bool done = hbi_sample_open(&reader, worker, &request, error);
    if (reader.options.format == HBI_FORMAT_UNKNOWN)
        reader.options.format = hbi_usual_output_format(reader.picture.decoder.format);
    done = done && hbi_sample_read(&reader, &sample) && write_sample(&reader, &sample, output);
    if (size)
        *size = (hbi_size){sample.width, sample.height};
    hbi_picture_close(&reader.picture);
    hbi_image_free(&sample);
    return done;
}
