/* Decodes a picture's strips or tiles, a band at a time.
 *
 * Whole blocks decode fastest. A strip goes by scanline if it is too large to hold, or if it is
 * damaged and the rows before the fault are to be salvaged. */
#include "codecs/tiff/tiff_codec.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_STRIP_BYTES = 8 << 20 };

static hbi_tiff_file *file_of(const hbi_tiff_blocks *blocks) {
    return blocks->handle->file;
}

/* Planning */

/* The other codecs decode a whole strip, whatever is asked of them. */
static bool can_read_lines(const hbi_tiff_blocks *blocks) {
    return !blocks->is_tiled && !blocks->layout->comes_as_rgba &&
           blocks->compression != COMPRESSION_JBIG && blocks->compression != COMPRESSION_LERC &&
           blocks->compression != COMPRESSION_WEBP && blocks->compression != COMPRESSION_OJPEG &&
           blocks->compression != COMPRESSION_PIXARLOG;
}

static void measure_blocks(hbi_tiff_blocks *blocks) {
    const hbi_tiff_file *file = file_of(blocks);
    TIFF *tiff = blocks->handle->tiff;
    uint32_t width = file->decoder->width, height = file->decoder->height;
    if (blocks->is_tiled) {
        file->lib.TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
        file->lib.TIFFGetField(tiff, TIFFTAG_TILELENGTH, &height);
    } else {
        file->lib.TIFFGetField(tiff, TIFFTAG_ROWSPERSTRIP, &height);
        height = MIN(height, (uint32_t)file->decoder->height);
    }
    blocks->block_width = width;
    blocks->block_height = height;
}

/* Returns the bytes of all the blocks once they are decoded, with their padding. */
static double decoded_size(const hbi_tiff_blocks *blocks) {
    int64_t height = file_of(blocks)->decoder->height;
    return (double)blocks->row_size * (double)(blocks->across * blocks->planes) *
           (double)roundup(height, blocks->block_height);
}

/* The limit on pixels says nothing of the padding of tiles, nor of hundreds of samples a pixel. */
static bool check_work(const hbi_tiff_blocks *blocks, hbc_error *error) {
    enum { USUAL_BYTES_A_PIXEL = 8, ALWAYS_ALLOWED = 64 << 20 };
    const hbi_decoder *decoder = file_of(blocks)->decoder;
    double limit = (double)decoder->options->max_pixels * USUAL_BYTES_A_PIXEL + ALWAYS_ALLOWED;
    return decoded_size(blocks) <= limit ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "its strips or tiles unpack to more than 8 bytes for each pixel of the limit "
                    "(--max-pixels)");
}

/* The codecs go by libtiff's size of a row, and samples.c by the layout's. */
static bool agrees_with_libtiff(const hbi_tiff_blocks *blocks) {
    const hbi_libtiff *lib = &file_of(blocks)->lib;
    return blocks->layout->comes_as_rgba ||
           (blocks->is_tiled ? lib->TIFFTileRowSize64 : lib->TIFFScanlineSize64)(
               blocks->handle->tiff) == (uint64_t)blocks->row_size;
}

bool hbi_tiff_plan_blocks(hbi_tiff_blocks *blocks, const hbi_tiff_handle *handle,
                          const hbi_tiff_layout *layout, hbc_error *error) {
    const hbi_decoder *decoder = handle->file->decoder;
    *blocks = (hbi_tiff_blocks){handle, layout, handle->file->lib.TIFFIsTiled(handle->tiff),
                                hbi_tiff_short(handle, TIFFTAG_COMPRESSION)};
    measure_blocks(blocks);
    int64_t bits = (int64_t)layout->bits * (layout->is_planar ? 1 : layout->samples);
    blocks->row_size = howmany(blocks->block_width * bits, 8);
    if (blocks->block_width == 0 || blocks->block_height == 0 || !agrees_with_libtiff(blocks))
        return hbc_fail(error, HBC_ERROR_DATA,
                        "corrupt TIFF: its strips or tiles have no valid size");
    blocks->across = howmany(decoder->width, blocks->block_width);
    blocks->planes = layout->is_planar ? layout->channels : 1;
    if (!check_work(blocks, error))
        return false;
    blocks->band_height = MIN(blocks->block_height, decoder->height);
    if (can_read_lines(blocks) &&
        blocks->row_size * blocks->planes * blocks->block_height > MOST_STRIP_BYTES) {
        blocks->band_height = 1;
        blocks->lines_until = decoder->height;
    }
    return true;
}

