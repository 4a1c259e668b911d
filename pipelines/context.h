#ifndef HBI_CONTEXT_H
#define HBI_CONTEXT_H

#include "descriptors.h"
#include "hbimage_pipelines.h"

/* Loads the kernel on first use. It lasts as long as the context. */
const hbc_kernel *context_kernel(hbi_context *context, Variant variant, hbc_error *error);

/* Whether those kernels that fall back on `auto` are made by the schedule `portable`. */
bool context_is_portable(const hbi_context *context);

#endif
