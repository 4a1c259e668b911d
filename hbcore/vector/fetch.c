/* Fills one register, given the address that each of its bytes comes from. The ways are tried from
 * the cheapest. With a letter for each element, and a b c d e f g h side by side in memory:
 *
 *   a b c d   a plain load
 *   a b a b   a narrower load, broadcast
 *   b a d c   one load, or one for each piece, and a cheap shuffle
 *   a c e g   a load of each of a few windows, shuffled into one another
 *
 * What is left is gathered in ever smaller pieces. A shuffle is cheap if it moves whole words, or
 * keeps each byte within its block of 16. fetch_directly stops after the third way, so that
 * transpose.c can look for loads that several registers share. */
#include "vector/fetch.h"

enum { MOST_WINDOWS = 4 };

Address first_used(const Address *bytes, int count) {
    for (int i = 0; i < count; i++)
        if (bytes[i].base != UNUSED)
            return bytes[i];
    return (Address){UNUSED, 0};
}

/* The lowest of the addresses that share the first one's base. */
static Address lowest_used(const Address *bytes, int count) {
    Address lowest = first_used(bytes, count);
    for (int i = 0; i < count; i++)
        if (bytes[i].base == lowest.base && bytes[i].offset < lowest.offset)
            lowest = bytes[i];
    return lowest;
}

int64_t reach_of(const Address *bytes, int count) {
    Address lowest = lowest_used(bytes, count);
    int64_t reach = 0;
    for (int i = 0; i < count; i++) {
        if (bytes[i].base == UNUSED)
            continue;
        if (bytes[i].base != lowest.base)
            return INT64_MAX;
        if (bytes[i].offset - lowest.offset >= reach)
            reach = bytes[i].offset - lowest.offset + 1;
    }
    return reach;
}

/* Loads `size` bytes that include the lowest address. Scratch memory is padded, so a load may run
 * on past it; in the caller's arrays, loads stay between bytes that the tile really reads. */
static Value *load_window(Access *access, Address *start, int size) {
    const Base *base = access->bases.items[start->base];
    if (access->buffer->external && start->offset + size > base->high)
        start->offset = base->high - size;
    return start->offset < base->low ? NULL : access_load(access, *start, shape_of_bytes(size));
}

/* Loads bytes that lie within one window as wide as they are, and notes where each lands. */
static Value *load_covering(Access *access, const Address *bytes, int count, int *from,
                            int position) {
    Address start = lowest_used(bytes, count);
    Value *window = NULL;
    if (start.base == UNUSED)
        window = value_zero(access->tiler->machine, shape_of_bytes(count));
    else if (reach_of(bytes, count) <= count)
        window = load_window(access, &start, count);
    for (int i = 0; window && i < count; i++)
        from[position + i] =
            bytes[i].base == UNUSED ? UNUSED : position + (int)(bytes[i].offset - start.offset);
    return window;
}

/* How far a register is from being a plain load. */
typedef enum { MOVES_NOTHING, MOVES_CHEAPLY, MOVES_ANYHOW } Movement;

static Movement movement_of(const int *from, int size) {
    bool still = true, within_blocks = true, whole_words = true;
    for (int i = 0; i < size; i++) {
        if (from[i] == UNUSED)
            continue;
        still &= from[i] == i;
        within_blocks &= from[i] / BLOCK == i / BLOCK;
        whole_words &= from[i] % 4 == i % 4 && (i % 4 == 0 || from[i - 1] == from[i] - 1);
    }
    if (still)
        return MOVES_NOTHING;
    return within_blocks || whole_words ? MOVES_CHEAPLY : MOVES_ANYHOW;
}

/* Lays the upper half over the lower. False if they disagree. */
static bool fold(Wanted *wanted) {
    int half = wanted->size / 2;
    Wanted folded = {.size = half};
    for (int i = 0; i < half; i++) {
        Address low = wanted->bytes[i], high = wanted->bytes[half + i];
        if (low.base != UNUSED && high.base != UNUSED &&
            (low.base != high.base || low.offset != high.offset))
            return false;
        folded.bytes[i] = low.base == UNUSED ? high : low;
    }
    *wanted = folded;
    return true;
}

