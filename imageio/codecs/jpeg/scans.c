/* Reads a JPEG of several scans, and skips those that a thumbnail cannot show.
 *
 * A progressive file sends each block's average first, and finer frequencies and lower bits later.
 * For a thumbnail of 1/16 the size, a block is half a pixel, so only the averages matter and every
 * other scan is passed over without decoding. A skipped scan may hide damage. If the ending gives
 * reason for doubt, the caller reads the file again and skips nothing. */
#include "codecs/jpeg/markers.h"
#include "codecs/jpeg/reader.h"

#include <jerror.h>
#include <math.h>

/* Colour is often stored at a lower resolution, and so shrinks less. */
static double shrink_of(j_decompress_ptr jpeg, const jpeg_component_info *component,
                        double shrink) {
    return shrink * fmin((double)component->h_samp_factor / jpeg->max_h_samp_factor,
                         (double)component->v_samp_factor / jpeg->max_v_samp_factor);
}

/* Whether a coefficient that has arrived is known closely enough. Those known only to within a step
 * s put an error of about s / (shrink * sqrt(3)) levels on the thumbnail. Those that would not be
 * in a block of twice the final size count for much less, and their first bits will do. */
static bool is_close_enough(const jpeg_component_info *component, int diagonal, int missing_bits,
                            double shrink) {
    return missing_bits == 0 || diagonal * shrink >= 2 * DCTSIZE ||
           component->quant_table->quantval[1] << missing_bits <= shrink;
}

/* Whether every frequency that is wanted has arrived, and closely enough. */
static bool has_enough(j_decompress_ptr jpeg, int index, const hbi_coefficient_request *request) {
    const jpeg_component_info *component = &jpeg->comp_info[index];
    hbi_frequencies wanted = request->wanted[index];
    double shrink = shrink_of(jpeg, component, request->shrink);
    uint8_t places[DCTSIZE2];
    hbi_list_zigzag(places);
    for (int k = 1; k < DCTSIZE2; k++) {
        int v = places[k] / DCTSIZE, u = places[k] % DCTSIZE, missing = jpeg->coef_bits[index][k];
        bool is_wanted = v < wanted.down && u < wanted.across && u + v < wanted.diagonals;
        if (is_wanted && (missing < 0 || !is_close_enough(component, u + v, missing, shrink)))
            return false;
    }
    return true;
}

/* libjpeg has no call for this. It sets the width afresh for each scan, and with a width of zero
 * it goes through the rest of this one without reading or storing anything. */
static void ignore_scan(j_decompress_ptr jpeg) {
    jpeg->MCUs_per_row = 0;
}

typedef struct {
    bool has_begun;
    bool has_enough; /* stays set, since a scan cannot be decoded without those that it refines */
} progress;

static bool lacks_detail(j_decompress_ptr jpeg, int index) {
    for (int k = 0; jpeg->progressive_mode && k < DCTSIZE2; k++)
        if (jpeg->coef_bits[index][k] != 0)
            return true;
    return false;
}

/* Scans of the blocks' averages are small, and always read. Others have one component. */
static bool is_skipped(j_decompress_ptr jpeg, const progress *components) {
    return jpeg->Ss > 0 && components[jpeg->cur_comp_info[0]->component_index].has_enough;
}

/* False if our own decoder is in doubt. */
static bool begin_scan(j_decompress_ptr jpeg, progress *components, bool takes_bands) {
    for (int i = 0; i < jpeg->comps_in_scan; i++)
        components[jpeg->cur_comp_info[i]->component_index].has_begun = true;
    hbi_jpeg_enter_scan(jpeg);
    if (is_skipped(jpeg, components)) {
        ignore_scan(jpeg);
        return true;
    }
    if (jpeg->Se >= HBI_JPEG_PACKED_COEFFICIENTS)
        hbi_jpeg_unpack_blocks(jpeg, jpeg->cur_comp_info[0]->component_index);
    if (!takes_bands || jpeg->Ss == 0)
        return true;
    ignore_scan(jpeg);
    return hbi_jpeg_take_band(hbi_jpeg_failure_of(jpeg)->decoder);
}

/* libjpeg also takes scans that repeat what is complete. */
static bool is_last_scan(j_decompress_ptr jpeg, const progress *components,
                         hbi_jpeg_leftover leftover) {
    for (int i = 0; i < jpeg->num_components; i++)
        if (!components[i].has_begun || lacks_detail(jpeg, i))
            return false;
    return leftover.count > 0 ||
           (leftover.marker != HUFFMAN_TABLES && leftover.marker != START_OF_SCAN);
}

