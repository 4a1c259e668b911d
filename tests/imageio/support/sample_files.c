#include "sample_files.h"

#include "files.h"
#include "picture_files.h"
#include "pictures.h"
#include "webp_files.h"

char *sample_file(kind which, int width, int height, size_t *size) {
    enter_temporary_folder();
    bool has_alpha =
        which == PNG_WITH_ALPHA || which == WEBP_WITH_ALPHA || which == LOSSY_WEBP_WITH_ALPHA;
    hbi_image photo = photo_like(width, height, has_alpha ? 4 : 3, which);
    switch (which) {
    case PLAIN_PNG:
    case PNG_WITH_ALPHA: save_png("in", &photo); break;
    case INTERLACED_PNG: save_png_as("in", &photo, (png_form){PNG_COLOR_TYPE_RGB, 8, true}); break;
    case LOSSY_WEBP_WITH_ALPHA:
    case LOSSY_WEBP: save_webp("in", &photo, false); break;
    case LOSSLESS_WEBP:
    case WEBP_WITH_ALPHA: save_webp("in", &photo, true); break;
    case ANIMATED_WEBP: save_animated_webp("in", &photo, 2); break;
    default:
        save_jpeg(
            "in", &photo,
            (jpeg_form){
                .progressive = which == PROGRESSIVE_JPEG || which == PROGRESSIVE_ARITHMETIC_JPEG,
                .arithmetic = which == ARITHMETIC_JPEG || which == PROGRESSIVE_ARITHMETIC_JPEG,
                .restarts = which == JPEG_WITH_RESTARTS,
                .by_component = which == JPEG_BY_COMPONENT,
            });
    }
    return read_file("in", size);
}
