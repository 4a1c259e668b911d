/* Programs that were built against this soname have these sizes and offsets compiled into them. A
 * new field must take its room from `reserved`, and change only the last figure of its row. */
#include "hbimage.h"
#include "hbimage_tuning.h"
#include "suite.h"

#include <string.h>

/* A field that is added in the middle moves the last of those that were there before. */
#define LAYOUT(type, last_field)                                                                   \
#type, sizeof(type), offsetof(type, last_field), offsetof(type, reserved)

static const struct {
    const char *name;
    size_t size, last_field_at, reserved_at;
    size_t expected[3];
} layouts[] = {
    {LAYOUT(hbc_binding, values), {240, 8, 224}},
    {LAYOUT(hbc_figures, unrolled_terms), {80, 40, 48}},
    {LAYOUT(hbc_port, is_bound), {40, 16, 24}},
    {LAYOUT(hbc_request, user), {216, 144, 152}},
    {LAYOUT(hbc_source, tolerance), {96, 56, 64}},
    {LAYOUT(hbi_box, scaling), {32, 12, 24}},
    {LAYOUT(hbi_choice, parameter_count), {1544, 1504, 1512}},
    {LAYOUT(hbi_convolution, user), {120, 48, 56}},
    {LAYOUT(hbi_denoising, found), {64, 32, 40}},
    {LAYOUT(hbi_exact_plan, pillow_release), {104, 84, 88}},
    {LAYOUT(hbi_findings, notes), {336, 10, 272}},
    {LAYOUT(hbi_header, format), {56, 16, 24}},
    {LAYOUT(hbi_image, metadata), {72, 40, 48}},
    {LAYOUT(hbi_input, orientation), {80, 40, 48}},
    {LAYOUT(hbi_noise, overshoot), {3232, 3160, 3168}},
    {LAYOUT(hbi_options, replaces_input), {184, 52, 64}},
    {LAYOUT(hbi_output, stream), {48, 8, 16}},
    {LAYOUT(hbi_preparation, is_mask), {120, 48, 80}},
    {LAYOUT(hbi_resize_plan, filter), {72, 52, 56}},
    {LAYOUT(hbi_resizing, pillow_release), {128, 92, 96}},
    {LAYOUT(hbi_signal_options, keep_metadata), {128, 61, 64}},
    {LAYOUT(hbi_tensor, levels), {56, 16, 24}},
    {LAYOUT(hbi_tuning, count), {4344, 4304, 4312}},
};

START_TEST(a_public_struct_keeps_its_size_and_its_offsets) {
    if (sizeof(void *) != 8)
        skip_test("the layouts are recorded only for 64-bit machines");
    size_t found[] = {layouts[_i].size, layouts[_i].last_field_at, layouts[_i].reserved_at};
    ck_assert_msg(memcmp(found, layouts[_i].expected, sizeof found) == 0, "%s is now %zu, %zu, %zu",
                  layouts[_i].name, found[0], found[1], found[2]);
}
END_TEST

START_TEST(default_options_leave_their_reserved_space_zero) {
    hbi_options options = hbi_options_like(_i), zero = {0};
    ck_assert_mem_eq(options.reserved, zero.reserved, sizeof zero.reserved);
}
END_TEST

START_TEST(the_library_gives_the_version_of_the_project) {
    ck_assert_str_eq(hbi_version(), HB_VERSION);
    ck_assert_str_eq(hbc_version(), HB_VERSION);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_public_struct_keeps_its_size_and_its_offsets, 0,
                        HBC_COUNT(layouts));
    tcase_add_loop_test(tests, default_options_leave_their_reserved_space_zero, HBI_LIKE_HBIMAGE,
                        HBI_LIKE_TRANSFORMERS + 1);
    tcase_add_test(tests, the_library_gives_the_version_of_the_project);
}