/* Starting */

/* libtiff reads all of a block's coded bytes before it decodes any. */
static int64_t largest_coded_block(const hbi_tiff_blocks *blocks) {
    const hbi_tiff_file *file = file_of(blocks);
    const hbi_libtiff *lib = &file->lib;
    TIFF *tiff = blocks->handle->tiff;
    uint32_t count = (blocks->is_tiled ? lib->TIFFNumberOfTiles : lib->TIFFNumberOfStrips)(tiff);
    uint64_t largest = 0;
    for (uint32_t i = 0; blocks->compression != COMPRESSION_NONE && i < count; i++) {
        uint64_t size = lib->TIFFGetStrileByteCount(tiff, i);
        largest = MAX(largest, size);
    }
    return (int64_t)MIN(largest, (uint64_t)file->size);
}

/* A tile is decoded whole, even where it hangs below the picture. */
static int64_t part_size(const hbi_tiff_blocks *blocks) {
    return blocks->row_size * (blocks->is_tiled ? blocks->block_height : blocks->band_height);
}

static bool check_memory(const hbi_tiff_blocks *blocks) {
    const hbi_decoder *decoder = file_of(blocks)->decoder;
    bool is_held_by_libtiff = !blocks->is_tiled && !can_read_lines(blocks);
    int64_t bytes = part_size(blocks) * (blocks->across * blocks->planes + is_held_by_libtiff) +
                    largest_coded_block(blocks) * (blocks->lines_until > 0 ? blocks->planes : 1);
    return hbi_check_memory(blocks->is_tiled ? "a row of its tiles" : "a strip of it", bytes,
                            decoder->options, decoder->error);
}

static bool start_rgba(hbi_tiff_blocks *blocks) {
    hbi_tiff_file *file = file_of(blocks);
    char reason[1024] = "";
    if (!file->lib.TIFFRGBAImageBegin(&blocks->rgba, blocks->handle->tiff, true, reason)) {
        blocks->rgba.tif = NULL;
        return hbc_fail(file->decoder->error, HBC_ERROR_DATA, "libtiff cannot read its colours: %s",
                        reason);
    }
    blocks->rgba.req_orientation = blocks->rgba.orientation = ORIENTATION_TOPLEFT;
    return true;
}

