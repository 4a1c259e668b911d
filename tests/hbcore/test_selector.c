/* A pipeline that no one has tuned for reaches each instruction, and runs right with it. */
#include "harness.h"
#include "runtime/cache.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define INPUTS(a, b) "input a: " a "[m, n]\ninput b: " b "[n, p]\n"
#define BOUNDED_INPUTS(range) "input a: u8[m, n]\ninput b: i16[n, p] in " range "\n"
#define PRODUCT "output out(i < m, j < p) = sum(k < n: i32(a(i, k)) * i32(b(k, j)))"
#define COMMUTED "output out(i < m, j < p) = sum(k < n: i32(b(k, j)) * i32(a(i, k)) * 3 + 1)"
#define PAIRS_OF_BYTES(range)                                                                      \
    "input a: u8[m, n]\ninput b: i8[n, p] in " range "\n"                                          \
    "output out(i < m, j < p) = sum(k < n: i16(a(i, k)) * i16(b(k, j)))"
#define POINTWISE(type, value) "input a: " type "[m, p]\noutput out(i < m, j < p) = " value

static const struct {
    const char *text;
    int target, group;
    const char *instruction;
    bool expected;
} cases[] = {
    {INPUTS("u8", "i8") PRODUCT, 3, 4, "vpdpbusd", true},
    {INPUTS("i8", "u8") PRODUCT, 3, 4, "vpdpbusd", true},
    {INPUTS("u8", "i8") COMMUTED, 3, 4, "vpdpbusd", true},
    {BOUNDED_INPUTS("-32768..32639") PRODUCT, 3, 4, "vpdpbusd", true},
    {BOUNDED_INPUTS("-32768..32640") PRODUCT, 3, 4, "vpdpbusd", false},
    {INPUTS("u8", "i8") PRODUCT, 2, 4, "vpdpbusd", false},
    {INPUTS("i16", "i16") PRODUCT, 3, 2, "vpdpwssd", true},
    {INPUTS("u8", "i16") PRODUCT, 1, 2, "vpmaddwd", true},
    {INPUTS("i8", "i8") PRODUCT, 2, 2, "vpmaddwd", true},
    {INPUTS("i16", "i16") PRODUCT, 0, 2, "dot_pairs", true},
    {INPUTS("i16", "i16") PRODUCT, 1, 2, "dot_pairs", false},
    {POINTWISE("i32", "u8(clamp(a(i, j) >> 22, 0, 255))"), 0, 0, "pack_unsigned", true},
    {INPUTS("u16", "i16") PRODUCT, 1, 2, "vpmaddwd", false},
    {POINTWISE("i32", "u8(max(min(a(i, j) >> 22, 255), 0))"), 1, 0, "vpackuswb", true},
    {POINTWISE("i32", "u8(a(i, j) & 127)"), 2, 0, "vpackuswb", true},
    {POINTWISE("i16", "u8(clamp(a(i, j) >> 6, 0, 255))"), 2, 0, "vpackuswb", true},
    {POINTWISE("i16", "i8(clamp(a(i, j) >> 6, -128, 127))"), 1, 0, "vpacksswb", true},
    {POINTWISE("i32", "u16(clamp(a(i, j) >> 14, 0, 65535))"), 2, 0, "vpackusdw", true},
    {POINTWISE("i32", "u8(clamp(a(i, j) >> 22, 0, 256))"), 1, 0, "vpackuswb", false},
    {POINTWISE("i16", "i16((i32(a(i, j)) * 13173 + 16384) >> 15)"), 1, 0, "vpmulhrsw", true},
    {POINTWISE("i16", "i16((i32(a(i, j)) * -13173) >> 16)"), 2, 0, "vpmulhw", true},
    {POINTWISE("i16", "i16((i32(a(i, j)) * 40000) >> 16)"), 1, 0, "vpmulhw", false},
    {POINTWISE("u16", "u16((u32(a(i, j)) * 43691) >> 16)"), 1, 0, "vpmulhuw", true},
    {POINTWISE("u8", "u8((i32(a(i, j)) + i32(a(i, j + 1)) + 1) >> 1)"), 1, 0, "vpavgb", true},
    {POINTWISE("u8", "u8(clamp(i32(a(i, j)) - i32(a(i, j + 1)), 0, 255))"), 2, 0, "vpsubusb", true},
    {POINTWISE("i16", "i16(clamp(i32(a(i, j)) + i32(a(i, j + 1)), -32768, 32767))"), 1, 0,
     "vpaddsw", true},
    {PAIRS_OF_BYTES("-64..64"), 1, 2, "vpmaddubsw", true},
    {PAIRS_OF_BYTES("-64..65"), 1, 2, "vpmaddubsw", false},
};

static int group;

static void in_tiles(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_vectorize(out, "i", 2);
    hbc_vectorize(out, "j", 32);
    if (group)
        hbc_vectorize(out, "k", group);
}

static void with_copies(hbc_schedule *schedule) {
    in_tiles(schedule);
    hbc_vectorize(hbc_stage_copy(schedule, "a", "left", "i, k"), "k", 16);
    hbc_stage *right = hbc_stage_copy(schedule, "b", "right", "k, j");
    hbc_vectorize(right, "k", group);
    hbc_vectorize(right, "j", 32);
}

