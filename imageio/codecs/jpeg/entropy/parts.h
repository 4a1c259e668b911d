/* The parts of the entropy decoder. It works in rounds, each on some tens of kilobytes of the scan:
 *
 *   window.c    takes the stuffing and the restart markers out of the next bytes;
 *   lanes.c     decodes several stretches of them at once, into a record for each MCU;
 *   delivery.c  sums the DC differences in the records, and copies them to the caller's buffers.
 *
 * A lane is a state machine without branches. lookups.c makes the tables that turn its next bits
 * into a move, and states.c those that say where a move leads and where its value goes.
 *
 * A progressive file's scans go from the window to bands.c instead. */
#ifndef IMAGEIO_JPEG_ENTROPY_PARTS_H
#define IMAGEIO_JPEG_ENTROPY_PARTS_H

#include "codecs/jpeg/entropy.h"

enum {
    LONGEST_CODE = 16,
    LONGEST_SYMBOL = LONGEST_CODE + 15, /* with the bits of its value */
    MOST_MCU_BLOCKS = 10,
};

#define INLINED static inline __attribute__((always_inline))

/* Lookups */

/* One or more symbols. Their value is the bits that they take, as a number, plus the bias. */
typedef struct {
    uint8_t length;  /* in bits */
    uint8_t advance; /* in coefficients, plus ENDS_BLOCK; or STALLS */
    uint16_t bias;
} hbi_move;

enum {
    LONGEST_MOVE = 18, /* in a lookup, so that one load of bits serves three steps */
    FURTHEST_MOVE = 16,
    ENDS_BLOCK = HBI_BLOCK_SIZE + FURTHEST_MOVE,
    STALLS = 2 * ENDS_BLOCK, /* the lookup cannot tell, and takes no bits */

    /* How many bits index each lookup. */
    DC_BITS = 9,
    AC_BITS = 11,
    SKIP_BITS = 12,
};

typedef struct {
    hbi_huffman_table table;
    bool is_dc;
    /* By length less one: where its codes end among all 16-bit numbers, and what to add to a code
     * for the index of its symbol. */
    uint16_t ends[LONGEST_CODE];
    int offsets[LONGEST_CODE];
} hbi_huffman_code;

/* False for a table that libjpeg rejects. */
bool hbi_huffman_code_from(hbi_huffman_code *code, const hbi_huffman_table *table, bool is_dc);

/* A block that fills its last coefficient has no EOB, so only `single` is safe near the end. */
typedef struct {
    hbi_huffman_code dc_code, ac_code;
    bool is_built, has_skips;
    hbi_move dc[1 << DC_BITS];      /* a symbol, and an EOB if one follows */
    hbi_move ac[1 << AC_BITS];      /* the same */
    hbi_move single[1 << AC_BITS];  /* only a symbol */
    hbi_move skips[1 << SKIP_BITS]; /* as many symbols as fit, and no value */
    hbi_move stalls[2];
} hbi_lookups;

bool hbi_lookups_match(const hbi_lookups *lookups, const hbi_huffman_table *dc,
                       const hbi_huffman_table *ac);
/* False for tables that libjpeg rejects. */
bool hbi_lookups_build(hbi_lookups *lookups, const hbi_huffman_table *dc,
                       const hbi_huffman_table *ac);
void hbi_lookups_add_skips(hbi_lookups *lookups);
/* Decodes the symbol at the top of `bits`, however long. It stalls only if that is no code. */
hbi_move hbi_huffman_decode(const hbi_huffman_code *code, uint64_t bits);

/* States */

/* A record has these slots, and then a matrix for each plane with the wanted coefficients of its
 * blocks, arranged as the blocks are. */
enum { SLOT_DISCARDED, SLOT_RESTARTED, FIRST_COEFFICIENT_SLOT };

typedef struct {
    int across, down; /* in blocks */
    hbi_frequencies wanted;
    int first_slot, row_slots;
} hbi_record_plane;

typedef struct {
    int size; /* in slots */
    int plane_count;
    hbi_record_plane planes[HBI_MOST_PLANES];
} hbi_record_layout;

static inline int hbi_block_slot(const hbi_record_plane *plane, int y, int x) {
    return plane->first_slot + y * plane->wanted.down * plane->row_slots + x * plane->wanted.across;
}

/* What a move leads to. */
typedef struct hbi_state {
    uint16_t slot; /* takes the move's value */
    bool is_stalled;
    uint8_t shift;    /* leaves the index in the lookup, of the next 64 bits */
    uint8_t code;     /* which of the machine's codes comes next */
    ptrdiff_t growth; /* is the record's size in bytes if the move ended an MCU, or else 0 */
    const hbi_move *lookup;
    const struct hbi_state *place; /* the next move's advance counts from here */
} hbi_state;

