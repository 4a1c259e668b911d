/* An arena owns all the memory of one piece of work, and is the way out of it on an error.
 * Nothing in it is freed singly, so an error can jump straight back to arena_run. */
#ifndef HBC_ARENA_H
#define HBC_ARENA_H

#include "hbcore.h"

#include <setjmp.h>

typedef struct Block Block;
typedef struct TableEntry TableEntry;

/* Maps bytes to a pointer or a number. Start from {0}. */
typedef struct {
    TableEntry *entries;
    size_t count, capacity;
} Table;

typedef union {
    void *pointer;
    const void *constant;
    int64_t number;
} Cell;

typedef struct {
    Block *blocks;
    jmp_buf *escape;
    hbc_error *error;
    Table expressions;
    int variable_count;
    size_t bytes;      /* that it holds */
    size_t most_bytes; /* 0 means no limit */
} Arena;

/* Each pass allocates as it works, so this also ends one whose time grows faster than its input. */
#define COMPILING_ARENA ((Arena){.most_bytes = (size_t)1 << 30})

/* False if the work raised an error. Either way the arena keeps its memory until released. */
bool arena_run(Arena *arena, hbc_error *error, void (*work)(Arena *, void *), void *context);
void arena_release(Arena *arena);
_Noreturn void arena_raise(Arena *arena, hbc_status status, const char *format, ...)
    HBC_PRINTF(3, 4);
/* For an error that is already recorded. */
_Noreturn void arena_abandon(Arena *arena);

/* Zeroed, and never NULL. */
void *arena_allocate(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *bytes, size_t size) __attribute__((returns_nonnull));
#define NEW_ARRAY(arena, type, count)                                                              \
    ((type *)arena_allocate(arena, sizeof(type) * (size_t)(count)))
#define NEW(arena, type) NEW_ARRAY(arena, type, 1)

/* Growing arrays. Start from {0}. The item must not itself append to the list. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        int count, capacity;                                                                       \
    }
#define APPEND(arena, list, ...)                                                                   \
    ((list).items =                                                                                \
         list_grow(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items),     \
     (list).items[(list).count++] = (__VA_ARGS__))
void *list_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size)
    __attribute__((returns_nonnull));

/* The key's cell, zero at first. It stays where it is as the table grows. */
Cell *table_cell(Arena *arena, Table *table, const void *key, size_t size);
Cell *table_cell_for(Arena *arena, Table *table, const void *address);

#endif
