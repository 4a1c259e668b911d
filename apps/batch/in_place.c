#include "in_place.h"

#include "digest.h"
#include "folders.h"

#include <stdlib.h>

bool includes_work(const json_t *work, uint64_t digest) {
    for (size_t i = 0; i < json_array_size(work); i++)
        if (digest_of_json(json_array_get(work, i)) == digest)
            return true;
    return false;
}

/* The folder is the first `length` bytes of the path, and lies `level` below the root. */
static const journal_index *journal_above(work_finder *finder, size_t level, const char *path,
                                          size_t length) {
    if (level == finder->level_count) {
        finder->levels =
            allocated(reallocarray(finder->levels, ++finder->level_count, sizeof(folder_journal)));
        finder->levels[level] = (folder_journal){0};
    }
    folder_journal *held = &finder->levels[level];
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

/* Release 0.1.0 recorded neither the input's checksum nor the work, but only the typed options. */
static void merge_record(record *all, record *one) {
    if (one->work)
        json_array_extend(all->work, one->work);
    else if (one->input == 0)
        json_array_append_new(all->work, json_of_digest(one->options));
    free(all->message);
    all->message = one->message;
    one->message = NULL;
    all->size = one->size;
    all->is_salvaged = one->is_salvaged;
}

record find_earlier_work(work_finder *finder, const char *path, const occupant *found) {
    record all = {.work = allocated(json_array())}, one;
    char *real = path_with_real_folder(path);
    size_t level = 0;
    pthread_mutex_lock(&finder->lock);
    for (const char *slash = strchr(real, '/'); slash; slash = strchr(slash + 1, '/')) {
        const journal_index *index = journal_above(finder, level++, real, slash + 1 - real);
        if (!find_record_of(index, digest_text(EMPTY_DIGEST, slash + 1), found, &one))
            continue;
        merge_record(&all, &one);
        release_record(&one);
    }
    pthread_mutex_unlock(&finder->lock);
    free(real);
    return all;
}

void close_work_finder(work_finder *finder) {
    for (size_t i = 0; i < finder->level_count; i++) {
        free(finder->levels[i].folder);
        close_index(&finder->levels[i].index);
    }
    free(finder->levels);
}
