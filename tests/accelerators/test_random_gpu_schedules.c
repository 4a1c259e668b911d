/* Random schedules for the GPU, with launches, shared memory and staged sums. Whole schedules are
 * drawn until the compiler calls one legal, and that one must then be right. */
#include "harness.h"
#include "random_pipelines.h"
#include "sample_pipelines.h"
#include "schedule/schedule.h"

#include <stdlib.h>

enum { MOST_STAGES = 12, MOST_DRAWS = 200 };

typedef struct {
    const char *name, *variables[HBC_MAX_RANK], *sum; /* a scan's ordered variables are left out */
    int rank;
    const char *along; /* NULL unless it is a scan */
    int nearest;
    bool is_launch;
} Part;

static rng draw;

static int any_factor(rng *random) {
    static const int factors[] = {1, 1, 2, 3, 4, 4};
    return factors[random_between(random, 0, HBC_COUNT(factors) - 1)];
}

static Part part_for(Arena *arena, const Stage *stage) {
    Exprs sums = expr_find(arena, stage->body, OP_SUM);
    Part part = {stage->buffer->name, .sum = sums.count ? sums.items[0]->variable->name : NULL};
    for (int d = 0; d < stage->buffer->rank; d++)
        if (!runs_in_order(stage, stage->variables[d]))
            part.variables[part.rank++] = stage->variables[d]->name;
    if (stage->scan) {
        part.along = stage->variables[stage->scan->dimension]->name;
        part.nearest = (int)stage->scan->nearest;
    }
    return part;
}

static int find_parts(hbc_schedule *schedule, rng *random, Part *parts) {
    static const char *const variables[] = {"", "p", "p, q", "p, q, s"};
    const Algorithm *algorithm = schedule->algorithm;
    int count = 0;
    for (int i = 0; i < algorithm->inputs.count; i++) {
        const Buffer *input = algorithm->inputs.items[i];
        if (buffer_is_table(input) || random_between(random, 0, 1))
            continue;
        parts[count] = (Part){text_of("%s_copy", input->name), {"p", "q", "s"}, NULL, input->rank};
        hbc_stage_copy(schedule, input->name, parts[count++].name, variables[input->rank]);
    }
    for (int i = 0; i < algorithm->stages.count; i++)
        parts[count++] = part_for(schedule->arena, algorithm->stages.items[i]);
    return count;
}

/* Returns the name of the fused loop. */
static const char *fuse_all(hbc_stage *stage, const Part *part, const char *suffix) {
    const char *fused = text_of("%s%s", part->variables[0], suffix);
    for (int d = 1; d < part->rank; d++)
        hbc_fuse(stage, fused, text_of("%s%s", part->variables[d], suffix), fused);
    return fused;
}

/* A scan's own loop goes inside those that threads share. */
static void order_scan(hbc_stage *stage, const Part *part, rng *random) {
    const char *order = part->along;
    for (int d = part->rank - 1; d >= 0; d--)
        order = text_of("%s, %s", part->variables[d], order);
    hbc_reorder(stage, order);
    hbc_vectorize(stage, part->along,
                  random_between(random, 1, part->nearest < 4 ? part->nearest : 4));
}

static void make_launch(hbc_stage *stage, Part *part, rng *random) {
    const char *outer = "", *inner = "";
    for (int d = 0; d < part->rank; d++) {
        const char *name = part->variables[d];
        hbc_split(stage, name, name, text_of("%s_in", name), random_between(random, 1, 6));
        outer = text_of("%s%s, ", outer, name);
        inner = text_of("%s, %s_in", inner, name);
    }
    hbc_reorder(stage, text_of("%s%s", outer, inner));
    hbc_gpu_blocks(stage, fuse_all(stage, part, ""));
    hbc_gpu_threads(stage, fuse_all(stage, part, "_in"));
    part->is_launch = true;
}

