#include "suites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TRIES = 5, BEYOND_CACHE_BYTES = 256 << 20 };

static double seconds_to_move(size_t read, size_t written) {
    /* These go through pointers, so that the calls are not dropped. */
    void *(*volatile search)(const void *, int, size_t) = memchr;
    void *(*volatile fill)(void *, int, size_t) = memset;
    char *memory = fill(allocated(malloc(read + written)), 1, read + written);
    double best = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        double start = seconds_now();
        search(memory, 0, read);
        fill(memory + read, 1, written);
        best = fmin(best, seconds_now() - start);
    }
    free(memory);
    return best;
}

/* Gives multiply-adds a second. Without an instruction for bytes, both are those of f32. */
static double rate_of_arithmetic(bool in_bytes) {
    static double rates[2];
    static bool are_measured;
    native_loop *loops = are_measured ? NULL : native_loop_build(&(hbc_error){0});
    for (int i = 0; loops && i < 2 * TRIES; i++) {
        double start = seconds_now(), count = native_loop_peak(loops, i % 2);
        rates[i % 2] = fmax(rates[i % 2], count / (seconds_now() - start));
    }
    if (loops)
        native_loop_free(loops);
    are_measured = true;
    return in_bytes && rates[true] > 0 ? rates[true] : rates[false];
}

json_t *describe_ceilings(void) {
    const double giga = 1e9, gigabytes = BEYOND_CACHE_BYTES / giga;
    json_t *rates = json_pack("{s:f, s:f}", //
                              "Read, GB/s", gigabytes / seconds_to_move(BEYOND_CACHE_BYTES, 0),
                              "Write, GB/s", gigabytes / seconds_to_move(0, BEYOND_CACHE_BYTES));
    if (rate_of_arithmetic(false) > 0) {
        json_object_set_new(rates, "f32, G multiply-adds/s",
                            json_real(rate_of_arithmetic(false) / giga));
        json_object_set_new(rates, "Bytes, G multiply-adds/s",
                            json_real(rate_of_arithmetic(true) / giga));
    }
    return rates;
}

floor_seconds floors_for(size_t bytes_read, size_t bytes_written, double multiply_adds,
                         bool is_in_bytes) {
    double rate = rate_of_arithmetic(is_in_bytes);
    return (floor_seconds){seconds_to_move(bytes_read, bytes_written),
                           rate > 0 ? multiply_adds / rate : 0};
}
