/* Codes the blocks of a sequential scan, as annex F.1.2 of the standard describes. */
#include "codecs/huffman.h"
#include "codecs/jpeg/entropy.h"
#include "codecs/jpeg/writer.h"

#include <endian.h>
#include <jerror.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { END_OF_BLOCK = 0, SIXTEEN_ZEROS = 0xf0, RUN_SHIFT = 4, LONGEST_RUN = 15, SIZE_MASK = 15 };
enum { SYMBOL_SHIFT = 16, LENGTH_BITS = 5, LONGEST_CODE = 16 };

void hbi_jpeg_start_scan_writer(hbi_jpeg_scan_writer *writer, j_compress_ptr file,
                                size_t most_bytes) {
    writer->file = file;
    writer->most_held = most_bytes / sizeof *writer->tokens;
    hbi_list_zigzag(writer->zigzag);
    int orders[DCTSIZE2];
    for (int k = 0; k < DCTSIZE2; k++)
        orders[writer->zigzag[k]] = k;
    for (int column = 0; column < DCTSIZE; column++) {
        uint64_t *bits = writer->zigzag_bits[column];
        for (int row = 0; row < DCTSIZE; row++)
            for (int above = 0; above < 1 << row; above++)
                bits[1 << row | above] = bits[above] | 1ULL << orders[row * DCTSIZE + column];
    }
}

void hbi_jpeg_release_scan_writer(hbi_jpeg_scan_writer *writer) {
    free(writer->tokens);
}

/* From blocks to tokens */

typedef JCOEF block_row __attribute__((vector_size(DCTSIZE * sizeof(JCOEF))));

/* Returns a bit, in zigzag order, for each coefficient that is not zero. */
static uint64_t find_nonzero(const hbi_jpeg_scan_writer *writer, const JCOEF *block) {
    block_row columns = {0};
#pragma GCC unroll 8
    for (int row = DCTSIZE - 1; row >= 0; row--) {
        block_row values;
        memcpy(&values, block + row * DCTSIZE, sizeof values);
        columns += columns - (block_row)(values == 0);
    }
    uint64_t zeros = 0;
#pragma GCC unroll 8
    for (int column = 0; column < DCTSIZE; column++)
        zeros |= writer->zigzag_bits[column][(uint16_t)columns[column]];
    return ~zeros;
}

/* A symbol's low half is the count of the value's bits. A negative value is stored less one. */
static inline uint32_t token_of(unsigned symbol, int value) {
    unsigned size = 31 ^ __builtin_clz(2 * abs(value) + 1);
    return (symbol + size) << SYMBOL_SHIFT | ((value + (value >> 31)) & ((1U << size) - 1));
}

static void add_block(hbi_jpeg_scan_writer *writer, const JCOEF *block, int component) {
    unsigned dc = 2 * writer->file->comp_info[component].dc_tbl_no * HBI_JPEG_SYMBOLS;
    unsigned ac = dc + HBI_JPEG_SYMBOLS, last = 0;
    uint32_t *next = writer->tokens + writer->count;
    *next++ = token_of(dc, block[0] - writer->last_dc[component]);
    writer->last_dc[component] = block[0];
    for (uint64_t left = find_nonzero(writer, block) & ~1ULL; left; left &= left - 1) {
        unsigned k = __builtin_ctzll(left), run = k - last - 1;
        for (; run > LONGEST_RUN; run -= LONGEST_RUN + 1)
            *next++ = token_of(ac + SIXTEEN_ZEROS, 0);
        *next++ = token_of(ac + (run << RUN_SHIFT), block[writer->zigzag[k]]);
        last = k;
    }
    *next = token_of(ac + END_OF_BLOCK, 0);
    writer->count = next - writer->tokens + (last < DCTSIZE2 - 1);
}

