/* Addresses of a tile's elements, and single loads and stores. */
#include "vector/tile.h"

#include <inttypes.h>

static Base *base_like(Access *access, Table *seen, Base base) {
    Arena *arena = access->tiler->machine->arena;
    Expr *key[] = {base.row, base.column, base.count};
    Cell *cell = table_cell(arena, seen, key, sizeof key);
    if (!cell->pointer) {
        base.number = access->bases.count;
        cell->pointer = arena_copy(arena, &base, sizeof base);
        APPEND(arena, access->bases, cell->pointer);
    }
    return cell->pointer;
}

static Address address_at(Access *access, Table *seen, Expr *element, const Point *point) {
    Tiler *tiler = access->tiler;
    Arena *arena = tiler->machine->arena;
    bool guarded = element->count > 1;
    Base base = {.low = INT64_MAX, .high = INT64_MIN};
    int64_t offset, size = hbc_type_size(element->type);
    base.column = index_split(arena, expr_at(tiler, element->operands[guarded], point), &offset);
    if (offset != (int32_t)offset) { /* too far to be part of any vector, and it might overflow */
        base.column = index_offset(arena, base.column, offset);
        offset = 0;
    }
    if (guarded) {
        base.row = expr_at(tiler, element->operands[0], point);
        base.count = expr_at(tiler, element->operands[2], point);
    }
    Base *known = base_like(access, seen, base);
    Address address = {known->number, offset * size};
    known->low = address.offset < known->low ? address.offset : known->low;
    known->high = address.offset + size > known->high ? address.offset + size : known->high;
    return address;
}

Access access_at(Tiler *tiler, Expr *element, Points points) {
    Access access = {.tiler = tiler, .buffer = element->buffer};
    access.is_steady = element->value == LOAD_IS_STEADY;
    access.addresses = NEW_ARRAY(tiler->machine->arena, Address, points.count);
    Table seen = {0};
    for (int i = 0; i < points.count; i++)
        access.addresses[i] = points.items[i].unused
                                  ? (Address){UNUSED, 0}
                                  : address_at(&access, &seen, element, &points.items[i]);
    return access;
}

static Value *in_bytes(Access *access, Expr *elements, int64_t more_bytes) {
    Arena *arena = access->tiler->machine->arena;
    Expr *bytes = index_scale(arena, elements, hbc_type_size(access->buffer->type));
    return generate_scalar(access->tiler, index_offset(arena, bytes, more_bytes));
}

enum { WIDEST_ACCESS = 16 };

static int lesser(int a, int b) {
    return a < b ? a : b;
}

static int factor_of_number(int64_t number) {
    return 1 << __builtin_ctzll((uint64_t)number | WIDEST_ACCESS);
}

/* A power of two that an offset into the buffer is a multiple of. The caller's arrays are taken to
 * be as FIELD_ALIGNED says, where the address makes up for the start of the window. */
static int known_factor(const Buffer *buffer, Expr *e) {
    int a = e->count > 0 && e->op != OP_LINEAR ? known_factor(buffer, e->operands[0]) : 1;
    switch (e->op) {
    case OP_CONSTANT: return factor_of_number(e->value);
    case OP_MUL: return lesser(a * known_factor(buffer, e->operands[1]), WIDEST_ACCESS);
    case OP_MOD:
    case OP_MIN:
    case OP_MAX: return lesser(a, known_factor(buffer, e->operands[1]));
    case OP_LINEAR:
        a = factor_of_number(e->value);
        for (int i = 0; i < e->count; i++)
            a = lesser(a, factor_of_number(e->factors[i]) * known_factor(buffer, e->operands[i]));
        return a;
    case OP_VARIABLE:
        for (int d = 0; buffer->external && d < buffer->rank; d++)
            if (e == buffer->dimensions[d].stride || e == buffer->dimensions[d].first)
                return WIDEST_ACCESS;
        return 1;
    default: return 1;
    }
}

int access_alignment(const Access *access, int base) {
    int elements = known_factor(access->buffer, access->bases.items[base]->column);
    return lesser(elements * hbc_type_size(access->buffer->type), WIDEST_ACCESS);
}

static Value *base_pointer(Access *access, const Base *base) {
    Machine *machine = access->tiler->machine;
    if (base->memory)
        return base->memory;
    Value *operands[] = {value_variable(machine, access->buffer->data, true),
                         in_bytes(access, base->column, 0)};
    return value_intern(machine, (struct Value){.shape = {HBC_I64, 1},
                                                .text = "$0 + $1",
                                                .count = 2,
                                                .operands = operands,
                                                .is_address = true});
}

Value *access_pointer(Access *access, Address address) {
    Machine *machine = access->tiler->machine;
    Value *base = base_pointer(access, access->bases.items[address.base]);
    struct Value parts = {.shape = base->shape, .is_address = true};
    if (address.offset == 0)
        return base;
    parts.text = formatted(machine->arena, "$0 + %" PRId64, address.offset);
    parts.count = 1;
    parts.operands = &base;
    parts.is_brief = true;
    return value_intern(machine, parts);
}

/* Defines load_edge_T and store_edge_T, which touch only the bytes that lie within a row. */
static void define_edge_functions(Machine *machine, const char *type) {
    if (machine_lacks(machine, formatted(machine->arena, "edge %s", type)))
        machine_define(machine, "EDGE_FUNCTIONS(%s)\n", type);
}

/* Scratch memory is padded at both ends. A load that would miss even the padding has no lane that
 * matters, so it may be made anywhere. */
static Value *pointer_within_padding(Access *access, Address address) {
    Machine *machine = access->tiler->machine;
    Arena *arena = machine->arena;
    Base base = *access->bases.items[address.base];
    int size = hbc_type_size(access->buffer->type);
    base.column = index_offset(arena, base.column, address.offset / size);
    base.column =
        expr_binary(arena, OP_MAX, base.column, index_constant(arena, -WIDEST_VECTOR / size));
    base.column = expr_binary(arena, OP_MIN, base.column, base.count);
    return base_pointer(access, &base);
}

/* Loads if `stored` is NULL. */
static Value *transfer(Access *access, Address address, Shape shape, Value *stored) {
    Machine *machine = access->tiler->machine;
    const char *type = shape_name(machine, shape);
    Base base = *access->bases.items[address.base];
    Value *operands[5];
    struct Value parts = {.shape = shape, .operands = operands, .pinned = true};
    parts.is_steady_load = access->is_steady && !stored;
    if (base.count && access->buffer->external) {
        define_edge_functions(machine, type);
        operands[parts.count++] = value_variable(machine, access->buffer->data, true);
        operands[parts.count++] = in_bytes(access, base.row, 0);
        operands[parts.count++] = in_bytes(access, base.column, address.offset);
        operands[parts.count++] = in_bytes(access, base.count, 0);
        parts.text = formatted(
            machine->arena,
            stored ? "store_edge_%s($0, $1, $2, $3, $4)" : "load_edge_%s($0, $1, $2, $3)", type);
    } else {
        operands[parts.count++] =
            base.count ? pointer_within_padding(access, address) : access_pointer(access, address);
        parts.text = formatted(machine->arena, stored ? "AT(%s, $0) = $1" : "AT(%s, $0)", type);
    }
    if (stored)
        operands[parts.count++] = stored;
    return value_intern(machine, parts);
}

Value *access_load(Access *access, Address address, Shape shape) {
    return transfer(access, address, shape, NULL);
}

Value *access_store(Access *access, Address address, Value *value) {
    return transfer(access, address, value->shape, value);
}
