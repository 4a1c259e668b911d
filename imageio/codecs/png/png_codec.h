/* PNG, through libpng, which leaves the pixels of most files to fast_path.h. */
#ifndef IMAGEIO_PNG_CODEC_H
#define IMAGEIO_PNG_CODEC_H

#include "codecs/codecs.h"
#include "codecs/png/fast_path.h"

#include <png.h>

/* Feeds libpng only the chunks that the pixels need, so that no other can stand in their way. The
 * rest are checked here, and metadata is taken from them. */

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
/* Once the header is read, gives the IDAT chunks for the fast path. If that gets to their end, the
 * second call goes there too, and libpng can read no more. */
hbi_png_chunks hbi_png_source_chunks(const hbi_png_source *feed);
bool hbi_png_source_pass_chunks(hbi_png_source *feed, const hbi_png_chunks *chunks);
/* After the last row: reads what libpng left of the IDAT chunk. False if the file ends first. */
bool hbi_png_source_end_data(hbi_png_source *feed);
/* Then reads the remaining chunks. False if they do not lead to a whole IEND. */
bool hbi_png_source_end_file(hbi_png_source *feed);

/* How the fast path's rows become the decoder's. */

typedef struct {
    hbi_png_storage stored;
    bool is_looked_up;
    uint8_t pixels[PNG_MAX_PALETTE_LENGTH][4]; /* for each stored value, if so */
    bool rounds;                               /* 16 bits to 8, rather than cutting them */
} hbi_png_samples;

/* Call it before libpng is given its transforms. False if one colour is to become transparent,
 * which is left to libpng. */
bool hbi_png_describe_samples(hbi_png_samples *samples, const hbi_decoder *decoder, png_structp png,
                              png_infop info);
void hbi_png_convert_row(const hbi_png_samples *samples, const uint8_t *from, const hbi_image *to);

/* Checks a PNG's pixels against zlib's checksum. libpng does not say whether it got that far. */

typedef enum {
    HBI_PNG_SOUND,
    HBI_PNG_CUT,     /* sound as far as the data goes, which is not to the checksum's end */
    HBI_PNG_UNSOUND, /* or it cannot be read again */
} hbi_png_verdict;

/* Inflates the IDAT chunks that begin at `start` once more, and leaves the source where it was. */
hbi_png_verdict hbi_png_verify(hbi_source *source, int64_t start);

/* The metadata in a PNG's chunks. libpng's own calls for these differ by version in what they
 * refuse, and in whether that ends the picture. */

/* These take ancillary chunks. A name has four letters, and no zero byte. */
bool hbi_png_may_follow_pixels(const char *name, const hbi_options *options);
bool hbi_png_wants_chunk(hbi_decoder *decoder, const char *name, size_t size);
/* Takes the body of a chunk that is wanted. This fails only for lack of memory. */
bool hbi_png_take_chunk(hbi_decoder *decoder, const char *name, hbi_blob body, hbc_error *error);
/* Takes the bKGD chunk, if libpng was fed one. That may be an index, which only libpng can look up.
 */
void hbi_png_take_background(hbi_decoder *decoder, png_structp png, png_infop info);

/* Call this straight after png_write_info. It sets libpng's jump for itself. */
bool hbi_png_write_metadata(png_structp png, const hbi_image *image, hbc_error *error);

/* PNG's text chunks. Other metadata hides in them under known keywords, some of it in hexadecimal,
 * as ImageMagick's "raw profiles". */

#define HBI_XMP_KEYWORD "XML:com.adobe.xmp"

/* The first takes a tEXt, zTXt or iTXt chunk. These three fail only for lack of memory. */
bool hbi_png_take_text(hbi_decoder *decoder, hbi_extra chunk, hbc_error *error);
/* Leaves `bytes` empty, with a note, if it is broken or too large. */
bool hbi_png_inflate(hbi_decoder *decoder, hbi_metadata_kind kind, hbi_blob deflated,
                     hbi_blob *bytes, hbc_error *error);
/* Gives the body of a tEXt chunk, which the caller releases. */
bool hbi_png_text_of_photoshop(hbi_blob resources, hbi_blob *body, hbc_error *error);
/* Takes HBI_PNG_COPYRIGHT or one of the others. */
const char *hbi_png_rights_keyword(int which);

/* This is `strip` of hbi_reader. */
size_t hbi_png_strip(hbi_blob file);

#endif
