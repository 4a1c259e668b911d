#ifndef IMAGEIO_OPTIONS_H
#define IMAGEIO_OPTIONS_H

#include "hbimage.h"

/* A copy of the caller's options, or the defaults for NULL. */
hbi_options hbi_options_or_default(const hbi_options *options);
/* Filters keep the depth. The output's name gives the format before decoding starts, since that
 * decides whether a colour profile can be kept. */
hbi_options hbi_options_for_filter(const hbi_options *options, const hbi_output *output);

/* Refuses a size beyond the limits. `what` opens the message: "the picture". */
bool hbi_check_size(const char *what, int64_t width, int64_t height, const hbi_options *options,
                    hbc_error *error);

/* Fails, naming the limit, if holding so many bytes for `what` would pass the options' memory. */
bool hbi_check_memory(const char *what, int64_t bytes, const hbi_options *options,
                      hbc_error *error);

#endif
