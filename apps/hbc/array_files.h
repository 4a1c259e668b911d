/* Arrays from the command line, and to a file. Errors name the file. */
#ifndef HBC_ARRAY_FILES_H
#define HBC_ARRAY_FILES_H

#include "hbcore.h"

/* Gives one array for each port, from the NAME=VALUE that names it. `bindings` ends with NULL. */
hbc_array *load_inputs(const hbc_port *ports, size_t count, char *const *bindings,
                       hbc_error *error);
void free_inputs(hbc_array *inputs, size_t count);

/* Loads an array for each --bind in `words`, which ends with NULL. Names point into the pipeline.
 */
hbc_binding *load_bound(const hbc_pipeline *pipeline, char *const *words, size_t count,
                        hbc_error *error);
void free_bound(hbc_binding *bound, size_t count);
bool check_none_bound(const hbc_pipeline *pipeline, char *const *bindings, hbc_error *error);

/* "-" is standard output. A file appears whole or not at all. */
bool save_output(const char *path, const hbc_array *array, hbc_error *error);

#endif
