/* PNG's text chunks. Other metadata hides in them under known keywords, some of it in hexadecimal,
 * as ImageMagick's "raw profiles". */
#ifndef IMAGEIO_PNG_TEXT_H
#define IMAGEIO_PNG_TEXT_H

#include "metadata_rules.h"

#define HBI_XMP_KEYWORD "XML:com.adobe.xmp"

/* Of tEXt, zTXt or iTXt. These three fail only for lack of memory. */
bool hbi_png_take_text(hbi_decoder *decoder, hbi_extra chunk, hbc_error *error);
/* Leaves `bytes` empty, with a note, if it is broken or too large. */
bool hbi_png_inflate(hbi_decoder *decoder, hbi_metadata_kind kind, hbi_blob deflated,
                     hbi_blob *bytes, hbc_error *error);
/* Gives the body of a tEXt chunk, which the caller releases. */
bool hbi_png_text_of_photoshop(hbi_blob resources, hbi_blob *body, hbc_error *error);

#endif
