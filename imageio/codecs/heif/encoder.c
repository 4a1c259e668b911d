/* AVIF, through libheif, which takes the whole picture at once.
 *
 * libheif is given the very planes that it is to code. Its own conversions differ from one version
 * to the next, and would hold the picture twice. */
#include "codecs/codecs.h"

#include <libheif/heif.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NEED "writing AVIF"

// clang-format off
#define ENCODING_FUNCTIONS(X)                                                                      \
    X(heif_init) X(heif_context_alloc) X(heif_context_free)                                        \
    X(heif_context_get_encoder_for_format) X(heif_context_encode_image)                            \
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

enum { USUAL_QUALITY = 70, SPEED = 6 };

enum { FIXED_BYTES = 16 << 20, BYTES_A_PIXEL = 64 };

enum { LUMA, BLUE, RED, ALPHA, PLANES };

typedef struct {
    uint8_t *samples; /* NULL if the picture has no such plane */
    int stride;
} plane;

typedef struct {
    encoding_functions lib;
    struct heif_context *context;
    struct heif_encoder *av1;
    struct heif_encoding_options *options;
    struct heif_color_profile_nclx *nclx;
    struct heif_image *image;
    struct heif_image_handle *coded;

    bool is_lossless;
    bool has_halved_colour; /* as YCbCr; any other colour is stored as it is, in GBR */
    int depth;              /* in bits */
    plane planes[PLANES];
    uint8_t *upper_row; /* waits for the row with which it shares its colour */
    int next_row;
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
    return hbi_check_memory(NEED, FIXED_BYTES + BYTES_A_PIXEL * pixels, encoder->options,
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
    lib->heif_context_get_encoder_for_format(state->context, heif_compression_AV1, &state->av1);
    return state->av1 ||
           hbc_fail(error, HBC_ERROR_SYSTEM,
                    NEED " needs the package libheif-plugin-aomenc (libheif has no AV1 encoder)");
}

static bool configure(avif_state *state, int quality, hbc_error *error) {
    const encoding_functions *lib = &state->lib;
    struct heif_encoder *av1 = state->av1;
    const char *chroma = state->has_halved_colour ? "420" : "444";
    return succeeds(lib->heif_encoder_set_parameter_integer(av1, "threads", 1), error) &&
           succeeds(lib->heif_encoder_set_parameter_integer(av1, "speed", SPEED), error) &&
           succeeds(lib->heif_encoder_set_parameter_string(av1, "chroma", chroma), error) &&
           succeeds(state->is_lossless ? lib->heif_encoder_set_lossless(av1, true)
                                       : lib->heif_encoder_set_lossy_quality(av1, quality),
                    error);
}

static bool add_plane(avif_state *state, int index, int width, int height, hbc_error *error) {
    static const enum heif_channel channels[PLANES] = {heif_channel_Y, heif_channel_Cb,
                                                       heif_channel_Cr, heif_channel_Alpha};
    const encoding_functions *lib = &state->lib;
    enum heif_channel channel = channels[index];
    plane *added = &state->planes[index];
    if (!succeeds(lib->heif_image_add_plane(state->image, channel, width, height, state->depth),
                  error))
        return false;
    added->samples = lib->heif_image_get_plane(state->image, channel, &added->stride);
    return true;
}

static bool make_planes(avif_state *state, const hbi_image *shape, hbc_error *error) {
    bool is_grey = shape->channels < 3;
    enum heif_colorspace space = is_grey ? heif_colorspace_monochrome : heif_colorspace_YCbCr;
    enum heif_chroma chroma = state->has_halved_colour ? heif_chroma_420 : heif_chroma_444;
    int width = shape->width, height = shape->height, step = state->has_halved_colour ? 2 : 1;
    state->upper_row = malloc(hbi_row_size(shape));
    if (!state->upper_row)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    if (!succeeds(state->lib.heif_image_create(width, height, space,
                                               is_grey ? heif_chroma_monochrome : chroma,
                                               &state->image),
                  error))
        return false;
    for (int index = BLUE; !is_grey && index <= RED; index++)
        if (!add_plane(state, index, howmany(width, step), howmany(height, step), error))
            return false;
    return add_plane(state, LUMA, width, height, error) &&
           (!hbi_has_alpha(shape) || add_plane(state, ALPHA, width, height, error));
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
    nclx->matrix_coefficients = shape->channels >= 3 && !state->has_halved_colour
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
    const hbi_coding *kept = hbi_coding_to_keep(encoder);
    state->is_lossless = encoder->options->lossless || (kept && kept->is_lossless);
    state->has_halved_colour = shape->channels >= 3 && !state->is_lossless;
    state->depth = depth_for(encoder, state->is_lossless);
    return hbi_check_quality(encoder) && check_size(encoder) && check_replacement(encoder) &&
           open_library(state, error) && configure(state, hbi_quality_of(encoder), error) &&
           make_planes(state, shape, error) && tag_colour(state, shape, error);
}

/* Filling the planes */

/* BT.601's weights of red and blue in luma. */
static const float RED_SHARE = 0.299F, BLUE_SHARE = 0.114F;

typedef struct {
    float red, green, blue;
} colour;

/* A row of the caller's, whose levels are read on the scale of the file's. */
typedef struct {
    const uint8_t *samples;
    int channels;
    bool is_16_bit;
    float scale;
} given_row;

static float level_at(given_row row, int x, int channel) {
    int at = x * row.channels + channel;
    return row.scale *
           (float)(row.is_16_bit ? ((const uint16_t *)row.samples)[at] : row.samples[at]);
}

static colour colour_at(given_row row, int x) {
    return (colour){level_at(row, x, 0), level_at(row, x, 1), level_at(row, x, 2)};
}

static float luma_of(colour c) {
    return c.green + RED_SHARE * (c.red - c.green) + BLUE_SHARE * (c.blue - c.green);
}

static void store(const avif_state *state, int index, int x, int y, float level) {
    const plane *to = &state->planes[index];
    uint8_t *row = to->samples + (size_t)y * to->stride;
    int rounded = MIN((int)(level + 0.5F), (1 << state->depth) - 1);
    if (state->depth > 8)
        ((uint16_t *)row)[x] = rounded;
    else
        row[x] = rounded;
}

static void copy_channel(const avif_state *state, int index, given_row row, int channel,
                         int width) {
    for (int x = 0; x < width; x++)
        store(state, index, x, state->next_row, level_at(row, x, channel));
}

static void store_halved_colour(const avif_state *state, given_row upper, given_row lower,
                                int width) {
    float neutral = (float)(1 << (state->depth - 1));
    for (int x = 0; x < width; x += 2) {
        int right = MIN(x + 1, width - 1);
        float means[3];
        for (int c = 0; c < 3; c++)
            means[c] = (level_at(upper, x, c) + level_at(upper, right, c) + level_at(lower, x, c) +
                        level_at(lower, right, c)) /
                       4;
        colour mean = {means[0], means[1], means[2]};
        float luma = luma_of(mean);
        int y = state->next_row / 2;
        store(state, BLUE, x / 2, y, neutral + (mean.blue - luma) / (2 * (1 - BLUE_SHARE)));
        store(state, RED, x / 2, y, neutral + (mean.red - luma) / (2 * (1 - RED_SHARE)));
    }
}

static void store_ycbcr(const avif_state *state, given_row row, const hbi_image *shape) {
    for (int x = 0; x < shape->width; x++)
        store(state, LUMA, x, state->next_row, luma_of(colour_at(row, x)));
    bool is_upper = state->next_row % 2 == 0;
    if (is_upper)
        memcpy(state->upper_row, row.samples, hbi_row_size(shape));
    given_row upper = row;
    upper.samples = state->upper_row;
    if (!is_upper || state->next_row == shape->height - 1)
        store_halved_colour(state, upper, row, shape->width);
}

static bool keep_avif_row(hbi_encoder *encoder, const uint8_t *samples) {
    avif_state *state = encoder->state;
    const hbi_image *shape = &encoder->shape;
    float scale = shape->is_16_bit ? (float)((1 << state->depth) - 1) / UINT16_MAX : 1;
    given_row row = {samples, shape->channels, shape->is_16_bit, scale};
    if (state->has_halved_colour) {
        store_ycbcr(state, row, shape);
    } else if (shape->channels < 3) {
        copy_channel(state, LUMA, row, 0, shape->width);
    } else {
        copy_channel(state, RED, row, 0, shape->width);
        copy_channel(state, LUMA, row, 1, shape->width);
        copy_channel(state, BLUE, row, 2, shape->width);
    }
    if (hbi_has_alpha(shape))
        copy_channel(state, ALPHA, row, shape->channels - 1, shape->width);
    state->next_row++;
    return true;
}

/* Finishing */

static bool add_metadata(const hbi_encoder *encoder) {
    const avif_state *state = encoder->state;
    const encoding_functions *lib = &state->lib;
    hbi_metadata metadata = hbi_metadata_to_write(&encoder->shape, HBI_FORMAT_AVIF);
    hbi_blob exif = metadata.exif, xmp = metadata.xmp;
    uint8_t room[HBI_RESOLUTION_EXIF_SIZE];
    if (exif.size == 0) /* AVIF has no other place for it */
        exif = hbi_resolution_as_exif(metadata.resolution, room);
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
    free(state->upper_row);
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
