#include "picture_files.h"

#include "files.h"
#include "pictures.h"

#include <jpeglib.h>
#include <stdlib.h>

static FILE *create(const char *path) {
    write_text(path, "");
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    return file;
}

static void choose_form(j_compress_ptr jpeg, jpeg_form form) {
    static const J_COLOR_SPACE given[] = {JCS_GRAYSCALE, JCS_UNKNOWN, JCS_RGB, JCS_CMYK};
    static const J_COLOR_SPACE transformed[] = {JCS_GRAYSCALE, JCS_UNKNOWN, JCS_YCbCr, JCS_YCCK};
    int kind = jpeg->input_components - 1;
    jpeg->in_color_space = given[kind];
    jpeg_set_defaults(jpeg);
    jpeg_set_colorspace(jpeg, form.untransformed ? given[kind] : transformed[kind]);
    jpeg_set_quality(jpeg, form.quality ? form.quality : 90, TRUE);
    if (jpeg->jpeg_color_space == JCS_YCbCr && form.across) {
        jpeg->comp_info[0].h_samp_factor = form.across;
        jpeg->comp_info[0].v_samp_factor = form.down;
    }
    if (jpeg->jpeg_color_space == JCS_YCCK && form.across) {
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[3].h_samp_factor = form.across;
        jpeg->comp_info[0].v_samp_factor = jpeg->comp_info[3].v_samp_factor = form.down;
    }
    if (form.uneven)
        jpeg->comp_info[1].h_samp_factor = jpeg->comp_info[2].v_samp_factor = 2;
    if (form.by_component) {
        static const jpeg_scan_info scans[] = {{1, {0}, 0, 63}, {1, {1}, 0, 63}, {1, {2}, 0, 63}};
        jpeg->scan_info = scans;
        jpeg->num_scans = HBC_COUNT(scans);
    }
    jpeg->arith_code = form.arithmetic;
    jpeg->restart_interval = form.restarts ? 7 : 0;
    if (form.progressive)
        jpeg_simple_progression(jpeg);
}

void save_jpeg(const char *path, const hbi_image *image, jpeg_form form) {
    FILE *file = create(path);
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = image->width;
    jpeg.image_height = image->height;
    jpeg.input_components = image->channels;
    choose_form(&jpeg, form);
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < image->height; y++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){pixel_at(image, 0, y)}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    ck_assert_int_eq(fclose(file), 0);
}

static void read_header(j_decompress_ptr jpeg, const char *path) {
    size_t size = 0;
    const uint8_t *bytes = (uint8_t *)read_file(path, &size);
    jpeg->err = jpeg_std_error(free_after_test(malloc(sizeof *jpeg->err)));
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, bytes, size);
    jpeg_read_header(jpeg, TRUE);
}

const char *jpeg_coding_of(const char *path) {
    struct jpeg_decompress_struct jpeg = {0};
    read_header(&jpeg, path);
    char *text = text_of("%d %d", jpeg.progressive_mode, jpeg.jpeg_color_space);
    for (int i = 0; i < jpeg.num_components; i++) {
        const jpeg_component_info *component = &jpeg.comp_info[i];
        text = text_of("%s, %dx%d", text, component->h_samp_factor, component->v_samp_factor);
        for (int k = 0; k < DCTSIZE2; k++)
            text =
                text_of("%s %d", text, jpeg.quant_tbl_ptrs[component->quant_tbl_no]->quantval[k]);
    }
    jpeg_destroy_decompress(&jpeg);
    return text;
}

hbi_image load_with_libjpeg(const char *path) {
    struct jpeg_decompress_struct jpeg = {0};
    read_header(&jpeg, path);
    jpeg_start_decompress(&jpeg);
    hbi_image image =
        flat_picture((int)jpeg.output_width, (int)jpeg.output_height, jpeg.output_components, 0);
    for (int y = 0; y < image.height; y++)
        jpeg_read_scanlines(&jpeg, &(JSAMPROW){pixel_at(&image, 0, y)}, 1);
    jpeg_destroy_decompress(&jpeg);
    return image;
}

void save_png_as(const char *path, const hbi_image *samples, png_form form) {
    FILE *file = create(path);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_compression_level(png, 1);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_IHDR(png, info, samples->width, samples->height, form.depth, form.colour_type,
                 form.interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (form.palette)
        png_set_PLTE(png, info, form.palette, 1 << form.depth);
    if (form.palette_alpha || form.transparent)
        png_set_tRNS(png, info, form.palette_alpha, form.palette ? 1 << form.depth : 0,
                     form.transparent);
    png_write_info(png, info);
    png_set_packing(png);
    if (samples->is_16_bit)
        png_set_swap(png);
    for (int pass = png_set_interlace_handling(png); pass > 0; pass--)
        for (int y = 0; y < samples->height; y++)
            png_write_row(png, pixel_at(samples, 0, y));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    ck_assert_int_eq(fclose(file), 0);
}

void save_png(const char *path, const hbi_image *image) {
    static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};
    save_png_as(
        path, image,
        (png_form){.colour_type = types[image->channels - 1], .depth = image->is_16_bit ? 16 : 8});
}

void write_spliced(const char *path, const char *bytes, size_t size, size_t place,
                   const char *extra, size_t extra_size) {
    FILE *file = create(path);
    fwrite(bytes, 1, place, file);
    fwrite(extra, 1, extra_size, file);
    fwrite(bytes + place, 1, size - place, file);
    ck_assert_int_eq(fclose(file), 0);
}
