#include "image/image.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

hbi_options hbi_default_options(void) {
    return (hbi_options){
        .max_memory = INT64_C(2) << 30,
        .max_scans = 256,
        .max_pixels = 1000000000,
        .filter = HBI_FILTER_LANCZOS3,
        .background = {255, 255, 255},
        .quality = HBI_UNSET_QUALITY,
    };
}

bool hbi_likeness_named(const char *name, hbi_likeness *like, hbc_error *error) {
    if (strcasecmp(name, "pillow") == 0)
        *like = HBI_LIKE_PILLOW;
    else if (strcasecmp(name, "torchvision") == 0)
        *like = HBI_LIKE_TORCHVISION;
    else if (strcasecmp(name, "transformers") == 0)
        *like = HBI_LIKE_TRANSFORMERS;
    else
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "it can be like pillow, torchvision or transformers, not '%s'", name);
    return true;
}

hbi_options hbi_options_like(hbi_likeness like) {
    hbi_options options = hbi_default_options();
    if (like == HBI_LIKE_HBIMAGE)
        return options;
    options.filter = like == HBI_LIKE_TORCHVISION ? HBI_FILTER_BILINEAR : HBI_FILTER_BICUBIC;
    options.exact = options.no_rotate = options.rotates_tiff = true;
    options.profile = HBI_PROFILE_IGNORE;
    return options;
}

hbi_options hbi_options_or_default(const hbi_options *options) {
    return options ? *options : hbi_default_options();
}

bool hbi_check_size(const char *what, int64_t width, int64_t height, const hbi_options *options,
                    hbc_error *error) {
    if (width > HBI_MAX_SIDE || height > HBI_MAX_SIDE)
        return hbc_fail(error, HBC_ERROR_DATA,
                        "%s is %" PRId64 " x %" PRId64 ", and no side may be over %d", what, width,
                        height, HBI_MAX_SIDE);
    if (width * height > options->max_pixels)
        return hbc_fail(error, HBC_ERROR_DATA,
                        "%s is %" PRId64 " x %" PRId64 ", over the limit of %" PRId64
                        " pixels (--max-pixels)",
                        what, width, height, options->max_pixels);
    return true;
}

bool hbi_check_memory(const char *what, int64_t bytes, const hbi_options *options,
                      hbc_error *error) {
    const double mebibyte = 1 << 20;
    return bytes <= options->max_memory ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "%s needs %.1f MiB, over the limit of %.1f (--max-memory)", what,
                    (double)bytes / mebibyte, (double)options->max_memory / mebibyte);
}

void hbi_note(hbi_findings *findings, const char *format, ...) {
    if (!findings)
        return;
    char note[sizeof findings->notes], *notes = findings->notes;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    size_t used = strlen(notes);
    if (!strstr(notes, note))
        snprintf(notes + used, sizeof note - used, "%s%.*s", used ? "; " : "", (int)sizeof note,
                 note);
}
