#include "source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static bool fill(hbi_source *source, size_t count, hbc_error *error) {
    source->next += source->available;
    source->available = 0;
    if (!source->stream)
        return true;
    source->next = source->buffer;
    hbi_pipe_copy *copy = &source->copy;
    source->available = copy->pipe ? hbi_pipe_copy_read(copy, source->taken, source->buffer, count)
                                   : fread(source->buffer, 1, count, source->stream);
    source->taken += (int64_t)source->available;
    if (copy->failure.status != HBC_OK)
        return hbc_fail(error, copy->failure.status, "%s", copy->failure.message);
    return !ferror(source->stream) || hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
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
    hbi_pipe_copy_release(&source->copy);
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
    if (source->copy.pipe)
        return hbi_pipe_copy_read(&source->copy, hbi_source_place(source) + (int64_t)distance,
                                  bytes, count) == count;
    if (source->stream) {
        off_t place = ftello(source->stream) - (off_t)source->available + (off_t)distance;
        return pread(fileno(source->stream), bytes, count, place) == (ssize_t)count;
    }
    if (distance + count > source->available)
        return false;
    memcpy(bytes, source->next + distance, count);
    return true;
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
    hbi_pipe_copy_append(&source->copy, source->next, source->available);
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
