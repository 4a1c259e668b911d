#include "jpeg_ending.h"

#include "in_place.h"
#include "jpeg_audit.h"

#define RUNS_ON "the data is corrupt, and runs on past the last pixel"

enum { NUMBER_OF_LINES = 0xdc, LAST_APP = JPEG_APP0 + 15 };

static void note_padding(j_decompress_ptr jpeg, hbi_jpeg_spare spare) {
    if (spare.count > 0)
        hbi_decoder_note(hbi_jpeg_failure_of(jpeg)->decoder, "stray bytes after a scan");
}

void hbi_jpeg_check_inner_scan(j_decompress_ptr jpeg, hbi_jpeg_spare spare) {
    if (spare.marker == 0 || spare.stray > HBI_JPEG_STRAY_BYTES_ALLOWED)
        hbi_jpeg_meet_damage(jpeg->err, RUNS_ON);
    else
        note_padding(jpeg, spare);
}

static bool is_remark(int marker) {
    return marker == JPEG_COM || marker == NUMBER_OF_LINES ||
           (marker >= JPEG_APP0 && marker <= LAST_APP);
}

/* Whether only segments that say nothing of the pixels lie before the end marker. If not, the
 * source is left before whatever else there is, which may be another picture. */
static bool reaches_end_marker(hbi_decoder *decoder, int marker) {
    hbi_source *source = decoder->source;
    int64_t before = hbi_source_place(source) - 2;
    while (is_remark(marker)) {
        if (marker != NUMBER_OF_LINES)
            hbi_lose(decoder, "metadata that follows its pixels");
        int high = hbi_jpeg_next_byte(source), length = high * 256 + hbi_jpeg_next_byte(source);
        while (length > 2 && hbi_jpeg_next_byte(source) != EOF)
            length--;
        bool has_marker = hbi_jpeg_next_byte(source) == HBI_JPEG_MARKER_PREFIX;
        marker = has_marker ? hbi_jpeg_next_code(source) : EOF;
    }
    if (marker != JPEG_EOI)
        hbi_source_return(source, before);
    return marker == JPEG_EOI;
}

/* Any bytes at all are sound arithmetic codes. But a decoder that is out of step stays so, and
 * seldom ends near the end. */
static bool is_little_to_spare(hbi_jpeg_spare spare, int64_t file_size) {
    enum { SHARE = 64 };
    return spare.marker != 0 && spare.count <= file_size / SHARE;
}

static bool passes_audit(j_decompress_ptr jpeg, bool (*audit)(j_decompress_ptr, hbi_source *)) {
    hbi_source *source = hbi_jpeg_failure_of(jpeg)->decoder->source;
    int64_t place = hbi_source_place(source);
    return hbi_source_return(source, hbi_jpeg_feed_of(jpeg)->scan_start) && audit(jpeg, source) &&
           hbi_source_return(source, place);
}

static bool is_whole(j_decompress_ptr jpeg, hbi_jpeg_spare spare, bool has_end, bool is_lossless) {
    if (spare.count == 0 && (has_end || spare.marker == 0))
        return true;
    if (jpeg->arith_code || is_lossless)
        return (has_end && spare.count <= HBI_JPEG_STRAY_BYTES_ALLOWED) ||
               is_little_to_spare(spare,
                                  hbi_source_place(hbi_jpeg_failure_of(jpeg)->decoder->source));
    if (!has_end || spare.stray > HBI_JPEG_STRAY_BYTES_ALLOWED)
        return passes_audit(jpeg, hbi_jpeg_is_in_step);
    return spare.stray == spare.count || passes_audit(jpeg, hbi_jpeg_ends_before_zeros);
}

void hbi_jpeg_check_last_scan(j_decompress_ptr jpeg, hbi_jpeg_spare spare, bool is_lossless) {
    hbi_decoder *decoder = hbi_jpeg_failure_of(jpeg)->decoder;
    bool has_end = reaches_end_marker(decoder, spare.marker);
    if (!is_whole(jpeg, spare, has_end, is_lossless)) {
        hbi_jpeg_meet_damage(jpeg->err, RUNS_ON);
    } else if (!decoder->findings || !decoder->findings->is_salvaged) {
        note_padding(jpeg, spare);
        if (!has_end)
            hbi_decoder_note(decoder, spare.marker ? "stray bytes after a scan"
                                                   : "its end marker is missing");
    }
    hbi_jpeg_end_here(jpeg);
}
