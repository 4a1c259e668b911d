/* Whether a file in a folder of packs is hbimage's own, and unchanged. */
#ifndef BATCH_PACK_OWNERSHIP_H
#define BATCH_PACK_OWNERSHIP_H

#include "journal_index.h"

typedef struct {
    off_t offset;
    uint64_t content;
} recorded_sample;

/* What a journal has on record. Threads may share it. */
typedef struct {
    const journal_index *index;
    recorded_sample *samples; /* by offset and then by content, and so by size */
    size_t count;
    bool has_released_records; /* of release 0.1.0 */
} pack_evidence;

pack_evidence gather_evidence(const journal_index *index);
void release_evidence(pack_evidence *evidence);

/* A pack is ours if it is made of recorded samples from end to end. */
bool is_own_pack(const pack_evidence *evidence, const batch_packing *packing, const char *path);

/* Each of the files beside the packs has a record. Release 0.1.0 wrote none for them, so there they
 * are ours if they say what the manifest does. */
bool is_own_manifest(const pack_evidence *evidence, const char *path);
bool are_own_labels(const pack_evidence *evidence, const batch_packing *packing, const char *path,
                    const char *manifest_path);
bool are_own_classes(const pack_evidence *evidence, const char *path, const char *manifest_path);

/* The name of such a file's record. */
uint64_t digest_of_file_name(const char *path);

#endif
