#include "further_pictures.h"

#include "naming.h"

#include <stdlib.h>

/* A sample's pictures cannot all be replaced in one step, and half of them would not line up. */
static bool check_not_in_place(const batch_job *job, const batch_companion *picture,
                               hbc_error *error) {
    const destination *outputs = &job->batch->outputs;
    if (outputs->packing || outputs->kind == TO_STANDARD_OUTPUT || job->item->is_member)
        return true;
    char *output = output_path(outputs, job->item, 0),
         *path = companion_path(&job->held, picture, output);
    struct stat source, target;
    bool is_in_place = stat(path, &target) == 0 && stat(picture->path, &source) == 0 &&
                       is_same_file(identity_of(&source), identity_of(&target));
    free(path);
    free(output);
    return !is_in_place ||
           hbc_fail(error, HBC_ERROR_DATA, "it would be replaced; give -o a folder of its own");
}

static bool remake(const batch_job *job, batch_companion *picture, hbc_error *error) {
    hbi_findings findings = {0};
    hbi_input input = {.bytes = picture->bytes, .size = picture->size, .findings = &findings};
    char *bytes = NULL;
    size_t size = 0;
    FILE *memory = allocated(open_memstream(&bytes, &size));
    bool made = job->batch->app->process_further(job->own->worker, job, &input,
                                                 names_a_mask(picture->field), memory, error);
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

static bool remake_pictures(const batch_job *job, hbc_error *error) {
    for (size_t i = 0; i < job->held.companion_count; i++) {
        batch_companion *picture = &job->held.companions[i];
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

bool finish_companions(batch_job *job, hbc_error *error) {
    const batch_packing *packing = job->batch->outputs.packing;
    bool is_quoted = packing && packing->quotes_companions;
    if (packing && !is_quoted && job->item->details->was_done_earlier)
        return true; /* its pack has them already */
    if (!remake_pictures(job, error))
        return false;
    if (is_quoted)
        job->item->details->sample->quoted = quote_companions(&job->held);
    return true;
}
