/* Fills all the registers of a load together, and so finds transpositions of any shape.
 *
 * The search runs backwards from the registers that are wanted. Any two registers are the low and
 * the high interleaving of two others, which hold their even and their odd pieces:
 *
 *   wanted   a0 b0 a1 b1   and   a2 b2 a3 b3
 *   sources  a0 a1 a2 a3   and   b0 b1 b2 b3
 *
 * Here the sources are plain loads. If they are not, they are paired and taken apart in turn, for
 * up to four levels. A register's partner is the nearest one that could share its loads. If the
 * search fails, fetch.c fills each register alone. */
#include "vector/fetch.h"

#include <stdlib.h>

enum { MOST_LEVELS = 4 }; /* enough to take a block apart into bytes */

typedef struct {
    Wanted *low, *high; /* `high` may be NULL */
    int piece;
} Pair;

/* The widest pieces that each come from one place. */
static int piece_size(const Wanted *wanted) {
    int piece = BLOCK / 2;
    for (int i = 0; i < wanted->size; i += piece)
        while (reach_of(wanted->bytes + i, piece) > BLOCK)
            piece /= 2;
    return piece;
}

/* How far `b` lies from `a`, if at each byte they have the same base; else 0. */
static int64_t distance(const Wanted *a, const Wanted *b) {
    int64_t found = 0;
    for (int i = 0; i < a->size; i++) {
        if (a->bytes[i].base == UNUSED || b->bytes[i].base == UNUSED)
            continue;
        if (a->bytes[i].base != b->bytes[i].base)
            return 0;
        if (!found)
            found = llabs(b->bytes[i].offset - a->bytes[i].offset);
    }
    return found;
}

/* Whether one load could end up serving the first pieces of both. */
static bool could_share_loads(const Wanted *a, const Wanted *b, int piece, int64_t apart) {
    Address both[BLOCK];
    for (int i = 0; i < piece; i++) {
        both[i] = a->bytes[i];
        both[piece + i] = b->bytes[i];
    }
    return reach_of(both, 2 * piece) <= BLOCK || (apart % BLOCK == 0 && apart < a->size);
}

/* Takes the nearest partner out of `others`. */
static Pair pair_off(Wanted *low, Wanted **others, int count) {
    Pair pair = {.low = low, .piece = piece_size(low)};
    int chosen = -1;
    int64_t nearest = INT64_MAX;
    for (int i = 0; i < count; i++) {
        int64_t apart = others[i] ? distance(low, others[i]) : 0;
        if (apart > 0 && apart < nearest && could_share_loads(low, others[i], pair.piece, apart))
            chosen = i, nearest = apart;
    }
    if (chosen >= 0) {
        pair.high = others[chosen];
        others[chosen] = NULL;
    }
    return pair;
}

/* Where a byte of the low or high interleaving comes from, in the even register then the odd. */
static int source_of(int byte, bool high, int piece, int size) {
    int within = byte % BLOCK, turn = within / piece;
    return turn % 2 * size + byte - within + high * BLOCK / 2 + turn / 2 * piece + within % piece;
}

static void take_apart(Pair pair, Wanted *sources) {
    int size = pair.low->size;
    sources[0].size = sources[1].size = size;
    for (int byte = 0; byte < size; byte++) {
        int low = source_of(byte, false, pair.piece, size),
            high = source_of(byte, true, pair.piece, size);
        sources[low / size].bytes[low % size] = pair.low->bytes[byte];
        sources[high / size].bytes[high % size] =
            pair.high ? pair.high->bytes[byte] : (Address){UNUSED, 0};
    }
}

static Value *interleave(Machine *machine, const Wanted *sources, bool high, int piece) {
    int from[WIDEST_VECTOR];
    for (int byte = 0; byte < sources->size; byte++)
        from[byte] = source_of(byte, high, piece, sources->size);
    return value_shuffle(machine, sources[0].value, sources[1].value, from, sources->size);
}

typedef LIST(Pair) Pairs;

static Pairs pair_all(Arena *arena, Wanted *registers, int count) {
    Wanted **waiting = NEW_ARRAY(arena, Wanted *, count);
    for (int i = 0; i < count; i++)
        waiting[i] = registers[i].value ? NULL : &registers[i];
    Pairs pairs = {0};
    for (int i = 0; i < count; i++)
        if (waiting[i])
            APPEND(arena, pairs, pair_off(waiting[i], waiting + i + 1, count - i - 1));
    return pairs;
}

/* Whether each block of `other` lies so many blocks after the same one of `first`. */
static bool follows(const Wanted *first, const Wanted *other, int blocks) {
    bool does = true;
    for (int i = 0; does && i < first->size; i++) {
        Address start = first->bytes[i - i % BLOCK];
        does = start.base != UNUSED && other->bytes[i].base == start.base &&
               other->bytes[i].offset == start.offset + blocks * BLOCK + i % BLOCK;
    }
    return does;
}

