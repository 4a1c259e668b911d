/* Reads and writes the metadata in a JPEG's segments.
 *
 * libjpeg can save segments itself, but it saves every one, however many a file has. */
#include "codecs/jpeg/jpeg.h"

#include <jerror.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    APP1 = JPEG_APP0 + 1,
    APP2 = JPEG_APP0 + 2,
    APP13 = JPEG_APP0 + 13,
    APP14 = JPEG_APP0 + 14,
    APP15 = JPEG_APP0 + 15,
    LENGTH_SIZE = 2,
};

/* JFIF's units. */
enum { NO_UNIT, PER_INCH, PER_CENTIMETRE };

/* Reading */

static void keep_profile_part(j_decompress_ptr jpeg, size_t size) {
    hbi_jpeg_segments *segments = jpeg->client_data;
    int number = segments->segment[HBI_JPEG_PART_HEADER - 2],
        count = segments->segment[HBI_JPEG_PART_HEADER - 1];
    hbi_blob *part = &segments->profile_parts[number];
    if (number < 1 || number > count || part->bytes ||
        (segments->part_count && segments->part_count != count)) {
        segments->is_profile_broken = true;
        return;
    }
    segments->part_count = count;
    if (!hbi_blob_set(part, segments->segment + HBI_JPEG_PART_HEADER, size - HBI_JPEG_PART_HEADER,
                      hbi_jpeg_failure_of(jpeg)->error))
        hbi_jpeg_escape(jpeg->err);
}

static void keep(j_decompress_ptr jpeg, hbi_metadata_kind kind, size_t start, size_t size) {
    hbi_jpeg_segments *segments = jpeg->client_data;
    if (!hbi_take_metadata(segments->decoder, kind, segments->segment + start, size - start,
                           hbi_jpeg_failure_of(jpeg)->error))
        hbi_jpeg_escape(jpeg->err);
}

static void keep_extra(j_decompress_ptr jpeg, int marker, hbi_blob body) {
    hbi_jpeg_segments *segments = jpeg->client_data;
    if (!hbi_jpeg_take_extra(segments->decoder, marker, body, hbi_jpeg_failure_of(jpeg)->error))
        hbi_jpeg_escape(jpeg->err);
}

static size_t take_size(j_decompress_ptr jpeg) {
    uint8_t length[LENGTH_SIZE];
    hbi_jpeg_take_bytes(jpeg, length, sizeof length);
    return MAX((length[0] << 8 | length[1]) - LENGTH_SIZE, 0);
}

static bool starts_with(const uint8_t *bytes, size_t size, const char *prefix) {
    return size > strlen(prefix) && memcmp(bytes, prefix, strlen(prefix) + 1) == 0;
}

static boolean read_segment(j_decompress_ptr jpeg) {
    hbi_jpeg_segments *segments = jpeg->client_data;
    size_t size = take_size(jpeg);
    if (!segments->segment)
        segments->segment =
            jpeg->mem->alloc_large((j_common_ptr)jpeg, JPOOL_IMAGE, HBI_JPEG_MAX_SEGMENT);
    const uint8_t *bytes = segments->segment;
    hbi_jpeg_take_bytes(jpeg, segments->segment, size);
    int marker = jpeg->unread_marker;
    if (marker == APP2 && size >= HBI_JPEG_PART_HEADER &&
        starts_with(bytes, size, HBI_PROFILE_PREFIX))
        keep_profile_part(jpeg, size);
    else if (marker == APP1 && size >= sizeof HBI_EXIF_PREFIX &&
             starts_with(bytes, size, HBI_EXIF_PREFIX))
        keep(jpeg, HBI_EXIF, sizeof HBI_EXIF_PREFIX, size);
    else if (marker == APP1 && starts_with(bytes, size, HBI_XMP_PREFIX))
        keep(jpeg, HBI_XMP, sizeof HBI_XMP_PREFIX, size);
    else
        keep_extra(jpeg, marker, (hbi_blob){segments->segment, size});
    return TRUE;
}

