/* Refuses an input that its output is to replace, if part of it would be lost with it. All do
 * nothing unless the options have `replaces_input`. */
#ifndef IMAGEIO_IN_PLACE_H
#define IMAGEIO_IN_PLACE_H

#include "decoder.h"

/* `loss` is such as "its animation". */
bool hbi_accept_loss(const hbi_decoder *decoder, const char *loss);
/* For work that drops alpha, and may round 16 bits to 8. */
bool hbi_accept_plain_samples(const hbi_decoder *decoder, bool loses_depth);
/* Reads the rest of the source, which follows the picture. A few fields become the metadata's
 * trailer. */
bool hbi_check_appended_data(hbi_decoder *decoder);

#endif
