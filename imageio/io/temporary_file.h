#ifndef IMAGEIO_TEMPORARY_FILE_H
#define IMAGEIO_TEMPORARY_FILE_H

#include "hbimage.h"

/* A file with no name, in TMPDIR or /tmp, for writing and reading back. */
FILE *hbi_temporary_file(hbc_error *error);
/* The same elsewhere. The two parts are joined as they are. A failure sets errno. */
FILE *hbi_nameless_file(const char *folder, const char *prefix);
/* Records errno as a failure of such a file. Always returns false. */
bool hbi_fail_temporary_file(hbc_error *error);

#endif
