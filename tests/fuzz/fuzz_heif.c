/* The boxes of HEIC and AVIF, and the headers of their tiles. A picture that they are said to
 * describe lies within its tiles, all of which can be read. Nothing is decoded. */
#include "codecs/heif/picture.h"
#include "target.h"

/* These stand in for the codecs, which need their libraries. */
const hbi_tile_codec hbi_hevc_codec = {"hvc1", "hvcC", hbi_read_hevc_format};
const hbi_tile_codec hbi_av1_codec = {"av01", "av1C", hbi_read_av1_format};

const hbi_format_info *hbi_format_info_of(hbi_format format) {
    static const hbi_format_info info = {"HEIC"};
    (void)format;
    return &info;
}

static void check_layer(const hbi_layer *layer) {
    assert(layer->size.width <= layer->columns * layer->tile_size.width);
    assert(layer->size.height <= layer->rows * layer->tile_size.height);
    assert(layer->tile_size.width <= layer->format.width);
    assert(layer->tile_size.height <= layer->format.height);
    hbi_blob data = {0};
    for (int i = 0; i < layer->rows * layer->columns; i++) {
        hbi_coded_tile tile;
        hbi_tile_format format;
        assert(hbi_tile_item(layer, i));
        if (hbi_read_tile(layer, hbi_tile_item(layer, i), &data, &tile) &&
            layer->codec->read_format(tile, &format))
            assert(format.width > 0 && format.height > 0 && format.depth <= 12);
    }
    hbi_blob_clear(&data);
}

static bool lies_within(hbc_span span, int side) {
    return span.first >= 0 && span.count > 0 && span.first + span.count <= side;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    hbc_error error = {0};
    hbi_options options = hbi_default_options();
    hbi_decoder decoder = {.options = &options, .error = &error};
    decoder.source =
        hbi_source_open(&(hbi_input){.bytes = size ? bytes : (void *)"", size}, &error);
    hbi_heif_file file;
    hbi_heif_picture picture;
    if (hbi_heif_open(&file, &decoder) &&
        hbi_describe_picture(&file, file.primary, &picture, &error)) {
        assert(lies_within(picture.shown.columns, picture.colour.size.width));
        assert(lies_within(picture.shown.rows, picture.colour.size.height));
        check_layer(&picture.colour);
        if (picture.alpha.item)
            check_layer(&picture.alpha);
    } else {
        assert(error.status == HBC_ERROR_DATA);
    }
    hbi_heif_close(&file);
    hbi_source_close(decoder.source);
    return 0;
}
