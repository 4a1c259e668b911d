/* Convolvers, which hold the code for one kernel. */
#include "worker.h"

#define CONVOLVER "hbimage.convolver"

/* The last notice of this thread's call is kept, since taking the GIL to log it at once could
 * deadlock with a fork. */
static _Thread_local char notice[1024];

static void keep_notice(const char *message, void *user) {
    (void)user;
    snprintf(notice, sizeof notice, "%s", message);
}

static void drop_convolver(PyObject *capsule) {
    hbi_convolver_free(PyCapsule_GetPointer(capsule, CONVOLVER));
}

/* The package never closes a context, so the convolver need not hold on to it. */
static PyObject *new_convolver(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    hbi_convolution convolution = {.notify = keep_notice};
    hbi_weights *kernel = &convolution.kernel;
    int halves = 0, doubles = 0, is_general = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&iippdp", to_worker, &worker, to_pointer, &kernel->weights,
                          &kernel->rows, &kernel->columns, &halves, &doubles,
                          &convolution.tolerance, &is_general))
        return NULL;
    convolution.halves = halves;
    convolution.doubles = doubles;
    convolution.is_general = is_general;
    hbc_error error = {0};
    hbi_convolver *convolver = hbi_convolver_new(worker->context, &convolution, &error);
    PyObject *capsule =
        convolver ? PyCapsule_New(convolver, CONVOLVER, drop_convolver) : raise_error(&error);
    if (!capsule)
        hbi_convolver_free(convolver);
    return capsule;
}

static hbc_array array_of(const hbi_image *image, bool in_floats) {
    hbc_type type = image->is_16_bit ? HBC_U16 : HBC_U8;
    hbc_array array = hbc_dense_array(image->pixels, in_floats ? HBC_F32 : type, 3,
                                      (int64_t[]){image->height, image->width, image->channels});
    array.dims[0].stride = image->stride / hbc_type_size(array.type);
    array.on_device = image->on_device;
    return array;
}

static PyObject *convolve(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    PyObject *capsule = NULL;
    hbi_image in, out;
    int in_floats = 0;
    if (!PyArg_ParseTuple(arguments, "O&OO&O&p", to_worker, &worker, &capsule, to_image, &in,
                          to_image, &out, &in_floats))
        return NULL;
    hbi_convolver *convolver = PyCapsule_GetPointer(capsule, CONVOLVER);
    if (!convolver)
        return NULL;
    hbc_array from = array_of(&in, in_floats), to = array_of(&out, in_floats);
    hbc_error error = {0};
    *notice = '\0';
    PyThreadState *thread = leave_python();
    bool done = hbi_convolve(convolver, worker->handle, &from, &to, &error);
    return_to_python(thread);
    if (!done)
        return raise_error(&error);
    bool is_surprise = hbi_convolver_fallback(convolver, &from) == HBI_FALLBACK_NO_COMPILER;
    return Py_BuildValue("yN", notice, PyBool_FromLong(is_surprise));
}

PyMethodDef convolution_functions[] = {
    {"new_convolver", new_convolver, METH_VARARGS},
    {"convolve", convolve, METH_VARARGS},
    {NULL},
};
