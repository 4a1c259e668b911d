/* The bytes of an input, which may be a file, a block of memory or a pipe.
 *
 * Some decoders look ahead or go back, as PNG's does for EXIF that follows the pixels. A pipe
 * allows neither, so on request everything that comes through it is copied, and is read from the
 * copy. */
#include "io/io.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* The copy of a pipe */

/* The room takes memory only as it fills. Its extra byte is for the zero that fmemopen adds. */
static bool open_in_memory(hbi_pipe_copy *copy) {
    copy->kept = fmemopen(NULL, copy->memory_limit + 1, "w+b");
    return copy->kept || hbc_fail(&copy->failure, HBC_ERROR_SYSTEM, "out of memory");
}

static bool move_to_file(hbi_pipe_copy *copy) {
    FILE *file = hbi_temporary_file(&copy->failure);
    if (!file)
        return false;
    if (fseeko(copy->kept, 0, SEEK_SET) == 0)
        hbi_copy_rest(copy->kept, file);
    fclose(copy->kept);
    copy->kept = file;
    return true;
}

static void append_to_copy(hbi_pipe_copy *copy, const uint8_t *bytes, size_t count) {
    int64_t place = copy->size, end = place + (int64_t)count;
    bool outgrows_memory = place <= copy->memory_limit && end > copy->memory_limit;
    if ((!copy->kept && !open_in_memory(copy)) || (outgrows_memory && !move_to_file(copy)))
        return;
    copy->size = end;
    if (fseeko(copy->kept, place, SEEK_SET) != 0 || fwrite(bytes, 1, count, copy->kept) != count ||
        fflush(copy->kept) != 0 || ferror(copy->kept))
        hbi_fail_temporary_file(&copy->failure);
}

static void extend(hbi_pipe_copy *copy, int64_t end) {
    uint8_t piece[1 << 16];
    while (copy->size < end && !feof(copy->pipe) && copy->failure.status == HBC_OK) {
        size_t count = fread(piece, 1, MIN(sizeof piece, (size_t)(end - copy->size)), copy->pipe);
        if (ferror(copy->pipe))
            hbc_fail(&copy->failure, HBC_ERROR_SYSTEM, "%s", strerror(errno));
        else
            append_to_copy(copy, piece, count);
    }
}

static size_t read_from_copy(hbi_pipe_copy *copy, int64_t place, uint8_t *bytes, size_t count) {
    extend(copy, place + (int64_t)count);
    if (copy->failure.status != HBC_OK || place >= copy->size)
        return 0;
    count = MIN(count, (size_t)(copy->size - place));
    if (fseeko(copy->kept, place, SEEK_SET) == 0 && fread(bytes, 1, count, copy->kept) == count)
        return count;
    hbi_fail_temporary_file(&copy->failure);
    return 0;
}

static bool check_copy(const hbi_pipe_copy *copy, hbc_error *error) {
    return copy->failure.status == HBC_OK ||
           hbc_fail(error, copy->failure.status, "%s", copy->failure.message);
}

/* Reading */

static bool fill(hbi_source *source, size_t count, hbc_error *error) {
    source->next += source->available;
    source->available = 0;
    if (!source->stream)
        return true;
    source->next = source->buffer;
    hbi_pipe_copy *copy = &source->copy;
    source->available = copy->pipe ? read_from_copy(copy, source->taken, source->buffer, count)
                                   : fread(source->buffer, 1, count, source->stream);
    source->taken += (int64_t)source->available;
    return check_copy(copy, error) &&
           (!ferror(source->stream) || hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno)));
}

static bool attach(hbi_source *source, const hbi_input *input, hbc_error *error) {
    source->next = input->bytes ? input->bytes : source->buffer;
    source->available = input->bytes ? input->size : 0;
    source->taken = (int64_t)source->available;
    source->copy = (hbi_pipe_copy){0};
    source->stream = input->stream;
    source->owns_stream = false;
    if (input->bytes)
        return true;
    if (!input->stream) {
        if (!input->path)
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "the input has no path, bytes or stream");
        source->stream = fopen(input->path, "rbe");
        if (!source->stream)
            return hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
        source->owns_stream = true;
    }
    return fill(source, HBI_SIGNATURE_SIZE, error);
}

