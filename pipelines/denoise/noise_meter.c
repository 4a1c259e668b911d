/* Gathers patches from all over a picture as its rows go by. noise_model.c judges them. */
#include "denoise/noise_model.h"
#include "hbcore_device.h"
#include "pictures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* A small picture is covered more densely, since the statistics need this many patches. */
    FEWEST_PATCHES = 512,
    PIXELS_A_PATCH = 384,
    SHORTEST_SIDE = PATCH / 2, /* Mirroring fills the rest of a patch. */
};

/* Patches spread evenly along one side. */
typedef struct {
    int count, offset, places;
} Side;

struct hbi_noise_meter {
    hbi_worker *worker;
    size_t size;
    hbi_image shape;
    Side across, down;
    int next_row;
    bool is_finished;
    bool has_clear_pixel[MOST_PATCHES];
    Readings readings;
    Patch patches[];
};

/* Places */

/* Patches straddle JPEG's blocks where there is room, as most of the denoiser's tiles do. */
static Side side_of(int length, int wanted) {
    int offset = length >= PATCH + JPEG_BLOCK / 2 ? JPEG_BLOCK / 2 : 0;
    int places =
        length >= PATCH ? (length - offset - PATCH) / JPEG_BLOCK + 1 : length >= SHORTEST_SIDE;
    return (Side){MIN(wanted, places), offset, places};
}

static int start_of(Side side, int index) {
    int64_t place = (2 * (int64_t)index + 1) * side.places / (2 * (int64_t)side.count);
    return side.offset + JPEG_BLOCK * (int)place;
}

static void spread_patches(const hbi_image *shape, Side *across, Side *down) {
    double pixels = (double)shape->width * shape->height;
    double wanted = fmin(fmax(pixels / PIXELS_A_PATCH, FEWEST_PATCHES), MOST_PATCHES);
    *down = side_of(shape->height, (int)fmin(ceil(sqrt(wanted / pixels) * shape->height), wanted));
    *across = side_of(shape->width, (int)wanted / MAX(down->count, 1));
    *down = side_of(shape->height, across->count ? (int)wanted / across->count : 0);
}

hbi_noise_meter *hbi_noise_meter_new(hbi_worker *worker, const hbi_image *shape, hbc_error *error) {
    if (shape->width < 1 || shape->height < 1 || shape->channels < 1 ||
        shape->channels > MOST_CHANNELS) {
        hbc_fail(error, HBC_ERROR_ARGUMENT, "cannot measure noise in %dx%d pixels of %d channels",
                 shape->width, shape->height, shape->channels);
        return NULL;
    }
    Side across, down;
    spread_patches(shape, &across, &down);
    size_t size = sizeof(hbi_noise_meter) + sizeof(Patch) * across.count * down.count;
    hbi_noise_meter *meter = new_scratch(worker, size, error);
    if (meter)
        *meter = (hbi_noise_meter){worker, size, *shape, across, down};
    return meter;
}

void hbi_noise_meter_free(hbi_noise_meter *meter) {
    if (meter)
        free_scratch(meter->worker, meter, meter->size);
}

/* Gathering */

static void widen(const uint8_t *restrict from, int count, uint16_t *restrict to) {
    for (int i = 0; i < count; i++)
        to[i] = from[i] * 257;
}

/* Gives a patch's row from the pixels that start at `from`. Returns whether any is clear. */
static bool copy_pixels(const hbi_image *shape, const uint8_t *from, uint16_t to[PATCH * 3]) {
    int channels = shape->channels, width = MIN(shape->width, PATCH);
    if (channels == 3 && !shape->is_16_bit && width == PATCH) {
        widen(from, PATCH * 3, to);
        return false;
    }
    uint16_t wide[PATCH * MOST_CHANNELS] = {0};
    const uint16_t *row = shape->is_16_bit ? (const uint16_t *)from : wide;
    if (!shape->is_16_bit)
        widen(from, width * channels, wide);
    bool has_clear_pixel = false;
    for (int x = 0; x < PATCH; x++) {
        const uint16_t *pixel = &row[channels * (x < width ? x : 2 * width - 1 - x)];
        for (int k = 0; k < 3; k++)
            *to++ = pixel[channels < 3 ? 0 : k];
        has_clear_pixel |= channels % 2 == 0 && pixel[channels - 1] == 0;
    }
    return has_clear_pixel;
}

