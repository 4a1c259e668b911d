/* A pack is a large file in which samples lie end to end: a shard of a WebDataset, or one NumPy
 * array. packer.c gives an account of how they are written. */
#ifndef HBPREP_PACKS_H
#define HBPREP_PACKS_H

#include "samples/samples.h"

#define KEY_FORMAT "%09zu" /* of a sample's number */

extern const batch_sink pack_sink;

/* How samples lie in a pack. */
typedef struct {
    const char *extension;
    /* Either each numbered pack is for this many inputs, or there is one pack with this stem. */
    size_t capacity;
    const char *stem;
    size_t head_size, tail_size; /* the tail is zeros */
    /* These may be NULL. `count` is that of the pack's samples. */
    void (*write_head)(const prep_settings *own, size_t count, FILE *stream);
    void (*write_labels)(const int64_t *labels, size_t count, FILE *stream);
    bool quotes_sidecars; /* a pack has no place for them, so the manifest holds them */
} pack_format;

/* Samples as the members of WebDataset's shards */

pack_format shard_format(size_t shard_size);

/* Writes the sample's members, with `image` as one of them, and no end of the archive. */
bool write_members(const contents *sample, size_t number, sidecar_file image, FILE *stream,
                   hbc_error *error);

/* Samples as NumPy's arrays: each on its own, or as the rows of one. */

pack_format array_format(void);
pack_format label_array_format(void);
pack_format mask_array_format(void);

/* An array has no place for sidecars, so the manifest holds them. Returns those fields of the
 * sample's row, or NULL if it needs none. */
json_t *quote_sidecars(const contents *held);

/* These flush the stream. The worker is needed only for floats. */
bool write_to_output(const void *bytes, size_t size, const hbi_output *output, hbc_error *error);
bool write_row(const prep_settings *own, hbi_worker *worker, const hbi_image *sample,
               const hbi_output *output, hbc_error *error);
bool write_array(const prep_settings *own, hbi_worker *worker, const hbi_image *sample,
                 const hbi_output *output, hbc_error *error);

typedef enum { FROM_THIS_RUN, FROM_FINISHED_PACK, FROM_PARTIAL_PACK } sample_origin;

/* An output on its way into a pack. */
typedef struct {
    char *bytes;
    size_t size;
    FILE *stream;                    /* that fills the bytes, while the job lasts */
    uint64_t source, input, content; /* as in a record */
    int64_t label;
    char *mask; /* its row of the array of masks, or NULL */
    size_t mask_size;
    json_t *quoted; /* fields of the manifest that hold its sidecars; may be NULL */
    sample_origin origin;
    off_t offset; /* where it was found, and then where it is put */
    size_t row;
} packed_sample;

/* The files of a dataset that are in the folder before a run packs into it. The run replaces some,
 * and removes those that would be stale beside its own, such as an array beside new shards. */

#define CLASSES_NAME "classes.txt"
#define LABELS_STEM "labels"
#define MANIFEST_STEM "manifest"
#define MANIFEST_EXTENSION "jsonl"

typedef enum { OLD_PACK, OLD_MASKS, OLD_LABELS, OLD_CLASSES, OLD_MANIFEST } old_file_kind;

typedef struct {
    char *path;
    struct stat status;
    old_file_kind kind;
    const pack_format *format; /* of a pack or of labels */
    bool is_stale;             /* the run writes no file of this name */
    bool is_ours;
} old_file;

typedef struct {
    old_file *files; /* by path */
    size_t count;
} old_dataset;

/* The output folder of a run that packs. The sink's state starts with it. */
typedef struct {
    batch_run *run;
    const prep_settings *settings;
    pack_format format;
    pack_format other_format; /* whose files the run clears out */
    pack_format label_format, mask_format;
    uint32_t *numbers; /* of each item as a sample */
    old_dataset old;
    char *manifest_path, *partial_manifest_path; /* NULL until the manifest is opened */
    int manifest_lock;
} pack_folder;

/* Call it before the other parts are dropped. It fails if the run would replace an input, or if the
 * folder has more shards or other parts than the run makes. Those stay, since their run may be
 * under way. */
bool find_old_dataset(pack_folder *folder, hbc_error *error);
/* Call it once only this part is left. It fails if the run would replace a file that it may not. */
bool vet_old_dataset(pack_folder *folder, hbc_error *error);
void free_old_dataset(old_dataset *old);

