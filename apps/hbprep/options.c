#include "allocation.h"
#include "inputs/inputs.h"
#include "settings.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_PARTS = 99999 }; /* so that the names of their files sort in order */

static prep_settings *own_of(void *settings) {
    return settings;
}

static bool parse_size(const char *option, const char *text, hbi_size *size, hbc_error *error) {
    extent sides = {0};
    if (!parse_extent(option, text, &sides, &(hbc_error){0}))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "%s takes N or WxH, with sides from 1 to %d, not '%s'", option,
                        HBI_MAX_SIDE, text);
    *size = (hbi_size){sides.width, sides.height};
    return true;
}

static bool set_resize(void *settings, const char *text, hbc_error *error) {
    hbi_preparation *preparation = &own_of(settings)->preparation;
    size_t length = strlen(text);
    preparation->only_shrinks = length > 1 && text[length - 1] == '>';
    char *sides = allocated(strndup(text, length - preparation->only_shrinks));
    hbi_size size = {0};
    bool has_both_sides = strpbrk(text, "xX") != NULL,
         parsed = parse_size("--resize", sides, &size, error);
    free(sides);
    preparation->short_side = has_both_sides ? 0 : size.width;
    preparation->size = has_both_sides ? size : (hbi_size){0};
    return parsed;
}

static bool set_crop(void *settings, const char *text, hbc_error *error) {
    return parse_size("--crop", text, &own_of(settings)->preparation.crop, error);
}

static bool add_buckets(void *settings, const char *text, hbc_error *error) {
    char *copy = formatted("%s", text);
    bool parsed = true;
    for (char *rest = copy; parsed && rest;) {
        hbi_size size = {0};
        parsed = parse_size("--buckets", strsep(&rest, ","), &size, error);
        add_bucket(&own_of(settings)->buckets, size);
    }
    free(copy);
    return parsed;
}

static bool set_bucket_area(void *settings, const char *text, hbc_error *error) {
    return parse_size("--bucket-area", text, &own_of(settings)->bucket_rule.area, error);
}

static bool set_pillow(void *settings, const char *text, hbc_error *error) {
    return hbi_parse_pillow_release(text, &own_of(settings)->preparation.pillow_release, error);
}

/* One number for all three channels, or one for each. */
static bool parse_levels(const char *text, float levels[3]) {
    int count = 0;
    char *end = NULL;
    for (const char *at = text; count < 3 && (count == 0 || *end == ','); at = end + 1) {
        levels[count++] = strtof(at, &end);
        if (end == at)
            return false;
    }
    if (count == 1)
        levels[1] = levels[2] = levels[0];
    return count != 2 && *end == '\0';
}

static bool set_mean(void *settings, const char *text, hbc_error *error) {
    return parse_levels(text, own_of(settings)->levels.mean) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--mean takes one number or three, as in 0.485,0.456,0.406, not '%s'", text);
}

static bool set_deviation(void *settings, const char *text, hbc_error *error) {
    return parse_levels(text, own_of(settings)->levels.deviation) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--std takes one number or three, as in 0.229,0.224,0.225, not '%s'", text);
}

static bool add_sidecar_field(string_list *fields, const char *text, hbc_error *error) {
    const char *field = text + (*text == '.');
    char *name = formatted("a.%s", field);
    hbi_format format = hbi_format_of_path(name);
    bool is_picture = is_named_like(HBI_IMAGES, name);
    free(name);
    const char *dot = strchr(field, '.');
    if (is_picture &&
        !(dot && dot == strrchr(field, '.') && hbi_check_readable(format, &(hbc_error){0})))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "--companions cannot name %s: a picture's field is a word and the "
                        "extension of a format that can be read, as in right.jpg",
                        field);
    list_add(fields, "%s", field);
    return (*field && !strpbrk(field, "/*? ")) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--companions takes extensions, as in txt,json,xmp, or none, not '%s'", text);
}

static bool add_sidecars(void *settings, const char *text, hbc_error *error) {
    if (!*text || strcasecmp(text, "none") == 0)
        return true;
    char *copy = formatted("%s", text);
    bool parsed = true;
    for (char *rest = copy; parsed && rest;)
        parsed = add_sidecar_field(&own_of(settings)->sidecar_fields, strsep(&rest, ","), error);
    free(copy);
    return parsed;
}

static bool set_part(void *settings, const char *text, hbc_error *error) {
    char *index = formatted("%s", text), *count = index;
    strsep(&count, "/");
    int64_t part = 0;
    hbc_error cause = {0};
    bool parsed = count &&
                  parse_count("", count, MAX_PARTS, &own_of(settings)->part_count, &cause) &&
                  parse_integer("", index, 0, own_of(settings)->part_count - 1, &part, &cause);
    own_of(settings)->part = (int)part;
    free(index);
    return parsed || hbc_fail(error, HBC_ERROR_ARGUMENT,
                              "--part takes I/N, with I from 0 to N - 1 and N up to %d, not '%s'",
                              MAX_PARTS, text);
}

static bool set_seed(void *settings, const char *text, hbc_error *error) {
    return parse_integer("--shuffle", text, 0, INT64_MAX, &own_of(settings)->seed, error);
}