/* `rows` start at row `first` of the picture. A band is one row of patches. */
static void copy_into_band(hbi_noise_meter *meter, int band, const hbi_image *rows, int first) {
    int top = start_of(meter->down, band);
    int from = MAX(top, first), end = MIN(top + PATCH, first + rows->height);
    size_t pixel_size = hbi_row_size(&meter->shape) / meter->shape.width;
    for (int i = 0; from < end && i < meter->across.count; i++) {
        int index = band * meter->across.count + i;
        size_t left = start_of(meter->across, i) * pixel_size;
        for (int y = from; y < end; y++)
            meter->has_clear_pixel[index] |=
                copy_pixels(&meter->shape, hbi_row(rows, y - first) + left,
                            meter->patches[index].rows[y - top]);
    }
}

void hbi_noise_meter_add(hbi_noise_meter *meter, const hbi_image *rows) {
    for (int band = 0; band < meter->down.count; band++)
        copy_into_band(meter, band, rows, meter->next_row);
    meter->next_row += rows->height;
}

static bool download_bands(hbi_noise_meter *meter, hbc_device *device, const hbi_image *image,
                           const hbi_image *rows, hbc_error *error) {
    bool done = true;
    for (int band = 0; done && band < meter->down.count; band++) {
        int top = start_of(meter->down, band);
        for (int y = 0; done && y < MIN(PATCH, image->height); y++)
            done = hbc_device_download(device, hbi_row(rows, y), hbi_row(image, top + y),
                                       hbi_row_size(image), NULL, error);
        if (done)
            copy_into_band(meter, band, rows, top);
    }
    meter->next_row = image->height;
    return done;
}

/* Only the rows that have patches are copied to the host. */
static bool add_from_device(hbi_noise_meter *meter, const hbi_image *image, hbc_error *error) {
    size_t size = MIN(PATCH, image->height) * hbi_row_size(image);
    hbi_image rows = {new_scratch(meter->worker, size, error), .height = MIN(PATCH, image->height),
                      .stride = (ptrdiff_t)hbi_row_size(image)};
    hbc_device *device = rows.pixels ? hbc_device_open(error) : NULL;
    bool done = device && download_bands(meter, device, image, &rows, error);
    if (device)
        hbc_device_close(device);
    free_scratch(meter->worker, rows.pixels, size);
    return done;
}

/* Judging */

static void mirror_missing_rows(Patch *patch, int height) {
    for (int y = height; y < PATCH; y++)
        memcpy(patch->rows[y], patch->rows[2 * height - 1 - y], sizeof patch->rows[y]);
}

/* Moves them to the front, and returns their number. */
static int keep_visible_patches(hbi_noise_meter *meter) {
    int count = 0;
    for (int i = 0; i < meter->across.count * meter->down.count; i++) {
        mirror_missing_rows(&meter->patches[i], meter->shape.height);
        if (!meter->has_clear_pixel[i] && count++ != i)
            meter->patches[count - 1] = meter->patches[i];
    }
    return count;
}

bool hbi_noise_meter_finish(hbi_noise_meter *meter, hbi_noise *noise, hbc_error *error) {
    if (meter->is_finished) /* Its patches have been moved. */
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the noise meter has finished already");
    if (meter->next_row != meter->shape.height)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the noise meter has had %d rows of %d",
                        meter->next_row, meter->shape.height);
    meter->is_finished = true;
    double covered = (double)meter->across.count * meter->down.count * PATCH * PATCH;
    meter->readings.overlap = (float)fmax(covered / meter->shape.width / meter->shape.height, 1);
    int count = keep_visible_patches(meter);
    return read_patches(meter->worker, meter->patches, count, &meter->readings, error) &&
           model_noise(meter->worker, &meter->readings, noise, error);
}

bool hbi_measure_noise(hbi_worker *worker, const hbi_image *image, hbi_noise *noise,
                       hbc_error *error) {
    hbi_noise_meter *meter = hbi_noise_meter_new(worker, image, error);
    bool done = meter && check_stride(image, "input", error);
    if (done && image->on_device)
        done = add_from_device(meter, image, error);
    else if (done)
        hbi_noise_meter_add(meter, image);
    done = done && hbi_noise_meter_finish(meter, noise, error);
    hbi_noise_meter_free(meter);
    return done;
}
