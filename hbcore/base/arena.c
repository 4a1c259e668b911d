#include "base/arena.h"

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

bool arena_run(Arena *arena, hbc_error *error, void (*work)(Arena *, void *), void *context) {
    jmp_buf escape, *const outer = arena->escape;
    arena->escape = &escape;
    arena->error = error;
    if (setjmp(escape)) {
        arena->escape = outer;
        return false;
    }
    work(arena, context);
    arena->escape = outer;
    return true;
}

void arena_release(Arena *arena) {
    for (Block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (Arena){0};
}

void arena_abandon(Arena *arena) {
    longjmp(*arena->escape, 1);
}

void arena_raise(Arena *arena, hbc_status status, const char *format, ...) {
    char message[sizeof arena->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    hbc_fail(arena->error, status, "%s", message);
    arena_abandon(arena);
}

void *arena_allocate(Arena *arena, size_t size) {
    size = (size + alignof(max_align_t) - 1) & -alignof(max_align_t);
    Block *block = arena->blocks;
    if (!block || size > block->size - block->used) {
        size_t capacity = size > BLOCK_BYTES ? size : BLOCK_BYTES;
        arena->bytes += capacity;
        if (arena->most_bytes && arena->bytes > arena->most_bytes)
            arena_raise(
                arena, HBC_ERROR_COMPILER,
                "this pipeline takes over %zu MiB to compile, which is the limit: split it, "
                "or give it smaller tiles",
                arena->most_bytes >> 20);
        block = malloc(sizeof *block + capacity);
        if (!block)
            arena_raise(arena, HBC_ERROR_SYSTEM, "out of memory");
        *block = (Block){.next = arena->blocks, .size = capacity};
        arena->blocks = block;
    }
    block->used += size;
    return memset(block->bytes + block->used - size, 0, size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void *list_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = 2 * count + 4;
    void *grown = arena_allocate(arena, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}
