/* A coefficient that is zero and not fully known is predicted from the averages of the 5 x 5 blocks
 * around, after T.81, annex K.8. The weights and the rule at the edges are those of libjpeg-turbo
 * 3, so that the pixels are Pillow's. The library's own smoothing goes unused, since version 2.1
 * takes other neighbours, and differs by up to 26 levels. */
#include "codecs/jpeg/jpeg.h"

#include <stdlib.h>
#include <sys/param.h>

enum { REACH = 2, WINDOW = 2 * REACH + 1, WEIGHT_BITS = 8, ESTIMATED = 10 };

/* The top left of a window, up to its middle. The rest mirrors it, with the sign changed along an
 * axis of odd frequency. */
typedef int16_t quadrant[REACH + 1][REACH + 1];

/* By vertical and horizontal frequency. Those below the diagonal are the transposes of these. */
static const quadrant with_some_detail[2][4] = {
    [0][1] = {{0}, {0}, {-7, 50, 0}},
    [0][2] = {{0}, {0}, {-1, 13, -24}},
    [1][1] = {{0, -1, 0}, {-1, 10, 0}},
};
static const quadrant with_averages_alone[2][4] = {
    [0][0] = {{-2, -6, -8}, {-6, 6, 42}, {-8, 42, 152}},
    [0][1] = {{-1, -1, 0}, {-3, 13, 0}, {-3, 38, 0}},
    [0][2] = {{0}, {0, 2, -5}, {1, 7, -14}},
    [0][3] = {{0}, {0, 1, 0}, {0, 2, 0}},
    [1][1] = {{-1, 0, 0}, {0, 9, 0}},
    [1][2] = {{0}, {0, 1, -3}},
};

/* Where the first coefficients in zigzag order are in a block. */
static const int places[ESTIMATED] = {0, 1, 8, 16, 9, 2, 3, 10, 17, 24};

typedef struct {
    const UINT16 *steps;     /* of quantisation */
    const int *missing_bits; /* in zigzag order; -1 for all */
    bool has_averages_alone;
    int weights[ESTIMATED][WINDOW][WINDOW];
} predictor;

static int weight_at(const quadrant (*weights)[4], int place, int y, int x) {
    int down = place / DCTSIZE, across = place % DCTSIZE;
    int row = MIN(y, WINDOW - 1 - y), column = MIN(x, WINDOW - 1 - x);
    int weight =
        down <= across ? weights[down][across][row][column] : weights[across][down][column][row];
    return ((y > REACH) * down + (x > REACH) * across) % 2 ? -weight : weight;
}

static predictor predictor_for(j_decompress_ptr jpeg, int index) {
    predictor made = {jpeg->comp_info[index].quant_table->quantval, jpeg->coef_bits[index], true};
    for (int k = 1; k < ESTIMATED; k++)
        made.has_averages_alone = made.has_averages_alone && made.missing_bits[k] < 0;
    for (int k = 0; k < ESTIMATED; k++)
        for (int i = 0; i < WINDOW * WINDOW; i++)
            made.weights[k][i / WINDOW][i % WINDOW] =
                weight_at(made.has_averages_alone ? with_averages_alone : with_some_detail,
                          places[k], i / WINDOW, i % WINDOW);
    return made;
}

/* `rows` hold the averages, from the window's left edge on. */
static JCOEF estimate(const predictor *from, int k, const JCOEF *const *rows) {
    int64_t sum = 0, step = (int64_t)from->steps[places[k]] << WEIGHT_BITS;
    for (int y = 0; y < WINDOW; y++)
        for (int x = 0; x < WINDOW; x++)
            sum += (int64_t)from->weights[k][y][x] * rows[y][x];
    int64_t size = (llabs(sum) * from->steps[0] + step / 2) / step;
    /* Had it been larger, the bits that came would not all be zero. */
    if (k > 0 && from->missing_bits[k] > 0)
        size = MIN(size, (1 << from->missing_bits[k]) - 1);
    return (JCOEF)(sum < 0 ? -size : size);
}

