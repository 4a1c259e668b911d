/* Follows docs/tutorial.md as a reader would, and checks the loop nests of docs/schedules.md. The
 * commands and the output to expect come from the pages themselves. */
#include "emulators.h"
#include "files.h"
#include "hbcore.h"
#include "program.h"
#include "suite.h"

#include <fnmatch.h>
#include <stdlib.h>

#define EXAMPLES HB_SOURCE_DIR "/examples/tutorial"

static const char *page(void) {
    return read_file(HB_SOURCE_DIR "/docs/tutorial.md", NULL);
}

/* Returns the text between the next `start` and the `end` after it, and moves `*rest` to that end.
 * With no `end` it takes all the rest, and with no `start` it returns NULL. */
static char *next_between(const char **rest, const char *start, const char *end) {
    const char *first = strstr(*rest, start);
    if (!first)
        return NULL;
    first += strlen(start);
    const char *last = strstr(first, end);
    *rest = last ? last : first + strlen(first);
    return text_of("%.*s", (int)(*rest - first), first);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Makes a pattern for fnmatch from output as a page shows it, where "..." stands for anything. */
static const char *pattern_for(const char *shown) {
    const char *pattern = "";
    while (*shown) {
        if (starts_with(shown, "...")) {
            pattern = text_of("%s*", pattern);
            shown += starts_with(shown, "...\n") ? 4 : 3;
        } else {
            pattern = text_of("%s\\%c", pattern, *shown++);
        }
    }
    return pattern;
}

static void assert_prints(const char *command, const char *shown) {
    outcome result = RUN("sh", "-c", command);
    ck_assert_msg((result.status != 0) == starts_with(shown, "hbc: "), "%s: status %d: %.1500s",
                  command, result.status, result.err);
    const char *printed = text_of("%s%s", result.out, result.err);
    ck_assert_msg(fnmatch(pattern_for(shown), printed, 0) == 0, "%s printed: %.1500s", command,
                  printed);
}

/* A step is a command, whose lines may end in a backslash, and then what it prints. Compiling a
 * plugin and explaining it work on any machine. */
static void follow_step(const char *step, bool can_run) {
    const char *end = strchrnul(step, '\n');
    while (*end && end[-1] == '\\')
        end = strchrnul(end + 1, '\n');
    if (can_run || starts_with(step, "cc ") || starts_with(step, "hbc explain "))
        assert_prints(text_of("%.*s", (int)(end - step), step),
                      *end ? text_of("%s\n", end + 1) : "");
}

/* Runs the steps of a section, and returns its text. */
static const char *follow_section(const char *title, bool can_run) {
    const char *rest = page();
    const char *section = next_between(&rest, text_of("\n## %s\n", title), "\n## ");
    ck_assert_msg(section, "there is no section '%s'", title);
    rest = section;
    for (const char *block; (block = next_between(&rest, "```console", "\n```"));)
        for (const char *step; (step = next_between(&block, "\n$ ", "\n$ "));)
            follow_step(step, can_run);
    return section;
}

/* Does what the tutorial's first block does, but for this build. */
static void set_up(void) {
    enter_temporary_folder();
    outcome copied = RUN("cp", "-r", (EXAMPLES "/."), ".");
    ASSERT_STATUS(copied, 0);
    setenv("HB", HB_SOURCE_DIR, 1);
    setenv("HB_BUILD_DIR", HB_BUILD_DIR, 1);
    setenv("PATH", text_of("%s/bin:%s", HB_BUILD_DIR, getenv("PATH")), 1);
}

static const struct {
    const char *title, *plugin, *instruction;
    hbc_features needs;
} targets[] = {
    {"VNNI", "vnni", "vpdpbusd", HBC_CPU_AVX512_VNNI},
    {"AMX", "tiles", "tdpbusd", HBC_CPU_AMX},
    {"Tensor Cores", "warps", "mma.sync", HBC_GPU_CUDA},
    {"Without the names", "found", "tdpbusd", HBC_CPU_AMX},
};

START_TEST(each_tutorial_plugin_selects_its_instruction) {
    set_up();
    const char *section = follow_section(targets[_i].title, false);
    ASSERT_CONTAINS(section, text_of("\n  instruction %s", targets[_i].instruction));
    ck_assert(file_exists(text_of("%s.so", targets[_i].plugin)));
}

START_TEST(each_tutorial_plugin_matches_the_interpreter) {
    require_features(targets[_i].needs);
    set_up();
    follow_section("The algorithm", true);
    const char *section = follow_section(targets[_i].title, true);
    ASSERT_CONTAINS(section, text_of("\n$ cmp %s.npy expected.npy\n", targets[_i].plugin));
    ck_assert(file_exists(text_of("%s.npy", targets[_i].plugin)));
}

START_TEST(the_tutorials_algorithm_runs_in_the_interpreter) {
    set_up();
    follow_section("The algorithm", true);
    ck_assert(file_exists("expected.npy"));
}

START_TEST(a_built_in_schedule_finds_the_tutorials_product) {
    set_up();
    ASSERT_CONTAINS(follow_section("You may be done already", true), "is a matrix product");
}

/* Each listing is part of the example that was last linked to. */
START_TEST(the_tutorials_listings_match_the_example_files) {
    const char *rest = page();
    size_t listings = 0;
    for (const char *prose = rest, *block; (block = next_between(&rest, "\n```", "\n```"));) {
        if (!starts_with(block, "console\n") && !starts_with(block, "sh\n")) {
            const char *name = next_between(&prose, "(../examples/tutorial/", ")");
            ck_assert_msg(name && prose < rest, "no example is linked before: %s", block);
            ASSERT_CONTAINS(read_file(text_of(EXAMPLES "/%s", name), NULL),
                            strchr(block, '\n') + 1);
            listings++;
        }
        prose = ++rest;
    }
    ck_assert_uint_eq(listings, 1 + HBC_COUNT(targets));
}

static void write_plugin(const char *calls) {
    write_text("plugin.c",
               text_of("#include <hbcore_schedule.h>\n"
                       "static void apply(hbc_schedule *schedule) {\n"
                       "    hbc_stage *wide = hbc_stage_named(schedule, \"wide\");\n"
                       "    hbc_stage *out = hbc_stage_named(schedule, \"out\");\n"
                       "    %s\n"
                       "}\n"
                       "static const hbc_entry entry = {.needs = %s, .apply = apply};\n"
                       "const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, \"p\", &entry, 1};\n",
                       calls, strstr(calls, "hbc_gpu_") ? "HBC_GPU_CUDA" : "0"));
}

/* Each example is a block of calls, an empty line and a loop nest. The first has no calls. */
START_TEST(each_directive_gives_the_loop_nest_in_the_manual) {
    set_up();
    const char *rest = read_file(HB_SOURCE_DIR "/docs/schedules.md", NULL);
    write_text("example.hb", next_between(&rest, "```hb\n", "```"));
    int examples = 0;
    for (const char *block; (block = next_between(&rest, "```nest\n", "```")); examples++) {
        const char *gap = strstr(block, "\n\n");
        write_plugin(gap ? text_of("%.*s", (int)(gap - block), block) : "");
        assert_prints("cc -shared -fPIC -I \"$HB/hbcore/include\" plugin.c -o plugin.so && "
                      "hbc emit example.hb --schedule ./plugin.so --after loops",
                      gap ? gap + 2 : block);
    }
    ck_assert_int_gt(examples, 10);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_tutorial_plugin_selects_its_instruction, 0, HBC_COUNT(targets));
    tcase_add_loop_test(tests, each_tutorial_plugin_matches_the_interpreter, 0, HBC_COUNT(targets));
    tcase_add_test(tests, the_tutorials_algorithm_runs_in_the_interpreter);
    tcase_add_test(tests, a_built_in_schedule_finds_the_tutorials_product);
    tcase_add_test(tests, the_tutorials_listings_match_the_example_files);
    tcase_add_test(tests, each_directive_gives_the_loop_nest_in_the_manual);
}
