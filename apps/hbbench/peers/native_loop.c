#include "peers.h"
#include "serial_loop.h"
#include "system.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct native_loop {
    void *module;
    const struct {
        __typeof__(serial_loop) *biquad;
        double (*peaks[2])(void);
    } * exported;
    char *version;
};

static const unsigned char loop_text[] = {
#include "serial_loop.h.inc"
    '\n',
#include "peak_loops.h.inc"
    0};

static bool write_source(const char *path, hbc_error *error) {
    FILE *file = fopen(path, "we");
    if (file)
        fprintf(file, "%svoid *const exported[] = {serial_loop, peak_in_floats, peak_in_bytes};\n",
                loop_text);
    return (file && fclose(file) == 0) ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "%s: %s", path, strerror(errno));
}

static bool compile(native_loop *loop, char *source, char *module, hbc_error *error) {
    char *named = getenv("HB_CC"), *compiler = named && *named ? named : "cc";
    char *words[] = {
        compiler, "-O3", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC", "-o", module,
        source,   NULL};
    char *version =
        first_line_from(&(string_list){(char *[]){compiler, "--version", NULL}, 2}, error);
    if (!version)
        return false;
    loop->version = formatted("%s, %s %s %s", version, words[1], words[2], words[3]);
    free(version);
    return run_together(&(string_list){words, HBC_COUNT(words) - 1}, 1, NULL, error);
}

static bool load(native_loop *loop, const char *module, hbc_error *error) {
    loop->module = dlopen(module, RTLD_NOW);
    loop->exported = loop->module ? dlsym(loop->module, "exported") : NULL;
    return loop->exported || hbc_fail(error, HBC_ERROR_COMPILER, "%s", dlerror());
}

native_loop *native_loop_build(hbc_error *error) {
    char *folder = make_scratch_folder(error);
    if (!folder)
        return NULL;
    native_loop *loop = allocated(calloc(1, sizeof *loop));
    char *source = formatted("%s/loop.c", folder), *module = formatted("%s/loop.so", folder);
    bool built = write_source(source, error) && compile(loop, source, module, error) &&
                 load(loop, module, error);
    remove_tree(folder);
    free(module);
    free(source);
    free(folder);
    if (built)
        return loop;
    native_loop_free(loop);
    return NULL;
}

void native_loop_free(native_loop *loop) {
    if (loop->module)
        dlclose(loop->module);
    free(loop->version);
    free(loop);
}

const char *native_loop_version(const native_loop *loop) {
    return loop->version;
}

void native_loop_run(const native_loop *loop, const hbi_section *section, const float *in,
                     float *out, size_t count) {
    loop->exported->biquad(section->b, section->a, in, out, count);
}

double native_loop_peak(const native_loop *loop, bool in_bytes) {
    return loop->exported->peaks[in_bytes]();
}
