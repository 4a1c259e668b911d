/* Whole programs on one core, from each format that hbimage reads to JPEG thumbnails: hbthumb
 * beside vipsthumbnail. Other people's encoders write the inputs. */
#include "suites.h"
#include "system.h"

#include <stdlib.h>

enum { USUAL_ROUNDS = 3, MOST_PHOTOS = 2, SOURCE_QUALITY = 95 };
static const extent phone_photo_size = {4032, 3024};

typedef struct {
    const char *name, *extension;
    encoder_setting encoder;
    bool has_preview;
    bool has_palette;
} input_format;

static const input_format formats[] = {
    {"HEIC, tiles", "heic", {"heic", 55}},
    {"HEIC, tiles and a preview", "heic", {"heic-with-preview", 55}, .has_preview = true},
    {"AVIF", "avif", {"quick-avif", 75}},
    {"TIFF, uncompressed", "tif", {"usual"}},
    {"TIFF, LZW strips", "tif", {"lzw-strips"}},
    {"TIFF, deflate tiles", "tif", {"deflate-tiles"}},
    {"TIFF, JPEG tiles", "tif", {"jpeg-tiles", 85}},
    {"TIFF, 16 bits", "tif", {"16-bits"}},
    {"GIF", "gif", {"usual"}, .has_palette = true},
    {"BMP", "bmp", {"usual"}},
    {"TGA", "tga", {"usual"}},
    {"Netpbm", "ppm", {"usual"}},
    {"PNG", "png", {"usual"}},
    {"WebP", "webp", {"usual", 85}},
};

typedef struct {
    thumbnail_task thumbnails;
    const input_format *format;
    bool vips_reads_it;
} format_task;

static void write_for_previews(string_list *command, const files_task *work, const char *extension,
                               int threads, const string_list *inputs) {
    list_add(command, "--use-preview");
    write_hbthumb_command(command, work, extension, threads, inputs);
}

static bool has_preview(const void *task) {
    return ((const format_task *)task)->format->has_preview;
}

static bool vips_reads_it(const void *task) {
    return ((const format_task *)task)->vips_reads_it;
}

static bool never(const void *task) {
    (void)task;
    return false;
}

static bool write_inputs(Peer *encoders, const corpus *photos, const input_format *format,
                         const char *folder, string_list *inputs, hbc_error *error) {
    const string_list *originals = corpus_originals(photos);
    bool done = renew_folder(folder, error);
    for (size_t i = 0; done && i < originals->count; i++) {
        hbi_image rgb;
        if (!decode_to_rgb(originals->items[i], &rgb))
            return none_decodes(error);
        const char *path = list_add(inputs, "%s/%zu.%s", folder, i, format->extension);
        done = peer_load(encoders, &rgb, error) &&
               encode_with_peer(encoders, format->encoder, path, &(double){0}, error);
        free(rgb.pixels);
    }
    return done;
}

/* Which formats libvips reads depends on how it was built, so a refusal is no failure. It is listed
 * as missing for that format. */
static bool try_vips(benchmark *bench, const format_task *work) {
    const files_task *files = &work->thumbnails.files;
    hbc_error cause = {0};
    char *path = installed_peer("vipsthumbnail", &cause);
    if (!path)
        return false;
    string_list command = {0};
    list_add(&command, "%s", path);
    write_vips_command(&command, files, "jpg", 1, &(string_list){files->inputs->items, 1});
    bool reads = renew_folder(files->out_folder, &cause) && run_together(&command, 1, NULL, &cause);
    char *name = formatted("vipsthumbnail for %s", work->format->name);
    if (!reads)
        benchmark_list_missing(bench, name, ROLE_PEER, cause.message);
    free(name);
    list_free(&command);
    free(path);
    return reads;
}

/* The right answers come from the pixels that the encoder was given. */
static standards standards_for(const input_format *format) {
    enum { LEAST_LOSSY_DB = 30, LEAST_PREVIEW_DB = 15 };
    if (format->has_preview)
        return (standards){LEAST_PREVIEW_DB, LEAST_PREVIEW_DB, MOST_DB};
    bool is_lossy = format->has_palette || format->encoder.quality > 0;
    return (standards){is_lossy ? LEAST_LOSSY_DB : LEAST_PRODUCT_DB, LEAST_PEER_DB, MOST_DB};
}

static void run_case(benchmark *bench, const settings *chosen, Peer *encoders, const corpus *photos,
                     const input_format *format) {
    char *in_folder = formatted("%s/in", chosen->scratch);
    char *out_folder = formatted("%s/out", chosen->scratch);
    string_list inputs = {0};
    hbc_error cause = {0};
    if (write_inputs(encoders, photos, format, in_folder, &inputs, &cause)) {
        format_task work = {{{&inputs, out_folder, 1, score_thumbnails}, photos}, format};
        work.vips_reads_it = try_vips(bench, &work);
        rules_of(bench)->required = standards_for(format);
        benchmark_run_case(bench, (benchmark_case){&work}, "%s", format->name);
        benchmark_tabulate(bench, "Inputs", format->name,
                           json_pack("{s:f}", "MB in all", total_size(&inputs) / 1e6));
    } else {
        char *name = formatted("an encoder for %s", format->name);
        benchmark_list_missing(bench, name, ROLE_PEER, cause.message);
        free(name);
    }
    list_free(&inputs);
    free(out_folder);
    free(in_folder);
}

static benchmark *run_cases(const settings *chosen, const corpus *photos, extent size) {
    size_t count = corpus_originals(photos)->count;
    benchmark *bench = benchmark_new(
        (benchmark_rules){rounds_or(chosen, USUAL_ROUNDS), 1, USUAL_STANDARDS},
        "Formats: %zu photo%s of %dx%d to JPEG of %d pixels, whole processes, one core", count,
        count == 1 ? "" : "s", size.width, size.height, THUMBNAIL_SIDE);
    for (size_t i = 0; schedule_at(chosen, i); i++) {
        const char *schedule = schedule_at(chosen, i);
        enter_app(bench, "hbthumb", schedule, write_hbthumb_command);
        enter_app_as(bench, "hbthumb", "hbthumb --use-preview", schedule, write_for_previews,
                     has_preview);
    }
    enter_vipsthumbnail(bench, write_vips_command, vips_reads_it, false);
    const library *encoders =
        enter_library(bench, "encoders", "inputs' encoders", (contender){.takes_part = never});
    for (size_t i = 0; encoders && i < HBC_COUNT(formats); i++)
        run_case(bench, chosen, encoders->peer, photos, &formats[i]);
    return bench;
}

json_t *run_format_suite(const settings *chosen, hbc_error *error) {
    extent size = size_or(chosen, phone_photo_size);
    corpus *photos =
        corpus_of_crops(&chosen->photos, MOST_PHOTOS, size, SOURCE_QUALITY, chosen->scratch, error);
    json_t *record = photos ? benchmark_finish(run_cases(chosen, photos, size), error) : NULL;
    corpus_free(photos);
    return record;
}
