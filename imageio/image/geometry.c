/* Works out sizes, crops and padding, for thumbnails and for samples.
 *
 * A thumbnail's crop is exact: 1000 x 600 that covers a box of 100 x 100 shows the columns from 200
 * to 800. A sample follows the training libraries, which resize to whole pixels and then crop: with
 * a short side of 100 the same picture becomes 167 x 100, and the crop starts at column 33 of that.
 */
#include "image/image.h"

#include <math.h>
#include <sys/param.h>

/* Boxes */

/* Scales by to / from. Kept as a fraction so that halves round exactly. */
typedef struct {
    int64_t to, from;
} ratio;

bool hbi_check_box(const hbi_box *box, hbc_error *error) {
    if (box->width < 0 || box->height < 0 || box->width > HBI_MAX_SIDE ||
        box->height > HBI_MAX_SIDE || box->width + box->height == 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a box of %d x %d: sides go from 1 to %d",
                        box->width, box->height, HBI_MAX_SIDE);
    if ((unsigned)box->fit > HBI_FIT_STRETCH || (unsigned)box->scaling > HBI_SCALE_EITHER_WAY)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the box has an unknown fit or scaling");
    if ((box->fit == HBI_FIT_COVER || box->fit == HBI_FIT_PAD) && !(box->width && box->height))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "to %s, a size needs both sides",
                        box->fit == HBI_FIT_COVER ? "cover" : "pad");
    return true;
}

static bool is_less(ratio a, ratio b) {
    return a.to * b.from < b.to * a.from;
}

/* No change, if the box does not allow scaling in that direction. */
static ratio allowed(ratio wanted, const hbi_box *box) {
    hbi_scaling scaling = box->scaling;
    if (scaling == HBI_SCALE_BY_FIT && (box->fit == HBI_FIT_INSIDE || box->fit == HBI_FIT_PAD))
        scaling = HBI_SCALE_DOWN;
    bool barred = (scaling == HBI_SCALE_DOWN && wanted.to > wanted.from) ||
                  (scaling == HBI_SCALE_UP && wanted.to < wanted.from);
    return barred ? (ratio){1, 1} : wanted;
}

/* Each library rounds a scaled length in its own way. */
static int64_t scaled(int64_t length, ratio scale, hbi_likeness like) {
    if (like == HBI_LIKE_TORCHVISION)
        return length * scale.to / scale.from;
    if (like == HBI_LIKE_PILLOW) /* as ImageOps.cover */
        return llrint((double)length / (double)scale.from * (double)scale.to);
    return (2 * length * scale.to + scale.from) / (2 * scale.from);
}

static hbi_side whole_side(int length, ratio scale) {
    int64_t size = MAX(scaled(length, scale, HBI_LIKE_HBIMAGE), 1);
    return (hbi_side){0, length, size, size};
}

static hbi_side cropped_side(int length, ratio scale, int limit) {
    if (scale.to * length <= scale.from * limit)
        return whole_side(length, scale);
    double shown = (double)(scale.from * limit) / (double)scale.to;
    double start = (length - shown) / 2;
    /* Half a pixel's shift would blur a picture that is only being cropped. */
    if (scale.to == scale.from)
        start = floor(start);
    return (hbi_side){start, start + shown, limit, limit};
}

static hbi_layout fit_inside(int width, int height, const hbi_box *box) {
    ratio across = {box->width, width}, down = {box->height, height};
    bool width_binds = box->height == 0 || (box->width != 0 && is_less(across, down));
    ratio scale = allowed(width_binds ? across : down, box);
    return (hbi_layout){whole_side(width, scale), whole_side(height, scale)};
}

static hbi_layout fit_cover(int width, int height, const hbi_box *box) {
    ratio across = {box->width, width}, down = {box->height, height};
    ratio scale = allowed(is_less(across, down) ? down : across, box);
    return (hbi_layout){cropped_side(width, scale, box->width),
                        cropped_side(height, scale, box->height)};
}

static hbi_layout fit_pad(int width, int height, const hbi_box *box) {
    hbi_layout layout = fit_inside(width, height, box);
    /* A picture that may not shrink can be larger than its box. */
    layout.x.padded = MAX(layout.x.size, box->width);
    layout.y.padded = MAX(layout.y.size, box->height);
    layout.x.place = (layout.x.padded - layout.x.size) / 2;
    layout.y.place = (layout.y.padded - layout.y.size) / 2;
    return layout;
}

