/* A stranger's products reach AMX and the Tensor Cores, however their operands lie. */
#include "harness.h"

static const char *product_of(const char *a, const char *b) {
    const char *sum = strcmp(a, "f32") ? "i32" : "f32";
    return text_of("input a: %s[m, n]\ninput b: %s[n, p]%s\n"
                   "output out(i < m, j < p) = sum(k < n: %s(a(i, k)) * %s(b(k, j)))\n",
                   a, b, strcmp(b, "i16") ? "" : " in -32639..32639", sum, sum);
}

typedef enum { AS_GIVEN, COPIED, IN_SHARED_MEMORY } Staging;

typedef struct {
    const char *a, *b, *instruction;
    Staging staging;
    hbc_type precision;
    int terms;
} Product;

static Product product;

static hbc_stage *tile_output(hbc_schedule *schedule, hbc_place place, int rows, int columns) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    int bytes = place == HBC_IN_AMX_TILES ? 64 : 32;
    hbc_store_in(out, place);
    if (product.terms)
        hbc_set_precision(out, product.precision, product.terms);
    hbc_vectorize(out, "i", rows);
    hbc_vectorize(out, "j", columns);
    hbc_vectorize(out, "k", product.terms ? bytes / 2 : bytes);
    return out;
}

static void on_amx(hbc_schedule *schedule) {
    hbc_parallel(tile_output(schedule, HBC_IN_AMX_TILES, 16, product.staging == COPIED ? 48 : 16),
                 "i");
    if (product.staging == AS_GIVEN)
        return;
    hbc_vectorize(hbc_stage_copy(schedule, "a", "left", "i, k"), "k", 16);
    hbc_stage *right = hbc_stage_copy(schedule, "b", "right", "k, j");
    hbc_vectorize(right, "k", 4);
    hbc_vectorize(right, "j", 16);
    hbc_parallel(right, "k"); /* so that tiles are used after a parallel loop has ended */
}

static void one_warp_a_block(hbc_stage *out) {
    hbc_split(out, "j", "j", "warp", 1);
    hbc_fuse(out, "i", "j", "block");
    hbc_gpu_blocks(out, "block");
    hbc_gpu_warps(out, "warp");
}

static void share(hbc_stage *stage, const char *first, const char *second, hbc_stage *owner) {
    hbc_vectorize(stage, "k", 8);
    hbc_compute_at(stage, owner, "k");
    hbc_store_in(stage, HBC_IN_SHARED_MEMORY);
    hbc_fuse(stage, first, second, "thread");
    hbc_gpu_threads(stage, "thread");
}

static void on_tensor_cores(hbc_schedule *schedule) {
    hbc_stage *out = tile_output(schedule, HBC_IN_FRAGMENTS, 16, 8);
    one_warp_a_block(out);
    if (product.staging == AS_GIVEN)
        return;
    share(hbc_stage_copy(schedule, "a", "left", "i, k"), "i", "k", out);
    hbc_stage *right = hbc_stage_copy(schedule, "b", "right", "k, j");
    hbc_pack(right, "j, k");
    share(right, "k", "j", out);
}

static void assert_reaches(const hbc_request *request, const char *instruction,
                           const char *counter) {
    hbc_error error = {0};
    char *explanation = hbc_explain(request, &error);
    ASSERT_OK(error);
    ASSERT_CONTAINS((char *)free_after_test(explanation), instruction);
    use_emulators();
    assert_matches_interpreter(request, &(rng){7}, 100);
    ck_assert_uint_gt(emulated_count(counter), 0);
}

static const Product amx_products[] = {
    {"u8", "u8", "tdpbuud", AS_GIVEN}, {"u8", "i8", "tdpbusd", COPIED},
    {"i8", "u8", "tdpbsud", COPIED},   {"i8", "i8", "tdpbssd", COPIED},
    {"u8", "i16", "tdpbusd", COPIED},  {"f32", "f32", "tdpbf16ps", COPIED, HBC_BF16, 2},
};

START_TEST(each_kind_of_product_runs_on_amx) {
    product = amx_products[_i];
    hbc_request request =
        request_for(product_of(product.a, product.b), best_target_up_to(_i) | HBC_CPU_AMX, on_amx);
    assert_reaches(&request, product.instruction, "amx.multiply_adds");
}
END_TEST

