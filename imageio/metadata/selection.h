/* Builds new metadata from the fields that some kinds allow. Whatever is not asked for is never
 * copied, so no unused bytes, unknown directory, second copy or preview can come along. */
#ifndef IMAGEIO_SELECTION_H
#define IMAGEIO_SELECTION_H

#include "io/io.h"
#include "metadata/metadata.h"

/* The reasons for which something that was wanted is left out. They can be added together. */
enum {
    HBI_OMITTED_BROKEN = 1,
    HBI_OMITTED_LARGE = 2,
    HBI_OMITTED_COORDINATES = 4, /* a text that has them */
    HBI_OMITTED_DATA = 8,        /* a text that is binary data, or has a run of base64 */
};

/* The calls that take one of these fail only if memory runs out or a file cannot be read. The
 * caller releases their results in any case, and these are empty if no field was wanted. */
typedef struct {
    unsigned kinds; /* HBI_KEEP_COPYRIGHT and the others */
    hbc_error *error;
    bool takes_any_text; /* for a first selection, from which a second is made */
    unsigned omissions;
} hbi_selection;

typedef struct {
    unsigned exif, xmp, iptc, png_text;
} hbi_omissions;

/* Replaces the metadata's EXIF, XMP, resources and PNG text with what the kinds keep of them. */
bool hbi_select_metadata(hbi_metadata *metadata, unsigned kinds, bool leaves_exif,
                         hbi_omissions *omissions, hbc_error *error);

/* Text */

/* Whether the text is fit to be copied. It is not if it has control characters or a run of base64,
 * which may be another copy of anything, or if it has coordinates that the kinds do not allow.
 * The reason is added to the omissions, so ask only about text that is wanted. */
bool hbi_may_copy_text(hbi_selection *selection, hbi_blob text);
/* Appends the text, and a zero byte. With no `charset`, text that is not UTF-8 is taken for
 * Windows-1252, which includes Latin-1. */
bool hbi_append_as_utf8(hbi_selection *selection, hbi_blob text, const char *charset,
                        hbi_blob *utf8);

/* EXIF */

typedef struct {
    uint16_t directory, tag;
    enum { HBI_NUMBERS, HBI_TEXT, HBI_TWO_TEXTS, HBI_UTF16_TEXT, HBI_CODED_TEXT } form;
    unsigned kinds; /* any of which keeps it */
} hbi_exif_rule;

/* They are in the order of their directories, and then of their tags. */
enum { HBI_EXIF_RULE_COUNT = 132 };
extern const hbi_exif_rule hbi_exif_rules[HBI_EXIF_RULE_COUNT];

/* The source is EXIF, or a whole TIFF or BigTIFF file. `place` is that of the picture's directory,
 * or 0 for the first. */
bool hbi_select_exif(hbi_selection *selection, hbi_source *source, uint64_t place, hbi_blob *exif);
/* Copies the bytes of one tag in that directory. Over `limit` of them are omitted. */
bool hbi_read_tiff_bytes(hbi_selection *selection, hbi_source *source, uint64_t place,
                         hbi_exif_tag tag, size_t limit, hbi_blob *bytes);

/* XMP */

typedef enum { HBI_XMP_SIMPLE, HBI_XMP_ALT, HBI_XMP_SEQ, HBI_XMP_BAG } hbi_xmp_form;

/* A property that comes from other metadata. */
typedef struct {
    const char *prefix, *name;
    hbi_xmp_form form;
    hbi_blob texts; /* in UTF-8, and a zero byte ends each */
} hbi_xmp_addition;

typedef struct {
    hbi_xmp_addition items[40];
    size_t count;
} hbi_xmp_additions;

/* Returns the texts of the property, for the caller to append to. */
hbi_blob *hbi_xmp_add(hbi_xmp_additions *additions, const char *prefix, const char *name,
                      hbi_xmp_form form);
void hbi_xmp_clear_additions(hbi_xmp_additions *additions);

/* An addition gives way to a property of the same name that is kept from `old`. */
bool hbi_select_xmp(hbi_selection *selection, hbi_blob old, const hbi_xmp_additions *additions,
                    hbi_blob *xmp);

/* These two return NULL unless the namespace is one whose properties are understood. */
const char *hbi_xmp_prefix_of(const char *space);
const char *hbi_xmp_space_of(const char *prefix);
/* A property that is not `at_top` is a field within one that is kept. */
bool hbi_keeps_xmp_property(unsigned kinds, const char *space, const char *name, bool at_top);

/* IPTC */

/* Gives resources that hold only an IPTC record, and adds what that says to `additions`. */
bool hbi_select_iptc(hbi_selection *selection, hbi_blob record, hbi_blob *resources,
                     hbi_xmp_additions *additions);

#endif
