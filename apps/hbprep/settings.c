#include "settings.h"

#include "samples/sample_formats.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { DEFAULT_SHARD_SIZE = 10000, DEFAULT_STEP = 64, MAX_ASPECT = 4 };
/* It is no class in VOC or Cityscapes, whereas 0 is one. */
enum { USUAL_IGNORE_INDEX = 255 };

void add_bucket(bucket_list *buckets, hbi_size size) {
    buckets->sizes = allocated(reallocarray(buckets->sizes, buckets->count + 1, sizeof size));
    buckets->sizes[buckets->count++] = size;
}

/* Adds, from the narrowest, each size within the area that cannot grow a step either way. */
static bool add_buckets_by(bucket_rule rule, bucket_list *buckets, hbc_error *error) {
    int step = rule.step ? rule.step : DEFAULT_STEP;
    int64_t cells = (int64_t)rule.area.width * rule.area.height / step / step;
    for (int64_t across = 1; across <= cells && across <= MAX_ASPECT * (cells / across); across++) {
        int64_t down = cells / across;
        if (cells / down == across && down <= MAX_ASPECT * across)
            add_bucket(buckets, (hbi_size){(int)across * step, (int)down * step});
    }
    return buckets->count > 0 ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "no bucket with a step of %d fits in %d x %d; give a smaller --bucket-step",
                    step, rule.area.width, rule.area.height);
}

static bool asks_for(const prep_settings *own, hbi_format format) {
    return strcasecmp(own->batch.format, hbi_format_extension(format)) == 0;
}

/* The format that -o names, as a file or a pattern. A folder's name says nothing. */
static hbi_format format_of_output(const prep_settings *own) {
    if (!own->batch.output)
        return HBI_FORMAT_UNKNOWN;
    struct stat status;
    bool is_folder = stat(own->batch.output, &status) == 0 && S_ISDIR(status.st_mode);
    return is_folder ? HBI_FORMAT_UNKNOWN : hbi_format_of_path(own->batch.output);
}

static void apply_fit(prep_settings *own) {
    hbi_preparation *plan = &own->preparation;
    if (own->fit == FIT_BY_SIZE)
        return;
    plan->inside =
        plan->short_side > 0 ? (hbi_size){plan->short_side, plan->short_side} : plan->size;
    plan->short_side = 0;
    plan->size = (hbi_size){0};
    if (own->fit == FIT_PAD && plan->crop.width == 0)
        plan->crop = plan->inside;
}

static bool resizes_to_size(const hbi_preparation *plan) {
    return plan->short_side > 0 || plan->size.width > 0 || plan->inside.width > 0;
}

bool may_pad(const hbi_preparation *plan) {
    hbi_size least =
        plan->short_side > 0 ? (hbi_size){plan->short_side, plan->short_side} : plan->size;
    return plan->crop.width > 0 && (plan->only_shrinks || least.width < plan->crop.width ||
                                    least.height < plan->crop.height);
}

