#include "streams.h"

#include "source.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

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

static bool spool(hbi_source *source, FILE *copy, hbc_error *error) {
    fwrite(source->next, 1, source->available, copy);
    if (source->stream)
        hbi_copy_rest(source->stream, copy);
    if (source->stream && ferror(source->stream))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    return (!ferror(copy) && fseeko(copy, 0, SEEK_SET) == 0) || hbi_fail_temporary_file(error);
}

static FILE *temporary_copy(const hbi_input *input, hbc_error *error) {
    hbi_source *source = hbi_source_open(input, error);
    FILE *copy = source ? hbi_temporary_file(error) : NULL;
    if (copy && !spool(source, copy, error)) {
        fclose(copy);
        copy = NULL;
    }
    hbi_source_close(source);
    return copy;
}

static bool can_seek_in(const hbi_input *input) {
    struct stat status;
    return !input->stream && (input->bytes || (input->path && stat(input->path, &status) == 0 &&
                                               S_ISREG(status.st_mode)));
}

FILE *hbi_open_seekable(const hbi_input *input, hbc_error *error) {
    if (!can_seek_in(input))
        return temporary_copy(input, error);
    FILE *stream = input->bytes ? fmemopen((void *)input->bytes, input->size, "rb")
                                : fopen(input->path, "rbe");
    if (!stream)
        hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    return stream;
}

int64_t hbi_stream_size(FILE *stream) {
    off_t position = ftello(stream);
    fseeko(stream, 0, SEEK_END);
    off_t size = ftello(stream);
    fseeko(stream, position, SEEK_SET);
    return size;
}
