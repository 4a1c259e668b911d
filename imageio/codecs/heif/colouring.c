/* Turns rows of Y, Cb, Cr and alpha into a row of pixels. Each step is a plain loop over a whole
 * row of one channel, which the C compiler vectorises.
 *
 * Chroma is interpolated, with each sample taken to lie in the middle of its pixels. The matrix is
 * applied in floats, and rounded once. Pillow's pixels come from libyuv, whose matrix has 6 bits,
 * so reading as Pillow does has arithmetic of its own. */
#include "codecs/heif/picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { RED, GREEN, BLUE, ALPHA };

/* Chroma is held in 16ths of a level, which is what interpolation makes of it. */
enum { CHROMA_STEPS = 16 };

typedef struct {
    float zero, extent;
} range;

struct hbi_colouring {
    const hbi_heif_picture *picture;
    hbi_image shape;
    float mix[3][4]; /* each colour's share of Y, Cb, Cr and 1 */

    bool is_as_libyuv;
    bool repeats_chroma; /* rather than interpolate it */
    int dropped_bits;    /* of each sample, before libyuv sees it */
    struct {
        int luma, offset, blue, green_of_blue, green_of_red, red;
    } libyuv;

    uint16_t *luma, *chroma[2], *spare, *levels[4]; /* a row each */
};

/* Matrices */

enum { BT_709 = 1, FCC = 4, PAL = 5, BT_601 = 6, SMPTE_240 = 7, YCGCO = 8, BT_2020 = 9 };
enum { BY_PRIMARIES = 12, DISPLAY_P3 = 12 };

typedef struct {
    double red, blue;
} luma_weights;

bool hbi_is_known_matrix(int code) {
    return code <= BT_2020 || code == BY_PRIMARIES;
}

/* Those primaries that have a matrix share its code. */
static int matrix_of(hbi_colour_codes codes) {
    if (codes.matrix != BY_PRIMARIES)
        return codes.matrix;
    bool has_own =
        codes.primaries == PAL || codes.primaries == BT_601 || codes.primaries == BT_2020;
    return has_own ? codes.primaries : codes.primaries == DISPLAY_P3 ? BY_PRIMARIES : BT_709;
}

static luma_weights weights_of(int matrix) {
    switch (matrix) {
    case BT_709: return (luma_weights){0.2126, 0.0722};
    case FCC: return (luma_weights){0.30, 0.11};
    case SMPTE_240: return (luma_weights){0.212, 0.087};
    case BT_2020: return (luma_weights){0.2627, 0.0593};
    case BY_PRIMARIES: return (luma_weights){0.22897, 0.07929}; /* of Display P3 */
    default: return (luma_weights){0.299, 0.114};
    }
}

typedef struct {
    double of[3][3];
} shares;

/* For luma from 0 to 1, and chroma from -0.5 to 0.5. */
static shares shares_of(int matrix) {
    if (matrix == HBI_IDENTITY_MATRIX)
        return (shares){{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}};
    if (matrix == YCGCO)
        return (shares){{{1, -1, 1}, {1, 1, 0}, {1, -1, -1}}};
    luma_weights weights = weights_of(matrix);
    double red = 2 * (1 - weights.red), blue = 2 * (1 - weights.blue);
    double green = 1 - weights.red - weights.blue;
    return (shares){
        {{1, 0, red}, {1, -blue * weights.blue / green, -red * weights.red / green}, {1, blue, 0}}};
}

static range range_of(int depth, bool is_full, bool is_chroma) {
    float step = (float)(1 << (depth - 8));
    return (range){is_chroma ? 128 * step
                   : is_full ? 0
                             : 16 * step,
                   is_full ? 256 * step - 1 : (is_chroma ? 224 : 219) * step};
}

static float top_of(const hbi_colouring *colouring) {
    return colouring->shape.is_16_bit ? UINT16_MAX : UINT8_MAX;
}

