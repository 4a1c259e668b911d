/* Deflates each piece of a picture in the best of three ways. A sample tells which are worth
 * trying.
 *
 * - The differences in a photo seldom repeat, and matches in them cost more than they save. ISA-L
 *   is given a window of two bytes, so that it looks only for runs, which is also very fast.
 * - Smooth drawings and blurred pictures need libdeflate's search for matches.
 * - Text and flat colours repeat exactly, and are often smallest in that way with no filter.
 *
 * libdeflate cannot stream, so no piece refers to an earlier one, and each ends on a whole byte. */
#include "codecs/png/compressor.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

enum {
    LEVEL = 7, /* at 6, files are larger than at zlib's 6 */
    SAMPLE_ONE_IN = 16,
    LEAST_SAMPLE = 16 << 10,
    LEAST_STRIPE = 8 << 10,
    MOST_STRIPES = 4,
    HEADER_SIZE = 2,
    CHECKSUM_SIZE = 4,
    JOINT_SIZE = 5,
};

struct hbi_png_deflater {
    struct libdeflate_compressor *matcher;
    uint8_t *sample, *trial, *output;
    size_t room; /* for a deflated piece, after the header */
    bool has_begun;
    uint32_t checksum;
    struct isal_zstream isal;
    _Alignas(max_align_t) uint8_t
        isal_scratch[ISAL_DEF_LVL1_SMALL]; /* which sets the length of a block */
};

hbi_png_deflater *hbi_png_deflater_new(size_t size) {
    hbi_png_deflater *deflater = malloc(sizeof *deflater); /* clearing it would slow an icon */
    if (!deflater)
        return NULL;
    deflater->matcher = libdeflate_alloc_compressor(LEVEL);
    deflater->room = libdeflate_deflate_compress_bound(NULL, size) + ISAL_DEF_MAX_HDR_SIZE;
    deflater->sample = malloc(size);
    deflater->trial = malloc(HEADER_SIZE + deflater->room + JOINT_SIZE + CHECKSUM_SIZE);
    deflater->output = malloc(HEADER_SIZE + deflater->room + JOINT_SIZE + CHECKSUM_SIZE);
    deflater->has_begun = false;
    deflater->checksum = 1;
    if (deflater->matcher && deflater->sample && deflater->trial && deflater->output)
        return deflater;
    hbi_png_deflater_free(deflater);
    return NULL;
}

void hbi_png_deflater_free(hbi_png_deflater *deflater) {
    if (!deflater)
        return;
    libdeflate_free_compressor(deflater->matcher);
    free(deflater->sample);
    free(deflater->trial);
    free(deflater->output);
    free(deflater);
}

/* Both ways of deflating write to the trial's buffer, after room for the header. They return the
 * size, or 0 if they fail. */

static size_t deflate_runs(hbi_png_deflater *deflater, hbi_blob bytes, bool is_last) {
    struct isal_zstream *isal = &deflater->isal;
    isal_deflate_stateless_init(isal);
    isal->level = 1;
    isal->level_buf = deflater->isal_scratch;
    isal->level_buf_size = sizeof deflater->isal_scratch;
    isal->hist_bits = 1;
    isal->end_of_stream = is_last;
    isal->flush = is_last ? NO_FLUSH : FULL_FLUSH;
    isal->next_in = bytes.bytes;
    isal->avail_in = bytes.size;
    isal->next_out = deflater->trial + HEADER_SIZE;
    isal->avail_out = deflater->room;
    return isal_deflate_stateless(isal) == COMP_OK ? isal->total_out : 0;
}

/* Lets more blocks follow. The last loses its mark, and an empty stored block then fills the last
 * byte. Only inflating tells where the last block begins and ends. */
static size_t leave_open(uint8_t *deflated, size_t size) {
    enum { UNUSED_BITS = 63, IN_LAST_BLOCK = 64, AT_BOUNDARY = 128 }; /* in zlib's data_type */
    uint8_t dropped[32 << 10];
    z_stream stream = {.next_in = deflated, .avail_in = size};
    size_t start = 0, end = 0; /* in bits */
    int status = inflateInit2(&stream, -MAX_WBITS);
    while (status == Z_OK && end == 0) {
        stream.next_out = dropped;
        stream.avail_out = sizeof dropped;
        status = inflate(&stream, Z_BLOCK);
        if (stream.data_type & AT_BOUNDARY)
            *(stream.data_type & IN_LAST_BLOCK ? &end : &start) =
                stream.total_in * 8 - (stream.data_type & UNUSED_BITS);
    }
    inflateEnd(&stream);
    if (end == 0)
        return 0;
    deflated[start / 8] &= ~(1U << start % 8);
    deflated[size] = 0;
    size = howmany(end + 3, 8); /* the new block's first three bits are zeros, as the padding is */
    memcpy(deflated + size, (uint8_t[]){0, 0, UINT8_MAX, UINT8_MAX}, JOINT_SIZE - 1);
    return size + JOINT_SIZE - 1;
}

