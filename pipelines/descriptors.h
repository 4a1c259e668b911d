/* What the library and the build know of each built-in pipeline. A new pipeline needs its .hb file
 * and one row in descriptors.c. */
#ifndef HBI_DESCRIPTORS_H
#define HBI_DESCRIPTORS_H

#include "hbcore.h"

enum { MOST_CHANNELS = 4, MOST_CONSTANTS = 6, MOST_VARIANT_SETS = 12, COARSE_BLUR_FACTOR = 4 };

/* The schedules under which a package holds a kernel. Each level includes those before it. */
typedef enum {
    FOR_PORTABLE,       /* so that `auto` works on a machine with no C compiler */
    FOR_VECTOR_UNITS,   /* the schedules that `auto` chooses among */
    FOR_EVERY_SCHEDULE, /* AMX and the GPU too */
} Coverage;

typedef struct {
    Coverage coverage;
    /* "channels=2,4 bits=16" stands for two kernels, and "" for the one with no constant set. */
    const char *constants;
} VariantSet;

typedef struct {
    hbc_source source;
    /* The constants that callers set, each with the value at which a request leaves it out. Tuning
     * files name a kernel by the rest, in this order, so neither may change. */
    hbc_setting constants[MOST_CONSTANTS];
    VariantSet precompiled[MOST_VARIANT_SETS];
    /* The library runs it unasked, as a step of some other job. So under a schedule that has no
     * entry of this name, `auto` serves: a plain schedule would be slow, and a missing one is no
     * fault. */
    bool falls_back_on_auto;
} Descriptor;

/* One kernel of a built-in pipeline, such as {"gaussian", {{"channels", 3}, {"factor", 4}}}. */
typedef struct {
    const char *pipeline;
    hbc_setting constants[MOST_CONSTANTS];
} Variant;

typedef struct {
    hbc_setting items[MOST_CONSTANTS];
} Constants;

/* Each descriptor in turn, then NULL. */
const Descriptor *descriptor_at(size_t index);
/* The name must be that of a built-in pipeline. */
const Descriptor *descriptor_named(const char *name);
/* Equal kernels get equal requests, in whatever way their variants were spelt. The request points
 * into `constants`, which this fills in. */
hbc_request request_for_variant(const hbc_loaded_plugin *plugin, Variant variant,
                                Constants *constants);

#endif