/* The output's header may have been written by now. */
static boolean refuse_late_segment(j_decompress_ptr jpeg) {
    hbi_jpeg_failure *failure = hbi_jpeg_failure_of(jpeg);
    hbi_jpeg_segments *segments = jpeg->client_data;
    hbi_record_loss(segments->decoder, "metadata that follows its pixels");
    hbi_check_nothing_lost(segments->decoder, failure->error);
    hbi_jpeg_escape(jpeg->err);
    return FALSE;
}

/* libjpeg needs to read APP0 and APP14 itself, and saves them if asked. */
static void handle_all_segments(j_decompress_ptr jpeg, jpeg_marker_parser_method handler) {
    jpeg_set_marker_processor(jpeg, JPEG_COM, handler);
    for (int marker = APP1; marker <= APP15; marker++)
        if (marker != APP14)
            jpeg_set_marker_processor(jpeg, marker, handler);
}

static void read_all_segments(j_decompress_ptr jpeg, hbi_decoder *decoder) {
    handle_all_segments(jpeg, read_segment);
    jpeg_save_markers(jpeg, JPEG_APP0, HBI_JPEG_MAX_SEGMENT);
    jpeg_save_markers(jpeg, APP14, HBI_JPEG_MAX_SEGMENT);
    jpeg_read_header(jpeg, TRUE);
    handle_all_segments(jpeg, refuse_late_segment);
    for (jpeg_saved_marker_ptr saved = jpeg->marker_list; saved; saved = saved->next)
        keep_extra(jpeg, saved->marker, (hbi_blob){saved->data, saved->data_length});
    if (!hbi_jpeg_check_extended_xmp(decoder, hbi_jpeg_failure_of(jpeg)->error))
        hbi_jpeg_escape(jpeg->err);
}

static void read_usual_segments(j_decompress_ptr jpeg, hbi_decoder *decoder) {
    jpeg_set_marker_processor(jpeg, APP1, read_segment);
    jpeg_set_marker_processor(jpeg, APP2, read_segment);
    if (hbi_wants_metadata(decoder, HBI_PHOTOSHOP))
        jpeg_set_marker_processor(jpeg, APP13, read_segment);
    jpeg_read_header(jpeg, TRUE);
    /* Any between the scans are skipped. */
    jpeg_save_markers(jpeg, APP1, 0);
    jpeg_save_markers(jpeg, APP2, 0);
    jpeg_save_markers(jpeg, APP13, 0);
}

static hbi_resolution resolution_of(j_decompress_ptr jpeg) {
    int unit = jpeg->density_unit;
    return hbi_resolution_from(jpeg->X_density, jpeg->Y_density,
                               unit == PER_CENTIMETRE ? HBI_CENTIMETRES_AN_INCH : unit == PER_INCH);
}

/* 255 full parts are within HBI_MAX_METADATA_SIZE. */
static void join_profile(j_decompress_ptr jpeg, hbi_jpeg_segments *segments) {
    const hbi_blob *parts = segments->profile_parts;
    size_t size = 0;
    for (int i = 1; i <= segments->part_count; i++) {
        segments->is_profile_broken = segments->is_profile_broken || !parts[i].bytes;
        size += parts[i].size;
    }
    if (segments->is_profile_broken)
        hbi_note_broken_metadata(segments->decoder, HBI_PROFILE);
    if (segments->is_profile_broken || size == 0)
        return;
    uint8_t *next = malloc(size);
    if (!next) {
        ERREXIT1(jpeg, JERR_OUT_OF_MEMORY, 0);
        return;
    }
    segments->decoder->metadata.profile = (hbi_blob){next, size};
    for (int i = 1; i <= segments->part_count; i++)
        next = mempcpy(next, parts[i].bytes, parts[i].size);
}

void hbi_jpeg_read_header(j_decompress_ptr jpeg, hbi_jpeg_segments *segments,
                          hbi_decoder *decoder) {
    segments->decoder = decoder;
    jpeg->client_data = segments;
    if (hbi_wants_metadata(decoder, HBI_OTHER))
        read_all_segments(jpeg, decoder);
    else
        read_usual_segments(jpeg, decoder);
    decoder->resolution = resolution_of(jpeg);
    join_profile(jpeg, segments);
    hbi_jpeg_release_segments(segments);
}

