#include "call.h"

#include <pthread.h>

static PyObject *bad_image_error, *schedule_error;

/* A call may hold a lock of the dynamic loader or of Little CMS, which nothing would release in a
 * child. So calls share this lock, and a fork takes it alone. The thread that forks has the GIL, so
 * no new call keeps it waiting. */
static pthread_rwlock_t calls = PTHREAD_RWLOCK_INITIALIZER;

static void wait_for_calls(void) {
    pthread_rwlock_wrlock(&calls);
}

static void allow_calls(void) {
    pthread_rwlock_unlock(&calls);
}

static void allow_calls_in_child(void) {
    pthread_rwlock_init(&calls, NULL);
}

static _Thread_local char warning[WARNING_SIZE];

void warn_on_return(const char *message, void *user) {
    (void)user;
    snprintf(warning, sizeof warning, "%s", message);
}

PyThreadState *leave_python(void) {
    PyThreadState *thread = PyEval_SaveThread();
    pthread_rwlock_rdlock(&calls);
    return thread;
}

void return_to_python(PyThreadState *thread) {
    pthread_rwlock_unlock(&calls);
    PyEval_RestoreThread(thread);
    /* The call has done its work, so a warning that is set to be an error cannot undo it. */
    if (*warning && PyErr_WarnFormat(PyExc_RuntimeWarning, 2, "%s", warning) != 0)
        PyErr_WriteUnraisable(NULL);
    *warning = '\0';
}

void begin_helping(void) {
    pthread_rwlock_rdlock(&calls);
}

void end_helping(char message[WARNING_SIZE]) {
    pthread_rwlock_unlock(&calls);
    memcpy(message, warning, sizeof warning);
}

static PyObject *add_exception(PyObject *module, const char *name, PyObject *base,
                               const char *description) {
    PyObject *type = PyErr_NewExceptionWithDoc(name, description, base, NULL);
    return type && PyObject_SetAttrString(module, strchr(name, '.') + 1, type) == 0 ? type : NULL;
}

bool prepare_calls(PyObject *module) {
    if (pthread_atfork(wait_for_calls, allow_calls, allow_calls_in_child) != 0) {
        PyErr_NoMemory();
        return false;
    }
    /* An OSError, since code that was written for Pillow catches those. */
    bad_image_error = add_exception(module, "hbimage.BadImageError", PyExc_OSError,
                                    "A file is damaged, of another format, or over a limit.");
    if (bad_image_error)
        schedule_error = add_exception(module, "hbimage.ScheduleError", PyExc_RuntimeError,
                                       "A schedule cannot be found, compiled or run here.");
    return schedule_error != NULL;
}

static PyObject *exception_for(const hbc_error *error) {
    switch (error->status) {
    case HBC_ERROR_ARGUMENT: return PyExc_ValueError;
    case HBC_ERROR_DATA: return bad_image_error;
    case HBC_ERROR_SYSTEM:
        return strcasestr(error->message, "out of memory") ? PyExc_MemoryError : PyExc_OSError;
    default: return schedule_error;
    }
}

void set_exception(const hbc_error *error) {
    PyErr_Format(exception_for(error), "%s", error->message);
}

PyObject *none_or_raise(const hbc_error *error) {
    return error->status == HBC_OK ? Py_BuildValue("") : raise_error(error);
}

int to_pointer(PyObject *address, void *pointer) {
    *(void **)pointer = PyLong_AsVoidPtr(address);
    return !PyErr_Occurred();
}

int to_image(PyObject *picture, void *image) {
    hbi_image *made = image;
    PyObject *owner = NULL;
    Py_ssize_t stride = 0;
    int on_device = 0, is_16_bit = 0;
    *made = (hbi_image){0};
    if (!PyArg_ParseTuple(picture, "O&iiinppO", to_pointer, &made->pixels, &made->width,
                          &made->height, &made->channels, &stride, &on_device, &is_16_bit, &owner))
        return false;
    made->stride = stride;
    made->on_device = on_device;
    made->is_16_bit = is_16_bit;
    return true;
}
