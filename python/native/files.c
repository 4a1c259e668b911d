#include "files.h"

bool apply_coding(PyObject *coding, hbi_options *options) {
    const char *format = NULL;
    int progressive = 0, lossless = 0;
    if (!PyArg_ParseTuple(coding, "sipp", &format, &options->quality, &progressive, &lossless))
        return false;
    options->progressive = progressive;
    options->lossless = lossless;
    hbc_error error = {0};
    if (hbi_output_format_named(format, &options->format, &error) && lossless &&
        options->format == HBI_FORMAT_JPEG)
        hbc_fail(&error, HBC_ERROR_ARGUMENT, "JPEG cannot be lossless; write webp, avif or png");
    return error.status == HBC_OK || raise_error(&error);
}

PyObject *encode_to_bytes(const hbi_image *image, const hbi_options *options, hbc_error *error) {
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    if (!stream)
        return PyErr_NoMemory();
    PyThreadState *thread = leave_python();
    bool done = hbi_encode_stream(image, stream, options, error);
    return_to_python(thread);
    fclose(stream);
    PyObject *file = done ? PyBytes_FromStringAndSize(bytes, size) : NULL;
    free(bytes);
    return file;
}

static PyObject *encode(PyObject *module, PyObject *arguments) {
    (void)module;
    hbi_image image;
    hbi_options options = hbi_default_options();
    PyObject *coding = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O", to_image, &image, &coding) ||
        !apply_coding(coding, &options))
        return NULL;
    hbc_error error = {0};
    PyObject *file = encode_to_bytes(&image, &options, &error);
    return error.status == HBC_OK ? file : raise_error(&error);
}

PyMethodDef file_functions[] = {
    {"encode", encode, METH_VARARGS},
    {NULL},
};