bool hbi_tiff_start_blocks(hbi_tiff_blocks *blocks) {
    hbi_tiff_file *file = file_of(blocks);
    if (!check_memory(blocks))
        return false;
    /* Blank blocks may share their bytes, and a damaged strip is read twice. */
    file->read_credit = 4 * file->size + (int64_t)decoded_size(blocks) + MOST_STRIP_BYTES;
    blocks->band = calloc(blocks->across * blocks->planes, part_size(blocks));
    blocks->is_lost = calloc(blocks->across, sizeof *blocks->is_lost);
    blocks->stored_line = malloc(blocks->row_size);
    if (!blocks->band || !blocks->is_lost || !blocks->stored_line)
        return hbc_fail(file->decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    return !blocks->layout->comes_as_rgba || start_rgba(blocks);
}

/* Decoding. These functions return whether there are pixels. There may be a cause even so. */

static uint8_t *part_of(const hbi_tiff_blocks *blocks, int64_t block, int64_t plane) {
    return blocks->band + (block * blocks->planes + plane) * part_size(blocks);
}

static uint16_t sample_of(const hbi_tiff_blocks *blocks, int64_t plane) {
    return (uint16_t)blocks->layout->sample_of[plane];
}

static uint32_t number_of(const hbi_tiff_blocks *blocks, int64_t block, int64_t plane) {
    const hbi_libtiff *lib = &file_of(blocks)->lib;
    TIFF *tiff = blocks->handle->tiff;
    uint32_t x = (uint32_t)(block * blocks->block_width), y = (uint32_t)blocks->first_row;
    return blocks->is_tiled ? lib->TIFFComputeTile(tiff, x, y, 0, sample_of(blocks, plane))
                            : lib->TIFFComputeStrip(tiff, y, sample_of(blocks, plane));
}

/* For an uncompressed block with no place, libtiff would take the file's header as pixels. Only the
 * old JPEG keeps its place in other tags. */
static bool is_present(const hbi_tiff_blocks *blocks, uint32_t number) {
    hbi_tiff_file *file = file_of(blocks);
    return blocks->compression == COMPRESSION_OJPEG ||
           file->lib.TIFFGetStrileOffset(blocks->handle->tiff, number) > 0 ||
           hbi_tiff_blame(file, "a strip or tile is missing");
}

/* JBIG-KIT allocates whatever a block's own header asks for, and aborts the process if it cannot.
 * libtiff stores these bytes with their bits reversed, unless the fill order says the opposite. */
static bool check_jbig_header(const hbi_tiff_blocks *blocks, uint32_t number) {
    enum { ONE_LAYER_AND_PLANE = 0x100, WIDTH_AT = 4, HEIGHT_AT = 8, SIZE = 12 };
    hbi_tiff_file *file = file_of(blocks);
    uint8_t header[SIZE] = {0};
    int64_t place = (int64_t)file->lib.TIFFGetStrileOffset(blocks->handle->tiff, number);
    file->has_met_end =
        hbi_source_read_at(file->decoder->source, place, header, SIZE, &file->cause) < SIZE;
    if (hbi_tiff_short(blocks->handle, TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB)
        file->lib.TIFFReverseBits(header, SIZE);
    return (hbi_big_endian(header, 4) == ONE_LAYER_AND_PLANE &&
            hbi_big_endian(header + WIDTH_AT, 4) == blocks->block_width &&
            hbi_big_endian(header + HEIGHT_AT, 4) == blocks->end_row - blocks->first_row) ||
           hbi_tiff_blame(file, "its JBIG data is for another picture");
}

static bool decode_rgba(hbi_tiff_blocks *blocks, int64_t block) {
    const hbi_tiff_file *file = file_of(blocks);
    int64_t left = block * blocks->block_width, height = blocks->end_row - blocks->first_row;
    int64_t width = MIN(blocks->block_width, file->decoder->width - left);
    uint8_t *part = part_of(blocks, block, 0);
    blocks->rgba.col_offset = (int)left;
    blocks->rgba.row_offset = (int)blocks->first_row;
    if (!file->lib.TIFFRGBAImageGet(&blocks->rgba, (uint32_t *)part, (uint32_t)width,
                                    (uint32_t)height))
        return false;
    /* The rows of the last tile come narrower than the others. */
    for (int64_t y = height - 1; width < blocks->block_width && y > 0; y--)
        memmove(part + y * blocks->row_size, part + y * width * 4, width * 4);
    return true;
}

static bool decode_part(hbi_tiff_blocks *blocks, int64_t block, int64_t plane) {
    const hbi_libtiff *lib = &file_of(blocks)->lib;
    uint32_t number = number_of(blocks, block, plane);
    if (!is_present(blocks, number) ||
        (blocks->compression == COMPRESSION_JBIG && !check_jbig_header(blocks, number)))
        return false;
    if (blocks->layout->comes_as_rgba)
        return decode_rgba(blocks, block);
    int64_t size = blocks->is_tiled ? part_size(blocks)
                                    : (blocks->end_row - blocks->first_row) * blocks->row_size;
    return (blocks->is_tiled ? lib->TIFFReadEncodedTile : lib->TIFFReadEncodedStrip)(
               blocks->handle->tiff, number, part_of(blocks, block, plane), size) == size;
}

/* libtiff would hold the whole strip. Here it only puts one row's bits and bytes in order. */
static bool read_stored_line(hbi_tiff_blocks *blocks, int64_t plane, uint32_t strip) {
    hbi_tiff_file *file = file_of(blocks);
    TIFF *tiff = blocks->handle->tiff;
    uint64_t size = blocks->row_size, start = blocks->first_row % blocks->block_height * size;
    uint64_t place = file->lib.TIFFGetStrileOffset(tiff, strip) + start;
    if (file->lib.TIFFGetStrileByteCount(tiff, strip) < start + size)
        return hbi_tiff_blame(file, "a strip is too short");
    file->has_met_end = hbi_source_read_at(file->decoder->source, (int64_t)place,
                                           blocks->stored_line, size, &file->cause) < size;
    return !file->has_met_end &&
           file->lib.TIFFReadFromUserBuffer(tiff, strip, blocks->stored_line, blocks->row_size,
                                            part_of(blocks, 0, plane), blocks->row_size);
}

/* libtiff decodes nothing of a strip that runs past the end of the file, so for salvage its table
 * is made to say that the strip stops there. */
static void shorten_cut_strip(const hbi_tiff_handle *handle, uint32_t strip) {
    hbi_tiff_file *file = handle->file;
    uint64_t *sizes = NULL, start = file->lib.TIFFGetStrileOffset(handle->tiff, strip);
    uint64_t room = (uint64_t)file->size - MIN(start, (uint64_t)file->size);
    if (file->lib.TIFFGetStrileByteCount(handle->tiff, strip) <= room)
        return;
    hbc_fail(&file->cause, HBC_ERROR_DATA, HBI_TRUNCATED);
    if (file->decoder->options->salvage &&
        file->lib.TIFFGetField(handle->tiff, TIFFTAG_STRIPBYTECOUNTS, &sizes))
        sizes[strip] = room;
}

static bool decode_line(hbi_tiff_blocks *blocks, int64_t plane) {
    hbi_tiff_file *file = file_of(blocks);
    hbi_tiff_handle *handle = &blocks->line_handles[plane];
    uint32_t strip = number_of(blocks, 0, plane);
    if (!is_present(blocks, strip))
        return false;
    if (blocks->compression == COMPRESSION_NONE)
        return read_stored_line(blocks, plane, strip);
    if (!handle->tiff && !hbi_tiff_open_handle(file, blocks->handle->directory_place, handle))
        return false;
    shorten_cut_strip(handle, strip);
    return file->lib.TIFFReadScanline(handle->tiff, part_of(blocks, 0, plane),
                                      (uint32_t)blocks->first_row, sample_of(blocks, plane)) > 0;
}

/* Decodes all the planes of a block, or of a scanline. Returns false if the decoder is to stop. */
static bool load_block(hbi_tiff_blocks *blocks, int64_t block, bool is_line) {
    hbi_tiff_file *file = file_of(blocks);
    bool has_pixels = true;
    for (int64_t plane = 0; has_pixels && plane < blocks->planes; plane++) {
        file->cause = (hbc_error){0};
        file->has_met_end = false;
        has_pixels = is_line ? decode_line(blocks, plane) : decode_part(blocks, block, plane);
        if (!has_pixels)
            hbi_tiff_blame(file, "a strip or tile cannot be decoded");
        if (file->cause.status != HBC_OK && !hbi_salvage(file->decoder, &file->cause))
            return false;
    }
    blocks->is_lost[block] = !has_pixels;
    return true;
}

/* After a fault the codec is out of step until the next strip. */
static bool load_line(hbi_tiff_blocks *blocks) {
    blocks->end_row = blocks->first_row + 1;
    if (blocks->first_row < blocks->lost_until)
        return true;
    if (!load_block(blocks, 0, true))
        return false;
    if (blocks->is_lost[0])
        blocks->lost_until = roundup(blocks->end_row, blocks->block_height);
    return true;
}

bool hbi_tiff_next_band(hbi_tiff_blocks *blocks) {
    blocks->first_row = blocks->end_row;
    if (blocks->first_row < blocks->lines_until)
        return load_line(blocks);
    blocks->end_row =
        MIN(blocks->first_row + blocks->band_height, file_of(blocks)->decoder->height);
    for (int64_t block = 0; block < blocks->across; block++)
        if (!load_block(blocks, block, false))
            return false;
    if (!blocks->is_lost[0] || !can_read_lines(blocks))
        return true;
    blocks->lines_until = blocks->end_row;
    return load_line(blocks);
}

void hbi_tiff_find_row(const hbi_tiff_blocks *blocks, int64_t block, int64_t row,
                       const uint8_t **planes) {
    for (int64_t plane = 0; plane < blocks->planes; plane++)
        planes[plane] =
            part_of(blocks, block, plane) + (row - blocks->first_row) * blocks->row_size;
}

void hbi_tiff_release_blocks(hbi_tiff_blocks *blocks) {
    if (blocks->rgba.tif)
        file_of(blocks)->lib.TIFFRGBAImageEnd(&blocks->rgba);
    for (size_t i = 0; i < HBC_COUNT(blocks->line_handles); i++)
        hbi_tiff_close_handle(&blocks->line_handles[i]);
    free(blocks->band);
    free(blocks->is_lost);
    free(blocks->stored_line);
}
