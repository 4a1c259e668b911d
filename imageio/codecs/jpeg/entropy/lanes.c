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
 * A step has no branch. Whatever is rare stalls the lane until its bits are next loaded: a long
 * symbol, a barrier, or a fault. Lanes that are out of step meet faults all the time, so those are
 * only counted, and cause doubt if the count grew while the lane was true. */
#include "codecs/jpeg/entropy/parts.h"

#include <string.h>
#include <sys/param.h>

enum {
    STEPS_A_LOAD = 3,
    LOADS_A_BATCH = 24,
    /* A stall may follow each load's steps, and passes a symbol or a barrier. */
    BATCH_BITS = LOADS_A_BATCH * (STEPS_A_LOAD * LONGEST_MOVE + 8 * BARRIER_SIZE + 8),
    SMALLEST_SHARE = 128,
    /* The lanes stop so many bytes short of a window's end, and can then finish their MCUs. */
    MARGIN = LARGEST_MCU + BATCH_BITS / 8 + 4 * BARRIER_SIZE,
};

_Static_assert(STEPS_A_LOAD *LONGEST_MOVE <= 56, "a load must serve its steps");
_Static_assert(WINDOW_SIZE / BARRIER_SIZE < UINT16_MAX && MOST_BATCHES * LOADS_A_BATCH < UINT16_MAX,
               "a lane counts barriers and faults in 16 bits");

/* Steps */

/* A lane as it is kept in registers. */
typedef struct {
    uint64_t bits;
    const hbi_state *state;
    int16_t *record;
} cursor;

/* At least the first 56 bits are those of the scan. After them come a one and then only zeros,
 * whose count tells how far the bits have been shifted since they were loaded. */
INLINED uint64_t load_bits(const uint8_t *bytes, size_t bits_used) {
    uint64_t bits;
    memcpy(&bits, bytes, sizeof bits);
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    bits = __builtin_bswap64(bits);
#endif
    return (bits | 1) << bits_used;
}

INLINED const hbi_move *look_up(const cursor *at) {
    return at->state->lookup + (at->bits >> at->state->shift);
}

INLINED void make_move(cursor *at, const hbi_move *move) {
    unsigned length = move->length;
    uint16_t value = (at->bits >> (-length % 64)) + move->bias;
    at->bits <<= length;
    at->state = at->state->place + move->advance;
    at->record[at->state->slot] = (int16_t)value;
    at->record = (int16_t *)((char *)at->record + at->state->growth);
}

INLINED const uint8_t *byte_of(const hbi_lanes *lanes, const hbi_lane *lane) {
    return lanes->window.bytes + lane->position / 8;
}

INLINED cursor cursor_of(const hbi_lanes *lanes, const hbi_lane *lane) {
    return (cursor){load_bits(byte_of(lanes, lane), lane->position % 8), lane->state, lane->record};
}

INLINED void keep_cursor(const hbi_lanes *lanes, hbi_lane *lane, cursor at,
                         const uint8_t *loaded_from) {
    lane->position = 8 * (loaded_from - lanes->window.bytes) + __builtin_ctzll(at.bits);
    lane->state = at.state;
    lane->record = at.record;
}

/* Stalls */

static void start_new_mcu(const hbi_lanes *lanes, hbi_lane *lane) {
    lane->faults++;
    lane->record += lanes->machine->record.size;
    lane->state = lanes->machine->states;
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
        if (lane->state->place != lanes->machine->states || lane->position > barrier)
            start_new_mcu(lanes, lane);
        lane->state = lanes->machine->states;
        lane->position = barrier + 8 * BARRIER_SIZE;
        lane->barrier++;
        lane->record[SLOT_RESTARTED]++;
    }
}

