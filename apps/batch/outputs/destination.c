#include "outputs.h"

#include "folders.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
#include <unistd.h>

/* Returns the extension if it is an image's or a signal's, even of a format that libhbimage does
 * not know. */
static const char *known_extension(const char *path) {
    static const char *const others[] = {
        "apng", "dds", "dng",  "eps", "exr",  "hdr", "ico", "pam", "pdf", "pfm",  "qoi", "svg",
        "aac",  "aif", "aiff", "csv", "flac", "m4a", "mp3", "npz", "ogg", "opus", "tar",
    };
    const char *dot = strrchr(path, '.');
    bool is_known = hbi_format_of_path(path) != HBI_FORMAT_UNKNOWN;
    for (size_t i = 0; dot && i < HBC_COUNT(others); i++)
        is_known = is_known || strcasecmp(dot + 1, others[i]) == 0;
    return dot && is_known ? dot + 1 : NULL;
}

/* For an -o that is no pattern. */
static void classify(const char *text, destination *outputs) {
    struct stat status;
    bool is_folder = stat(text, &status) == 0 && S_ISDIR(status.st_mode);
    if (strcmp(text, "-") == 0)
        outputs->kind = TO_STANDARD_OUTPUT;
    else
        outputs->kind = known_extension(text) && !is_folder ? TO_FILE : TO_FOLDER;
    if (outputs->kind == TO_FOLDER) {
        outputs->folder = formatted("%s%s", text, text[strlen(text) - 1] == '/' ? "" : "/");
        outputs->name = formatted("%s", "");
    } else {
        outputs->folder = allocated(strndup(text, basename(text) - text));
        outputs->name = formatted("%s", basename(text));
    }
}

static bool check_pattern(const destination *outputs, hbc_error *error) {
    if (names_have_sides(outputs) && !outputs->boxes)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "-o has %s, which only hbthumb fills in",
                        outputs->fields.width ? "%w" : "%h");
    return outputs->fields.stem || *basename(outputs->name) != '\0' ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "a pattern must end with a file's name, such as %%s.jpg");
}

static bool split_output(const char *text, destination *outputs, hbc_error *error) {
    if (!parse_pattern(text, &outputs->fields, &outputs->folder, &outputs->name, error))
        return false;
    if (!outputs->fields.any) {
        classify(text, outputs);
        return true;
    }
    outputs->kind = TO_PATTERN;
    if (names_have_sides(outputs))
        outputs->folder_count = 1;
    return check_pattern(outputs, error);
}

static bool check_single_output(const destination *outputs, hbc_error *error) {
    if (outputs->slot_count > 1)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "each input makes %zu outputs, so -o must be a folder or a pattern",
                        outputs->slot_count);
    if (outputs->kind == TO_STANDARD_OUTPUT && isatty(STDOUT_FILENO))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "-o - would write binary data to the terminal");
    return true;
}

bool takes_one_input(const destination *outputs) {
    return outputs->kind == TO_FILE || outputs->kind == TO_STANDARD_OUTPUT;
}

/* vipsthumbnail takes "%s.jpg[Q=90]", which here would be part of a name. */
static bool check_no_encoder_options(const char *text, hbc_error *error) {
    char *name = allocated(strndup(text, strcspn(text, "[")));
    bool has_options =
        text[strlen(text) - 1] == ']' && hbi_format_of_path(name) != HBI_FORMAT_UNKNOWN;
    free(name);
    return !has_options || hbc_fail(error, HBC_ERROR_ARGUMENT,
                                    "-o takes no options in brackets; -q sets the quality");
}

/* "new/../a.jpg" names nothing until "new" is made, so no check would see what it overwrites. */
static bool check_steps_up(const char *text, hbc_error *error) {
    bool sound = true;
    for (const char *at = strstr(text, "/.."); sound && at; at = strstr(at + 1, "/..")) {
        const char *after = at + strlen("/..");
        char *path = allocated(strndup(text, after - text));
        if ((*after == '/' || *after == '\0') && access(path, F_OK) != 0)
            sound = hbc_fail(error, HBC_ERROR_ARGUMENT, "-o goes through %s: %s", path,
                             strerror(errno));
        free(path);
    }
    return sound;
}

/* A file's bytes must be what its name says. */
static bool settle_format(const batch_settings *settings, destination *outputs, hbc_error *error) {
    const char *extension = known_extension(outputs->name);
    if (!extension)
        return true;
    hbi_format named = HBI_FORMAT_UNKNOWN;
    hbc_error cause = {0};
    if (!parse_output_format(settings, extension, &named, &cause))
        return hbc_fail(error, cause.status, "%s%s", cause.message,
                        outputs->kind == TO_FILE ? ", or end -o with a slash for a folder" : "");
    if (outputs->format_count > 1)
        return hbc_fail(
            error, HBC_ERROR_ARGUMENT,
            "-o ends in .%s, but --format is %s; give -o a folder, or a pattern with no "
            "extension",
            extension, settings->format);
    if (outputs->formats[0] != HBI_FORMAT_UNKNOWN && outputs->formats[0] != named)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "-o ends in .%s, but --format is %s", extension,
                        hbi_format_extension(outputs->formats[0]));
    outputs->formats[0] = named;
    return true;
}

static bool check_lossless(const batch_settings *settings, const destination *outputs,
                           hbc_error *error) {
    return !settings->image.lossless || outputs->format_count > 1 ||
           outputs->formats[0] != HBI_FORMAT_JPEG ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "JPEG cannot be --lossless; write webp, avif or png");
}

bool parse_destination(const batch_settings *settings, destination *outputs, hbc_error *error) {
    *outputs = (destination){
        .medium = settings->medium,
        .formats = {settings->image.format},
        .usual_format = settings->usual_format,
        .variants = settings->variants,
        .format_count = MAX(settings->format_count, 1),
        .variant_count = MAX(settings->variant_count, 1),
        .lists_originals = settings->lists_originals,
        .boxes = settings->boxes,
    };
    memcpy(outputs->formats, settings->formats, settings->format_count * sizeof(hbi_format));
    outputs->slot_count = outputs->variant_count * outputs->format_count;
    outputs->folder_count = outputs->variant_count;
    if (!check_no_encoder_options(settings->output, error) ||
        !check_steps_up(settings->output, error) || !split_output(settings->output, outputs, error))
        return false;
    if (settings->needs_folder && outputs->kind != TO_FOLDER)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "several files are written, so -o must be a folder, not %s",
                        settings->output);
    return settle_format(settings, outputs, error) && check_lossless(settings, outputs, error) &&
           (!takes_one_input(outputs) || check_single_output(outputs, error));
}

void release_destination(destination *outputs) {
    free(outputs->input_sizes);
    free(outputs->name);
    free(outputs->folder);
}

char *variant_folder(const destination *outputs, size_t folder) {
    if (outputs->folder_count == 1)
        return formatted("%s", outputs->folder);
    return formatted("%s%s/", outputs->folder, outputs->variants[folder]);
}

bool check_destination(const destination *outputs, hbc_error *error) {
    const char *folder = *outputs->folder ? outputs->folder : "./";
    int cause = obstacle_to_making(folder);
    return cause == 0 ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "cannot write in %s: %s", folder, strerror(cause));
}

bool prepare_destination(const destination *outputs, hbc_error *error) {
    return make_folders_for(outputs->folder, error) && check_destination(outputs, error);
}
