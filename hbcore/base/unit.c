#include "base/unit.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 32 * 1024 };

struct Block {
    Block *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

bool unit_run(Unit *unit, hbc_error *error, void (*work)(Unit *, void *), void *context) {
    jmp_buf escape, *const outer = unit->escape;
    unit->escape = &escape;
    unit->error = error;
    if (setjmp(escape)) {
        unit->escape = outer;
        return false;
    }
    work(unit, context);
    unit->escape = outer;
    return true;
}

void unit_release(Unit *unit) {
    for (Block *block = unit->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *unit = (Unit){0};
}

void unit_abandon(Unit *unit) {
    longjmp(*unit->escape, 1);
}

void unit_raise(Unit *unit, hbc_status status, const char *format, ...) {
    char message[sizeof unit->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    hbc_fail(unit->error, status, "%s", message);
    unit_abandon(unit);
}

void *unit_allocate(Unit *unit, size_t size) {
    size = (size + alignof(max_align_t) - 1) & -alignof(max_align_t);
    Block *block = unit->blocks;
    if (!block || size > block->size - block->used) {
        size_t capacity = size > BLOCK_BYTES ? size : BLOCK_BYTES;
        unit->bytes += capacity;
        if (unit->most_bytes && unit->bytes > unit->most_bytes)
            unit_raise(unit, HBC_ERROR_COMPILER,
                       "this pipeline takes over %zu MiB to compile, which is the limit: split it, "
                       "or give it smaller tiles",
                       unit->most_bytes >> 20);
        block = malloc(sizeof *block + capacity);
        if (!block)
            unit_raise(unit, HBC_ERROR_SYSTEM, "out of memory");
        *block = (Block){.next = unit->blocks, .size = capacity};
        unit->blocks = block;
    }
    block->used += size;
    return memset(block->bytes + block->used - size, 0, size);
}

void *unit_copy(Unit *unit, const void *bytes, size_t size) {
    void *copy = unit_allocate(unit, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *list_grow(Unit *unit, void *items, int count, int *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = 2 * count + 4;
    void *grown = unit_allocate(unit, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}
