/* What readers do about damage. Each keeps the cause in an hbc_error of its own, since it becomes
 * the caller's error only if the picture is not salvaged. */
#ifndef IMAGEIO_DAMAGE_H
#define IMAGEIO_DAMAGE_H

#include "decoder.h"

#define HBI_ODD_ENDING "what follows its pixels is cut short or malformed"

/* Makes the cause the decoder's error, and returns false. */
bool hbi_give_up(const hbi_decoder *decoder, const hbc_error *cause);
/* Gives up unless the options ask to salvage and the fault is the file's. Otherwise it marks the
 * findings, and the reader goes on as best it can. */
bool hbi_salvage(const hbi_decoder *decoder, const hbc_error *cause);
/* Stands in for the rows from `first` on: grey, and clear if the picture has alpha. */
void hbi_fill_lost_rows(const hbi_decoder *decoder, const hbi_image *rows, int first);

#endif
