/* Tensor Cores. Their tile sizes have not been tuned on hardware. */
#include "built_in.h"

static const hbc_entry entries[] = {
    PIPELINES_ON_TENSOR_CORES(HBC_GPU_CUDA),
    {.needs = HBC_GPU_CUDA, .apply = any_on_tensor_cores},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "tensorcore", entries, HBC_COUNT(entries)};
