/* What the codecs agree on in taking metadata from a file, and in putting it into one. */
#ifndef IMAGEIO_METADATA_RULES_H
#define IMAGEIO_METADATA_RULES_H

#include "decoder.h"

/* Of each kind. */
enum { HBI_MAX_METADATA_SIZE = 16 << 20 };

/* These open EXIF and XMP in JPEG. The last zero byte of each counts. */
#define HBI_EXIF_PREFIX "Exif\0"
#define HBI_XMP_PREFIX "http://ns.adobe.com/xap/1.0/"

typedef enum { HBI_PROFILE, HBI_EXIF, HBI_XMP, HBI_PHOTOSHOP, HBI_OTHER } hbi_metadata_kind;

/* Whether EXIF and XMP go on to the output. */
bool hbi_keeps_metadata(const hbi_options *options);

/* Reading */

/* False if it would have no effect, as when the decoder has one of that kind. */
bool hbi_wants_metadata(hbi_decoder *decoder, hbi_metadata_kind kind);
/* Leaves a note if it is too large. */
bool hbi_metadata_fits(hbi_decoder *decoder, hbi_metadata_kind kind, size_t size);
void hbi_note_broken_metadata(hbi_decoder *decoder, hbi_metadata_kind kind);
/* Copies it, if it is wanted and fits. EXIF may have its prefix. Photoshop's resources may come in
 * parts. */
bool hbi_take_metadata(hbi_decoder *decoder, hbi_metadata_kind kind, const uint8_t *bytes,
                       size_t size, hbc_error *error);
/* The same, for what is HBI_OTHER. */
bool hbi_take_extra(hbi_decoder *decoder, hbi_extra extra, hbc_error *error);

/* Writing */

/* A view of the image's metadata, empty if it has none. Outside PNG, the profile may be the implied
 * one. It lacks one for other channels than the file's, which would make the file invalid. */
hbi_metadata hbi_metadata_to_write(const hbi_image *image, hbi_format format);
/* Fails if some metadata is too large for the format, or if the output replaces the input and
 * cannot hold it all. `image` has the channels of the file. */
bool hbi_check_metadata_held(const hbi_image *image, const hbi_options *options, hbc_error *error);

#endif
