#include "heif_files.h"

#include "files.h"
#include "program.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Bytes */

static hbi_blob new_bytes(size_t size) {
    return (hbi_blob){free_after_test(calloc(size + 1, 1)), size};
}

static void append(hbi_blob *bytes, hbi_blob more) {
    *bytes = JOINED(*bytes, more);
}

hbi_blob numbers_of(int size, const int64_t *numbers, size_t count) {
    hbi_blob result = new_bytes(size * count);
    for (size_t i = 0; i < result.size; i++)
        result.bytes[i] = (uint8_t)(numbers[i / size] >> 8 * (size - 1 - i % size));
    return result;
}

static hbi_blob with_zero(const char *text) {
    return (hbi_blob){(uint8_t *)text, strlen(text) + 1};
}

hbi_blob boxed(const char *type, hbi_blob body) {
    return JOINED(WORDS(8 + body.size), string_blob(type), body);
}

static hbi_blob boxed_in_version(const char *type, int version, hbi_blob body) {
    return boxed(type, JOINED(NUMBERS(1, version, 0, 0, 0), body));
}

static size_t size_of_box(const uint8_t *box) {
    size_t size = 0;
    for (int i = 0; i < 4; i++)
        size = size << 8 | box[i];
    return size;
}

static hbi_blob box_in(hbi_blob file, const char *type) {
    uint8_t *box = file.bytes + place_of((char *)file.bytes, file.size, type) - 4;
    return (hbi_blob){box, size_of_box(box)};
}

/* libheif's tools */

hbi_blob encoded_by_libheif(const hbi_image *picture, const char *flags) {
    ck_assert(hbi_encode_file(picture, "tile.png", NULL, &(hbc_error){0}));
    bool is_avif = strstr(flags, "-A");
    const char *path = is_avif ? "tile.avif" : "tile.heic";
    const char *words[32] = {"heif-enc", "tile.png", "-o", path, "-q", "85"};
    int count = 6;
    char *rest = text_of("%s -p %s", flags, is_avif ? "speed=9" : "preset=veryfast");
    for (char *word; (word = strtok_r(rest, " ", &rest));)
        words[count++] = word;
    outcome result = run_program(words, NULL);
    ASSERT_STATUS(result, 0);
    return file_blob(path);
}

/* From 1.18 on it is heif-dec, and this is a link to that. */
hbi_image decoded_by_libheif(hbi_blob file) {
    write_file("given.heic", file.bytes, file.size);
    outcome result = RUN("heif-convert", "given.heic", "expected.png");
    ASSERT_STATUS(result, 0);
    hbi_options options = hbi_default_options();
    options.keep_16_bits = options.no_rotate = true; /* it copies the EXIF unchanged */
    attempt expected = try_decoding_file("expected.png", &options);
    ASSERT_DONE(expected);
    return expected.image;
}

/* Parts */

int add_item(heif_parts *parts, const char *type, hbi_blob data) {
    ck_assert_int_lt(parts->count + 1, (int)HBC_COUNT(parts->items));
    int id = ++parts->count;
    parts->items[id].type = type;
    parts->items[id].data = data;
    return id;
}

void add_property(heif_parts *parts, int id, const char *type, hbi_blob body) {
    append(&parts->items[id].properties, boxed(type, body));
}

void add_reference(heif_parts *parts, const char *type, int from, int to) {
    append(&parts->references, boxed(type, NUMBERS(2, from, 1, to)));
}

void add_colour_codes(heif_parts *parts, int id, int primaries, int transfer, int matrix,
                      bool is_full_range) {
    hbi_blob codes =
        JOINED(NUMBERS(2, primaries, transfer, matrix), NUMBERS(1, is_full_range << 7));
    add_property(parts, id, "colr", JOINED(BYTES("nclx"), codes));
}

void make_alpha(heif_parts *parts, int id, int of) {
    bool is_av1 = strcmp(parts->items[id].type, "av01") == 0;
    const char *kind =
        is_av1 ? "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha" : "urn:mpeg:hevc:2015:auxid:1";
    add_property(parts, id, "auxC", JOINED(NUMBERS(4, 0), with_zero(kind)));
    add_reference(parts, "auxl", id, of);
}

