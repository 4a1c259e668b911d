/* The hash that names a kernel, and that shows whether its file is as it was written. */
#include "runtime/cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { HASH_DIGITS = 32 };

/* FNV-1a of 128 bits, in two halves. */
typedef struct {
    uint64_t high, low;
} Hash;

static Hash with_byte(Hash hash, unsigned char byte) {
    const uint64_t prime_low = 0x13b; /* the prime is 2^88 plus this */
    uint64_t low = hash.low ^ byte;
    uint64_t carry = ((low >> 32) * prime_low + (((low & UINT32_MAX) * prime_low) >> 32)) >> 32;
    return (Hash){hash.high * prime_low + (low << 24) + carry, low * prime_low};
}

static Hash start_with(const char *text) {
    Hash hash = {0x6c62272e07bb0142, 0x62b821756295c58d};
    for (; *text; text++)
        hash = with_byte(hash, (unsigned char)*text);
    return hash;
}

static const char *digits_of(Arena *arena, Hash hash) {
    return formatted(arena, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}

const char *hash_of_text(Arena *arena, const char *text) {
    return digits_of(arena, start_with(text));
}

/* Reads all of the file but its last `unread` bytes. */
static const char *checksum_of(Arena *arena, FILE *file, const char *name, off_t unread) {
    Hash hash = start_with(name);
    struct stat status = {0};
    fstat(fileno(file), &status);
    for (off_t left = status.st_size; left > unread; left--)
        hash = with_byte(hash, (unsigned char)getc_unlocked(file));
    return digits_of(arena, hash);
}

bool append_checksum(Arena *arena, const char *path, const char *name) {
    FILE *file = fopen(path, "r+be");
    if (!file)
        return false;
    const char *checksum = checksum_of(arena, file, name, 0);
    bool written = fseek(file, 0, SEEK_END) == 0 && fputs(checksum, file) >= 0;
    return fclose(file) == 0 && written;
}

bool checksum_matches(Arena *arena, const char *path, const char *name) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    const char *checksum = checksum_of(arena, file, name, HASH_DIGITS);
    char stored[HASH_DIGITS];
    bool matches =
        fread(stored, sizeof stored, 1, file) == 1 && !memcmp(stored, checksum, sizeof stored);
    fclose(file);
    return matches;
}
