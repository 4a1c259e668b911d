#include "reconstruct/reconstruct.h"

/* Row r has the weights of the eight frequencies in sample r. Each is 2^13 sqrt(2) times a cosine,
 * but for the last digit: libjpeg's butterflies add up factors that were rounded one by one. */
static const int16_t cosines[HBI_BLOCK_SIDE][HBI_BLOCK_SIDE] = {
    {8192, 11363, 10703, 9633, 8192, 6437, 4433, 2260},
    {8192, 9633, 4433, -2259, -8192, -11362, -10704, -6436},
    {8192, 6437, -4433, -11362, -8192, 2261, 10704, 9633},
    {8192, 2260, -10703, -6436, 8192, 9633, -4433, -11363},
    {8192, -2260, -10703, 6436, 8192, -9633, -4433, 11363},
    {8192, -6437, -4433, 11362, -8192, -2261, 10704, -9633},
    {8192, -9633, 4433, 2259, -8192, 11362, -10704, 6436},
    {8192, -11363, 10703, -9633, 8192, -6437, 4433, -2260},
};

const hbc_binding jpeg_cosines = {"cosines",
                                  {(void *)cosines,
                                   HBC_I16,
                                   2,
                                   {{HBI_BLOCK_SIDE, HBI_BLOCK_SIDE, {0, HBI_BLOCK_SIDE}},
                                    {HBI_BLOCK_SIDE, 1, {0, HBI_BLOCK_SIDE}}}}};

Quantiser quantiser_for(const uint16_t *steps) {
    Quantiser quantiser;
    for (int i = 0; i < HBI_BLOCK_SIZE; i++) {
        quantiser.steps[i] = (int16_t)steps[i];
        quantiser.largest[i] = (int16_t)(steps[i] ? INT16_MAX / steps[i] : 0);
    }
    return quantiser;
}

hbc_array block_array(int16_t *numbers) {
    return hbc_dense_array(numbers, HBC_I16, 2, (int64_t[]){HBI_BLOCK_SIDE, HBI_BLOCK_SIDE});
}
