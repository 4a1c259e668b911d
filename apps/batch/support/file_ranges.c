#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

bool read_range_into(int file, off_t offset, char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file, bytes + done, size - done, offset + (off_t)done);
        if (count == 0)
            errno = ENODATA;
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

char *read_range(const char *path, off_t offset, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    char *bytes = calloc(size + 1, 1);
    bool is_read = bytes && read_range_into(file, offset, bytes, size);
    int failure = errno;
    close(file);
    if (is_read)
        return bytes;
    free(bytes);
    errno = failure;
    return NULL;
}

bool write_range(int file, off_t offset, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(file, bytes + done, size - done, offset + (off_t)done);
        if (count < 0)
            return false;
        done += count;
    }
    return true;
}

bool range_holds(const char *path, off_t offset, const char *bytes, size_t size) {
    char *found = read_range(path, offset, size);
    bool holds = found && memcmp(found, bytes, size) == 0;
    free(found);
    return holds;
}

bool file_holds(const char *path, const char *bytes, size_t size) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size == size &&
           range_holds(path, 0, bytes, size);
}

uint64_t checksum_of_bytes(const char *bytes, size_t size) {
    return (uint64_t)size << 32 | libdeflate_crc32(0, bytes, size);
}

size_t size_in_checksum(uint64_t checksum) {
    return checksum >> 32;
}

uint64_t extend_checksum(uint64_t checksum, int file, off_t offset, size_t size) {
    unsigned char block[1 << 16];
    uint32_t crc = (uint32_t)checksum;
    for (size_t done = size_in_checksum(checksum); done < size;) {
        ssize_t count = pread(file, block, MIN(sizeof block, size - done), offset + (off_t)done);
        if (count <= 0)
            return 0;
        crc = libdeflate_crc32(crc, block, count);
        done += count;
    }
    return (uint64_t)size << 32 | crc;
}

uint64_t checksum_of_file(int file) {
    struct stat status;
    bool is_regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    return is_regular ? extend_checksum(0, file, 0, status.st_size) : 0;
}

uint64_t checksum_at(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return 0;
    uint64_t checksum = checksum_of_file(file);
    close(file);
    return checksum;
}
