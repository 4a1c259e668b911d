/* What earlier runs left on record: which outputs are up to date, and which may be replaced. */
#ifndef BATCH_RESUME_H
#define BATCH_RESUME_H

#include "atomic_file.h"
#include "outputs/outputs.h"

#include <pthread.h>
#include <stdatomic.h>

/* Where an output's input lay, of which origins.c gives an account */

/* A tag is a short digest in hexadecimal. Those of a path lie end to end. */
enum { TAG_LENGTH = 8 };

static inline size_t count_tags(const char *tags) {
    return strcspn(tags, ".") / TAG_LENGTH;
}

static inline const char *tag_at(const char *tags, size_t level) {
    return tags + level * TAG_LENGTH;
}

/* The name ends at a slash, if there is one. */
void tag_name(const char *name, char tag[TAG_LENGTH]);
/* The tags are followed by the path's extension, if it is a format's. Release them with free(). */
char *tags_of_names(const char *path);

/* It is all 0 if that is not known. */
typedef struct {
    uint64_t root;       /* a digest of the app's name and the input folder's real path */
    const char *names;   /* tags_of_names for the input's path below that folder */
    const char *folders; /* for each of those names, a tag of the folder that held it */
} input_origin;

/* What the last input's origin may share with the next one's. It starts from {0}. */
typedef struct {
    char *root_path, *folder_path, *names, *folders;
    uint64_t root;
} origin_cache;

/* The folder that the item was found in, or named in. Release it with free(). */
char *root_path_of(const item *input);
/* It is 0 if the folder is not there. */
uint64_t digest_of_root(const char *app_name, const char *root_path);
/* The origin lasts until the cache is used again. */
input_origin find_origin(origin_cache *cache, const char *app_name, const item *input);
void release_origin_cache(origin_cache *cache);
bool is_same_origin(input_origin first, input_origin second);
/* Whether the folder is the one that lay `level` below the origin's root, and not only its name. */
bool is_folder_of_origin(const char *path, input_origin origin, size_t level);

/* What is left on disk of an origin's path. */
typedef struct {
    string_list folders; /* from the root down; each is empty, or ends with a slash */
    char *input;         /* NULL if it was not found */
    bool is_missing;     /* the last folder has no such name, rather than being unreadable */
} trail;

/* `listings` keeps the folders that have been read, and starts from NULL. */
trail follow_origin(void **listings, const char *root_path, input_origin origin);
void release_trail(trail *found);
void free_listings(void *listings);

/* A record is a line of a journal, and says how one output was made. */

/* 0 stands for what is not known, and matches nothing. */
typedef struct {
    uint64_t name;          /* of the output, below the journal's folder */
    uint64_t source, input; /* see `fingerprint` */
    uint64_t options;       /* see `options_hash` */
    uint64_t content;       /* the output's checksum */
    uint64_t replaces;      /* that of the output before it, in a journal of release 0.1.0 */
    off_t offset;           /* of an output in a file that many share */
    output_size size, original;
    bool is_salvaged;
    input_origin origin;

    /* These may be NULL. */
    char *message;
    json_t *work;     /* if the output replaced its own input: all that was done to that file */
    json_t *sidecars; /* in a record of their own: the checksum of each field's copy */
} record;

json_t *json_of_digest(uint64_t digest);
uint64_t digest_of_json(const json_t *text);

/* The line ends with its newline. Release it with free(). */
char *line_of_record(const record *made);
/* Fails on a torn line. Otherwise release the record. */
bool parse_record(const char *line, record *parsed);
/* Reads only the name, which is much faster than parsing. It is 0 for most lines that are not
 * records. */
uint64_t name_in_line(const char *line);
/* Whether release 0.1.0 wrote the record. Its `options` are then as they were typed. */
bool is_from_first_release(const record *made);
void release_record(record *parsed);

/* Finds the records of a journal by name. It holds where each one lies, and reads a record only
 * when it is asked for. Threads may share one. */

#define JOURNAL_NAME HBI_OWN_FILE_PREFIX "journal"

typedef struct {
    uint64_t name;
    off_t place;
} index_entry;

typedef struct {
    FILE *stream;         /* NULL if there is no journal */
    index_entry *entries; /* by name, and each name's from the newest to the oldest */
    size_t count;
    size_t *bucket_starts; /* the first entry of each bucket of names, and then the count */
    bool is_whole;         /* no error cut the reading short */
} journal_index;

/* A journal that cannot be read has no records. */
journal_index open_index(const char *path);
void close_index(journal_index *index);

