/* From the arguments of `load` to the settings of the library. */
#include "loading.h"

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

/* `levels` is None, or the means and the deviations. */
static bool set_levels(LoadSettings *settings, PyObject *levels) {
    settings->has_levels = levels != Py_None;
    if (!settings->has_levels)
        return true;
    float *mean = settings->levels.mean, *deviation = settings->levels.deviation;
    return PyArg_ParseTuple(levels, "(fff)(fff)", &mean[0], &mean[1], &mean[2], &deviation[0],
                            &deviation[1], &deviation[2]);
}

static PyObject *complete_settings(LoadSettings *settings, const Choices *choices) {
    hbc_error error = {0};
    bool is_sound = apply_choices(choices, settings, &error) &&
                    hbi_check_preparation(&settings->preparation, &error) &&
                    (!settings->has_levels || hbi_check_normalisation(settings->levels, &error));
    return is_sound ? PyCapsule_New(settings, LOAD_SETTINGS, free_settings) : raise_error(&error);
}

static PyObject *new_load_settings(PyObject *module, PyObject *arguments) {
    (void)module;
    hbi_preparation plan = {0};
    Choices choices = {0};
    PyObject *buckets = NULL, *levels = NULL;
    int only_shrinks = 0, is_mask = 0;
    if (!PyArg_ParseTuple(arguments, "(i(ii)(ii)O!(ii)p)(zipizziiippLLi)O:load", &plan.short_side,
                          &plan.size.width, &plan.size.height, &plan.inside.width,
                          &plan.inside.height, &PyList_Type, &buckets, &plan.crop.width,
                          &plan.crop.height, &only_shrinks, &choices.like, &plan.pillow_release,
                          &is_mask, &plan.ignore_index, &choices.filter, &choices.background,
                          &choices.profile, &choices.rotate, &choices.exact, &choices.linear,
                          &choices.salvage, &choices.max_pixels, &choices.max_memory,
                          &choices.max_scans, &levels))
        return NULL;
    plan.only_shrinks = only_shrinks;
    plan.is_mask = is_mask;
    LoadSettings *settings = settings_with_buckets(plan, buckets);
    PyObject *capsule =
        settings && set_levels(settings, levels) ? complete_settings(settings, &choices) : NULL;
    if (!capsule)
        free(settings);
    return capsule;
}

int to_load_settings(PyObject *capsule, void *settings) {
    const LoadSettings **found = settings;
    *found = PyCapsule_GetPointer(capsule, LOAD_SETTINGS);
    return *found != NULL;
}

static PyObject *fixed_sample_size(PyObject *module, PyObject *capsule) {
    (void)module;
    const LoadSettings *settings = NULL;
    if (!to_load_settings(capsule, &settings))
        return NULL;
    hbi_size size = hbi_fixed_sample_size(&settings->preparation);
    return size.width ? Py_BuildValue("ii", size.width, size.height) : Py_BuildValue("");
}

PyMethodDef load_settings_functions[] = {
    {"new_load_settings", new_load_settings, METH_VARARGS},
    {"fixed_sample_size", fixed_sample_size, METH_O},
    {NULL},
};
