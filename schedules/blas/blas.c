/* Hands each product of f32 matrices to CBLAS. The rest of the pipeline is as on any processor. */
#include "products/products.h"

static const hbc_entry entries[] = {
    {.needs = HBC_LIBRARY_CBLAS | HBC_CPU_AVX2, .apply = any_through_blas},
    {.needs = HBC_LIBRARY_CBLAS, .apply = any_through_blas},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "blas", entries, HBC_COUNT(entries)};
