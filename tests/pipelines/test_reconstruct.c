/* JPEG's exact pixels from made-up coefficients, against their definition in 64 bits. The tests of
 * imageio compare them with libjpeg's on real files. */
#include "context.h"
#include "files.h"
#include "fixtures.h"
#include "hbcore_device.h"
#include "program.h"
#include "reconstruct/reconstruct.h"
#include "suite.h"

#include <stdlib.h>
#include <sys/param.h>

enum { SIDE = HBI_BLOCK_SIDE, GREY = 0, FULL = 1, HALF_WIDTH = 2, QUARTER = 3, SAMPLINGS = 4 };

typedef struct {
    hbi_frame frame;
    int16_t *coefficients[3]; /* each lies like the plane's samples */
    int64_t *levels[3];       /* before they are clamped */
    hbc_span columns;
    int rows_read, last_row; /* the source fails after that one */
} Picture;

static int width_of(const Picture *picture, int plane) {
    return picture->frame.mcu_columns * picture->frame.planes[plane].across * SIDE;
}

static int height_of(const Picture *picture, int plane) {
    return picture->frame.mcu_rows * picture->frame.planes[plane].down * SIDE;
}

static void transform_block(Picture *picture, int plane, int top, int left) {
    const int16_t *cosines = jpeg_cosines.values.data;
    const uint16_t *steps = picture->frame.planes[plane].steps;
    int width = width_of(picture, plane), corner = top * width + left;
    for (int r = 0; r < SIDE; r++) {
        int64_t tall[SIDE] = {0};
        for (int i = 0; i < HBI_BLOCK_SIZE; i++)
            tall[i % SIDE] += (int64_t)cosines[r * SIDE + i / SIDE] * steps[i] *
                              picture->coefficients[plane][corner + i / SIDE * width + i % SIDE];
        for (int c = 0; c < SIDE; c++) {
            int64_t total = 1 << 17;
            for (int u = 0; u < SIDE; u++)
                total += ((tall[u] + 1024) >> 11) * cosines[c * SIDE + u];
            picture->levels[plane][corner + r * width + c] = (total >> 18) + 128;
        }
    }
}

static void fill_plane(rng *random, Picture *picture, int plane) {
    int width = width_of(picture, plane), count = width * height_of(picture, plane);
    for (int i = 0; i < HBI_BLOCK_SIZE; i++)
        picture->frame.planes[plane].steps[i] = (uint16_t)random_between(random, 1, 9);
    picture->coefficients[plane] = free_after_test(malloc(count * sizeof(int16_t)));
    picture->levels[plane] = free_after_test(malloc(count * sizeof(int64_t)));
    for (int i = 0; i < count; i++)
        picture->coefficients[plane][i] = (int16_t)random_between(random, -22, 22);
    for (int top = 0; top < height_of(picture, plane); top += SIDE)
        for (int left = 0; left < width; left += SIDE)
            transform_block(picture, plane, top, left);
}

static Picture picture_of(rng *random, int sampling, int width, int height) {
    int across = sampling >= HALF_WIDTH ? 2 : 1, down = sampling == QUARTER ? 2 : 1;
    Picture picture = {
        {width, height, across * SIDE, down * SIDE, howmany(width, across * SIDE),
         howmany(height, down * SIDE), sampling == GREY ? HBI_PLANES_GREY : HBI_PLANES_YCBCR,
         .plane_count = sampling == GREY ? 1 : 3, .planes = {{across, down}, {1, 1}, {1, 1}}},
        .last_row = INT16_MAX};
    for (int plane = 0; plane < picture.frame.plane_count; plane++)
        fill_plane(random, &picture, plane);
    return picture;
}

static int clamped(int64_t value, int high) {
    return (int)MAX(0, MIN(value, high));
}

static int sample_of(const Picture *picture, int plane, int y, int x) {
    return clamped(picture->levels[plane][y * width_of(picture, plane) + x], 255);
}

static int chroma_at(const Picture *picture, int plane, int y, int x) {
    const hbi_frame *frame = &picture->frame;
    if (frame->planes->across == 1)
        return sample_of(picture, plane, y, x);
    int near = x / 2, far = clamped(x % 2 ? near + 1 : near - 1, (frame->width - 1) / 2);
    if (frame->planes->down == 1)
        return (3 * sample_of(picture, plane, y, near) + sample_of(picture, plane, y, far) + 1 +
                x % 2) /
               4;
    int other = clamped(y % 2 ? y / 2 + 1 : y / 2 - 1, (frame->height - 1) / 2);
    return (9 * sample_of(picture, plane, y / 2, near) + 3 * sample_of(picture, plane, y / 2, far) +
            3 * sample_of(picture, plane, other, near) + sample_of(picture, plane, other, far) + 8 -
            x % 2) /
           16;
}

