#include "io/lazy_library.h"

#include <dlfcn.h>
#include <string.h>

/* The sonames of which a wheel has its own copy, under a name that no other library has. */
#ifndef HBI_BUNDLED
#define HBI_BUNDLED ""
#endif

static bool find_functions(void *handle, const char *const *names, char *functions) {
    for (; *names; names++, functions += sizeof(void *)) {
        void *function = dlsym(handle, *names);
        if (!function)
            return false;
        memcpy(functions, &function, sizeof function);
    }
    return true;
}

bool hbi_load_library(const hbi_library *library, void *functions, const char *need,
                      hbc_error *error) {
    char file[64];
    snprintf(file, sizeof file, "%s%s", strstr(HBI_BUNDLED, library->file) ? "hbimage-" : "",
             library->file);
    void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    bool is_loaded = handle && find_functions(handle, library->names, functions);
    if (!is_loaded)
        hbc_fail(error, HBC_ERROR_SYSTEM, "%s needs the package %s (%s)", need, library->package,
                 dlerror());
    if (handle)
        dlclose(handle);
    return is_loaded;
}
