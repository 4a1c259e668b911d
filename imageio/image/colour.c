/* Colours as people type them. */
#include "image/image.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The values are those of CSS. */
static const struct {
    const char *name;
    hbi_colour colour;
} names[] = {
    {"white", {255, 255, 255}}, {"black", {0, 0, 0}}, {"grey", {128, 128, 128}},
    {"gray", {128, 128, 128}},  {"red", {255, 0, 0}}, {"green", {0, 128, 0}},
    {"blue", {0, 0, 255}},
};

static bool parse_name(const char *text, hbi_colour *colour) {
    for (size_t i = 0; i < HBC_COUNT(names); i++) {
        if (strcasecmp(text, names[i].name) == 0) {
            *colour = names[i].colour;
            return true;
        }
    }
    return false;
}

/* Three digits need their "#", or they would read as a grey level. */
static bool parse_hexadecimal(const char *text, hbi_colour *colour) {
    bool marked = text[0] == '#';
    const char *digits = marked ? text + 1 : text;
    size_t count = strspn(digits, "0123456789abcdefABCDEF");
    if (digits[count] != '\0' || !(count == 6 || (count == 3 && marked)))
        return false;
    unsigned long value = strtoul(digits, NULL, 16);
    if (count == 3)
        *colour = (hbi_colour){(value >> 8) * 17, (value >> 4 & 15) * 17, (value & 15) * 17};
    else
        *colour = (hbi_colour){value >> 16, value >> 8 & 255, value & 255};
    return true;
}

static bool parse_levels(const char *text, hbi_colour *colour) {
    uint8_t levels[3];
    int count = 0;
    for (; count < 3 && isdigit((unsigned char)*text); count++) {
        char *end = NULL;
        long level = strtol(text, &end, 10);
        if (level > 255)
            return false;
        levels[count] = level;
        text = end + strspn(end, ", ");
    }
    if (*text != '\0' || (count != 1 && count != 3))
        return false;
    *colour = count == 1 ? (hbi_colour){levels[0], levels[0], levels[0]}
                         : (hbi_colour){levels[0], levels[1], levels[2]};
    return true;
}

bool hbi_parse_colour(const char *text, hbi_colour *colour, hbc_error *error) {
    return parse_name(text, colour) || parse_hexadecimal(text, colour) ||
           parse_levels(text, colour) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "'%s' is not a colour; use #rrggbb, r,g,b from 0 to 255, white or black", text);
}
