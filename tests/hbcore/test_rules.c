/* Evaluates both sides of every rewrite rule. Its holes are filled in all the ways that a pool of
 * expressions allows, and each way that passes the rule's conditions is tried on random and
 * extreme data. Instructions are evaluated as Intel's and NVIDIA's manuals define them. A rule
 * that may change the rounding gets small whole numbers, which no precision rounds. */
#include "harness.h"
#include "select/rules.h"

#define MMA "mma.sync.aligned.m16n8"

enum { SAMPLES = 40, MOST_VARIABLES = 512 };

typedef struct {
    uint64_t seed;
    bool whole_floats;
    int64_t variables[MOST_VARIABLES];
} World;

static int64_t evaluate(World *world, Expr *e);

/* Every buffer holds made-up data, the same each time that it is read. */
static int64_t made_up_element(World *world, Expr *load) {
    rng random = {world->seed + (uint64_t)load->buffer->data->id * 7919};
    for (int d = 0; d < load->count; d++)
        random.state = random_bits(&random) + (uint64_t)evaluate(world, load->operands[d]);
    if (type_is_half(load->type) || (load->type == HBC_F32 && world->whole_floats))
        return float_bits((float)random_between(&random, -9, 9));
    if (load->type == HBC_F32)
        return float_bits((float)random_between(&random, -100000, 100000) / 7);
    Range range = load->buffer->range;
    const int64_t special[] = {range.low, range.high, 0,    -1,    127,   128,
                               255,       256,        -129, 32767, 32768, 65536};
    int64_t value = special[random_between(&random, 0, HBC_COUNT(special) - 1)];
    if (value < range.low || value > range.high || random_between(&random, 0, 2) == 0)
        value =
            range.low + (int64_t)(random_bits(&random) % (uint64_t)(range.high - range.low + 1));
    return value;
}

/* Here a 16-bit float travels as the f32 of the same value. */
static int64_t product(World *world, Expr *e) {
    return scalar_binary(OP_MUL, e->type, evaluate(world, e->operands[0]),
                         evaluate(world, e->operands[1]));
}

static int64_t sum_over(World *world, Expr *e) {
    int64_t total = 0;
    for (int step = 0; step < e->variable->extent->value; step++) {
        world->variables[e->variable->id] = step;
        int64_t term = e->op == OP_SUM ? evaluate(world, e->operands[0]) : product(world, e);
        total = scalar_binary(OP_ADD, e->type, total, term);
    }
    return total;
}

/* An assertion that holds costs a system call, and this runs millions of times. */
static hbc_type type_called(const char *name) {
    hbc_type type;
    if (!type_named(name, &type))
        ck_abort_msg("there is no type %s", name);
    return type;
}

static int64_t as_type(const char *name, int64_t bits) {
    return scalar_cast(type_called(name), HBC_I64, bits);
}

static int64_t saturated(const char *name, int64_t value) {
    Range range = type_range(type_called(name));
    if (value < range.low)
        return range.low;
    return value > range.high ? range.high : value;
}

static int64_t in_each_lane(const char *mnemonic, const char *type, int64_t a, int64_t b) {
    if (!strcmp(mnemonic, "vpmulhrsw"))
        return as_type(type, ((a * b >> 14) + 1) >> 1);
    if (strstr(mnemonic, "mul"))
        return as_type(type, strstr(mnemonic, "mulh") ? a * b >> 16 : a * b);
    if (strstr(mnemonic, "avg"))
        return (a + b + 1) >> 1;
    if (strstr(mnemonic, "add") || strstr(mnemonic, "sub"))
        return saturated(type, strstr(mnemonic, "add") ? a + b : a - b);
    return (a < b) == (strstr(mnemonic, "min") != NULL) ? a : b;
}

