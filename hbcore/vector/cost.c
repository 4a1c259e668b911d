/* Roughly what values cost to work out, for choosing between two ways of making the same ones. */
#include "vector/value.h"

/* In half instructions. */
enum { LOAD = 1, OPERATION = 2, ACROSS_BLOCKS = 3, STEPS_OF_A_SUM = 8 };

typedef struct {
    bool uses[2];
    bool in_place, in_blocks, interleaves;
} Pattern;

static Pattern pattern_of(const int *from, int bytes, int element, bool has_one_source) {
    Pattern pattern = {.in_place = true, .in_blocks = true};
    bool is_half[2] = {true, true};
    for (int i = 0; i < bytes; i++) {
        if (from[i] == UNUSED)
            continue;
        int turn = i % BLOCK / element;
        int low = turn % 2 * bytes + i / BLOCK * BLOCK + turn / 2 * element + i % element;
        pattern.uses[!has_one_source && from[i] >= bytes] = true;
        pattern.in_place &= from[i] % bytes == i;
        pattern.in_blocks &= from[i] % bytes / BLOCK == i / BLOCK;
        is_half[0] &= from[i] == low;
        is_half[1] &= from[i] == low + BLOCK / 2;
    }
    pattern.interleaves = is_half[0] || is_half[1];
    return pattern;
}

static bool moves_whole_blocks(const int *from, int bytes) {
    for (int i = 0; i < bytes; i++)
        if (from[i] != UNUSED &&
            (from[i] % BLOCK != i % BLOCK || (i % BLOCK > 0 && from[i] != from[i - 1] + 1)))
            return false;
    return true;
}

int shuffle_cost(Target target, Value *a, Value *b, const int *from, int bytes, int element) {
    if (bytes != shape_bytes(a->shape))
        return OPERATION;
    Pattern pattern = pattern_of(from, bytes, element, a == b);
    bool has_two = pattern.uses[0] && pattern.uses[1];
    if (pattern.in_place || pattern.interleaves || (pattern.in_blocks && !has_two))
        return OPERATION;
    if (moves_whole_blocks(from, bytes) || (element >= 4 && !has_two) ||
        (element >= 2 && target.features & HBC_CPU_AVX512))
        return ACROSS_BLOCKS;
    if (pattern.in_blocks || element >= 4) /* each source is shuffled, and they are blended */
        return 2 * (pattern.in_blocks ? OPERATION : ACROSS_BLOCKS) + OPERATION;
    return (has_two ? 2 : 1) * (ACROSS_BLOCKS + 3 * OPERATION) * bytes / (2 * BLOCK);
}

/* What reads only tables is mostly worked out before the loops. */
static int64_t add_costs(Arena *arena, Value *value, Table *seen) {
    if (!value->pinned || (!value->is_tied && value->free.count == 0) ||
        table_cell_for(arena, seen, value)->number++)
        return 0;
    bool is_load = true;
    int64_t cost = 0;
    for (int i = 0; i < value->count; i++) {
        cost += add_costs(arena, value->operands[i], seen);
        is_load &= !value->operands[i]->pinned;
    }
    int own = value->is_brief ? 0 : value->cost ? value->cost : is_load ? LOAD : OPERATION;
    bool is_repeated = value->steps || set_has_kind(value->free, VARIABLE_SUM);
    return cost + own * (is_repeated ? STEPS_OF_A_SUM : 1);
}

static int64_t cost_of(Arena *arena, Value *const *values, int count) {
    Table seen = {0};
    int64_t cost = 0;
    for (int i = 0; i < count; i++)
        cost += add_costs(arena, values[i], &seen);
    return cost;
}

Value **cheaper_values(Machine *machine, Value **usual, Value **other, int count) {
    return other && cost_of(machine->arena, other, count) < cost_of(machine->arena, usual, count)
               ? other
               : usual;
}
