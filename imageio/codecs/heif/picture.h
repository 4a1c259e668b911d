/* A picture in a HEIC or AVIF: what its boxes say, and its way from tiles to rows of pixels. */
#ifndef IMAGEIO_HEIF_PICTURE_H
#define IMAGEIO_HEIF_PICTURE_H

#include "codecs/heif/tiles.h"

/* A layer is a picture's colour, or its alpha. It is a grid of tiles, which may overhang it. */

typedef struct {
    const hbi_heif_file *file;
    hbi_heif_item *item; /* NULL if there is no such layer */
    hbi_size size;
    int columns, rows;
    hbi_fields tile_ids;    /* empty unless the item is a grid */
    bool is_alpha_of_tiles; /* its tiles are not those items, but their alphas */
    hbi_size tile_size;
    bool is_truncated;
    const hbi_tile_codec *codec;
    hbi_tile_format format; /* of the first tile; the others must have it too */
} hbi_layer;

/* Decodes nothing. Errors go to `error`. */
bool hbi_describe_layer(const hbi_heif_file *file, hbi_heif_item *item, hbi_layer *layer,
                        hbc_error *error);
/* The same, for the layer that the alphas of a grid's tiles make up. */
bool hbi_describe_alpha_of_tiles(const hbi_layer *grid, hbi_layer *layer, hbc_error *error);
/* Returns NULL if it is missing. */
hbi_heif_item *hbi_tile_item(const hbi_layer *layer, int index);
/* Reads a tile into `data`, to which the result then points. */
bool hbi_read_tile(const hbi_layer *layer, const hbi_heif_item *item, hbi_blob *data,
                   hbi_coded_tile *tile);

typedef struct {
    hbi_layer colour, alpha;
    bool is_premultiplied;
    hbi_rectangle shown; /* the part of the layers that the crop leaves */
    int orientation;
    hbi_colour_codes codes;
    hbi_fields profile; /* empty if it has none */
} hbi_heif_picture;

bool hbi_describe_picture(const hbi_heif_file *file, hbi_heif_item *item, hbi_heif_picture *picture,
                          hbc_error *error);
/* Gives the decoder the picture's metadata and colour, and records what no output will get. */
bool hbi_take_heif_metadata(const hbi_heif_picture *picture);

/* Decoding a layer, one row of tiles at a time. Such a row is a band. */

typedef struct {
    const hbi_layer *layer;
    void *codec_state;
    hbi_blob data;
    uint8_t *room;
    hbi_planes band; /* row -1 of each plane is the last of the band before */
    int bands_read;
} hbi_band_reader;

/* The bytes that reading the layer will hold. */
int64_t hbi_band_memory(const hbi_layer *layer);
/* Close the reader even if this fails; one that is zeroed may be closed too. */
bool hbi_open_bands(hbi_band_reader *reader, const hbi_layer *layer);
/* Decodes as far as that row of pixels. It and the row above are then at hand. */
bool hbi_reach_row(hbi_band_reader *reader, int y);
/* `y` counts the plane's own rows. */
const uint8_t *hbi_band_row(const hbi_band_reader *reader, int plane, int y);
void hbi_close_bands(hbi_band_reader *reader);

/* From rows of the planes to a row of pixels. */

typedef struct {
    const uint8_t *luma, *alpha;
    const uint8_t *near[2], *far[2]; /* for each plane of chroma, the two nearest rows */
} hbi_plane_rows;

typedef struct hbi_colouring hbi_colouring;

bool hbi_is_known_matrix(int code);
/* `shape` has the channels and the depth of the pixels. Release the result with free. */
hbi_colouring *hbi_new_colouring(const hbi_heif_picture *picture, const hbi_image *shape,
                                 bool is_as_pillow);
void hbi_colour_row(const hbi_colouring *colouring, const hbi_plane_rows *rows, uint8_t *pixels);

#endif
