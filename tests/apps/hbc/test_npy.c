/* Files are spelled out here byte by byte, as NumPy's description of the format gives them. */
#include "files.h"
#include "npy.h"
#include "program.h"
#include "random.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    char *bytes;
    size_t size;
} contents;

#define BYTES(text) ((contents){(text), sizeof(text) - 1})

static contents file_with_header(int version, const char *header, contents data) {
    contents file = {0};
    FILE *stream = open_memstream(&file.bytes, &file.size);
    uint32_t length = strlen(header);
    fprintf(stream, "\x93NUMPY%c%c", version, 0);
    fwrite(&length, version == 1 ? 2 : 4, 1, stream);
    fputs(header, stream);
    fwrite(data.bytes, 1, data.size, stream);
    fclose(stream);
    free_after_test(file.bytes);
    return file;
}

static contents file_of(const char *dtype, const char *shape, contents data) {
    return file_with_header(
        1, text_of("{'descr': '%s', 'fortran_order': False, 'shape': %s, }\n", dtype, shape), data);
}

static bool try_to_read(contents file, hbc_type type, hbc_array *array, hbc_error *error) {
    FILE *stream = fmemopen(file.bytes, file.size, "rb");
    bool done = hbi_npy_read(stream, type, array, error);
    fclose(stream);
    return done;
}

static hbc_array read_as(hbc_type type, contents file) {
    hbc_array array;
    hbc_error error = {0};
    ck_assert_msg(try_to_read(file, type, &array, &error), "%s", error.message);
    free_after_test(array.data);
    return array;
}

static void assert_refused(hbc_type type, contents file, const char *cause) {
    hbc_array array;
    hbc_error error = {0};
    ck_assert_msg(!try_to_read(file, type, &array, &error), "read, despite: %s", cause);
    ck_assert_ptr_null(array.data);
    ASSERT_CONTAINS(error.message, cause);
}

static contents written(const hbc_array *array) {
    contents file = {0};
    hbc_error error = {0};
    FILE *stream = open_memstream(&file.bytes, &file.size);
    ck_assert(hbi_npy_write(stream, array, &error));
    fclose(stream);
    free_after_test(file.bytes);
    return file;
}

START_TEST(the_written_header_is_numpys) {
    int16_t values[] = {1, -2, 3};
    hbc_array array = hbc_dense_array(values, HBC_I16, 1, (int64_t[]){3});
    const char *header = "{'descr': '<i2', 'fortran_order': False, 'shape': (3,), }";
    contents expected =
        file_with_header(1, text_of("%-117s\n", header), BYTES("\x01\x00\xfe\xff\x03\x00"));
    contents file = written(&array);
    ck_assert_uint_eq(file.size, 128 + sizeof values);
    ck_assert_mem_eq(file.bytes, expected.bytes, file.size);
}

START_TEST(every_type_and_rank_comes_back) {
    rng random = {_i};
    hbc_type type = _i % (HBC_F32 + 1);
    int rank = _i % (HBC_MAX_RANK + 1);
    int64_t shape[HBC_MAX_RANK];
    size_t size = hbc_type_size(type);
    for (int axis = 0; axis < rank; axis++) {
        shape[axis] = random_between(&random, 1, 4);
        size *= shape[axis];
    }
    hbc_array array = hbc_dense_array(free_after_test(malloc(size)), type, rank, shape);
    random_fill(&random, array.data, size);

    hbc_array back = read_as(type, written(&array));
    ck_assert_int_eq(back.rank, rank);
    for (int axis = 0; axis < rank; axis++)
        ck_assert_int_eq(back.dims[axis].size, shape[axis]);
    ck_assert_int_eq(memcmp(back.data, array.data, size), 0);
}

START_TEST(an_empty_array_keeps_its_shape) {
    hbc_array array = read_as(HBC_F32, file_of("<f8", "(0, 3)", BYTES("")));
    hbc_array back = read_as(HBC_F32, written(&array));
    ck_assert_int_eq(back.dims[0].size, 0);
    ck_assert_int_eq(back.dims[1].size, 3);
}

START_TEST(other_types_and_byte_orders_give_the_same_values) {
    const contents files[] = {
        file_of("|i1", "(2,)", BYTES("\x03\xfe")),
        file_of(">i2", "(2,)", BYTES("\x00\x03\xff\xfe")),
        file_of("<i8", "(2,)", BYTES("\x03\0\0\0\0\0\0\0\xfe\xff\xff\xff\xff\xff\xff\xff")),
        file_of("<f2", "(2,)", BYTES("\x00\x42\x00\xc0")),
        file_of(">f4", "(2,)", BYTES("\x40\x40\0\0\xc0\0\0\0")),
        file_of("<f8", "(2,)", BYTES("\0\0\0\0\0\0\x08\x40\0\0\0\0\0\0\0\xc0")),
    };
    for (size_t i = 0; i < HBC_COUNT(files); i++) {
        const int32_t *integers = read_as(HBC_I32, files[i]).data;
        ck_assert(integers[0] == 3 && integers[1] == -2);
        const float *floats = read_as(HBC_F32, files[i]).data;
        ck_assert(floats[0] == 3 && floats[1] == -2);
    }
    ck_assert_mem_eq(read_as(HBC_U8, file_of("|b1", "(2,)", BYTES("\1\0"))).data, "\1\0", 2);
}

