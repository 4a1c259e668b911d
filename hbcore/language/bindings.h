/* Inputs whose values are known when compiling. */
#ifndef HBC_BINDINGS_H
#define HBC_BINDINGS_H

#include "ir/algorithm.h"

/* A dense copy; NULL if the source does not bind that input. */
const hbc_array *bound_values(Arena *arena, const hbc_source *source, const char *name);
hbc_array *dense_copy(Arena *arena, const hbc_array *array, const char *name);
int64_t element_count(const hbc_array *array);

void check_bound_shape(Arena *arena, const Buffer *input);
void check_binding_names(Arena *arena, const Algorithm *algorithm, const hbc_source *source);
/* All that the bindings add to a kernel's identity. */
const char *bindings_text(Arena *arena, const Algorithm *algorithm, double tolerance);

#endif
