/* Allocates the eight AMX tiles, which all have one shape. A loop's accumulators take the first
 * few, and its operands take turns in the rest. */
#include "emit/writer.h"

#include <string.h>

enum {
    TILES = 8,
    MOST_ACCUMULATORS = 4, /* two by two; with more, operands would be loaded again and again */
    RESULT_BYTES = 16 * 64 + 64, /* a load may start at the last byte */
};

typedef struct {
    const char *held[TILES]; /* "address, stride"; NULL if the tile is free */
    int first_operand;
    Names uses; /* the operands of all the loop's products, two each */
    int preloads;
} Tiles;

bool uses_tiles(const Program *program) {
    for (int i = 0; i < program->algorithm->stages.count; i++)
        if (program->algorithm->stages.items[i]->mapping->place == PLACE_AMX_TILES)
            return true;
    return false;
}

static int next_use(const Tiles *tiles, int tile, int from) {
    const char *held = tiles->held[tile];
    while (held && from < tiles->uses.count && strcmp(tiles->uses.items[from], held) != 0)
        from++;
    return held ? from : tiles->uses.count + 1;
}

/* If the operand is in no tile, it takes the place of the one that is needed last. */
static int tile_for(Writer *writer, Scope *loop, Tiles *tiles, int use) {
    int product = use - use % 2, chosen = tiles->first_operand;
    for (int tile = tiles->first_operand; tile < TILES; tile++) {
        if (next_use(tiles, tile, use) == use)
            return tile;
        if (next_use(tiles, tile, product) > next_use(tiles, chosen, product))
            chosen = tile;
    }
    tiles->held[chosen] = tiles->uses.items[use];
    scope_line(writer, loop, "TILE_LOAD(%d, %s);", chosen, tiles->held[chosen]);
    return chosen;
}

static Names operands_of(Writer *writer, Value *const *sums, int count) {
    Names uses = {0};
    for (int i = 0; i < 2 * count; i++) {
        Value *const *operand = sums[i / 2]->operands + i % 2 * 2;
        const char *address = write_value(writer, operand[0]),
                   *stride = write_value(writer, operand[1]);
        /* A product's two operands must be different tiles, even if they hold the same bytes. */
        APPEND(writer->arena, uses,
               formatted(writer->arena, "%s, %s /* %c */", address, stride, "AB"[i % 2]));
    }
    return uses;
}

static void write_product(Writer *writer, Scope *scope, const char *guard, Value *sum, int number,
                          const int operands[2]) {
    scope_line(writer, scope, "%sTILE_PRODUCT(%s, %d, %d, %d);", guard, sum->text, number,
               operands[0], operands[1]);
}

static void write_store(Writer *writer, Scope *around, Value *sum, int number) {
    const char *name = formatted(writer->arena, "sum%d", writer->name_count++);
    name_in(writer, around, sum)->constant = name;
    scope_line(writer, around, "_Alignas(64) u8 %s[%d];", name, RESULT_BYTES);
    scope_line(writer, around, "TILE_STORE(%d, %s);", number, name);
}

static void write_in_order(Writer *writer, Values sums, SumLoop loop, Tiles *tiles) {
    for (int i = 0; i < sums.count; i++) {
        int operands[2];
        for (int side = 0; side < 2; side++)
            operands[side] = tile_for(writer, loop.scope, tiles, 2 * i + side);
        write_product(writer, loop.scope, "", sums.items[i], i, operands);
        for (int side = 0; side < 2; side++)
            if (!(tiles->preloads & (side ? HBC_PRELOAD_RIGHT : HBC_PRELOAD_LEFT)))
                tiles->held[operands[side]] = NULL;
    }
    sum_loop_close(writer, loop);
    for (int i = 0; i < sums.count; i++)
        write_store(writer, loop.scope->parent, sums.items[i], i);
}

/* Gives each operand a tile for the whole loop. `homes` gets one for each use. */
static void reserve_tiles(Writer *writer, Tiles *tiles, int *homes) {
    for (int use = 0; use < tiles->uses.count; use++) {
        int tile = tiles->first_operand;
        while (tile < TILES && tiles->held[tile] && next_use(tiles, tile, use) != use)
            tile++;
        if (tile == TILES)
            fail_at(&(Site){writer->arena, writer->program->schedule,
                            .stage = writer->tile.statement->stage},
                    "to preload the next step, its accumulators and operands must fit in %d tiles",
                    TILES);
        tiles->held[homes[use] = tile] = tiles->uses.items[use];
    }
}

/* Each step multiplies what the one before loaded, and reloads a tile as soon as it is free. The
 * last step's products follow the loop, among the stores. */
static void write_pipelined(Writer *writer, Values sums, SumLoop loop, Tiles *tiles) {
    Arena *arena = writer->arena;
    int homes[2 * MOST_ACCUMULATORS] = {0};
    reserve_tiles(writer, tiles, homes);
    const char *guard = formatted(arena, "if (%s) ", variable_in_c(arena, sums.items[0]->variable));
    for (int i = 0; i < sums.count; i++) {
        write_product(writer, loop.scope, guard, sums.items[i], i, homes + 2 * i);
        for (int use = 2 * i; use < 2 * i + 2; use++)
            if (next_use(tiles, homes[use], use + 1) == tiles->uses.count)
                scope_line(writer, loop.scope, "TILE_LOAD(%d, %s);", homes[use],
                           tiles->uses.items[use]);
    }
    sum_loop_close(writer, loop);
    for (int i = 0; i <= sums.count; i++) {
        if (i < sums.count)
            write_product(writer, loop.scope->parent, "", sums.items[i], i, homes + 2 * i);
        if (i > 0)
            write_store(writer, loop.scope->parent, sums.items[i - 1], i - 1);
    }
}

static void write_one_loop(Writer *writer, Values sums, Scope *around) {
    SumLoop loop = sum_loop_open(writer, sums.items[0], around);
    Tiles tiles = {.first_operand = sums.count,
                   .uses = operands_of(writer, sums.items, sums.count),
                   .preloads = writer->tile.statement->stage->mapping->preloads};
    for (int i = 0; i < sums.count; i++)
        scope_line(writer, around, "TILE_ZERO(%d);", i);
    if (tiles.preloads & HBC_PRELOAD_NEXT_STEP)
        write_pipelined(writer, sums, loop, &tiles);
    else
        write_in_order(writer, sums, loop, &tiles);
}

void write_sums_on_tiles(Writer *writer, Values accumulators, Scope *around) {
    for (int done = 0; done < accumulators.count; done += MOST_ACCUMULATORS) {
        int left = accumulators.count - done;
        write_one_loop(writer,
                       (Values){.items = accumulators.items + done,
                                .count = left < MOST_ACCUMULATORS ? left : MOST_ACCUMULATORS},
                       around);
    }
}
