#include "temporary_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *temporary_folder(void) {
    const char *folder = secure_getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

bool hbi_fail_temporary_file(hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_SYSTEM, "cannot use a temporary file in %s (TMPDIR): %s",
                    temporary_folder(), strerror(errno));
}

/* Not from tmpfile, which ignores TMPDIR. */
FILE *hbi_temporary_file(hbc_error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/hbimage-XXXXXX", temporary_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    if (!file)
        hbi_fail_temporary_file(error);
    if (descriptor >= 0)
        unlink(path);
    if (descriptor >= 0 && !file)
        close(descriptor);
    return file;
}
