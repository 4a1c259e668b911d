#include "codecs/heif/av1_planes.h"

#include <string.h>
#include <sys/param.h>

static int sample_at(const hbi_av1_picture *picture, int index, int x, int y) {
    const hbi_av1_plane *from = &picture->planes[index];
    const uint8_t *row = from->samples + (size_t)y * from->stride;
    return picture->depth > 8 ? ((const uint16_t *)row)[x] : row[x];
}

static int highest_level(const hbi_av1_picture *picture) {
    return (1 << picture->depth) - 1;
}

static void store(const hbi_av1_picture *picture, int index, int x, int y, float level) {
    const hbi_av1_plane *to = &picture->planes[index];
    uint8_t *row = to->samples + (size_t)y * to->stride;
    int rounded = MIN((int)(level + 0.5F), highest_level(picture));
    if (picture->depth > 8)
        ((uint16_t *)row)[x] = rounded;
    else
        row[x] = rounded;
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
    int width, channels;
    bool is_16_bit;
    float scale;
} given_row;

static inline float level_at(given_row row, int x, int channel) {
    int at = x * row.channels + channel;
    int level = row.is_16_bit ? ((const uint16_t *)row.samples)[at] : row.samples[at];
    return row.scale * (float)level;
}

static inline colour colour_at(given_row row, int x) {
    return (colour){level_at(row, x, 0), level_at(row, x, 1), level_at(row, x, 2)};
}

static float luma_of(colour c) {
    return c.green + RED_SHARE * (c.red - c.green) + BLUE_SHARE * (c.blue - c.green);
}

/* Of a square of four pixels, each weighted by its alpha. */
static colour mean_colour(const given_row rows[2], int left) {
    colour sum = {0};
    float total = 0;
    for (int i = 0; i < 4; i++) {
        given_row row = rows[i / 2];
        int x = MIN(left + i % 2, row.width - 1);
        float weight = row.channels == 4 ? level_at(row, x, 3) : 1;
        colour c = colour_at(row, x);
        sum = (colour){sum.red + weight * c.red, sum.green + weight * c.green,
                       sum.blue + weight * c.blue};
        total += weight;
    }
    return total > 0 ? (colour){sum.red / total, sum.green / total, sum.blue / total} : sum;
}

static void store_chroma(const hbi_av1_picture *picture, const given_row rows[2]) {
    float neutral = (float)(1 << (picture->depth - 1));
    for (int x = 0, y = picture->next_row / 2; 2 * x < rows[0].width; x++) {
        colour mean = mean_colour(rows, 2 * x);
        float luma = luma_of(mean);
        store(picture, HBI_AV1_BLUE, x, y, neutral + (mean.blue - luma) / (2 * (1 - BLUE_SHARE)));
        store(picture, HBI_AV1_RED, x, y, neutral + (mean.red - luma) / (2 * (1 - RED_SHARE)));
    }
}

static void store_ycbcr(const hbi_av1_picture *picture, given_row row, const hbi_image *shape) {
    for (int x = 0; x < row.width; x++)
        store(picture, HBI_AV1_LUMA, x, picture->next_row, luma_of(colour_at(row, x)));
    bool is_upper = picture->next_row % 2 == 0;
    if (is_upper)
        memcpy(picture->upper_row, row.samples, hbi_row_size(shape));
    given_row upper = row;
    upper.samples = picture->upper_row;
    if (!is_upper || picture->next_row == shape->height - 1)
        store_chroma(picture, (given_row[]){upper, row});
}

static void copy_channel(const hbi_av1_picture *picture, int index, given_row row, int channel) {
    for (int x = 0; x < row.width; x++)
        store(picture, index, x, picture->next_row, level_at(row, x, channel));
}

void hbi_av1_add_row(hbi_av1_picture *picture, const hbi_image *shape, const uint8_t *row) {
    float scale = shape->is_16_bit ? (float)highest_level(picture) / UINT16_MAX : 1;
    given_row given = {row, shape->width, shape->channels, shape->is_16_bit, scale};
    if (picture->is_ycbcr) {
        store_ycbcr(picture, given, shape);
    } else if (shape->channels < 3) {
        copy_channel(picture, HBI_AV1_LUMA, given, 0);
    } else {
        copy_channel(picture, HBI_AV1_RED, given, 0);
        copy_channel(picture, HBI_AV1_LUMA, given, 1);
        copy_channel(picture, HBI_AV1_BLUE, given, 2);
    }
    if (hbi_has_alpha(shape))
        copy_channel(picture, HBI_AV1_ALPHA, given, shape->channels - 1);
    picture->next_row++;
}

/* Alpha */

bool hbi_av1_is_opaque(const hbi_av1_picture *picture) {
    const hbi_av1_plane *alpha = &picture->planes[HBI_AV1_ALPHA];
    for (int y = 0; y < alpha->height; y++)
        for (int x = 0; x < alpha->width; x++)
            if (sample_at(picture, HBI_AV1_ALPHA, x, y) < highest_level(picture))
                return false;
    return true;
}

/* Whether all the pixels are clear that share this sample of a plane. */
static bool is_hidden(const hbi_av1_picture *picture, int index, int x, int y) {
    const hbi_av1_plane *alpha = &picture->planes[HBI_AV1_ALPHA];
    int step = picture->is_ycbcr && index != HBI_AV1_LUMA ? 2 : 1;
    for (int v = y * step; v < MIN((y + 1) * step, alpha->height); v++)
        for (int u = x * step; u < MIN((x + 1) * step, alpha->width); u++)
            if (sample_at(picture, HBI_AV1_ALPHA, u, v) > 0)
                return false;
    return true;
}

enum { BLOCK_SIDE = 8 };

/* Fills what is hidden with the mean of what shows, or if nothing does, with the `level` of the
 * block before. Returns the level used. */
static float smooth_block(const hbi_av1_picture *picture, int index, int left, int top,
                          float level) {
    int right = MIN(left + BLOCK_SIDE, picture->planes[index].width);
    int bottom = MIN(top + BLOCK_SIDE, picture->planes[index].height);
    int sum = 0, shown = 0;
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            if (!is_hidden(picture, index, x, y)) {
                sum += sample_at(picture, index, x, y);
                shown++;
            }
    if (shown > 0)
        level = (float)sum / (float)shown;
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            if (is_hidden(picture, index, x, y))
                store(picture, index, x, y, level);
    return level;
}

void hbi_av1_smooth_hidden_colour(const hbi_av1_picture *picture) {
    for (int index = HBI_AV1_LUMA; index <= HBI_AV1_RED; index++) {
        float level = (float)(1 << (picture->depth - 1));
        for (int top = 0; top < picture->planes[index].height; top += BLOCK_SIDE)
            for (int left = 0; left < picture->planes[index].width; left += BLOCK_SIDE)
                level = smooth_block(picture, index, left, top, level);
    }
}
