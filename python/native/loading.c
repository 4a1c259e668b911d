/* From a file to its header, or to a sample in memory. */
#include "loading.h"

#define PIXELS "hbimage.pixels"

int to_input(PyObject *given, void *input) {
    hbi_input *made = input;
    *made = (hbi_input){0};
    if (PyBytes_Check(given)) {
        *made = (hbi_input){.bytes = PyBytes_AsString(given), .size = PyBytes_Size(given)};
        return true;
    }
    if (PyTuple_Size(given) == 1)
        return PyArg_ParseTuple(given, "y", &made->path);
    PyObject *owner = NULL;
    Py_ssize_t size = 0;
    bool is_span = PyArg_ParseTuple(given, "O&nO", to_pointer, &made->bytes, &size, &owner);
    made->size = size;
    return is_span;
}

int to_request(PyObject *tuple, void *request) {
    Request *made = request;
    hbi_region *box = &made->box;
    int flips = 0;
    bool is_sound = PyArg_ParseTuple(tuple, "O&(iiii)p", to_input, &made->input, &box->left,
                                     &box->top, &box->width, &box->height, &flips);
    made->flips = flips;
    return is_sound;
}

static PyObject *check_format(PyObject *module, PyObject *start) {
    (void)module;
    hbi_input input;
    if (!to_input(start, &input))
        return NULL;
    hbc_error error = {0};
    hbi_format format = HBI_FORMAT_UNKNOWN;
    if (hbi_format_of_input(&input, &format, &error))
        hbi_check_readable(format, &error);
    return none_or_raise(&error);
}

static PyObject *probe(PyObject *module, PyObject *arguments) {
    (void)module;
    const LoadSettings *settings = NULL;
    hbi_input input;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_load_settings, &settings, to_input, &input))
        return NULL;
    hbc_error error = {0};
    hbi_header header;
    PyThreadState *thread = leave_python();
    bool done = hbi_probe(&input, &settings->options, &header, &error);
    return_to_python(thread);
    return done ? Py_BuildValue("iiis", header.width, header.height, header.channels,
                                hbi_format_extension(header.format))
                : raise_error(&error);
}

static hbi_preparation preparation_for(const LoadSettings *settings, const Request *request) {
    hbi_preparation preparation = settings->preparation;
    preparation.region = request->box;
    preparation.flips = request->flips;
    return preparation;
}

PyObject *describe_findings(const hbi_findings *findings) {
    return Py_BuildValue("(ii)Ny", findings->width, findings->height,
                         PyBool_FromLong(findings->is_salvaged), findings->notes);
}

static void free_pixels(PyObject *capsule) {
    hbi_image_free(&(hbi_image){.pixels = PyCapsule_GetPointer(capsule, PIXELS),
                                .metadata = PyCapsule_GetContext(capsule)});
}

PyObject *describe_sample(hbi_image *sample, const hbi_findings *findings) {
    PyObject *owner = PyCapsule_New(sample->pixels, PIXELS, free_pixels);
    if (!owner) {
        hbi_image_free(sample);
        return NULL;
    }
    PyCapsule_SetContext(owner, sample->metadata);
    return Py_BuildValue("(NN(iii)i)N", owner, PyLong_FromVoidPtr(sample->pixels), sample->height,
                         sample->width, sample->channels, sample->is_16_bit ? 2 : 1,
                         describe_findings(findings));
}

static PyObject *prepare(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    const LoadSettings *settings = NULL;
    Request request;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", to_worker, &worker, to_load_settings, &settings,
                          to_request, &request))
        return NULL;
    hbi_preparation preparation = preparation_for(settings, &request);
    hbc_error error = {0};
    hbi_findings findings = {0};
    hbi_image sample;
    request.input.findings = &findings;
    PyThreadState *thread = leave_python();
    bool done = hbi_prepare(worker->handle, &request.input, &preparation, &settings->options,
                            &sample, &error);
    return_to_python(thread);
    return done ? describe_sample(&sample, &findings) : raise_error(&error);
}

bool fill_tensor(const Worker *worker, const LoadSettings *settings, const Request *request,
                 void *data, hbi_size size, hbi_findings *findings, hbc_error *error) {
    hbi_preparation preparation = preparation_for(settings, request);
    hbi_tensor tensor = {data, size, settings->has_levels ? &settings->levels : NULL};
    hbi_input input = request->input;
    input.findings = findings;
    return hbi_prepare_into(worker->handle, &input, &preparation, &settings->options, &tensor,
                            error);
}

static PyObject *prepare_into(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    const LoadSettings *settings = NULL;
    Request request;
    void *data = NULL;
    hbi_size size;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&(ii)", to_worker, &worker, to_load_settings,
                          &settings, to_request, &request, to_pointer, &data, &size.width,
                          &size.height))
        return NULL;
    hbc_error error = {0};
    hbi_findings findings = {0};
    PyThreadState *thread = leave_python();
    bool done = fill_tensor(worker, settings, &request, data, size, &findings, &error);
    return_to_python(thread);
    return done ? describe_findings(&findings) : raise_error(&error);
}

PyMethodDef loading_functions[] = {
    {"check_format", check_format, METH_O},
    {"probe", probe, METH_VARARGS},
    {"prepare", prepare, METH_VARARGS},
    {"prepare_into", prepare_into, METH_VARARGS},
    {NULL},
};
