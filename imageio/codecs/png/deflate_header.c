/* Checks the header of a deflate block (RFC 1951, section 3.2.7) at least as strictly as zlib does.
 *
 * A block with codes of its own lists the length of each, and that list is itself in a Huffman code
 * of 19 symbols. zlib refuses a set of lengths that leaves some string of bits without a meaning,
 * even if the data never has that string. ISA-L accepts it. */
#include "codecs/png/deflate.h"
#include "codecs/png/fast_path.h"

#include <string.h>

enum { ALL_STRINGS = 1 << LONGEST_CODE };

typedef struct {
    const uint8_t *bytes;
    size_t size, place; /* the place is in bits */
} bit_reader;

/* Gives nine bits or more, which are zeros past the end. */
static unsigned peek_bits(const bit_reader *reader) {
    size_t at = reader->place / 8;
    unsigned low = at < reader->size ? reader->bytes[at] : 0;
    unsigned high = at + 1 < reader->size ? reader->bytes[at + 1] : 0;
    return (high << 8 | low) >> reader->place % 8;
}

static int take_bits(bit_reader *reader, int count) {
    unsigned bits = peek_bits(reader) & ((1U << count) - 1);
    reader->place += count;
    return (int)bits;
}

/* How many of the strings of LONGEST_CODE bits begin with one of the codes. */
static int strings_covered(const uint8_t *lengths, int count) {
    int covered = 0;
    for (int i = 0; i < count; i++)
        covered += lengths[i] ? ALL_STRINGS >> lengths[i] : 0;
    return covered;
}

typedef struct {
    uint8_t lengths[LIST_SYMBOLS];
    uint8_t symbols[1 << LONGEST_LIST_CODE]; /* by the next bits of the stream */
} list_code;

static bool read_list_code(bit_reader *reader, list_code *list) {
    int count = 4 + take_bits(reader, 4);
    for (int i = 0; i < LIST_SYMBOLS; i++)
        list->lengths[list_order[i]] = i < count ? take_bits(reader, 3) : 0;
    if (strings_covered(list->lengths, LIST_SYMBOLS) != ALL_STRINGS)
        return false;
    unsigned code = 0;
    for (int length = 1; length <= LONGEST_LIST_CODE; length++, code *= 2)
        for (int symbol = 0; symbol < LIST_SYMBOLS; symbol++)
            if (list->lengths[symbol] == length)
                for (size_t i = reversed(code++, length); i < sizeof list->symbols;
                     i += 1U << length)
                    list->symbols[i] = symbol;
    return true;
}

static int run_of(bit_reader *reader, int symbol) {
    switch (symbol) {
    case REPEAT: return 3 + take_bits(reader, 2);
    case FEW_ZEROS: return 3 + take_bits(reader, 3);
    default: return 11 + take_bits(reader, 7);
    }
}

static bool read_lengths(bit_reader *reader, const list_code *list, uint8_t *lengths, int count) {
    for (int i = 0; i < count;) {
        int symbol = list->symbols[peek_bits(reader) % sizeof list->symbols];
        reader->place += list->lengths[symbol];
        if (symbol < REPEAT) {
            lengths[i++] = symbol;
            continue;
        }
        int run = run_of(reader, symbol);
        if (run > count - i || (symbol == REPEAT && i == 0))
            return false;
        memset(lengths + i, symbol == REPEAT ? lengths[i - 1] : 0, run);
        i += run;
    }
    return true;
}

/* The standard allows a block to have no distance, or one alone, with a code of one bit. */
static bool are_distances_sound(const uint8_t *lengths, int count) {
    int covered = strings_covered(lengths, count);
    return covered == ALL_STRINGS || covered == 0 ||
           (covered == ALL_STRINGS / 2 && memchr(lengths, 1, count));
}

static bool are_codes_sound(bit_reader *reader) {
    int literals = END_OF_BLOCK + 1 + take_bits(reader, 5);
    int distances = 1 + take_bits(reader, 5);
    list_code list = {0};
    uint8_t lengths[MOST_LITERALS + MOST_DISTANCES] = {0};
    return literals <= MOST_LITERALS && distances <= MOST_DISTANCES &&
           read_list_code(reader, &list) &&
           read_lengths(reader, &list, lengths, literals + distances) &&
           lengths[END_OF_BLOCK] > 0 && strings_covered(lengths, literals) == ALL_STRINGS &&
           are_distances_sound(lengths + literals, distances);
}

/* A stored block has its size in two whole bytes, and then the complement of those. */
static bool is_size_sound(bit_reader *reader) {
    reader->place = (reader->place + 7) / 8 * 8;
    int low = take_bits(reader, 8);
    int high = take_bits(reader, 8);
    return take_bits(reader, 8) == UINT8_MAX - low && take_bits(reader, 8) == UINT8_MAX - high;
}

bool hbi_deflate_header_is_sound(const uint8_t *bytes, size_t size, size_t first) {
    bit_reader reader = {bytes, size, first + 1}; /* the first bit marks the last block */
    int type = take_bits(&reader, 2);
    bool is_valid = type == FIXED_CODES || (type == STORED && is_size_sound(&reader)) ||
                    (type == OWN_CODES && are_codes_sound(&reader));
    return is_valid && reader.place <= size * 8;
}
