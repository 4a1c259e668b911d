/* The command line of hbc. */
#ifndef HBC_OPTIONS_H
#define HBC_OPTIONS_H

#include "allocation.h"
#include "command_line.h"
#include "hbimage_pipelines.h"

typedef enum { COMMAND_LIST, COMMAND_EMIT, COMMAND_EXPLAIN, COMMAND_RUN } command;

typedef struct {
    hbc_setting *items;
    size_t count;
    string_list names; /* which the items point to */
} setting_list;

/* Texts point into the arguments, and are NULL when not given. */
typedef struct {
    command_line line;
    command command;
    const char *pipeline;
    char **bindings; /* each NAME=VALUE, then NULL */
    const char *schedule, *after_pass, *output;
    setting_list constants, parameters;
    string_list bound; /* each NAME=VALUE of --bind */
    double tolerance;
    char *disabled_rules; /* with commas between */
    bool interpret, has_tolerance;
    int threads; /* 0 means all */
    extent size; /* of the built-in resize; 0 x 0 when not given */
    hbi_filter filter;
} options;

/* Answers --help and --version itself, and then exits. Call options_free even after a failure. */
bool options_parse(int count, char **arguments, options *chosen, hbc_error *error);
void options_free(options *chosen);

#endif
