#include "codecs/jpeg/jpeg.h"

#include <sys/param.h>

hbi_coding hbi_jpeg_coding_of(j_decompress_ptr jpeg) {
    hbi_coding coding = {HBI_FORMAT_JPEG, .is_progressive = jpeg->progressive_mode,
                         .is_rgb = jpeg->jpeg_color_space == JCS_RGB,
                         .component_count = jpeg->num_components};
    for (int i = 0; i < jpeg->num_components; i++) {
        const jpeg_component_info *from = &jpeg->comp_info[i];
        hbi_jpeg_component *to = &coding.components[i];
        *to = (hbi_jpeg_component){from->h_samp_factor, from->v_samp_factor,
                                   from->quant_tbl_no % NUM_QUANT_TBLS};
        /* A table may come as late as its component's scan. The finest steps then stand in. */
        const JQUANT_TBL *table = jpeg->quant_tbl_ptrs[to->table];
        for (int k = 0; k < DCTSIZE2; k++)
            to->steps[k] = table ? table->quantval[k] : 1;
    }
    return coding;
}

/* A file with a scan for each component may have more blocks than one scan of all can hold. */
static bool keeps_sampling(j_compress_ptr jpeg, const hbi_coding *coding) {
    int blocks = 0;
    for (int i = 0; i < coding->component_count; i++)
        blocks += coding->components[i].across * coding->components[i].down;
    return jpeg->num_components == coding->component_count && blocks <= C_MAX_BLOCKS_IN_MCU;
}

/* libjpeg-turbo keeps 8 times each step in 16 bits, and divides by whatever is left of a larger
 * one. This step already makes every coefficient zero. */
enum { COARSEST_STEP = UINT16_MAX / DCTSIZE };

void hbi_jpeg_code_as(j_compress_ptr jpeg, const hbi_coding *coding) {
    if (coding->is_rgb && jpeg->num_components == coding->component_count)
        jpeg_set_colorspace(jpeg, JCS_RGB);
    bool is_sampled_alike = keeps_sampling(jpeg, coding);
    for (int i = 0; i < jpeg->num_components; i++) {
        /* Padding may have given colour to a grey picture. */
        const hbi_jpeg_component *from = &coding->components[MIN(i, coding->component_count - 1)];
        jpeg_component_info *to = &jpeg->comp_info[i];
        unsigned steps[DCTSIZE2];
        for (int k = 0; k < DCTSIZE2; k++)
            steps[k] = MIN(from->steps[k], COARSEST_STEP);
        jpeg_add_quant_table(jpeg, from->table, steps, 100, FALSE);
        to->quant_tbl_no = from->table;
        to->h_samp_factor = is_sampled_alike ? from->across : 1;
        to->v_samp_factor = is_sampled_alike ? from->down : 1;
    }
}
