/* Reading and writing signals a block at a time, in any of their formats.
 * Errors go to the hbc_error given on opening; after one, only close the file. */
#ifndef IMAGEIO_SIGNAL_FILE_H
#define IMAGEIO_SIGNAL_FILE_H

#include "hbimage.h"
#include "npy.h"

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

/* Finds a sample that is infinite or NaN, and gives its place in the block. */
bool hbi_find_non_finite(const hbi_block *block, int *channel, size_t *frame);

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
    const hbi_signal_options *options;      /* of a file that is read */
    hbi_findings *findings;                 /* of the same; may be NULL */
    const struct hbi_signal_file *original; /* whose metadata a written file keeps; may be NULL */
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

/* Close the file even if these fail; one that is zeroed may be closed too. */
bool hbi_signal_open(hbi_signal_file *file, FILE *stream, const hbi_signal_options *options,
                     hbi_findings *findings, hbc_error *error);
/* It takes the signal of `source`, which must stay open. */
bool hbi_signal_create(hbi_signal_file *file, FILE *stream, hbi_format format,
                       const hbi_signal_file *source, hbc_error *error);
/* Completes a written file. */
void hbi_signal_close(hbi_signal_file *file);

/* Blocks may be read in any order. A sample that is not finite is an error. */
bool hbi_signal_read(hbi_signal_file *file, const hbi_block *block);
/* The frames of each channel must come in order. */
bool hbi_signal_write(hbi_signal_file *file, const hbi_block *block);

/* For codecs. Both always return false. */
bool hbi_fail_truncated(const hbi_signal_file *file, int64_t bytes_there, int64_t bytes_stated);
bool hbi_fail_transfer(const hbi_signal_file *file);

#endif
