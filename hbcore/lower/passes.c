/* The passes, in order. Each row says what its pass needs and gives, which is checked. */
#include "language/parser.h"
#include "lower/program.h"

#include <assert.h>
#include <string.h>

enum { MAPPINGS = 1, FINAL_SUMS = 2, LOOPS = 4, FINAL_BUFFERS = 8, EDGES = 16, FLAT = 32 };

static void apply_schedule(Program *program) {
    schedule_apply(program->schedule, program->algorithm);
}

static const struct {
    const char *name;
    void (*run)(Program *);
    int needs, gives;
} passes[] = {
    {"products", find_products, 0, 0},
    {"schedule", apply_schedule, 0, MAPPINGS},
    {"specialise", specialise, MAPPINGS, 0},
    {"toeplitz", find_convolutions, MAPPINGS, 0},
    {"pad", pad_sums, MAPPINGS, FINAL_SUMS},
    {"loops", build_loops, MAPPINGS | FINAL_SUMS, LOOPS},
    {"select", select_instructions, LOOPS, FINAL_BUFFERS},
    {"fold", fold_constants, FINAL_BUFFERS, 0},
    {"streams", keep_between_runs, FINAL_BUFFERS, 0},
    {"edges", peel_edges, FINAL_BUFFERS, EDGES},
    {"flatten", flatten, FINAL_BUFFERS | EDGES, FLAT},
};

static size_t passes_through(Arena *arena, const char *last_pass) {
    Text names = {0};
    for (size_t i = 0; i < HBC_COUNT(passes); i++) {
        if (!strcmp(passes[i].name, last_pass))
            return i + 1;
        text_join(arena, &names, ", ", passes[i].name);
    }
    arena_raise(arena, HBC_ERROR_ARGUMENT, "there is no pass '%s'; the passes are %s", last_pass,
                names.bytes);
}

Program *lower(const hbc_schedule *schedule, const char *last_pass) {
    Arena *arena = schedule->arena;
    size_t count = last_pass ? passes_through(arena, last_pass) : HBC_COUNT(passes);
    hbc_source source = schedule_source(schedule);
    Program *program = NEW(arena, Program);
    *program = (Program){.arena = arena, .schedule = schedule};
    program->algorithm = parse_algorithm(arena, &source);
    int done = 0;
    for (size_t i = 0; i < count; i++) {
        assert((passes[i].needs & ~done) == 0);
        passes[i].run(program);
        done |= passes[i].gives;
    }
    return program;
}
