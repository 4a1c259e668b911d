/* AVIF, through libheif, which takes the whole picture at once.
 *
 * libheif is given the very planes that it is to code. Its own conversions differ from one version
 * to the next, and would hold the picture twice. */
#include "codecs/heif/av1_planes.h"

#include <libheif/heif.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#define NEED "writing AVIF"

// clang-format off
#define ENCODING_FUNCTIONS(X)                                                                      \
    X(heif_init) X(heif_context_alloc) X(heif_context_free)                                        \
    X(heif_get_encoder_descriptors) X(heif_context_get_encoder) X(heif_context_encode_image)       \
    X(heif_context_add_exif_metadata) X(heif_context_add_XMP_metadata) X(heif_context_write)       \
    X(heif_encoder_release) X(heif_encoder_set_lossless) X(heif_encoder_set_lossy_quality)         \
    X(heif_encoder_set_parameter_integer) X(heif_encoder_set_parameter_string)                     \
    X(heif_encoding_options_alloc) X(heif_encoding_options_free)                                   \
    X(heif_image_create) X(heif_image_release) X(heif_image_add_plane) X(heif_image_get_plane)     \
    X(heif_image_set_nclx_color_profile) X(heif_image_set_raw_color_profile)                       \
    X(heif_image_handle_release) X(heif_nclx_color_profile_alloc) X(heif_nclx_color_profile_free)
// clang-format on

typedef struct {
    ENCODING_FUNCTIONS(HBI_FUNCTION_POINTER)
} encoding_functions;

static const char *const function_names[] = {ENCODING_FUNCTIONS(HBI_FUNCTION_NAME) NULL};
static const hbi_library libheif = {"libheif.so.1", "libheif1", function_names};

/* These are the limits of AV1's highest level. libaom 3.6.0 writes a broken file beyond them. */
enum { LONGEST_SIDE = 16384, TALLEST = 8704, MOST_PIXELS = 8192 * 4352 };

/* At this quality a photo is as faithful as a JPEG at 85. The speed is Pillow's. */
enum { USUAL_QUALITY = 70, SPEED = 6 };

/* On noise, libaom 3.6 peaks at 39 bytes a pixel at quality 90, and at 77 without loss. Half as
 * much again is for 12 bits. It pads the sides. */
enum { FIXED_BYTES = 16 << 20, BYTES_A_PIXEL = 48, BYTES_A_FINE_PIXEL = 80, PADDING = 64 };

typedef struct {
    encoding_functions lib;
    struct heif_context *context;
    struct heif_encoder *av1;
    struct heif_encoding_options *options;
    struct heif_color_profile_nclx *nclx;
    struct heif_image *image;
    struct heif_image_handle *coded;

    bool is_lossless;
    hbi_av1_picture picture;
    hbi_blob exif;
} avif_state;

static bool succeeds(struct heif_error result, hbc_error *error) {
    if (result.code == heif_error_Memory_allocation_error)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    return result.code == heif_error_Ok ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "libheif could not write AVIF: %s", result.message);
}

/* Starting */

static bool check_size(const hbi_encoder *encoder) {
    const hbi_image *shape = &encoder->shape;
    int64_t pixels = (int64_t)shape->width * shape->height;
    if (shape->height > TALLEST || pixels > MOST_PIXELS)
        return hbc_fail(encoder->error, HBC_ERROR_ARGUMENT,
                        "AVIF cannot be written at %d x %d: the limits are a height of %d, and "
                        "%d pixels",
                        shape->width, shape->height, TALLEST, MOST_PIXELS);
    return true;
}

static bool check_memory(const hbi_encoder *encoder) {
    const avif_state *state = encoder->state;
    bool is_fine = state->is_lossless || hbi_quality_of(encoder) > 90;
    int64_t pixels = (int64_t)(encoder->shape.width + PADDING) * (encoder->shape.height + PADDING);
    int64_t bytes = pixels * (is_fine ? BYTES_A_FINE_PIXEL : BYTES_A_PIXEL);
    return hbi_check_memory(NEED, FIXED_BYTES + bytes * state->picture.depth / 8, encoder->options,
                            encoder->error);
}

