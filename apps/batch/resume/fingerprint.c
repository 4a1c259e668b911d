#include "resume.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { SMALL_FILE_SIZE = 1 << 18 };

static uint64_t digest_time(uint64_t digest, struct timespec time) {
    return digest_number(digest_number(digest, time.tv_sec), time.tv_nsec);
}

/* The time of the last change of status shows a file that was replaced by `cp -p`. */
static uint64_t stamp_of(const struct stat *status, uint64_t extras) {
    uint64_t digest = digest_number(digest_number(extras, status->st_ino), status->st_size);
    return digest_time(digest_time(digest, status->st_mtim), status->st_ctim);
}

static uint64_t with_extras(uint64_t checksum, uint64_t extras) {
    return checksum == 0 ? 0 : digest_number(extras, checksum);
}

fingerprint take_fingerprint(const item *input, const hbi_input *member, uint64_t extras) {
    if (input->is_member)
        return (fingerprint){
            .checksum = with_extras(checksum_of_bytes(member->bytes, member->size), extras)};
    struct stat status;
    if (is_standard_input(input) || stat_item(input, &status) != 0 || !S_ISREG(status.st_mode))
        return (fingerprint){0};
    return (fingerprint){input->path, extras, stamp_of(&status, extras), .size = status.st_size};
}

/* It asks for one byte more, which shows a file that has grown. */
static char *read_if_small(int file, size_t size) {
    char *bytes = size <= SMALL_FILE_SIZE ? allocated(malloc(size + 1)) : NULL;
    if (bytes && pread(file, bytes, size + 1, 0) == (ssize_t)size)
        return bytes;
    free(bytes);
    return NULL;
}

void complete_fingerprint(fingerprint *print) {
    int file = print->path ? open(print->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    print->path = NULL;
    if (file < 0)
        return;
    print->bytes = read_if_small(file, print->size);
    print->checksum = with_extras(print->bytes ? checksum_of_bytes(print->bytes, print->size)
                                               : checksum_of_file(file),
                                  print->extras);
    close(file);
}

bool matches_record(fingerprint *print, const record *made) {
    if (print->stamp != 0 && print->stamp == made->source) {
        print->path = NULL;
        print->checksum = made->input;
        return true;
    }
    complete_fingerprint(print);
    return print->checksum != 0 && print->checksum == made->input;
}
