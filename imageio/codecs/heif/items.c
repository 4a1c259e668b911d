/* The items of the `meta` box. `iinf` lists them, `iloc` places their data, `ipma` gives them
 * properties from `ipco`, and `iref` links them. Each item keeps views of its parts of those. */
#include "codecs/heif/boxes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The largest grid has 65536 tiles, and as many of alpha. */
enum { MOST_ITEMS = 1 << 18, MOST_EXTENTS = 1 << 20 };

static int compare_ids(const void *a, const void *b) {
    uint32_t first = ((const hbi_heif_item *)a)->id, second = ((const hbi_heif_item *)b)->id;
    return (first > second) - (first < second);
}

hbi_heif_item *hbi_heif_item_of(const hbi_heif_file *file, uint64_t id) {
    hbi_heif_item key = {(uint32_t)id};
    return bsearch(&key, file->items, file->item_count, sizeof key, compare_ids);
}

static bool take_reference(const hbi_heif_file *file, hbi_fields *rest, const char *type,
                           uint64_t *from, hbi_fields *targets) {
    for (hbi_heif_box box; hbi_take_box(rest, &box);)
        if (hbi_is_type(box.type, type)) {
            *from = hbi_take_number(&box.body, file->id_size);
            *targets = hbi_take_fields(&box.body, hbi_take_number(&box.body, 2) * file->id_size);
            return true;
        }
    return false;
}

/* Reading the tables. Each of the `read` functions returns whether its box makes sense. */

static size_t count_boxes(hbi_fields boxes) {
    size_t count = 0;
    for (hbi_heif_box box; count < MOST_ITEMS && hbi_take_box(&boxes, &box);)
        count++;
    return count;
}

static hbi_heif_item item_of_entry(hbi_fields entry) {
    hbi_heif_item item = {.where = HBI_ELSEWHERE};
    item.id = hbi_take_number(&entry, hbi_take_version(&entry) < 3 ? 2 : 4);
    hbi_take_number(&entry, 2); /* its protection */
    item.type = hbi_take_number(&entry, 4);
    while (hbi_take_number(&entry, 1) != 0) { /* its name */
    }
    item.content_type = entry;
    return item;
}

static void list_items(hbi_heif_file *file, hbi_fields entries, hbi_fields properties) {
    hbi_heif_box entry;
    for (size_t i = 0; i < file->item_count && hbi_take_box(&entries, &entry); i++)
        file->items[i] = item_of_entry(entry.body);
    qsort(file->items, file->item_count, sizeof *file->items, compare_ids);
    for (size_t i = 0; i < file->property_count; i++)
        hbi_take_box(&properties, &file->properties[i]);
}

static bool read_locations(hbi_heif_file *file, hbi_fields table) {
    int version = hbi_take_version(&table), sizes = (int)hbi_take_number(&table, 2);
    int id_size = version < 2 ? 2 : 4, base_size = sizes >> 4 & 15;
    file->offset_size = sizes >> 12;
    file->length_size = sizes >> 8 & 15;
    file->index_size = version > 0 ? sizes & 15 : 0;
    int extent_size = file->index_size + file->offset_size + file->length_size;
    uint64_t extents = 0;
    for (uint64_t left = hbi_take_number(&table, id_size); left > 0 && !table.is_overrun; left--) {
        hbi_heif_item unlisted, *item = hbi_heif_item_of(file, hbi_take_number(&table, id_size));
        item = item ? item : &unlisted;
        uint64_t method = version > 0 ? hbi_take_number(&table, 2) & 15 : HBI_IN_FILE;
        bool is_in_other_file = hbi_take_number(&table, 2) != 0;
        item->where = is_in_other_file ? HBI_ELSEWHERE : MIN(method, HBI_ELSEWHERE);
        item->base = hbi_take_number(&table, base_size);
        item->extent_count = hbi_take_number(&table, 2);
        item->extents = hbi_take_fields(&table, item->extent_count * extent_size);
        extents += item->extent_count;
    }
    return !table.is_overrun && extents <= MOST_EXTENTS;
}

