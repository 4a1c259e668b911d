/* The container of HEIC and AVIF, which is ISO/IEC 23008-12. A file is a tree of boxes. Its `meta`
 * box lists items, such as tiles and EXIF, with their properties, their references to each other
 * and the places of their data. */
#ifndef IMAGEIO_HEIF_BOXES_H
#define IMAGEIO_HEIF_BOXES_H

#include "codecs/codecs.h"

/* Bytes that are taken from the front. Past their end they give zeros, so a parser checks once. */
typedef struct {
    const uint8_t *next; /* NULL for a box that is absent */
    size_t left;
    bool is_overrun;
} hbi_fields;

/* A big-endian number of up to 8 bytes. */
uint64_t hbi_take_number(hbi_fields *fields, int size);
hbi_fields hbi_take_fields(hbi_fields *fields, uint64_t size);
/* Takes the version and the flags with which many boxes open, and returns the version. */
int hbi_take_version(hbi_fields *fields);
bool hbi_fields_equal(hbi_fields a, hbi_fields b);
/* Whether they start with this text and its zero byte. */
bool hbi_fields_say(hbi_fields fields, const char *text);

typedef struct {
    uint32_t type;
    hbi_fields body;
    bool is_essential; /* of a property: a reader that does not know it must not show the item */
} hbi_heif_box;

static inline bool hbi_is_type(uint32_t type, const char name[4]) {
    return type == hbi_big_endian((const uint8_t *)name, 4);
}

/* False after the last, or at one that does not fit. */
bool hbi_take_box(hbi_fields *boxes, hbi_heif_box *box);
/* Returns the body of the first box at a path such as "mdia/minf". */
hbi_fields hbi_find_box(hbi_fields boxes, const char *path);

/* Items */

typedef struct hbi_heif_item {
    uint32_t id, type;
    hbi_fields content_type;     /* of a `mime` item */
    bool is_used;                /* it reaches the output, or is a preview */
    struct hbi_heif_item *alpha; /* may be NULL */
    bool is_premultiplied;

    hbi_fields associations; /* the numbers of its properties */
    int association_size;

    enum { HBI_IN_FILE, HBI_IN_META, HBI_ELSEWHERE } where;
    uint64_t base, extent_count;
    hbi_fields extents;

    /* The first sample of a track stands as an item too, with these. */
    hbi_fields sample_entry;
    uint64_t sample_size;
} hbi_heif_item;

typedef struct {
    hbi_decoder *decoder;
    int64_t size;
    hbi_blob meta, movie; /* the bodies of those boxes */
    bool has_other_boxes, is_cut_short;

    hbi_heif_item *items; /* in order of their ids */
    size_t item_count;
    hbi_heif_item *primary;
    hbi_heif_box *properties;
    size_t property_count;
    hbi_fields references, inline_data;
    int id_size;                              /* in the references */
    int index_size, offset_size, length_size; /* in an extent */
} hbi_heif_file;

/* Reads all but the items' data. Close the file even if this fails. */
bool hbi_heif_open(hbi_heif_file *file, hbi_decoder *decoder);
void hbi_heif_close(hbi_heif_file *file);
/* Fails with a message such as "bad HEIC: its data is corrupt". */
bool hbi_heif_fail(const hbi_heif_file *file, hbc_error *error, const char *cause);

/* The steps of opening. The second is for a sequence that has no still picture. */
bool hbi_heif_read_items(hbi_heif_file *file);
bool hbi_heif_read_tracks(hbi_heif_file *file);

/* These may return NULL. */
hbi_heif_item *hbi_heif_item_of(const hbi_heif_file *file, uint64_t id);
/* Finds the next item that refers to `target` in that way. `rest` starts as the references. */
hbi_heif_item *hbi_heif_next_referrer(const hbi_heif_file *file, hbi_fields *rest, const char *type,
                                      const hbi_heif_item *target);
/* Returns the ids to which the item refers in that way. */
hbi_fields hbi_heif_targets(const hbi_heif_file *file, const hbi_heif_item *item, const char *type);

/* Takes the next property from a copy of an item. */
bool hbi_heif_take_property(const hbi_heif_file *file, hbi_heif_item *rest, hbi_heif_box *property);
hbi_fields hbi_heif_property(const hbi_heif_file *file, const hbi_heif_item *item,
                             const char *type);

/* Returns how many bytes of the item's data the file holds, and says whether those are all. */
int64_t hbi_heif_data_size(const hbi_heif_file *file, const hbi_heif_item *item, bool *is_whole);
/* Replaces `data` with those bytes. */
bool hbi_heif_read_data(const hbi_heif_file *file, const hbi_heif_item *item, hbi_blob *data);

#endif
