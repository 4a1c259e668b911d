#include "call.h"

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "hbimage._native", .m_size = -1};

static bool fill(PyObject *module) {
    PyMethodDef *tables[] = {batch_functions,     convolution_functions, load_settings_functions,
                             device_functions,    dlpack_functions,      file_functions,
                             loading_functions,   pipeline_functions,    sample_functions,
                             thumbnail_functions, worker_functions};
    for (size_t i = 0; i < HBC_COUNT(tables); i++)
        if (PyModule_AddFunctions(module, tables[i]) != 0)
            return false;
    return PyModule_AddStringConstant(module, "VERSION", HB_VERSION) == 0 &&
           PyModule_AddIntConstant(module, "USUAL_PILLOW", HBI_USUAL_PILLOW) == 0 &&
           PyModule_AddIntConstant(module, "USUAL_MAX_MEMORY", hbi_default_options().max_memory) ==
               0 &&
           PyModule_AddIntConstant(module, "MAX_SIDE", HBI_MAX_SIDE) == 0 && prepare_calls(module);
}

PyMODINIT_FUNC PyInit__native(void); /* NOLINT(bugprone-reserved-identifier) */

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && fill(module))
        return module;
    Py_DecRef(module);
    return NULL;
}
