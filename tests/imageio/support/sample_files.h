/* A photograph in each coding that is read. */
#ifndef TESTS_SAMPLE_FILES_H
#define TESTS_SAMPLE_FILES_H

#include <stddef.h>

typedef enum {
    /* These come from the top down. */
    BASELINE_JPEG,
    JPEG_WITH_RESTARTS,
    ARITHMETIC_JPEG,
    PLAIN_PNG,
    PNG_WITH_ALPHA,
    LOSSY_WEBP,
    LOSSLESS_WEBP,
    WEBP_WITH_ALPHA,
    /* These come coarse to fine. */
    PROGRESSIVE_JPEG,
    PROGRESSIVE_ARITHMETIC_JPEG,
    INTERLACED_PNG,

    JPEG_BY_COMPONENT,
    LOSSY_WEBP_WITH_ALPHA,
    ANIMATED_WEBP,
    KINDS,
} kind;

/* Enters a temporary folder, writes the file "in" there, and gives its bytes. */
char *sample_file(kind which, int width, int height, size_t *size);

#endif
