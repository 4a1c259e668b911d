/* libjpeg makes blocks of any bits at all, and does not say at which bit it stopped. So the codes
 * are walked once more, as T.81 gives them in annexes F and G, for what no encoder writes:
 *
 * - a code that is not in the table, or a run of zeros past the end of a block;
 * - a last byte that is not padded with ones, or data that ends amid zeros, as a broken download's;
 * - further whole MCUs, up to the very end. Huffman codes fall back into step by themselves, so
 * that is what is left after damage has added a block. */
#include "codecs/jpeg/entropy.h"
#include "codecs/jpeg/jpeg.h"

enum { LONGEST_CODE = 16, LONGEST_RUN = 15, LAST_COEFFICIENT = DCTSIZE2 - 1 };

typedef struct {
    j_decompress_ptr jpeg;
    hbi_source *source;
    int next;      /* the byte after those taken, or EOF at a marker or the end of the file */
    int marker;    /* which it is at */
    uint32_t last; /* four bytes taken */
    int bits_left; /* of the last byte */
    bool is_bad;
    int64_t empty_blocks; /* to come, after a code that ends a run of bands */
} walk;

static void fetch(walk *at) {
    at->next = hbi_jpeg_next_byte(at->source);
    at->marker = at->next == HBI_JPEG_MARKER_PREFIX ? hbi_jpeg_next_code(at->source) : 0;
    if (at->marker != 0)
        at->next = EOF;
}

static int take_bits(walk *at, int count) {
    int value = 0;
    for (; count > 0; count--) {
        if (at->bits_left == 0) {
            if (at->next == EOF) {
                at->is_bad = true;
                return 0;
            }
            at->last = at->last << 8 | at->next;
            at->bits_left = 8;
            fetch(at);
        }
        value = value << 1 | (int)(at->last >> --at->bits_left & 1);
    }
    return value;
}

/* Codes are numbered in order of length, so `rank` is one's place among those of its length. */
static int take_symbol(walk *at, const JHUFF_TBL *table) {
    for (int length = 1, rank = 0, shorter = 0; length <= LONGEST_CODE; length++) {
        rank = 2 * rank + take_bits(at, 1);
        if (rank < table->bits[length])
            return table->huffval[shorter + rank];
        rank -= table->bits[length];
        shorter += table->bits[length];
    }
    at->is_bad = true;
    return 0;
}

/* Passes `run` coefficients that were zero before this scan, and gives the place of the next such.
 * Each of the others, which are the bits of `known`, has a bit of correction. */
static int pass_zeros(walk *at, uint64_t known, int k, int last, int run) {
    for (; k <= last; k++) {
        if (known >> k & 1)
            take_bits(at, 1);
        else if (run-- == 0)
            break;
    }
    return k;
}

static void walk_band(walk *at, const JHUFF_TBL *table, int k, int last, uint64_t known) {
    while (k <= last && at->empty_blocks == 0 && !at->is_bad) {
        int symbol = take_symbol(at, table), run = symbol >> 4, size = symbol & 15;
        if (size == 0 && run != LONGEST_RUN) {
            at->empty_blocks = at->jpeg->progressive_mode ? (1 << run) + take_bits(at, run) : 1;
        } else {
            take_bits(at, size);
            k = pass_zeros(at, known, k, last, run);
            at->is_bad = at->is_bad || k++ > last;
        }
    }
    if (at->empty_blocks > 0) {
        pass_zeros(at, known, k, last, DCTSIZE2);
        at->empty_blocks--;
    }
}

/* Returns a bit, in zigzag order, for each coefficient that was not zero before its last bit came.
 */
static uint64_t known_coefficients(const JCOEF *block) {
    uint8_t places[DCTSIZE2];
    hbi_list_zigzag(places);
    uint64_t known = 0;
    for (int k = 0; k < DCTSIZE2; k++)
        known |= (uint64_t)(block[places[k]] / 2 != 0) << k;
    return known;
}

