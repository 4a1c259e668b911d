#include "choice.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void choice_open(OpenChoice *open, const hbi_choice *choice) {
    *open = (OpenChoice){choice};
    open->plugin = hbc_plugin_open(choice->schedule, &open->problem);
    for (int i = 0; i < choice->parameter_count; i++)
        open->parameters[i] =
            (hbc_setting){choice->parameters[i].name, choice->parameters[i].value};
}

/* A pipeline from a file only shares the name of the one that was tuned. */
bool is_left_to_tuning(const hbc_request *request) {
    const hbc_source *source = &request->source;
    return source->name && source->text && !source->path && !request->parameter_count &&
           !request->disabled_rules;
}

/* A choice was checked and timed on one kernel, so it is not passed on to other pixel formats. */
static void name_kernel(const hbc_source *source, hbi_choice *choice) {
    char *name = choice->kernel;
    size_t size = sizeof choice->kernel, length = snprintf(name, size, "%s", source->name);
    for (size_t i = 0; i < source->constant_count && length < size; i++)
        length += snprintf(name + length, size - length, ",%s=%" PRId64, source->constants[i].name,
                           source->constants[i].value);
    for (size_t i = 0; i < source->binding_count && length < size; i++)
        length += snprintf(name + length, size - length, ",%s", source->bindings[i].name);
}

bool choice_is_for(const hbi_choice *choice, const hbc_request *request) {
    hbi_choice sought;
    name_kernel(&request->source, &sought);
    return !strcmp(choice->kernel, sought.kernel);
}

/* A schedule may ask for a parameter several times. */
static void note_parameter(hbc_setting parameter, void *choice) {
    hbi_choice *found = choice;
    for (int i = 0; i < found->parameter_count; i++)
        if (!strcmp(found->parameters[i].name, parameter.name))
            return;
    if (found->parameter_count == HBI_MOST_TUNED_PARAMETERS)
        return;
    hbi_tuned_parameter *noted = &found->parameters[found->parameter_count++];
    snprintf(noted->name, sizeof noted->name, "%s", parameter.name);
    noted->value = (int)parameter.value;
}

bool choice_apply(const OpenChoice *open, hbc_request *request, hbi_choice *found,
                  hbc_error *error) {
    if (!open->plugin)
        return hbc_fail(error, open->problem.status, "%s", open->problem.message);
    hbc_request tuned = *request;
    tuned.plugin = open->plugin;
    tuned.parameters = open->parameters;
    tuned.parameter_count = open->choice->parameter_count;
    tuned.precision_is_fixed = true;
    hbi_choice listed = {0};
    if (!hbc_list_parameters(&tuned, note_parameter, &listed, error))
        return false;
    name_kernel(&request->source, &listed);
    snprintf(listed.schedule, sizeof listed.schedule, "%s", hbc_plugin_name(open->plugin));
    if (found)
        *found = listed;
    *request = tuned;
    return true;
}
