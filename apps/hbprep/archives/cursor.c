/* The second pass through tars, which hands members to the threads that work on them.
 *
 * A tar is read from start to end, so a sample can take only the entries that lie between
 * those of the sample before it and the next picture. Any other is a stray: a caption that tar put
 * far from its picture, or the target of a hard link. An extra pass first copies the strays to a
 * temporary file, so that memory holds only the samples in hand. */
#include "archives.h"

#include "temporary_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

void open_cursor(tar_cursor *cursor, const dataset *data) {
    const item_list *list = data->list;
    *cursor = (tar_cursor){data->settings->batch.image.max_memory, &data->attachments,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    for (const item *input = list->items; input < list->items + list->count; input++) {
        if (!input->is_member || input->state != ITEM_WAITING ||
            member_of(input)->archive->is_random_access)
            continue;
        if (!cursor->wanted)
            cursor->wanted = allocated(calloc(list->count, sizeof *cursor->wanted));
        cursor->wanted[cursor->count++] = member_of(input);
    }
}

/* Moving through an archive */

static void close_archive(current_tar *current) {
    if (current->archive)
        close_archive_reader(current->archive);
    current->archive = NULL;
    current->entries_read = 0;
}

static bool move_to(current_tar *current, uint32_t number, archived_entry *entry,
                    hbc_error *error) {
    hbc_error known_damage = {0};
    if (!current->archive)
        current->archive = open_archive_reader(current->path, &known_damage);
    bool is_there = current->archive && current->entries_read <= number;
    for (; is_there && current->entries_read <= number; current->entries_read++)
        is_there = next_archived_entry(current->archive, entry, &known_damage);
    return (is_there && entry->kind == ENTRY_FILE && entry->place.size >= 0) ||
           hbc_fail(error, HBC_ERROR_DATA, ARCHIVE_CHANGED);
}

/* Strays */

static int compare_strays(const void *first, const void *second) {
    uint32_t a = ((const stray_entry *)first)->entry, b = ((const stray_entry *)second)->entry;
    return (a > b) - (a < b);
}

static void add_stray(current_tar *current, uint32_t entry) {
    current->strays = with_room(current->strays, current->stray_count, &current->stray_capacity,
                                sizeof *current->strays);
    current->strays[current->stray_count++] = (stray_entry){entry};
}

/* Takes an entry in its turn if it lies from `*reached` to before `limit`. */
static void plan_entry(current_tar *current, int64_t entry, int64_t *reached, int64_t limit) {
    if (entry >= *reached && entry < limit)
        *reached = entry + 1;
    else
        add_stray(current, (uint32_t)entry);
}

/* It goes through a sample's entries in the order in which read_member_contents does. */
static void plan_sample(tar_cursor *cursor, const member *wanted, int64_t *reached, int64_t limit) {
    attachment_range range = attachments_of(cursor->attachments, wanted->path);
    for (const attachment *each = range.first; each != range.end; each++)
        if (each->path && each->place < wanted->entry)
            plan_entry(&cursor->current, each->place, reached, limit);
    plan_entry(&cursor->current, wanted->entry, reached, INT64_MAX);
    for (const attachment *each = range.first; each != range.end; each++)
        if (each->path && each->place >= wanted->entry)
            plan_entry(&cursor->current, each->place, reached, limit);
}

static void find_strays(tar_cursor *cursor, size_t first) {
    current_tar *current = &cursor->current;
    member **end = cursor->wanted + first;
    while (end < cursor->wanted + cursor->count && (*end)->origin.archive == current->path)
        end++;
    int64_t reached = 0;
    for (member **wanted = cursor->wanted + first; wanted < end; wanted++) {
        int64_t next = wanted + 1 < end ? wanted[1]->entry : INT64_MAX;
        plan_sample(cursor, *wanted, &reached, MAX(next, (*wanted)->entry));
    }
    if (current->stray_count == 0)
        return;
    qsort(current->strays, current->stray_count, sizeof *current->strays, compare_strays);
    size_t kept = 1;
    for (size_t i = 1; i < current->stray_count; i++)
        if (current->strays[i].entry != current->strays[kept - 1].entry)
            current->strays[kept++] = current->strays[i];
    current->stray_count = kept;
}

static bool copy_stray(tar_cursor *cursor, stray_entry *stray, hbc_error *error) {
    current_tar *current = &cursor->current;
    archived_entry entry = {0};
    if (!move_to(current, stray->entry, &entry, error))
        return false;
    if (entry.place.size > cursor->max_memory)
        return hbc_fail(error, HBC_ERROR_DATA, ENTRY_TOO_LARGE);
    stray->offset = current->copies ? ftello(current->copies) : 0;
    stray->size = entry.place.size;
    return copy_entry(current->archive, entry.place.size, &current->copies, error) &&
           (fflush(current->copies) == 0 || hbi_fail_temporary_file(error));
}

static void leave_archive(tar_cursor *cursor) {
    current_tar *current = &cursor->current;
    close_archive(current);
    for (size_t i = 0; i < current->stray_count; i++)
        free(current->strays[i].problem);
    free(current->strays);
    if (current->copies)
        fclose(current->copies);
    *current = (current_tar){0};
}

static void enter_archive(tar_cursor *cursor, size_t first) {
    current_tar *current = &cursor->current;
    leave_archive(cursor);
    current->path = cursor->wanted[first]->origin.archive;
    find_strays(cursor, first);
    for (size_t i = 0; i < current->stray_count; i++) {
        hbc_error error = {0};
        if (!copy_stray(cursor, &current->strays[i], &error))
            current->strays[i].problem = formatted("%s", error.message);
    }
    close_archive(current);
}

/* Samples */

static bool read_stray(entry_source *source, const stray_entry *stray, entry_bytes *read,
                       hbc_error *error) {
    const current_tar *current = source->user;
    if (stray->problem)
        return hbc_fail(error, HBC_ERROR_DATA, "%s", stray->problem);
    return make_room_for_entry(source, stray->size, read, error) &&
           (pread(fileno(current->copies), read->bytes, read->size, stray->offset) == stray->size ||
            hbi_fail_temporary_file(error));
}

static bool take_entry(entry_source *source, uint32_t number, const char *name, entry_bytes *read,
                       hbc_error *error) {
    current_tar *current = source->user;
    const stray_entry *stray = current->strays
                                   ? bsearch(&(stray_entry){number}, current->strays,
                                             current->stray_count, sizeof *stray, compare_strays)
                                   : NULL;
    if (stray)
        return read_stray(source, stray, read, error);
    archived_entry entry = {0};
    return move_to(current, number, &entry, error) &&
           (!name || strcmp(without_dot_steps(entry.name), name) == 0 ||
            hbc_fail(error, HBC_ERROR_DATA, ARCHIVE_CHANGED)) &&
           make_room_for_entry(source, entry.place.size, read, error) &&
           read_archived_entry(current->archive, read->bytes, read->size, error);
}

static void read_member(tar_cursor *cursor, size_t index) {
    member *wanted = cursor->wanted[index];
    if (cursor->current.path != wanted->origin.archive)
        enter_archive(cursor, index);
    entry_source source = {take_entry, &cursor->current, cursor->max_memory};
    wanted->read_ahead = allocated(malloc(sizeof *wanted->read_ahead));
    *wanted->read_ahead = read_member_contents(&source, cursor->attachments, wanted);
}

static contents take_read_ahead(member *place) {
    contents taken = place->read_ahead ? *place->read_ahead : (contents){0};
    free(place->read_ahead);
    place->read_ahead = NULL;
    return taken;
}

contents take_member(tar_cursor *cursor, member *place) {
    pthread_mutex_lock(&cursor->lock);
    while (!place->read_ahead)
        read_member(cursor, cursor->next++);
    pthread_mutex_unlock(&cursor->lock);
    return take_read_ahead(place);
}

void close_cursor(tar_cursor *cursor) {
    leave_archive(cursor);
    for (size_t i = 0; i < cursor->next; i++) {
        contents left = take_read_ahead(cursor->wanted[i]);
        release_contents(&left);
    }
    free(cursor->wanted);
}
