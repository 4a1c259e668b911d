#include "emulators.h"

#include "skip.h"

#include <check.h>
#include <dlfcn.h>
#include <stdlib.h>

static void *emulator(bool is_amx) {
    void *library = dlopen(is_amx ? HB_BUILD_DIR "/lib/emulators/libamx_emulator.so"
                                  : HB_BUILD_DIR "/lib/emulators/libcuda.so.1",
                           RTLD_NOW | RTLD_LOCAL);
    ck_assert_msg(library, "%s", dlerror());
    return library;
}

bool can_emulate(hbc_features features) {
    return (!(features & HBC_GPU_CUDA) || HAS_NVRTC) &&
           (!(features & HBC_CPU_AMX) || (hbc_cpu_features() & HBC_CPU_AVX2));
}

void require_features(hbc_features features) {
    if (!can_emulate(features)) {
        const char *reason = can_emulate(features & HBC_CPU_AMX)
                                 ? "the GPU's emulator needs a build with NVRTC"
                                 : "the AMX emulator needs a processor with AVX2";
        ck_assert_msg(!getenv("HB_REQUIRE_EMULATORS"), "this test must run, but %s", reason);
        skip_test("%s", reason);
    }
    require_processor(features & ~(hbc_features)HBC_CPU_AMX);
}

/* Once it is loaded, the stand-in answers to the name of the real driver. */
void use_emulators(void) {
    setenv("HB_EMULATED", "1", 1);
    emulator(false);
    if (can_emulate(HBC_CPU_AMX))
        emulator(true);
}

uint64_t emulated_count(const char *name) {
    uint64_t (*count)(const char *) =
        (uint64_t(*)(const char *))dlsym(emulator(*name == 'a'), "emulator_count");
    return count(name);
}
