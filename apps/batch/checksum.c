#include "checksum.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

uint64_t checksum_of_bytes(const char *bytes, size_t size) {
    return (uint64_t)size << 32 | crc32_z(0, (const Bytef *)bytes, size);
}

size_t size_in_checksum(uint64_t checksum) {
    return checksum >> 32;
}

uint64_t extend_checksum(uint64_t checksum, int file, off_t offset, size_t size) {
    unsigned char block[1 << 16];
    uLong crc = (uint32_t)checksum;
    for (size_t done = size_in_checksum(checksum); done < size;) {
        ssize_t count = pread(file, block, MIN(sizeof block, size - done), offset + (off_t)done);
        if (count <= 0)
            return 0;
        crc = crc32(crc, block, (uInt)count);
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
