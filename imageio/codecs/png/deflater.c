/* Deflates each piece of a picture in the best of a few ways. A sample tells which are worth
 * trying.
 *
 * - The differences in a photo seldom repeat, and matches in them cost more than they save. ISA-L
 *   is given a window of four bytes, so that it looks only for runs, which is also very fast.
 * - Smooth drawings and blurred pictures need libdeflate's search for matches.
 * - Text and flat colours repeat exactly, and are often smallest in that way with no filter.
 * - A shrunken drawing lies between, as does a photo with a blank sky: its long matches pay, but
 *   libdeflate takes the short ones too. Our own deflate weighs each.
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
    LOW_EFFORT = 8,
    MIDDLE_EFFORT = 64,
    HIGH_EFFORT = 256,
    SMALL_FILE = 40 << 10,
    SAMPLE_ONE_IN = 16,
    LEAST_SAMPLE = 16 << 10,
    LEAST_STRIPE = 8 << 10,
    MOST_STRIPES = 4,
    HEADER_SIZE = 2,
    CHECKSUM_SIZE = 4,
    JOINT_SIZE = 5,
};

/* The size of ISA-L's scratch memory sets the length of its blocks, each of which has its own
 * Huffman codes. Short blocks follow a picture that changes, and long ones save on headers. */
typedef enum {
    SHORT_BLOCKS = ISAL_DEF_LVL1_REQ + ISAL_DEF_LVL1_TOKEN_SIZE * (4 << 10),
    MEDIUM_BLOCKS = ISAL_DEF_LVL1_SMALL,
    LONG_BLOCKS = ISAL_DEF_LVL1_LARGE,
} block_length;

struct hbi_png_deflater {
    struct libdeflate_compressor *matcher;
    uint8_t *filtered, *sample, *trial, *output;
    hbi_deflate_token *tokens;
    size_t room; /* for a deflated piece, after the header */
    bool has_begun;
    uint32_t checksum;
    struct isal_zstream isal;
    _Alignas(max_align_t) uint8_t isal_scratch[LONG_BLOCKS];
};

hbi_png_deflater *hbi_png_deflater_new(size_t size) {
    hbi_png_deflater *deflater = malloc(sizeof *deflater); /* clearing it would slow an icon */
    if (!deflater)
        return NULL;
    deflater->matcher = libdeflate_alloc_compressor(LEVEL);
    deflater->room = libdeflate_deflate_compress_bound(NULL, size) + ISAL_DEF_MAX_HDR_SIZE;
    deflater->filtered = malloc(size + HBI_PNG_FILTER_MARGIN);
    deflater->sample = malloc(size + HBI_PNG_FILTER_MARGIN);
    deflater->trial = malloc(HEADER_SIZE + deflater->room + JOINT_SIZE + CHECKSUM_SIZE);
    deflater->output = malloc(HEADER_SIZE + deflater->room + JOINT_SIZE + CHECKSUM_SIZE);
    deflater->tokens = malloc(size * sizeof *deflater->tokens);
    deflater->has_begun = false;
    deflater->checksum = 1;
    if (deflater->matcher && deflater->filtered && deflater->sample && deflater->trial &&
        deflater->output && deflater->tokens)
        return deflater;
    hbi_png_deflater_free(deflater);
    return NULL;
}

void hbi_png_deflater_free(hbi_png_deflater *deflater) {
    if (!deflater)
        return;
    libdeflate_free_compressor(deflater->matcher);
    free(deflater->filtered);
    free(deflater->sample);
    free(deflater->trial);
    free(deflater->output);
    free(deflater->tokens);
    free(deflater);
}

/* Each way of deflating writes to the trial's buffer, after room for the header. It returns the
 * size, or 0 if it fails. */