static size_t deflate_matches(hbi_png_deflater *deflater, hbi_blob bytes, bool is_last) {
    uint8_t *deflated = deflater->trial + HEADER_SIZE;
    size_t size = libdeflate_deflate_compress(deflater->matcher, bytes.bytes, bytes.size, deflated,
                                              deflater->room);
    return is_last || size == 0 ? size : leave_open(deflated, size);
}

/* Stripes from the middles of equal parts. A piece's two forms give the same places. */
static hbi_blob sample_of(hbi_png_deflater *deflater, hbi_blob bytes) {
    size_t size = MIN(MAX(bytes.size / SAMPLE_ONE_IN, LEAST_SAMPLE), bytes.size);
    size_t stripes = MIN(howmany(size, LEAST_STRIPE), MOST_STRIPES);
    size_t stripe = size / stripes, part = bytes.size / stripes;
    for (size_t i = 0; i < stripes; i++)
        memcpy(deflater->sample + i * stripe, bytes.bytes + i * part + (part - stripe) / 2, stripe);
    return (hbi_blob){deflater->sample, stripes * stripe};
}

typedef struct {
    hbi_blob source;
    size_t size; /* in the output; 0 until some way has worked */
} choice;

/* Keeps what is in the trial's buffer, if it is the smallest so far. */
static void consider(hbi_png_deflater *deflater, choice *best, hbi_blob source, size_t size) {
    if (size == 0 || (best->size > 0 && best->size <= size))
        return;
    uint8_t *beaten = deflater->output;
    deflater->output = deflater->trial;
    deflater->trial = beaten;
    *best = (choice){source, size};
}

static bool is_far_larger(size_t size, size_t than) {
    return size > than + than / 8;
}

/* Runs suit a photo, which is noisy and much larger without filters. They suit a mask if they
 * clearly beat matches on a sample that is not blanker than the whole. The sample of a drawing
 * misses its distant matches, so it rules out only what is far behind. */
static choice deflate_piece(hbi_png_deflater *deflater, const hbi_png_piece *piece, bool is_last) {
    hbi_blob plain = {piece->plain, piece->stride * piece->rows};
    hbi_blob filtered = {piece->filtered, plain.size};
    size_t as_plain = deflate_matches(deflater, sample_of(deflater, plain), true);
    hbi_blob sample = sample_of(deflater, filtered);
    size_t as_matches = deflate_matches(deflater, sample, true);
    size_t as_runs = deflate_runs(deflater, sample, true);
    choice best = {0};
    consider(deflater, &best, filtered, deflate_runs(deflater, filtered, is_last));
    bool is_photo =
        as_runs > sample.size / 16 && as_runs <= as_matches && is_far_larger(as_plain, as_runs);
    bool is_mask = piece->pixel_size == 1 && as_runs + as_runs / 32 <= as_matches &&
                   2 * as_runs * filtered.size >= best.size * sample.size;
    if (is_photo || is_mask)
        return best;
    if (!is_far_larger(as_matches, as_plain))
        consider(deflater, &best, filtered, deflate_matches(deflater, filtered, is_last));
    if (!is_far_larger(as_plain, as_matches))
        consider(deflater, &best, plain, deflate_matches(deflater, plain, is_last));
    return best;
}

hbi_blob hbi_png_deflate(hbi_png_deflater *deflater, const hbi_png_piece *piece, bool is_last) {
    static const uint8_t header[HEADER_SIZE] = {0x78, 0x9c}; /* deflate, with a window of 32 KiB */
    choice best = deflate_piece(deflater, piece, is_last);
    if (best.size == 0)
        return (hbi_blob){0};
    deflater->checksum =
        libdeflate_adler32(deflater->checksum, best.source.bytes, best.source.size);
    memcpy(deflater->output, header, HEADER_SIZE);
    png_save_uint_32(deflater->output + HEADER_SIZE + best.size, deflater->checksum);
    hbi_blob all = {deflater->output, HEADER_SIZE + best.size + (is_last ? CHECKSUM_SIZE : 0)};
    size_t skipped = deflater->has_begun ? HEADER_SIZE : 0;
    deflater->has_begun = true;
    return hbi_blob_after(all, skipped);
}
