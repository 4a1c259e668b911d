/* The tables that turn the next bits of a scan into a move. Many files bring Huffman tables of
 * their own, so these are filled a code at a time, and never by decoding each index. */
#include "codecs/jpeg/entropy/parts.h"

#include <string.h>

static const hbi_move stall = {.advance = STALLS};

/* Symbols */

bool hbi_huffman_code_from(hbi_huffman_code *code, const hbi_huffman_table *table, bool is_dc) {
    code->table = *table;
    code->is_dc = is_dc;
    int next = 0, symbols = 0;
    for (int length = 1; length <= LONGEST_CODE; length++, next *= 2) {
        code->offsets[length - 1] = symbols - next;
        next += table->counts[length - 1];
        symbols += table->counts[length - 1];
        if (next >= 1 << length || symbols > (int)sizeof table->symbols)
            return false;
        code->ends[length - 1] = next << (LONGEST_CODE - length);
    }
    for (int i = 0; is_dc && i < symbols; i++)
        if (table->symbols[i] > 15)
            return false;
    return true;
}

typedef struct {
    unsigned word; /* the code itself */
    int length;
    int size; /* of the value, in bits */
    int advance;
} codeword;

/* An EOB counts as one more zero and the end of the block, so that its value harms nothing. */
static codeword codeword_of(const hbi_huffman_code *code, unsigned word, int length) {
    int symbol = code->table.symbols[(int)word + code->offsets[length - 1]];
    int zeros = symbol >> 4, size = symbol & 15;
    bool is_eob = !code->is_dc && size == 0 && zeros != 15;
    return (codeword){word, length, size, is_eob ? ENDS_BLOCK + 1 : zeros + 1};
}

/* Goes from a zeroed codeword through all those of up to `longest` bits, in order. */
static bool next_codeword(const hbi_huffman_code *code, int longest, codeword *at) {
    unsigned start = at->length ? (at->word + 1) << (LONGEST_CODE - at->length) : 0;
    int length = at->length ? at->length : 1;
    while (length <= longest && start >= code->ends[length - 1])
        length++;
    if (length > longest)
        return false;
    *at = codeword_of(code, start >> (LONGEST_CODE - length), length);
    return true;
}

/* A value whose first bit is 0 is negative. */
static hbi_move move_of(codeword symbol, bool first_bit) {
    unsigned below = first_bit ? 0 : (1U << symbol.size) - 1;
    return (hbi_move){symbol.length + symbol.size, symbol.advance,
                      (uint16_t)(0 - (symbol.word << symbol.size) - below)};
}

hbi_move hbi_huffman_decode(const hbi_huffman_code *code, uint64_t bits) {
    uint16_t start = bits >> (64 - LONGEST_CODE), length = 1;
    for (int i = 0; i < LONGEST_CODE; i++)
        length += start >= code->ends[i];
    if (length > LONGEST_CODE)
        return stall;
    return move_of(codeword_of(code, bits >> (64 - length), length), bits >> (63 - length) & 1);
}

/* Lookups with values */

static void fill(hbi_move *moves, size_t count, hbi_move move) {
    const hbi_move four[] = {move, move, move, move};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        memcpy(moves + i, four, sizeof four);
    for (; i < count; i++)
        moves[i] = move;
}

static void fill_singles(hbi_move *lookup, int bits, const hbi_huffman_code *code) {
    fill(lookup, 1U << bits, stall);
    for (codeword symbol = {0}; next_codeword(code, bits - 1, &symbol);) {
        size_t half = 1U << (bits - symbol.length - 1);
        for (int bit = 0; bit < 2 && symbol.length + symbol.size <= LONGEST_MOVE; bit++)
            fill(lookup + (2 * symbol.word + bit) * half, half, move_of(symbol, bit));
    }
}