static hbi_layout fit_stretch(int width, int height, const hbi_box *box) {
    ratio across = {box->width ? box->width : box->height, width};
    ratio down = {box->height ? box->height : box->width, height};
    return (hbi_layout){whole_side(width, allowed(across, box)),
                        whole_side(height, allowed(down, box))};
}

hbi_layout hbi_lay_out_box(const hbi_box *box, hbi_size picture) {
    static hbi_layout (*const fits[])(int, int, const hbi_box *) = {
        [HBI_FIT_INSIDE] = fit_inside,
        [HBI_FIT_COVER] = fit_cover,
        [HBI_FIT_PAD] = fit_pad,
        [HBI_FIT_STRETCH] = fit_stretch,
    };
    return fits[box->fit](picture.width, picture.height, box);
}

/* Samples */

static bool is_given(hbi_size size) {
    return size.width != 0 || size.height != 0;
}

static bool check_sides(hbi_size size, const char *what, hbc_error *error) {
    return (MIN(size.width, size.height) >= 1 && MAX(size.width, size.height) <= HBI_MAX_SIDE) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "%s of %d x %d: sides go from 1 to %d", what,
                    size.width, size.height, HBI_MAX_SIDE);
}

bool hbi_check_preparation(const hbi_preparation *preparation, hbc_error *error) {
    int side = preparation->short_side;
    if ((unsigned)preparation->like > HBI_LIKE_TORCHVISION)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "there is no likeness number %d",
                        preparation->like);
    if ((side != 0) + is_given(preparation->size) + (preparation->bucket_count > 0) > 1)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "give only one of a short side, a size and buckets");
    if (preparation->bucket_count > 0 && is_given(preparation->crop))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a bucket is its own crop, so give no other");
    for (size_t i = 0; i < preparation->bucket_count; i++)
        if (!check_sides(preparation->buckets[i], "a bucket", error))
            return false;
    return (side == 0 || check_sides((hbi_size){side, side}, "a size", error)) &&
           (!is_given(preparation->size) || check_sides(preparation->size, "a size", error)) &&
           (!is_given(preparation->crop) || check_sides(preparation->crop, "a crop", error));
}

static double aspect_gap(hbi_size a, hbi_size b) {
    double wide = (double)a.width * b.height, tall = (double)a.height * b.width;
    return fmax(wide, tall) / fmin(wide, tall);
}

/* The first of equally near buckets wins. */
static hbi_size nearest_bucket(const hbi_preparation *preparation, hbi_size picture) {
    hbi_size best = preparation->buckets[0];
    for (size_t i = 1; i < preparation->bucket_count; i++)
        if (aspect_gap(preparation->buckets[i], picture) < aspect_gap(best, picture))
            best = preparation->buckets[i];
    return best;
}

/* Where a crop starts, given by how much the picture exceeds it. Below 0, that is padding. */
static int64_t crop_start(hbi_likeness like, int64_t excess) {
    if (like == HBI_LIKE_TORCHVISION && excess > 0)
        return llrint((double)excess / 2); /* halves go to the even side */
    return like == HBI_LIKE_PILLOW ? (int64_t)floor((double)excess / 2) : excess / 2;
}

static hbi_side sample_side(hbi_likeness like, int length, int64_t resized, int crop) {
    hbi_side side = {.resized = resized, .padded = crop ? crop : resized};
    int64_t start = crop_start(like, resized - side.padded);
    side.size = MIN(side.padded, resized);
    side.first = MAX(start, 0);
    side.place = MAX(-start, 0);
    double step = (double)length / (double)resized;
    side.start = (double)side.first * step;
    side.end = fmin((double)(side.first + side.size) * step, length);
    return side;
}

hbi_layout hbi_lay_out_sample(const hbi_preparation *preparation, hbi_size picture) {
    hbi_likeness like = preparation->like;
    hbi_size size = is_given(preparation->size) ? preparation->size : picture,
             crop = preparation->crop, covered = {preparation->short_side, preparation->short_side};
    if (preparation->bucket_count > 0)
        covered = crop = nearest_bucket(preparation, picture);
    int64_t width = size.width, height = size.height;
    if (is_given(covered)) {
        ratio across = {covered.width, picture.width}, down = {covered.height, picture.height};
        width = is_less(across, down) ? scaled(picture.width, down, like) : covered.width;
        height = is_less(across, down) ? covered.height : scaled(picture.height, across, like);
    }
    return (hbi_layout){sample_side(like, picture.width, width, crop.width),
                        sample_side(like, picture.height, height, crop.height)};
}
