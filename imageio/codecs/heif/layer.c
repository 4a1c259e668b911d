/* Finds the tiles of a layer, and checks their sizes before any is decoded. */
#include "codecs/heif/picture.h"

#include <ctype.h>
#include <sys/param.h>

static bool fail_corrupt(const hbi_layer *layer, hbc_error *error) {
    return hbi_heif_fail(layer->file, error, "its headers are corrupt");
}

static bool fail_truncated(hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_DATA, HBI_TRUNCATED);
}

static bool is_whole(const hbi_heif_file *file, const hbi_heif_item *item) {
    bool is = false;
    hbi_heif_data_size(file, item, &is);
    return is;
}

static hbi_size take_size(hbi_fields *fields, int side_size) {
    uint64_t width = hbi_take_number(fields, side_size),
             height = hbi_take_number(fields, side_size);
    return (hbi_size){(int)MIN(width, INT32_MAX), (int)MIN(height, INT32_MAX)};
}

hbi_heif_item *hbi_tile_item(const hbi_layer *layer, int index) {
    hbi_fields ids = layer->tile_ids;
    if (!ids.next)
        return layer->item;
    hbi_take_fields(&ids, (size_t)index * layer->file->id_size);
    hbi_heif_item *tile =
        hbi_heif_item_of(layer->file, hbi_take_number(&ids, layer->file->id_size));
    return tile && layer->is_alpha_of_tiles ? tile->alpha : tile;
}

bool hbi_read_tile(const hbi_layer *layer, const hbi_heif_item *item, hbi_blob *data,
                   hbi_coded_tile *tile) {
    bool is_read = hbi_heif_read_data(layer->file, item, data);
    *tile = (hbi_coded_tile){hbi_heif_property(layer->file, item, layer->codec->configuration_type),
                             {data->bytes, data->size}};
    return is_read;
}

static bool read_grid(hbi_layer *layer, hbc_error *error) {
    enum { HAS_LONG_SIDES = 1 };
    const hbi_heif_file *file = layer->file;
    hbi_blob data = {0};
    if (!is_whole(file, layer->item))
        return fail_truncated(error);
    bool is_read = hbi_heif_read_data(file, layer->item, &data);
    hbi_fields fields = {data.bytes, data.size};
    int side_size = hbi_take_number(&fields, 2) & HAS_LONG_SIDES ? 4 : 2;
    layer->rows = (int)hbi_take_number(&fields, 1) + 1;
    layer->columns = (int)hbi_take_number(&fields, 1) + 1;
    layer->size = take_size(&fields, side_size);
    layer->tile_ids = hbi_heif_targets(file, layer->item, "dimg");
    hbi_blob_clear(&data);
    size_t ids_size = (size_t)layer->rows * layer->columns * file->id_size;
    return is_read &&
           ((!fields.is_overrun && layer->tile_ids.left == ids_size) || fail_corrupt(layer, error));
}

/* Tiles may share their data, so a small file could otherwise have gigabytes to be read. */
static bool find_tiles(hbi_layer *layer, hbc_error *error) {
    enum { MOST_SHARED_BYTES = 64 << 20, MOST_EXTENTS = 1 << 20 };
    const hbi_heif_file *file = layer->file;
    int64_t bytes = 0;
    uint64_t extents = 0;
    for (int i = 0; i < layer->rows * layer->columns; i++) {
        hbi_heif_item *tile = hbi_tile_item(layer, i);
        if (!tile || tile->type != hbi_tile_item(layer, 0)->type ||
            (extents += tile->extent_count) > MOST_EXTENTS)
            return fail_corrupt(layer, error);
        tile->is_used = true;
        layer->is_truncated |= !is_whole(file, tile);
        bytes += hbi_heif_data_size(file, tile, &(bool){0});
        bytes += (int64_t)hbi_heif_property(file, tile, "hvcC").left;
        if (bytes > file->size + MOST_SHARED_BYTES)
            return fail_corrupt(layer, error);
    }
    return true;
}

typedef struct {
    char text[5];
} type_name;

static type_name name_of(uint32_t type) {
    type_name name = {""};
    for (int i = 0; i < 4; i++) {
        int letter = (int)(type >> (24 - 8 * i) & INT8_MAX);
        name.text[i] = (char)(isprint(letter) ? letter : '?');
    }
    return name;
}

static bool choose_codec(hbi_layer *layer, uint32_t type, hbc_error *error) {
    layer->codec = hbi_is_type(type, hbi_hevc_codec.item_type)  ? &hbi_hevc_codec
                   : hbi_is_type(type, hbi_av1_codec.item_type) ? &hbi_av1_codec
                                                                : NULL;
    return layer->codec ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "its picture is of the type '%s', and only HEVC and AV1 can be read",
                    name_of(type).text);
}

