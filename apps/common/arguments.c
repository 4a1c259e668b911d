#include "arguments.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool parse_integer(const char *option, const char *text, int64_t least, int64_t most,
                   int64_t *value, hbc_error *error) {
    char *end = NULL;
    errno = 0;
    *value = strtoimax(text, &end, 10);
    if (end != text && !*end && errno == 0 && *value >= least && *value <= most)
        return true;
    return hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", option,
                    least, most, text);
}

bool parse_real(const char *option, const char *text, double least, double most, double *value,
                hbc_error *error) {
    char *end = NULL;
    *value = strtod(text, &end);
    if (end != text && !*end && *value >= least && *value <= most)
        return true;
    return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s takes a number from %g to %g, not '%s'", option,
                    least, most, text);
}

bool parse_count(const char *option, const char *text, int most, int *count, hbc_error *error) {
    int64_t value = 0;
    if (!parse_integer(option, text, 1, most, &value, error))
        return false;
    *count = (int)value;
    return true;
}

/* Returns 0 unless the whole text is a unit, or empty. */
static int64_t bytes_in_unit(const char *text) {
    static const char prefixes[] = "KMGT";
    const char *prefix = *text ? strchr(prefixes, toupper((unsigned char)*text)) : NULL;
    const char *rest = prefix ? text + 1 : text;
    if (*rest && strcasecmp(rest, "B") != 0 && !(prefix && strcasecmp(rest, "iB") == 0))
        return 0;
    return prefix ? INT64_C(1024) << 10 * (prefix - prefixes) : 1;
}

bool parse_bytes(const char *option, const char *text, int64_t *bytes, hbc_error *error) {
    char *end = NULL;
    double count = strtod(text, &end);
    count *= (double)bytes_in_unit(end + strspn(end, " "));
    if (!(count >= 1 && count <= 0x1p62))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s takes a size such as 512M or 2G, not '%s'",
                        option, text);
    *bytes = (int64_t)count;
    return true;
}
