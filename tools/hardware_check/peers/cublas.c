#include "device/symbols.h"
#include "peers.h"

#include <stdlib.h>

/* From cublas_api.h and library_types.h. The tests' fake library is built against those. */
enum { OP_N = 0, R_32F = 0, COMPUTE_32F_FAST_16BF = 75, GEMM_DEFAULT = -1 };

typedef struct {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*version)(void *handle, int *version);
    const char *(*status_name)(int status);
    int (*gemm)(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
                const void *alpha, const void *a, int a_type, int a_stride, const void *b,
                int b_type, int b_stride, const void *beta, void *c, int c_type, int c_stride,
                int compute_type, int algorithm);
} Library;

static const Symbol library_symbols[] = {
    {"cublasCreate_v2", offsetof(Library, create)},
    {"cublasDestroy_v2", offsetof(Library, destroy)},
    {"cublasGetVersion_v2", offsetof(Library, version)},
    {"cublasGetStatusName", offsetof(Library, status_name)},
    {"cublasGemmEx", offsetof(Library, gemm)},
};

typedef struct {
    int (*device_get)(int *device, int ordinal);
    int (*context_retain)(void **context, int device);
    int (*context_release)(int device);
    int (*context_push)(void *context);
    int (*context_pop)(void **context);
    int (*event_create)(void **event, unsigned flags);
    int (*event_record)(void *event, void *stream);
    int (*event_wait)(void *event);
    int (*event_elapsed)(float *milliseconds, void *start, void *end);
    int (*event_destroy)(void *event);
} Driver;

static const Symbol driver_symbols[] = {
    {"cuDeviceGet", offsetof(Driver, device_get)},
    {"cuDevicePrimaryCtxRetain", offsetof(Driver, context_retain)},
    {"cuDevicePrimaryCtxRelease_v2", offsetof(Driver, context_release)},
    {"cuCtxPushCurrent_v2", offsetof(Driver, context_push)},
    {"cuCtxPopCurrent_v2", offsetof(Driver, context_pop)},
    {"cuEventCreate", offsetof(Driver, event_create)},
    {"cuEventRecord", offsetof(Driver, event_record)},
    {"cuEventSynchronize", offsetof(Driver, event_wait)},
    {"cuEventElapsedTime", offsetof(Driver, event_elapsed)},
    {"cuEventDestroy_v2", offsetof(Driver, event_destroy)},
};

struct Cublas {
    Library library;
    Driver driver;
    int device, version;
    void *context, *handle, *start, *end;
    bool is_current;
};

static bool driver_did(int result, hbc_error *error) {
    return result == 0 ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "the GPU failed (CUDA error %d)", result);
}

static bool library_did(const Cublas *cublas, int status, const char *action, hbc_error *error) {
    return status == 0 || hbc_fail(error, HBC_ERROR_SYSTEM, "cuBLAS failed to %s (%s)", action,
                                   cublas->library.status_name(status));
}

static bool bind_libraries(Cublas *cublas, hbc_error *error) {
    const char *named = getenv("HB_CUBLAS");
    const char *problem = bind_library(named && *named ? named : TOOLKIT_CUBLAS, library_symbols,
                                       HBC_COUNT(library_symbols), &cublas->library);
    if (!problem)
        problem = bind_library("libcuda.so.1", driver_symbols, HBC_COUNT(driver_symbols),
                               &cublas->driver);
    return !problem ||
           hbc_fail(error, HBC_ERROR_HARDWARE, "%s; HB_CUBLAS can name a libcublas.so", problem);
}

/* The primary context of the first device is hbcore's too, so its memory can be used. It stays
 * current on this thread until cuBLAS is closed. */
static bool enter_context(Cublas *cublas, hbc_error *error) {
    const Driver *driver = &cublas->driver;
    cublas->is_current =
        driver_did(driver->device_get(&cublas->device, 0), error) &&
        driver_did(driver->context_retain(&cublas->context, cublas->device), error) &&
        driver_did(driver->context_push(cublas->context), error);
    return cublas->is_current;
}

static bool start(Cublas *cublas, hbc_error *error) {
    const Library *library = &cublas->library;
    return driver_did(cublas->driver.event_create(&cublas->start, 0), error) &&
           driver_did(cublas->driver.event_create(&cublas->end, 0), error) &&
           library_did(cublas, library->create(&cublas->handle), "start", error) &&
           library_did(cublas, library->version(cublas->handle, &cublas->version), "start", error);
}

Cublas *cublas_open(hbc_error *error) {
    Cublas *cublas = allocated(calloc(1, sizeof *cublas));
    if (bind_libraries(cublas, error) && enter_context(cublas, error) && start(cublas, error))
        return cublas;
    cublas_close(cublas);
    return NULL;
}

void cublas_close(Cublas *cublas) {
    if (!cublas)
        return;
    const Driver *driver = &cublas->driver;
    if (cublas->handle)
        cublas->library.destroy(cublas->handle);
    if (cublas->start)
        driver->event_destroy(cublas->start);
    if (cublas->end)
        driver->event_destroy(cublas->end);
    if (cublas->is_current)
        driver->context_pop(&(void *){NULL});
    if (cublas->context)
        driver->context_release(cublas->device);
    free(cublas);
}

char *cublas_describe(const Cublas *cublas) {
    int version = cublas->version;
    return formatted("cuBLAS %d.%d.%d, cublasGemmEx on f32 with CUBLAS_COMPUTE_32F_FAST_16BF",
                     version / 10000, version / 100 % 100, version % 100);
}

/* cuBLAS is column-major, and so sees each matrix transposed: it is asked for c' = b' a'. */
static int issue_product(const Cublas *cublas, const hbc_array *a, const hbc_array *b,
                         const hbc_array *c) {
    const float one = 1, zero = 0;
    int rows = (int)a->dims[0].size, inner = (int)b->dims[0].size, columns = (int)b->dims[1].size;
    return cublas->library.gemm(cublas->handle, OP_N, OP_N, columns, rows, inner, &one, b->data,
                                R_32F, columns, a->data, R_32F, inner, &zero, c->data, R_32F,
                                columns, COMPUTE_32F_FAST_16BF, GEMM_DEFAULT);
}

bool cublas_multiply(const Cublas *cublas, const hbc_array *a, const hbc_array *b,
                     const hbc_array *c, double *seconds, hbc_error *error) {
    const Driver *driver = &cublas->driver;
    void *default_stream = NULL; /* where a new handle works */
    float milliseconds = 0;
    bool done = driver_did(driver->event_record(cublas->start, default_stream), error) &&
                library_did(cublas, issue_product(cublas, a, b, c), "multiply", error) &&
                driver_did(driver->event_record(cublas->end, default_stream), error) &&
                driver_did(driver->event_wait(cublas->end), error) &&
                driver_did(driver->event_elapsed(&milliseconds, cublas->start, cublas->end), error);
    *seconds = milliseconds / 1000.0;
    return done;
}