static void set_mix(hbi_colouring *colouring) {
    const hbi_heif_picture *picture = colouring->picture;
    const hbi_tile_format *format = &picture->colour.format;
    int matrix = matrix_of(picture->codes);
    shares table = shares_of(matrix);
    for (int c = RED; c <= BLUE; c++) {
        double constant = 0.5; /* for rounding */
        for (int p = 0; p < format->plane_count; p++) {
            range levels = range_of(format->depth, picture->codes.is_full_range,
                                    p > 0 && matrix != HBI_IDENTITY_MATRIX);
            double share = table.of[c][p] * top_of(colouring) / levels.extent;
            colouring->mix[c][p] = (float)(p > 0 ? share / CHROMA_STEPS : share);
            constant -= share * levels.zero;
        }
        colouring->mix[c][3] = (float)constant;
    }
}

/* libyuv knows three matrices, and makes RGB without alpha only from 8 bits. */
static void set_libyuv(hbi_colouring *colouring) {
    const hbi_heif_picture *picture = colouring->picture;
    const hbi_tile_format *format = &picture->colour.format;
    int matrix = format->plane_count == 1 && picture->codes.matrix == HBI_IDENTITY_MATRIX
                     ? BT_601
                     : matrix_of(picture->codes);
    bool is_full = picture->codes.is_full_range, has_alpha = picture->alpha.item;
    colouring->is_as_libyuv = (format->plane_count == 3 || has_alpha) &&
                              (matrix == BT_709 || matrix == HBI_UNSPECIFIED_CODE ||
                               matrix == PAL || matrix == BT_601 || matrix == BT_2020);
    if (!colouring->is_as_libyuv)
        return;
    colouring->repeats_chroma = has_alpha && format->depth == 12 && format->shift_y;
    bool keeps_depth =
        colouring->repeats_chroma || (has_alpha && format->plane_count == 3 && format->depth == 10);
    colouring->dropped_bits = keeps_depth ? 0 : format->depth - 8;
    shares table = shares_of(matrix);
    double scale = is_full ? 64 : 64 * 255.0 / 224;
    colouring->libyuv.luma = is_full ? 16320 : matrix == BT_2020 ? 19003 : 18997;
    colouring->libyuv.offset = is_full ? 32 : -1160;
    colouring->libyuv.blue = MIN((int)lround(scale * table.of[BLUE][1]), 128);
    colouring->libyuv.green_of_blue = (int)lround(scale * table.of[GREEN][1]);
    colouring->libyuv.green_of_red = (int)lround(scale * table.of[GREEN][2]);
    colouring->libyuv.red = (int)lround(scale * table.of[RED][2]);
}

hbi_colouring *hbi_new_colouring(const hbi_heif_picture *picture, const hbi_image *shape,
                                 bool is_as_pillow) {
    enum { ROWS = 8, MARGIN = 32 };
    size_t stride =
        roundup(MAX(picture->colour.size.width, picture->alpha.size.width), MARGIN) + MARGIN;
    hbi_colouring *colouring = calloc(1, sizeof *colouring + ROWS * stride * sizeof(uint16_t));
    if (!colouring)
        return NULL;
    uint16_t *rows = (uint16_t *)(colouring + 1);
    *colouring =
        (hbi_colouring){picture, *shape, .luma = rows, .chroma = {rows + stride, rows + 2 * stride},
                        .spare = rows + 3 * stride};
    for (int c = RED; c <= ALPHA; c++)
        colouring->levels[c] = rows + (4 + c) * stride;
    set_mix(colouring);
    if (is_as_pillow)
        set_libyuv(colouring);
    return colouring;
}

/* Samples */

static void widen(const uint8_t *restrict from, int count, int depth, int dropped_bits,
                  uint16_t *restrict to) {
    if (depth == 8)
        for (int x = 0; x < count; x++)
            to[x] = from[x];
    else
        for (int x = 0; x < count; x++)
            to[x] = ((const uint16_t *)from)[x] >> dropped_bits;
}

/* Each way, a pixel takes three parts of the nearest sample and one of the next nearest. */
static void blend_rows(uint16_t *restrict near, const uint16_t *restrict far, int count) {
    for (int x = 0; x < count; x++)
        near[x] = 3 * near[x] + far[x];
}

/* `from` has room for a sample more at each end. */
static void double_row(uint16_t *restrict from, int count, uint16_t *restrict to) {
    from[-1] = from[0];
    from[count] = from[count - 1];
    for (ptrdiff_t x = 0; x < count; x++) {
        to[2 * x] = 3 * from[x] + from[x - 1];
        to[2 * x + 1] = 3 * from[x] + from[x + 1];
    }
}

