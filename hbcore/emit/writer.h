/* Writes C into nested scopes. Each value is named once, in the outermost scope that has all its
 * variables, so common and invariant work is shared without a pass for either. */
#ifndef HBC_WRITER_H
#define HBC_WRITER_H

#include "vector/tile.h"

typedef struct Scope Scope;

typedef struct {
    Scope *body;
    LIST(const Variable *) captured; /* from the function that starts it in parallel */
    int threads, shared_bytes;       /* of a block, if it runs on a GPU; else 0 */
    int hoisted_bytes;               /* on its stack */
} Function;

/* Its text joins its parent's when it closes. Until then, the parent can still add lines above. */
struct Scope {
    Scope *parent;
    Function *function;
    int depth;
    bool is_loop; /* of a stage, not of a sum */
    Text text;
};

/* The tile whose statements are being written. */
typedef struct {
    const Statement *statement;
    Values accumulators;
    Table hoisted; /* by value: the C that reads it back */
} TileInHand;

/* What the host works out for the launches of a GPU. */
typedef struct {
    Function *function;
    Table numbers; /* by value or by a buffer's address: its place among a job's, plus one */
    int number_count;
    Text launches;
    int launch_count;
} HostCode;

typedef struct {
    Arena *arena;
    const Program *program;
    Machine machine;
    Tiler scalars;
    Scope *scope;
    TileInHand tile;
    HostCode host;
    Table declarations; /* by function and variable */
    Table names;        /* by scope and value */
    Table continued;    /* by scope and accumulator: the name of the one that it adds on to */
    Text functions;
    int name_count, slot_count, ring_count;
} Writer;

/* writer.c */
Function *function_new(Writer *writer);
Scope *scope_open(Writer *writer, Scope *parent, const char *format, ...) HBC_PRINTF(3, 4);
void scope_close(Writer *writer, Scope *scope, const char *ending);
void scope_line(Writer *writer, Scope *scope, const char *format, ...) HBC_PRINTF(3, 4);
/* Notes that the variable now exists in the scope, and returns its name. */
const char *scope_declare(Writer *writer, Scope *scope, const Variable *variable, bool is_address);
Cell *declaration_of(Writer *writer, const Function *function, const Variable *variable);
/* The scope of this function in which the variable exists. */
Scope *scope_holding(Writer *writer, const Variable *variable);
Cell *name_in(Writer *writer, const Scope *scope, Value *value);
/* Gives a value or a buffer's address a place among the numbers that the host passes to a GPU. */
int new_host_number(Writer *writer, const void *key);
/* The value's text, with its operands written. `own_name` is for an accumulator. */
const char *filled_in(Writer *writer, Value *value, const char *own_name);
/* These give C to be used in the current scope. */
const char *write_value(Writer *writer, Value *value);
const char *write_scalar(Writer *writer, Expr *e);
const char *write_variable(Writer *writer, const Variable *variable);
void write_tile(Writer *writer, const Statement *tile);

/* hoist.c. Writes ahead of the tile's loops what they do not change, and returns where it is. */
Table hoist_invariants(Writer *writer, const Statement *tile, Values statements);

/* sums.c */

typedef struct {
    Scope *scope;
    Cell *declared, shadowed; /* of its variable */
} SumLoop;

/* Names the accumulator in the scope, and with it all those that can share its loop. */
void write_sum(Writer *writer, Value *accumulator, Scope *around);
SumLoop sum_loop_open(Writer *writer, Value *accumulator, Scope *around);
void sum_loop_close(Writer *writer, SumLoop loop);
const char *unroll_pragma(Writer *writer, const char *steps);

/* amx.c */
bool uses_tiles(const Program *program);
void write_sums_on_tiles(Writer *writer, Values accumulators, Scope *around);

/* statements.c */
const char *emit_kernel(const Program *program);
void write_statements(Writer *writer, Scope *scope, Statements list);
/* One counter for all of a loop's. */
Counter joint_counter(Arena *arena, const Statement *loop);
/* Fills and closes `body`, whose first line has defined the joint counter. */
void write_loop_body(Writer *writer, Scope *body, const Statement *loop, Counter joint);
void write_serial_loop(Writer *writer, const Statement *loop, Counter joint, const char *first,
                       const char *last);

/* cpu.c */
void write_parallel_loop(Writer *writer, const Statement *loop);
void write_ring(Writer *writer, const Statement *start);
void write_cpu_allocation(Writer *writer, const Statement *allocation);
void write_blas_call(Writer *writer, const Statement *call);
const char *emit_for_cpu(Writer *writer);

/* gpu.c */
void write_launch(Writer *writer, const Statement *loop);
void write_thread_loop(Writer *writer, const Statement *loop);
void write_gpu_allocation(Writer *writer, const Statement *allocation);
const char *emit_for_gpu(Writer *writer);

/* prelude.c: what kernels start with. */
extern const char common_prelude[], cpu_prelude[], amx_prelude[], blas_prelude[], gpu_prelude[],
    host_prelude[];

#endif
