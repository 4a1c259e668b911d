/* The interpreter is the oracle for each schedule, and float64 for the interpreter. */
#include "context.h"
#include "files.h"
#include "fixtures.h"
#include "program.h"
#include "reference_resize.h"
#include "resize/band.h"
#include "suite.h"

#include <stdlib.h>

enum { FILTER_COUNT = HBI_FILTER_NEAREST + 1 };

typedef struct {
    hbc_array array;
    hbi_image image;
} Picture;

static Picture picture_in(hbc_array array, int channels) {
    int width = (int)array.dims[1].size / channels, height = (int)array.dims[0].size;
    return (Picture){array, {array.data, width, height, channels, array.dims[0].stride}};
}

static Picture noise(rng *random, int width, int height, int channels) {
    hbc_array shape =
        hbc_dense_array(NULL, HBC_U8, 2, (int64_t[]){height, (int64_t)width * channels});
    return picture_in(guarded_array(random, shape, random_between(random, 0, 1) * 70), channels);
}

/* Runs `kernel`, or the interpreter on the unscheduled text if that is NULL. */
static void resize_directly(const hbc_kernel *kernel, const Picture *in, const Picture *out,
                            hbi_filter filter) {
    hbc_error error = {0};
    Constants constants;
    hbc_request request = request_for_variant(
        NULL, (Variant){"resize", {{"channels", in->image.channels}}}, &constants);
    hbc_pipeline *plain = hbc_pipeline_parse(&request.source, &error);
    const hbc_pipeline *pipeline = kernel ? hbc_kernel_pipeline(kernel) : plain;
    hbc_array inputs[7] = {in->array};
    Band bands[2] = {0};
    int sizes[2][2] = {{in->image.height, out->image.height}, {in->image.width, out->image.width}};
    for (int i = 0; i < 2; i++) {
        band_build(&bands[i], filter, (hbi_axis){sizes[i][0], sizes[i][1], 0, sizes[i][0]},
                   blocking_of(pipeline, i ? "x_block" : "y_block"), &error);
        band_arrays(&bands[i], (hbc_span){0, sizes[i][1]}, inputs + 1 + 3 * i);
    }
    hbc_workspace *workspace = hbc_workspace_new(1, &error);
    if (kernel)
        hbc_kernel_run(kernel, inputs, &out->array, workspace, &error);
    else
        hbc_interpret(pipeline, inputs, &out->array, &error);
    ASSERT_OK(error);
    hbc_workspace_free(workspace);
    band_release(&bands[0]);
    band_release(&bands[1]);
    hbc_pipeline_free(plain);
}

static Picture interpreted(rng *random, const Picture *in, const Picture *like, hbi_filter filter) {
    Picture out = picture_in(guarded_copy(random, &like->array), like->image.channels);
    resize_directly(NULL, in, &out, filter);
    return out;
}

static void assert_same_bytes(const Picture *in, const Picture *expected, const Picture *found) {
    ck_assert_msg(!memcmp(expected->array.data, found->array.data, array_bytes(&found->array)),
                  "%dx%dx%d to %dx%d differs", in->image.width, in->image.height,
                  in->image.channels, found->image.width, found->image.height);
}

typedef struct {
    hbi_context *context;
    hbi_resizer *resizer;
    hbc_error error;
} Tools;

static Tools open_tools(const char *schedule, int threads) {
    Tools tools = {0};
    tools.context = hbi_context_open(schedule, &tools.error);
    tools.resizer = hbi_resizer_new(tools.context, threads, &tools.error);
    ASSERT_OK(tools.error);
    return tools;
}

static void close_tools(Tools *tools) {
    hbi_resizer_free(tools->resizer);
    hbi_context_close(tools->context);
}

static int random_side(rng *random) {
    static const int awkward[] = {1, 1, 2, 3, 5, 7, 15, 16, 17, 31, 64, 65, 97, 131};
    return random_between(random, 0, 1) ? awkward[random_between(random, 0, HBC_COUNT(awkward) - 1)]
                                        : random_between(random, 1, 140);
}

