#include "denoise/bleed.h"

#include "convolve/taps.h"
#include "pictures.h"

#include <math.h>

enum { SIDE = 2 * BLEED_REACH + 1 };

bool may_have_clear_pixels(const hbc_array *rows) {
    int64_t channels = rows->dims[2].size, length = rows->dims[1].size * channels;
    if (channels % 2 || rows->on_device)
        return channels % 2 == 0;
    for (int64_t y = 0; y < rows->dims[0].window.count; y++) {
        int64_t start = y * rows->dims[0].stride;
        for (int64_t i = start + channels - 1; i < start + length; i += channels)
            if (rows->type == HBC_U16 ? !((uint16_t *)rows->data)[i] : !((uint8_t *)rows->data)[i])
                return true;
    }
    return false;
}

/* The weights fall steeply, so that the nearest colours go on across the edge. The least is 1. */
static void fill_weights(float weights[SIDE][SIDE]) {
    for (int y = -BLEED_REACH; y <= BLEED_REACH; y++)
        for (int x = -BLEED_REACH; x <= BLEED_REACH; x++) {
            double nearness = 2.0 * BLEED_REACH * BLEED_REACH / fmax(x * x + y * y, 4);
            weights[y + BLEED_REACH][x + BLEED_REACH] = (float)(nearness * nearness);
        }
}

static void *allocate(hbi_worker *worker, Bled *bled, bool on_device, hbc_error *error) {
    if (on_device) {
        bled->device = hbc_device_open(error);
        return bled->device
                   ? hbc_device_allocate(bled->device, HBC_MEMORY_DEVICE, bled->size, error)
                   : NULL;
    }
    return new_scratch(worker, bled->size, error);
}

bool bleed(hbi_worker *worker, const hbc_array *in, hbc_span span, Bled *bled, hbc_error *error) {
    int64_t row_length = in->dims[1].size * in->dims[2].size;
    bled->size = span.count * row_length * (int64_t)hbc_type_size(in->type);
    bled->rows = *in;
    bled->rows.dims[0].window = span;
    bled->rows.dims[0].stride = row_length;
    bled->rows.data = allocate(worker, bled, in->on_device, error);
    if (!bled->rows.data)
        return false;
    Variant general = {
        "convolve",
        {{"channels", in->dims[2].size}, {"bits", in->type == HBC_U16 ? 16 : 8}, {"has_alpha", 1}}};
    const hbc_kernel *kernel = context_kernel(worker->context, general, error);
    float weights[SIDE][SIDE];
    fill_weights(weights);
    /* With a gain of 1, colours are divided by exactly the weight that they had. */
    PhaseTaps taps = {weights[0], 1, SIDE, SIDE, BLEED_REACH, BLEED_REACH, {1}, .bleeds = true};
    hbc_array inputs[CONVOLVE_INPUTS] = {*in};
    convolve_arrays(&taps, inputs);
    return kernel && hbc_kernel_run(kernel, inputs, &bled->rows, worker->workspace, error);
}

void release_bled(hbi_worker *worker, Bled *bled) {
    if (bled->device) {
        hbc_device_free(bled->device, HBC_MEMORY_DEVICE, bled->rows.data);
        hbc_device_close(bled->device);
    } else {
        free_scratch(worker, bled->rows.data, bled->size);
    }
}
