/* WAV, through libsndfile. Integer samples are read as floats from -1 to 1.
 *
 * libsndfile believes the lengths in a header, and drops the chunks that it does not know. So it is
 * asked only what the header says of the format, and is then shown the samples as a raw file. */
#include "io/lazy_library.h"
#include "signal/signals.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <sys/param.h>

typedef struct {
    int subtype;
    int size; /* in bytes */
    int bits; /* of the integers that it holds; 0 for floats */
} encoding;

/* Returns NULL for those that code whole blocks, such as ADPCM, which would change the length. */
static const encoding *encoding_of(int format) {
    static const encoding encodings[] = {
        {SF_FORMAT_PCM_U8, 1, 8},  {SF_FORMAT_PCM_16, 2, 16}, {SF_FORMAT_PCM_24, 3, 24},
        {SF_FORMAT_PCM_32, 4, 32}, {SF_FORMAT_FLOAT, 4, 0},   {SF_FORMAT_DOUBLE, 8, 0},
        {SF_FORMAT_ULAW, 1, 16},   {SF_FORMAT_ALAW, 1, 16},
    };
    for (size_t i = 0; i < HBC_COUNT(encodings); i++)
        if (encodings[i].subtype == (format & SF_FORMAT_SUBMASK))
            return &encodings[i];
    return NULL;
}

/* With the seven audio codecs that it links, it would slow the start of every app. */
// clang-format off
#define SNDFILE_FUNCTIONS(X) \
    X(sf_close) X(sf_command) X(sf_open_virtual) X(sf_readf_double) X(sf_readf_float) \
    X(sf_seek) X(sf_writef_double) X(sf_writef_float) X(sf_writef_int)
// clang-format on
static const char *const names[] = {SNDFILE_FUNCTIONS(HBI_FUNCTION_NAME) NULL};
static const hbi_library libsndfile = {"libsndfile.so.1", "libsndfile1", names};

typedef struct {
    struct {
        SNDFILE_FUNCTIONS(HBI_FUNCTION_POINTER)
    } calls;
    SNDFILE *sound;
    FILE *stream;
    int64_t start, end; /* the part of the stream that libsndfile takes for its file */
    hbi_wav_layout layout;
} wav_file;

/* libsndfile works through the stream, so that failures stay on it. */

static sf_count_t part_size(void *handle) {
    const wav_file *wav = handle;
    return MIN(hbi_stream_size(wav->stream), wav->end) - wav->start;
}

static sf_count_t part_tell(void *handle) {
    const wav_file *wav = handle;
    return ftello(wav->stream) - wav->start;
}

static sf_count_t part_seek(sf_count_t offset, int whence, void *handle) {
    const wav_file *wav = handle;
    if (whence != SEEK_SET)
        offset += whence == SEEK_CUR ? part_tell(handle) : part_size(handle);
    return fseeko(wav->stream, wav->start + offset, SEEK_SET) == 0 ? offset : -1;
}

static sf_count_t part_read(void *bytes, sf_count_t count, void *handle) {
    const wav_file *wav = handle;
    int64_t left = MAX(wav->end - ftello(wav->stream), 0);
    return (sf_count_t)fread(bytes, 1, MIN(count, left), wav->stream);
}

static sf_count_t part_write(const void *bytes, sf_count_t count, void *handle) {
    return (sf_count_t)fwrite(bytes, 1, count, ((wav_file *)handle)->stream);
}

static bool add_handle(hbi_signal_file *file) {
    wav_file *wav = file->handle = malloc(sizeof *wav);
    if (!wav)
        return hbc_fail(file->error, HBC_ERROR_SYSTEM, "out of memory");
    *wav = (wav_file){.stream = file->stream};
    return hbi_load_library(&libsndfile, &wav->calls, "WAV", file->error);
}

static void detach(wav_file *wav) {
    if (wav->sound)
        wav->calls.sf_close(wav->sound);
}

/* Why it failed is in a global variable, which other threads overwrite, so that is not asked. */
static bool attach(wav_file *wav, int mode, SF_INFO *info, int64_t start, int64_t end) {
    SF_VIRTUAL_IO part = {part_size, part_seek, part_read, part_write, part_tell};
    detach(wav);
    wav->start = start;
    wav->end = end;
    wav->sound = part_seek(0, SEEK_SET, wav) == 0
                     ? wav->calls.sf_open_virtual(&part, mode, info, wav)
                     : NULL;
    return wav->sound != NULL;
}

static bool attach_to_samples(hbi_signal_file *file, int mode) {
    const hbi_signal *signal = &file->signal;
    wav_file *wav = file->handle;
    int order = wav->layout.is_big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE;
    SF_INFO info = {0, (int)signal->rate, (int)signal->channels,
                    SF_FORMAT_RAW | (signal->wav_format & SF_FORMAT_SUBMASK) | order};
    int64_t start = wav->layout.data_start;
    return attach(wav, mode, &info, start, start + wav->layout.data_size);
}