/* An AVIF does not state its quality, so there is none to keep. */
static bool check_replacement(const hbi_encoder *encoder) {
    const avif_state *state = encoder->state;
    return !hbi_coding_to_keep(encoder) || state->is_lossless ||
           hbc_fail(encoder->error, HBC_ERROR_DATA,
                    "replacing an AVIF could lose quality; set a quality, ask for lossless, or "
                    "write the output elsewhere");
}

/* libheif keeps its plugins until its last user has left. Nobody leaves here, since loading them
 * again for each picture would be slow. */
static bool open_library(avif_state *state, hbc_error *error) {
    const encoding_functions *lib = &state->lib;
    if (!hbi_load_library(&libheif, &state->lib, NEED, error))
        return false;
    lib->heif_init(NULL); /* it may fail over a plugin that is not needed */
    state->context = lib->heif_context_alloc();
    state->options = lib->heif_encoding_options_alloc();
    state->nclx = lib->heif_nclx_color_profile_alloc();
    if (!state->context || !state->options || !state->nclx)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    /* The other encoders of AV1 have other scales of quality, and cannot be lossless. */
    const struct heif_encoder_descriptor *libaom = NULL;
    if (lib->heif_get_encoder_descriptors(heif_compression_AV1, "aom", &libaom, 1) == 0)
        return hbc_fail(error, HBC_ERROR_SYSTEM,
                        NEED " needs the package libheif-plugin-aomenc (libheif lacks libaom)");
    return succeeds(lib->heif_context_get_encoder(state->context, libaom, &state->av1), error);
}

/* A quality means about what it does in Pillow 13, and so in libavif 1.4. These points on
 * libheif's scale give photos just under the size of Pillow's, with the settings below. */
static int on_scale_of_libheif(int quality) {
    static const struct {
        int ours, libheifs;
    } points[] = {{0, 0},   {16, 2},  {33, 15}, {58, 35}, {77, 54},
                  {85, 63}, {91, 74}, {96, 87}, {99, 94}, {100, 100}};
    int i = 1;
    while (points[i].ours < quality)
        i++;
    return points[i - 1].libheifs + (points[i].libheifs - points[i - 1].libheifs) *
                                        (quality - points[i - 1].ours) /
                                        (points[i].ours - points[i - 1].ours);
}

static bool set_parameter(const avif_state *state, const char *name, const char *value,
                          hbc_error *error) {
    return succeeds(state->lib.heif_encoder_set_parameter_string(state->av1, name, value), error);
}

/* Smooth areas show errors first, so the perceptual mode gives them a finer quantiser. CDEF, the
 * filter against ringing, is off for still pictures unless it is asked for. */
static bool set_quality(const avif_state *state, int quality, hbc_error *error) {
    int level = on_scale_of_libheif(quality);
    return succeeds(state->lib.heif_encoder_set_lossy_quality(state->av1, level), error) &&
           set_parameter(state, "tune", "ssim", error) &&
           (quality == 100 || (set_parameter(state, "aom:deltaq-mode", "2", error) &&
                               set_parameter(state, "aom:enable-cdef", "1", error)));
}

static bool configure(const avif_state *state, int quality, hbc_error *error) {
    const encoding_functions *lib = &state->lib;
    struct heif_encoder *av1 = state->av1;
    return succeeds(lib->heif_encoder_set_parameter_integer(av1, "threads", 1), error) &&
           succeeds(lib->heif_encoder_set_parameter_integer(av1, "speed", SPEED), error) &&
           set_parameter(state, "chroma", state->picture.is_ycbcr ? "420" : "444", error) &&
           (state->is_lossless ? succeeds(lib->heif_encoder_set_lossless(av1, true), error)
                               : set_quality(state, quality, error));
}

