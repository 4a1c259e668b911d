/* The metadata tables in the folders above the inputs, as d/metadata.csv is above d/train/a.jpg. */
#ifndef BATCH_TABLES_ABOVE_H
#define BATCH_TABLES_ABOVE_H

#include "items.h"
#include "metadata_tables.h"

/* Starts from {0}. */
typedef struct {
    metadata_table *items; /* with only their paths, places and prefixes set */
    size_t count;
    void *climbed, *searched; /* trees of the folders that have been looked above, and in */
} table_list;

/* The folder is the first `length` bytes of the path, which are none or end with a slash. The
 * tables' texts last as long as `list`. */
void find_tables_above(table_list *found, item_list *list, const char *path, size_t length);
void free_tables(table_list *found);

#endif
