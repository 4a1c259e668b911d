#include "prep_harness.h"

#include "npy.h"

#include <inttypes.h>

outcome script_with_hbprep(const char *script) {
    return RUN("sh", "-c", script, APP_PATH("hbprep"));
}

const char *output_of(const char *script) {
    outcome result = script_with_hbprep(script);
    assert_success(result);
    return result.out;
}

void assert_says(outcome result, int status, const char *part) {
    ASSERT_CONTAINS(errors_of(result, status), part);
}

void make_dataset(void) {
    enter_temporary_folder();
    make_png("in/bee/0.png", 40, 30);
    write_text("in/bee/0.txt", "a bee\r\n");
    write_text("in/bee/0.json", "{ \"wings\": 4 }");
    make_truncated_jpeg("in/bee/1.jpg");
    make_jpeg("in/bee/2.b.jpg", 30, 45);
    write_text("in/bee/2.b.txt", "another");
    make_png("in/cat/3.png", 21, 20);
    make_png("in/cat/deep/4.png", 22, 20);
    output_of("mkdir in/ant");
}

hbi_image prepared(const char *path, hbi_preparation preparation, const hbi_options *options) {
    hbc_error error = {0};
    hbi_context *context = hbi_context_open(NULL, &error);
    hbi_preparer *preparer = context ? hbi_preparer_new(context, 1, &error) : NULL;
    hbi_image sample = {0};
    ck_assert_msg(preparer && hbi_prepare(preparer, &(hbi_input){.path = path}, &preparation,
                                          options, &sample, &error),
                  "%s", error.message);
    hbi_image kept = flat_picture(sample.width, sample.height, sample.channels, 0);
    for (int y = 0; y < sample.height; y++)
        memcpy(pixel_at(&kept, 0, y), pixel_at(&sample, 0, y), sample.stride);
    hbi_image_free(&sample);
    hbi_preparer_free(preparer);
    hbi_context_close(context);
    return kept;
}

stored_array array_in(const char *path) {
    size_t size = 0;
    char *bytes = read_file(path, &size);
    FILE *stream = fmemopen(bytes, size, "r");
    hbi_npy_layout layout;
    hbc_error error = {0};
    ck_assert_msg(hbi_npy_read_header(stream, &layout, &error), "%s", error.message);
    stored_array array = {text_of("%c%d", layout.kind, layout.size), bytes + ftell(stream),
                          layout.size};
    fclose(stream);
    for (int axis = 0; axis < layout.rank; axis++) {
        array.description = text_of("%s %" PRId64, array.description, layout.shape[axis]);
        array.size *= layout.shape[axis];
    }
    ck_assert_ptr_eq(array.elements + array.size, bytes + size);
    return array;
}

void assert_row(stored_array array, size_t row, const hbi_image *expected) {
    size_t line = (size_t)expected->width * expected->channels, size = line * expected->height;
    ck_assert_uint_le((row + 1) * size, array.size);
    for (int y = 0; y < expected->height; y++)
        ck_assert_mem_eq(array.elements + row * size + y * line, pixel_at(expected, 0, y), line);
}

const char *labels_in(const char *path) {
    stored_array array = array_in(path);
    ASSERT_CONTAINS(array.description, "i8 ");
    const char *labels = "";
    for (size_t i = 0; i < array.size / sizeof(int64_t); i++)
        labels = text_of("%s%" PRId64 " ", labels, ((const int64_t *)array.elements)[i]);
    return labels;
}

const char *members_of(const char *tar) {
    return output_of(
        text_of("names=$(tar -tf %s) && for name in $names; do printf '%%s ' $name; done", tar));
}

const char *texts_of(const char *tar, const char *extension) {
    return output_of(text_of("for name in $(tar -tf %s | grep '\\.%s$'); do "
                             "printf %%s= ${name#00000000}; tar -xOf %s $name; printf ' '; done",
                             tar, extension, tar));
}

void make_mask(const char *path, int width, int height) {
    hbi_image levels = flat_picture(width, height, 1, 3);
    for (int y = 0; y < height; y++)
        memset(pixel_at(&levels, width / 2, y), 250, width / 2);
    save_png(path, &levels);
}

const char *levels_in(const char *path, bool goes_down) {
    hbi_image mask = decoded(path);
    ck_assert_int_eq(mask.channels, 1);
    const char *levels = text_of("%dx%d:", mask.width, mask.height);
    for (int i = 0, last = -1; i < (goes_down ? mask.height : mask.width); i++) {
        int level = *pixel_at(&mask, goes_down ? 0 : i, goes_down ? i : 0);
        levels = level == last ? levels : text_of("%s %d at %d", levels, level, i);
        last = level;
    }
    return levels;
}

void make_zip(const char *path, const char *how, bool is_piped, const char *statements) {
    const char *program = text_of("import os, pathlib, sys; from zipfile import *\n"
                                  "z = ZipFile(sys.stdout.buffer, 'w', %s)\n%s\nz.close()",
                                  how, statements);
    assert_success(RUN("sh", "-c",
                       is_piped ? "python3 -c \"$0\" | cat >$1" : "python3 -c \"$0\" >$1", program,
                       path));
}

void zip_folder(const char *path, const char *how, bool is_piped, const char *folder) {
    make_zip(path, how, is_piped,
             text_of("for path in sorted(pathlib.Path('%s').rglob('*')): z.write(path)", folder));
}
