/* Converts pixels to sRGB, through Little CMS, from whatever their file says that they are. Start
 * from {0}. It keeps its transform for as long as pictures have the same colour space. */
#ifndef IMAGEIO_CONVERTER_H
#define IMAGEIO_CONVERTER_H

#include "decoder.h"

typedef struct {
    /* For the picture in hand. */
    bool is_active;
    bool narrows; /* it takes 16 bits, and gives 8 */

    hbi_blob profile;    /* empty for the usual press */
    uint32_t layout;     /* of the pixels, as Little CMS writes it */
    void *transform;     /* NULL if the profile is sRGB, or is of no use */
    const char *problem; /* why it is of no use */
} hbi_converter;

/* Call it between opening the decoder and starting it. It makes the decoder's metadata describe the
 * output's colour, and may set the decoder to give inks or 16 bits. A bad tag is only noted. */
bool hbi_converter_choose(hbi_converter *converter, hbi_decoder *decoder);
/* What the decoder's pixels become. */
hbi_image hbi_converted_shape(const hbi_converter *converter, hbi_image decoded);
/* Whether that has other channels or another depth. */
bool hbi_converter_reshapes(const hbi_converter *converter);
/* `to` has the converted shape. It may have rows of its own only if the converter reshapes, and
 * even then `from` is spoilt. */
void hbi_convert(const hbi_converter *converter, const hbi_image *from, const hbi_image *to);
void hbi_converter_release(hbi_converter *converter);

#endif
