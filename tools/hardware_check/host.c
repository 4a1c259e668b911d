#include "hardware_check.h"
#include "machine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

enum { COPY_ROUNDS = 7 };

static char *processor_name(void) {
    char *name = processor_fact("model name");
    struct utsname system = {0};
    uname(&system);
    return name ? name : formatted("%s", system.machine);
}

static void note_schedule(const char *name, const char *obstacle, void *user) {
    Machine *machine = user;
    if (obstacle) {
        list_add(&machine->absent, "%s", name);
        list_add(&machine->obstacles, "%s", obstacle);
    } else if (strcmp(name, "portable") != 0) {
        list_add(&machine->schedules, "%s", name);
    }
}

Machine machine_inspect(void) {
    Machine machine = {.processor = processor_name(),
                       .host_copy_rate = NAN,
                       .upload_rate = NAN,
                       .download_rate = NAN};
    machine.device = hbc_device_open(&machine.no_device);
    /* The others are held to its bytes, and to lack it is a failure. */
    list_add(&machine.schedules, "portable");
    list_general_schedules(note_schedule, &machine);
    return machine;
}

bool machine_runs(const Machine *machine, const char *schedule) {
    for (size_t i = 0; i < machine->schedules.count; i++)
        if (strcmp(machine->schedules.items[i], schedule) == 0)
            return true;
    return false;
}

static double host_copy_rate(size_t bytes) {
    char *memory = memset(allocated(malloc(2 * bytes)), 1, 2 * bytes);
    void *(*volatile copy)(void *, const void *, size_t) = memcpy; /* so that it is not dropped */
    double seconds[COPY_ROUNDS];
    for (int round = 0; round < COPY_ROUNDS; round++) {
        double start = seconds_now();
        copy(memory, memory + bytes, bytes);
        seconds[round] = seconds_now() - start;
    }
    free(memory);
    return (double)bytes / median(seconds, COPY_ROUNDS);
}

static bool time_transfers(Machine *machine, void *pinned, void *remote, size_t bytes,
                           hbc_error *error) {
    memset(pinned, 1, bytes);
    double up[COPY_ROUNDS], down[COPY_ROUNDS];
    for (int i = 0; i < COPY_ROUNDS; i++)
        if (!hbc_device_upload(machine->device, remote, pinned, bytes, &up[i], error) ||
            !hbc_device_download(machine->device, pinned, remote, bytes, &down[i], error))
            return false;
    machine->upload_rate = (double)bytes / median(up, COPY_ROUNDS);
    machine->download_rate = (double)bytes / median(down, COPY_ROUNDS);
    return true;
}

bool machine_measure_copies(Machine *machine, size_t bytes, hbc_error *error) {
    machine->host_copy_rate = host_copy_rate(bytes);
    if (!machine->device)
        return true;
    void *pinned = hbc_device_allocate(machine->device, HBC_MEMORY_PINNED, bytes, error);
    void *remote = hbc_device_allocate(machine->device, HBC_MEMORY_DEVICE, bytes, error);
    bool done = pinned && remote && time_transfers(machine, pinned, remote, bytes, error);
    if (pinned)
        hbc_device_free(machine->device, HBC_MEMORY_PINNED, pinned);
    if (remote)
        hbc_device_free(machine->device, HBC_MEMORY_DEVICE, remote);
    return done;
}

void machine_release(Machine *machine) {
    if (machine->device)
        hbc_device_close(machine->device);
    list_free(&machine->schedules);
    list_free(&machine->absent);
    list_free(&machine->obstacles);
    free(machine->processor);
}
