/* The inputs of a run, in order, and what has become of each. */
#ifndef BATCH_ITEMS_H
#define BATCH_ITEMS_H

#include "attachments.h"

#include <jansson.h>
#include <sys/stat.h>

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

/* Of 24 bits, and never 0. */
uint32_t hash_of_file(file_identity file);

/* An input that can be read only once stays open, with the bytes taken to learn its format. */
typedef struct {
    FILE *stream;
    uint8_t bytes[HBI_SIGNATURE_SIZE];
    size_t size;
} opened_input;

typedef struct {
    int width, height; /* 0 for a signal */
} output_size;

typedef enum { FROM_THIS_RUN, FROM_FINISHED_PACK, FROM_PARTIAL_PACK } sample_origin;

/* An output on its way into a pack. */
typedef struct {
    char *bytes;
    size_t size;
    uint64_t source, input, content; /* as in a record */
    int64_t label;
    json_t *quoted; /* fields of the manifest that hold its companions; may be NULL */
    sample_origin origin;
    off_t offset; /* where it was found, and then where it is put */
    size_t row;
} packed_sample;

/* Where in an archive an item is. */
typedef struct {
    const char *archive;
    const char *mirrored;
    const char *from_class; /* its path from its class folder on; NULL unless that is inside */
    contents *read_ahead;   /* may be NULL */
    uint32_t entry;         /* the number of the one that has its bytes */
    bool is_link;
    char path[]; /* the archive's, a slash, and its own name */
} member;

/* What few items have, or have for long: it is dropped once the item has been reported. */
typedef struct {
    opened_input *pipe;
    char *message;         /* the cause of a failure, or remarks; may be NULL */
    output_size *sizes;    /* one for each variant, once the item is done */
    packed_sample *sample; /* may be NULL */
    bool is_salvaged;
    bool has_caption, has_label;
    bool was_done_earlier;
} item_details;

typedef enum {
    ITEM_WAITING,
    ITEM_DONE,
    ITEM_FAILED,
    ITEM_PASSED_OVER, /* met in a folder, and not what the run reads */
    ITEM_REPEATED,    /* an earlier item is the same file, with the same output */
    ITEM_STATE_COUNT,
} item_state;

/* A run may have millions, so it is packed. */
typedef struct {
    const char *path;        /* "-" for standard input */
    item_details *details;   /* may be NULL */
    uint32_t file_hash : 24; /* 0 if it has none */
    uint32_t format : 5;     /* an hbi_format */
    uint32_t state : 3;      /* an item_state */
    uint16_t mirrored_from;  /* see mirrored_part */
    bool met_in_folder : 1;
    bool in_output_folder : 1; /* that a walk entered */
    bool has_alias : 1;        /* another item is the same file */
    bool is_in_place : 1;      /* its output replaces it */
    bool has_new_outputs : 1;  /* nothing had their names when the run began */
    bool is_archive : 1;
    bool is_member : 1;
    bool is_companion : 1; /* it is passed over only in that it goes with another input */
    bool had_turn;         /* in a byte of its own, since other threads read it */
} item;

typedef struct name_block name_block;

typedef struct {
    item *items;
    size_t count, capacity;
    name_block *names;
    string_list marked_folders; /* that walks passed over, as holding earlier outputs */
    string_list classes;        /* the folders that walks met at the first level, sorted */
    string_list around_outputs; /* such folders with outputs below them: see settle_classes */
    size_t hidden_folder_count; /* that were passed over */
    attachment_list attachments;
} item_list;

/* Joins the two into a path that lasts as long as the list. */
const char *keep_path(item_list *list, const char *start, const char *end);
/* Zeroed but for its path, which is that of its item. It lasts as long as the list. */
member *keep_member(item_list *list, const char *path);
member *member_of(const item *input);
/* `path` must last as long as the list. The result is valid until the next item is added. */
item *add_item(item_list *list, const char *path);
size_t count_items(const item_list *list, item_state state);
void free_items(item_list *list);

/* Made on first use. */
item_details *details_of(item *input);
void drop_details(item *input);
void fail_item(item *failed, const char *format, ...) HBC_PRINTF(2, 3);

bool is_standard_input(const item *input);
/* As messages show it. */
const char *item_name(const item *input);
/* The end of its path, which goes below an output folder. */
const char *mirrored_part(const item *input);
/* As stat does, of its archive if it is a member. */
int stat_item(const item *input, struct stat *status);
/* After the survey. */
bool item_is_file(const item *input, file_identity file);

#endif
