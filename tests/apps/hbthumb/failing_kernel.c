/* Linked into a copy of hbthumb, where it stands in front of libhbcore's two ways to run a kernel.
 * With FAILING_RUN="N STATUS" in the environment, the Nth call fails with that hbc_status. */
#include "hbcore.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static bool is_spared(hbc_error *error) {
    static atomic_long calls;
    const char *fault = getenv("FAILING_RUN");
    char *status = NULL;
    return !fault || ++calls != strtol(fault, &status, 10) ||
           hbc_fail(error, (hbc_status)strtol(status, NULL, 10), "a planted fault");
}

static void find_real(const char *name, void *function) {
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function, (const void *)&address, sizeof address);
}

bool hbc_kernel_run(const hbc_kernel *kernel, const hbc_array *inputs, const hbc_array *output,
                    hbc_workspace *workspace, hbc_error *error) {
    __typeof__(hbc_kernel_run) *real = NULL;
    find_real("hbc_kernel_run", (void *)&real);
    return is_spared(error) && real(kernel, inputs, output, workspace, error);
}

bool hbc_stream_run(hbc_stream *stream, const hbc_array *inputs, const hbc_array *output,
                    hbc_workspace *workspace, hbc_error *error) {
    __typeof__(hbc_stream_run) *real = NULL;
    find_real("hbc_stream_run", (void *)&real);
    return is_spared(error) && real(stream, inputs, output, workspace, error);
}
