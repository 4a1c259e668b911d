/* Gives clear pixels the colours of the visible ones nearby, which is known as alpha bleeding. The
 * denoiser then sees neither what was hidden there, nor an edge. */
#ifndef HBI_DENOISE_BLEED_H
#define HBI_DENOISE_BLEED_H

#include "hbcore_device.h"
#include "hbimage_filters.h"

enum { BLEED_REACH = 12 };

/* Scratch rows, on the device if the picture is. Start from {0}. */
typedef struct {
    hbc_array rows;
    int64_t size; /* in bytes */
    hbc_device *device;
} Bled;

/* Pixels on the device are not looked at. */
bool may_have_clear_pixels(const hbc_array *rows);
/* Makes the picture's rows in `span`. `in` must have those within BLEED_REACH of them. Release the
 * result even if this fails. */
bool bleed(hbi_worker *worker, const hbc_array *in, hbc_span span, Bled *bled, hbc_error *error);
void release_bled(hbi_worker *worker, Bled *bled);

#endif
