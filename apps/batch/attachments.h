/* What goes with each sample: where its companions are, and its rows of metadata tables. It holds
 * names and places only, so the bytes are read when the sample's turn comes. */
#ifndef BATCH_ATTACHMENTS_H
#define BATCH_ATTACHMENTS_H

#include "contents.h"
#include "pairing.h"

typedef struct {
    const char *owner; /* the very pointer that is its item's path */
    const char *path;  /* NULL for a row */
    int64_t place;     /* the number of an archive's entry, or a row's offset; it gives the order */
    uint32_t size;     /* of a row */
    uint16_t field_from, owner_stem;
    bool is_picture, follows_whole_name;
} attachment;

/* Starts from {0}. */
typedef struct {
    attachment *items;
    size_t count, capacity;
    FILE *rows; /* a temporary file; may be NULL */
    int64_t rows_size;
    size_t labelling_tables; /* the count of those with a column of labels */
    json_t *labels;          /* its keys are all the labels of those; may be NULL */
    string_list label_names; /* the same, sorted, unless all are numbers: see settle_classes */
} attachment_list;

typedef struct {
    const attachment *first, *end;
} attachment_range;

void attach_companion(attachment_list *list, const pairing *found, int64_t place);
/* The text is an object of JSON. */
bool attach_row(attachment_list *list, const char *owner, const char *text, hbc_error *error);
/* Once all are in. Threads may then share the list. */
bool finish_attachments(attachment_list *list, hbc_error *error);
void free_attachments(attachment_list *list);

attachment_range attachments_of(const attachment_list *list, const char *owner);
/* Adds it as a companion, and takes the bytes. */
void hold_attachment(contents *held, const attachment *source, char *bytes, size_t size);
/* The text of each row among the range. */
string_list read_rows(const attachment_list *list, attachment_range range, contents *held);

#endif
