#include "files.h"
#include "random.h"
#include "replay.h"
#include "suite.h"
#include "weights_text.h"

#include <math.h>
#include <stdio.h>

enum { MOST_SIDE = 5 };

START_TEST(mutated_kernel_files_do_the_parser_no_harm) {
    replay_seeds("tests/fuzz/seeds/weights/*", 3000);
}
END_TEST

static char *written_out(const hbi_weights *kernel, const char *gap, const char *line_end) {
    char *text = NULL;
    FILE *stream = open_memstream(&text, &(size_t){0});
    for (int i = 0; i < kernel->rows * kernel->columns; i++)
        fprintf(stream, "%.8e%s", kernel->weights[i], (i + 1) % kernel->columns ? gap : line_end);
    fclose(stream);
    return free_after_test(text);
}

START_TEST(weights_that_are_written_out_read_back) {
    static const char *const gaps[] = {" ", "   ", "\t", ",", ", ", ";"};
    static const char *const line_ends[] = {"\n", "\r\n", "\r", " # 1,5\n\n"};
    rng random = {1};
    for (int i = 0; i < 2000; i++) {
        float weights[MOST_SIDE * MOST_SIDE];
        for (size_t k = 0; k < HBC_COUNT(weights); k++)
            weights[k] = ldexpf((float)random_between(&random, -9999999, 9999999),
                                random_between(&random, -60, 20));
        hbi_weights meant = {weights, 1 + i % MOST_SIDE, 1 + i / MOST_SIDE % MOST_SIDE}, read;
        const char *gap = gaps[random_between(&random, 0, HBC_COUNT(gaps) - 1)];
        char *text = written_out(&meant, gap, line_ends[i % HBC_COUNT(line_ends)]);
        hbc_error error = {0};
        ck_assert_msg(hbi_parse_weights(text, &read, &error), "%s", error.message);
        ck_assert(read.rows == meant.rows && read.columns == meant.columns);
        free_after_test(read.weights);
        ck_assert_mem_eq(read.weights, weights, sizeof(float) * read.rows * read.columns);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, mutated_kernel_files_do_the_parser_no_harm);
    tcase_add_test(tests, weights_that_are_written_out_read_back);
}
