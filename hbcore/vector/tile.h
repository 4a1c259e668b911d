/* Turns expressions over a tile's axes into register-sized values.
 *
 * An expression is worked out for a list of points, `lanes` of them to a value. The list starts in
 * the order that the result is stored in, and each operation asks its operands for the order that
 * it needs. All the shuffling then falls to the loads. */
#ifndef HBC_TILE_H
#define HBC_TILE_H

#include "lower/program.h"
#include "vector/value.h"

/* What each thread of a warp adds to a coordinate, so that together they cover a fragment. */
typedef enum {
    SPREAD_NONE,
    SPREAD_ROWS,  /* lane / 4 */
    SPREAD_PAIRS, /* 2 * (lane % 4) */
    SPREAD_FOURS, /* 4 * (lane % 4) */
} Spread;

typedef struct {
    int16_t at[MOST_AXES];
    uint8_t spread[MOST_AXES];
    /* The value of padding does not matter. It need not come last, as each term of a sum has its
     * own. */
    bool unused;
} Point;

typedef struct {
    Point *items;
    int count;
} Points;

/* Start from just the machine. */
typedef struct {
    Machine *machine;
    LIST(const Variable *) axes; /* numbers the coordinates of points */
    Table known;
    const Stage *stage;   /* for errors */
    const Variable *once; /* a sum of one step, made when first needed */
    /* A pack or a select is trying another way to make its values. One of the same kind among its
     * operands then takes its usual way, or the time to compile would be exponential. */
    bool in_trial_of_pack, in_trial_of_select;
} Tiler;

/* points.c */
int coordinate_for(Tiler *tiler, const Variable *axis);
Points points_new(Tiler *tiler, int count);
/* The point with 0 for each axis that `e` lacks. */
Point point_seen_by(Tiler *tiler, Expr *e, Point point);
/* Each point becomes one for every value of the axis. */
Points points_along(Tiler *tiler, Points points, const Variable *axis);
/* All the points at the first value of the axis, then all at the next, and so on. */
Points points_in_turn(Tiler *tiler, Points points, const Variable *axis);
Points points_padded(Tiler *tiler, Points points, int multiple);
/* How many of the points are unused. */
int padding_in(Points points);
Points points_one(Tiler *tiler);
Expr *expr_at(Tiler *tiler, Expr *e, const Point *point);

/* generate.c */
/* One value for every `lanes` points; that many must fit a register, and divide the count. */
Value **generate(Tiler *tiler, Expr *e, Points points, int lanes);
Value *generate_scalar(Tiler *tiler, Expr *e);
int lanes_in_register(const Tiler *tiler, hbc_type type);
/* For an operation whose operands are all wanted at the same points. */
Value **generate_lanewise(Tiler *tiler, Expr *e, Points points, int lanes);
/* A matrix unit needs its points in whole blocks, and a GPU's thread has no lanes to order. */
bool takes_any_order(const Tiler *tiler);

/* select.c */
Value **generate_select(Tiler *tiler, Expr *e, Points points, int lanes);

/* symmetries.c. A sum along an axis, in fewer products; NULL if its weights do not allow that. */
Value **generate_by_symmetries(Tiler *tiler, Expr *sum, Points points, int lanes);

/* pack.c */
Value **generate_pack(Tiler *tiler, Expr *e, Points points, int lanes);

/* instructions.c */
/* What it must be computed at, which may be more than was asked for. */
int instruction_lanes(const Tiler *tiler, Instruction *instruction, int lanes);
/* `accumulator` is the text of the first argument, or NULL. */
struct Value instruction_call(Machine *machine, Instruction *instruction, int lanes,
                              Value *const *operands, const char *accumulator);
Value **generate_instruction(Tiler *tiler, Expr *e, Points points, int lanes);
/* The sum of an instruction that accumulates. */
Value **generate_accumulation(Tiler *tiler, Expr *sum, Points points, int lanes);

/* The instruction within any number of serial sums, if it is a matrix product; else NULL. */
Expr *summed_product(Expr *e);

/* amx.c. `e` is a product, or the serial sum of one. */
Value **generate_on_tiles(Tiler *tiler, Expr *e, Points points, int lanes);

/* warp.c */
/* The points of a tile that one thread holds, given the products in `e`. */
Points points_of_thread(Tiler *tiler, const Statement *tile, Expr *e);
/* `e` has a summed_product. */
Value **generate_on_warp(Tiler *tiler, Expr *e, Points points);

/* memory.c */

/* Addresses that differ only by constants share a base. */
typedef struct {
    Expr *row, *column, *count; /* as in lower/flatten.c; only `column` if it is not guarded */
    int64_t low, high;          /* the bytes that the tile touches; `high` is past them */
    int number;
    Value *memory; /* if not NULL, the address itself, in place of the expressions */
} Base;

typedef struct {
    int base; /* or UNUSED */
    int64_t offset;
} Address;

/* Where one OP_ELEMENT lies at each of some points. */
typedef struct {
    Tiler *tiler;
    Buffer *buffer;
    LIST(Base *) bases;
    Address *addresses;
    bool is_steady; /* see LOAD_IS_STEADY */
} Access;

Access access_at(Tiler *tiler, Expr *element, Points points);
/* The power of two up to 16 bytes that a base is surely a multiple of. For the caller's arrays,
 * this holds only on a GPU. */
int access_alignment(const Access *access, int base);
Value *access_pointer(Access *access, Address address);
Value *access_load(Access *access, Address address, Shape shape);
/* Gives a statement: a value that is run and never named. */
Value *access_store(Access *access, Address address, Value *value);

/* store.c. The statements that prefetch and store for a tile. */
Values tile_statements(Machine *machine, const Statement *tile);

/* transpose.c. Loads the elements at `count` addresses into registers of so many lanes. */
Value **fetch(Access *access, int count, int lanes);

/* words.c. A GPU thread works on scalars, but moves them in words of four bytes. */
Value **fetch_scalars(Access *access, int count);
/* One u32 for every four bytes of values, which the points must fill. */
Value **generate_words(Tiler *tiler, Expr *e, Points points);
/* The points are in the order of memory. */
void store_in_words(Tiler *tiler, Store store, Points points, Values *statements);
/* Word number `index` of a u32x2, u32x4, i32x4 or f32x4. */
Value *value_word(Machine *machine, Value *words, int index);

#endif
