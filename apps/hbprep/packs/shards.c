#include "packs.h"

#include <archive.h>
#include <archive_entry.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { END_OF_TAR_SIZE = 2 * 512 };

pack_format shard_format(size_t shard_size) {
    return (pack_format){.extension = "tar", .capacity = shard_size, .tail_size = END_OF_TAR_SIZE};
}

/* `target` points to a stream, or to NULL once the rest is to be dropped. */
static la_ssize_t pass_on(struct archive *tar, void *target, const void *bytes, size_t size) {
    FILE *stream = *(FILE **)target;
    if (!stream || fwrite(bytes, 1, size, stream) == size)
        return (la_ssize_t)size;
    archive_set_error(tar, 0, "out of memory");
    return -1;
}

/* The owner and the time stay 0. */
static bool write_member(struct archive *tar, size_t number, const sidecar_file *field,
                         hbc_error *error) {
    char *name = formatted(KEY_FORMAT ".%s", number, field->field);
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    struct archive_entry *entry = allocated(archive_entry_new());
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0444);
    archive_entry_set_size(entry, (la_int64_t)field->size);
    bool written = (archive_write_header(tar, entry) == ARCHIVE_OK &&
                    archive_write_data(tar, field->bytes, field->size) == (la_ssize_t)field->size &&
                    archive_write_finish_entry(tar) == ARCHIVE_OK) ||
                   hbc_fail(error, HBC_ERROR_DATA, "cannot put %s in a shard: %s", name,
                            archive_error_string(tar));
    archive_entry_free(entry);
    free(name);
    return written;
}

static int compare_fields(const void *first, const void *second) {
    return strcasecmp(((const sidecar_file *)first)->field, ((const sidecar_file *)second)->field);
}

static bool write_sorted(size_t number, sidecar_file *fields, size_t count, FILE *stream,
                         hbc_error *error) {
    qsort(fields, count, sizeof *fields, compare_fields);
    for (size_t i = 1; i < count; i++)
        if (compare_fields(&fields[i - 1], &fields[i]) == 0)
            return hbc_fail(
                error, HBC_ERROR_DATA, "its sample would have two fields named %s%s",
                fields[i].field,
                fields[i].is_picture || fields[i - 1].is_picture ? "; give another --format" : "");
    struct archive *tar = allocated(archive_write_new());
    bool written = (archive_write_set_format_ustar(tar) == ARCHIVE_OK &&
                    archive_write_set_bytes_per_block(tar, 0) == ARCHIVE_OK &&
                    archive_write_open(tar, &stream, NULL, pass_on, NULL) == ARCHIVE_OK) ||
                   hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    for (size_t i = 0; written && i < count; i++)
        written = write_member(tar, number, &fields[i], error);
    stream = NULL;
    archive_write_free(tar);
    return written;
}

bool write_members(const contents *sample, size_t number, sidecar_file image, FILE *stream,
                   hbc_error *error) {
    sidecar_file *fields = allocated(calloc(sample->sidecar_count + 2, sizeof *fields));
    size_t count = 0;
    bool needs_label = sample->label != NO_LABEL;
    for (; count < sample->sidecar_count; count++) {
        fields[count] = sample->sidecars[count];
        needs_label = needs_label && strcasecmp(fields[count].field, LABEL_FIELD) != 0;
    }
    fields[count++] = image;
    char *label = formatted("%" PRId64, sample->label);
    if (needs_label)
        fields[count++] = (sidecar_file){LABEL_FIELD, label, strlen(label)};
    bool written = write_sorted(number, fields, count, stream, error);
    free(label);
    free(fields);
    return written;
}
