/* A dry run plans and vets as a real one does, and then only says what it would do. */
#include "runner.h"

#include "folders.h"
#include "printable.h"

#include <stdlib.h>

void announce(const char *action, const char *path) {
    char *shown = printable(path, ONE_LINE);
    printf("%s %s\n", action, shown);
    fflush(stdout); /* so that it stays in order with the messages */
    free(shown);
}

bool open_for_dry_run(batch_run *run, hbc_error *error) {
    return count_items(&run->list, ITEM_WAITING) == 0 ||
           (check_destination(&run->outputs, error) && open_history(&run->history, error));
}

static const char *action_on(const pending_output *output) {
    if (output->is_kept)
        return "keep";
    return is_occupied(&output->found) ? "replace" : "write";
}

static bool check_makeable(const pending_output *output, hbc_error *error) {
    bool needs_folder =
        output->path && !output->is_kept && !(output->is_typed && is_occupied(&output->found));
    int cause = needs_folder ? obstacle_to_making(output->path) : 0;
    return cause == 0 || fail_to_write(output->path, strerror(cause), error);
}

bool announce_outputs(batch_job *job, hbc_error *error) {
    const destination *outputs = &job->run->outputs;
    for (size_t slot = 0; slot < outputs->slot_count; slot++)
        if (!check_makeable(&job->worker->outputs[slot], error))
            return false;
    for (size_t slot = 0; slot < outputs->slot_count; slot++) {
        const pending_output *output = &job->worker->outputs[slot];
        if (!is_twin(outputs, job->item, slot))
            announce(action_on(output), output->path ? output->path : "-");
    }
    return true;
}
