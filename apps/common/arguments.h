/* Values on a command line. Each error starts with `option`, the name that the user typed. */
#ifndef APPS_ARGUMENTS_H
#define APPS_ARGUMENTS_H

#include "hbcore.h"

enum { EXIT_USAGE = 2 }; /* bad usage or set-up: nothing was done */

typedef struct {
    int width, height;
} extent;

/* In these two, both limits are allowed. */
bool parse_integer(const char *option, const char *text, int64_t least, int64_t most,
                   int64_t *value, hbc_error *error);
bool parse_real(const char *option, const char *text, double least, double most, double *value,
                hbc_error *error);
/* The count is from 1 to `most`. */
bool parse_count(const char *option, const char *text, int most, int *count, hbc_error *error);
/* A number of bytes, or of binary units as in "512M", "1.5G" or "2GiB". */
bool parse_bytes(const char *option, const char *text, int64_t *bytes, hbc_error *error);

/* These two need libhbimage. */

extern const char *const filter_names[5]; /* by hbi_filter */
/* "WxH", or "N" for a square. */
bool parse_extent(const char *option, const char *text, extent *size, hbc_error *error);

#endif
