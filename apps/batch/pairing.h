/* Which files make one sample, going by their names alone. The rules are the same in a folder and
 * in a tar, wherever its members lie. docs/hbprep.md states them for users.
 *
 *     s0.jpg        the sample's first picture, whose stem is s0
 *     s0.txt        its field txt, as s0.jpg.txt would be too
 *     s0.seg.png    its further picture seg.png, since "seg" is a word
 *     s0.001.jpg    another sample, which s0.001.txt goes with
 */
#ifndef BATCH_PAIRING_H
#define BATCH_PAIRING_H

#include "allocation.h"

typedef struct {
    const char *path;
    uint32_t index; /* the caller's own; of equal paths, the highest is the one that counts */
    uint16_t stem;  /* the length of a first picture's */
    bool is_picture : 1;
    bool is_companion : 1; /* it goes with some first picture, and is no sample of its own */
} paired_name;

typedef struct {
    const paired_name *picture, *companion;
    const char *field;       /* the end of the companion's path */
    bool follows_whole_name; /* as in "q.jpg.txt" */
} pairing;

typedef struct {
    const string_list *fields; /* that may go along, beside pictures; NULL for all */
    /* "s0.jpg" and "s0.png" are then one sample, and so are "s0.left.jpg" and "s0.right.jpg". */
    bool is_webdataset;
    void (*visit)(const pairing *found, void *user);
    void *user;
} pairing_rules;

/* The caller sets `path`, `index` and `is_picture`. This sorts the names by path, sets the rest,
 * and visits the pairings in that order. */
void pair_names(paired_name *names, size_t count, const pairing_rules *rules);
/* In sorted names, the index of the first whose path is not before `path`. */
size_t place_of_name(const paired_name *names, size_t count, const char *path);

/* WebDataset's key is the path up to the first dot of the file's name. */
size_t key_length(const char *path);
/* In any case. NULL `fields` hold all. */
bool is_among_fields(const string_list *fields, const char *field);

#endif
