/* Writes tokens as deflate's blocks with codes of their own (RFC 1951, sections 3.2.5 and 3.2.7).
 * A block ends where new codes would save more than their header costs. */
#include "codecs/huffman.h"
#include "codecs/png/compressor.h"
#include "codecs/png/deflate.h"

#include <endian.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { SYMBOLS = MOST_LITERALS + MOST_DISTANCES };

/* Symbols */

typedef struct {
    int symbol, extra_bits;
    unsigned extra;
} coded_number;

/* Lengths and distances go by their highest bits, with so many `kept` after the very highest. */
static inline coded_number by_highest_bits(unsigned number, int kept, int first_symbol) {
    int extra_bits = 31 - __builtin_clz(number >> kept | 1);
    return (coded_number){first_symbol + (extra_bits << kept) + (int)(number >> extra_bits),
                          extra_bits, number & ((1U << extra_bits) - 1)};
}

static inline coded_number length_of(hbi_deflate_token match) {
    return match.value == HBI_DEFLATE_LONGEST_MATCH
               ? (coded_number){.symbol = MOST_LITERALS - 1}
               : by_highest_bits(match.value - 3, 2, END_OF_BLOCK + 1);
}

static inline coded_number distance_of(hbi_deflate_token match) {
    return by_highest_bits(match.distance - 1, 1, MOST_LITERALS);
}

typedef struct {
    uint32_t of[SYMBOLS];
} symbol_counts;

static symbol_counts count_symbols(const hbi_deflate_token *tokens, size_t count) {
    symbol_counts counts = {0};
    for (size_t i = 0; i < count; i++)
        if (tokens[i].distance == 0) {
            counts.of[tokens[i].value]++;
        } else {
            counts.of[length_of(tokens[i]).symbol]++;
            counts.of[distance_of(tokens[i]).symbol]++;
        }
    return counts;
}

/* Bits */

typedef struct {
    uint8_t *next, *end;
    uint64_t bits; /* that do not yet fill a byte */
    int count;
} bit_writer;

/* Once the room is used up, it stays at the end. There is room for a word there. */
static inline void put_bits(bit_writer *to, uint64_t bits, int count) {
    to->bits |= bits << to->count;
    to->count += count;
    uint64_t word = htole64(to->bits);
    memcpy(to->next, &word, sizeof word);
    to->next += MIN(to->count >> 3, to->end - to->next);
    to->bits >>= to->count & ~7;
    to->count &= 7;
}

typedef struct {
    uint16_t bits; /* in the order that they are written */
    uint8_t length;
} code_word;

static inline void put_number(bit_writer *to, const code_word *codes, coded_number number) {
    code_word code = codes[number.symbol];
    put_bits(to, code.bits | (uint64_t)number.extra << code.length,
             code.length + number.extra_bits);
}

/* A code needs two symbols to be complete, so unused ones may have to be counted. */
static void make_codes(uint32_t *counts, int symbols, int longest, code_word *codes) {
    int used = 0;
    for (int i = 0; i < symbols; i++)
        used += counts[i] > 0;
    for (int i = 0; used < 2; i++)
        used += counts[i]++ == 0;
    hbi_fitted_code fitted;
    hbi_fit_code(counts, symbols, longest, &fitted);
    memset(codes, 0, symbols * sizeof *codes);
    unsigned next[LONGEST_CODE + 1] = {0};
    for (int length = 1, i = 0; length <= longest; length++) {
        next[length] = 2 * (next[length - 1] + fitted.of_length[length - 1]);
        for (int k = 0; k < fitted.of_length[length]; k++)
            codes[fitted.symbols[i++]].length = length;
    }
    for (code_word *code = codes; code < codes + symbols; code++)
        code->bits = reversed(next[code->length]++, code->length);
}

/* Headers */

/* Codes the start of a list of lengths, and returns how many of them that covers. */
static int code_run(const uint8_t *lengths, int at, int count, coded_number *coded) {
    int length = lengths[at], run = 1;
    while (at + run < count && lengths[at + run] == length)
        run++;
    if (run < 3 || (length > 0 && (at == 0 || lengths[at - 1] != length))) {
        *coded = (coded_number){.symbol = length};
        return 1;
    }
    run = MIN(run, length > 0 ? 6 : 138);
    if (length > 0)
        *coded = (coded_number){REPEAT, 2, run - 3};
    else
        *coded = run < 11 ? (coded_number){FEW_ZEROS, 3, run - 3}
                          : (coded_number){MANY_ZEROS, 7, run - 11};
    return run;
}

