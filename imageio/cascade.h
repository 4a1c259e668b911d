/* Takes a group of a signal's channels through a filter, a block at a time. */
#ifndef IMAGEIO_CASCADE_H
#define IMAGEIO_CASCADE_H

#include "signal_file.h"

typedef struct {
    const hbi_section *sections;
    size_t section_count;
    hbi_signal_file *source, *target;
    hbc_error *error;

    hbi_iir *iir;
    hbi_block in, out; /* the same part of the signal; `stride` is the most frames they hold */
} hbi_cascade;

/* Moves both blocks to `first_frame`, with as many of `frames` as the signal has from there. */
void hbi_cascade_move(hbi_cascade *cascade, int64_t first_frame, size_t frames);
/* Filters `in` into `out`, going on from the last call. Fails if a sample overflows. */
bool hbi_cascade_run(hbi_cascade *cascade);

/* Each of these takes the whole group from the source to the target. */
bool hbi_filter_forwards(hbi_cascade *cascade);
/* The blocks must hold more frames than the padding. */
bool hbi_filter_both_ways(hbi_cascade *cascade);
/* The frames that hbi_filter_both_ways adds at each end of the source. */
size_t hbi_padding_of(const hbi_cascade *cascade);

#endif
