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
    if (!(fabsf(box->focus_right) <= 0.5 && fabsf(box->focus_down) <= 0.5))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the focus lies outside the picture");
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
    if (like == HBI_LIKE_TORCHVISION || like == HBI_LIKE_TRANSFORMERS)
        return length * scale.to / scale.from;
    if (like == HBI_LIKE_PILLOW) /* as ImageOps.cover and contain */
        return llrint((double)length / (double)scale.from * (double)scale.to);
    return (2 * length * scale.to + scale.from) / (2 * scale.from);
}

static hbi_side whole_side(int length, ratio scale) {
    int64_t size = MAX(scaled(length, scale, HBI_LIKE_HBIMAGE), 1);
    return (hbi_side){0, length, size, size};
}

/* Halves go to the left or the top. */
static double nearest_pixel(double place) {
    return fabs(ceil(place - 0.5));
}

static hbi_side cropped_side(int length, ratio scale, int limit, double focus) {
    if (scale.to * length <= scale.from * limit)
        return whole_side(length, scale);
    double shown = (double)(scale.from * limit) / (double)scale.to;
    double start = fmin(fmax((length - shown) / 2 + focus * length, 0), length - shown);
    /* Half a pixel's shift would blur a picture that is only being cropped. */
    if (scale.to == scale.from)
        start = nearest_pixel(start);
    return (hbi_side){start, fmin(start + shown, length), limit, limit};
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
    return (hbi_layout){cropped_side(width, scale, box->width, box->focus_right),
                        cropped_side(height, scale, box->height, box->focus_down)};
}

/* A picture that may not shrink can be larger than its box. */
static hbi_side padded_side(hbi_side side, int limit, double focus) {
    side.padded = MAX(side.size, limit);
    side.place = (int64_t)nearest_pixel((double)(side.padded - side.size) * (0.5 + focus));
    return side;
}

static hbi_layout fit_pad(int width, int height, const hbi_box *box) {
    hbi_layout inside = fit_inside(width, height, box);
    return (hbi_layout){padded_side(inside.x, box->width, box->focus_right),
                        padded_side(inside.y, box->height, box->focus_down)};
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

bool hbi_thumbnail_size(const hbi_box *box, hbi_size picture, hbi_size *size, hbc_error *error) {
    if (!hbi_check_box(box, error) || !check_sides(picture, "a picture", error))
        return false;
    hbi_layout layout = hbi_lay_out_box(box, picture);
    if (MAX(layout.x.padded, layout.y.padded) > HBI_MAX_SIDE)
        return hbc_fail(error, HBC_ERROR_DATA, "a side of the thumbnail would be over %d",
                        HBI_MAX_SIDE);
    *size = (hbi_size){(int)layout.x.padded, (int)layout.y.padded};
    return true;
}

static bool has_region(const hbi_preparation *preparation) {
    hbi_region region = preparation->region;
    return region.left != 0 || region.top != 0 || region.width != 0 || region.height != 0;
}

/* Returns what is wrong with the fields together, or NULL. */
static const char *conflict_in(const hbi_preparation *preparation) {
    bool has_buckets = preparation->bucket_count > 0;
    int sizes = (preparation->short_side != 0) + is_given(preparation->size) +
                is_given(preparation->inside) + has_buckets;
    if (sizes > 1)
        return "give only one of a short side, a size to stretch to, a size to fit and buckets";
    if (has_buckets && is_given(preparation->crop))
        return "a bucket is its own crop, so give no other";
    if (has_buckets && preparation->only_shrinks)
        return "a picture must grow to cover a larger bucket, so it cannot only shrink";
    if (preparation->ignore_index < 0 || preparation->ignore_index > UINT16_MAX)
        return "an ignore index goes from 0 to 65535";
    return NULL;
}

bool hbi_check_preparation(const hbi_preparation *preparation, hbc_error *error) {
    int side = preparation->short_side;
    if ((unsigned)preparation->like > HBI_LIKE_TRANSFORMERS)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "there is no likeness number %d",
                        preparation->like);
    if (conflict_in(preparation))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s", conflict_in(preparation));
    for (size_t i = 0; i < preparation->bucket_count; i++)
        if (!check_sides(preparation->buckets[i], "a bucket", error))
            return false;
    hbi_size sizes[] = {{side, side}, preparation->size, preparation->inside};
    for (size_t i = 0; i < HBC_COUNT(sizes); i++)
        if (is_given(sizes[i]) && !check_sides(sizes[i], "a size", error))
            return false;
    hbi_size box = {preparation->region.width, preparation->region.height};
    return (!is_given(preparation->crop) || check_sides(preparation->crop, "a crop", error)) &&
           (!has_region(preparation) || check_sides(box, "a box", error));
}