static int add_tile(heif_parts *parts, hbi_blob file) {
    bool is_avif = memcmp(file.bytes + 8, "avif", 4) == 0;
    hbi_blob data = box_in(file, "mdat");
    int id = add_item(parts, is_avif ? "av01" : "hvc1", (hbi_blob){data.bytes + 8, data.size - 8});
    parts->items[id].properties =
        JOINED(box_in(file, is_avif ? "av1C" : "hvcC"), box_in(file, "ispe"));
    return id;
}

int add_coded(heif_parts *parts, hbi_blob file) {
    int id = add_tile(parts, file);
    parts->primary = parts->primary ? parts->primary : id;
    return id;
}

enum { TILE_SIDE = 64 };

/* Past the picture's edge, its last pixels are repeated. */
static hbi_image tile_of(const hbi_image *picture, int left, int top) {
    hbi_image tile = flat_picture(TILE_SIDE, TILE_SIDE, picture->channels, 0);
    tile = picture->is_16_bit ? deepened(&tile) : tile;
    size_t size = (size_t)picture->channels * (picture->is_16_bit ? 2 : 1);
    for (int y = 0; y < TILE_SIDE; y++)
        for (int x = 0; x < TILE_SIDE; x++)
            memcpy(tile.pixels + y * tile.stride + x * size,
                   picture->pixels + MIN(top + y, picture->height - 1) * picture->stride +
                       MIN(left + x, picture->width - 1) * size,
                   size);
    return tile;
}

int add_grid(heif_parts *parts, const hbi_image *picture, const char *flags) {
    int columns = howmany(picture->width, TILE_SIDE), rows = howmany(picture->height, TILE_SIDE);
    hbi_blob sides = NUMBERS(2, picture->width, picture->height);
    int grid = add_item(parts, "grid", JOINED(NUMBERS(1, 0, 0, rows - 1, columns - 1), sides));
    add_property(parts, grid, "ispe", NUMBERS(4, 0, picture->width, picture->height));
    hbi_blob ids = NUMBERS(2, grid, rows * columns);
    for (int i = 0; i < rows * columns; i++) {
        hbi_image tile = tile_of(picture, i % columns * TILE_SIDE, i / columns * TILE_SIDE);
        int id = add_tile(parts, encoded_by_libheif(&tile, flags));
        parts->items[id].is_hidden = true;
        append(&ids, NUMBERS(2, id));
    }
    append(&parts->references, boxed("dimg", ids));
    parts->primary = parts->primary ? parts->primary : grid;
    return grid;
}

/* Files */

static hbi_blob brands_of(const heif_parts *parts) {
    bool is_avif = false;
    for (int id = 1; id <= parts->count; id++)
        is_avif |= strcmp(parts->items[id].type, "av01") == 0;
    return boxed("ftyp", is_avif ? BYTES("avif\0\0\0\0mif1avif") : BYTES("heic\0\0\0\0mif1heic"));
}

static hbi_blob list_of_items(const heif_parts *parts) {
    hbi_blob list = NUMBERS(2, parts->count);
    for (int id = 1; id <= parts->count; id++) {
        hbi_blob entry = JOINED(NUMBERS(1, 2, 0, 0, parts->items[id].is_hidden), NUMBERS(2, id, 0));
        append(&entry, with_zero(parts->items[id].type));
        if (strcmp(parts->items[id].type, "mime") == 0)
            append(&entry, with_zero("application/rdf+xml"));
        append(&list, boxed("infe", entry));
    }
    return boxed_in_version("iinf", 0, list);
}

static hbi_blob properties_of(const heif_parts *parts) {
    hbi_blob all = {0}, links = NUMBERS(4, parts->count);
    for (int id = 1, number = 1; id <= parts->count; id++) {
        hbi_blob own = parts->items[id].properties, numbers = {0};
        for (size_t at = 0; at < own.size; at += size_of_box(own.bytes + at), number++) {
            bool is_essential =
                parts->essential && !memcmp(own.bytes + at + 4, parts->essential, 4);
            append(&numbers, NUMBERS(1, is_essential << 7 | number));
        }
        append(&links, JOINED(NUMBERS(2, id), NUMBERS(1, numbers.size), numbers));
        append(&all, own);
    }
    return boxed("iprp", JOINED(boxed("ipco", all), boxed_in_version("ipma", 0, links)));
}

