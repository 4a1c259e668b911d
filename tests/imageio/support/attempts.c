#include "attempts.h"

#include "files.h"

#include <string.h>

attempt try_decoding(const void *bytes, size_t size, const hbi_options *options) {
    attempt result = {0};
    hbi_input input = {.bytes = bytes, .size = size, .findings = &result.findings};
    result.is_done = hbi_decode(&input, options, &result.image, &result.error);
    if (result.is_done)
        released_after_test(result.image);
    return result;
}

attempt try_decoding_file(const char *path, const hbi_options *options) {
    size_t size = 0;
    const char *bytes = read_file(path, &size);
    return try_decoding(bytes, size, options);
}

attempt try_shrinking(const void *bytes, size_t size, int side, const hbi_options *options) {
    attempt result = {0};
    hbi_input input = {.bytes = bytes, .size = size, .findings = &result.findings};
    result.is_done =
        try_thumbnails(&input, &(hbi_box){side, side}, 1, options, &result.image, &result.error);
    return result;
}

hbi_options salvaging(void) {
    hbi_options options = hbi_default_options();
    options.salvage = true;
    return options;
}

hbi_image rows_of(const hbi_image *image, int first, int count) {
    hbi_image view = *image;
    view.pixels = pixel_at(image, 0, first);
    view.height = count;
    return view;
}

size_t place_of(const char *bytes, size_t size, const char *text) {
    const char *found = memmem(bytes, size, text, strlen(text));
    ck_assert_ptr_nonnull(found);
    return found - bytes;
}
