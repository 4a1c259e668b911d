/* Where the outputs go, and what they are called. */
#ifndef BATCH_OUTPUTS_H
#define BATCH_OUTPUTS_H

#include "inputs/inputs.h"

#include <jansson.h>

/* The formats that a run writes, and how each is coded. */

static inline bool has_quality(hbi_format format) {
    return hbi_usual_quality(format) > 0;
}

/* Whether --keep names metadata and leaves the position out, which the user then counts on. */
static inline bool withholds_position(const hbi_options *options) {
    return (options->keep & ~HBI_KEEP_MTIME) && !(options->keep & HBI_KEEP_GPS);
}

/* `name` is an extension without its dot. */
bool parse_output_format(const batch_settings *settings, const char *name, hbi_format *format,
                         hbc_error *error);
/* Reads the settings' `format`, such as "jpg,webp". */
bool parse_formats(batch_settings *settings, hbc_error *error);
/* Takes "80", "jpg=82,webp=78" or "80,avif=55". */
bool parse_qualities(batch_settings *settings, const char *text, hbc_error *error);
/* The settings' options, less those that are not for this format. */
hbi_options options_in_format(const batch_settings *settings, hbi_format format);

/* A pattern is an -o with fields, of which pattern.c gives an account. */

typedef struct {
    bool stem, width, height, any;
} pattern_fields;

/* Says which fields the text has, and fails on one that is unknown. If there are any, it gives the
 * `folder` that they lie below, and the `rest` for fill_pattern. Release those with free(). */
bool parse_pattern(const char *text, pattern_fields *fields, char **folder, char **rest,
                   hbc_error *error);
/* `mirrored` is the input's, and its stem ends after `stem_end` bytes. The name gets the format's
 * extension if it lacks one, and is never absolute. Release it with free(). */
char *fill_pattern(const char *pattern, const char *mirrored, size_t stem_end, hbi_size sides,
                   hbi_format format);

/* What -o means, and the folders that it needs. */

/* A sink that puts many outputs into one file says by these where each of them goes. */
typedef struct {
    const void *user;
    char *(*file_name)(const void *user, const item *input);
    size_t (*number)(const void *user, const item *input); /* tells apart the outputs in one file */
    void (*add_to_row)(const void *user, const item *input, json_t *row); /* of the manifest */
} shared_files;

/* An input has a slot for each of its outputs: the first variant in each format, then the second,
 * and so on. An output's path is `folder`, then its variant's folder if there are several, then its
 * name. */
typedef struct {
    enum { TO_FOLDER, TO_PATTERN, TO_FILE, TO_STANDARD_OUTPUT } kind;
    char *folder; /* empty, or ending with a slash */
    char *name;   /* the rest of a pattern or of a file's path */
    pattern_fields fields;
    hbi_medium medium;
    hbi_format formats[BATCH_MAX_FORMATS]; /* one unknown, if it depends on each input */
    hbi_format (*usual_format)(hbi_format input);
    const char *const *variants;
    size_t format_count, variant_count, slot_count; /* each 1 or more */
    size_t folder_count;  /* that of the variants, or 1 if names have their sides instead */
    bool lists_originals; /* as in the settings */

    /* For names with sides: each variant's box, and the size of each item's picture. */
    const hbi_box *boxes;
    const item *measured;
    hbi_size *input_sizes;

    const shared_files *shared; /* NULL if each output is a file of its own */
} destination;

static inline size_t variant_of(const destination *outputs, size_t slot) {
    return slot / outputs->format_count;
}

static inline size_t slots_in_a_folder(const destination *outputs) {
    return outputs->slot_count / outputs->folder_count;
}

static inline size_t folder_of_slot(const destination *outputs, size_t slot) {
    return slot / slots_in_a_folder(outputs);
}

static inline bool names_have_sides(const destination *outputs) {
    return outputs->fields.width || outputs->fields.height;
}

/* Reads -o. Release the destination even if this fails. */
bool parse_destination(const batch_settings *settings, destination *outputs, hbc_error *error);
void release_destination(destination *outputs);
bool takes_one_input(const destination *outputs);
/* One of the `folder_count`. The path is empty, or ends with a slash. Release it with free(). */
char *variant_folder(const destination *outputs, size_t folder);

/* Makes the destination's folder, and checks that it can be written. */
bool prepare_destination(const destination *outputs, hbc_error *error);
/* Checks as much without making anything. */
bool check_destination(const destination *outputs, hbc_error *error);

/* The sides of outputs, where their names have them */

/* Reads the header of each waiting item, or fails it. The items must not move afterwards. */
void measure_inputs(destination *outputs, item_list *list, const batch_settings *settings,
                    batch_console *console);
/* It is 0 x 0 unless the input has been measured. */
hbi_size planned_sides(const destination *outputs, const item *input, size_t variant);
/* A picture that is too small for two sizes has one name for both. This gives the first variant
 * with the same name as this one, which mostly is itself. */
size_t first_twin_of(const destination *outputs, const item *input, size_t variant);
/* Whether the slot's file is an earlier slot's. */
bool is_twin(const destination *outputs, const item *input, size_t slot);
bool gives_same_picture(const destination *outputs, const item *input, size_t first_variant,
                        size_t second_variant);

/* The path of each output. Names are made when needed, since keeping them would double the memory
 * of a large run. */

hbi_format output_format(const destination *outputs, const item *input, size_t slot);
/* The path below the variant's folder. Release it with free(). */
char *name_in_slot(const destination *outputs, const item *input, size_t slot);
uint64_t digest_of_name_in_slot(const destination *outputs, const item *input, size_t slot);
/* The same two, for an app that has one output. */
char *output_name(const destination *outputs, const item *input);
uint64_t digest_of_output_name(const destination *outputs, const item *input);
/* Release it with free(). */
char *output_path(const destination *outputs, const item *input, size_t slot);
/* Whether the names of two inputs' outputs differ at most in sides and in letter case, which some
 * file systems ignore. Names that are the inputs' own do not count. */
bool have_like_names(const destination *outputs, const item *first, const item *second);

/* Outputs that would land on inputs or on each other */

/* Fails each waiting item whose output would land on any input, or on an earlier item's output,
 * and each that lies where another's output would land. With `may_overwrite`, an output may land
 * on its own input. */
void fail_clashing_items(const destination *outputs, item_list *list, bool may_overwrite);
/* The first of the paths at which there is an input, a list or a file that a walk met; or NULL. */
const char *first_input_among(const string_list *paths, const batch_settings *settings,
                              item_list *list);

/* Files with a JSON object on each line. */

/* The line goes in one write, so threads and processes may append to one file. Returns an errno,
 * or 0. */
int write_line(int file, const char *line);
/* Writes the object as such a line, and releases it. */
int write_json_line(int file, json_t *object);

/* JSON holds only Unicode, so each byte that is not UTF-8 becomes U+FFFD. */
json_t *json_of_text(const char *text);
/* A text with two digits for each byte. */
json_t *json_of_hex(const char *bytes, size_t size);
/* Sets `key`, and if the path is not UTF-8 also KEY_hex, which has its true bytes. */
void set_json_path(json_t *object, const char *key, const char *path);

#endif
