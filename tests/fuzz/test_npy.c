#include "files.h"
#include "npy.h"
#include "random.h"
#include "replay.h"
#include "suite.h"

#include <stdlib.h>

START_TEST(mutated_npy_files_do_the_parser_no_harm) {
    replay_seeds("tests/fuzz/seeds/npy/*", 1000);
}
END_TEST

static hbc_array random_array(rng *random) {
    int64_t shape[HBC_MAX_RANK], count = 1;
    int rank = random_between(random, 0, HBC_MAX_RANK);
    for (int axis = 0; axis < rank; axis++)
        count *= shape[axis] = random_between(random, 0, 9) ? random_between(random, 1, 3) : 0;
    hbc_type type = (hbc_type)random_between(random, HBC_U8, HBC_F32);
    void *data = free_after_test(malloc(count * hbc_type_size(type) + 1));
    random_fill(random, data, count * hbc_type_size(type));
    return hbc_dense_array(data, type, rank, shape);
}

static bool read_first(char *bytes, size_t size, hbc_type type, hbc_array *array) {
    FILE *stream = fmemopen(bytes, size, "rb");
    bool is_read = hbi_npy_read(stream, type, array, &(hbc_error){0});
    fclose(stream);
    return is_read && free_after_test(array->data);
}

START_TEST(an_array_reads_back_only_if_it_is_whole) {
    rng random = {1};
    for (int i = 0; i < 500; i++) {
        hbc_array meant = random_array(&random), read;
        char *bytes = NULL;
        size_t size = 0;
        FILE *stream = open_memstream(&bytes, &size);
        ck_assert(hbi_npy_write(stream, &meant, &(hbc_error){0}));
        fclose(stream);
        ck_assert(read_first(free_after_test(bytes), size, meant.type, &read));
        ck_assert_int_eq(read.rank, meant.rank);
        ck_assert_mem_eq(read.dims, meant.dims, sizeof read.dims);
        size_t count = meant.rank ? meant.dims[0].size * meant.dims[0].stride : 1;
        ck_assert_mem_eq(read.data, meant.data, count * hbc_type_size(meant.type));
        ck_assert(!read_first(bytes, random_between(&random, 0, (int)size - 1), meant.type, &read));
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, mutated_npy_files_do_the_parser_no_harm);
    tcase_add_test(tests, an_array_reads_back_only_if_it_is_whole);
}
