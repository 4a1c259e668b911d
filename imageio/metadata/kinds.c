/* The kinds of metadata, as people name them. */
#include "metadata/metadata.h"

#include <string.h>
#include <strings.h>

/* In the order of their bits. */
static const char *const names[] = {"copyright", "exif", "xmp", "iptc", "gps", "mtime"};

static unsigned kind_named(const char *name, size_t length) {
    for (size_t i = 0; i < HBC_COUNT(names); i++)
        if (strlen(names[i]) == length && strncasecmp(name, names[i], length) == 0)
            return 1U << i;
    return 0;
}

bool hbi_parse_keep(const char *text, unsigned *kinds, hbc_error *error) {
    static const char gaps[] = ", ";
    do {
        size_t length = strcspn(text, gaps);
        unsigned kind = kind_named(text, length);
        if (kind == 0)
            return hbc_fail(
                error, HBC_ERROR_ARGUMENT,
                "'%.*s' is no kind of metadata; use copyright, exif, xmp, iptc, gps or mtime",
                (int)length, text);
        *kinds |= kind;
        text += length + strspn(text + length, gaps);
    } while (*text);
    return true;
}