/* Returns the first thing that is wrong, or NULL. */
static const char *conflict_in(const prep_settings *own) {
    const hbi_preparation *plan = &own->preparation;
    bool has_area = own->bucket_rule.area.width > 0,
         has_buckets = has_area || own->buckets.count > 0;
    bool crops_to_box =
        plan->crop.width == plan->inside.width && plan->crop.height == plan->inside.height;
    bool asks_for_image = own->batch.format && !asks_for(own, HBI_FORMAT_NPY);
    const struct {
        bool holds;
        const char *message;
    } conflicts[] = {
        {has_area && own->buckets.count > 0, "give either --buckets or --bucket-area"},
        {!has_area && own->bucket_rule.step > 0, "--bucket-step needs --bucket-area"},
        {has_buckets && (plan->crop.width > 0 || resizes_to_size(plan)),
         "buckets set the size, so give neither --resize nor --crop"},
        {own->fit != FIT_BY_SIZE && !resizes_to_size(plan), "--fit needs --resize"},
        {own->fit == FIT_PAD && !crops_to_box, "--fit pad sets the size, so give no other --crop"},
        {own->masks && plan->is_mask,
         "give either --masks, for images with masks, or --mask, for masks alone"},
        {own->masks && own->batch.output && strcmp(own->batch.output, "-") == 0,
         "--masks makes two files, so -o cannot be -"},
        {own->output == TO_NPY && (own->masks || plan->is_mask) && own->ignore_index > UINT8_MAX,
         "an array of masks has one byte for each pixel, so --ignore-index cannot be over 255"},
        {own->rotates && own->batch.image.no_rotate, "give either --rotate or --no-rotate"},
        {own->takes_shortcuts && own->batch.image.exact, "give either --shortcuts or --exact"},
        {plan->pillow_release != 0 && plan->like == HBI_LIKE_HBIMAGE, "--pillow needs --like"},
        {plan->is_mask && own->is_float, "a mask holds indices, so it cannot be float"},
        {plan->is_mask && own->has_filter && own->batch.image.filter != HBI_FILTER_NEAREST,
         "a mask takes the nearest pixel, so give no other --filter"},
        {plan->is_mask && asks_for_image && !asks_for(own, HBI_FORMAT_PNG),
         "only png and npy keep a mask's indices, so give no other --format"},
        {own->is_float && asks_for_image, "only npy holds floats, so give no other --format"},
        {own->shard_size > 0 && own->output != TO_WEBDATASET, "--shard-size needs --to webdataset"},
        {own->listing != LIST_NOTHING && own->batch.output, "--list-samples takes no -o"},
        {own->listing != LIST_NOTHING && own->masks, "--list-samples takes no --masks"},
        {own->output == TO_NPY && asks_for_image, "--to npy takes no other --format"},
        {own->output == TO_NPY && hbi_fixed_sample_size(plan).width == 0,
         "--to npy needs one size for all: give --crop, --fit pad, or --resize WxH with no >"},
    };
    for (size_t i = 0; i < HBC_COUNT(conflicts); i++)
        if (conflicts[i].holds)
            return conflicts[i].message;
    return NULL;
}

/* The buckets must have been made. */
static void warn_of_idle_options(const prep_settings *own) {
    const hbi_preparation *plan = &own->preparation;
    bool resizes = plan->bucket_count > 0 || resizes_to_size(plan),
         takes_nearest = plan->is_mask || own->batch.image.filter == HBI_FILTER_NEAREST;
    const struct {
        bool is_idle;
        const char *option, *reason;
    } options[] = {
        {own->has_filter && !resizes, "--filter", "nothing is resized"},
        {own->takes_shortcuts && !resizes, "--shortcuts", "nothing is resized"},
        {own->takes_shortcuts && resizes && takes_nearest, "--shortcuts",
         "the nearest pixel is taken"},
        {own->batch.has_background && (plan->is_mask || plan->like != HBI_LIKE_HBIMAGE),
         "--background", "--like and --mask drop alpha, and pad with black or an index"},
        {plan->is_mask && own->batch.has_profile_use, "--icc", "a mask holds indices"},
        {own->has_ignore_index && !may_pad(plan), "--ignore-index", "nothing is padded"},
        {own->shuffles && own->output == TO_FILES, "--shuffle", "files have no order; see --to"},
    };
    for (size_t i = 0; i < HBC_COUNT(options); i++)
        if (options[i].is_idle)
            warnx("%s does not apply, since %s", options[i].option, options[i].reason);
}

static void follow_likeness(prep_settings *own) {
    hbi_options *chosen = &own->batch.image, like = hbi_options_like(own->preparation.like);
    if (!own->has_filter)
        chosen->filter = like.filter;
    if (!own->batch.has_profile_use)
        chosen->profile = like.profile;
    chosen->no_rotate = chosen->no_rotate || (like.no_rotate && !own->rotates);
    chosen->rotates_tiff = like.rotates_tiff;
    chosen->exact = chosen->exact || (like.exact && !own->takes_shortcuts);
}

