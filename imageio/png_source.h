/* Feeds libpng only the chunks that the pixels need, so that no other can stand in their way. The
 * rest are checked here, and metadata is taken from them. */
#ifndef IMAGEIO_PNG_SOURCE_H
#define IMAGEIO_PNG_SOURCE_H

#include "decoder.h"

/* Start from {0}, with the first two set. */
typedef struct {
    hbi_decoder *decoder;
    hbc_error *error;
    bool has_begun, has_reached_pixels;
    uint8_t header[8];  /* the signature, and then each chunk's length and name */
    size_t header_left; /* these two are yet to be handed over */
    size_t body_left;
    size_t ahead; /* of the source, in the copy that looks ahead */

    /* IDAT chunks are handed over in pieces, and libpng leaves their checksums alone. */
    int64_t data_start; /* the place of the first */
    bool is_in_data;    /* within such a chunk */
    size_t data_left;   /* of it, after the current piece */
    uint32_t checksum;  /* of it, so far */
    bool has_bad_data;  /* one has had a bad checksum */
} hbi_png_source;

bool hbi_png_source_read(hbi_png_source *feed, uint8_t *bytes, size_t count);
/* Once the header is read, takes any EXIF and XMP that follow the pixels. */
void hbi_png_source_look_ahead(hbi_png_source *feed);
/* After the last row: reads what libpng left of the IDAT chunk. False if the file ends first. */
bool hbi_png_source_end_data(hbi_png_source *feed);
/* Then reads the remaining chunks. False if they do not lead to a whole IEND. */
bool hbi_png_source_end_file(hbi_png_source *feed);

#endif