static bool read_associations(hbi_heif_file *file, hbi_fields table) {
    int id_size = hbi_take_number(&table, 1) == 0 ? 2 : 4;
    int size = hbi_take_number(&table, 3) & 1 ? 2 : 1;
    for (uint64_t left = hbi_take_number(&table, 4); left > 0 && !table.is_overrun; left--) {
        hbi_heif_item *item = hbi_heif_item_of(file, hbi_take_number(&table, id_size));
        hbi_fields numbers = hbi_take_fields(&table, hbi_take_number(&table, 1) * size);
        if (item) {
            item->associations = numbers;
            item->association_size = size;
        }
    }
    return !table.is_overrun;
}

static bool read_tables(hbi_heif_file *file, hbi_fields boxes) {
    hbi_fields tables = hbi_find_box(boxes, "iprp");
    for (hbi_heif_box box; hbi_take_box(&tables, &box);)
        if (hbi_is_type(box.type, "ipma") && !read_associations(file, box.body))
            return false;
    file->inline_data = hbi_find_box(boxes, "idat");
    file->references = hbi_find_box(boxes, "iref");
    file->id_size = hbi_take_version(&file->references) == 0 ? 2 : 4;
    return read_locations(file, hbi_find_box(boxes, "iloc"));
}

static bool is_alpha(const hbi_heif_file *file, const hbi_heif_item *item) {
    hbi_fields kind = hbi_heif_property(file, item, "auxC");
    hbi_take_version(&kind);
    return hbi_fields_say(kind, "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha") ||
           hbi_fields_say(kind, "urn:mpeg:hevc:2015:auxid:1");
}

static void give_alpha(const hbi_heif_file *file, hbi_heif_item *alpha, hbi_fields ids) {
    while (ids.left > 0) {
        hbi_heif_item *item = hbi_heif_item_of(file, hbi_take_number(&ids, file->id_size));
        if (item && !item->alpha)
            item->alpha = alpha;
    }
}

/* Every tile may have an alpha of its own, so a search for each would take too long. */
static void link_alphas(const hbi_heif_file *file) {
    hbi_fields rest = file->references, targets;
    for (uint64_t from; take_reference(file, &rest, "auxl", &from, &targets);) {
        hbi_heif_item *item = hbi_heif_item_of(file, from);
        if (item && is_alpha(file, item))
            give_alpha(file, item, targets);
    }
    rest = file->references;
    for (uint64_t from; take_reference(file, &rest, "prem", &from, &targets);) {
        hbi_heif_item *item = hbi_heif_item_of(file, from);
        if (item)
            item->is_premultiplied = true;
    }
}

bool hbi_heif_read_items(hbi_heif_file *file) {
    hbi_decoder *decoder = file->decoder;
    hbi_fields boxes = {file->meta.bytes, file->meta.size};
    hbi_take_version(&boxes);
    hbi_fields primary = hbi_find_box(boxes, "pitm"), entries = hbi_find_box(boxes, "iinf");
    hbi_fields properties = hbi_find_box(boxes, "iprp/ipco");
    if (!primary.next)
        return true;
    hbi_take_number(&entries, hbi_take_version(&entries) == 0 ? 2 : 4);
    file->item_count = count_boxes(entries);
    file->property_count = count_boxes(properties);
    file->items = calloc(file->item_count + 1, sizeof *file->items);
    file->properties = calloc(file->property_count + 1, sizeof *file->properties);
    if (!file->items || !file->properties)
        return hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    list_items(file, entries, properties);
    int id_size = hbi_take_version(&primary) == 0 ? 2 : 4;
    file->primary = hbi_heif_item_of(file, hbi_take_number(&primary, id_size));
    if (!file->primary || !read_tables(file, boxes))
        return hbi_heif_fail(file, decoder->error, "its headers are corrupt");
    link_alphas(file);
    return true;
}

/* References */

hbi_fields hbi_heif_targets(const hbi_heif_file *file, const hbi_heif_item *item,
                            const char *type) {
    hbi_fields rest = file->references, targets;
    for (uint64_t from; take_reference(file, &rest, type, &from, &targets);)
        if (from == item->id)
            return targets;
    return (hbi_fields){0};
}