/* The number of the name's newest entry, or else of some entry with another name, or the count. */
size_t first_entry_of(const journal_index *index, uint64_t name);
bool has_record(const journal_index *index, uint64_t name);
/* The line keeps its newline, if it has one. Release it with free(). */
char *line_at(int file, off_t place);
bool read_entry(const journal_index *index, size_t entry, record *found);

/* `while (next_record(&search, &found))` gives the records of a name, from the newest. Release
 * each. */
typedef struct {
    const journal_index *index;
    uint64_t name;
    size_t entry;
} record_search;

record_search search_records(const journal_index *index, uint64_t name);
bool next_record(record_search *search, record *found);

/* The journal of an output folder, of which journal.c gives an account */

typedef struct {
    char *path;
    int file;           /* negative if it is not open */
    int failure;        /* an errno, if it could not be opened or begun */
    off_t opening_size; /* before this run's records */
    bool is_read_only;  /* in a dry run; it then takes no records */
    atomic_bool may_be_torn;
    /* Set it if an output was recorded and did not get its name. The file that it was to replace
     * then still needs its older record. */
    atomic_bool is_ahead_of_files;
    uint64_t *dropped; /* see drop_records */
    size_t dropped_count, dropped_capacity;

    pthread_mutex_t lock;
    bool has_index;
    journal_index index;
} journal;

/* Release it with free(). */
char *path_of_journal(const destination *outputs, size_t folder);
bool has_writable_journal(const destination *outputs, size_t folder);
/* Makes it if need be. Fails only on a file that is not a journal of this version: one that cannot
 * be written has its `failure` set. Close it either way. */
bool open_journal(journal *log, const destination *outputs, size_t folder, hbc_error *error);
/* The same for a dry run, which makes and changes nothing. */
bool open_journal_to_read(journal *log, const destination *outputs, size_t folder,
                          hbc_error *error);

/* Threads may share these two. */

/* It is made on first use, so that a run whose outputs are all new never reads the journal. */
const journal_index *index_of(journal *log);
/* With a `failure`, it writes nothing and succeeds. */
bool append_record(journal *log, const record *made, hbc_error *error);

/* Has compacting leave out the older records of an output that was removed. */
void drop_records(journal *log, uint64_t name);
/* Drops the records that this run has superseded and puts the rest in order, unless another run
 * has the journal open. Removes a journal that has no records. */
void compact_journal(journal *log, const destination *outputs, size_t folder,
                     const item_list *list);
void close_journal(journal *log);

/* Tells whether an input is what it was when an output was made of it. Its stamp can show that
 * without reading it. But chmod, a new hard link or a copy changes the stamp and not the bytes, so
 * then their checksum decides. */

typedef struct {
    const char *path; /* of the file whose checksum is still to be taken, or NULL */
    uint64_t extras;  /* a digest of whatever else goes into the output; it is part of both below */
    uint64_t stamp;   /* of the inode, size and times; 0 unless the input is a regular file */
    uint64_t checksum; /* 0 for a pipe */
    size_t size;
    char *bytes; /* of a small file, which the app then need not read again; else NULL */
} fingerprint;

/* Take it before the input is read, so that a change meanwhile shows later. Release its bytes with
 * free(). `member` has the bytes of an item that is in an archive. */
fingerprint take_fingerprint(const item *input, const hbi_input *member, uint64_t extras);
/* Reads the file, unless that has been done. */
void complete_fingerprint(fingerprint *print);
/* If it does match, the fingerprint is complete. */
bool matches_record(fingerprint *print, const record *made);

/* The options hash. It goes by the options' values, so that neither a spelling nor a default that
 * is typed out makes a difference. */

typedef struct {
    uint64_t work;    /* what is done to an input, such as a blur of sigma 2 */
    uint64_t options; /* that, and all else that bears on the bytes of every output */
} options_hash;

/* Gives one for each variant. Release them with free(). */
options_hash *hash_options(const batch_app *app, const batch_settings *settings,
                           const destination *outputs, const hbi_context *context);
/* Adds what else bears on the bytes of this input's output. */
uint64_t options_for(const options_hash *common, const batch_settings *settings, hbi_format format,
                     const item *input);

/* A digest of the kernels that `schedule` gives to another schedule, which may round differently;
 * 0 if there are none. Tuned parameters change no byte, so they do not count. */
uint64_t digest_of_tuned_schedules(const char *schedule);

/* Which files a run may replace or remove, of which ownership.c gives an account */

