/* hbprep: from images to the samples of a training set. */
#include "files/files.h"
#include "packs/packs.h"
#include "sample_list.h"
#include "source.h"

#include <stdlib.h>

static bool write_to_shard(const batch_job *job, const coded_picture *picture,
                           const batch_output *opened, hbc_error *error) {
    const contents *sample = contents_of(job);
    sidecar_file field = {formatted("%s%s%s", sample->role ? sample->role : "",
                                    sample->role ? "." : "",
                                    hbi_format_extension(opened->options.format)),
                          picture->bytes, picture->size};
    bool written = write_members(sample, sample_number(job->run->sink_state, job->item), field,
                                 opened->output.stream, error);
    free(field.field);
    return written;
}

/* The output is opened only once the picture is whole, so that a bad input leaves no folder. */
static bool make_coded_sample(const batch_job *job, hbc_error *error) {
    const prep_settings *own = batch_settings_of(job);
    hbi_options chosen = batch_options_of(job);
    coded_picture picture;
    batch_output opened;
    bool done = prepare_in_memory(job, NULL, &own->preparation, &chosen, &picture, error) &&
                batch_open_output(job, &opened, error) &&
                (own->output == TO_FILES
                     ? write_to_output(picture.bytes, picture.size, &opened.output, error)
                     : write_to_shard(job, &picture, &opened, error));
    batch_note_size(job, picture.sides.width, picture.sides.height);
    free(picture.bytes);
    return done;
}

static bool write_array_to_shard(const batch_job *job, const hbi_image *image,
                                 const batch_output *opened, hbc_error *error) {
    coded_picture array = {0};
    FILE *memory = allocated(open_memstream(&array.bytes, &array.size));
    bool written = write_array(batch_settings_of(job), job->worker->library, image,
                               &(hbi_output){.stream = memory}, error);
    fclose(memory);
    written = written && write_to_shard(job, &array, opened, error);
    free(array.bytes);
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

static bool save_array(const batch_job *job, const hbi_image *image, hbc_error *error) {
    const prep_settings *own = batch_settings_of(job);
    batch_output opened;
    batch_note_size(job, image->width, image->height);
    if (!check_floats_fit(own, image, error) || !batch_open_output(job, &opened, error))
        return false;
    if (own->output == TO_WEBDATASET)
        return write_array_to_shard(job, image, &opened, error);
    return (own->output == TO_NPY ? write_row : write_array)(own, job->worker->library, image,
                                                             &opened.output, error);
}

static bool make_array_sample(const batch_job *job, hbc_error *error) {
    const prep_settings *own = batch_settings_of(job);
    hbi_options chosen = batch_options_of(job);
    hbi_image image = {0};
    bool done = hbi_prepare(job->worker->library, batch_input(job), &own->preparation, &chosen,
                            &image, error) &&
                save_array(job, &image, error);
    hbi_image_free(&image);
    return done;
}

static bool process(hbi_worker *worker, const batch_job *job, hbc_error *error) {
    (void)worker;
    bool is_array = batch_options_of(job).format == HBI_FORMAT_NPY;
    bool done = remake_further_pictures(job, error) &&
                (is_array ? make_array_sample : make_coded_sample)(job, error);
    job->item->details->original = (output_size){job->findings.width, job->findings.height};
    return done;
}

static bool prepare(void *settings, hbc_error *error) {
    prep_settings *own = settings;
    own->batch.sink = own->output == TO_FILES ? sample_file_sink() : &pack_sink;
    return settle_options(own, error) && (!own->batch.reports || list_samples(own, error));
}

static const example_spec examples[] = {
    {"Shrink a tree of images to a short side of 256", "hbprep photos -o small --resize 256"},
    {"Make shuffled WebDataset shards, with class folders as labels",
     "hbprep photos -o shards --resize '256>' --shuffle 1 --to webdataset"},
    {"Make one array with the pixels of torchvision",
     "hbprep photos -o array --like torchvision --resize 256 --crop 224 --to npy"},
    {0},
};

int main(int argc, char **argv) {
    const batch_app app = {
        .name = "hbprep",
        .purpose = "Prepares images for training, from folders, lists, tars or zips,\n"
                   "as files, WebDataset shards or one NumPy array.",
        .format_help = "jpg, png, webp, avif, bmp, tga or npy (default: by OUT, else jpg, png or "
                       "webp, by the input; jpg in shards; png for masks and with --like)",
        .options = prep_options,
        .examples = examples,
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
