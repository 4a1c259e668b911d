/* Kernel files, as people type and export them. */
#include "app_harness.h"
#include "npy.h"

#include <stdlib.h>

static hbi_weights kernel_in(const char *path) {
    hbi_weights kernel;
    hbc_error error = {0};
    ck_assert_msg(hbi_read_weights(&(hbi_input){.path = path}, &kernel, &error), "%s",
                  error.message);
    free_after_test(kernel.weights);
    return kernel;
}

/* With a bar after each row. */
static const char *spelt_out(hbi_weights kernel) {
    const char *text = "";
    for (int i = 0; i < kernel.rows * kernel.columns; i++)
        text = text_of("%s%g%s", text, kernel.weights[i], (i + 1) % kernel.columns ? " " : "|");
    return text;
}

static const char *refusal_of_file(const char *path) {
    return errors_of(RUN_APP("hbfilter", "--kernel", path, "--explain"), 2);
}

#define USUAL "1 -2.5 3|0.25 5 6|"

static const char *const readings[][2] = {
    {"1 -2.5 3\n0.25 5 6\n", USUAL},
    {"  1   -2.5  +3  \n  .25  5.  6e0", USUAL},
    {"1\t-2.5\t3\n0.25\t5\t6\n", USUAL},
    {"\t1\t-2.5\t3\t\n\t0.25\t5\t6\t\n", USUAL},
    {"1,-2.5,3\n0.25,5,6\n", USUAL},
    {"1, -2.5,\t\t3,\n\t0.25, 5, 6,\n", USUAL},
    {"1;-2.5;3\n0.25;5;6\n", USUAL},
    {"1;-2,5;3\n0,25;5;6\n", USUAL},
    {"1\t-2,5\t3\n0,25\t5\t6\n", USUAL},
    {"\"1\",\"-2,5\",\"3\"\n\"0,25\",5,6\n", USUAL},
    {"\ufeff1,-2.5,3\r\n0.25,5,6\r\n,,\r\n", USUAL},
    {"1 -2.5 3\r0.25 5 6\r", USUAL},
    {"#TITLE, 1;2\n\n1 -2.5 3 # top\n \n% note\n0.25 5 6 // bottom\n\n", USUAL},
    {"1\u00a0\u22122.5\u00a03\n1/4 5 6", USUAL},
    {"1 -2.5 3; 0.25 5 6", USUAL},
    {"1,-2.5,3;0.25,5,6", USUAL},
    {"[1 -2.5 3\n 0.25 5 6];", USUAL},
    {"[[1, -2.5,\n  3],\n [0.25, 5, 6]]", USUAL},
    {"{{1,-2.5,3},{0.25,5,6}};", USUAL},
    {"1,2,1;2,4,2", "1 2 1|2 4 2|"},
    {"0,1\n-1,0", "0 1|-1 0|"},
    {"0,125 1,250", "0.125 1.25|"},
    {"1;2;1", "1 2 1|"},
    {"[1;2;1]", "1|2|1|"},
    {"1\n2\n1\n", "1|2|1|"},
    {"7", "7|"},
    {"sep=,\r\n1,-2.5,3\r\n0.25,5,6\r\n", USUAL},
    {"\ufeff\"sep=;\"\n1;-2,5;3\n0,25;5;6\n", USUAL},
    {"sep=|\n1|-2.5|3\n0.25|5|6\n", USUAL},
    {"sep=;\n0,25\n0,5\n0,25\n", "0.25|0.5|0.25|"},
    {"My kernel,,\n,,\n1,-2.5,3\n0.25,5,6\n", USUAL},
    {"sep=;\n\"Blur 3x3, with sigma 1.5\";;\nleft;middle;right\n1;-2,5;3\n0,25;5;6", USUAL},
    {"\u042f\u0434\u0440\u043e\n1 -2.5 3\n0.25 5 6", USUAL},
    {"Gaussian 3 x 3,,\n1,-2.5,3\n0.25,5,6\n", USUAL},
    {"Kernel 1,,\nleft,middle,right\n1,-2.5,3\n0.25,5,6\n", USUAL},
    {"Kernel 1\n1 -2.5 3\n0.25 5 6\n", USUAL},
    {"```csv\n1,-2.5,3\n0.25,5,6\n```\n", USUAL},
    {"0 1 2\n-1 0 1\n-2 -1 0", "0 1 2|-1 0 1|-2 -1 0|"},
    {"0 -1 -2\n1 0 -1\n2 1 0", "0 -1 -2|1 0 -1|2 1 0|"},
    {"0.0,1,2\n0.5,0.5,0.5", "0 1 2|0.5 0.5 0.5|"},
    {"0\n1\n0", "0|1|0|"},
    {"0 0.5 0.5", "0 0.5 0.5|"},
};

