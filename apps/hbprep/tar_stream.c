#include "tar_stream.h"

#include "allocation.h"

#include <errno.h>
#include <string.h>

enum { READING_SIZE = 1 << 14 };

/* Not every filter: libarchive would run other programs for some. */
static struct archive *new_decompressor(void) {
    struct archive *raw = allocated(archive_read_new());
    archive_read_support_format_raw(raw);
    archive_read_support_filter_bzip2(raw);
    archive_read_support_filter_xz(raw);
    archive_read_support_filter_zstd(raw);
    archive_read_support_filter_lz4(raw);
    return raw;
}

/* libarchive has one error number for both kinds of fault, so only its words tell them apart. */
static bool fail_to_decompress(tar_stream *stream) {
    const char *cause = archive_error_string(stream->other);
    if (!cause || strcasestr(cause, "truncated") || strcasestr(cause, "no progress"))
        return hbc_fail(&stream->failure, HBC_ERROR_DATA, "it is cut short");
    stream->is_corrupt = true;
    return hbc_fail(&stream->failure, HBC_ERROR_DATA, "%s", cause);
}

bool open_stream(tar_stream *stream, const char *path) {
    *stream = (tar_stream){.other = new_decompressor()};
    struct archive_entry *whole = NULL;
    if (archive_read_open_filename(stream->other, path, READING_SIZE) != ARCHIVE_OK ||
        archive_read_next_header(stream->other, &whole) != ARCHIVE_OK)
        return fail_to_decompress(stream);
    if (archive_filter_code(stream->other, 0) != ARCHIVE_FILTER_NONE)
        return true;
    archive_read_free(stream->other);
    *stream = (tar_stream){.gzip = gzopen(path, "rbe")};
    return stream->gzip || hbc_fail(&stream->failure, HBC_ERROR_SYSTEM, "%s", strerror(errno));
}

static size_t read_gzip(tar_stream *stream, char *bytes, size_t size) {
    int count = gzread(stream->gzip, bytes, (unsigned)size), status = Z_OK;
    gzerror(stream->gzip, &status);
    stream->is_corrupt = status == Z_DATA_ERROR;
    if (stream->is_corrupt)
        hbc_fail(&stream->failure, HBC_ERROR_DATA, "its gzip data is corrupt, or fails its CRC");
    else if (status == Z_ERRNO || status == Z_MEM_ERROR)
        hbc_fail(&stream->failure, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    else if (status == Z_BUF_ERROR && count < (int)size)
        hbc_fail(&stream->failure, HBC_ERROR_DATA, "it is cut short");
    return count > 0 ? count : 0;
}

size_t read_stream(tar_stream *stream, char *bytes, size_t size) {
    if (stream->failure.status != HBC_OK)
        return 0;
    if (stream->gzip)
        return read_gzip(stream, bytes, size);
    la_ssize_t count = archive_read_data(stream->other, bytes, size);
    if (count < 0)
        fail_to_decompress(stream);
    return count > 0 ? count : 0;
}

bool skip_in_stream(tar_stream *stream, int64_t size) {
    return stream->gzip && gzdirect(stream->gzip) && gzseek(stream->gzip, size, SEEK_CUR) >= 0;
}

void close_stream(tar_stream *stream) {
    if (stream->gzip)
        gzclose(stream->gzip);
    if (stream->other)
        archive_read_free(stream->other);
}
