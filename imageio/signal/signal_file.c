#include "signal/signals.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void hbi_copy_samples(const hbi_block *block, void *to, ptrdiff_t to_step, const void *from,
                      ptrdiff_t from_step) {
    ptrdiff_t count = (ptrdiff_t)block->frames;
    if (to_step == 1 && from_step == 1)
        memcpy(to, from, count * hbi_sample_size(block));
    else if (block->is_f64)
        for (ptrdiff_t i = 0; i < count; i++)
            ((double *)to)[i * to_step] = ((const double *)from)[i * from_step];
    else
        for (ptrdiff_t i = 0; i < count; i++)
            ((float *)to)[i * to_step] = ((const float *)from)[i * from_step];
}

static size_t finite_frames(const hbi_block *block, const void *samples) {
    size_t i = 0;
    if (block->is_f64)
        while (i < block->frames && isfinite(((const double *)samples)[i]))
            i++;
    else
        while (i < block->frames && isfinite(((const float *)samples)[i]))
            i++;
    return i;
}

static bool check_finite(const hbi_block *block, hbc_error *error) {
    for (int channel = 0; channel < block->channels; channel++) {
        size_t frame = finite_frames(block, hbi_channel(block, channel));
        if (frame < block->frames)
            return hbc_fail(error, HBC_ERROR_DATA,
                            "sample %" PRId64 " of channel %" PRId64 ", counting from 0, is %s",
                            block->first_frame + (int64_t)frame, block->first_channel + channel,
                            isnan(hbi_sample(block, channel, frame)) ? "NaN" : "infinite");
    }
    return true;
}

bool hbi_needs_f64(const hbi_signal *signal) {
    return signal->array.size > (signal->array.kind == 'f' ? 4 : 2);
}

void hbi_signal_close(hbi_signal_file *file) {
    if (file->handle)
        file->codec->close(file);
    free(file->scratch);
}

static bool reserve_scratch(hbi_signal_file *file, const hbi_block *block) {
    size_t size = block->channels * block->frames * sizeof(double);
    if (size <= file->scratch_size)
        return true;
    free(file->scratch);
    file->scratch = malloc(size);
    file->scratch_size = size;
    return file->scratch || hbc_fail(file->error, HBC_ERROR_SYSTEM, "out of memory");
}

bool hbi_signal_read(hbi_signal_file *file, const hbi_block *block) {
    return reserve_scratch(file, block) && file->codec->read(file, block) &&
           check_finite(block, file->error);
}

bool hbi_signal_write(hbi_signal_file *file, const hbi_block *block) {
    return reserve_scratch(file, block) && file->codec->write(file, block);
}

bool hbi_fail_truncated(const hbi_signal_file *file, int64_t bytes_there, int64_t bytes_stated) {
    return hbc_fail(file->error, HBC_ERROR_DATA,
                    "the file is truncated: it has %" PRId64 " of its %" PRId64 " bytes of samples",
                    bytes_there, bytes_stated);
}

bool hbi_fail_transfer(const hbi_signal_file *file) {
    return ferror(file->stream) ? hbc_fail(file->error, HBC_ERROR_SYSTEM, "%s", strerror(errno))
                                : hbc_fail(file->error, HBC_ERROR_DATA, "the file is truncated");
}