enum { STATES_A_BLOCK = STALLS + HBI_BLOCK_SIZE + 1 };

typedef struct {
    hbi_state states[MOST_MCU_BLOCKS * STATES_A_BLOCK]; /* at the place plus the move's advance */
    hbi_record_layout record;
    int block_count;
    const hbi_huffman_code *codes[1 + 2 * MOST_MCU_BLOCKS]; /* none, then each block's DC and AC */
    hbi_lookups lookups[HBI_MOST_PLANES];
} hbi_machine;

/* It starts zeroed, and keeps the lookups that still serve. False if libjpeg rejects the scan. */
bool hbi_machine_prepare(hbi_machine *machine, const hbi_scan *scan);

/* The window */

enum {
    LANES = 4,
    LARGEST_SHARE = 32 << 10, /* of bytes, for one lane in a round */
    LARGEST_MCU = MOST_MCU_BLOCKS * HBI_BLOCK_SIZE * LONGEST_SYMBOL / 8 + 1,
    WINDOW_SIZE = (LANES + 1) * LARGEST_SHARE,
    /* This many bytes of ones stand for a restart marker, and follow the window. No code is all
     * ones, and no symbol reaches so far, so every lane stalls there. */
    BARRIER_SIZE = 8,
};

/* The next bytes of the scan, without their stuffing. */
typedef struct {
    hbi_source *source;
    int64_t restarts_read, restart_count;
    bool is_last;
    int marker; /* the byte after the prefix that ended the last window, or EOF */

    size_t size;
    uint8_t bytes[WINDOW_SIZE + 4 * BARRIER_SIZE];
    /* The bits where the restarts' barriers start, and then the one that follows the window. */
    uint32_t barriers[WINDOW_SIZE / BARRIER_SIZE + 2];
    uint32_t restarts;
} hbi_scan_window;

void hbi_scan_window_begin(hbi_scan_window *window, hbi_source *source, int64_t restart_count);
/* Drops so many bytes and restarts, and then reads until it has `size` bytes or is the last. False
 * if the source fails. */
bool hbi_scan_window_slide(hbi_scan_window *window, size_t bytes, uint32_t restarts, size_t size);
/* Leaves the source at the marker after the last window. */
bool hbi_scan_window_finish(hbi_scan_window *window);

/* This is hbi_entropy_read_band, through that window. */
bool hbi_band_decode(const hbi_band *band, hbi_scan_window *window, hbi_source *source);

/* Lanes */

enum {
    LANE_SLOTS = (96 << 10) + 200, /* the odd part keeps the lanes off each other's cache sets */
    MOST_BATCHES = 1024
};

typedef struct {
    const hbi_state *state;
    int16_t *record;   /* of the MCU that it is in */
    uint32_t position; /* in bits, in the window */
    uint16_t barrier;  /* the index of the next */
    uint16_t faults;
} hbi_lane;

/* Records that follow one another. */
typedef struct {
    int16_t *records;
    int count;
} hbi_run;

typedef struct {
    hbi_run runs[LANES]; /* what the last round decoded, in order */
    int run_count;

    const hbi_machine *machine;
    hbi_scan_window window;
    int64_t mcus_left;
    hbi_lane truth; /* where the last round ended */
    size_t share;
    hbi_lane marks[MOST_BATCHES + 1][LANES]; /* the lanes at first, and after each batch */
    uint32_t used[LANES];                    /* each lane's slots are zero from here on */
    int16_t slots[LANES][LANE_SLOTS];
} hbi_lanes;

/* They start zeroed. */
void hbi_lanes_begin(hbi_lanes *lanes, const hbi_machine *machine, const hbi_scan *scan,
                     hbi_source *source);
/* Decodes at least one more MCU. False if in doubt. */
bool hbi_lanes_run_round(hbi_lanes *lanes);
bool hbi_lanes_finish(hbi_lanes *lanes);

/* Delivery */

typedef struct {
    int16_t last_dc[HBI_MOST_PLANES];
    int restart_interval, mcus_to_restart;
} hbi_predictor;

/* Turns differences into DC coefficients. False if one overflows, or a restart is out of place. */
bool hbi_predict_dc(hbi_predictor *predictor, const hbi_record_layout *layout, hbi_run run);
/* The run is within one row of MCUs, and goes to this row and column of MCUs in the buffers. What
 * lies to its right may be overwritten. */
void hbi_deliver(const hbi_record_layout *layout, hbi_run run, const hbi_plane_buffer *buffers,
                 int row, int column);

#endif
