/* hbthumb on AMX and the GPU, as a user runs it: under tools/emulate, and without the hardware. */
#include "emulated.h"
#include "emulators.h"
#include "harness.h"

#include <stdlib.h>

static const struct {
    const char *name;
    hbc_features needs;
} schedules[] = {{"amx", HBC_CPU_AMX}, {"cuda", HBC_GPU_CUDA}, {"tensorcore", HBC_GPU_CUDA}};

static const char *const names[] = {"a.png", "b.png", "c.png", "d.png", "e.png", "f.png", "g.png"};

static void make_awkward_pictures(void) {
    static const int shapes[][3] = {{1, 1, 3},    {131, 67, 1}, {17, 301, 2},
                                    {257, 33, 4}, {3, 2, 3},    {97, 101, 3}};
    enter_temporary_folder();
    for (size_t i = 0; i < HBC_COUNT(shapes); i++) {
        hbi_image picture = photo_like(shapes[i][0], shapes[i][1], shapes[i][2], i);
        save_png(text_of("in/%s", names[i]), &picture);
    }
    make_jpeg("in/g.jpg", 419, 263);
}

#define THUMBNAILS(folder, schedule, threads)                                                      \
    "in", "-o", folder, "--size=45x37", "--format=png", "--schedule", schedule, threads

START_TEST(accelerators_write_the_same_files_as_portable) {
    require_features(schedules[_i].needs);
    make_awkward_pictures();
    assert_success(HBTHUMB(THUMBNAILS("expected", "portable", "-j1")));
    assert_success(RUN_EMULATED("hbthumb", THUMBNAILS("found", schedules[_i].name, "-j4")));
    for (size_t i = 0; i < HBC_COUNT(names); i++)
        ck_assert_msg(same_bytes(text_of("expected/%s", names[i]), text_of("found/%s", names[i])),
                      "%s differs", names[i]);
}
END_TEST

static const struct {
    int width, height, round_trips;
    const char *size;
} large_pictures[] = {
    {1000, 700, 1, "--size=96"}, {3000, 1000, 2, "--size=45"}, /* which is narrowed first */
};

START_TEST(a_large_picture_takes_few_round_trips_to_the_gpu) {
    require_features(HBC_GPU_CUDA);
    enum { LAUNCHES_PER_TRIP = 4 };
    const char *size = large_pictures[_i].size;
    enter_temporary_folder();
    make_png("in.png", large_pictures[_i].width, large_pictures[_i].height);
    assert_success(HBTHUMB("in.png", "-o", "expected.png", size, "--schedule=portable"));
    setenv("HB_EMULATOR_REPORT", "counts", 1);
    assert_success(
        RUN_EMULATED("hbthumb", "in.png", "-o", "found.png", size, "--schedule=tensorcore"));
    ck_assert(same_bytes("expected.png", "found.png"));
    ASSERT_CONTAINS(
        read_file("counts", NULL),
        text_of("cuda.launches %d\n", LAUNCHES_PER_TRIP * large_pictures[_i].round_trips));
}
END_TEST

static const struct {
    const char *fault, *message;
} failures[] = {{"out-of-memory:9", "the GPU failed to allocate memory (CUDA error 2"},
                {"lost-device:9", "the GPU failed to finish its work"}};

START_TEST(a_failure_in_mid_batch_is_reported_and_leaves_only_whole_files) {
    require_features(HBC_GPU_CUDA);
    make_awkward_pictures();
    assert_success(HBTHUMB(THUMBNAILS("expected", "portable", "-j1")));
    setenv("HB_EMULATOR_FAULT", failures[_i].fault, 1);
    const char *errors =
                   errors_of(RUN_EMULATED("hbthumb", THUMBNAILS("found", "tensorcore", "-j1")), 1),
               *written = "";
    ASSERT_CONTAINS(errors, failures[_i].message);
    for (size_t i = 0; i < HBC_COUNT(names); i++) {
        if (strstr(errors, text_of("in/%c.", names[i][0])))
            continue;
        ck_assert(same_bytes(text_of("expected/%s", names[i]), text_of("found/%s", names[i])));
        written = text_of("%s%s ", written, names[i]);
    }
    ck_assert_str_ne(written, "");
    ck_assert_str_eq(files_in("found"), written);
}
END_TEST

