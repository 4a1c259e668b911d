/* The kernel cache. A kernel has two names, both of them hashes.
 *
 * Its file is named by the emitted text and the toolchain. A change to hbcore that leaves the text
 * as it was, such as a new comment, therefore compiles nothing.
 *
 * Emitting that text takes tens of milliseconds, which is too long for every start of a program. So
 * a link to the file is named by the request: the pipeline, its directives and hbcore's own
 * sources. A link is a plain file that holds the other's name, and so survives any file system and
 * any way of copying the cache.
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
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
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

/* The user's folder of kernels, made if need be. NULL if there can be none. */
static const char *cache_folder(Arena *arena) {
    const char *home = cache_home(arena);
    const char *folder = home ? formatted(arena, "%s/hbimage/kernels", home) : NULL;
    struct stat status;
    bool exists = folder && make_folders(arena, folder) && stat(folder, &status) == 0 &&
                  S_ISDIR(status.st_mode);
    return exists ? folder : NULL;
}

/* What is in the cache gets run, so nobody else may be able to change it. */
static bool is_private(const char *folder) {
    struct stat status;
    return stat(folder, &status) == 0 && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/* The loader would map a file that is cut short, and the process would die on touching the rest. */
static const char *whole_file(Arena *arena, const char *folder, const char *name) {
    const char *path = formatted(arena, "%s/%s", folder, name);
    return checksum_matches(arena, path, name) ? path : NULL;
}

/* A link that is damaged, or is being written, names no whole file. */
static const char *linked_file(Arena *arena, const char *folder, const char *link) {
    char name[64];
    FILE *file = fopen(link, "re");
    if (!file)
        return NULL;
    bool has_name = fgets(name, sizeof name, file) != NULL;
    fclose(file);
    return has_name ? whole_file(arena, folder, name) : NULL;
}

/* If this fails, the next load only has to emit the text again. */
static void write_link(const char *link, const char *name) {
    FILE *file = fopen(link, "we");
    if (file) {
        fputs(name, file);
        fclose(file);
    }
}

/* Gives the path of the kernel in the cache, or NULL if it is not there and cannot be put there. */
static const char *cached_file(const hbc_schedule *schedule, const char *folder) {
    Arena *arena = schedule->arena;
    const char *link = link_path(schedule, folder), *path = linked_file(arena, folder, link);
    if (path)
        return path;
    const char *source = emitted_text(schedule), *name = file_name(schedule, source);
    path = formatted(arena, "%s/%s", folder, name);
    if (!whole_file(arena, folder, name)) {
        if (faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) != 0)
            return NULL;
        compile_kernel(schedule, source, path);
    }
    write_link(link, name);
    return path;
}

static void *open_file(const char *path) {
    return path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
}

void *open_kernel(const hbc_schedule *schedule) {
    Arena *arena = schedule->arena;
    void *library = open_file(precompiled_path(schedule, folder_beside_library(arena, "kernels")));
    if (library)
        return library;
    const char *folder = cache_folder(arena);
    if (folder && !is_private(folder))
        arena_raise(arena, HBC_ERROR_COMPILER,
                    "%s holds code, so it must be yours and writable by no one else", folder);
    library = open_file(folder ? cached_file(schedule, folder) : NULL);
    return library ? library : compile_in_temporary_folder(schedule, emitted_text(schedule));
}

/* The copy appears whole or not at all. */
static bool copy_file(Arena *arena, const char *from, const char *to) {
    char *partial = (char *)formatted(arena, "%s.XXXXXX", to);
    int source = open(from, O_RDONLY | O_CLOEXEC), copy = mkostemp(partial, O_CLOEXEC);
    struct stat status;
    bool is_whole = source >= 0 && copy >= 0 && fstat(source, &status) == 0 &&
                    sendfile(copy, source, NULL, status.st_size) == status.st_size &&
                    fchmod(copy, status.st_mode) == 0;
    if (source >= 0)
        close(source);
    bool is_in_place = copy >= 0 && close(copy) == 0 && is_whole && rename(partial, to) == 0;
    if (!is_in_place)
        unlink(partial);
    return is_in_place;
}

/* A build does without a cache that is not private. Some file systems make every folder public. */
void precompile_kernel(const hbc_schedule *schedule, const char *folder) {
    const char *path = precompiled_path(schedule, folder);
    if (access(path, F_OK) == 0)
        return;
    const char *cache = cache_folder(schedule->arena);
    const char *cached = cache && is_private(cache) ? cached_file(schedule, cache) : NULL;
    if (!cached || !copy_file(schedule->arena, cached, path))
        compile_kernel(schedule, emitted_text(schedule), path);
}