static const char *text_from(char *(*produce)(const hbc_request *, hbc_error *),
                             const hbc_request *request) {
    hbc_error error = {0};
    char *text = produce(request, &error);
    ASSERT_OK(error);
    return free_after_test(text);
}

static char *source_of(const hbc_request *request, hbc_error *error) {
    return hbc_emit(request, NULL, error);
}

static char *after_selection(const hbc_request *request, hbc_error *error) {
    return hbc_emit(request, "select", error);
}

START_TEST(the_instruction_is_chosen_only_where_it_is_right) {
    group = cases[_i].group;
    void (*apply)(hbc_schedule *) = group ? with_copies : in_tiles;
    hbc_request request = request_for(cases[_i].text, target_number(cases[_i].target), apply);
    bool found = strstr(text_from(source_of, &request), cases[_i].instruction);
    ck_assert_msg(found == cases[_i].expected, "%.3000s", text_from(hbc_explain, &request));
    assert_matches_interpreter(&request, &(rng){(uint64_t)_i}, 80);
}
END_TEST

static void with_the_total_inlined(hbc_schedule *schedule) {
    hbc_stage *total = hbc_stage_named(schedule, "total");
    hbc_inline(total);
    hbc_vectorize(total, "k", 2);
    hbc_vectorize(hbc_stage_named(schedule, "out"), "j", 16);
}

/* This compiles the C that other processors than x86 get. */
START_TEST(the_portable_instructions_are_right_without_sse2) {
    enter_temporary_folder();
    write_text("cc", text_of("#!/bin/sh\nexec %s -U__SSE2__ \"$@\"\n", compiler_name()));
    ck_assert_int_eq(chmod("cc", 0700), 0);
    setenv("HB_CC", "./cc", 1);
    setenv("XDG_CACHE_HOME", free_after_test(getcwd(NULL, 0)), 1);
    hbc_request request = request_for(
        INPUTS("i16",
               "i16") "total(i, j) = sum(k < n: i32(a(i, k)) * i32(b(k, j)))\n"
                      "output out(i < m, j < p) = i16(clamp(total(i, j) >> 14, -32768, 32767)) "
                      "+ i16(u8(clamp(total(i, j) >> 21, 0, 255)))",
        0, with_the_total_inlined);
    const char *explanation = text_from(hbc_explain, &request);
    ASSERT_CONTAINS(explanation, "instruction dot_pairs");
    ASSERT_CONTAINS(explanation, "instruction pack_signed");
    ASSERT_CONTAINS(explanation, "instruction pack_unsigned");
    assert_matches_interpreter(&request, &(rng){1}, 40);
}
END_TEST

START_TEST(operands_that_are_not_copied_are_packed_as_they_are_loaded) {
    group = 4;
    hbc_request request = request_for(INPUTS("u8", "i8") PRODUCT, target_number(3), in_tiles);
    ASSERT_CONTAINS(text_from(after_selection, &request), "interleave(");
    ASSERT_CONTAINS(text_from(source_of, &request), "vpdpbusd");
    assert_matches_interpreter(&request, &(rng){1}, 80);
}
END_TEST

START_TEST(packing_and_digits_move_into_the_producer) {
    group = 4;
    hbc_request request =
        request_for(BOUNDED_INPUTS("-999..999") PRODUCT, target_number(3), with_copies);
    const char *program = text_from(after_selection, &request);
    ASSERT_CONTAINS(program, "allocate right_1: i8[k/4, j, k%4]");
    ASSERT_CONTAINS(program, "allocate right_2: i8[k/4, j, k%4]");
    ck_assert_ptr_null(strstr(program, "interleave("));
    const char *explanation = text_from(hbc_explain, &request);
    ASSERT_CONTAINS(explanation, "stage out: saturated");
    ASSERT_CONTAINS(explanation, "rule split-digits");
    ASSERT_CONTAINS(explanation, "rule pack-in-producer");
}
END_TEST

START_TEST(the_emitted_code_is_the_same_every_time) {
    group = 4;
    hbc_request request =
        request_for(BOUNDED_INPUTS("-999..999") PRODUCT, target_number(3), with_copies);
    ck_assert(!strcmp(text_from(source_of, &request), text_from(source_of, &request)));
}
END_TEST

START_TEST(an_unknown_rule_or_pass_is_refused_with_the_choices) {
    hbc_request request = request_for(POINTWISE("u8", "a(i, j)"), 0, in_tiles);
    hbc_error error = {0};
    ck_assert_ptr_null(hbc_emit(&request, "polish", &error));
    ASSERT_CONTAINS(error.message,
                    "no pass 'polish'; the passes are products, schedule, specialise");
    error = (hbc_error){0};
    request.disabled_rules = "split-sum, dot";
    ck_assert_ptr_null(hbc_explain(&request, &error));
    ASSERT_CONTAINS(error.message, "no rule 'dot'");
    ASSERT_CONTAINS(error.message, "dot-product");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_instruction_is_chosen_only_where_it_is_right, 0,
                        HBC_COUNT(cases));
    tcase_add_test(tests, the_portable_instructions_are_right_without_sse2);
    tcase_add_test(tests, operands_that_are_not_copied_are_packed_as_they_are_loaded);
    tcase_add_test(tests, packing_and_digits_move_into_the_producer);
    tcase_add_test(tests, the_emitted_code_is_the_same_every_time);
    tcase_add_test(tests, an_unknown_rule_or_pass_is_refused_with_the_choices);
}
