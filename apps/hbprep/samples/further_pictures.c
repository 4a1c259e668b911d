#include "samples.h"

#include "folders.h"

#include <stdlib.h>

/* A sample's pictures cannot all be replaced in one step, and half of them would not line up. */
static bool check_not_in_place(const batch_job *job, const sidecar_file *picture,
                               hbc_error *error) {
    const destination *outputs = &job->run->outputs;
    if (outputs->shared || outputs->kind == TO_STANDARD_OUTPUT || job->item->is_member)
        return true;
    char *output = output_path(outputs, job->item, 0),
         *path = sidecar_path(contents_of(job), picture, output);
    bool is_in_place = are_one_file(path, picture->path);
    free(path);
    free(output);
    return !is_in_place ||
           hbc_fail(error, HBC_ERROR_DATA, "it would be replaced; give -o a folder of its own");
}

static bool prepare_further(const batch_job *job, const hbi_input *picture, bool is_named_as_mask,
                            FILE *stream, hbc_error *error) {
    const prep_settings *own = batch_settings_of(job);
    hbi_options chosen = own->batch.image;
    if (!hbi_format_of_input(picture, &chosen.format, error))
        return false;
    hbi_preparation plan = own->preparation;
    plan.is_mask = plan.is_mask || (is_named_as_mask && chosen.format == HBI_FORMAT_PNG);
    hbi_image image = {0};
    bool done = hbi_prepare_further(job->worker->library, batch_input(job), picture, &plan, &chosen,
                                    &image, error) &&
                hbi_encode_stream(&image, stream, &chosen, error);
    hbi_image_free(&image);
    return done;
}

static bool remake(const batch_job *job, sidecar_file *picture, hbc_error *error) {
    hbi_findings findings = {0};
    hbi_input input = {.bytes = picture->bytes, .size = picture->size, .findings = &findings};
    char *bytes = NULL;
    size_t size = 0;
    FILE *memory = allocated(open_memstream(&bytes, &size));
    bool made = prepare_further(job, &input, names_a_mask(picture->field), memory, error);
    if (fclose(memory) != 0 || !bytes)
        made = hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    free(picture->bytes);
    picture->bytes = bytes;
    picture->size = size;
    if (made && (*findings.notes || findings.is_salvaged) && !job->item->details->was_done_earlier)
        batch_remark(job, findings.is_salvaged ? BATCH_WARNING : BATCH_NOTE, "its %s: %s%s",
                     picture->field, findings.is_salvaged ? "salvaged: " : "", findings.notes);
    return made;
}

bool remake_further_pictures(const batch_job *job, hbc_error *error) {
    for (size_t i = 0; i < contents_of(job)->sidecar_count; i++) {
        sidecar_file *picture = &contents_of(job)->sidecars[i];
        hbc_error cause = {0};
        if (!picture->is_picture)
            continue;
        if (!start_worker(job))
            return false;
        if (!(check_not_in_place(job, picture, &cause) && remake(job, picture, &cause)))
            return hbc_fail(error, cause.status, "its %s: %s", picture->field, cause.message);
    }
    return true;
}
