/* Finds and reads this machine's tuning file. */
#include "hbimage_tuning.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char spaces[] = " \t\r";

/* Each run of other characters than letters and digits becomes one hyphen. */
static void simplify(char *name) {
    char *end = name;
    for (const char *next = name; *next; next++)
        if (isascii(*next) && isalnum((unsigned char)*next))
            *end++ = *next;
        else if (end > name && end[-1] != '-')
            *end++ = '-';
    *(end > name && end[-1] == '-' ? end - 1 : end) = '\0';
}

/* Machines that share a home folder differ in the file's name. */
static void find_usual_path(hbi_tuning *tuning) {
    const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    bool has_config = config && *config == '/';
    if (!has_config && !(home && *home == '/'))
        return;
    struct utsname system = {0};
    uname(&system);
    char name[NAME_MAX - sizeof ".txt"];
    snprintf(name, sizeof name, "%.55s %s", system.nodename, tuning->processor);
    simplify(name);
    snprintf(tuning->path, sizeof tuning->path, "%s%s/hbimage/tuning/%s.txt",
             has_config ? config : home, has_config ? "" : "/.config", name);
}

static void find_path(hbi_tuning *tuning) {
    const char *named = getenv("HB_TUNING");
    if (!named || !*named)
        find_usual_path(tuning);
    else if (strcmp(named, "off") != 0)
        snprintf(tuning->path, sizeof tuning->path, "%s", named);
}

static bool copy_word(char *place, size_t size, const char *word) {
    return word && *word && (size_t)snprintf(place, size, "%s", word) < size;
}

static bool parse_parameter(char *word, hbi_tuned_parameter *parameter) {
    char *digits = strchr(word, '='), *end = NULL;
    if (!digits)
        return false;
    *digits++ = '\0';
    long value = strtol(digits, &end, 10);
    parameter->value = (int)value;
    return end > digits && !*end && value == parameter->value &&
           copy_word(parameter->name, sizeof parameter->name, word);
}

/* These give what is wrong with their line, or NULL. */

static const char *parse_choice(char *line, hbi_choice *choice) {
    char *rest = NULL;
    *choice = (hbi_choice){0};
    if (!copy_word(choice->kernel, sizeof choice->kernel, strtok_r(line, spaces, &rest)) ||
        !copy_word(choice->schedule, sizeof choice->schedule, strtok_r(NULL, spaces, &rest)) ||
        strpbrk(choice->schedule, "/="))
        return "expected a kernel, then the name of a schedule";
    for (char *word; (word = strtok_r(NULL, spaces, &rest));)
        if (choice->parameter_count == HBI_MOST_TUNED_PARAMETERS ||
            !parse_parameter(word, &choice->parameters[choice->parameter_count++]))
            return "expected parameters, each as NAME=INTEGER";
    return NULL;
}

static const char *add_choice(char *line, hbi_tuning *tuning) {
    hbi_choice *more = reallocarray(tuning->choices, tuning->count + 1, sizeof *more);
    if (!more)
        return "out of memory";
    tuning->choices = more;
    return parse_choice(line, &more[tuning->count++]);
}

static const char *check_format(const char *line) {
    static const char format[] = HBI_TUNING_FORMAT " ";
    char *end = NULL;
    bool is_ours = !strncmp(line, format, strlen(format));
    long version = is_ours ? strtol(line + strlen(format), &end, 10) : 0;
    if (version < 1 || *end)
        return "expected '" HBI_TUNING_FORMAT "' and a version";
    return version > HBI_TUNING_VERSION ? "it is from a later release of hbimage" : NULL;
}

static const char *check_processor(const char *line, hbi_tuning *tuning) {
    static const char key[] = "processor ";
    if (strncmp(line, key, strlen(key)) != 0)
        return "expected 'processor' and its name";
    tuning->is_foreign = strcmp(line + strlen(key), tuning->processor) != 0;
    return NULL;
}

static const char *take_line(char *line, int number, hbi_tuning *tuning) {
    if (!strchr(line, '\n'))
        return "the line is cut short, too long, or not text";
    line[strcspn(line, "\r\n")] = '\0';
    if (number <= 2)
        return number == 1 ? check_format(line) : check_processor(line, tuning);
    char first = line[strspn(line, spaces)];
    return !first || first == '#' ? NULL : add_choice(line, tuning);
}

static bool take_lines(FILE *file, hbi_tuning *tuning, hbc_error *error) {
    char line[2048];
    for (int number = 1; !tuning->is_foreign; number++) {
        bool has_line = fgets(line, sizeof line, file);
        if (!has_line && number > 2 && !ferror(file))
            break;
        const char *fault = has_line       ? take_line(line, number, tuning)
                            : ferror(file) ? strerror(errno)
                                           : "the file ends too soon";
        if (fault)
            return hbc_fail(error, HBC_ERROR_PLUGIN,
                            "%s:%d: %s; delete this tuning file, or set HB_TUNING=off",
                            tuning->path, number, fault);
    }
    return true;
}

bool hbi_tuning_read(hbi_tuning *tuning, hbc_error *error) {
    *tuning = (hbi_tuning){0};
    hbc_cpu_describe(tuning->processor, sizeof tuning->processor);
    find_path(tuning);
    if (access(tuning->path, F_OK) != 0)
        return true;
    FILE *file = fopen(tuning->path, "re");
    if (!file)
        return hbc_fail(error, HBC_ERROR_PLUGIN, "cannot read the tuning file %s: %s", tuning->path,
                        strerror(errno));
    bool is_whole = take_lines(file, tuning, error);
    fclose(file);
    if (!is_whole) {
        free(tuning->choices);
        tuning->choices = NULL;
        tuning->count = 0;
    }
    return is_whole;
}
