/* Reads TIFF and BigTIFF through libtiff, holding one strip or one row of tiles at a time. */
#include "codecs/tiff/tiff_codec.h"

#include <sys/param.h>

typedef struct {
    hbi_tiff_file file;
    hbi_tiff_levels levels;
    hbi_tiff_handle handle, level_handle;
    hbi_tiff_layout layout;
    hbi_tiff_blocks blocks;
    hbi_tiff_samples samples;
    int next_row;
} tiff_state;

/* Opening */

static bool choose_picture(hbi_tiff_file *file, hbi_tiff_levels *levels) {
    hbi_decoder *decoder = file->decoder;
    const hbi_tiff_directory *directory = &file->directory;
    file->size = hbi_source_size(decoder->source, decoder->error);
    if (file->size < 0 || !hbi_tiff_choose_directory(decoder, file->size, &file->directory, levels))
        return false;
    if (directory->width == 0 || directory->height == 0)
        return hbc_fail(decoder->error, HBC_ERROR_DATA, "corrupt TIFF: it states no size");
    return hbi_check_size("the picture", directory->width, directory->height, decoder->options,
                          decoder->error);
}

/* Of two entries for one tag, libtiff may have taken the other. */
static bool has_size(const hbi_tiff_handle *handle, hbi_size size) {
    uint32_t width = 0, height = 0;
    handle->file->lib.TIFFGetField(handle->tiff, TIFFTAG_IMAGEWIDTH, &width);
    handle->file->lib.TIFFGetField(handle->tiff, TIFFTAG_IMAGELENGTH, &height);
    return width == (uint32_t)size.width && height == (uint32_t)size.height;
}

static bool take_size(const hbi_tiff_handle *handle) {
    hbi_decoder *decoder = handle->file->decoder;
    decoder->width = (int)handle->file->directory.width;
    decoder->height = (int)handle->file->directory.height;
    return has_size(handle, (hbi_size){decoder->width, decoder->height}) ||
           hbc_fail(decoder->error, HBC_ERROR_DATA, "corrupt TIFF: it states two sizes");
}

static hbi_resolution resolution_of(const hbi_tiff_handle *handle) {
    float x = 0, y = 0;
    handle->file->lib.TIFFGetField(handle->tiff, TIFFTAG_XRESOLUTION, &x);
    handle->file->lib.TIFFGetField(handle->tiff, TIFFTAG_YRESOLUTION, &y);
    int unit = hbi_tiff_short(handle, TIFFTAG_RESOLUTIONUNIT);
    return hbi_resolution_from(
        x, y, unit == RESUNIT_CENTIMETER ? HBI_CENTIMETRES_AN_INCH : unit != RESUNIT_NONE);
}

/* Lab comes out as sRGB, so a profile would not describe it. */
static bool take_tags(const hbi_tiff_handle *handle, const hbi_tiff_layout *layout) {
    const hbi_libtiff *lib = &handle->file->lib;
    hbi_decoder *decoder = handle->file->decoder;
    uint16_t orientation = 0;
    lib->TIFFGetField(handle->tiff, TIFFTAG_ORIENTATION, &orientation);
    decoder->own_orientation = orientation;
    decoder->resolution = resolution_of(handle);
    uint32_t size = 0;
    const uint8_t *profile = NULL;
    return layout->model == HBI_TIFF_LAB ||
           !lib->TIFFGetField(handle->tiff, TIFFTAG_ICCPROFILE, &size, &profile) ||
           hbi_take_metadata(decoder, HBI_PROFILE, profile, size, decoder->error);
}

static bool open_tiff(hbi_decoder *decoder) {
    tiff_state *state = decoder->state;
    hbi_tiff_file *file = &state->file;
    file->decoder = decoder;
    if (!choose_picture(file, &state->levels) || !hbi_tiff_load_library(file))
        return false;
    if (!hbi_tiff_open_handle(file, file->directory.place, &state->handle))
        return hbi_give_up(decoder, &file->cause);
    if (file->has_met_end)
        hbi_decoder_note(decoder, "some of its tags are cut short, and are ignored");
    /* Any tag may hold layers, pages or map coordinates, and no output has a place for them. */
    hbi_record_loss(decoder, "its TIFF tags");
    return take_size(&state->handle) && hbi_tiff_find_layout(&state->handle, &state->layout) &&
           hbi_tiff_plan_blocks(&state->blocks, &state->handle, &state->layout, decoder->error) &&
           take_tags(&state->handle, &state->layout) &&
           hbi_take_tiff_metadata(decoder, (uint64_t)file->directory.described_at);
}

