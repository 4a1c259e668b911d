/* What the suites of BMP, TGA, Netpbm and GIF check of each small file. */
#ifndef TESTS_BITMAP_CHECKS_H
#define TESTS_BITMAP_CHECKS_H

#include "attempts.h"
#include "files.h"
#include "program.h"
#include "suite.h"
#include "tagged_files.h"

/* As little-endian integers of 4 bytes, or of 2. */
#define LONGS(...)                                                                                 \
    little_endian((uint32_t[]){__VA_ARGS__}, HBC_COUNT(((uint32_t[]){__VA_ARGS__})), 4)
#define SHORTS(...)                                                                                \
    little_endian((uint32_t[]){__VA_ARGS__}, HBC_COUNT(((uint32_t[]){__VA_ARGS__})), 2)
hbi_blob little_endian(const uint32_t *numbers, size_t count, size_t size);

hbi_blob zeros(size_t count);
hbi_blob pixels_of(const hbi_image *dense);
/* RGB whose levels are linear light, so that 0x80 shows as 0xbc. */
hbi_blob linear_profile(void);

typedef struct {
    hbi_blob file;
    int channels;
    hbi_blob pixels;  /* at the file's own depth */
    const char *note; /* a part of it, or NULL for none */
    size_t spare;     /* so many bytes at the end are not needed for the pixels */
} example;

/* Decodes it from bytes, a path and a pipe. */
void check_pixels(example given);
/* The same, and then as a sample and a mask, cut at every byte, and with random damage. */
void check_example(example given);

void check_refusal(hbi_blob file, const char *cause);
/* Decodes it for an output that replaces it. `loss` is NULL if that should succeed. */
void check_loss(hbi_blob file, const char *loss);
attempt try_salvaging(hbi_blob file);
attempt try_within_memory(hbi_blob file, int64_t bytes);

#endif
