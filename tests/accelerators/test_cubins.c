/* Disassembles the cubins of the GPU schedules, which the emulator cannot run. */
#include "context.h"
#include "device/program.h"
#include "emulators.h"
#include "files.h"
#include "program.h"
#include "suite.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>

/* How many launches have each kind of product. */
typedef struct {
    int byte_mma, bf16_mma, f16_mma, matrix_loads, byte_dot, fused;
} Census;

static void count_products(char *listing, Census *census) {
    static const char heading[] = "Function : ";
    for (char *next = strstr(listing, heading), *function; (function = next);) {
        next = strstr(function + 1, heading);
        if (next)
            next[-1] = '\0';
        ck_assert_msg(!strstr(function, " STL") && !strstr(function, " LDL"), "a spill in %.40s",
                      function);
        census->byte_mma += strstr(function, " IMMA.16832") != NULL;
        census->bf16_mma += strstr(function, " HMMA.16816.F32.BF16") != NULL;
        census->f16_mma += strstr(function, " HMMA.16816.F32 ") != NULL;
        census->matrix_loads += strstr(function, "c_launch") && strstr(function, " LDSM");
        census->byte_dot += strstr(function, " IDP.4A") != NULL;
        census->fused += strstr(function, "c_launch") && strstr(function, " FFMA");
    }
}

static void disassemble(DeviceImage cubin, const char *architecture, Census *census) {
    write_file("kernel.cubin", cubin.bytes, cubin.size);
    outcome listing = RUN(getenv("HB_CUOBJDUMP"), "-sass", "kernel.cubin");
    ASSERT_STATUS(listing, 0);
    ASSERT_CONTAINS(listing.out, architecture);
    count_products((char *)listing.out, census);
}

static void compile_kernels(const char *schedule) {
    static const Variant variants[] = {
        {"resize", {{"channels", 1}}},
        {"resize", {{"channels", 2}}},
        {"resize", {{"channels", 3}}},
        {"resize", {{"channels", 4}}},
        {"matmul"},
        {"biquad"},
        {"biquad", {{"doubles", 1}}},
        {"gaussian", {{"channels", 3}}},
        {"gaussian", {{"channels", 3}, {"factor", COARSE_BLUR_FACTOR}}},
        {"denoise", {{"channels", 3}}},
        {"denoise", {{"channels", 3}, {"fast", 1}}},
    };
    hbc_error error = {0};
    hbc_loaded_plugin *plugin = hbc_plugin_open(schedule, &error);
    for (size_t i = 0; i < HBC_COUNT(variants); i++) {
        Constants constants;
        hbc_request request = request_for_variant(plugin, variants[i], &constants);
        ck_assert_msg(hbc_precompile(&request, ".", false, &error), "%s", error.message);
    }
    hbc_plugin_close(plugin);
}

START_TEST(every_product_has_its_instruction_and_nothing_spills) {
    require_features(HBC_GPU_CUDA);
    if (!getenv("HB_CUOBJDUMP"))
        skip_test("HB_CUOBJDUMP names no disassembler");
    enter_temporary_folder();
    compile_kernels("cuda");
    compile_kernels("tensorcore");
    glob_t kernels;
    Census census = {0};
    ck_assert_int_eq(glob("./*.so", 0, NULL, &kernels), 0);
    for (size_t i = 0; i < kernels.gl_pathc; i++) {
        void *library = dlopen(kernels.gl_pathv[i], RTLD_NOW | RTLD_LOCAL);
        ck_assert_msg(library, "%s", dlerror());
        const DeviceImage *images = dlsym(library, "hbc_device_images");
        if (images)
            disassemble(images[_i], _i == IMAGE_SM_80 ? "sm_80" : "sm_90", &census);
        dlclose(library);
    }
    globfree(&kernels);
    ck_assert_int_eq(census.byte_mma, 2 * MOST_CHANNELS); /* tensorcore: both stages of resize */
    ck_assert_int_eq(census.byte_dot, 2 * MOST_CHANNELS); /* cuda */
    ck_assert_int_eq(census.bf16_mma, 1 + 1 + (2 + 4));   /* matmul, biquad and both blurs */
    /* Both denoisers. The Wiener pass has two products in a launch. */
    ck_assert_int_eq(census.f16_mma, 4 + 7);
    ck_assert_int_eq(census.matrix_loads, 1);
    ck_assert_int_eq(census.fused, 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_product_has_its_instruction_and_nothing_spills, IMAGE_SM_80,
                        IMAGE_SM_90 + 1);
}
