/* From a file to a thumbnail's pixels, or to the file that hbthumb would write. */
#include "files.h"
#include "loading.h"

typedef struct {
    hbi_box box;
    hbi_options options;
    hbi_input input;
    hbi_findings findings;
    Worker *worker;
} Thumbnailing;

/* Takes a Framing of _native.pyi. */
static bool apply_framing(PyObject *framing, Thumbnailing *job) {
    const char *size = NULL, *gravity = NULL;
    int fit = 0, enlarges = 0, clear_padding = 0, uses_preview = 0;
    double right = 0, down = 0;
    if (!PyArg_ParseTuple(framing, "sipz(dd)pp", &size, &fit, &enlarges, &gravity, &right, &down,
                          &clear_padding, &uses_preview))
        return false;
    job->box = (hbi_box){.fit = (hbi_fit)fit,
                         .scaling = enlarges ? HBI_SCALE_EITHER_WAY : HBI_SCALE_BY_FIT,
                         .focus_right = (float)(right - 0.5),
                         .focus_down = (float)(down - 0.5)};
    job->options.clear_padding = clear_padding;
    job->options.use_preview = uses_preview;
    hbc_error error = {0};
    return ((!gravity || hbi_parse_gravity(gravity, &job->box, &error)) &&
            hbi_parse_size(size, &job->box, &error)) ||
           raise_error(&error);
}

static bool apply_settings(const LoadSettings *settings, PyObject *framing, Thumbnailing *job) {
    job->options = settings->options;
    job->input.findings = &job->findings;
    return apply_framing(framing, job);
}

static bool make_thumbnail(Thumbnailing *job, hbi_image *made) {
    hbc_error error = {0};
    PyThreadState *thread = leave_python();
    bool done =
        hbi_thumbnail(job->worker->handle, &job->input, &job->box, 1, &job->options, made, &error);
    return_to_python(thread);
    return done || raise_error(&error);
}

static PyObject *thumbnail_pixels(PyObject *module, PyObject *arguments) {
    (void)module;
    Thumbnailing job = {0};
    const LoadSettings *settings = NULL;
    PyObject *framing = NULL;
    int keeps_16_bits = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&Op", to_worker, &job.worker, to_load_settings,
                          &settings, to_input, &job.input, &framing, &keeps_16_bits) ||
        !apply_settings(settings, framing, &job))
        return NULL;
    job.options.keep_16_bits = keeps_16_bits;
    hbi_image made;
    return make_thumbnail(&job, &made) ? describe_sample(&made, &job.findings) : NULL;
}

static bool apply_keeping(const char *kinds, bool keeps_profile, hbi_options *options) {
    hbc_error error = {0};
    if (keeps_profile)
        options->profile = HBI_PROFILE_KEEP;
    if (*kinds && hbi_parse_keep(kinds, &options->keep, &error) && options->keep & HBI_KEEP_MTIME)
        hbc_fail(&error, HBC_ERROR_ARGUMENT, "bytes have no time, so keep= cannot name mtime");
    return error.status == HBC_OK || raise_error(&error);
}

/* The package has checked the coding. So if the format cannot hold the thumbnail, that comes from
 * the shape of the picture, and is no fault of the caller's. */
static PyObject *encode_thumbnail(const Thumbnailing *job, const hbi_image *image) {
    hbc_error error = {0};
    PyObject *file = encode_to_bytes(image, &job->options, &error);
    if (error.status == HBC_ERROR_ARGUMENT)
        error.status = HBC_ERROR_DATA;
    return error.status == HBC_OK ? Py_BuildValue("NN", file, describe_findings(&job->findings))
                                  : raise_error(&error);
}

static PyObject *thumbnail_file(PyObject *module, PyObject *arguments) {
    (void)module;
    Thumbnailing job = {0};
    const LoadSettings *settings = NULL;
    PyObject *framing = NULL, *coding = NULL;
    const char *kinds = NULL;
    int keeps_profile = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&OOsp", to_worker, &job.worker, to_load_settings,
                          &settings, to_input, &job.input, &framing, &coding, &kinds,
                          &keeps_profile) ||
        !apply_settings(settings, framing, &job) || !apply_coding(coding, &job.options) ||
        !apply_keeping(kinds, keeps_profile, &job.options))
        return NULL;
    job.options.keep_16_bits = true;
    hbi_image made;
    if (!make_thumbnail(&job, &made))
        return NULL;
    PyObject *result = encode_thumbnail(&job, &made);
    hbi_image_free(&made);
    return result;
}

PyMethodDef thumbnail_functions[] = {
    {"thumbnail_pixels", thumbnail_pixels, METH_VARARGS},
    {"thumbnail_file", thumbnail_file, METH_VARARGS},
    {NULL},
};
