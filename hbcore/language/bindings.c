#include "language/bindings.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_BOUND_ELEMENTS = 1 << 20 };

int64_t element_count(const hbc_array *array) {
    int64_t count = 1;
    for (int d = 0; d < array->rank; d++)
        count *= array->dims[d].size;
    return count;
}

static bool can_be_bound(const hbc_array *array) {
    bool fits = array->data && !array->on_device && type_is_in_language(array->type) &&
                array->rank >= 0 && array->rank <= HBC_MAX_RANK;
    double count = 1;
    for (int d = 0; fits && d < array->rank; d++) {
        hbc_dimension dimension = array->dims[d];
        fits = dimension.size > 0 && dimension.window.first == 0 &&
               dimension.window.count == dimension.size;
        count *= (double)dimension.size;
    }
    return fits && count <= MOST_BOUND_ELEMENTS;
}

hbc_array *dense_copy(Arena *arena, const hbc_array *array, const char *name) {
    if (!can_be_bound(array))
        arena_raise(arena, HBC_ERROR_ARGUMENT,
                    "the values of '%s' must be whole and on the host, and from 1 to %d in all",
                    name, MOST_BOUND_ELEMENTS);
    int64_t sizes[HBC_MAX_RANK], count = element_count(array);
    for (int d = 0; d < array->rank; d++)
        sizes[d] = array->dims[d].size;
    hbc_array *copy = NEW(arena, hbc_array);
    *copy = hbc_dense_array(arena_allocate(arena, count * hbc_type_size(array->type)), array->type,
                            array->rank, sizes);
    for (int64_t i = 0; i < count; i++) {
        int64_t offset = 0;
        for (int d = 0; d < array->rank; d++)
            offset += i / copy->dims[d].stride % sizes[d] * array->dims[d].stride;
        scalar_write(array->type, copy->data, i, scalar_read(array->type, array->data, offset));
    }
    return copy;
}

const hbc_array *bound_values(Arena *arena, const hbc_source *source, const char *name) {
    for (size_t i = 0; i < source->binding_count; i++)
        if (!strcmp(source->bindings[i].name, name))
            return dense_copy(arena, &source->bindings[i].values, name);
    return NULL;
}

void check_bound_shape(Arena *arena, const Buffer *input) {
    const hbc_array *values = input->values;
    if (!values)
        return;
    if (values->type != input->type || values->rank != input->rank)
        arena_raise(arena, HBC_ERROR_ARGUMENT,
                    "the values bound to '%s' must be %s in %d dimensions, not %s in %d",
                    input->name, hbc_type_name(input->type), input->rank,
                    hbc_type_name(values->type), values->rank);
    for (int d = 0; d < input->rank; d++) {
        Expr *size = input->dimensions[d].size;
        if (size->op == OP_CONSTANT && size->value != values->dims[d].size)
            arena_raise(arena, HBC_ERROR_ARGUMENT,
                        "the values bound to '%s' have size %" PRId64
                        " in dimension %d, where %" PRId64 " is expected",
                        input->name, values->dims[d].size, d, size->value);
    }
}

void check_binding_names(Arena *arena, const Algorithm *algorithm, const hbc_source *source) {
    for (size_t i = 0; i < source->binding_count; i++) {
        const Buffer *input = algorithm_buffer(algorithm, source->bindings[i].name);
        if (!input || input->stage)
            arena_raise(arena, HBC_ERROR_ARGUMENT, "pipeline '%s' has no input named '%s' to bind",
                        algorithm->name, source->bindings[i].name);
    }
    if (!(source->tolerance >= 0))
        arena_raise(arena, HBC_ERROR_ARGUMENT, "a tolerance must be 0 or more");
}

const char *bindings_text(Arena *arena, const Algorithm *algorithm, double tolerance) {
    Text text = {0};
    for (int i = 0; i < algorithm->inputs.count; i++) {
        const hbc_array *values = algorithm->inputs.items[i]->values;
        if (!values)
            continue;
        text_add(arena, &text, "\ninput %d within %a", i, tolerance);
        for (int d = 0; d < values->rank; d++)
            text_add(arena, &text, " by %" PRId64, values->dims[d].size);
        for (int64_t j = 0, count = element_count(values); j < count; j++)
            text_add(arena, &text, " %" PRIx64, scalar_read(values->type, values->data, j));
    }
    return text_string(&text);
}
