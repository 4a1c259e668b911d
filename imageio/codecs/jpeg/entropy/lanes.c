/* Huffman decoding in lanes.
 *
 * Where a symbol starts depends on the one before, so a plain decoder mostly waits for its own
 * loads. But one that starts at a wrong bit soon falls into step with the true symbols by chance,
 * and then stays so. A round therefore cuts the window into shares, and runs a lane from the start
 * of each, all in one loop. The first lane is true. The others guess that an MCU starts there.
 *
 * The lanes run in batches of steps, and leave a mark after each. Then they are joined. The true
 * lane goes on alone until it stands exactly on a mark of the next, at the same bit and the same
 * place in the MCU. From there that one was true as well, and it takes over. A lane that never fell
 * into step is passed by, and has cost only its time. A restart marker puts any lane in step.
 *
 * A step has no branch. Whatever is rare stalls the lane, which ends the batch: a long symbol, a
 * barrier, or a fault. Lanes that are out of step meet faults all the time, so those are only
 * counted, and cause doubt if the count grew while the lane was true. */
#include "codecs/jpeg/entropy/parts.h"

#include <string.h>
#include <sys/param.h>

#define INLINED static inline __attribute__((always_inline))
#define FOR_EACH_LANE(i) _Pragma("GCC unroll 8") for (int i = 0; i < LANES; i++)

enum {
    STEPS_A_LOAD = 3,
    LOADS_A_BATCH = 12,
    BATCH_STEPS = STEPS_A_LOAD * LOADS_A_BATCH + 1, /* with one to end a stall */
    BATCH_BITS = BATCH_STEPS * LONGEST_MOVE + 8 * BARRIER_SIZE,
    SMALLEST_SHARE = 128,
    /* The lanes stop so many bytes short of a window's end, and can then finish their MCUs. */
    MARGIN = LARGEST_MCU + BATCH_BITS / 8 + 4 * BARRIER_SIZE,
};

/* Steps */

/* At least the first 56 bits are those from the position on. After them comes a one and then only
 * zeros, whose count tells how far the bits have been shifted since the start of their byte. */
INLINED uint64_t load_bits(const hbi_scan_window *window, uint32_t position) {
    uint64_t bits;
    memcpy(&bits, window->bytes + position / 8, sizeof bits);
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    bits = __builtin_bswap64(bits);
#endif
    return (bits | 1) << position % 8;
}

INLINED uint32_t position_after(uint32_t loaded_at, uint64_t bits) {
    return loaded_at / 8 * 8 + __builtin_ctzll(bits);
}

/* A lane as it is kept in registers. */
typedef struct {
    uint64_t bits;
    const hbi_state *state;
    int16_t *record;
} cursor;

INLINED const hbi_move *look_up(const cursor *at) {
    return at->state->lookup + (at->bits >> at->state->shift);
}

INLINED void make_move(const hbi_machine *machine, cursor *at, const hbi_move *move) {
    unsigned length = move->length;
    const hbi_state *state = machine->states + at->state->place + move->advance;
    uint16_t value = (at->bits >> (-length % 64)) + move->bias;
    at->bits <<= length;
    at->state = state;
    int16_t *record = at->record;
    at->record += state->growth;
    record[state->slot] = (int16_t)value;
}

INLINED cursor cursor_of(hbi_lanes *lanes, const hbi_lane *lane) {
    return (cursor){load_bits(&lanes->window, lane->position), lanes->machine->states + lane->state,
                    lanes->slots + lane->record};
}

INLINED void keep_cursor(const hbi_lanes *lanes, hbi_lane *lane, const cursor *at) {
    lane->state = at->state - lanes->machine->states;
    lane->record = at->record - lanes->slots;
}

/* Stalls */

static void start_new_mcu(const hbi_lanes *lanes, hbi_lane *lane) {
    lane->faults++;
    lane->record += lanes->machine->record.size;
    lane->state = 0;
}

