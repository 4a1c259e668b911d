#include "peers.h"

#include <errno.h>
#include <png.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <jpeglib.h>

#define QUOTED(version) #version
#define TEXT_OF(version) QUOTED(version)

const char *bare_decoders_version(void) {
    return "libjpeg-turbo " TEXT_OF(LIBJPEG_TURBO_VERSION) ", libpng " PNG_LIBPNG_VER_STRING;
}

static void escape(j_common_ptr jpeg) {
    longjmp(jpeg->client_data, 1);
}

static void keep_quiet(j_common_ptr jpeg) {
    (void)jpeg;
}

static void discard_rows(j_decompress_ptr jpeg, void *side) {
    enum { ROWS = 16 };
    JDIMENSION longer = MAX(jpeg->image_width, jpeg->image_height);
    jpeg->scale_num = 1;
    jpeg->scale_denom = DCTSIZE;
    while (jpeg->scale_denom > 1 && longer < *(int *)side * jpeg->scale_denom)
        jpeg->scale_denom /= 2;
    jpeg->do_block_smoothing = FALSE;
    jpeg->do_fancy_upsampling = jpeg->scale_denom == 1;
    jpeg_start_decompress(jpeg);
    JSAMPARRAY rows = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE,
                                              jpeg->output_width * jpeg->output_components, ROWS);
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(jpeg, rows, ROWS);
    jpeg_finish_decompress(jpeg);
}

static void keep_rows(j_decompress_ptr jpeg, void *kept) {
    hbi_image *image = kept;
    jpeg->out_color_space = jpeg->num_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_start_decompress(jpeg);
    if (!image->pixels)
        *image = new_image((extent){(int)jpeg->output_width, (int)jpeg->output_height},
                           jpeg->output_components);
    JSAMPARRAY rows =
        jpeg->mem->alloc_small((j_common_ptr)jpeg, JPOOL_IMAGE, image->height * sizeof *rows);
    for (int y = 0; y < image->height; y++)
        rows[y] = image->pixels + y * image->stride;
    while (jpeg->output_scanline < jpeg->output_height)
        jpeg_read_scanlines(jpeg, rows + jpeg->output_scanline,
                            jpeg->output_height - jpeg->output_scanline);
    jpeg_finish_decompress(jpeg);
}

static void note_coding(j_decompress_ptr jpeg, void *is_in_scans) {
    *(bool *)is_in_scans = jpeg->progressive_mode;
}

/* Reads the header, and leaves the rest to `go_on`. */
static bool read_jpeg(FILE *file, void (*go_on)(j_decompress_ptr jpeg, void *user), void *user) {
    struct jpeg_error_mgr errors;
    jmp_buf way_out;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors), .client_data = way_out};
    errors.error_exit = escape;
    errors.output_message = keep_quiet;
    if (setjmp(way_out)) {
        jpeg_destroy_decompress(&jpeg);
        return false;
    }
    jpeg_create_decompress(&jpeg);
    jpeg_stdio_src(&jpeg, file);
    jpeg_read_header(&jpeg, TRUE);
    go_on(&jpeg, user);
    jpeg_destroy_decompress(&jpeg);
    return true;
}

static bool read_png(FILE *file) {
    png_structp png = allocated(png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL));
    png_infop info = allocated(png_create_info_struct(png));
    if (setjmp(png_jmpbuf(png))) {
        png_destroy_read_struct(&png, &info, NULL);
        return false;
    }
    png_init_io(png, file);
    png_read_info(png, info);
    for (png_uint_32 y = 0; y < png_get_image_height(png, info); y++)
        png_read_row(png, NULL, NULL);
    png_read_end(png, NULL);
    png_destroy_read_struct(&png, &info, NULL);
    return true;
}

bool decode_and_discard(const char *path, bool is_png, int side, hbc_error *error) {
    FILE *file = fopen(path, "re");
    if (!file)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "%s: %s", path, strerror(errno));
    bool done = is_png ? read_png(file) : read_jpeg(file, discard_rows, &side);
    fclose(file);
    return done || hbc_fail(error, HBC_ERROR_DATA, "it cannot decode %s", path);
}

bool decode_with_libjpeg(const char *path, hbi_image *image, hbc_error *error) {
    FILE *file = fopen(path, "re");
    if (!file)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    bool done = read_jpeg(file, keep_rows, image);
    fclose(file);
    return done || hbc_fail(error, HBC_ERROR_DATA, "libjpeg cannot decode it to RGB or grey");
}

bool write_with_libpng(const hbi_image *rgb, const char *path, hbc_error *error) {
    png_image file = {NULL, PNG_IMAGE_VERSION, rgb->width, rgb->height, PNG_FORMAT_RGB};
    return png_image_write_to_file(&file, path, false, rgb->pixels, (int)rgb->stride, NULL) ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "%s: %s", path, file.message);
}

bool is_progressive(const char *path) {
    FILE *file = fopen(path, "re");
    bool is_in_scans = false;
    if (file) {
        read_jpeg(file, note_coding, &is_in_scans);
        fclose(file);
    }
    return is_in_scans;
}
