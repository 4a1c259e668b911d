/* An array as a signal. One axis is time, and the others together count the channels. */
#include "signal/signals.h"

#include <inttypes.h>
#include <sys/param.h>

/* Samples by channels is as common as the reverse, and filtering across channels gives nonsense. */
static bool check_last_axis_is_time(const hbi_npy_layout *array, hbc_error *error) {
    enum { MANY_CHANNELS = 64, FAR_LONGER = 16 };
    int longest = 0;
    for (int axis = 0; axis < array->rank; axis++) {
        if (array->shape[axis] == 0)
            return true;
        longest = array->shape[axis] > array->shape[longest] ? axis : longest;
    }
    int64_t last = array->shape[array->rank - 1], most = array->shape[longest];
    return most == last || (last > MANY_CHANNELS && most / last < FAR_LONGER) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "it is ambiguous which axis is time: give --axis %d for signals of %" PRId64
                    " samples, or --axis -1 for signals of %" PRId64,
                    longest, most, last);
}

static bool choose_axis(hbi_signal_file *file) {
    const hbi_npy_layout *array = &file->signal.array;
    int axis = file->options->has_axis ? file->options->axis : -1;
    if (array->rank == 0)
        return hbc_fail(file->error, HBC_ERROR_DATA, "it holds one number, with no axis to filter");
    if (axis < -array->rank || axis >= array->rank)
        return hbc_fail(file->error, HBC_ERROR_ARGUMENT,
                        "it has no axis %d: --axis can be from %d to %d", axis, -array->rank,
                        array->rank - 1);
    file->signal.axis = axis < 0 ? axis + array->rank : axis;
    return file->options->has_axis || check_last_axis_is_time(array, file->error);
}

static bool open_npy(hbi_signal_file *file) {
    hbi_signal *signal = &file->signal;
    hbi_npy_layout *array = &signal->array;
    if (!hbi_npy_read_header(file->stream, array, file->error) || !choose_axis(file))
        return false;
    signal->frames = array->shape[signal->axis];
    signal->channels = 1;
    for (int axis = 0; axis < array->rank; axis++)
        signal->channels *= axis == signal->axis ? 1 : array->shape[axis];

    file->data_start = ftello(file->stream);
    int64_t there = hbi_stream_size(file->stream) - file->data_start;
    int64_t stated = signal->channels * signal->frames * array->size;
    if (there > stated)
        return hbc_fail(file->error, HBC_ERROR_DATA, HBI_NPY_MORE_FOLLOWS);
    return there == stated || hbi_fail_truncated(file, there, stated);
}

/* Integers become floats, as a filter takes them between levels and often below zero. */
static bool create_npy(hbi_signal_file *file) {
    hbi_npy_layout *array = &file->signal.array;
    array->size = hbi_needs_f64(&file->signal) ? sizeof(double) : sizeof(float);
    array->kind = 'f';
    hbi_npy_write_header(file->stream, array);
    file->data_start = ftello(file->stream);
    return true;
}

/* The channels whose samples lie side by side in the file: those of the axes that count faster than
 * time. The slower axes count slabs of that many. */
static int64_t slab_width(const hbi_signal *signal) {
    int64_t width = 1;
    for (int axis = 0; axis < signal->array.rank; axis++)
        if (signal->array.fortran_order ? axis < signal->axis : axis > signal->axis)
            width *= signal->array.shape[axis];
    return width;
}

/* Some channels of a block as the file holds them: runs of elements, which the scratch memory has
 * end to end. A run is of one channel, or else of one frame within a slab. */
typedef struct {
    int64_t first, pitch; /* in the file */
    size_t count, length;
    ptrdiff_t channel_step, frame_step; /* in the scratch memory */
    int channels;
} runs;

/* Takes as many of the block's channels as it can, from that one on. */
static runs runs_of(const hbi_signal *signal, const hbi_block *block, int from_channel) {
    int64_t width = slab_width(signal), channel = block->first_channel + from_channel;
    int64_t first =
        (channel / width * signal->frames + block->first_frame) * width + channel % width;
    int count = block->channels - from_channel;
    if (width == 1)
        return (runs){first, signal->frames, count, block->frames, (ptrdiff_t)block->frames,
                      1,     count};
    count = (int)MIN(count, width - channel % width);
    return (runs){first, width, block->frames, count, 1, count, count};
}

typedef enum { FROM_FILE, TO_FILE } direction;

static bool transfer(hbi_signal_file *file, runs part, direction way) {
    if ((int64_t)part.length == part.pitch) {
        part.length *= part.count;
        part.count = 1;
    }
    int size = file->signal.array.size;
    for (size_t i = 0; i < part.count; i++) {
        int64_t place = file->data_start + (part.first + (int64_t)i * part.pitch) * size;
        uint8_t *run = (uint8_t *)file->scratch + i * part.length * size;
        if (fseeko(file->stream, place, SEEK_SET) != 0 ||
            (way == TO_FILE ? fwrite(run, size, part.length, file->stream)
                            : fread(run, size, part.length, file->stream)) != part.length)
            return hbi_fail_transfer(file);
    }
    return true;
}

/* The usual types are spared the general conversion, which takes longer than the filter. */
static void take_channel(const hbi_block *block, int channel, const uint8_t *elements,
                         ptrdiff_t step, const hbi_npy_layout *array) {
    bool is_native = !array->big_endian;
    float *samples = hbi_channel(block, channel);
    if (is_native && array->kind == 'f' && (size_t)array->size == hbi_sample_size(block))
        hbi_copy_samples(block, samples, 1, elements, step);
    else if (is_native && array->kind == 'i' && array->size == sizeof(int16_t))
        for (size_t i = 0; i < block->frames; i++)
            samples[i] = ((const int16_t *)elements)[i * step];
    else
        for (size_t i = 0; i < block->frames; i++)
            hbi_set_sample(block, channel, i,
                           (double)hbi_npy_element(elements + i * step * array->size, array));
}

static uint8_t *channel_in_scratch(const hbi_signal_file *file, runs part, int channel) {
    return (uint8_t *)file->scratch + channel * part.channel_step * file->signal.array.size;
}

static bool read_npy(hbi_signal_file *file, const hbi_block *block) {
    for (int first = 0; first < block->channels;) {
        runs part = runs_of(&file->signal, block, first);
        if (!transfer(file, part, FROM_FILE))
            return false;
        for (int c = 0; c < part.channels; c++)
            take_channel(block, first + c, channel_in_scratch(file, part, c), part.frame_step,
                         &file->signal.array);
        first += part.channels;
    }
    return true;
}

static bool write_npy(hbi_signal_file *file, const hbi_block *block) {
    for (int first = 0; first < block->channels;) {
        runs part = runs_of(&file->signal, block, first);
        for (int c = 0; c < part.channels; c++)
            hbi_copy_samples(block, channel_in_scratch(file, part, c), part.frame_step,
                             hbi_channel(block, first + c), 1);
        if (!transfer(file, part, TO_FILE))
            return false;
        first += part.channels;
    }
    return true;
}

const hbi_signal_codec hbi_npy_codec = {open_npy, read_npy, create_npy, write_npy, NULL};