static void interpolate(const hbi_colouring *colouring, const uint8_t *near, const uint8_t *far,
                        uint16_t *to) {
    const hbi_layer *layer = &colouring->picture->colour;
    int width = layer->size.width, count = hbi_plane_width(&layer->format, 1, width);
    uint16_t *blended = colouring->spare + 1;
    widen(near, count, layer->format.depth, colouring->dropped_bits, blended);
    if (colouring->repeats_chroma) {
        for (int x = 0; x < width; x++)
            to[x] = CHROMA_STEPS * blended[x / 2];
        return;
    }
    widen(far, count, layer->format.depth, colouring->dropped_bits, to);
    blend_rows(blended, to, count);
    if (!layer->format.shift_x) {
        for (int x = 0; x < count; x++)
            to[x] = 4 * blended[x];
        return;
    }
    double_row(blended, count, to);
    if (colouring->is_as_libyuv) /* it takes the last pixel for an edge, even in an odd width */
        to[width - 1] = 4 * blended[count - 1];
}

/* Levels */

static int clip(int level, int top) {
    return MIN(MAX(level, 0), top);
}

/* Takes the row of luma as it is, which grey and alpha do. */
static void scale(const hbi_colouring *colouring, range levels, uint16_t *restrict to) {
    const uint16_t *from = colouring->luma;
    float top = top_of(colouring);
    for (int x = 0; x < colouring->picture->colour.size.width; x++)
        to[x] = clip((int)(((float)from[x] - levels.zero) / levels.extent * top + 0.5F), (int)top);
}

static void mix(const hbi_colouring *colouring, const float of[4], uint16_t *restrict to) {
    const uint16_t *luma = colouring->luma, *blue = colouring->chroma[0],
                   *red = colouring->chroma[1];
    int top = (int)top_of(colouring), width = colouring->picture->colour.size.width;
    for (int x = 0; x < width; x++)
        to[x] = clip(
            (int)(of[0] * (float)luma[x] + of[1] * (float)blue[x] + of[2] * (float)red[x] + of[3]),
            top);
}

static void mix_as_libyuv(const hbi_colouring *colouring, int of_blue, int of_red,
                          uint16_t *restrict to) {
    const hbi_layer *layer = &colouring->picture->colour;
    const uint16_t *luma = colouring->luma, *blue = colouring->chroma[0],
                   *red = colouring->chroma[1];
    int depth = layer->format.depth - colouring->dropped_bits;
    for (int x = 0; x < layer->size.width; x++) {
        int stretched = luma[x] << (16 - depth) | luma[x] >> (2 * depth - 16);
        int grey = (stretched * colouring->libyuv.luma >> 16) + colouring->libyuv.offset;
        int u = ((blue[x] + CHROMA_STEPS / 2) >> (depth - 4)) - 128;
        int v = ((red[x] + CHROMA_STEPS / 2) >> (depth - 4)) - 128;
        to[x] = clip((grey + of_blue * u + of_red * v) >> 6, UINT8_MAX);
    }
}

static void find_colours(const hbi_colouring *colouring, const hbi_plane_rows *rows) {
    const hbi_layer *layer = &colouring->picture->colour;
    uint16_t *const *levels = colouring->levels;
    bool has_chroma = layer->format.plane_count == 3;
    widen(rows->luma, layer->size.width, layer->format.depth, colouring->dropped_bits,
          colouring->luma);
    for (int p = 0; has_chroma && p < 2; p++)
        interpolate(colouring, rows->near[p], rows->far[p], colouring->chroma[p]);
    if (!colouring->is_as_libyuv) {
        bool is_full = colouring->picture->codes.is_full_range;
        if (!has_chroma)
            scale(colouring, range_of(layer->format.depth, is_full, false), levels[RED]);
        for (int c = RED; has_chroma && c <= BLUE; c++)
            mix(colouring, colouring->mix[c], levels[c]);
        return;
    }
    mix_as_libyuv(colouring, 0, has_chroma ? colouring->libyuv.red : 0, levels[RED]);
    if (has_chroma) {
        mix_as_libyuv(colouring, colouring->libyuv.green_of_blue, colouring->libyuv.green_of_red,
                      levels[GREEN]);
        mix_as_libyuv(colouring, colouring->libyuv.blue, 0, levels[BLUE]);
    }
}

