/* Gives a JPEG's coefficients, a few rows of MCUs at a time. */
#include "codecs/jpeg/reader.h"

/* Has libjpeg decode a streamed scan as far as a row of MCUs. Its own rows are taller than those of
 * the frame if the only plane claims several blocks in an MCU. */
static bool decode_through(hbi_jpeg_state *state, int mcu_row) {
    j_decompress_ptr jpeg = &state->jpeg;
    if (setjmp(state->failure.escape))
        return false;
    int block_row = mcu_row * state->frame.planes[0].down;
    while ((int)jpeg->input_iMCU_row <= block_row / jpeg->comp_info[0].v_samp_factor)
        jpeg_consume_input(jpeg);
    return true;
}

static bool reach_row(hbi_decoder *decoder, int mcu_row) {
    hbi_jpeg_state *state = decoder->state;
    if (state->has_several_scans || state->is_lost || decode_through(state, mcu_row))
        return true;
    state->is_lost = true;
    hbi_jpeg_clear_blocks(&state->blocks);
    return hbi_salvage(decoder, &state->cause);
}

static void copy_row(const hbi_jpeg_state *state, int mcu_row, const hbi_plane_buffer *buffers,
                     int row_in_buffers) {
    hbc_span mcus = state->request.mcu_columns;
    for (int i = 0; i < state->frame.plane_count; i++) {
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

bool hbi_jpeg_read_coefficients(hbi_decoder *decoder, int mcu_rows,
                                const hbi_plane_buffer *buffers) {
    hbi_jpeg_state *state = decoder->state;
    for (int y = 0; y < mcu_rows; y++, state->mcu_rows_given++) {
        if (!reach_row(decoder, state->mcu_rows_given))
            return false;
        if (buffers)
            copy_row(state, state->mcu_rows_given, buffers, y);
    }
    return true;
}
