/* Builds a Huffman table as annex K.2 of the standard does, ties included, so that it is the one
 * that libjpeg would build. */
#include "codecs/jpeg/writer.h"

/* No code may be all ones, so a symbol that never occurs is given that one. */
enum { RESERVED = HBI_JPEG_SYMBOLS, LEAVES = HBI_JPEG_SYMBOLS + 1 };

typedef struct {
    uint32_t count;
    int symbol; /* that stands for the tree in a tie */
    int node;
} tree;

/* The trees are in order, with the next to be joined at the end. */
typedef struct {
    tree trees[LEAVES];
    int count;
} forest;

static bool is_joined_before(tree a, tree b) {
    return a.count < b.count || (a.count == b.count && a.symbol > b.symbol);
}

static void plant(forest *all, tree added) {
    int at = all->count++;
    for (; at > 0 && is_joined_before(all->trees[at - 1], added); at--)
        all->trees[at] = all->trees[at - 1];
    all->trees[at] = added;
}

/* The first nodes are the symbols. One that does not occur gets a depth of 0. */
static void find_depths(const uint32_t *counts, int depths[2 * LEAVES]) {
    forest all = {.count = 0};
    for (int symbol = 0; symbol < LEAVES; symbol++)
        if (symbol == RESERVED || counts[symbol] > 0)
            plant(&all, (tree){symbol == RESERVED ? 1 : counts[symbol], symbol, symbol});
    int parents[2 * LEAVES] = {0}, nodes = LEAVES;
    for (; all.count > 1; nodes++) {
        tree first = all.trees[--all.count], second = all.trees[--all.count];
        parents[first.node] = parents[second.node] = nodes;
        plant(&all, (tree){first.count + second.count, first.symbol, nodes});
    }
    for (int node = nodes - 1; node >= 0; node--)
        depths[node] = parents[node] ? depths[parents[node]] + 1 : 0;
}

/* Of two codes that are too long, one takes their parent's place, and the other pairs up with the
 * longest code that leaves room for that. */
static void limit_lengths(int *of_length) {
    for (int length = LEAVES - 1; length > HBI_JPEG_LONGEST_CODE; length--)
        while (of_length[length] > 0) {
            int shorter = length - 2;
            while (of_length[shorter] == 0)
                shorter--;
            of_length[length] -= 2;
            of_length[length - 1]++;
            of_length[shorter]--;
            of_length[shorter + 1] += 2;
        }
}

void hbi_jpeg_fit_table(const uint32_t counts[HBI_JPEG_SYMBOLS], JHUFF_TBL *table) {
    int depths[2 * LEAVES] = {0}, of_length[LEAVES] = {0}, starts[LEAVES] = {0};
    find_depths(counts, depths);
    for (int symbol = 0; symbol < HBI_JPEG_SYMBOLS; symbol++)
        of_length[depths[symbol]]++;
    for (int length = 2; length < LEAVES; length++)
        starts[length] = starts[length - 1] + of_length[length - 1];
    for (int symbol = 0; symbol < HBI_JPEG_SYMBOLS; symbol++)
        if (depths[symbol] > 0)
            table->huffval[starts[depths[symbol]]++] = symbol;

    of_length[depths[RESERVED]]++;
    limit_lengths(of_length);
    int longest = HBI_JPEG_LONGEST_CODE;
    while (of_length[longest] == 0)
        longest--;
    of_length[longest]--;
    for (int length = 1; length <= HBI_JPEG_LONGEST_CODE; length++)
        table->bits[length] = of_length[length];
}
