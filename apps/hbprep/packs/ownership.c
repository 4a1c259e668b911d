/* Decides whether a file in a folder of packs is hbimage's own and unchanged, so that a run may
 * replace it. The journal has no record of a pack as a whole, only of each sample, by its offset
 * and its checksum, which includes its size. So a pack is checked by stepping through it:
 *
 *     00000.tar   offset 0      a record at 0 matches 3072 bytes
 *                 offset 3072   a record at 3072 matches 2560 bytes
 *                 offset 5632   only the tail of zeros is left, so the pack is ours
 *
 * If no record matches at some step, the file is someone else's, or has been edited. */
#include "packs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static int compare_samples(const void *first, const void *second) {
    const recorded_sample *a = first, *b = second;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->content > b->content) - (a->content < b->content);
}

pack_evidence gather_evidence(const journal_index *index) {
    pack_evidence evidence = {index, allocated(calloc(index->count + 1, sizeof(recorded_sample)))};
    for (size_t i = 0; i < index->count; i++) {
        record made;
        if (read_entry(index, i, &made) && made.options != 0) {
            evidence.samples[evidence.count++] = (recorded_sample){made.offset, made.content};
            evidence.has_first_release_records |= is_from_first_release(&made);
        }
        release_record(&made);
    }
    qsort(evidence.samples, evidence.count, sizeof *evidence.samples, compare_samples);
    return evidence;
}

void release_evidence(pack_evidence *evidence) {
    free(evidence->samples);
}

/* Packs */

/* Records go by offset, since their names depend on how the earlier run numbered its samples. The
 * longest counts, because a sample that has gained a caption starts with its older self. Returns 0
 * if no recorded sample is there. */
static size_t size_of_sample_at(const pack_evidence *evidence, int file, off_t offset, off_t end) {
    uint64_t checksum = 0;
    size_t longest = 0;
    size_t first = lower_bound(&(recorded_sample){offset}, evidence->samples, evidence->count,
                               sizeof(recorded_sample), compare_samples);
    for (size_t i = first; i < evidence->count; i++) {
        const recorded_sample *sample = &evidence->samples[i];
        size_t size = size_in_checksum(sample->content);
        if (sample->offset != offset || offset + (off_t)size > end)
            break;
        checksum = extend_checksum(checksum, file, offset, size);
        if (checksum == sample->content)
            longest = size;
    }
    return longest;
}

static bool ends_with_tail(const pack_format *format, const char *path, off_t end) {
    char *zeros = allocated(calloc(format->tail_size + 1, 1));
    bool has_tail = range_holds(path, end, zeros, format->tail_size);
    free(zeros);
    return has_tail;
}

bool is_own_pack(const pack_evidence *evidence, const pack_format *format, const char *path) {
    struct stat status = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    fstat(file, &status);
    off_t at = (off_t)format->head_size, end = status.st_size - (off_t)format->tail_size;
    for (size_t size = 1; size > 0 && at < end; at += (off_t)size)
        size = size_of_sample_at(evidence, file, at, end);
    close(file);
    return evidence->index->count > 0 && at == end && ends_with_tail(format, path, end);
}

/* The files beside them */

uint64_t digest_of_file_name(const char *path) {
    return digest_text(EMPTY_DIGEST, basename(path));
}

bool is_recorded_file(const pack_evidence *evidence, const char *path) {
    occupant found = occupant_at(path);
    record made = {0};
    bool is_found = find_record_of(evidence->index, digest_of_file_name(path), &found, &made);
    release_record(&made);
    return is_found;
}

/* The rows by which to judge the file at `path`, or NULL if only a record can vouch for it. */
static json_t *first_release_rows(const pack_evidence *evidence, const char *path,
                                  const char *manifest_path) {
    bool is_recorded = has_record(evidence->index, digest_of_file_name(path));
    return evidence->has_first_release_records && !is_recorded
               ? read_manifest(manifest_path, SIZE_MAX)
               : NULL;
}

bool is_own_manifest(const pack_evidence *evidence, const char *path) {
    json_t *rows = first_release_rows(evidence, path, path);
    bool is_ours = rows || is_recorded_file(evidence, path);
    json_decref(rows);
    return is_ours;
}

static int64_t label_in(const json_t *row) {
    const json_t *label = json_object_get(row, "label");
    return json_is_integer(label) ? json_integer_value(label) : NO_LABEL;
}

static bool holds_labels_of(const json_t *rows, const pack_format *format, const char *path) {
    int64_t *labels = allocated(calloc(json_array_size(rows) + 1, sizeof *labels));
    size_t count = 0, size = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_is_integer(json_object_get(json_array_get(rows, i), "row")))
            labels[count++] = label_in(json_array_get(rows, i));
    char *bytes = NULL;
    FILE *stream = allocated(open_memstream(&bytes, &size));
    format->write_labels(labels, count, stream);
    fclose(stream);
    bool holds = file_holds(path, bytes, size);
    free(bytes);
    free(labels);
    return holds;
}

bool are_own_labels(const pack_evidence *evidence, const pack_format *format, const char *path,
                    const char *manifest_path) {
    json_t *rows = first_release_rows(evidence, path, manifest_path);
    bool is_ours = rows ? holds_labels_of(rows, format, path) : is_recorded_file(evidence, path);
    json_decref(rows);
    return is_ours;
}

/* Each class between slashes, as it stands in a path. */
static string_list class_folders_in(const char *path) {
    string_list folders = {0};
    FILE *stream = fopen(path, "re");
    char *line = NULL;
    for (size_t room = 0; stream && getline(&line, &room, stream) > 0;)
        list_add(&folders, "/%.*s/", (int)strcspn(line, "\n"), line);
    free(line);
    if (stream)
        fclose(stream);
    return folders;
}

static bool names_classes_of(const json_t *rows, const char *path) {
    string_list folders = class_folders_in(path);
    size_t labelled = 0, agreeing = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        int64_t label = label_in(row);
        labelled += label != NO_LABEL;
        agreeing += label >= 0 && (size_t)label < folders.count &&
                    strstr(json_string_value(json_object_get(row, "input")), folders.items[label]);
    }
    list_free(&folders);
    return labelled > 0 && agreeing == labelled;
}

bool are_own_classes(const pack_evidence *evidence, const char *path, const char *manifest_path) {
    json_t *rows = first_release_rows(evidence, path, manifest_path);
    bool is_ours = rows ? names_classes_of(rows, path) : is_recorded_file(evidence, path);
    json_decref(rows);
    return is_ours;
}
