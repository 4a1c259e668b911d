/* hbprep: from images to the samples of a training set. */
#include "files/files.h"
#include "packs/packs.h"
#include "sample_list.h"
#include "source.h"

#include <stdlib.h>

static bool write_image(hbi_worker *worker, const batch_job *job, const hbi_image *image,
                        const batch_output *opened, hbc_error *error) {
    if (opened->options.format != HBI_FORMAT_NPY)
        return hbi_encode(image, &opened->output, &opened->options, error);
    return write_array(batch_settings_of(job), worker, image, &opened->output, error);
}

static bool write_to_shard(hbi_worker *worker, const batch_job *job, const hbi_image *image,
                           const batch_output *opened, hbc_error *error) {
    const contents *sample = contents_of(job);
    sidecar_file field = {formatted("%s%s%s", sample->role ? sample->role : "",
                                    sample->role ? "." : "",
                                    hbi_format_extension(opened->options.format))};
    FILE *memory = allocated(open_memstream(&field.bytes, &field.size));
    bool written = write_image(worker, job, image,
                               &(batch_output){{.stream = memory}, opened->options}, error);
    fclose(memory);
    written = written && write_members(sample, sample_number(job->run->sink_state, job->item),
                                       field, opened->output.stream, error);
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

static bool save(hbi_worker *worker, const batch_job *job, const hbi_image *image,
                 hbc_error *error) {
    const prep_settings *own = batch_settings_of(job);
    batch_output opened;
    batch_note_size(job, image->width, image->height);
    if (!check_floats_fit(own, image, error) || !batch_open_output(job, &opened, error))
        return false;
    if (own->output == TO_NPY)
        return write_row(own, worker, image, &opened.output, error);
    return (own->output == TO_FILES ? write_image : write_to_shard)(worker, job, image, &opened,
                                                                    error);
}

static bool process(hbi_worker *worker, const batch_job *job, hbc_error *error) {
    const prep_settings *own = batch_settings_of(job);
    hbi_options chosen = batch_options_of(job);
    hbi_image image = {0};
    bool done = remake_further_pictures(job, error) &&
                hbi_prepare(worker, batch_input(job), &own->preparation, &chosen, &image, error) &&
                save(worker, job, &image, error);
    hbi_image_free(&image);
    return done;
}

static bool prepare(void *settings, hbc_error *error) {
    prep_settings *own = settings;
    own->batch.sink = own->output == TO_FILES ? sample_file_sink() : &pack_sink;
    return settle_options(own, error) && (!own->batch.reports || list_samples(own, error));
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
        .prepare = prepare,
        .describe_work = describe_work,
        .process = process,
        .source = &sample_source,
    };
    prep_settings own = {.levels = {.deviation = {1, 1, 1}}, .part_count = 1};
    int status = batch_main(&app, &own.batch, argc, argv);
    free(own.buckets.sizes);
    list_free(&own.sidecar_fields);
    return status;
}
