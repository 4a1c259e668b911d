/* hbprep: from images to the samples of a training set. */
#include "allocation.h"
#include "arrays.h"
#include "shards.h"

#include <stdlib.h>

typedef struct {
    hbi_preparer *preparer;
    hbi_filterer *filterer;
} worker;

static void free_worker(void *tools) {
    worker *own = tools;
    hbi_preparer_free(own->preparer);
    hbi_filterer_free(own->filterer);
    free(own);
}

static void *new_worker(hbi_context *context, int threads, hbc_error *error) {
    worker *own = allocated(malloc(sizeof *own));
    *own = (worker){hbi_preparer_new(context, threads, error),
                    hbi_filterer_new(context, threads, error)};
    if (own->preparer && own->filterer)
        return own;
    free_worker(own);
    return NULL;
}

static bool write_image(const worker *tools, const batch_job *job, const hbi_image *image,
                        const batch_target *target, hbc_error *error) {
    if (target->options.format != HBI_FORMAT_NPY)
        return hbi_encode(image, &target->output, &target->options, error);
    return write_array(batch_settings_of(job), tools->filterer, image, &target->output, error);
}

static bool write_to_shard(const worker *tools, const batch_job *job, const hbi_image *image,
                           const batch_target *target, hbc_error *error) {
    batch_sample sample = batch_sample_of(job);
    batch_companion field = {formatted("%s%s%s", sample.role ? sample.role : "",
                                       sample.role ? "." : "",
                                       hbi_format_extension(target->options.format))};
    FILE *memory = allocated(open_memstream(&field.bytes, &field.size));
    bool written =
        write_image(tools, job, image, &(batch_target){{.stream = memory}, target->options}, error);
    fclose(memory);
    written = written && write_members(&sample, field, target->output.stream, error);
    free(field.bytes);
    free(field.field);
    return written;
}

/* The floats are held beside the sample, and once more on their way into a pack. */
static bool check_floats_fit(const prep_settings *own, const hbi_image *image, hbc_error *error) {
    int64_t floats = own->is_float * (own->output == TO_FILES ? 1 : 2),
            bytes = (1 + floats * (int64_t)sizeof(float)) * image->stride * image->height;
    return floats == 0 || bytes <= own->batch.image.max_memory ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "the sample in floats needs %.1f MiB, over the limit (--max-memory)",
                    (double)bytes / (1 << 20));
}

static bool save(const worker *tools, const batch_job *job, const hbi_image *image,
                 hbc_error *error) {
    const prep_settings *own = batch_settings_of(job);
    batch_target target;
    batch_note_size(job, image->width, image->height);
    if (!check_floats_fit(own, image, error) || !batch_target_of(job, &target, error))
        return false;
    if (own->output == TO_NPY)
        return write_row(own, tools->filterer, image, &target.output, error);
    return (own->output == TO_FILES ? write_image : write_to_shard)(tools, job, image, &target,
                                                                    error);
}

static bool process(void *tools, const batch_job *job, hbc_error *error) {
    const prep_settings *own = batch_settings_of(job);
    hbi_options chosen = batch_options_of(job);
    hbi_image image;
    bool done = hbi_prepare(((worker *)tools)->preparer, batch_input(job), &own->preparation,
                            &chosen, &image, error) &&
                save(tools, job, &image, error);
    hbi_image_free(&image);
    return done;
}

static bool process_further(void *tools, const batch_job *job, const hbi_input *picture,
                            bool is_named_as_mask, FILE *stream, hbc_error *error) {
    const prep_settings *own = batch_settings_of(job);
    hbi_options chosen = own->batch.image;
    if (!hbi_format_of_input(picture, &chosen.format, error))
        return false;
    hbi_preparation plan = own->preparation;
    plan.is_mask = plan.is_mask || (is_named_as_mask && chosen.format == HBI_FORMAT_PNG);
    hbi_image image = {0};
    bool done = hbi_prepare_further(((worker *)tools)->preparer, batch_input(job), picture, &plan,
                                    &chosen, &image, error) &&
                hbi_encode_stream(&image, stream, &chosen, error);
    hbi_image_free(&image);
    return done;
}

int main(int argc, char **argv) {
    const batch_app app = {
        .name = "hbprep",
        .purpose = "Prepares images for training, from folders, lists or tar files,\n"
                   "as files, WebDataset shards or one NumPy array.",
        .format_help = "jpg, png, webp, bmp, tga or npy (default: by OUT, else "
                       "the input's; jpg in shards; png for masks "
                       "and with --like)",
        .options = prep_options,
        .schedules_agree = true,
        .prepare = settle_options,
        .describe_work = describe_work,
        .new_worker = new_worker,
        .free_worker = free_worker,
        .process = process,
        .process_further = process_further,
    };
    prep_settings own = {.levels = {.deviation = {1, 1, 1}}};
    int status = batch_main(&app, &own.batch, argc, argv);
    free(own.buckets.sizes);
    list_free(&own.companion_fields);
    return status;
}
