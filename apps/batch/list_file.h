/* The files that --from-list reads: a path on each line. */
#ifndef BATCH_LIST_FILE_H
#define BATCH_LIST_FILE_H

#include "batch.h"

/* Of UTF-8's, which Windows puts at the start of a text; or 0. */
size_t length_of_byte_order_mark(const char *text);

typedef void path_visitor(const char *path, void *user);

/* `list_path` may be "-". */
bool read_list_file(const char *list_path, path_visitor *visit, void *user, hbc_error *error);

#endif
