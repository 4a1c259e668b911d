#include "runtime/tuned.h"
#include "language/parser.h"
#include "runtime/plugin.h"
#include "schedule/schedule.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A choice was checked and timed on one kernel, so it is not passed on to other pixel formats. */
static void name_kernel(const hbc_source *source, hbc_choice *choice) {
    char *name = choice->kernel;
    size_t size = sizeof choice->kernel, length = snprintf(name, size, "%s", source->name);
    for (size_t i = 0; i < source->constant_count && length < size; i++)
        length += snprintf(name + length, size - length, ",%s=%" PRId64, source->constants[i].name,
                           source->constants[i].value);
    for (size_t i = 0; i < source->binding_count && length < size; i++)
        length += snprintf(name + length, size - length, ",%s", source->bindings[i].name);
}

/* A pipeline from a file only shares the name of the one that was tuned. */
static bool is_left_to_tuning(const hbc_request *request) {
    const hbc_source *source = &request->source;
    return request->plugin && source->name && source->text && !source->path &&
           !request->parameter_count && !request->disabled_rules;
}

const hbc_choice *choice_for(const hbc_request *request) {
    if (!is_left_to_tuning(request))
        return NULL;
    const hbc_loaded_plugin *plugin = request->plugin;
    hbc_choice sought;
    for (size_t i = 0; i < plugin->choice_count; i++) {
        name_kernel(&request->source, &sought);
        if (!strcmp(plugin->choices[i].kernel, sought.kernel))
            return &plugin->choices[i];
    }
    return plugin->on_trial;
}

static const char *precision_of(const hbc_schedule *schedule) {
    Text text = {0};
    for (int i = 0; i < schedule->directives.count; i++)
        if (schedule->directives.items[i].kind == DIRECTIVE_PRECISION)
            text_join(schedule->unit, &text, "\n",
                      directive_text(schedule->unit, &schedule->directives.items[i]));
    return text_string(&text);
}

/* A schedule may ask for a parameter several times. */
static void note_parameter(hbc_choice *found, hbc_setting parameter) {
    for (int i = 0; i < found->parameter_count; i++)
        if (!strcmp(found->parameters[i].name, parameter.name))
            return;
    if (found->parameter_count == HBC_MOST_TUNED_PARAMETERS)
        return;
    hbc_tuned_parameter *noted = &found->parameters[found->parameter_count++];
    snprintf(noted->name, sizeof noted->name, "%s", parameter.name);
    noted->value = (int)parameter.value;
}

static void describe(const hbc_schedule *schedule, hbc_choice *found) {
    *found = (hbc_choice){0};
    name_kernel(&schedule->request->source, found);
    snprintf(found->schedule, sizeof found->schedule, "%s", schedule->name);
    for (int i = 0; i < schedule->parameters.count; i++)
        note_parameter(found, schedule->parameters.items[i]);
}

typedef struct {
    const hbc_request *request;
    hbc_choice *found; /* may be NULL */
} Vetting;

static void vet(Unit *unit, void *context) {
    const Vetting *vetting = context;
    hbc_request with_defaults = *vetting->request;
    with_defaults.parameter_count = 0;
    const Algorithm *algorithm = parse_algorithm(unit, &with_defaults.source);
    const hbc_entry *entry = plugin_entry(unit, with_defaults.plugin, algorithm, true);
    const hbc_schedule *tuned = schedule_record(unit, vetting->request, algorithm, entry);
    const hbc_schedule *usual = schedule_record(unit, &with_defaults, algorithm, entry);
    if (strcmp(precision_of(tuned), precision_of(usual)) != 0)
        unit_raise(unit, HBC_ERROR_SCHEDULE, "schedule '%s': tuning may not change its precision",
                   tuned->name);
    if (vetting->found)
        describe(tuned, vetting->found);
}

bool tune_request(TunedRequest *tuned, const hbc_request *request, const hbc_choice *choice,
                  hbc_error *error) {
    *tuned = (TunedRequest){*request, hbc_plugin_open(choice->schedule, error)};
    for (int i = 0; i < choice->parameter_count; i++)
        tuned->parameters[i] =
            (hbc_setting){choice->parameters[i].name, choice->parameters[i].value};
    tuned->request.plugin = tuned->plugin;
    tuned->request.parameters = tuned->parameters;
    tuned->request.parameter_count = choice->parameter_count;
    Unit unit = COMPILING_UNIT;
    Vetting vetting = {&tuned->request, request->plugin->found};
    bool is_fit = tuned->plugin && unit_run(&unit, error, vet, &vetting);
    unit_release(&unit);
    return is_fit;
}
