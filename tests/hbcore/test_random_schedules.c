/* Pipelines that the product does not ship, under random schedules. Directives are drawn blindly
 * and kept if the compiler calls them legal, so whatever it accepts must then be right. */
#include "harness.h"
#include "language/parser.h"
#include "lower/program.h"
#include "random_pipelines.h"
#include "runtime/plugin.h"
#include "sample_pipelines.h"

enum { MOST_DIRECTIVES = 64, PROPOSALS = 90, LARGEST_TILE = 160 };

static Directive chosen[MOST_DIRECTIVES];
static int chosen_count;

static void replay_one(hbc_schedule *schedule, const Directive *directive) {
    const char *const *words = directive->words;
    hbc_stage *stage = hbc_stage_named(schedule, directive->stage);
    hbc_stage *owner = words[0] ? hbc_stage_named(schedule, words[0]) : NULL;
    switch (directive->kind) {
    case DIRECTIVE_COPY: hbc_stage_copy(schedule, directive->stage, words[0], words[1]); break;
    case DIRECTIVE_WORK: hbc_stage_work(stage, words[0]); break;
    case DIRECTIVE_SPLIT: hbc_split(stage, words[0], words[1], words[2], directive->number); break;
    case DIRECTIVE_REORDER: hbc_reorder(stage, words[0]); break;
    case DIRECTIVE_FUSE: hbc_fuse(stage, words[0], words[1], words[2]); break;
    case DIRECTIVE_PARALLEL: hbc_parallel(stage, words[0]); break;
    case DIRECTIVE_UNROLL: hbc_unroll(stage, words[0]); break;
    case DIRECTIVE_VECTORIZE: hbc_vectorize(stage, words[0], directive->number); break;
    case DIRECTIVE_INLINE: hbc_inline(stage); break;
    case DIRECTIVE_COMPUTE_AT: hbc_compute_at(stage, owner, words[1]); break;
    case DIRECTIVE_STORE_AT: hbc_store_at(stage, owner, words[1]); break;
    case DIRECTIVE_PACK: hbc_pack(stage, words[0]); break;
    default: hbc_prefetch(stage, words[0], words[1], directive->number);
    }
}

static void replay(hbc_schedule *schedule) {
    for (int i = 0; i < chosen_count; i++)
        replay_one(schedule, &chosen[i]);
}

#define PICK(random, list) ((list).items[random_between(random, 0, (list).count - 1)])

static int any_of(rng *random, const int *numbers, size_t count) {
    return numbers[random_between(random, 0, (int)count - 1)];
}

static const char *any_loop(rng *random, const Stage *stage) {
    bool of_a_sum = stage->mapping->sums.count > 0 && random_between(random, 0, 2) == 0;
    return text_of("%s", of_a_sum ? PICK(random, stage->mapping->sums).name
                                  : PICK(random, stage->mapping->loops).name);
}

/* Each variable whole or in two terms, in any order that keeps those two in theirs. */
static const char *any_layout(rng *random, const Stage *stage) {
    static const int blocks[] = {1, 1, 2, 3, 4, 16};
    const char *outer = "", *inner = "";
    for (int d = 0; d < stage->buffer->rank; d++) {
        const char *name = stage->variables[d]->name;
        int block = any_of(random, blocks, HBC_COUNT(blocks));
        bool in_front = random_between(random, 0, 2) == 0;
        outer = in_front ? text_of("%s/%d, %s", name, block, outer)
                         : text_of("%s, %s/%d", outer, name, block);
        if (block > 1)
            inner = text_of("%s, %s%%%d", inner, name, block);
    }
    return text_of("%s%s", outer, inner);
}

static Directive propose_stage(rng *random, const Algorithm *algorithm, const Stage *stage) {
    static const char *const variables[] = {"", "p", "p, q", "p, q, s"};
    const char *name = text_of("new%d", chosen_count);
    if (random_between(random, 0, 3) == 0)
        return (Directive){DIRECTIVE_WORK, text_of("%s", stage->buffer->name), {name}, 0};
    const Buffer *original =
        random_between(random, 0, 2) ? PICK(random, algorithm->inputs) : stage->buffer;
    return (Directive){
        DIRECTIVE_COPY, text_of("%s", original->name), {name, variables[original->rank]}, 0};
}

static Directive propose(rng *random, const Algorithm *algorithm) {
    static const int factors[] = {1, 2, 2, 3, 4, 4, 4, 5, 8, 16, 16, 32, 64};
    static const int kinds[] = {
        DIRECTIVE_SPLIT,     DIRECTIVE_SPLIT,      DIRECTIVE_REORDER,    DIRECTIVE_FUSE,
        DIRECTIVE_PARALLEL,  DIRECTIVE_UNROLL,     DIRECTIVE_VECTORIZE,  DIRECTIVE_VECTORIZE,
        DIRECTIVE_VECTORIZE, DIRECTIVE_COMPUTE_AT, DIRECTIVE_COMPUTE_AT, DIRECTIVE_COMPUTE_AT,
        DIRECTIVE_STORE_AT,  DIRECTIVE_STORE_AT,   DIRECTIVE_PACK,       DIRECTIVE_PREFETCH};
    const Stage *stage = PICK(random, algorithm->stages), *other = PICK(random, algorithm->stages);
    if (chosen_count < 2 && random_between(random, 0, 2) > 0)
        return propose_stage(random, algorithm, stage);
    Directive next = {.kind = any_of(random, kinds, HBC_COUNT(kinds)),
                      .stage = text_of("%s", stage->buffer->name)};
    next.number = any_of(random, factors, HBC_COUNT(factors));
    next.words[0] = any_loop(random, stage);
    next.words[1] =
        next.kind == DIRECTIVE_FUSE ? any_loop(random, stage) : text_of("o%d", chosen_count);
    next.words[2] = text_of("i%d", chosen_count);
    if (chosen_count < 5 && random_between(random, 0, 4) == 0) {
        next.kind = DIRECTIVE_INLINE;
    } else if (next.kind == DIRECTIVE_REORDER) {
        next.words[0] = text_of("%s, %s", next.words[0], any_loop(random, stage));
    } else if (next.kind == DIRECTIVE_PACK) {
        next.words[0] = any_layout(random, stage);
    } else if (next.kind == DIRECTIVE_PREFETCH) {
        next.words[0] = text_of("%s", PICK(random, algorithm->inputs)->name);
        next.words[1] = text_of("%s", stage->variables[0]->name);
    } else if (next.kind == DIRECTIVE_COMPUTE_AT || next.kind == DIRECTIVE_STORE_AT) {
        bool outermost = other == stage;
        next.words[0] = outermost ? NULL : text_of("%s", other->buffer->name);
        next.words[1] = outermost ? NULL : any_loop(random, other);
    }
    return next;
}