/* Cameras call even a mere description essential, so the list has those that are not read too. */
static bool is_known_property(uint32_t type) {
    // clang-format off
    static const char *const known[] = {
        "auxC", "av1C", "clap", "clli", "colr", "hvcC", "imir", "irot", "ispe", "mdcv",
        "a1lx", "a1op", "lsel", /* a picture in layers gives its last */
        "altt", "amve", "cclv", "cmex", "cmin", "crtt", "itai", "mdft", "ndwt", "pasp", "pixi",
        "prfr", "reve", "rloc", "taic", "udes",
    };
    // clang-format on
    for (size_t i = 0; i < HBC_COUNT(known); i++)
        if (hbi_is_type(type, known[i]))
            return true;
    return false;
}

static bool check_properties(const hbi_layer *layer, const hbi_heif_item *item, hbc_error *error) {
    hbi_heif_item rest = *item;
    for (hbi_heif_box property; hbi_heif_take_property(layer->file, &rest, &property);)
        if (property.is_essential && !is_known_property(property.type))
            return hbc_fail(error, HBC_ERROR_DATA,
                            "its picture needs the property '%s', which cannot be read",
                            name_of(property.type).text);
    return true;
}

static bool read_format(hbi_layer *layer, const hbi_heif_item *item, hbc_error *error) {
    hbi_blob data = {0};
    hbi_coded_tile tile;
    bool is_read = hbi_read_tile(layer, item, &data, &tile);
    bool is_valid = is_read && layer->codec->read_format(tile, &layer->format);
    hbi_blob_clear(&data);
    if (is_valid || !is_read)
        return is_valid;
    if (!is_whole(layer->file, item))
        return fail_truncated(error);
    return hbi_heif_fail(layer->file, error, "its coding is corrupt, or has over 12 bits");
}

/* Encoders pad a tile to whole blocks, and the boxes state the part that counts. */
static bool find_tile_size(hbi_layer *layer, const hbi_heif_item *item, hbc_error *error) {
    hbi_fields stated = hbi_heif_property(layer->file, item, "ispe");
    hbi_size coded = {layer->format.width, layer->format.height};
    hbi_take_version(&stated);
    hbi_size size = layer->tile_size = stated.next ? take_size(&stated, 4) : coded;
    if (!layer->tile_ids.next)
        layer->size = size;
    enum { MOST_PADDING = 128 };
    return (size.width > 0 && size.width <= coded.width && size.height > 0 &&
            size.height <= coded.height && coded.width - size.width <= MOST_PADDING &&
            coded.height - size.height <= MOST_PADDING) ||
           hbi_heif_fail(layer->file, error, "its coded size is not the one that it states");
}

/* Each tile must show, and must start on a sample of chroma. */
static bool is_covered(int side, int tile_side, int count, int shift) {
    return side > (count - 1) * tile_side && side <= count * tile_side &&
           (count == 1 || tile_side % (1 << shift) == 0);
}

/* What overhangs the picture is decoded too, so a great deal of it would evade the limits. */
static bool decodes_little_spare(const hbi_layer *layer) {
    enum { MOST_SPARE_PIXELS = 1 << 24 };
    int64_t decoded = layer->format.decoded_pixels * layer->rows * layer->columns;
    return (decoded - MOST_SPARE_PIXELS) / 4 <= (int64_t)layer->size.width * layer->size.height;
}

static bool check_sizes(const hbi_layer *layer, hbc_error *error) {
    enum { LARGEST_USUAL_TILE = 1024 * 1024 };
    const hbi_options *options = layer->file->decoder->options;
    hbi_size tile = layer->tile_size;
    if (!is_covered(layer->size.width, tile.width, layer->columns, layer->format.shift_x) ||
        !is_covered(layer->size.height, tile.height, layer->rows, layer->format.shift_y) ||
        !decodes_little_spare(layer))
        return hbi_heif_fail(layer->file, error, "its tiles do not fit its size");
    return hbi_check_size("the picture", layer->size.width, layer->size.height, options, error) &&
           ((int64_t)tile.width * tile.height <= LARGEST_USUAL_TILE ||
            hbi_check_size("each tile", tile.width, tile.height, options, error));
}

static bool describe_tiles(hbi_layer *layer, hbc_error *error) {
    if (!find_tiles(layer, error))
        return false;
    const hbi_heif_item *first = hbi_tile_item(layer, 0);
    return choose_codec(layer, first->type, error) && check_properties(layer, layer->item, error) &&
           check_properties(layer, first, error) && read_format(layer, first, error) &&
           find_tile_size(layer, first, error) && check_sizes(layer, error);
}

bool hbi_describe_layer(const hbi_heif_file *file, hbi_heif_item *item, hbi_layer *layer,
                        hbc_error *error) {
    *layer = (hbi_layer){file, item, .columns = 1, .rows = 1};
    item->is_used = true;
    return (!hbi_is_type(item->type, "grid") || read_grid(layer, error)) &&
           describe_tiles(layer, error);
}

bool hbi_describe_alpha_of_tiles(const hbi_layer *grid, hbi_layer *layer, hbc_error *error) {
    *layer = *grid;
    layer->is_alpha_of_tiles = true;
    return describe_tiles(layer, error);
}
