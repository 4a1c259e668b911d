/* Decodes HEVC tiles with libde265, which is what libheif would call. Going through libheif would
 * hide the warnings that are the only sign of corruption, and start a thread for each tile.
 *
 * HEVC has no checksum, but damage puts the arithmetic decoder out of step, so that a slice ends in
 * the wrong place. libde265 warns of one that runs on. One that stops early it takes for whole, so
 * each block is marked beforehand, and a mark that survives shows a block that was never decoded.
 */
#include "codecs/heif/tiles.h"

#include <libde265/de265.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// clang-format off
#define DE265_FUNCTIONS(X)                                                                         \
    X(de265_new_decoder) X(de265_free_decoder) X(de265_reset) X(de265_push_NAL)                    \
    X(de265_flush_data) X(de265_decode) X(de265_get_warning) X(de265_get_next_picture)             \
    X(de265_set_image_plane) X(de265_set_image_allocation_functions)                               \
    X(de265_set_parameter_bool)
// clang-format on

static const char *const function_names[] = {DE265_FUNCTIONS(HBI_FUNCTION_NAME) NULL};
static const hbi_library libde265 = {"libde265.so.0", "libde265-0", function_names};

typedef struct {
    struct {
        DE265_FUNCTIONS(HBI_FUNCTION_POINTER)
    } lib;
    hbi_decoder *decoder;
    de265_decoder_context *context;
    hbi_memory room; /* for one tile after another */

    /* Of the tile in hand, with its margins. */
    const hbi_tile_format *format;
    int block_side;
    hbi_size size, margin; /* the second is on the left and at the top */
    hbi_planes planes;
    bool lacks_memory;
} hevc_state;

/* HEVC ends with two filters that smooth the edges of blocks. No other pixel of a still picture
 * depends on them, and shrinking does their work. */
static bool skips_filters(const hevc_state *state) {
    return state->decoder->shrink >= 4;
}

/* Marks */

/* It is in the corner of a block, where the filters of its neighbours do not reach. Read as samples
 * of 16 bits, it is in range. */
static const uint8_t mark[2][8] = {{0xe3, 0, 0x1c, 1, 0x95, 0, 0x6a, 1},
                                   {0x27, 1, 0xd8, 0, 0x4e, 1, 0xb1, 0}};

static uint8_t *corner_of(const hevc_state *state, int x, int y) {
    return state->planes.rows[0] + y * state->planes.strides[0] +
           x * hbi_sample_size(state->format);
}

static void mark_blocks(const hevc_state *state) {
    for (int y = 0; y < state->size.height; y += state->block_side)
        for (int x = 0; x < state->size.width; x += state->block_side)
            for (int row = 0; row < 2; row++)
                memcpy(corner_of(state, x, y + row), mark[row], sizeof *mark);
}

/* Returns whether there were any. */
static bool wipe_marks(const hevc_state *state) {
    int depth = state->format->depth, size = hbi_sample_size(state->format);
    bool has_any = false;
    for (int y = 0; y < state->size.height; y += state->block_side)
        for (int x = 0; x < state->size.width; x += state->block_side) {
            if (memcmp(corner_of(state, x, y), mark[0], sizeof *mark) != 0 ||
                memcmp(corner_of(state, x, y + 1), mark[1], sizeof *mark) != 0)
                continue;
            has_any = true;
            for (int row = 0; row < 2; row++)
                hbi_fill_samples(corner_of(state, x, y + row), sizeof *mark / size, depth,
                                 1 << (depth - 1));
        }
    return has_any;
}

/* The room that libde265 decodes into */

static bool lay_out_planes(hevc_state *state) {
    enum { ALIGNMENT = 64 };
    const hbi_tile_format *format = state->format;
    size_t starts[3], size = 0;
    for (int p = 0; p < format->plane_count; p++) {
        int row_size = hbi_plane_width(format, p, state->size.width) * hbi_sample_size(format);
        state->planes.strides[p] = roundup(row_size, ALIGNMENT) + ALIGNMENT;
        starts[p] = size;
        size += state->planes.strides[p] * (hbi_plane_height(format, p, state->size.height) + 1);
    }
    if (size > state->room.size) {
        free(state->room.bytes);
        state->room.bytes = hbi_zeroed_memory(size, 1);
        state->room.size = state->room.bytes ? size : 0;
    }
    state->lacks_memory = !state->room.bytes;
    if (state->lacks_memory)
        return false;
    for (int p = 0; p < format->plane_count; p++)
        state->planes.rows[p] = state->room.bytes + starts[p];
    if (state->decoder->options->salvage)
        hbi_fill_samples(state->room.bytes, size / hbi_sample_size(format), format->depth,
                         1 << (format->depth - 1));
    return true;
}

/* libde265 asks for room only if its last filter, sample adaptive offset, is off. Without threads
 * that filter works in place, so it can be turned on again once the room is lent. */
