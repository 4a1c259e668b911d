/* A list is refused if and only if it has a zero byte, and each path is a piece of one line. */
#include "inputs/inputs.h"
#include "target.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const uint8_t *next, *end;
} unread;

static void check_path(const char *path, void *user) {
    unread *rest = user;
    assert(*path && !strpbrk(path, "\r\n") && strcmp(path, "-") != 0);
    const char *typed = strcmp(path, "./-") == 0 ? "-" : path;
    rest->next = memmem(rest->next, rest->end - rest->next, typed, strlen(typed));
    assert(rest->next);
    rest->next += strlen(typed);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    int file = memfd_create("list", MFD_CLOEXEC);
    ssize_t written = write(file, bytes, size);
    assert(written == (ssize_t)size);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    hbc_error error = {0};
    bool is_read = read_list_file(path, check_path, &(unread){bytes, bytes + size}, &error);
    close(file);
    assert(is_read == !memchr(bytes, 0, size) && is_read == (error.status == HBC_OK));
    return 0;
}
