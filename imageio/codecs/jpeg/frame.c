#include "codecs/jpeg/jpeg.h"

#include <sys/param.h>

/* The field changed its name in version 7 of the library. */
int hbi_jpeg_block_size(const jpeg_component_info *component) {
#if JPEG_LIB_VERSION >= 70
    return component->DCT_h_scaled_size;
#else
    return component->DCT_scaled_size;
#endif
}

/* No public field says so, but its blocks are single samples. */
bool hbi_jpeg_is_lossless(j_decompress_ptr jpeg) {
    return hbi_jpeg_block_size(jpeg->comp_info) == 1;
}

int64_t hbi_jpeg_buffer_size(j_decompress_ptr jpeg) {
    int64_t blocks = 0;
    for (int i = 0; i < jpeg->num_components; i++)
        blocks += (int64_t)jpeg->comp_info[i].width_in_blocks * jpeg->comp_info[i].height_in_blocks;
    return blocks * (int64_t)(hbi_jpeg_is_lossless(jpeg) ? sizeof(JCOEF) : sizeof(JBLOCK));
}

/* How many reduced pixels a sample spans. libjpeg reduces subsampled colour less, but only by a
 * power of two that suits both directions: 4:2:0 gives 1, and 4:1:1 gives 4. */
static int coarseness_of(j_decompress_ptr jpeg, const jpeg_component_info *component) {
    int across = jpeg->max_h_samp_factor / component->h_samp_factor;
    int down = jpeg->max_v_samp_factor / component->v_samp_factor;
    return MAX(across, down) / (across % 2 == 0 && down % 2 == 0 ? 2 : 1);
}

/* Leaves twice the final size or more, so that the resize still has detail to filter, and colour
 * no coarser than the final size. The other multiples of 1/8 have no fast inverse transform. */
int hbi_jpeg_reduction(j_decompress_ptr jpeg, double shrink) {
    int margin = 2;
    for (int i = 0; i < jpeg->num_components; i++)
        margin = MAX(margin, coarseness_of(jpeg, &jpeg->comp_info[i]));
    int reduction = hbi_jpeg_is_lossless(jpeg) ? 1 : DCTSIZE;
    while (reduction > 1 && shrink < margin * reduction)
        reduction /= 2;
    return reduction;
}
