/* The settings that turn a file into a sample. */
#ifndef NATIVE_LOADING_H
#define NATIVE_LOADING_H

#include "worker.h"

#define LOAD_SETTINGS "hbimage.load_settings"

/* It never changes, so threads may share it. */
typedef struct {
    hbi_preparation preparation;
    hbi_options options;
    bool has_levels; /* a tensor is then planes of floats */
    hbi_normalisation levels;
    hbi_size buckets[];
} LoadSettings;

/* What differs from one sample to the next. */
typedef struct {
    hbi_input input;
    hbi_region box;
    bool flips;
} Request;

/* For the format "O&": from a capsule to a pointer to its LoadSettings, and from a tuple of an
 * input, a box and a flip to a Request, which points into that tuple. */
int to_load_settings(PyObject *capsule, void *settings);
int to_request(PyObject *tuple, void *request);
/* The same, to an hbi_input from an Input of _sources.py: a file's bytes, a FilePath or a Span. */
int to_input(PyObject *given, void *input);

/* These give the Findings of _native.pyi, and Pixels with them. Those own the sample's pixels. */
PyObject *describe_findings(const hbi_findings *findings);
PyObject *describe_sample(hbi_image *sample, const hbi_findings *findings);

/* Fills a tensor of that size, without the GIL. */
bool fill_tensor(const Worker *worker, const LoadSettings *settings, const Request *request,
                 void *data, hbi_size size, hbi_findings *findings, hbc_error *error);

#endif
