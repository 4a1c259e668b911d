#include "decoder.h"

#include "format.h"
#include "kept_metadata.h"
#include "options.h"
#include "orientation.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool choose_reader(hbi_decoder *decoder) {
    if (decoder->source->available == 0) {
        hbc_fail(decoder->error, HBC_ERROR_DATA, "the file is empty");
        return false;
    }
    decoder->format = hbi_format_of_bytes(decoder->source->next, decoder->source->available);
    if (!hbi_check_readable(decoder->format, decoder->error))
        return false;
    decoder->reader = hbi_facts_of(decoder->format)->reader;
    decoder->state = calloc(1, decoder->reader->state_size);
    return decoder->state || hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
}

static void settle_orientation(hbi_decoder *decoder, int given) {
    const hbi_metadata *metadata = &decoder->metadata;
    decoder->orientation = decoder->options->no_rotate ? HBI_UPRIGHT : hbi_orientation_of(metadata);
    if (given >= HBI_UPRIGHT && given <= HBI_LAST_ORIENTATION)
        decoder->orientation = given;
    hbi_image upright = hbi_upright_shape(hbi_decoder_shape(decoder), decoder->orientation);
    if (decoder->findings) {
        decoder->findings->width = upright.width;
        decoder->findings->height = upright.height;
    }
}

bool hbi_decoder_open(hbi_decoder *decoder, const hbi_input *input, const hbi_options *options,
                      hbi_reading reading, hbc_error *error) {
    *decoder = (hbi_decoder){.source = hbi_source_open(input, error),
                             .options = options,
                             .reading = reading,
                             .findings = input->findings,
                             .error = error};
    if (!decoder->source || !choose_reader(decoder) || !decoder->reader->open(decoder))
        return false;
    settle_orientation(decoder, input->orientation);
    decoder->space_of_exif = hbi_space_from_exif(&decoder->metadata.exif);
    if (!hbi_settle_metadata(decoder))
        return false;
    decoder->has_16_bits = decoder->is_16_bit;
    if (reading == HBI_READ_TRULY || decoder->format != HBI_FORMAT_PNG)
        decoder->is_16_bit = decoder->is_16_bit && options->keep_16_bits;
    return hbi_check_size("the picture", decoder->width, decoder->height, options, error);
}

void hbi_decoder_close(hbi_decoder *decoder) {
    if (decoder->state)
        decoder->reader->close(decoder);
    free(decoder->state);
    hbi_metadata_clear(&decoder->metadata);
    hbi_source_close(decoder->source);
}

void hbi_note(hbi_findings *findings, const char *format, ...) {
    if (!findings)
        return;
    char note[sizeof findings->notes], *notes = findings->notes;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    size_t used = strlen(notes);
    if (!strstr(notes, note))
        snprintf(notes + used, sizeof note - used, "%s%.*s", used ? "; " : "", (int)sizeof note,
                 note);
}

hbi_image hbi_decoder_shape(const hbi_decoder *decoder) {
    return (hbi_image){NULL, decoder->width, decoder->height, decoder->channels,
                       .is_16_bit = decoder->is_16_bit};
}
