/* What each call from Python into the library goes through. Include it first.
 *
 * The extension trusts the addresses that it is given. The package checks each array, and keeps it
 * alive during the call. */
#ifndef NATIVE_CALL_H
#define NATIVE_CALL_H

#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "hbimage.h"

/* Adds the exceptions to the module, and guards against forks. */
bool prepare_calls(PyObject *module);

/* Between these two the GIL is released, and a fork waits. */
PyThreadState *leave_python(void);
void return_to_python(PyThreadState *thread);
/* This is each context's notifier. Its last message becomes a RuntimeWarning on the return. */
void warn_on_return(const char *message, void *user);

enum { WARNING_SIZE = 1024 };

/* A fork also waits between these two, which are for a thread that a call has started. Python does
 * not know that thread, so its warning is handed back, for the call to pass to warn_on_return. */
void begin_helping(void);
void end_helping(char message[WARNING_SIZE]);

void set_exception(const hbc_error *error);

/* Inline, so that the analyzer sees the NULL. */
static inline PyObject *raise_error(const hbc_error *error) {
    set_exception(error);
    return NULL;
}

PyObject *none_or_raise(const hbc_error *error);

/* For the format "O&": from an int to a pointer, and from a Picture to an hbi_image. */
int to_pointer(PyObject *address, void *pointer);
int to_image(PyObject *picture, void *image);

/* Each file's functions. _native.pyi has their signatures. */
extern PyMethodDef batch_functions[], convolution_functions[], load_settings_functions[],
    device_functions[], dlpack_functions[], file_functions[], loading_functions[],
    pipeline_functions[], sample_functions[], thumbnail_functions[], worker_functions[];

#endif
