#include "benchmark.h"
#include "peers/peers.h"
#include "photos.h"
#include "reference_noise.h"
#include "reference_resize.h"

#include <math.h>
#include <stdlib.h>

const input_coding imagenet_codings[2] = {{96, "4:4:4"}, {85, "4:2:0"}};

/* Each input is a window of the shrunken photo, a little further along its diagonal. */
static bool write_windows(const hbi_image *photo, int quality, double grain, const char *folder,
                          string_list *inputs, hbc_error *error) {
    enum { SHIFT = 3, MARGIN = SHIFT * INPUTS_PER_PHOTO };
    hbi_image shrunk = new_image((extent){INPUT_WIDTH + MARGIN, INPUT_HEIGHT + MARGIN}, 3);
    hbi_options options = hbi_default_options();
    options.quality = quality;
    hbi_context *context = hbi_context_open(NULL, error);
    hbi_resizer *resizer = context ? hbi_resizer_new(context, 1, error) : NULL;
    bool done = resizer && hbi_resize(resizer, photo, &shrunk, HBI_FILTER_LANCZOS3, error);
    if (done && grain > 0)
        add_gaussian_noise(&shrunk, grain, (uint16_t)inputs->count);
    for (int i = 0; done && i < INPUTS_PER_PHOTO; i++) {
        hbi_image window = {shrunk.pixels + SHIFT * i * (shrunk.stride + 3), INPUT_WIDTH,
                            INPUT_HEIGHT, 3, shrunk.stride};
        done = hbi_encode_file(&window, list_add(inputs, "%s/%zu.jpg", folder, inputs->count),
                               &options, error);
    }
    hbi_resizer_free(resizer);
    hbi_context_close(context);
    free(shrunk.pixels);
    return done;
}

bool make_crop_inputs(const string_list *photos, int quality, double grain, const char *folder,
                      string_list *inputs, hbc_error *error) {
    bool done = true;
    for (size_t i = 0; done && i < photos->count; i++) {
        hbi_image photo;
        if (decode_to_rgb(photos->items[i], &photo)) {
            done = write_windows(&photo, quality, grain, folder, inputs, error);
            free(photo.pixels);
        }
    }
    return done && (inputs->count > 0 || none_decodes(error));
}

static hbi_axis cropped_axis(int length, int resized, int first) {
    double step = (double)length / resized;
    return (hbi_axis){length, CROP_SIDE, first * step, (first + CROP_SIDE) * step};
}

double *exact_crop(const hbi_image *rgb, crop_plan plan) {
    hbi_resize_plan resize = {cropped_axis(rgb->width, plan.resized.width, plan.left),
                              cropped_axis(rgb->height, plan.resized.height, plan.top), 3,
                              plan.filter};
    return allocated(reference_resize(rgb, &resize));
}

bool score_crop(const char *input, const hbi_image *crop, crop_plan plan, double *db,
                hbc_error *error) {
    if (crop->width != CROP_SIDE || crop->height != CROP_SIDE || crop->channels != 3)
        return hbc_fail(error, HBC_ERROR_DATA, "wrong output: %dx%d with %d channels", crop->width,
                        crop->height, crop->channels);
    hbi_image in = {0};
    bool done = decode_with_libjpeg(input, &in, error);
    if (done) {
        double *exact = exact_crop(&in, plan);
        *db = fmin(reference_psnr(crop, exact), MOST_DB);
        free(exact);
    }
    free(in.pixels);
    return done;
}

static bool score_file(const char *input, const char *output, crop_plan plan, double *db,
                       hbc_error *error) {
    hbi_image crop = {0};
    bool done = hbi_decode(&(hbi_input){output}, NULL, &crop, error) &&
                score_crop(input, &crop, plan, db, error);
    hbi_image_free(&crop);
    return done;
}

bool score_crops(const string_list *inputs, const char *folder, const char *extension,
                 crop_plan plan, double *db, hbc_error *error) {
    bool done = true;
    *db = 0;
    for (size_t i = 0; done && i < inputs->count; i++) {
        char *output = formatted("%s/%zu.%s", folder, i, extension);
        double one = 0;
        if (file_size(output) == 0)
            done =
                hbc_fail(error, HBC_ERROR_DATA, "wrong output: there is no %zu.%s", i, extension);
        else if (i % INPUTS_PER_PHOTO == 0)
            done = score_file(inputs->items[i], output, plan, &one, error);
        *db += one * INPUTS_PER_PHOTO / (double)inputs->count;
        free(output);
    }
    return done;
}
