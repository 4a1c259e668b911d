#include "fold/fold.h"
#include "reconstruct/reconstruct.h"
#include "resize/resizer.h"

#include <stdlib.h>

const char *hbi_version(void) {
    return HB_VERSION;
}

hbi_worker *hbi_worker_new(hbi_context *context, int threads, hbc_error *error) {
    hbc_workspace *workspace = hbc_workspace_new(threads, error);
    hbi_worker *worker = workspace ? malloc(sizeof *worker) : NULL;
    if (!worker) {
        hbc_workspace_free(workspace);
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    *worker = (hbi_worker){context, workspace};
    return worker;
}

static void release_jpeg_memory(hbi_worker *worker) {
    if (worker->entropy_decoder)
        worker->free_entropy_decoder(worker->entropy_decoder);
    worker->entropy_decoder = NULL;
    for (size_t i = 0; i < HBC_COUNT(worker->spare_blocks); i++) {
        free(worker->spare_blocks[i].bytes);
        worker->spare_blocks[i] = (hbi_memory){0};
    }
}

void hbi_worker_free(hbi_worker *worker) {
    if (!worker)
        return;
    release_jpeg_memory(worker);
    if (worker->converter)
        worker->free_converter(worker->converter);
    release_resizes(worker);
    release_reconstruction(worker);
    release_fold(worker);
    hbc_workspace_free(worker->workspace);
    free(worker);
}

void hbi_worker_set_limit(hbi_worker *worker, int64_t bytes) {
    worker->job_budget = (hbc_budget){.limit = bytes};
    worker->budget = &worker->job_budget;
    hbc_workspace_set_budget(worker->workspace, worker->budget);
}

hbc_budget hbi_worker_lift_limit(hbi_worker *worker) {
    hbc_budget spent = worker->budget ? *worker->budget : (hbc_budget){0};
    worker->budget = NULL;
    worker->resize_count = 0; /* their outputs belong to the job that has ended */
    hbc_workspace_set_budget(worker->workspace, NULL);
    return spent;
}

void hbi_worker_trim(hbi_worker *worker) {
    release_resizes(worker);
    release_reconstruction(worker);
    release_fold(worker);
    hbc_workspace_trim(worker->workspace);
    release_jpeg_memory(worker);
}
