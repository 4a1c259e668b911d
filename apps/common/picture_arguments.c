/* The values that need libhbimage, which a bare host does not build. */
#include "arguments.h"
#include "hbimage.h"

const char *const filter_names[] = {
    [HBI_FILTER_LANCZOS3] = "lanczos3", [HBI_FILTER_BICUBIC] = "bicubic",
    [HBI_FILTER_BILINEAR] = "bilinear", [HBI_FILTER_BOX] = "box",
    [HBI_FILTER_NEAREST] = "nearest",
};

bool parse_extent(const char *option, const char *text, extent *size, hbc_error *error) {
    hbi_box box = {.fit = HBI_FIT_STRETCH, .scaling = HBI_SCALE_BY_FIT};
    hbc_error about_boxes = {0};
    if (!hbi_parse_size(text, &box, &about_boxes) || box.width == 0 || box.height == 0 ||
        box.scaling != HBI_SCALE_BY_FIT)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "%s takes a width and a height, as in 640x480, not '%s'", option, text);
    *size = (extent){box.width, box.height};
    return true;
}