static int map_size(const hbi_signal *signal) {
    return (int)(signal->channels * sizeof *signal->speakers);
}

/* Reading */

static bool fail_damaged(const hbi_signal_file *file) {
    return hbc_fail(file->error, HBC_ERROR_DATA,
                    "bad WAV: its header is truncated or damaged, or names an unknown encoding");
}

static bool fail_compressed(const hbi_signal_file *file, int format) {
    SF_FORMAT_INFO subtype = {.format = format & SF_FORMAT_SUBMASK};
    const wav_file *wav = file->handle;
    wav->calls.sf_command(wav->sound, SFC_GET_FORMAT_INFO, &subtype, sizeof subtype);
    return hbc_fail(file->error, HBC_ERROR_DATA,
                    "compressed WAV (%s) cannot be read; convert it to PCM or float",
                    subtype.name ? subtype.name : "of an unknown kind");
}

static hbi_npy_layout array_of(const hbi_signal *signal, const encoding *stored) {
    bool fits_f32 = stored->bits ? stored->bits <= FLT_MANT_DIG : stored->size == sizeof(float);
    hbi_npy_layout array = {'f', fits_f32 ? sizeof(float) : sizeof(double)};
    if (signal->channels > 1)
        array.shape[array.rank++] = signal->channels;
    array.shape[array.rank++] = signal->frames;
    return array;
}

/* What follows the stated samples is hidden from libsndfile, since it may be more of them. */
static bool read_format(hbi_signal_file *file) {
    wav_file *wav = file->handle;
    hbi_wav_layout *layout = &wav->layout;
    SF_INFO info = {0};
    if (!hbi_wav_read_layout(file->stream, layout) ||
        !attach(wav, SFM_READ, &info, 0, layout->data_start + layout->stated_size) ||
        info.channels > HBI_BLOCK_CHANNELS)
        return fail_damaged(file);
    hbi_signal *signal = &file->signal;
    *signal = (hbi_signal){info.channels, .axis = info.channels > 1, .rate = info.samplerate,
                           .wav_format = info.format};
    wav->calls.sf_command(wav->sound, SFC_GET_CHANNEL_MAP_INFO, signal->speakers, map_size(signal));
    return encoding_of(info.format) || fail_compressed(file, info.format);
}

static void note_idle_options(const hbi_signal_file *file) {
    if (file->options->has_axis)
        hbi_note(file->findings, "--axis does not apply to WAV");
    if (file->options->rate != 0 && file->options->rate != file->signal.rate)
        hbi_note(file->findings, "--rate does not apply to WAV, which keeps its own %.0f Hz",
                 file->signal.rate);
}

static bool open_wav(hbi_signal_file *file) {
    if (!add_handle(file) || !read_format(file))
        return false;
    hbi_signal *signal = &file->signal;
    hbi_wav_layout *layout = &((wav_file *)file->handle)->layout;
    const encoding *stored = encoding_of(signal->wav_format);
    layout->frame_size = signal->channels * stored->size;
    if (!hbi_wav_measure(file, layout))
        return false;
    note_idle_options(file);
    signal->frames = layout->data_size / layout->frame_size;
    signal->array = array_of(signal, stored);
    return attach_to_samples(file, SFM_READ) || fail_damaged(file);
}

static void *first_in_scratch(const hbi_signal_file *file, const hbi_block *block, int channel) {
    return (char *)file->scratch + channel * hbi_sample_size(block);
}

static bool read_wav(hbi_signal_file *file, const hbi_block *block) {
    const wav_file *wav = file->handle;
    sf_count_t count = (sf_count_t)block->frames;
    if (wav->calls.sf_seek(wav->sound, block->first_frame, SEEK_SET) < 0 ||
        (block->is_f64 ? wav->calls.sf_readf_double(wav->sound, file->scratch, count)
                       : wav->calls.sf_readf_float(wav->sound, file->scratch, count)) != count)
        return hbi_fail_transfer(file);
    for (int c = 0; c < block->channels; c++)
        hbi_copy_samples(block, hbi_channel(block, c), 1, first_in_scratch(file, block, c),
                         block->channels);
    return true;
}

/* Writing */

/* Returns 0 if WAV has none for such elements. */
static int subtype_for(const hbi_npy_layout *array) {
    if (array->kind == 'f')
        return array->size == sizeof(double) ? SF_FORMAT_DOUBLE : SF_FORMAT_FLOAT;
    if (array->kind == 'i' && array->size == sizeof(int16_t))
        return SF_FORMAT_PCM_16;
    return array->kind == 'i' && array->size == sizeof(int32_t) ? SF_FORMAT_PCM_32 : 0;
}

