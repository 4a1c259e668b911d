#include "entropy_oracle.h"

#include <assert.h>
#include <jerror.h>
#include <jpeglib.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_PIXELS = 1 << 24, UNTOUCHED = 0x5A5A };

/* What libjpeg makes of a file */

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    hbi_frame frame;
    hbi_scan scan;
    size_t scan_start;
    jvirt_barray_ptr *planes;
    int good_rows; /* of MCUs, before the first warning */
    bool has_warned;
} oracle;

static void escape(j_common_ptr jpeg) {
    longjmp(((oracle *)jpeg)->escape, 1);
}

/* At the end of the file libjpeg makes up a marker, and warns again if it needed more. */
static void note_warning(j_common_ptr jpeg, int level) {
    ((oracle *)jpeg)->has_warned |= level < 0 && jpeg->err->msg_code != JWRN_JPEG_EOF;
}

static bool is_ours(const struct jpeg_decompress_struct *jpeg) {
    bool is_in_order = jpeg->comps_in_scan == jpeg->num_components;
    for (int p = 0; is_in_order && p < jpeg->num_components; p++)
        is_in_order = jpeg->cur_comp_info[p] == &jpeg->comp_info[p];
    return is_in_order && !jpeg->progressive_mode && !jpeg->arith_code &&
           jpeg->data_precision == 8 &&
           (int64_t)jpeg->image_width * jpeg->image_height <= MOST_PIXELS;
}

static hbi_huffman_table table_from(const JHUFF_TBL *theirs) {
    hbi_huffman_table table;
    memcpy(table.counts, theirs->bits + 1, sizeof table.counts);
    memcpy(table.symbols, theirs->huffval, sizeof table.symbols);
    return table;
}

static void describe_scan(oracle *truth) {
    const struct jpeg_decompress_struct *jpeg = &truth->jpeg;
    truth->frame = (hbi_frame){.mcu_columns = (int)jpeg->MCUs_per_row,
                               .mcu_rows = (int)jpeg->MCU_rows_in_scan,
                               .plane_count = jpeg->num_components};
    truth->scan = (hbi_scan){&truth->frame, .restart_interval = (int)jpeg->restart_interval};
    for (int p = 0; p < jpeg->num_components; p++) {
        const jpeg_component_info *plane = &jpeg->comp_info[p];
        truth->frame.planes[p] = (hbi_plane){plane->MCU_width, plane->MCU_height};
        truth->scan.dc[p] = table_from(jpeg->dc_huff_tbl_ptrs[plane->dc_tbl_no]);
        truth->scan.ac[p] = table_from(jpeg->ac_huff_tbl_ptrs[plane->ac_tbl_no]);
    }
}

/* libjpeg reads a lone plane several rows at a time, and any but the last of them may be good. */
static void read_scan(oracle *truth) {
    struct jpeg_decompress_struct *jpeg = &truth->jpeg;
    int rows_a_call = jpeg->num_components == 1 ? jpeg->comp_info[0].v_samp_factor : 1;
    truth->has_warned = false; /* of the headers, which are not the entropy decoder's concern */
    for (int status = 0; status != JPEG_SCAN_COMPLETED && !truth->has_warned;) {
        status = jpeg_consume_input(jpeg);
        truth->good_rows += rows_a_call - truth->has_warned;
    }
}

static bool consult_libjpeg(oracle *truth, const uint8_t *bytes, size_t size) {
    struct jpeg_decompress_struct *jpeg = &truth->jpeg;
    jpeg->err = jpeg_std_error(&truth->errors);
    truth->errors.error_exit = escape;
    truth->errors.emit_message = note_warning;
    jpeg_create_decompress(jpeg);
    if (setjmp(truth->escape))
        return truth->planes;
    jpeg_mem_src(jpeg, bytes, size);
    jpeg_read_header(jpeg, TRUE);
    bool is_cut = jpeg->src->next_input_byte + jpeg->src->bytes_in_buffer != bytes + size;
    if (is_cut || !is_ours(jpeg))
        return false;
    truth->scan_start = size - jpeg->src->bytes_in_buffer;
    jpeg->buffered_image = jpeg->raw_data_out = TRUE;
    jpeg_start_decompress(jpeg);
    describe_scan(truth);
    truth->planes = jpeg_read_coefficients(jpeg);
    read_scan(truth);
    return true;
}

/* What we make of it */

static int choose(uint64_t *seed, int low, int high) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return low + (int)((*seed >> 33) % (high - low + 1));
}

static void choose_request(hbi_scan *scan, uint64_t *seed) {
    bool wants_all = choose(seed, 0, 3) == 0;
    for (int p = 0; p < scan->frame->plane_count; p++) {
        hbi_frequencies some = {choose(seed, 1, 8), choose(seed, 1, 8), choose(seed, 1, 15)};
        scan->wanted[p] = wants_all ? (hbi_frequencies){8, 8, 15} : some;
    }
    int columns = scan->frame->mcu_columns, first = choose(seed, 0, columns - 1);
    scan->mcu_columns = (hbc_span){first, choose(seed, 1, columns - first)};
    if (choose(seed, 0, 1))
        scan->mcu_columns = (hbc_span){0, columns};
}

