/* Decodes a progressive scan of one band of a plane's frequencies.
 *
 * A band's first scan gives the high bits of its coefficients, and each later one refines them by a
 * bit. In those, a run counts only the coefficients that are still zero, and each of the others
 * that it passes has a correction bit. A plain decoder walks the block and branches on every one of
 * these bits, which are as good as random. This one keeps a mask of each block's nonzero
 * coefficients. A run is then arithmetic on the mask, its corrections are read at once, and a block
 * that has none is never touched. */
#include "codecs/jpeg/entropy/parts.h"
#include "codecs/jpeg/markers.h"

#include <endian.h>
#include <string.h>

enum {
    LOOKUP_BITS = 10,
    LONGEST_RUN = 15,
    MOST_BITS = 32, /* that can be taken at once */
    LARGEST_BLOCK = HBI_BLOCK_SIZE * LONGEST_SYMBOL / 8 + 2 * BARRIER_SIZE, /* in bytes */
    BAND_WINDOW = 32 << 10,
};

/* Bits */

typedef struct {
    const uint8_t *next;
    uint64_t bits; /* the next ones are at the top */
    unsigned count;
} bit_reader;

/* Leaves at least 56 bits, without a branch. */
INLINED void top_up(bit_reader *in) {
    uint64_t word;
    memcpy(&word, in->next, sizeof word);
    in->bits |= be64toh(word) >> in->count;
    in->next += (63 - in->count) / 8;
    in->count |= 56;
}

INLINED uint64_t take(bit_reader *in, unsigned count) {
    uint64_t taken = in->bits >> 1 >> (63 - count);
    in->bits <<= count;
    in->count -= count;
    return taken;
}

/* Symbols */

typedef struct {
    uint8_t length; /* 0 if there is no such code */
    uint8_t run, size;
    uint8_t unused; /* a symbol is then one load */
} symbol;

typedef struct {
    hbi_band band;
    hbi_huffman_code code;
    symbol lookup[1 << LOOKUP_BITS];
    uint8_t places[HBI_BLOCK_SIZE]; /* in a block, of each coefficient in zigzag order */
} band_decoder;

static symbol symbol_at(const hbi_huffman_code *code, unsigned start, int length) {
    int both =
        code->table.symbols[(int)(start >> (LONGEST_CODE - length)) + code->offsets[length - 1]];
    return (symbol){length, both >> 4, both & 15};
}

static void fill_lookup(band_decoder *decoder) {
    enum { SHIFT = LONGEST_CODE - LOOKUP_BITS };
    unsigned start = 0;
    for (int length = 1; length <= LOOKUP_BITS; length++)
        for (; start < decoder->code.ends[length - 1]; start += 1 << SHIFT)
            decoder->lookup[start >> SHIFT] = symbol_at(&decoder->code, start, length);
}

static symbol long_symbol(const hbi_huffman_code *code, uint64_t bits) {
    unsigned start = bits >> (64 - LONGEST_CODE);
    for (int length = LOOKUP_BITS + 1; length <= LONGEST_CODE; length++)
        if (start < code->ends[length - 1])
            return symbol_at(code, start, length);
    return (symbol){0};
}

/* Leaves at least 40 bits. */
INLINED symbol next_symbol(const band_decoder *decoder, bit_reader *in) {
    top_up(in);
    symbol next = decoder->lookup[in->bits >> (64 - LOOKUP_BITS)];
    if (__builtin_expect(next.length == 0, 0))
        next = long_symbol(&decoder->code, in->bits);
    take(in, next.length);
    return next;
}

/* Blocks. Each call returns how many blocks after this one have no symbols, or IN_DOUBT. */

enum { IN_DOUBT = -1 };

INLINED bool ends_band(symbol next) {
    return next.size == 0 && next.run != LONGEST_RUN;
}

INLINED int blocks_ended(symbol end, bit_reader *in) {
    return end.length == 0 ? IN_DOUBT : (1 << end.run) + (int)take(in, end.run) - 1;
}

INLINED int start_block(const band_decoder *decoder, bit_reader *in, int16_t *block,
                        uint64_t *nonzero) {
    int last = decoder->band.last, low_bit = decoder->band.low_bit;
    for (int k = decoder->band.first; k <= last; k++) {
        symbol next = next_symbol(decoder, in);
        if (ends_band(next))
            return blocks_ended(next, in);
        k += next.run;
        if (k > last || next.size + low_bit > 15)
            return IN_DOUBT;
        if (next.size == 0)
            continue;
        /* A value whose first bit is 0 is negative. */
        int below = (int)(~in->bits >> 63) * ((1 << next.size) - 1);
        block[decoder->places[k]] = (int16_t)(((int)take(in, next.size) - below) * (1 << low_bit));
        *nonzero |= UINT64_C(1) << k;
    }
    return 0;
}

/* Appends a bit to `corrections` for each of some coefficients. */
INLINED void take_corrections(bit_reader *in, uint64_t coefficients, uint64_t *corrections) {
    unsigned count = __builtin_popcountll(coefficients);
    if (__builtin_expect(count > MOST_BITS, 0)) {
        *corrections = *corrections << MOST_BITS | take(in, MOST_BITS);
        count -= MOST_BITS;
        top_up(in);
    }
    *corrections = *corrections << count | take(in, count);
}

