/* Compiles CUDA C with NVRTC, which needs no GPU. */
#include "device/program.h"
#include "device/symbols.h"

#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define IGNORE_LEAKS() __lsan_disable() /* NVRTC never frees some of its memory */
#define NOTICE_LEAKS() __lsan_enable()
#else
#define IGNORE_LEAKS()
#define NOTICE_LEAKS()
#endif

typedef struct {
    int (*size)(void *program, size_t *size);
    int (*read)(void *program, char *bytes);
} Product;

typedef struct {
    int (*version)(int *major, int *minor);
    int (*create)(void **program, const char *source, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*compile)(void *program, int option_count, const char *const *options);
    int (*destroy)(void **program);
    Product log, cubin, ptx;
} Nvrtc;

static const Symbol symbols[] = {
    {"nvrtcVersion", offsetof(Nvrtc, version)},
    {"nvrtcCreateProgram", offsetof(Nvrtc, create)},
    {"nvrtcCompileProgram", offsetof(Nvrtc, compile)},
    {"nvrtcDestroyProgram", offsetof(Nvrtc, destroy)},
    {"nvrtcGetProgramLogSize", offsetof(Nvrtc, log.size)},
    {"nvrtcGetProgramLog", offsetof(Nvrtc, log.read)},
    {"nvrtcGetCUBINSize", offsetof(Nvrtc, cubin.size)},
    {"nvrtcGetCUBIN", offsetof(Nvrtc, cubin.read)},
    {"nvrtcGetPTXSize", offsetof(Nvrtc, ptx.size)},
    {"nvrtcGetPTX", offsetof(Nvrtc, ptx.read)},
};

static Nvrtc open_nvrtc(Arena *arena) {
    const char *named = getenv("HB_NVRTC");
    Nvrtc nvrtc;
    IGNORE_LEAKS();
    const char *problem =
        bind_library(named && *named ? named : HBC_NVRTC, symbols, HBC_COUNT(symbols), &nvrtc);
    NOTICE_LEAKS();
    if (problem)
        arena_raise(arena, HBC_ERROR_COMPILER,
                    "this kernel must be compiled, which needs NVRTC from the CUDA Toolkit (%s); "
                    "HB_NVRTC names its libnvrtc.so",
                    problem);
    return nvrtc;
}

static bool makes_only_ptx(void) {
    const char *value = getenv("HB_PTX_ONLY");
    return value && *value == '1';
}

/* These are part of the key by which kernels are cached. */
static const char *const options[] = {"--fmad=false", "--std=c++17", "-w"};
#define OLDER_CARDS "80"
#define NEWER_CARDS "90"

const char *device_compiler_identity(Arena *arena) {
    int major = 0, minor = 0;
    open_nvrtc(arena).version(&major, &minor);
    Text text = {0};
    text_add(arena, &text, "NVRTC %d.%d for " OLDER_CARDS " and " NEWER_CARDS "%s", major, minor,
             makes_only_ptx() ? ", PTX only" : "");
    for (size_t i = 0; i < HBC_COUNT(options); i++)
        text_add(arena, &text, " %s", options[i]);
    return text_string(&text);
}

static DeviceImage read_product(Arena *arena, void *program, Product product) {
    size_t size = 0;
    product.size(program, &size);
    char *bytes = arena_allocate(arena, size + 1);
    return (DeviceImage){bytes, product.read(program, bytes) == 0 ? size : 0};
}

/* Either `cubin` or `ptx` may be NULL. */
static void compile(Arena *arena, const Nvrtc *nvrtc, const char *source, const char *architecture,
                    DeviceImage *cubin, DeviceImage *ptx) {
    const char *arguments[1 + HBC_COUNT(options)] = {architecture};
    memcpy(arguments + 1, options, sizeof options);
    void *program = NULL;
    IGNORE_LEAKS();
    int result = nvrtc->create(&program, source, "kernel.cu", 0, NULL, NULL);
    if (result == 0)
        result = nvrtc->compile(program, HBC_COUNT(arguments), arguments);
    NOTICE_LEAKS();
    DeviceImage log = read_product(arena, program, nvrtc->log);
    if (cubin)
        *cubin = read_product(arena, program, nvrtc->cubin);
    if (ptx)
        *ptx = read_product(arena, program, nvrtc->ptx);
    nvrtc->destroy(&program);
    if (result != 0 || (cubin && cubin->size == 0) || (ptx && ptx->size == 0))
        arena_raise(arena, HBC_ERROR_COMPILER,
                    "NVRTC failed with error %d (kernels need CUDA 12 or later):\n%.600s", result,
                    log.bytes);
}

static const char *string_literal(Arena *arena, DeviceImage image) {
    enum { ESCAPE_LENGTH = 4 };
    char *text = arena_allocate(arena, ESCAPE_LENGTH * image.size + 1), *end = text;
    for (size_t i = 0; i < image.size; i++) {
        *end++ = '\\';
        for (int shift = 6; shift >= 0; shift -= 3)
            *end++ = (char)('0' + ((unsigned char)image.bytes[i] >> shift & 7));
    }
    return text;
}

static void compile_images(Arena *arena, const char *source, DeviceImage *images) {
    Nvrtc nvrtc = open_nvrtc(arena);
    if (makes_only_ptx()) { /* any card's driver takes PTX in place of a cubin */
        compile(arena, &nvrtc, source, "-arch=compute_" OLDER_CARDS, NULL, &images[IMAGE_PTX]);
        images[IMAGE_SM_80] = images[IMAGE_SM_90] = images[IMAGE_PTX];
        return;
    }
    compile(arena, &nvrtc, source, "-arch=sm_" OLDER_CARDS, &images[IMAGE_SM_80],
            &images[IMAGE_PTX]);
    compile(arena, &nvrtc, source, "-arch=sm_" NEWER_CARDS, &images[IMAGE_SM_90], NULL);
}

const char *device_images_in_c(Arena *arena, const char *source) {
    DeviceImage images[IMAGE_COUNT];
    compile_images(arena, source, images);
    Text text = {0}, list = {0};
    for (int i = 0; i < IMAGE_COUNT; i++) {
        text_add(arena, &text, "static const _Alignas(16) char image%d[] = \"%s\";\n", i,
                 string_literal(arena, images[i]));
        text_add(arena, &list, "{image%d, %zu}, ", i, images[i].size);
    }
    text_add(
        arena, &text,
        "const struct { const char *bytes; __SIZE_TYPE__ size; } hbc_device_images[] = {%s};\n",
        list.bytes);
    return text.bytes;
}