START_TEST(each_way_of_writing_gives_its_numbers) {
    enter_temporary_folder();
    write_text("kernel", readings[_i][0]);
    ck_assert_str_eq(spelt_out(kernel_in("kernel")), readings[_i][1]);
}

#define PARTS_OR_POINT "a comma could part two numbers or be a decimal point"
#define HEADER "looks like a header that numbers the columns, so the file is ambiguous"
#define INDEX "starts what looks like an index column, so the file is ambiguous"

static const char *const refusals[][2] = {
    {"0,1,2\n0.0625,0.125,0.0625\n0.125,0.25,0.125\n0.0625,0.125,0.0625\n", "line 1 " HEADER},
    {"0,1,2\n-1,0,1\n-2,0,2\n-1,0,1\n", "line 1 " HEADER},
    {"Blur\n0;1;2\n0,5;1;0,5\n0,5;1;0,5\n", "line 2 " HEADER},
    {",0,1\n0,1,-1\n1,1,-1\n", "line 1 " HEADER},
    {"   0  1  2\n0  1  2  1\n1  2  4  2\n", "line 1 " HEADER},
    {"0\n0.25\n0.5\n0.25\n", "line 1 " HEADER},
    {"0,-1,0,1\n1,-2,0,2\n2,-1,0,1\n", "line 1 " INDEX},
    {"0,1,2,3\n1,3,3,1\n2,6,6,2\n1,3,3,1\n", "line 1 " HEADER},
    {"0,1,1\n1,2,2\n2,1,1\n", "line 1 " INDEX},
    {"one 2 1\n2 4 2", "line 1: 'one' is not a number"},
    {"Row 1 2 1\n2 4 2", "line 1: 'Row' is not a number"},
    {"one;0,5\n0,5;0,5", "line 1: 'one' is not a number"},
    {"l,l,1\n1,1,1", "line 1: 'l' is not a number"},
    {"nan 1\n1 2 1", "line 1: 'nan' is not a number"},
    {"0,-1,0,1\n", "line 1 " INDEX},
    {"\"\",\"V1\",\"V2\"\n\"1\",0.25,0.25\n\"2\",0.25,0.25\n", "line 2 " INDEX},
    {"NaN,nan,1\n1,2,1", "line 1: 'NaN' is not a number"},
    {"O,1,0\n1,2,1", "line 1: 'O' is not a number"},
    {"# two\r\n1 2\r\n\r\n3 4 5\r\n", "line 4: a row has 3 numbers, but that of line 2 has 2"},
    {"1,2\n3", "line 2: a row has 1 number, but that of line 1 has 2"},
    {"\n0,25\n0,5\n0,25\n", "line 2: " PARTS_OR_POINT},
    {"-0,25\n1,5\n-0,25\n", "line 1: " PARTS_OR_POINT},
    {"1,2;3,4", "line 1: " PARTS_OR_POINT},
    {"0.5 1\n1,5 2", "line 2: " PARTS_OR_POINT},
    {"1\t36\n36\t1,296", "line 2: a comma could mark thousands"},
    {"1,36\n36,\"1,296\"", "line 2: a comma could mark thousands"},
    {"1,2,3\n4,,6", "line 2: '6' follows an empty cell"},
    {"1;;3\n4;;6", "line 1: '3' follows an empty cell"},
    {"1\t\t3\n4\t\t6", "line 1: '3' follows an empty cell"},
    {"1\t\t\n\t2\t\n\t\t3", "line 2: '2' follows an empty cell"},
    {"\t1\n2\t", "line 2: '2' is below an empty cell"},
    {"#DIV/0!,2\n3,4", "line 1: '#DIV/0!' is not a number"},
    {"1,2\n#N/A,4", "line 2: '#N/A' is not a number"},
    {"1 1\nBlur\n1 1", "line 2: 'Blur' is not a number"},
    {"1\nnan", "line 2: 'nan' is not a number"},
    {"0x10", "line 1: '0x10' is not a number"},
    {"50% 50%", "line 1: '50%' is not a number"},
    {"1/0", "line 1: '1/0' is not a number"},
    {"1\n1e31", "line 2: '1e31' is too large"},
    {"1/4 [1 2 1]", "line 1: a bracket opens within a row"},
    {"\n[[1, 2],\n [3, 4]", "line 2: a bracket is never closed"},
    {"1 2\n3 4]", "line 2: a bracket was never opened"},
    {"# nothing\n", "it has no numbers"},
    {"", "the file is empty"},
};