/* As in libjpeg, a coefficient moves away from zero unless that bit of it is set already. */
INLINED void correct(const band_decoder *decoder, int16_t *block, uint64_t coefficients,
                     uint64_t corrections) {
    int low_bit = decoder->band.low_bit;
    corrections = corrections << 1 << (63 - __builtin_popcountll(coefficients));
    for (; coefficients != 0; coefficients &= coefficients - 1, corrections <<= 1) {
        int16_t *coefficient = &block[decoder->places[__builtin_ctzll(coefficients)]];
        int value = *coefficient, sign = value >> 15;
        int step = (int)(corrections >> 63 << low_bit) & ~value;
        *coefficient = (int16_t)(value + ((step ^ sign) - sign));
    }
}

/* Clears the lowest `count` bits that are set. Most runs are short, and those take no branch. */
INLINED uint64_t pass_over(uint64_t zeros, unsigned count) {
    for (; __builtin_expect(count > 3, 0); count--)
        zeros &= zeros - 1;
    zeros &= zeros - (count > 0);
    zeros &= zeros - (count > 1);
    return zeros & (zeros - (count > 2));
}

/* `known` has the band's coefficients that are not zero, and `ahead` those not yet passed. */
INLINED int read_new_coefficients(const band_decoder *decoder, bit_reader *in, int16_t *block,
                                  uint64_t *nonzero, uint64_t *ahead, uint64_t *corrections) {
    uint64_t known = *nonzero;
    int unit = 1 << decoder->band.low_bit;
    while (*ahead != 0) {
        symbol next = next_symbol(decoder, in);
        if (ends_band(next))
            return blocks_ended(next, in);
        uint64_t zeros = pass_over(*ahead & ~known, next.run);
        if (zeros == 0 || next.size > 1)
            return IN_DOUBT;
        int k = __builtin_ctzll(zeros);
        block[decoder->places[k]] = (int16_t)((2 * (int)take(in, next.size) - next.size) * unit);
        *nonzero |= (uint64_t)next.size << k;
        uint64_t passed = zeros ^ (zeros - 1);
        take_corrections(in, *ahead & known & passed, corrections);
        *ahead &= ~passed;
    }
    return 0;
}

INLINED int refine_block(const band_decoder *decoder, bit_reader *in, int16_t *block,
                         uint64_t *nonzero, int ended) {
    uint64_t ahead = (UINT64_C(2) << decoder->band.last) - (UINT64_C(1) << decoder->band.first);
    uint64_t known = *nonzero & ahead, corrections = 0;
    ended = ended > 0 ? ended - 1
                      : read_new_coefficients(decoder, in, block, nonzero, &ahead, &corrections);
    if (known != 0) {
        top_up(in);
        take_corrections(in, ahead & known, &corrections);
        correct(decoder, block, known, corrections);
    }
    return ended;
}

/* The scan */

INLINED int64_t bits_left(const hbi_scan_window *window, bit_reader in) {
    return 8 * (window->bytes + window->size - in.next) + in.count;
}

/* Makes sure that the window has a whole block, unless it is the last. */
INLINED bool reach_next_block(hbi_scan_window *window, bit_reader *in) {
    if (__builtin_expect(bits_left(window, *in) >= 8 * (int64_t)LARGEST_BLOCK, 1))
        return true;
    if (window->is_last)
        return bits_left(window, *in) >= 0;
    size_t passed = in->next - window->bytes;
    in->next = window->bytes;
    return hbi_scan_window_slide(window, passed, 0, BAND_WINDOW);
}

INLINED bool read_blocks(const band_decoder *decoder, hbi_scan_window *window) {
    const hbi_band band = decoder->band;
    bit_reader in = {window->bytes};
    int ended = 0;
    for (size_t y = 0; y < band.height; y++) {
        for (size_t x = 0; x < band.width; x++) {
            if (ended == IN_DOUBT || !reach_next_block(window, &in))
                return false;
            int16_t *block = band.rows[y][x];
            uint64_t *kept = &band.nonzero[y * band.width + x], nonzero = *kept;
            if (band.refines)
                ended = refine_block(decoder, &in, block, &nonzero, ended);
            else
                ended = ended > 0 ? ended - 1 : start_block(decoder, &in, block, &nonzero);
            *kept = nonzero;
        }
    }
    return ended == 0 && bits_left(window, in) >= 0 && bits_left(window, in) < 8;
}

#ifdef __x86_64__
/* Without these, counting bits takes a call. */
__attribute__((target("bmi,bmi2,popcnt"))) static bool
read_blocks_with_bmi2(const band_decoder *decoder, hbi_scan_window *window) {
    return read_blocks(decoder, window);
}
#endif

static bool read_all_blocks(const band_decoder *decoder, hbi_scan_window *window) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
        return read_blocks_with_bmi2(decoder, window);
#endif
    return read_blocks(decoder, window);
}

/* Any other marker may be damage, and judging that needs libjpeg to have decoded the scan. */
static bool ends_as_usual(const hbi_scan_window *window) {
    enum { END_OF_IMAGE = 0xd9 };
    int marker = window->marker;
    return marker == HUFFMAN_TABLES || marker == START_OF_SCAN || marker == END_OF_IMAGE;
}

bool hbi_band_decode(const hbi_band *band, hbi_scan_window *window, hbi_source *source) {
    band_decoder decoder = {*band};
    if (!hbi_huffman_code_from(&decoder.code, &band->table, false))
        return false;
    fill_lookup(&decoder);
    hbi_list_zigzag(decoder.places);
    hbi_scan_window_begin(window, source, 0);
    return read_all_blocks(&decoder, window) && hbi_scan_window_finish(window) &&
           ends_as_usual(window);
}
