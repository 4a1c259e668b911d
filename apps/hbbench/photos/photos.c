#include "photos.h"

#include "hidden_folders.h"
#include "peers/peers.h"
#include "printable.h"

#include <err.h>
#include <errno.h>
#include <fts.h>
#include <math.h>
#include <resolv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

static int by_name(const FTSENT **first, const FTSENT **second) {
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

int64_t file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

double total_size(const string_list *paths) {
    double bytes = 0;
    for (size_t i = 0; i < paths->count; i++)
        bytes += (double)file_size(paths->items[i]);
    return bytes;
}

static int largest_first(const void *first, const void *second) {
    const char *a = *(char *const *)first, *b = *(char *const *)second;
    int64_t excess = file_size(b) - file_size(a);
    return excess == 0 ? strcmp(a, b) : (excess > 0) - (excess < 0);
}

static void leave_out(const char *path, const char *reason) {
    hbc_error notice = {0};
    hbc_fail(&notice, HBC_ERROR_DATA, "leaving out %s: %s", path, reason);
    print_error("hbbench", &notice);
}

static hbi_format format_of(const FTSENT *entry) {
    hbi_format format = HBI_FORMAT_UNKNOWN;
    hbc_error unreadable = {0};
    if (entry->fts_errno != 0)
        leave_out(entry->fts_path, strerror(entry->fts_errno));
    else if (entry->fts_info == FTS_F &&
             !hbi_format_of_input(&(hbi_input){.path = entry->fts_path}, &format, &unreadable))
        leave_out(entry->fts_path, unreadable.message);
    return format;
}

string_list list_pictures(char *folder, bool (*is_wanted)(hbi_format), size_t most) {
    string_list paths = {0};
    FTS *walk = allocated(fts_open((char *[]){folder, NULL}, FTS_LOGICAL, by_name));
    for (FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk)) {
        if (entry->fts_info == FTS_D && entry->fts_level > FTS_ROOTLEVEL &&
            is_hidden_folder(entry->fts_name, entry->fts_namelen)) {
            leave_out(entry->fts_path, "it is hidden");
            fts_set(walk, entry, FTS_SKIP);
        }
        if (!is_wanted(format_of(entry)))
            continue;
        if (paths.count == most) {
            warnx("taking the first %zu photos; --max-photos allows more", most);
            break;
        }
        list_add(&paths, "%s", entry->fts_path);
    }
    fts_close(walk);
    return paths;
}

static bool is_jpeg(hbi_format format) {
    return format == HBI_FORMAT_JPEG;
}

bool find_photos(const char *folder, int most, string_list *photos, hbc_error *error) {
    char *root = realpath(folder, NULL);
    if (!root)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "%s: %s; name a folder with --photos, or run tools/install-peers", folder,
                        strerror(errno));
    *photos = list_pictures(root, is_jpeg, most);
    free(root);
    if (photos->count == 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "there is no JPEG file in %s", folder);
    qsort(photos->items, photos->count, sizeof *photos->items, largest_first);
    return true;
}

bool none_decodes(hbc_error *error) {
    hbc_fail(error, HBC_ERROR_DATA, "none of the photos can be decoded");
    return false;
}

string_list photos_coded_as(const string_list *photos, jpeg_coding coding) {
    string_list chosen = {0};
    for (size_t i = 0; i < photos->count; i++)
        if (is_progressive(photos->items[i]) == (coding == PROGRESSIVE))
            list_add(&chosen, "%s", photos->items[i]);
    return chosen;
}

const char *coding_name(jpeg_coding coding) {
    return coding == PROGRESSIVE ? "progressive" : "baseline";
}

hbi_options options_as_stored(void) {
    hbi_options options = hbi_default_options();
    options.profile = HBI_PROFILE_IGNORE;
    options.no_rotate = true;
    return options;
}

/* libjpeg only warns of most damage, so our own reader says whether the file is sound. */
bool decode_photo(const char *path, hbi_image *photo) {
    hbi_options options = options_as_stored();
    hbc_error cause = {0};
    hbi_image ours = {0};
    bool is_sound = hbi_decode(&(hbi_input){.path = path}, &options, &ours, &cause);
    hbi_image_free(&ours);
    *photo = (hbi_image){0};
    if (is_sound && decode_with_libjpeg(path, photo, &cause))
        return true;
    free(photo->pixels);
    leave_out(path, cause.message);
    return false;
}