/* False if the last scan was skipped and has no end marker: only decoding tells if it is whole. */
static bool end_scan(j_decompress_ptr jpeg, progress *components,
                     const hbi_coefficient_request *request, bool is_lossless) {
    bool was_skipped = is_skipped(jpeg, components);
    hbi_jpeg_leftover leftover = was_skipped ? hbi_jpeg_skip_scan(jpeg) : hbi_jpeg_leave_scan(jpeg);
    if (leftover.count > HBI_JPEG_STRAY_BYTES_ALLOWED)
        hbi_jpeg_failure_of(jpeg)->has_gap = true;
    if (!is_last_scan(jpeg, components, leftover))
        hbi_jpeg_check_inner_scan(jpeg, leftover);
    else if (was_skipped && leftover.marker != JPEG_EOI)
        return false;
    else
        hbi_jpeg_check_last_scan(jpeg, leftover, is_lossless);
    bool may_skip = jpeg->progressive_mode && request && request->shrink > 1;
    for (int i = 0; may_skip && i < jpeg->num_components; i++)
        components[i].has_enough = components[i].has_enough || has_enough(jpeg, i, request);
    return true;
}

/* The standard lets a writer stop refining early, so that alone is no proof of damage. But after a
 * gap, the scans that are missing were where the gap is. */
static void check_complete(j_decompress_ptr jpeg, const progress *components) {
    const hbi_jpeg_failure *failure = hbi_jpeg_failure_of(jpeg);
    for (int i = 0; i < jpeg->num_components; i++) {
        if (!components[i].has_begun)
            hbi_jpeg_meet_damage(jpeg->err, "a component has no scan");
        else if (lacks_detail(jpeg, i) && failure->has_gap)
            hbi_jpeg_meet_damage(jpeg->err, "some of its scans are overwritten");
        else if (lacks_detail(jpeg, i))
            hbi_decoder_note(failure->decoder, "its scans stop short of full detail");
    }
}

/* A scan that was skipped may hide a gap. */
static bool may_hide_gap(j_decompress_ptr jpeg, const progress *components) {
    bool may_have_skipped = false, is_short = false;
    for (int i = 0; i < jpeg->num_components; i++) {
        may_have_skipped = may_have_skipped || components[i].has_enough;
        is_short = is_short || lacks_detail(jpeg, i);
    }
    return may_have_skipped && is_short;
}

static hbi_jpeg_scans_read read_to_the_end(j_decompress_ptr jpeg,
                                           const hbi_coefficient_request *request, bool is_lossless,
                                           bool takes_bands) {
    const hbi_decoder *decoder = hbi_jpeg_failure_of(jpeg)->decoder;
    progress components[MAX_COMPONENTS] = {0};
    hbi_jpeg_failure_of(jpeg)->has_gap = false; /* one in the header took no scan */
    for (int event = JPEG_REACHED_SOS; event != JPEG_REACHED_EOI;
         event = jpeg_consume_input(jpeg)) {
        if (jpeg->input_scan_number > decoder->options->max_scans) {
            hbc_fail(decoder->error, HBC_ERROR_DATA,
                     "the JPEG has over the limit of %d scans (--max-scans)",
                     decoder->options->max_scans);
            return HBI_SCANS_FAILED;
        }
        if (event == JPEG_REACHED_SOS && !begin_scan(jpeg, components, takes_bands))
            return HBI_BAND_IN_DOUBT;
        if (event == JPEG_SCAN_COMPLETED && !end_scan(jpeg, components, request, is_lossless))
            return HBI_SCANS_IN_DOUBT;
    }
    if (hbi_jpeg_failure_of(jpeg)->is_cut)
        return HBI_SCANS_READ;
    if (may_hide_gap(jpeg, components))
        return HBI_SCANS_IN_DOUBT;
    check_complete(jpeg, components);
    return HBI_SCANS_READ;
}

/* Takes libjpeg from an error to the end of its input, with the scans that it has. */
static bool keep_scans_so_far(j_decompress_ptr jpeg, bool is_lossless) {
    hbi_jpeg_failure *failure = hbi_jpeg_failure_of(jpeg);
    /* By the time it finds a second frame header, it may have overwritten the first's fields. */
    if (jpeg->err->msg_code == JERR_SOF_DUPLICATE)
        return hbi_give_up(failure->decoder, failure->error);
    if (!hbi_salvage(failure->decoder, failure->error))
        return false;
    if (setjmp(failure->escape))
        return hbi_give_up(failure->decoder, failure->error);
    hbi_jpeg_end_here(jpeg);
    if (!is_lossless) /* which divides by the width */
        ignore_scan(jpeg);
    while (!jpeg_input_complete(jpeg))
        jpeg_consume_input(jpeg);
    return true;
}

hbi_jpeg_scans_read hbi_jpeg_read_scans(j_decompress_ptr jpeg,
                                        const hbi_coefficient_request *request, bool is_lossless,
                                        bool takes_bands) {
    if (setjmp(hbi_jpeg_failure_of(jpeg)->escape))
        return keep_scans_so_far(jpeg, is_lossless) ? HBI_SCANS_READ : HBI_SCANS_FAILED;
    return read_to_the_end(jpeg, request, is_lossless, takes_bands);
}
