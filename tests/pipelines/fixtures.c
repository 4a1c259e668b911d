#include "fixtures.h"

#include "emulators.h"

#include <math.h>
#include <stdlib.h>

static const struct {
    const char *name, *hidden;
    hbc_features needs;
} setups[SETUP_COUNT] = {
    [PORTABLE] = {"portable", ""},
    [AVX2] = {"avx2", "", HBC_CPU_AVX2},
    [AVX512] = {"avx512", "", HBC_CPU_AVX512},
    [AMX] = {"amx", "", HBC_CPU_AMX},
    [CUDA] = {"cuda", "", HBC_GPU_CUDA},
    [TENSORCORE] = {"tensorcore", "", HBC_GPU_CUDA},
    [WITHOUT_VNNI] = {"avx512", "avx512_vnni", HBC_CPU_AVX512},
    [AMX_WITHOUT_AVX512] = {"amx", "avx512", HBC_CPU_AMX},
};

bool is_emulated(int schedule) {
    return setups[schedule].needs & (HBC_CPU_AMX | HBC_GPU_CUDA);
}

const char *schedule_number(int number) {
    setenv("HB_CPU_DISABLE", setups[number].hidden, 1);
    require_features(setups[number].needs);
    if (is_emulated(number))
        use_emulators();
    return setups[number].name;
}

bool can_run_schedule(int number) {
    hbc_features needs = setups[number].needs;
    return is_emulated(number) ? can_emulate(needs) : (hbc_cpu_features() & needs) == needs;
}

/* These are static, so that the leak checker sees them in use. */
static struct {
    hbi_context *context;
    hbi_filterer *filterer;
} opened[8];
static size_t opened_count;

hbi_context *context_number(int number) {
    hbc_error error = {0};
    ck_assert_uint_lt(opened_count, HBC_COUNT(opened));
    opened[opened_count].context = hbi_context_open(schedule_number(number), &error);
    ASSERT_OK(error);
    return opened[opened_count++].context;
}

hbi_filterer *filterer_on(int schedule, int threads) {
    hbc_error error = {0};
    hbi_context *context = context_number(schedule);
    opened[opened_count - 1].filterer = hbi_filterer_new(context, threads, &error);
    ASSERT_OK(error);
    return opened[opened_count - 1].filterer;
}

int64_t matrix_multiply_adds(int schedule) {
    return (int64_t)emulated_count(schedule == AMX ? "amx.multiply_adds" : "cuda.multiply_adds");
}

hbi_image random_picture(rng *random, hbi_image shape) {
    int64_t sizes[] = {shape.height, (int64_t)shape.width * shape.channels};
    hbc_array dense = hbc_dense_array(NULL, shape.is_16_bit ? HBC_U16 : HBC_U8, 2, sizes);
    hbc_array array = guarded_array(random, dense, random_between(random, 0, 1) * 70);
    shape.pixels = array.data;
    shape.stride = array.dims[0].stride * hbc_type_size(array.type);
    return shape;
}

int sample_at(const hbi_image *picture, int x, int y, int channel) {
    const uint8_t *row = picture->pixels + y * picture->stride;
    int index = x * picture->channels + channel;
    return picture->is_16_bit ? ((const uint16_t *)row)[index] : row[index];
}

void set_level(const hbi_image *picture, int x, int y, int channel, double level) {
    uint8_t *row = picture->pixels + y * picture->stride;
    int index = x * picture->channels + channel;
    if (picture->is_16_bit)
        ((uint16_t *)row)[index] = (uint16_t)lround(257 * level);
    else
        row[index] = (uint8_t)lround(level);
}
