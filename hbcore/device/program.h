/* What the shared object of a GPU kernel holds. emit/prelude.c declares the same for its side.
 *
 * Each launch takes an array of jobs, one for each blockIdx.y. A job is 64-bit words: the address
 * of each array, that of its scratch memory, its blocks in each launch, and the plan's numbers. */
#ifndef HBC_DEVICE_PROGRAM_H
#define HBC_DEVICE_PROGRAM_H

#include "base/text.h"

typedef struct {
    const char *name;
    int threads;
} Launch;

/* The symbol hbc_device_program. */
typedef struct {
    /* Reads only the data of tables. Returns the bytes of scratch memory; negative if too many. */
    int64_t (*plan)(const hbc_array *arrays, const uint8_t *aligned, int64_t *blocks,
                    int64_t *numbers);
    const Launch *launches;
    int launch_count, number_count;
} DeviceProgram;

/* The symbol hbc_device_images is an array of these. A cubin runs on its own generation of cards,
 * and the driver compiles the PTX for later ones. */
typedef struct {
    const char *bytes;
    size_t size;
} DeviceImage;

enum { IMAGE_SM_80, IMAGE_SM_90, IMAGE_PTX, IMAGE_COUNT };

/* nvrtc.c */
/* NVRTC's version, and what it is asked to make. */
const char *device_compiler_identity(Arena *arena);
/* Compiles the CUDA C, and returns C that defines hbc_device_images. */
const char *device_images_in_c(Arena *arena, const char *source);

#endif
