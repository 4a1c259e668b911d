/* The frame header is as in RFC 6386, sections 7, 9 and 19.2. libwebp has no call that gives it. */
#include "codecs/webp/webp.h"

#include <math.h>
#include <stdbool.h>
#include <sys/param.h>

enum { UNCODED_SIZE = 10, SEGMENTS = 4, QUANTISER_BITS = 7, COARSEST = 127, LEVEL_BITS = 6 };

/* The boolean decoder, for fields whose bits all have even odds. */
typedef struct {
    const uint8_t *bytes;
    size_t size, bit; /* the next to be shifted in */
    unsigned value, range;
} field_reader;

static void shift_in(field_reader *from) {
    size_t at = from->bit / 8;
    from->value =
        from->value << 1 | (at < from->size ? from->bytes[at] >> (7 - from->bit % 8) & 1 : 0);
    from->bit++;
}

static int take(field_reader *from, int bits) {
    int field = 0;
    for (; bits > 0; bits--) {
        unsigned split = (from->range + 1) / 2;
        bool is_set = from->value >= split;
        field = 2 * field + is_set;
        from->value -= is_set ? split : 0;
        for (from->range = is_set ? from->range - split : split; from->range < 128;
             from->range *= 2)
            shift_in(from);
    }
    return field;
}

/* A flag, and then a size and a sign if that is set. */
static int take_optional(field_reader *from, int bits) {
    if (!take(from, 1))
        return 0;
    int size = take(from, bits);
    return take(from, 1) ? -size : size;
}

typedef struct {
    bool is_absolute; /* or else they add to the frame's quantiser */
    int quantisers[SEGMENTS];
    int odds[SEGMENTS - 1]; /* in 256: of the first two, and of the first within either two */
} segmentation;

static segmentation take_segmentation(field_reader *from) {
    segmentation segments = {.odds = {255, 255, 255}};
    if (!take(from, 1))
        return segments;
    bool has_map = take(from, 1);
    if (take(from, 1)) {
        segments.is_absolute = take(from, 1);
        for (int i = 0; i < SEGMENTS; i++)
            segments.quantisers[i] = take_optional(from, QUANTISER_BITS);
        for (int i = 0; i < SEGMENTS; i++)
            take_optional(from, LEVEL_BITS);
    }
    for (int i = 0; has_map && i < SEGMENTS - 1; i++)
        segments.odds[i] = take(from, 1) ? take(from, 8) : 255;
    return segments;
}

static void pass_loop_filter(field_reader *from) {
    enum { SHARPNESS_BITS = 3, ADJUSTMENTS = 8 };
    take(from, 1 + LEVEL_BITS + SHARPNESS_BITS);
    bool is_adjusted = take(from, 1), has_adjustments = is_adjusted && take(from, 1);
    for (int i = 0; has_adjustments && i < ADJUSTMENTS; i++)
        take_optional(from, LEVEL_BITS);
}

/* Over the picture: each segment counts by its share of the blocks. */
static double mean_quantiser(field_reader *from) {
    enum { COLOUR_BITS = 2, PARTITION_BITS = 2 };
    take(from, COLOUR_BITS);
    segmentation segments = take_segmentation(from);
    pass_loop_filter(from);
    take(from, PARTITION_BITS);
    double mean = segments.is_absolute ? 0 : take(from, QUANTISER_BITS);
    for (int i = 0; i < SEGMENTS; i++) {
        int pair = i / 2;
        double half = segments.odds[0] / 255.0, within = segments.odds[1 + pair] / 255.0;
        mean += (pair ? 1 - half : half) * (i % 2 ? 1 - within : within) * segments.quantisers[i];
    }
    return mean;
}

int hbi_webp_quality_of(const uint8_t *bytes, size_t size) {
    field_reader from = {bytes, size, .bit = 8 * (size_t)UNCODED_SIZE, .range = 255};
    for (int i = 0; i < 8; i++)
        shift_in(&from);
    /* libwebp takes 127 (1 - cbrt(s)) and rounds down, where s goes in a straight line from 0 to
     * 0.5 at a quality of 75, and in another to 1 at 100. */
    double share = pow(1 - mean_quantiser(&from) / COARSEST, 3);
    long quality = lround(share < 0.5 ? 150 * share : 50 * (share + 1));
    return (int)MIN(MAX(quality, 1), 100);
}
