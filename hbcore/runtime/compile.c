/* Runs the C compiler on a generated kernel. */
#include "compiler_identity.h"
#include "device/program.h"
#include "emit/writer.h"
#include "runtime/cache.h"
#include "runtime/cpu.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

static Names command_for(Unit *unit, Target target, const Files *files) {
    const char *compiler = getenv("HB_CC");
    Names command = {0};
    APPEND(unit, command, compiler && *compiler ? compiler : "cc");
    Names flags =
        names_in(unit, formatted(unit, FLAGS ",%s", features_flags(unit, target.features)));
    for (int i = 0; i < flags.count; i++)
        APPEND(unit, command, flags.items[i]);
    const char *const rest[] = {HBC_KERNEL_FLAGS "-o", files->library, files->source, NULL};
    for (size_t i = 0; i < HBC_COUNT(rest); i++)
        APPEND(unit, command, rest[i]);
    return command;
}

/* Syncs first, or a crash could leave an empty kernel under a name that is trusted for ever. */
static bool publish(const char *library, const char *path, hbc_error *error) {
    int file = open(library, O_RDONLY | O_CLOEXEC);
    bool done = file >= 0 && fsync(file) == 0 && rename(library, path) == 0;
    if (!done)
        hbc_fail(error, HBC_ERROR_COMPILER, "cannot write %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    return done;
}

void compile_kernel(const hbc_schedule *schedule, const char *path) {
    Unit *unit = schedule->unit;
    if (schedule->request->on_compile)
        schedule->request->on_compile(schedule->request->user);
    const char *source = emit_kernel(lower(schedule, NULL));
    if (schedule->target.is_gpu)
        source = formatted(unit, "%s%s", source, device_images_in_c(unit, source));
    char *folder = (char *)formatted(unit, "%s.XXXXXX", path);
    if (!mkdtemp(folder))
        unit_raise(unit, HBC_ERROR_COMPILER, "cannot write beside %s: %s", path, strerror(errno));
    Files files = {folder, formatted(unit, "%s/kernel.c", folder),
                   formatted(unit, "%s/kernel.so", folder), formatted(unit, "%s/log", folder)};
    bool done =
        write_source(files.source, source, unit->error) &&
        run_compiler(command_for(unit, schedule->target, &files).items, &files, unit->error) &&
        publish(files.library, path, unit->error);
    unlink(files.source);
    unlink(files.library);
    unlink(files.log);
    rmdir(files.folder);
    if (!done)
        unit_abandon(unit);
}