static const char *const fits[] = {
    [FIT_INSIDE] = "inside",
    [FIT_PAD] = "pad",
};

static const char *const likenesses[] = {
    [HBI_LIKE_PILLOW] = "pillow",
    [HBI_LIKE_TORCHVISION] = "torchvision",
    [HBI_LIKE_TRANSFORMERS] = "transformers",
};

static const char *const output_kinds[] = {
    [TO_FILES] = "files",
    [TO_WEBDATASET] = "webdataset",
    [TO_NPY] = "npy",
};

static const char *const listing_kinds[] = {
    [LIST_FOLDER] = "folder",
    [LIST_TAR] = "tar",
    [LIST_SHARD] = "shard",
};

static const option_spec options[] = {
    {0, "resize", "SIZE", "N for the short side, or WxH to stretch; a last > only shrinks",
     .set = set_resize},
    {0, "fit", "FIT", "%s: keep the whole picture within --resize, and with pad fill the rest",
     AS_CHOICE(prep_settings, fit, fits)},
    {0, "crop", "SIZE", "N or WxH: keep the middle, after resizing", .set = set_crop},
    {0, "buckets", "LIST", "WxH,WxH...: cover the one nearest in shape, and crop",
     .set = add_buckets, .repeats = true},
    {0, "bucket-area", "SIZE", "make buckets of at most the area of N x N, or WxH",
     .set = set_bucket_area},
    {0, "bucket-step", "N", "their sides are multiples of this (default 64)",
     AS_COUNT(prep_settings, bucket_rule.step, HBI_MAX_SIDE)},
    {0, "like", "NAME",
     "give the pixels of %s, and like them apply no rotation, profile or shortcut",
     AS_CHOICE(prep_settings, preparation.like, likenesses)},
    {0, "pillow", "RELEASE", "of Pillow, for --like (default 13.0)", .set = set_pillow},
    {0, "filter", "F", "%s (default lanczos3; with --like bicubic, but bilinear like torchvision)",
     AS_CHOICE(prep_settings, batch.image.filter, filter_names),
     ALSO_SETS(prep_settings, has_filter)},
    {0, "exact", NULL, "decode JPEG in full, as --like does",
     AS_FLAG(prep_settings, batch.image.exact)},
    {0, "shortcuts", NULL, "decode less of a large JPEG, even with --like",
     AS_FLAG(prep_settings, takes_shortcuts)},
    {0, "rotate", NULL, "apply the EXIF orientation, even with --like",
     AS_FLAG(prep_settings, rotates)},
    {0, "mask", NULL, "keep palette indices or grey levels as they are",
     AS_FLAG(prep_settings, preparation.is_mask)},
    {0, "masks", "FOLDER", "take each image's mask from here, by its stem",
     AS_PATH(prep_settings, masks)},
    {0, "ignore-index", "N", "pad masks with this (default 255 for those of --masks, else 0)",
     AS_INTEGER(prep_settings, ignore_index, 0, UINT16_MAX),
     ALSO_SETS(prep_settings, has_ignore_index)},
    {0, "min-size", "N", "skip an original with a side under N pixels",
     AS_COUNT(prep_settings, min_size, HBI_MAX_SIDE), .tags = BATCH_UNHASHED},
    {0, "max-aspect", "R", "skip an original with one side over R times the other",
     AS_NUMBER(prep_settings, max_aspect, 1, HBI_MAX_SIDE), .tags = BATCH_UNHASHED},
    {0, "float", NULL, "write npy of f32 from 0 to 1, channels first",
     AS_FLAG(prep_settings, is_float)},
    {0, "mean", "R,G,B", "subtract this; implies --float", .set = set_mean,
     ALSO_SETS(prep_settings, is_float)},
    {0, "std", "R,G,B", "then divide by this; implies --float", .set = set_deviation,
     ALSO_SETS(prep_settings, is_float)},
    {0, "companions", "LIST",
     "which files beside an image go with it, or none (default txt,json,cls,caption and masks, "
     "such as seg.png); a tar's all do",
     .set = add_sidecars, ALSO_SETS(prep_settings, has_sidecar_fields), .repeats = true,
     .may_be_empty = true, .tags = BATCH_UNHASHED},
    {0, "to", "KIND", "%s (default files)", AS_CHOICE(prep_settings, output, output_kinds)},
    {0, "shard-size", "N", "inputs for each shard (default 10000)",
     AS_COUNT(prep_settings, shard_size, INT_MAX), .tags = BATCH_UNHASHED},
    {0, "shuffle", "SEED", "mix the samples across all shards or rows", .set = set_seed,
     ALSO_SETS(prep_settings, shuffles), .tags = BATCH_UNHASHED},
    {0, "part", "I/N", "do only part I of N, counted from 0", .set = set_part,
     .tags = BATCH_UNHASHED},
    {0, "list-samples", "OF", "print the samples of a %s, in a form that only hbimage.ray reads",
     AS_CHOICE(prep_settings, listing, listing_kinds), ALSO_SETS(prep_settings, batch.reports)},
};

const option_group prep_options = {options, HBC_COUNT(options)};
