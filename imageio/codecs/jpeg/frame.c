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

static hbi_plane_colours colours_of(j_decompress_ptr jpeg) {
    switch (jpeg->jpeg_color_space) {
    case JCS_GRAYSCALE: return HBI_PLANES_GREY;
    case JCS_RGB: return HBI_PLANES_RGB;
    case JCS_CMYK: return HBI_PLANES_CMYK;
    case JCS_YCCK: return HBI_PLANES_YCCK;
    default: return HBI_PLANES_YCBCR;
    }
}

/* Adobe's files, which are nearly all, store 255 for no ink. Pillow assumes that all do. */
bool hbi_jpeg_inverts_inks(j_decompress_ptr jpeg) {
    return jpeg->out_color_space == JCS_CMYK && !jpeg->saw_Adobe_marker &&
           hbi_jpeg_failure_of(jpeg)->decoder->reading != HBI_READ_AS_PILLOW;
}

/* libjpeg takes a plane's table when its first scan begins. One with no scan has only zeros. */
static hbi_plane plane_of(const jpeg_component_info *component, bool is_alone) {
    hbi_plane plane = {is_alone ? 1 : component->h_samp_factor,
                       is_alone ? 1 : component->v_samp_factor};
    for (int k = 0; k < DCTSIZE2; k++)
        plane.steps[k] = component->quant_table ? component->quant_table->quantval[k] : 1;
    return plane;
}

static bool has_fractional_sampling(j_decompress_ptr jpeg) {
    for (int i = 0; i < jpeg->num_components; i++)
        if (jpeg->max_h_samp_factor % jpeg->comp_info[i].h_samp_factor != 0 ||
            jpeg->max_v_samp_factor % jpeg->comp_info[i].v_samp_factor != 0)
            return true;
    return false;
}

bool hbi_jpeg_describe_frame(j_decompress_ptr jpeg, hbi_frame *frame) {
    if (jpeg->data_precision != 8 || has_fractional_sampling(jpeg))
        return false;
    bool is_alone = jpeg->num_components == 1;
    *frame = (hbi_frame){
        .width = (int)jpeg->image_width,
        .height = (int)jpeg->image_height,
        .mcu_width = DCTSIZE * (is_alone ? 1 : jpeg->max_h_samp_factor),
        .mcu_height = DCTSIZE * (is_alone ? 1 : jpeg->max_v_samp_factor),
        .colours = colours_of(jpeg),
        .inverts_inks = hbi_jpeg_inverts_inks(jpeg),
        .plane_count = jpeg->num_components,
    };
    frame->mcu_columns = howmany(frame->width, frame->mcu_width);
    frame->mcu_rows = howmany(frame->height, frame->mcu_height);
    for (int i = 0; i < jpeg->num_components; i++)
        frame->planes[i] = plane_of(&jpeg->comp_info[i], is_alone);
    return true;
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
