/* Resizing and filters, from one array to another. */
#include "worker.h"

static PyObject *parse_pillow_release(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *text = NULL;
    if (!PyArg_ParseTuple(arguments, "s", &text))
        return NULL;
    hbc_error error = {0};
    int release = 0;
    return hbi_parse_pillow_release(text, &release, &error) ? PyLong_FromLong(release)
                                                            : raise_error(&error);
}

static PyObject *resize(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    hbi_image in, out;
    const char *filter_name = NULL, *like_name = NULL;
    int pillow_release = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&szi", to_worker, &worker, to_image, &in, to_image, &out,
                          &filter_name, &like_name, &pillow_release))
        return NULL;
    hbc_error error = {0};
    hbi_filter filter = HBI_FILTER_LANCZOS3;
    hbi_likeness like = HBI_LIKE_HBIMAGE;
    if (!hbi_filter_named(filter_name, &filter, &error) ||
        (like_name && !hbi_likeness_named(like_name, &like, &error)))
        return raise_error(&error);
    hbi_resizing plan = {{{in.width, out.width, 0, in.width},
                          {in.height, out.height, 0, in.height},
                          in.channels,
                          filter},
                         .method = like == HBI_LIKE_HBIMAGE ? HBI_RESIZE_AUTO : HBI_RESIZE_EXACT,
                         .pillow_release = pillow_release};
    PyThreadState *thread = leave_python();
    hbi_resize_whole(worker->handle, &plan, &in, &out, &error);
    return_to_python(thread);
    return none_or_raise(&error);
}

static PyObject *gaussian_blur(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    hbi_image in, out;
    double sigma = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&d", to_worker, &worker, to_image, &in, to_image, &out,
                          &sigma))
        return NULL;
    hbc_error error = {0};
    PyThreadState *thread = leave_python();
    hbi_gaussian_blur(worker->handle, &in, &out, sigma, &error);
    return_to_python(thread);
    return none_or_raise(&error);
}

static PyObject *estimate_noise(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    hbi_image in;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_worker, &worker, to_image, &in))
        return NULL;
    hbc_error error = {0};
    hbi_noise noise;
    PyThreadState *thread = leave_python();
    bool done = hbi_measure_noise(worker->handle, &in, &noise, &error);
    return_to_python(thread);
    return done ? Py_BuildValue("ddddy#", noise.sigma, noise.luma, noise.chroma, noise.grain,
                                (const char *)&noise, (Py_ssize_t)sizeof noise)
                : raise_error(&error);
}

static PyObject *denoise(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    hbi_image in, out;
    hbi_denoising denoising = {0};
    const char *measured = NULL;
    Py_ssize_t size = 0;
    int fast = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&dz#dp", to_worker, &worker, to_image, &in, to_image,
                          &out, &denoising.sigma, &measured, &size, &denoising.strength, &fast))
        return NULL;
    hbi_noise noise;
    if (measured && size != sizeof noise)
        return PyErr_Format(PyExc_ValueError, "the noise was measured by another version");
    denoising.noise = measured ? memcpy(&noise, measured, sizeof noise) : NULL;
    denoising.fast = fast;
    hbc_error error = {0};
    PyThreadState *thread = leave_python();
    hbi_denoise(worker->handle, &in, &out, denoising, &error);
    return_to_python(thread);
    return none_or_raise(&error);
}

static PyObject *normalise(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    hbi_image in;
    float *planes = NULL;
    hbi_normalisation levels;
    float *mean = levels.mean, *deviation = levels.deviation;
    if (!PyArg_ParseTuple(arguments, "O&O&O&(fff)(fff)", to_worker, &worker, to_image, &in,
                          to_pointer, &planes, &mean[0], &mean[1], &mean[2], &deviation[0],
                          &deviation[1], &deviation[2]))
        return NULL;
    hbc_error error = {0};
    PyThreadState *thread = leave_python();
    hbi_normalise(worker->handle, &in, levels, planes, &error);
    return_to_python(thread);
    return none_or_raise(&error);
}

static PyObject *filter_signals(PyObject *module, PyObject *arguments) {
    (void)module;
    Worker *worker = NULL;
    const hbi_section *sections = NULL;
    const void *in = NULL;
    void *out = NULL;
    Py_ssize_t section_count = 0, frames = 0;
    int channels = 0, is_f64 = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&nO&O&inp", to_worker, &worker, to_pointer, &sections,
                          &section_count, to_pointer, &in, to_pointer, &out, &channels, &frames,
                          &is_f64))
        return NULL;
    hbc_error error = {0};
    PyThreadState *thread = leave_python();
    hbi_iir *iir =
        hbi_iir_new(worker->context, sections, section_count, channels, worker->threads, &error);
    if (iir && is_f64)
        hbi_iir_run_f64(iir, in, out, frames, frames, &error);
    else if (iir)
        hbi_iir_run(iir, in, out, frames, frames, &error);
    hbi_iir_free(iir);
    return_to_python(thread);
    if (error.status == HBC_ERROR_DATA) /* which would otherwise speak of a bad image */
        error.status = HBC_ERROR_ARGUMENT;
    return none_or_raise(&error);
}

PyMethodDef pipeline_functions[] = {
    {"parse_pillow_release", parse_pillow_release, METH_VARARGS},
    {"resize", resize, METH_VARARGS},
    {"gaussian_blur", gaussian_blur, METH_VARARGS},
    {"estimate_noise", estimate_noise, METH_VARARGS},
    {"denoise", denoise, METH_VARARGS},
    {"normalise", normalise, METH_VARARGS},
    {"filter_signals", filter_signals, METH_VARARGS},
    {NULL},
};
