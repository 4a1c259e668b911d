/* Works out from a directory's tags what its samples mean, and what the decoder will give. */
#include "codecs/tiff/tiff_codec.h"

static bool refuse(const hbi_tiff_handle *handle, const char *what) {
    return hbc_fail(handle->file->decoder->error, HBC_ERROR_DATA, "TIFF with %s cannot be read",
                    what);
}

static bool check_compression(const hbi_tiff_handle *handle) {
    enum { APERIO_YCBCR = 33003, APERIO_RGB = 33005, JPEG_XL_OF_DNG = 52546 };
    int compression = hbi_tiff_short(handle, TIFFTAG_COMPRESSION);
    if (handle->file->lib.TIFFIsCODECConfigured((uint16_t)compression))
        return true;
    if (compression == COMPRESSION_JP2000 || compression == APERIO_YCBCR ||
        compression == APERIO_RGB)
        return refuse(handle, "JPEG 2000 compression");
    if (compression == COMPRESSION_JXL || compression == JPEG_XL_OF_DNG)
        return refuse(handle, "JPEG XL compression");
    char what[32];
    snprintf(what, sizeof what, "compression %d", compression);
    return refuse(handle, what);
}

/* Colours */

static int photometric_of(const hbi_tiff_handle *handle, const hbi_tiff_layout *layout) {
    uint16_t photometric = 0;
    if (handle->file->lib.TIFFGetField(handle->tiff, TIFFTAG_PHOTOMETRIC, &photometric))
        return photometric;
    if (layout->samples >= 3)
        return PHOTOMETRIC_RGB;
    bool is_inverted = layout->bits == 1 || handle->file->decoder->reading == HBI_READ_AS_PILLOW;
    return is_inverted ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
}

static bool set_model(hbi_tiff_layout *layout, hbi_tiff_model model, int colours) {
    layout->model = model;
    layout->colours = colours;
    return true;
}

static bool leave_to_libtiff(hbi_tiff_layout *layout) {
    *layout = (hbi_tiff_layout){.bits = 8, SAMPLEFORMAT_UINT, .samples = 4, .comes_as_rgba = true};
    return set_model(layout, HBI_TIFF_RGB, 3);
}

