/* Applies a tuning's choice to a request, as a schedule and its parameters. */
#ifndef HBI_CHOICE_H
#define HBI_CHOICE_H

#include "hbimage_tuning.h"

/* A choice with its schedule open. */
typedef struct {
    const hbi_choice *choice;
    hbc_loaded_plugin *plugin; /* NULL if it could not be opened, and `problem` says why */
    hbc_error problem;
    hbc_setting parameters[HBI_MOST_TUNED_PARAMETERS];
} OpenChoice;

/* The choice must outlive `open`. Close the plugin afterwards. */
void choice_open(OpenChoice *open, const hbi_choice *choice);
/* Whether tuning may decide how this request is scheduled. */
bool is_left_to_tuning(const hbc_request *request);
bool choice_is_for(const hbi_choice *choice, const hbc_request *request);
/* Fails, and leaves the request alone, if the schedule is gone or cannot run, lacks a parameter, or
 * would change its precision. `found`, unless NULL, is as for hbi_context_open_trial. */
bool choice_apply(const OpenChoice *open, hbc_request *request, hbi_choice *found,
                  hbc_error *error);

#endif
