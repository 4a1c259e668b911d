/* What the reconstruction of JPEG pixels shares with the rest of the pipelines, and with check/. */
#ifndef HBI_RECONSTRUCT_H
#define HBI_RECONSTRUCT_H

#include "hbimage_reconstruction.h"

/* Binds the input `cosines` of jpeg_idct.hb. */
extern const hbc_binding jpeg_cosines;

/* The inputs `steps` and `largest` of jpeg_idct.hb. */
typedef struct {
    int16_t steps[HBI_BLOCK_SIZE], largest[HBI_BLOCK_SIZE];
} Quantiser;

/* No step may be over INT16_MAX. */
Quantiser quantiser_for(const uint16_t *steps);
hbc_array block_array(int16_t *numbers);

void release_reconstruction(hbi_worker *worker);

#endif