static int expected_at(const Picture *picture, int y, int x, int channel) {
    static const int factors[3][2] = {{0, 91881}, {-22554, -46802}, {116130, 0}};
    int total = (sample_of(picture, 0, y, x) << 16) + 32768;
    for (int plane = 1; plane < picture->frame.plane_count; plane++)
        total += factors[channel][plane - 1] * (chroma_at(picture, plane, y, x) - 128);
    return clamped(total >> 16, 255);
}

/* It overwrites all that the layout allows it to. */
static void copy_plane(const Picture *picture, int plane, int mcu_rows, hbi_plane_buffer to) {
    const hbi_plane *shape = &picture->frame.planes[plane];
    int64_t count = picture->columns.count * shape->across * SIDE;
    const int16_t *from = picture->coefficients[plane] +
                          picture->columns.first * shape->across * SIDE +
                          picture->rows_read * shape->down * SIDE * width_of(picture, plane);
    for (int y = 0; y < mcu_rows * shape->down * SIDE; y++, from += width_of(picture, plane)) {
        int16_t *row = to.data + y / SIDE * to.block_row_stride + y % SIDE * to.row_stride;
        memcpy(row, from, count * sizeof *row);
        memset(row + count, 0x7f, SIDE * sizeof *row);
    }
}

static bool read_rows(void *state, int mcu_rows, const hbi_plane_buffer *buffers) {
    Picture *picture = state;
    ck_assert(mcu_rows > 0 && picture->rows_read + mcu_rows <= picture->frame.mcu_rows);
    for (int plane = 0; buffers && plane < picture->frame.plane_count; plane++)
        copy_plane(picture, plane, mcu_rows, buffers[plane]);
    picture->rows_read += mcu_rows;
    return picture->rows_read - 1 <= picture->last_row;
}

static bool begin(hbi_worker *worker, Picture *picture, hbi_rectangle part, hbc_error *error) {
    picture->rows_read = 0;
    picture->columns = hbi_reconstruction_columns(&picture->frame, part);
    return hbi_reconstruction_begin(worker, &picture->frame, part,
                                    (hbi_coefficient_source){read_rows, picture}, error);
}

static void assert_rows(const Picture *picture, const hbi_image *rows, int top, int left) {
    for (int y = 0; y < rows->height; y++)
        for (int i = 0; i < rows->width * rows->channels; i++)
            if (hbi_row(rows, y)[i] !=
                expected_at(picture, top + y, left + i / rows->channels, i % rows->channels))
                ck_abort_msg("%d x %d differs in row %d, at %d", picture->frame.width,
                             picture->frame.height, top + y, left + i / rows->channels);
}

/* Asks for the rows in random numbers, and checks all that are given. */
static hbi_reconstruction_status reconstruct(rng *random, hbi_worker *worker, Picture *picture,
                                             hbi_rectangle part) {
    hbc_error error = {0};
    ck_assert_msg(begin(worker, picture, part, &error), "%s", error.message);
    hbi_image all =
        random_picture(random, (hbi_image){NULL, (int)part.columns.count, (int)part.rows.count,
                                           picture->frame.plane_count});
    for (int y = 0, count; y < all.height; y += count) {
        count = random_between(random, 1, MIN(all.height - y, 40));
        hbi_image rows = hbi_rows(&all, y, count);
        hbi_reconstruction_status status = hbi_reconstruct_rows(worker, &rows, &error);
        ASSERT_OK(error);
        if (status != HBI_RECONSTRUCTED)
            return status;
        assert_rows(picture, &rows, (int)part.rows.first + y, (int)part.columns.first);
    }
    ck_assert(hbi_reconstruction_finish(worker));
    ck_assert_int_eq(picture->rows_read, picture->frame.mcu_rows);
    return HBI_RECONSTRUCTED;
}

static hbi_rectangle whole(const Picture *picture) {
    return (hbi_rectangle){.rows = {0, picture->frame.height},
                           .columns = {0, picture->frame.width}};
}

static hbc_span any_span(rng *random, int size) {
    int first = random_between(random, 0, size - 1);
    return (hbc_span){first, random_between(random, 1, size - first)};
}

/* The first picture is so wide that each strip is one row of MCUs. */
START_TEST(any_part_of_any_picture_has_the_defined_pixels) {
    hbi_worker *worker = filterer_on(_i, 1);
    for (int seed = 0; seed < seed_count(5) * SAMPLINGS; seed++) {
        rng random = {(uint64_t)(seed + 1000 * _i)};
        bool is_wide = seed == QUARTER;
        int width = is_wide ? 2500 : random_between(&random, 5, 150);
        int height = random_between(&random, is_wide ? 33 : 1, 50);
        Picture picture = picture_of(&random, seed % SAMPLINGS, width, height);
        hbi_rectangle part = whole(&picture);
        for (int i = 0; i < 4; i++) {
            ck_assert_int_eq(reconstruct(&random, worker, &picture, part), HBI_RECONSTRUCTED);
            part.rows = any_span(&random, height);
            part.columns = any_span(&random, MIN(width, 300));
        }
    }
}
END_TEST

