/* Builds PNG files from their parts, so that any part can be wrong. A fuzz target uses this too, so
 * it needs no test library. */
#ifndef TESTS_PNG_PARTS_H
#define TESTS_PNG_PARTS_H

#include <stdint.h>
#include <stdio.h>

typedef struct {
    int colour_type, channels, depth;
} png_kind;

enum { PNG_KINDS = 15 };
extern const png_kind png_kinds[PNG_KINDS];

/* With the filter's byte. */
size_t png_stride(png_kind kind, int width);

void put_chunk(FILE *file, const char *name, const void *body, size_t size);
/* Writes the signature and IHDR. */
void put_png_header(FILE *file, png_kind kind, int width, int height);
void put_idat_chunks(FILE *file, const uint8_t *stream, size_t size, size_t chunk_size);

/* If ISA-L, left to itself, finds the end of the zlib stream, this writes the checksum that makes
 * it whole for that library, where there is room. Returns how many bytes that inflated. */
size_t mend_zlib_checksum(uint8_t *stream, size_t size);

#endif
