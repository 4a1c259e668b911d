/* Encoding. */
#include "worker.h"

static PyObject *encode(PyObject *module, PyObject *arguments) {
    (void)module;
    hbi_image image;
    hbi_options options = hbi_default_options();
    const char *format = NULL;
    if (!PyArg_ParseTuple(arguments, "O&si", to_image, &image, &format, &options.quality))
        return NULL;
    hbc_error error = {0};
    if (!hbi_output_format_named(format, &options.format, &error))
        return raise_error(&error);
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    if (!stream)
        return PyErr_NoMemory();
    PyThreadState *thread = leave_python();
    bool done = hbi_encode_stream(&image, stream, &options, &error);
    return_to_python(thread);
    fclose(stream);
    PyObject *file = done ? PyBytes_FromStringAndSize(bytes, size) : raise_error(&error);
    free(bytes);
    return file;
}

PyMethodDef file_functions[] = {
    {"encode", encode, METH_VARARGS},
    {NULL},
};
