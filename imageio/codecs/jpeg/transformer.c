/* Takes the quantised blocks that libjpeg makes of a picture.
 *
 * libjpeg shows them only for a file of several scans, which it builds in arrays of the whole
 * picture, reached through its memory manager. So it is asked for a progressive file whose first
 * scan is next to no work. As in blocks.c, each array has a single row of MCUs, which stands for
 * each in turn. That file is never finished, so libjpeg makes no second pass. */
#include "codecs/jpeg/writer.h"

static jvirt_barray_ptr make_array(j_common_ptr jpeg, int pool, boolean is_zeroed, JDIMENSION width,
                                   JDIMENSION height, JDIMENSION rows_at_once) {
    (void)is_zeroed, (void)height;
    hbi_jpeg_transformer *transformer = jpeg->client_data;
    JBLOCKARRAY rows = jpeg->mem->alloc_barray(jpeg, pool, width, rows_at_once);
    transformer->blocks[transformer->arrays_made++] = rows;
    return (jvirt_barray_ptr)rows;
}

/* libjpeg fills a row in every array, and then comes back to read one of them for its scan. */
static JBLOCKARRAY visit_array(j_common_ptr jpeg, jvirt_barray_ptr array, JDIMENSION first,
                               JDIMENSION count, boolean is_for_filling) {
    (void)first, (void)count;
    hbi_jpeg_transformer *transformer = jpeg->client_data;
    if (!is_for_filling)
        hbi_jpeg_write_mcu_row(transformer->writer, transformer->blocks, transformer->next_row++);
    return (JBLOCKARRAY)array;
}

void hbi_jpeg_start_transformer(hbi_jpeg_transformer *transformer, hbi_jpeg_scan_writer *writer) {
    j_compress_ptr jpeg = &transformer->jpeg;
    transformer->writer = writer;
    jpeg->client_data = transformer;
    jpeg->mem->request_virt_barray = make_array;
    jpeg->mem->access_virt_barray = visit_array;

    /* Each scan is one component's DC. The last component has the fewest blocks. */
    for (int i = 0; i < jpeg->num_components; i++)
        transformer->scans[i] =
            (jpeg_scan_info){.comps_in_scan = 1, .component_index = {jpeg->num_components - 1 - i}};
    jpeg->scan_info = transformer->scans;
    jpeg->num_scans = jpeg->num_components;
    jpeg->optimize_coding = TRUE;

    transformer->unused.start = transformer->unused.bytes;
    transformer->unused.size = sizeof transformer->unused.bytes;
    jpeg_mem_dest(jpeg, &transformer->unused.start, &transformer->unused.size);
    jpeg_start_compress(jpeg, TRUE);
}