static void set_last_filter(const hevc_state *state, bool is_on) {
    state->lib.de265_set_parameter_bool(state->context, DE265_DECODER_PARAM_DISABLE_SAO, !is_on);
}

static int lend_room(de265_decoder_context *context, struct de265_image_spec *wanted,
                     struct de265_image *image, void *opaque) {
    (void)context;
    hevc_state *state = opaque;
    if (state->size.width > 0 || wanted->visible_width != state->format->width ||
        wanted->visible_height != state->format->height)
        return false;
    state->size = (hbi_size){wanted->width, wanted->height};
    state->margin = (hbi_size){wanted->crop_left, wanted->crop_top};
    if (!lay_out_planes(state))
        return false;
    mark_blocks(state);
    set_last_filter(state, !skips_filters(state));
    for (int p = 0; p < state->format->plane_count; p++)
        state->lib.de265_set_image_plane(image, p, state->planes.rows[p],
                                         (int)state->planes.strides[p], NULL);
    return true;
}

static void keep_room(de265_decoder_context *context, struct de265_image *image, void *opaque) {
    (void)context, (void)image, (void)opaque;
}

/* Decoding */

static bool open_hevc(void *opaque, hbi_decoder *decoder) {
    hevc_state *state = opaque;
    state->decoder = decoder;
    return hbi_load_library(&libde265, &state->lib, "reading HEIC", decoder->error);
}

static void free_context(hevc_state *state) {
    if (state->context)
        state->lib.de265_free_decoder(state->context);
    state->context = NULL;
}

static bool ready_context(hevc_state *state) {
    if (state->context) {
        state->lib.de265_reset(state->context);
        return true;
    }
    state->context = state->lib.de265_new_decoder();
    if (!state->context)
        return false;
    state->lib.de265_set_image_allocation_functions(
        state->context, &(struct de265_image_allocation){lend_room, keep_room}, state);
    state->lib.de265_set_parameter_bool(state->context, DE265_DECODER_PARAM_DISABLE_DEBLOCKING,
                                        skips_filters(state));
    return true;
}

/* Other warnings either leave the pixels whole, or leave blocks undecoded. */
static bool has_run_on(const hevc_state *state) {
    bool has = false;
    for (de265_error warning; (warning = state->lib.de265_get_warning(state->context)) != DE265_OK;)
        has |= warning == DE265_WARNING_CTB_OUTSIDE_IMAGE_AREA ||
               warning == DE265_WARNING_EOSS_BIT_NOT_SET ||
               warning == DE265_WARNING_WARNING_BUFFER_FULL;
    return has;
}

/* Returns whether it got to the end. It stops at the first slice that runs on, since each of many
 * tiny ones could cost as much as the whole tile. */
static bool decode_units(const hevc_state *state, hbi_coded_tile tile) {
    hbi_hevc_units units = {tile};
    for (hbi_fields unit; hbi_take_hevc_unit(&units, &unit);)
        state->lib.de265_push_NAL(state->context, unit.next, (int)unit.left, 0, NULL);
    set_last_filter(state, false);
    state->lib.de265_flush_data(state->context);
    for (int more = 1; more;) {
        if (state->lib.de265_decode(state->context, &more) != DE265_OK || has_run_on(state))
            return false;
        if (state->lib.de265_get_next_picture(state->context))
            return true;
    }
    return false;
}

static hbi_planes planes_within_margins(const hevc_state *state) {
    const hbi_tile_format *format = state->format;
    hbi_planes planes = state->planes;
    planes.size = (hbi_size){format->width, format->height};
    for (int p = 0; p < format->plane_count; p++)
        planes.rows[p] += hbi_plane_height(format, p, state->margin.height) * planes.strides[p] +
                          hbi_plane_width(format, p, state->margin.width) * hbi_sample_size(format);
    return planes;
}

static hbi_tile_outcome decode_hevc(void *opaque, hbi_coded_tile tile,
                                    const hbi_tile_format *format, hbi_planes *planes) {
    hevc_state *state = opaque;
    state->format = format;
    state->block_side = hbi_hevc_block_side(tile);
    state->size = (hbi_size){0};
    state->lacks_memory = !ready_context(state);
    bool is_done = state->context && decode_units(state, tile);
    if (state->lacks_memory) {
        hbc_fail(state->decoder->error, HBC_ERROR_SYSTEM, "out of memory");
        return HBI_TILE_FAILED;
    }
    if (state->size.width == 0) {
        free_context(state);
        return HBI_TILE_LOST;
    }
    *planes = planes_within_margins(state);
    if (!wipe_marks(state) && is_done)
        return HBI_TILE_WHOLE;
    free_context(state);
    return HBI_TILE_DAMAGED;
}

static void close_hevc(void *opaque) {
    hevc_state *state = opaque;
    free_context(state);
    free(state->room.bytes);
}

const hbi_tile_codec hbi_hevc_codec = {
    "hvc1",    "hvcC",      hbi_read_hevc_format, .notes_size = 3, sizeof(hevc_state),
    open_hevc, decode_hevc, close_hevc,
};