/* What follows is no code. That is right only between MCUs, in the byte before a restart. */
static void pass_non_code(hbi_lanes *lanes, hbi_lane *lane) {
    uint32_t barrier = lanes->window.barriers[lane->barrier];
    if (lane->position + 8 <= barrier) {
        start_new_mcu(lanes, lane);
        lane->position++;
    } else if (lane->barrier == lanes->window.restarts) {
        start_new_mcu(lanes, lane);
    } else {
        bool is_between_mcus = lanes->machine->states[lane->state].place == 0;
        if (!is_between_mcus || lane->position > barrier)
            start_new_mcu(lanes, lane);
        lane->position = barrier + 8 * BARRIER_SIZE;
        lane->barrier++;
        lanes->slots[lane->record + SLOT_RESTARTED]++;
    }
}

static void end_stall(hbi_lanes *lanes, hbi_lane *lane) {
    cursor at = cursor_of(lanes, lane);
    int block = at.state->place / STATES_A_BLOCK, coefficient = at.state->place % STATES_A_BLOCK;
    const hbi_lookups *lookups = lanes->machine->block_lookups[block];
    hbi_move move =
        hbi_huffman_decode(coefficient == 0 ? &lookups->dc_code : &lookups->ac_code, at.bits);
    if (move.advance == STALLS || coefficient == HBI_BLOCK_SIZE) {
        pass_non_code(lanes, lane);
        return;
    }
    make_move(lanes->machine, &at, &move);
    keep_cursor(lanes, lane, &at);
    lane->position += move.length;
}

static void step_alone(hbi_lanes *lanes, hbi_lane *lane) {
    cursor at = cursor_of(lanes, lane);
    const hbi_move *move = look_up(&at);
    if (move->length == 0) {
        end_stall(lanes, lane);
        return;
    }
    lane->position += move->length;
    make_move(lanes->machine, &at, move);
    keep_cursor(lanes, lane, &at);
}

/* Batches */

INLINED void run_batch_inlined(hbi_lanes *lanes, hbi_lane *restrict all) {
    const hbi_machine *machine = lanes->machine;
    cursor at[LANES];
    FOR_EACH_LANE(i) at[i] = cursor_of(lanes, &all[i]);
    bool is_stalled = false;
    for (int load = 0; load < LOADS_A_BATCH && !is_stalled; load++) {
#pragma GCC unroll 4
        for (int step = 0; step < STEPS_A_LOAD; step++)
            FOR_EACH_LANE(i) make_move(machine, &at[i], look_up(&at[i]));
        FOR_EACH_LANE(i) {
            all[i].position = position_after(all[i].position, at[i].bits);
            at[i].bits = load_bits(&lanes->window, all[i].position);
            is_stalled |= at[i].state->is_stalled;
        }
    }
    FOR_EACH_LANE(i) keep_cursor(lanes, &all[i], &at[i]);
    if (is_stalled)
        FOR_EACH_LANE(i) if (machine->states[all[i].state].is_stalled) end_stall(lanes, &all[i]);
}

#ifdef __x86_64__
/* Without BMI2, every shift needs its count in one and the same register. */
__attribute__((target("bmi,bmi2"))) static void run_batch_with_bmi2(hbi_lanes *lanes,
                                                                    hbi_lane *all) {
    run_batch_inlined(lanes, all);
}
#endif

static void run_batch(hbi_lanes *lanes, hbi_lane *all) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
        run_batch_with_bmi2(lanes, all);
        return;
    }
#endif
    run_batch_inlined(lanes, all);
}

/* A lane has room for a batch, and then the rest of an MCU, while its record is before this. */
static uint32_t last_record(const hbi_lanes *lanes, int lane) {
    int most_mcus = BATCH_STEPS / lanes->machine->block_count + 5;
    return (lane + 1) * LANE_SLOTS - most_mcus * lanes->machine->record.size;
}