/* Large tiles and unrolling would only keep the C compiler busy. */
static bool is_quick_to_compile(const Algorithm *algorithm) {
    for (int i = 0; i < algorithm->stages.count; i++) {
        const Mapping *mapping = algorithm->stages.items[i]->mapping;
        Loops lists[] = {mapping->axes, mapping->loops, mapping->sums};
        int64_t points = 1;
        for (size_t j = 0; j < HBC_COUNT(lists); j++)
            for (const Loop *loop = lists[j].items; loop < lists[j].items + lists[j].count;
                 loop++) {
                if (loop->kind == LOOP_UNROLLED && loop->extent > 4)
                    return false;
                points *=
                    loop->kind == LOOP_UNROLLED || loop->kind == LOOP_VECTOR ? loop->extent : 1;
            }
        if (points > LARGEST_TILE)
            return false;
    }
    return true;
}

typedef struct {
    const hbc_request *request;
    const Algorithm *algorithm;
} Attempt;

static void apply_chosen(Arena *arena, void *context) {
    Attempt *attempt = context;
    const hbc_entry *entry = attempt->request->plugin->plugin->entries;
    const Algorithm *parsed = parse_algorithm(arena, &attempt->request->source);
    attempt->algorithm =
        lower(schedule_record(arena, attempt->request, parsed, entry), "schedule")->algorithm;
}

static void choose_schedule(rng *random, const hbc_request *request) {
    Arena arena = {0};
    Attempt legal = {.request = request};
    ck_assert(arena_run(&arena, &(hbc_error){0}, apply_chosen, &legal));
    for (int i = 0; i < PROPOSALS && chosen_count < MOST_DIRECTIVES; i++) {
        chosen[chosen_count] = propose(random, legal.algorithm);
        chosen_count++;
        Attempt attempt = {.request = request};
        hbc_error error = {0};
        if (arena_run(&arena, &error, apply_chosen, &attempt) &&
            is_quick_to_compile(attempt.algorithm)) {
            legal = attempt;
        } else {
            chosen_count--;
            ck_assert(error.status == HBC_OK || error.status == HBC_ERROR_SCHEDULE);
        }
    }
    arena_release(&arena);
}

START_TEST(any_legal_schedule_gives_the_interpreters_bytes) {
    rng random = {(uint64_t)_i};
    hbc_request request = request_for(pipelines[_i % HBC_COUNT(pipelines)],
                                      target_number(_i / (int)HBC_COUNT(pipelines)), replay);
    choose_schedule(&random, &request);
    ck_assert_int_gt(chosen_count, 3);
    assert_matches_interpreter(&request, &random, 70);
}
END_TEST

START_TEST(any_legal_schedule_of_scans_or_clamps_gives_the_interpreters_bytes) {
    rng random = {(uint64_t)_i};
    const char *text = _i % 2 ? random_clamps(&random) : random_scan(&random);
    hbc_request request = request_for(text, target_number(_i / 2), replay);
    choose_schedule(&random, &request);
    assert_matches_interpreter(&request, &random, 50);
}
END_TEST

START_TEST(any_legal_schedule_of_channels_gives_the_interpreters_bytes) {
    rng random = {(uint64_t)_i};
    hbc_request request =
        request_for(random_channels(&random, 2 + _i % 3), target_number(_i + 1), replay);
    choose_schedule(&random, &request);
    assert_matches_interpreter(&request, &random, 70);
}
END_TEST

START_TEST(the_plain_schedule_gives_the_interpreters_bytes) {
    hbc_request request = request_for(pipelines[_i], best_target_up_to(_i), hbc_schedule_plainly);
    assert_matches_interpreter(&request, &(rng){(uint64_t)_i}, 150);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_legal_schedule_gives_the_interpreters_bytes, 0,
                        seed_count(TARGET_COUNT * HBC_COUNT(pipelines)));
    tcase_add_loop_test(tests, any_legal_schedule_of_scans_or_clamps_gives_the_interpreters_bytes,
                        0, seed_count(8));
    tcase_add_loop_test(tests, any_legal_schedule_of_channels_gives_the_interpreters_bytes, 0,
                        seed_count(2));
    tcase_add_loop_test(tests, the_plain_schedule_gives_the_interpreters_bytes, 0,
                        HBC_COUNT(pipelines));
}
