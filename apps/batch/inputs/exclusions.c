/* The globs of --exclude, which follow rsync's rules. Below an input folder:
 *
 *     *.gif       a name, at any depth
 *     drafts/     the same, but only a folder
 *     2019/raw    the last parts of a path
 *     /raw        a path from the top of the input, as is ./raw
 *     photos/raw  the same, for the input photos
 *
 * Two stars between slashes stand for any number of folders. All that lies below a folder that
 * matches is left out too. */
#include "inputs.h"

#include <fnmatch.h>
#include <stdlib.h>

/* Steps over slashes, and over the folders "." and "..", which no glob is meant for. */
static const char *next_name(const char *path) {
    for (;;) {
        path += strspn(path, "/");
        size_t length = strcspn(path, "/");
        if (length == 0 || length > 2 || strspn(path, ".") != length)
            return path;
        path += length;
    }
}

static const char *after_name(const char *path) {
    return next_name(strchrnul(path, '/'));
}

static bool first_names_match(const char *glob, const char *path) {
    char *part = allocated(strndup(glob, strcspn(glob, "/"))),
         *name = allocated(strndup(path, strcspn(path, "/")));
    bool matches = fnmatch(part, name, 0) == 0;
    free(name);
    free(part);
    return matches;
}

static bool matches_from_any_name(const char *glob, const char *path, bool may_end);

/* Whether the glob matches the first names of the path. Unless it `may_end` with the path, it must
 * leave a name over, and so match a folder. */
static bool matches_start(const char *glob, const char *path, bool may_end) {
    if (*glob == '\0' || *path == '\0')
        return *glob == '\0' && (*path != '\0' || may_end);
    if (strncmp(glob, "**/", 3) == 0 && *after_name(glob) != '\0')
        return matches_from_any_name(after_name(glob), path, may_end);
    return first_names_match(glob, path) &&
           matches_start(after_name(glob), after_name(path), may_end);
}

static bool matches_from_any_name(const char *glob, const char *path, bool may_end) {
    for (; *path; path = after_name(path))
        if (matches_start(glob, path, may_end))
            return true;
    return false;
}

static bool matches_glob(const char *glob, const char *path, size_t top, bool is_folder) {
    bool may_end = is_folder || glob[strlen(glob) - 1] != '/';
    bool is_anchored = *glob == '/' || strncmp(glob, "./", 2) == 0;
    const char *names = next_name(glob), *below = next_name(path + top), *input = next_name(path);
    if (*names == '\0')
        return false;
    size_t length = input < path + top ? (size_t)(path + top - input) : 0;
    if (length > 0 && strncmp(names, input, length) == 0 && names[length] != '\0' &&
        matches_start(next_name(names + length), below, may_end))
        return true;
    return (is_anchored ? matches_start : matches_from_any_name)(names, below, may_end);
}

bool is_excluded_below(const batch_settings *settings, const char *path, size_t top,
                       bool is_folder) {
    for (size_t i = 0; i < settings->exclusion_count; i++)
        if (matches_glob(settings->exclusions[i], path, top, is_folder))
            return true;
    return false;
}

bool is_excluded(const batch_settings *settings, const char *path, bool is_folder) {
    return is_excluded_below(settings, path, 0, is_folder);
}
