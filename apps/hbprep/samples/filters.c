/* --min-size and --max-aspect. They are applied before the samples are numbered, so that what they
 * drop leaves no gap in a shard. */
#include "samples.h"

#include <sys/param.h>

/* A member's size was taken when its archive was listed. If its header is bad, its job will say
 * how. */
static bool find_size(const prep_settings *settings, const item *input, output_size *size,
                      hbc_error *error) {
    if (input->is_member) {
        *size = (output_size){member_of(input)->original.width, member_of(input)->original.height};
        return true;
    }
    if (input->details && input->details->pipe)
        return hbc_fail(
            error, HBC_ERROR_ARGUMENT,
            "--min-size and --max-aspect read each input twice, so it cannot come from a pipe");
    hbi_header header;
    if (!hbi_probe(&(hbi_input){.path = input->path}, &settings->batch.image, &header, error))
        return false;
    *size = (output_size){header.width, header.height};
    return true;
}

static void judge_size(const prep_settings *settings, item *input, output_size size) {
    int short_side = MIN(size.width, size.height), long_side = MAX(size.width, size.height);
    if (short_side < settings->min_size)
        filter_out(input, "it is %d x %d, under --min-size %d", size.width, size.height,
                   settings->min_size);
    else if (settings->max_aspect > 0 && (double)long_side / short_side > settings->max_aspect)
        filter_out(input, "it is %d x %d, over --max-aspect %g", size.width, size.height,
                   settings->max_aspect);
    if (is_filtered_out(input))
        input->details->original = size;
}

static bool filter_item(void *shared, size_t index, int thread) {
    (void)thread;
    const dataset *data = shared;
    item *input = &data->list->items[index];
    advance(data->console, true);
    if (input->state != ITEM_WAITING)
        return true;
    output_size size = {0};
    hbc_error error = {0};
    if (!find_size(data->settings, input, &size, &error))
        fail_item(input, "%s", error.message);
    else if (size.width > 0)
        judge_size(data->settings, input, size);
    return true;
}

bool filter_by_size(dataset *data, hbc_error *error) {
    size_t before = count_inputs(data->list);
    if (!filters_by_size(data->settings) || before == 0)
        return true;
    begin_stage(data->console, STAGE_CHECKING, data->list->count);
    run_in_parallel(filter_item, data, data->list->count, data->settings->batch.threads);
    if (count_inputs(data->list) > 0)
        return true;
    const item *example = data->list->items;
    while (!is_filtered_out(example))
        example++;
    return hbc_fail(error, HBC_ERROR_ARGUMENT, "every image is filtered out, such as %s: %s",
                    example->path, example->details->message);
}
