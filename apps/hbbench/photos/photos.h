/* The real pictures that the suites work on, and the right answers for them. */
#ifndef HBBENCH_PHOTOS_H
#define HBBENCH_PHOTOS_H

#include "allocation.h"
#include "arguments.h"
#include "hbimage.h"

/* photos.c */

/* The first `most` files below a folder, by name, of the wanted formats. Release the list. */
string_list list_pictures(char *folder, bool (*is_wanted)(hbi_format), size_t most);
/* The first `most` JPEG files below a folder, by name, then put with the largest file first.
 * Fails if there is none. */
bool find_photos(const char *folder, int most, string_list *photos, hbc_error *error);

/* The two are never timed together, since they take quite different work. */
typedef enum { BASELINE, PROGRESSIVE, JPEG_CODINGS } jpeg_coding;

/* Release the list. Any sequential file counts as baseline. */
string_list photos_coded_as(const string_list *photos, jpeg_coding coding);
const char *coding_name(jpeg_coding coding);

/* Every contender takes a photo as it is stored, with no profile or orientation applied. */
hbi_options options_as_stored(void);
/* Gives libjpeg's own pixels, in grey or RGB, so that hbimage is never compared with itself. Says
 * on standard error why a photo that does not decode is left out. Release the pixels with free().
 */
bool decode_photo(const char *path, hbi_image *photo);
bool decode_to_rgb(const char *path, hbi_image *rgb);
/* Gives the paths of no more than `most` photos. Release the list. */
string_list first_that_decode(const string_list *photos, size_t most);
/* Does as decode_to_rgb for the largest file that decodes. */
bool decode_largest_photo(const string_list *photos, hbi_image *rgb, hbc_error *error);
/* Gives that photo at another size, by crop_to_rgb. */
bool crop_largest_photo(const string_list *photos, extent size, hbi_image *rgb, hbc_error *error);
/* Fails, saying that no photo can be decoded. */
bool none_decodes(hbc_error *error);

/* Gives 0 for a file that is not there. */
int64_t file_size(const char *path);
double total_size(const string_list *paths);

extent size_of(const hbi_image *image);
/* The size at which a photo fits inside a box, without being enlarged. */
extent fit_inside(extent photo, extent box);

/* It is dense. Release the pixels with free(). */
hbi_image new_image(extent size, int channels);
/* The same, from dense samples. */
hbi_image rounded_image(const double *samples, extent size, int channels);
/* The middle of a photo, at its own scale, mirrored at the edges if it is too small. */
hbi_image crop_to_rgb(const hbi_image *photo, extent size);

/* An excerpt is the middle of a picture, as a PNG in base64, for the report to show. Release it
 * with free(). */
char *excerpt_of(const hbi_image *picture);
/* The samples are dense, and have the size and channels of `shape`. */
char *excerpt_of_samples(const double *samples, const hbi_image *shape);

/* corpus.c holds photos to make thumbnails of. The right answers are float64 Lanczos of their full
 * decodes. */

enum { THUMBNAIL_SIDE = 256, THUMBNAIL_QUALITY = 85 };

typedef struct corpus corpus;

/* Links the photos that decode into a new folder, as 0.jpg, 1.jpg and so on, so that no two
 * thumbnails share a name and no program takes part of a name for an option. The thumbnails are to
 * fit inside `box`. */
corpus *corpus_new(const string_list *photos, extent box, const char *folder, hbc_error *error);
/* Brings no more than `most` photos to one size by crop_to_rgb, and saves them as JPEG in a folder
 * that exists. The corpus is of those files, for thumbnails of THUMBNAIL_SIDE. */
corpus *corpus_of_crops(const string_list *photos, size_t most, extent size, int quality,
                        const char *folder, hbc_error *error);
/* Replaces each link with a PNG of its photo, under the same name. */
bool corpus_save_as_png(const corpus *photos, hbc_error *error);
void corpus_free(corpus *photos);
const string_list *corpus_links(const corpus *photos);
const string_list *corpus_originals(const corpus *photos);

const char *corpus_folder(const corpus *photos);
/* The width of the box. */
int corpus_side(const corpus *photos);
extent corpus_thumbnail_size(const corpus *photos, size_t index);
/* A right answer, rounded to 8 bits. Release the pixels with free(). */
hbi_image corpus_thumbnail(const corpus *photos, size_t index);
/* Shows the first right answer. */
char *corpus_excerpt(const corpus *photos);

bool corpus_score_one(const corpus *photos, size_t index, const hbi_image *thumbnail, double *db,
                      hbc_error *error);
/* The mean quality of the thumbnails in `folder`. Fails if one is missing or of a wrong size. */
bool corpus_score(const corpus *photos, const char *folder, const char *extension, double *db,
                  hbc_error *error);

/* crop_inputs.c makes small JPEG files like those of a training set, and judges their crops. */

enum { INPUT_WIDTH = 500, INPUT_HEIGHT = 375, INPUTS_PER_PHOTO = 20, CROP_SIDE = 224 };

/* The whole picture is resized to `resized`, and the crop starts at `left`, `top`. */
typedef struct {
    extent resized;
    int left, top;
    hbi_filter filter;
} crop_plan;

/* That of torchvision's Resize(256) and CenterCrop(224). */
#define TORCHVISION_CROP                                                                           \
    { {341, 256}, 58, 16, HBI_FILTER_BILINEAR }

typedef struct {
    int quality;
    const char *subsampling; /* which follows from the quality */
} input_coding;

/* Most of ImageNet's files are coded in the first way, and most of the rest are 4:2:0. */
extern const input_coding imagenet_codings[2];

/* Writes 0.jpg, 1.jpg and so on, all different, into a folder that exists. Their colour is 4:2:0
 * below a quality of 90, and otherwise 4:4:4. `grain` is the sigma of added noise, or 0. */
bool make_crop_inputs(const string_list *photos, int quality, double grain, const char *folder,
                      string_list *inputs, hbc_error *error);

/* The crop of an RGB picture in float64. Release it with free(). */
double *exact_crop(const hbi_image *rgb, crop_plan plan);
/* The quality against float64. */
bool score_crop(const char *input, const hbi_image *crop, crop_plan plan, double *db,
                hbc_error *error);
/* The mean quality, of one input from each photo. Fails if any crop is missing. */
bool score_crops(const string_list *inputs, const char *folder, const char *extension,
                 crop_plan plan, double *db, hbc_error *error);

#endif
