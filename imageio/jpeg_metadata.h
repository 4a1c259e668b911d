/* The metadata in a JPEG's segments. Reading the header and writing may escape. */
#ifndef IMAGEIO_JPEG_METADATA_H
#define IMAGEIO_JPEG_METADATA_H

#include "jpeg_failure.h"
#include "metadata_rules.h"

/* Start from {0}. */
typedef struct {
    hbi_decoder *decoder;
    uint8_t *segment;                      /* the one being read */
    hbi_blob profile_parts[UINT8_MAX + 1]; /* by their numbers, which start from 1 */
    int part_count;
    bool is_profile_broken;
} hbi_jpeg_segments;

/* As jpeg_read_header, and fills in the decoder's metadata. */
void hbi_jpeg_read_header(j_decompress_ptr jpeg, hbi_jpeg_segments *segments, hbi_decoder *decoder);
/* For a second reading of the file, which passes over the metadata. */
void hbi_jpeg_reread_header(j_decompress_ptr jpeg);
void hbi_jpeg_release_segments(hbi_jpeg_segments *segments);

/* The most bytes of that kind that a file can hold. */
size_t hbi_jpeg_room_for(hbi_metadata_kind kind);
/* Between jpeg_set_defaults and jpeg_start_compress. */
void hbi_jpeg_set_resolution(j_compress_ptr jpeg, const hbi_image *image);
/* Straight after jpeg_start_compress. There must be room for all of it. */
void hbi_jpeg_write_metadata(j_compress_ptr jpeg, const hbi_image *image);

#endif