/* Goes by the mnemonic alone, so a wrong type in the compiler's table shows. */
static int64_t execute(World *world, Expr *e) {
    static const struct {
        const char *mnemonic, *a, *b, *result;
        int group;
    } manual[] = {
        {"vpdpbusd", "u8", "i8", "i32", 4},
        {"vpdpwssd", "i16", "i16", "i32", 2},
        {"vpmaddwd", "i16", "i16", "i32", 2},
        {"dot_pairs", "i16", "i16", "i32", 2},
        {"pack_signed", "i32", NULL, "i16", 0},
        {"pack_unsigned", "i16", NULL, "u8", 0},
        {"vpmaddubsw", "u8", "i8", "i16", 2},
        {"vdpbf16ps", "bf16", "bf16", "f32", 2},
        {"vpackssdw", "i32", NULL, "i16", 0},
        {"vpacksswb", "i16", NULL, "i8", 0},
        {"vpackusdw", "i32", NULL, "u16", 0},
        {"vpackuswb", "i16", NULL, "u8", 0},
        {"vpmovzxbw", "u8", NULL, "i16", 0},
        {"vpmovzxbd", "u8", NULL, "i32", 0},
        {"vpmovzxwd", "u16", NULL, "i32", 0},
        {"vpmovsxbw", "i8", NULL, "i16", 0},
        {"vpmovsxbd", "i8", NULL, "i32", 0},
        {"vpmovsxwd", "i16", NULL, "i32", 0},
        {"vpmulhrsw", "i16", "i16", "i16", 0},
        {"vpmullw", "i16", "i16", "i16", 0},
        {"vpmulhw", "i16", "i16", "i16", 0},
        {"vpmulhuw", "u16", "u16", "u16", 0},
        {"vpavgb", "u8", "u8", "u8", 0},
        {"vpavgw", "u16", "u16", "u16", 0},
        {"vpaddusb", "u8", "u8", "u8", 0},
        {"vpaddsb", "i8", "i8", "i8", 0},
        {"vpaddusw", "u16", "u16", "u16", 0},
        {"vpaddsw", "i16", "i16", "i16", 0},
        {"vpsubusb", "u8", "u8", "u8", 0},
        {"vpsubsb", "i8", "i8", "i8", 0},
        {"vpsubusw", "u16", "u16", "u16", 0},
        {"vpsubsw", "i16", "i16", "i16", 0},
        {"vpminub", "u8", "u8", "u8", 0},
        {"vpminsw", "i16", "i16", "i16", 0},
        {"vpminuw", "u16", "u16", "u16", 0},
        {"vpminsd", "i32", "i32", "i32", 0},
        {"vminps", "f32", "f32", "f32", 0},
        {"vpmaxub", "u8", "u8", "u8", 0},
        {"vpmaxsw", "i16", "i16", "i16", 0},
        {"vpmaxuw", "u16", "u16", "u16", 0},
        {"vpmaxsd", "i32", "i32", "i32", 0},
        {"vmaxps", "f32", "f32", "f32", 0},
        {"tdpbssd", "i8", "i8", "i32", 64},
        {"tdpbsud", "i8", "u8", "i32", 64},
        {"tdpbusd", "u8", "i8", "i32", 64},
        {"tdpbuud", "u8", "u8", "i32", 64},
        {"tdpbf16ps", "bf16", "bf16", "f32", 32},
        {"dp4a.s32.s32", "i8", "i8", "i32", 4},
        {"dp4a.u32.s32", "u8", "i8", "i32", 4},
        {"dp4a.u32.u32", "u8", "u8", "i32", 4},
        {MMA "k32.row.col.s32.s8.s8.s32", "i8", "i8", "i32", 32},
        {MMA "k32.row.col.s32.s8.u8.s32", "i8", "u8", "i32", 32},
        {MMA "k32.row.col.s32.u8.s8.s32", "u8", "i8", "i32", 32},
        {MMA "k32.row.col.s32.u8.u8.s32", "u8", "u8", "i32", 32},
        {MMA "k16.row.col.f32.bf16.bf16.f32", "bf16", "bf16", "f32", 16},
        {MMA "k16.row.col.f32.f16.f16.f32", "f16", "f16", "f32", 16},
    };
    const char *mnemonic = e->instruction->mnemonic;

    size_t row = 0;
    while (strcmp(manual[row].mnemonic, mnemonic) != 0)
        if (++row == HBC_COUNT(manual))
            ck_abort_msg("%s is not in this test's manual", mnemonic);
    if (manual[row].group && e->type == HBC_F32) {
        ck_assert_str_eq(hbc_type_name(e->operands[0]->type), manual[row].a);
        ck_assert_int_eq(e->variable->extent->value, manual[row].group);
        return sum_over(world, e);
    }
    int64_t total = 0;
    for (int step = 0; step < manual[row].group; step++) {
        world->variables[e->variable->id] = step;
        total += as_type(manual[row].a, evaluate(world, e->operands[0])) *
                 as_type(manual[row].b, evaluate(world, e->operands[1]));
    }
    if (manual[row].group)
        return (strcmp(mnemonic, "vpmaddubsw") ? as_type : saturated)(manual[row].result, total);
    int64_t a = evaluate(world, e->operands[0]), b = evaluate(world, e->operands[e->count - 1]);
    if (!manual[row].b)
        return saturated(manual[row].result, as_type(manual[row].a, a));
    if (!strcmp(manual[row].a, "f32"))
        return (bits_float(a) < bits_float(b)) == !strcmp(mnemonic, "vminps") ? a : b;
    return in_each_lane(mnemonic, manual[row].result, as_type(manual[row].a, a),
                        as_type(manual[row].b, b));
}

