#include "vector/value.h"

static int bytes_in(Value *value) {
    return shape_bytes(value->shape);
}

static bool is_scalar_float(Shape shape) {
    return (shape.type == HBC_F32 || shape.type == HBC_F64) && shape.lanes == 1;
}

Value *value_as(Machine *machine, Value *value, hbc_type type) {
    if (value->shape.type == type)
        return value;
    Shape from = value->shape, to = {type, bytes_in(value) / hbc_type_size(type)};
    const char *from_name = shape_name(machine, from), *to_name = shape_name(machine, to);
    struct Value parts = {.shape = to, .count = 1, .operands = &value, .is_brief = true};
    parts.reordering = value->reordering;
    /* A C cast keeps the bits, except to or from a scalar float. */
    if (machine->target.is_gpu && (from.type == HBC_F32 || type == HBC_F32))
        parts.text = type == HBC_F32 ? "__uint_as_float($0)" : "__float_as_uint($0)";
    else if (machine->target.is_gpu && (from.type == HBC_F64 || type == HBC_F64))
        parts.text = type == HBC_F64 ? "__longlong_as_double($0)" : "__double_as_longlong($0)";
    else if (is_scalar_float(from) || is_scalar_float(to))
        parts.text =
            formatted(machine->arena, "(union { %s from; %s to; }){$0}.to", from_name, to_name);
    else
        parts.text = formatted(machine->arena,
                               from.lanes == 1 && value->is_brief ? "((%s)(%s)$0)" : "((%s)$0)",
                               to_name, from_name);
    return value_intern(machine, parts);
}

/* Says which whole elements of this size a shuffle moves; false if it breaks any up. */
static bool moves_elements(const int *from, int bytes, int size, int *elements) {
    for (int i = 0; i < bytes; i++) {
        int *element = &elements[i / size];
        if (i % size == 0)
            *element = UNUSED;
        if (from[i] == UNUSED)
            continue;
        if (from[i] % size != i % size || (*element != UNUSED && *element != from[i] / size))
            return false;
        *element = from[i] / size;
    }
    return true;
}

static bool is_identity(const int *from, int bytes) {
    for (int i = 0; i < bytes; i++)
        if (from[i] != UNUSED && from[i] != i)
            return false;
    return true;
}

static const Reordering *as_reordering(Arena *arena, Value *a, const int *from, int bytes) {
    Reordering reordering = {a};
    for (int i = 0; i < bytes; i++) {
        if (from[i] == UNUSED || from[i] / BLOCK != i / BLOCK)
            return NULL;
        reordering.from[i] = from[i];
    }
    return bytes == bytes_in(a) ? arena_copy(arena, &reordering, sizeof reordering) : NULL;
}

Value *value_shuffle(Machine *machine, Value *a, Value *b, const int *from, int bytes) {
    Arena *arena = machine->arena;
    if (bytes == bytes_in(a) && is_identity(from, bytes))
        return a;
    /* The C compiler recognises a shuffle best in the widest elements that it moves. */
    int size = 8, elements[WIDEST_VECTOR];
    while (size > bytes || 2 * size > bytes_in(a) || !moves_elements(from, bytes, size, elements))
        size /= 2;
    Shape shape = {unsigned_type(size), bytes / size};
    a = value_as(machine, a, shape.type);
    b = value_as(machine, b, shape.type);
    if (shape.lanes == 1) {
        int index = elements[0] == UNUSED ? 0 : elements[0];
        return VALUE(machine, shape, formatted(arena, "$0[%d]", index % a->shape.lanes),
                     index < a->shape.lanes ? a : b);
    }
    Text text = {0};
    text_add(arena, &text, "__builtin_shufflevector($0, $1");
    for (int i = 0; i < shape.lanes; i++)
        text_add(arena, &text, ", %d", elements[i]);
    text_add(arena, &text, ")");
    struct Value parts = {
        .shape = shape, .text = text.bytes, .count = 2, .operands = (Value *[]){a, b}};
    parts.reordering = as_reordering(arena, a, from, bytes);
    parts.cost = shuffle_cost(machine->target, a, b, from, bytes, size);
    return value_intern(machine, parts);
}

static Value *consecutive(Machine *machine, Value *a, Value *b, int start, int bytes) {
    int from[WIDEST_VECTOR];
    for (int i = 0; i < bytes; i++)
        from[i] = start + i;
    return value_shuffle(machine, a, b, from, bytes);
}

Value *value_part(Machine *machine, Value *value, int start, int bytes) {
    return consecutive(machine, value, value, start, bytes);
}

Value *value_join(Machine *machine, Value *const *parts, int count) {
    int size = bytes_in(parts[0]);
    if (count == 1)
        return parts[0];
    if (size > 8)
        return consecutive(machine, value_join(machine, parts, count / 2),
                           value_join(machine, parts + count / 2, count / 2), 0, count * size);
    Shape shape = {parts[0]->shape.lanes == 1 ? parts[0]->shape.type : unsigned_type(size), count};
    Value *scalars[WIDEST_VECTOR];
    Text list = {0};
    for (int i = 0; i < count; i++) {
        scalars[i] = value_as(machine, parts[i], shape.type);
        text_join(machine->arena, &list, ", ", formatted(machine->arena, "$%d", i));
    }
    const char *text =
        formatted(machine->arena, "(%s){%s}", shape_name(machine, shape), list.bytes);
    return value_of(machine, shape, text, count, scalars);
}

Value *value_repeat(Machine *machine, Value *value, int times) {
    if (times == 1)
        return value;
    if (bytes_in(value) > 8) {
        Value *half = value_repeat(machine, value, times / 2);
        return value_join(machine, (Value *[]){half, half}, 2);
    }
    if (value->shape.lanes > 1)
        value = value_as(machine, value, unsigned_type(bytes_in(value)));
    Shape shape = {value->shape.type, times};
    /* Adding zero would lose the sign of -0.0. */
    const char *text = formatted(machine->arena, "(%s)$0 - (%s){0}", hbc_type_name(shape.type),
                                 shape_name(machine, shape));
    return value_intern(
        machine,
        (struct Value){
            .shape = shape, .text = text, .count = 1, .operands = &value, .repeated = value});
}

Value *value_padded(Machine *machine, Value *value, int bytes) {
    Value *parts[WIDEST_VECTOR] = {value};
    int count = 1;
    for (; count * bytes_in(value) < bytes; count++)
        parts[count] = value_zero(machine, shape_of_bytes(bytes_in(value)));
    return value_join(machine, parts, count);
}
