/* The rings and tables that last from one run to the next. lower/streams.c chooses them. */
#include "runtime/stream.h"

#include <stdlib.h>
#include <string.h>

/* What can be compared of an input, at no cost to speak of. */
typedef struct {
    int64_t sizes[HBC_MAX_RANK];
    int64_t scalar;
} Signature;

struct hbc_stream {
    const hbc_kernel *kernel;
    Kept kept;
    int ring_count;
    bool has_run;
    Signature inputs[];
};

hbc_stream *stream_new(const hbc_kernel *kernel, int ring_count, hbc_error *error) {
    size_t inputs = hbc_pipeline_input_count(hbc_kernel_pipeline(kernel));
    hbc_stream *stream = malloc(sizeof *stream + inputs * sizeof(Signature));
    RingState *rings = calloc(ring_count + 1, sizeof *rings);
    if (!stream || !rings) {
        free(stream);
        free(rings);
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    *stream = (hbc_stream){kernel, {rings}, ring_count};
    return stream;
}

void hbc_stream_free(hbc_stream *stream) {
    if (!stream)
        return;
    slots_release(&stream->kept.slots);
    slots_release(&stream->kept.charged);
    free(stream->kept.rings);
    free(stream);
}

const hbc_kernel *stream_kernel(const hbc_stream *stream) {
    return stream->kernel;
}

void stream_empty(hbc_stream *stream) {
    memset(stream->kept.rings, 0, stream->ring_count * sizeof(RingState));
}

void hbc_stream_restart(hbc_stream *stream) {
    stream_empty(stream);
    stream->has_run = false;
}

static Signature signature_of(const hbc_array *array) {
    Signature signature = {0};
    for (int d = 0; d < array->rank; d++)
        signature.sizes[d] = array->dims[d].size;
    if (array->rank == 0)
        signature.scalar = scalar_read(array->type, array->data, 0);
    return signature;
}

Kept *stream_continue(hbc_stream *stream, Call *call) {
    const Algorithm *algorithm = call->pipeline->algorithm;
    for (int i = 0; i < algorithm->inputs.count; i++) {
        Signature now = signature_of(&call->inputs[i]);
        if (stream->has_run && memcmp(&now, &stream->inputs[i], sizeof now) != 0)
            arena_raise(call->arena, HBC_ERROR_ARGUMENT,
                        "input '%s' has another %s than in the stream's earlier runs",
                        algorithm->inputs.items[i]->name, call->inputs[i].rank ? "size" : "value");
        stream->inputs[i] = now;
    }
    stream->has_run = true;
    for (RingState *ring = stream->kept.rings; ring < stream->kept.rings + stream->ring_count;
         ring++)
        if (ring->first < ring->true_from)
            ring->first = ring->true_from;
    return &stream->kept;
}
