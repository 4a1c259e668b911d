#include "packs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static bool recall_from(const char *path, const record *last, packed_sample *sample) {
    size_t size = size_in_checksum(last->content);
    char *bytes = read_range(path, last->offset, size);
    if (!bytes || checksum_of_bytes(bytes, size) != last->content) {
        free(bytes);
        return false;
    }
    sample->bytes = bytes;
    sample->size = size;
    sample->content = last->content;
    sample->offset = last->offset;
    return true;
}

bool recall_sample(const char *pack_path, const record *last, packed_sample *sample) {
    char *partial_path = partial_path_of(pack_path);
    if (recall_from(pack_path, last, sample))
        sample->origin = FROM_FINISHED_PACK;
    else if (recall_from(partial_path, last, sample))
        sample->origin = FROM_PARTIAL_PACK;
    free(partial_path);
    return sample->origin != FROM_THIS_RUN;
}

int open_partial_file(const char *partial_path, const char *path) {
    struct stat status;
    bool replaces = stat(path, &status) == 0;
    int file = open(partial_path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW,
                    replaces ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (file < 0 || !replaces)
        return file;
    hbi_copy_access(path, file);
    /* A resumed run must be able to open it again. */
    if (fstat(file, &status) == 0)
        fchmod(file, status.st_mode | S_IWUSR);
    return file;
}

pack_file begin_pack(const pack_folder *folder, const pack_format *format, char *path,
                     struct stat found) {
    return (pack_file){
        folder, format, path, partial_path_of(path), found, -1, (off_t)format->head_size};
}

static bool copy_from_finished(const pack_file *pack) {
    enum { BLOCK_SIZE = 1 << 20 };
    bool copied = true;
    for (off_t at = (off_t)pack->format->head_size; copied && at < pack->length; at += BLOCK_SIZE) {
        size_t size = MIN(pack->length - at, BLOCK_SIZE);
        char *block = read_range(pack->path, at, size);
        copied = block && write_range(pack->file, at, block, size);
        free(block);
    }
    return copied;
}

static bool open_partial(pack_file *pack) {
    if (pack->file >= 0)
        return true;
    pack->file = open_partial_file(pack->partial_path, pack->path);
    return pack->file >= 0 && copy_from_finished(pack);
}

static bool put_sample(pack_file *pack, const packed_sample *sample) {
    sample_origin in_place = sample->offset == pack->length ? sample->origin : FROM_THIS_RUN;
    if (in_place == FROM_FINISHED_PACK && pack->file < 0)
        return true;
    return open_partial(pack) &&
           (in_place == FROM_PARTIAL_PACK ||
            write_range(pack->file, pack->length, sample->bytes, sample->size));
}

bool add_to_pack(pack_file *pack, packed_sample *sample, hbc_error *error) {
    if (!put_sample(pack, sample))
        return fail_to_write(pack->path, strerror(errno), error);
    sample->offset = pack->length;
    sample->row = pack->count++;
    pack->length += (off_t)sample->size;
    return true;
}

static char *head_of(const pack_file *pack) {
    const pack_format *format = pack->format;
    char *head = allocated(calloc(format->head_size + 1, 1));
    if (format->write_head) {
        FILE *stream = allocated(fmemopen(head, format->head_size + 1, "w"));
        format->write_head(pack->folder->settings, pack->count, stream);
        fclose(stream);
    }
    return head;
}

static char *tail_of(const pack_file *pack) {
    return allocated(calloc(pack->format->tail_size + 1, 1));
}

static bool is_unchanged(const pack_file *pack) {
    const pack_format *format = pack->format;
    char *head = head_of(pack), *tail = tail_of(pack);
    struct stat status;
    bool is_same = pack->file < 0 && stat(pack->path, &status) == 0 &&
                   status.st_size == pack->length + (off_t)format->tail_size &&
                   range_holds(pack->path, 0, head, format->head_size) &&
                   range_holds(pack->path, pack->length, tail, format->tail_size);
    free(tail);
    free(head);
    return is_same;
}

static bool complete_partial(pack_file *pack, const char *head, const char *tail) {
    const pack_format *format = pack->format;
    if (!open_partial(pack) || !write_range(pack->file, 0, head, format->head_size) ||
        !write_range(pack->file, pack->length, tail, format->tail_size) ||
        ftruncate(pack->file, pack->length + (off_t)format->tail_size) != 0)
        return false;
    hbi_copy_access(pack->path, pack->file);
    /* A network file system may report a full disk only on closing. */
    bool is_closed = close(pack->file) == 0;
    pack->file = -1;
    return is_closed;
}

bool complete_pack(pack_file *pack, hbc_error *error) {
    char *head = head_of(pack), *tail = tail_of(pack);
    bool is_complete =
        complete_partial(pack, head, tail) || fail_to_write(pack->path, strerror(errno), error);
    free(tail);
    free(head);
    return is_complete;
}

bool rename_pack(const pack_file *pack, hbc_error *error) {
    hbc_error cause = {0};
    return hbi_rename_over(pack->partial_path, pack->path, &pack->found, &cause) ||
           fail_to_write(pack->path, cause.message, error);
}

bool finish_pack(pack_file *pack, hbc_error *error) {
    if (!is_unchanged(pack))
        return complete_pack(pack, error) && rename_pack(pack, error);
    unlink(pack->partial_path);
    return true;
}

void close_pack(pack_file *pack) {
    if (pack->path && pack->file >= 0)
        close(pack->file);
    free(pack->partial_path);
    free(pack->path);
    *pack = (pack_file){0};
}
