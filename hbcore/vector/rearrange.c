/* Deals the bytes of some registers out among others, as when planes are interleaved.
 *
 * The plain way shuffles each source into each result in turn. That is best where one instruction
 * can take any lanes from two registers, but few can move bytes between blocks of 16. So the other
 * way first makes each block of the results in the place where its sources have it, and then moves
 * whole blocks. For three planes of bytes, one block of each gives three:
 *
 *   r0 g0 b0 r1 ... r5    g5 b5 r6 ... g10    b10 r11 ... b15
 *
 * No two reds have the same place in those, so one shuffle of the reds serves all three, and the
 * same for green and blue. Blends do the rest. */
#include "vector/rearrange.h"

typedef struct {
    Machine *machine;
    int bytes; /* of every register */
} Dealer;

static void add_new(Arena *arena, Values *values, Value *value) {
    for (int i = 0; i < values->count; i++)
        if (values->items[i] == value)
            return;
    if (value)
        APPEND(arena, *values, value);
}

static Values sources_of(const Dealer *dealer, const Deal *deals, int count) {
    Values sources = {0};
    for (int i = 0; i < count; i++)
        for (int byte = 0; byte < dealer->bytes; byte++)
            add_new(dealer->machine->arena, &sources, deals[i].bytes[byte].source);
    return sources;
}

/* Shuffles in one source after another. */
static Value *in_turn(const Dealer *dealer, const Deal *deal) {
    Values sources = sources_of(dealer, deal, 1);
    if (sources.count == 0)
        return value_zero(dealer->machine, shape_of_bytes(dealer->bytes));
    Value *value = sources.items[0];
    int from[WIDEST_VECTOR];
    for (int byte = 0; byte < dealer->bytes; byte++)
        from[byte] = deal->bytes[byte].source == value ? deal->bytes[byte].byte : UNUSED;
    for (int i = sources.count > 1; i < sources.count; i++) {
        for (int byte = 0; i > 0 && byte < dealer->bytes; byte++)
            if (deal->bytes[byte].source == sources.items[i])
                from[byte] = dealer->bytes + deal->bytes[byte].byte;
        value = value_shuffle(dealer->machine, value, sources.items[i], from, dealer->bytes);
        for (int byte = 0; byte < dealer->bytes; byte++)
            from[byte] = from[byte] == UNUSED ? UNUSED : byte;
    }
    return value;
}

static Value **each_in_turn(const Dealer *dealer, const Deal *deals, int count) {
    Value **values = NEW_ARRAY(dealer->machine->arena, Value *, count);
    for (int i = 0; i < count; i++)
        values[i] = in_turn(dealer, &deals[i]);
    return values;
}

/* Adds what the deal takes of a source to a shuffle, unless that wants a place for another byte. */
static bool join_shuffle(const Dealer *dealer, Deal *shuffle, const Deal *deal, Value *source) {
    Deal joined = *shuffle;
    for (int byte = 0; byte < dealer->bytes; byte++) {
        if (deal->bytes[byte].source != source)
            continue;
        if (joined.bytes[byte].source && joined.bytes[byte].byte != deal->bytes[byte].byte)
            return false;
        joined.bytes[byte] = deal->bytes[byte];
    }
    *shuffle = joined;
    return true;
}

/* Puts a source's bytes in their places with as few shuffles as will do, and deals from those. */
static void shuffle_into_place(const Dealer *dealer, Deal *deals, int count, Value *source) {
    for (int first = 0, end; first < count; first = end) {
        Deal shuffle = {0};
        for (end = first; end < count && join_shuffle(dealer, &shuffle, &deals[end], source);)
            end++;
        Value *placed = in_turn(dealer, &shuffle);
        for (int i = first; i < end; i++)
            for (int byte = 0; byte < dealer->bytes; byte++)
                if (deals[i].bytes[byte].source == source)
                    deals[i].bytes[byte] = (Origin){placed, byte};
    }
}

static Value **by_blends(const Dealer *dealer, const Deal *deals, int count) {
    Deal *blends = arena_copy(dealer->machine->arena, deals, count * sizeof *deals);
    Values sources = sources_of(dealer, deals, count);
    for (int i = 0; i < sources.count; i++)
        shuffle_into_place(dealer, blends, count, sources.items[i]);
    return each_in_turn(dealer, blends, count);
}

static bool is_from(Origin origin, Value *const *two_sources) {
    return origin.source == two_sources[0] || origin.source == two_sources[1];
}