START_TEST(a_ragged_or_ambiguous_file_is_refused_with_its_line) {
    enter_temporary_folder();
    write_text("k.txt", refusals[_i][0]);
    const char *errors = refusal_of_file("k.txt");
    ASSERT_CONTAINS(errors, text_of("hbfilter: --kernel k.txt: %s", refusals[_i][1]));
}

START_TEST(a_file_that_is_no_text_is_named_as_such) {
    enter_temporary_folder();
    write_file("wide.txt", "\xff\xfe\x31\0", 4);
    const char *errors = refusal_of_file("wide.txt");
    ASSERT_CONTAINS(errors, "binary or UTF-16");
    ck_assert_str_eq(refusal_of_file("gone.txt"),
                     "hbfilter: --kernel gone.txt: No such file or directory\n");
}

static const struct {
    int rows, columns;
    const char *refusal;
} sizes[] = {{64, 64},
             {1, 256},
             {256, 1},
             {2, 65, "2 rows of 65"},
             {1, 257, "256 in one line"},
             {65, 64, "line 65: '1' is one number more"}};

START_TEST(a_kernel_may_be_as_large_as_the_limits_and_no_larger) {
    enter_temporary_folder();
    FILE *file = fopen("k.txt", "w");
    for (int i = 1; i <= sizes[_i].rows * sizes[_i].columns; i++)
        fputs(i % sizes[_i].columns ? "1 " : "1\n", file);
    fclose(file);
    if (sizes[_i].refusal) {
        const char *errors = refusal_of_file("k.txt");
        ASSERT_CONTAINS(errors, sizes[_i].refusal);
    } else {
        hbi_weights kernel = kernel_in("k.txt");
        ck_assert(kernel.rows == sizes[_i].rows && kernel.columns == sizes[_i].columns);
    }
}

static const char *saved_array(int rank, const int64_t *shape) {
    hbc_array array = hbc_dense_array((int32_t[]){1, -2, 3, 4, 5, 6}, HBC_I32, rank, shape);
    FILE *file = fopen("array", "wb");
    ck_assert(file && hbi_npy_write(file, &array, &(hbc_error){0}));
    fclose(file);
    return "array";
}

START_TEST(npy_is_known_by_its_bytes_and_has_one_or_two_dimensions) {
    enter_temporary_folder();
    ck_assert_str_eq(spelt_out(kernel_in(saved_array(2, (int64_t[]){2, 3}))), "1 -2 3|4 5 6|");
    ck_assert_str_eq(spelt_out(kernel_in(saved_array(1, (int64_t[]){3}))), "1 -2 3|");
    const char *cube = refusal_of_file(saved_array(3, (int64_t[]){1, 2, 3}));
    ASSERT_CONTAINS(cube, "one or two dimensions");
    const char *empty = refusal_of_file(saved_array(2, (int64_t[]){0, 3}));
    ASSERT_CONTAINS(empty, "0 rows of 3");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_way_of_writing_gives_its_numbers, 0, HBC_COUNT(readings));
    tcase_add_loop_test(tests, a_ragged_or_ambiguous_file_is_refused_with_its_line, 0,
                        HBC_COUNT(refusals));
    tcase_add_test(tests, a_file_that_is_no_text_is_named_as_such);
    tcase_add_loop_test(tests, a_kernel_may_be_as_large_as_the_limits_and_no_larger, 0,
                        HBC_COUNT(sizes));
    tcase_add_test(tests, npy_is_known_by_its_bytes_and_has_one_or_two_dimensions);
}
