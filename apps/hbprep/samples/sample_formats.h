/* The formats in which a dataset holds its pictures. Python's Ray stage compiles this too. */
#ifndef HBPREP_SAMPLE_FORMATS_H
#define HBPREP_SAMPLE_FORMATS_H

#include "hbimage.h"

/* Every loader reads JPEG, PNG and WebP, and reads them quickly, so those stay. HEIC and AVIF give
 * JPEG. The formats that lose nothing, and so may hold a mask, give PNG. */
static inline hbi_format sample_format_for(hbi_format input) {
    switch (input) {
    case HBI_FORMAT_AVIF: return HBI_FORMAT_JPEG;
    case HBI_FORMAT_BMP:
    case HBI_FORMAT_TGA: return HBI_FORMAT_PNG;
    default: return hbi_usual_output_format(input);
    }
}

static inline bool is_converted(hbi_format input) {
    return sample_format_for(input) != input;
}

static inline bool is_lossless(hbi_format input) {
    return sample_format_for(input) == HBI_FORMAT_PNG;
}

#endif
