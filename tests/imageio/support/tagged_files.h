/* Puts metadata into files and finds it there, byte by byte. Blobs last until the test ends. */
#ifndef TESTS_TAGGED_FILES_H
#define TESTS_TAGGED_FILES_H

#include "metadata/metadata.h"

#define NOTHING ((hbi_blob){0})
/* Of a string literal, which may hold zeros. */
#define BYTES(text) ((hbi_blob){(uint8_t *)(text), sizeof(text) - 1})
#define JOINED(...) joined((hbi_blob[]){__VA_ARGS__}, HBC_COUNT(((hbi_blob[]){__VA_ARGS__})))
/* As big-endian integers of 4 bytes. */
#define WORDS(...) words((uint32_t[]){__VA_ARGS__}, HBC_COUNT(((uint32_t[]){__VA_ARGS__})))

hbi_blob joined(const hbi_blob *parts, size_t count);
hbi_blob words(const uint32_t *numbers, size_t count);
hbi_blob string_blob(const char *text);
hbi_blob file_blob(const char *path);
hbi_blob deflated(hbi_blob bytes);
bool holds(hbi_blob whole, hbi_blob part);

/* Straight after the header, or just before the end. */
void add_chunk(const char *path, const char *name, hbi_blob body, bool after_pixels);
/* Straight after the start marker. */
void add_segment(const char *path, int marker, hbi_blob body);
/* ImageMagick's form of metadata, as the body of a tEXt chunk. */
hbi_blob raw_profile(const char *type, hbi_blob bytes);

/* With these attributes and elements in its description, and the prefixes of tiff, exif, photoshop,
 * dc and xmp declared. */
hbi_blob xmp_with(const char *attributes, const char *elements);

enum { EXIF_TEXT = 2, EXIF_SHORT = 3, EXIF_LONG = 4, EXIF_FRACTION = 5, EXIF_BYTES = 7 };

/* A list of these ends with a tag of 0. */
typedef struct exif_field {
    int tag, type;
    hbi_blob value;                     /* big-endian */
    const struct exif_field *directory; /* what the field points to, in place of a value */
    bool points_to_value;               /* it holds only the value's offset */
} exif_field;

#define FIELDS(...) ((const exif_field[]){__VA_ARGS__, {0}})

/* `preview`, unless NULL, is the second directory. */
hbi_blob exif_of(const exif_field *fields, const exif_field *preview);
/* Where the values of a tag are, in any directory of big-endian EXIF. */
const uint8_t *exif_value(hbi_blob exif, int tag, int type);

/* Writes the picture in the format of the path, with that EXIF and XMP. Either may be empty. */
void save_tagged(const char *path, hbi_image picture, hbi_blob exif, hbi_blob xmp);
/* The file's bytes from the start of its EXIF on. */
hbi_blob exif_in(const char *path);

#endif
