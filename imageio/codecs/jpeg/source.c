/* Feeds libjpeg from an hbi_source, and finds the end of each scan for it.
 *
 * A file that lacks only its end marker is whole, but one that lacks coded data is not. To tell
 * them apart, the end of the file within a scan is handed over as a made-up end marker. libjpeg
 * then warns only if it needs more bits. */
#include "codecs/jpeg/jpeg.h"

#include <string.h>
#include <sys/param.h>

static const JOCTET end_marker[] = {HBI_JPEG_MARKER_PREFIX, JPEG_EOI}, zero[] = {0};

static hbi_source *source_of(j_decompress_ptr jpeg) {
    return hbi_jpeg_failure_of(jpeg)->decoder->source;
}

int hbi_jpeg_next_byte(hbi_source *source) {
    if (source->available == 0 && !hbi_source_has_more(source))
        return EOF;
    source->available--;
    return *source->next++;
}

int hbi_jpeg_next_code(hbi_source *source) {
    int code = hbi_jpeg_next_byte(source);
    while (code == HBI_JPEG_MARKER_PREFIX)
        code = hbi_jpeg_next_byte(source);
    return code;
}

static void give(j_decompress_ptr jpeg, size_t count) {
    hbi_source *source = source_of(jpeg);
    hbi_jpeg_feed_of(jpeg)->is_made_up = false;
    jpeg->src->next_input_byte = source->next;
    jpeg->src->bytes_in_buffer = count;
    source->next += count;
    source->available -= count;
}

static void make_up(j_decompress_ptr jpeg, const JOCTET *bytes, size_t count) {
    hbi_jpeg_feed_of(jpeg)->is_made_up = true;
    jpeg->src->next_input_byte = bytes;
    jpeg->src->bytes_in_buffer = count;
}

/* Puts the source where libjpeg has got to. */
static void take_back(j_decompress_ptr jpeg) {
    size_t count = hbi_jpeg_feed_of(jpeg)->is_made_up ? 0 : jpeg->src->bytes_in_buffer;
    source_of(jpeg)->next -= count;
    source_of(jpeg)->available += count;
    jpeg->src->bytes_in_buffer = 0;
}

/* Only a scan may meet the end of the file. */
static bool has_more(j_decompress_ptr jpeg) {
    hbi_jpeg_failure *failure = hbi_jpeg_failure_of(jpeg);
    hbc_error cause = {0};
    if (source_of(jpeg)->available > 0 || hbi_source_refill(source_of(jpeg), &cause))
        return true;
    if (cause.status != HBC_ERROR_DATA || !hbi_jpeg_feed_of(jpeg)->is_in_scan) {
        hbc_fail(failure->error, cause.status, "%s", cause.message);
        hbi_jpeg_escape(jpeg->err);
    }
    failure->is_cut = true;
    return false;
}

/* An arithmetic coder drops the zeros that end its data, and the decoder makes up as many as it
 * needs. Only their number shows that the file is cut. It reads two bytes ahead, and rows of MCUs
 * that are blank take a few more. */
static void give_zero(j_decompress_ptr jpeg) {
    enum { ZEROS_IN_LAST_ROW = 3, ZEROS_FOR_BLANK_ROWS = 24 };
    hbi_jpeg_feed *feed = hbi_jpeg_feed_of(jpeg);
    if (feed->zeros == 0)
        feed->most_zeros = jpeg->input_iMCU_row + 1 < jpeg->total_iMCU_rows ? ZEROS_FOR_BLANK_ROWS
                                                                            : ZEROS_IN_LAST_ROW;
    if (++feed->zeros > feed->most_zeros) {
        hbc_fail(hbi_jpeg_failure_of(jpeg)->error, HBC_ERROR_DATA, HBI_TRUNCATED);
        hbi_jpeg_escape(jpeg->err);
    }
    make_up(jpeg, zero, sizeof zero);
}

/* Half an end marker is held back, since a zero after it would make it data. */
static void give_arithmetic_data(j_decompress_ptr jpeg) {
    hbi_source *source = source_of(jpeg);
    size_t count = has_more(jpeg) ? source->available : 0;
    if (count > 0 && source->next[count - 1] == HBI_JPEG_MARKER_PREFIX)
        count--;
    if (count > 0)
        give(jpeg, count);
    else if (hbi_jpeg_next_byte(source) != EOF && has_more(jpeg))
        make_up(jpeg, end_marker, 1);
    else
        give_zero(jpeg);
}

