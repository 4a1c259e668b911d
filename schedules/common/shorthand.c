#include "shorthand.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 32 };

/* Takes the next name off a list; false if there is none. */
static bool take_name(const char **list, char name[LONGEST_NAME]) {
    *list += strspn(*list, ", ");
    int length = (int)strcspn(*list, ", ");
    snprintf(name, LONGEST_NAME, "%.*s", length, *list);
    *list += length;
    return length > 0;
}

void inline_all(hbc_schedule *schedule, const char *stages) {
    for (char name[LONGEST_NAME]; take_name(&stages, name);)
        hbc_inline(hbc_stage_named(schedule, name));
}

hbc_stage *tiled(hbc_schedule *schedule, const char *name, const char *loops, ...) {
    hbc_stage *stage = hbc_stage_named(schedule, name);
    hbc_set_precision(stage, HBC_F32, 1);
    va_list sizes;
    va_start(sizes, loops);
    for (char loop[LONGEST_NAME]; take_name(&loops, loop);)
        hbc_vectorize(stage, loop, va_arg(sizes, int));
    va_end(sizes);
    return stage;
}

void copy_tables(hbc_schedule *schedule, const char *tables, bool on_gpu) {
    static const char *const variables[] = {"i", "h, i", "g, h, i"};
    for (char table[LONGEST_NAME]; take_name(&tables, table);) {
        char *colon = strchr(table, ':'), name[2 * LONGEST_NAME];
        const char *loops = variables[colon[1] - '1'];
        *colon = '\0';
        snprintf(name, sizeof name, "%s_copy", table);
        hbc_stage *copy = hbc_stage_copy(schedule, table, name, loops);
        if (on_gpu)
            launch_along(copy, loops, 32);
    }
}

const char *fused(hbc_stage *stage, const char *loops, const char *name) {
    char first[LONGEST_NAME], next[LONGEST_NAME];
    take_name(&loops, first);
    for (const char *outer = first; take_name(&loops, next); outer = name)
        hbc_fuse(stage, outer, next, name);
    return name;
}

Words after_outer(const hbc_matrix *matrix, const char *format, ...) {
    Words words;
    int length = snprintf(words.text, sizeof words.text, "%s", matrix->outer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text + length, sizeof words.text - length, format, arguments);
    va_end(arguments);
    return words;
}

int float_lanes(const hbc_schedule *schedule) {
    return hbc_vector_bytes(schedule) / (int)sizeof(float);
}

hbc_stage *on_tiles(hbc_stage *stage, const char *depth, int terms) {
    hbc_set_precision(stage, HBC_BF16, terms);
    hbc_vectorize(stage, depth, 32);
    hbc_store_in(stage, HBC_IN_AMX_TILES);
    return stage;
}

hbc_stage *in_bf16(hbc_stage *stage, const char *depth, int terms) {
    hbc_set_precision(stage, HBC_BF16, terms);
    hbc_vectorize(stage, depth, 16);
    return stage;
}

static void make_blocks(hbc_stage *stage, const char *loops, int count) {
    char last[LONGEST_NAME], order[4 * LONGEST_NAME];
    const char *comma = strrchr(loops, ','), *rest = comma ? comma : loops;
    take_name(&rest, last);
    hbc_split(stage, last, comma ? last : "block", "member", count);
    snprintf(order, sizeof order, "%s, member", comma ? loops : "block");
    hbc_reorder(stage, order);
    hbc_gpu_blocks(stage, comma ? fused(stage, loops, "block") : "block");
}

void launch_along(hbc_stage *stage, const char *loops, int count) {
    make_blocks(stage, loops, count);
    hbc_gpu_threads(stage, "member");
}

void launch_warps_along(hbc_stage *stage, const char *loops, int count) {
    make_blocks(stage, loops, count);
    hbc_gpu_warps(stage, "member");
    hbc_store_in(stage, HBC_IN_FRAGMENTS);
}

static void launch(hbc_stage *stage, const char *row, const char *column, int rows, int columns) {
    hbc_split(stage, row, "block_row", "member_row", rows);
    hbc_split(stage, column, "block_column", "member_column", columns);
    hbc_reorder(stage, "block_row, block_column, member_row, member_column");
    hbc_fuse(stage, "block_row", "block_column", "block");
    hbc_fuse(stage, "member_row", "member_column", "member");
    hbc_gpu_blocks(stage, "block");
}

void launch_threads(hbc_stage *stage, const char *row, const char *column, int rows, int columns) {
    launch(stage, row, column, rows, columns);
    hbc_gpu_threads(stage, "member");
}

void launch_warps(hbc_stage *stage, const char *row, const char *column, int rows, int columns) {
    launch(stage, row, column, rows, columns);
    hbc_gpu_warps(stage, "member");
    hbc_store_in(stage, HBC_IN_FRAGMENTS);
}

void launch_in_patches(hbc_stage *stage, const char *outer, const char *row, const char *column,
                       int rows, int columns, bool by_warps) {
    char order[80];
    hbc_split(stage, row, "patch_row", "own_row", rows);
    hbc_split(stage, column, "patch_column", "own_column", columns);
    snprintf(order, sizeof order, "%s, patch_row, patch_column, own_row, own_column", outer);
    hbc_reorder(stage, order);
    snprintf(order, sizeof order, "%s, patch_row, patch_column", outer);
    hbc_gpu_blocks(stage, fused(stage, order, "block"));
    if (by_warps)
        hbc_store_in(stage, HBC_IN_FRAGMENTS);
    hbc_fuse(stage, "own_row", "own_column", "member");
    (by_warps ? hbc_gpu_warps : hbc_gpu_threads)(stage, "member");
}

void in_block(hbc_stage *stage, const char *loop, hbc_stage *owner, bool by_warps) {
    hbc_compute_at(stage, owner, "block");
    hbc_store_in(stage, HBC_IN_SHARED_MEMORY);
    if (by_warps)
        hbc_store_in(stage, HBC_IN_FRAGMENTS);
    (by_warps ? hbc_gpu_warps : hbc_gpu_threads)(stage, loop);
}
