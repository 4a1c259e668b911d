/* The kernel cache. A kernel has two names, both of them hashes.
 *
 * Its file is named by the emitted text and the toolchain. A change to hbcore that leaves the text
 * as it was, such as a new comment, therefore compiles nothing.
 *
 * Emitting that text takes tens of milliseconds, which is too long for every start of a program. So
 * a link to the file is named by the request: the pipeline, its directives and hbcore's own
 * sources.
 *
 *     request-9b1c... -> 4f0e....so     made by yesterday's hbcore
 *     request-27aa... -> 4f0e....so     made by today's, which emits the same text
 *
 * The kernels that come with the product are named by their requests alone. */
#include "runtime/cache.h"
#include "compiler_identity.h"
#include "device/program.h"
#include "emit/writer.h"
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

/* This leaves out the compilers, since the user's machine may have none. */
static const char *request_hash(const hbc_schedule *schedule) {
    Arena *arena = schedule->arena;
    const hbc_request *request = schedule->request;
    const char *bindings = bindings_text(arena, schedule->algorithm, request->source.tolerance);
    return hash_of_text(arena, formatted(arena, "%s\n%" PRIx64 "\n%s\n%s\n%s%s",
                                         HBC_COMPILER_IDENTITY, schedule->target.features,
                                         request->disabled_rules ? request->disabled_rules : "",
                                         schedule_text(schedule), request->source.text, bindings));
}

static const char *precompiled_path(const hbc_schedule *schedule, const char *folder) {
    return formatted(schedule->arena, "%s/%s.so", folder, request_hash(schedule));
}

/* The C compiler counts by its name alone, so that a node of a cluster that has none still finds
 * what another node compiled. */
static const char *link_path(const hbc_schedule *schedule, const char *folder) {
    Arena *arena = schedule->arena;
    const char *key = formatted(arena, "%s\n%s\n%s", request_hash(schedule), compiler_name(),
                                schedule->target.is_gpu ? device_compiler_identity(arena) : "");
    return formatted(arena, "%s/request-%s", folder, hash_of_text(arena, key));
}

static const char *file_name(const hbc_schedule *schedule, const char *source) {
    Arena *arena = schedule->arena;
    const char *key =
        formatted(arena, "%s\n%s", toolchain_identity(arena, schedule->target), source);
    return formatted(arena, "%s.so", hash_of_text(arena, key));
}

static const char *emitted_text(const hbc_schedule *schedule) {
    return emit_kernel(lower(schedule, NULL));
}

static const char *cache_home(Arena *arena) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache == '/')
        return cache;
    return home && *home == '/' ? formatted(arena, "%s/.cache", home) : NULL;
}

static bool make_folders(Arena *arena, const char *path) {
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        if (mkdir(formatted(arena, "%.*s", (int)(end - path), path), S_IRWXU) != 0 &&
            errno != EEXIST)
            return false;
    }
    return true;
}

/* The user's private folder of kernels, made if need be. NULL if there can be none. */
static const char *cache_folder(Arena *arena) {
    const char *home = cache_home(arena);
    const char *folder = home ? formatted(arena, "%s/hbimage/kernels", home) : NULL;
    struct stat status;
    if (!folder || !make_folders(arena, folder) || stat(folder, &status) != 0 ||
        !S_ISDIR(status.st_mode))
        return NULL;
    /* What is in it gets run. */
    if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)))
        arena_raise(arena, HBC_ERROR_COMPILER,
                    "%s holds code, so it must be yours and writable by no one else", folder);
    return folder;
}

/* The loader would map a file that is cut short, and the process would die on touching the rest. */
static const char *whole_file(Arena *arena, const char *folder, const char *name) {
    const char *path = formatted(arena, "%s/%s", folder, name);
    return checksum_matches(arena, path, name) ? path : NULL;
}

/* Gives the path of the kernel in the cache, or NULL if it is not there and cannot be put there. */
static const char *cached_file(const hbc_schedule *schedule) {
    Arena *arena = schedule->arena;
    const char *folder = cache_folder(arena);
    if (!folder)
        return NULL;
    const char *link = link_path(schedule, folder);
    char linked[64] = "";
    const char *path =
        readlink(link, linked, sizeof linked - 1) > 0 ? whole_file(arena, folder, linked) : NULL;
    if (path || faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) != 0)
        return path;
    const char *source = emitted_text(schedule), *name = file_name(schedule, source);
    path = formatted(arena, "%s/%s", folder, name);
    if (!whole_file(arena, folder, name))
        compile_kernel(schedule, source, path);
    /* Where no link can be made, the next load only has to emit the text again. */
    unlink(link);
    (void)!symlink(name, link);
    return path;
}

void *open_kernel(const hbc_schedule *schedule) {
    const int mode = RTLD_NOW | RTLD_LOCAL;
    const char *built = folder_beside_library(schedule->arena, "kernels");
    void *library = dlopen(precompiled_path(schedule, built), mode);
    const char *cached = library ? NULL : cached_file(schedule);
    if (cached)
        library = dlopen(cached, mode);
    return library ? library : compile_in_temporary_folder(schedule, emitted_text(schedule));
}

/* A hard link appears whole or not at all. Between two file systems there is none to be had. */
void precompile_kernel(const hbc_schedule *schedule, const char *folder) {
    const char *path = precompiled_path(schedule, folder);
    if (access(path, F_OK) == 0)
        return;
    const char *cached = cached_file(schedule);
    if (!cached || (link(cached, path) != 0 && errno != EEXIST))
        compile_kernel(schedule, emitted_text(schedule), path);
}
