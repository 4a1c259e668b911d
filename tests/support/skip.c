#include "skip.h"

#include "files.h"

#include <check.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int *skips; /* shared with the tests' processes */

void begin_counting_skips(void) {
    skips = mmap(NULL, sizeof *skips, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (skips == MAP_FAILED)
        abort();
}

int count_of_skips(void) {
    return *skips;
}

void skip_test(const char *format, ...) {
    printf("[SKIP] %s %s: ", program_invocation_short_name, tcase_name());
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
    ++*skips;
    clean_up_after_test();
    _exit(EXIT_SUCCESS); /* The leak checker would report what the test had in hand. */
}

void require_processor(hbc_features features) {
    static const struct {
        hbc_features feature;
        const char *name;
    } names[] = {{HBC_CPU_AVX2, "AVX2"},
                 {HBC_CPU_AVX512, "AVX-512"},
                 {HBC_CPU_AVX512_VNNI, "AVX-512 VNNI"},
                 {HBC_CPU_AVX512_BF16, "AVX-512 BF16"},
                 {HBC_CPU_AMX, "AMX"}};
    for (size_t i = 0; i < HBC_COUNT(names); i++)
        if (features & names[i].feature & ~hbc_cpu_features())
            skip_test("this processor lacks %s", names[i].name);
}
