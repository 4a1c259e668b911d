/* Directives that add and remove stages, or say how they reach memory. */
#include "ir/bounds.h"
#include "schedule/schedule.h"

#include <stdlib.h>
#include <string.h>

static void insert_stage(const Site *site, Stage *stage, int position) {
    Algorithm *algorithm = site->algorithm;
    if (algorithm_buffer(algorithm, stage->buffer->name))
        fail_at(site, "the name '%s' is taken", stage->buffer->name);
    APPEND(site->arena, algorithm->stages, stage);
    for (int i = algorithm->stages.count - 1; i > position; i--)
        algorithm->stages.items[i] = algorithm->stages.items[i - 1];
    algorithm->stages.items[position] = stage;
}

int position_of(const Algorithm *algorithm, const Stage *stage) {
    int position = algorithm->stages.count - 1;
    while (position >= 0 && algorithm->stages.items[position] != stage)
        position--;
    return position;
}

typedef struct {
    const Site *site;
    const Buffer *original;
    Buffer *copy;
} Redirection;

static Expr *redirect(Arena *arena, Expr *e, void *context) {
    const Redirection *redirection = context;
    if (e->buffer != redirection->original)
        return e;
    for (int d = 0; d < e->count; d++)
        if (!index_is_bounded(arena, e->operands[d]))
            fail_at(redirection->site, "it is read at %s, which could be almost anything",
                    expr_text(arena, e->operands[d]));
    return expr_load(arena, redirection->copy, e->operands);
}

void apply_copy(const Site *site) {
    Arena *arena = site->arena;
    Algorithm *algorithm = site->algorithm;
    Buffer *original = algorithm_buffer(algorithm, site->directive->stage);
    if (buffer_is_table(original) || original->stage == algorithm_output(algorithm))
        fail_at(site, "scalars, ascending tables and the output cannot be copied");
    Names names = names_in(arena, site->directive->words[1]);
    if (names.count != original->rank)
        fail_at(site, "it needs %d variables, not %d", original->rank, names.count);

    Stage shape = {0};
    for (int d = 0; d < names.count; d++) {
        check_new_name(site, names.items[d]);
        for (int earlier = 0; earlier < d; earlier++)
            if (!strcmp(names.items[earlier], names.items[d]))
                fail_at(site, "'%s' is named twice", names.items[d]);
        shape.variables[d] = variable_new(arena, VARIABLE_PURE, names.items[d], COORDINATES);
    }
    check_new_name(site, site->directive->words[0]);
    Stage *copy = stage_new(arena, site->directive->words[0], original->rank, shape.variables,
                            stage_load(arena, &shape, original));
    for (int i = 0; i < algorithm->stages.count; i++) {
        Stage *reader = algorithm->stages.items[i];
        if (reader != original->stage)
            reader->body = expr_rewrite(arena, reader->body, redirect,
                                        &(Redirection){site, original, copy->buffer});
    }
    insert_stage(site, copy, position_of(algorithm, original->stage) + 1);
}

void insert_before(const Site *site, Stage *stage) {
    insert_stage(site, stage, position_of(site->algorithm, site->stage));
}

void apply_work(const Site *site) {
    Stage *stage = site->stage;
    if (stage->scan)
        fail_at(site, "a scan reads its own values; use hbc_stage_copy");
    check_new_name(site, site->directive->words[0]);
    Stage *worker = stage_new(site->arena, site->directive->words[0], stage->buffer->rank,
                              stage->variables, stage->body);
    insert_before(site, worker);
    stage->body = stage_load(site->arena, stage, worker->buffer);
}

static void adopt_loops(Arena *arena, Loops *adopter, Loops orphans) {
    Loops before = *adopter;
    for (int i = 0; i < orphans.count; i++) {
        bool known = false;
        for (int j = 0; j < before.count; j++)
            known |= before.items[j].variable == orphans.items[i].variable;
        if (!known)
            APPEND(arena, *adopter, orphans.items[i]);
    }
}

