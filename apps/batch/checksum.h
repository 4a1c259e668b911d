/* The checksum of a file or a sample: its size modulo 2^32, then its CRC-32. Journals store these,
 * so it must never change. It is 0 for what is empty or cannot be read. */
#ifndef BATCH_CHECKSUM_H
#define BATCH_CHECKSUM_H

#include <stdint.h>
#include <sys/types.h>

uint64_t checksum_of_bytes(const char *bytes, size_t size);
uint64_t checksum_of_file(int file);
/* It is 0 unless the path leads to a regular file. */
uint64_t checksum_at(const char *path);
/* Given the checksum of some bytes from `offset` on, returns that of `size` bytes from there. */
uint64_t extend_checksum(uint64_t checksum, int file, off_t offset, size_t size);
size_t size_in_checksum(uint64_t checksum);

#endif