static hbi_blob scattered_places(const heif_parts *parts, size_t place) {
    hbi_blob places = NUMBERS(2, 0x4480, parts->count), grids = {0};
    for (int id = 1; id <= parts->count; place += parts->items[id++].data.size) {
        hbi_blob data = parts->items[id].data;
        bool is_grid = strcmp(parts->items[id].type, "grid") == 0;
        append(&places,
               JOINED(NUMBERS(2, id, is_grid, 0), NUMBERS(8, is_grid ? grids.size : place)));
        append(&places, JOINED(NUMBERS(2, 2), WORDS(0, 5, 5, data.size - 5)));
        if (is_grid)
            append(&grids, data);
    }
    return JOINED(boxed_in_version("iloc", 1, places), boxed("idat", grids));
}

static hbi_blob plain_places(const heif_parts *parts, size_t place) {
    hbi_blob places = NUMBERS(2, 0x4400, parts->count);
    for (int id = 1; id <= parts->count; place += parts->items[id++].data.size)
        append(&places,
               JOINED(NUMBERS(2, id, 0, 1), NUMBERS(4, place, parts->items[id].data.size)));
    return boxed_in_version("iloc", 0, places);
}

static hbi_blob headers_of(const heif_parts *parts, size_t place) {
    hbi_blob places = (parts->is_scattered ? scattered_places : plain_places)(parts, place);
    hbi_blob boxes = boxed_in_version("hdlr", 0, JOINED(BYTES("\0\0\0\0pict"), new_bytes(13)));
    append(&boxes, boxed_in_version("pitm", 0, NUMBERS(2, parts->primary)));
    append(&boxes, JOINED(list_of_items(parts), boxed_in_version("iref", 0, parts->references)));
    append(&boxes, JOINED(properties_of(parts), places));
    return JOINED(brands_of(parts), boxed_in_version("meta", 0, boxes));
}

hbi_blob assembled(const heif_parts *parts) {
    hbi_blob data = {0};
    for (int id = 1; id <= parts->count; id++)
        append(&data, parts->items[id].data);
    return JOINED(headers_of(parts, headers_of(parts, 0).size + 8), boxed("mdat", data));
}

hbi_blob assembled_as_sequence(const heif_parts *parts) {
    enum { FIELDS_OF_VISUAL_ENTRY = 78 };
    int id = parts->primary;
    hbi_blob brands = brands_of(parts), data = parts->items[id].data;
    hbi_blob entry = JOINED(new_bytes(FIELDS_OF_VISUAL_ENTRY), parts->items[id].properties);
    hbi_blob tables = boxed("stsd", JOINED(NUMBERS(4, 0, 1), boxed(parts->items[id].type, entry)));
    append(&tables, boxed("stco", NUMBERS(4, 0, 1, brands.size + 8)));
    append(&tables, boxed("stsz", NUMBERS(4, 0, 0, 1, data.size)));
    hbi_blob track = JOINED(boxed("tkhd", NUMBERS(4, 0, 0, 0, 1)),
                            boxed("mdia", boxed("minf", boxed("stbl", tables))));
    return JOINED(brands, boxed("mdat", data), boxed("moov", boxed("trak", track)));
}

/* Results */

attempt try_heif(hbi_blob file, const hbi_options *options) {
    return try_decoding(file.bytes, file.size, options);
}

hbi_image decoded_heif(hbi_blob file) {
    hbi_options options = hbi_default_options();
    options.keep_16_bits = true;
    attempt result = try_heif(file, &options);
    ASSERT_DONE(result);
    return result.image;
}

static double level_at(const hbi_image *image, int i, int y) {
    const uint8_t *row = image->pixels + y * image->stride;
    return image->is_16_bit ? ((const uint16_t *)row)[i] / 257.0 : row[i];
}

double mean_difference(const hbi_image *a, const hbi_image *b) {
    ASSERT_SIZE(*a, b->width, b->height);
    ck_assert_int_eq(a->channels % 2, b->channels % 2);
    double sum = 0;
    for (int y = 0; y < a->height; y++)
        for (int x = 0; x < a->width; x++)
            for (int c = 0; c < b->channels; c++) {
                int own = a->channels == b->channels ? c : c / 3;
                sum += fabs(level_at(a, x * a->channels + own, y) -
                            level_at(b, x * b->channels + c, y));
            }
    return sum / a->width / a->height / b->channels;
}
