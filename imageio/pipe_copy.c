#include "pipe_copy.h"

#include "streams.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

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

void hbi_pipe_copy_append(hbi_pipe_copy *copy, const uint8_t *bytes, size_t count) {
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
            hbi_pipe_copy_append(copy, piece, count);
    }
}

size_t hbi_pipe_copy_read(hbi_pipe_copy *copy, int64_t place, uint8_t *bytes, size_t count) {
    extend(copy, place + (int64_t)count);
    if (copy->failure.status != HBC_OK || place >= copy->size)
        return 0;
    count = MIN(count, (size_t)(copy->size - place));
    if (fseeko(copy->kept, place, SEEK_SET) == 0 && fread(bytes, 1, count, copy->kept) == count)
        return count;
    hbi_fail_temporary_file(&copy->failure);
    return 0;
}

void hbi_pipe_copy_release(hbi_pipe_copy *copy) {
    if (copy->kept)
        fclose(copy->kept);
}
