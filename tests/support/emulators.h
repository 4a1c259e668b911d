/* Puts the AMX and CUDA emulators into the test's own process. */
#ifndef TESTS_EMULATORS_H
#define TESTS_EMULATORS_H

#include "hbcore.h"

/* Set HB_EMULATOR_FAULT first, if at all. */
void use_emulators(void);
/* AMX needs a processor with AVX2, and the GPU a build that found NVRTC. */
bool can_emulate(hbc_features features);
/* Skips the test unless this machine has the features, or can emulate those of AMX and the GPU.
 * Where HB_REQUIRE_EMULATORS is set, as in CI, a missing emulator fails the test instead. */
void require_features(hbc_features features);
/* As in docs/emulators.md, such as "amx.multiply_adds". */
uint64_t emulated_count(const char *name);

#endif