/* The even blocks of `a` and then those of `b`, or else the odd ones. */
static Value *alternate_blocks(Machine *machine, Value *a, Value *b, bool odd) {
    int from[WIDEST_VECTOR];
    for (int i = 0; i < WIDEST_VECTOR; i++)
        from[i] = (i / BLOCK * 2 + odd) * BLOCK + i % BLOCK;
    return value_shuffle(machine, a, b, from, WIDEST_VECTOR);
}

/* Finds four registers that are four whole loads with their blocks transposed, starting from
 * `first`. That takes 8 shuffles, where joining the blocks would take 12, and 16 loads. */
static void transpose_blocks(Access *access, const Wanted *first, Wanted *registers, int count) {
    enum { BLOCKS = WIDEST_VECTOR / BLOCK };
    for (int i = 0; i + 1 < BLOCKS; i++) /* neighbours that lie close can share a load anyway */
        if (reach_of(first->bytes + i * BLOCK, 2 * BLOCK) <= WIDEST_VECTOR)
            return;
    Wanted *group[BLOCKS] = {0};
    for (int i = 0; i < BLOCKS; i++) {
        for (int j = 0; !group[i] && j < count; j++)
            group[i] = follows(first, &registers[j], i) ? &registers[j] : NULL;
        if (!group[i])
            return;
    }
    Value *values[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        values[i] = access_load(access, first->bytes[i * BLOCK], shape_of_bytes(WIDEST_VECTOR));
    for (int round = 0; round < 2; round++) {
        Value *before[] = {values[0], values[1], values[2], values[3]};
        for (int i = 0; i < BLOCKS; i++)
            values[i] = alternate_blocks(access->tiler->machine, before[i % 2 * 2],
                                         before[i % 2 * 2 + 1], i / 2);
    }
    for (int i = 0; i < BLOCKS; i++)
        group[i]->value = values[i];
}

/* Returns whether every register got a value. */
static bool fetch_level(Access *access, Wanted *registers, int count, int level) {
    Machine *machine = access->tiler->machine;
    bool done = true;
    for (int i = 0; i < count; i++) {
        if (!registers[i].value && level > 0 && registers->size == WIDEST_VECTOR)
            transpose_blocks(access, &registers[i], registers, count);
        if (!registers[i].value)
            registers[i].value = fetch_directly(access, &registers[i]);
        done &= registers[i].value != NULL;
    }
    if (done || level == MOST_LEVELS || registers->size < BLOCK)
        return done;
    Pairs pairs = pair_all(machine->arena, registers, count);
    Wanted *sources = NEW_ARRAY(machine->arena, Wanted, 2 * pairs.count);
    bool any_partner = false;
    for (int i = 0; i < pairs.count; i++) {
        take_apart(pairs.items[i], sources + 2 * i);
        any_partner |= pairs.items[i].high != NULL;
    }
    if ((level == 0 && !any_partner) || !fetch_level(access, sources, 2 * pairs.count, level + 1))
        return false;
    for (int i = 0; i < pairs.count; i++) {
        Pair pair = pairs.items[i];
        pair.low->value = interleave(machine, sources + 2 * i, false, pair.piece);
        if (pair.high)
            pair.high->value = interleave(machine, sources + 2 * i, true, pair.piece);
    }
    return true;
}

/* Sets the value of each register. */
static void fetch_together(Access *access, Wanted *registers, int count) {
    fetch_level(access, registers, count, 0);
    for (int i = 0; i < count; i++)
        if (!registers[i].value)
            registers[i].value = fetch_slowly(access, &registers[i]);
}

Value **fetch(Access *access, int point_count, int lanes) {
    Tiler *tiler = access->tiler;
    Arena *arena = tiler->machine->arena;
    hbc_type type = access->buffer->type;
    int size = hbc_type_size(type), count = point_count / lanes;
    Wanted *registers = NEW_ARRAY(arena, Wanted, count);
    for (int i = 0; i < count; i++) {
        const Address *addresses = access->addresses + i * lanes;
        registers[i].size = lanes * size;
        for (int byte = 0; byte < lanes * size; byte++)
            registers[i].bytes[byte] =
                (Address){addresses[byte / size].base, addresses[byte / size].offset + byte % size};
    }
    fetch_together(access, registers, count);
    Value **values = NEW_ARRAY(arena, Value *, count);
    for (int i = 0; i < count; i++)
        values[i] = value_as(tiler->machine, registers[i].value, type);
    return values;
}
