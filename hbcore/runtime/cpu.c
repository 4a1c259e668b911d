#include "runtime/cpu.h"
#include "hbcore_device.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    hbc_features feature, implies;
    const char *name, *flags;
} known[] = {
    {HBC_CPU_AVX2, 0, "avx2", "-mavx2,-mfma,-mbmi2"},
    {HBC_CPU_AVX512, HBC_CPU_AVX2, "avx512", "-mavx512f,-mavx512bw,-mavx512dq,-mavx512vl"},
    {HBC_CPU_AVX512_VNNI, HBC_CPU_AVX2 | HBC_CPU_AVX512, "avx512_vnni", "-mavx512vnni"},
    /* Only the assembler sees the instructions of these two. */
    {HBC_CPU_AVX512_BF16, HBC_CPU_AVX2 | HBC_CPU_AVX512 | HBC_CPU_AVX512_VNNI, "avx512_bf16", ""},
    {HBC_CPU_AMX, HBC_CPU_AVX2, "amx", ""},
    {HBC_GPU_CUDA, 0, "cuda", ""},
    {HBC_LIBRARY_CBLAS, 0, "cblas", ""},
};

enum { ELSEWHERE = HBC_GPU_CUDA | HBC_LIBRARY_CBLAS }; /* than in the processor */

bool hbc_emulated(void) {
    const char *value = getenv("HB_EMULATED");
    return value && *value && strcmp(value, "0") != 0;
}

#ifdef __x86_64__
#include <cpuid.h>
#include <sys/syscall.h>

enum {
    COMPILABLE = HBC_CPU_AVX2 | HBC_CPU_AVX512 | HBC_CPU_AVX512_VNNI | HBC_CPU_AVX512_BF16 |
                 HBC_CPU_AMX | ELSEWHERE
};
enum { GET_SUPPORTED_STATE = 0x1021, REQUEST_STATE = 0x1023, TILE_DATA_STATE = 18 }; /* Linux's */

static bool has_amx(void) {
    const unsigned bf16_tile_int8 = 1U << 22 | 1U << 24 | 1U << 25;
    unsigned eax, ebx, ecx, edx;
    uint64_t supported = 0;
    return syscall(SYS_arch_prctl, GET_SUPPORTED_STATE, &supported) == 0 &&
           (supported >> TILE_DATA_STATE & 1) && __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) &&
           (edx & bf16_tile_int8) == bf16_tile_int8;
}

static hbc_features detected(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return 0;
    hbc_features features = HBC_CPU_AVX2 | (hbc_emulated() || has_amx() ? HBC_CPU_AMX : 0);
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
        return features;
    if (!__builtin_cpu_supports("avx512vnni"))
        return features | HBC_CPU_AVX512;
    return features | HBC_CPU_AVX512 | HBC_CPU_AVX512_VNNI |
           (__builtin_cpu_supports("avx512bf16") ? HBC_CPU_AVX512_BF16 : 0);
}

/* A virtual machine may give many models one brand, so the signature follows it. */
static void describe_model(char *text, size_t size) {
    unsigned brand[3 * 4 + 1] = {0}, signature = 0, unused;
    for (unsigned leaf = 0, *part = brand; leaf < 3; leaf++, part += 4)
        __get_cpuid(0x80000002 + leaf, &part[0], &part[1], &part[2], &part[3]);
    __get_cpuid(1, &signature, &unused, &unused, &unused);
    const char *name = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(name);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    snprintf(text, size, "%.*s, model %x", length, name, signature);
}

/* Without the permission, real tiles trap to the emulator too. */
void request_tiles(Arena *arena) {
    if (!hbc_emulated() && syscall(SYS_arch_prctl, REQUEST_STATE, TILE_DATA_STATE) != 0)
        arena_raise(
            arena, HBC_ERROR_HARDWARE,
            "Linux refuses this process the use of AMX (%s); a thread's signal stack may be "
            "too small for the tiles",
            strerror(errno));
}
#else
enum { COMPILABLE = ELSEWHERE };

static hbc_features detected(void) {
    return 0;
}

static void describe_model(char *text, size_t size) {
    char model[32] = "unknown";
    FILE *file = fopen("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", "re");
    if (file) {
        if (fgets(model, sizeof model, file))
            model[strcspn(model, "\n")] = '\0';
        fclose(file);
    }
    snprintf(text, size, "model %s", model);
}

void request_tiles(Arena *arena) {
    arena_raise(arena, HBC_ERROR_HARDWARE, "only x86-64 has AMX");
}
#endif

hbc_features features_implied(hbc_features features) {
    for (size_t i = 0; i < HBC_COUNT(known); i++)
        if (features & known[i].feature)
            features |= known[i].implies;
    return features;
}

bool features_compilable(hbc_features features) {
    return !(features & ~(hbc_features)COMPILABLE);
}

static hbc_features processor_feature_named(const char *name, size_t length) {
    for (size_t i = 0; i < HBC_COUNT(known); i++)
        if (length == strlen(known[i].name) && !strncasecmp(name, known[i].name, length))
            return known[i].feature & ~(hbc_features)ELSEWHERE;
    return 0;
}

hbc_features features_disabled(hbc_error *error) {
    hbc_features disabled = 0;
    const char *list = getenv("HB_CPU_DISABLE");
    for (size_t length; list && *(list += strspn(list, ", ")); list += length) {
        length = strcspn(list, ", ");
        hbc_features feature = processor_feature_named(list, length);
        if (!feature)
            hbc_fail(error, HBC_ERROR_ARGUMENT,
                     "HB_CPU_DISABLE lists '%.*s', which is not avx2, avx512, avx512_vnni, "
                     "avx512_bf16 or amx",
                     (int)length, list);
        disabled |= feature;
    }
    return disabled;
}

hbc_features hbc_cpu_features(void) {
    hbc_features features = detected(), disabled = features_disabled(&(hbc_error){0});
    for (size_t i = 0; i < HBC_COUNT(known); i++)
        if (features_implied(known[i].feature) & disabled)
            features &= ~known[i].feature;
    return features;
}

int hbc_cpu_count(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
    return (int)sysconf(_SC_NPROCESSORS_ONLN); /* more processors than a cpu_set_t holds */
}

void features_describe(hbc_features features, char *text, size_t size) {
    size_t length = 0;
    *text = '\0';
    for (size_t i = 0; i < HBC_COUNT(known) && length < size; i++)
        if (features & known[i].feature)
            length +=
                snprintf(text + length, size - length, "%s%s", length ? ", " : "", known[i].name);
    if (length == 0)
        snprintf(text, size, "a feature unknown to this version");
}

void hbc_cpu_describe(char *text, size_t size) {
    /* Features that later releases learn of stay out, or they would disown every older file. */
    const hbc_features described =
        HBC_CPU_AVX2 | HBC_CPU_AVX512 | HBC_CPU_AVX512_VNNI | HBC_CPU_AVX512_BF16 | HBC_CPU_AMX;
    char model[96];
    describe_model(model, sizeof model);
    snprintf(text, size, "%s, features %x", model, (unsigned)(hbc_cpu_features() & described));
}

const char *features_flags(Arena *arena, hbc_features features) {
    Text flags = {0};
    for (size_t i = 0; i < HBC_COUNT(known); i++)
        if ((features & known[i].feature) && *known[i].flags)
            text_join(arena, &flags, ",", known[i].flags);
    return text_string(&flags);
}