static const Product gpu_products[] = {
    {"u8", "u8", "s32.u8.u8.s32", AS_GIVEN},
    {"i8", "u8", "s32.s8.u8.s32", IN_SHARED_MEMORY},
    {"i8", "i8", "s32.s8.s8.s32", AS_GIVEN},
    {"u8", "i16", "s32.u8.s8.s32", IN_SHARED_MEMORY},
    {"f32", "f32", "f32.bf16.bf16.f32", AS_GIVEN, HBC_BF16, 1},
    {"f32", "f32", "f32.f16.f16.f32", IN_SHARED_MEMORY, HBC_F16, 2},
};

START_TEST(each_kind_of_product_runs_on_tensor_cores) {
    product = gpu_products[_i];
    hbc_request request =
        request_for(product_of(product.a, product.b), HBC_GPU_CUDA, on_tensor_cores);
    assert_reaches(&request, product.instruction, "cuda.multiply_adds");
    ck_assert_int_eq(emulated_count("cuda.ldmatrix") > 0, product.staging == IN_SHARED_MEMORY);
}
END_TEST

static void shared_out_of_step(hbc_schedule *schedule) {
    hbc_stage *out = tile_output(schedule, HBC_IN_FRAGMENTS, 16, 8);
    one_warp_a_block(out);
    hbc_stage *left = hbc_stage_copy(schedule, "a", "left", "i, k");
    hbc_vectorize(left, "k", 3);
    hbc_pack(left, "k/5, i, k%5");
    share(left, "i", "k", out);
}

START_TEST(a_shared_stages_vectors_and_blocks_need_not_divide_the_step) {
    product = (Product){0};
    hbc_request request = request_for(product_of("u8", "i8"), HBC_GPU_CUDA, shared_out_of_step);
    assert_reaches(&request, "s32.u8.s8.s32", "cuda.barriers");
}
END_TEST

static const char small_weights[] =
    "input a: u8[m, n]\ninput b: i16[n, p] in -128..127\n"
    "output out(i < m, j < p) = sum(k < n: i32(a(i, k)) * i32(b(k, j)))\n";

START_TEST(an_i16_that_fits_a_byte_runs_on_amx) {
    product = (Product){.staging = COPIED};
    hbc_request request = request_for(small_weights, HBC_CPU_AMX, on_amx);
    assert_reaches(&request, "tdpbusd", "amx.multiply_adds");
}
END_TEST

START_TEST(an_i16_that_fits_a_byte_runs_on_tensor_cores) {
    product = (Product){.staging = AS_GIVEN};
    hbc_request request = request_for(small_weights, HBC_GPU_CUDA, on_tensor_cores);
    assert_reaches(&request, "s32.u8.s8.s32", "cuda.multiply_adds");
}
END_TEST

/* With no promise of range, an i16 is a signed and an unsigned byte. */
static const struct {
    const char *a, *b;
    int products;
} unpromised[] = {
    {"i16[m, n]", "i16[n, p]", 4},
    {"i8[m, n]", "i16[n, p]", 2},
    {"u8[m, n]", "i16[n, p]", 2},
    {"i16[m, n] in -128..127", "i16[n, p]", 2},
};

static const char *unpromised_product(int number) {
    return text_of("input a: %s\ninput b: %s\n"
                   "output out(i < m, j < p) = sum(k < n: i32(a(i, k)) * i32(b(k, j)))\n",
                   unpromised[number].a, unpromised[number].b);
}

/* The multiply-adds of a product of 16 by 64 by 48, which is whole tiles on both units. */
static uint64_t multiply_adds_of(const hbc_request *request, const char *counter) {
    static int16_t a[16 * 64], b[64 * 48];
    static int32_t out[16 * 48];
    hbc_type left = strstr(request->source.text, "a: i16")  ? HBC_I16
                    : strstr(request->source.text, "a: i8") ? HBC_I8
                                                            : HBC_U8;
    hbc_array inputs[] = {hbc_dense_array(a, left, 2, (int64_t[]){16, 64}),
                          hbc_dense_array(b, HBC_I16, 2, (int64_t[]){64, 48})};
    hbc_array output = hbc_dense_array(out, HBC_I32, 2, (int64_t[]){16, 48});
    uint64_t before = emulated_count(counter);
    run_kernel(request, inputs, &output, 1);
    return emulated_count(counter) - before;
}

static void assert_split_in_producers(const hbc_request *request, const char *store) {
    char *program = free_after_test(hbc_emit(request, "select", &(hbc_error){0}));
    ASSERT_CONTAINS(program, store);
    const char *line = strtok(strstr(program, store), "\n");
    ck_assert_msg(!strstr(line, "i8(") && !strstr(line, "u8("), "split in the sum: %.2000s", line);
}

