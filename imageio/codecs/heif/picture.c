/* Gathers what the properties and references of an item say of its picture. */
#include "codecs/heif/picture.h"

#include <math.h>

/* Geometry */

/* EXIF's orientation once the upright picture has been turned a quarter anticlockwise, or had its
 * top and bottom or its left and right swapped. */
static const int after_quarter_turn[] = {0, 8, 5, 6, 7, 4, 1, 2, 3};
static const int after_mirror[2][HBI_LAST_ORIENTATION + 1] = {{0, 4, 3, 2, 1, 8, 7, 6, 5},
                                                              {0, 2, 1, 4, 3, 6, 5, 8, 7}};

static double take_fraction(hbi_fields *fields) {
    double numerator = (int32_t)hbi_take_number(fields, 4);
    uint64_t denominator = hbi_take_number(fields, 4);
    return denominator ? numerator / (double)denominator : NAN;
}

/* The offset is that of its middle from the middle of the whole. */
static bool find_span(double length, double offset, int whole, hbc_span *span) {
    double count = round(length), first = floor(offset + (whole - length) / 2);
    if (!(count >= 1 && first >= 0 && first + count <= whole))
        return false;
    *span = (hbc_span){(int64_t)first, (int64_t)count};
    return true;
}

/* It applies to the picture as the properties before it have left that. */
static bool crop(hbi_heif_picture *picture, hbi_fields aperture) {
    hbi_rectangle *shown = &picture->shown, part;
    hbi_size stored = {(int)shown->columns.count, (int)shown->rows.count};
    hbi_size upright =
        hbi_transposes(picture->orientation) ? (hbi_size){stored.height, stored.width} : stored;
    double width = take_fraction(&aperture), height = take_fraction(&aperture);
    double right = take_fraction(&aperture), down = take_fraction(&aperture);
    if (!find_span(width, right, upright.width, &part.columns) ||
        !find_span(height, down, upright.height, &part.rows))
        return false;
    part = hbi_stored_rectangle(part, stored, picture->orientation);
    part.columns.first += shown->columns.first;
    part.rows.first += shown->rows.first;
    *shown = part;
    return true;
}

/* Pillow does not crop AVIF. */
static void read_geometry(hbi_heif_picture *picture) {
    const hbi_heif_file *file = picture->colour.file;
    bool crops = file->decoder->reading == HBI_READ_COLOUR_MANAGED ||
                 picture->colour.codec != &hbi_av1_codec;
    picture->shown =
        (hbi_rectangle){{0, picture->colour.size.height}, {0, picture->colour.size.width}};
    picture->orientation = HBI_UPRIGHT;
    hbi_heif_item rest = *picture->colour.item;
    for (hbi_heif_box box; hbi_heif_take_property(file, &rest, &box);) {
        if (hbi_is_type(box.type, "irot"))
            for (uint64_t turns = hbi_take_number(&box.body, 1) & 3; turns > 0; turns--)
                picture->orientation = after_quarter_turn[picture->orientation];
        if (hbi_is_type(box.type, "imir"))
            picture->orientation =
                after_mirror[hbi_take_number(&box.body, 1) & 1][picture->orientation];
        if (hbi_is_type(box.type, "clap") && crops && !crop(picture, box.body))
            hbi_decoder_note(file->decoder, "its crop makes no sense, and is ignored");
    }
}

/* Colour */

static void read_colour(hbi_heif_picture *picture, const hbi_heif_item *item) {
    hbi_heif_item rest = *item;
    for (hbi_heif_box box; hbi_heif_take_property(picture->colour.file, &rest, &box);) {
        uint32_t kind = hbi_is_type(box.type, "colr") ? hbi_take_number(&box.body, 4) : 0;
        if (hbi_is_type(kind, "prof") || hbi_is_type(kind, "rICC"))
            picture->profile = box.body;
        if (!hbi_is_type(kind, "nclx"))
            continue;
        picture->codes.primaries = (int)hbi_take_number(&box.body, 2);
        picture->codes.transfer = (int)hbi_take_number(&box.body, 2);
        picture->codes.matrix = (int)hbi_take_number(&box.body, 2);
        picture->codes.is_full_range = hbi_take_number(&box.body, 1) >> 7;
    }
}

/* A grid's own properties override those of its tiles, which override the coded data. */
static bool find_colour(hbi_heif_picture *picture, hbc_error *error) {
    const hbi_layer *layer = &picture->colour;
    picture->codes = layer->format.colour;
    read_colour(picture, hbi_tile_item(layer, 0));
    read_colour(picture, layer->item);
    /* Sony's cameras put the narrow range in the box of a picture that has the full one. Their own
     * JPEG previews show that the coded data is right. */
    if (layer->codec == &hbi_hevc_codec && layer->format.colour.is_full_range)
        picture->codes.is_full_range = true;
    return layer->format.plane_count == 1 || hbi_is_known_matrix(picture->codes.matrix) ||
           hbc_fail(error, HBC_ERROR_DATA, "its colour matrix, number %d, cannot be read",
                    picture->codes.matrix);
}

/* Alpha */

/* A grid has an alpha for the whole, or one for each tile. */
static bool find_alpha(hbi_heif_picture *picture, hbc_error *error) {
    const hbi_layer *colour = &picture->colour;
    const hbi_heif_item *item = colour->item, *tile = hbi_tile_item(colour, 0);
    if (!item->alpha && !tile->alpha)
        return true;
    picture->is_premultiplied = item->is_premultiplied || tile->is_premultiplied;
    return item->alpha ? hbi_describe_layer(colour->file, item->alpha, &picture->alpha, error)
                       : hbi_describe_alpha_of_tiles(colour, &picture->alpha, error);
}

bool hbi_describe_picture(const hbi_heif_file *file, hbi_heif_item *item, hbi_heif_picture *picture,
                          hbc_error *error) {
    *picture = (hbi_heif_picture){0};
    if (!hbi_describe_layer(file, item, &picture->colour, error))
        return false;
    read_geometry(picture);
    return find_colour(picture, error) && find_alpha(picture, error);
}