/* Such a move lies wholly within the index, so its bias can give any value. */
static void append_eobs(hbi_move *lookup, int bits, const hbi_huffman_code *code, codeword eob) {
    for (codeword symbol = {0}; next_codeword(code, bits - eob.length, &symbol);) {
        int length = symbol.length + symbol.size + eob.length, spare = bits - length;
        if (spare < 0 || symbol.advance > ENDS_BLOCK)
            continue;
        for (unsigned value = 0; value < 1U << symbol.size; value++) {
            unsigned alone = symbol.word << symbol.size | value;
            unsigned both = alone << eob.length | eob.word;
            uint16_t bias = lookup[both << spare].bias + alone - both;
            fill(lookup + (both << spare), 1U << spare,
                 (hbi_move){length, symbol.advance + ENDS_BLOCK, bias});
        }
    }
}

bool hbi_lookups_match(const hbi_lookups *lookups, const hbi_huffman_table *dc,
                       const hbi_huffman_table *ac) {
    return lookups->is_built && memcmp(&lookups->dc_code.table, dc, sizeof *dc) == 0 &&
           memcmp(&lookups->ac_code.table, ac, sizeof *ac) == 0;
}

bool hbi_lookups_build(hbi_lookups *lookups, const hbi_huffman_table *dc,
                       const hbi_huffman_table *ac) {
    lookups->has_skips = false;
    lookups->is_built = hbi_huffman_code_from(&lookups->dc_code, dc, true) &&
                        hbi_huffman_code_from(&lookups->ac_code, ac, false);
    if (!lookups->is_built)
        return false;
    fill(lookups->stalls, 2, stall);
    fill_singles(lookups->dc, DC_BITS, &lookups->dc_code);
    fill_singles(lookups->single, AC_BITS, &lookups->ac_code);
    memcpy(lookups->ac, lookups->single, sizeof lookups->ac);
    for (codeword eob = {0}; next_codeword(&lookups->ac_code, AC_BITS, &eob);)
        if (eob.advance > ENDS_BLOCK) {
            append_eobs(lookups->dc, DC_BITS, &lookups->dc_code, eob);
            append_eobs(lookups->ac, AC_BITS, &lookups->ac_code, eob);
            break;
        }
    return true;
}

/* Skips */

static hbi_move joined(hbi_move first, hbi_move rest) {
    int length = first.length + rest.length, advance = first.advance + rest.advance;
    int reach = rest.advance > ENDS_BLOCK ? advance - ENDS_BLOCK : advance;
    bool fits = length <= LONGEST_MOVE && reach <= FURTHEST_MOVE;
    return fits ? (hbi_move){length, advance} : first;
}

/* A symbol is followed by the skips of the n bits that it leaves, which are at `fewer + 2^n`. */
static void fill_skips(hbi_move *skips, int bits, const hbi_huffman_code *code,
                       const hbi_move *fewer) {
    fill(skips, 1U << bits, stall);
    for (codeword symbol = {0}; next_codeword(code, bits, &symbol);) {
        hbi_move first = {symbol.length + symbol.size, symbol.advance};
        size_t count = 1U << (bits - symbol.length);
        hbi_move *moves = skips + symbol.word * count;
        if (first.length > LONGEST_MOVE)
            continue;
        if (first.length >= bits || first.advance > ENDS_BLOCK) {
            fill(moves, count, first);
            continue;
        }
        size_t rests = count >> symbol.size;
        for (size_t i = 0; i < rests; i++)
            moves[i] = joined(first, fewer[rests + i]);
        for (size_t done = rests; done < count; done *= 2)
            memcpy(moves + done, moves, done * sizeof *moves);
    }
}

void hbi_lookups_add_skips(hbi_lookups *lookups) {
    if (lookups->has_skips)
        return;
    hbi_move fewer[1 << SKIP_BITS];
    for (int bits = 1; bits < SKIP_BITS; bits++)
        fill_skips(fewer + (1 << bits), bits, &lookups->ac_code, fewer);
    fill_skips(lookups->skips, SKIP_BITS, &lookups->ac_code, fewer);
    lookups->has_skips = true;
}