/* Alpha may have a size of its own, and then each pixel takes the nearest. */
static void find_alpha(const hbi_colouring *colouring, const uint8_t *row) {
    const hbi_layer *alpha = &colouring->picture->alpha;
    int width = colouring->picture->colour.size.width;
    uint16_t *samples = alpha->size.width == width ? colouring->luma : colouring->spare;
    widen(row, alpha->size.width, alpha->format.depth, 0, samples);
    for (int x = 0; alpha->size.width != width && x < width; x++)
        colouring->luma[x] = samples[(int64_t)x * alpha->size.width / width];
    /* Alpha in HEVC has the full range, whatever its header says. */
    bool is_full = alpha->codec == &hbi_hevc_codec || alpha->format.colour.is_full_range;
    scale(colouring, range_of(alpha->format.depth, is_full, false), colouring->levels[ALPHA]);
}

static void divide_by_alpha(const hbi_colouring *colouring, uint16_t *restrict levels) {
    const uint16_t *alpha = colouring->levels[ALPHA];
    float top = top_of(colouring);
    for (int x = 0; x < colouring->picture->colour.size.width; x++) {
        int colour = MIN(levels[x], alpha[x]), divisor = MAX(alpha[x], 1);
        levels[x] = clip((int)((float)colour * top / (float)divisor + 0.5F), (int)top);
    }
}

static void divide_as_libyuv(const hbi_colouring *colouring, uint16_t *restrict levels) {
    const uint16_t *alpha = colouring->levels[ALPHA];
    for (int x = 0; x < colouring->picture->colour.size.width; x++) {
        uint32_t inverse = alpha[x] == 0           ? 0
                           : alpha[x] == UINT8_MAX ? 256
                                                   : MIN(65536 / alpha[x], 65535);
        int16_t level = (int16_t)(levels[x] * 257 * inverse >> 16);
        levels[x] = clip(level, UINT8_MAX);
    }
}

/* Pixels */

static inline void weave(const uint16_t *const from[4], int channels, const hbi_image *shape,
                         uint8_t *restrict pixels) {
    int width = shape->width;
    if (shape->is_16_bit)
        for (ptrdiff_t x = 0; x < width; x++)
            for (int c = 0; c < channels; c++)
                ((uint16_t *)pixels)[x * channels + c] = from[c][x];
    else
        for (ptrdiff_t x = 0; x < width; x++)
            for (int c = 0; c < channels; c++)
                pixels[x * channels + c] = from[c][x];
}

/* A loop is vectorised only if its number of channels is a constant. */
static void interleave(const hbi_colouring *colouring, uint8_t *pixels) {
    const hbi_image *shape = &colouring->shape;
    const uint16_t *from[4];
    for (int c = 0; c < 4; c++)
        from[c] = colouring->levels[shape->channels == 2 && c == 1 ? ALPHA : c] +
                  colouring->picture->shown.columns.first;
    switch (shape->channels) {
    case 1: weave(from, 1, shape, pixels); break;
    case 2: weave(from, 2, shape, pixels); break;
    case 3: weave(from, 3, shape, pixels); break;
    default: weave(from, 4, shape, pixels);
    }
}

static void colour_row(const hbi_colouring *colouring, const hbi_plane_rows *rows,
                       uint8_t *pixels) {
    const hbi_heif_picture *picture = colouring->picture;
    find_colours(colouring, rows);
    if (rows->alpha)
        find_alpha(colouring, rows->alpha);
    for (int c = RED; picture->is_premultiplied && c < picture->colour.format.plane_count; c++)
        if (colouring->is_as_libyuv)
            divide_as_libyuv(colouring, colouring->levels[c]);
        else
            divide_by_alpha(colouring, colouring->levels[c]);
    interleave(colouring, pixels);
}

#ifdef __x86_64__
__attribute__((target("avx2"), flatten)) static void
colour_row_with_avx2(const hbi_colouring *colouring, const hbi_plane_rows *rows, uint8_t *pixels) {
    colour_row(colouring, rows, pixels);
}
#endif

void hbi_colour_row(const hbi_colouring *colouring, const hbi_plane_rows *rows, uint8_t *pixels) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        colour_row_with_avx2(colouring, rows, pixels);
        return;
    }
#endif
    colour_row(colouring, rows, pixels);
}
