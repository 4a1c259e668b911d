/* Debian 12 builds Expat and libarchive to call arc4random_buf, which came with glibc 2.36. Nothing
 * else in the wheel needs so new a glibc, so their static libraries are linked with this one. */
#include <errno.h>
#include <string.h>
#include <sys/random.h>

void arc4random_buf(void *buffer, size_t size);

/* The bytes only salt hash tables, so zeros serve where a sandbox forbids the system call. */
void arc4random_buf(void *buffer, size_t size) {
    memset(buffer, 0, size);
    for (size_t filled = 0; filled < size;) {
        ssize_t count = getrandom((char *)buffer + filled, size - filled, 0);
        if (count < 0 && errno != EINTR)
            return;
        filled += count > 0 ? count : 0;
    }
}
