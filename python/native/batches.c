/* From many files to the rows of one array, on several threads.
 *
 * Each thread takes the next row that is left, and so has one file open at a time. The calling
 * thread is one of them, and between rows it lets Python handle signals. No thread outlives the
 * call. A row that fails is only marked: the package tries it again alone, for its exception. */
#include "loading.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <time.h>

typedef struct {
    bool is_done;
    hbi_size original;
    char *notes; /* NULL if there are none, as is usual */
} Outcome;

typedef struct {
    Request request;
    Outcome outcome;
} Row;

typedef struct {
    const LoadSettings *settings;
    uint8_t *data;
    Py_ssize_t stride, count;
    hbi_size size; /* of each sample */
    Row *rows;
    _Atomic Py_ssize_t next;
} Batch;

typedef struct {
    Batch *batch;
    Worker *worker;
    pthread_t thread;
    char warning[WARNING_SIZE];
} Helper;

/* A pipe may block for ever, which neither Ctrl-C nor a fork could wait for. */
static bool is_safe_to_read(const hbi_input *input) {
    struct stat status;
    return !input->path || (stat(input->path, &status) == 0 && S_ISREG(status.st_mode));
}

/* Returns false if no row is left. */
static bool fill_next_row(Batch *batch, const Worker *worker) {
    Py_ssize_t index = atomic_fetch_add(&batch->next, 1);
    if (index >= batch->count)
        return false;
    Row *row = &batch->rows[index];
    hbi_findings findings = {0};
    if (!is_safe_to_read(&row->request.input) ||
        !fill_tensor(worker, batch->settings, &row->request, batch->data + index * batch->stride,
                     batch->size, &findings, &(hbc_error){0}))
        return true;
    char *notes = *findings.notes ? strdup(findings.notes) : NULL;
    row->outcome = (Outcome){notes || !*findings.notes, {findings.width, findings.height}, notes};
    return true;
}

static void *help(void *argument) {
    Helper *helper = argument;
    begin_helping();
    while (fill_next_row(helper->batch, helper->worker)) {
    }
    end_helping(helper->warning);
    return NULL;
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Returns false if a signal's handler raised an exception. Taking the GIL can mean a wait of some
 * milliseconds, so it is not done after every row. */
static bool fill_rows_until_interrupted(Batch *batch, const Worker *worker) {
    const double seconds_between_checks = 0.1;
    bool has_more = true;
    while (has_more) {
        PyThreadState *thread = leave_python();
        double next_check = seconds_now() + seconds_between_checks;
        do
            has_more = fill_next_row(batch, worker);
        while (has_more && seconds_now() < next_check);
        return_to_python(thread);
        if (PyErr_CheckSignals() != 0)
            return false;
    }
    return true;
}

/* Returns false if it was interrupted. The first helper stands for the calling thread. If the
 * system refuses a thread, the others do its share. */
static bool fill_rows(Batch *batch, Helper *helpers, Py_ssize_t count) {
    Py_ssize_t started = 1;
    while (started < count &&
           pthread_create(&helpers[started].thread, NULL, help, &helpers[started]) == 0)
        started++;
    bool is_whole = fill_rows_until_interrupted(batch, helpers[0].worker);
    batch->next = batch->count;
    PyThreadState *thread = leave_python();
    for (Py_ssize_t i = 1; i < started; i++) {
        pthread_join(helpers[i].thread, NULL);
        if (is_whole && *helpers[i].warning)
            warn_on_return(helpers[i].warning, NULL);
    }
    return_to_python(thread);
    return is_whole;
}

static bool read_requests(PyObject *requests, Batch *batch) {
    for (Py_ssize_t i = 0; i < batch->count; i++)
        if (!to_request(PyList_GetItem(requests, i), &batch->rows[i].request))
            return false;
    return true;
}

static bool read_workers(PyObject *workers, Batch *batch, Helper *helpers) {
    for (Py_ssize_t i = 0; i < PyList_Size(workers); i++) {
        helpers[i].batch = batch;
        if (!to_worker(PyList_GetItem(workers, i), &helpers[i].worker))
            return false;
    }
    return true;
}

static PyObject *describe_outcome(const Outcome *outcome) {
    if (!outcome->is_done)
        return Py_BuildValue("");
    return Py_BuildValue("(ii)y", outcome->original.width, outcome->original.height,
                         outcome->notes ? outcome->notes : "");
}

static PyObject *describe_outcomes(const Batch *batch) {
    PyObject *list = PyList_New(batch->count);
    for (Py_ssize_t i = 0; list && i < batch->count; i++) {
        PyObject *outcome = describe_outcome(&batch->rows[i].outcome);
        if (!outcome) {
            Py_DecRef(list);
            return NULL;
        }
        PyList_SetItem(list, i, outcome);
    }
    return list;
}

static PyObject *run_batch(Batch *batch, PyObject *workers, PyObject *requests) {
    PyObject *outcomes = NULL;
    batch->count = PyList_Size(requests);
    batch->rows = calloc(batch->count, sizeof *batch->rows);
    Helper *helpers = calloc(PyList_Size(workers), sizeof *helpers);
    if (!batch->rows || !helpers)
        PyErr_NoMemory();
    else if (read_requests(requests, batch) && read_workers(workers, batch, helpers) &&
             fill_rows(batch, helpers, PyList_Size(workers)))
        outcomes = describe_outcomes(batch);
    for (Py_ssize_t i = 0; batch->rows && i < batch->count; i++)
        free(batch->rows[i].outcome.notes);
    free(batch->rows);
    free(helpers);
    return outcomes;
}

/* Neither list may be empty. What the helpers share is on the heap, because at exit Python ends a
 * daemon thread when it asks for the GIL, and its stack goes while they still work. */
static PyObject *prepare_batch(PyObject *module, PyObject *arguments) {
    (void)module;
    Batch *batch = calloc(1, sizeof *batch);
    if (!batch)
        return PyErr_NoMemory();
    PyObject *workers = NULL, *requests = NULL, *outcomes = NULL;
    if (PyArg_ParseTuple(arguments, "O!O&O!O&(ii)n", &PyList_Type, &workers, to_load_settings,
                         &batch->settings, &PyList_Type, &requests, to_pointer, &batch->data,
                         &batch->size.width, &batch->size.height, &batch->stride))
        outcomes = run_batch(batch, workers, requests);
    free(batch);
    return outcomes;
}

PyMethodDef batch_functions[] = {
    {"prepare_batch", prepare_batch, METH_VARARGS},
    {NULL},
};