static boolean skip_segment(j_decompress_ptr jpeg) {
    jpeg->src->skip_input_data(jpeg, (long)take_size(jpeg));
    return TRUE;
}

void hbi_jpeg_reread_header(j_decompress_ptr jpeg) {
    hbi_jpeg_segments *segments = jpeg->client_data;
    handle_all_segments(jpeg, skip_segment);
    jpeg_read_header(jpeg, TRUE);
    if (hbi_wants_metadata(segments->decoder, HBI_OTHER))
        handle_all_segments(jpeg, refuse_late_segment);
}

void hbi_jpeg_release_segments(hbi_jpeg_segments *segments) {
    for (; segments->part_count > 0; segments->part_count--)
        hbi_blob_clear(&segments->profile_parts[segments->part_count]);
}

/* Writing */

static bool are_whole(double x, double y) {
    return fabs(x - round(x)) + fabs(y - round(y)) < 1e-6;
}

/* JFIF has only whole numbers, so it gets centimetres if only they are exact. */
void hbi_jpeg_set_resolution(j_compress_ptr jpeg, const hbi_image *image) {
    hbi_resolution stated = image->metadata ? image->metadata->resolution : (hbi_resolution){0};
    double x = stated.x, y = stated.y, inch = HBI_CENTIMETRES_AN_INCH;
    if (fmin(x, y) < 0.5 || fmax(x, y) > UINT16_MAX)
        return;
    bool is_metric = !stated.is_ratio && are_whole(x / inch, y / inch) && !are_whole(x, y);
    int unit = is_metric ? PER_CENTIMETRE : PER_INCH;
    jpeg->density_unit = stated.is_ratio ? NO_UNIT : unit;
    jpeg->X_density = lround(is_metric ? x / inch : x);
    jpeg->Y_density = lround(is_metric ? y / inch : y);
}

static void write_segment(j_compress_ptr jpeg, int marker, const char *prefix, size_t prefix_size,
                          hbi_blob body) {
    jpeg_write_m_header(jpeg, marker, prefix_size + body.size);
    for (size_t i = 0; i < prefix_size; i++)
        jpeg_write_m_byte(jpeg, prefix[i]);
    for (size_t i = 0; i < body.size; i++)
        jpeg_write_m_byte(jpeg, body.bytes[i]);
}

static void write_photoshop(j_compress_ptr jpeg, hbi_blob resources) {
    enum { MAX_PART = HBI_JPEG_MAX_SEGMENT - sizeof HBI_PHOTOSHOP_PREFIX };
    for (; resources.size > 0; resources = hbi_blob_after(resources, MAX_PART))
        write_segment(jpeg, APP13, HBI_PHOTOSHOP_PREFIX, sizeof HBI_PHOTOSHOP_PREFIX,
                      (hbi_blob){resources.bytes, MIN(resources.size, MAX_PART)});
}

void hbi_jpeg_write_metadata(j_compress_ptr jpeg, const hbi_image *image) {
    hbi_metadata metadata = hbi_metadata_to_write(image, HBI_FORMAT_JPEG);
    if (metadata.exif.size > 0)
        write_segment(jpeg, APP1, HBI_EXIF_PREFIX, sizeof HBI_EXIF_PREFIX, metadata.exif);
    if (metadata.xmp.size > 0)
        write_segment(jpeg, APP1, HBI_XMP_PREFIX, sizeof HBI_XMP_PREFIX, metadata.xmp);
    if (metadata.profile.size > 0)
        jpeg_write_icc_profile(jpeg, metadata.profile.bytes, metadata.profile.size);
    write_photoshop(jpeg, metadata.photoshop);
    for (hbi_extra segment; hbi_next_extra(&metadata.extras, &segment);)
        write_segment(jpeg, (uint8_t)segment.name[0], "", 0, segment.body);
}
