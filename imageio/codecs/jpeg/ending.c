/* Judges the bytes that are left over after a scan's last block.
 *
 * Some writers pad a scan, which is harmless. But damage puts the decoder out of step, so that it
 * finishes early and leaves real data over. A few spare bytes get only a note. With more, verify.c
 * walks the codes again to tell the two cases apart. */
#include "codecs/jpeg/jpeg.h"
#include "codecs/jpeg/markers.h"

#define RUNS_ON "the data is corrupt, and runs on past the last pixel"

static void note_padding(j_decompress_ptr jpeg, hbi_jpeg_leftover leftover) {
    if (leftover.count > 0)
        hbi_decoder_note(hbi_jpeg_failure_of(jpeg)->decoder, "stray bytes after a scan");
}

void hbi_jpeg_check_inner_scan(j_decompress_ptr jpeg, hbi_jpeg_leftover leftover) {
    if (leftover.marker == 0 || leftover.stray > HBI_JPEG_STRAY_BYTES_ALLOWED)
        hbi_jpeg_meet_damage(jpeg->err, RUNS_ON);
    else
        note_padding(jpeg, leftover);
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
            hbi_record_loss(decoder, "metadata that follows its pixels");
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
static bool is_little_left_over(hbi_jpeg_leftover leftover, int64_t file_size) {
    enum { SHARE = 64 };
    return leftover.marker != 0 && leftover.count <= file_size / SHARE;
}

static bool verifies(j_decompress_ptr jpeg, bool (*check)(j_decompress_ptr, hbi_source *)) {
    hbi_source *source = hbi_jpeg_failure_of(jpeg)->decoder->source;
    int64_t place = hbi_source_place(source);
    return hbi_source_return(source, hbi_jpeg_feed_of(jpeg)->scan_start) && check(jpeg, source) &&
           hbi_source_return(source, place);
}

static bool is_whole(j_decompress_ptr jpeg, hbi_jpeg_leftover leftover, bool has_end,
                     bool is_lossless) {
    if (leftover.count == 0 && (has_end || leftover.marker == 0))
        return true;
    if (jpeg->arith_code || is_lossless)
        return (has_end && leftover.count <= HBI_JPEG_STRAY_BYTES_ALLOWED) ||
               is_little_left_over(leftover,
                                   hbi_source_place(hbi_jpeg_failure_of(jpeg)->decoder->source));
    if (!has_end || leftover.stray > HBI_JPEG_STRAY_BYTES_ALLOWED)
        return verifies(jpeg, hbi_jpeg_is_in_step);
    return leftover.stray == leftover.count || verifies(jpeg, hbi_jpeg_ends_before_zeros);
}

void hbi_jpeg_check_last_scan(j_decompress_ptr jpeg, hbi_jpeg_leftover leftover, bool is_lossless) {
    hbi_decoder *decoder = hbi_jpeg_failure_of(jpeg)->decoder;
    bool has_end = reaches_end_marker(decoder, leftover.marker);
    if (!is_whole(jpeg, leftover, has_end, is_lossless)) {
        hbi_jpeg_meet_damage(jpeg->err, RUNS_ON);
    } else if (!decoder->findings || !decoder->findings->is_salvaged) {
        note_padding(jpeg, leftover);
        if (!has_end)
            hbi_decoder_note(decoder, leftover.marker ? "stray bytes after a scan"
                                                      : "its end marker is missing");
    }
    hbi_jpeg_end_here(jpeg);
}