/* The classes alone do not count, since another part of this run may have written them. */
bool has_old_samples(const old_dataset *old);
/* What was at the path, as from hbi_entry_at. */
struct stat old_entry_at(const old_dataset *old, const char *path);
/* A file that has changed since it was vetted stays. */
void remove_old_file(const old_dataset *old, const char *path);
/* Those of masks and of labels. */
void remove_old_side_arrays(const old_dataset *old);
void remove_stale_files(const old_dataset *old);

/* Numbers and names. Release the texts with free(). */

size_t sample_number(const pack_folder *folder, const item *input);
/* These two are of the pack that holds that sample. */
char *pack_name(const pack_folder *folder, size_t sample);
char *pack_path(const pack_folder *folder, size_t sample);
/* Each part has its own such file. */
char *part_file_path(const pack_folder *folder, const char *stem, const char *extension);
/* Where a file is until it is whole. */
char *partial_path_of(const char *path);

/* One pack. It grows under a partial name that a resumed run finds again. Such a run writes over
 * it in place, which is safe since nothing is taken from it without a checksum. */

typedef struct {
    const pack_folder *folder;
    const pack_format *format;
    char *path, *partial_path;
    struct stat found; /* at the path, when it was vetted */
    int file;          /* negative for as long as the finished pack of an earlier run agrees */
    off_t length;      /* with the head */
    size_t count;
} pack_file;

/* Fills in the sample's bytes, if an earlier run left them where the record says. */
bool recall_sample(const char *pack_path, const record *last, packed_sample *sample);

/* Opens it for writing, as private as the file that it will replace. Returns as open does. */
int open_partial_file(const char *partial_path, const char *path);

/* Takes the path. */
pack_file begin_pack(const pack_folder *folder, const pack_format *format, char *path,
                     struct stat found);
/* Sets the sample's offset and row. */
bool add_to_pack(pack_file *pack, packed_sample *sample, hbc_error *error);
bool finish_pack(pack_file *pack, hbc_error *error);
/* The two steps of that, for a caller with something to do between them. */
bool complete_pack(pack_file *pack, hbc_error *error);
bool rename_pack(const pack_file *pack, hbc_error *error);
/* One that is zeroed may be closed too. */
void close_pack(pack_file *pack);

/* Whether a file in a folder of packs is hbimage's own, and unchanged. */

typedef struct {
    off_t offset;
    uint64_t content;
} recorded_sample;

/* What a journal has on record. Threads may share it. */
typedef struct {
    const journal_index *index;
    recorded_sample *samples; /* by offset and then by content, and so by size */
    size_t count;
    bool has_first_release_records; /* of release 0.1.0 */
} pack_evidence;

pack_evidence gather_evidence(const journal_index *index);
void release_evidence(pack_evidence *evidence);

/* A pack is ours if it is made of recorded samples from end to end. */
bool is_own_pack(const pack_evidence *evidence, const pack_format *format, const char *path);

/* Each of the files beside the packs has a record. Release 0.1.0 wrote none for them, so there they
 * are ours if they say what the manifest does. */
bool is_recorded_file(const pack_evidence *evidence, const char *path);
bool is_own_manifest(const pack_evidence *evidence, const char *path);
bool are_own_labels(const pack_evidence *evidence, const pack_format *format, const char *path,
                    const char *manifest_path);
bool are_own_classes(const pack_evidence *evidence, const char *path, const char *manifest_path);

/* The name of such a file's record. */
uint64_t digest_of_file_name(const char *path);

/* The files beside the packs */

/* Adds the record of such a file, which is about to get its name. */
bool record_dataset_file(const pack_folder *folder, const char *path, uint64_t content,
                         hbc_error *error);
/* What that record holds of the samples' order. It is 0 unless they are shuffled. */
uint64_t digest_of_order(const prep_settings *settings);

/* The folder's own manifest gets its name last, and so shows that the part is finished. Opening
 * it fails if another process is at the same part. */
bool open_folder_manifest(pack_folder *folder, hbc_error *error);
bool is_folder_manifest(const pack_folder *folder, const char *path);
/* Removes that of an earlier run. Call it before one of that run's packs is replaced. */
void withdraw_folder_manifest(const pack_folder *folder);
/* A failure is left in the report's `sink_rows`. */
void close_folder_manifest(pack_folder *folder, bool is_finished);

/* It writes nothing if there are no classes. */
bool write_class_file(const pack_folder *folder, hbc_error *error);

/* The sink's `open` and `finish` with --dry-run */

bool vet_for_dry_run(batch_run *run, hbc_error *error);
bool announce_dataset(batch_run *run, bool is_whole, hbc_error *error);

#endif
