/* libwebp decodes a whole picture at once, and EXIF follows the pixels, so the file is held too.
 * Its scaling goes unused: that averages boxes over a rounded size, and saves little time. */
#include "codecs/webp/webp.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <webp/decode.h>
#include <webp/demux.h>

/* The lossy coder ends with a few bytes that the decoder does not need, and may count padding in.
 */
enum { MOST_BYTES_MISSING = 4, MOST_BYTES_UNUSED = 8 };

typedef struct {
    hbi_webp_file file;
    hbc_error cause;
    WebPDemuxer *demuxer;
    WebPIterator frame;
    hbi_image whole;
    int next_row;
} webp_state;

static bool is_lossless(const WebPIterator *frame) {
    enum { LOSSLESS = 2 };
    WebPBitstreamFeatures features = {0};
    WebPGetFeatures(frame->fragment.bytes, frame->fragment.size, &features);
    return features.format == LOSSLESS;
}

static bool find_first_frame(hbi_decoder *decoder, webp_state *state) {
    const hbi_webp_file *file = &state->file;
    WebPDemuxState reached = WEBP_DEMUX_PARSE_ERROR;
    state->demuxer = WebPDemuxPartial(&(WebPData){file->bytes, file->size}, &reached);
    if (file->is_short && (reached == WEBP_DEMUX_DONE || file->missing > MOST_BYTES_MISSING))
        hbc_fail(&state->cause, HBC_ERROR_DATA, HBI_TRUNCATED);
    else if (reached != WEBP_DEMUX_DONE && !file->is_short)
        hbc_fail(&state->cause, HBC_ERROR_DATA, "bad WebP: its headers are corrupt");
    if (!state->demuxer || !WebPDemuxGetFrame(state->demuxer, 1, &state->frame) ||
        state->frame.width < 1 || state->frame.height < 1) {
        hbc_fail(&state->cause, HBC_ERROR_DATA, "%s",
                 file->is_short ? HBI_TRUNCATED : "bad WebP: it holds no picture");
        return hbi_give_up(decoder, &state->cause);
    }
    if (file->is_short && is_lossless(&state->frame))
        hbc_fail(&state->cause, HBC_ERROR_DATA, HBI_TRUNCATED);
    if (file->frames > 1)
        hbi_decoder_note(decoder, "it is animated, and only its first frame is used");
    return state->cause.status == HBC_OK || hbi_salvage(decoder, &state->cause);
}

static bool take_chunk(hbi_decoder *decoder, const char *name, hbi_metadata_kind kind) {
    const webp_state *state = decoder->state;
    WebPChunkIterator found;
    if (!WebPDemuxGetChunk(state->demuxer, name, 1, &found))
        return true;
    bool taken =
        hbi_take_metadata(decoder, kind, found.chunk.bytes, found.chunk.size, decoder->error);
    WebPDemuxReleaseChunkIterator(&found);
    return taken;
}

/* The frame's VP8 chunk comes after any chunk of alpha. */
static int quality_of(WebPData frame) {
    enum { HEADER_SIZE = 8 };
    size_t at = 0;
    while (at + HEADER_SIZE <= frame.size && memcmp(frame.bytes + at, "VP8 ", 4) != 0) {
        uint32_t size = 0;
        memcpy(&size, frame.bytes + at + 4, sizeof size);
        at += HEADER_SIZE + roundup((size_t)le32toh(size), 2);
    }
    at = MIN(at + HEADER_SIZE, frame.size);
    return hbi_webp_quality_of(frame.bytes + at, frame.size - at);
}

static bool keep_coding(hbi_decoder *decoder, const webp_state *state) {
    const hbi_webp_file *file = &state->file;
    hbi_coding *coding = &decoder->metadata.coding;
    if (file->frames > 1)
        hbi_record_loss(decoder, "the frames of its animation");
    if (is_lossless(&state->frame))
        *coding = (hbi_coding){HBI_FORMAT_WEBP, .is_lossless = true};
    else if (decoder->options->replaces_input)
        *coding = (hbi_coding){HBI_FORMAT_WEBP, .quality = quality_of(state->frame.fragment)};
    return hbi_check_appended_data(decoder, &(hbi_previews){0});
}

