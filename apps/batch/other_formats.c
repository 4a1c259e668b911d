#include "other_formats.h"

#include "digest.h"
#include "folders.h"
#include "job_outputs.h"
#include "naming.h"

#include <stdlib.h>
#include <unistd.h>

static char *with_extension(const char *path, const char *extension) {
    return formatted("%.*s.%s", (int)length_without_extension(path), path, extension);
}

static const char *extension_of(const char *path) {
    const char *dot = path + length_without_extension(path);
    return *dot ? dot + 1 : dot;
}

/* Of "a.jpg" and "a.png" side by side, each has the output of its own extension. Release 0.1.0 kept
 * no checksum of the input, so for its records only the name tells. */
static bool is_of_this_input(batch_job *job, const char *extension, const record *made) {
    if (strcmp(extension, extension_of(job->item->path)) == 0)
        return is_released(made) || matches_record(&job->print, made);
    char *namesake = with_extension(job->item->path, extension);
    bool has_namesake = access(namesake, F_OK) == 0;
    free(namesake);
    return !has_namesake && matches_record(&job->print, made);
}

static void remove_if_superseded(batch_job *job, uint64_t name, const char *extension) {
    char *path = with_extension(job->own->outputs->path, extension);
    occupant found = occupant_at(path);
    record made = {0};
    if (is_occupied(&found) && is_own_output(job, 0, name, &found, &made) &&
        is_of_this_input(job, extension, &made) && !are_one_file(path, job->item->path) &&
        !are_one_file(path, job->own->outputs->path) && !hbi_is_read_only(path, &found.status))
        unlink(path);
    release_record(&made);
    free(path);
}

void remove_other_formats(batch_job *job) {
    const run *batch = job->batch;
    if (!batch->settings->takes_companions || takes_one_input(&batch->outputs) ||
        batch->journals->opening_size == 0)
        return;
    const char *const extensions[] = {
        extension_of(job->item->path), "jpg", "png", "webp", "bmp", "tga", "npy"};
    char *output = output_name(&batch->outputs, job->item);
    for (size_t i = 0; i < HBC_COUNT(extensions); i++) {
        char *other = with_extension(output, extensions[i]);
        uint64_t name = digest_text(EMPTY_DIGEST, other);
        if (strcmp(other, output) != 0 && has_record(index_of(batch->journals), name))
            remove_if_superseded(job, name, extensions[i]);
        free(other);
    }
    free(output);
}