hbi_source *hbi_source_open(const hbi_input *input, hbc_error *error) {
    hbi_source *source = malloc(sizeof *source);
    if (!source) {
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    if (attach(source, input, error))
        return source;
    hbi_source_close(source);
    return NULL;
}

void hbi_source_close(hbi_source *source) {
    if (!source)
        return;
    if (source->owns_stream)
        fclose(source->stream);
    if (source->copy.kept)
        fclose(source->copy.kept);
    free(source);
}

bool hbi_source_refill(hbi_source *source, hbc_error *error) {
    return fill(source, sizeof source->buffer, error) &&
           (source->available > 0 || hbc_fail(error, HBC_ERROR_DATA, HBI_TRUNCATED));
}

size_t hbi_source_read_some(hbi_source *source, uint8_t *bytes, size_t count, hbc_error *error) {
    size_t got = 0;
    while (got < count && (source->available > 0 || hbi_source_refill(source, error))) {
        size_t taken = MIN(count - got, source->available);
        memcpy(bytes + got, source->next, taken);
        source->next += taken;
        source->available -= taken;
        got += taken;
    }
    return got;
}

bool hbi_source_read(hbi_source *source, uint8_t *bytes, size_t count, hbc_error *error) {
    return hbi_source_read_some(source, bytes, count, error) == count;
}

bool hbi_source_peek(hbi_source *source, size_t distance, uint8_t *bytes, size_t count) {
    int64_t place = hbi_source_place(source) + (int64_t)distance;
    return hbi_source_read_at(source, place, bytes, count, &(hbc_error){0}) == count;
}

bool hbi_source_has_more(hbi_source *source) {
    return source->available > 0 || hbi_source_refill(source, &(hbc_error){0});
}

int64_t hbi_source_place(const hbi_source *source) {
    return source->taken - (int64_t)source->available;
}

void hbi_source_keep_copy(hbi_source *source, int64_t max_memory) {
    enum { MOST_IN_MEMORY = 32 << 20 };
    if (!source->stream || (fileno(source->stream) >= 0 && ftello(source->stream) >= source->taken))
        return;
    source->copy = (hbi_pipe_copy){source->stream, MIN(max_memory, MOST_IN_MEMORY)};
    append_to_copy(&source->copy, source->next, source->available);
}

bool hbi_source_return(hbi_source *source, int64_t place) {
    if (!source->stream)
        source->next += place - hbi_source_place(source);
    else if (source->copy.pipe || fseeko(source->stream, place - source->taken, SEEK_CUR) == 0)
        source->taken = place;
    else
        return false;
    source->available = (size_t)(source->taken - place);
    return true;
}

hbi_source_mark hbi_source_mark_place(const hbi_source *source) {
    bool is_in_buffer =
        (uintptr_t)source->next - (uintptr_t)source->buffer <= sizeof source->buffer;
    return (hbi_source_mark){hbi_source_place(source), source->available,
                             is_in_buffer ? NULL : source->next};
}

bool hbi_source_restore(hbi_source *source, hbi_source_mark mark, hbc_error *error) {
    if (!hbi_source_return(source, mark.place + (mark.callers_bytes ? (int64_t)mark.available : 0)))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    if (!mark.callers_bytes)
        return fill(source, mark.available, error);
    source->next = mark.callers_bytes;
    source->available = mark.available;
    return true;
}

/* Reading in any order */

/* A caller's stream may have been given part of the way through its file. */
static off_t start_in_file(const hbi_source *source) {
    return ftello(source->stream) - source->taken;
}

static size_t read_from_file(hbi_source *source, int64_t place, void *bytes, size_t count,
                             hbc_error *error) {
    ssize_t got = pread(fileno(source->stream), bytes, count, start_in_file(source) + place);
    if (got < 0)
        hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    return (size_t)MAX(got, 0);
}

size_t hbi_source_read_at(hbi_source *source, int64_t place, void *bytes, size_t count,
                          hbc_error *error) {
    const int64_t far = INT64_MAX / 4; /* no file is so long, and sums of three such fit */
    if (place < 0 || place > far || count > (size_t)far)
        return 0;
    if (source->copy.pipe) {
        size_t got = read_from_copy(&source->copy, place, bytes, count);
        return check_copy(&source->copy, error) ? got : 0;
    }
    if (source->stream)
        return read_from_file(source, place, bytes, count, error);
    if (place >= source->taken)
        return 0;
    count = MIN(count, (size_t)(source->taken - place));
    memcpy(bytes, source->next + (place - hbi_source_place(source)), count);
    return count;
}

int64_t hbi_source_size(hbi_source *source, hbc_error *error) {
    if (!source->copy.pipe)
        return source->stream ? hbi_stream_size(source->stream) - start_in_file(source)
                              : source->taken;
    extend(&source->copy, INT64_MAX);
    return check_copy(&source->copy, error) ? source->copy.size : -1;
}

/* Seekable streams */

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
