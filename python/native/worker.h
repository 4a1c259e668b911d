/* The library's worker for one thread under one schedule, and the context that it keeps alive. */
#ifndef NATIVE_WORKER_H
#define NATIVE_WORKER_H

#include "call.h"

typedef struct {
    PyObject *context_capsule;
    hbi_context *context;
    int threads;
    hbi_worker *handle;
} Worker;

/* For the format "O&": from a capsule to a pointer to its Worker. */
int to_worker(PyObject *capsule, void *worker);

#endif
