/* Runs the C compiler on a generated kernel. */
#include "compiler_identity.h"
#include "device/program.h"
#include "runtime/cache.h"
#include "runtime/cpu.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define FLAGS "-std=gnu11,-O2,-fPIC,-shared,-fwrapv,-ffp-contract=off,-w"

typedef struct {
    const char *folder, *source, *library, *log;
} Files;

static bool write_source(const char *path, const char *text, hbc_error *error) {
    FILE *file = fopen(path, "we");
    bool written = file && fputs(text, file) >= 0;
    if ((file && fclose(file) != 0) || !written)
        return hbc_fail(error, HBC_ERROR_COMPILER, "cannot write %s: %s", path, strerror(errno));
    return true;
}

static bool report_log(const char *compiler, const char *log, hbc_error *error) {
    char start[600] = "";
    FILE *file = fopen(log, "re");
    if (file) {
        start[fread(start, 1, sizeof start - 1, file)] = '\0';
        fclose(file);
    }
    return hbc_fail(
        error, HBC_ERROR_COMPILER,
        "the C compiler '%s' failed (kernels need gcc 12 or clang; HB_CC names another):\n%s",
        compiler, start);
}

static bool run_compiler(const char *const *command, const Files *files, hbc_error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, files->log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int problem = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (problem)
        return hbc_fail(error, HBC_ERROR_COMPILER,
                        "this kernel must be compiled, but the C compiler '%s' cannot be run: %s; "
                        "install gcc or clang, or name one in HB_CC",
                        command[0], strerror(problem));
    /* If the host program reaps children itself the status is lost, and the file has to tell. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return (status == 0 && access(files->library, F_OK) == 0) ||
           report_log(command[0], files->log, error);
}

const char *compiler_name(void) {
    const char *named = getenv("HB_CC");
    return named && *named ? named : "cc";
}

/* The command and the cache's key both take their flags from here, so they cannot disagree. */
static Names flags_for(Arena *arena, Target target) {
    static const char *const sanitizer_flags[] = {HBC_KERNEL_FLAGS NULL};
    Names flags =
        names_in(arena, formatted(arena, FLAGS ",%s", features_flags(arena, target.features)));
    for (const char *const *flag = sanitizer_flags; *flag; flag++)
        APPEND(arena, flags, *flag);
    return flags;
}

/* The size and the time of the program's file tell an upgrade, at less cost than asking it. */
static const char *program_identity(Arena *arena, const char *name) {
    const char *folders = strchr(name, '/') ? NULL : getenv("PATH");
    char *rest = (char *)formatted(arena, "%s", folders ? folders : "");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        char *file = realpath(formatted(arena, "%s%s%s", folder, *folder ? "/" : "", name),
                              arena_allocate(arena, PATH_MAX));
        struct stat status;
        if (file && access(file, X_OK) == 0 && stat(file, &status) == 0)
            return formatted(arena, "%s %lld %lld", file, (long long)status.st_size,
                             (long long)status.st_mtime);
    }
    return name;
}

const char *toolchain_identity(Arena *arena, Target target) {
    Text text = {0};
    text_add(arena, &text, "%s %s", program_identity(arena, compiler_name()),
             target.is_gpu ? device_compiler_identity(arena) : "");
    Names flags = flags_for(arena, target);
    for (int i = 0; i < flags.count; i++)
        text_add(arena, &text, " %s", flags.items[i]);
    return text_string(&text);
}

static Names command_for(Arena *arena, Target target, const Files *files) {
    Names command = {0}, flags = flags_for(arena, target);
    APPEND(arena, command, compiler_name());
    for (int i = 0; i < flags.count; i++)
        APPEND(arena, command, flags.items[i]);
    const char *const rest[] = {"-o", files->library, files->source, NULL};
    for (size_t i = 0; i < HBC_COUNT(rest); i++)
        APPEND(arena, command, rest[i]);
    return command;
}

static void remove_files(const Files *files) {
    unlink(files->source);
    unlink(files->library);
    unlink(files->log);
    rmdir(files->folder);
}

/* Works in a new private folder whose path starts with `stem`. The caller removes the files. */
static Files compile(const hbc_schedule *schedule, const char *source, const char *stem) {
    Arena *arena = schedule->arena;
    if (schedule->request->on_compile)
        schedule->request->on_compile(schedule->request->user);
    if (schedule->target.is_gpu)
        source = formatted(arena, "%s%s", source, device_images_in_c(arena, source));
    char *folder = (char *)formatted(arena, "%s.XXXXXX", stem);
    if (!mkdtemp(folder))
        arena_raise(arena, HBC_ERROR_COMPILER, "cannot make %s to compile a kernel in: %s", folder,
                    strerror(errno));
    Files files = {folder, formatted(arena, "%s/kernel.c", folder),
                   formatted(arena, "%s/kernel.so", folder), formatted(arena, "%s/log", folder)};
    if (write_source(files.source, source, arena->error) &&
        run_compiler(command_for(arena, schedule->target, &files).items, &files, arena->error))
        return files;
    remove_files(&files);
    arena_abandon(arena);
}

void compile_kernel(const hbc_schedule *schedule, const char *source, const char *path) {
    Files files = compile(schedule, source, path);
    bool is_in_place = append_checksum(schedule->arena, files.library, basename(path)) &&
                       rename(files.library, path) == 0;
    int problem = errno;
    remove_files(&files);
    if (!is_in_place)
        arena_raise(schedule->arena, HBC_ERROR_COMPILER, "cannot write %s: %s", path,
                    strerror(problem));
}

void *compile_in_temporary_folder(const hbc_schedule *schedule, const char *source) {
    const char *named = getenv("TMPDIR"), *parent = named && *named == '/' ? named : P_tmpdir;
    Files files =
        compile(schedule, source, formatted(schedule->arena, "%s/hbimage-kernel", parent));
    void *library = dlopen(files.library, RTLD_NOW | RTLD_LOCAL);
    remove_files(&files);
    if (!library)
        arena_raise(schedule->arena, HBC_ERROR_COMPILER,
                    "cannot load a compiled kernel: %s; XDG_CACHE_HOME names another place for it",
                    dlerror());
    return library;
}
