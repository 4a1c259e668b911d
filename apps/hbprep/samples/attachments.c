#include "samples.h"

#include "temporary_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_attachment(attachment_list *list, attachment added) {
    list->items = with_room(list->items, list->count, &list->capacity, sizeof *list->items);
    list->items[list->count++] = added;
}

void attach_sidecar(attachment_list *list, const pairing *found, int64_t place) {
    const char *path = found->sidecar->path;
    add_attachment(list, (attachment){
                             .owner = found->picture->path,
                             .path = path,
                             .place = place,
                             .field_from = (uint16_t)(found->field - path),
                             .owner_stem = found->picture->stem,
                             .is_picture = found->sidecar->is_picture,
                             .follows_whole_name = found->follows_whole_name,
                         });
}

bool attach_row(attachment_list *list, const char *owner, const char *text, hbc_error *error) {
    if (!list->rows)
        list->rows = hbi_temporary_file(error);
    if (!list->rows)
        return false;
    size_t size = strlen(text);
    bool is_kept = fwrite(text, 1, size, list->rows) == size || hbi_fail_temporary_file(error);
    add_attachment(list, (attachment){owner, .place = list->rows_size, .size = (uint32_t)size});
    list->rows_size += (int64_t)size;
    return is_kept;
}

static int compare_attachments(const void *first, const void *second) {
    const attachment *a = first, *b = second;
    if (a->owner != b->owner)
        return (uintptr_t)a->owner < (uintptr_t)b->owner ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

bool finish_attachments(attachment_list *list, hbc_error *error) {
    if (list->count > 0)
        qsort(list->items, list->count, sizeof *list->items, compare_attachments);
    return !list->rows || (fflush(list->rows) == 0 && !ferror(list->rows)) ||
           hbi_fail_temporary_file(error);
}

void free_attachments(attachment_list *list) {
    if (list->rows)
        fclose(list->rows);
    json_decref(list->labels);
    list_free(&list->label_names);
    free(list->items);
}

attachment_range attachments_of(const attachment_list *list, const char *owner) {
    if (list->count == 0)
        return (attachment_range){0};
    size_t first = lower_bound(&(attachment){owner}, list->items, list->count, sizeof *list->items,
                               compare_attachments);
    size_t end = first;
    while (end < list->count && list->items[end].owner == owner)
        end++;
    return (attachment_range){list->items + first, list->items + end};
}

void hold_attachment(contents *held, const attachment *source, char *bytes, size_t size) {
    sidecar_file *added = add_sidecar(held, source->path + source->field_from, bytes, size);
    added->path = source->path;
    added->is_picture = source->is_picture;
    added->follows_whole_name = source->follows_whole_name;
    size_t stem = source->owner_stem, whole_stem = length_without_extension(source->owner);
    if (stem < whole_stem && !held->role)
        held->role = allocated(strndup(source->owner + stem + 1, whole_stem - stem - 1));
}

string_list read_rows(const attachment_list *list, attachment_range range, contents *held) {
    string_list rows = {0};
    for (const attachment *each = range.first; each != range.end; each++) {
        if (each->path)
            continue;
        char *text = allocated(calloc(each->size + 1UL, 1));
        if (pread(fileno(list->rows), text, each->size, each->place) == each->size)
            list_add(&rows, "%s", text);
        else
            note_problem(held, "cannot read its row back from a temporary file");
        free(text);
    }
    return rows;
}