static int64_t evaluate(World *world, Expr *e) {
    switch (e->op) {
    case OP_CONSTANT: return e->value;
    case OP_VARIABLE: return world->variables[e->variable->id];
    case OP_LOAD: return made_up_element(world, e);
    case OP_CAST:
        if (type_is_half(e->type) || type_is_half(e->operands[0]->type))
            return evaluate(world, e->operands[0]);
        return scalar_cast(e->type, e->operands[0]->type, evaluate(world, e->operands[0]));
    case OP_SUM:
    case OP_DOT: return sum_over(world, e);
    case OP_INTERLEAVE:
    case OP_IN_WORDS:
    case OP_AHEAD: return evaluate(world, e->operands[0]);
    case OP_INSTRUCTION: return execute(world, e);
    default:
        return scalar_binary(e->op, e->operands[0]->type, evaluate(world, e->operands[0]),
                             evaluate(world, e->operands[1]));
    }
}

typedef struct {
    Arena *arena;
    ParsedRule rule;
    Exprs variables, values;
    Bindings bindings;
    int instances;
} Search;

/* A stage of two dimensions that is made four rows at a time. */
static Buffer *staged_buffer(Arena *arena, hbc_type type, Range range) {
    const Variable *variables[] = {variable_new(arena, VARIABLE_PURE, "y", COORDINATES),
                                   variable_new(arena, VARIABLE_PURE, "x", COORDINATES)};
    Stage *stage = stage_new(arena, "data", 2, variables, expr_constant(arena, type, 0));
    mapping_start(arena, stage);
    APPEND(arena, stage->mapping->axes, (Loop){.variable = variables[0], .step = 1, .extent = 4});
    stage->buffer->range = range;
    return stage->buffer;
}

static void add_loads(Search *search, hbc_type type, Range range) {
    Arena *arena = search->arena;
    Buffer *buffer = staged_buffer(arena, type, range);
    Expr *const *variables = search->variables.items, *zero = index_constant(arena, 0);
    Expr *places[][2] = {{zero, zero}, {variables[0], variables[2]}, {variables[2], variables[1]}};
    for (size_t i = 0; i < HBC_COUNT(places); i++)
        APPEND(arena, search->values, expr_load(arena, buffer, places[i]));
}

/* Operands for a matrix unit: each has one of the depths, and rows or columns of its own. */
static void add_matrices(Search *search) {
    static const hbc_type types[] = {HBC_U8, HBC_I8, HBC_BF16, HBC_F16};
    Arena *arena = search->arena;
    const Variable *sides[] = {
        variable_counting(arena, VARIABLE_AXIS, "row", index_constant(arena, 16)),
        variable_counting(arena, VARIABLE_AXIS, "column", index_constant(arena, 16))};
    for (int depth = 16; depth <= 64; depth *= 2) {
        Expr *along = expr_variable(
            arena, variable_counting(arena, VARIABLE_AXIS, "depth", index_constant(arena, depth)));
        APPEND(arena, search->variables, along);
        for (size_t i = 0; i < 2 * HBC_COUNT(types); i++) {
            Buffer *buffer = staged_buffer(arena, types[i / 2], type_range(types[i / 2]));
            APPEND(arena, search->values,
                   expr_load(arena, buffer, (Expr *[]){expr_variable(arena, sides[i % 2]), along}));
        }
    }
}

static void add_limits_of_x86(Search *search) {
    static const struct {
        hbc_type type;
        int64_t value;
    } constants[] = {{HBC_I16, -91},   {HBC_I32, -32769}, {HBC_I32, -32768}, {HBC_I32, 32767},
                     {HBC_I32, 32768}, {HBC_U32, 65535},  {HBC_U32, 65536}};
    for (size_t i = 0; i < HBC_COUNT(constants); i++)
        APPEND(search->arena, search->values,
               expr_constant(search->arena, constants[i].type, constants[i].value));
    add_loads(search, HBC_I8, (Range){-64, 64});
    add_loads(search, HBC_I8, (Range){-64, 65});
    add_loads(search, HBC_I32, (Range){INT16_MIN, INT16_MAX + 1});
}

