#include "folders.h"

#include "allocation.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Asking first matters: mkdir locks the parent even if the folder is there. */
static bool has_its_folder(const char *path) {
    char *folder = allocated(strndup(path, basename(path) - path));
    bool exists = *folder == '\0' || access(folder, F_OK) == 0;
    free(folder);
    return exists;
}

bool make_folders_for(const char *path, hbc_error *error) {
    if (has_its_folder(path))
        return true;
    char *folder = formatted("%s", path);
    bool made = true;
    for (char *slash = strchr(folder + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            made = hbc_fail(error, HBC_ERROR_SYSTEM, "cannot make the folder %s: %s", folder,
                            strerror(errno));
        *slash = '/';
    }
    free(folder);
    return made;
}

int obstacle_to_making(const char *path) {
    if (strlen(basename(path)) > NAME_MAX)
        return ENAMETOOLONG;
    char *nearest = formatted("%s", path);
    struct stat status;
    for (bool is_absent = true; is_absent;) {
        *basename(nearest) = '\0';
        size_t length = strlen(nearest);
        if (length <= 1)
            break;
        nearest[length - 1] = '\0'; /* with its slash, a link to nothing would seem absent */
        is_absent = lstat(nearest, &status) != 0 && errno == ENOENT;
        nearest[length - 1] = is_absent ? '\0' : '/';
    }
    int cause = access(*nearest ? nearest : ".", W_OK | X_OK) == 0 ? 0 : errno;
    free(nearest);
    return cause;
}

char *path_with_real_folder(const char *path) {
    const char *name = basename(path);
    char *folder = formatted("%.*s.", (int)(name - path), path), *real = realpath(folder, NULL);
    char *result =
        real ? formatted("%s/%s", strcmp(real, "/") == 0 ? "" : real, name) : formatted("%s", path);
    free(real);
    free(folder);
    return result;
}

bool are_one_file(const char *first_path, const char *second_path) {
    struct stat first, second;
    return first_path && second_path && stat(first_path, &first) == 0 &&
           stat(second_path, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