hbi_region hbi_region_of(const hbi_preparation *preparation, hbi_size picture) {
    return has_region(preparation) ? preparation->region
                                   : (hbi_region){0, 0, picture.width, picture.height};
}

bool hbi_check_region(const hbi_preparation *preparation, hbi_size picture, hbc_error *error) {
    hbi_region box = hbi_region_of(preparation, picture);
    return (box.left >= 0 && box.left <= picture.width - box.width && box.top >= 0 &&
            box.top <= picture.height - box.height) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "a box of %d x %d at %d, %d does not lie within the picture, which is %d x %d",
                    box.width, box.height, box.left, box.top, picture.width, picture.height);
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
    bool rounds_down = like == HBI_LIKE_PILLOW || like == HBI_LIKE_TRANSFORMERS;
    return rounds_down ? (int64_t)floor((double)excess / 2) : excess / 2;
}

/* `shown` is the stretch of the picture that stands for all of it. */
static hbi_side sample_side(const hbi_preparation *preparation, hbc_span shown, int64_t resized,
                            int crop) {
    if (preparation->only_shrinks)
        resized = MIN(resized, shown.count);
    hbi_side side = {.resized = resized, .padded = crop ? crop : resized};
    int64_t start = crop_start(preparation->like, resized - side.padded);
    side.size = MIN(side.padded, resized);
    side.first = MAX(start, 0);
    side.place = MAX(-start, 0);
    double origin = (double)shown.first, length = (double)shown.count;
    double step = length / (double)resized;
    side.start = origin + (double)side.first * step;
    side.end = origin + fmin((double)(side.first + side.size) * step, length);
    return side;
}

/* These may be over the limit on a side. */
typedef struct {
    int64_t width, height;
} long_size;

/* Keeps the picture's shape, and makes one of its sides that of the box. */
static long_size scaled_to(hbi_size picture, hbi_size box, hbi_fit fit, hbi_likeness like) {
    ratio across = {box.width, picture.width}, down = {box.height, picture.height};
    if (is_less(across, down) == (fit == HBI_FIT_COVER))
        return (long_size){MAX(scaled(picture.width, down, like), 1), box.height};
    return (long_size){box.width, MAX(scaled(picture.height, across, like), 1)};
}

hbi_layout hbi_lay_out_sample(const hbi_preparation *preparation, hbi_size picture) {
    hbi_region region = hbi_region_of(preparation, picture);
    hbi_size shown = {region.width, region.height}, crop = preparation->crop,
             covered = {preparation->short_side, preparation->short_side},
             stretched = is_given(preparation->size) ? preparation->size : shown;
    if (preparation->bucket_count > 0)
        covered = crop = nearest_bucket(preparation, shown);
    long_size size = {stretched.width, stretched.height};
    if (is_given(covered))
        size = scaled_to(shown, covered, HBI_FIT_COVER, preparation->like);
    if (is_given(preparation->inside))
        size = scaled_to(shown, preparation->inside, HBI_FIT_INSIDE, preparation->like);
    hbc_span columns = {region.left, region.width}, rows = {region.top, region.height};
    return (hbi_layout){sample_side(preparation, columns, size.width, crop.width),
                        sample_side(preparation, rows, size.height, crop.height)};
}

hbi_size hbi_fixed_sample_size(const hbi_preparation *preparation) {
    bool is_fixed = is_given(preparation->crop) || has_region(preparation) ||
                    preparation->bucket_count == 1 ||
                    (is_given(preparation->size) && !preparation->only_shrinks);
    if (!is_fixed)
        return (hbi_size){0};
    hbi_layout layout = hbi_lay_out_sample(preparation, (hbi_size){1, 1});
    bool fits = MAX(layout.x.padded, layout.y.padded) <= HBI_MAX_SIDE;
    return fits ? (hbi_size){(int)layout.x.padded, (int)layout.y.padded} : (hbi_size){0};
}