/* Gathers into one register what two results take of two sources, if that fits, block by block. */
static void merge_sources(const Dealer *dealer, Deal *two_deals, Value *const *two_sources) {
    Deal merged = {0}, later[] = {two_deals[0], two_deals[1]};
    int filled[WIDEST_VECTOR / BLOCK] = {0};
    for (int i = 0; i < 2 * dealer->bytes; i++) {
        int block = i % dealer->bytes / BLOCK;
        Origin *origin = &later[i / dealer->bytes].bytes[i % dealer->bytes];
        if (!is_from(*origin, two_sources))
            continue;
        if (filled[block] == BLOCK)
            return;
        int place = block * BLOCK + filled[block]++;
        merged.bytes[place] = *origin;
        origin->byte = place;
    }
    Value *value = in_turn(dealer, &merged);
    for (int i = 0; i < 2; i++)
        for (int byte = 0; byte < dealer->bytes; byte++)
            if (is_from(later[i].bytes[byte], two_sources))
                two_deals[i].bytes[byte] = (Origin){value, later[i].bytes[byte].byte};
}

/* Four planes are interleaved two by two. */
static Value **by_pairs(const Dealer *dealer, const Deal *deals, int count) {
    Deal *later = arena_copy(dealer->machine->arena, deals, count * sizeof *deals);
    for (int i = 0; i + 1 < count; i += 2) {
        Values sources = sources_of(dealer, deals + i, 2);
        for (int j = 0; sources.count > 2 && j + 1 < sources.count; j += 2)
            merge_sources(dealer, later + i, sources.items + j);
    }
    return each_in_turn(dealer, later, count);
}

/* The block of their sources that these bytes all come from; UNUSED if there is not just one. */
static int home_of(const Origin *block) {
    int home = UNUSED;
    for (int i = 0; i < BLOCK; i++) {
        if (block[i].source && home != UNUSED && block[i].byte / BLOCK != home)
            return UNUSED;
        home = block[i].source ? block[i].byte / BLOCK : home;
    }
    return home;
}

static Value **cheapest_of_all(const Dealer *dealer, const Deal *deals, int count) {
    Value **values = each_in_turn(dealer, deals, count);
    values = cheaper_values(dealer->machine, values, by_blends(dealer, deals, count), count);
    return cheaper_values(dealer->machine, values, by_pairs(dealer, deals, count), count);
}

/* NULL unless each block of the results comes from one block of its sources. */
static Value **by_blocks(const Dealer *dealer, const Deal *deals, int count) {
    Arena *arena = dealer->machine->arena;
    int blocks = dealer->bytes / BLOCK, made_at[WIDEST_VECTOR / BLOCK] = {0};
    int all_blocks = count * blocks, draft_count = 0;
    Deal *drafts = NEW_ARRAY(arena, Deal, all_blocks), *moves = NEW_ARRAY(arena, Deal, count);
    int *draft_of = NEW_ARRAY(arena, int, all_blocks);
    for (int i = 0; i < all_blocks; i++) {
        const Origin *block = deals[i / blocks].bytes + i % blocks * BLOCK;
        int home = home_of(block);
        if (home == UNUSED)
            return NULL;
        draft_of[i] = made_at[home]++;
        draft_count += draft_of[i] == draft_count;
        for (int byte = 0; byte < BLOCK; byte++) {
            drafts[draft_of[i]].bytes[home * BLOCK + byte] = block[byte];
            moves[i / blocks].bytes[i % blocks * BLOCK + byte].byte = home * BLOCK + byte;
        }
    }
    Value **made = cheapest_of_all(dealer, drafts, draft_count);
    for (int i = 0; i < count * dealer->bytes; i++)
        moves[i / dealer->bytes].bytes[i % dealer->bytes].source = made[draft_of[i / BLOCK]];
    return each_in_turn(dealer, moves, count);
}

/* A source that is itself a shuffle within blocks need never be made. */
static void skip_shuffles(const Dealer *dealer, Deal *deal) {
    for (Origin *origin = deal->bytes; origin < deal->bytes + dealer->bytes; origin++) {
        const Reordering *reordering = origin->source ? origin->source->reordering : NULL;
        if (reordering)
            *origin = (Origin){reordering->source, reordering->from[origin->byte]};
    }
}

Value **rearrange(Machine *machine, Deal *deals, int count, int bytes) {
    Dealer dealer = {machine, bytes};
    for (int i = 0; i < count; i++)
        skip_shuffles(&dealer, &deals[i]);
    return cheaper_values(machine, each_in_turn(&dealer, deals, count),
                          by_blocks(&dealer, deals, count), count);
}
