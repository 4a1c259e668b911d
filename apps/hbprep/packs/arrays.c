#include "packs.h"

#include "npy.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Headers are padded to a multiple of 64 bytes, and no shape of rank 1 to 4 gives another size. */
enum { HEADER_SIZE = 128 };

static void add_axis(hbi_npy_layout *layout, int64_t size) {
    layout->shape[layout->rank++] = size;
}

/* Adds the axes of one sample. */
static void describe(const prep_settings *own, const hbi_image *shape, hbi_npy_layout *layout) {
    layout->kind = own->is_float ? 'f' : 'u';
    layout->size = own->is_float ? (int)sizeof(float) : 1 + shape->is_16_bit;
    if (own->is_float)
        add_axis(layout, shape->channels);
    add_axis(layout, shape->height);
    add_axis(layout, shape->width);
    if (!own->is_float && shape->channels > 1)
        add_axis(layout, shape->channels);
}

static void write_head(const prep_settings *own, size_t count, FILE *stream) {
    const hbi_preparation *plan = &own->preparation;
    hbi_size size = hbi_fixed_sample_size(plan);
    hbi_npy_layout layout = {.rank = 1, .shape = {(int64_t)count}};
    describe(
        own,
        &(hbi_image){.width = size.width, .height = size.height, .channels = plan->is_mask ? 1 : 3},
        &layout);
    hbi_npy_write_header(stream, &layout);
}

static void write_mask_head(const prep_settings *own, size_t count, FILE *stream) {
    hbi_size size = hbi_fixed_sample_size(&own->preparation);
    hbi_npy_write_header(
        stream,
        &(hbi_npy_layout){'u', 1, .rank = 3, .shape = {(int64_t)count, size.height, size.width}});
}

static void write_label_head(const prep_settings *own, size_t count, FILE *stream) {
    (void)own;
    hbi_npy_write_header(
        stream, &(hbi_npy_layout){'i', sizeof(int64_t), .rank = 1, .shape = {(int64_t)count}});
}

static void write_labels(const int64_t *labels, size_t count, FILE *stream) {
    write_label_head(NULL, count, stream);
    fwrite(labels, sizeof *labels, count, stream);
}

pack_format array_format(void) {
    return (pack_format){
        .extension = "npy",
        .stem = "images",
        .head_size = HEADER_SIZE,
        .write_head = write_head,
        .write_labels = write_labels,
        .quotes_sidecars = true,
    };
}

pack_format label_array_format(void) {
    return (pack_format){
        .extension = "npy",
        .stem = LABELS_STEM,
        .head_size = HEADER_SIZE,
        .write_head = write_label_head,
    };
}

pack_format mask_array_format(void) {
    return (pack_format){
        .extension = "npy",
        .stem = "masks",
        .head_size = HEADER_SIZE,
        .write_head = write_mask_head,
    };
}

bool write_to_output(const void *bytes, size_t size, const hbi_output *output, hbc_error *error) {
    return (fwrite(bytes, 1, size, output->stream) == size && fflush(output->stream) == 0) ||
           fail_to_write(output->path ? output->path : "the output", strerror(errno), error);
}

static bool write_elements(const prep_settings *own, hbi_worker *worker, const hbi_image *sample,
                           const hbi_output *output, hbc_error *error) {
    size_t count = (size_t)sample->width * sample->height * sample->channels;
    if (!own->is_float)
        return write_to_output(sample->pixels, count * (1 + sample->is_16_bit), output, error);
    float *planes = malloc(count * sizeof *planes);
    if (!planes)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    bool written = hbi_normalise(worker, sample, own->levels, planes, error) &&
                   write_to_output(planes, count * sizeof *planes, output, error);
    free(planes);
    return written;
}

bool write_row(const prep_settings *own, hbi_worker *worker, const hbi_image *sample,
               const hbi_output *output, hbc_error *error) {
    return (!own->preparation.is_mask || check_mask_row(sample, error)) &&
           write_elements(own, worker, sample, output, error);
}

bool write_array(const prep_settings *own, hbi_worker *worker, const hbi_image *sample,
                 const hbi_output *output, hbc_error *error) {
    hbi_npy_layout layout = {0};
    describe(own, sample, &layout);
    hbi_npy_write_header(output->stream, &layout);
    return write_elements(own, worker, sample, output, error);
}

/* Sidecars in the manifest */

/* Takes the value. */
static void quote(json_t *quoted, const char *group, const char *field, json_t *value) {
    if (!json_object_get(quoted, group))
        json_object_set_new(quoted, group, json_object());
    char *lower = allocated(strdup(field));
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    json_t *key = json_of_text(lower);
    json_object_set_new(json_object_get(quoted, group), json_string_value(key), value);
    json_decref(key);
    free(lower);
}

/* A caption that is not quite text is there as text too, for the reader who looks only there. */
static void quote_sidecar(json_t *quoted, const sidecar_file *sidecar) {
    const char *field = sidecar->field;
    json_t *text = strlen(sidecar->bytes) == sidecar->size ? json_string(sidecar->bytes) : NULL;
    if (!text)
        quote(quoted, "companions_hex", field, json_of_hex(sidecar->bytes, sidecar->size));
    if (!text && (strcasecmp(field, "txt") == 0 || strcasecmp(field, "json") == 0))
        text = json_of_text(sidecar->bytes);
    if (text)
        quote(quoted, "companions", field, text);
}

json_t *quote_sidecars(const contents *held) {
    json_t *quoted = NULL;
    for (size_t i = 0; i < held->sidecar_count; i++) {
        const sidecar_file *sidecar = &held->sidecars[i];
        if (sidecar->is_from_masks || (strcasecmp(sidecar->field, LABEL_FIELD) == 0 &&
                                       class_number_in(sidecar->bytes, sidecar->size) != NO_LABEL))
            continue;
        quoted = quoted ? quoted : allocated(json_object());
        quote_sidecar(quoted, sidecar);
    }
    return quoted;
}
