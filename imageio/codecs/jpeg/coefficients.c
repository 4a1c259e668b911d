/* Gives a JPEG's coefficients, a few rows of MCUs at a time.
 *
 * Our own entropy decoder has the scan for as long as it is sure of every code. At any doubt the
 * source returns to the scan's start, and libjpeg decodes it all. The rows that were already given
 * are passed over, since libjpeg would have given the same. */
#include "codecs/jpeg/reader.h"

#include <stdlib.h>
#include <string.h>

/* Our own decoder */

static bool suits_our_decoder(const hbi_jpeg_state *state) {
    const struct jpeg_decompress_struct *jpeg = &state->jpeg;
    bool suits = !state->has_several_scans && !jpeg->arith_code;
    for (int i = 0; suits && i < jpeg->num_components; i++)
        suits = jpeg->cur_comp_info[i] == &jpeg->comp_info[i];
    return suits;
}

static void copy_table(const JHUFF_TBL *from, hbi_huffman_table *to) {
    memcpy(to->counts, from->bits + 1, sizeof to->counts);
    memcpy(to->symbols, from->huffval, sizeof to->symbols);
}

/* In starting, libjpeg has checked the tables, and supplied the usual ones for any left out. */
static hbi_scan scan_of(const hbi_jpeg_state *state) {
    const struct jpeg_decompress_struct *jpeg = &state->jpeg;
    hbi_scan scan = {&state->frame, .restart_interval = (int)jpeg->restart_interval,
                     .mcu_columns = state->request.mcu_columns};
    for (int i = 0; i < jpeg->num_components; i++) {
        copy_table(jpeg->dc_huff_tbl_ptrs[jpeg->comp_info[i].dc_tbl_no], &scan.dc[i]);
        copy_table(jpeg->ac_huff_tbl_ptrs[jpeg->comp_info[i].ac_tbl_no], &scan.ac[i]);
        scan.wanted[i] = state->request.wanted[i];
    }
    return scan;
}

static void free_entropy_decoder(void *entropy) {
    hbi_entropy_free(entropy);
}

/* Returns NULL if there is no worker or no memory. */
static hbi_entropy_decoder *entropy_decoder_of(hbi_worker *worker) {
    if (worker && !worker->entropy_decoder) {
        worker->entropy_decoder = hbi_entropy_new();
        worker->free_entropy_decoder = free_entropy_decoder;
    }
    return worker ? worker->entropy_decoder : NULL;
}

bool hbi_jpeg_take_scan(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    state->entropy = suits_our_decoder(state) ? entropy_decoder_of(decoder->worker) : NULL;
    if (!state->entropy)
        return true;
    state->scan_start = hbi_source_mark_place(decoder->source);
    hbi_scan scan = scan_of(state);
    return hbi_entropy_begin(state->entropy, &scan, decoder->source) ||
           hbi_jpeg_give_scan_back(decoder);
}

/* libjpeg-turbo decodes with fewer checks while it has many bytes in hand, and reads further ahead.
 * So its verdict depends on where each refill of the source ends. */
bool hbi_jpeg_give_scan_back(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    state->entropy = NULL;
    return hbi_source_restore(decoder->source, state->scan_start, decoder->error);
}

/* Its masks take a sixteenth as much memory as the blocks. */
bool hbi_jpeg_can_take_bands(hbi_decoder *decoder) {
    j_decompress_ptr jpeg = &((hbi_jpeg_state *)decoder->state)->jpeg;
    int64_t blocks = hbi_jpeg_buffer_size(jpeg),
            masks = blocks / (int64_t)sizeof(JBLOCK) * (int64_t)sizeof(uint64_t);
    return jpeg->progressive_mode && !jpeg->arith_code && !jpeg->restart_interval &&
           blocks + masks <= decoder->options->max_memory && entropy_decoder_of(decoder->worker);
}

