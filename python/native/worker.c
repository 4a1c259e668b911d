#include "worker.h"

#define CONTEXT "hbimage.context"
#define WORKER "hbimage.worker"

static void close_context(PyObject *capsule) {
    hbi_context_close(PyCapsule_GetPointer(capsule, CONTEXT));
}

static PyObject *open_context(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *schedule = NULL;
    if (!PyArg_ParseTuple(arguments, "y", &schedule))
        return NULL;
    hbc_error error = {0};
    PyThreadState *thread = leave_python();
    hbi_context *context = hbi_context_open(schedule, &error);
    return_to_python(thread);
    if (!context)
        return raise_error(&error);
    hbi_context_set_notifier(context, warn_on_return, NULL);
    PyObject *capsule = PyCapsule_New(context, CONTEXT, close_context);
    if (!capsule)
        hbi_context_close(context);
    return capsule;
}

static void free_worker(Worker *worker) {
    hbi_worker_free(worker->handle);
    Py_DecRef(worker->context_capsule);
    free(worker);
}

static void drop_worker(PyObject *capsule) {
    free_worker(PyCapsule_GetPointer(capsule, WORKER));
}

static PyObject *new_worker(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *context_capsule = NULL;
    int threads = 0;
    if (!PyArg_ParseTuple(arguments, "Oi", &context_capsule, &threads))
        return NULL;
    hbi_context *context = PyCapsule_GetPointer(context_capsule, CONTEXT);
    if (!context)
        return NULL;
    Worker *worker = malloc(sizeof *worker);
    if (!worker)
        return PyErr_NoMemory();
    hbc_error error = {0};
    Py_IncRef(context_capsule);
    *worker = (Worker){context_capsule, context, threads, hbi_worker_new(context, threads, &error)};
    PyObject *capsule =
        error.status == HBC_OK ? PyCapsule_New(worker, WORKER, drop_worker) : raise_error(&error);
    if (!capsule)
        free_worker(worker);
    return capsule;
}

int to_worker(PyObject *capsule, void *worker) {
    Worker **found = worker;
    *found = PyCapsule_GetPointer(capsule, WORKER);
    return *found != NULL;
}

static void note_schedule(const char *name, const char *obstacle, void *obstacles) {
    if (PyErr_Occurred())
        return;
    PyObject *reason = obstacle ? PyUnicode_DecodeFSDefault(obstacle) : Py_BuildValue("");
    if (reason)
        PyDict_SetItemString(obstacles, name, reason);
    Py_DecRef(reason);
}

static PyObject *list_schedules(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    PyObject *obstacles = PyDict_New();
    if (obstacles)
        hbc_plugin_list(note_schedule, obstacles);
    if (!PyErr_Occurred())
        return obstacles;
    Py_DecRef(obstacles);
    return NULL;
}

static PyObject *count_processors(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    return PyLong_FromLong(hbc_cpu_count());
}

PyMethodDef worker_functions[] = {
    {"count_processors", count_processors, METH_NOARGS},
    {"open_context", open_context, METH_VARARGS},
    {"new_worker", new_worker, METH_VARARGS},
    {"list_schedules", list_schedules, METH_NOARGS},
    {NULL},
};
