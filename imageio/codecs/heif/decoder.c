#include "codecs/codecs.h"

static bool refuse(hbi_decoder *decoder) {
    return hbc_fail(decoder->error, HBC_ERROR_DATA, "its format cannot be read yet");
}

static void close_nothing(hbi_decoder *decoder) {
    (void)decoder;
}

const hbi_reader hbi_heif_reader = {1, refuse, .close = close_nothing};
