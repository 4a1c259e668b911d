/* Any JPEG leaves our entropy decoder in doubt, or gives the coefficients that libjpeg gives. */
#include "entropy_oracle.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    uint64_t seed = 0;
    for (size_t i = 0; i < size; i++)
        seed = 31 * seed + bytes[i];
    hbi_entropy_decoder *decoder = hbi_entropy_new();
    assert(decoder);
    /* The second request meets whatever the first has left in the decoder. */
    if (compare_with_libjpeg(decoder, bytes, size, seed) != NOT_OURS)
        compare_with_libjpeg(decoder, bytes, size, seed + 1);
    hbi_entropy_free(decoder);
    return 0;
}
