/* The states of a lane. Each block of the MCU has a row of them, indexed by the coefficient that a
 * move started at plus its advance:
 *
 *   1 to 64                 the move's value is the coefficient before this one;
 *   65 to 79                the move ran past the block, which is a fault;
 *   ENDS_BLOCK + 1 to 64    as for 1 to 64, and then the block ends;
 *   STALLS + 0 to 64        nothing happened, and the lane waits at this coefficient.
 *
 * A lane that ran past its block waits at coefficient 64. State 0 starts an MCU. */
#include "codecs/jpeg/entropy/parts.h"

typedef struct {
    const hbi_lookups *lookups;
    uint16_t slots[HBI_BLOCK_SIZE]; /* in the order of coding */
    int first_skipped;              /* no coefficient is wanted from here on */
} block_plan;

static void lay_out_record(hbi_record_layout *record, const hbi_scan *scan) {
    record->size = FIRST_COEFFICIENT_SLOT;
    record->plane_count = scan->frame->plane_count;
    for (int p = 0; p < record->plane_count; p++) {
        const hbi_plane *plane = &scan->frame->planes[p];
        hbi_frequencies wanted = scan->wanted[p];
        int row_slots = plane->across * wanted.across;
        record->planes[p] =
            (hbi_record_plane){plane->across, plane->down, wanted, record->size, row_slots};
        record->size += plane->down * wanted.down * row_slots;
    }
}

/* The zigzag goes up the even diagonals, and down the odd ones. */
void hbi_list_zigzag(uint8_t places[HBI_BLOCK_SIZE]) {
    for (int diagonal = 0, k = 0; k < HBI_BLOCK_SIZE; diagonal++)
        for (int i = 0; i <= diagonal; i++) {
            int v = diagonal % 2 ? i : diagonal - i, u = diagonal - v;
            if (v < HBI_BLOCK_SIDE && u < HBI_BLOCK_SIDE)
                places[k++] = v * HBI_BLOCK_SIDE + u;
        }
}

static block_plan plan_block(const hbi_record_plane *plane, int first_slot) {
    block_plan plan = {0};
    hbi_frequencies wanted = plane->wanted;
    uint8_t places[HBI_BLOCK_SIZE];
    hbi_list_zigzag(places);
    for (int k = 0; k < HBI_BLOCK_SIZE; k++) {
        int v = places[k] / HBI_BLOCK_SIDE, u = places[k] % HBI_BLOCK_SIDE;
        bool is_wanted = v < wanted.down && u < wanted.across && u + v < wanted.diagonals;
        plan.slots[k] = is_wanted ? first_slot + v * plane->row_slots + u : SLOT_DISCARDED;
        if (is_wanted)
            plan.first_skipped = k + 1;
    }
    return plan;
}

static bool is_near_end(int coefficient) {
    return coefficient + FURTHEST_MOVE >= HBI_BLOCK_SIZE;
}

/* This is in the machine's `codes`. A lane that ran past its block has none. */
static int index_of_code(int block, int coefficient) {
    return coefficient == HBI_BLOCK_SIZE ? 0 : 1 + 2 * block + (coefficient > 0);
}

/* The state that waits at a coefficient, and stores nothing. */
static hbi_state waiting_at(const hbi_machine *machine, const block_plan *plan, int block,
                            int coefficient) {
    const hbi_lookups *lookups = plan->lookups;
    const hbi_move *lookup = is_near_end(coefficient) ? lookups->single : lookups->ac;
    int bits = AC_BITS;
    if (coefficient == 0)
        lookup = lookups->dc, bits = DC_BITS;
    else if (coefficient == HBI_BLOCK_SIZE)
        lookup = lookups->stalls, bits = 1;
    else if (coefficient >= plan->first_skipped && !is_near_end(coefficient))
        lookup = lookups->skips, bits = SKIP_BITS;
    return (hbi_state){.slot = SLOT_DISCARDED,
                       .shift = 64 - bits,
                       .code = index_of_code(block, coefficient),
                       .lookup = lookup,
                       .place = machine->states + block * STATES_A_BLOCK + coefficient};
}

static void fill_row(hbi_machine *machine, const block_plan *plans, int block) {
    hbi_state *row = machine->states + block * STATES_A_BLOCK;
    int next = (block + 1) % machine->block_count;
    hbi_state ended = waiting_at(machine, &plans[next], next, 0);
    ended.growth = next == 0 ? machine->record.size * sizeof(int16_t) : 0;

    for (int k = 0; k <= HBI_BLOCK_SIZE; k++)
        row[k] = row[STALLS + k] = waiting_at(machine, &plans[block], block, k);
    for (int k = HBI_BLOCK_SIZE + 1; k < ENDS_BLOCK; k++)
        row[k] = row[STALLS + HBI_BLOCK_SIZE];
    for (int k = 0; k <= HBI_BLOCK_SIZE; k++)
        row[STALLS + k].is_stalled = true;
    row[HBI_BLOCK_SIZE] = ended;
    for (int k = 1; k <= HBI_BLOCK_SIZE; k++) {
        row[ENDS_BLOCK + k] = ended;
        row[k].slot = row[ENDS_BLOCK + k].slot = plans[block].slots[k - 1];
    }
}

/* Planes with the same tables share their lookups, which leaves more of them in the cache. */
static hbi_lookups *lookups_for(hbi_machine *machine, const hbi_scan *scan, int plane) {
    const hbi_huffman_table *dc = &scan->dc[plane], *ac = &scan->ac[plane];
    for (int p = 0; p <= plane; p++)
        if (hbi_lookups_match(&machine->lookups[p], dc, ac))
            return &machine->lookups[p];
    return hbi_lookups_build(&machine->lookups[plane], dc, ac) ? &machine->lookups[plane] : NULL;
}

bool hbi_machine_prepare(hbi_machine *machine, const hbi_scan *scan) {
    lay_out_record(&machine->record, scan);
    block_plan plans[MOST_MCU_BLOCKS];
    int count = 0;
    for (int p = 0; p < machine->record.plane_count; p++) {
        const hbi_record_plane *plane = &machine->record.planes[p];
        hbi_lookups *lookups = lookups_for(machine, scan, p);
        if (!lookups || count + plane->across * plane->down > MOST_MCU_BLOCKS)
            return false;
        for (int i = 0; i < plane->across * plane->down; i++, count++) {
            plans[count] =
                plan_block(plane, hbi_block_slot(plane, i / plane->across, i % plane->across));
            plans[count].lookups = lookups;
            machine->codes[index_of_code(count, 0)] = &lookups->dc_code;
            machine->codes[index_of_code(count, 1)] = &lookups->ac_code;
            if (!is_near_end(plans[count].first_skipped))
                hbi_lookups_add_skips(lookups);
        }
    }
    machine->block_count = count;
    for (int block = 0; block < count; block++)
        fill_row(machine, plans, block);
    return count > 0;
}
