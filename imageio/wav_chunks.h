/* The chunks of a WAV file: RIFF, its big-endian twin RIFX, or RF64. Sizes are in bytes. */
#ifndef IMAGEIO_WAV_CHUNKS_H
#define IMAGEIO_WAV_CHUNKS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { HBI_CHUNK_ID_SIZE = 4, HBI_CHUNK_HEADER_SIZE = 8 };

typedef struct {
    bool is_big_endian, is_rf64;
    int64_t file_size, data_start;
    int64_t stated_size, stated_end; /* of the samples and of the file, by the header */

    /* What is really there; see wav_length.h. */
    int64_t frame_size, data_size; /* the second is a multiple of the first */
    int64_t tail_start;            /* of whatever follows the samples */
} hbi_wav_layout;

typedef struct {
    char id[HBI_CHUNK_ID_SIZE + 1];
    int64_t start, end; /* its header's start, and its contents' end */
} hbi_chunk;

/* Fills in the first group of fields. False if there is no chunk of samples. */
bool hbi_wav_read_layout(FILE *stream, hbi_wav_layout *layout);

/* These two are false unless the bytes could be a chunk's header. */
bool hbi_parse_chunk(const uint8_t *header, const hbi_wav_layout *layout, int64_t place,
                     hbi_chunk *chunk);
bool hbi_read_chunk(FILE *stream, const hbi_wav_layout *layout, int64_t place, hbi_chunk *chunk);
/* Where the next one starts. Contents of odd size have a byte after them, if the writer knew. */
int64_t hbi_after_chunk(FILE *stream, const hbi_chunk *chunk);

/* Writes all of a file but its samples, for which it leaves room, with true lengths. `made` gets
 * their place. False if `from` cannot be read; a failure to write stays on `to`. */
bool hbi_wav_copy_chunks(FILE *from, const hbi_wav_layout *layout, FILE *to, hbi_wav_layout *made);

#endif
