#include "vector/value.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

int shape_bytes(Shape shape) {
    return hbc_type_size(shape.type) * shape.lanes;
}

Shape shape_of_bytes(int bytes) {
    return bytes <= 8 ? (Shape){unsigned_type(bytes), 1} : (Shape){HBC_U8, bytes};
}

int power_of_two_from(int count) {
    int power = 1;
    while (power < count)
        power *= 2;
    return power;
}

bool machine_lacks(Machine *machine, const char *name) {
    return !table_cell(machine->arena, &machine->defined, name, strlen(name))->number++;
}

void machine_define(Machine *machine, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_list(machine->arena, &machine->definitions, format, arguments);
    va_end(arguments);
}

const char *shape_name(Machine *machine, Shape shape) {
    const char *element = hbc_type_name(shape.type);
    if (shape.lanes == 1)
        return element;
    const char *name = formatted(machine->arena, "%sx%d", element, shape.lanes);
    if (!machine->target.is_gpu && machine_lacks(machine, name))
        machine_define(machine, "typedef %s %s __attribute__((vector_size(%d)));\n", element, name,
                       shape_bytes(shape));
    return name;
}

static void inherit(Arena *arena, struct Value *value, Value *operand) {
    value->free = set_union(arena, value->free, operand->free);
    value->pinned |= operand->pinned;
    value->is_tied |= operand->is_tied;
    int depth = operand->sum_depth + (operand->steps != NULL);
    value->sum_depth = depth > value->sum_depth ? depth : value->sum_depth;
}

static void analyse(Machine *machine, struct Value *value) {
    Arena *arena = machine->arena;
    value->is_tied = value->steps || (value->pinned && !value->is_steady_load);
    for (int i = 0; i < value->count; i++)
        inherit(arena, value, value->operands[i]);
    if (value->steps) {
        value->free = set_without(arena, value->free, value->variable);
        inherit(arena, value, value->steps);
        value->pinned = true;
    } else if (value->variable && value->variable->kind != VARIABLE_ARGUMENT) {
        const Variable *sum = table_cell_for(arena, &machine->staged_in, value->variable)->constant;
        value->free = set_of(arena, sum ? sum : value->variable);
    }
}

Value *value_intern(Machine *machine, struct Value parts) {
    Arena *arena = machine->arena;
    size_t text_length = strlen(parts.text), words = 2 + parts.count;
    intptr_t *key = arena_allocate(arena, words * sizeof *key + text_length);
    key[0] = (parts.shape.lanes * TYPE_COUNT + parts.shape.type) * 4 + parts.continues * 2 +
             parts.is_steady_load;
    key[1] = (intptr_t)parts.variable;
    for (int i = 0; i < parts.count; i++)
        key[2 + i] = (intptr_t)parts.operands[i];
    memcpy(key + words, parts.text, text_length); // NOLINT(bugprone-not-null-terminated-result)
    Cell *cell = table_cell(arena, &machine->values, key, words * sizeof *key + text_length);
    if (!cell->pointer) {
        parts.operands = arena_copy(arena, parts.operands, parts.count * sizeof(Value *));
        analyse(machine, &parts);
        cell->pointer = arena_copy(arena, &parts, sizeof parts);
    }
    return cell->pointer;
}

Value *value_of(Machine *machine, Shape shape, const char *text, int count,
                Value *const *operands) {
    return value_intern(
        machine,
        (struct Value){.shape = shape, .text = text, .count = count, .operands = operands});
}

static const char *constant_text(Arena *arena, hbc_type type, int64_t number) {
    if (type != HBC_F32 && type != HBC_F64) {
        if (number == INT64_MIN)
            return "(-9223372036854775807 - 1)";
        return formatted(arena, number < 0 ? "(%" PRId64 ")" : "%" PRId64, number);
    }
    /* By its parts, because printf would follow the locale for a decimal point. */
    double value = number_of(type, number);
    const char *sign = signbit(value) ? "-" : "", *suffix = type == HBC_F32 ? "f" : "";
    if (!isfinite(value))
        return formatted(arena,
                         isnan(value) ? "(%s__builtin_nan%s(\"\"))" : "(%s__builtin_inf%s())", sign,
                         suffix);
    int exponent, places = type == HBC_F32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    uint64_t digits = (uint64_t)ldexp(frexp(fabs(value), &exponent), places);
    return formatted(arena, "(%s0x%" PRIx64 "p%d%s)", sign, digits, exponent - places, suffix);
}

Value *value_constant(Machine *machine, hbc_type type, int64_t number) {
    const char *text = constant_text(machine->arena, type, number);
    return value_intern(machine,
                        (struct Value){.shape = {type, 1}, .text = text, .is_brief = true});
}

Value *value_zero(Machine *machine, Shape shape) {
    const char *text = formatted(machine->arena, machine->target.is_gpu ? "%s()" : "(%s){0}",
                                 shape_name(machine, shape));
    return value_intern(machine, (struct Value){.shape = shape, .text = text, .is_brief = true});
}

Value *value_variable(Machine *machine, const Variable *variable, bool is_address) {
    static const char *const fields[] = {"size", "stride", "first", "count"};
    Arena *arena = machine->arena;
    struct Value parts = {.shape = {HBC_I64, 1}, .variable = variable, .is_address = is_address};
    if (variable->kind != VARIABLE_ARGUMENT) {
        parts.text = variable_in_c(arena, variable);
        parts.is_brief = true;
    } else if (variable->field == FIELD_DATA) {
        parts.text =
            formatted(arena, machine->target.is_gpu ? "global(arrays[%d].data)" : "arrays[%d].data",
                      variable->array);
    } else if (variable->field == FIELD_ALIGNED) {
        parts.text = formatted(arena, "-aligned[%d]", variable->array);
    } else {
        parts.text = formatted(arena, "arrays[%d].dims[%d].%s", variable->array,
                               variable->dimension, fields[variable->field]);
    }
    return value_intern(machine, parts);
}

const char *variable_in_c(Arena *arena, const Variable *variable) {
    return formatted(arena, "%s_%d", variable->name, variable->id);
}
