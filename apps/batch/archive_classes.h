/* The class folders inside an archive, as they would be once it is unpacked. */
#ifndef BATCH_ARCHIVE_CLASSES_H
#define BATCH_ARCHIVE_CLASSES_H

#include "archive_listing.h"

typedef struct {
    size_t root_length;  /* of what the members' names have before their class */
    string_list classes; /* sorted */
} class_tree;

/* `tar cf train.tar data/train` puts all in one folder, so the classes are those below that. But
 * one of several archives may hold a single class, with its pictures directly in it. */
class_tree find_class_tree(const archive_listing *listing, bool is_one_of_several);

#endif
