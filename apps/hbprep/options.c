#include "allocation.h"
#include "arguments.h"
#include "settings.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_PARTS = 99999 }; /* so that the names of their files sort in order */

static prep_settings *own_of(const batch_settings *settings) {
    return settings->own;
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

static bool set_resize(batch_settings *settings, const char *text, hbc_error *error) {
    hbi_preparation *preparation = &own_of(settings)->preparation;
    hbi_size size = {0};
    bool has_both_sides = strpbrk(text, "xX") != NULL,
         parsed = parse_size("--resize", text, &size, error);
    preparation->short_side = has_both_sides ? 0 : size.width;
    preparation->size = has_both_sides ? size : (hbi_size){0};
    return parsed;
}

static bool set_crop(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_size("--crop", text, &own_of(settings)->preparation.crop, error);
}

static bool add_buckets(batch_settings *settings, const char *text, hbc_error *error) {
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

static bool set_bucket_area(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_size("--bucket-area", text, &own_of(settings)->bucket_rule.area, error);
}

static bool set_bucket_step(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_count("--bucket-step", text, HBI_MAX_SIDE, &own_of(settings)->bucket_rule.step,
                       error);
}

static bool set_like(batch_settings *settings, const char *text, hbc_error *error) {
    return hbi_likeness_named(text, &own_of(settings)->preparation.like, &(hbc_error){0}) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "--like takes pillow or torchvision, not '%s'",
                    text);
}

static bool set_pillow(batch_settings *settings, const char *text, hbc_error *error) {
    return hbi_parse_pillow_release(text, &own_of(settings)->preparation.pillow_release, error);
}

static bool set_filter(batch_settings *settings, const char *text, hbc_error *error) {
    own_of(settings)->has_filter = true;
    return hbi_filter_named(text, &settings->image.filter, error);
}

static bool set_exact(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    settings->image.exact = true;
    return true;
}

static bool set_shortcuts(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    own_of(settings)->takes_shortcuts = true;
    return true;
}

static bool set_rotate(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    own_of(settings)->rotates = true;
    return true;
}

static bool set_mask(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    own_of(settings)->preparation.is_mask = true;
    return true;
}

static bool set_float(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    own_of(settings)->is_float = true;
    return true;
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

static bool set_mean(batch_settings *settings, const char *text, hbc_error *error) {
    own_of(settings)->is_float = true;
    return parse_levels(text, own_of(settings)->levels.mean) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--mean takes one number or three, as in 0.485,0.456,0.406, not '%s'", text);
}

static bool set_deviation(batch_settings *settings, const char *text, hbc_error *error) {
    own_of(settings)->is_float = true;
    return parse_levels(text, own_of(settings)->levels.deviation) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--std takes one number or three, as in 0.229,0.224,0.225, not '%s'", text);
}

static bool set_output(batch_settings *settings, const char *text, hbc_error *error) {
    static const char *const names[] = {
        [TO_FILES] = "files",
        [TO_WEBDATASET] = "webdataset",
        [TO_NPY] = "npy",
    };
    for (size_t i = 0; i < HBC_COUNT(names); i++) {
        if (strcasecmp(text, names[i]) == 0) {
            own_of(settings)->output = (prep_output)i;
            return true;
        }
    }
    return hbc_fail(error, HBC_ERROR_ARGUMENT, "--to takes files, webdataset or npy, not '%s'",
                    text);
}

static bool add_companion_field(string_list *fields, const char *text, hbc_error *error) {
    const char *field = text + (*text == '.');
    char *name = formatted("a.%s", field);
    hbi_format format = hbi_format_of_path(name);
    free(name);
    const char *dot = strchr(field, '.');
    if (hbi_format_holds(format, HBI_IMAGES) &&
        !(dot && dot == strrchr(field, '.') && hbi_check_readable(format, &(hbc_error){0})))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "--companions cannot name %s: a picture's field is a word and the "
                        "extension of a JPEG, PNG or WebP, as in right.jpg",
                        field);
    list_add(fields, "%s", field);
    return (*field && !strpbrk(field, "/*? ")) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--companions takes extensions, as in txt,json,xmp, or none, not '%s'", text);
}

static bool add_companions(batch_settings *settings, const char *text, hbc_error *error) {
    settings->has_companion_fields = true;
    if (!*text || strcasecmp(text, "none") == 0)
        return true;
    char *copy = formatted("%s", text);
    bool parsed = true;
    for (char *rest = copy; parsed && rest;)
        parsed =
            add_companion_field(&own_of(settings)->companion_fields, strsep(&rest, ","), error);
    free(copy);
    return parsed;
}

static bool set_shard_size(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_count("--shard-size", text, INT_MAX, &own_of(settings)->shard_size, error);
}

static bool set_part(batch_settings *settings, const char *text, hbc_error *error) {
    char *index = formatted("%s", text), *count = index;
    strsep(&count, "/");
    int64_t part = 0;
    hbc_error cause = {0};
    bool parsed = count && parse_count("", count, MAX_PARTS, &settings->part_count, &cause) &&
                  parse_integer("", index, 0, settings->part_count - 1, &part, &cause);
    settings->part = (int)part;
    free(index);
    return parsed || hbc_fail(error, HBC_ERROR_ARGUMENT,
                              "--part takes I/N, with I from 0 to N - 1 and N up to %d, not '%s'",
                              MAX_PARTS, text);
}

const batch_option prep_options[] = {
    {0, "resize", "SIZE", "N for the short side, or WxH to stretch", set_resize},
    {0, "crop", "SIZE", "N or WxH: keep the middle, after resizing", set_crop},
    {0, "buckets", "LIST", "WxH,WxH...: cover the one nearest in shape, and crop", add_buckets,
     BATCH_REPEATS},
    {0, "bucket-area", "SIZE", "make buckets of at most the area of N x N, or WxH",
     set_bucket_area},
    {0, "bucket-step", "N", "their sides are multiples of this (default 64)", set_bucket_step},
    {0, "like", "NAME",
     "give the pixels of pillow or torchvision, and like\n"
     "them apply no rotation, profile or shortcut",
     set_like},
    {0, "pillow", "RELEASE", "of Pillow, for --like (default 13.0)", set_pillow},
    {0, "filter", "F",
     "lanczos3 (default), bicubic (that of pillow), bilinear\n"
     "(that of torchvision), box or nearest",
     set_filter},
    {0, "exact", NULL, "decode JPEG in full, as --like does", set_exact},
    {0, "shortcuts", NULL, "decode less of a large JPEG, even with --like", set_shortcuts},
    {0, "rotate", NULL, "apply the EXIF orientation, even with --like", set_rotate},
    {0, "mask", NULL, "keep palette indices or grey levels as they are", set_mask},
    {0, "float", NULL, "write npy of f32 from 0 to 1, channels first", set_float},
    {0, "mean", "R,G,B", "subtract this; implies --float", set_mean},
    {0, "std", "R,G,B", "then divide by this; implies --float", set_deviation},
    {0, "companions", "LIST",
     "which files beside an image go with it, or none\n"
     "(default txt,json,cls,caption and masks, such\n"
     "as seg.png); a tar's all do",
     add_companions, BATCH_REPEATS | BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "to", "KIND", "files (default), webdataset or npy", set_output},
    {0, "shard-size", "N", "inputs for each shard (default 10000)", set_shard_size,
     BATCH_NOT_IN_TYPED_OPTIONS},
    {0, "part", "I/N", "do only part I of N, counted from 0", set_part, BATCH_NOT_IN_TYPED_OPTIONS},
};
const size_t prep_option_count = HBC_COUNT(prep_options);