static void place_lanes(hbi_lanes *lanes, uint32_t share_bits) {
    const hbi_scan_window *window = &lanes->window;
    hbi_lane lane = lanes->truth;
    for (int i = 0; i < LANES; i++, lane.position += share_bits) {
        while (lane.barrier < window->restarts &&
               window->barriers[lane.barrier] + 8 * BARRIER_SIZE <= lane.position)
            lane.barrier++;
        lane.record = i * LANE_SLOTS;
        lanes->marks[0][i] = lane;
        /* A lane that started within a barrier might not notice it. */
        lanes->marks[0][i].position = MIN(lane.position, window->barriers[lane.barrier]);
    }
}

/* Runs until the lanes have nearly covered the bits before `end`, and returns their last mark. */
static int run_together(hbi_lanes *lanes, uint32_t end) {
    uint32_t last_records[LANES];
    FOR_EACH_LANE(i) last_records[i] = last_record(lanes, i);
    const hbi_lane *starts = lanes->marks[0];
    for (int mark = 1;; mark++) {
        hbi_lane *all = lanes->marks[mark];
        memcpy(all, lanes->marks[mark - 1], sizeof lanes->marks[0]);
        run_batch(lanes, all);
        int behind = 0;
        bool must_stop = mark == MOST_BATCHES;
        FOR_EACH_LANE(i) {
            must_stop |= (all[i].position >= end) | (all[i].record >= last_records[i]);
            behind += i + 1 < LANES && all[i].position < starts[i + 1].position;
        }
        if (must_stop || behind < 1)
            return mark;
    }
}

/* Joining */

/* The lane that is known to be true, and what it has decoded so far. */
typedef struct {
    hbi_lane lane;
    int index;
    uint32_t first_record;
    uint32_t last_record; /* where its room or the scan ends */
    uint16_t faults;      /* from before it was true */
} leader;

static leader leader_from(const hbi_lanes *lanes, int index, hbi_lane lane, uint32_t first_record,
                          uint16_t faults) {
    int64_t scan_end = first_record + lanes->mcus_left * lanes->machine->record.size;
    return (leader){lane, index, first_record, MIN(scan_end, last_record(lanes, index)), faults};
}

static bool can_go_on(const leader *first) {
    return first->lane.record < first->last_record && first->lane.faults == first->faults;
}

/* Returns the mark of the other lane that the leader comes to stand on, or NULL. */
static const hbi_lane *catch_up(hbi_lanes *lanes, leader *first, int other, int last_mark) {
    const hbi_state *states = lanes->machine->states;
    hbi_lane *lane = &first->lane;
    for (int m = 0; m <= last_mark && can_go_on(first); m++) {
        const hbi_lane *mark = &lanes->marks[m][other];
        while (lane->position < mark->position && can_go_on(first))
            step_alone(lanes, lane);
        if (lane->position == mark->position && can_go_on(first) &&
            states[lane->state].place == states[mark->state].place)
            return mark;
    }
    return NULL;
}

/* Takes the leader to the end of the MCU that it is in, and adds its records to the runs. */
static bool close_run(hbi_lanes *lanes, leader *first) {
    hbi_lane *lane = &first->lane;
    int size = lanes->machine->record.size;
    int64_t count = ((int64_t)lane->record - first->first_record) / size;
    if (count < lanes->mcus_left) {
        for (uint32_t record = lane->record; lane->record == record;)
            step_alone(lanes, lane);
        count++;
    }
    lanes->used[first->index] = lane->record + size - first->index * LANE_SLOTS;
    lanes->runs[lanes->run_count++] = (hbi_run){lanes->slots + first->first_record, (int)count};
    lanes->mcus_left -= count;
    lanes->truth = (hbi_lane){.position = lane->position, .barrier = lane->barrier};
    return lane->faults == first->faults && lanes->mcus_left >= 0 &&
           lane->position <= lanes->window.barriers[lane->barrier];
}

