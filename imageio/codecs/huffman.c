/* Follows annex K.2 of JPEG's standard, ties included, so that a table is the one that libjpeg
 * would build. */
#include "codecs/huffman.h"

#include <stdbool.h>

enum { LEAVES = HBI_MOST_CODE_SYMBOLS };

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
static void find_depths(const uint32_t *counts, int symbols, int depths[2 * LEAVES]) {
    forest all = {.count = 0};
    for (int symbol = 0; symbol < symbols; symbol++)
        if (counts[symbol] > 0)
            plant(&all, (tree){counts[symbol], symbol, symbol});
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
static void limit_lengths(int *of_length, int longest) {
    for (int length = LEAVES - 1; length > longest; length--)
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

void hbi_fit_code(const uint32_t *counts, int symbols, int longest, hbi_fitted_code *code) {
    int depths[2 * LEAVES] = {0}, starts[LEAVES] = {0};
    find_depths(counts, symbols, depths);
    *code = (hbi_fitted_code){0};
    for (int symbol = 0; symbol < symbols; symbol++)
        if (depths[symbol] > 0)
            code->of_length[depths[symbol]]++;
    for (int length = 1; length < symbols; length++) {
        starts[length] = code->count;
        code->count += code->of_length[length];
    }
    for (int symbol = 0; symbol < symbols; symbol++)
        if (depths[symbol] > 0)
            code->symbols[starts[depths[symbol]]++] = symbol;
    limit_lengths(code->of_length, longest);
}
