/* Signals in WAV and npy files, and filtering them from one file to another. */
#ifndef IMAGEIO_SIGNALS_H
#define IMAGEIO_SIGNALS_H

#include "arrays/npy.h"
#include "codecs/codecs.h"

/* Reading and writing signals a block at a time, in any of their formats.
 * Errors go to the hbc_error given on opening; after one, only close the file. */

/* The most channels of a block, and of a WAV file, whose blocks thus have all its channels. */
#define HBI_BLOCK_CHANNELS 1024

/* Some frames of some channels. */
typedef struct {
    void *samples;
    bool is_f64;   /* or else f32 */
    size_t stride; /* from one channel to the next */
    int64_t first_channel, first_frame;
    int channels;
    size_t frames;
} hbi_block;

static inline size_t hbi_sample_size(const hbi_block *block) {
    return block->is_f64 ? sizeof(double) : sizeof(float);
}

static inline void *hbi_channel(const hbi_block *block, int channel) {
    return (char *)block->samples + channel * block->stride * hbi_sample_size(block);
}

static inline double hbi_sample(const hbi_block *block, int channel, size_t frame) {
    size_t index = channel * block->stride + frame;
    return block->is_f64 ? ((double *)block->samples)[index] : ((float *)block->samples)[index];
}

static inline void hbi_set_sample(const hbi_block *block, int channel, size_t frame, double value) {
    size_t index = channel * block->stride + frame;
    if (block->is_f64)
        ((double *)block->samples)[index] = value;
    else
        ((float *)block->samples)[index] = (float)value;
}

/* Copies a channel's worth of samples of the block's type. A step counts samples, and may be
 * negative. */
void hbi_copy_samples(const hbi_block *block, void *to, ptrdiff_t to_step, const void *from,
                      ptrdiff_t from_step);

/* All that an output takes over from its input. */
typedef struct {
    int64_t channels, frames;
    int axis;                         /* of the array: the one that counts the frames */
    double rate;                      /* 0 if it is not known */
    hbi_npy_layout array;             /* the samples as they are read */
    int wav_format;                   /* libsndfile's; 0 unless the input is WAV */
    int speakers[HBI_BLOCK_CHANNELS]; /* libsndfile's channel map; zeros if there is none */
} hbi_signal;

/* Whether its samples have more digits than f32. */
bool hbi_needs_f64(const hbi_signal *signal);

typedef struct hbi_signal_codec hbi_signal_codec;

typedef struct hbi_signal_file {
    const hbi_signal_codec *codec;
    hbi_format format;
    FILE *stream; /* can be sought in; the caller's to close */
    hbc_error *error;
    const hbi_signal_options *options;    /* of a file that is read */
    hbi_findings *findings;               /* of the same; may be NULL */
    const struct hbi_signal_file *source; /* whose metadata a written file keeps; may be NULL */
    hbi_signal signal;
    int64_t clipped; /* samples that saturated on being written */

    void *handle;       /* the codec's own, as are the rest */
    int64_t data_start; /* in bytes; WAV keeps its own in the handle */
    void *scratch;      /* a double's room for each sample of the block at hand */
    size_t scratch_size;
} hbi_signal_file;

struct hbi_signal_codec {
    bool (*open)(hbi_signal_file *file);
    bool (*read)(hbi_signal_file *file, const hbi_block *block);
    bool (*create)(hbi_signal_file *file);
    bool (*write)(hbi_signal_file *file, const hbi_block *block);
    /* Releases the handle, if there is one. A failure to write stays on the stream. */
    void (*close)(hbi_signal_file *file);
};

extern const hbi_signal_codec hbi_wav_codec, hbi_npy_codec;

/* Completes a written file. One that is zeroed may be closed too. */
void hbi_signal_close(hbi_signal_file *file);

/* Blocks may be read in any order. A sample that is not finite is an error. */
bool hbi_signal_read(hbi_signal_file *file, const hbi_block *block);
/* The frames of each channel must come in order. */
bool hbi_signal_write(hbi_signal_file *file, const hbi_block *block);

/* Codecs report failures through these two, which always return false. */
bool hbi_fail_truncated(const hbi_signal_file *file, int64_t bytes_there, int64_t bytes_stated);
bool hbi_fail_transfer(const hbi_signal_file *file);

/* Takes a group of a signal's channels through a filter, a block at a time. */

typedef struct {
    const hbi_section *sections;
    size_t section_count;
    hbi_signal_file *source, *destination;
    hbc_error *error;

    hbi_iir *iir;
    hbi_block in, out; /* the same part of the signal; `stride` is the most frames they hold */
} hbi_block_filter;

/* Each of these takes the whole group from the source to the destination. */
bool hbi_filter_forwards(hbi_block_filter *filter);
/* The blocks must hold more frames than the padding. */
bool hbi_filter_both_ways(hbi_block_filter *filter);
/* The frames that hbi_filter_both_ways adds at each end of the source. */
size_t hbi_padding_of(const hbi_block_filter *filter);

/* The chunks of a WAV file: RIFF, its big-endian twin RIFX, or RF64. Sizes are in bytes. */

enum { HBI_CHUNK_ID_SIZE = 4, HBI_CHUNK_HEADER_SIZE = 8 };

typedef struct {
    bool is_big_endian, is_rf64;
    int64_t file_size, data_start;
    int64_t stated_size, stated_end; /* of the samples and of the file, by the header */

    /* What is really there; see hbi_wav_measure. */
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

/* Where a WAV's samples really end. */

/* Given the layout's frame_size, fills in its data_size and tail_start. Notes junk and a header
 * that is wrong, and fails if the file is cut far short. */
bool hbi_wav_measure(const hbi_signal_file *file, hbi_wav_layout *layout);

#endif