static size_t deflate_runs(hbi_png_deflater *deflater, hbi_blob bytes, block_length blocks,
                           bool is_last) {
    struct isal_zstream *isal = &deflater->isal;
    isal_deflate_stateless_init(isal);
    isal->level = 1;
    isal->level_buf = deflater->isal_scratch;
    isal->level_buf_size = blocks;
    isal->hist_bits = 2;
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

static size_t deflate_paying_matches(hbi_png_deflater *deflater, hbi_blob bytes, int effort,
                                     bool is_last) {
    size_t count = hbi_find_paying_matches(bytes, effort, deflater->tokens);
    hbi_blob room = {deflater->trial + HEADER_SIZE, deflater->room};
    return count > 0 ? hbi_write_deflate_blocks(deflater->tokens, count, is_last, room) : 0;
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

/* Keeps what is in the trial's buffer, if it is the smallest so far. Returns its size. */
static size_t consider(hbi_png_deflater *deflater, choice *best, hbi_blob source, size_t size) {
    if (size == 0 || (best->size > 0 && best->size <= size))
        return size;
    uint8_t *beaten = deflater->output;
    deflater->output = deflater->trial;
    deflater->trial = beaten;
    *best = (choice){source, size};
    return size;
}

/* Whether `size` is at most one part in `parts` over `other`. */
static bool is_near(size_t size, size_t other, size_t parts) {
    return size <= other + other / parts;
}

/* A picture that is all in one piece is small enough to afford more trials. */
static bool is_whole(const hbi_png_deflater *deflater, bool is_last) {
    return is_last && !deflater->has_begun;
}

static void try_paying_matches(hbi_png_deflater *deflater, choice *best, hbi_blob filtered,
                               int effort, bool is_last) {
    consider(deflater, best, filtered, deflate_paying_matches(deflater, filtered, effort, is_last));
}

static void try_everything(hbi_png_deflater *deflater, choice *best, hbi_blob plain, bool is_last) {
    hbi_blob filtered = best->source;
    consider(deflater, best, filtered, deflate_matches(deflater, filtered, is_last));
    size_t with_filters = best->size;
    consider(deflater, best, plain, deflate_matches(deflater, plain, is_last));
    if (is_near(with_filters, best->size, 8))
        try_paying_matches(deflater, best, filtered, HIGH_EFFORT, is_last);
}

/* The size that each way gives a sample. */
typedef struct {
    hbi_blob sample; /* with filters */
    size_t as_runs, as_matches, as_plain;
    bool is_fair; /* it is not much blanker than the whole */
} forecast;

static forecast forecast_for(hbi_png_deflater *deflater, const choice *runs, hbi_blob plain) {
    forecast sizes = {.as_plain = deflate_matches(deflater, sample_of(deflater, plain), true)};
    sizes.sample = sample_of(deflater, runs->source);
    sizes.as_matches = deflate_matches(deflater, sizes.sample, true);
    sizes.as_runs = deflate_runs(deflater, sizes.sample, SHORT_BLOCKS, true);
    sizes.is_fair = 2 * sizes.as_runs * plain.size >= runs->size * sizes.sample.size;
    return sizes;
}

/* Our own deflate would make nearly every photo a little smaller, but few by enough to be worth
 * the time. */
static void try_as_photo(hbi_png_deflater *deflater, choice *best, forecast sizes, bool is_last) {
    if (!is_near(sizes.as_matches, sizes.as_runs, 24))
        return;
    size_t as_paying = deflate_paying_matches(deflater, sizes.sample, LOW_EFFORT, true);
    if (!is_near(sizes.as_runs, as_paying, 128))
        try_paying_matches(deflater, best, best->source, LOW_EFFORT, is_last);
}

/* A sample misses distant matches, so it rules out only what is far behind, and an unfair one rules
 * out nothing. Where all the matches together gain little over runs, the long ones alone gain more.
 * Elsewhere our own deflate is slow and gains little, which counts only in a small file. */
static void try_as_drawing(hbi_png_deflater *deflater, choice *best, hbi_blob plain, forecast sizes,
                           bool is_last) {
    hbi_blob filtered = best->source;
    bool is_small = is_whole(deflater, is_last);
    bool has_weak_matches = sizes.is_fair && is_near(sizes.as_runs, sizes.as_matches, 16);
    if (!sizes.is_fair || is_near(sizes.as_matches, sizes.as_plain, 8)) {
        if (has_weak_matches)
            try_paying_matches(deflater, best, filtered, is_small ? MIDDLE_EFFORT : LOW_EFFORT,
                               is_last);
        else
            consider(deflater, best, filtered, deflate_matches(deflater, filtered, is_last));
    }
    if (!sizes.is_fair || is_near(sizes.as_plain, sizes.as_matches, 8))
        consider(deflater, best, plain, deflate_matches(deflater, plain, is_last));
    if (!has_weak_matches && best->source.bytes == filtered.bytes &&
        best->size <= (is_small ? SMALL_FILE : filtered.size / 256))
        try_paying_matches(deflater, best, filtered, HIGH_EFFORT, is_last);
}

/* `best` comes with the runs, which are enough for most photos and masks if they win on the
 * sample. */
static void try_by_sample(hbi_png_deflater *deflater, choice *best, const hbi_png_piece *piece,
                          bool is_last) {
    hbi_blob plain = {piece->plain, best->source.size};
    forecast sizes = forecast_for(deflater, best, plain);
    bool is_photo = best->size > plain.size / 16 && !is_near(sizes.as_plain, sizes.as_runs, 8);
    bool is_mask = piece->pixel_size == 1 && sizes.as_runs <= sizes.as_plain;
    size_t doubt = is_whole(deflater, is_last) ? sizes.as_runs / 64 : 0;
    if (!sizes.is_fair || !(is_photo || is_mask) || sizes.as_runs + doubt > sizes.as_matches)
        try_as_drawing(deflater, best, plain, sizes, is_last);
    else if (is_photo)
        try_as_photo(deflater, best, sizes, is_last);
}

static choice deflate_piece(hbi_png_deflater *deflater, const hbi_png_piece *piece, bool is_last) {
    bool is_small = is_whole(deflater, is_last);
    hbi_blob filtered = {deflater->filtered, piece->stride * piece->rows};
    hbi_png_filter(piece, deflater->filtered);
    choice best = {filtered, 0};
    block_length blocks = is_small ? SHORT_BLOCKS : MEDIUM_BLOCKS;
    consider(deflater, &best, filtered, deflate_runs(deflater, filtered, blocks, is_last));
    if (is_small)
        consider(deflater, &best, filtered, deflate_runs(deflater, filtered, LONG_BLOCKS, true));
    if (filtered.size <= LEAST_SAMPLE)
        try_everything(deflater, &best, (hbi_blob){piece->plain, filtered.size}, is_last);
    else
        try_by_sample(deflater, &best, piece, is_last);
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
