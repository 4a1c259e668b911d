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
