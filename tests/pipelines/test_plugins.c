/* An installed copy of the product, and plugins built against its headers. */
#include "files.h"
#include "hbcore.h"
#include "program.h"
#include "suite.h"

#include <stdlib.h>
#include <unistd.h>

/* A JPEG does not reach the pipeline that the example schedules, but a PNG does. */
#define PICTURE (HB_SOURCE_DIR "/images/noisy-scene.png")
#define JPEG (HB_SOURCE_DIR "/images/scene.jpg")
#define EXAMPLE HB_SOURCE_DIR "/examples/plugin/mine.c"

static void install(void) {
    enter_temporary_folder();
    ASSERT_STATUS(RUN(HB_CMAKE, "--install", HB_BUILD_DIR, "--prefix", "prefix"), 0);
    setenv("XDG_CACHE_HOME", text_of("%s/cache", (char *)free_after_test(getcwd(NULL, 0))), 1);
}

/* Builds the example as mine.so, with one piece of its text changed. */
static void build_plugin(const char *old, const char *new) {
    const char *text = read_file(EXAMPLE, NULL), *at = strstr(text, old);
    ck_assert_ptr_nonnull(at);
    write_text("mine.c", text_of("%.*s%s%s", (int)(at - text), text, new, at + strlen(old)));
    ASSERT_STATUS(RUN("cc", "-shared", "-fPIC", "-Iprefix/include", "mine.c", "-o", "mine.so"), 0);
}

static outcome thumbnail_of(const char *input, const char *schedule, const char *output) {
    return RUN("prefix/bin/hbthumb", input, "-s", "100", "--schedule", schedule, "-o", output);
}

static outcome thumbnail(const char *schedule, const char *output) {
    return thumbnail_of(PICTURE, schedule, output);
}

static void assert_same_files(const char *a, const char *b) {
    ASSERT_STATUS(RUN("cmp", a, b), 0);
}

START_TEST(the_example_gives_the_same_thumbnail) {
    install();
    build_plugin("", "");
    ASSERT_STATUS(thumbnail("./mine.so", "mine.png"), 0);
    ASSERT_STATUS(thumbnail("portable", "portable.png"), 0);
    assert_same_files("mine.png", "portable.png");

    /* A bare name is looked for on the search path, which the working directory is not on. */
    setenv("HB_SCHEDULE_PATH", ":", 1);
    ASSERT_STATUS(thumbnail("mine", "named.png"), 2);
    ASSERT_CONTAINS(thumbnail("mine.so", "named.png").err, "give a path such as ./mine.so");
    setenv("HB_SCHEDULE_PATH", "/nowhere:.", 1);
    ASSERT_STATUS(thumbnail("mine", "named.png"), 0);
    ASSERT_CONTAINS(RUN("prefix/bin/hbthumb", "--list-schedules").out, "mine");
}
END_TEST

START_TEST(a_plugin_needs_no_entry_for_the_pipelines_of_jpeg) {
    install();
    build_plugin("", "");
    ASSERT_STATUS(thumbnail_of(JPEG, "./mine.so", "mine.png"), 0);
    ASSERT_STATUS(thumbnail_of(JPEG, "auto", "auto.png"), 0);
    assert_same_files("mine.png", "auto.png");
}
END_TEST

static const struct {
    const char *old, *new, *message;
} faults[] = {
    {"{HBC_PLUGIN_ABI,", "{99,", "./mine.so was built for plugin ABI 99"},
    {"hbc_plugin_entry =", "something_else =", "does not define hbc_plugin_entry"},
    {"entries, HBC_COUNT(entries)", "entries, 0", "lacks a name, its entries"},
    {"(tall, out, \"y\")", "(tall, out, \"row\")",
     "stage 'tall': hbc_compute_at(tall, \"out\", \"row\"): 'out' has no loop 'row'"},
};

START_TEST(a_faulty_plugin_gets_a_clear_error) {
    install();
    build_plugin(faults[_i].old, faults[_i].new);
    outcome result = thumbnail("./mine.so", "out.png");
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, faults[_i].message);
    ck_assert(!file_exists("out.png"));
}
END_TEST

START_TEST(a_missing_or_damaged_file_is_named) {
    install();
    outcome result = thumbnail("./gone.so", "out.png");
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, "./gone.so: No such file");
    write_text("text.so", "not a library");
    result = thumbnail("./text.so", "out.png");
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, "cannot load schedule ./text.so");
}
END_TEST

START_TEST(built_in_schedules_need_no_compiler_on_any_processor) {
    static const char *const hidden[] = {"", "avx512_vnni", "avx512", "avx2"};
    install();
    setenv("HB_CC", "no-such-compiler", 1);
    for (size_t i = 0; i < HBC_COUNT(hidden); i++) {
        setenv("HB_CPU_DISABLE", hidden[i], 1);
        ASSERT_STATUS(thumbnail_of(_i ? JPEG : PICTURE, "auto", text_of("%zu.png", i)), 0);
        assert_same_files("0.png", text_of("%zu.png", i));
    }
    ck_assert(!file_exists("cache"));
    outcome result = thumbnail("avx2", "out.png");
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, "schedule 'avx2' needs avx2");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_example_gives_the_same_thumbnail);
    tcase_add_test(tests, a_plugin_needs_no_entry_for_the_pipelines_of_jpeg);
    tcase_add_loop_test(tests, a_faulty_plugin_gets_a_clear_error, 0, HBC_COUNT(faults));
    tcase_add_test(tests, a_missing_or_damaged_file_is_named);
    tcase_add_loop_test(tests, built_in_schedules_need_no_compiler_on_any_processor, 0, 2);
}