static void fill_pools(Search *search) {
    Arena *arena = search->arena;
    const Variable *variables[] = {
        variable_counting(arena, VARIABLE_AXIS, "four", index_constant(arena, 4)),
        variable_counting(arena, VARIABLE_AXIS, "two", index_constant(arena, 2)),
        variable_counting(arena, VARIABLE_SUM, "r", index_constant(arena, 3))};
    for (size_t i = 0; i < HBC_COUNT(variables); i++)
        APPEND(arena, search->variables, expr_variable(arena, variables[i]));
    for (int type = 0; type < TYPE_COUNT; type++)
        if (type != HBC_I64 && type != HBC_F64) /* no instruction takes them */
            add_loads(search, (hbc_type)type, type_range(type));
    if (search->rule.rule->place != PLACE_MEMORY)
        add_matrices(search);
    if (search->rule.rule->needs == HBC_CPU_AVX2)
        add_limits_of_x86(search);
    /* Ranges on either side of each limit that a rule has. */
    add_loads(search, HBC_I16, (Range){INT16_MIN, 32639});
    add_loads(search, HBC_I16, (Range){INT16_MIN, 32640});
    add_loads(search, HBC_I16, (Range){-128, 127});
    add_loads(search, HBC_I16, (Range){-129, 127});
    add_loads(search, HBC_I16, (Range){-128, 128});
    add_loads(search, HBC_I32, (Range){0, 255});
    add_loads(search, HBC_I32, (Range){-1, 256});
    add_loads(search, HBC_I32, (Range){255, 1000});
    add_loads(search, HBC_I32, (Range){-8388608, 8355711});
    add_loads(search, HBC_I32, (Range){-8388608, 8355712});
}

static void try_instance(Search *search) {
    Arena *arena = search->arena;
    for (int type = 0; type < TYPE_COUNT; type++) {
        Expr *from = pattern_build(arena, search->rule.from, &search->bindings, &(hbc_type){type});
        if (!from || !conditions_hold(arena, search->rule.conditions, &search->bindings))
            continue;
        Expr *to = pattern_build(arena, search->rule.to, &search->bindings, &from->type);
        for (int i = 0; to && i < SAMPLES; i++) {
            World left = {(uint64_t)i, search->rule.rule->inexact}, right = left;
            if (evaluate(&left, from) != evaluate(&right, to))
                ck_abort_msg("%s: %s is not %s", search->rule.rule->name, expr_text(arena, from),
                             expr_text(arena, to));
        }
        search->instances += to && to != from;
    }
}

static void note_holes(const Pattern *pattern, const Exprs **pools, const Search *search) {
    if (pattern->kind == PATTERN_HOLE)
        pools[pattern->number] = &search->values;
    if (pattern->variable)
        pools[pattern->variable->number] = &search->variables;
    for (int i = 0; i < pattern->operands.count; i++)
        note_holes(pattern->operands.items[i], pools, search);
}

static void fill_holes(Search *search, const Exprs **pools, int hole) {
    if (hole == HOLE_COUNT) {
        try_instance(search);
        return;
    }
    for (int i = 0; i < (pools[hole] ? pools[hole]->count : 1); i++) {
        search->bindings.holes[hole] = pools[hole] ? pools[hole]->items[i] : NULL;
        fill_holes(search, pools, hole + 1);
    }
}

static void check_rule(Arena *arena, void *rule) {
    Search search = {.arena = arena, .rule = rule_parse(arena, rule)};
    const Exprs *pools[HOLE_COUNT] = {0};
    fill_pools(&search);
    ck_assert_int_lt(arena->variable_count, MOST_VARIABLES);
    note_holes(search.rule.from, pools, &search);
    fill_holes(&search, pools, 0);
    ck_assert_msg(search.instances > 0, "nothing in the pool fits %s", search.rule.rule->name);
}

static void assert_sound(const Rule *rule) {
    Arena arena = {0};
    ck_assert(arena_run(&arena, &(hbc_error){0}, check_rule, (void *)rule));
    arena_release(&arena);
}

START_TEST(both_sides_of_each_rewrite_rule_agree) {
    for (size_t i = 0; i < families[_i]->count; i++)
        assert_sound(&families[_i]->rules[i]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, both_sides_of_each_rewrite_rule_agree, 0, (int)family_count);
}
