/* Reads and writes NumPy's npy files. One has a signature, a version and the length of its header,
 * then that header, and then the elements. The header is a Python dictionary, such as
 * {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4)}. */
#include "npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied as little-endian");

static const char magic[] = "\x93NUMPY";
enum { MAGIC_SIZE = sizeof magic - 1, HEADER_ALIGNMENT = 64, MOST_HEADER_BYTES = 1 << 16 };

/* `kind` is NumPy's letter. */
static const struct {
    char kind;
    long double least, most;
} types[] = {
    [HBC_U8] = {'u', 0, UINT8_MAX},
    [HBC_I8] = {'i', INT8_MIN, INT8_MAX},
    [HBC_U16] = {'u', 0, UINT16_MAX},
    [HBC_I16] = {'i', INT16_MIN, INT16_MAX},
    [HBC_U32] = {'u', 0, UINT32_MAX},
    [HBC_I32] = {'i', INT32_MIN, INT32_MAX},
    [HBC_I64] = {'i', INT64_MIN, INT64_MAX},
    [HBC_F32] = {'f', 0, 0},
    [HBC_F64] = {'f', 0, 0},
};

bool hbi_store_number(long double value, hbc_type type, void *element) {
    if (type == HBC_F32) {
        float rounded = (float)value;
        memcpy(element, &rounded, sizeof rounded);
        return isfinite(rounded) || !isfinite(value);
    }
    if (type == HBC_F64) {
        double rounded = (double)value;
        memcpy(element, &rounded, sizeof rounded);
        return isfinite(rounded) || !isfinite(value);
    }
    if (value != truncl(value) || value < types[type].least || value > types[type].most)
        return false;
    int64_t whole = (int64_t)value;
    memcpy(element, &whole, hbc_type_size(type));
    return true;
}

static size_t element_count(const hbc_array *array) {
    size_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->dims[axis].size;
    return count;
}

/* Empty axes count as one, since strides are products of the others. */
static bool fits_in_memory(const int64_t *shape, int rank) {
    double bytes = sizeof(int64_t);
    for (int axis = 0; axis < rank; axis++)
        bytes *= fmax((double)shape[axis], 1);
    return bytes < (double)(PTRDIFF_MAX / 2);
}

bool hbi_allocate_array(hbc_array *array, hbc_error *error) {
    int64_t shape[HBC_MAX_RANK];
    for (int axis = 0; axis < array->rank; axis++)
        shape[axis] = array->dims[axis].size;
    array->data = fits_in_memory(shape, array->rank)
                      ? malloc(element_count(array) * hbc_type_size(array->type) + 1)
                      : NULL;
    if (!array->data)
        hbc_fail(error, HBC_ERROR_SYSTEM, "the array is too large for memory");
    return array->data != NULL;
}

/* The header */

static bool read_bytes(FILE *stream, void *bytes, size_t count, const char *part,
                       hbc_error *error) {
    if (fread(bytes, 1, count, stream) == count)
        return true;
    return ferror(stream) ? hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno))
                          : hbc_fail(error, HBC_ERROR_DATA, "the file ends within its %s", part);
}

static const char *skip_spaces(const char *text) {
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* The header is a Python dictionary. Gives the start of a key's value, or an empty text. */
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key);
    const char *colon = found ? strchr(found, ':') : NULL;
    return colon ? skip_spaces(colon + 1) : "";
}

static bool damaged(const char *key, hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_DATA, "the header is damaged: it has no readable '%s'", key);
}

static bool is_readable(char kind, long size) {
    bool is_wide = size == 2 || size == 4 || size == 8;
    if (kind == 'b')
        return size == 1;
    return kind == 'f' ? is_wide : (kind == 'i' || kind == 'u') && (size == 1 || is_wide);
}

