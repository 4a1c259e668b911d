/* Whatever PNG's fast path gives, zlib and libpng give too, and it ends well only if they do.
 *
 * The bytes are some settings and then a zlib stream. The checksums are made to fit, so that a
 * mutation is not caught by them alone. */
#include "codecs/png/fast_path.h"
#include "png_parts.h"
#include "target.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

typedef struct {
    uint8_t kind, width, chunk_size;
    uint8_t changed; /* counts back from the file's end to a byte that is spoilt, unless it is 0 */
} settings;

enum { MOST_INFLATED = 1 << 20 };

typedef struct {
    hbi_png_storage storage;
    char *bytes;
    size_t size;
    size_t data_at, first_chunk_size;
} png_file;

static png_file file_of(settings chosen, const uint8_t *stream, size_t size, size_t inflated) {
    png_kind kind = png_kinds[chosen.kind % PNG_KINDS];
    int width = chosen.width + 1, height = (int)(inflated / png_stride(kind, width));
    size_t chunk_size = chosen.chunk_size ? chosen.chunk_size * chosen.chunk_size : size;
    png_file made = {{width, height ? height : 40, kind.channels, kind.depth}};
    FILE *file = open_memstream(&made.bytes, &made.size);
    put_png_header(file, kind, width, made.storage.height);
    if (kind.colour_type == PNG_COLOR_TYPE_PALETTE)
        put_chunk(file, "PLTE", "rgb", 3);
    made.data_at = ftell(file) + 8;
    made.first_chunk_size = chunk_size < size ? chunk_size : size;
    put_idat_chunks(file, stream, size, chunk_size);
    put_chunk(file, "IEND", "", 0);
    fclose(file);
    return made;
}

static hbi_png_chunks chunks_of(const png_file *file) {
    static hbi_source source;
    source.next = (const uint8_t *)file->bytes + file->data_at;
    source.available = file->size - file->data_at;
    return hbi_png_chunks_at(&source, file->first_chunk_size);
}

typedef enum { DOUBTED, READ, FINISHED } progress;

static progress inflate_ours(const png_file *file, uint8_t *bytes, size_t count) {
    hbi_png_chunks chunks = chunks_of(file);
    hbi_png_inflater *inflater = hbi_png_inflater_new(&chunks, MOST_INFLATED);
    progress reached = DOUBTED;
    if (inflater && hbi_png_inflater_read(inflater, bytes, count))
        reached = hbi_png_inflater_finish(inflater) ? FINISHED : READ;
    free(inflater);
    return reached;
}

static void check_inflating(const png_file *file, const uint8_t *stream, size_t size) {
    static uint8_t expected[MOST_INFLATED], ours[MOST_INFLATED];
    z_stream zlib = {(uint8_t *)stream, size, .next_out = expected, .avail_out = sizeof expected};
    inflateInit(&zlib);
    bool is_whole = inflate(&zlib, Z_FINISH) == Z_STREAM_END && zlib.avail_in == 0;
    size_t count = zlib.total_out;
    inflateEnd(&zlib);
    if (count == MOST_INFLATED)
        return;
    assert(inflate_ours(file, ours, count + 1) == DOUBTED);
    progress reached = inflate_ours(file, ours, count);
    assert(reached == DOUBTED || memcmp(ours, expected, count) == 0);
    assert(reached != FINISHED || is_whole);
}

static void give_up(png_structp png, png_const_charp message) {
    (void)message;
    png_longjmp(png, 1);
}

/* Returns false at any error or warning. It does not read the last byte's unused bits. */
static bool read_with_libpng(png_structp png, png_infop info, uint8_t *rows, size_t row_size) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_check_for_invalid_index(png, 0);
    png_read_info(png, info);
    for (size_t y = 0; y < png_get_image_height(png, info); y++)
        png_read_row(png, rows + y * row_size, NULL);
    return true;
}

static void assert_libpng_agrees(const png_file *file, const uint8_t *ours, size_t row_size) {
    size_t size = row_size * file->storage.height;
    uint8_t *expected = malloc(size);
    for (size_t end = row_size; end <= size; end += row_size)
        expected[end - 1] = ours[end - 1];
    FILE *stream = fmemopen(file->bytes, file->size, "rb");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, give_up);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    bool is_read = read_with_libpng(png, info, expected, row_size);
    assert(is_read && memcmp(ours, expected, size) == 0);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(stream);
    free(expected);
}

static void check_rows(const png_file *file) {
    static uint8_t ours[MOST_INFLATED];
    hbi_png_rows rows = {0};
    bool is_sound = hbi_png_rows_start(&rows, chunks_of(file), file->storage);
    for (int y = 0; is_sound && y < file->storage.height; y++) {
        const uint8_t *row = hbi_png_rows_next(&rows);
        is_sound = row != NULL;
        if (is_sound)
            memcpy(ours + y * rows.band.row_size, row, rows.band.row_size);
    }
    if (is_sound)
        assert_libpng_agrees(file, ours, rows.band.row_size);
    hbi_png_rows_release(&rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    settings chosen;
    if (size <= sizeof chosen)
        return 0;
    memcpy(&chosen, bytes, sizeof chosen);
    size -= sizeof chosen;
    uint8_t *stream = memcpy(malloc(size), bytes + sizeof chosen, size);
    png_file file = file_of(chosen, stream, size, mend_zlib_checksum(stream, size));
    check_inflating(&file, stream, size);
    if (chosen.changed && chosen.changed <= file.size - file.data_at)
        file.bytes[file.size - chosen.changed] ^= 1;
    check_rows(&file);
    free(file.bytes);
    free(stream);
    return 0;
}
