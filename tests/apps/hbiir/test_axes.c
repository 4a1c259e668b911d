/* Which axis of an array is time. */
#include "oracle.h"

static const struct {
    int rank, shape[3];
    const char *advice; /* NULL if the last axis is taken */
} shapes[] = {
    {2, {10000, 2}, "--axis 0 for signals of 10000 samples, or --axis -1 for signals of 2"},
    {2, {500, 1}, "--axis 0"},
    {2, {4000, 128}, "--axis 0"},
    {3, {3, 100, 64}, "--axis 1"},
    {2, {2, 10000}},
    {2, {30, 30}},
    {2, {300, 256}},
};

START_TEST(an_array_that_looks_like_samples_by_channels_is_refused) {
    enter_temporary_folder();
    hbi_npy_layout layout = {'f', 4, .rank = shapes[_i].rank};
    int count = 1;
    for (int axis = 0; axis < layout.rank; axis++)
        count *= (int)(layout.shape[axis] = shapes[_i].shape[axis]);
    int frames = shapes[_i].shape[layout.rank - 1];
    recording in = noise(count / frames, frames, 1);
    save_npy_as("in.npy", in, layout);
    const char *line = "hbiir in.npy -o out.npy " TWO_SECTIONS;
    if (shapes[_i].advice) {
        ASSERT_CONTAINS(errors_of(shell(line), 1), shapes[_i].advice);
        ck_assert_str_eq(files_in("."), "in.npy ");
        line = text_of("%s --axis -1", line);
    }
    assert_success(shell(line));
    ck_assert_double_lt(largest_error(load_npy("out.npy", NULL), filtered(in)), 2e-3);
}
END_TEST

/* Trades the last two axes of a signal whose channels are groups of `rows`. */
static recording turned(recording sound, int rows) {
    recording result = silence(sound.channels / rows * sound.frames, rows);
    for (int c = 0; c < sound.channels; c++)
        for (int i = 0; i < sound.frames; i++)
            channel_of(result, c / rows * sound.frames + i)[c % rows] = channel_of(sound, c)[i];
    return result;
}

/* The first has more channels than a block, which thus ends within a slab. */
static const struct {
    int slabs, frames, width;
    const char *options;
} arrays[] = {
    {3, 40, 700, "--axis 1"},
    {1, 600000, 2, "--axis -2"},
    {5, 90, 3, "--axis 1 --zero-phase"},
};

START_TEST(any_axis_can_be_time) {
    enter_temporary_folder();
    int frames = arrays[_i].frames, width = arrays[_i].width;
    recording in = noise(arrays[_i].slabs * width, frames, 1);
    save_npy_as("in.npy", turned(in, width),
                (hbi_npy_layout){'f', 8, .rank = 3, .shape = {arrays[_i].slabs, frames, width}});
    assert_success(shell(text_of("hbiir in.npy -o out.npy %s " TWO_SECTIONS, arrays[_i].options)));
    recording expected = strstr(arrays[_i].options, "zero") ? filtered_both_ways(in) : filtered(in);
    ck_assert_double_lt(largest_error(turned(load_npy("out.npy", NULL), frames), expected), 1e-11);
}
END_TEST

START_TEST(the_library_takes_samples_by_channels_to_wav) {
    enter_temporary_folder();
    recording in = noise(2, 300, 0.001);
    save_npy_as("in.npy", turned(in, 2),
                (hbi_npy_layout){'f', 4, .fortran_order = _i, .rank = 2, .shape = {300, 2}});
    hbi_signal_options options = {&(hbi_section){{1}, {1}}, 1, .rate = RATE};
    hbc_error refusal = {0}, error = {0};
    ck_assert(!hbi_filter_signal_file("in.npy", "out.wav", &options, NULL, &refusal));
    ASSERT_CONTAINS(refusal.message, "ambiguous");
    options.has_axis = true;
    ck_assert(hbi_filter_signal_file("in.npy", "out.wav", &options, NULL, &error));
    ck_assert_double_lt(largest_error(load_wav("out.wav", NULL), in), 1e-8);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_array_that_looks_like_samples_by_channels_is_refused, 0,
                        HBC_COUNT(shapes));
    tcase_add_loop_test(tests, any_axis_can_be_time, 0, HBC_COUNT(arrays));
    tcase_add_loop_test(tests, the_library_takes_samples_by_channels_to_wav, 0, 2);
}