static void smooth_block(const predictor *from, const JCOEF *const *rows, JCOEF *block) {
    for (int k = 0; k < ESTIMATED; k++)
        if (k == 0 ? from->has_averages_alone : from->missing_bits[k] != 0 && block[places[k]] == 0)
            block[places[k]] = estimate(from, k, rows);
}

static JBLOCKROW row_of_blocks(j_decompress_ptr jpeg, int index, int y) {
    return jpeg->mem->access_virt_barray((j_common_ptr)jpeg, jpeg_read_coefficients(jpeg)[index], y,
                                         1, TRUE)[0];
}

/* The copy has each row's ends repeated, and includes the rows that fill up the last MCUs. */
static const JCOEF *copy_averages(j_decompress_ptr jpeg, int index, int stride) {
    const jpeg_component_info *component = &jpeg->comp_info[index];
    int last = (int)component->width_in_blocks - 1;
    int height = (int)roundup(component->height_in_blocks, component->v_samp_factor);
    JCOEF *averages =
        jpeg->mem->alloc_large((j_common_ptr)jpeg, JPOOL_IMAGE, sizeof(JCOEF) * stride * height);
    for (int y = 0; y < height; y++) {
        JBLOCKROW blocks = row_of_blocks(jpeg, index, y);
        for (int x = 0; x < stride; x++)
            averages[y * stride + x] = blocks[MIN(MAX(x - REACH, 0), last)][0];
    }
    return averages;
}

/* The row that stands for the one `offset` from `y`. To find the edges, libjpeg-turbo counts as if
 * every row of MCUs had as many rows of blocks within the picture as this one has. */
static int neighbour(const jpeg_component_info *component, int y, int offset) {
    int factor = component->v_samp_factor, height = (int)component->height_in_blocks;
    int within = MIN(factor, height - y / factor * factor);
    int above = y / factor * within + y % factor;
    int below = howmany(height, factor) * within - 1 - above;
    return y + MIN(MAX(offset, -above), below);
}

static void smooth_component(j_decompress_ptr jpeg, int index) {
    const jpeg_component_info *component = &jpeg->comp_info[index];
    int width = (int)component->width_in_blocks, stride = width + 2 * REACH;
    predictor from = predictor_for(jpeg, index);
    hbi_jpeg_unpack_blocks(jpeg, index);
    const JCOEF *averages = copy_averages(jpeg, index, stride);
    for (int y = 0; y < (int)component->height_in_blocks; y++) {
        const JCOEF *rows[WINDOW];
        for (int i = 0; i < WINDOW; i++)
            rows[i] = averages + (ptrdiff_t)neighbour(component, y, i - REACH) * stride;
        JBLOCKROW blocks = row_of_blocks(jpeg, index, y);
        for (int x = 0; x < width; x++) {
            smooth_block(&from, rows, blocks[x]);
            for (int i = 0; i < WINDOW; i++)
                rows[i]++;
        }
    }
}

static bool can_be_smoothed(j_decompress_ptr jpeg, int index) {
    const JQUANT_TBL *table = jpeg->comp_info[index].quant_table;
    bool can = table && jpeg->coef_bits[index][0] >= 0;
    for (int k = 0; can && k < ESTIMATED; k++)
        can = table->quantval[places[k]] != 0;
    return can;
}

static bool lacks_coarse_detail(j_decompress_ptr jpeg, int index) {
    for (int k = 1; k < ESTIMATED; k++)
        if (jpeg->coef_bits[index][k] != 0)
            return true;
    return false;
}

void hbi_jpeg_smooth(j_decompress_ptr jpeg) {
    bool can = jpeg->progressive_mode;
    for (int i = 0; can && i < jpeg->num_components; i++)
        can = can_be_smoothed(jpeg, i);
    for (int i = 0; can && i < jpeg->num_components; i++)
        if (lacks_coarse_detail(jpeg, i))
            smooth_component(jpeg, i);
}
