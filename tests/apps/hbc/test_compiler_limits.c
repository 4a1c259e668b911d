/* Pipelines that would take the compiler too long are refused, and those at the limits are not. */
#include "files.h"
#include "hbcore.h"
#include "program.h"
#include "suite.h"

#include <stdio.h>

/* The format may use the line's number, and then the one before. */
static outcome emit_repeated(const char *line_format, int count, const char *result) {
    FILE *file = fopen("long.hb", "we");
    ck_assert_ptr_nonnull(file);
    fputs("input s0: f32[n, n]\n", file);
    for (int i = 1; i <= count; i++)
        fprintf(file, line_format, i, i - 1);
    fprintf(file, "output out(y < n, x < n) = %s\n", result);
    fclose(file);
    return RUN_APP("hbc", "emit", "long.hb", "--schedule=portable");
}

static const struct {
    const char *line_format;
    int most;
    const char *message;
} limits[] = {
    {"s%d(y, x) = s%d(y, x)\n", 255, "at most 256 stages"},
    {"input s%d: u8\n", 255, "256 inputs"},
    {"const s%d = %d\n", 1024, "1024 constants and types"},
    {"type s%d = u8\n", 1024, "1024 constants and types"},
    {"# %1021d\n", 255, "at most 256 KiB"},
};

START_TEST(a_pipeline_may_reach_each_limit_but_not_pass_it) {
    enter_temporary_folder();
    outcome result = emit_repeated(limits[_i].line_format, limits[_i].most, "s0(y, x)");
    ASSERT_STATUS(result, 0);
    result = emit_repeated(limits[_i].line_format, limits[_i].most + 1, "s0(y, x)");
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.err, limits[_i].message);
}

START_TEST(compiling_stops_at_its_limit_of_memory) {
    if (*SANITIZERS)
        skip_test("a sanitized compiler would take several times the memory");
    enter_temporary_folder();
    outcome result =
        emit_repeated("s%d(y, x) = sum(r < n: s%d(y, r) * s0(r, x))\n", 200, "s200(y, x)");
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, "takes over 1024 MiB to compile");
}

START_TEST(unrolled_loops_count_together) {
    enter_temporary_folder();
    write_text("copy.hb", "input a: u8[n, n]\noutput out(y < n, x < n) = a(y, x)\n");
    write_text("unroll.c",
               "#include <hbcore_schedule.h>\n"
               "static void apply(hbc_schedule *schedule) {\n"
               "    hbc_stage *out = hbc_stage_named(schedule, \"out\");\n"
               "    hbc_split(out, \"y\", \"y\", \"i\", hbc_parameter(schedule, \"rows\", 4));\n"
               "    hbc_split(out, \"x\", \"x\", \"j\", 256);\n"
               "    hbc_unroll(out, \"i\"), hbc_unroll(out, \"j\");\n"
               "}\n"
               "const hbc_plugin hbc_plugin_entry =\n"
               "    {HBC_PLUGIN_ABI, \"unroll\", &(hbc_entry){.apply = apply}, 1};\n");
    outcome result = RUN("cc", "-shared", "-fPIC", ("-I" HB_SOURCE_DIR "/hbcore/include"),
                         "unroll.c", "-o", "unroll.so");
    ASSERT_STATUS(result, 0);
    result = RUN_APP("hbc", "emit", "copy.hb", "--schedule=./unroll.so");
    ASSERT_STATUS(result, 0);
    result = RUN_APP("hbc", "emit", "copy.hb", "--schedule=./unroll.so", "--set=rows=5");
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, "at most 1024 steps in all");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_pipeline_may_reach_each_limit_but_not_pass_it, 0,
                        HBC_COUNT(limits));
    tcase_add_test(tests, compiling_stops_at_its_limit_of_memory);
    tcase_add_test(tests, unrolled_loops_count_together);
}