START_TEST(each_schedule_gives_the_interpreters_bytes) {
    rng random = {(uint64_t)_i};
    int channels = _i % MOST_CHANNELS + 1;
    Tools tools = open_tools(schedule_number(_i / MOST_CHANNELS), 1 + _i % 3);
    for (int trial = 0; trial < 20; trial++) {
        int sides[4] = {1, 1, 1, 1};
        for (int i = trial == 1 ? 2 : 0; trial > 0 && i < (trial == 2 ? 2 : 4); i++)
            sides[i] = random_side(&random);
        Picture in = noise(&random, sides[0], sides[1], channels),
                out = noise(&random, sides[2], sides[3], channels);
        Picture expected = interpreted(&random, &in, &out, trial % FILTER_COUNT);
        hbi_resize(tools.resizer, &in.image, &out.image, trial % FILTER_COUNT, &tools.error);
        ASSERT_OK(tools.error);
        assert_same_bytes(&in, &expected, &out);
    }
    close_tools(&tools);
}
END_TEST

static hbi_image rows_of(hbi_image image, hbc_span rows) {
    image.pixels += rows.first * image.stride;
    image.height = (int)rows.count;
    return image;
}

START_TEST(strips_from_only_the_rows_needed_give_the_same_bytes) {
    rng random = {(uint64_t)_i};
    Tools tools = open_tools(schedule_number(_i), 2);
    for (int trial = 0; trial < 10; trial++) {
        Picture in = noise(&random, 37, random_between(&random, 1, 900), 3);
        Picture out = noise(&random, 23, random_between(&random, 1, 200), 3);
        Picture whole = picture_in(guarded_copy(&random, &out.array), 3);
        hbi_resize(tools.resizer, &in.image, &whole.image, HBI_FILTER_LANCZOS3, &tools.error);
        for (hbc_span rows = {0}, needed; rows.first < out.image.height; rows.first += rows.count) {
            rows.count = random_between(&random, 1, out.image.height - (int)rows.first) % 40 + 1;
            rows.count -= rows.first + rows.count > out.image.height;
            hbi_resizer_rows_needed(tools.resizer, rows, &needed, &tools.error);
            hbc_array part = in.array;
            part.data = rows_of(in.image, needed).pixels;
            part.dims[0].size = part.dims[0].window.count = needed.count;
            hbi_image strip = picture_in(guarded_copy(&random, &part), 3).image,
                      target = rows_of(out.image, rows);
            hbi_resizer_run(tools.resizer, &strip, (int)needed.first, &target, (int)rows.first,
                            &tools.error);
            ASSERT_OK(tools.error);
        }
        assert_same_bytes(&in, &whole, &out);
    }
    close_tools(&tools);
}
END_TEST

static double largest_error(const Picture *in, const Picture *out, hbi_filter filter) {
    double *exact = reference_resize_whole(&in->image, out->image.width, out->image.height, filter);
    return reference_max_error(&out->image, free_after_test(exact));
}

/* Each pass rounds by half a level, and the second can enlarge the first's error by half again. */
START_TEST(the_interpreter_agrees_with_float64) {
    rng random = {(uint64_t)_i};
    for (int trial = 0; trial < 12; trial++) {
        int channels = trial % MOST_CHANNELS + 1, sides[4];
        for (int i = 0; i < 4; i++)
            sides[i] = random_side(&random);
        /* With an even count of boxes, a pixel can lie on a border, and rounding picks its side. */
        for (int i = 2; _i == HBI_FILTER_BOX && i < 4; i++)
            sides[i] |= 1;
        Picture in = noise(&random, sides[0], sides[1], channels),
                like = noise(&random, sides[2], sides[3], channels);
        /* Away from black and white, where the first pass would clip an overshoot. */
        for (size_t i = 0; i < array_bytes(&in.array); i++)
            in.image.pixels[i] = in.image.pixels[i] / 2 + 64;
        Picture out = interpreted(&random, &in, &like, _i);
        ck_assert_double_le(largest_error(&in, &out, _i), _i == HBI_FILTER_NEAREST ? 0 : 1.3);
    }
}
END_TEST

/* Black before `position`, and white from there on. */
static void paint_edge(const hbi_image *image, bool across, int position) {
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            image->pixels[y * image->stride + x] = (across ? x : y) < position ? 0 : 255;
}