static bool parse_type(const char *text, hbi_npy_layout *stored, hbc_error *error) {
    if (*text == '[')
        return hbc_fail(error, HBC_ERROR_DATA, "it holds records; save one field of them");
    if (*text != '\'' && *text != '"')
        return damaged("descr", error);
    const char *name = text + 1, *kind = name + strspn(name, "<>|=");
    char *end = NULL;
    long size = *kind ? strtol(kind + 1, &end, 10) : 0;
    if (!is_readable(*kind, size) || !end || *end != *text)
        return hbc_fail(error, HBC_ERROR_DATA,
                        "its dtype '%.*s' is not boolean, integer, float16, float32 or float64",
                        (int)strcspn(name, "'\""), name);
    stored->big_endian = *name == '>';
    stored->kind = *kind;
    stored->size = (int)size;
    return true;
}

static bool parse_order(const char *text, hbi_npy_layout *stored, hbc_error *error) {
    stored->fortran_order = strncmp(text, "True", strlen("True")) == 0;
    return stored->fortran_order || strncmp(text, "False", strlen("False")) == 0 ||
           damaged("fortran_order", error);
}

static bool parse_shape(const char *text, hbi_npy_layout *stored, hbc_error *error) {
    if (*text != '(')
        return damaged("shape", error);
    for (text = skip_spaces(text + 1); isdigit((unsigned char)*text);) {
        if (stored->rank == HBI_NPY_MAX_RANK)
            return damaged("shape", error);
        char *end = NULL;
        stored->shape[stored->rank++] = strtoimax(text, &end, 10);
        /* Python 2 wrote an L after a long integer. */
        text = end + strspn(end, "L, ");
    }
    if (*text != ')')
        return damaged("shape", error);
    return fits_in_memory(stored->shape, stored->rank) ||
           hbc_fail(error, HBC_ERROR_DATA, "its shape is too large for memory");
}

static bool read_header_size(FILE *stream, uint32_t *size, hbc_error *error) {
    char start[MAGIC_SIZE] = {0};
    uint8_t version[2];
    if (fread(start, 1, sizeof start, stream) == 0)
        return hbc_fail(error, HBC_ERROR_DATA, "%s",
                        ferror(stream) ? strerror(errno) : "the file is empty");
    if (memcmp(start, "PK", 2) == 0)
        return hbc_fail(error, HBC_ERROR_DATA,
                        "it is an .npz or zip archive; save one array with numpy.save");
    if (memcmp(start, magic, MAGIC_SIZE) != 0)
        return hbc_fail(error, HBC_ERROR_DATA, "it is not an .npy file, as numpy.save writes");
    if (!read_bytes(stream, version, sizeof version, "header", error))
        return false;
    if (version[0] < 1 || version[0] > 3)
        return hbc_fail(error, HBC_ERROR_DATA, "its .npy version is %d, not 1, 2 or 3", version[0]);
    *size = 0;
    return read_bytes(stream, size, version[0] == 1 ? 2 : 4, "header", error) &&
           (*size < MOST_HEADER_BYTES ||
            hbc_fail(error, HBC_ERROR_DATA, "the header is damaged: it is too long"));
}

bool hbi_npy_read_header(FILE *stream, hbi_npy_layout *stored, hbc_error *error) {
    *stored = (hbi_npy_layout){0};
    uint32_t size = 0;
    if (!read_header_size(stream, &size, error))
        return false;
    char *header = calloc(size + 1, 1);
    if (!header)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    bool parsed = read_bytes(stream, header, size, "header", error) &&
                  parse_type(value_of(header, "descr"), stored, error) &&
                  parse_order(value_of(header, "fortran_order"), stored, error) &&
                  parse_shape(value_of(header, "shape"), stored, error);
    free(header);
    return parsed;
}

/* The elements */

