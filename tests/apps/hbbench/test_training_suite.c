/* The suite that goes from JPEG files to tensors, with fake loaders in the place of every real one.
 */
#include "bench.h"
#include "picture_files.h"
#include "pictures.h"
#include "suite.h"

#include <math.h>

/* Saves the picture that fake_loaders.py expects. */
static void save_ramp(const char *path, bool progressive) {
    hbi_image ramp = flat_picture(400, 300, 3, 0);
    for (int y = 0; y < ramp.height; y++)
        for (int i = 0; i < 3 * ramp.width; i++)
            ramp.pixels[y * ramp.stride + i] = (uint8_t)(100 + 40 * (i / 3) / ramp.width);
    save_jpeg(path, &ramp, (jpeg_form){.quality = 100, .progressive = progressive});
}

static void install_loaders(const char *name, const char *fault) {
    install_peer(name, text_of("echo \"$@\" >%s.arguments\nexec python3 -B '%s' %s", name,
                               HERE "/fake_loaders.py", fault));
}

/* Reads the first row of the report that holds `cell`. */
static bool has_the_same_bytes(const char *report, const char *cell) {
    const char *row = strstr(report, cell);
    ck_assert_ptr_nonnull(row);
    return memmem(row, strcspn(row, "\n"), "the same bytes", strlen("the same bytes"));
}

START_TEST(training_times_a_sample_of_each_recipe_on_each_kind_of_file) {
    set_up();
    save_ramp("photos/a.jpg", false);
    save_ramp("photos/b.jpg", true);
    install_loaders("hbimage-loaders", "none");
    install_loaders("albumentations", "none");
    install_loaders("dali", "brighter");
    outcome result = RUN_BENCH("training", "--schedule=portable");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(read_file("hbimage-loaders.arguments", NULL), "/../python portable");
    ASSERT_CONTAINS(result.out, "training, 500x375 at 4:4:4");
    ASSERT_CONTAINS(result.out, "validation, 500x375 at 4:2:0");
    ASSERT_CONTAINS(result.out, "training, 1 baseline");
    ASSERT_CONTAINS(result.out, "validation, 1 progressive");
    ASSERT_CONTAINS(result.out, "Times as fast as albumentations");
    ck_assert(has_the_same_bytes(result.out, "| albumentations"));
    ck_assert(!has_the_same_bytes(result.out, "| dali"));
    ck_assert_double_eq(stored("training", "albumentations", "median_seconds"), 1);
    ck_assert_double_eq(stored("training", "portable", "speedup"), 1);
    ck_assert_double_gt(stored("training", "portable", "db"), 40);
    ck_assert_msg(remove("scratch") == 0, "scratch files were left behind");
}

START_TEST(a_loader_that_is_wrong_or_has_no_package_is_not_timed) {
    static const struct {
        const char *peer, *fault, *message;
    } wrong[] = {
        {"torchvision-v2", "misses-a-flip", "wrong output: a tensor's blocks"},
        {"torchvision-v2-contiguous", "unnormalised", "wrong output: a tensor's blocks"},
        {"torchvision-pillow", "small-boxes", "wrong draws: boxes of 30%"},
        {"albumentations", "never-flips", "or 0% flipped"},
        {"dali", "outside", "a box lies outside its picture"},
    };
    set_up();
    save_ramp("photos/a.jpg", false);
    for (size_t i = 0; i < HBC_COUNT(wrong); i++)
        install_loaders(wrong[i].peer, wrong[i].fault);
    install_peer("hbimage-loaders", "exec python3 -B '" HB_SOURCE_DIR
                                    "/apps/hbbench/peers/hbimage_loaders.py' scratch \"$2\"");
    outcome result = RUN_BENCH("training", "--schedule=portable");
    ASSERT_STATUS(result, 1);
    for (size_t i = 0; i < HBC_COUNT(wrong); i++) {
        ASSERT_CONTAINS(result.out, wrong[i].message);
        ck_assert_msg(isnan(stored("training", wrong[i].peer, "median_seconds")), "%s was timed",
                      wrong[i].fault);
    }
    ASSERT_CONTAINS(result.out, "this build has no Python package");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, training_times_a_sample_of_each_recipe_on_each_kind_of_file);
    tcase_add_test(tests, a_loader_that_is_wrong_or_has_no_package_is_not_timed);
}
