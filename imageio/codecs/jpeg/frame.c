#include "codecs/jpeg/jpeg.h"

#include <sys/param.h>

/* No public field says so, but its blocks are single samples. The field for their size changed its
 * name in version 7 of the library. */
bool hbi_jpeg_is_lossless(j_decompress_ptr jpeg) {
#if JPEG_LIB_VERSION >= 70
    return jpeg->comp_info->DCT_h_scaled_size == 1;
#else
    return jpeg->comp_info->DCT_scaled_size == 1;
#endif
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
        .is_progressive = jpeg->progressive_mode,
        .plane_count = jpeg->num_components,
    };
    frame->mcu_columns = howmany(frame->width, frame->mcu_width);
    frame->mcu_rows = howmany(frame->height, frame->mcu_height);
    for (int i = 0; i < jpeg->num_components; i++)
        frame->planes[i] = plane_of(&jpeg->comp_info[i], is_alone);
    return true;
}
