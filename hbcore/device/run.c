/* The calling thread packs its arrays into pinned memory and unpacks the output, so that this work
 * overlaps with what the device does for other threads. */
#include "device/run.h"
#include "device/staging.h"

enum { ARRAY_ALIGNMENT = 256 };

typedef enum {
    ROUTE_STAGED,   /* through the workspace's pinned memory */
    ROUTE_DIRECT,   /* from the caller's, which is pinned and in the right form */
    ROUTE_RESIDENT, /* it is on the device already */
} Route;

typedef struct {
    const Buffer *buffer;
    const hbc_array *given;
    Staged form;
    Route route;
    size_t offset; /* in the workspace's memory, both pinned and on the device */
} Cargo;

typedef struct {
    Call *call;
    Queue *queue;
    DeviceSpace *space;
    Cargo *cargo; /* the inputs, then the output */
    int count;
    DeviceJob job;
} Trip;

void device_space_release(DeviceSpace *space) {
    if (space->device && device_enter(space->device, &(hbc_error){0})) {
        area_release(space->device, &space->pinned);
        area_release(space->device, &space->arrays);
        area_release(space->device, &space->scratch);
        device_leave(space->device);
    }
    hbc_device_close(space->device);
}

static void reserve(Trip *trip, Area *area, size_t bytes) {
    if (!area_reserve(trip->space->device, area, bytes, trip->call->arena->error))
        arena_abandon(trip->call->arena);
}

static Route route_for(const hbc_device *device, const Cargo *cargo) {
    enum { WORTH_A_COPY_OF_ITS_OWN = 1 << 16 };
    unsigned flags;
    if (cargo->given->on_device)
        return ROUTE_RESIDENT;
    bool is_direct = cargo->form.bytes >= WORTH_A_COPY_OF_ITS_OWN &&
                     is_staged_already(&cargo->form, cargo->given) &&
                     device->driver.pinned_flags(&flags, cargo->given->data) == 0;
    return is_direct ? ROUTE_DIRECT : ROUTE_STAGED;
}

/* Returns where the last of them ends. */
static size_t place_cargo(Trip *trip, Route route, size_t end) {
    for (Cargo *cargo = trip->cargo; cargo < trip->cargo + trip->count; cargo++)
        if (cargo->route == route) {
            cargo->offset =
                ((end + ARRAY_ALIGNMENT - 1) & -(size_t)ARRAY_ALIGNMENT) + cargo->form.lead;
            end = cargo->offset + cargo->form.bytes;
        }
    return end;
}

static void make_room(Trip *trip) {
    const Algorithm *algorithm = trip->call->pipeline->algorithm;
    for (int i = 0; i < trip->count; i++) {
        Cargo *cargo = &trip->cargo[i];
        cargo->buffer = i < algorithm->inputs.count ? algorithm->inputs.items[i]
                                                    : algorithm_output(algorithm)->buffer;
        cargo->given = call_array(trip->call, i);
        cargo->form = staged_form(trip->call->arena, cargo->buffer, cargo->given);
        cargo->route = route_for(trip->space->device, cargo);
    }
    size_t staged_bytes = place_cargo(trip, ROUTE_STAGED, 0);
    reserve(trip, &trip->space->pinned, staged_bytes);
    reserve(trip, &trip->space->arrays, place_cargo(trip, ROUTE_DIRECT, staged_bytes));
}

static hbc_array array_in(const Area *area, const Cargo *cargo) {
    hbc_array array = cargo->form.array;
    array.data = area->bytes + cargo->offset;
    return array;
}

static Copy copy_for(const DeviceSpace *space, const Cargo *cargo) {
    if (cargo->route == ROUTE_RESIDENT)
        return (Copy){0};
    void *host =
        cargo->route == ROUTE_DIRECT ? cargo->given->data : space->pinned.bytes + cargo->offset;
    return (Copy){host, space->arrays.bytes + cargo->offset, cargo->form.bytes};
}