START_TEST(any_i16_is_split_into_bytes_by_its_producer) {
    bool on_gpu = _i % 2;
    product = (Product){.staging = on_gpu ? IN_SHARED_MEMORY : COPIED};
    const char *text = unpromised_product(_i / 2),
               *counter = on_gpu ? "cuda.multiply_adds" : "amx.multiply_adds";
    hbc_request request = on_gpu ? request_for(text, HBC_GPU_CUDA, on_tensor_cores)
                                 : request_for(text, best_target_up_to(2) | HBC_CPU_AMX, on_amx);
    assert_reaches(&request, "rule split-bytes", counter);
    ck_assert_uint_eq(multiply_adds_of(&request, counter),
                      unpromised[_i / 2].products * 16 * 64 * 48);
    assert_split_in_producers(&request, "out(");
}
END_TEST

/* Two banded products, of which the second reads the first. Its sum is a single step on AMX. */
static const char two_bands[] =
    "input in: i16[h, w]\ninput gain: i16[w]\n"
    "input across: i16[p, n]\ninput lefts: i32[s] ascending\n"
    "input down: i16[m, 64]\ninput tops: i32[t] ascending\n"
    "scaled(y, x) = in(y, x) * gain(x)\n"
    "narrow(y, x) = i16(sum(k < n:\n"
    "    i32(scaled(y, 4 * i64(lefts(x / 16)) + k)) * i32(across(x, k))) >> 9)\n"
    "output out(y < m, x < p) =\n"
    "    sum(k < 64: i32(down(y, k)) * i32(narrow(4 * i64(tops(y / 16)) + k, x)))\n";

static void bands_on_amx(hbc_schedule *schedule) {
    for (int i = 0; i < 2; i++) {
        hbc_stage *stage = hbc_stage_named(schedule, i ? "out" : "narrow");
        hbc_store_in(stage, HBC_IN_AMX_TILES);
        hbc_vectorize(stage, "y", 16);
        hbc_vectorize(stage, "x", 16);
        hbc_vectorize(stage, "k", 64);
    }
    hbc_vectorize(hbc_stage_named(schedule, "scaled"), "x", 32);
    hbc_vectorize(hbc_stage_copy(schedule, "down", "y_taps", "y, k"), "k", 32);
    hbc_stage *taps = hbc_stage_copy(schedule, "across", "x_taps", "x, k");
    hbc_pack(taps, "k, x");
    hbc_vectorize(taps, "k", 4);
    hbc_vectorize(taps, "x", 16);
}

START_TEST(a_product_hands_its_result_on_in_bytes) {
    hbc_request request = request_for(two_bands, best_target_up_to(2) | HBC_CPU_AMX, bands_on_amx);
    assert_reaches(&request, "tdpbuud", "amx.multiply_adds");
    assert_split_in_producers(&request, "out(");
}
END_TEST

START_TEST(amx_loads_an_input_in_vnni_layout_as_it_is) {
    product = (Product){0};
    hbc_request request = request_for(
        "input a: u8[m, n * 64]\ninput b: i8[16 * n, p, 4]\n"
        "output out(i < m, j < p) = sum(k < 64 * n: i32(a(i, k)) * i32(b(k / 4, j, k % 4)))\n",
        HBC_CPU_AMX, on_amx);
    hbc_error error = {0};
    char *text = hbc_emit(&request, NULL, &error);
    ASSERT_OK(error);
    char *inside = strstr(free_after_test(text), "out_task"), *edge = strstr(inside, "} else {");
    *edge = '\0';
    ASSERT_CONTAINS(inside, "TILE_PRODUCT(tdpbusd");
    ck_assert_msg(!strstr(inside, "AT(i8") && !strstr(inside, "[]){"),
                  "an operand is packed: %.1500s", inside);
    use_emulators();
    assert_matches_interpreter(&request, &(rng){3}, 20);
}
END_TEST

