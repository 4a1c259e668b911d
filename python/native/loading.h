/* The settings that turn a file into a sample. */
#ifndef NATIVE_LOADING_H
#define NATIVE_LOADING_H

#include "worker.h"

#define LOAD_SETTINGS "hbimage.load_settings"

/* It never changes, so threads may share it. */
typedef struct {
    hbi_preparation preparation;
    hbi_options options;
    hbi_size buckets[];
} LoadSettings;

#endif
