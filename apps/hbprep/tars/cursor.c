/* The second pass through tars, which hands members to the threads that work on them.
 *
 * A tar is read from start to end, so a sample can take only the entries that lie between
 * those of the sample before it and the next picture. Any other is a stray: a caption that tar put
 * far from its picture, or the target of a hard link. An extra pass first copies the strays to a
 * temporary file, so that memory holds only the samples in hand. */
#include "tars.h"

#include "temporary_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define CHANGED "the archive changed during the run"
#define TOO_LARGE "it is too large to hold (--max-memory)"

void open_cursor(tar_cursor *cursor, const dataset *data) {
    const item_list *list = data->list;
    *cursor = (tar_cursor){data->settings->batch.image.max_memory, &data->attachments,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    for (const item *input = list->items; input < list->items + list->count; input++) {
        if (!input->is_member || input->state != ITEM_WAITING)
            continue;
        if (!cursor->wanted)
            cursor->wanted = allocated(calloc(list->count, sizeof *cursor->wanted));
        cursor->wanted[cursor->count++] = member_of(input);
    }
}

/* Moving through an archive */

static void close_archive(current_tar *current) {
    if (current->archive)
        close_tar(current->archive);
    current->archive = NULL;
    current->entries_read = 0;
}

static bool move_to(current_tar *current, uint32_t number, tar_entry *entry, hbc_error *error) {
    hbc_error known_damage = {0};
    if (!current->archive)
        current->archive = open_tar(current->path, &known_damage);
    bool is_there = current->archive && current->entries_read <= number;
    for (; is_there && current->entries_read <= number; current->entries_read++)
        is_there = next_tar_entry(current->archive, entry, &known_damage);
    return (is_there && entry->kind == TAR_REGULAR_FILE && entry->size >= 0) ||
           hbc_fail(error, HBC_ERROR_DATA, CHANGED);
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

/* It goes through a sample's entries in the order in which read_member does. */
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
    tar_entry entry = {0};
    if (!move_to(current, stray->entry, &entry, error))
        return false;
    if (entry.size > cursor->max_memory)
        return hbc_fail(error, HBC_ERROR_DATA, TOO_LARGE);
    stray->offset = current->copies ? ftello(current->copies) : 0;
    stray->size = entry.size;
    return copy_entry(current->archive, entry.size, &current->copies, error) &&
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

typedef struct {
    char *bytes; /* followed by a zero */
    size_t size;
} entry_bytes;

static bool make_room(entry_bytes *read, int64_t size, int64_t *room, hbc_error *error) {
    if (size > *room)
        return hbc_fail(error, HBC_ERROR_DATA, TOO_LARGE);
    *room -= size;
    *read = (entry_bytes){calloc(size + 1, 1), size};
    return read->bytes || hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}

static bool read_stray(const current_tar *current, const stray_entry *stray, int64_t *room,
                       entry_bytes *read, hbc_error *error) {
    if (stray->problem)
        return hbc_fail(error, HBC_ERROR_DATA, "%s", stray->problem);
    return make_room(read, stray->size, room, error) &&
           (pread(fileno(current->copies), read->bytes, read->size, stray->offset) == stray->size ||
            hbi_fail_temporary_file(error));
}

/* `name`, unless NULL, is what the entry had in the first pass. Release the bytes even if this
 * fails. */
static bool take_entry(tar_cursor *cursor, uint32_t number, const char *name, int64_t *room,
                       entry_bytes *read, hbc_error *error) {
    current_tar *current = &cursor->current;
    const stray_entry *stray = current->strays
                                   ? bsearch(&(stray_entry){number}, current->strays,
                                             current->stray_count, sizeof *stray, compare_strays)
                                   : NULL;
    if (stray)
        return read_stray(current, stray, room, read, error);
    tar_entry entry = {0};
    return move_to(current, number, &entry, error) &&
           (!name || strcmp(without_dot_steps(entry.name), name) == 0 ||
            hbc_fail(error, HBC_ERROR_DATA, CHANGED)) &&
           make_room(read, entry.size, room, error) &&
           read_tar_entry(current->archive, read->bytes, read->size, error);
}

static void read_sidecar(tar_cursor *cursor, const attachment *source, int64_t *room,
                         contents *held) {
    entry_bytes read = {0};
    hbc_error error = {0};
    if (take_entry(cursor, (uint32_t)source->place, NULL, room, &read, &error)) {
        hold_attachment(held, source, read.bytes, read.size);
        return;
    }
    free(read.bytes);
    note_problem(held, "cannot read %s: %s", source->path + strlen(cursor->current.path) + 1,
                 error.message);
}

static void read_member(tar_cursor *cursor, size_t index) {
    member *wanted = cursor->wanted[index];
    if (cursor->current.path != wanted->origin.archive)
        enter_archive(cursor, index);
    contents *held = wanted->read_ahead = allocated(calloc(1, sizeof *held));
    attachment_range range = attachments_of(cursor->attachments, wanted->path);
    int64_t room = cursor->max_memory;
    for (const attachment *each = range.first; each != range.end; each++)
        if (each->path && each->place < wanted->entry)
            read_sidecar(cursor, each, &room, held);
    entry_bytes picture = {0};
    hbc_error error = {0};
    if (!take_entry(cursor, wanted->entry, wanted->is_link ? NULL : name_of_member(wanted), &room,
                    &picture, &error))
        note_problem(held, "%s", error.message);
    held->bytes = picture.bytes;
    held->size = picture.size;
    for (const attachment *each = range.first; each != range.end; each++)
        if (each->path && each->place >= wanted->entry)
            read_sidecar(cursor, each, &room, held);
    hold_rows(cursor->attachments, range, NULL, held);
}

static contents take_read_ahead(member *place) {
    contents taken = place->read_ahead ? *place->read_ahead : (contents){0};
    free(place->read_ahead);
    place->read_ahead = NULL;
    return taken;
}

contents take_member(tar_cursor *cursor, const item *input) {
    member *place = member_of(input);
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
