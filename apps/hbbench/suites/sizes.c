/* The bytes that our encoders and Pillow's make of the same pixels. The same number for quality
 * need not give the same fidelity, so a lossy format is also compared at equal dB. */
#include "reference_image.h"
#include "suites.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { QUALITY_STEP = 3, LEAST_LOSSY_DB = 25 };
static const int sides[] = {256, 1024};

typedef struct {
    const char *name;
    hbi_format format;
    const char *pillows_way;
    bool progressive, lossless;
} output_format;

static const output_format formats[] = {
    {"JPEG", HBI_FORMAT_JPEG, "optimised"},
    {"progressive JPEG", HBI_FORMAT_JPEG, "progressive", .progressive = true},
    {"WebP", HBI_FORMAT_WEBP, "usual"},
    {"lossless WebP", HBI_FORMAT_WEBP, "lossless", .lossless = true},
    {"AVIF", HBI_FORMAT_AVIF, "usual"},
    {"PNG", HBI_FORMAT_PNG, "usual"},
};

typedef struct {
    double bytes, db, seconds;
} encoded_file;

typedef struct {
    const corpus *photos;
    const output_format *format;
    int quality; /* 0 if nothing is lost */
    char *path;  /* of the latest file */
    /* The checks fill these in, with a file for each photo. A file that failed has no bytes. */
    encoded_file *ours, *pillows;
} size_task;

static bool encode_ourselves(const hbi_image *picture, const size_task *work, double *seconds,
                             hbc_error *error) {
    hbi_options options = hbi_default_options();
    options.format = work->format->format;
    options.quality = work->quality;
    options.progressive = work->format->progressive;
    options.lossless = work->format->lossless;
    double start = seconds_now();
    FILE *stream = fopen(work->path, "we");
    if (!stream)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "%s: %s", work->path, strerror(errno));
    bool encoded = hbi_encode_stream(picture, stream, &options, error);
    fclose(stream);
    *seconds = seconds_now() - start;
    return encoded;
}

static bool score_file(const hbi_image *picture, const size_task *work, encoded_file *file,
                       hbc_error *error) {
    hbi_options options = options_as_stored();
    hbi_image decoded = {0};
    if (!hbi_decode(&(hbi_input){.path = work->path}, &options, &decoded, error))
        return false;
    bool fits = decoded.width == picture->width && decoded.height == picture->height;
    hbi_image rgb = crop_to_rgb(&decoded, size_of(picture));
    double *samples = allocated(reference_samples(picture)), db = reference_psnr(&rgb, samples);
    free(samples);
    free(rgb.pixels);
    hbi_image_free(&decoded);
    if (!fits || (work->quality == 0 && isfinite(db)))
        return hbc_fail(error, HBC_ERROR_DATA, "wrong output: it has other %s",
                        fits ? "pixels" : "sides");
    file->db = fmin(db, MOST_DB);
    file->bytes = (double)file_size(work->path);
    return true;
}

/* `pillow` is NULL for our own encoder, which always takes the task's quality. */
static bool encode_photo(const library *pillow, const size_task *work, size_t index, int quality,
                         encoded_file *file, hbc_error *error) {
    hbi_image picture = corpus_thumbnail(work->photos, index);
    encoder_setting setting = {work->format->pillows_way, quality};
    remove(work->path);
    bool done = pillow
                    ? peer_load(pillow->peer, &picture, error) &&
                          encode_with_peer(pillow->peer, setting, work->path, &file->seconds, error)
                    : encode_ourselves(&picture, work, &file->seconds, error);
    done = done && score_file(&picture, work, file, error);
    free(picture.pixels);
    return done;
}

static bool check_encoder(void *pillow, const void *task, finding *found, hbc_error *error) {
    const size_task *work = task;
    encoded_file *files = pillow ? work->pillows : work->ours;
    size_t count = corpus_links(work->photos)->count;
    for (size_t i = 0; i < count; i++) {
        if (!encode_photo(pillow, work, i, work->quality, &files[i], error))
            return false;
        found->db += files[i].db / (double)count;
        found->output_bytes += files[i].bytes;
        found->seconds += files[i].seconds;
    }
    return true;
}

/* Steps Pillow's quality until its dB passes ours, and interpolates the logarithm of its bytes
 * between the last two files. If its scale ends first, the file at that end counts. */
