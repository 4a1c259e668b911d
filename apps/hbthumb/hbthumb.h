#ifndef APPS_HBTHUMB_H
#define APPS_HBTHUMB_H

#include "batch.h"

enum { MAX_SIZES = 32 };

typedef struct {
    batch_settings batch;
    const char *sizes[MAX_SIZES];
    hbi_box boxes[MAX_SIZES];
    size_t count;
    /* These hold for each size unless its suffix says otherwise. */
    hbi_fit fit;
    bool enlarges;
    hbi_box focused; /* only its focus is set */
    bool has_gravity, has_focus;
} thumb_settings;

/* The app's `process`. */
bool make_sets(hbi_worker *worker, const batch_job *job, hbc_error *error);

#endif
