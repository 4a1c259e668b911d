#include "inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SPACES " \t"

size_t length_of_byte_order_mark(const char *text) {
    static const char mark[] = "\xef\xbb\xbf";
    return strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

/* Spaces around a path are slips of the hand, and quotes come from "Copy as path" and
 * spreadsheets. But names may hold both, so a line that names a file stands as it is. */
static char *path_in(char *line) {
    char *start = line + strspn(line, SPACES);
    char *end = start + strlen(start);
    while (end > start && strchr(SPACES, end[-1]))
        end--;
    if (end - start >= 2 && strchr("\"'", *start) && end[-1] == *start) {
        start++;
        end--;
    }
    if ((start == line && *end == '\0') || access(line, F_OK) == 0)
        return line;
    *end = '\0';
    return start;
}

/* A carriage return ends a line too. */
static void visit_lines(char *text, path_visitor *visit, void *user) {
    char *rest = NULL;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        /* Lists that were joined have a mark at each seam. */
        line += length_of_byte_order_mark(line);
        const char *path = path_in(line);
        if (*path != '\0')
            visit(strcmp(path, "-") == 0 ? "./-" : path, user);
    }
}

/* Returns the cause of a failure, or NULL. */
static const char *read_lines(FILE *list, path_visitor *visit, void *user) {
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = 0;
    while ((length = getline(&text, &capacity, list)) > 0 && strlen(text) == (size_t)length)
        visit_lines(text, visit, user);
    free(text);
    if (length > 0)
        return "it has zero bytes, as UTF-16 does; save it as UTF-8, with a path on each line";
    return ferror(list) ? strerror(errno) : NULL;
}

bool read_list_file(const char *list_path, path_visitor *visit, void *user, hbc_error *error) {
    FILE *list = strcmp(list_path, "-") == 0 ? stdin : fopen(list_path, "re");
    const char *cause = list ? read_lines(list, visit, user) : strerror(errno);
    if (list && list != stdin)
        fclose(list);
    return !cause ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "cannot read the list %s: %s", list_path, cause);
}
