/* A word in a picture's path says which half of a pair it is, and the other words name the pair.
 * That one rule covers a_real.jpg with a_mean.jpg, noisy/a.png with gt/a.png, and NOISY_1.PNG with
 * GT_1.PNG. */
#include "pairs.h"

#include "photos.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef enum { UNMARKED, NOISY, CLEAN } marking;

static const struct {
    const char *word;
    marking meaning;
} markers[] = {{"real", NOISY}, {"noisy", NOISY}, {"mean", CLEAN}, {"clean", CLEAN}, {"gt", CLEAN}};

static const char separators[] = "/_-. ";

typedef struct {
    const char *path;
    char *name;
    marking marked;
} half;

static marking meaning_of(const char *word, size_t length) {
    for (size_t i = 0; i < HBC_COUNT(markers); i++)
        if (strlen(markers[i].word) == length && strncasecmp(word, markers[i].word, length) == 0)
            return markers[i].meaning;
    return UNMARKED;
}

/* `below` is the part of the path that is inside the folder. Its last marker decides. */
static half read_path(const char *path, const char *below) {
    half found = {path, formatted("%s", below)};
    const char *extension = strrchr(basename(below), '.');
    const char *end = extension ? extension : below + strlen(below);
    char *next = found.name;
    for (const char *word = below; word < end; word += strcspn(word, separators) + 1) {
        size_t length = strcspn(word, separators);
        if (meaning_of(word, length) != UNMARKED) {
            found.marked = meaning_of(word, length);
            continue;
        }
        if (next > found.name)
            *next++ = word[-1];
        next = mempcpy(next, word, length);
    }
    *next = '\0';
    return found;
}

static int by_name_and_marking(const void *first, const void *second) {
    const half *a = first, *b = second;
    int order = strcmp(a->name, b->name);
    return order ? order : (int)a->marked - (int)b->marked;
}

/* The halves are sorted, so a partner or a duplicate is a neighbour. */
static bool check_half(const half *halves, size_t count, size_t index, hbc_error *error) {
    const half *own = &halves[index];
    if (own->marked == UNMARKED)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "%s: its name or folder must say real or noisy, or else mean, clean or gt",
                        own->path);
    const char *kind = own->marked == NOISY ? "noisy" : "clean";
    if (index + 1 < count && by_name_and_marking(own, own + 1) == 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s and %s are both the %s picture of one pair",
                        own->path, own[1].path, kind);
    bool has_partner = own->marked == NOISY
                           ? index + 1 < count && strcmp(own->name, own[1].name) == 0
                           : index > 0 && strcmp(own->name, own[-1].name) == 0;
    return has_partner || hbc_fail(error, HBC_ERROR_ARGUMENT, "%s has no %s picture to go with it",
                                   own->path, own->marked == NOISY ? "clean" : "noisy");
}

static bool match_halves(half *halves, size_t count, size_t most, pair_list *pairs,
                         hbc_error *error) {
    qsort(halves, count, sizeof *halves, by_name_and_marking);
    for (size_t i = 0; i < count; i++)
        if (!check_half(halves, count, i, error))
            return false;
    if (count / 2 > most)
        warnx("taking the first %zu pairs; --max-photos allows more", most);
    for (size_t i = 0; i < count && pairs->names.count < most; i += 2) {
        list_add(&pairs->names, "%s", halves[i].name);
        list_add(&pairs->noisy, "%s", halves[i].path);
        list_add(&pairs->clean, "%s", halves[i + 1].path);
    }
    return true;
}

static bool match_paths(const string_list *paths, const char *root, size_t most, pair_list *pairs,
                        hbc_error *error) {
    half *halves = allocated(calloc(paths->count, sizeof *halves));
    for (size_t i = 0; i < paths->count; i++)
        halves[i] = read_path(paths->items[i], paths->items[i] + strlen(root));
    bool matched = match_halves(halves, paths->count, most, pairs, error);
    for (size_t i = 0; i < paths->count; i++)
        free(halves[i].name);
    free(halves);
    return matched;
}

/* A format that cannot be decoded counts too, so that it is refused by name and not passed over. */
static bool is_picture(hbi_format format) {
    return format != HBI_FORMAT_UNKNOWN && format != HBI_FORMAT_NPY && format != HBI_FORMAT_WAV;
}

bool find_pairs(const char *folder, int most, pair_list *pairs, hbc_error *error) {
    char *root = realpath(folder, NULL);
    if (!root)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--pairs %s: %s", folder, strerror(errno));
    string_list paths = list_pictures(root, is_picture, SIZE_MAX);
    bool found = paths.count > 0
                     ? match_paths(&paths, root, most, pairs, error)
                     : hbc_fail(error, HBC_ERROR_ARGUMENT, "there is no picture in %s", folder);
    list_free(&paths);
    free(root);
    return found;
}

void pairs_free(pair_list *pairs) {
    list_free(&pairs->names);
    list_free(&pairs->noisy);
    list_free(&pairs->clean);
}
