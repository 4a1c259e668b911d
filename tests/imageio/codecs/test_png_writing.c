/* The PNG that we write, as libpng reads it, and beside the one that libpng would write. */
#include "files.h"
#include "metadata/metadata.h"
#include "pictures.h"
#include "random.h"
#include "suite.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *bytes;
    size_t size;
} png_file;

static png_file written(const hbi_image *image) {
    png_file file = {0};
    hbc_error error = {0};
    hbi_options options = hbi_default_options();
    options.format = HBI_FORMAT_PNG;
    FILE *stream = open_memstream(&file.bytes, &file.size);
    bool is_done = hbi_encode(image, &(hbi_output){.stream = stream}, &options, &error);
    fclose(stream);
    free_after_test(file.bytes);
    ck_assert_msg(is_done, "%s", error.message);
    return file;
}

static void complain(png_structp png, png_const_charp message) {
    (void)png;
    ck_abort_msg("libpng: %s", message);
}

static void assert_libpng_reads(png_file file, const hbi_image *expected) {
    FILE *stream = fmemopen(file.bytes, file.size, "rb");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, complain, complain);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    png_read_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN, NULL);
    size_t size = (size_t)expected->width * expected->channels * (expected->is_16_bit ? 2 : 1);
    ck_assert_int_eq(png_get_rowbytes(png, info), size);
    for (int y = 0; y < expected->height; y++)
        if (memcmp(png_get_rows(png, info)[y], pixel_at(expected, 0, y), size) != 0)
            ck_abort_msg("row %d of %d x %d differs", y, expected->width, expected->height);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(stream);
}

/* Its defaults are zlib's level 6 and a filter for each row, as are Pillow's. */
static size_t size_from_libpng(const hbi_image *image) {
    png_image described = {.version = PNG_IMAGE_VERSION,
                           .width = image->width,
                           .height = image->height,
                           .format = image->channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB};
    png_alloc_size_t size = 0;
    ck_assert(png_image_write_get_memory_size(described, size, 0, image->pixels, 0, NULL));
    return size;
}

/* Lines of a few letters, each of which is a pattern of dots. */
static hbi_image text_like(int width, int height, int channels) {
    hbi_image image = flat_picture(width, height, channels, 250);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            uint64_t letter = random_bits(&(rng){y / 12 * width + x / 8}) % 20;
            if (y % 12 < 8 && random_bits(&(rng){letter}) >> (y % 12 * 8 + x % 8) & 1)
                memset(pixel_at(&image, x, y), 30, channels);
        }
    return image;
}

static hbi_image mask_like(int width, int height) {
    hbi_image image = flat_picture(width, height, 1, 0);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            *pixel_at(&image, x, y) = ((x - 99) * (x - 99) + x * y + 2 * y * y) / 20000;
    return image;
}

/* A grainy disc in which one band recurs. Its long matches pay, and its short ones do not. */
static hbi_image icon_like(int side) {
    hbi_image image = flat_picture(side, side, 3, 255);
    rng random = {1};
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            if ((2 * x - side) * (2 * x - side) + (2 * y - side) * (2 * y - side) < side * side)
                for (int c = 0; c < 3; c++)
                    pixel_at(&image, x, y)[c] = 70 * c + y / 2 + random_between(&random, 0, 16);
    for (int y = 0; y < side / 10; y++)
        memcpy(pixel_at(&image, 0, side / 2 + y), pixel_at(&image, 0, side / 3 + y), 3 * side);
    return image;
}

START_TEST(libpng_reads_every_layout_and_width) {
    for (int width = 1; width <= 35; width++) {
        hbi_image image = photo_like(width, 1 + width % 7, 1 + _i / 2, width);
        if (_i % 2)
            image = deepened(&image);
        assert_libpng_reads(written(&image), &image);
    }
}
END_TEST

/* Each third is about one piece, and each suits another way of deflating. */
START_TEST(pieces_of_different_kinds_join_into_one_stream) {
    enum { WIDTH = 3000, THIRD = 110 };
    hbi_image image = text_like(WIDTH, 3 * THIRD, 3);
    rng random = {_i};
    random_fill(&random, pixel_at(&image, 0, _i * THIRD), (size_t)WIDTH * 3 * THIRD);
    for (int y = 0, top = (_i + 1) % 3 * THIRD; y < THIRD; y++)
        for (int i = 0; i < WIDTH * 3; i++)
            pixel_at(&image, 0, top + y)[i] = i / 3 * (1 + i % 3) + y * y;
    png_file file = written(&image), again = written(&image);
    assert_libpng_reads(file, &image);
    ck_assert(again.size == file.size && memcmp(again.bytes, file.bytes, file.size) == 0);
}
END_TEST

START_TEST(a_row_may_be_longer_than_a_piece) {
    hbi_image image = flat_picture(400000, 2, 3, 7);
    random_fill(&(rng){1}, pixel_at(&image, 399000, 0), 6000);
    assert_libpng_reads(written(&image), &image);
}
END_TEST

START_TEST(files_are_no_larger_than_those_of_libpng) {
    hbi_image images[] = {photo_like(256, 192, 3, 1), text_like(400, 300, 3), mask_like(400, 300),
                          icon_like(64)};
    for (size_t i = 0; i < HBC_COUNT(images); i++) {
        png_file file = written(&images[i]);
        assert_libpng_reads(file, &images[i]);
        ck_assert_uint_le(file.size, size_from_libpng(&images[i]));
    }
}
END_TEST

/* The last pixel holds the highest index. The rows of the tall mask do not fit in one piece. */
START_TEST(a_palette_is_padded_only_as_far_as_the_indices_may_go) {
    static const struct {
        int height, last_index, length;
    } cases[] = {{8, 1, 21}, {8, 21, 22}, {8, 255, 256}, {2000, 255, 256}};
    enum { WIDTH = 600, GIVEN = 21, PALETTE_AT = 33 };
    uint8_t colours[3 * GIVEN] = {0};
    hbi_image mask = flat_picture(WIDTH, cases[_i].height, 1, 0);
    mask.metadata = &(hbi_metadata){.palette = {colours, sizeof colours}};
    *pixel_at(&mask, WIDTH - 1, mask.height - 1) = cases[_i].last_index;
    png_file file = written(&mask);
    assert_libpng_reads(file, &mask);
    ck_assert_mem_eq(file.bytes + PALETTE_AT + 4, "PLTE", 4);
    ck_assert_int_eq(png_get_uint_32((uint8_t *)file.bytes + PALETTE_AT), 3 * cases[_i].length);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, libpng_reads_every_layout_and_width, 0, 8);
    tcase_add_loop_test(tests, pieces_of_different_kinds_join_into_one_stream, 0, 3);
    tcase_add_test(tests, a_row_may_be_longer_than_a_piece);
    tcase_add_test(tests, files_are_no_larger_than_those_of_libpng);
    tcase_add_loop_test(tests, a_palette_is_padded_only_as_far_as_the_indices_may_go, 0, 4);
}