/* Each `mid` is small enough to be exact as an operand. */
static const struct {
    const char *text, *instruction;
    Product product;
} chains[] = {
    {"input x: f32[m, 16]\ninput f: f32[16, 16]\n"
     "mid(i, j) = clamp(sum(r < 16: x(i, r) * f(r, j)), -100.0, 100.0)\n"
     "output out(i < m, j < 16) = sum(k < 16: mid(i, k) * f(k, j))\n",
     "bf16.bf16",
     {.precision = HBC_BF16, .terms = 1}},
    {"input x: f32[m, 16]\ninput f: f32[16, 16]\n"
     "mid(i, j) = clamp(sum(r < 16: x(i, r) * f(r, j)), -100.0, 100.0)\n"
     "output out(i < 16, j < m) = sum(k < 16: f(i, k) * mid(j, k))\n",
     "f32.f16.f16",
     {.precision = HBC_F16, .terms = 1}},
    {"input x: u8[m, 32]\ninput f: i8[32, 32]\n"
     "mid(i, j) = u8(sum(r < 32: i32(x(i, r)) * i32(f(r, j))) >> 4)\n"
     "output out(i < m, j < 32) = sum(k < 32: i32(mid(i, k)) * i32(f(k, j)))\n",
     "u8.s8",
     {0}},
    /* Neither sum is whole steps, and `mid` is not zero past the end. */
    {"input x: f32[m, n]\ninput f: f32[n, 12]\ninput g: f32[12, 16]\n"
     "mid(i, j) = clamp(sum(r < n: x(i, r) * f(r, j)), 1.0, 100.0)\n"
     "output out(i < m, j < 16) = sum(k < 12: mid(i, k) * g(k, j))\n",
     "bf16.bf16",
     {.precision = HBC_BF16, .terms = 1}},
};

static void chained_in_registers(hbc_schedule *schedule) {
    hbc_stage *mid = hbc_stage_named(schedule, "mid");
    hbc_inline(mid);
    hbc_vectorize(mid, "r", product.terms ? 16 : 32);
    if (product.terms)
        hbc_set_precision(mid, product.precision, 1);
    one_warp_a_block(tile_output(schedule, HBC_IN_FRAGMENTS, 16, 16));
}

START_TEST(a_result_becomes_an_operand_without_leaving_the_registers) {
    product = chains[_i].product;
    hbc_request request = request_for(chains[_i].text, HBC_GPU_CUDA, chained_in_registers);
    assert_reaches(&request, chains[_i].instruction, "cuda.multiply_adds");
    const char *text = free_after_test(hbc_emit(&request, NULL, &(hbc_error){0}));
    ck_assert(!strstr(text, "mid_") && !strstr(text, "__shared__") && !strstr(text, "shfl"));
}
END_TEST

static void chained_in_shared_memory(hbc_schedule *schedule) {
    hbc_stage *mid = hbc_stage_named(schedule, "mid"),
              *out = tile_output(schedule, HBC_IN_FRAGMENTS, 16, 16);
    one_warp_a_block(out);
    hbc_compute_at(mid, out, "block");
    hbc_store_in(mid, HBC_IN_FRAGMENTS);
    hbc_store_in(mid, HBC_IN_SHARED_MEMORY);
    hbc_vectorize(mid, "i", 16);
    hbc_vectorize(mid, "j", 8);
    hbc_vectorize(mid, "r", 32);
    hbc_gpu_warps(mid, "j");
}

START_TEST(warps_can_fill_shared_memory_with_a_product) {
    product = chains[2].product;
    hbc_request request = request_for(chains[2].text, HBC_GPU_CUDA, chained_in_shared_memory);
    assert_reaches(&request, "u8.s8", "cuda.ldmatrix");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_kind_of_product_runs_on_amx, 0, HBC_COUNT(amx_products));
    tcase_add_test(tests, an_i16_that_fits_a_byte_runs_on_amx);
    tcase_add_loop_test(tests, any_i16_is_split_into_bytes_by_its_producer, 0,
                        2 * HBC_COUNT(unpromised));
    tcase_add_test(tests, a_product_hands_its_result_on_in_bytes);
    tcase_add_test(tests, amx_loads_an_input_in_vnni_layout_as_it_is);
    tcase_add_loop_test(tests, each_kind_of_product_runs_on_tensor_cores, 0,
                        HBC_COUNT(gpu_products));
    tcase_add_test(tests, a_shared_stages_vectors_and_blocks_need_not_divide_the_step);
    tcase_add_test(tests, an_i16_that_fits_a_byte_runs_on_tensor_cores);
    tcase_add_loop_test(tests, a_result_becomes_an_operand_without_leaving_the_registers, 0,
                        HBC_COUNT(chains));
    tcase_add_test(tests, warps_can_fill_shared_memory_with_a_product);
}
