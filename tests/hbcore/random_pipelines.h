/* Texts of pipelines, drawn at random. They last until the test ends. */
#ifndef TESTS_RANDOM_PIPELINES_H
#define TESTS_RANDOM_PIPELINES_H

#include "random.h"

/* A scan along any dimension, which may mix states and is read at shifted or reversed places. */
const char *random_scan(rng *random);

/* Stages that read an input and each other through clamped and mirrored indices. */
const char *random_clamps(rng *random);
/* Channels, each of which weights samples in fixed point in its own way. */
const char *random_channels(rng *random, int channels);
/* out(x, c) is a sum over y < 4 of selects that a tile can mostly decide when compiling. */
const char *random_sum_of_selects(rng *random, int channels);

#endif
