/* Tells junk after a scan from data that the decoder left over because damage put it out of step.
 */
#ifndef IMAGEIO_JPEG_AUDIT_H
#define IMAGEIO_JPEG_AUDIT_H

#include "jpeg_source.h"

/* Reads again the Huffman codes of the scan that was just decoded, which must be the last. The
 * source is at their start, and is left anywhere. */
bool hbi_jpeg_is_in_step(j_decompress_ptr jpeg, hbi_source *source);
/* The same for a scan that zeros follow, and asks only that its codes be valid and end before
 * those. Zeros are the codes of whole MCUs too often for that to mean anything. */
bool hbi_jpeg_ends_before_zeros(j_decompress_ptr jpeg, hbi_source *source);

#endif