bool hbi_jpeg_take_band(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    const struct jpeg_decompress_struct *jpeg = &state->jpeg;
    const jpeg_component_info *component = jpeg->cur_comp_info[0];
    hbi_band band = {.first = jpeg->Ss,
                     .last = jpeg->Se,
                     .low_bit = jpeg->Al,
                     .refines = jpeg->Ah != 0,
                     .width = component->width_in_blocks,
                     .height = component->height_in_blocks,
                     .rows = state->blocks.planes[component->component_index].rows};
    copy_table(jpeg->ac_huff_tbl_ptrs[component->ac_tbl_no], &band.table);
    uint64_t **nonzero = &state->blocks.nonzero[component->component_index];
    if (!*nonzero)
        *nonzero = calloc(band.width * band.height, sizeof **nonzero);
    band.nonzero = *nonzero;
    return band.nonzero && !jpeg->restart_interval &&
           hbi_entropy_read_band(entropy_decoder_of(decoder->worker), &band, decoder->source);
}

static bool decode_ourselves(hbi_jpeg_state *state, int mcu_rows, const hbi_plane_buffer *buffers) {
    bool is_last = state->mcu_rows_given + mcu_rows == state->frame.mcu_rows;
    if (!hbi_entropy_read(state->entropy, mcu_rows, buffers) ||
        (is_last && !hbi_entropy_finish(state->entropy)))
        return false;
    state->mcu_rows_given += mcu_rows;
    return true;
}

/* libjpeg */

/* Has libjpeg decode a streamed scan as far as the next row of MCUs to give. Its own rows are
 * taller than those of the frame if the only plane claims several blocks in an MCU. */
static bool reach_next_row(hbi_jpeg_state *state) {
    j_decompress_ptr jpeg = &state->jpeg;
    if (state->has_several_scans || state->is_lost)
        return true;
    if (setjmp(state->failure.escape))
        return false;
    int block_row = state->mcu_rows_given * state->frame.planes[0].down;
    while ((int)jpeg->input_iMCU_row <= block_row / jpeg->comp_info[0].v_samp_factor)
        jpeg_consume_input(jpeg);
    return true;
}

static void give_row(hbi_jpeg_state *state, const hbi_plane_buffer *buffers, int row_in_buffers) {
    hbc_span mcus = state->request.mcu_columns;
    int mcu_row = state->mcu_rows_given++;
    for (int i = 0; buffers && i < state->frame.plane_count; i++) {
        const hbi_plane *plane = &state->frame.planes[i];
        hbc_span columns = {mcus.first * plane->across, mcus.count * plane->across};
        for (int y = 0; y < plane->down; y++) {
            hbi_plane_buffer to = buffers[i];
            to.data += (row_in_buffers * plane->down + y) * to.block_row_stride;
            hbi_jpeg_copy_blocks(&state->blocks.planes[i], mcu_row * plane->down + y, columns,
                                 state->request.wanted[i], &to);
        }
    }
}

static bool lose_the_rest(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    state->is_lost = true;
    hbi_jpeg_clear_blocks(&state->blocks);
    return hbi_salvage(decoder, &state->cause);
}

/* Either */

bool hbi_jpeg_start_coefficients(hbi_decoder *decoder, const hbi_coefficient_request *request) {
    hbi_jpeg_state *state = decoder->state;
    state->request = *request;
    return hbi_jpeg_start(decoder, true) && hbi_jpeg_take_scan(decoder);
}

bool hbi_jpeg_try_coefficients(hbi_jpeg_state *state, int mcu_rows,
                               const hbi_plane_buffer *buffers) {
    if (state->entropy)
        return mcu_rows == 0 || decode_ourselves(state, mcu_rows, buffers);
    for (int y = 0; y < mcu_rows; y++) {
        if (!reach_next_row(state))
            return false;
        give_row(state, buffers, y);
    }
    return true;
}

bool hbi_jpeg_read_coefficients(hbi_decoder *decoder, int mcu_rows,
                                const hbi_plane_buffer *buffers) {
    hbi_jpeg_state *state = decoder->state;
    if (state->entropy && decode_ourselves(state, mcu_rows, buffers))
        return true;
    if (state->entropy && !hbi_jpeg_give_scan_back(decoder))
        return false;
    for (int y = 0; y < mcu_rows; y++) {
        if (!reach_next_row(state) && !lose_the_rest(decoder))
            return false;
        give_row(state, buffers, y);
    }
    return true;
}
