/* Chooses each row's filter by an estimate of the bits that its differences will take. */
#include "codecs/png/compressor.h"
#include "codecs/png/predictors.h"

#include <png.h>
#include <sys/param.h>

_Static_assert((int)HBI_PNG_FILTER_MARGIN >= (int)LANES, "a vector may begin at the last byte");

enum { FILTERS = PNG_FILTER_VALUE_LAST };

typedef uint16_t lane_pairs __attribute__((vector_size(LANES)));

typedef struct {
    const uint8_t *row, *above;
    size_t size;
    int pixel_size;
} row_pair;

ALWAYS_INLINE lanes difference_at(row_pair rows, size_t x, int filter) {
    lanes here = load_lanes(rows.row + x), left = load_lanes(rows.row + x - rows.pixel_size);
    lanes above = load_lanes(rows.above + x);
    switch (filter) {
    case PNG_FILTER_VALUE_SUB: return here - left;
    case PNG_FILTER_VALUE_UP: return here - above;
    case PNG_FILTER_VALUE_AVG: return here - average_of(left, above);
    case PNG_FILTER_VALUE_PAETH:
        return here - paeth_of(left, above, load_lanes(rows.above + x - rows.pixel_size));
    default: return here;
    }
}

/* Like a logarithm, this rises steeply from zero and then slowly, and it is at most 40. The usual
 * sum of magnitudes lets a few edges decide. */
ALWAYS_INLINE lanes cost_of(lanes difference) {
    lanes size = lesser(difference, -difference);
    return lesser(size, (lanes){0} + 2) * 2 + lesser(size, (size >> 2) + 4);
}

/* The sums of so many bytes fit in 16 bits. */
enum { STRETCH = 512 * LANES };

static void add_costs(row_pair rows, size_t start, size_t end, size_t *costs) {
    static const lanes places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    lane_pairs sums[FILTERS] = {0};
    for (size_t x = start; x < end; x += LANES) {
        lanes is_in_row = (lanes)(places < (uint8_t)MIN(end - x, LANES));
#pragma GCC unroll 5
        for (int filter = 0; filter < FILTERS; filter++) {
            lane_pairs cost = (lane_pairs)(cost_of(difference_at(rows, x, filter)) & is_in_row);
            sums[filter] += (cost & UINT8_MAX) + (cost >> 8);
        }
    }
    for (int filter = 0; filter < FILTERS; filter++)
        for (int i = 0; i < LANES / 2; i++)
            costs[filter] += sums[filter][i];
}

static int choose_filter(row_pair rows) {
    size_t costs[FILTERS] = {0};
    for (size_t start = 0; start < rows.size; start += STRETCH)
        add_costs(rows, start, MIN(start + STRETCH, rows.size), costs);
    int best = 0;
    for (int filter = 1; filter < FILTERS; filter++)
        best = costs[filter] < costs[best] ? filter : best;
    return best;
}

void hbi_png_filter_row(const uint8_t *row, const uint8_t *above, size_t size, int pixel_size,
                        uint8_t *to) {
    row_pair rows = {row, above, size, pixel_size};
    int filter = choose_filter(rows);
    to[0] = filter;
    for (size_t x = 0; x < size; x += LANES)
        store_lanes(to + 1 + x, difference_at(rows, x, filter));
}
