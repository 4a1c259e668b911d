#include "arrays/npy.h"
#include "arrays/weights_text.h"
#include "io/io.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool read_array(FILE *stream, hbi_weights *kernel, hbc_error *error) {
    hbc_array array = {0};
    if (!hbi_npy_read(stream, HBC_F32, &array, error))
        return false;
    kernel->weights = array.data;
    if (array.rank < 1 || array.rank > 2 || array.dims[0].size > HBI_MAX_SIDE ||
        array.dims[array.rank - 1].size > HBI_MAX_SIDE)
        return hbc_fail(error, HBC_ERROR_DATA,
                        "a kernel is a small array of one or two dimensions");
    kernel->rows = array.rank == 2 ? (int)array.dims[0].size : 1;
    kernel->columns = (int)array.dims[array.rank - 1].size;
    return true;
}

static bool read_text(FILE *stream, hbi_weights *kernel, hbc_error *error) {
    char *text = NULL;
    ssize_t length = getdelim(&text, &(size_t){0}, '\0', stream);
    bool done = false;
    if (ferror(stream))
        hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    else if (length <= 0)
        hbc_fail(error, HBC_ERROR_DATA, "the file is empty");
    else if (text[length - 1] == '\0')
        hbc_fail(error, HBC_ERROR_DATA,
                 "the file is binary or UTF-16; save it as UTF-8 text, or as npy");
    else
        done = hbi_parse_weights(text, kernel, error);
    free(text);
    return done;
}

bool hbi_read_weights(const hbi_input *input, hbi_weights *kernel, hbc_error *error) {
    enum { NPY_START = 0x93 }; /* which starts no UTF-8 text */
    *kernel = (hbi_weights){0};
    FILE *stream = hbi_open_seekable(input, error);
    if (!stream)
        return false;
    bool is_array = ungetc(getc(stream), stream) == NPY_START;
    bool done = (is_array ? read_array : read_text)(stream, kernel, error) &&
                hbi_check_weights(kernel, error);
    fclose(stream);
    if (!done) {
        free(kernel->weights);
        *kernel = (hbi_weights){0};
    }
    return done;
}
