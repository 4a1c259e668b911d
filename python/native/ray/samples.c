/* What the Ray stage needs to make the samples of hbprep. */
#include "loading.h"

/* Without Python's lock. The picture never becomes an array, and so a mask keeps its palette. */
static bool remake(const Worker *worker, const LoadSettings *settings, const hbi_input *first,
                   const hbi_input *input, hbi_options *options, FILE *stream, hbi_size *size,
                   hbc_error *error) {
    hbi_image sample = {0};
    bool done =
        (first->bytes ? hbi_format_of_input(input, &options->format, error) &&
                            hbi_prepare_further(worker->handle, first, input,
                                                &settings->preparation, options, &sample, error)
                      : hbi_prepare(worker->handle, input, &settings->preparation, options, &sample,
                                    error)) &&
        hbi_encode_stream(&sample, stream, options, error);
    *size = (hbi_size){sample.width, sample.height};
    hbi_image_free(&sample);
    return done;
}

static PyObject *prepare_encoded(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    PyObject *capsule = NULL;
    const char *bytes = NULL, *first_bytes = NULL, *format = NULL;
    Py_ssize_t count = 0, first_count = 0;
    int quality = 0;
    if (!PyArg_ParseTuple(arguments, "O&Oy#z#si", to_worker, &worker, &capsule, &bytes, &count,
                          &first_bytes, &first_count, &format, &quality))
        return NULL;
    const LoadSettings *settings = PyCapsule_GetPointer(capsule, LOAD_SETTINGS);
    if (!settings)
        return NULL;
    hbi_options options = settings->options;
    options.quality = quality;
    hbc_error error = {0};
    if (!hbi_output_format_named(format, &options.format, &error))
        return raise_error(&error);
    char *file = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&file, &length);
    if (!stream)
        return PyErr_NoMemory();
    hbi_findings findings = {0};
    hbi_size size = {0};
    PyThreadState *thread = leave_python();
    bool done = remake(worker, settings, &(hbi_input){.bytes = first_bytes, .size = first_count},
                       &(hbi_input){.bytes = bytes, .size = count, .findings = &findings}, &options,
                       stream, &size, &error);
    return_to_python(thread);
    fclose(stream);
    PyObject *result = done ? Py_BuildValue("y#iiy", file, (Py_ssize_t)length, size.width,
                                            size.height, findings.notes)
                            : raise_error(&error);
    free(file);
    return result;
}

static PyObject *is_named_like_image(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    return PyBool_FromLong(hbi_format_holds(hbi_format_of_path(path), HBI_IMAGES));
}

static PyObject *starts_like_image(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *bytes = NULL;
    Py_ssize_t size = 0;
    if (!PyArg_ParseTuple(arguments, "y#", &bytes, &size))
        return NULL;
    hbc_error error = {0};
    hbi_format format = HBI_FORMAT_UNKNOWN;
    if (!hbi_format_of_input(&(hbi_input){.bytes = bytes, .size = size}, &format, &error))
        return raise_error(&error);
    return PyBool_FromLong(hbi_format_holds(format, HBI_IMAGES));
}

PyMethodDef sample_functions[] = {
    {"prepare_encoded", prepare_encoded, METH_VARARGS},
    {"is_named_like_image", is_named_like_image, METH_VARARGS},
    {"starts_like_image", starts_like_image, METH_VARARGS},
    {NULL},
};
