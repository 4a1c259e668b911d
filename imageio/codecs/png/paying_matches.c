/* Finds the matches in filtered rows that are worth their bits.
 *
 * Small differences take only a few bits each, so a short match among them costs more than it
 * saves. libdeflate and ISA-L take it nonetheless. Here each byte is priced by how common it is,
 * and a match is taken only if it is cheaper. Short ones then need no search, which makes this
 * several times as fast as zlib on a photo. */
#include "codecs/png/compressor.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { HASHED_BYTES = 5, HASH_BITS = 15, SHORTEST_MATCH = 4 };

/* Prices are in eighths of a bit. A match pays for two symbols, and the extra bits of each. */
enum { BIT = 8, LEAST_BYTE_PRICE = 2 * BIT, MATCH_PRICE = 11 * BIT };

/* Beyond this length a match always pays, and a longer one that starts later gains little. */
enum { PRICED_BYTES = 32 };

typedef struct {
    const uint8_t *bytes;
    int size;
    int indexed; /* the places before this are in the chains */
    uint8_t prices[UINT8_MAX + 1];
    /* These hold places plus one, so that 0 ends a chain. */
    int32_t latest[1 << HASH_BITS], earlier[HBI_DEFLATE_WINDOW];
} finder;

typedef struct {
    int length, distance;
    int saving; /* 0 for no match */
} match;

static uint64_t word_at(const uint8_t *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

/* A byte that continues a run will mostly be within a match, so it is not counted. */
static void set_prices(finder *in) {
    int step = in->size > HBI_DEFLATE_WINDOW ? 5 : 1; /* no pixel has a multiple of 5 bytes */
    uint32_t counts[UINT8_MAX + 1] = {0}, total = 1;
    for (int at = 2; at < in->size; at += step) {
        bool counts_here =
            (in->bytes[at] != in->bytes[at - 1]) | (in->bytes[at] != in->bytes[at - 2]);
        counts[in->bytes[at]] += counts_here;
        total += counts_here;
    }
    for (int byte = 0; byte <= UINT8_MAX; byte++)
        in->prices[byte] =
            MAX((int)(BIT * log2f((float)total / (float)(counts[byte] + 1))), LEAST_BYTE_PRICE);
}

static void index_through(finder *in, int last) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    for (int at = in->indexed; at <= last; at++) {
        uint64_t start = word_at(in->bytes + at) << (64 - 8 * HASHED_BYTES);
        int32_t *latest = &in->latest[start * golden_ratio >> (64 - HASH_BITS)];
        in->earlier[(unsigned)at % HBI_DEFLATE_WINDOW] = *latest;
        *latest = at + 1;
    }
    in->indexed = last + 1;
}

static int common_length(const uint8_t *a, const uint8_t *b, int most) {
    for (int length = 0; length < most; length += sizeof(uint64_t)) {
        uint64_t difference = word_at(a + length) ^ word_at(b + length);
        if (difference)
            return MIN(length + __builtin_ctzll(difference) / 8, most);
    }
    return most;
}

static int price_of_match(int length, int distance) {
    int extra_bits = 31 - __builtin_clz((distance - 1) / 2 | 1);
    extra_bits += length < HBI_DEFLATE_LONGEST_MATCH ? 31 - __builtin_clz((length - 3) / 4 | 1) : 0;
    return MATCH_PRICE + BIT * extra_bits;
}

static int price_of_bytes(const finder *in, int at, int length) {
    int price = MAX(length - PRICED_BYTES, 0) * LEAST_BYTE_PRICE;
    for (int i = 0; i < MIN(length, PRICED_BYTES); i++)
        price += in->prices[in->bytes[at + i]];
    return price;
}

/* The chain leads ever further back, so only a longer match can save more than the last. */
static match best_match(finder *in, int at, int effort) {
    match best = {0};
    int most = MIN(in->size - at, HBI_DEFLATE_LONGEST_MATCH), longest = SHORTEST_MATCH - 1;
    if (most < HASHED_BYTES)
        return best;
    index_through(in, at);
    const uint8_t *here = in->bytes + at;
    for (int from = at, tries = effort; tries > 0 && longest < most; tries--) {
        from = in->earlier[(unsigned)from % HBI_DEFLATE_WINDOW] - 1;
        if (from < 0 || at - from >= HBI_DEFLATE_WINDOW)
            break;
        const uint8_t *there = in->bytes + from;
        if (memcmp(here + longest - 3, there + longest - 3, 4) != 0)
            continue;
        int length = common_length(here, there, most);
        if (length <= longest)
            continue;
        longest = length;
        int saving = price_of_bytes(in, at, length) - price_of_match(length, at - from);
        if (saving > best.saving)
            best = (match){length, at - from, saving};
    }
    return best;
}

/* A match gives way to one that starts a byte later and saves more. */
static size_t parse(finder *in, int effort, hbi_deflate_token *tokens) {
    size_t count = 0;
    match here = best_match(in, 0, effort);
    for (int at = 0; at < in->size;) {
        int next_effort = here.saving > 0 ? howmany(effort, 2) : effort;
        match next = here.length < PRICED_BYTES ? best_match(in, at + 1, next_effort) : (match){0};
        if (here.saving > 0 && here.saving >= next.saving) {
            tokens[count++] = (hbi_deflate_token){here.length, here.distance};
            at += here.length;
            here = best_match(in, at, effort);
        } else {
            tokens[count++] = (hbi_deflate_token){in->bytes[at++], 0};
            here = next;
        }
    }
    return count;
}

size_t hbi_find_paying_matches(hbi_blob bytes, int effort, hbi_deflate_token *tokens) {
    finder *in = malloc(sizeof *in);
    if (!in)
        return 0;
    in->bytes = bytes.bytes;
    in->size = (int)bytes.size;
    in->indexed = 0;
    memset(in->latest, 0, sizeof in->latest);
    set_prices(in);
    size_t count = parse(in, effort, tokens);
    free(in);
    return count;
}
