/* CUDA without Tensor Cores. Its tile sizes have not been tuned on hardware. */
#include "built_in.h"

static const hbc_entry entries[] = {
    PIPELINES_IN_THREADS(HBC_GPU_CUDA),
    {.needs = HBC_GPU_CUDA, .apply = any_in_threads},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "cuda", entries, HBC_COUNT(entries)};
