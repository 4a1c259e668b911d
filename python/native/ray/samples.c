/* The coded pictures of hbprep's samples, and its rules for names, for the Ray stage. */
#include "loading.h"

#include "field_words.h"
#include "hidden_folders.h"
#include "sample_formats.h"

/* `first` is NULL unless the input is a further picture. The options must give the format. */
static PyObject *code_picture(const Worker *worker, const hbi_input *first, hbi_input input,
                              const hbi_preparation *plan, const hbi_options *options) {
    char *file = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&file, &length);
    if (!stream)
        return PyErr_NoMemory();
    hbc_error error = {0};
    hbi_findings findings = {0};
    hbi_size size = {0};
    input.findings = &findings;
    PyThreadState *thread = leave_python();
    bool done = hbi_prepare_coded(worker->handle, first, &input, plan, options,
                                  &(hbi_output){.stream = stream}, &size, &error);
    return_to_python(thread);
    if (fclose(stream) != 0 || !file) {
        free(file);
        return PyErr_NoMemory();
    }
    PyObject *result =
        done ? Py_BuildValue("y#s(ii)(ii)y", file, (Py_ssize_t)length,
                             hbi_format_extension(options->format), size.width, size.height,
                             findings.width, findings.height, findings.notes)
             : raise_error(&error);
    free(file);
    return result;
}

static PyObject *prepare_coded(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    const LoadSettings *settings = NULL;
    const char *bytes = NULL, *format = NULL;
    Py_ssize_t count = 0;
    int quality = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&iy#s", to_worker, &worker, to_load_settings, &settings,
                          &quality, &bytes, &count, &format))
        return NULL;
    hbi_options options = settings->options;
    options.quality = quality;
    hbc_error error = {0};
    if (!hbi_output_format_named(format, &options.format, &error))
        return raise_error(&error);
    return code_picture(worker, NULL, (hbi_input){.bytes = bytes, .size = count},
                        &settings->preparation, &options);
}

/* A further picture keeps its format if it can, and its field says whether it is a mask. */
static PyObject *prepare_further(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    const LoadSettings *settings = NULL;
    const char *bytes = NULL, *first_bytes = NULL, *field = NULL;
    Py_ssize_t count = 0, first_count = 0;
    int quality = 0, ignore_index = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&iy#y#si", to_worker, &worker, to_load_settings, &settings,
                          &quality, &bytes, &count, &first_bytes, &first_count, &field,
                          &ignore_index))
        return NULL;
    hbi_input input = {.bytes = bytes, .size = count};
    hbi_options options = settings->options;
    options.quality = quality;
    hbc_error error = {0};
    if (!hbi_format_of_input(&input, &options.format, &error))
        return raise_error(&error);
    options.format = sample_format_for(options.format);
    hbi_preparation plan = settings->preparation;
    plan.is_mask = plan.is_mask || (names_a_mask(field) && options.format == HBI_FORMAT_PNG);
    plan.ignore_index = takes_ignore_index(field) ? ignore_index : 0;
    return code_picture(worker, &(hbi_input){.bytes = first_bytes, .size = first_count}, input,
                        &plan, &options);
}

/* Other bytes, such as hashes, would often match the shortest signatures, so there the file's name
 * decides. A raw file is data that goes along, as it is in a tar. */
static PyObject *is_picture(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name = NULL, *bytes = NULL;
    Py_ssize_t count = 0;
    if (!PyArg_ParseTuple(arguments, "sy#", &name, &bytes, &count))
        return NULL;
    hbi_format format = hbi_format_of_file(name, bytes, count);
    if (format == HBI_FORMAT_UNKNOWN || format == HBI_FORMAT_JPEG_XL || format == HBI_FORMAT_NETPBM)
        format = hbi_format_of_path(name);
    return PyBool_FromLong(hbi_format_holds(format, HBI_IMAGES) && format != HBI_FORMAT_CAMERA_RAW);
}

static PyObject *ask_names_a_mask(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *field = NULL;
    return PyArg_ParseTuple(arguments, "s", &field) ? PyBool_FromLong(names_a_mask(field)) : NULL;
}

static PyObject *ask_is_hidden_folder(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name = NULL;
    Py_ssize_t length = 0;
    if (!PyArg_ParseTuple(arguments, "s#", &name, &length))
        return NULL;
    return PyBool_FromLong(is_hidden_folder(name, length));
}

PyMethodDef sample_functions[] = {
    {"prepare_coded", prepare_coded, METH_VARARGS},
    {"prepare_further", prepare_further, METH_VARARGS},
    {"is_picture", is_picture, METH_VARARGS},
    {"names_a_mask", ask_names_a_mask, METH_VARARGS},
    {"is_hidden_folder", ask_is_hidden_folder, METH_VARARGS},
    {NULL},
};
