/* For photos/2024/a.heic from the input photos, at 320 x 240, the fields of a pattern are:
 *
 *     %s  a        %e  heic        %d  2024        %w  320        %h  240        %%  %
 *
 * Release 0.1.0 knew only %s, and took any other percent sign as it stood. So one still stands for
 * itself in a folder that exists, before anything but a letter, in a URL's code such as %e9, and
 * before a word, as in 50%off. But letters may follow %s, %w and %h, as they do in %wx%h.
 * Parsing doubles each such sign, which leaves no doubt when a name is made. */
#include "outputs.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

/* Parsing */

/* The length of the folders at the start of the text that exist under just those names. A text
 * without %s may also be an existing file's name as a whole. */
static size_t existing_length(const char *text) {
    const char *stem = strstr(text, "%s");
    struct stat status;
    if (stat(text, &status) == 0 && (!stem || S_ISDIR(status.st_mode)))
        return strlen(text);
    size_t length = 0;
    for (const char *at = strchr(text, '/'); at && (!stem || at < stem); at = strchr(at + 1, '/')) {
        char *folder = allocated(strndup(text, at + 1 - text));
        if (access(folder, F_OK) == 0)
            length = at + 1 - text;
        free(folder);
    }
    return length;
}

/* The length of what looks like any tool's field, such as "%w" or "%03d"; else 0. */
static int length_of_field(const char *at) {
    const unsigned char *next = (const unsigned char *)at + 1;
    if (*at != '%')
        return 0;
    if (next[0] == '0' && isdigit(next[1]) && next[2] == 'd')
        return 4;
    bool is_url_code = isxdigit(next[0]) && isxdigit(next[1]);
    bool is_word = isalpha(next[0]) && isalpha(next[1]) && !strchr("swh", next[0]);
    return next[0] == '%' || (isalpha(next[0]) && !is_url_code && !is_word) ? 2 : 0;
}

static bool has_stem(const char *text) {
    for (const char *at = strchr(text, '%'); at && at[1]; at = strchr(at + 2, '%'))
        if (at[1] == 's')
            return true;
    return false;
}

/* `copy` needs room for twice the text. */
static bool copy_with_doubled_signs(const char *text, char *copy, pattern_fields *fields,
                                    hbc_error *error) {
    bool needs_stem = !has_stem(text); /* then "50%%s" is a sign and a stem, as it always was */
    for (const char *at = text; *at;) {
        int length = needs_stem && strncmp(at, "%%s", 3) == 0 ? 0 : length_of_field(at);
        if (length > 0 && !strchr("sedwh%", at[1]))
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "-o has %.*s, but the fields of a pattern are %%s, %%e, %%d, %%w and "
                            "%%h, and %%%% is a percent sign",
                            length, at);
        if (length > 0) {
            fields->stem |= at[1] == 's';
            fields->width |= at[1] == 'w';
            fields->height |= at[1] == 'h';
            fields->any |= at[1] != '%';
        }
        if (*at == '%')
            *copy++ = length > 0 ? *at++ : '%';
        *copy++ = *at++;
    }
    return true;
}

/* Moves the folders before the first field from the pattern to the end of `folder`. */
static void move_fixed_folders(char *pattern, char *folder) {
    const char *rest = pattern;
    for (const char *at = pattern; *at != '%' || at[1] == '%'; at += *at == '%' ? 2 : 1)
        if (*at == '/')
            rest = at + 1;
    char *end = folder + strlen(folder);
    for (const char *at = pattern; at < rest; at += *at == '%' ? 2 : 1)
        *end++ = *at;
    *end = '\0';
    memmove(pattern, rest, strlen(rest) + 1);
}

bool parse_pattern(const char *text, pattern_fields *fields, char **folder, char **rest,
                   hbc_error *error) {
    size_t existing = existing_length(text);
    char *pattern = allocated(calloc(strlen(text) + 1, 2));
    bool is_sound = copy_with_doubled_signs(text + existing, pattern, fields, error);
    if (!is_sound || !fields->any) {
        free(pattern);
        return is_sound;
    }
    *folder = memcpy(allocated(calloc(strlen(text) + 1, 1)), text, existing);
    move_fixed_folders(pattern, *folder);
    *rest = pattern;
    return true;
}

/* Filling in */

static void print_field(FILE *name, char field, const char *mirrored, size_t stem_end,
                        hbi_size sides) {
    const char *base = basename(mirrored), *dot = mirrored + length_without_extension(mirrored);
    switch (field) {
    case 's': fprintf(name, "%.*s", (int)(mirrored + stem_end - base), base); break;
    case 'e': fputs(*dot ? dot + 1 : "", name); break;
    case 'd':
        fprintf(name, "%.*s", base > mirrored ? (int)(base - mirrored) - 1 : 0, mirrored);
        break;
    case 'w': fprintf(name, "%d", sides.width); break;
    case 'h': fprintf(name, "%d", sides.height); break;
    default: fputc('%', name);
    }
}

/* An empty %d or %e may leave a slash at the start, two in a row, or a folder called ".". */
static void drop_empty_folders(char *name) {
    char *end = name;
    for (const char *at = name; *at; at++) {
        bool starts_part = end == name || end[-1] == '/';
        if (!starts_part || !(*at == '/' || strncmp(at, "./", 2) == 0))
            *end++ = *at;
    }
    *end = '\0';
}

/* A pattern that ends in ".%e" has an extension only if the input's is that of the format. */
static bool lacks_extension(const char *pattern, const char *mirrored, hbi_format format) {
    const char *dot = strrchr(pattern, '.');
    if (dot && strcmp(dot, ".%e") == 0)
        return hbi_format_of_path(mirrored + length_without_extension(mirrored)) != format;
    return hbi_format_of_path(pattern) == HBI_FORMAT_UNKNOWN;
}

char *fill_pattern(const char *pattern, const char *mirrored, size_t stem_end, hbi_size sides,
                   hbi_format format) {
    char *name = NULL;
    size_t size = 0;
    FILE *text = allocated(open_memstream(&name, &size));
    for (const char *at = pattern; *at; at++) {
        if (*at == '%')
            print_field(text, *++at, mirrored, stem_end, sides);
        else
            fputc(*at, text);
    }
    if (lacks_extension(pattern, mirrored, format))
        fprintf(text, ".%s", hbi_format_extension(format));
    drop_empty_folders(allocated(fclose(text) == 0 ? name : NULL));
    return name;
}