static boolean refill(j_decompress_ptr jpeg) {
    if (jpeg->arith_code && hbi_jpeg_feed_of(jpeg)->is_in_scan)
        give_arithmetic_data(jpeg);
    else if (has_more(jpeg))
        give(jpeg, source_of(jpeg)->available);
    else /* The Huffman decoder warns if it needs a bit from beyond a marker. */
        make_up(jpeg, end_marker, sizeof end_marker);
    return TRUE;
}

static void skip(j_decompress_ptr jpeg, long count) {
    if (count <= 0)
        return;
    while ((size_t)count > jpeg->src->bytes_in_buffer) {
        count -= (long)jpeg->src->bytes_in_buffer;
        refill(jpeg);
    }
    jpeg->src->next_input_byte += count;
    jpeg->src->bytes_in_buffer -= count;
}

static void do_nothing(j_decompress_ptr jpeg) {
    (void)jpeg;
}

struct jpeg_source_mgr *hbi_jpeg_start_feed(hbi_jpeg_feed *feed) {
    *feed = (hbi_jpeg_feed){.manager = {
                                .init_source = do_nothing,
                                .fill_input_buffer = refill,
                                .skip_input_data = skip,
                                .resync_to_restart = jpeg_resync_to_restart,
                                .term_source = do_nothing,
                            }};
    return &feed->manager;
}

void hbi_jpeg_take_bytes(j_decompress_ptr jpeg, uint8_t *bytes, size_t count) {
    while (count > 0) {
        if (jpeg->src->bytes_in_buffer == 0)
            refill(jpeg);
        size_t taken = MIN(count, jpeg->src->bytes_in_buffer);
        memcpy(bytes, jpeg->src->next_input_byte, taken);
        skip(jpeg, (long)taken);
        bytes += taken;
        count -= taken;
    }
}

void hbi_jpeg_end_here(j_decompress_ptr jpeg) {
    make_up(jpeg, end_marker, sizeof end_marker);
    hbi_jpeg_feed_of(jpeg)->is_in_scan = false;
    jpeg->unread_marker = 0;
}

void hbi_jpeg_enter_scan(j_decompress_ptr jpeg) {
    hbi_jpeg_feed *feed = hbi_jpeg_feed_of(jpeg);
    take_back(jpeg);
    feed->is_in_scan = true;
    feed->scan_start = hbi_source_place(source_of(jpeg));
}

/* Moves past the next prefix, unless the available bytes have none. */
static bool pass_data(hbi_source *source, hbi_jpeg_leftover *counts) {
    const uint8_t *prefix = memchr(source->next, HBI_JPEG_MARKER_PREFIX, source->available);
    size_t count = prefix ? (size_t)(prefix - source->next) : source->available;
    for (size_t i = 0; counts && i < count; i++) {
        counts->count++;
        counts->stray += source->next[i] != 0;
    }
    count += prefix ? 1 : 0;
    source->next += count;
    source->available -= count;
    return prefix != NULL;
}

static hbi_jpeg_leftover find_end_of_scan(j_decompress_ptr jpeg, bool counts) {
    hbi_jpeg_feed *feed = hbi_jpeg_feed_of(jpeg);
    hbi_jpeg_leftover leftover = {0};
    int code = jpeg->unread_marker;
    take_back(jpeg);
    while ((code <= 0 || hbi_jpeg_is_restart(code)) && has_more(jpeg))
        if (pass_data(source_of(jpeg), counts ? &leftover : NULL))
            code = hbi_jpeg_next_code(source_of(jpeg));
    leftover.marker = hbi_jpeg_failure_of(jpeg)->is_cut ? 0 : code;
    feed->is_in_scan = false;
    jpeg->unread_marker = leftover.marker;
    /* libjpeg tells of the bytes that it dropped at restarts only when it finds a marker itself. */
    if (leftover.marker == JPEG_EOI || leftover.marker == 0)
        hbi_jpeg_end_here(jpeg);
    return leftover;
}

hbi_jpeg_leftover hbi_jpeg_leave_scan(j_decompress_ptr jpeg) {
    return find_end_of_scan(jpeg, true);
}

hbi_jpeg_leftover hbi_jpeg_skip_scan(j_decompress_ptr jpeg) {
    return find_end_of_scan(jpeg, false);
}
