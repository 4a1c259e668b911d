/* What hbprep's own options say, and what follows from them together. */
#ifndef HBPREP_SETTINGS_H
#define HBPREP_SETTINGS_H

#include "allocation.h"
#include "batch.h"

#define LABEL_FIELD "cls"
#define MASK_FIELD "seg.png"

/* Aspect-ratio buckets. The list starts from {0}. Release the sizes with free(). */
typedef struct {
    hbi_size *sizes;
    size_t count;
} bucket_list;

typedef struct {
    hbi_size area;
    int step; /* 0 for the default */
} bucket_rule;

typedef enum { FIT_BY_SIZE, FIT_INSIDE, FIT_PAD } prep_fit;
typedef enum { TO_FILES, TO_WEBDATASET, TO_NPY } prep_output;

/* What the inputs of --list-samples are. A shard is one tar of several, which others list. */
typedef enum { LIST_NOTHING, LIST_FOLDER, LIST_TAR, LIST_SHARD } listing_kind;

typedef struct {
    batch_settings batch;
    hbi_preparation preparation;
    prep_fit fit;
    bucket_list buckets;
    bucket_rule bucket_rule;
    string_list sidecar_fields; /* of the files that go along with a picture in a folder */
    bool has_sidecar_fields;    /* the user named them */
    bool has_filter, rotates, takes_shortcuts;
    const char *masks; /* the folder; may be NULL */
    int ignore_index;  /* the preparation has it only if the inputs are masks themselves */
    bool has_ignore_index;
    int min_size;      /* 0 for any */
    double max_aspect; /* 0 for any */
    bool shuffles;
    int64_t seed;
    bool is_float;
    hbi_normalisation levels;
    prep_output output;
    listing_kind listing;
    int shard_size;       /* 0 until it is given or settled */
    int part, part_count; /* which stretch of the inputs to do, from 0 */
} prep_settings;

extern const option_group prep_options;

static inline bool filters_by_size(const prep_settings *own) {
    return own->min_size > 0 || own->max_aspect > 0;
}

/* A dry run keeps the inputs' order, since any other would have it unpack compressed tars. */
static inline bool reads_shuffled(const prep_settings *own) {
    return own->shuffles && !own->batch.dry_run;
}

static inline bool writes_mask_array(const prep_settings *own) {
    return own->masks && own->output == TO_NPY;
}

/* Whether some picture could be smaller than the crop. */
bool may_pad(const hbi_preparation *plan);
void add_bucket(bucket_list *buckets, hbi_size size);

/* It runs once all the options are in, so that their order does not matter. */
bool settle_options(prep_settings *own, hbc_error *error);
void describe_work(const void *settings, size_t variant, FILE *text);

#endif
