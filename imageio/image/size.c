/* Sizes and gravities as people type them. */
#include "image/image.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { ABSENT = -1 };

static void skip_spaces(const char **text) {
    *text += strspn(*text, " \t\r\n");
}

static bool take(const char **text, const char *word) {
    if (strncmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    skip_spaces(text);
    return true;
}

static long take_side(const char **text) {
    if (!isdigit((unsigned char)**text))
        return ABSENT;
    char *end = NULL;
    long side = strtol(*text, &end, 10);
    *text = end;
    skip_spaces(text);
    return side;
}

static void take_suffix(const char **text, hbi_box *box) {
    if (take(text, ">"))
        box->scaling = HBI_SCALE_DOWN;
    else if (take(text, "<"))
        box->scaling = HBI_SCALE_UP;
    else if (take(text, "!"))
        box->fit = HBI_FIT_STRETCH;
}

bool hbi_parse_size(const char *text, hbi_box *box, hbc_error *error) {
    hbi_box parsed = *box;
    const char *rest = text;
    skip_spaces(&rest);
    long width = take_side(&rest);
    bool has_times = take(&rest, "x") || take(&rest, "X") || take(&rest, "\u00d7");
    long height = has_times ? take_side(&rest) : width;
    take_suffix(&rest, &parsed);

    if (*rest != '\0' || (width == ABSENT && height == ABSENT))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "'%s' is not a size; use N, WxH, Wx or xH, then at most one of > < !",
                        text);
    if (width == 0 || height == 0 || width > HBI_MAX_SIDE || height > HBI_MAX_SIDE)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "the sides of size '%s' must be from 1 to %d",
                        text, HBI_MAX_SIDE);
    parsed.width = width == ABSENT ? 0 : (int)width;
    parsed.height = height == ABSENT ? 0 : (int)height;
    if (!hbi_check_box(&parsed, error))
        return false;
    *box = parsed;
    return true;
}

static const struct {
    const char *name;
    float right, down;
} gravities[] = {
    {"centre", 0, 0},  {"center", 0, 0},          {"north", 0, -0.5}, {"northeast", 0.5, -0.5},
    {"east", 0.5, 0},  {"southeast", 0.5, 0.5},   {"south", 0, 0.5},  {"southwest", -0.5, 0.5},
    {"west", -0.5, 0}, {"northwest", -0.5, -0.5},
};

bool hbi_parse_gravity(const char *text, hbi_box *box, hbc_error *error) {
    for (size_t i = 0; i < HBC_COUNT(gravities); i++) {
        if (strcasecmp(text, gravities[i].name) == 0) {
            box->focus_right = gravities[i].right;
            box->focus_down = gravities[i].down;
            return true;
        }
    }
    return hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "'%s' is not a gravity; use centre, or a direction such as north or southwest",
                    text);
}