static void add_mcus(hbi_jpeg_scan_writer *writer, const JBLOCKARRAY *blocks) {
    j_compress_ptr file = writer->file;
    for (size_t mcu = 0; mcu < file->MCUs_per_row; mcu++)
        for (int i = 0; i < file->num_components; i++) {
            int across = file->comp_info[i].h_samp_factor, down = file->comp_info[i].v_samp_factor;
            for (int y = 0; y < down; y++)
                for (int x = 0; x < across; x++)
                    add_block(writer, blocks[i][y][mcu * across + x], i);
        }
}

/* A lone component's blocks go row by row with no padding, whatever its sampling. */
static void add_grey_rows(hbi_jpeg_scan_writer *writer, JBLOCKARRAY blocks, int mcu_row) {
    const jpeg_component_info *grey = writer->file->comp_info;
    int rows =
        MIN(grey->v_samp_factor, (int)grey->height_in_blocks - mcu_row * grey->v_samp_factor);
    for (int y = 0; y < rows; y++)
        for (size_t x = 0; x < grey->width_in_blocks; x++)
            add_block(writer, blocks[y][x], 0);
}

/* From tokens to bytes */

static JHUFF_TBL *table_at(j_compress_ptr file, int index) {
    return (index % 2 ? file->ac_huff_tbl_ptrs : file->dc_huff_tbl_ptrs)[index / 2];
}

static void list_codes(const JHUFF_TBL *table, uint32_t *codes) {
    const UINT8 *symbol = table->huffval;
    for (uint32_t length = 1, code = 0; length <= LONGEST_CODE; length++, code *= 2)
        for (int i = 0; i < table->bits[length]; i++, symbol++, code++) {
            unsigned size = *symbol & SIZE_MASK;
            codes[*symbol] = code << size << LENGTH_BITS | (length + size);
        }
}

static void begin_data(hbi_jpeg_scan_writer *writer) {
    for (int i = 0; i < HBI_JPEG_WRITTEN_TABLES; i++)
        list_codes(table_at(writer->file, i), writer->codes + i * HBI_JPEG_SYMBOLS);
    /* libjpeg writes the tables and the last headers when it is first offered rows. */
    jpeg_write_scanlines(writer->file, &(JSAMPROW){NULL}, 0);
    writer->has_begun = true;
}

static void put_bytes(j_compress_ptr file, const uint8_t *bytes, size_t size) {
    struct jpeg_destination_mgr *to = file->dest;
    while (size > 0) {
        size_t part = MIN(size, to->free_in_buffer);
        memcpy(to->next_output_byte, bytes, part);
        to->next_output_byte += part;
        to->free_in_buffer -= part;
        bytes += part;
        size -= part;
        if (to->free_in_buffer == 0)
            to->empty_output_buffer(file);
    }
}

/* A zero follows each byte that could be taken for the start of a marker. */
static void put_stuffed(j_compress_ptr file, const uint8_t *bytes, const uint8_t *end) {
    for (const uint8_t *prefix; (prefix = memchr(bytes, HBI_JPEG_MARKER_PREFIX, end - bytes));
         bytes = prefix + 1) {
        put_bytes(file, bytes, prefix + 1 - bytes);
        put_bytes(file, &(uint8_t){0}, 1);
    }
    put_bytes(file, bytes, end - bytes);
}

enum { BATCH = 2048 };

/* A token has at most 27 bits, so two fit in a word with those that were left over. */
static void put_batch(hbi_jpeg_scan_writer *writer, const uint32_t *tokens, size_t count) {
    uint8_t bytes[BATCH * sizeof *tokens + sizeof(uint64_t)], *next = bytes;
    uint64_t bits = writer->bits;
    unsigned bit_count = writer->bit_count;
    for (size_t i = 0; i < count; i += 2) {
#pragma GCC unroll 2
        for (size_t k = i; k < i + 2; k++) {
            if (k == count)
                break;
            uint32_t code = writer->codes[tokens[k] >> SYMBOL_SHIFT];
            unsigned length = code % (1 << LENGTH_BITS);
            bits = bits << length | code >> LENGTH_BITS | (uint16_t)tokens[k];
            bit_count += length;
        }
        uint64_t word = htobe64(bits << (64 - bit_count));
        memcpy(next, &word, sizeof word);
        next += bit_count / 8;
        bit_count %= 8;
    }
    writer->bits = bits;
    writer->bit_count = bit_count;
    put_stuffed(writer->file, bytes, next);
}

