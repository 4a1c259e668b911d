/* Gathers a member's bytes and those of its sidecars, however its archive is read. */
#include "archives.h"

#include <stdlib.h>

bool make_room_for_entry(entry_source *source, int64_t size, entry_bytes *read, hbc_error *error) {
    if (size > source->room)
        return hbc_fail(error, HBC_ERROR_DATA, ENTRY_TOO_LARGE);
    source->room -= size;
    *read = (entry_bytes){calloc(size + 1, 1), size};
    return read->bytes || hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}

static void read_sidecar(entry_source *source, const member *owner, const attachment *sidecar,
                         contents *held) {
    entry_bytes read = {0};
    hbc_error error = {0};
    if (source->take(source, (uint32_t)sidecar->place, NULL, &read, &error)) {
        hold_attachment(held, sidecar, read.bytes, read.size);
        return;
    }
    free(read.bytes);
    note_problem(held, "cannot read %s: %s", sidecar->path + strlen(owner->origin.archive) + 1,
                 error.message);
}

contents read_member_contents(entry_source *source, const attachment_list *attachments,
                              const member *wanted) {
    contents held = {0};
    attachment_range range = attachments_of(attachments, wanted->path);
    for (const attachment *each = range.first; each != range.end; each++)
        if (each->path && each->place < wanted->entry)
            read_sidecar(source, wanted, each, &held);
    entry_bytes picture = {0};
    hbc_error error = {0};
    if (!source->take(source, wanted->entry, wanted->is_link ? NULL : name_of_member(wanted),
                      &picture, &error))
        note_problem(&held, "%s", error.message);
    held.bytes = picture.bytes;
    held.size = picture.size;
    for (const attachment *each = range.first; each != range.end; each++)
        if (each->path && each->place >= wanted->entry)
            read_sidecar(source, wanted, each, &held);
    hold_rows(attachments, range, wanted->archive->fields, &held);
    return held;
}
