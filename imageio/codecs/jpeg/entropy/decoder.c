/* The entropy decoder as its caller sees it: rows of MCUs, cut from the runs that the lanes give.
 */
#include "codecs/jpeg/entropy/parts.h"

#include <stdlib.h>
#include <sys/param.h>

struct hbi_entropy_decoder {
    hbi_machine machine;
    hbi_lanes lanes;
    hbi_predictor predictor;
    int mcu_columns;
    hbc_span wanted_columns;
    int next_run;
    hbi_run rest; /* of the run before that */
};

hbi_entropy_decoder *hbi_entropy_new(void) {
    return calloc(1, sizeof(hbi_entropy_decoder));
}

void hbi_entropy_free(hbi_entropy_decoder *decoder) {
    free(decoder);
}

bool hbi_entropy_begin(hbi_entropy_decoder *decoder, const hbi_scan *scan, hbi_source *source) {
    if (!hbi_machine_prepare(&decoder->machine, scan))
        return false;
    hbi_lanes_begin(&decoder->lanes, &decoder->machine, scan, source);
    decoder->predictor = (hbi_predictor){.restart_interval = scan->restart_interval,
                                         .mcus_to_restart = scan->restart_interval};
    decoder->mcu_columns = scan->frame->mcu_columns;
    decoder->wanted_columns = scan->mcu_columns;
    decoder->next_run = decoder->rest.count = 0;
    return true;
}

static bool take_next_run(hbi_entropy_decoder *decoder) {
    if (decoder->next_run == decoder->lanes.run_count) {
        decoder->next_run = 0;
        if (!hbi_lanes_run_round(&decoder->lanes))
            return false;
    }
    decoder->rest = decoder->lanes.runs[decoder->next_run++];
    return hbi_predict_dc(&decoder->predictor, &decoder->machine.record, decoder->rest);
}

static bool read_row(hbi_entropy_decoder *decoder, const hbi_plane_buffer *buffers, int row) {
    const hbi_record_layout *layout = &decoder->machine.record;
    hbc_span wanted = decoder->wanted_columns;
    hbi_run *rest = &decoder->rest;
    for (int column = 0; column < decoder->mcu_columns;) {
        if (rest->count == 0 && !take_next_run(decoder))
            return false;
        int count = MIN(rest->count, decoder->mcu_columns - column);
        int first = MAX(column, wanted.first),
            end = MIN(column + count, wanted.first + wanted.count);
        if (buffers && first < end) {
            hbi_run part = {rest->records + (first - column) * layout->size, end - first};
            hbi_deliver(layout, part, buffers, row, first - wanted.first);
        }
        rest->records += count * layout->size;
        rest->count -= count;
        column += count;
    }
    return true;
}

bool hbi_entropy_read(hbi_entropy_decoder *decoder, int mcu_rows, const hbi_plane_buffer *buffers) {
    for (int row = 0; row < mcu_rows; row++)
        if (!read_row(decoder, buffers, row))
            return false;
    return true;
}

bool hbi_entropy_finish(hbi_entropy_decoder *decoder) {
    return hbi_lanes_finish(&decoder->lanes);
}

bool hbi_entropy_read_band(hbi_entropy_decoder *decoder, const hbi_band *band, hbi_source *source) {
    return hbi_band_decode(band, &decoder->lanes.window, source);
}
