/* Refuses an input that its output is to replace, if part of it would be lost with it. None
 * refuses unless the options have `replaces_input`. */
#ifndef IMAGEIO_IN_PLACE_H
#define IMAGEIO_IN_PLACE_H

#include "decoder.h"

/* Names something that no output will get, as in "its gain map". Only the first counts. */
void hbi_lose(hbi_decoder *decoder, const char *format, ...) HBC_PRINTF(2, 3);
/* Fails if there is such a thing. Opening a decoder ends with this check. */
bool hbi_check_nothing_lost(const hbi_decoder *decoder, hbc_error *error);
/* For work that drops alpha, and may round 16 bits to 8. */
bool hbi_accept_plain_samples(hbi_decoder *decoder, bool loses_depth);
/* Reads the rest of the source, which follows the picture. A few fields become the metadata's
 * trailer. */
bool hbi_check_appended_data(hbi_decoder *decoder);

#endif
