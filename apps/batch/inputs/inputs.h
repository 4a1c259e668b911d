/* From the arguments of a command line to the list of items, with the format of each. */
#ifndef BATCH_INPUTS_H
#define BATCH_INPUTS_H

#include "allocation.h"
#include "batch.h"
#include "support/support.h"

#include <sys/stat.h>

/* The inputs of a run, in order, and what has become of each. */

/* A file, whichever name it goes by. */
typedef struct {
    dev_t device;
    ino_t inode;
} file_identity;

static inline file_identity identity_of(const struct stat *status) {
    return (file_identity){status->st_dev, status->st_ino};
}

static inline bool is_same_file(file_identity first, file_identity second) {
    return first.device == second.device && first.inode == second.inode;
}

/* The hash has 24 bits, and is never 0. */
uint32_t hash_of_file(file_identity file);

/* An input that can be read only once stays open, with the bytes taken to learn its format. */
typedef struct {
    FILE *stream;
    uint8_t bytes[HBI_SIGNATURE_SIZE];
    size_t size;
    char *whole; /* all `size` bytes of it, if hold_pipes has read them; else NULL */
} opened_input;

typedef struct {
    int width, height; /* 0 for a signal */
} output_size;

/* An item that is a member of an archive has this just before the bytes of its path. */
typedef struct {
    const char *archive;
    const char *mirrored; /* see mirrored_part */
} member_origin;

enum { TALLY_COUNT = 3 };

/* What few items have, or have for long: it is dropped once the item has been reported. */
typedef struct {
    opened_input *pipe;
    char *message;        /* the cause of a failure, or remarks; may be NULL */
    output_size *sizes;   /* one for each output, once the item is done */
    output_size original; /* the input's own size, if the app has noted it */
    bool is_salvaged;
    bool was_done_earlier;
    uint32_t tallies[TALLY_COUNT]; /* the app's own counts, which the summary adds up */
    void *held_output;             /* that the sink keeps until the item is reported; or NULL */
    void (*free_held_output)(void *held_output);
} item_details;

typedef enum {
    ITEM_WAITING,
    ITEM_DONE,
    ITEM_FAILED,
    ITEM_PASSED_OVER, /* met in a folder, and not what the run reads; or see filter_out */
    ITEM_REPEATED,    /* an earlier item is the same file, with the same output */
    ITEM_STATE_COUNT,
} item_state;

/* A run may have millions, so it is packed. */
typedef struct {
    const char *path;            /* "-" for standard input */
    item_details *details;       /* may be NULL */
    uint32_t file_hash : 24;     /* 0 if it has none */
    uint32_t format : 5;         /* an hbi_format */
    uint32_t state : 3;          /* an item_state */
    uint16_t : 0;                /* other threads read what follows, while `state` changes */
    uint16_t mirrored_from : 15; /* see mirrored_part */
    bool keeps_extension : 1;    /* in its outputs' names, which a namesake would otherwise share */
    bool met_in_folder : 1;
    bool in_output_folder : 1; /* that a walk entered */
    bool has_alias : 1;        /* another item is the same file */
    bool is_in_place : 1;      /* its output replaces it */
    bool has_new_outputs : 1;  /* nothing had their names when the run began */
    bool is_archive : 1;
    bool is_member : 1;
    bool is_sidecar : 1; /* it is passed over only in that it goes with another input */
    bool is_reported;    /* in a byte of its own, since other threads read it */
} item;

typedef struct name_block name_block;

typedef struct {
    item *items;
    size_t count, capacity;
    name_block *names;
    string_list marked_folders; /* that walks passed over, as holding earlier outputs */
    /* The names of the folders that walks met at the first level, which may be classes. Those with
     * outputs below them are in the second list instead. */
    string_list top_folders, around_outputs;
    size_t hidden_folder_count; /* that were passed over */
    size_t excluded_count;      /* of files, and of folders with all below them */
} item_list;

/* Joins the two into a path that lasts as long as the list. */
const char *keep_path(item_list *list, const char *start, const char *end);
/* Memory that lasts as long as the list. Its alignment may be up to that of a pointer. */
void *keep_bytes(item_list *list, size_t needed, size_t alignment);
/* `path` must last as long as the list. The result is valid until the next item is added. */
item *add_item(item_list *list, const char *path);
size_t count_items(const item_list *list, item_state state);
/* Counts every item that is not passed over, whether it fails or not. */
size_t count_inputs(const item_list *list);
bool works_in_place(const item_list *list);
void free_items(item_list *list);

/* The details are made on first use. */
item_details *details_of(item *input);
void drop_details(item *input);
void fail_item(item *failed, const char *format, ...) HBC_PRINTF(2, 3);
/* Passes over an input that the run could read, and keeps the reason for the manifest. */
void filter_out(item *dropped, const char *format, ...) HBC_PRINTF(2, 3);
bool is_filtered_out(const item *input);

bool is_standard_input(const item *input);
/* Whether the sniffed item is neither a pipe nor a member of an archive. */
bool is_plain_file(const item *input);

static inline bool is_raw_file(const item *input) {
    return input->format == HBI_FORMAT_CAMERA_RAW;
}

