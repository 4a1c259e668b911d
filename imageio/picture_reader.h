/* Reads a picture at full size, in its true colours: open, read every row, close. The rows come as
 * they are stored, which may be on their side. */
#ifndef IMAGEIO_PICTURE_READER_H
#define IMAGEIO_PICTURE_READER_H

#include "converter.h"

typedef struct {
    hbi_decoder decoder;
    hbi_image shape; /* as stored; it has no pixels */

    hbi_converter converter;
    hbi_image unconverted; /* a row, if the converter reshapes it */
    bool is_started;
    int rows_left;
} hbi_picture_reader;

/* As hbi_decoder_open. */
bool hbi_picture_open(hbi_picture_reader *reader, const hbi_input *input,
                      const hbi_options *options, hbi_reading reading, hbc_error *error);
/* Before reading, for a caller that will shrink the picture so many times. The shape may change. */
bool hbi_picture_reduce(hbi_picture_reader *reader, double shrink);
/* After the last row, it checks the rest of the file. */
bool hbi_picture_read(hbi_picture_reader *reader, const hbi_image *rows);
void hbi_picture_close(hbi_picture_reader *reader);

/* Makes room for the upright picture, and gives it its metadata. `copies` counts how many times the
 * caller will hold that much, for the limit on memory. Release the image even if this fails. */
bool hbi_picture_new_upright(const hbi_picture_reader *reader, int copies, hbi_image *image);
/* The same, and reads every row into it. */
bool hbi_picture_read_upright(hbi_picture_reader *reader, int copies, hbi_image *image);

#endif