enum { FILE_HEADER_SIZE = 12, NAME_SIZE = 4, CHUNK_HEADER_SIZE = 8 };

/* Records what libwebp passes over and no output gets: unknown chunks, and second ones of a kind.
 * The rest of the metadata must have been taken. */
static void find_losses(hbi_decoder *decoder, hbi_blob file) {
    static const char for_pixels[] = "VP8X,VP8 ,VP8L,ALPH,ANIM,ANMF";
    const hbi_metadata *metadata = &decoder->metadata;
    int unexplained =
        -((metadata->profile.size > 0) + (metadata->exif.size > 0) + (metadata->xmp.size > 0));
    hbi_blob rest = hbi_blob_after(file, FILE_HEADER_SIZE);
    while (rest.size >= CHUNK_HEADER_SIZE) {
        uint32_t stored;
        memcpy(&stored, rest.bytes + NAME_SIZE, sizeof stored);
        size_t size = le32toh(stored);
        unexplained += size > 0 && !memmem(for_pixels, strlen(for_pixels), rest.bytes, NAME_SIZE);
        rest = hbi_blob_after(rest, CHUNK_HEADER_SIZE + roundup(size, 2));
    }
    if (unexplained > 0)
        hbi_record_loss(decoder, "a chunk that is not standard");
}

static bool open_webp(hbi_decoder *decoder) {
    webp_state *state = decoder->state;
    if (!hbi_webp_read_file(decoder, &state->file) || !find_first_frame(decoder, state) ||
        !keep_coding(decoder, state))
        return false;
    decoder->width = (int)WebPDemuxGetI(state->demuxer, WEBP_FF_CANVAS_WIDTH);
    decoder->height = (int)WebPDemuxGetI(state->demuxer, WEBP_FF_CANVAS_HEIGHT);
    /* The canvas of an animation is clear around its first frame. */
    bool is_covered =
        state->frame.width == decoder->width && state->frame.height == decoder->height;
    decoder->channels = is_covered && !state->frame.has_alpha ? 3 : 4;
    bool taken = take_chunk(decoder, "ICCP", HBI_PROFILE) &&
                 take_chunk(decoder, "EXIF", HBI_EXIF) && take_chunk(decoder, "XMP ", HBI_XMP);
    find_losses(decoder, (hbi_blob){state->file.bytes, state->file.size});
    return taken;
}

/* For lossless data, which alpha is too, libwebp has a copy of its own. */
static int64_t memory_needed(const hbi_decoder *decoder, const webp_state *state) {
    enum { COPY_PIXEL_SIZE = 4 };
    bool has_copy = is_lossless(&state->frame) || state->frame.has_alpha;
    int pixel_size = decoder->channels + (has_copy ? COPY_PIXEL_SIZE : 0);
    return (int64_t)decoder->width * decoder->height * pixel_size + (int64_t)state->file.size;
}

/* The demuxer has checked that it lies within the canvas. */
static hbi_image area_of(const WebPIterator *frame, const hbi_image *canvas) {
    hbi_image area = hbi_rows(canvas, frame->y_offset, frame->height);
    area.pixels += (ptrdiff_t)frame->x_offset * area.channels;
    area.width = frame->width;
    return area;
}

/* A download or copy that broke off may leave the rest of the file as zeros, which libwebp decodes
 * without complaint. A blank picture ends in zeros too, but needs them all. */
static bool is_done_before_its_zeros(WebPIDecoder *incremental, WebPData data) {
    static const uint8_t zeros[128] = {0};
    if (data.size <= sizeof zeros)
        return false;
    size_t before = data.size - sizeof zeros;
    return memcmp(data.bytes + before, zeros, sizeof zeros) == 0 &&
           WebPIUpdate(incremental, data.bytes, before) == VP8_STATUS_OK;
}

/* Bytes lost or gained in the middle give a file an odd ending too. Its picture then ends anywhere.
 */
