/* The five schedules of examples/amx_variants, on both its pipelines. */
#include "harness.h"

#include <stdlib.h>

enum { VARIANT_COUNT = 5, PIPELINED = 4, ROWS = 64, DEPTH = 192, COLUMNS = 96 };

static hbc_request variant_number(int number) {
    static hbc_setting variant;
    static hbc_loaded_plugin *plugin;
    hbc_error error = {0};
    use_emulators();
    variant = (hbc_setting){"variant", number % VARIANT_COUNT};
    plugin = hbc_plugin_open(VARIANTS_PLUGIN, &error);
    ASSERT_OK(error);
    const char *name = number < VARIANT_COUNT ? "row_major" : "vnni";
    const char *path = text_of(HB_SOURCE_DIR "/examples/amx_variants/%s.hb", name);
    return (hbc_request){{name, read_file(path, NULL)}, plugin, &variant, 1};
}

START_TEST(each_amx_variant_matches_the_interpreter) {
    hbc_request request = variant_number(_i);
    assert_matches_interpreter(&request, &(rng){_i}, 140);
}

static hbc_array zeros(hbc_type type, int rank, const int64_t *sizes) {
    return hbc_dense_array(free_after_test(calloc((size_t)DEPTH * COLUMNS, 4)), type, rank, sizes);
}

START_TEST(each_preload_saves_its_loads) {
    static const int loads_for_four_products[VARIANT_COUNT] = {8, 8, 6, 6, 4};
    hbc_request request = variant_number(_i);
    hbc_array inputs[] = {zeros(HBC_U8, 2, (int64_t[]){ROWS, DEPTH}),
                          _i < VARIANT_COUNT
                              ? zeros(HBC_I8, 2, (int64_t[]){DEPTH, COLUMNS})
                              : zeros(HBC_I8, 3, (int64_t[]){DEPTH / 4, COLUMNS, 4})};
    hbc_array output = zeros(HBC_I32, 2, (int64_t[]){ROWS, COLUMNS});
    run_kernel(&request, inputs, &output, 1);
    uint64_t blocks = ROWS / 32 * (COLUMNS / 32);
    ck_assert_uint_eq(emulated_count("amx.multiply_adds"), ROWS * DEPTH * COLUMNS);
    ck_assert_uint_eq(emulated_count("amx.tile_stores"), blocks * 4);
    ck_assert_uint_eq(emulated_count("amx.tile_loads"),
                      blocks * (DEPTH / 64) * loads_for_four_products[_i % VARIANT_COUNT]);
}

/* A letter for each tile instruction of the code's first version: Z, P, S, or the A or B loaded. */
static const char *order_of_instructions(const hbc_request *request, size_t count) {
    const char *code = free_after_test(hbc_emit(request, NULL, &(hbc_error){0})), *order = "";
    code = strstr(code, "hbc_kernel(");
    while (strlen(order) < count && (code = strstr(code + 1, " TILE_"))) {
        char letter = code[strlen(" TILE_")];
        order = text_of("%s%c", order, letter == 'L' ? strstr(code, "/* ")[3] : letter);
    }
    return order;
}

START_TEST(each_amx_variant_has_its_own_order_of_instructions) {
    static const char *const orders[VARIANT_COUNT] = {"ZABPS", "ZZZZABPABPABPABPSSSS",
                                                      "ZZZZABPBPABPBPSSSS", "ZZZZABPABPAPAPSSSS",
                                                      "ZZZZPPAPBPABPPSPSPSS"};
    hbc_request request = variant_number(_i);
    const char *expected = orders[_i % VARIANT_COUNT];
    ck_assert_str_eq(order_of_instructions(&request, strlen(expected)), expected);
}

START_TEST(only_row_major_b_is_interleaved_first) {
    hbc_request request = variant_number(_i * VARIANT_COUNT + PIPELINED);
    const char *code = free_after_test(hbc_emit(&request, "select", &(hbc_error){0}));
    ck_assert_int_eq(strstr(code, "i8[k/4, j, k%4]") != NULL, _i == 0);
}

static void too_many_operands(hbc_schedule *schedule) {
    hbc_stage *c = hbc_stage_named(schedule, "c");
    hbc_store_in(c, HBC_IN_AMX_TILES);
    hbc_vectorize(c, "i", 16);
    hbc_vectorize(c, "j", 64);
    hbc_vectorize(c, "k", 64);
    hbc_preload(c, HBC_PRELOAD_LEFT | HBC_PRELOAD_RIGHT | HBC_PRELOAD_NEXT_STEP);
}

static void next_step_alone(hbc_schedule *schedule) {
    hbc_store_in(hbc_stage_named(schedule, "c"), HBC_IN_AMX_TILES);
    hbc_preload(hbc_stage_named(schedule, "c"), HBC_PRELOAD_NEXT_STEP);
}

static void not_in_tiles(hbc_schedule *schedule) {
    hbc_preload(hbc_stage_named(schedule, "c"), 0);
}

START_TEST(illegal_preloads_are_refused) {
    static const struct {
        void (*apply)(hbc_schedule *);
        const char *reason;
    } cases[] = {{too_many_operands, "must fit in 8 tiles"},
                 {next_step_alone, "only with both operands"},
                 {not_in_tiles, "not stored in AMX tiles"}};
    hbc_request request = request_for(variant_number(0).source.text, HBC_CPU_AMX, cases[_i].apply);
    assert_refused(&request, "c", cases[_i].reason);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_amx_variant_matches_the_interpreter, 0, 2 * VARIANT_COUNT);
    tcase_add_loop_test(tests, each_preload_saves_its_loads, 0, 2 * VARIANT_COUNT);
    tcase_add_loop_test(tests, each_amx_variant_has_its_own_order_of_instructions, 0,
                        2 * VARIANT_COUNT);
    tcase_add_loop_test(tests, only_row_major_b_is_interleaved_first, 0, 2);
    tcase_add_loop_test(tests, illegal_preloads_are_refused, 0, 3);
}
