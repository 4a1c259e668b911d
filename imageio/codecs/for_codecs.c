/* What every reader does about damage, and how every writer chooses its quality. */
#include "codecs/codecs.h"

#include <string.h>

/* Damage */

enum { GREY = 128 };

bool hbi_give_up(const hbi_decoder *decoder, const hbc_error *cause) {
    return hbc_fail(decoder->error, cause->status, "%s", cause->message);
}

bool hbi_salvage(const hbi_decoder *decoder, const hbc_error *cause) {
    if (!decoder->options->salvage || cause->status != HBC_ERROR_DATA)
        return hbi_give_up(decoder, cause);
    /* Later faults are mostly echoes of the first. */
    if (decoder->findings && !decoder->findings->is_salvaged) {
        decoder->findings->is_salvaged = true;
        hbi_decoder_note(decoder, "%s", cause->message);
    }
    return true;
}

static void clear_alpha(const hbi_image *rows, int y) {
    size_t sample_size = rows->is_16_bit ? 2 : 1;
    for (int x = 1; x <= rows->width; x++)
        memset(hbi_row(rows, y) + (x * rows->channels - 1) * sample_size, 0, sample_size);
}

void hbi_fill_lost_rows(const hbi_decoder *decoder, const hbi_image *rows, int first) {
    for (int y = first; y < rows->height; y++) {
        memset(hbi_row(rows, y), GREY, hbi_row_size(rows));
        if (hbi_has_alpha(rows) && !decoder->is_cmyk)
            clear_alpha(rows, y);
    }
}

/* Quality */

const hbi_coding *hbi_coding_to_keep(const hbi_encoder *encoder) {
    const hbi_options *options = encoder->options;
    const hbi_coding *coding = encoder->shape.metadata ? &encoder->shape.metadata->coding : NULL;
    bool is_kept = coding && coding->format == options->format &&
                   options->quality == HBI_UNSET_QUALITY &&
                   (coding->is_lossless || options->replaces_input);
    return is_kept ? coding : NULL;
}

bool hbi_writes_lossless(const hbi_encoder *encoder) {
    const hbi_coding *kept = hbi_coding_to_keep(encoder);
    return encoder->options->lossless || (kept && kept->is_lossless);
}

int hbi_quality_of(const hbi_encoder *encoder) {
    const hbi_coding *kept = hbi_coding_to_keep(encoder);
    int quality = kept ? kept->quality : encoder->options->quality;
    return quality == HBI_UNSET_QUALITY ? encoder->writer->usual_quality : quality;
}

bool hbi_check_quality(const hbi_encoder *encoder) {
    int quality = encoder->options->quality;
    return (quality >= HBI_UNSET_QUALITY && quality <= 100) ||
           hbc_fail(encoder->error, HBC_ERROR_ARGUMENT, "a quality of %d is outside 1 to 100",
                    quality);
}
