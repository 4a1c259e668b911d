/* hbthumb: thumbnails of files and folders. */
#include "hbthumb.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_SIZE "256"

static bool add_size(void *settings, const char *text, hbc_error *error) {
    thumb_settings *own = settings;
    for (size_t i = 0; i < own->count; i++)
        if (strcmp(own->sizes[i], text) == 0)
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "the size %s is given twice", text);
    if (own->count == MAX_SIZES)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a run takes at most %d sizes", MAX_SIZES);
    own->sizes[own->count++] = text;
    return true;
}

static bool set_gravity(void *settings, const char *text, hbc_error *error) {
    return hbi_parse_gravity(text, &((thumb_settings *)settings)->focused, error);
}

static listed_word gravity(size_t index) {
    static const char *const names[] = {"centre",    "north", "northeast", "east",
                                        "southeast", "south", "southwest", "west",
                                        "northwest", NULL};
    return (listed_word){names[index]};
}

/* Reads a number from 0 to 1 that ends with `last`, and returns what follows that, or NULL. */
static const char *read_fraction(const char *text, char last, float *from_middle) {
    char *end = NULL;
    double fraction = strtod(text, &end);
    if (end == text || *end != last || !(fraction >= 0 && fraction <= 1))
        return NULL;
    *from_middle = (float)(fraction - 0.5);
    return end + 1;
}

static bool set_focus(void *settings, const char *text, hbc_error *error) {
    hbi_box *box = &((thumb_settings *)settings)->focused;
    const char *rest = read_fraction(text, ',', &box->focus_right);
    return (rest && read_fraction(rest, '\0', &box->focus_down)) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--focus takes two numbers from 0 to 1, as in 0.3,0.2, not '%s'", text);
}

static const char *const fits[] = {
    [HBI_FIT_INSIDE] = "inside",
    [HBI_FIT_COVER] = "cover",
    [HBI_FIT_PAD] = "pad",
    [HBI_FIT_STRETCH] = "stretch",
};

static const option_spec options[] = {
    {'s', "size", "SIZE",
     "N, WxH, Wx or xH (default " DEFAULT_SIZE
     "), then > to only shrink, < to only enlarge or ! to stretch; may be repeated",
     .set = add_size, .repeats = true},
    {0, "fit", "FIT", "%s (default inside)", AS_CHOICE(thumb_settings, fit, fits)},
    {0, "gravity", "SIDE", "what cover keeps, and where pad puts the picture: %s",
     .set = set_gravity, .words = gravity, ALSO_SETS(thumb_settings, has_gravity)},
    {0, "focus", "X,Y",
     "the same as a point, from 0,0 at the top left of the upright picture to 1,1",
     .set = set_focus, ALSO_SETS(thumb_settings, has_focus)},
    {0, "enlarge", NULL, "let inside and pad make a picture larger",
     AS_FLAG(thumb_settings, enlarges)},
    {0, "filter", "F", "%s (default lanczos3)",
     AS_CHOICE(thumb_settings, batch.image.filter, filter_names)},
    {0, "exact", NULL, "take no shortcut in decoding a JPEG, HEIC or WebP; slower",
     AS_FLAG(thumb_settings, batch.image.exact)},
    {0, "linear", NULL, "resize in linear light", AS_FLAG(thumb_settings, batch.image.linear)},
    {0, "use-preview", NULL,
     "start from the preview in a HEIC or AVIF, or a level of a TIFF's pyramid, if it is large "
     "enough; faster, but an editor may have left an old one",
     AS_FLAG(thumb_settings, batch.image.use_preview)},
    {0, "prune", NULL,
     "remove the unchanged outputs of inputs that were deleted from these folders",
     AS_FLAG(thumb_settings, batch.prunes), .tags = BATCH_UNHASHED},
};

static const example_spec examples[] = {
    {"Thumbnails of a whole library, within 256 x 256", "hbthumb photos -o thumbs"},
    {"A square avatar from the top of a picture",
     "hbthumb photo.jpg -o avatar.jpg -s 96 --fit cover --gravity north"},
    {"Copies to share, with the copyright but not the position",
     "hbthumb photos -o shared -s 1600 --progressive --keep copyright"},
    {"Two widths in two formats, for a web page's srcset",
     "hbthumb photos -o 'site/%d/%s-%w' -s 320x -s 640x --format jpg,webp"},
    {"Every night: do what is new, and remove what is gone",
     "hbthumb photos -o thumbs --resume --prune --exclude drafts/"},
    {0},
};

static bool check_focus(const thumb_settings *own, hbc_error *error) {
    if (own->has_gravity && own->has_focus)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "give either --gravity or --focus");
    return !(own->has_gravity || own->has_focus) || own->fit == HBI_FIT_COVER ||
           own->fit == HBI_FIT_PAD ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "%s needs --fit cover or --fit pad",
                    own->has_focus ? "--focus" : "--gravity");
}

/* Sizes are read last, since --fit and --enlarge may follow them. */
static bool prepare(void *settings, hbc_error *error) {
    thumb_settings *own = settings;
    if (own->count == 0)
        own->sizes[own->count++] = DEFAULT_SIZE;
    for (size_t i = 0; i < own->count; i++) {
        own->boxes[i] = own->focused;
        own->boxes[i].fit = own->fit;
        own->boxes[i].scaling = own->enlarges ? HBI_SCALE_EITHER_WAY : HBI_SCALE_BY_FIT;
        if (!hbi_parse_size(own->sizes[i], &own->boxes[i], error))
            return false;
    }
    own->batch.image.keep_16_bits = true;
    own->batch.variants = own->sizes;
    own->batch.variant_count = own->count;
    own->batch.boxes = own->boxes;
    own->batch.pads_with_alpha = own->fit == HBI_FIT_PAD;
    return check_focus(own, error);
}

static void describe_work(const void *settings, size_t variant, FILE *text) {
    const hbi_box *box = &((const thumb_settings *)settings)->boxes[variant];
    fprintf(text, "%dx%d fit %d scaling %d", box->width, box->height, box->fit, box->scaling);
    /* It shows only if it is in use, so that stored journals still match. */
    if (box->focus_right != 0 || box->focus_down != 0)
        fprintf(text, " focus %a %a", box->focus_right, box->focus_down);
}

int main(int argc, char **argv) {
    static const batch_app app = {
        .name = "hbthumb",
        .purpose = "Makes thumbnails of JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF and other pictures.",
        .format_help = "%s, or several with commas between (default: by OUT, else the input's; jpg "
                       "for HEIC, png for GIF and TIFF)",
        .options = {options, HBC_COUNT(options)},
        .examples = examples,
        .makes_sets = true,
        .schedules_agree = true,
        .prepare = prepare,
        .describe_work = describe_work,
        .process = make_sets,
    };
    thumb_settings own = {0};
    return batch_main(&app, &own.batch, argc, argv);
}
