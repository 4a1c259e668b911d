#include "runtime/cache.h"
#include "compiler_identity.h"
#include "device/program.h"
#include "language/bindings.h"
#include "runtime/plugin.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *precompiled_name(const hbc_schedule *schedule) {
    const hbc_request *request = schedule->request;
    const char *recipe =
        formatted(schedule->unit, "%s\n%" PRIx64 "\n%s\n%s\n%s%s", HBC_COMPILER_IDENTITY,
                  schedule->target.features, request->disabled_rules ? request->disabled_rules : "",
                  schedule_text(schedule), request->source.text,
                  bindings_text(schedule->unit, schedule->algorithm, request->source.tolerance));
    return formatted(schedule->unit, "%s.so", hash_of_text(schedule->unit, recipe));
}

static const char *cached_name(const hbc_schedule *schedule) {
    Unit *unit = schedule->unit;
    const char *recipe = formatted(unit, "%s\n%s\n%s", precompiled_name(schedule), compiler_name(),
                                   schedule->target.is_gpu ? device_compiler_identity(unit) : "");
    return formatted(unit, "%s.so", hash_of_text(unit, recipe));
}

static const char *cache_home(Unit *unit) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache == '/')
        return cache;
    return home && *home == '/' ? formatted(unit, "%s/.cache", home) : NULL;
}

static bool make_folders(Unit *unit, const char *path) {
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        if (mkdir(formatted(unit, "%.*s", (int)(end - path), path), S_IRWXU) != 0 &&
            errno != EEXIST)
            return false;
    }
    return true;
}

/* The user's private folder of kernels, made if need be. NULL if there can be none. */
static const char *cache_folder(Unit *unit) {
    const char *home = cache_home(unit);
    const char *folder = home ? formatted(unit, "%s/hbimage/kernels", home) : NULL;
    struct stat status;
    if (!folder || !make_folders(unit, folder) || stat(folder, &status) != 0 ||
        !S_ISDIR(status.st_mode))
        return NULL;
    /* What is in it gets run. */
    if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)))
        unit_raise(unit, HBC_ERROR_COMPILER,
                   "%s holds code, so it must be yours and writable by no one else", folder);
    return folder;
}

void *open_precompiled(const hbc_schedule *schedule) {
    Unit *unit = schedule->unit;
    const char *folder = folder_beside_library(unit, "kernels");
    return dlopen(formatted(unit, "%s/%s", folder, precompiled_name(schedule)),
                  RTLD_NOW | RTLD_LOCAL);
}

/* The loader would map a file that is cut short, and the process would die on touching the rest. */
static void *open_from(const char *folder, const hbc_schedule *schedule) {
    Unit *unit = schedule->unit;
    const char *name = cached_name(schedule), *path = formatted(unit, "%s/%s", folder, name);
    if (!checksum_matches(unit, path, name)) {
        if (faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) != 0)
            return NULL;
        compile_kernel(schedule, path);
    }
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

void *open_cached(const hbc_schedule *schedule) {
    const char *folder = cache_folder(schedule->unit);
    void *library = folder ? open_from(folder, schedule) : NULL;
    return library ? library : compile_in_temporary_folder(schedule);
}
