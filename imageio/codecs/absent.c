/* Stands in for each codec that the build left out, because its library's headers were missing or
 * too old. These definitions are weak, so a codec that is built takes their place. */
#include "codecs/codecs.h"

static bool fail_absent(hbi_format format, hbc_error *error) {
    const char *package = format == HBI_FORMAT_GIF ? "libgif-dev"
                          : format == HBI_FORMAT_TIFF
                              ? "libtiff-dev 4.5 or later"
                              : "libaom-dev, libde265-dev and libheif-dev 1.15 or later";
    return hbc_fail(error, HBC_ERROR_SYSTEM,
                    "this build has no %s; install %s, and build it afresh",
                    hbi_format_info_of(format)->name, package);
}

static bool refuse_to_read(hbi_decoder *decoder) {
    return fail_absent(decoder->format, decoder->error);
}

static void close_reader(hbi_decoder *decoder) {
    (void)decoder;
}

static bool refuse_to_write(hbi_encoder *encoder) {
    return fail_absent(encoder->options->format, encoder->error);
}

static void close_writer(hbi_encoder *encoder) {
    (void)encoder;
}

__attribute__((weak)) const hbi_reader hbi_gif_reader = {1, refuse_to_read, .close = close_reader};
__attribute__((weak)) const hbi_reader hbi_heif_reader = {1, refuse_to_read, .close = close_reader};
__attribute__((weak)) const hbi_reader hbi_tiff_reader = {1, refuse_to_read, .close = close_reader};
__attribute__((weak))
const hbi_writer hbi_avif_writer = {HBI_MAX_SIDE, .state_size = 1, .start = refuse_to_write,
                                    .close = close_writer, .usual_quality = HBI_USUAL_QUALITY};
