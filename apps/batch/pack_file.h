/* One pack. It grows under a partial name that a resumed run finds again. Such a run writes over
 * it in place, which is safe since nothing is taken from it without a checksum. */
#ifndef BATCH_PACK_FILE_H
#define BATCH_PACK_FILE_H

#include "record.h"

typedef struct {
    const batch_settings *settings;
    char *path, *partial_path;
    struct stat found; /* at the path, when it was vetted */
    int file;          /* negative for as long as the finished pack of an earlier run agrees */
    off_t length;      /* with the head */
    size_t count;
} pack_file;

/* Fills in the sample's bytes, if an earlier run left them where the record says. */
bool recall_sample(const char *pack_path, const record *last, packed_sample *sample);

/* Opens it for writing, no less private than the file that it will replace. Returns as open does.
 */
int open_partial_file(const char *partial_path, const char *path);

/* Takes the path. */
pack_file begin_pack(const batch_settings *settings, char *path, struct stat found);
/* Sets the sample's offset and row. */
bool add_to_pack(pack_file *pack, packed_sample *sample, hbc_error *error);
bool finish_pack(pack_file *pack, hbc_error *error);
/* One that is zeroed may be closed too. */
void close_pack(pack_file *pack);

#endif