static bool is_done_before_its_end(WebPIDecoder *incremental, WebPData data) {
    return data.size > MOST_BYTES_UNUSED &&
           WebPIUpdate(incremental, data.bytes, data.size - MOST_BYTES_UNUSED) == VP8_STATUS_OK;
}

/* No prediction within a still picture depends on the filter that smooths the edges of blocks. Much
 * shrinking does its work. */
static WebPDecoderConfig config_for(const hbi_decoder *decoder, const hbi_image *area) {
    size_t size = (area->height - 1) * area->stride + hbi_row_size(area);
    return (WebPDecoderConfig){.output = {area->channels == 4 ? MODE_RGBA : MODE_RGB,
                                          .is_external_memory = true,
                                          .u.RGBA = {area->pixels, (int)area->stride, size}},
                               .options = {.bypass_filtering = decoder->shrink >= 8}};
}

/* The incremental decoder is the one that leaves the rows before a fault. */
static VP8StatusCode decode_into(hbi_decoder *decoder, const hbi_image *area) {
    const webp_state *state = decoder->state;
    WebPData data = state->frame.fragment;
    WebPDecoderConfig config = config_for(decoder, area);
    WebPIDecoder *incremental = WebPIDecode(NULL, 0, &config);
    if (!incremental)
        return VP8_STATUS_OUT_OF_MEMORY;
    bool is_blanked = !state->file.is_odd && is_done_before_its_zeros(incremental, data);
    decoder->may_have_spare_data = is_blanked || is_done_before_its_end(incremental, data);
    bool ends_early = is_blanked || (state->file.is_odd && decoder->may_have_spare_data);
    VP8StatusCode status =
        ends_early ? VP8_STATUS_BITSTREAM_ERROR : WebPIUpdate(incremental, data.bytes, data.size);
    WebPIDelete(incremental);
    return status;
}

static bool decode_frame(hbi_decoder *decoder, webp_state *state) {
    hbi_image area = area_of(&state->frame, &state->whole);
    if (decoder->options->salvage)
        hbi_fill_lost_rows(decoder, &area, 0);
    VP8StatusCode status = decode_into(decoder, &area);
    if (status == VP8_STATUS_OK && state->file.is_odd && state->cause.status == HBC_OK)
        hbi_decoder_note(decoder, HBI_ODD_ENDING);
    if (status == VP8_STATUS_OK)
        return true;
    if (status == VP8_STATUS_OUT_OF_MEMORY)
        return hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    if (state->file.is_short)
        hbc_fail(&state->cause, HBC_ERROR_DATA, HBI_TRUNCATED);
    else
        hbc_fail(&state->cause, HBC_ERROR_DATA, "bad WebP: %s",
                 status == VP8_STATUS_SUSPENDED ? "its data ends early" : "its data is corrupt");
    return hbi_salvage(decoder, &state->cause);
}

static bool start_webp(hbi_decoder *decoder) {
    webp_state *state = decoder->state;
    hbi_image shape = hbi_decoder_shape(decoder);
    return hbi_check_memory("reading WebP", memory_needed(decoder, state), decoder->options,
                            decoder->error) &&
           hbi_image_like(&shape, shape.height, &state->whole, decoder->error) &&
           decode_frame(decoder, state);
}

static bool read_webp(hbi_decoder *decoder, const hbi_image *rows) {
    webp_state *state = decoder->state;
    hbi_image next = hbi_rows(&state->whole, state->next_row, rows->height);
    hbi_copy_rows(&next, rows, 0);
    state->next_row += rows->height;
    return true;
}

static bool finish_webp(hbi_decoder *decoder) {
    hbi_image_free(&((webp_state *)decoder->state)->whole);
    return true;
}

static void close_webp(hbi_decoder *decoder) {
    webp_state *state = decoder->state;
    WebPDemuxReleaseIterator(&state->frame);
    WebPDemuxDelete(state->demuxer);
    free(state->file.bytes);
    hbi_image_free(&state->whole);
}

const hbi_reader hbi_webp_reader = {
    sizeof(webp_state), open_webp, start_webp, read_webp, finish_webp, close_webp, hbi_webp_strip,
};