static bool pillows_bytes_at_our_db(const library *pillow, const size_task *work, size_t index,
                                    double *bytes, hbc_error *error) {
    double wanted = work->ours[index].db;
    encoded_file last = work->pillows[index], next = last;
    int direction = wanted > last.db ? 1 : -1, end = direction > 0 ? 100 : 1;
    for (int quality = work->quality; (wanted - next.db) * direction > 0 && quality != end;) {
        quality = MAX(1, MIN(100, quality + direction * QUALITY_STEP));
        last = next;
        if (!encode_photo(pillow, work, index, quality, &next, error))
            return false;
    }
    bool has_passed = (wanted - next.db) * direction < 0;
    double share = has_passed ? (wanted - last.db) / (next.db - last.db) : 1;
    *bytes = last.bytes * pow(next.bytes / last.bytes, share);
    return true;
}

typedef struct {
    double ours, pillows, worst_ratio;
} byte_totals;

static void add_file(byte_totals *totals, double ours, double pillows) {
    totals->ours += ours;
    totals->pillows += pillows;
    totals->worst_ratio = fmax(totals->worst_ratio, ours / pillows);
}

static void tabulate(benchmark *bench, const char *table, const char *row, byte_totals totals) {
    benchmark_tabulate(bench, table, row,
                       json_pack("{s:f, s:f}", "All files", 100 * totals.ours / totals.pillows,
                                 "Worst file", 100 * totals.worst_ratio));
}

static bool compare_bytes(benchmark *bench, const library *pillow, const size_task *work,
                          const char *name, hbc_error *error) {
    size_t count = corpus_links(work->photos)->count;
    if (work->ours[count - 1].bytes == 0 || work->pillows[count - 1].bytes == 0)
        return true; /* the case has recorded why */
    byte_totals at_quality = {0}, at_db = {0};
    for (size_t i = 0; i < count; i++) {
        double bytes = 0;
        if (!pillows_bytes_at_our_db(pillow, work, i, &bytes, error))
            return false;
        add_file(&at_quality, work->ours[i].bytes, work->pillows[i].bytes);
        add_file(&at_db, work->ours[i].bytes, bytes);
    }
    tabulate(bench, "Our bytes at the same setting, % of Pillow's", name, at_quality);
    if (work->quality > 0)
        tabulate(bench, "Our bytes at the same dB, % of Pillow's", name, at_db);
    return true;
}

/* `pillow` is NULL if it is missing. */
static void run_case(benchmark *bench, const settings *chosen, const library *pillow,
                     const corpus *photos, const output_format *format, hbc_error *error) {
    size_t count = corpus_links(photos)->count;
    size_task work = {photos,
                      format,
                      format->lossless ? 0 : hbi_usual_quality(format->format),
                      formatted("%s/out.%s", chosen->scratch, hbi_format_extension(format->format)),
                      allocated(calloc(count, sizeof(encoded_file))),
                      allocated(calloc(count, sizeof(encoded_file)))};
    char setting[32] = "";
    if (work.quality > 0)
        snprintf(setting, sizeof setting, " at %d", work.quality);
    char *name =
        formatted("%s%s, %zu of %d pixels", format->name, setting, count, corpus_side(photos));
    benchmark_run_case(bench, (benchmark_case){&work}, "%s", name);
    if (pillow)
        compare_bytes(bench, pillow, &work, name, error);
    free(name);
    free(work.pillows);
    free(work.ours);
    free(work.path);
}

json_t *run_size_suite(const settings *chosen, hbc_error *error) {
    benchmark *bench =
        benchmark_new((benchmark_rules){1, 1, {LEAST_LOSSY_DB, LEAST_PEER_DB, MOST_DB}},
                      "Sizes: the same pixels through our encoders and Pillow's, one core");
    benchmark_enter(bench, "hbimage", OWN_VERSION,
                    (contender){ROLE_PRODUCT, .check = check_encoder});
    const library *pillow =
        enter_library(bench, "encoders", "pillow", (contender){.check = check_encoder});
    for (size_t i = 0; error->status == HBC_OK && i < HBC_COUNT(sides); i++) {
        char *folder = formatted("%s/%d", chosen->scratch, sides[i]);
        corpus *photos = corpus_new(&chosen->photos, (extent){sides[i], sides[i]}, folder, error);
        for (size_t j = 0; error->status == HBC_OK && j < HBC_COUNT(formats); j++)
            run_case(bench, chosen, pillow, photos, &formats[j], error);
        corpus_free(photos);
        free(folder);
    }
    return benchmark_finish(bench, error);
}
