/* The coefficients that the JPEG reader gives, against those that libjpeg reads alone. */
#include "codecs/codecs.h"
#include "fast_paths.h"
#include "files.h"
#include "picture_files.h"
#include "pictures.h"
#include "random_jpeg.h"
#include "suite.h"

#include <jpeglib.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

static const struct {
    int channels;
    jpeg_form form;
} codings[] = {
    {1},
    {1, {.arithmetic = true}},
    {1, {.progressive = true}},
    {3, {1, 1}},
    {3, {2, 1, .restarts = true}},
    {3, {2, 2}},
    {3, {4, 1}},
    {3, {.uneven = true}},
    {3, {.untransformed = true}},
    {3, {.arithmetic = true}},
    {3, {.progressive = true}},
    {3, {.progressive = true, .arithmetic = true}},
    {3, {.by_component = true}},
    {4},
};

/* A shrink that lets a progressive file be packed and stop early, but leaves out no low bit. */
#define HARDLY 1.01

static hbi_coefficient_request random_request(rng *random, const hbi_frame *frame) {
    bool wants_all = random_between(random, 0, 2) == 0;
    int first = random_between(random, 0, frame->mcu_columns - 1);
    hbi_coefficient_request request = {
        .mcu_columns = {first, random_between(random, 1, frame->mcu_columns - first)},
        .shrink = HARDLY};
    int most = random_between(random, 1, 8);
    for (int i = 0; i < frame->plane_count; i++) {
        int down = wants_all ? 8 : random_between(random, 1, most);
        int across = wants_all ? 8 : random_between(random, 1, most);
        int least = wants_all ? 15 : MAX(down, across);
        request.wanted[i] =
            (hbi_frequencies){down, across, random_between(random, least, down + across - 1)};
    }
    return request;
}

static hbi_plane_buffer new_buffer(const hbi_frame *frame, const hbi_coefficient_request *request,
                                   int plane) {
    hbi_frequencies wanted = request->wanted[plane];
    ptrdiff_t blocks = request->mcu_columns.count * frame->planes[plane].across;
    ptrdiff_t row = blocks * wanted.across + 8;
    hbi_plane_buffer buffer = {NULL, row * wanted.down, row};
    buffer.data = free_after_test(
        malloc(sizeof(int16_t) * buffer.block_row_stride * frame->planes[plane].down));
    return buffer;
}

static bool block_is_equal(const JCOEF *block, const int16_t *given, ptrdiff_t row_stride,
                           hbi_frequencies wanted) {
    for (int v = 0; v < wanted.down; v++)
        for (int u = 0; u < wanted.across && u + v < wanted.diagonals; u++)
            if (given[v * row_stride + u] != block[8 * v + u])
                return false;
    return true;
}

static void check_mcu_row(j_decompress_ptr jpeg, jvirt_barray_ptr array, const hbi_plane *plane,
                          int mcu_row, hbc_span mcus, hbi_frequencies wanted,
                          hbi_plane_buffer given) {
    for (int y = 0; y < plane->down; y++) {
        JBLOCKROW blocks = jpeg->mem->access_virt_barray((j_common_ptr)jpeg, array,
                                                         mcu_row * plane->down + y, 1, FALSE)[0];
        for (int x = 0; x < mcus.count * plane->across; x++)
            if (!block_is_equal(blocks[mcus.first * plane->across + x],
                                given.data + y * given.block_row_stride + x * wanted.across,
                                given.row_stride, wanted))
                ck_abort_msg("block %d differs in row %d of MCUs", x, mcu_row);
    }
}

static void check_coefficients(hbi_picture_reader *reader, j_decompress_ptr jpeg, rng *random) {
    jvirt_barray_ptr *arrays = jpeg_read_coefficients(jpeg);
    const hbi_frame *frame = hbi_picture_frame(reader);
    ck_assert_ptr_nonnull(frame);
    hbi_coefficient_request request = random_request(random, frame);
    hbi_coefficient_source source;
    ck_assert(hbi_picture_start_coefficients(reader, &request, &source));
    hbi_plane_buffer buffers[HBI_MOST_PLANES];
    for (int i = 0; i < frame->plane_count; i++) {
        buffers[i] = new_buffer(frame, &request, i);
        ck_assert_mem_eq(frame->planes[i].steps, jpeg->comp_info[i].quant_table->quantval,
                         sizeof frame->planes[i].steps);
    }
    for (int row = 0; row < frame->mcu_rows; row++) {
        bool is_passed_over = random_between(random, 0, 4) == 0;
        ck_assert(source.read(source.state, 1, is_passed_over ? NULL : buffers));
        for (int i = 0; !is_passed_over && i < frame->plane_count; i++)
            check_mcu_row(jpeg, arrays[i], &frame->planes[i], row, request.mcu_columns,
                          request.wanted[i], buffers[i]);
    }
}

static void check_file(hbi_worker *worker, const uint8_t *bytes, size_t size, rng *random) {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, bytes, size);
    jpeg_read_header(&jpeg, TRUE);
    hbi_options options = hbi_default_options();
    hbi_findings findings = {0};
    hbi_input input = {.bytes = bytes, .size = size, .findings = &findings};
    hbc_error error = {0};
    hbi_picture_reader reader;
    ck_assert(hbi_picture_open(&reader, worker, &input, &options, HBI_READ_COLOUR_MANAGED, &error));
    reader.decoder.gives_cmyk = reader.decoder.is_cmyk;
    check_coefficients(&reader, &jpeg, random);
    ck_assert_str_eq(findings.notes, "");
    hbi_picture_close(&reader);
    jpeg_destroy_decompress(&jpeg);
}

