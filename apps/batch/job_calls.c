/* What apps call during a job. */
#include "runner.h"

#include <stdlib.h>

const void *batch_settings_of(const batch_job *job) {
    return job->run->settings;
}

hbi_context *batch_context_of(const batch_job *job) {
    return job->run->context;
}

int batch_threads_of(const batch_job *job) {
    return job->worker->threads;
}

const hbi_input *batch_input(const batch_job *job) {
    return &job->input;
}

static bool open_slot(const batch_job *job, size_t slot, batch_output *opened, hbc_error *error) {
    opened->options = batch_options_in(job, output_format(&job->run->outputs, job->item, slot));
    return job->run->sink->open_output(job, slot, &opened->output, error);
}

hbi_options batch_options_of(const batch_job *job) {
    return batch_options_in(job, output_format(&job->run->outputs, job->item, 0));
}

hbi_options batch_options_in(const batch_job *job, hbi_format format) {
    hbi_options options = options_in_format(job->run->settings, format);
    options.replaces_input = job->item->is_in_place;
    /* Converting would clip an original's colours for good. */
    if (options.replaces_input && !job->run->settings->has_profile_use)
        options.profile = HBI_PROFILE_KEEP;
    return options;
}

bool batch_open_output(const batch_job *job, batch_output *opened, hbc_error *error) {
    return open_slot(job, 0, opened, error);
}

void batch_note_size(const batch_job *job, int width, int height) {
    job->item->details->sizes[0] = (output_size){width, height};
}

size_t batch_formats_of(const batch_job *job, hbi_format formats[BATCH_MAX_FORMATS]) {
    const destination *outputs = &job->run->outputs;
    for (size_t i = 0; i < outputs->format_count; i++)
        formats[i] = output_format(outputs, job->item, i);
    return outputs->format_count;
}

static bool check_planned_sides(const batch_job *job, size_t variant, const hbi_image *image,
                                hbc_error *error) {
    hbi_size planned = planned_sides(&job->run->outputs, job->item, variant);
    return planned.width == 0 ||
           (planned.width == image->width && planned.height == image->height) ||
           hbc_fail(error, HBC_ERROR_DATA, "its size has changed since its outputs were named");
}

bool batch_save(const batch_job *job, size_t variant, hbi_format format, const hbi_image *image,
                hbc_error *error) {
    const destination *outputs = &job->run->outputs;
    size_t slot = variant * outputs->format_count;
    while (output_format(outputs, job->item, slot) != format)
        slot++;
    if (job->worker->outputs[slot].is_kept)
        return true;
    job->item->details->sizes[slot] = (output_size){image->width, image->height};
    batch_output opened;
    return check_planned_sides(job, variant, image, error) &&
           open_slot(job, slot, &opened, error) &&
           hbi_encode(image, &opened.output, &opened.options, error);
}

void batch_remark(const batch_job *job, batch_urgency urgency, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *remark = formatted_from(format, arguments);
    va_end(arguments);
    if (urgency == BATCH_WARNING || !job->run->settings->quiet)
        say(&job->run->console, "%s: %s", item_name(job->item), remark);
    job->item->details->message = appended(job->item->details->message, "; ", remark);
    free(remark);
}
