#include "random_jpeg.h"

#include <stdio.h>

#include <jpeglib.h>
#include <string.h>

jpeg_design random_jpeg_design(rng *random, int longest_side) {
    static const int longest_intervals[] = {0, 0, 0, 1, 8, 500};
    jpeg_design design = {.width = random_between(random, 1, longest_side),
                          .height = random_between(random, 1, longest_side),
                          .plane_count = random_between(random, 1, 4),
                          .tables = random_between(random, STANDARD_TABLES, RANDOM_TABLES)};
    int longest = longest_intervals[random_between(random, 0, 5)];
    design.restart_interval = longest ? random_between(random, 1, longest) : 0;
    int last_table = random_between(random, 0, design.tables == STANDARD_TABLES ? 1 : 3);
    int spare_blocks = C_MAX_BLOCKS_IN_MCU - design.plane_count;
    for (int p = 0; p < design.plane_count; p++) {
        int across = random_between(random, 1, 4), down = random_between(random, 1, 4);
        if (across * down - 1 > spare_blocks)
            across = down = 1;
        spare_blocks -= across * down - 1;
        design.planes[p].across = across;
        design.planes[p].down = down;
        design.planes[p].dc_table = random_between(random, 0, last_table);
        design.planes[p].ac_table = random_between(random, 0, last_table);
    }
    return design;
}

/* Any symbol may have any length, so common ones are often long, and many codes are unused. */
static JHUFF_TBL *random_table(j_compress_ptr jpeg, rng *random, int symbols) {
    JHUFF_TBL *table = jpeg_alloc_huff_table((j_common_ptr)jpeg);
    memset(table, 0, sizeof *table);
    for (int i = 0; i < symbols; i++) {
        int other = random_between(random, 0, i);
        table->huffval[i] = table->huffval[other];
        table->huffval[other] = i;
    }
    int room = (1 << 16) - 1 - symbols; /* once each has a code of 16 bits */
    for (int i = 0; i < symbols; i++) {
        int length = i == 0 ? random_between(random, 1, 8) : random_between(random, 1, 16);
        while ((1 << (16 - length)) - 1 > room)
            length++;
        room -= (1 << (16 - length)) - 1;
        table->bits[length]++;
    }
    return table;
}

static void choose_progression(j_compress_ptr jpeg, rng *random) {
    enum {
        MOST_REFINEMENTS = 4,
        MOST_BANDS = 4,
        MOST_SCANS = 4 * (1 + MOST_BANDS * (MOST_REFINEMENTS + 1))
    };
    jpeg_scan_info *scans =
        jpeg->mem->alloc_small((j_common_ptr)jpeg, JPOOL_PERMANENT, MOST_SCANS * sizeof *scans);
    int count = 0;
    for (int p = 0; p < jpeg->num_components; p++) {
        scans[count++] = (jpeg_scan_info){1, {p}};
        int bands_left = random_between(random, 1, MOST_BANDS);
        for (int first = 1; first < DCTSIZE2; first = scans[count - 1].Se + 1) {
            int last = --bands_left ? random_between(random, first, DCTSIZE2 - 1) : DCTSIZE2 - 1;
            int top = random_between(random, 0, MOST_REFINEMENTS);
            for (int bit = top; bit >= 0; bit--)
                scans[count++] =
                    (jpeg_scan_info){1, {p}, first, last, bit == top ? 0 : bit + 1, bit};
        }
    }
    jpeg->scan_info = scans;
    jpeg->num_scans = count;
}

static void set_up(j_compress_ptr jpeg, rng *random, const jpeg_design *design) {
    jpeg->image_width = design->width;
    jpeg->image_height = design->height;
    jpeg->input_components = design->plane_count;
    jpeg->in_color_space = JCS_UNKNOWN;
    jpeg_set_defaults(jpeg);
    jpeg->restart_interval = design->restart_interval;
    jpeg->optimize_coding = design->tables == OPTIMISED_TABLES;
    if (design->is_progressive)
        choose_progression(jpeg, random);
    for (int t = 0; design->tables == RANDOM_TABLES && t < NUM_HUFF_TBLS; t++) {
        jpeg->dc_huff_tbl_ptrs[t] = random_table(jpeg, random, 16);
        jpeg->ac_huff_tbl_ptrs[t] = random_table(jpeg, random, 256);
    }
    for (int p = 0; p < design->plane_count; p++) {
        jpeg_component_info *plane = &jpeg->comp_info[p];
        plane->h_samp_factor = design->planes[p].across;
        plane->v_samp_factor = design->planes[p].down;
        plane->dc_tbl_no = design->planes[p].dc_table;
        plane->ac_tbl_no = design->planes[p].ac_table;
    }
}

typedef struct {
    int blocks_left;
    int most_coefficients, most_bits;
    bool has_no_eobs;
} stretch;

static void fill_block(rng *random, stretch *style, JCOEF *block) {
    static const int counts[] = {0, 1, 3, 8, 20, 150};
    if (style->blocks_left-- == 0)
        *style = (stretch){random_between(random, 0, 1500), counts[random_between(random, 0, 5)],
                           random_between(random, 1, 10), random_between(random, 0, 4) == 0};
    /* These two are 16 apart in the order of coding, which is as far as one symbol goes. */
    if (style->has_no_eobs)
        block[6 * DCTSIZE + 3] = block[DCTSIZE2 - 1] = 1;
    for (int i = random_between(random, 0, style->most_coefficients); i > 0; i--) {
        int largest = (1 << random_between(random, 1, style->most_bits)) - 1;
        int side = random_between(random, 0, 1) ? 7 : random_between(random, 0, 3);
        int v = random_between(random, 0, side), u = random_between(random, 0, side);
        block[DCTSIZE * v + u] = (JCOEF)random_between(random, -largest, largest);
    }
}

static void fill_plane(j_compress_ptr jpeg, rng *random, jvirt_barray_ptr blocks, int plane) {
    const jpeg_component_info *shape = &jpeg->comp_info[plane];
    stretch style = {0};
    for (JDIMENSION y = 0; y < shape->height_in_blocks; y++) {
        JBLOCKROW row = *jpeg->mem->access_virt_barray((j_common_ptr)jpeg, blocks, y, 1, TRUE);
        for (JDIMENSION x = 0; x < shape->width_in_blocks; x++)
            fill_block(random, &style, row[x]);
    }
}

uint8_t *random_jpeg(rng *random, const jpeg_design *design, size_t *size) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    uint8_t *bytes = NULL;
    unsigned long written = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &written);
    set_up(&jpeg, random, design);
    jvirt_barray_ptr planes[4];
    for (int p = 0; p < design->plane_count; p++)
        planes[p] = jpeg.mem->request_virt_barray(
            (j_common_ptr)&jpeg, JPOOL_IMAGE, TRUE, design->width / DCTSIZE + 5,
            design->height / DCTSIZE + 5, design->planes[p].down);
    jpeg_write_coefficients(&jpeg, planes);
    for (int p = 0; !design->is_flat && p < design->plane_count; p++)
        fill_plane(&jpeg, random, planes[p], p);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    *size = written;
    return bytes;
}