bool decode_to_rgb(const char *path, hbi_image *rgb) {
    hbi_image photo;
    if (!decode_photo(path, &photo))
        return false;
    *rgb = photo.channels == 3 ? photo : crop_to_rgb(&photo, size_of(&photo));
    if (photo.channels != 3)
        free(photo.pixels);
    return true;
}

string_list first_that_decode(const string_list *photos, size_t most) {
    string_list sound = {0};
    for (size_t i = 0; i < photos->count && sound.count < most; i++) {
        hbi_image photo;
        if (!decode_photo(photos->items[i], &photo))
            continue;
        list_add(&sound, "%s", photos->items[i]);
        free(photo.pixels);
    }
    return sound;
}

bool decode_largest_photo(const string_list *photos, hbi_image *rgb, hbc_error *error) {
    for (size_t i = 0; i < photos->count; i++)
        if (decode_to_rgb(photos->items[i], rgb))
            return true;
    return none_decodes(error);
}

bool crop_largest_photo(const string_list *photos, extent size, hbi_image *rgb, hbc_error *error) {
    hbi_image photo = {0};
    if (!decode_largest_photo(photos, &photo, error))
        return false;
    *rgb = crop_to_rgb(&photo, size);
    free(photo.pixels);
    return true;
}

extent size_of(const hbi_image *image) {
    return (extent){image->width, image->height};
}

static int fit_side(double side, extent photo, extent box) {
    double fitted = fmin(side * box.width / photo.width, side * box.height / photo.height);
    return (int)fmax(1, round(fmin(side, fitted)));
}

extent fit_inside(extent photo, extent box) {
    return (extent){fit_side(photo.width, photo, box), fit_side(photo.height, photo, box)};
}

hbi_image new_image(extent size, int channels) {
    ptrdiff_t stride = (ptrdiff_t)size.width * channels;
    return (hbi_image){allocated(malloc(stride * size.height)), size.width, size.height, channels,
                       stride};
}

hbi_image rounded_image(const double *samples, extent size, int channels) {
    hbi_image rounded = new_image(size, channels);
    for (ptrdiff_t i = 0; i < rounded.stride * rounded.height; i++)
        rounded.pixels[i] = (uint8_t)lround(samples[i]);
    return rounded;
}

/* Where pixel `index` of a centred stretch of `wanted` falls among `available`. */
static ptrdiff_t source_index(int index, int wanted, int available) {
    ptrdiff_t period = 2 * (ptrdiff_t)available;
    ptrdiff_t phase = (index + (available > wanted ? (available - wanted) / 2 : 0)) % period;
    return phase < available ? phase : period - 1 - phase;
}

hbi_image crop_to_rgb(const hbi_image *photo, extent size) {
    hbi_image crop = new_image(size, 3);
    uint8_t *next = crop.pixels;
    for (int y = 0; y < size.height; y++) {
        const uint8_t *row =
            photo->pixels + source_index(y, size.height, photo->height) * photo->stride;
        for (int x = 0; x < size.width; x++) {
            const uint8_t *pixel =
                row + source_index(x, size.width, photo->width) * photo->channels;
            for (int c = 0; c < 3; c++)
                *next++ = pixel[photo->channels < 3 ? 0 : c];
        }
    }
    return crop;
}

char *excerpt_of(const hbi_image *picture) {
    enum { SIDE = 40 };
    hbi_image middle = *picture;
    middle.width = MIN(picture->width, SIDE);
    middle.height = MIN(picture->height, SIDE);
    middle.pixels += (picture->height - middle.height) / 2 * picture->stride +
                     (picture->width - middle.width) / 2 * picture->channels;
    hbi_options options = hbi_default_options();
    options.format = HBI_FORMAT_PNG;
    char *file = NULL, *text = NULL;
    size_t size = 0;
    FILE *stream = allocated(open_memstream(&file, &size));
    if (hbi_encode_stream(&middle, stream, &options, &(hbc_error){0})) {
        text = allocated(malloc(2 * size));
        b64_ntop((unsigned char *)file, size, text, 2 * size);
    }
    fclose(stream);
    free(file);
    return text;
}

char *excerpt_of_samples(const double *samples, const hbi_image *shape) {
    hbi_image rounded = rounded_image(samples, size_of(shape), shape->channels);
    char *text = excerpt_of(&rounded);
    free(rounded.pixels);
    return text;
}
