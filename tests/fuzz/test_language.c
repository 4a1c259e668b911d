#include "files.h"
#include "hbcore.h"
#include "random.h"
#include "replay.h"
#include "suite.h"

START_TEST(mutated_pipeline_texts_do_the_parser_no_harm) {
    replay_seeds("tests/fuzz/seeds/language/*", 1000);
    replay_seeds("pipelines/*/*.hb", 40);
}
END_TEST

/* Loosest first, as the manual has them. */
static const struct {
    char symbol;
    int level;
} operators[] = {{'|', 0}, {'^', 1}, {'&', 2}, {'+', 3}, {'-', 3}, {'*', 4}};

enum { OPERAND_LEVEL = 5, VALUE_OF_A = 12345 };

typedef struct {
    const char *text;
    uint32_t value;
    int level;
} expression;

static uint32_t applied(char symbol, uint32_t left, uint32_t right) {
    switch (symbol) {
    case '|': return left | right;
    case '^': return left ^ right;
    case '&': return left & right;
    case '+': return left + right;
    case '-': return left - right;
    default: return left * right;
    }
}

static const char *bracketed_below(int level, expression inner) {
    return inner.level < level ? text_of("(%s)", inner.text) : inner.text;
}

/* With no more brackets than it needs, and any spacing. */
static expression random_expression(rng *random, int depth) {
    static const char *const gaps[] = {"", " ", "\t", "\n", "\r\n", " # ) a remark\n"};
    int number = random_between(random, 0, 999);
    if (depth == 0 || number < 150)
        return number % 2 ? (expression){"a", VALUE_OF_A, OPERAND_LEVEL}
                          : (expression){text_of("u32(%d)", number), number, OPERAND_LEVEL};
    int index = random_between(random, 0, HBC_COUNT(operators) - 1), level = operators[index].level;
    expression left = random_expression(random, depth - 1);
    expression right = random_expression(random, depth - 1);
    const char *gap = gaps[random_between(random, 0, HBC_COUNT(gaps) - 1)];
    return (expression){text_of("%s%s%c%s%s", bracketed_below(level, left), gap,
                                operators[index].symbol, gap, bracketed_below(level + 1, right)),
                        applied(operators[index].symbol, left.value, right.value), level};
}

START_TEST(expressions_group_as_the_manual_says) {
    rng random = {1};
    for (int i = 0; i < 300; i++) {
        expression meant = random_expression(&random, 4);
        hbc_source source = {"random", text_of("input a: u32 output o(x < 1) = %s", meant.text)};
        hbc_error error = {0};
        hbc_pipeline *pipeline = hbc_pipeline_parse(&source, &error);
        ck_assert_msg(pipeline, "%s", error.message);
        uint32_t a = VALUE_OF_A, value = 0;
        hbc_array input = hbc_dense_array(&a, HBC_U32, 0, NULL);
        hbc_array output = hbc_dense_array(&value, HBC_U32, 1, &(int64_t){1});
        ck_assert_msg(hbc_interpret(pipeline, &input, &output, &error), "%s", error.message);
        ck_assert_msg(value == meant.value, "%s gives %u", meant.text, value);
        hbc_pipeline_free(pipeline);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, mutated_pipeline_texts_do_the_parser_no_harm);
    tcase_add_test(tests, expressions_group_as_the_manual_says);
}
