/* Chooses each row's filter by the sum of the magnitudes of its differences. */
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

static const lanes places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* PNG takes zeros for the pixel before the first. */
ALWAYS_INLINE lanes left_of(const uint8_t *row, size_t x, int pixel_size) {
    lanes left = load_lanes(row + x - pixel_size);
    return x > 0 ? left : left & (lanes)(places >= (uint8_t)pixel_size);
}

ALWAYS_INLINE lanes difference_at(row_pair rows, size_t x, int filter) {
    lanes here = load_lanes(rows.row + x), left = left_of(rows.row, x, rows.pixel_size);
    lanes above = load_lanes(rows.above + x);
    switch (filter) {
    case PNG_FILTER_VALUE_SUB: return here - left;
    case PNG_FILTER_VALUE_UP: return here - above;
    case PNG_FILTER_VALUE_AVG: return here - average_of(left, above);
    case PNG_FILTER_VALUE_PAETH:
        return here - paeth_of(left, above, left_of(rows.above, x, rows.pixel_size));
    default: return here;
    }
}

/* A large difference takes few more bits than a middling one, so it counts for no more. */
static inline lanes magnitude_of(lanes difference) {
    enum { CEILING = 32 };
    return lesser(lesser(difference, -difference), (lanes){0} + CEILING);
}

/* The sums of so many bytes fit in 16 bits. */
enum { STRETCH = 128 * LANES };

static void add_costs(row_pair rows, size_t start, size_t end, size_t *costs) {
    lane_pairs sums[FILTERS] = {0};
    for (size_t x = start; x < end; x += LANES) {
        lanes is_in_row = (lanes)(places < (uint8_t)MIN(end - x, LANES));
#pragma GCC unroll 5
        for (int filter = 0; filter < FILTERS; filter++) {
            lane_pairs cost =
                (lane_pairs)(magnitude_of(difference_at(rows, x, filter)) & is_in_row);
            sums[filter] += (cost & UINT8_MAX) + (cost >> 8);
        }
    }
    for (int filter = 0; filter < FILTERS; filter++)
        for (int i = 0; i < LANES / 2; i++)
            costs[filter] += sums[filter][i];
}

static int choose_filter(row_pair rows) {
    static const int preferred[FILTERS] = {PNG_FILTER_VALUE_NONE, PNG_FILTER_VALUE_UP,
                                           PNG_FILTER_VALUE_SUB, PNG_FILTER_VALUE_PAETH,
                                           PNG_FILTER_VALUE_AVG};
    size_t costs[FILTERS] = {0};
    for (size_t start = 0; start < rows.size; start += STRETCH)
        add_costs(rows, start, MIN(start + STRETCH, rows.size), costs);
    int best = preferred[0];
    for (int i = 1; i < FILTERS; i++)
        best = costs[preferred[i]] < costs[best] ? preferred[i] : best;
    return best;
}

void hbi_png_filter(const hbi_png_piece *piece, uint8_t *to) {
    for (int y = 0; y < piece->rows; y++, to += piece->stride) {
        const uint8_t *row = piece->plain + y * piece->stride + 1;
        row_pair rows = {row, row - piece->stride, piece->stride - 1, piece->pixel_size};
        int filter = choose_filter(rows);
        to[0] = filter;
        for (size_t x = 0; x < rows.size; x += LANES)
            store_lanes(to + 1 + x, difference_at(rows, x, filter));
    }
}
