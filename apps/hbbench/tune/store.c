#include "store.h"

#include "allocation.h"
#include "atomic_file.h"
#include "folders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static char *folder_of(const char *path) {
    return formatted("%.*s.", (int)(basename(path) - path), path);
}

static bool check_writable(const char *path, hbc_error *error) {
    if (!make_folders_for(path, error))
        return false;
    hbi_atomic_file file;
    hbc_error cause = {0};
    bool is_writable = hbi_atomic_open(&file, path, &cause);
    hbi_atomic_close(&file);
    return is_writable || hbc_fail(error, cause.status, "cannot write %s: %s", path, cause.message);
}

bool read_tuning_to_change(hbc_tuning *tuning, hbc_error *error) {
    if (!hbc_tuning_read(tuning, error))
        return false;
    if (!*tuning->path)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "there is nowhere to store a tuning, since HB_TUNING is off or HOME is not "
                        "set; name a file in HB_TUNING");
    if (tuning->is_foreign)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "%s is another processor's; delete it, or name another file in HB_TUNING",
                        tuning->path);
    return check_writable(tuning->path, error);
}

char *choice_text(const hbc_choice *choice) {
    char *text = formatted("%s %s", choice->kernel, choice->schedule);
    for (int i = 0; i < choice->parameter_count; i++) {
        char *start = text;
        text =
            formatted("%s %s=%d", start, choice->parameters[i].name, choice->parameters[i].value);
        free(start);
    }
    return text;
}

static bool is_line_of(const char *kernel, const char *line) {
    const char *word = line + strspn(line, " \t\r");
    return strcspn(word, " \t\r") == strlen(kernel) && !strncmp(word, kernel, strlen(kernel));
}

/* The lines are copied as they stand, so that the user's comments stay. */
static bool copy_other_lines(const hbc_tuning *tuning, const char *kernel, FILE *copy) {
    FILE *old = fopen(tuning->path, "re");
    if (!old)
        return errno == ENOENT && fprintf(copy, HBC_TUNING_FORMAT " %d\nprocessor %s\n",
                                          HBC_TUNING_VERSION, tuning->processor) > 0;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, old) > 0;)
        if (!is_line_of(kernel, line))
            fputs(line, copy);
    free(line);
    bool is_whole = !ferror(old);
    fclose(old);
    return is_whole;
}

static bool write_lines(const hbc_tuning *tuning, const hbc_choice *choice, FILE *stream) {
    char *line = choice_text(choice);
    bool written = copy_other_lines(tuning, choice->kernel, stream) &&
                   (!*choice->schedule || fprintf(stream, "%s\n", line) > 0);
    free(line);
    return written;
}

static bool write_with(const hbc_tuning *tuning, const hbc_choice *choice, hbc_error *error) {
    hbi_atomic_file file;
    hbc_error cause = {0};
    if (hbi_atomic_open(&file, tuning->path, &cause)) {
        /* A crash must not leave an empty file, which would stop every program. */
        if (write_lines(tuning, choice, file.stream) && fflush(file.stream) == 0 &&
            fsync(fileno(file.stream)) == 0)
            hbi_atomic_commit(&file, &cause);
        else
            hbc_fail(&cause, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    }
    hbi_atomic_close(&file);
    return cause.status == HBC_OK ||
           hbc_fail(error, cause.status, "cannot write %s: %s", tuning->path, cause.message);
}

static bool read_and_write(const hbc_choice *choice, hbc_error *error) {
    hbc_tuning tuning;
    bool done = read_tuning_to_change(&tuning, error) &&
                ((!tuning.count && !*choice->schedule) || write_with(&tuning, choice, error));
    free(tuning.choices);
    return done;
}

/* The folder is locked, since another run may be tuning another pipeline. */
bool store_choice(const hbc_choice *choice, hbc_error *error) {
    hbc_tuning tuning;
    bool is_open = read_tuning_to_change(&tuning, error);
    free(tuning.choices);
    if (!is_open)
        return false;
    char *folder = folder_of(tuning.path);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    bool done = read_and_write(choice, error);
    close(lock);
    free(folder);
    return done;
}