static Expr *expand_inlined(Arena *arena, Expr *e, void *context) {
    Mapping *reader = context;
    const Stage *stage = e->buffer ? e->buffer->stage : NULL;
    if (!stage || !stage->mapping->inlined)
        return e;
    adopt_loops(arena, &reader->sums, stage->mapping->sums);
    adopt_loops(arena, &reader->axes, stage->mapping->axes);
    reader->inexact |= stage->mapping->inexact;
    return inlined_load(arena, e);
}

void inline_stages(Arena *arena, Algorithm *algorithm) {
    Stage **stages = algorithm->stages.items;
    for (int i = 0; i < algorithm->stages.count; i++)
        stages[i]->body = expr_rewrite(arena, stages[i]->body, expand_inlined, stages[i]->mapping);
    drop_unread_stages(arena, algorithm);
}

void drop_unread_stages(Arena *arena, Algorithm *algorithm) {
    Stage **stages = algorithm->stages.items;
    int count = algorithm->stages.count, first_kept = count - 1;
    for (int i = count - 2; i >= 0; i--) {
        bool read = false;
        for (int j = first_kept; j < count; j++)
            read = read || expr_reads(arena, stages[j]->body, stages[i]->buffer);
        if (read)
            stages[--first_kept] = stages[i];
    }
    algorithm->stages.items += first_kept;
    algorithm->stages.count = algorithm->stages.capacity = count - first_kept;
}

static int dimension_named(const Site *site, const char *name, size_t length) {
    for (int d = 0; d < site->stage->buffer->rank; d++) {
        const char *candidate = site->stage->variables[d]->name;
        if (strlen(candidate) == length && !strncmp(candidate, name, length))
            return d;
    }
    fail_at(site, "the stage has no variable '%.*s'", (int)length, name);
}

static int64_t parse_factor(const Site *site, const char **text, char sign, int64_t absent) {
    enum { LARGEST = 1 << 16 };
    if (**text != sign)
        return absent;
    char *end;
    int64_t factor = strtol(*text + 1, &end, 10);
    if (factor < 1 || factor > LARGEST)
        fail_at(site, "a number from 1 to %d must follow '%c'", LARGEST, sign);
    *text = end;
    return factor;
}

/* term = variable ["/" number] ["%" number] */
static LayoutLevel parse_term(const Site *site, const char *text) {
    size_t length = strcspn(text, "/%");
    LayoutLevel term = {.dimension = dimension_named(site, text, length)};
    text += length;
    term.divisor = parse_factor(site, &text, '/', 1);
    term.modulus = parse_factor(site, &text, '%', 0);
    if (*text)
        fail_at(site, "'%s' is not part of a layout such as \"y/4, x, y%%4\"", text);
    return term;
}

/* Like the digits of a number, the terms of a variable must pick up where the last left off. */
static bool covers_once(Layout layout, int dimension) {
    int64_t divisor = 1;
    int remaining = 0;
    for (int i = 0; i < layout.count; i++)
        remaining += layout.items[i].dimension == dimension;
    for (int i = layout.count - 1; i >= 0; i--) {
        LayoutLevel term = layout.items[i];
        if (term.dimension != dimension)
            continue;
        if (term.divisor != divisor || (term.modulus == 0) != (--remaining == 0))
            return false;
        divisor *= term.modulus;
    }
    return divisor == 0;
}

void apply_pack(const Site *site) {
    Buffer *buffer = site->stage->buffer;
    if (buffer->external)
        fail_at(site, "the caller chooses the output's layout; see hbc_stage_work");
    Names terms = names_in(site->arena, site->directive->words[0]);
    Layout layout = {0};
    for (int i = 0; i < terms.count; i++)
        APPEND(site->arena, layout, parse_term(site, terms.items[i]));
    for (int d = 0; d < buffer->rank; d++) {
        const char *name = site->stage->variables[d]->name;
        if (!covers_once(layout, d))
            fail_at(site,
                    "the layout must hold all of '%s' once: as %s, or as %s/4 and later %s%%4",
                    name, name, name, name);
    }
    buffer->layout = layout;
}
