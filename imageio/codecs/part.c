/* Gives the rows of a rectangle of a picture. A format's reader may have a fast path to them. If it
 * has none, or gives that up on the way, its whole rows are read from the top, and cut. */
#include "codecs/codecs.h"

#include <string.h>

static bool read_whole_row(hbi_picture_reader *reader) {
    hbi_decoder *decoder = &reader->decoder;
    hbi_image shape = hbi_decoder_shape(decoder);
    reader->whole_rows_read++;
    return (reader->whole_row.pixels ||
            hbi_image_like(&shape, 1, &reader->whole_row, decoder->error)) &&
           decoder->reader->read(decoder, &reader->whole_row);
}

static bool pass_over_rows_above(hbi_picture_reader *reader, int64_t row) {
    bool flowing = true;
    while (flowing && reader->whole_rows_read < row)
        flowing = read_whole_row(reader);
    return flowing;
}

static bool cut_rows(hbi_picture_reader *reader, const hbi_image *rows) {
    hbi_decoder *decoder = &reader->decoder;
    if (rows->width == decoder->width) {
        reader->whole_rows_read += rows->height;
        return decoder->reader->read(decoder, rows);
    }
    size_t size = hbi_row_size(rows), start = size / rows->width * decoder->part.columns.first;
    for (int y = 0; y < rows->height; y++) {
        if (!read_whole_row(reader))
            return false;
        memcpy(hbi_row(rows, y), reader->whole_row.pixels + start, size);
    }
    return true;
}

/* Rows below the part are read too, or damage there would pass unnoticed. */
bool hbi_read_part(hbi_picture_reader *reader, const hbi_image *rows) {
    hbi_decoder *decoder = &reader->decoder;
    hbc_span part = decoder->part.rows;
    int64_t first = part.first + part.count - reader->rows_left;
    reader->rows_left -= rows->height;
    bool is_last = reader->rows_left == 0;
    if (decoder->has_fast_path && !decoder->reader->try_fast_path(decoder, rows, is_last))
        return false;
    return decoder->has_fast_path ||
           (pass_over_rows_above(reader, first) && cut_rows(reader, rows) &&
            (!is_last || pass_over_rows_above(reader, decoder->height)));
}
