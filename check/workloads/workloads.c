#include "workloads.h"

#include <string.h>

/* Each row names a Workload that a file of this folder defines. */
#define WORKLOADS(ROW)                                                                             \
    ROW(resize)                                                                                    \
    ROW(matmul)                                                                                    \
    ROW(biquad)                                                                                    \
    ROW(gaussian)                                                                                  \
    ROW(denoise)                                                                                   \
    ROW(fast_denoise)                                                                              \
    ROW(denoise_coarse)                                                                            \
    ROW(noise_patches)                                                                             \
    ROW(exact_across)                                                                              \
    ROW(exact_down)                                                                                \
    ROW(fold_across)                                                                               \
    ROW(fold_down)                                                                                 \
    ROW(convolve)                                                                                  \
    ROW(downsample)                                                                                \
    ROW(upsample)                                                                                  \
    ROW(jpeg_idct)                                                                                 \
    ROW(jpeg_colour)                                                                               \
    ROW(conv_layer)                                                                                \
    ROW(attention)                                                                                 \
    ROW(normalise)

#define DECLARATION(name) extern const Workload name##_workload;
#define ADDRESS(name) &name##_workload,

WORKLOADS(DECLARATION)
static const Workload *const workloads[] = {WORKLOADS(ADDRESS)};

size_t workload_count(void) {
    return HBC_COUNT(workloads);
}

const Workload *workload_at(size_t index) {
    return index < HBC_COUNT(workloads) ? workloads[index] : NULL;
}

const Workload *workload_named(const char *name) {
    size_t index = 0;
    while (workload_at(index) && strcmp(workloads[index]->name, name) != 0)
        index++;
    return workload_at(index);
}

Case typical_case(const Workload *workload, Size size, int number) {
    if (size.width == 0)
        size = (Size){2048, 1536, size.samples};
    if (size.samples == 0)
        size.samples = workload->usual_samples;
    return workload->typical(size, number);
}

hbc_source source_for(const Workload *workload, const Case *sizes, Constants *constants) {
    return workload->source ? *workload->source
                            : request_for_variant(NULL, workload->variant(sizes), constants).source;
}