static bool check_array_fits(const hbi_signal *signal, hbc_error *error) {
    if (signal->array.rank > 2 || signal->channels < 1 || signal->channels > HBI_BLOCK_CHANNELS)
        return hbc_fail(error, HBC_ERROR_DATA,
                        "WAV takes an array of samples, or of 1 to %d channels by samples",
                        HBI_BLOCK_CHANNELS);
    if (!subtype_for(&signal->array))
        return hbc_fail(error, HBC_ERROR_DATA, "WAV takes an array of floats, int16 or int32");
    return (signal->rate >= 1 && signal->rate <= INT_MAX && signal->rate == floor(signal->rate)) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "WAV needs a rate, in whole Hz (--rate)");
}

static bool choose_format(hbi_signal *signal, hbc_error *error) {
    enum { ROOM_FOR_HEADER = 1 << 16 };
    if (!signal->wav_format && !check_array_fits(signal, error))
        return false;
    if (!signal->wav_format)
        signal->wav_format = SF_FORMAT_WAV | subtype_for(&signal->array);
    const encoding *stored = encoding_of(signal->wav_format);
    if (signal->channels * signal->frames * stored->size > UINT32_MAX - ROOM_FOR_HEADER)
        signal->wav_format = SF_FORMAT_RF64 | stored->subtype;
    return true;
}

static bool start_afresh(hbi_signal_file *file) {
    hbi_signal *signal = &file->signal;
    wav_file *wav = file->handle;
    if (!choose_format(signal, file->error))
        return false;
    SF_INFO info = {0, (int)signal->rate, (int)signal->channels, signal->wav_format};
    if (!attach(wav, SFM_WRITE, &info, 0, INT64_MAX))
        return false;
    /* That chunk holds the time of day, so no two runs would give the same bytes. Asking to leave
     * it out of a file that would have none, such as RF64, adds it. */
    double peak = 0;
    if (wav->calls.sf_command(wav->sound, SFC_GET_SIGNAL_MAX, &peak, sizeof peak))
        wav->calls.sf_command(wav->sound, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    if (signal->speakers[0] != SF_CHANNEL_MAP_INVALID)
        wav->calls.sf_command(wav->sound, SFC_SET_CHANNEL_MAP_INFO, signal->speakers,
                              map_size(signal));
    return true;
}

static bool start_from_source(hbi_signal_file *file) {
    const wav_file *source = file->source->handle;
    wav_file *wav = file->handle;
    if (!hbi_wav_copy_chunks(source->stream, &source->layout, file->stream, &wav->layout))
        return hbi_fail_transfer(file->source);
    return hbi_flush(file->stream, file->error) && attach_to_samples(file, SFM_WRITE);
}

static bool create_wav(hbi_signal_file *file) {
    if (add_handle(file) && (file->source ? start_from_source(file) : start_afresh(file)))
        return true;
    return hbi_flush(file->stream, file->error) &&
           hbc_fail(file->error, HBC_ERROR_DATA, "libsndfile cannot write such a WAV file");
}

static sf_count_t write_floats(hbi_signal_file *file, const hbi_block *block) {
    const wav_file *wav = file->handle;
    for (int c = 0; c < block->channels; c++)
        hbi_copy_samples(block, first_in_scratch(file, block, c), block->channels,
                         hbi_channel(block, c), 1);
    sf_count_t count = (sf_count_t)block->frames;
    return block->is_f64 ? wav->calls.sf_writef_double(wav->sound, file->scratch, count)
                         : wav->calls.sf_writef_float(wav->sound, file->scratch, count);
}

/* libsndfile would not count what it clips. It takes integers in the high bits of an int. */
static sf_count_t write_integers(hbi_signal_file *file, const hbi_block *block, int bits) {
    double full_scale = ldexp(1, bits - 1), to_high_bits = ldexp(1, 32 - bits);
    double to_levels = file->signal.array.kind == 'f' ? full_scale : 1;
    /* It would turn INT_MIN positive in mu-law and A-law. The bit that avoids this is dropped. */
    int least = bits < 32 ? INT_MIN + 1 : INT_MIN;
    int *next = file->scratch;
    for (size_t i = 0; i < block->frames; i++) {
        for (int c = 0; c < block->channels; c++) {
            double level = rint(hbi_sample(block, c, i) * to_levels);
            if (level < -full_scale || level >= full_scale) {
                level = level < 0 ? -full_scale : full_scale - 1;
                file->clipped++;
            }
            int shifted = (int)(level * to_high_bits);
            *next++ = MAX(shifted, least);
        }
    }
    const wav_file *wav = file->handle;
    return wav->calls.sf_writef_int(wav->sound, file->scratch, (sf_count_t)block->frames);
}

static bool write_wav(hbi_signal_file *file, const hbi_block *block) {
    int bits = encoding_of(file->signal.wav_format)->bits;
    sf_count_t written = bits ? write_integers(file, block, bits) : write_floats(file, block);
    return written == (sf_count_t)block->frames || hbi_fail_transfer(file);
}

static void close_wav(hbi_signal_file *file) {
    detach(file->handle);
    free(file->handle);
}

const hbi_signal_codec hbi_wav_codec = {open_wav, read_wav, create_wav, write_wav, close_wav};
