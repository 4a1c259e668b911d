/* The formats that a run writes, and how each is coded. */
#include "outputs.h"

#include <stdlib.h>
#include <strings.h>

bool parse_output_format(const batch_settings *settings, const char *name, hbi_format *format,
                         hbc_error *error) {
    *format = HBI_FORMAT_NPY;
    return (settings->can_write_arrays && strcasecmp(name, hbi_format_extension(*format)) == 0) ||
           hbi_output_format_for(settings->medium, name, format, error);
}

typedef bool word_reader(batch_settings *settings, char *word, hbc_error *error);

static bool read_words(batch_settings *settings, const char *text, word_reader *read_word,
                       hbc_error *error) {
    char *copy = formatted("%s", text);
    bool is_sound = true;
    for (char *rest = copy; is_sound && rest;) {
        char *word = strsep(&rest, ",");
        is_sound = read_word(settings, word + strspn(word, " "), error);
    }
    free(copy);
    return is_sound;
}

static bool add_format(batch_settings *settings, char *word, hbc_error *error) {
    hbi_format format = HBI_FORMAT_UNKNOWN;
    if (!parse_output_format(settings, *word == '.' ? word + 1 : word, &format, error))
        return false;
    for (size_t i = 0; i < settings->format_count; i++)
        if (settings->formats[i] == format)
            return hbc_fail(error, HBC_ERROR_ARGUMENT, "--format has %s twice",
                            hbi_format_extension(format));
    if (settings->format_count == BATCH_MAX_FORMATS)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--format has too many formats");
    settings->formats[settings->format_count++] = format;
    settings->image.format = settings->formats[0];
    return true;
}

bool parse_formats(batch_settings *settings, hbc_error *error) {
    return !settings->format || read_words(settings, settings->format, add_format, error);
}

static bool add_quality(batch_settings *settings, char *word, hbc_error *error) {
    int *quality = &settings->image.quality;
    if (strchr(word, '=')) {
        const char *name = strsep(&word, "=");
        hbi_format format = HBI_FORMAT_UNKNOWN;
        if (!hbi_output_format_named(name, &format, &(hbc_error){0}) || !has_quality(format))
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "-q sets a quality for jpg, webp or avif, not for '%s'", name);
        quality = &settings->qualities[format];
    }
    if (*quality != HBI_UNSET_QUALITY)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "-q has two qualities for one format; write them as in jpg=82,webp=78");
    return parse_count("-q", word, 100, quality, error);
}

bool parse_qualities(batch_settings *settings, const char *text, hbc_error *error) {
    return read_words(settings, text, add_quality, error);
}

int batch_quality_of(const batch_settings *settings, hbi_format format) {
    int own = settings->qualities[format];
    return own != HBI_UNSET_QUALITY ? own : settings->image.quality;
}

hbi_options options_in_format(const batch_settings *settings, hbi_format format) {
    hbi_options options = settings->image;
    options.format = format;
    options.progressive = options.progressive && format == HBI_FORMAT_JPEG;
    options.lossless = options.lossless && has_quality(format) && format != HBI_FORMAT_JPEG;
    options.quality = options.lossless ? HBI_UNSET_QUALITY : batch_quality_of(settings, format);
    options.clear_padding = options.clear_padding && settings->pads_with_alpha;
    options.keep &= ~(unsigned)HBI_KEEP_MTIME; /* the sink sees to that */
    return options;
}
