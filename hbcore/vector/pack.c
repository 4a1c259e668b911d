/* Packs, which narrow the lanes of two registers into one.
 *
 * They work within blocks of 16 bytes, so a wider register gets its lanes out of order, and a
 * shuffle has to follow. The operands may instead be worked out in an order that suits the pack, or
 * that suits their own loads. Each such order is tried, and the cheapest is kept. */
#include "vector/tile.h"

#include <assert.h>

static bool is_pack(Expr *e) {
    return e->instruction && e->instruction->form == LANES_PACK;
}

/* Packs leave their lanes out of order; `order` gets the point that each lane holds. Several
 * packs in a row are then put right by one shuffle. */
static Value **generate_packed(Tiler *tiler, Expr *e, Points points, int lanes, int *order) {
    if (!is_pack(e)) {
        for (int lane = 0; lane < lanes; lane++)
            order[lane] = lane;
        return generate(tiler, e, points, lanes);
    }
    assert(lanes > 1);
    int half = lanes / 2, per_block = BLOCK / hbc_type_size(e->operands[0]->type);
    int inner_order[WIDEST_VECTOR] = {0};
    Value **halves = generate_packed(tiler, e->operands[0], points, half, inner_order);
    for (int lane = 0; lane < lanes; lane++) {
        int turn = lane / per_block;
        order[lane] = turn % 2 * half + inner_order[turn / 2 * per_block + lane % per_block];
    }
    Machine *machine = tiler->machine;
    Value **values = NEW_ARRAY(machine->arena, Value *, points.count / lanes);
    for (int i = 0; i < points.count / lanes; i++)
        values[i] = value_intern(
            machine, instruction_call(machine, e->instruction, lanes, halves + 2 * i, NULL));
    return values;
}

/* The operands get the points of each register in the order of `asked`, which holds lanes. */
static Value **pack_in_order(Tiler *tiler, Expr *e, Points points, int lanes, const int *asked) {
    int size = hbc_type_size(e->type), order[WIDEST_VECTOR] = {0}, from[WIDEST_VECTOR];
    Value **values = generate_packed(tiler, e, points, lanes, order);
    for (int byte = 0; byte < lanes * size; byte++)
        from[asked[order[byte / size]] * size + byte % size] = byte;
    for (int i = 0; i < points.count / lanes; i++) {
        Value *ordered = value_shuffle(tiler->machine, values[i], values[i], from, lanes * size);
        values[i] = value_as(tiler->machine, ordered, e->type);
    }
    return values;
}

/* Ways to share out the lanes of each block among the registers that are packed into it. */
typedef enum {
    AS_THEY_LAND,   /* so that no shuffle follows */
    BACK_AND_FORTH, /* every second register backwards, as suits a symmetric matrix */
    BY_PARITY,      /* even lanes and then odd ones, as suits an index that is halved */
    SHARING_COUNT,
} Sharing;

/* Which lane of a block of `count` is put at this place. Each register fills `run` places. */
static int lane_at(Sharing sharing, int place, int run, int count) {
    if (sharing == BY_PARITY)
        return place % (count / 2) * 2 + place / (count / 2);
    return sharing == BACK_AND_FORTH && place / run % 2 ? place ^ (run - 1) : place;
}

static Value **pack_shared(Tiler *tiler, Expr *e, Points points, int lanes, Sharing sharing) {
    Expr *source = e;
    while (is_pack(source))
        source = source->operands[0];
    int count = BLOCK / hbc_type_size(e->type), run = BLOCK / hbc_type_size(source->type);
    int asked[WIDEST_VECTOR] = {0}, per_register = lanes / count * run;
    for (int lane = 0; lane < lanes; lane++) {
        int block = lane / count, place = lane % count;
        asked[place / run * per_register + block * run + place % run] =
            block * count + lane_at(sharing, place, run, count);
    }
    Points shared = points_new(tiler, points.count);
    for (int i = 0; i < points.count; i++)
        shared.items[i] = points.items[i - i % lanes + asked[i % lanes]];
    return pack_in_order(tiler, e, shared, lanes, asked);
}

Value **generate_pack(Tiler *tiler, Expr *e, Points points, int lanes) {
    int consecutive[WIDEST_VECTOR] = {0};
    for (int lane = 0; lane < lanes; lane++)
        consecutive[lane] = lane;
    Value **values = pack_in_order(tiler, e, points, lanes, consecutive);
    bool shuffles_bytes = tiler->machine->target.features & HBC_CPU_AVX2; /* SSE2 cannot */
    if (!shuffles_bytes || !takes_any_order(tiler) || padding_in(points) || tiler->in_trial_of_pack)
        return values;
    tiler->in_trial_of_pack = true;
    for (Sharing sharing = 0; sharing < SHARING_COUNT; sharing++)
        values =
            cheaper_values(tiler->machine, values, pack_shared(tiler, e, points, lanes, sharing),
                           points.count / lanes);
    tiler->in_trial_of_pack = false;
    return values;
}
