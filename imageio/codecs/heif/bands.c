/* Decodes a layer one row of tiles at a time, so that a grid is never held whole. A layer of one
 * tile is read where its library left it. */
#include "codecs/heif/picture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static bool is_one_tile(const hbi_layer *layer) {
    return layer->rows * layer->columns == 1;
}

static int64_t row_size_of(const hbi_layer *layer, int plane, int width) {
    return (int64_t)hbi_plane_width(&layer->format, plane, width) * hbi_sample_size(&layer->format);
}

static int band_height(const hbi_layer *layer, int plane) {
    return hbi_plane_height(&layer->format, plane, layer->tile_size.height);
}

/* With a row to spare above each plane. */
static int64_t room_for(const hbi_layer *layer, int width) {
    int64_t size = 0;
    for (int p = 0; p < layer->format.plane_count; p++)
        size += row_size_of(layer, p, width) * (band_height(layer, p) + 1);
    return size;
}

/* A library holds a tile twice while it filters it. */
int64_t hbi_band_memory(const hbi_layer *layer) {
    if (!layer->item)
        return 0;
    int64_t notes = (int64_t)layer->format.width * layer->format.height * layer->codec->notes_size;
    return 2 * room_for(layer, layer->format.width) + notes +
           (is_one_tile(layer) ? 0 : room_for(layer, layer->size.width));
}

bool hbi_open_bands(hbi_band_reader *reader, const hbi_layer *layer) {
    hbi_decoder *decoder = layer->file->decoder;
    *reader = (hbi_band_reader){layer, calloc(1, layer->codec->state_size)};
    if (!is_one_tile(layer))
        reader->room = hbi_zeroed_memory(room_for(layer, layer->size.width), 1);
    if (!reader->codec_state || (!reader->room && !is_one_tile(layer)))
        return hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    uint8_t *next = reader->room;
    for (int p = 0; next && p < layer->format.plane_count; p++) {
        reader->band.strides[p] = row_size_of(layer, p, layer->size.width);
        reader->band.rows[p] = next + reader->band.strides[p];
        next += reader->band.strides[p] * (band_height(layer, p) + 1);
    }
    return layer->codec->open(reader->codec_state, decoder);
}

void hbi_close_bands(hbi_band_reader *reader) {
    if (reader->codec_state)
        reader->layer->codec->close(reader->codec_state);
    free(reader->codec_state);
    free(reader->room);
    hbi_blob_clear(&reader->data);
}

/* Tiles */

static bool have_same_samples(const hbi_tile_format *a, const hbi_tile_format *b) {
    return a->width == b->width && a->height == b->height &&
           a->decoded_pixels == b->decoded_pixels && a->depth == b->depth &&
           a->plane_count == b->plane_count && a->shift_x == b->shift_x && a->shift_y == b->shift_y;
}

static hbi_tile_outcome decode_tile(hbi_band_reader *reader, int index, hbi_planes *planes) {
    const hbi_layer *layer = reader->layer;
    hbi_coded_tile tile;
    hbi_tile_format format;
    if (!hbi_read_tile(layer, hbi_tile_item(layer, index), &reader->data, &tile))
        return HBI_TILE_FAILED;
    if (!layer->codec->read_format(tile, &format) || !have_same_samples(&format, &layer->format))
        return HBI_TILE_LOST;
    hbi_tile_outcome outcome =
        layer->codec->decode(reader->codec_state, tile, &layer->format, planes);
    bool is_small = planes->size.width < layer->tile_size.width ||
                    planes->size.height < layer->tile_size.height;
    return outcome != HBI_TILE_FAILED && is_small ? HBI_TILE_LOST : outcome;
}

/* A tile that is lost has no planes, and leaves grey. */
static void paste(const hbi_band_reader *reader, const hbi_planes *tile, int column) {
    const hbi_layer *layer = reader->layer;
    const hbi_tile_format *format = &layer->format;
    int left = column * layer->tile_size.width;
    int width = MIN(layer->tile_size.width, layer->size.width - left);
    for (int p = 0; p < format->plane_count; p++) {
        uint8_t *to = reader->band.rows[p] + row_size_of(layer, p, left);
        for (int y = 0; y < band_height(layer, p); y++, to += reader->band.strides[p])
            if (tile)
                memcpy(to, tile->rows[p] + y * tile->strides[p], row_size_of(layer, p, width));
            else
                hbi_fill_samples(to, hbi_plane_width(format, p, width), format->depth,
                                 1 << (format->depth - 1));
    }
}

static bool read_tile(hbi_band_reader *reader, int column) {
    const hbi_layer *layer = reader->layer;
    const hbi_decoder *decoder = layer->file->decoder;
    hbi_planes planes = {0};
    hbi_tile_outcome outcome =
        decode_tile(reader, reader->bands_read * layer->columns + column, &planes);
    if (outcome == HBI_TILE_FAILED)
        return false;
    if (outcome != HBI_TILE_WHOLE) {
        hbc_error cause = {0};
        if (layer->is_truncated)
            hbc_fail(&cause, HBC_ERROR_DATA, HBI_TRUNCATED);
        hbi_heif_fail(layer->file, &cause, "its data is corrupt");
        bool is_all_lost = outcome == HBI_TILE_LOST && is_one_tile(layer);
        if (!(is_all_lost ? hbi_give_up : hbi_salvage)(decoder, &cause))
            return false;
    }
    if (is_one_tile(layer))
        reader->band = planes;
    else
        paste(reader, outcome == HBI_TILE_LOST ? NULL : &planes, column);
    return true;
}

/* Rows */

static bool read_band(hbi_band_reader *reader) {
    const hbi_layer *layer = reader->layer;
    const hbi_planes *band = &reader->band;
    for (int p = 0; reader->bands_read > 0 && p < layer->format.plane_count; p++)
        memcpy(band->rows[p] - band->strides[p],
               band->rows[p] + (band_height(layer, p) - 1) * band->strides[p], band->strides[p]);
    for (int column = 0; column < layer->columns; column++)
        if (!read_tile(reader, column))
            return false;
    reader->bands_read++;
    return true;
}

bool hbi_reach_row(hbi_band_reader *reader, int y) {
    while (reader->bands_read * reader->layer->tile_size.height <= y)
        if (!read_band(reader))
            return false;
    return true;
}

const uint8_t *hbi_band_row(const hbi_band_reader *reader, int plane, int y) {
    int first = (reader->bands_read - 1) * band_height(reader->layer, plane);
    return reader->band.rows[plane] + (y - first) * reader->band.strides[plane];
}
