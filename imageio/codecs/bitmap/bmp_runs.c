/* BMP's run-length codes. A code is a count, and a byte to repeat for that many pixels. After a
 * count of 0, the byte instead ends the row or the picture, starts a jump, or counts the pixels
 * that follow as they are. Pixels that are jumped over keep index 0, as in Pillow. */
#include "codecs/bitmap/bitmap.h"

#include <string.h>
#include <sys/param.h>

enum { END_OF_ROW, END_OF_PICTURE, JUMP };
/* Some programs code the padding that an uncompressed row would have. */
enum { MOST_PADDING = 7 };

typedef struct {
    hbi_source *source;
    hbc_error *cause;
    uint8_t *pixels;
    int width, height;
    bool has_nibbles;

    int x, y;
    int64_t painted;
    bool has_ended;
} painter;

static bool fail_as_corrupt(painter *work) {
    return hbc_fail(work->cause, HBC_ERROR_DATA, "bad BMP: its runs do not fit the picture");
}

/* `step` is 0 to repeat the first byte, and otherwise 1. */
static bool paint(painter *work, const uint8_t *bytes, int step, int count) {
    if (work->y >= work->height || work->x + count > work->width + MOST_PADDING)
        return fail_as_corrupt(work);
    int first = MIN(work->x, work->width), shown = MIN(count, work->width - first);
    uint8_t *to = work->pixels + (size_t)work->y * work->width + first;
    if (work->has_nibbles)
        for (int i = 0; i < shown; i++)
            to[i] = bytes[i / 2 * step] >> (i % 2 ? 0 : 4) & 0xf;
    else if (step == 0)
        memset(to, *bytes, shown);
    else
        memcpy(to, bytes, shown);
    work->x += count;
    work->painted += shown;
    return true;
}

static bool move(painter *work, int right, int rows) {
    work->x += right;
    work->y += rows;
    return (work->x <= work->width + MOST_PADDING && work->y <= work->height) ||
           fail_as_corrupt(work);
}

static bool follow_code(painter *work) {
    uint8_t bytes[UINT8_MAX + 1];
    int count = hbi_bitmap_byte(work->source, work->cause);
    int value = hbi_bitmap_byte(work->source, work->cause);
    if (count < 0 || value < 0)
        return false;
    if (count > 0)
        return paint(work, &(uint8_t){value}, 0, count);
    switch (value) {
    case END_OF_ROW: return move(work, -work->x, 1);
    case END_OF_PICTURE: work->has_ended = true; return true;
    case JUMP:
        return hbi_source_read(work->source, bytes, 2, work->cause) &&
               move(work, bytes[0], bytes[1]);
    default:
        count = roundup(work->has_nibbles ? howmany(value, 2) : value, 2);
        return hbi_source_read(work->source, bytes, count, work->cause) &&
               paint(work, bytes, 1, value);
    }
}

/* A picture with gaps needs its last code, since zeros in place of the rest are valid too. */
static size_t decode_runs(hbi_decoder *decoder, hbi_bitmap *bitmap, bool has_nibbles) {
    painter work = {decoder->source, &bitmap->cause,  bitmap->band,
                    decoder->width,  decoder->height, has_nibbles};
    int64_t area = (int64_t)work.width * work.height;
    while (work.painted < area && !work.has_ended)
        if (!follow_code(&work))
            return (size_t)MIN(work.painted / work.width, work.y) * work.width;
    if (!hbi_check_gaps(decoder, work.painted, work.cause))
        return 0;
    if (work.painted < area)
        hbi_decoder_note(decoder, "its runs leave gaps, which have its first colour");
    /* The closing codes are no part of any data that follows. */
    work.cause = &(hbc_error){0};
    while (!work.has_ended && follow_code(&work))
        continue;
    return area;
}

size_t hbi_decode_bmp_rle4(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    return decode_runs(decoder, bitmap, true);
}

size_t hbi_decode_bmp_rle8(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    return decode_runs(decoder, bitmap, false);
}
