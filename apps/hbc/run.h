/* hbc run: from input arrays to an output file. */
#ifndef HBC_RUN_H
#define HBC_RUN_H

#include "options.h"

/* The context of --schedule, whose notices go to standard error. */
hbi_context *open_context(const options *chosen, hbc_error *error);
bool run_compiled(const options *chosen, hbc_request request, hbc_error *error);
bool run_interpreted(const options *chosen, const hbc_source *source, hbc_error *error);
/* The built-in resize, on tables that libhbimage builds from the sizes and the filter. */
bool run_resize(const options *chosen, hbc_error *error);

#endif
