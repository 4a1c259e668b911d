/* The two steps to a JPEG's exact pixels. They are in integers, so each schedule gives the same
 * bytes. */
#include "reconstruct/reconstruct.h"
#include "workloads.h"

#include <sys/param.h>

enum { WIDTH, HEIGHT, ACROSS, DOWN };
enum { SIDE = HBI_BLOCK_SIDE };

static const Case idct_cases[] = {{SMALL, {8, 8}}, {SMALL, {72, 16}}, {LARGE, {1920, 1088}}};
static const Case colour_cases[] = {
    {SMALL, {5, 1, 2, 2}}, {SMALL, {67, 19, 2, 2}}, {LARGE, {1920, 1080, 2, 2}}};

static Case typical(Size size, int number) {
    return (Case){SMALL, {size.width, size.height, number == 1 ? 1 : 2, number ? 1 : 2}};
}

static char *describe_plane(const Case *sizes) {
    return formatted("%dx%d", sizes->sizes[WIDTH], sizes->sizes[HEIGHT]);
}

static char *describe_picture(const Case *sizes) {
    const int *size = sizes->sizes;
    const char *sampling = size[DOWN] == 2 ? "4:2:0" : size[ACROSS] == 2 ? "4:2:2" : "4:4:4";
    return formatted("%dx%d %s", size[WIDTH], size[HEIGHT], sampling);
}

static double idct_multiply_adds(const Case *sizes) {
    return (double)sizes->sizes[WIDTH] * sizes->sizes[HEIGHT] * 2 * SIDE;
}

static Variant idct_variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"jpeg_idct"};
}

static Variant colour_variant(const Case *sizes) {
    return (Variant){"jpeg_colour",
                     {{"across", sizes->sizes[ACROSS]}, {"down", sizes->sizes[DOWN]}}};
}

static hbc_array random_plane(hbc_type type, int width, int height, uint64_t seed) {
    int64_t shape[] = {howmany(height, SIDE), SIDE, roundup(width, SIDE)};
    return random_array(type, HBC_COUNT(shape), shape, seed);
}

/* Most samples come out between 0 and 255. One coefficient in 512 is wild. */
static Inputs make_coefficients(const Case *sizes) {
    hbc_array plane = random_plane(HBC_I16, sizes->sizes[WIDTH], sizes->sizes[HEIGHT], 1);
    int16_t *numbers = plane.data;
    for (size_t i = 0; i < bytes_of(&plane) / sizeof *numbers; i++)
        numbers[i] = (int16_t)(numbers[i] % 512 ? numbers[i] % 20 : numbers[i]);
    return (Inputs){{plane}, 1};
}

static bool add_quantiser(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                          hbc_error *error) {
    (void)sizes, (void)pipeline, (void)error;
    uint16_t steps[HBI_BLOCK_SIZE];
    for (int i = 0; i < HBI_BLOCK_SIZE; i++)
        steps[i] = (uint16_t)(2 + i / SIDE + i % 3);
    Quantiser quantiser = quantiser_for(steps);
    hbc_array tables[] = {block_array(quantiser.steps), block_array(quantiser.largest),
                          jpeg_cosines.values};
    append_copies(inputs, tables, HBC_COUNT(tables));
    return true;
}

static Inputs make_planes(const Case *sizes) {
    const int *size = sizes->sizes;
    int width = howmany(size[WIDTH], size[ACROSS]), height = howmany(size[HEIGHT], size[DOWN]);
    return (Inputs){{random_plane(HBC_U8, size[WIDTH], size[HEIGHT], 1),
                     random_plane(HBC_U8, width, height, 2),
                     random_plane(HBC_U8, width, height, 3)},
                    3};
}

static bool add_size(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                     hbc_error *error) {
    (void)pipeline, (void)error;
    int32_t height = sizes->sizes[HEIGHT], width = sizes->sizes[WIDTH];
    hbc_array scalars[] = {hbc_dense_array(&height, HBC_I32, 0, NULL),
                           hbc_dense_array(&width, HBC_I32, 0, NULL)};
    append_copies(inputs, scalars, HBC_COUNT(scalars));
    return true;
}

const Workload jpeg_idct_workload = {
    .name = "jpeg-idct",
    .cases = idct_cases,
    .case_count = HBC_COUNT(idct_cases),
    .typical = typical,
    .typical_count = 1,
    .describe = describe_plane,
    .multiply_adds = idct_multiply_adds,
    .variant = idct_variant,
    .make_data = make_coefficients,
    .add_tables = add_quantiser,
    .rectangle_side = 2,
};

const Workload jpeg_colour_workload = {
    .name = "jpeg-colour",
    .cases = colour_cases,
    .case_count = HBC_COUNT(colour_cases),
    .typical = typical,
    .typical_count = 3,
    .describe = describe_picture,
    .has_no_product = true,
    .variant = colour_variant,
    .make_data = make_planes,
    .add_tables = add_size,
};
