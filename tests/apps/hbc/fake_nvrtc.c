/* A stand-in for NVRTC, whose version a test can choose. All that it makes is one zero byte. */
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

int nvrtcVersion(int *major, int *minor) {
    const char *chosen = getenv("FAKE_NVRTC_MINOR");
    *major = 13;
    *minor = chosen ? (int)strtol(chosen, NULL, 10) : 0;
    return 0;
}

int nvrtcCreateProgram(void **program, const char *source, const char *name, int header_count,
                       const char *const *headers, const char *const *header_names) {
    return 0;
}

int nvrtcCompileProgram(void *program, int option_count, const char *const *options) {
    return 0;
}

int nvrtcDestroyProgram(void **program) {
    return 0;
}

#define PRODUCT(name)                                                                              \
    int nvrtcGet##name##Size(void *program, size_t *size) {                                        \
        *size = 1;                                                                                 \
        return 0;                                                                                  \
    }                                                                                              \
    int nvrtcGet##name(void *program, char *bytes) {                                               \
        *bytes = '\0';                                                                             \
        return 0;                                                                                  \
    }

PRODUCT(ProgramLog)
PRODUCT(CUBIN)
PRODUCT(PTX)
/* NOLINTEND(misc-unused-parameters) */
