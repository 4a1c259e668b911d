/* What hbprep's own options say, and what follows from them together. */
#ifndef HBPREP_SETTINGS_H
#define HBPREP_SETTINGS_H

#include "allocation.h"
#include "batch.h"
#include "buckets.h"

typedef enum { TO_FILES, TO_WEBDATASET, TO_NPY } prep_output;

typedef struct {
    batch_settings batch;
    hbi_preparation preparation;
    bucket_list buckets;
    bucket_rule bucket_rule;
    string_list companion_fields;
    bool has_filter, rotates, takes_shortcuts;
    bool is_float;
    hbi_normalisation levels;
    prep_output output;
    int shard_size; /* 0 if it is not given */
    batch_packing array, shards;
} prep_settings;

extern const option_group prep_options;

/* Once all the options are in, so that their order does not matter. */
bool settle_options(void *settings, hbc_error *error);
void describe_work(const void *settings, size_t variant, FILE *text);

#endif
