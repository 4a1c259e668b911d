#include "codecs/heif/tiles.h"

static bool refuse(void *state, hbi_decoder *decoder) {
    (void)state;
    return hbc_fail(decoder->error, HBC_ERROR_DATA, "its format cannot be read yet");
}

static void close_nothing(void *state) {
    (void)state;
}

const hbi_tile_codec hbi_av1_codec = {"av01", "av1C", hbi_read_av1_format, 1, refuse, NULL,
                                      close_nothing};