static double half_value(unsigned bits) {
    int exponent = (int)(bits >> 10) & 31, fraction = (int)bits & 1023;
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

long double hbi_npy_element(const uint8_t *bytes, const hbi_npy_layout *stored) {
    union {
        uint64_t bits;
        float f32;
        double f64;
    } element = {0};
    int size = stored->size;
    for (int i = 0; i < size; i++)
        element.bits = element.bits << 8 | bytes[stored->big_endian ? i : size - 1 - i];
    if (stored->kind == 'f' && size == 2)
        return half_value((unsigned)element.bits);
    if (stored->kind == 'f')
        return size == 4 ? element.f32 : element.f64;
    int spare = 64 - 8 * size;
    return stored->kind == 'i' ? (long double)((int64_t)(element.bits << spare) >> spare)
                               : (long double)element.bits;
}

/* Where the file's element number `index` belongs in the array. */
static size_t position(size_t index, const hbi_npy_layout *stored, const hbc_array *array) {
    if (!stored->fortran_order)
        return index;
    size_t offset = 0;
    for (int axis = 0; axis < array->rank; axis++) {
        offset += index % array->dims[axis].size * array->dims[axis].stride;
        index /= array->dims[axis].size;
    }
    return offset;
}

static bool read_elements(FILE *stream, const hbi_npy_layout *stored, const hbc_array *array,
                          hbc_error *error) {
    size_t count = element_count(array), size = hbc_type_size(array->type);
    if (stored->kind == types[array->type].kind && (size_t)stored->size == size &&
        !stored->big_endian && !stored->fortran_order)
        return read_bytes(stream, array->data, count * size, "data", error);
    for (size_t index = 0; index < count; index++) {
        uint8_t bytes[sizeof(uint64_t)];
        if (!read_bytes(stream, bytes, stored->size, "data", error))
            return false;
        long double value = hbi_npy_element(bytes, stored);
        size_t at = position(index, stored, array);
        if (!hbi_store_number(value, array->type, (char *)array->data + at * size))
            return hbc_fail(error, HBC_ERROR_DATA, "element %zu is %.17Lg, which %s cannot hold",
                            at, value, hbc_type_name(array->type));
    }
    return true;
}

bool hbi_npy_read(FILE *stream, hbc_type type, hbc_array *array, hbc_error *error) {
    hbi_npy_layout stored;
    *array = (hbc_array){0};
    if (!hbi_npy_read_header(stream, &stored, error))
        return false;
    if (stored.rank > HBC_MAX_RANK)
        return hbc_fail(error, HBC_ERROR_DATA, "it has more than %d dimensions", HBC_MAX_RANK);
    *array = hbc_dense_array(NULL, type, stored.rank, stored.shape);
    if (hbi_allocate_array(array, error) && read_elements(stream, &stored, array, error) &&
        (getc(stream) == EOF || hbc_fail(error, HBC_ERROR_DATA, HBI_NPY_MORE_FOLLOWS)))
        return true;
    free(array->data);
    array->data = NULL;
    return false;
}

/* Writing */

void hbi_npy_write_header(FILE *stream, const hbi_npy_layout *stored) {
    char header[128 + HBI_NPY_MAX_RANK * sizeof ", 9223372036854775807"];
    int length = sprintf(header, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (",
                         stored->size == 1 ? '|' : '<', stored->kind, stored->size,
                         stored->fortran_order ? "True" : "False");
    for (int axis = 0; axis < stored->rank; axis++)
        length += sprintf(header + length, "%s%" PRId64, axis ? ", " : "", stored->shape[axis]);
    length += sprintf(header + length, "%s), }", stored->rank == 1 ? "," : "");

    /* Spaces and a newline follow, up to where the data is aligned. */
    enum { PREFIX_SIZE = MAGIC_SIZE + 4 };
    int padded = ((PREFIX_SIZE + length) / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT - PREFIX_SIZE;
    fprintf(stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, padded % 256, padded / 256, padded - 1,
            header);
}

bool hbi_npy_write(FILE *stream, const hbc_array *array, hbc_error *error) {
    hbi_npy_layout stored = {types[array->type].kind, hbc_type_size(array->type),
                             .rank = array->rank};
    for (int axis = 0; axis < array->rank; axis++)
        stored.shape[axis] = array->dims[axis].size;
    hbi_npy_write_header(stream, &stored);
    fwrite(array->data, stored.size, element_count(array), stream);
    return (fflush(stream) == 0 && !ferror(stream)) ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
}
