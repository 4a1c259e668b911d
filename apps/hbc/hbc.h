/* hbc shows, explains and runs the code that is compiled from a pipeline. */
#ifndef HBC_APP_H
#define HBC_APP_H

#include "allocation.h"
#include "command_line.h"
#include "hbimage_pipelines.h"

/* options.c: the command line */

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

/* source.c: the text of the pipeline that the user named */

typedef struct {
    hbc_source source;
    char *own_name, *own_text; /* NULL for a built-in */
} loaded_source;

/* Returns NULL if there is none. */
const hbc_source *builtin_named(const char *name);
/* A built-in's name comes before a file's, which "./" can then mark. A file's pipeline takes its
 * name, less the extension. Call source_free even after a failure. */
bool source_load(const char *name_or_path, loaded_source *loaded, hbc_error *error);
void source_free(loaded_source *loaded);

/* array_files.c: arrays from the command line, and to a file. Errors name the file. */

/* Gives one array for each port, from the NAME=VALUE that names it. `bindings` ends with NULL. */
hbc_array *load_inputs(const hbc_port *ports, size_t count, char *const *bindings,
                       hbc_error *error);
void free_inputs(hbc_array *inputs, size_t count);

/* Loads an array for each --bind in `words`, which ends with NULL. The names in the result point
 * into the pipeline. */
hbc_binding *load_bound(const hbc_pipeline *pipeline, char *const *words, size_t count,
                        hbc_error *error);
void free_bound(hbc_binding *bound, size_t count);
bool check_none_bound(const hbc_pipeline *pipeline, char *const *bindings, hbc_error *error);

/* "-" is standard output. A file appears whole or not at all. */
bool save_output(const char *path, const hbc_array *array, hbc_error *error);

/* run.c: from input arrays to an output file */

/* The context of --schedule, whose notices go to standard error. */
hbi_context *open_context(const options *chosen, hbc_error *error);
bool run_compiled(const options *chosen, hbc_request request, hbc_error *error);
bool run_interpreted(const options *chosen, const hbc_source *source, hbc_error *error);
/* The built-in resize, on tables that libhbimage builds from the sizes and the filter. */
bool run_resize(const options *chosen, hbc_error *error);

#endif