/* What lies at a path. */
typedef struct {
    struct stat status; /* as from hbi_entry_at */
    uint64_t content;   /* its checksum, once that is taken */
} occupant;

static inline bool is_occupied(const occupant *found) {
    return found->status.st_mode != 0;
}

/* Reads the file. */
occupant occupant_at(const char *path);
/* Whether it is the output that had this checksum, or the empty file that a power cut left. */
bool is_remains_of(const occupant *found, uint64_t content);
/* The newest record that the file under that name is the output of. Release it. */
bool find_record_of(const journal_index *index, uint64_t name, const occupant *found, record *made);

/* Fails, saying why, if something is in the way. `role` starts the message: "its output". */
bool check_replaceable(const batch_settings *settings, const char *role, const char *path,
                       const struct stat *status, bool is_ours, hbc_error *error);

/* What earlier runs did to a file that is to be replaced by its own output. The record may be in
 * the journal of any folder above the file, depending on what that run had as its -o. */

typedef struct {
    char *folder;
    journal_index index;
} folder_journal;

/* The journals above the last file, from the root down. The next file mostly has the same. */
typedef struct {
    folder_journal *levels;
    size_t level_count;
} journal_chain;

/* Threads may share it. */
typedef struct {
    pthread_mutex_t lock; /* initialise it */
    /* A link to a folder gives a file other folders above it than its real ones. */
    journal_chain real, as_spelled;
} work_finder;

typedef struct {
    record all;        /* whose `work` is never NULL; release it */
    bool is_an_output; /* some record is of the file */
    /* A record of release 0.1.0 tells neither whether it worked in place nor by what values. */
    bool has_first_release_record;
} earlier_work;

/* What the journals say of the file as it is now. */
earlier_work find_earlier_work(work_finder *finder, const char *path, const occupant *found);
bool includes_work(const json_t *work, uint64_t digest);
void close_work_finder(work_finder *finder);

/* Work in place has a second record under this name, which stays with a file that is moved. */
uint64_t digest_of_inode(ino_t inode, uint64_t content);

/* A run's journals, and what --resume makes of their records. */

typedef struct {
    const batch_app *app;
    const batch_settings *settings;
    const hbi_context *context;
    const destination *outputs;
    const item_list *list;
    batch_console *console;

    /* open_history sets the rest. */
    journal *journals;    /* one for each variant's folder, or NULL if the run keeps none */
    options_hash *hashes; /* one for each variant */
    work_finder earlier_work;
} run_history;

/* Opens the journals, if the run needs any, and clears up after killed runs. */
bool open_history(run_history *history, hbc_error *error);
/* Warns if a journal could not be written. */
void close_history(run_history *history, bool is_finished);

/* The `options` that the record of this output gets. */
uint64_t options_in_slot(const run_history *history, const item *input, size_t slot);
/* Whether the record is of an output that this run would make alike. */
bool is_up_to_date(const run_history *history, const item *input, size_t slot, fingerprint *print,
                   const record *made);
/* Marks the item as done by the run that wrote the record, and takes the record's message. */
void mark_done_earlier(item *input, record *made);
/* The record of an item's output, but for its content. It borrows the item's message. */
record record_for(const run_history *history, const item *input, size_t slot);

static inline journal *journal_for(const run_history *history, size_t slot) {
    return &history->journals[folder_of_slot(history->outputs, slot)];
}

/* Outputs whose input has been deleted, of which orphans.c gives an account */

typedef struct input_root input_root;

typedef struct {
    const run_history *history;
    const item_table *inputs; /* from table_of_files */
    input_root *roots; /* the input folders in which the run did a picture, by their digests */
    size_t root_count;
    void *listings; /* for follow_origin */
    /* These are sets, as for add_to_set. */
    void *folders_with_pictures, *judged_folders, *copied_folders, *doubted_folders;
} orphan_test;

/* Call it once the items are done. */
orphan_test begin_orphan_test(const run_history *history, const item_table *inputs);
/* `name` is the output's path below the folder of the journal that has `index`. It warns if an
 * input is missing but may not have been deleted. */
bool is_orphan(orphan_test *test, const char *name, const record *made, const journal_index *index);
void end_orphan_test(orphan_test *test);

/* Inputs whose names differ only in their extensions, of which namesakes.c gives an account */

/* Sets `keeps_extension` where two waiting items would otherwise share a name. */
void part_namesakes(const destination *outputs, item_list *list, const batch_settings *settings);

#endif
