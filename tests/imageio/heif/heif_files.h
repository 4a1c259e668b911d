/* HEIC and AVIF files for tests. libheif's own encoder codes each tile. Its 1.15 writes no grid,
 * turn or crop, so the boxes are put together here. All lasts until the test ends. */
#ifndef TESTS_HEIF_FILES_H
#define TESTS_HEIF_FILES_H

#include "attempts.h"
#include "tagged_files.h"

/* Each takes so many bytes, the highest first. */
#define NUMBERS(size, ...)                                                                         \
    numbers_of(size, (const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / 8)
hbi_blob numbers_of(int size, const int64_t *numbers, size_t count);
hbi_blob boxed(const char *type, hbi_blob body);

/* Returns what heif-enc makes of the picture. `flags` have spaces between. */
hbi_blob encoded_by_libheif(const hbi_image *picture, const char *flags);
/* Returns what libheif's decoding tool makes of the file. */
hbi_image decoded_by_libheif(hbi_blob file);

/* A file that is being put together. An item's id is its place here, from 1. */
typedef struct {
    struct {
        const char *type;
        hbi_blob data, properties; /* the second is boxes */
        bool is_hidden;
    } items[32];
    int count, primary;
    hbi_blob references;
    const char *essential; /* the type of the properties that are marked so; may be NULL */
    bool is_scattered; /* a grid's data is in the `idat` box, and any other's is in two extents */
} heif_parts;

/* These return the new item's id. The first picture is the primary one. */
int add_item(heif_parts *parts, const char *type, hbi_blob data);
/* It takes the only picture of a file from libheif, with its size but without its colour. */
int add_coded(heif_parts *parts, hbi_blob file);
/* Tiles have a side of 64, and follow the grid. `flags` are for heif-enc. */
int add_grid(heif_parts *parts, const hbi_image *picture, const char *flags);

void add_property(heif_parts *parts, int id, const char *type, hbi_blob body);
void add_reference(heif_parts *parts, const char *type, int from, int to);
void add_colour_codes(heif_parts *parts, int id, int primaries, int transfer, int matrix,
                      bool is_full_range);
void make_alpha(heif_parts *parts, int id, int of);

hbi_blob assembled(const heif_parts *parts);
/* Gives a sequence with no still picture, whose one frame is the primary item. */
hbi_blob assembled_as_sequence(const heif_parts *parts);

attempt try_heif(hbi_blob file, const hbi_options *options);
/* With `keep_16_bits`. */
hbi_image decoded_heif(hbi_blob file);
/* In levels of 8 bits, between pictures of one shape. The first may be grey. */
double mean_difference(const hbi_image *a, const hbi_image *b);

#endif
