/* Random arithmetic, to try every operation on every type, and the simplifier. */
#include "harness.h"
#include "ir/expr.h"

static const hbc_type types[] = {HBC_U8,  HBC_I8,  HBC_U16, HBC_I16, HBC_U32,
                                 HBC_I32, HBC_I64, HBC_F32, HBC_F64};
enum { LANGUAGE_TYPE_COUNT = HBC_COUNT(types) };

static hbc_type any_type(rng *random) {
    return types[random_between(random, 0, LANGUAGE_TYPE_COUNT - 1)];
}

static const char *any_word(rng *random, const char *const *words, size_t count) {
    return words[random_between(random, 0, (int)count - 1)];
}

static const char *any_leaf(rng *random, hbc_type type) {
    static const char *const places[] = {"y, x", "y, x", "y, x + 1",  "y, 2 * x", "y + 1, x / 2",
                                         "x, y", "y, 3", "y, 40 - x", "0, 0"};
    const char *name = hbc_type_name(type);
    switch (random_between(random, 0, 7)) {
    case 0: return text_of("%s(%d)", name, random_between(random, -300, 300));
    case 1: return text_of("%s(3 * x - y)", name);
    case 2: return text_of("%s(%d)", name, 1 << random_between(random, 0, 6));
    default: return text_of("a_%s(%s)", name, any_word(random, places, HBC_COUNT(places)));
    }
}

/* No float is divided, because which NaN comes out depends on the order of operands. */
static const char *any_expression(rng *random, hbc_type type, int depth) {
    static const char *const operators[] = {"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"};
    static const char *const comparisons[] = {"<", "<=", ">", ">=", "==", "!="};
    if (depth == 0)
        return any_leaf(random, type);
    int form = random_between(random, 0, 7);
    if (form < 2)
        return text_of("%s(%s)", hbc_type_name(type),
                       any_expression(random, any_type(random), depth - 1));
    const char *a = any_expression(random, type, depth - 1);
    const char *b = any_expression(random, type, random_between(random, 0, depth - 1));
    if (form == 2)
        return text_of("%s(%s, %s)", random_between(random, 0, 1) ? "min" : "max", a, b);
    if (form == 3) {
        hbc_type compared = any_type(random);
        const char *left = any_leaf(random, compared), *right = any_leaf(random, compared);
        return text_of("select(%s %s %s, %s, %s)", left,
                       any_word(random, comparisons, HBC_COUNT(comparisons)), right, a, b);
    }
    const char *symbol =
        any_word(random, operators, type_is_float(type) ? 2 : HBC_COUNT(operators));
    return text_of("(%s %s %s)", a, symbol, b);
}

static int rows, columns;

static void in_tiles(hbc_schedule *schedule) {
    hbc_vectorize(hbc_stage_named(schedule, "out"), "y", rows);
    hbc_vectorize(hbc_stage_named(schedule, "out"), "x", columns);
}

static void in_tiles_of_threads(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    in_tiles(schedule);
    hbc_split(out, "x", "x", "thread", 8);
    hbc_fuse(out, "y", "x", "block");
    hbc_gpu_blocks(out, "block");
    hbc_gpu_threads(out, "thread");
}

static const char *any_pipeline(rng *random, int number) {
    const char *text = "";
    for (int i = 0; i < LANGUAGE_TYPE_COUNT; i++) {
        const char *name = hbc_type_name(types[i]);
        text = text_of("%sinput a_%s: %s[h, w]\n", text, name, name);
    }
    hbc_type type = types[number % LANGUAGE_TYPE_COUNT];
    text = text_of("%soutput out(y < h, x < w) = %s", text, any_expression(random, type, 4));
    for (int i = 0; i < 3; i++)
        text = text_of("%s\n + %s", text, any_expression(random, type, 3));
    return text;
}

START_TEST(vector_arithmetic_is_the_interpreters) {
    static const int widths[] = {1, 2, 3, 4, 8, 16, 24, 64};
    rng random = {(uint64_t)_i};
    const char *text = any_pipeline(&random, _i / TARGET_COUNT);
    columns = widths[random_between(&random, 0, HBC_COUNT(widths) - 1)];
    rows = columns < 16 ? random_between(&random, 1, 4) : 1;
    hbc_request request = request_for(text, target_number(_i), in_tiles);
    assert_matches_interpreter(&request, &random, 90);
}
END_TEST

START_TEST(gpu_arithmetic_is_the_interpreters) {
    rng random = {(uint64_t)_i};
    hbc_request request = request_for(any_pipeline(&random, _i), HBC_GPU_CUDA, in_tiles_of_threads);
    columns = random_between(&random, 1, 4);
    rows = 1;
    use_emulators();
    assert_matches_interpreter(&request, &random, 60);
}
END_TEST

enum { SIDE = 24 };

/* An index as text, and its value at each point by plain C. */
typedef struct {
    const char *text;
    int64_t values[SIDE][SIDE];
} Index;

