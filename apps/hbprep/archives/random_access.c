/* Fetches members in any order. The first pass noted where each entry lies, and in a zip or a plain
 * tar that is enough.
 *
 * A compressed tar can be read only from its start. So before a shuffled run, one more pass through
 * each such tar copies the entries that this part needs to the spool. That file has no name, and
 * lies in the output folder, since /tmp is often small or in memory. */
#include "archives.h"

#include "atomic_file.h"
#include "temporary_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

static bool is_as_listed(const input_archive *source, const struct stat *now) {
    const struct stat *then = &source->status;
    return now->st_size == then->st_size && now->st_mtim.tv_sec == then->st_mtim.tv_sec &&
           now->st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

/* The spool */

typedef struct {
    const dataset *data;
    int file;
    _Atomic int64_t size;
    atomic_int failure; /* an errno */
} spooling;

/* Returns whether it has to be copied. One that is too large will fail without being read. */
static bool ask_for_entry(const dataset *data, entry_place *place) {
    if (place->kind == PLACE_NONE && place->size <= data->settings->batch.image.max_memory)
        place->kind = PLACE_TO_SPOOL;
    return place->kind == PLACE_TO_SPOOL;
}

static bool ask_for_entries(const dataset *data) {
    bool needs_spool = false;
    for (const item *input = data->list->items; input < data->list->items + data->list->count;
         input++) {
        if (!input->is_member || input->state != ITEM_WAITING ||
            !member_of(input)->archive->is_random_access)
            continue;
        entry_place *places = member_of(input)->archive->places;
        needs_spool |= ask_for_entry(data, &places[member_of(input)->entry]);
        attachment_range range = attachments_of(&data->attachments, input->path);
        for (const attachment *each = range.first; each != range.end; each++)
            needs_spool |= each->path && ask_for_entry(data, &places[each->place]);
    }
    return needs_spool;
}

/* An entry that cannot be read stays as it is, and fails its sample later. */
static void spool_entry(spooling *all, archive_reader *reader, entry_place *place) {
    int64_t offset = atomic_fetch_add(&all->size, place->size);
    char block[1 << 16];
    for (int64_t done = 0, count = 0; done < place->size; done += count) {
        count = MIN(place->size - done, (int64_t)sizeof block);
        if (!read_archived_entry(reader, block, count, &(hbc_error){0}))
            return;
        if (!write_range(all->file, offset + done, block, count)) {
            all->failure = errno;
            return;
        }
    }
    *place = (entry_place){PLACE_IN_SPOOL, offset, place->size};
}

static bool spool_archive(void *shared, size_t index, int thread) {
    (void)thread;
    spooling *all = shared;
    input_archive *source = &all->data->archives[index];
    size_t end = source->place_count;
    while (end > 0 && source->places[end - 1].kind != PLACE_TO_SPOOL)
        end--;
    hbc_error known_damage = {0};
    archive_reader *reader = end > 0 ? open_archive_reader(source->path, &known_damage) : NULL;
    archived_entry entry;
    for (size_t i = 0; reader && i < end && all->failure == 0 &&
                       next_archived_entry(reader, &entry, &known_damage);
         i++)
        if (source->places[i].kind == PLACE_TO_SPOOL && source->places[i].size == entry.place.size)
            spool_entry(all, reader, &source->places[i]);
    if (reader)
        close_archive_reader(reader);
    advance(all->data->console, true);
    return all->failure == 0;
}

bool fill_spool(entry_spool *spool, const dataset *data, const char *folder, hbc_error *error) {
    if (!ask_for_entries(data))
        return true;
    spool->file = hbi_nameless_file(folder, HBI_OWN_FILE_PREFIX "spool-");
    spooling all = {data, spool->file ? fileno(spool->file) : -1,
                    .failure = spool->file ? 0 : errno};
    begin_stage(data->console, STAGE_CHECKING, data->archive_count);
    run_in_parallel(spool_archive, &all, data->archive_count, data->settings->batch.threads);
    return all.failure == 0 || hbc_fail(error, HBC_ERROR_SYSTEM,
                                        "--shuffle has to unpack compressed tars for the time of "
                                        "the run, and cannot in %s: %s",
                                        folder, strerror(all.failure));
}

void close_spool(entry_spool *spool) {
    if (spool->file)
        fclose(spool->file);
}

/* Fetching */

typedef struct {
    const input_archive *archive;
    const entry_spool *spool;
    int file;
} fetcher;

static bool read_bytes_at(int file, entry_place place, char *bytes, hbc_error *error) {
    if (read_range_into(file, place.offset, bytes, place.size))
        return true;
    return errno == ENODATA ? hbc_fail(error, HBC_ERROR_DATA, "the tar is damaged: it is cut short")
                            : hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
}

static bool fetch_entry(entry_source *source, uint32_t number, const char *name, entry_bytes *read,
                        hbc_error *error) {
    (void)name;
    const fetcher *own = source->user;
    entry_place place = own->archive->places[number];
    if (!make_room_for_entry(source, place.size, read, error))
        return false;
    switch (place.kind) {
    case PLACE_IN_ZIP: return read_zip_entry_at(own->file, place, read->bytes, error);
    case PLACE_IN_TAR: return read_bytes_at(own->file, place, read->bytes, error);
    case PLACE_IN_SPOOL: return read_bytes_at(fileno(own->spool->file), place, read->bytes, error);
    default:
        return hbc_fail(error, HBC_ERROR_DATA, "the tar is damaged, and it cannot be unpacked");
    }
}

/* The archive is opened for each member, since a run may have more archives than it can keep open.
 */
contents fetch_member(const dataset *data, const entry_spool *spool, const member *wanted) {
    fetcher own = {wanted->archive, spool,
                   open(wanted->archive->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    contents held = {0};
    if (own.file < 0) {
        note_problem(&held, "cannot open its archive: %s", strerror(errno));
        return held;
    }
    entry_source source = {fetch_entry, &own, data->settings->batch.image.max_memory};
    struct stat status;
    if (fstat(own.file, &status) == 0 && is_as_listed(own.archive, &status))
        held = read_member_contents(&source, &data->attachments, wanted);
    else
        note_problem(&held, ARCHIVE_CHANGED);
    close(own.file);
    return held;
}
