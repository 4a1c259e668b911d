/* The metadata.jsonl and metadata.csv of Hugging Face's ImageFolder. Each row names a picture in
 * its `file_name`, from the table's folder. */
#ifndef BATCH_METADATA_TABLES_H
#define BATCH_METADATA_TABLES_H

#include "attachments.h"
#include "console.h"

extern const char *const table_names[2];

bool is_metadata_table(const char *path);

typedef enum {
    TABLE_AMONG_INPUTS, /* a walk or an archive has it, so all its rows should name inputs */
    TABLE_BESIDE,       /* files that were named, which may be only some of those that it names */
    TABLE_ABOVE,        /* the inputs, so it may have nothing to do with them */
} table_place;

typedef struct {
    const char *path;
    FILE *stream;       /* at its start, and seekable */
    paired_name *names; /* sorted, of all that its rows may name */
    size_t name_count;
    console *screen; /* hears of rows that name no picture */
    table_place place;
    /* Both NULL, unless the paths of the inputs start below the table's folder. From within train,
     * a row's "train/" stands for "" or "./". */
    const char *row_prefix, *input_prefix;
} metadata_table;

/* Before pairing. Attaches each row to its picture, and returns whether any was. After a bad row it
 * sets `error` and goes on. A table with no file_name is of another kind, and is left alone. */
bool attach_table(const metadata_table *table, attachment_list *list, hbc_error *error);

/* After its other companions. The sample's rows become its json, and give its txt and cls, as far
 * as those are among the `fields` and it has none yet. */
void hold_rows(const attachment_list *list, attachment_range range, const string_list *fields,
               contents *held);

#endif