static bool add_plane(avif_state *state, int index, int width, int height, hbc_error *error) {
    static const enum heif_channel channels[HBI_AV1_PLANES] = {heif_channel_Y, heif_channel_Cb,
                                                               heif_channel_Cr, heif_channel_Alpha};
    const encoding_functions *lib = &state->lib;
    enum heif_channel channel = channels[index];
    hbi_av1_plane *added = &state->picture.planes[index];
    *added = (hbi_av1_plane){.width = width, .height = height};
    if (!succeeds(
            lib->heif_image_add_plane(state->image, channel, width, height, state->picture.depth),
            error))
        return false;
    added->samples = lib->heif_image_get_plane(state->image, channel, &added->stride);
    return true;
}

static bool make_planes(avif_state *state, const hbi_image *shape, hbc_error *error) {
    bool is_grey = shape->channels < 3;
    enum heif_colorspace space = is_grey ? heif_colorspace_monochrome : heif_colorspace_YCbCr;
    enum heif_chroma chroma = state->picture.is_ycbcr ? heif_chroma_420 : heif_chroma_444;
    int width = shape->width, height = shape->height, step = state->picture.is_ycbcr ? 2 : 1;
    state->picture.upper_row = malloc(hbi_row_size(shape));
    if (!state->picture.upper_row)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    if (!succeeds(state->lib.heif_image_create(width, height, space,
                                               is_grey ? heif_chroma_monochrome : chroma,
                                               &state->image),
                  error))
        return false;
    for (int index = HBI_AV1_BLUE; !is_grey && index <= HBI_AV1_RED; index++)
        if (!add_plane(state, index, howmany(width, step), howmany(height, step), error))
            return false;
    return add_plane(state, HBI_AV1_LUMA, width, height, error) &&
           (!hbi_has_alpha(shape) || add_plane(state, HBI_AV1_ALPHA, width, height, error));
}

/* Even a picture with a profile needs the nclx tag, for its matrix and its range. */
static bool tag_colour(avif_state *state, const hbi_image *shape, hbc_error *error) {
    const encoding_functions *lib = &state->lib;
    hbi_blob profile = hbi_metadata_to_write(shape, HBI_FORMAT_AVIF).profile;
    struct heif_color_profile_nclx *nclx = state->nclx;
    nclx->color_primaries =
        profile.size ? heif_color_primaries_unspecified : heif_color_primaries_ITU_R_BT_709_5;
    nclx->transfer_characteristics = profile.size ? heif_transfer_characteristic_unspecified
                                                  : heif_transfer_characteristic_IEC_61966_2_1;
    nclx->matrix_coefficients = shape->channels >= 3 && !state->picture.is_ycbcr
                                    ? heif_matrix_coefficients_RGB_GBR
                                    : heif_matrix_coefficients_ITU_R_BT_601_6;
    nclx->full_range_flag = true;
    state->options->output_nclx_profile = nclx;
    state->options->macOS_compatibility_workaround_no_nclx_profile = false;
    state->options->save_two_colr_boxes_when_ICC_and_nclx_available = true;
    return succeeds(lib->heif_image_set_nclx_color_profile(state->image, nclx), error) &&
           (profile.size == 0 || succeeds(lib->heif_image_set_raw_color_profile(
                                              state->image, "prof", profile.bytes, profile.size),
                                          error));
}

/* A picture for showing gets 8 bits, which every decoder reads. One that is to lose nothing gets
 * the 12 that AV1 can hold. libheif 1.15 declares the wrong profile for 10, on which libaom aborts.
 */
static int depth_for(const hbi_encoder *encoder, bool is_lossless) {
    return encoder->shape.is_16_bit && (is_lossless || encoder->options->replaces_input) ? 12 : 8;
}