static const struct {
    const char *schedule, *variable, *value, *message;
} absences[] = {
    {"amx", "HB_CPU_DISABLE", "amx", "schedule 'amx' needs amx, which this processor lacks"},
    {"amx", "HB_CPU_DISABLE", "avx2,amx2", "HB_CPU_DISABLE lists 'amx2', which is not"},
    {"cuda", "HB_EMULATOR_FAULT", "no-device",
     "schedule 'cuda' needs an NVIDIA GPU, but the NVIDIA driver has no GPU"},
    {"tensorcore", "HB_EMULATED_CAPABILITY", "7.5",
     "has compute capability 7.5, and 8.0 is the least"},
};

START_TEST(missing_hardware_is_status_2_and_is_named) {
    make_awkward_pictures();
    setenv(absences[_i].variable, absences[_i].value, 1);
    outcome result = RUN_EMULATED("hbthumb", THUMBNAILS("found", absences[_i].schedule, "-j1"));
    ASSERT_CONTAINS(errors_of(result, 2), absences[_i].message);
    ck_assert(!file_exists("found"));
}
END_TEST

/* An empty file hides any real driver, and fails to load just as a missing one does. */
START_TEST(a_missing_driver_is_status_2_and_is_named) {
    make_awkward_pictures();
    write_text("lib/libcuda.so.1", "");
    setenv("LD_LIBRARY_PATH", "lib", 1);
    ASSERT_CONTAINS(errors_of(HBTHUMB(THUMBNAILS("found", "tensorcore", "-j1")), 2),
                    "there is no NVIDIA driver");
}
END_TEST

/* The emulator refuses cubins, which is another of the errors that an old driver may give. */
START_TEST(a_driver_that_cannot_load_the_kernels_is_status_2_and_is_named_once) {
    require_features(HBC_GPU_CUDA);
    make_awkward_pictures();
    setenv(_i ? "HB_EMULATED_CAPABILITY" : "HB_EMULATOR_FAULT", _i ? "8.0" : "old-driver", 1);
    const char *errors = errors_of(RUN_EMULATED("hbthumb", THUMBNAILS("found", "cuda", "-j4")), 2);
    ASSERT_CONTAINS(errors, _i ? "CUDA error 209" : "CUDA error 222");
    const char *hint = strstr(errors, "older than the CUDA Toolkit");
    ck_assert(hint && !strstr(hint + 1, "older than"));
}
END_TEST

/* The kernels of hbthumb may be precompiled, so this takes a pipeline that is not shipped. */
START_TEST(with_no_toolkit_a_gpu_kernel_cannot_be_made) {
    enter_temporary_folder();
    write_text("thrice.hb", "input n: u8\noutput out(x < 1) = n * 3\n");
    setenv("HB_NVRTC", "./absent.so", 1);
    outcome result = RUN_EMULATED("hbc", "run", "thrice.hb", "n=1", "-oout.npy", "--schedule=cuda");
    ASSERT_CONTAINS(errors_of(result, 2), "needs NVRTC from the CUDA Toolkit");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, accelerators_write_the_same_files_as_portable, 0,
                        HBC_COUNT(schedules));
    tcase_add_loop_test(tests, a_large_picture_takes_few_round_trips_to_the_gpu, 0,
                        HBC_COUNT(large_pictures));
    tcase_add_loop_test(tests, a_failure_in_mid_batch_is_reported_and_leaves_only_whole_files, 0,
                        HBC_COUNT(failures));
    tcase_add_loop_test(tests, a_driver_that_cannot_load_the_kernels_is_status_2_and_is_named_once,
                        0, 2);
    tcase_add_test(tests, with_no_toolkit_a_gpu_kernel_cannot_be_made);
    tcase_add_loop_test(tests, missing_hardware_is_status_2_and_is_named, 0, HBC_COUNT(absences));
    tcase_add_test(tests, a_missing_driver_is_status_2_and_is_named);
}