static bool find_ycbcr_model(const hbi_tiff_handle *handle, hbi_tiff_layout *layout) {
    int compression = hbi_tiff_short(handle, TIFFTAG_COMPRESSION);
    uint16_t across = 0, down = 0;
    handle->file->lib.TIFFGetFieldDefaulted(handle->tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    if (layout->samples == 1)
        return set_model(layout, HBI_TIFF_GREY, 1);
    if (layout->bits != 8 || layout->samples != 3)
        return refuse(handle, "YCbCr other than three samples of 8 bits");
    if (compression == COMPRESSION_JPEG && !layout->is_planar)
        return set_model(layout, HBI_TIFF_RGB, 3);
    if (handle->file->decoder->reading == HBI_READ_AS_PILLOW && compression == COMPRESSION_NONE &&
        across == 1 && down == 1)
        return set_model(layout, HBI_TIFF_YCBCR, 3);
    return leave_to_libtiff(layout);
}

static bool find_model(const hbi_tiff_handle *handle, hbi_tiff_layout *layout) {
    int photometric = photometric_of(handle, layout);
    /* libtiff calls the picture grey if its palette is missing. */
    if (handle->file->directory.photometric == PHOTOMETRIC_PALETTE)
        photometric = PHOTOMETRIC_PALETTE;
    layout->has_signed_ab = photometric == PHOTOMETRIC_CIELAB;
    switch (photometric) {
    case PHOTOMETRIC_MINISWHITE: return set_model(layout, HBI_TIFF_INVERTED_GREY, 1);
    case PHOTOMETRIC_MASK:
    case PHOTOMETRIC_MINISBLACK: return set_model(layout, HBI_TIFF_GREY, 1);
    case PHOTOMETRIC_PALETTE: return set_model(layout, HBI_TIFF_PALETTE, 1);
    case PHOTOMETRIC_RGB: return set_model(layout, HBI_TIFF_RGB, 3);
    case PHOTOMETRIC_YCBCR: return find_ycbcr_model(handle, layout);
    case PHOTOMETRIC_LOGL:
    case PHOTOMETRIC_LOGLUV: return leave_to_libtiff(layout);
    case PHOTOMETRIC_SEPARATED:
        if (hbi_tiff_short(handle, TIFFTAG_INKSET) != INKSET_CMYK || layout->samples < 4)
            return refuse(handle, "inks other than CMYK");
        return set_model(layout, HBI_TIFF_CMYK, 4);
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
        if (layout->samples < 3 || (layout->bits != 8 && layout->bits != 16) ||
            layout->number_format == SAMPLEFORMAT_IEEEFP)
            return refuse(handle, "Lab other than three integers of 8 or 16 bits");
        return set_model(layout, HBI_TIFF_LAB, 3);
    case PHOTOMETRIC_ITULAB: return refuse(handle, "the Lab of colour faxes");
    default: return refuse(handle, "an unknown colour space");
    }
}

/* Some old programs wrote entries of 8 bits, which Pillow shows as black. */
static bool find_palette(const hbi_tiff_handle *handle, hbi_tiff_layout *layout) {
    hbi_tiff_file *file = handle->file;
    uint16_t **palette = layout->palette;
    if (layout->bits > 16 || layout->number_format != SAMPLEFORMAT_UINT ||
        !file->lib.TIFFGetField(handle->tiff, TIFFTAG_COLORMAP, palette, palette + 1,
                                palette + 2)) {
        hbi_tiff_blame(file, "its palette is missing");
        return hbi_give_up(file->decoder, &file->cause);
    }
    unsigned all_bits = 0;
    for (int i = 0; i < 1 << layout->bits; i++)
        all_bits |= palette[0][i] | palette[1][i] | palette[2][i];
    bool is_narrow = all_bits <= UINT8_MAX && file->decoder->reading != HBI_READ_AS_PILLOW;
    layout->palette_shift = is_narrow ? 0 : 8;
    return true;
}

static bool give_palette(hbi_decoder *decoder, const hbi_tiff_layout *layout) {
    uint8_t entries[256][3];
    size_t count = layout->bits <= 8 ? 1U << layout->bits : 0;
    for (size_t i = 0; i < count; i++)
        for (int c = 0; c < 3; c++)
            entries[i][c] = (uint8_t)(layout->palette[c][i] >> layout->palette_shift);
    return count == 0 ||
           hbi_blob_set(&decoder->metadata.palette, entries, count * 3, decoder->error);
}

/* Numbers */

/* Pillow reads these as numbers, and then clips them at 255. */
static bool is_pillows_deep_grey(const hbi_tiff_layout *layout) {
    bool is_half = layout->bits == 16 && layout->number_format == SAMPLEFORMAT_IEEEFP;
    return layout->model != HBI_TIFF_PALETTE && layout->samples == 1 && !is_half &&
           (layout->bits == 12 || layout->bits == 16 || layout->bits == 32);
}

static void choose_values(hbi_decoder *decoder, hbi_tiff_layout *layout) {
    if (layout->colours != 1 || decoder->reading == HBI_READ_COLOUR_MANAGED)
        return;
    if (decoder->reading == HBI_READ_INDICES) {
        layout->model = HBI_TIFF_VALUES;
    } else if (is_pillows_deep_grey(layout)) {
        layout->model = HBI_TIFF_VALUES;
        hbi_decoder_note(decoder, "its %d-bit grey is clipped at 255, as Pillow does",
                         layout->bits);
    } else if (layout->bits == 8 && layout->number_format == SAMPLEFORMAT_INT) {
        layout->number_format = SAMPLEFORMAT_UINT; /* Pillow takes the bytes as they are */
    }
}

/* Nothing says which signed or 32-bit integer is white, so those serve only as values. */
static bool check_numbers(const hbi_tiff_handle *handle, const hbi_tiff_layout *layout) {
    int bits = layout->bits;
    bool is_word = bits == 8 || bits == 16 || bits == 32 || bits == 64;
    bool are_values = layout->model == HBI_TIFF_VALUES && is_word;
    const char *kind = "complex samples";
    if (layout->number_format == SAMPLEFORMAT_UINT) {
        kind = are_values || (bits >= 1 && bits <= 16) ? NULL : "integers";
    } else if (layout->number_format == SAMPLEFORMAT_INT) {
        kind = are_values || layout->model == HBI_TIFF_LAB ? NULL : "signed integers";
    } else if (layout->number_format == SAMPLEFORMAT_IEEEFP) {
        kind = is_word && bits > 8 ? NULL : "floats";
    }
    if (!kind)
        return true;
    char what[48];
    snprintf(what, sizeof what, "%d-bit %s", bits, kind);
    return refuse(handle, what);
}

/* Extra samples */

/* Returns the index of the alpha sample, or 0 if there is none. */
static int find_alpha(const hbi_tiff_handle *handle, hbi_tiff_layout *layout) {
    /* Old programs wrote alpha without saying so. */
    if (!handle->file->directory.has_extra_samples)
        return layout->samples == layout->colours + 1 && layout->model != HBI_TIFF_CMYK
                   ? layout->colours
                   : 0;
    uint16_t count = 0, *kinds = NULL;
    handle->file->lib.TIFFGetFieldDefaulted(handle->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    for (int i = 0; i < count; i++) {
        int sample = layout->samples - count + i;
        if (kinds[i] != EXTRASAMPLE_UNSPECIFIED && sample >= layout->colours) {
            layout->is_premultiplied = kinds[i] == EXTRASAMPLE_ASSOCALPHA;
            return sample;
        }
    }
    return 0;
}

static void choose_channels(const hbi_tiff_handle *handle, hbi_tiff_layout *layout) {
    hbi_decoder *decoder = handle->file->decoder;
    bool has_extras = !layout->comes_as_rgba && layout->model != HBI_TIFF_VALUES;
    int alpha = has_extras ? find_alpha(handle, layout) : 0;
    layout->channels = layout->colours + (alpha > 0);
    for (int c = 0; c < layout->channels; c++)
        layout->sample_of[c] = c < layout->colours ? c : alpha;
    if (!layout->comes_as_rgba && layout->samples > layout->channels)
        hbi_decoder_note(decoder, "its extra channels are ignored");
    if (alpha && layout->model == HBI_TIFF_CMYK)
        hbi_decoder_note(decoder, "its CMYK has alpha, and is flattened on white");
}

static void describe_rows(hbi_decoder *decoder, const hbi_tiff_layout *layout) {
    bool is_managed = decoder->reading == HBI_READ_COLOUR_MANAGED;
    bool is_grey = layout->colours == 1 && layout->model != HBI_TIFF_PALETTE;
    bool is_mask = decoder->reading == HBI_READ_INDICES && layout->model == HBI_TIFF_VALUES;
    decoder->is_cmyk = layout->model == HBI_TIFF_CMYK;
    bool has_alpha = is_managed && layout->channels > layout->colours && !decoder->is_cmyk;
    decoder->channels = (is_grey ? 1 : 3) + has_alpha;
    /* The resizer takes the fourth of any 16-bit channels for alpha. */
    decoder->is_16_bit = layout->bits > 8 && (is_managed || is_mask) && !decoder->is_cmyk;
}

bool hbi_tiff_find_layout(const hbi_tiff_handle *handle, hbi_tiff_layout *layout) {
    hbi_decoder *decoder = handle->file->decoder;
    int format = hbi_tiff_short(handle, TIFFTAG_SAMPLEFORMAT);
    *layout = (hbi_tiff_layout){
        .bits = hbi_tiff_short(handle, TIFFTAG_BITSPERSAMPLE),
        .number_format = format == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : format,
        .samples = hbi_tiff_short(handle, TIFFTAG_SAMPLESPERPIXEL),
    };
    layout->is_planar = layout->samples > 1 &&
                        hbi_tiff_short(handle, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    if (!check_compression(handle) || !find_model(handle, layout))
        return false;
    if (layout->samples < layout->colours)
        return refuse(handle, "fewer samples than colours");
    bool has_palette = layout->model == HBI_TIFF_PALETTE;
    if (has_palette && !find_palette(handle, layout))
        return false;
    choose_values(decoder, layout);
    if (!check_numbers(handle, layout))
        return false;
    choose_channels(handle, layout);
    describe_rows(decoder, layout);
    return !has_palette || layout->model != HBI_TIFF_VALUES || give_palette(decoder, layout);
}
