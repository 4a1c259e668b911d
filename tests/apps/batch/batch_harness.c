#include "batch_harness.h"

#include <fcntl.h>
#include <glob.h>
#include <jansson.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MICROSECONDS_BETWEEN_LOOKS = 200 };

outcome run_script(const char *script) {
    const char *apps = HB_BUILD_DIR "/bin";
    return RUN("sh", "-c", text_of("PATH=\"$0:$PATH\"; %s", script), apps);
}

void make_pictures(int count) {
    for (int i = 0; i < count; i++)
        (i % 2 ? make_jpeg : make_png)(text_of("in/%d/%d.%s", i % 3, i, i % 2 ? "jpg" : "png"),
                                       20 + i, 20);
}

void make_truncated_jpeg(const char *path) {
    size_t size = 0;
    make_jpeg(path, 200, 200);
    const char *whole = read_file(path, &size);
    write_file(path, whole, size / 2);
}

void assert_same_trees(const char *first, const char *second) {
    outcome compared = RUN("diff", "-r", first, second);
    ck_assert_msg(compared.status == 0, "%.1000s%.500s", compared.out, compared.err);
}

ino_t inode_of(const char *path) {
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status.st_ino;
}

const char *column_of(const char *manifest, const char *key) {
    const char *column = "";
    for (char *rest = read_file(manifest, NULL); *rest;) {
        const char *line = strsep(&rest, "\n");
        ck_assert_msg(rest, "a row has no end: %s", line);
        json_t *row = json_loads(line, 0, NULL);
        ck_assert_msg(json_is_object(row), "not JSON: %s", line);
        char *value = json_dumps(json_object_get(row, key), JSON_ENCODE_ANY | JSON_COMPACT);
        column = text_of("%s%s ", column, value ? value : "-");
        free(value);
        json_decref(row);
    }
    return column;
}

background_run start_run(const char *const *arguments) {
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "errors",
                                     O_WRONLY | O_CREAT | O_TRUNC, 0666);
    /* The suite itself may have been started to ignore them. */
    signal(SIGINT, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    background_run run = {.input = ends[1]};
    ck_assert_int_eq(
        posix_spawnp(&run.id, arguments[0], &actions, NULL, (char *const *)arguments, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    return run;
}

void feed_most_of(const background_run *run, const char *path) {
    size_t size = 0;
    const char *bytes = read_file(path, &size);
    size -= size / 10;
    ck_assert_int_eq(write(run->input, bytes, size), size);
}

void wait_for_files(const char *pattern, size_t count) {
    for (size_t found = 0; found < count; usleep(MICROSECONDS_BETWEEN_LOOKS)) {
        glob_t matches = {0};
        found = glob(pattern, 0, NULL, &matches) == 0 ? matches.gl_pathc : 0;
        globfree(&matches);
    }
}

void wait_for_lines(const char *path, size_t count) {
    wait_for_files(path, 1);
    FILE *file = fopen(path, "re");
    ck_assert_ptr_nonnull(file);
    while (count > 0) {
        int next = getc(file);
        count -= next == '\n';
        if (next == EOF) {
            clearerr(file);
            usleep(MICROSECONDS_BETWEEN_LOOKS);
        }
    }
    fclose(file);
}

int finish_run(const background_run *run, const char *path) {
    size_t size = 0;
    const char *bytes = path ? read_file(path, &size) : "";
    ck_assert_int_eq(write(run->input, bytes + size - size / 10, size / 10), size / 10);
    close(run->input);
    int status = 0;
    ck_assert_int_eq(waitpid(run->id, &status, 0), run->id);
    ck_assert(WIFEXITED(status));
    return WEXITSTATUS(status);
}

int stop_run(const background_run *run, int signal) {
    int status = 0;
    ck_assert_int_eq(kill(run->id, signal), 0);
    ck_assert_int_eq(waitpid(run->id, &status, 0), run->id);
    close(run->input);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}