/* It is no larger than the contract allows, and one untouched number follows it. */
static hbi_plane_buffer new_buffer(const hbi_scan *scan, int p, int mcu_rows) {
    const hbi_plane *plane = &scan->frame->planes[p];
    hbi_frequencies wanted = scan->wanted[p];
    ptrdiff_t blocks = scan->mcu_columns.count * plane->across, row = blocks * wanted.across + 8;
    hbi_plane_buffer buffer = {NULL, wanted.down * row, row};
    size_t size = (mcu_rows * plane->down * buffer.block_row_stride + 1) * sizeof *buffer.data;
    buffer.data = malloc(size);
    assert(buffer.data);
    memset(buffer.data, UNTOUCHED & 0xFF, size);
    return buffer;
}

static void compare_block(const JCOEF *theirs, const int16_t *ours, ptrdiff_t row_stride,
                          hbi_frequencies wanted) {
    for (int v = 0; v < wanted.down; v++)
        for (int u = 0; u < MIN(wanted.across, wanted.diagonals - v); u++)
            assert(ours[v * row_stride + u] == theirs[v * HBI_BLOCK_SIDE + u]);
}

static void compare_plane(oracle *truth, int p, hbc_span rows, const hbi_plane_buffer *buffer) {
    const hbi_plane *plane = &truth->frame.planes[p];
    hbc_span columns = truth->scan.mcu_columns;
    for (int y = 0; y < rows.count * plane->down; y++) {
        JBLOCKROW blocks = *truth->jpeg.mem->access_virt_barray(
            (j_common_ptr)&truth->jpeg, truth->planes[p], rows.first * plane->down + y, 1, FALSE);
        for (int x = 0; x < columns.count * plane->across; x++)
            compare_block(blocks[columns.first * plane->across + x],
                          buffer->data + y * buffer->block_row_stride +
                              x * truth->scan.wanted[p].across,
                          buffer->row_stride, truth->scan.wanted[p]);
    }
    assert(buffer->data[rows.count * plane->down * buffer->block_row_stride] == UNTOUCHED);
}

static bool compare_rows(oracle *truth, hbi_entropy_decoder *decoder, hbc_span rows,
                         uint64_t *seed) {
    int planes = truth->frame.plane_count;
    bool passes_over = choose(seed, 0, 7) == 0;
    hbi_plane_buffer buffers[HBI_MOST_PLANES];
    for (int p = 0; p < planes; p++)
        buffers[p] = new_buffer(&truth->scan, p, (int)rows.count);
    bool is_read = hbi_entropy_read(decoder, (int)rows.count, passes_over ? NULL : buffers);
    assert(!is_read || rows.first + rows.count <= truth->good_rows);
    for (int p = 0; p < planes; p++) {
        if (is_read && !passes_over)
            compare_plane(truth, p, rows, &buffers[p]);
        free(buffers[p].data);
    }
    return is_read;
}

static bool compare_scan(oracle *truth, hbi_entropy_decoder *decoder, hbi_source *source,
                         uint64_t *seed) {
    uint8_t marker[2];
    hbc_error error = {0};
    for (size_t i = 0; i < truth->scan_start; i++)
        hbi_source_read(source, marker, 1, &error);
    choose_request(&truth->scan, seed);
    bool is_begun = hbi_entropy_begin(decoder, &truth->scan, source);
    assert(is_begun);
    for (hbc_span rows = {0}; rows.first < truth->frame.mcu_rows; rows.first += rows.count) {
        rows.count = choose(seed, 1, MIN(3, truth->frame.mcu_rows - (int)rows.first));
        if (!compare_rows(truth, decoder, rows, seed))
            return false;
    }
    if (!hbi_entropy_finish(decoder))
        return false;
    size_t got = hbi_source_read_some(source, marker, sizeof marker, &error);
    assert(got == 0 || (got == 2 && marker[0] == 0xFF && marker[1] != 0 && marker[1] != 0xFF));
    return true;
}

entropy_outcome compare_with_libjpeg(hbi_entropy_decoder *decoder, const uint8_t *bytes,
                                     size_t size, uint64_t seed) {
    oracle truth = {0};
    entropy_outcome outcome = NOT_OURS;
    if (consult_libjpeg(&truth, bytes, size)) {
        FILE *stream = choose(&seed, 0, 1) ? fmemopen((void *)bytes, size, "rb") : NULL;
        hbi_input input = {.bytes = stream ? NULL : bytes, .size = size, .stream = stream};
        hbi_source *source = hbi_source_open(&input, &(hbc_error){0});
        assert(source);
        outcome = compare_scan(&truth, decoder, source, &seed) ? DECODED : IN_DOUBT;
        hbi_source_close(source);
        if (stream)
            fclose(stream);
    }
    jpeg_destroy_decompress(&truth.jpeg);
    return outcome;
}
