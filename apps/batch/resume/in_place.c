/* Finds what earlier runs did to a file that is to be replaced by its own output, so that a rerun
 * does not blur a picture twice. The record of such a file lists a digest of each work done to it.
 *
 * A journal lies in the folder that its run had as -o, which may be any folder above the file. For
 * /photos/2024/a.jpg, /.hbimage-journal is asked for "photos/2024/a.jpg", the journal of /photos
 * for "2024/a.jpg", and so on. Each is also asked for the file's inode, in case it has been moved.
 * A record counts only if the file still has its checksum. */
#include "resume.h"

#include "folders.h"

#include <stdlib.h>
#include <unistd.h>

bool includes_work(const json_t *work, uint64_t digest) {
    for (size_t i = 0; i < json_array_size(work); i++)
        if (digest_of_json(json_array_get(work, i)) == digest)
            return true;
    return false;
}

uint64_t digest_of_inode(ino_t inode, uint64_t content) {
    return digest_number(digest_number(EMPTY_DIGEST, inode), content);
}

/* The folder is the first `length` bytes of the path, and lies `level` below the root. */
static const journal_index *journal_above(journal_chain *chain, size_t level, const char *path,
                                          size_t length) {
    if (level == chain->level_count) {
        chain->levels =
            allocated(reallocarray(chain->levels, ++chain->level_count, sizeof(folder_journal)));
        chain->levels[level] = (folder_journal){0};
    }
    folder_journal *held = &chain->levels[level];
    if (held->folder && strlen(held->folder) == length && memcmp(held->folder, path, length) == 0)
        return &held->index;
    free(held->folder);
    close_index(&held->index);
    held->folder = allocated(strndup(path, length));
    char *journal_path = formatted("%s" JOURNAL_NAME, held->folder);
    held->index = open_index(journal_path);
    free(journal_path);
    return &held->index;
}

static void merge_record(earlier_work *earlier, record *one) {
    record *all = &earlier->all;
    earlier->is_an_output = true;
    if (is_from_first_release(one)) {
        json_array_append_new(all->work, json_of_digest(one->options));
        earlier->has_first_release_record = true;
    }
    for (size_t i = 0; i < json_array_size(one->work); i++)
        if (!includes_work(all->work, digest_of_json(json_array_get(one->work, i))))
            json_array_append(all->work, json_array_get(one->work, i));
    free(all->message);
    all->message = one->message;
    one->message = NULL;
    all->size = one->size;
    all->original = one->original;
    all->is_salvaged = one->is_salvaged;
}

static void search_chain(journal_chain *chain, const char *path, const occupant *found,
                         earlier_work *earlier) {
    uint64_t inode = digest_of_inode(found->status.st_ino, found->content);
    size_t level = 0;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        const journal_index *index = journal_above(chain, level++, path, slash + 1 - path);
        record one = {0};
        if (find_record_of(index, digest_text(EMPTY_DIGEST, slash + 1), found, &one) ||
            find_record_of(index, inode, found, &one))
            merge_record(earlier, &one);
        release_record(&one);
    }
}

static char *absolute_path(const char *path) {
    char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
    char *absolute = folder ? formatted("%s/%s", folder, path) : formatted("%s", path);
    free(folder);
    return absolute;
}

earlier_work find_earlier_work(work_finder *finder, const char *path, const occupant *found) {
    earlier_work earlier = {.all.work = allocated(json_array())};
    char *real = path_with_real_folder(path), *as_spelled = absolute_path(path);
    pthread_mutex_lock(&finder->lock);
    search_chain(&finder->real, real, found, &earlier);
    if (strcmp(real, as_spelled) != 0)
        search_chain(&finder->as_spelled, as_spelled, found, &earlier);
    pthread_mutex_unlock(&finder->lock);
    free(as_spelled);
    free(real);
    return earlier;
}

static void close_chain(journal_chain *chain) {
    for (size_t i = 0; i < chain->level_count; i++) {
        free(chain->levels[i].folder);
        close_index(&chain->levels[i].index);
    }
    free(chain->levels);
}

void close_work_finder(work_finder *finder) {
    close_chain(&finder->real);
    close_chain(&finder->as_spelled);
}
