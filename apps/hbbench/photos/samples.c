#include "samples.h"

#include "peers/peers.h"
#include "reference_image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Aliasing mostly cancels in the mean of a block, while a wrong box, flip or scale does not. */
enum { BLOCK_SIDE = 16, BLOCKS = CROP_SIDE / BLOCK_SIDE, LEAST_BLOCK_DB = 30 };

bool check_draws(const random_draw draws[DRAWS_TO_CHECK], hbc_error *error) {
    /* Each tolerance is four standard errors. */
    const double usual_area = 0.433, area_tolerance = 0.028, flip_tolerance = 0.063;
    double area = 0, flips = 0;
    for (const random_draw *draw = draws; draw < draws + DRAWS_TO_CHECK; draw++) {
        area += (double)draw->width * draw->height / (INPUT_WIDTH * INPUT_HEIGHT) / DRAWS_TO_CHECK;
        flips += (draw->is_flipped ? 1.0 : 0.0) / DRAWS_TO_CHECK;
    }
    return (fabs(area - usual_area) < area_tolerance && fabs(flips - 0.5) < flip_tolerance) ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "wrong draws: boxes of %.0f%% of the picture, not %.0f%%, or %.0f%% flipped",
                    100 * area, 100 * usual_area, 100 * flips);
}

bool open_scored_file(const char *path, scored_file *file, hbc_error *error) {
    hbi_image photo = {0};
    bool done = decode_with_libjpeg(path, &photo, error);
    *file = (scored_file){path, size_of(&photo)};
    free(photo.pixels);
    return done;
}

/* torchvision rounds the longer side down, and the crop's corner to even. */
static crop_plan validation_plan(extent size) {
    int64_t shorter = MIN(size.width, size.height);
    extent resized = {(int)(SHORT_SIDE * (int64_t)size.width / shorter),
                      (int)(SHORT_SIDE * (int64_t)size.height / shorter)};
    return (crop_plan){resized, (int)lrint((resized.width - CROP_SIDE) / 2.0),
                       (int)lrint((resized.height - CROP_SIDE) / 2.0), HBI_FILTER_BILINEAR};
}

static bool lies_inside(const random_draw *draw, extent size) {
    return draw->left >= 0 && draw->width > 0 && draw->width <= size.width - draw->left &&
           draw->top >= 0 && draw->height > 0 && draw->height <= size.height - draw->top;
}

static bool work_out_answer(scored_file *file, const random_draw *draw, hbc_error *error) {
    if (file->exact && (!draw || memcmp(draw, &file->draw, sizeof *draw) == 0))
        return true;
    if (draw && !lies_inside(draw, file->size))
        return hbc_fail(error, HBC_ERROR_DATA, "wrong draws: a box lies outside its picture");
    hbi_image photo = {0};
    if (!decode_with_libjpeg(file->path, &photo, error)) {
        free(photo.pixels);
        return false;
    }
    hbi_image rgb = crop_to_rgb(&photo, file->size), box = rgb;
    crop_plan plan = validation_plan(file->size);
    if (draw) {
        box = (hbi_image){rgb.pixels + draw->top * rgb.stride + (ptrdiff_t)3 * draw->left,
                          draw->width, draw->height, 3, rgb.stride};
        plan = (crop_plan){{CROP_SIDE, CROP_SIDE}, 0, 0, HBI_FILTER_BILINEAR};
        file->draw = *draw;
    }
    free(file->exact);
    file->exact = exact_crop(&box, plan);
    free(rgb.pixels);
    free(photo.pixels);
    return true;
}

/* Every contender resizes in 8 bits, so rounding to them loses nothing. */
static hbi_image levels_of(const sample_tensor *tensor, bool is_flipped) {
    static const double mean[] = {0.485, 0.456, 0.406}, deviation[] = {0.229, 0.224, 0.225};
    hbi_image crop = new_image((extent){CROP_SIDE, CROP_SIDE}, 3);
    uint8_t *next = crop.pixels;
    for (int y = 0; y < CROP_SIDE; y++) {
        for (int x = 0; x < CROP_SIDE; x++) {
            for (int c = 0; c < 3; c++) {
                double value = tensor->planes[c][y][is_flipped ? CROP_SIDE - 1 - x : x];
                *next++ = (uint8_t)lround(255 * fmin(fmax(value * deviation[c] + mean[c], 0), 1));
            }
        }
    }
    return crop;
}

static double psnr_of_blocks(const hbi_image *crop, const double *exact) {
    double errors[BLOCKS][BLOCKS][3] = {0}, squares = 0;
    for (int i = 0; i < 3 * CROP_SIDE * CROP_SIDE; i++) {
        int x = i / 3 % CROP_SIDE, y = i / 3 / CROP_SIDE;
        errors[y / BLOCK_SIDE][x / BLOCK_SIDE][i % 3] +=
            (crop->pixels[i] - exact[i]) / (BLOCK_SIDE * BLOCK_SIDE);
    }
    for (int i = 0; i < 3 * BLOCKS * BLOCKS; i++)
        squares += pow(errors[i / 3 / BLOCKS][i / 3 % BLOCKS][i % 3], 2);
    return 10 * log10(255 * 255 * 3 * BLOCKS * BLOCKS / squares);
}

bool score_tensor(scored_file *file, const random_draw *draw, const sample_tensor *tensor,
                  double *db, hbc_error *error) {
    if (!work_out_answer(file, draw, error))
        return false;
    hbi_image crop = levels_of(tensor, draw && draw->is_flipped);
    *db = fmin(reference_psnr(&crop, file->exact), MOST_DB);
    double block_db = psnr_of_blocks(&crop, file->exact);
    free(crop.pixels);
    return block_db >= LEAST_BLOCK_DB ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "wrong output: a tensor's blocks are %.1f dB from float64, below %d", block_db,
                    LEAST_BLOCK_DB);
}