/* A picture's only plane has one block in an MCU, whatever its header says. */
static void claim_four_blocks(uint8_t *bytes, size_t size) {
    enum { SAMPLING_AFTER_LENGTH = 9 };
    uint8_t *frame = memmem(bytes, size, "\x00\x0b\x08", 3);
    frame[SAMPLING_AFTER_LENGTH] = 0x22;
}

START_TEST(the_reader_gives_the_coefficients_of_libjpeg) {
    enter_temporary_folder();
    rng random = {_i};
    hbi_worker *worker = new_worker();
    int seeds = seed_count(12);
    for (int seed = 0; seed < seeds; seed++) {
        int most = seed == 0 ? 700 : 70;
        hbi_image picture =
            photo_like(random_between(&random, 1, most), random_between(&random, 1, most),
                       codings[_i].channels, seed);
        save_jpeg("in", &picture, codings[_i].form);
        size_t size = 0;
        uint8_t *bytes = (uint8_t *)read_file("in", &size);
        if (picture.channels == 1 && seed % 2)
            claim_four_blocks(bytes, size);
        check_file(worker, bytes, size, &random);
    }
    jpeg_form form = codings[_i].form;
    bool is_ours = !form.arithmetic && !form.progressive && !form.by_component;
    ck_assert_int_eq(fast_path_counts.scans, is_ours ? seeds : 0);
}
END_TEST

/* The first file's scans are longer than the decoder's window. */
START_TEST(any_progression_gives_the_coefficients_of_libjpeg) {
    hbi_worker *worker = new_worker();
    int seeds = seed_count(150);
    for (int seed = 0; seed < seeds; seed++) {
        rng random = {seed};
        int side = seed == 0 ? 1000 : random_between(&random, 1, 200), sampling = 1 + seed / 2 % 2;
        jpeg_design design = {side,
                              random_between(&random, 1 + side / 2, side),
                              seed % 2 ? 3 : 1,
                              {{sampling, sampling}, {1, 1}, {1, 1}},
                              .is_progressive = true};
        size_t size = 0;
        uint8_t *bytes = random_jpeg(&random, &design, &size);
        check_file(worker, bytes, size, &random);
        free(bytes);
    }
    ck_assert_int_ge(fast_path_counts.bands, seeds);
    ck_assert_int_eq(fast_path_counts.doubted_bands, 0);
}
END_TEST

/* Progressive files. These have one column of blocks, so that each block is together. */

enum { BLOCKS = 14, ROW_STRIDE = 16 };
typedef int16_t column[BLOCKS][HBI_BLOCK_SIDE * ROW_STRIDE];

/* libjpeg first sends the six lowest frequencies without two bits. Their step across is 2. */
static void save_progressive_noise(void) {
    enter_temporary_folder();
    hbi_image picture = flat_picture(HBI_BLOCK_SIDE, HBI_BLOCK_SIDE * BLOCKS, 1, 0);
    random_fill(&(rng){1}, picture.pixels, hbi_row_size(&picture) * picture.height);
    save_jpeg("in", &picture, (jpeg_form){.progressive = true});
}

static void read_blocks(hbi_frequencies wanted, double shrink, column blocks) {
    hbi_options options = hbi_default_options();
    hbc_error error = {0};
    hbi_picture_reader reader;
    ck_assert(
        hbi_picture_open(&reader, NULL, &(hbi_input){"in"}, &options, HBI_READ_AS_PILLOW, &error));
    hbi_coefficient_request request = {{wanted}, {0, 1}, shrink};
    hbi_coefficient_source source;
    hbi_plane_buffer buffer = {blocks[0], HBC_COUNT(blocks[0]), ROW_STRIDE};
    ck_assert(hbi_picture_start_coefficients(&reader, &request, &source));
    ck_assert(source.read(source.state, BLOCKS, &buffer));
    hbi_picture_close(&reader);
}

/* Returns the low bits that the first frequency across lacks. */
static int bits_missing(double shrink) {
    column blocks;
    read_blocks((hbi_frequencies){2, 2, 2}, shrink, blocks);
    int bits = 0;
    for (int i = 0; i < BLOCKS; i++)
        bits |= blocks[i][1];
    return ffs(bits) - 1;
}

START_TEST(a_progressive_file_is_read_as_far_as_the_request_needs) {
    save_progressive_noise();
    ck_assert_int_eq(bits_missing(20), 2);
    ck_assert_int_eq(bits_missing(8), 2);
    ck_assert_int_eq(bits_missing(4), 1);
    ck_assert_int_eq(bits_missing(1), 0);
}
END_TEST

START_TEST(packed_blocks_keep_their_coefficients_apart) {
    save_progressive_noise();
    column all, packed;
    read_blocks((hbi_frequencies){8, 8, 15}, 1, all);
    read_blocks((hbi_frequencies){3, 3, 3}, 20, packed);
    for (int i = 0; i < BLOCKS; i++)
        for (int v = 0; v < 3; v++)
            for (int u = 0, k = v * ROW_STRIDE; u + v < 3; u++, k++)
                ck_assert_int_eq(packed[i][k], k == 0 ? all[i][k] : all[i][k] / 4 * 4);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, any_progression_gives_the_coefficients_of_libjpeg);
    tcase_add_test(tests, packed_blocks_keep_their_coefficients_apart);
    tcase_add_test(tests, a_progressive_file_is_read_as_far_as_the_request_needs);
    tcase_add_loop_test(tests, the_reader_gives_the_coefficients_of_libjpeg, 0, HBC_COUNT(codings));
}
