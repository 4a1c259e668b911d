/* What an app needs of the runner to treat its inputs as the samples of a dataset. */
#ifndef APPS_BATCH_DATASETS_H
#define APPS_BATCH_DATASETS_H

#include "hbimage.h"

#define BATCH_KEY_FORMAT "%09zu" /* of a sample's number */
#define BATCH_LABEL_FIELD "cls"

enum { BATCH_NO_LABEL = -1 };

/* A file that goes with an input, such as its caption. */
typedef struct {
    char *field; /* what follows the name that they share, and its dot */
    char *bytes; /* followed by a zero */
    size_t size;
    const char *path;        /* NULL if it comes from a row of a table */
    bool is_picture;         /* a further one, such as a mask */
    bool follows_whole_name; /* as "q.jpg.txt" does */
} batch_companion;

typedef struct {
    size_t number; /* among all the inputs, of every part; only in a run that packs */
    int64_t label; /* from a companion, else from the class folder */
    const batch_companion *companions;
    size_t companion_count;
    const char *role; /* "left" for "s0.left.jpg" beside "s0.right.jpg"; mostly NULL */
} batch_sample;

/* Outputs that lie end to end in large files, in the order of the inputs. */
typedef struct {
    const char *extension;
    /* Either each numbered pack is for this many inputs, or there is one pack with this stem. */
    size_t capacity;
    const char *stem;
    size_t head_size, tail_size; /* the tail is zeros */
    /* These may be NULL. `own` is the app's settings, and `count` that of the pack's outputs. */
    void (*write_head)(const void *own, size_t count, FILE *stream);
    void (*write_labels)(const int64_t *labels, size_t count, FILE *stream);
    bool quotes_companions; /* a pack has no place for them, so the manifest holds them */
} batch_packing;

typedef struct {
    const char *name;   /* valid until the next entry; a folder's ends with a slash */
    const char *target; /* of a hard link */
    int64_t size;
    enum { BATCH_REGULAR_FILE, BATCH_FOLDER, BATCH_HARD_LINK, BATCH_OTHER_ENTRY } kind;
    uint32_t joint; /* the count of archives before its own, in a file of several joined ones */
} batch_entry;

/* Reads archives from start to end. The app supplies it, so that others need not link it. */
typedef struct {
    /* Of the extensions that make a name an archive's, or 0. */
    size_t (*suffix_length)(const char *path);
    void *(*open)(const char *path, hbc_error *error);
    /* Returns false at the end. It may note damage and go on. */
    bool (*next)(void *archive, batch_entry *entry, hbc_error *damage);
    /* The next `size` bytes of the entry. */
    bool (*read)(void *archive, char *bytes, size_t size, hbc_error *error);
    /* At the end: whether a checksum failed, so that any entry may be wrong. */
    bool (*is_corrupt)(const void *archive);
    void (*close)(void *archive);
} batch_archive_reader;

#endif
