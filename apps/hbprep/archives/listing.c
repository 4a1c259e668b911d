/* The first pass through an archive, which notes the name, the format and the scope of each member.
 *
 * Unlike a folder, an archive may hold one name many times, and each time it is another sample. So
 * pairing works within scopes. Members share one scope until a picture's name comes again, and that
 * picture then gets a new one, together with its neighbours of the same key:
 *
 *     a.jpg a.txt b.jpg b.txt   a.txt a.jpg   c.jpg
 *     0     0     0     0       1     1       0       */
#include "archives.h"

#include "atomic_file.h"
#include "hidden_folders.h"
#include "temporary_file.h"

#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct {
    const prep_settings *settings;
    input_archive *source;
    item_list *list;
    pthread_mutex_t *lock;
    archive_reader *archive;
    archive_listing found;

    void *by_name; /* a tree of seen_name, for the current one of several joined archives */
    uint32_t joint, scope_count, usual_scope;
    size_t first_neighbour; /* of the last member; those have one key, and no name twice */
} lister;

typedef struct {
    const char *name;
    size_t member; /* the last of that name */
} seen_name;

const char *name_of_member(const member *place) {
    return place->path + strlen(place->origin.archive) + 1;
}

const char *without_dot_steps(const char *name) {
    while (strncmp(name, "./", 2) == 0)
        name += 2;
    return name;
}

bool copy_entry(archive_reader *archive, int64_t size, FILE **copy, hbc_error *error) {
    if (!*copy)
        *copy = hbi_temporary_file(error);
    bool flowing = *copy != NULL;
    char block[1 << 15];
    for (size_t count = 0; flowing && size > 0; size -= (int64_t)count) {
        count = MIN((size_t)size, sizeof block);
        flowing = read_archived_entry(archive, block, count, error) &&
                  (fwrite(block, 1, count, *copy) == count || hbi_fail_temporary_file(error));
    }
    return flowing;
}

/* Names */

static bool has_step_starting(const char *name, const char *start) {
    for (const char *step = name; step; step = strchr(step, '/') ? strchr(step, '/') + 1 : NULL)
        if (strncmp(step, start, strlen(start)) == 0)
            return true;
    return false;
}

/* No link is ever made, so a name that passes stays below the output folder. A pattern
 * can make a folder of the stem. */
static bool check_name(const char *name, hbc_error *error) {
    const char *base = basename(name);
    bool stem_steps_up = length_without_extension(base) == 2 && strncmp(base, "..", 2) == 0;
    if (*name == '/' || has_step_starting(name, "../") || stem_steps_up)
        return hbc_fail(error, HBC_ERROR_DATA, "its name leads outside the archive");
    return !has_step_starting(name, HBI_OWN_FILE_PREFIX) ||
           hbc_fail(error, HBC_ERROR_DATA, "its name is one that hbimage keeps for itself");
}

void add_unless_last(string_list *list, const char *text, size_t length) {
    const char *last = list->count > 0 ? list->items[list->count - 1] : "";
    if (strlen(last) != length || strncmp(last, text, length) != 0)
        list_add(list, "%.*s", (int)length, text);
}

/* Notes the outermost hidden folder of the name, if it has one. */
static bool lies_hidden(lister *own, const char *name) {
    for (const char *step = name, *slash = NULL;
         !own->settings->batch.walks_hidden && (slash = strchr(step, '/')); step = slash + 1) {
        if (is_hidden_folder(step, slash - step)) {
            add_unless_last(&own->found.hidden_folders, name, slash - name);
            return true;
        }
    }
    return false;
}

static int compare_seen(const void *first, const void *second) {
    return strcmp(((const seen_name *)first)->name, ((const seen_name *)second)->name);
}

static seen_name *last_named(const lister *own, const char *name) {
    seen_name **found = tfind(&(seen_name){name}, &own->by_name, compare_seen);
    return found ? *found : NULL;
}

/* Scopes */

static bool have_one_key(const listed_member *first, const listed_member *second) {
    size_t length = key_length(first->place->path);
    return key_length(second->place->path) == length &&
           strncmp(first->place->path, second->place->path, length) == 0;
}

