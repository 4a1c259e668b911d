#include "folders.h"
#include "system.h"
#include "tune.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static char *folder_of(const char *path) {
    return formatted("%.*s.", (int)(basename(path) - path), path);
}

bool read_tuning_to_change(hbi_tuning *tuning, hbc_error *error) {
    if (!hbi_tuning_read(tuning, error))
        return false;
    if (!*tuning->path)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "there is nowhere to store a tuning, since HB_TUNING is off or HOME is not "
                        "set; name a file in HB_TUNING");
    if (tuning->is_foreign)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "%s is another processor's; delete it, or name another file in HB_TUNING",
                        tuning->path);
    return make_folders_for(tuning->path, error) && save_file(tuning->path, NULL, NULL, error);
}

char *choice_text(const hbi_choice *choice) {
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
static bool copy_other_lines(const hbi_tuning *tuning, const char *kernel, FILE *copy) {
    FILE *old = fopen(tuning->path, "re");
    if (!old)
        return errno == ENOENT && fprintf(copy, HBI_TUNING_FORMAT " %d\nprocessor %s\n",
                                          HBI_TUNING_VERSION, tuning->processor) > 0;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, old) > 0;)
        if (!is_line_of(kernel, line))
            fputs(line, copy);
    free(line);
    bool is_whole = !ferror(old);
    fclose(old);
    return is_whole;
}

typedef struct {
    const hbi_tuning *tuning;
    const hbi_choice *choice;
} change;

/* It syncs, since a crash must not leave an empty file, which would stop every program. */
static bool write_changed(FILE *stream, const void *content) {
    const change *made = content;
    char *line = choice_text(made->choice);
    bool written = copy_other_lines(made->tuning, made->choice->kernel, stream) &&
                   (!*made->choice->schedule || fprintf(stream, "%s\n", line) > 0);
    free(line);
    return written && fflush(stream) == 0 && fsync(fileno(stream)) == 0;
}

static bool read_and_write(const hbi_choice *choice, hbc_error *error) {
    hbi_tuning tuning;
    bool done = read_tuning_to_change(&tuning, error) &&
                ((!tuning.count && !*choice->schedule) ||
                 save_file(tuning.path, write_changed, &(change){&tuning, choice}, error));
    free(tuning.choices);
    return done;
}

/* The folder is locked, since another run may be tuning another pipeline. */
bool store_choice(const hbi_choice *choice, hbc_error *error) {
    hbi_tuning tuning;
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
