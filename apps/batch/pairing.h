/* Which files make one sample, going by their names alone. In a tar it does not matter where they
 * lie. docs/hbprep.md states the rules for users.
 *
 *     s0.jpg        the sample's first picture, whose stem is s0
 *     s0.txt        its field txt, as s0.jpg.txt would be too
 *     s0.seg.png    its further picture seg.png, since "seg" names a mask
 *     s0.flip.jpg   its further picture only in a WebDataset, or if that field is asked for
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
    bool is_described : 1; /* it has a caption, a label or a row of its own, so it is a sample */
    bool is_further : 1;   /* it is no sample, even if it is not wanted as a companion */
    bool is_companion : 1; /* it goes with some first picture */
} paired_name;

typedef struct {
    const paired_name *picture, *companion;
    const char *field;       /* the end of the companion's path */
    bool follows_whole_name; /* as in "q.jpg.txt" */
} pairing;

typedef struct {
    const string_list *fields; /* that may go along; NULL in a tar, where all do */
    bool are_fields_chosen;    /* by the user, and so they say which pictures go along too */
    /* "s0.jpg" and "s0.png" are then one sample, and so are "s0.rgb.jpg" and "s0.ir.jpg". */
    bool is_webdataset;
    void (*visit)(const pairing *found, void *user);
    void *user;
} pairing_rules;

/* By path. The caller has set `path`, `index` and `is_picture`. */
void sort_names(paired_name *names, size_t count);
/* Of sorted names, once tables have had their rows attached. Visits the pairings in their order. */
void pair_names(paired_name *names, size_t count, const pairing_rules *rules);
/* In sorted names, the index of the first whose path is not before `path`. */
size_t place_of_name(const paired_name *names, size_t count, const char *path);
/* In sorted names. */
bool has_name(const paired_name *names, size_t count, const char *path);

/* As "seg.png" and "road_mask2.png" do. */
bool names_a_mask(const char *field);
/* WebDataset's key is the path up to the first dot of the file's name. */
size_t key_length(const char *path);
/* In any case. NULL `fields` hold all. */
bool is_among_fields(const string_list *fields, const char *field);

#endif