static inline bool may_have_preview(const item *input) {
    return input->format == HBI_FORMAT_HEIC || input->format == HBI_FORMAT_AVIF ||
           input->format == HBI_FORMAT_TIFF;
}

/* The name that messages show. */
const char *item_name(const item *input);
/* The end of its path, which goes below an output folder. */
const char *mirrored_part(const item *input);
/* Calls stat on its file, which for a member is its archive. */
int stat_item(const item *input, struct stat *status);
/* The item must have been sniffed. */
bool item_is_file(const item *input, file_identity file);

/* macOS leaves a "._photo.jpg" of metadata beside each file that it copies elsewhere. */
bool is_macos_metadata(const char *path);
bool is_named_like(hbi_medium medium, const char *path);
size_t length_without_extension(const char *path);

/* The files that --from-list reads: a path on each line. */

/* The length of UTF-8's mark, which Windows puts at the start of a text; or 0. */
size_t length_of_byte_order_mark(const char *text);

typedef void path_visitor(const char *path, void *user);

/* `list_path` may be "-". */
bool read_list_file(const char *list_path, path_visitor *visit, void *user, hbc_error *error);

/* Output folders that lie inside input folders. A walk must not take earlier outputs for inputs,
 * nor pass over originals and leave them to be overwritten. Only a marker file tells them apart. */

typedef struct {
    char *path;            /* empty, or ending with a slash */
    bool exists;           /* before the run */
    file_identity nearest; /* itself if it exists, else the last folder on its path that does */
    bool in_an_input;
} output_folder;

typedef struct {
    output_folder *items;
    size_t count;
} output_folders;

/* Takes the path. The list starts from {0}. */
void add_output_folder(output_folders *folders, char *path);
void free_output_folders(output_folders *folders);

bool is_marked_as_output(const char *folder);
/* Call it for each folder that a walk enters. Returns whether that is an output folder; the one
 * that the walk starts from never counts, since it is not inside the input. */
bool note_walked_folder(output_folders *folders, file_identity walked, bool is_start);
/* Whether it is an output folder, or the one in which that will be made. */
bool is_nearest_to_outputs(const output_folders *folders, file_identity folder);
/* Fails if a walk found a file in an output folder that was sniffed as an image or a signal. */
bool check_output_folders(const item_list *list, hbc_error *error);
/* Makes and marks those that lie in an input folder. */
bool mark_output_folders(const output_folders *folders, hbc_error *error);

/* What --exclude leaves out, of which exclusions.c gives an account */

/* Whether a glob matches the path or a folder on it. The path is taken to start at the top of an
 * input. */
bool is_excluded(const batch_settings *settings, const char *path, bool is_folder);
/* The same for a whole path, whose first `top` bytes are the input folder and a slash. */
bool is_excluded_below(const batch_settings *settings, const char *path, size_t top,
                       bool is_folder);

/* Finding the files */

typedef struct {
    const batch_settings *settings;
    item_list *list;
    output_folders *outputs;
    batch_console *console;
} input_search;

/* Folders are walked in byte order, following links. One that is hidden, or is marked as holding
 * outputs, is not entered unless the walk starts from it.
 *
 * An input that is missing still becomes an item, to fail in its turn. A list that cannot be read
 * fails the call. */
bool find_inputs(const input_search *found, hbc_error *error);
/* Whether the file came with --from-list. */
bool is_list(const batch_settings *settings, file_identity file);

/* A first look at every input. Outputs are named after the inputs' real formats, and all the names
 * must be known before any is written, for a clash to end the same way in every run. */

/* An app that reads archives says by these which files are such. */
typedef struct {
    bool (*by_name)(const char *path);
    bool (*by_bytes)(const char *path); /* only asked of a file that the user named */
} archive_test;

/* Sets the file hash and format of each waiting item, or fails it, or passes it over. `archives`
 * may be NULL. */
void sniff_items(item_list *list, const batch_settings *settings, const archive_test *archives,
                 batch_console *console);
/* Reads each waiting pipe into memory, so that it can be read again. One with more than `most`
 * bytes fails. */
void hold_pipes(item_list *list, int64_t most);
/* How the library is to read a sniffed item that is not in an archive. */
hbi_input input_of_item(const item *input);

/* A hash table of items. It stores no keys, so that it costs only six bytes an entry. */

typedef struct {
    item *items;
    uint32_t *slots; /* an item's index plus 1, or 0 */
    size_t size;
} item_table;

typedef bool item_matcher(const item *candidate, const void *key);

/* It starts empty, with room for so many entries of each item. */
item_table new_item_table(const item_list *list, size_t entries_each);
void free_item_table(item_table *table);
/* Returns NULL if no item matches. */
item *find_in_table(const item_table *table, uint64_t hash, item_matcher *matches, const void *key);
void add_to_table(item_table *table, uint64_t hash, const item *added);

/* Files go by identity, since links and ".." give them many names. This table has the first item
 * for each file, failed ones too. Making it sets `has_alias`. */
item_table table_of_files(item_list *list);
/* Both return NULL if the table has no such file. */
item *first_item_for(const item_table *files, file_identity file);
item *first_alias_of(const item_table *files, const item *input);

#endif
