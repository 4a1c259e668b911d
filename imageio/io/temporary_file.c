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

FILE *hbi_nameless_file(const char *folder, const char *prefix) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%sXXXXXX", folder, prefix);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    unlink(path);
    FILE *file = fdopen(descriptor, "w+b");
    if (!file)
        close(descriptor);
    return file;
}

/* Not from tmpfile, which ignores TMPDIR. */
FILE *hbi_temporary_file(hbc_error *error) {
    FILE *file = hbi_nameless_file(temporary_folder(), "/hbimage-");
    if (!file)
        hbi_fail_temporary_file(error);
    return file;
}