START_TEST(white_and_a_hard_edge_survive_30000_pixels_to_64_and_to_1) {
    enum { LONG = 30000, SHORT = 3 };
    rng random = {1};
    Tools tools = open_tools(schedule_number(_i), 1);
    for (int trial = 0; trial < 8; trial++) {
        bool across = trial & 1, edge = trial & 2;
        int length = trial & 4 ? 64 : 1;
        Picture in = noise(&random, across ? LONG : SHORT, across ? SHORT : LONG, 1);
        Picture out = noise(&random, across ? length : SHORT, across ? SHORT : length, 1);
        paint_edge(&in.image, across, edge ? 12345 : 0);
        hbi_resize(tools.resizer, &in.image, &out.image, HBI_FILTER_LANCZOS3, &tools.error);
        ASSERT_OK(tools.error);
        ck_assert_double_le(largest_error(&in, &out, HBI_FILTER_LANCZOS3), edge ? 0.501 : 1e-6);
    }
    close_tools(&tools);
}
END_TEST

/* Without VNNI the other tests of `avx512` take another path, and this skip is their only sign. */
START_TEST(the_resize_uses_its_dot_product_and_gives_the_same_bytes_without_it) {
    bool with_vnni = _i;
    if (with_vnni && !(hbc_cpu_features() & HBC_CPU_AVX512_VNNI))
        skip_test("this processor lacks AVX-512 VNNI, so no test ran that path of avx512");
    hbc_error error = {0};
    hbc_loaded_plugin *plugin = hbc_plugin_open(with_vnni ? "avx512" : "avx2", &error);
    const char *instruction = with_vnni ? "vpdpbusd" : "vpmaddwd";
    Constants constants;
    hbc_request request =
        request_for_variant(plugin, (Variant){"resize", {{"channels", 1}}}, &constants);
    const char *with = free_after_test(hbc_emit(&request, NULL, &error));
    ASSERT_CONTAINS(with, instruction);
    request.disabled_rules = "dot-product";
    const char *without = free_after_test(hbc_emit(&request, NULL, &error));
    ck_assert(!strstr(without, "vpdp") && !strstr(without, "vpmadd"));

    require_processor(HBC_CPU_AVX2);
    hbc_kernel *kernel = hbc_kernel_load(&request, &error);
    ASSERT_OK(error);
    rng random = {1};
    Picture in = noise(&random, 211, 157, 1), out = noise(&random, 67, 41, 1);
    Picture expected = interpreted(&random, &in, &out, HBI_FILTER_LANCZOS3);
    resize_directly(kernel, &in, &out, HBI_FILTER_LANCZOS3);
    assert_same_bytes(&in, &expected, &out);
    hbc_kernel_free(kernel);
    hbc_plugin_close(plugin);
}
END_TEST

/* Returns what the error must say. */
static const char *spoil(hbi_image *in, hbi_image *out, int how) {
    switch (how) {
    case 0: in->channels = 5; return "cannot resize 5 channels";
    case 1: out->channels = 1; return "the output is 4 wide with 1 channels";
    case 2: out->width = 0; return "cannot resize a width of 9 to 0";
    case 3: in->stride = 5; return "stride of 5 is shorter than a row";
    default: in->pixels = NULL; return "has no data";
    }
}

START_TEST(bad_images_are_refused) {
    rng random = {1};
    Tools tools = open_tools("portable", 1);
    Picture in = noise(&random, 9, 9, 3), out = noise(&random, 4, 4, 3);
    const char *expected = spoil(&in.image, &out.image, _i);
    ck_assert(!hbi_resize(tools.resizer, &in.image, &out.image, HBI_FILTER_BOX, &tools.error));
    ASSERT_CONTAINS(tools.error.message, expected);
    close_tools(&tools);
}
END_TEST

void add_tests(TCase *tests) {
    int count = SETUP_COUNT;
    ADD_TO_ITS_SUITE(tests, each_schedule_gives_the_interpreters_bytes, 0, count * MOST_CHANNELS,
                     _i / MOST_CHANNELS);
    ADD_TO_ITS_SUITE(tests, strips_from_only_the_rows_needed_give_the_same_bytes, 0, count, _i);
    ADD_TO_ITS_SUITE(tests, the_interpreter_agrees_with_float64, 0, FILTER_COUNT, PORTABLE);
    ADD_TO_ITS_SUITE(tests, white_and_a_hard_edge_survive_30000_pixels_to_64_and_to_1, 0, count,
                     _i);
    ADD_TO_ITS_SUITE(tests, the_resize_uses_its_dot_product_and_gives_the_same_bytes_without_it, 0,
                     2, PORTABLE);
    ADD_TO_ITS_SUITE(tests, bad_images_are_refused, 0, 5, PORTABLE);
}
