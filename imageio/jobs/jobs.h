/* Whole jobs on pictures, each of which joins a decoder, a pipeline and perhaps an encoder. */
#ifndef IMAGEIO_JOBS_H
#define IMAGEIO_JOBS_H

#include "codecs/codecs.h"

/* Reads an open picture to its end, and makes a thumbnail for each layout of the upright picture.
 * The thumbnails must start as zero. Release them even if this fails. */
bool hbi_make_thumbnails(hbi_worker *worker, hbi_picture_reader *reader, const hbi_layout *layouts,
                         size_t count, hbi_image *thumbnails);

/* Filters keep the depth. The output's name gives the format before decoding starts, since that
 * decides whether a colour profile can be kept. */
hbi_options hbi_options_for_filter(const hbi_options *options, const hbi_output *output);

#endif