static bool refines(j_decompress_ptr jpeg) {
    return jpeg->progressive_mode && jpeg->Ah != 0;
}

static const JCOEF *decoded_block(j_decompress_ptr jpeg, int64_t mcu) {
    jvirt_barray_ptr blocks = jpeg_read_coefficients(jpeg)[jpeg->cur_comp_info[0]->component_index];
    return jpeg->mem->access_virt_barray((j_common_ptr)jpeg, blocks, mcu / jpeg->MCUs_per_row, 1,
                                         FALSE)[0][mcu % jpeg->MCUs_per_row];
}

static void walk_block(walk *at, const jpeg_component_info *component, int64_t mcu) {
    j_decompress_ptr jpeg = at->jpeg;
    if (!jpeg->progressive_mode || jpeg->Ss == 0)
        take_bits(
            at, refines(jpeg) ? 1 : take_symbol(at, jpeg->dc_huff_tbl_ptrs[component->dc_tbl_no]));
    if (!jpeg->progressive_mode)
        walk_band(at, jpeg->ac_huff_tbl_ptrs[component->ac_tbl_no], 1, LAST_COEFFICIENT, 0);
    else if (jpeg->Ss > 0)
        walk_band(at, jpeg->ac_huff_tbl_ptrs[component->ac_tbl_no], jpeg->Ss, jpeg->Se,
                  refines(jpeg) ? known_coefficients(decoded_block(jpeg, mcu)) : 0);
}

static void pass_restart(walk *at) {
    while (at->next != EOF)
        fetch(at);
    at->is_bad = at->is_bad || !hbi_jpeg_is_restart(at->marker);
    at->bits_left = 0;
    at->empty_blocks = 0;
    fetch(at);
}

static void walk_mcu(walk *at, int64_t mcu) {
    j_decompress_ptr jpeg = at->jpeg;
    if (jpeg->restart_interval && mcu > 0 && mcu % jpeg->restart_interval == 0)
        pass_restart(at);
    for (int i = 0; i < jpeg->blocks_in_MCU; i++)
        walk_block(at, jpeg->cur_comp_info[jpeg->MCU_membership[i]], mcu);
}

static bool may_end_here(const walk *at) {
    uint32_t padding = (1U << at->bits_left) - 1;
    return !at->is_bad && at->empty_blocks == 0 && (at->last & padding) == padding;
}

static bool is_followed_by_mcus(walk *at, int64_t mcu) {
    while (!at->is_bad) {
        at->empty_blocks = 0;
        walk_mcu(at, mcu++);
        bool is_at_end = at->next == EOF && (at->marker == JPEG_EOI || at->marker <= 0);
        if (is_at_end && may_end_here(at))
            return true;
    }
    return false;
}

static int64_t mcus_in_scan(j_decompress_ptr jpeg) {
    return (int64_t)jpeg->MCUs_per_row * jpeg->MCU_rows_in_scan;
}

static walk walk_scan(j_decompress_ptr jpeg, hbi_source *source) {
    walk at = {jpeg, source, .last = UINT32_MAX};
    fetch(&at);
    for (int64_t mcu = 0; mcu < mcus_in_scan(jpeg) && !at.is_bad; mcu++)
        walk_mcu(&at, mcu);
    return at;
}

static bool is_amid_zeros(const walk *at) {
    return at->last == 0 && at->next == 0;
}

bool hbi_jpeg_is_in_step(j_decompress_ptr jpeg, hbi_source *source) {
    walk at = walk_scan(jpeg, source);
    /* The codes of a refinement have no meaning without a block. */
    return may_end_here(&at) && !is_amid_zeros(&at) &&
           (refines(jpeg) || !is_followed_by_mcus(&at, mcus_in_scan(jpeg)));
}

bool hbi_jpeg_ends_before_zeros(j_decompress_ptr jpeg, hbi_source *source) {
    walk at = walk_scan(jpeg, source);
    return !at.is_bad && !is_amid_zeros(&at);
}
