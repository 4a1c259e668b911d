/* Stores a tile in the order of memory, in the widest pieces that lie side by side. */
#include "vector/tile.h"

#include <stdlib.h>

enum { CACHE_LINE = 64 };

typedef struct {
    Address address;
    Point point;
} Placed;

static int by_address(const void *left, const void *right) {
    Address a = ((const Placed *)left)->address, b = ((const Placed *)right)->address;
    if (a.base != b.base)
        return a.base - b.base;
    return (a.offset > b.offset) - (a.offset < b.offset);
}

static Points in_memory_order(Tiler *tiler, Expr *element, Points points) {
    Arena *arena = tiler->machine->arena;
    Access access = access_at(tiler, element, points);
    Placed *placed = NEW_ARRAY(arena, Placed, points.count);
    for (int i = 0; i < points.count; i++)
        placed[i] = (Placed){access.addresses[i], points.items[i]};
    qsort(placed, points.count, sizeof *placed, by_address);
    Points ordered = {NEW_ARRAY(arena, Point, points.count), points.count};
    for (int i = 0; i < points.count; i++)
        ordered.items[i] = placed[i].point;
    return ordered;
}

static void store_lanes(Access *access, Value *value, const Address *addresses, int first,
                        int count, Values *statements) {
    Machine *machine = access->tiler->machine;
    int size = hbc_type_size(value->shape.type);
    Address start = addresses[first], end = addresses[first + count - 1];
    if (start.base == UNUSED)
        return;
    if (end.base == start.base && end.offset - start.offset == (count - 1) * size) {
        Value *piece = value_part(machine, value, first * size, count * size);
        APPEND(machine->arena, *statements, access_store(access, start, piece));
        return;
    }
    store_lanes(access, value, addresses, first, count / 2, statements);
    store_lanes(access, value, addresses, first + count / 2, count / 2, statements);
}

static void add_stores(Tiler *tiler, Store store, Points tile, Values *statements) {
    int lanes = lanes_in_register(tiler, store.value->type);
    if (tile.count < lanes)
        lanes = power_of_two_from(tile.count);
    Points points = points_padded(tiler, in_memory_order(tiler, store.target, tile), lanes);
    Access access = access_at(tiler, store.target, points);
    Value **values = generate(tiler, store.value, points, lanes);
    for (int i = 0; i < points.count; i += lanes)
        store_lanes(&access, values[i / lanes], access.addresses + i, 0, lanes, statements);
}

static void add_prefetches(Tiler *tiler, Expr *element, Points tile, Values *statements) {
    Machine *machine = tiler->machine;
    Access access = access_at(tiler, element, in_memory_order(tiler, element, tile));
    Address last = {UNUSED, 0};
    for (const Address *next = access.addresses; next < access.addresses + tile.count; next++) {
        if (next->base == last.base && next->offset < last.offset + CACHE_LINE)
            continue;
        last = *next;
        Value *pointer = access_pointer(&access, last);
        APPEND(machine->arena, *statements,
               VALUE(machine, pointer->shape, "__builtin_prefetch($0)", pointer));
    }
}

Values tile_statements(Machine *machine, const Statement *tile) {
    Tiler tiler = {.machine = machine, .stage = tile->stage};
    machine->fuses = tile->stage->mapping->inexact;
    Points points = points_one(&tiler);
    for (int i = 0; i < tile->axes.count; i++)
        points = points_along(&tiler, points, tile->axes.items[i]);
    Values statements = {0};
    for (int i = 0; i < tile->prefetches.count; i++)
        add_prefetches(&tiler, tile->prefetches.items[i], points, &statements);
    for (int i = 0; i < tile->stores.count; i++) {
        Store store = tile->stores.items[i];
        if (tile->stage->mapping->place == PLACE_FRAGMENTS)
            points = points_of_thread(&tiler, tile, store.value);
        if (machine->target.is_gpu)
            store_in_words(&tiler, store, in_memory_order(&tiler, store.target, points),
                           &statements);
        else
            add_stores(&tiler, store, points, &statements);
    }
    machine->fuses = false;
    return statements;
}
