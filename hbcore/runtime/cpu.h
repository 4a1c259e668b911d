#ifndef HBC_CPU_H
#define HBC_CPU_H

#include "base/text.h"

/* With all that they imply. */
hbc_features features_implied(hbc_features features);
/* Those that HB_CPU_DISABLE lists. A name that it does not know is an error, and is passed over. */
hbc_features features_disabled(hbc_error *error);
/* Asks Linux to let this process use AMX. Raises an error if it will not. */
void request_tiles(Arena *arena);
/* Whether this build can generate code with them, whatever this processor has. */
bool features_compilable(hbc_features features);
/* "avx2, avx512" */
void features_describe(hbc_features features, char *text, size_t size);
/* The C compiler's flags for them, with commas between. */
const char *features_flags(Arena *arena, hbc_features features);

#endif