static Value *fetch_repeating(Access *access, const Wanted *wanted) {
    Wanted period = *wanted;
    while (period.size > hbc_type_size(access->buffer->type) && fold(&period)) {
    }
    if (period.size == wanted->size)
        return NULL;
    Value *once = fetch_directly(access, &period);
    return value_repeat(access->tiler->machine, once ? once : fetch_slowly(access, &period),
                        wanted->size / period.size);
}

/* Each piece of the register comes from one window. */
static Value *fetch_by_pieces(Access *access, const Wanted *wanted, int piece, Movement most) {
    Value *parts[WIDEST_VECTOR];
    int from[WIDEST_VECTOR] = {0};
    for (int i = 0; i < wanted->size; i += piece) {
        parts[i / piece] = load_covering(access, wanted->bytes + i, piece, from, i);
        if (!parts[i / piece])
            return NULL;
    }
    if (movement_of(from, wanted->size) > most)
        return NULL;
    Value *joined = value_join(access->tiler->machine, parts, wanted->size / piece);
    return value_shuffle(access->tiler->machine, joined, joined, from, wanted->size);
}

/* If scratch memory has to be shuffled anyway, it is loaded in whole blocks. Such a load may serve
 * several shuffles, and can take its bytes from a store that is still on its way. */
static Value *fetch_aligned(Access *access, const Wanted *wanted) {
    Address start = lowest_used(wanted->bytes, wanted->size);
    if (access->buffer->external || wanted->size < BLOCK ||
        access->bases.items[start.base]->memory || access_alignment(access, start.base) < BLOCK)
        return NULL;
    int64_t skipped = floor_mod(start.offset, BLOCK);
    if (reach_of(wanted->bytes, wanted->size) > wanted->size - skipped)
        return NULL;
    start.offset -= skipped;
    int from[WIDEST_VECTOR] = {0};
    for (int i = 0; i < wanted->size; i++)
        from[i] = wanted->bytes[i].base == UNUSED ? UNUSED
                                                  : (int)(wanted->bytes[i].offset - start.offset);
    if (movement_of(from, wanted->size) > MOVES_CHEAPLY)
        return NULL;
    Value *window = access_load(access, start, shape_of_bytes(wanted->size));
    return value_shuffle(access->tiler->machine, window, window, from, wanted->size);
}

Value *fetch_directly(Access *access, const Wanted *wanted) {
    Value *value = fetch_by_pieces(access, wanted, wanted->size, MOVES_NOTHING);
    if (!value)
        value = fetch_repeating(access, wanted);
    if (!value)
        value = fetch_aligned(access, wanted);
    for (int piece = wanted->size; !value && (piece >= BLOCK || piece == wanted->size); piece /= 2)
        value = fetch_by_pieces(access, wanted, piece, MOVES_CHEAPLY);
    return value;
}

/* Shuffles in one whole window after another, as for a small stride. */
static Value *fetch_by_windows(Access *access, Wanted missing) {
    Value *value = NULL;
    bool present[WIDEST_VECTOR] = {0};
    for (int windows = 0;; windows++) {
        Address start = lowest_used(missing.bytes, missing.size);
        if (start.base == UNUSED)
            return value;
        Value *window = windows < MOST_WINDOWS ? load_window(access, &start, missing.size) : NULL;
        if (!window)
            return NULL;
        int from[WIDEST_VECTOR];
        for (int i = 0; i < missing.size; i++) {
            Address *byte = &missing.bytes[i];
            from[i] = present[i] ? missing.size + i : UNUSED;
            if (byte->base == start.base && byte->offset < start.offset + missing.size) {
                from[i] = (int)(byte->offset - start.offset);
                present[i] = true;
                byte->base = UNUSED;
            }
        }
        value = value_shuffle(access->tiler->machine, window, value ? value : window, from,
                              missing.size);
    }
}

Value *fetch_slowly(Access *access, const Wanted *wanted) {
    Value *value = NULL;
    int piece = wanted->size;
    for (; !value && piece * MOST_WINDOWS >= wanted->size && piece > 0; piece /= 2)
        value = fetch_by_pieces(access, wanted, piece, MOVES_NOTHING);
    if (!value && wanted->size >= BLOCK)
        value = fetch_by_windows(access, *wanted);
    for (; !value; piece /= 2)
        value = fetch_by_pieces(access, wanted, piece, MOVES_NOTHING);
    return value;
}
