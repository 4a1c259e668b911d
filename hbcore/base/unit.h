/* A unit owns all the memory of one piece of work, and is the way out of it on an error.
 * Nothing in it is freed singly, so an error can jump straight back to unit_run. */
#ifndef HBC_UNIT_H
#define HBC_UNIT_H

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
} Unit;

/* Each pass allocates as it works, so this also ends one whose time grows faster than its input. */
#define COMPILING_UNIT ((Unit){.most_bytes = (size_t)1 << 30})

/* False if the work raised an error. Either way the unit keeps its memory until released. */
bool unit_run(Unit *unit, hbc_error *error, void (*work)(Unit *, void *), void *context);
void unit_release(Unit *unit);
_Noreturn void unit_raise(Unit *unit, hbc_status status, const char *format, ...) HBC_PRINTF(3, 4);
/* For an error that is already recorded. */
_Noreturn void unit_abandon(Unit *unit);

/* Zeroed, and never NULL. */
void *unit_allocate(Unit *unit, size_t size) __attribute__((returns_nonnull));
void *unit_copy(Unit *unit, const void *bytes, size_t size) __attribute__((returns_nonnull));
#define NEW_ARRAY(unit, type, count) ((type *)unit_allocate(unit, sizeof(type) * (size_t)(count)))
#define NEW(unit, type) NEW_ARRAY(unit, type, 1)

/* Growing arrays. Start from {0}. The item must not itself append to the list. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        int count, capacity;                                                                       \
    }
#define APPEND(unit, list, ...)                                                                    \
    ((list).items =                                                                                \
         list_grow(unit, (list).items, (list).count, &(list).capacity, sizeof *(list).items),      \
     (list).items[(list).count++] = (__VA_ARGS__))
void *list_grow(Unit *unit, void *items, int count, int *capacity, size_t item_size)
    __attribute__((returns_nonnull));

/* The key's cell, zero at first. It stays where it is as the table grows. */
Cell *table_cell(Unit *unit, Table *table, const void *key, size_t size);
Cell *table_cell_for(Unit *unit, Table *table, const void *address);

#endif