static void start_joint(lister *own, uint32_t joint) {
    tdestroy(own->by_name, free);
    own->by_name = NULL;
    own->joint = joint;
    own->usual_scope = ++own->scope_count;
    own->first_neighbour = own->found.count;
}

/* Decides the scope of the member that was added last. */
static void settle_scope(lister *own) {
    size_t index = own->found.count - 1;
    listed_member *members = own->found.members, *added = &members[index];
    seen_name *seen = last_named(own, name_of_member(added->place));
    bool is_neighbour = index > own->first_neighbour && have_one_key(added - 1, added) &&
                        !(seen && seen->member >= own->first_neighbour);
    if (!is_neighbour)
        own->first_neighbour = index;
    added->scope = is_neighbour ? added[-1].scope : own->usual_scope;
    if (seen && added->is_picture && added->scope == own->usual_scope) {
        own->scope_count++;
        for (size_t i = own->first_neighbour; i <= index; i++)
            members[i].scope = own->scope_count;
    }
    if (!seen) {
        seen = allocated(malloc(sizeof *seen));
        seen->name = name_of_member(added->place);
        allocated(tsearch(seen, &own->by_name, compare_seen));
    }
    seen->member = index;
}

/* Members */

static member *keep_member(item_list *list, const char *path) {
    member *kept = keep_bytes(list, sizeof *kept + strlen(path) + 1, _Alignof(member));
    *kept = (member){0};
    stpcpy(kept->path, path);
    return kept;
}

static listed_member *add_member(lister *own, const char *name, uint32_t entry) {
    archive_listing *found = &own->found;
    found->members =
        with_room(found->members, found->count, &found->capacity, sizeof *found->members);
    char *path = formatted("%s/%s", own->source->path, name);
    pthread_mutex_lock(own->lock);
    member *place = keep_member(own->list, path);
    pthread_mutex_unlock(own->lock);
    free(path);
    place->origin.archive = own->source->path;
    place->archive = own->source;
    place->entry = entry;
    found->members[found->count] = (listed_member){place};
    return &found->members[found->count++];
}

/* tar stores the bytes of a file once, and its other names as hard links. */
static bool follow_link(const lister *own, const char *target, listed_member *link,
                        hbc_error *error) {
    const seen_name *seen = last_named(own, without_dot_steps(target));
    if (!seen)
        return hbc_fail(error, HBC_ERROR_DATA, "it is a hard link to %s, which is left out",
                        target);
    const listed_member *original = &own->found.members[seen->member];
    link->place->entry = original->place->entry;
    link->place->original = original->place->original;
    link->place->is_link = true;
    link->format = original->format;
    return !original->problem || hbc_fail(error, HBC_ERROR_DATA, "%s", original->problem);
}

static bool copy_table(lister *own, int64_t size, hbc_error *error) {
    archive_listing *found = &own->found;
    int64_t offset = found->copies ? ftello(found->copies) : 0;
    if (!copy_entry(own->archive, size, &found->copies, error))
        return false;
    found->tables =
        allocated(reallocarray(found->tables, found->table_count + 1, sizeof *found->tables));
    found->tables[found->table_count++] = (listed_table){found->count - 1, offset, size};
    return true;
}

typedef struct {
    archive_reader *archive;
    int64_t left;
} entry_rest;

static ssize_t read_rest(void *cookie, char *bytes, size_t size) {
    entry_rest *rest = cookie;
    size = MIN(size, (size_t)rest->left);
    rest->left -= (int64_t)size;
    return size == 0 || read_archived_entry(rest->archive, bytes, size, &(hbc_error){0})
               ? (ssize_t)size
               : -1;
}

/* `start` has the bytes that were read already. */
static hbi_size probe_entry(const lister *own, hbi_input start, int64_t size) {
    entry_rest rest = {own->archive, size - (int64_t)start.size};
    start.stream = allocated(fopencookie(&rest, "r", (cookie_io_functions_t){.read = read_rest}));
    hbi_header header;
    bool is_sound = hbi_probe(&start, &own->settings->batch.image, &header, &(hbc_error){0});
    fclose(start.stream);
    return is_sound ? (hbi_size){header.width, header.height} : (hbi_size){0};
}

