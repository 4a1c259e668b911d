#include "png_parts.h"

#include <isa-l/igzip_lib.h>
#include <png.h>
#include <sys/param.h>
#include <zlib.h>

const png_kind png_kinds[PNG_KINDS] = {
    {PNG_COLOR_TYPE_GRAY, 1, 1},        {PNG_COLOR_TYPE_GRAY, 1, 2},
    {PNG_COLOR_TYPE_GRAY, 1, 4},        {PNG_COLOR_TYPE_GRAY, 1, 8},
    {PNG_COLOR_TYPE_GRAY, 1, 16},       {PNG_COLOR_TYPE_GRAY_ALPHA, 2, 8},
    {PNG_COLOR_TYPE_GRAY_ALPHA, 2, 16}, {PNG_COLOR_TYPE_RGB, 3, 8},
    {PNG_COLOR_TYPE_RGB, 3, 16},        {PNG_COLOR_TYPE_RGB_ALPHA, 4, 8},
    {PNG_COLOR_TYPE_RGB_ALPHA, 4, 16},  {PNG_COLOR_TYPE_PALETTE, 1, 1},
    {PNG_COLOR_TYPE_PALETTE, 1, 2},     {PNG_COLOR_TYPE_PALETTE, 1, 4},
    {PNG_COLOR_TYPE_PALETTE, 1, 8},
};

size_t png_stride(png_kind kind, int width) {
    return 1 + howmany((size_t)width * kind.channels * kind.depth, 8);
}

static void put_number(FILE *file, size_t number) {
    uint8_t bytes[4];
    png_save_uint_32(bytes, number);
    fwrite(bytes, 1, sizeof bytes, file);
}

void put_chunk(FILE *file, const char *name, const void *body, size_t size) {
    put_number(file, size);
    fputs(name, file);
    fwrite(body, 1, size, file);
    put_number(file, crc32(crc32(0, (const uint8_t *)name, 4), body, size));
}

void put_png_header(FILE *file, png_kind kind, int width, int height) {
    uint8_t body[13] = {[8] = kind.depth, kind.colour_type};
    png_save_uint_32(body, width);
    png_save_uint_32(body + 4, height);
    fputs("\x89PNG\r\n\x1a\n", file);
    put_chunk(file, "IHDR", body, sizeof body);
}

void put_idat_chunks(FILE *file, const uint8_t *stream, size_t size, size_t chunk_size) {
    for (size_t at = 0; at < size; at += chunk_size)
        put_chunk(file, "IDAT", stream + at, MIN(chunk_size, size - at));
}

size_t mend_zlib_checksum(uint8_t *stream, size_t size) {
    enum { HEADER_SIZE = 2, CHECKSUM_SIZE = 4 };
    static uint8_t inflated[1 << 20];
    static struct inflate_state state;
    if (size < HEADER_SIZE)
        return 0;
    isal_inflate_init(&state);
    state.next_in = stream + HEADER_SIZE;
    state.avail_in = size - HEADER_SIZE;
    state.next_out = inflated;
    state.avail_out = sizeof inflated;
    if (isal_inflate(&state) != ISAL_DECOMP_OK || state.block_state != ISAL_BLOCK_FINISH)
        return 0;
    uint8_t *end = state.next_in - state.read_in_length / 8;
    if (end + CHECKSUM_SIZE <= stream + size)
        png_save_uint_32(end, adler32(1, inflated, state.total_out));
    return state.total_out;
}