START_TEST(extreme_values_convert_exactly) {
    const float *halves = read_as(HBC_F32, file_of("<f2", "(3,)", BYTES("\1\0\0\xfc\1\x7e"))).data;
    ck_assert(halves[0] == 0x1p-24F && halves[1] == -INFINITY && isnan(halves[2]));
    contents largest = file_of(">u8", "()", BYTES("\x7f\xff\xff\xff\xff\xff\xff\xff"));
    ck_assert_int_eq(*(int64_t *)read_as(HBC_I64, largest).data, INT64_MAX);
}

START_TEST(fortran_order_is_put_in_rows) {
    contents file = file_with_header(
        1, "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3, 2)}", BYTES("agciekbhdjfl"));
    ck_assert_mem_eq(read_as(HBC_U8, file).data, "abcdefghijkl", 12);
}

START_TEST(headers_from_other_writers_are_read) {
    const char *headers[] = {
        "{\"shape\":(1,2),\"fortran_order\":False,\"descr\":\"u1\"}",
        "{'descr' : '<u1', 'fortran_order' : False, 'shape' : ( 1L, 2L, ), }     \n",
    };
    for (int version = 1; version <= 3; version++) {
        hbc_array array = read_as(HBC_U8, file_with_header(version, headers[_i], BYTES("ab")));
        ck_assert(array.rank == 2 && array.dims[0].size == 1 && array.dims[1].size == 2);
        ck_assert_mem_eq(array.data, "ab", 2);
    }
}

START_TEST(a_value_that_would_change_is_refused) {
    assert_refused(HBC_U8, file_of("<i2", "(2,)", BYTES("\xff\0\0\1")),
                   "element 1 is 256, which u8");
    assert_refused(HBC_U8, file_of("|i1", "(1,)", BYTES("\xff")), "is -1,");
    assert_refused(HBC_I32, file_of("<f2", "(1,)", BYTES("\0\x38")), "is 0.5,");
    assert_refused(HBC_I32, file_of("<f2", "(1,)", BYTES("\1\x7e")), "nan");
    assert_refused(HBC_I64, file_of(">u8", "()", BYTES("\x80\0\0\0\0\0\0\0")), "i64 cannot");
    assert_refused(HBC_F32, file_of(">f8", "()", BYTES("\x7f\0\0\0\0\0\0\0")), "f32 cannot");
}

START_TEST(other_files_are_named_for_what_they_are) {
    assert_refused(HBC_U8, BYTES("PK\3\4 and so on"), ".npz");
    assert_refused(HBC_U8, BYTES("1,2,3\n4,5,6\n"), "not an .npy file");
    assert_refused(HBC_U8, file_of("<c8", "()", BYTES("12345678")), "dtype '<c8'");
    assert_refused(HBC_U8, file_of("|O", "()", BYTES("")), "dtype '|O'");
    assert_refused(HBC_U8, file_with_header(1, "{'descr': [('a', '<i4')]}", BYTES("")), "records");
    assert_refused(HBC_U8, file_with_header(4, "", BYTES("")), "version is 4");
    assert_refused(HBC_U8, file_of("|u1", "(1, 1, 1, 1, 1, 1, 1)", BYTES("a")), "6 dimensions");
    assert_refused(HBC_U8, file_of("|u1", "(1,)", BYTES("ab")), "more follows");
}

START_TEST(a_damaged_npy_file_is_refused) {
    assert_refused(HBC_U8, file_of("|u1", "(-1,)", BYTES("")), "'shape'");
    assert_refused(HBC_U8, file_of("|u1", "(0, 4294967296, 4294967296)", BYTES("")), "too large");
    assert_refused(HBC_U8, file_with_header(1, "{'descr': '|u1'}", BYTES("")), "'fortran_order'");
    assert_refused(HBC_U8, file_with_header(1, "{'descr': '", BYTES("")), "dtype");

    contents whole = file_of("<i2", "(2,)", BYTES("abcd"));
    assert_refused(HBC_I16, (contents){whole.bytes, 0}, "empty");
    for (size_t size = strlen("\x93NUMPY"); size < whole.size; size++) {
        const char *cause =
            size < whole.size - 4 ? "ends within its header" : "ends within its data";
        assert_refused(HBC_I16, (contents){whole.bytes, size}, cause);
        assert_refused(HBC_I32, (contents){whole.bytes, size}, cause);
    }
}

START_TEST(a_full_disk_is_reported) {
    hbc_array array = hbc_dense_array(&(float){1}, HBC_F32, 0, NULL);
    hbc_error error = {0};
    FILE *full = fopen("/dev/full", "wb");
    ck_assert(!hbi_npy_write(full, &array, &error));
    fclose(full);
    ASSERT_CONTAINS(error.message, "No space");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_written_header_is_numpys);
    tcase_add_loop_test(tests, every_type_and_rank_comes_back, 0,
                        (HBC_F32 + 1) * (HBC_MAX_RANK + 1));
    tcase_add_test(tests, an_empty_array_keeps_its_shape);
    tcase_add_test(tests, other_types_and_byte_orders_give_the_same_values);
    tcase_add_test(tests, extreme_values_convert_exactly);
    tcase_add_test(tests, fortran_order_is_put_in_rows);
    tcase_add_loop_test(tests, headers_from_other_writers_are_read, 0, 2);
    tcase_add_test(tests, a_value_that_would_change_is_refused);
    tcase_add_test(tests, other_files_are_named_for_what_they_are);
    tcase_add_test(tests, a_damaged_npy_file_is_refused);
    tcase_add_test(tests, a_full_disk_is_reported);
}