static bool examine(lister *own, const archived_entry *entry, listed_member *added,
                    hbc_error *error) {
    if (entry->kind == ENTRY_HARD_LINK)
        return follow_link(own, entry->target, added, error);
    if (entry->kind == ENTRY_ENCRYPTED)
        return hbc_fail(error, HBC_ERROR_DATA, "it is encrypted; unpack the zip with its password");
    if (entry->kind != ENTRY_FILE || entry->place.size < 0)
        return hbc_fail(error, HBC_ERROR_DATA, "it is a link or a device, not a regular file");
    const string_list *fields = own->source->fields;
    if (is_metadata_table(entry->name) && (!fields || fields->count > 0))
        return copy_table(own, entry->place.size, error);
    char bytes[HBI_SIGNATURE_SIZE];
    hbi_input signature = {.bytes = bytes, .size = MIN((size_t)entry->place.size, sizeof bytes)};
    if (!read_archived_entry(own->archive, bytes, signature.size, error))
        return false;
    added->format = hbi_format_of_file(entry->name, bytes, signature.size);
    if (filters_by_size(own->settings) && hbi_check_readable(added->format, &(hbc_error){0}))
        added->place->original = probe_entry(own, signature, entry->place.size);
    return true;
}

static void note_place(input_archive *source, entry_place place) {
    source->places =
        with_room(source->places, source->place_count, &source->place_capacity, sizeof place);
    source->places[source->place_count++] = place;
}

static void take_entry(lister *own, const archived_entry *entry, uint32_t number) {
    const char *name = without_dot_steps(entry->name);
    hbi_medium medium = own->settings->batch.medium;
    if (strlen(name) >= PATH_MAX) {
        hbc_fail(&own->found.damage, HBC_ERROR_DATA, "a member's name has %d bytes or more",
                 PATH_MAX);
        return;
    }
    if (lies_hidden(own, name) || is_macos_metadata(name))
        return;
    if (is_excluded(&own->settings->batch, name, entry->kind == ENTRY_FOLDER)) {
        own->found.excluded_count += entry->kind != ENTRY_FOLDER;
        return;
    }
    if (entry->kind == ENTRY_FOLDER) {
        if (*name && check_name(name, &(hbc_error){0}))
            add_unless_last(&own->found.folders, name, strlen(name));
        return;
    }
    listed_member *added = add_member(own, name, number);
    hbc_error error = {0};
    if (!check_name(name, &error) || !examine(own, entry, added, &error))
        added->problem = formatted("%s", error.message);
    added->is_picture = is_named_like(medium, name) ||
                        hbi_check_readable_as(medium, added->format, &(hbc_error){0});
    settle_scope(own);
}

/* A checksum covers many members, and does not say which of them is wrong. */
static void distrust_members(archive_listing *found) {
    for (size_t i = 0; i < found->count; i++)
        if (!found->members[i].problem)
            found->members[i].problem = formatted("its tar is corrupt, so it may be too");
}

archive_listing list_archive(const dataset *data, input_archive *source, pthread_mutex_t *lock) {
    lister own = {data->settings, source, data->list, lock};
    bool is_zip = is_zip_file(source->path);
    source->fields = is_zip ? &data->settings->sidecar_fields : NULL;
    source->is_random_access = reads_shuffled(data->settings) || is_zip;
    stat(source->path, &source->status);
    own.archive = open_archive_reader(source->path, &own.found.damage);
    if (!own.archive)
        return own.found;
    archived_entry entry;
    for (uint32_t number = 0; next_archived_entry(own.archive, &entry, &own.found.damage);
         number++) {
        if (entry.joint != own.joint)
            start_joint(&own, entry.joint);
        if (source->is_random_access)
            note_place(source, entry.place);
        take_entry(&own, &entry, number);
    }
    if (is_archive_corrupt(own.archive))
        distrust_members(&own.found);
    close_archive_reader(own.archive);
    tdestroy(own.by_name, free);
    list_sort(&own.found.hidden_folders);
    return own.found;
}

void free_listing(archive_listing *listing) {
    for (size_t i = 0; i < listing->count; i++)
        free(listing->members[i].problem);
    free(listing->members);
    free(listing->tables);
    list_free(&listing->folders);
    list_free(&listing->hidden_folders);
    if (listing->copies)
        fclose(listing->copies);
}