static int64_t apply(int form, int64_t a, int64_t b, int64_t number) {
    int64_t remainder = (a % number + number) % number;
    switch (form) {
    case 0: return a + b;
    case 1: return a - b;
    case 2: return a * number;
    case 3: return (a - remainder) / number;
    case 4: return remainder;
    case 5: return a < b ? a : b;
    case 6: return a > b ? a : b;
    default: return a + number;
    }
}

static const char *spelled(int form, const char *a, const char *b, int number) {
    static const char *const symbols[] = {"+", "-", "*", "/", "%", "min", "max", "+"};
    if (form == 5 || form == 6)
        return text_of("%s(%s, %s)", symbols[form], a, b);
    return text_of("(%s %s %s)", a, symbols[form], form < 2 ? b : text_of("%d", number));
}

static Index any_index(rng *random, int depth) {
    static const int numbers[] = {1, 2, 2, 3, 4, 4, 6, 8, 12, 16};
    Index a = {0};
    if (depth == 0) {
        bool across = random_between(random, 0, 1);
        a.text = across ? "(x - 9)" : "y";
        for (int i = 0; i < SIDE * SIDE; i++)
            a.values[i / SIDE][i % SIDE] = across ? i % SIDE - 9 : i / SIDE;
        return a;
    }
    int form = random_between(random, 0, 7),
        number = numbers[random_between(random, 0, HBC_COUNT(numbers) - 1)];
    a = any_index(random, depth - 1);
    Index b = any_index(random, random_between(random, 0, depth - 1));
    a.text = spelled(form, a.text, b.text, number);
    for (int i = 0; i < SIDE * SIDE; i++)
        a.values[i / SIDE][i % SIDE] =
            apply(form, a.values[i / SIDE][i % SIDE], b.values[i / SIDE][i % SIDE], number);
    return a;
}

/* The interpreter runs simplified indices too, so they need an oracle of their own. */
START_TEST(simplified_indices_keep_their_values) {
    rng random = {1};
    for (int trial = 0; trial < 1500; trial++) {
        Index index = any_index(&random, 5), found = {0};
        hbc_error error = {0};
        hbc_source source = {
            .name = "index",
            .text = text_of("output out(y < %d, x < %d) = %s", SIDE, SIDE, index.text)};
        hbc_pipeline *pipeline = hbc_pipeline_parse(&source, &error);
        ASSERT_OK(error);
        hbc_array output = hbc_dense_array(found.values, HBC_I64, 2, (int64_t[]){SIDE, SIDE});
        hbc_interpret(pipeline, NULL, &output, &error);
        hbc_pipeline_free(pipeline);
        ASSERT_OK(error);
        ck_assert_msg(!memcmp(found.values, index.values, sizeof found.values), "%s", index.text);
    }
}
END_TEST

/* The same operations on both ends of a span, as a region and its layout do. */
static Expr *any_extent(Arena *arena, rng *random, Expr *step) {
    Expr *first = index_scale(arena, step, random_between(random, -9, 9));
    Expr *last = index_offset(arena, first, random_between(random, 0, 20));
    for (int i = random_between(random, 1, 3); i > 0; i--) {
        int block = random_between(random, 2, 5), scale = random_between(random, 1, block);
        first = index_scale(arena, index_div(arena, first, block), scale);
        last = index_offset(arena, index_scale(arena, index_div(arena, last, block), scale),
                            scale - 1);
    }
    return index_sub(arena, last, first);
}

static void check_extents(Arena *arena, void *random) {
    enum { LONGEST_PERIOD = 5 * 5 * 5, SLACK = 12 };
    const Variable *step = variable_new(arena, VARIABLE_LOCAL, "step", COORDINATES);
    for (int trial = 0; trial < 300; trial++) {
        Expr *extent = any_extent(arena, random, expr_variable(arena, step));
        int64_t largest = INT64_MIN, most = index_at_most(arena, extent);
        for (int at = 0; at < LONGEST_PERIOD; at++) {
            Expr *found =
                expr_substitute(arena, extent, 1, &step, (Expr *[]){index_constant(arena, at)});
            largest = found->value > largest ? found->value : largest;
        }
        ck_assert_msg(largest <= most && most <= largest + SLACK, "%s", expr_text(arena, extent));
    }
}

START_TEST(a_difference_of_quotients_has_a_sound_and_close_bound) {
    Arena arena = {0};
    ck_assert(arena_run(&arena, &(hbc_error){0}, check_extents, &(rng){1}));
    arena_release(&arena);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, vector_arithmetic_is_the_interpreters, 0,
                        seed_count(TARGET_COUNT * LANGUAGE_TYPE_COUNT));
    tcase_add_loop_test(tests, gpu_arithmetic_is_the_interpreters, 0,
                        seed_count(LANGUAGE_TYPE_COUNT));
    tcase_add_test(tests, simplified_indices_keep_their_values);
    tcase_add_test(tests, a_difference_of_quotients_has_a_sound_and_close_bound);
}
