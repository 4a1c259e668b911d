/* AMX. Its tile sizes have not been tuned on hardware. */
#include "built_in.h"

/* Every processor with AMX has AVX-512. The entries without it let any other run the emulator. */
static const hbc_entry entries[] = {
    PIPELINES_ON_AMX(HBC_CPU_AMX | HBC_CPU_AVX512),
    PIPELINES_ON_AMX(HBC_CPU_AMX),
    WIDE_RESIZES_IN_VECTORS(HBC_CPU_AMX),
    {.needs = HBC_CPU_AMX | HBC_CPU_AVX512_VNNI, .apply = any_on_amx},
    {.needs = HBC_CPU_AMX, .apply = any_on_amx},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "amx", entries, HBC_COUNT(entries)};