static bool start_avif(hbi_encoder *encoder) {
    avif_state *state = encoder->state;
    const hbi_image *shape = &encoder->shape;
    hbc_error *error = encoder->error;
    state->is_lossless = hbi_writes_lossless(encoder);
    state->picture.is_ycbcr = shape->channels >= 3 && !state->is_lossless;
    state->picture.depth = depth_for(encoder, state->is_lossless);
    return hbi_check_quality(encoder) && check_size(encoder) && check_memory(encoder) &&
           check_replacement(encoder) && open_library(state, error) &&
           configure(state, hbi_quality_of(encoder), error) && make_planes(state, shape, error) &&
           tag_colour(state, shape, error);
}

static bool keep_avif_row(hbi_encoder *encoder, const uint8_t *row) {
    avif_state *state = encoder->state;
    hbi_av1_add_row(&state->picture, &encoder->shape, row);
    return true;
}

/* Finishing */

/* Viewers ignore an orientation in this EXIF. It cannot be stated as `irot`, which libheif 1.15 and
 * 1.19 both write in a way that libavif refuses. */
static bool add_metadata(const hbi_encoder *encoder) {
    avif_state *state = encoder->state;
    const encoding_functions *lib = &state->lib;
    hbi_metadata metadata = hbi_metadata_to_write(&encoder->shape, HBI_FORMAT_AVIF);
    if (!hbi_exif_with_resolution(&metadata, &state->exif, encoder->error))
        return false;
    hbi_blob exif = state->exif, xmp = metadata.xmp;
    return (exif.size == 0 ||
            succeeds(lib->heif_context_add_exif_metadata(state->context, state->coded, exif.bytes,
                                                         (int)exif.size),
                     encoder->error)) &&
           (xmp.size == 0 || succeeds(lib->heif_context_add_XMP_metadata(
                                          state->context, state->coded, xmp.bytes, (int)xmp.size),
                                      encoder->error));
}

/* A failure to write stays on the stream, where the caller finds it. */
static struct heif_error write_bytes(struct heif_context *context, const void *bytes, size_t size,
                                     void *stream) {
    (void)context;
    fwrite(bytes, 1, size, stream);
    return (struct heif_error){heif_error_Ok, heif_suberror_Unspecified, ""};
}

static bool finish_avif(hbi_encoder *encoder) {
    avif_state *state = encoder->state;
    const encoding_functions *lib = &state->lib;
    if (hbi_has_alpha(&encoder->shape) && !state->is_lossless) {
        state->options->save_alpha_channel = !hbi_av1_is_opaque(&state->picture);
        hbi_av1_smooth_hidden_colour(&state->picture);
    }
    struct heif_writer writer = {.writer_api_version = 1, .write = write_bytes};
    return succeeds(lib->heif_context_encode_image(state->context, state->image, state->av1,
                                                   state->options, &state->coded),
                    encoder->error) &&
           add_metadata(encoder) &&
           succeeds(lib->heif_context_write(state->context, &writer, encoder->stream),
                    encoder->error);
}

static void close_avif(hbi_encoder *encoder) {
    avif_state *state = encoder->state;
    const encoding_functions *lib = &state->lib;
    free(state->picture.upper_row);
    hbi_blob_clear(&state->exif);
    if (state->coded)
        lib->heif_image_handle_release(state->coded);
    if (state->image)
        lib->heif_image_release(state->image);
    if (state->av1)
        lib->heif_encoder_release(state->av1);
    if (state->nclx)
        lib->heif_nclx_color_profile_free(state->nclx);
    if (state->options)
        lib->heif_encoding_options_free(state->options);
    if (state->context)
        lib->heif_context_free(state->context);
}

const hbi_writer hbi_avif_writer = {
    LONGEST_SIDE,
    HBI_ALPHA_ALWAYS,
    true,
    sizeof(avif_state),
    start_avif,
    keep_avif_row,
    finish_avif,
    close_avif,
    {[HBI_PROFILE] = INT_MAX, [HBI_EXIF] = INT_MAX, [HBI_XMP] = INT_MAX},
    USUAL_QUALITY,
};
