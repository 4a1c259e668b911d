#include "device/staging.h"

#include <string.h>

enum { ALIGNMENT = 16 };

static int row_dimension_of(const Buffer *buffer) {
    return buffer->fixed_from > 0 ? buffer->fixed_from - 1 : 0;
}

/* How many bytes lie between a row's index 0 and its window. */
static uint64_t bytes_before_window(const Buffer *buffer, const hbc_array *array) {
    if (buffer->rank == 0)
        return 0;
    int d = row_dimension_of(buffer);
    return (uint64_t)array->dims[d].window.first * buffer->dimensions[d].stride->value *
           hbc_type_size(buffer->type);
}

Staged staged_form(Arena *arena, const Buffer *buffer, const hbc_array *array) {
    const int64_t most_bytes = INT64_C(1) << 48;
    int64_t size = hbc_type_size(buffer->type), bytes = size, last_byte = size - 1;
    Staged form = {*array, row_dimension_of(buffer), size,
                   bytes_before_window(buffer, array) % ALIGNMENT};
    for (int d = buffer->rank - 1; d >= 0; d--) {
        int64_t count = array->dims[d].window.count;
        if (count > 0 && bytes > most_bytes / count)
            arena_raise(arena, HBC_ERROR_SYSTEM, "'%s' is too large for a GPU", buffer->name);
        form.array.dims[d].stride = bytes / size;
        last_byte += (count - 1) * bytes;
        bytes *= count;
        if (d == form.row_dimension) {
            form.row_bytes = bytes;
            bytes = (bytes + ALIGNMENT - 1) & -ALIGNMENT;
        }
    }
    form.bytes = bytes > 0 ? last_byte + 1 : 0;
    return form;
}

bool is_staged_already(const Staged *form, const hbc_array *array) {
    size_t rows = 1;
    for (int d = 0; d < form->row_dimension; d++) {
        if (array->dims[d].stride != form->array.dims[d].stride)
            return false;
        rows *= array->dims[d].window.count;
    }
    return rows * form->row_bytes == form->bytes;
}

static void copy_from(const Staged *form, const hbc_array *to, const hbc_array *from, int d,
                      int64_t to_offset, int64_t from_offset) {
    int64_t size = hbc_type_size(to->type);
    if (d == form->row_dimension) {
        memcpy((char *)to->data + to_offset * size, (const char *)from->data + from_offset * size,
               form->row_bytes);
        return;
    }
    for (int64_t i = 0; i < to->dims[d].window.count; i++)
        copy_from(form, to, from, d + 1, to_offset + i * to->dims[d].stride,
                  from_offset + i * from->dims[d].stride);
}

void copy_rows(const Staged *form, const hbc_array *to, const hbc_array *from) {
    if (form->bytes > 0)
        copy_from(form, to, from, 0, 0, 0);
}

bool rows_are_aligned(const Buffer *buffer, const hbc_array *array) {
    uint64_t bits = (uintptr_t)array->data - bytes_before_window(buffer, array);
    for (int d = 0; d < row_dimension_of(buffer); d++)
        bits |= (uint64_t)array->dims[d].stride * hbc_type_size(buffer->type);
    return bits % ALIGNMENT == 0;
}
