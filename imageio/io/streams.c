#include "io/io.h"

#include <errno.h>
#include <string.h>

void hbi_copy_rest(FILE *from, FILE *to) {
    char buffer[1 << 16];
    size_t count = 0;
    do
        count = fread(buffer, 1, sizeof buffer, from);
    while (count > 0 && fwrite(buffer, 1, count, to) == count);
}

bool hbi_flush(FILE *stream, hbc_error *error) {
    return (fflush(stream) == 0 && !ferror(stream)) ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
}

int64_t hbi_stream_size(FILE *stream) {
    off_t position = ftello(stream);
    fseeko(stream, 0, SEEK_END);
    off_t size = ftello(stream);
    fseeko(stream, position, SEEK_SET);
    return size;
}