static void put_lengths(bit_writer *to, const uint8_t *lengths, int count) {
    coded_number list[SYMBOLS];
    uint32_t counts[LIST_SYMBOLS] = {0};
    int listed = 0, stated = LIST_SYMBOLS;
    for (int at = 0; at < count; listed++) {
        at += code_run(lengths, at, count, &list[listed]);
        counts[list[listed].symbol]++;
    }
    code_word codes[LIST_SYMBOLS];
    make_codes(counts, LIST_SYMBOLS, LONGEST_LIST_CODE, codes);
    while (stated > 4 && codes[list_order[stated - 1]].length == 0)
        stated--;
    put_bits(to, stated - 4, 4);
    for (int i = 0; i < stated; i++)
        put_bits(to, codes[list_order[i]].length, 3);
    for (int i = 0; i < listed; i++)
        put_number(to, codes, list[i]);
}

/* Leaves off the unused symbols at the end. Returns how many are left. */
static int copy_lengths(const code_word *codes, int count, uint8_t *lengths) {
    while (codes[count - 1].length == 0)
        count--;
    for (int i = 0; i < count; i++)
        lengths[i] = codes[i].length;
    return count;
}

static void put_header(bit_writer *to, const code_word *codes, bool is_last) {
    uint8_t lengths[SYMBOLS];
    int literals = copy_lengths(codes, MOST_LITERALS, lengths);
    int distances = copy_lengths(codes + MOST_LITERALS, MOST_DISTANCES, lengths + literals);
    put_bits(to, is_last | OWN_CODES << 1, 3);
    put_bits(to, literals - END_OF_BLOCK - 1, 5);
    put_bits(to, distances - 1, 5);
    put_lengths(to, lengths, literals + distances);
}

/* Blocks */

typedef struct {
    const hbi_deflate_token *tokens;
    size_t count;
    symbol_counts counts;
} block;

static void put_block(bit_writer *to, block *whole, bool is_last) {
    code_word codes[SYMBOLS];
    whole->counts.of[END_OF_BLOCK] = 1;
    make_codes(whole->counts.of, MOST_LITERALS, LONGEST_CODE, codes);
    make_codes(whole->counts.of + MOST_LITERALS, MOST_DISTANCES, LONGEST_CODE,
               codes + MOST_LITERALS);
    put_header(to, codes, is_last);
    bit_writer local = *to; /* can stay in registers */
    for (size_t i = 0, count = whole->count; i < count; i++) {
        hbi_deflate_token token = whole->tokens[i];
        if (token.distance == 0) {
            put_bits(&local, codes[token.value].bits, codes[token.value].length);
        } else {
            put_number(&local, codes, length_of(token));
            put_number(&local, codes, distance_of(token));
        }
    }
    *to = local;
    put_number(to, codes, (coded_number){.symbol = END_OF_BLOCK});
}

/* About how many bits the symbols of one alphabet take, with their share of the header. */
static float bits_for(const uint32_t *counts, int symbols) {
    const float header_bits_a_symbol = 4;
    float total = 0, bits = 0;
    for (int i = 0; i < symbols; i++)
        if (counts[i] > 0) {
            total += (float)counts[i];
            bits += header_bits_a_symbol - (float)counts[i] * log2f((float)counts[i]);
        }
    return total > 0 ? bits + total * log2f(total) : 0;
}

static float bits_in(const block *whole) {
    const float fixed_header_bits = 100;
    return fixed_header_bits + bits_for(whole->counts.of, MOST_LITERALS) +
           bits_for(whole->counts.of + MOST_LITERALS, MOST_DISTANCES);
}

static block joined(block first, const block *second) {
    first.count += second->count;
    for (int i = 0; i < SYMBOLS; i++)
        first.counts.of[i] += second->counts.of[i];
    return first;
}

/* An empty stored block fills the last byte, and lets more blocks follow. */
static void leave_stream_open(bit_writer *to) {
    put_bits(to, 0, 3);
    put_bits(to, 0, -to->count & 7);
    put_bits(to, 0xffff0000, 32);
}

size_t hbi_write_deflate_blocks(const hbi_deflate_token *tokens, size_t count, bool is_last,
                                hbi_blob room) {
    enum { STRETCH = 1024 };
    bit_writer to = {.next = room.bytes, .end = room.bytes + room.size - sizeof(uint64_t)};
    block open = {.tokens = tokens};
    for (size_t at = 0; at < count; at += STRETCH) {
        size_t size = MIN(count - at, STRETCH);
        block next = {tokens + at, size, count_symbols(tokens + at, size)};
        block both = joined(open, &next);
        bool is_split = bits_in(&open) + bits_in(&next) < bits_in(&both);
        if (is_split)
            put_block(&to, &open, false);
        open = is_split ? next : both;
    }
    put_block(&to, &open, is_last);
    if (!is_last)
        leave_stream_open(&to);
    put_bits(&to, 0, -to.count & 7);
    return to.next < to.end ? (size_t)(to.next - room.bytes) : 0;
}
