/* A sequence that has no still picture is read from its `moov` box, as a video is. The first sample
 * of its first track of pictures then stands as the primary item. */
#include "codecs/heif/boxes.h"

#include <stdlib.h>

static bool place_first_sample(hbi_fields tables, hbi_heif_item *item) {
    hbi_fields short_offsets = hbi_find_box(tables, "stco"), sizes = hbi_find_box(tables, "stsz");
    hbi_fields offsets = short_offsets.next ? short_offsets : hbi_find_box(tables, "co64");
    hbi_take_fields(&offsets, 8); /* the version and the count */
    item->base = hbi_take_number(&offsets, short_offsets.next ? 4 : 8);
    hbi_take_version(&sizes);
    uint64_t size_of_all = hbi_take_number(&sizes, 4), count = hbi_take_number(&sizes, 4);
    item->sample_size = size_of_all ? size_of_all : hbi_take_number(&sizes, 4);
    item->extent_count = 1;
    return count > 0 && !offsets.is_overrun && !sizes.is_overrun;
}

static bool read_track(hbi_fields track, hbi_heif_item *item) {
    enum { FIELDS_OF_VISUAL_ENTRY = 78 };
    hbi_fields header = hbi_find_box(track, "tkhd"), tables = hbi_find_box(track, "mdia/minf/stbl");
    hbi_fields entries = hbi_find_box(tables, "stsd");
    hbi_take_fields(&entries, 8); /* the version and the count */
    hbi_heif_box entry;
    if (!hbi_take_box(&entries, &entry) ||
        (!hbi_is_type(entry.type, "av01") && !hbi_is_type(entry.type, "hvc1")))
        return false;
    hbi_take_fields(&header, hbi_take_version(&header) == 0 ? 8 : 16); /* two times */
    hbi_take_fields(&entry.body, FIELDS_OF_VISUAL_ENTRY);
    *item = (hbi_heif_item){hbi_take_number(&header, 4), entry.type, .sample_entry = entry.body};
    return place_first_sample(tables, item);
}

/* Takes the first track that is auxiliary to the one with this id. For 0 it takes the first that is
 * neither auxiliary nor a preview. */
static hbi_fields find_track(const hbi_heif_file *file, uint32_t main_id, hbi_heif_item *item) {
    hbi_fields boxes = {file->movie.bytes, file->movie.size};
    for (hbi_heif_box box; hbi_take_box(&boxes, &box);) {
        hbi_fields served = hbi_find_box(box.body, "tref/auxl");
        if (hbi_is_type(box.type, "trak") && hbi_take_number(&served, 4) == main_id &&
            !hbi_find_box(box.body, "tref/thmb").next && read_track(box.body, item))
            return box.body;
    }
    return (hbi_fields){0};
}

bool hbi_heif_read_tracks(hbi_heif_file *file) {
    file->items = calloc(2, sizeof *file->items);
    if (!file->items)
        return hbc_fail(file->decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    hbi_fields track = find_track(file, 0, &file->items[0]);
    if (!track.next)
        return true;
    file->primary = &file->items[0];
    if (find_track(file, file->primary->id, &file->items[1]).next)
        file->primary->alpha = &file->items[1];
    file->primary->is_premultiplied = hbi_find_box(track, "tref/prem").next != NULL;
    return true;
}