/* Changing to a smaller copy */

static bool are_coded_alike(const hbi_tiff_handle *a, const hbi_tiff_handle *b) {
    static const uint32_t tags[] = {TIFFTAG_BITSPERSAMPLE, TIFFTAG_COMPRESSION,
                                    TIFFTAG_PHOTOMETRIC,   TIFFTAG_PLANARCONFIG,
                                    TIFFTAG_SAMPLEFORMAT,  TIFFTAG_SAMPLESPERPIXEL};
    for (size_t i = 0; i < HBC_COUNT(tags); i++)
        if (hbi_tiff_short(a, tags[i]) != hbi_tiff_short(b, tags[i]))
            return false;
    return true;
}

/* The level shares the picture's layout. Any fault in it leaves the picture itself to be read. */
static void try_level(tiff_state *state, int64_t place, hbi_size size) {
    hbi_decoder *decoder = state->file.decoder;
    hbi_tiff_handle *level = &state->level_handle;
    hbi_size whole = {decoder->width, decoder->height};
    hbi_tiff_blocks blocks;
    decoder->width = size.width;
    decoder->height = size.height;
    if (hbi_tiff_open_handle(&state->file, place, level) && has_size(level, size) &&
        are_coded_alike(level, &state->handle) &&
        hbi_tiff_plan_blocks(&blocks, level, &state->layout, &(hbc_error){0})) {
        state->blocks = blocks;
        return;
    }
    decoder->width = whole.width;
    decoder->height = whole.height;
}

/* A level may have a palette of its own. */
static void choose_level(hbi_decoder *decoder, hbi_size least) {
    tiff_state *state = decoder->state;
    hbi_size best = {decoder->width, decoder->height};
    int64_t place = 0;
    for (size_t i = 0; i < state->levels.count; i++) {
        hbi_size size = state->levels.items[i].size;
        if (size.width >= least.width && size.height >= least.height && size.width < best.width) {
            best = size;
            place = state->levels.items[i].place;
        }
    }
    if (place > 0 && state->layout.model != HBI_TIFF_PALETTE)
        try_level(state, place, best);
}

/* Reading */

static bool start_tiff(hbi_decoder *decoder) {
    tiff_state *state = decoder->state;
    return hbi_tiff_start_blocks(&state->blocks) &&
           hbi_tiff_start_samples(&state->samples, decoder, &state->layout);
}

static void give_row(hbi_decoder *decoder, hbi_image row) {
    tiff_state *state = decoder->state;
    const hbi_tiff_blocks *blocks = &state->blocks;
    for (int64_t block = 0; block < blocks->across; block++) {
        const uint8_t *planes[HBI_TIFF_MOST_CHANNELS];
        row.width = (int)MIN(blocks->block_width, decoder->width - block * blocks->block_width);
        hbi_tiff_find_row(blocks, block, state->next_row, planes);
        if (blocks->is_lost[block])
            hbi_fill_lost_rows(decoder, &row, 0);
        else
            hbi_tiff_convert(&state->samples, planes, row.width, row.pixels);
        row.pixels += hbi_row_size(&row);
    }
}

static bool read_tiff(hbi_decoder *decoder, const hbi_image *rows) {
    tiff_state *state = decoder->state;
    for (int y = 0; y < rows->height; y++, state->next_row++) {
        if (state->next_row == state->blocks.end_row && !hbi_tiff_next_band(&state->blocks))
            return false;
        give_row(decoder, hbi_rows(rows, y, 1));
    }
    return true;
}

static bool finish_tiff(hbi_decoder *decoder) {
    tiff_state *state = decoder->state;
    return hbi_tiff_check_values(&state->samples);
}

static void close_tiff(hbi_decoder *decoder) {
    tiff_state *state = decoder->state;
    hbi_tiff_release_samples(&state->samples);
    hbi_tiff_release_blocks(&state->blocks);
    hbi_tiff_close_handle(&state->level_handle);
    hbi_tiff_close_handle(&state->handle);
}

const hbi_reader hbi_tiff_reader = {sizeof(tiff_state),
                                    open_tiff,
                                    start_tiff,
                                    read_tiff,
                                    finish_tiff,
                                    close_tiff,
                                    .choose_preview = choose_level};