static void put_tokens(hbi_jpeg_scan_writer *writer) {
    if (!writer->has_begun)
        begin_data(writer);
    for (size_t at = 0; at < writer->count; at += BATCH)
        put_batch(writer, writer->tokens + at, MIN(writer->count - at, BATCH));
    writer->count = 0;
}

/* The whole scan */

/* A block has at most one token for each coefficient, and one more is stored but not counted. */
static void make_room_for_row(hbi_jpeg_scan_writer *writer) {
    j_compress_ptr file = writer->file;
    size_t blocks = (size_t)file->MCUs_per_row *
                    (file->num_components > 1 ? file->blocks_in_MCU : file->max_v_samp_factor);
    size_t most_in_row = blocks * DCTSIZE2 + 1, needed = writer->count + most_in_row;
    if (needed <= writer->room)
        return;
    size_t room = MIN(2 * needed, writer->most_held + most_in_row);
    uint32_t *tokens = realloc(writer->tokens, room * sizeof *tokens);
    if (!tokens)
        ERREXIT(file, JERR_OUT_OF_MEMORY);
    writer->tokens = tokens;
    writer->room = room;
}

void hbi_jpeg_write_mcu_row(hbi_jpeg_scan_writer *writer, const JBLOCKARRAY *blocks, int row) {
    make_room_for_row(writer);
    size_t first = writer->count;
    if (writer->file->num_components > 1)
        add_mcus(writer, blocks);
    else
        add_grey_rows(writer, blocks[0], row);
    if (writer->has_begun || writer->count > writer->most_held)
        put_tokens(writer);
    for (size_t i = first; i < writer->count; i++)
        writer->counts[writer->tokens[i] >> SYMBOL_SHIFT]++;
}

/* No code may be all ones, so a symbol that never occurs is given that one. */
static void fit_table(const uint32_t *counts, JHUFF_TBL *table) {
    enum { RESERVED = HBI_JPEG_SYMBOLS };
    uint32_t with_reserved[RESERVED + 1] = {[RESERVED] = 1};
    memcpy(with_reserved, counts, HBI_JPEG_SYMBOLS * sizeof *counts);
    hbi_fitted_code code;
    hbi_fit_code(with_reserved, RESERVED + 1, LONGEST_CODE, &code);
    for (int i = 0, kept = 0; i < code.count; i++)
        if (code.symbols[i] != RESERVED)
            table->huffval[kept++] = code.symbols[i];
    int longest = LONGEST_CODE;
    while (code.of_length[longest] == 0)
        longest--;
    for (int length = 1; length <= LONGEST_CODE; length++)
        table->bits[length] = code.of_length[length] - (length == longest);
}

static void fit_tables(hbi_jpeg_scan_writer *writer) {
    j_compress_ptr file = writer->file;
    /* Grey and RGB have one pair of tables, and the last component of YCbCr has the second. */
    int tables = 2 * (file->comp_info[file->num_components - 1].dc_tbl_no + 1);
    for (int i = 0; i < tables; i++)
        fit_table(writer->counts + i * HBI_JPEG_SYMBOLS, table_at(file, i));
}

void hbi_jpeg_finish_scan(hbi_jpeg_scan_writer *writer) {
    j_compress_ptr file = writer->file;
    if (!writer->has_begun)
        fit_tables(writer);
    put_tokens(writer);
    uint8_t padded = ~(~writer->bits << (8 - writer->bit_count));
    put_stuffed(file, &padded, &padded + (writer->bit_count > 0));
    put_bytes(file, (uint8_t[]){HBI_JPEG_MARKER_PREFIX, JPEG_EOI}, 2);
    file->dest->term_destination(file);
}