static bool has_wild_level(const Picture *picture, int plane) {
    for (int i = 0; i < width_of(picture, plane) * height_of(picture, plane); i++)
        if (picture->levels[plane][i] < -384 || picture->levels[plane][i] > 639)
            return true;
    return false;
}

/* Some of these products wrap to nearly nothing in 16 bits. */
START_TEST(there_is_doubt_just_where_a_level_is_out_of_range) {
    static const int products[] = {700, 1100, 1500, 2000, 3000, 32767, 65536};
    hbi_worker *worker = filterer_on(_i, 1);
    int doubts = 0, count = seed_count(150);
    for (int seed = 0; seed < count; seed++) {
        rng random = {(uint64_t)seed};
        Picture picture = picture_of(&random, seed % SAMPLINGS, 16, 16);
        int plane = random_between(&random, 0, picture.frame.plane_count - 1);
        int at = random_between(&random, 0, HBI_BLOCK_SIZE - 1);
        int value = products[seed % HBC_COUNT(products)] / picture.frame.planes[plane].steps[at];
        picture.coefficients[plane][at / SIDE * width_of(&picture, plane) + at % SIDE] =
            (int16_t)(seed / SAMPLINGS % 2 ? value : -value);
        transform_block(&picture, plane, 0, 0);
        bool is_wild = has_wild_level(&picture, plane);
        ck_assert_int_eq(reconstruct(&random, worker, &picture, whole(&picture)),
                         is_wild ? HBI_RECONSTRUCTION_IN_DOUBT : HBI_RECONSTRUCTED);
        doubts += is_wild;
    }
    ck_assert(doubts > count / 4 && doubts < count * 3 / 4);
}
END_TEST

START_TEST(a_source_that_fails_ends_the_picture) {
    rng random = {1};
    Picture picture = picture_of(&random, QUARTER, 40, 40);
    picture.last_row = 1;
    ck_assert_int_eq(reconstruct(&random, filterer_on(PORTABLE, 1), &picture, whole(&picture)),
                     HBI_RECONSTRUCTION_NO_SOURCE);
}
END_TEST

START_TEST(memory_is_charged_by_the_width_alone_and_again_for_each_picture) {
    rng random = {1};
    hbi_worker *worker = filterer_on(PORTABLE, 1);
    Picture picture = picture_of(&random, QUARTER, 16, 16);
    picture.frame.width = picture.frame.height = 65500;
    hbc_error error = {0};
    hbi_worker_set_limit(worker, 8 << 20);
    ck_assert(begin(worker, &picture, whole(&picture), &error));
    hbi_worker_set_limit(worker, 1 << 20);
    ck_assert(!begin(worker, &picture, whole(&picture), &error));
    ASSERT_CONTAINS(error.message, "out of memory");
}
END_TEST

START_TEST(libjpeg_keeps_what_it_does_otherwise_or_faster) {
    rng random = {1};
    hbi_frame frame = picture_of(&random, QUARTER, 5, 5).frame, narrow = frame, coarse = frame;
    narrow.width = 4;
    coarse.planes[2].steps[63] = 32768;
    ck_assert(!hbi_can_reconstruct(filterer_on(PORTABLE, 1), &frame));
    hbi_worker *worker = filterer_on(AVX2, 1);
    ck_assert(hbi_can_reconstruct(worker, &frame));
    ck_assert(!hbi_can_reconstruct(worker, &narrow) && !hbi_can_reconstruct(worker, &coarse));
}
END_TEST

START_TEST(a_gpu_is_not_given_strips) {
    rng random = {1};
    hbi_worker *worker = filterer_on(TENSORCORE, 1);
    Picture picture = picture_of(&random, QUARTER, 70, 30);
    ck_assert_int_eq(reconstruct(&random, worker, &picture, whole(&picture)), HBI_RECONSTRUCTED);
    ck_assert(!hbc_kernel_uses_device(
        context_kernel(worker->context, (Variant){"jpeg_idct"}, &(hbc_error){0})));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_part_of_any_picture_has_the_defined_pixels, PORTABLE, AMX);
    tcase_add_loop_test(tests, there_is_doubt_just_where_a_level_is_out_of_range, PORTABLE, AMX);
    tcase_add_test(tests, a_source_that_fails_ends_the_picture);
    tcase_add_test(tests, memory_is_charged_by_the_width_alone_and_again_for_each_picture);
    tcase_add_test(tests, libjpeg_keeps_what_it_does_otherwise_or_faster);
    tcase_add_test(tests, a_gpu_is_not_given_strips);
}