static bool join(hbi_lanes *lanes, int last_mark) {
    const hbi_lane *ends = lanes->marks[last_mark];
    int size = lanes->machine->record.size;
    for (int i = 0; i < LANES; i++)
        lanes->used[i] = ends[i].record + size - i * LANE_SLOTS;
    leader first = leader_from(lanes, 0, ends[0], 0, 0);
    for (int other = 1; other < LANES; other++) {
        const hbi_lane *mark = catch_up(lanes, &first, other, last_mark);
        if (!mark)
            continue;
        if (!close_run(lanes, &first))
            return false;
        if (lanes->mcus_left == 0)
            return true;
        first = leader_from(lanes, other, ends[other], mark->record + size, mark->faults);
    }
    return close_run(lanes, &first);
}

/* Rounds */

/* This is for the last few bytes of a scan. */
static bool run_alone(hbi_lanes *lanes) {
    leader first = leader_from(lanes, 0, lanes->truth, 0, 0);
    while (can_go_on(&first))
        step_alone(lanes, &first.lane);
    return close_run(lanes, &first);
}

/* The next share should fill half a lane's room, if it is like these bits and MCUs. */
static void choose_share(hbi_lanes *lanes, int64_t bits, int64_t mcus) {
    int64_t share = bits / 8 * (LANE_SLOTS / 2 / lanes->machine->record.size) / mcus;
    lanes->share = MIN(MAX(share, 2 * SMALLEST_SHARE), LARGEST_SHARE);
}

void hbi_lanes_begin(hbi_lanes *lanes, const hbi_machine *machine, const hbi_scan *scan,
                     hbi_source *source) {
    enum { USUAL_BLOCK_BITS = 48 };
    lanes->machine = machine;
    lanes->mcus_left = (int64_t)scan->frame->mcu_columns * scan->frame->mcu_rows;
    lanes->truth = (hbi_lane){0};
    lanes->run_count = 0;
    choose_share(lanes, USUAL_BLOCK_BITS * machine->block_count, 1);
    int interval = scan->restart_interval;
    hbi_scan_window_begin(&lanes->window, source, interval ? (lanes->mcus_left - 1) / interval : 0);
}

static void clear_runs(hbi_lanes *lanes) {
    for (int i = 0; i < LANES; i++) {
        memset(lanes->slots + i * LANE_SLOTS, 0, lanes->used[i] * sizeof *lanes->slots);
        lanes->used[i] = 0;
    }
    lanes->run_count = 0;
}

bool hbi_lanes_run_round(hbi_lanes *lanes) {
    hbi_scan_window *window = &lanes->window;
    clear_runs(lanes);
    /* The last lane gets half a share more, so that it seldom has to stop the others. */
    size_t size = LANES * lanes->share + lanes->share / 2 + MARGIN;
    if (lanes->mcus_left <= 0 ||
        !hbi_scan_window_slide(window, lanes->truth.position / 8, lanes->truth.barrier, size))
        return false;
    lanes->truth = (hbi_lane){.position = lanes->truth.position % 8};

    /* No batch may reach the scan's last byte, whose spare bits could pass for symbols. */
    int64_t end = 8 * (int64_t)window->size - (window->is_last ? BATCH_BITS + 8 : 8 * MARGIN);
    int64_t share_bits = MIN(end / LANES, 8 * (int64_t)lanes->share);
    if (share_bits < 8 * SMALLEST_SHARE)
        return run_alone(lanes);
    int64_t mcus_before = lanes->mcus_left;
    place_lanes(lanes, share_bits);
    if (!join(lanes, run_together(lanes, end)))
        return false;
    choose_share(lanes, lanes->truth.position, mcus_before - lanes->mcus_left);
    return true;
}

bool hbi_lanes_finish(hbi_lanes *lanes) {
    return lanes->mcus_left == 0 && lanes->truth.position + 8 > 8 * lanes->window.size &&
           hbi_scan_window_finish(&lanes->window);
}