/* An unknown format leaves the choice to the output's name, or else to each input. */
static hbi_format default_format(const prep_settings *own) {
    if (own->is_float || own->output == TO_NPY)
        return HBI_FORMAT_NPY;
    if (own->preparation.is_mask)
        return format_of_output(own) == HBI_FORMAT_NPY ? HBI_FORMAT_NPY : HBI_FORMAT_PNG;
    if (own->preparation.like == HBI_LIKE_HBIMAGE)
        return own->output == TO_WEBDATASET ? HBI_FORMAT_JPEG : HBI_FORMAT_UNKNOWN;
    /* The exact pixels are the point of a likeness, and JPEG would lose them. */
    if (format_of_output(own) != HBI_FORMAT_UNKNOWN)
        return HBI_FORMAT_UNKNOWN;
    bool has_quality = batch_quality_of(&own->batch, HBI_FORMAT_JPEG) != HBI_UNSET_QUALITY;
    return has_quality ? HBI_FORMAT_JPEG : HBI_FORMAT_PNG;
}

/* Other sidecars, such as XMP, raw files and videos, may hold what was never meant to be shared. */
static void settle_sidecars(prep_settings *own) {
    static const char *const usual[] = {"txt", "json", LABEL_FIELD, "caption"};
    for (size_t i = 0; !own->has_sidecar_fields && i < HBC_COUNT(usual); i++)
        list_add(&own->sidecar_fields, "%s", usual[i]);
}

static void settle_masks(prep_settings *own) {
    if (own->masks && !own->has_ignore_index)
        own->ignore_index = USUAL_IGNORE_INDEX;
    if (own->preparation.is_mask)
        own->preparation.ignore_index = own->ignore_index;
    own->batch.unwalked_folder = own->masks;
}

bool settle_options(prep_settings *own, hbc_error *error) {
    apply_fit(own);
    const char *conflict = conflict_in(own);
    if (conflict)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s", conflict);
    if (own->bucket_rule.area.width > 0 && !add_buckets_by(own->bucket_rule, &own->buckets, error))
        return false;
    own->preparation.buckets = own->buckets.sizes;
    own->preparation.bucket_count = own->buckets.count;
    follow_likeness(own);
    warn_of_idle_options(own);
    own->batch.image.format = default_format(own);
    if (own->batch.image.lossless && !own->batch.format &&
        own->batch.image.format == HBI_FORMAT_JPEG)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the samples would be JPEG, so --lossless needs --format webp or avif");
    own->batch.usual_format = sample_format_for;
    own->batch.can_write_arrays = own->batch.may_copy_input = own->batch.lists_originals = true;
    settle_sidecars(own);
    settle_masks(own);
    own->shuffles = own->shuffles && own->output != TO_FILES;
    own->batch.needs_folder = own->output != TO_FILES;
    own->shard_size = own->shard_size ? own->shard_size : DEFAULT_SHARD_SIZE;
    return hbi_check_normalisation(own->levels, error) &&
           hbi_check_preparation(&own->preparation, error);
}

void describe_work(const void *settings, size_t variant, FILE *text) {
    (void)variant;
    const prep_settings *own = settings;
    const hbi_preparation *plan = &own->preparation;
    fprintf(text, "to %d like %d pillow %d mask %d float %d resize %d %dx%d crop %dx%d",
            own->output, plan->like, plan->pillow_release ? plan->pillow_release : HBI_USUAL_PILLOW,
            plan->is_mask, own->is_float, plan->short_side, plan->size.width, plan->size.height,
            plan->crop.width, plan->crop.height);
    for (int i = 0; i < 3; i++)
        fprintf(text, " %a %a", own->levels.mean[i], own->levels.deviation[i]);
    for (size_t i = 0; i < plan->bucket_count; i++)
        fprintf(text, " %dx%d", plan->buckets[i].width, plan->buckets[i].height);
    /* These show only if they are in use, so that stored journals still match. */
    if (plan->inside.width > 0)
        fprintf(text, " inside %dx%d", plan->inside.width, plan->inside.height);
    if (plan->only_shrinks)
        fputs(" only shrinks", text);
    if (own->ignore_index != 0)
        fprintf(text, " ignore index %d", own->ignore_index);
    if (own->shuffles)
        fprintf(text, " seed %" PRId64, own->seed);
}
