/* Decodes AV1 tiles with libaom. libheif 1.15 gives only RGB, slowly and with blocky chroma. dav1d
 * is faster, but its name and its structs change between releases. */
#include "codecs/heif/tiles.h"

#include <aom/aom_decoder.h>
#include <aom/aomdx.h>
#include <stdlib.h>

// clang-format off
#define AOM_FUNCTIONS(X)                                                                           \
    X(aom_codec_av1_dx) X(aom_codec_dec_init_ver) X(aom_codec_decode) X(aom_codec_get_frame)       \
    X(aom_codec_destroy) X(aom_codec_set_frame_buffer_functions)
// clang-format on

static const char *const function_names[] = {AOM_FUNCTIONS(HBI_FUNCTION_NAME) NULL};
static const hbi_library libaom = {"libaom.so.3", "libaom3", function_names};

typedef struct {
    struct {
        AOM_FUNCTIONS(HBI_FUNCTION_POINTER)
    } lib;
    hbi_decoder *decoder;
    aom_codec_ctx_t context;
    bool has_context;
} av1_state;

static bool open_av1(void *opaque, hbi_decoder *decoder) {
    av1_state *state = opaque;
    state->decoder = decoder;
    return hbi_load_library(&libaom, &state->lib, "reading AVIF", decoder->error);
}

static void close_av1(void *opaque) {
    av1_state *state = opaque;
    if (state->has_context)
        state->lib.aom_codec_destroy(&state->context);
    state->has_context = false;
}

/* A frame in huge pages takes far less time to fault in than one from libaom's own allocator. */
static int lend_frame(void *unused, size_t size, aom_codec_frame_buffer_t *frame) {
    (void)unused;
    *frame = (aom_codec_frame_buffer_t){hbi_zeroed_memory(size, 1), size};
    return frame->data ? 0 : -1;
}

static int free_frame(void *unused, aom_codec_frame_buffer_t *frame) {
    (void)unused;
    free(frame->data);
    frame->data = NULL;
    return 0;
}

static bool ready_context(av1_state *state) {
    if (state->has_context)
        return true;
    aom_codec_dec_cfg_t settings = {.threads = 1, .allow_lowbitdepth = true};
    aom_codec_err_t status = state->lib.aom_codec_dec_init_ver(
        &state->context, state->lib.aom_codec_av1_dx(), &settings, 0, AOM_DECODER_ABI_VERSION);
    if (status != AOM_CODEC_OK)
        return hbc_fail(state->decoder->error, HBC_ERROR_SYSTEM, "libaom cannot start (error %d)",
                        (int)status);
    state->has_context = true;
    state->lib.aom_codec_set_frame_buffer_functions(&state->context, lend_frame, free_frame, NULL);
    return true;
}

static bool has_format(const aom_image_t *image, const hbi_tile_format *format) {
    bool is_grey = format->plane_count == 1;
    return (int)image->bit_depth == format->depth && (bool)image->monochrome == is_grey &&
           (image->fmt & AOM_IMG_FMT_HIGHBITDEPTH ? 2 : 1) == hbi_sample_size(format) &&
           (is_grey || ((int)image->x_chroma_shift == format->shift_x &&
                        (int)image->y_chroma_shift == format->shift_y));
}

/* libaom checks that the data ends where the picture does, and gives nothing of a damaged one. */
static hbi_tile_outcome decode_av1(void *opaque, hbi_coded_tile tile, const hbi_tile_format *format,
                                   hbi_planes *planes) {
    av1_state *state = opaque;
    if (!ready_context(state))
        return HBI_TILE_FAILED;
    aom_codec_err_t status =
        state->lib.aom_codec_decode(&state->context, tile.data.next, tile.data.left, NULL);
    if (status == AOM_CODEC_MEM_ERROR) {
        hbc_fail(state->decoder->error, HBC_ERROR_SYSTEM, "out of memory");
        return HBI_TILE_FAILED;
    }
    aom_codec_iter_t place = NULL;
    const aom_image_t *image =
        status == AOM_CODEC_OK ? state->lib.aom_codec_get_frame(&state->context, &place) : NULL;
    if (!image || !has_format(image, format)) {
        close_av1(state);
        return HBI_TILE_LOST;
    }
    planes->size = (hbi_size){(int)image->d_w, (int)image->d_h};
    for (int p = 0; p < format->plane_count; p++) {
        planes->rows[p] = image->planes[p];
        planes->strides[p] = image->stride[p];
    }
    return HBI_TILE_WHOLE;
}

const hbi_tile_codec hbi_av1_codec = {
    "av01",   "av1C",     hbi_read_av1_format, .notes_size = 12, sizeof(av1_state),
    open_av1, decode_av1, close_av1,
};
