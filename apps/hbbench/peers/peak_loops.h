/* Multiply-adds that wait for nothing, in the widest vectors. It includes nothing, since hbbench
 * carries this text and compiles it for the machine that it finds itself on. Each function returns
 * how many it did. */
#ifndef REFERENCE_PEAK_LOOPS_H
#define REFERENCE_PEAK_LOOPS_H

#if defined __AVX512F__
enum { PEAK_BYTES = 64 };
#elif defined __AVX__
enum { PEAK_BYTES = 32 };
#else
enum { PEAK_BYTES = 16 };
#endif
enum { PEAK_CHAINS = 12, PEAK_STEPS = 1 << 18 };

typedef float peak_vector __attribute__((vector_size(PEAK_BYTES)));

static volatile peak_vector peak_sink;

#define PEAK_LOOP(step)                                                                            \
    peak_vector sums[PEAK_CHAINS], factor = peak_sink;                                             \
    for (int chain = 0; chain < PEAK_CHAINS; chain++)                                              \
        sums[chain] = peak_sink;                                                                   \
    for (int i = 0; i < PEAK_STEPS; i++)                                                           \
        _Pragma("GCC unroll 12") for (int chain = 0; chain < PEAK_CHAINS; chain++) step;           \
    for (int chain = 0; chain < PEAK_CHAINS; chain++)                                              \
    peak_sink = sums[chain]

static inline double peak_in_floats(void) {
    PEAK_LOOP(sums[chain] = sums[chain] * factor + factor);
    return (double)PEAK_STEPS * PEAK_CHAINS * PEAK_BYTES / sizeof(float);
}

#ifdef __AVX512VNNI__
static inline peak_vector peak_add_bytes(peak_vector sum, peak_vector factor) {
    __asm__("vpdpbusd %1, %1, %0" : "+v"(sum) : "v"(factor));
    return sum;
}
#endif

/* 0 if there is no instruction for bytes. */
static inline double peak_in_bytes(void) {
#ifdef __AVX512VNNI__
    PEAK_LOOP(sums[chain] = peak_add_bytes(sums[chain], factor));
    return (double)PEAK_STEPS * PEAK_CHAINS * PEAK_BYTES;
#else
    return 0;
#endif
}

#endif
