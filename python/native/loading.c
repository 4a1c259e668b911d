/* From a file to a sample in memory. */
#include "loading.h"

#include <fcntl.h>

#define PIXELS "hbimage.pixels"

/* What the caller may leave to the library's defaults, by NULL or a negative number. */
typedef struct {
    const char *like, *filter, *background;
    int profile, rotate, exact, linear, salvage, max_scans;
    long long max_pixels, max_memory;
} Choices;

static bool apply_choices(const Choices *choices, LoadSettings *settings, hbc_error *error) {
    if (choices->like && !hbi_likeness_named(choices->like, &settings->preparation.like, error))
        return false;
    hbi_options *options = &settings->options;
    *options = hbi_options_like(settings->preparation.like);
    options->linear = choices->linear;
    options->salvage = choices->salvage;
    if (choices->profile >= 0)
        options->profile = (hbi_profile_use)choices->profile;
    if (choices->rotate >= 0)
        options->no_rotate = !choices->rotate;
    if (choices->exact >= 0)
        options->exact = choices->exact;
    if (choices->max_pixels >= 0)
        options->max_pixels = choices->max_pixels;
    if (choices->max_memory >= 0)
        options->max_memory = choices->max_memory;
    if (choices->max_scans >= 0)
        options->max_scans = choices->max_scans;
    return (!choices->filter || hbi_filter_named(choices->filter, &options->filter, error)) &&
           (!choices->background ||
            hbi_parse_colour(choices->background, &options->background, error));
}

static LoadSettings *settings_with_buckets(hbi_preparation preparation, PyObject *buckets) {
    preparation.bucket_count = PyList_Size(buckets);
    LoadSettings *settings = malloc(sizeof *settings + preparation.bucket_count * sizeof(hbi_size));
    if (!settings) {
        PyErr_NoMemory();
        return NULL;
    }
    preparation.buckets = settings->buckets;
    settings->preparation = preparation;
    for (size_t i = 0; i < preparation.bucket_count; i++) {
        hbi_size *bucket = &settings->buckets[i];
        if (!PyArg_ParseTuple(PyList_GetItem(buckets, i), "ii", &bucket->width, &bucket->height)) {
            free(settings);
            return NULL;
        }
    }
    return settings;
}

static void free_settings(PyObject *capsule) {
    free(PyCapsule_GetPointer(capsule, LOAD_SETTINGS));
}

static PyObject *new_load_settings(PyObject *module, PyObject *arguments, PyObject *keywords) {
    (void)module;
    static char *names[] = {"like",   "pillow",  "short_side", "size",       "buckets",   "crop",
                            "mask",   "filter",  "background", "profile",    "rotate",    "exact",
                            "linear", "salvage", "max_pixels", "max_memory", "max_scans", NULL};
    hbi_preparation plan = {0};
    Choices choices = {0};
    PyObject *buckets = NULL;
    int is_mask = 0;
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "zii(ii)O!(ii)pzziiippLLi:load", names, &choices.like,
            &plan.pillow_release, &plan.short_side, &plan.size.width, &plan.size.height,
            &PyList_Type, &buckets, &plan.crop.width, &plan.crop.height, &is_mask, &choices.filter,
            &choices.background, &choices.profile, &choices.rotate, &choices.exact, &choices.linear,
            &choices.salvage, &choices.max_pixels, &choices.max_memory, &choices.max_scans))
        return NULL;
    plan.is_mask = is_mask;
    LoadSettings *settings = settings_with_buckets(plan, buckets);
    if (!settings)
        return NULL;
    hbc_error error = {0};
    bool is_sound = apply_choices(&choices, settings, &error) &&
                    hbi_check_preparation(&settings->preparation, &error);
    PyObject *capsule =
        is_sound ? PyCapsule_New(settings, LOAD_SETTINGS, free_settings) : raise_error(&error);
    if (!capsule)
        free(settings);
    return capsule;
}

static void free_pixels(PyObject *capsule) {
    hbi_image_free(&(hbi_image){.pixels = PyCapsule_GetPointer(capsule, PIXELS),
                                .metadata = PyCapsule_GetContext(capsule)});
}

/* The result owns the sample's pixels. */
static PyObject *describe_sample(hbi_image *sample, const hbi_findings *findings) {
    PyObject *owner = PyCapsule_New(sample->pixels, PIXELS, free_pixels);
    if (!owner) {
        hbi_image_free(sample);
        return NULL;
    }
    PyCapsule_SetContext(owner, sample->metadata);
    return Py_BuildValue("NN(iii)i(ii)Ny", owner, PyLong_FromVoidPtr(sample->pixels),
                         sample->height, sample->width, sample->channels, sample->is_16_bit ? 2 : 1,
                         findings->width, findings->height, PyBool_FromLong(findings->is_salvaged),
                         findings->notes);
}

static PyObject *prepare(const Worker *worker, PyObject *settings_capsule, hbi_input input) {
    const LoadSettings *settings = PyCapsule_GetPointer(settings_capsule, LOAD_SETTINGS);
    if (!settings)
        return NULL;
    hbc_error error = {0};
    hbi_findings findings = {0};
    hbi_image sample;
    input.findings = &findings;
    PyThreadState *thread = leave_python();
    bool done = hbi_prepare(worker->handle, &input, &settings->preparation, &settings->options,
                            &sample, &error);
    return_to_python(thread);
    return done ? describe_sample(&sample, &findings) : raise_error(&error);
}

static PyObject *prepare_bytes(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    PyObject *settings = NULL;
    const void *bytes = NULL;
    Py_ssize_t size = 0;
    if (!PyArg_ParseTuple(arguments, "O&OO&n", to_worker, &worker, &settings, to_pointer, &bytes,
                          &size))
        return NULL;
    return prepare(worker, settings, (hbi_input){.bytes = bytes, .size = size});
}

static PyObject *prepare_file(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    PyObject *settings = NULL;
    int callers = -1;
    if (!PyArg_ParseTuple(arguments, "O&Oi", to_worker, &worker, &settings, &callers))
        return NULL;
    int own = fcntl(callers, F_DUPFD_CLOEXEC, 0);
    FILE *stream = own >= 0 ? fdopen(own, "rb") : NULL;
    if (!stream) {
        PyErr_SetFromErrno(PyExc_OSError);
        if (own >= 0)
            close(own);
        return NULL;
    }
    PyObject *sample = prepare(worker, settings, (hbi_input){.stream = stream});
    fclose(stream);
    return sample;
}

PyMethodDef loading_functions[] = {
    {"new_load_settings", (PyCFunction)(void (*)(void))new_load_settings,
     METH_VARARGS | METH_KEYWORDS},
    {"prepare_bytes", prepare_bytes, METH_VARARGS},
    {"prepare_file", prepare_file, METH_VARARGS},
    {NULL},
};
