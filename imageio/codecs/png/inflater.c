/* Inflates a zlib stream with ISA-L, one block at a time.
 *
 * ISA-L accepts some headers of blocks that zlib refuses, so each is checked first. It has no way
 * to stop between blocks, so it is told that every block is the last. It is then started afresh on
 * the next, at the bit where it stopped, with the latest 32 KiB of output as its dictionary. */
#include "codecs/png/fast_path.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    WINDOW = 32 << 10,
    INPUT_ROOM = 64 << 10,
    OUTPUT_ROOM = WINDOW + (192 << 10),
    /* This holds any header. With half as much, ISA-L would build slower tables. */
    LEAST_INPUT = 8 << 10,
    HELD_INPUT = sizeof(uint64_t), /* ISA-L may have taken so many bytes and not used them */
    HEADER_SIZE = 2,
    CHECKSUM_SIZE = 4,
};

struct hbi_png_inflater {
    hbi_png_chunks *chunks;
    bool is_last_block;
    uint32_t checksum;
    size_t given, made; /* of the output */
    struct inflate_state isal;
    uint8_t input[INPUT_ROOM], output[OUTPUT_ROOM];
};

static size_t input_size(const hbi_png_inflater *inflater) {
    return (size_t)(inflater->isal.next_in - inflater->input) + inflater->isal.avail_in;
}

/* The first bit of the input that is yet to be used. */
static size_t input_place(const hbi_png_inflater *inflater) {
    return (size_t)(inflater->isal.next_in - inflater->input) * 8 - inflater->isal.read_in_length;
}

static bool top_up_input(hbi_png_inflater *inflater) {
    struct inflate_state *isal = &inflater->isal;
    if (isal->avail_in >= LEAST_INPUT || inflater->chunks->has_ended)
        return true;
    size_t held = MIN(HELD_INPUT, (size_t)(isal->next_in - inflater->input));
    size_t kept = held + isal->avail_in, added = 0;
    memmove(inflater->input, isal->next_in - held, kept);
    bool is_sound =
        hbi_png_chunks_read(inflater->chunks, inflater->input + kept, INPUT_ROOM - kept, &added);
    isal->next_in = inflater->input + held;
    isal->avail_in += added;
    return is_sound;
}

static bool begin_block(hbi_png_inflater *inflater) {
    struct inflate_state *isal = &inflater->isal;
    size_t size = input_size(inflater), place = input_place(inflater);
    if (!hbi_deflate_header_is_sound(inflater->input, size, place))
        return false;
    unsigned first_bits = inflater->input[place / 8] >> place % 8;
    inflater->is_last_block = first_bits & 1;
    isal_inflate_reset(isal);
    isal->read_in = first_bits | 1;
    isal->read_in_length = 8 - (int)(place % 8);
    isal->next_in = inflater->input + place / 8 + 1;
    isal->avail_in = size - place / 8 - 1;
    size_t history = MIN(inflater->made, WINDOW);
    return isal_inflate_set_dict(isal, inflater->output + inflater->made - history, history) ==
           COMP_OK;
}

static bool is_between_blocks(const hbi_png_inflater *inflater) {
    return inflater->isal.block_state == ISAL_BLOCK_FINISH;
}

static bool has_ended(const hbi_png_inflater *inflater) {
    return is_between_blocks(inflater) && inflater->is_last_block;
}

/* Call it when all the output has been given. It may make no more, as when a block is empty. */
static bool advance(hbi_png_inflater *inflater) {
    struct inflate_state *isal = &inflater->isal;
    if (has_ended(inflater) || !top_up_input(inflater) ||
        (is_between_blocks(inflater) && !begin_block(inflater)))
        return false;
    if (OUTPUT_ROOM - inflater->made < 2 * WINDOW) {
        memcpy(inflater->output, inflater->output + inflater->made - WINDOW, WINDOW);
        inflater->given = inflater->made = WINDOW;
    }
    uint8_t *start = isal->next_out = inflater->output + inflater->made;
    isal->avail_out = OUTPUT_ROOM - inflater->made;
    if (isal_inflate(isal) != ISAL_DECOMP_OK)
        return false;
    size_t count = (size_t)(isal->next_out - start);
    inflater->checksum = libdeflate_adler32(inflater->checksum, start, count);
    inflater->made += count;
    bool wants_input = !is_between_blocks(inflater) && isal->avail_out > 0;
    return !wants_input || (isal->avail_in < LEAST_INPUT && !inflater->chunks->has_ended);
}

/* Whether zlib notices a distance beyond a small window depends on how it is called, so a window is
 * taken only if no distance can be beyond it. */
static bool is_zlib_header(const uint8_t *header, uint64_t size) {
    enum { DEFLATE = 8, LEAST_WINDOW = 256, HAS_DICTIONARY = 0x20, DIVISOR = 31 };
    uint64_t window = LEAST_WINDOW << (header[0] >> 4);
    return (header[0] & 15) == DEFLATE && window <= WINDOW && window >= MIN(size, WINDOW) &&
           !(header[1] & HAS_DICTIONARY) && png_get_uint_16(header) % DIVISOR == 0;
}

static bool begin_stream(hbi_png_inflater *inflater, uint64_t size) {
    struct inflate_state *isal = &inflater->isal;
    isal_inflate_init(isal);
    isal->next_in = inflater->input;
    if (!top_up_input(inflater) || isal->avail_in < HEADER_SIZE ||
        !is_zlib_header(inflater->input, size))
        return false;
    isal->next_in += HEADER_SIZE;
    isal->avail_in -= HEADER_SIZE;
    return begin_block(inflater);
}

hbi_png_inflater *hbi_png_inflater_new(hbi_png_chunks *chunks, uint64_t size) {
    hbi_png_inflater *inflater = malloc(sizeof *inflater); /* clearing it would slow an icon */
    if (!inflater)
        return NULL;
    inflater->chunks = chunks;
    inflater->checksum = 1;
    inflater->given = inflater->made = 0;
    if (begin_stream(inflater, size))
        return inflater;
    free(inflater);
    return NULL;
}

bool hbi_png_inflater_read(hbi_png_inflater *inflater, uint8_t *bytes, size_t count) {
    while (count > 0) {
        if (inflater->given == inflater->made && !advance(inflater))
            return false;
        size_t size = MIN(count, inflater->made - inflater->given);
        memcpy(bytes, inflater->output + inflater->given, size);
        inflater->given += size;
        bytes += size;
        count -= size;
    }
    return true;
}

bool hbi_png_inflater_finish(hbi_png_inflater *inflater) {
    while (inflater->given == inflater->made && !has_ended(inflater))
        if (!advance(inflater))
            return false;
    if (inflater->given < inflater->made || !top_up_input(inflater))
        return false;
    size_t at = howmany(input_place(inflater), 8);
    return inflater->chunks->has_ended && at + CHECKSUM_SIZE == input_size(inflater) &&
           png_get_uint_32(inflater->input + at) == inflater->checksum;
}
