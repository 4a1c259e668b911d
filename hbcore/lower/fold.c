/* Computes, when compiling, the stages that read only bound inputs. They go into the kernel as they
 * would have been stored: packed, interleaved and split into digits. */
#include "ir/known.h"
#include "lower/program.h"

enum { MOST_FOLDED_ELEMENTS = 1 << 18 };

static Expr *definition_of(const Buffer *buffer) {
    return buffer->definition ? buffer->definition : buffer->stage->body;
}

/* All that any run could need of the stage, unless that is too much. */
static bool find_largest_box(Arena *arena, const Statement *allocation, Box *box) {
    double count = 1;
    for (int d = 0; d < allocation->stage->buffer->rank; d++) {
        Range side = {allocation->box.sides[d].first->range.low,
                      allocation->box.sides[d].last->range.high};
        box->sides[d] =
            (Interval){index_constant(arena, side.low), index_constant(arena, side.high)};
        count *= (double)side.high - (double)side.low + 1;
    }
    return count <= MOST_FOLDED_ELEMENTS;
}

static bool can_fold(const Program *program, const Statement *allocation) {
    bool can = !allocation->ring && !allocation->stage->scan;
    for (int i = 0; can && i < allocation->buffers.count; i++)
        can = is_known(program->arena, definition_of(allocation->buffers.items[i]));
    for (int i = 0; can && i < program->algorithm->stages.count; i++)
        can = program->algorithm->stages.items[i]->mapping->compute.owner != allocation->stage;
    return can;
}

void fold_constants(Program *program) {
    Statements kept = {0};
    const Stage *folded = NULL;
    for (int i = 0; i < program->body.count; i++) {
        Statement *statement = program->body.items[i];
        Box box;
        if (statement->kind == STATEMENT_ALLOCATE &&
            find_largest_box(program->arena, statement, &box) && can_fold(program, statement)) {
            statement->is_folded = true;
            statement->box = box;
            folded = statement->stage;
            text_add(program->arena, &program->explanation, "\nstage %s: computed when compiling\n",
                     folded->buffer->name);
        }
        if (statement->is_folded || statement->stage != folded)
            APPEND(program->arena, kept, statement);
    }
    program->body = kept;
}

static int64_t offset_of(const Buffer *buffer, const int64_t *variables) {
    int64_t offset = 0;
    for (int i = 0; i < buffer->layout.count; i++) {
        LayoutLevel term = buffer->layout.items[i];
        int64_t index =
            floor_div(variables[buffer->stage->variables[term.dimension]->id], term.divisor);
        index = term.modulus ? floor_mod(index, term.modulus)
                             : index - buffer->placements[i].origin->value;
        offset += index * buffer->placements[i].stride->value;
    }
    return offset;
}

static void fill(const Statement *allocation, const Buffer *buffer, int dimension,
                 int64_t *variables, uint8_t *bytes) {
    if (dimension == buffer->rank) {
        scalar_write(buffer->type, bytes, offset_of(buffer, variables),
                     known_value(definition_of(buffer), variables));
        return;
    }
    Interval side = allocation->box.sides[dimension];
    for (int64_t at = side.first->value; at <= side.last->value; at++) {
        variables[buffer->stage->variables[dimension]->id] = at;
        fill(allocation, buffer, dimension + 1, variables, bytes);
    }
}

const uint8_t *folded_bytes(Arena *arena, const Statement *allocation, const Buffer *buffer) {
    uint8_t *bytes = arena_allocate(arena, buffer->bytes->value);
    fill(allocation, buffer, 0, NEW_ARRAY(arena, int64_t, arena->variable_count), bytes);
    return bytes;
}
