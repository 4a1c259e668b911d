/* What apps call during a job. */
#include "job_outputs.h"
#include "naming.h"

#include <stdlib.h>

const void *batch_settings_of(const batch_job *job) {
    return job->batch->settings;
}

const hbi_input *batch_input(const batch_job *job) {
    return &job->input;
}

batch_sample batch_sample_of(const batch_job *job) {
    const destination *outputs = &job->batch->outputs;
    return (batch_sample){outputs->packing ? sample_number(outputs, job->item) : 0, job->label,
                          job->held.companions, job->held.companion_count, job->held.role};
}

static bool target_at(const batch_job *job, size_t variant, batch_target *target,
                      hbc_error *error) {
    const destination *outputs = &job->batch->outputs;
    *target = (batch_target){{.stream = outputs->packing ? job->sample_stream : stdout},
                             batch_options_of(job)};
    if (outputs->packing || outputs->kind == TO_STANDARD_OUTPUT)
        return true;
    pending_output *output = &job->own->outputs[variant];
    bool opened = vet_if_new(job, variant, error) && open_output(job->own, output, error);
    target->output = (hbi_output){output->path, output->file.stream};
    return opened;
}

hbi_options batch_options_of(const batch_job *job) {
    hbi_options options = job->batch->settings->image;
    options.format = output_format(&job->batch->outputs, job->item);
    options.replaces_input = job->item->is_in_place;
    /* Converting would clip an original's colours for good. */
    if (options.replaces_input && !job->batch->settings->has_profile_use)
        options.profile = HBI_PROFILE_KEEP;
    return options;
}

bool batch_target_of(const batch_job *job, batch_target *target, hbc_error *error) {
    return target_at(job, 0, target, error);
}

void batch_note_size(const batch_job *job, int width, int height) {
    job->item->details->sizes[0] = (output_size){width, height};
}

bool batch_save(const batch_job *job, size_t variant, const hbi_image *image, hbc_error *error) {
    if (job->own->outputs[variant].is_kept)
        return true;
    job->item->details->sizes[variant] = (output_size){image->width, image->height};
    batch_target target;
    return target_at(job, variant, &target, error) &&
           hbi_encode(image, &target.output, &target.options, error);
}

void batch_remark(const batch_job *job, batch_urgency urgency, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *remark = formatted_from(format, arguments);
    va_end(arguments);
    if (urgency == BATCH_WARNING || !job->batch->settings->quiet)
        say(&job->batch->screen, "%s: %s", item_name(job->item), remark);
    char *earlier = job->item->details->message;
    job->item->details->message = earlier ? formatted("%s; %s", earlier, remark) : remark;
    if (earlier)
        free(remark);
    free(earlier);
}