__attribute__((noinline)) static void end_stall(hbi_lanes *lanes, hbi_lane *lane) {
    cursor at = cursor_of(lanes, lane);
    const hbi_huffman_code *code = lanes->machine->codes[at.state->code];
    bool is_barrier = at.bits >> (64 - LONGEST_CODE) == UINT16_MAX;
    hbi_move move = code && !is_barrier ? hbi_huffman_decode(code, at.bits) : (hbi_move){0};
    if (move.length == 0) {
        pass_non_code(lanes, lane);
        return;
    }
    make_move(&at, &move);
    keep_cursor(lanes, lane, at, byte_of(lanes, lane));
}

static void step_alone(hbi_lanes *lanes, hbi_lane *lane) {
    cursor at = cursor_of(lanes, lane);
    const hbi_move *move = look_up(&at);
    if (move->length == 0) {
        end_stall(lanes, lane);
        return;
    }
    make_move(&at, move);
    lane->position += move->length;
    lane->state = at.state;
    lane->record = at.record;
}

/* Batches */

INLINED void run_batch_inlined(hbi_lanes *lanes, hbi_lane *all) {
    cursor at[LANES];
    const uint8_t *volatile bytes[LANES]; /* volatile leaves the registers to the cursors */
#pragma GCC unroll 4
    for (int i = 0; i < LANES; i++) {
        at[i] = cursor_of(lanes, &all[i]);
        bytes[i] = byte_of(lanes, &all[i]);
    }
    for (int load = 0; load < LOADS_A_BATCH; load++) {
#pragma GCC unroll 4
        for (int step = 0; step < STEPS_A_LOAD; step++)
#pragma GCC unroll 4
            for (int i = 0; i < LANES; i++)
                make_move(&at[i], look_up(&at[i]));
#pragma GCC unroll 4
        for (int i = 0; i < LANES; i++) {
            size_t used = __builtin_ctzll(at[i].bits);
            const uint8_t *next = bytes[i] + used / 8;
            bytes[i] = next;
            at[i].bits = load_bits(next, used % 8);
        }
#pragma GCC unroll 4
        for (int i = 0; i < LANES; i++) {
            if (__builtin_expect_with_probability(at[i].state->is_stalled, false, 0.999)) {
                keep_cursor(lanes, &all[i], at[i], bytes[i]);
                end_stall(lanes, &all[i]);
                at[i] = cursor_of(lanes, &all[i]);
                bytes[i] = byte_of(lanes, &all[i]);
            }
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < LANES; i++)
        keep_cursor(lanes, &all[i], at[i], bytes[i]);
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
static int16_t *last_record(hbi_lanes *lanes, int lane) {
    int blocks = LOADS_A_BATCH * STEPS_A_LOAD, faults = LOADS_A_BATCH;
    int most_mcus = blocks / lanes->machine->block_count + faults + 5;
    return lanes->slots[lane] + LANE_SLOTS - most_mcus * lanes->machine->record.size;
}

static void place_lanes(hbi_lanes *lanes, uint32_t share_bits) {
    const hbi_scan_window *window = &lanes->window;
    hbi_lane lane = lanes->truth;
    for (int i = 0; i < LANES; i++, lane.position += share_bits) {
        while (lane.barrier < window->restarts &&
               window->barriers[lane.barrier] + 8 * BARRIER_SIZE <= lane.position)
            lane.barrier++;
        lane.record = lanes->slots[i];
        lanes->marks[0][i] = lane;
        /* A lane that started within a barrier might not notice it. */
        lanes->marks[0][i].position = MIN(lane.position, window->barriers[lane.barrier]);
    }
}

/* Runs until at most one lane is short of the next one's start, or some lane can go no further.
 * Returns the last mark. */
static int run_together(hbi_lanes *lanes, uint32_t end) {
    const int16_t *last_records[LANES];
    for (int i = 0; i < LANES; i++)
        last_records[i] = last_record(lanes, i);
    const hbi_lane *starts = lanes->marks[0];
    for (int mark = 1;; mark++) {
        hbi_lane *all = lanes->marks[mark];
        memcpy(all, lanes->marks[mark - 1], sizeof lanes->marks[0]);
        run_batch(lanes, all);
        int behind = 0;
        bool must_stop = mark == MOST_BATCHES;
#pragma GCC unroll 4
        for (int i = 0; i < LANES; i++) {
            must_stop |= (all[i].position >= end) | (all[i].record >= last_records[i]);
            behind += i + 1 < LANES && all[i].position < starts[i + 1].position;
        }
        if (must_stop || behind <= 1)
            return mark;
    }
}

/* Joining */

/* The lane that is known to be true, and what it has decoded so far. */
typedef struct {
    hbi_lane lane;
    int index;
    int16_t *first_record;
    int16_t *last_record; /* where its room or the scan ends */
    int faults;           /* from before it was true */
} leader;

static leader leader_from(hbi_lanes *lanes, int index, hbi_lane lane, int16_t *first_record,
                          int faults) {
    int64_t room = last_record(lanes, index) - first_record;
    int64_t needed = lanes->mcus_left * lanes->machine->record.size;
    return (leader){lane, index, first_record, first_record + MIN(room, needed), faults};
}

static bool can_go_on(const leader *first) {
    return first->lane.record < first->last_record && first->lane.faults == first->faults;
}

/* Returns the mark of the other lane that the leader comes to stand on, or NULL. */
static const hbi_lane *catch_up(hbi_lanes *lanes, leader *first, int other, int last_mark) {
    hbi_lane *lane = &first->lane;
    for (int m = 0; m <= last_mark && can_go_on(first); m++) {
        const hbi_lane *mark = &lanes->marks[m][other];
        while (lane->position < mark->position && can_go_on(first))
            step_alone(lanes, lane);
        if (lane->position == mark->position && can_go_on(first) &&
            lane->state->place == mark->state->place)
            return mark;
    }
    return NULL;
}

/* Takes the leader to the end of the MCU that it is in, and adds its records to the runs. */
static bool close_run(hbi_lanes *lanes, leader *first) {
    hbi_lane *lane = &first->lane;
    int size = lanes->machine->record.size;
    int64_t count = (lane->record - first->first_record) / size;
    if (count < lanes->mcus_left) {
        for (const int16_t *record = lane->record; lane->record == record;)
            step_alone(lanes, lane);
        count++;
    }
    lanes->used[first->index] = lane->record + size - lanes->slots[first->index];
    lanes->runs[lanes->run_count++] = (hbi_run){first->first_record, (int)count};
    lanes->mcus_left -= count;
    lanes->truth = (hbi_lane){.position = lane->position, .barrier = lane->barrier};
    return lane->faults == first->faults && lanes->mcus_left >= 0 &&
           lane->position <= lanes->window.barriers[lane->barrier];
}

static bool join(hbi_lanes *lanes, int last_mark) {
    const hbi_lane *ends = lanes->marks[last_mark];
    int size = lanes->machine->record.size;
    for (int i = 0; i < LANES; i++)
        lanes->used[i] = ends[i].record + size - lanes->slots[i];
    leader first = leader_from(lanes, 0, ends[0], lanes->slots[0], 0);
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
    leader first = leader_from(lanes, 0, lanes->truth, lanes->slots[0], 0);
    while (can_go_on(&first))
        step_alone(lanes, &first.lane);
    return close_run(lanes, &first);
}

/* If the next share is like these bits and MCUs, its records stay in the cache. */
static void choose_share(hbi_lanes *lanes, int64_t bits, int64_t mcus) {
    enum { USUAL_SLOTS = 36 << 10 };
    int64_t share = bits / 8 * (USUAL_SLOTS / lanes->machine->record.size) / mcus;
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
        memset(lanes->slots[i], 0, lanes->used[i] * sizeof(int16_t));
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
    lanes->truth = (hbi_lane){lanes->machine->states, lanes->slots[0], lanes->truth.position % 8};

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
