/* Encoding into bytes. */
#ifndef NATIVE_FILES_H
#define NATIVE_FILES_H

#include "call.h"

/* Takes a Coding of _native.pyi, and sets those of the options. A failure sets an exception. */
bool apply_coding(PyObject *coding, hbi_options *options);
/* The options must give the format. NULL comes with `error`, or else with an exception. */
PyObject *encode_to_bytes(const hbi_image *image, const hbi_options *options, hbc_error *error);

#endif
