#include "files.h"

#include "skip.h"

#include <check.h>
#include <errno.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct leftover {
    struct leftover *next;
    void *block;
    void (*release)(void *block);
} leftover;

static leftover *leftovers;

void *release_after_test(void *block, void (*release)(void *block)) {
    leftover *added = malloc(sizeof *added);
    ck_assert_msg(block && added, "out of memory");
    *added = (leftover){.next = leftovers, .block = block, .release = release};
    leftovers = added;
    return block;
}

void *free_after_test(void *block) {
    return release_after_test(block, free);
}

char *text_of(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return free_after_test(length < 0 ? NULL : text);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void *path) {
    enum { OPEN_FOLDERS = 16 };
    ck_assert_int_eq(chdir(HB_BUILD_DIR), 0);
    ck_assert_int_eq(nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS), 0);
}

/* Inside the build folder, where the folder of a failed test stays to be looked at. */
void enter_temporary_folder(void) {
    char *path = text_of("%s/tests/scratch-XXXXXX", HB_BUILD_DIR);
    ck_assert_msg(mkdtemp(path) && chdir(path) == 0, "%s: %s", path, strerror(errno));
    release_after_test(path, remove_folder);
}

void clean_up_after_test(void) {
    while (leftovers) {
        leftover *first = leftovers;
        leftovers = first->next;
        first->release(first->block);
        free(first);
    }
}

static void make_parents(const char *path) {
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *parent = text_of("%.*s", (int)(slash - path), path);
        ck_assert_msg(mkdir(parent, 0777) == 0 || errno == EEXIST, "%s: %s", parent,
                      strerror(errno));
    }
}

void write_file(const char *path, const void *bytes, size_t size) {
    make_parents(path);
    FILE *file = fopen(path, "wb");
    ck_assert_msg(file, "%s: %s", path, strerror(errno));
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
}

void write_text(const char *path, const char *text) {
    write_file(path, text, strlen(text));
}

char *read_file(const char *path, size_t *size) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "%s: %s", path, strerror(errno));
    ck_assert_int_eq(fstat(fileno(file), &status), 0);
    size_t length = (size_t)status.st_size;
    char *bytes = free_after_test(calloc(length + 1, 1));
    ck_assert_uint_eq(fread(bytes, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

char *public_path(const char *name) {
    const char *folder = getenv("HB_TEST_FILES");
    if (!folder || !*folder)
        skip_test("HB_TEST_FILES does not name the folder of public test files");
    return text_of("%s/%s", folder, name);
}