/* All that is staged goes in one copy. */
static void pack_inputs(Trip *trip) {
    const DeviceSpace *space = trip->space;
    Copy staged = {space->pinned.bytes, space->arrays.bytes, 0};
    for (const Cargo *cargo = trip->cargo; cargo < trip->cargo + trip->count - 1; cargo++) {
        if (cargo->route == ROUTE_DIRECT)
            APPEND(trip->call->arena, trip->job.uploads, copy_for(space, cargo));
        if (cargo->route != ROUTE_STAGED)
            continue;
        hbc_array pinned = array_in(&space->pinned, cargo);
        copy_rows(&cargo->form, &pinned, cargo->given);
        staged.bytes = cargo->offset + cargo->form.bytes;
    }
    if (staged.bytes > 0)
        APPEND(trip->call->arena, trip->job.uploads, staged);
}

static void plan(Trip *trip) {
    Arena *arena = trip->call->arena;
    const DeviceProgram *program = queue_program(trip->queue);
    int64_t *words = NEW_ARRAY(arena, int64_t, queue_job_words(trip->queue));
    hbc_array *arrays = NEW_ARRAY(arena, hbc_array, trip->count);
    uint8_t *aligned = NEW_ARRAY(arena, uint8_t, trip->count);
    for (int i = 0; i < trip->count; i++) {
        const Cargo *cargo = &trip->cargo[i];
        arrays[i] =
            cargo->route == ROUTE_RESIDENT ? *cargo->given : array_in(&trip->space->arrays, cargo);
        words[i] = (intptr_t)arrays[i].data;
        aligned[i] = rows_are_aligned(cargo->buffer, &arrays[i]);
        arrays[i].data = cargo->given->data;
    }
    int64_t *blocks = words + queue_blocks_word(trip->queue);
    int64_t scratch_bytes = program->plan(arrays, aligned, blocks, blocks + program->launch_count);
    bool fits = scratch_bytes >= 0;
    for (int i = 0; i < program->launch_count; i++)
        fits &= blocks[i] <= INT32_MAX;
    if (!fits)
        arena_raise(arena, HBC_ERROR_SYSTEM, "the stages of pipeline '%s' are too large for a GPU",
                    trip->call->pipeline->algorithm->name);
    reserve(trip, &trip->space->scratch, scratch_bytes);
    words[trip->count] = (intptr_t)trip->space->scratch.bytes;
    trip->job.words = words;
}

static void travel(Arena *arena, void *context) {
    Trip *trip = context;
    const Cargo *output = &trip->cargo[trip->count - 1];
    make_room(trip);
    plan(trip);
    pack_inputs(trip);
    trip->job.download = copy_for(trip->space, output);
    queue_run(trip->queue, &trip->job);
    if (trip->job.error.status != HBC_OK)
        arena_raise(arena, trip->job.error.status, "%s", trip->job.error.message);
    trip->space->seconds = trip->job.seconds;
    if (output->route == ROUTE_STAGED) {
        hbc_array pinned = array_in(&trip->space->pinned, output);
        copy_rows(&output->form, output->given, &pinned);
    }
}

void device_run(Call *call, Queue *queue, DeviceSpace *space) {
    Arena *arena = call->arena;
    int count = call->pipeline->algorithm->inputs.count + 1;
    Trip trip = {call, queue, space, NEW_ARRAY(arena, Cargo, count), count};

    if (!device_enter(queue_device(queue), arena->error))
        arena_abandon(arena);
    if (!space->device)
        *space = (DeviceSpace){hbc_device_open(arena->error),
                               {HBC_MEMORY_PINNED},
                               {HBC_MEMORY_DEVICE},
                               {HBC_MEMORY_DEVICE}};
    bool done = space->device && arena_run(arena, arena->error, travel, &trip);
    device_leave(queue_device(queue));
    if (!done)
        arena_abandon(arena);
}
