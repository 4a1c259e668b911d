/* Whole jobs on pictures, each of which joins a decoder, a pipeline and perhaps an encoder. */
#ifndef IMAGEIO_JOBS_H
#define IMAGEIO_JOBS_H

#include "codecs/codecs.h"

/* Reads an open picture to its end, and makes a thumbnail for each layout of the upright picture.
 * The thumbnails must start as zero. Release them even if this fails. */
bool hbi_make_thumbnails(hbi_worker *worker, hbi_picture_reader *reader, const hbi_layout *layouts,
                         size_t count, hbi_image *thumbnails);

/* Making a sample: open, read, and close the picture, even after a failure. */

typedef struct {
    hbi_input input;
    hbi_preparation preparation;
    hbi_options options;
} hbi_sample_request;

typedef struct {
    hbi_preparation preparation;
    hbi_options options;
    hbi_picture_reader picture;
    hbi_layout layout;
} hbi_sample_reader;

/* NULL options stand for those of the likeness. */
hbi_sample_request hbi_request_sample(const hbi_input *input, const hbi_preparation *preparation,
                                      const hbi_options *options);
/* Makes it the request for a further picture, which lines up with `first`. */
bool hbi_follow_first(const hbi_input *first, hbi_sample_request *further, hbc_error *error);

bool hbi_sample_open(hbi_sample_reader *reader, hbi_worker *worker,
                     const hbi_sample_request *request, hbc_error *error);
/* The sample must start as zero. Release it even if this fails. */
bool hbi_sample_read(hbi_sample_reader *reader, hbi_image *sample);
/* That call's way to the bytes of a likeness, and to a mask. The sample is not yet flipped. */
bool hbi_read_exact_sample(hbi_sample_reader *reader, hbi_image *sample);

/* Counts the sample in RGB, and a copy of it. */
static inline int64_t hbi_sample_bytes(const hbi_layout *layout) {
    return 2 * 3 * layout->x.padded * layout->y.padded;
}

/* Filters keep the depth. The output's name gives the format before decoding starts, since that
 * decides whether a colour profile can be kept. */
hbi_options hbi_options_for_filter(const hbi_options *options, const hbi_output *output);

#endif
