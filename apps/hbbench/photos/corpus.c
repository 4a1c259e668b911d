#include "benchmark.h"
#include "peers/peers.h"
#include "photos.h"
#include "reference_resize.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    extent size;
    double *samples; /* RGB */
} answer;

struct corpus {
    string_list originals, links;
    char *folder;
    extent box;
    answer *answers;
};

/* `size` may be NULL, for the size that a thumbnail should have. */
static bool work_out_answer(const char *path, extent box, const extent *size, answer *right) {
    hbi_image rgb;
    if (!decode_to_rgb(path, &rgb))
        return false;
    right->size = size ? *size : fit_inside(size_of(&rgb), box);
    right->samples = allocated(
        reference_resize_whole(&rgb, right->size.width, right->size.height, HBI_FILTER_LANCZOS3));
    free(rgb.pixels);
    return true;
}

static bool fill(corpus *photos, const string_list *paths, const char *folder, hbc_error *error) {
    if (mkdir(folder, 0777) != 0)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "%s: %s", folder, strerror(errno));
    for (char **path = paths->items; path && *path; path++) {
        size_t index = photos->links.count;
        if (!work_out_answer(*path, photos->box, NULL, &photos->answers[index]))
            continue;
        list_add(&photos->originals, "%s", *path);
        const char *link = list_add(&photos->links, "%s/%zu.jpg", folder, index);
        if (symlink(*path, link) != 0)
            return hbc_fail(error, HBC_ERROR_SYSTEM, "%s: %s", link, strerror(errno));
    }
    return photos->links.count > 0 || none_decodes(error);
}

corpus *corpus_new(const string_list *photos, extent box, const char *folder, hbc_error *error) {
    corpus *made = allocated(calloc(1, sizeof *made));
    made->folder = formatted("%s", folder);
    made->box = box;
    made->answers = allocated(calloc(photos->count + 1, sizeof *made->answers));
    if (fill(made, photos, folder, error))
        return made;
    corpus_free(made);
    return NULL;
}

static bool save_crop(const char *photo, extent size, int quality, const char *path,
                      hbc_error *error) {
    hbi_image whole;
    if (!decode_photo(photo, &whole))
        return none_decodes(error);
    hbi_image crop = crop_to_rgb(&whole, size);
    free(whole.pixels);
    hbi_options options = hbi_default_options();
    options.quality = quality;
    bool saved = hbi_encode_file(&crop, path, &options, error);
    free(crop.pixels);
    return saved;
}

corpus *corpus_of_crops(const string_list *photos, size_t most, extent size, int quality,
                        const char *folder, hbc_error *error) {
    string_list sound = first_that_decode(photos, most), crops = {0};
    bool saved = sound.count > 0 || none_decodes(error);
    for (size_t i = 0; saved && i < sound.count; i++)
        saved = save_crop(sound.items[i], size, quality,
                          list_add(&crops, "%s/crop-%zu.jpg", folder, i), error);
    char *links = formatted("%s/crops", folder);
    corpus *made =
        saved ? corpus_new(&crops, (extent){THUMBNAIL_SIDE, THUMBNAIL_SIDE}, links, error) : NULL;
    free(links);
    list_free(&crops);
    list_free(&sound);
    return made;
}

bool corpus_save_as_png(const corpus *photos, hbc_error *error) {
    bool done = true;
    for (size_t i = 0; done && i < photos->links.count; i++) {
        const char *link = photos->links.items[i];
        hbi_image rgb;
        if (unlink(link) != 0)
            return hbc_fail(error, HBC_ERROR_SYSTEM, "%s: %s", link, strerror(errno));
        if (!decode_to_rgb(photos->originals.items[i], &rgb))
            return none_decodes(error);
        done = write_with_libpng(&rgb, link, error);
        free(rgb.pixels);
    }
    return done;
}

void corpus_free(corpus *photos) {
    if (!photos)
        return;
    for (size_t i = 0; i < photos->links.count; i++)
        free(photos->answers[i].samples);
    free(photos->answers);
    free(photos->folder);
    list_free(&photos->originals);
    list_free(&photos->links);
    free(photos);
}

const string_list *corpus_links(const corpus *photos) {
    return &photos->links;
}

const string_list *corpus_originals(const corpus *photos) {
    return &photos->originals;
}

const char *corpus_folder(const corpus *photos) {
    return photos->folder;
}

int corpus_side(const corpus *photos) {
    return photos->box.width;
}

extent corpus_thumbnail_size(const corpus *photos, size_t index) {
    return photos->answers[index].size;
}

hbi_image corpus_thumbnail(const corpus *photos, size_t index) {
    return rounded_image(photos->answers[index].samples, photos->answers[index].size, 3);
}

char *corpus_excerpt(const corpus *photos) {
    extent size = corpus_thumbnail_size(photos, 0);
    return excerpt_of_samples(photos->answers[0].samples,
                              &(hbi_image){NULL, size.width, size.height, 3});
}

/* Programs round the shorter side differently, so a pixel more or less gets its own answer. */
bool corpus_score_one(const corpus *photos, size_t index, const hbi_image *thumbnail, double *db,
                      hbc_error *error) {
    const char *original = photos->originals.items[index];
    const answer *usual = &photos->answers[index];
    extent size = size_of(thumbnail);
    int misfit = abs(size.width - usual->size.width) + abs(size.height - usual->size.height);
    answer own = {0};
    if (misfit > 1 || (misfit == 1 && !work_out_answer(original, photos->box, &size, &own)))
        return hbc_fail(error, HBC_ERROR_DATA, "it is %dx%d, not %dx%d", size.width, size.height,
                        usual->size.width, usual->size.height);
    hbi_image rgb = crop_to_rgb(thumbnail, size);
    *db = fmin(reference_psnr(&rgb, misfit ? own.samples : usual->samples), MOST_DB);
    free(rgb.pixels);
    free(own.samples);
    return true;
}

bool corpus_score(const corpus *photos, const char *folder, const char *extension, double *db,
                  hbc_error *error) {
    *db = 0;
    for (size_t i = 0; i < photos->links.count; i++) {
        const char *original = photos->originals.items[i];
        char *path = formatted("%s/%zu.%s", folder, i, extension);
        hbi_image thumbnail = {0};
        hbc_error cause = {0};
        double one = 0;
        bool scored = hbi_decode(&(hbi_input){.path = path}, NULL, &thumbnail, &cause) &&
                      corpus_score_one(photos, i, &thumbnail, &one, &cause);
        hbi_image_free(&thumbnail);
        free(path);
        if (!scored)
            return hbc_fail(error, cause.status, "wrong output for %s: %s", original,
                            cause.message);
        *db += one / (double)photos->links.count;
    }
    return true;
}
