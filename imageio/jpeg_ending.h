/* What follows the coded data of a scan. Both calls may escape. */
#ifndef IMAGEIO_JPEG_ENDING_H
#define IMAGEIO_JPEG_ENDING_H

#include "jpeg_source.h"

/* For a scan that leaves pixels or detail to come. Data to spare means that damage threw the
 * decoder off, but some writers pad with zeros or a few bytes. */
void hbi_jpeg_check_inner_scan(j_decompress_ptr jpeg, hbi_jpeg_spare spare);
/* For the scan that completes the picture. Unless the data is out of step, anything may follow, and
 * is at most noted. libjpeg finds the end marker next. */
void hbi_jpeg_check_last_scan(j_decompress_ptr jpeg, hbi_jpeg_spare spare, bool is_lossless);

#endif
