/* Seeded JPEG files, written from coefficients so that any scan can be had. */
#ifndef TESTS_FUZZ_RANDOM_JPEG_H
#define TESTS_FUZZ_RANDOM_JPEG_H

#include "random.h"

#include <stdbool.h>

typedef enum { STANDARD_TABLES, OPTIMISED_TABLES, RANDOM_TABLES } table_kind;

typedef struct {
    int width, height;
    int plane_count;
    struct {
        int across, down;
        int dc_table, ac_table;
    } planes[4];
    int restart_interval;
    table_kind tables;
    bool is_flat;        /* otherwise stretches of flat, smooth and busy blocks alternate */
    bool is_progressive; /* with random bands, each refined up to four times */
} jpeg_design;

jpeg_design random_jpeg_design(rng *random, int longest_side);
/* The caller frees the result. */
uint8_t *random_jpeg(rng *random, const jpeg_design *design, size_t *size);

#endif
