/* Reads HEIC and AVIF. The boxes are read here, and each tile goes to the library for its coding.
 *
 * libheif could do both, but the releases in Debian 12 and Ubuntu 24.04 refuse photos from iOS 18,
 * over the references of their gain maps. Its 1.15 also gives no way to decode a grid in parts, or
 * to learn the orientation without having the whole picture turned. */
#include "codecs/heif/picture.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct {
    hbi_heif_file file;
    hbi_heif_picture picture;
    hbi_band_reader colour, alpha;
    hbi_colouring *colouring;
    int rows_read;
} heif_state;

static void take_sides(hbi_decoder *decoder, const hbi_heif_picture *picture) {
    decoder->width = (int)picture->shown.columns.count;
    decoder->height = (int)picture->shown.rows.count;
}

static int channels_of(const hbi_heif_picture *picture) {
    return picture->colour.format.plane_count + (picture->alpha.item != NULL);
}

static bool open_heif(hbi_decoder *decoder) {
    heif_state *state = decoder->state;
    hbi_heif_picture *picture = &state->picture;
    if (!hbi_heif_open(&state->file, decoder) ||
        !hbi_describe_picture(&state->file, state->file.primary, picture, decoder->error))
        return false;
    bool is_managed = decoder->reading == HBI_READ_COLOUR_MANAGED;
    take_sides(decoder, picture);
    decoder->channels = channels_of(picture);
    decoder->is_16_bit = is_managed && picture->colour.format.depth > 8;
    return hbi_take_heif_metadata(picture);
}

static bool is_truncated(const hbi_heif_picture *picture) {
    return picture->colour.is_truncated || picture->alpha.is_truncated;
}

static bool check_ending(hbi_decoder *decoder, const heif_state *state) {
    hbc_error cause = {0};
    if (is_truncated(&state->picture)) {
        hbc_fail(&cause, HBC_ERROR_DATA, HBI_TRUNCATED);
        return hbi_salvage(decoder, &cause);
    }
    if (state->file.is_cut_short)
        hbi_decoder_note(decoder, HBI_ODD_ENDING);
    return true;
}

static bool start_heif(hbi_decoder *decoder) {
    heif_state *state = decoder->state;
    const hbi_heif_picture *picture = &state->picture;
    int64_t bytes = hbi_band_memory(&picture->colour) + hbi_band_memory(&picture->alpha);
    const char *what = decoder->format == HBI_FORMAT_AVIF ? "reading AVIF" : "reading HEIC";
    if (!hbi_check_memory(what, bytes, decoder->options, decoder->error) ||
        !check_ending(decoder, state) || !hbi_open_bands(&state->colour, &picture->colour) ||
        (picture->alpha.item && !hbi_open_bands(&state->alpha, &picture->alpha)))
        return false;
    hbi_image shape = hbi_decoder_shape(decoder);
    state->colouring = hbi_new_colouring(picture, &shape, decoder->reading == HBI_READ_AS_PILLOW);
    return state->colouring || hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
}

/* Where chroma has half the rows, the next nearest is above an even row and below an odd one. */
static bool find_colour_rows(hbi_band_reader *reader, int y, hbi_plane_rows *rows) {
    const hbi_layer *layer = reader->layer;
    int shift = layer->format.shift_y;
    int neighbour = MAX(0, MIN(y + (y % 2 ? shift : -shift), layer->size.height - 1));
    if (!hbi_reach_row(reader, MAX(y, neighbour)))
        return false;
    rows->luma = hbi_band_row(reader, 0, y);
    for (int p = 1; p < layer->format.plane_count; p++) {
        rows->near[p - 1] = hbi_band_row(reader, p, y >> shift);
        rows->far[p - 1] = hbi_band_row(reader, p, neighbour >> shift);
    }
    return true;
}

static bool find_alpha_row(heif_state *state, int y, hbi_plane_rows *rows) {
    const hbi_heif_picture *picture = &state->picture;
    int own = (int)((int64_t)y * picture->alpha.size.height / picture->colour.size.height);
    if (!hbi_reach_row(&state->alpha, own))
        return false;
    rows->alpha = hbi_band_row(&state->alpha, 0, own);
    return true;
}

static bool read_heif(hbi_decoder *decoder, const hbi_image *rows) {
    heif_state *state = decoder->state;
    for (int i = 0; i < rows->height; i++) {
        int y = (int)state->picture.shown.rows.first + state->rows_read++;
        hbi_plane_rows planes = {0};
        if (!find_colour_rows(&state->colour, y, &planes) ||
            (state->picture.alpha.item && !find_alpha_row(state, y, &planes)))
            return false;
        hbi_colour_row(state->colouring, &planes, hbi_row(rows, i));
    }
    return true;
}

static void close_heif(hbi_decoder *decoder) {
    heif_state *state = decoder->state;
    free(state->colouring);
    hbi_close_bands(&state->colour);
    hbi_close_bands(&state->alpha);
    hbi_heif_close(&state->file);
}

/* Previews */

/* Writers round a preview's side down to an even number, so it may be nearly 2 pixels out. */
static bool has_shape_of(hbi_rectangle preview, hbi_rectangle whole) {
    int64_t skew =
        preview.columns.count * whole.rows.count - preview.rows.count * whole.columns.count;
    return llabs(skew) < 2 * MAX(whole.rows.count, whole.columns.count);
}

static bool agrees_with(int own_code, int code) {
    return own_code == code || own_code == HBI_UNSPECIFIED_CODE;
}

/* Its pixels will be converted as the picture's would. */
static bool has_colour_of(const hbi_heif_picture *preview, const hbi_heif_picture *whole) {
    if (preview->profile.left > 0)
        return hbi_fields_equal(preview->profile, whole->profile);
    return agrees_with(preview->codes.primaries, whole->codes.primaries) &&
           agrees_with(preview->codes.transfer, whole->codes.transfer);
}

static bool can_stand_in(const hbi_heif_picture *preview, const hbi_heif_picture *whole) {
    return !is_truncated(preview) && preview->orientation == whole->orientation &&
           channels_of(preview) == channels_of(whole) &&
           has_shape_of(preview->shown, whole->shown) && has_colour_of(preview, whole);
}

/* It takes the smallest that will do. A truncated picture is left to be reported. */
static void choose_preview(hbi_decoder *decoder, hbi_size least) {
    enum { MOST_TRIED = 8 };
    heif_state *state = decoder->state;
    const hbi_heif_picture whole = state->picture;
    hbi_fields rest = state->file.references;
    for (int i = 0; i < MOST_TRIED && !is_truncated(&whole); i++) {
        hbi_heif_item *item =
            hbi_heif_next_referrer(&state->file, &rest, "thmb", whole.colour.item);
        hbi_heif_picture preview;
        if (item && hbi_describe_picture(&state->file, item, &preview, &(hbc_error){0}) &&
            can_stand_in(&preview, &whole) && preview.shown.columns.count < decoder->width &&
            preview.shown.columns.count >= least.width &&
            preview.shown.rows.count >= least.height) {
            state->picture = preview;
            take_sides(decoder, &preview);
        }
    }
}

const hbi_reader hbi_heif_reader = {sizeof(heif_state),  open_heif,
                                    start_heif,          read_heif,
                                    .close = close_heif, .choose_preview = choose_preview};