hbi_heif_item *hbi_heif_next_referrer(const hbi_heif_file *file, hbi_fields *rest, const char *type,
                                      const hbi_heif_item *target) {
    hbi_fields targets;
    for (uint64_t from; take_reference(file, rest, type, &from, &targets);)
        while (targets.left > 0)
            if (hbi_take_number(&targets, file->id_size) == target->id &&
                hbi_heif_item_of(file, from))
                return hbi_heif_item_of(file, from);
    return NULL;
}

/* Properties */

/* They are numbered from 1. The top bit of a number marks one that is essential. */
bool hbi_heif_take_property(const hbi_heif_file *file, hbi_heif_item *rest,
                            hbi_heif_box *property) {
    while (rest->associations.left > 0) {
        uint64_t mask = rest->association_size == 1 ? INT8_MAX : INT16_MAX;
        uint64_t entry = hbi_take_number(&rest->associations, rest->association_size);
        uint64_t number = entry & mask;
        if (number >= 1 && number <= file->property_count) {
            *property = file->properties[number - 1];
            property->is_essential = entry > mask;
            return true;
        }
    }
    return hbi_take_box(&rest->sample_entry, property);
}

hbi_fields hbi_heif_property(const hbi_heif_file *file, const hbi_heif_item *item,
                             const char *type) {
    hbi_heif_item rest = *item;
    for (hbi_heif_box property; hbi_heif_take_property(file, &rest, &property);)
        if (hbi_is_type(property.type, type))
            return property.body;
    return (hbi_fields){0};
}

/* Data */

/* Gives the part of the next extent that is there, and returns whether that is all of it. A length
 * of 0 means all the rest. */
static bool take_extent(const hbi_heif_file *file, hbi_heif_item *rest, hbc_span *extent) {
    uint64_t room = rest->where == HBI_IN_FILE   ? (uint64_t)file->size
                    : rest->where == HBI_IN_META ? file->inline_data.left
                                                 : 0;
    hbi_take_number(&rest->extents, file->index_size);
    uint64_t offset = hbi_take_number(&rest->extents, file->offset_size);
    uint64_t length = hbi_take_number(&rest->extents, file->length_size) + rest->sample_size;
    uint64_t start = MIN(MIN(rest->base, room) + MIN(offset, room), room);
    *extent = (hbc_span){(int64_t)start, (int64_t)MIN(length ? length : room, room - start)};
    rest->extent_count--;
    return extent->count > 0 && length <= room - start;
}

int64_t hbi_heif_data_size(const hbi_heif_file *file, const hbi_heif_item *item, bool *is_whole) {
    int64_t size = 0;
    *is_whole = true;
    for (hbi_heif_item rest = *item; *is_whole && rest.extent_count > 0;) {
        hbc_span extent;
        *is_whole = take_extent(file, &rest, &extent);
        size += extent.count;
    }
    return size;
}

static bool read_extent(const hbi_heif_file *file, const hbi_heif_item *item, hbc_span extent,
                        uint8_t *bytes) {
    hbi_decoder *decoder = file->decoder;
    if (item->where == HBI_IN_META) {
        memcpy(bytes, file->inline_data.next + extent.first, extent.count);
        return true;
    }
    return hbi_source_read_at(decoder->source, extent.first, bytes, extent.count, decoder->error) ==
               (size_t)extent.count ||
           hbc_fail(decoder->error, HBC_ERROR_DATA, HBI_TRUNCATED);
}

bool hbi_heif_read_data(const hbi_heif_file *file, const hbi_heif_item *item, hbi_blob *data) {
    hbi_decoder *decoder = file->decoder;
    bool is_whole;
    int64_t size = hbi_heif_data_size(file, item, &is_whole);
    hbi_blob_clear(data);
    if (size > MIN(file->size, INT32_MAX))
        return hbi_heif_fail(file, decoder->error, "one of its items is too large");
    if (!hbi_check_memory("reading its data", size, decoder->options, decoder->error))
        return false;
    data->bytes = malloc(size + 1);
    if (!data->bytes)
        return hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    for (hbi_heif_item rest = *item; data->size < (size_t)size;) {
        hbc_span extent;
        take_extent(file, &rest, &extent);
        if (!read_extent(file, item, extent, data->bytes + data->size))
            return false;
        data->size += extent.count;
    }
    return true;
}