static void place_part(hbc_schedule *schedule, Part *part, const Part *owner, rng *random) {
    hbc_stage *stage = hbc_stage_named(schedule, part->name);
    if (part != owner && !part->along && random_between(random, 0, 4) == 0) {
        hbc_inline(stage);
        return;
    }
    if (part->along)
        order_scan(stage, part, random);
    hbc_vectorize(stage, part->variables[part->rank - 1], any_factor(random));
    if (part->sum) {
        hbc_vectorize(stage, part->sum, any_factor(random));
        hbc_split(stage, part->sum, "step", part->sum, any_factor(random));
    }
    if (!owner->is_launch) {
        make_launch(stage, part, random);
        return;
    }
    bool in_sum = owner->sum && !owner->along && random_between(random, 0, 1);
    hbc_compute_at(stage, hbc_stage_named(schedule, owner->name),
                   in_sum ? "step" : owner->variables[0]);
    hbc_store_in(stage, HBC_IN_SHARED_MEMORY);
    hbc_gpu_threads(stage, fuse_all(stage, part, ""));
}

static void apply_draw(hbc_schedule *schedule) {
    rng random = draw;
    Part parts[MOST_STAGES];
    int count = find_parts(schedule, &random, parts);
    for (int i = count - 1; i >= 0; i--)
        place_part(schedule, &parts[i], &parts[random_between(&random, i, count - 1)], &random);
}

/* Every other seed holds out for shared memory, which is the less likely to be legal. */
static void choose_schedule(const hbc_request *request, rng *random, bool wants_shared) {
    rng legal = {0};
    for (int i = 0; i < MOST_DRAWS; i++) {
        hbc_error error = {0};
        draw = (rng){random_bits(random)};
        char *text = hbc_emit(request, NULL, &error);
        bool is_wanted = text && (!wants_shared || strstr(text, "__shared__"));
        free(text);
        ck_assert_msg(error.status == HBC_OK || error.status == HBC_ERROR_SCHEDULE, "%s",
                      error.message);
        if (is_wanted)
            return;
        legal = error.status == HBC_OK ? draw : legal;
    }
    draw = legal;
}

START_TEST(any_legal_gpu_schedule_gives_the_interpreters_bytes) {
    rng random = {(uint64_t)_i};
    hbc_request request =
        request_for(pipelines[_i / 2 % HBC_COUNT(pipelines)], HBC_GPU_CUDA, apply_draw);
    use_emulators();
    choose_schedule(&request, &random, _i % 2);
    assert_matches_interpreter(&request, &random, 50);
}
END_TEST

START_TEST(any_legal_gpu_schedule_of_scans_or_clamps_gives_the_interpreters_bytes) {
    rng random = {(uint64_t)_i};
    const char *text = _i % 2 ? random_clamps(&random) : random_scan(&random);
    hbc_request request = request_for(text, HBC_GPU_CUDA, apply_draw);
    use_emulators();
    choose_schedule(&request, &random, _i / 2 % 2);
    assert_matches_interpreter(&request, &random, 40);
}
END_TEST

static void sharing_the_taps(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_split(out, "x", "x", "thread", 4);
    hbc_gpu_blocks(out, "x");
    hbc_gpu_threads(out, "thread");
    hbc_stage *copy = hbc_stage_copy(schedule, "taps", "copy", "r");
    hbc_compute_at(copy, out, "x");
    hbc_store_in(copy, HBC_IN_SHARED_MEMORY);
    hbc_gpu_threads(copy, "r");
}

START_TEST(a_shared_array_has_room_for_a_widened_load) {
    hbc_request request =
        request_for("input in: u8[w]\ninput taps: i8[5]\n"
                    "output out(x < w) = sum(r < 5: i32(in(x + r)) * i32(taps(r)))\n",
                    HBC_GPU_CUDA, sharing_the_taps);
    use_emulators();
    assert_matches_interpreter(&request, &(rng){1}, 40);
}
END_TEST

START_TEST(the_plain_gpu_schedule_gives_the_interpreters_bytes) {
    hbc_request request = request_for(pipelines[_i], HBC_GPU_CUDA, hbc_schedule_plainly);
    use_emulators();
    assert_matches_interpreter(&request, &(rng){(uint64_t)_i}, 40);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_legal_gpu_schedule_gives_the_interpreters_bytes, 0,
                        seed_count(2 * HBC_COUNT(pipelines)));
    tcase_add_loop_test(tests,
                        any_legal_gpu_schedule_of_scans_or_clamps_gives_the_interpreters_bytes, 0,
                        seed_count(4));
    tcase_add_test(tests, a_shared_array_has_room_for_a_widened_load);
    tcase_add_loop_test(tests, the_plain_gpu_schedule_gives_the_interpreters_bytes, 0,
                        HBC_COUNT(pipelines));
}
