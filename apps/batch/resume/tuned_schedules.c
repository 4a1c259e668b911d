#include "resume.h"

#include "hbimage_tuning.h"

#include <stdlib.h>

static bool runs_here(const char *schedule) {
    hbc_error ignored = {0};
    hbc_loaded_plugin *plugin = hbc_plugin_open(schedule, &ignored);
    bool runs = plugin && hbc_plugin_runs_here(plugin, &ignored);
    hbc_plugin_close(plugin);
    return runs;
}

/* Errors are left to the opening of the batch's context. */
uint64_t digest_of_tuned_schedules(const char *schedule) {
    hbi_tuning tuning;
    hbc_error ignored = {0};
    if ((schedule && strcmp(schedule, "auto") != 0) || !hbi_tuning_read(&tuning, &ignored))
        return 0;
    hbc_loaded_plugin *usual = tuning.count ? hbc_plugin_open("auto", &ignored) : NULL;
    uint64_t digest = 0;
    for (size_t i = 0; usual && i < tuning.count; i++) {
        const hbi_choice *choice = &tuning.choices[i];
        if (strcmp(choice->schedule, hbc_plugin_name(usual)) != 0 && runs_here(choice->schedule))
            digest += digest_text(digest_text(EMPTY_DIGEST, choice->kernel), choice->schedule);
    }
    hbc_plugin_close(usual);
    free(tuning.choices);
    return digest;
}
