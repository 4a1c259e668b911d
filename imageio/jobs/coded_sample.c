/* From a file to a sample's file. Encoding a lossy picture again loses quality, and any encoding
 * takes time, so a picture about which nothing changes is copied instead. It is still decoded,
 * which finds any damage, and the copy has no metadata, which may hold a position. */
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

/* A copy would lack the metadata that is to be kept, and would pass on whatever was odd. */
static bool can_be_copied(const hbi_sample_reader *from) {
    const hbi_decoder *decoder = &from->picture.decoder;
    const hbi_options *options = &from->options;
    return keeps_pixels(from) && options->format == decoder->format &&
           options->quality == HBI_UNSET_QUALITY && !hbi_keeps_metadata(options) &&
           options->profile != HBI_PROFILE_KEEP && !decoder->findings->is_salvaged &&
           !*decoder->findings->notes && !decoder->may_have_spare_data;
}

/* Gives the file without its metadata, or nothing if it has to be encoded after all. */
static hbi_blob stripped_file(const hbi_decoder *decoder, const hbi_image *sample) {
    int64_t room = decoder->options->max_memory - (int64_t)hbi_row_size(sample) * sample->height;
    hbi_source *source = decoder->source;
    hbi_blob file = {0};
    bool is_read = hbi_source_return(source, 0);
    while (is_read && hbi_source_has_more(source)) {
        is_read = (int64_t)(file.size + source->available) <= room &&
                  hbi_blob_append(&file, source->next, source->available, &(hbc_error){0});
        source->next += source->available;
        source->available = 0;
    }
    file.size = is_read ? decoder->reader->strip(file) : 0;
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
    hbi_blob copy = can_be_copied(from) ? stripped_file(decoder, sample) : (hbi_blob){0};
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
        reader.options.format = reader.picture.decoder.format;
    done = done && hbi_sample_read(&reader, &sample) && write_sample(&reader, &sample, output);
    if (size)
        *size = (hbi_size){sample.width, sample.height};
    hbi_picture_close(&reader.picture);
    hbi_image_free(&sample);
    return done;
}
